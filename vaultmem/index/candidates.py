"""The first stage: BM25 and vectors over the whole vault choose the passages that are worth a closer look."""

from typing import NamedTuple

import numpy as np

from vaultmem.arrays import Array, best, distinct, locate, quantized, runs
from vaultmem.index.columns import sign_bits
from vaultmem.index.query import Query
from vaultmem.index.segment import idf
from vaultmem.index.snapshot import NO_ROWS, Snapshot

K1, B = {"passage": 1.2, "note": 1.6}, 0.75
SHORTLIST = 600  # vectors that get a cosine, after their sign bits were compared


class Keywords(NamedTuple):
    passages: Array  # BM25 of every passage
    notes: Array  # BM25 of every whole note
    titles: Array  # for every note, the weight of the terms that its names hold
    weights: Array  # of each term: its IDF, times its weight in the query


def keyword_scores(snapshot: Snapshot, query: Query) -> Keywords:
    passages, notes, titles = (
        np.zeros(len(snapshot.note_of), np.float32),
        np.zeros(len(snapshot.live)),
        np.zeros(len(snapshot.live)),
    )
    rarity = idf(np.array([max(len(t.passages), len(t.notes)) for t in query.terms]), snapshot.statistics["passage"][0])
    weights = rarity * [term.weight for term in query.terms]
    for term, weight in zip(query.terms, weights, strict=True):
        passages[term.passages] += weight * _saturated(snapshot, "passage", term.passages, term.counts)
        own_notes, starts = runs(snapshot.note_of[term.passages])
        counts = np.zeros(len(notes), np.int32)
        counts[own_notes] = np.add.reduceat(term.counts, starts)
        counts[term.notes] += term.note_counts
        rows = (counts > 0).nonzero()[0]
        notes[rows] += (
            term.weight
            * idf(np.array(len(rows)), snapshot.statistics["note"][0])
            * _saturated(snapshot, "note", rows, counts[rows])
        )
        titles[term.titled] += weight
    return Keywords(passages, notes, titles, weights)


def choose(snapshot: Snapshot, query: Query, keywords: Keywords, allowed: Array, count: int) -> Array:
    """Rows of allowed passages, in order: the best by words, by meaning and by date, and the turns around the best."""
    tie, note_of = snapshot["passage.tie"], snapshot.note_of
    matched = (keywords.passages > 0) & allowed
    openings = snapshot.first_passage[:-1][keywords.notes > 0]
    matched[openings] = allowed[openings]
    rows = matched.nonzero()[0]
    notes = note_of[rows]
    scores = (
        scaled(keywords.passages[rows]) + 0.6 * scaled(keywords.notes[notes]) + 0.3 * scaled(keywords.titles[notes])
    )
    if query.days:
        scores += 0.6 * nearness(snapshot, query.days, rows).max(axis=0)
    scores += 1e-7 * tie[rows]
    chosen = [rows[best(scores, count * 2 // 3)]]
    leaders = rows[best(scores, count // 6)]
    # Memories have a share of their own, so that thousands of notes cannot crowd them out.
    kept = locate(notes, snapshot.notes_with("memory"))[1].nonzero()[0]
    chosen.append(rows[kept[best(scores[kept], count // 8)]])
    # A note that the query names is read from its top.
    named = distinct(note_of[leaders])
    chosen += [
        neighbours(snapshot, snapshot.first_passage[named[keywords.titles[named] > 0]], step) for step in range(4)
    ]
    if query.vector is not None:
        close = _shortlist(snapshot, query.vector, allowed)
        cosine = cosines(snapshot, query.vector, close) + 1e-7 * tie[close].astype(float)
        chosen.append(close[best(cosine, count // 2)])
        leaders = np.concatenate([leaders, close[best(cosine, count // 12)]])
    for step in (-1, 1, 2):
        chosen.append(neighbours(snapshot, leaders, step))
    if query.days:
        days = snapshot["passage.day"]
        dated = ((days >= query.days[0]) & (days <= query.days[1] + 1) & allowed).nonzero()[0]
        chosen.append(dated[best(keywords.passages[dated] + 1e-7 * tie[dated].astype(float), count // 3)])
    rows = distinct(NO_ROWS, *chosen)
    return rows[allowed[rows]]


def neighbours(snapshot: Snapshot, rows: Array, step: int) -> Array:
    """The passage `step` away from each in its note, or itself where there is none."""
    other = np.clip(rows + step, 0, len(snapshot.note_of) - 1)
    return np.where((other == rows + step) & (snapshot.note_of[other] == snapshot.note_of[rows]), other, rows)


def cosines(snapshot: Snapshot, vector: Array, rows: Array) -> Array:
    # Whole numbers add up exactly in any order, so a passage's cosine does not depend on its segment.
    vectors, asked = snapshot.take("passage.vector", rows).astype(np.float32), quantized(vector).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) * (asked @ asked))
    found: Array = (vectors @ asked) / np.maximum(lengths, 1).astype(float)
    return found


def nearness(snapshot: Snapshot, days: tuple[int, int], rows: Array) -> Array:
    """From 0 to 1, how close to the days each passage was written, and how close the days that it speaks of are."""
    first, last = days
    written, named_first, named_last = (
        snapshot[f"passage.{name}"][rows] for name in ("day", "named_first", "named_last")
    )
    slack = 3 + (last - first) / 10
    is_precise = named_last - named_first <= 31 + last - first
    gaps = [
        np.maximum(first - written, (written - last) / 2),  # people write after the event
        np.where(is_precise, np.maximum(first - named_last, named_first - last), np.inf),
    ]
    near: Array = np.exp(-np.maximum(gaps, 0) / slack)
    return near


def scaled(scores: Array) -> Array:
    """As a share of the best."""
    shares: Array = scores.astype(float) / max(float(scores.max(initial=0)), 1e-9)
    return shares


def _saturated(snapshot: Snapshot, table: str, rows: Array, counts: Array) -> Array:
    relative_length = snapshot.lengths[table][rows] / snapshot.statistics[table][1]
    share: Array = counts / (counts + K1[table] * (1 - B + B * relative_length))
    return share


def _shortlist(snapshot: Snapshot, vector: Array, allowed: Array) -> Array:
    if np.count_nonzero(allowed) <= 3 * SHORTLIST:
        return allowed.nonzero()[0]
    asked = sign_bits(vector[None])[0]
    distances = np.concatenate([_hamming(segment.array("passage.bits"), asked) for segment in snapshot.segments])
    distances[~allowed] = 64 * len(asked) + 1
    furthest = np.bincount(distances).cumsum().searchsorted(SHORTLIST)
    rows = (distances <= furthest).nonzero()[0]
    return np.sort(rows[best(-distances[rows].astype(float) + snapshot["passage.tie"][rows], SHORTLIST)])


def _hamming(bits: Array, asked: Array) -> Array:
    distances = np.zeros(len(bits), np.uint16)
    for column, word in enumerate(asked):
        distances += np.bitwise_count(bits[:, column] ^ word)
    return distances
