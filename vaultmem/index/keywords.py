"""The BM25 of a query, for every passage and every note."""

from typing import NamedTuple

import numpy as np

from vaultmem.arrays import Array, runs
from vaultmem.index import bm25
from vaultmem.index.query import Query, Term
from vaultmem.index.snapshot import Snapshot


class Keywords(NamedTuple):
    passages: Array  # BM25 of every passage
    notes: Array  # BM25 of every whole note
    titles: Array  # for every note, the weight of the terms that its names hold
    weights: Array  # of each term: its IDF, times its weight in the query


def keyword_scores(snapshot: Snapshot, query: Query) -> Keywords:
    holding = np.array([max(len(term.passages.rows), len(term.notes)) for term in query.terms])
    rarities = bm25.idf(holding, snapshot.statistics["passage"].rows)
    weights = rarities * [term.weight for term in query.terms]

    passages = np.zeros(len(snapshot.note_of), np.float32)
    notes = np.zeros(len(snapshot.live))
    titles = np.zeros(len(snapshot.live))
    for term, weight in zip(query.terms, weights, strict=True):
        passages[term.passages.rows] += weight * term.passages.strengths
        note_rows, note_scores = _whole_note_scores(snapshot, term)
        notes[note_rows] += note_scores
        titles[term.titled] += weight
    return Keywords(passages, notes, titles, weights)


def _whole_note_scores(snapshot: Snapshot, term: Term) -> tuple[Array, Array]:
    """The notes that hold a term anywhere, and what it adds to the score of each."""
    counts = np.zeros(len(snapshot.live), np.int32)
    notes_of_passages, starts = runs(snapshot.note_of[term.passages.rows])
    counts[notes_of_passages] = np.add.reduceat(term.passages.counts, starts)
    counts[term.notes] += term.note_counts
    rows = (counts > 0).nonzero()[0]

    statistics = snapshot.statistics["note"]
    rarity = bm25.idf(np.array(len(rows)), statistics.rows)
    strengths = bm25.note_strengths(counts[rows], snapshot.note_lengths[rows], statistics.mean_length)
    return rows, term.weight * rarity * strengths
