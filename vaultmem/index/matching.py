"""How well passages match each word of a query, where a word of like meaning counts in part."""

import numpy as np

from vaultmem.arrays import Array, locate, runs
from vaultmem.index.background import chance
from vaultmem.index.query import Query
from vaultmem.index.snapshot import Snapshot

_NOISE = 2.3  # standard deviations of the model's cosines between unrelated words


def term_matches(snapshot: Snapshot, query: Query, rows: Array) -> Array:
    """For each passage and term: 1 if it or its note's title holds the term, else the best cosine with a token."""
    matches = np.zeros((len(rows), len(query.terms)))
    if (model := snapshot.model) and query.word_vectors is not None:
        tokens = snapshot.take_ragged("passage.tokens", rows)
        is_used = np.zeros(len(model.table), bool)
        is_used[tokens.values] = True
        used = is_used.nonzero()[0]
        similar = model.cosines(query.word_vectors, used)
        similar[similar < chance(model, _NOISE)] = 0
        is_related = np.zeros(len(model.table), bool)
        is_related[used] = similar.any(axis=0)
        related = is_related[tokens.values].nonzero()[0]
        places = np.zeros(len(model.table), np.intp)
        places[used] = np.arange(len(used))
        owners, starts = runs(np.repeat(np.arange(len(rows)), tokens.lengths)[related])
        if len(owners):
            matches[owners] = np.maximum.reduceat(
                similar.take(places[tokens.values[related]], axis=1), starts, axis=1
            ).T
        # A word that the model spells out in pieces resembles any other with the same pieces.
        matches = np.minimum(matches, 0.99).round(4) * [1 if term.is_one_token else 0.5 for term in query.terms]
    notes = snapshot.note_of[rows]
    for column, term in enumerate(query.terms):
        matches[locate(rows, term.passages)[1] | locate(notes, term.titled)[1], column] = 1
    return matches
