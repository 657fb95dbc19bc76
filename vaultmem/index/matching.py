"""How well passages match each word of a query, where a word of like meaning counts in part."""

import numpy as np

from vaultmem.arrays import Array, Ragged, is_among, runs
from vaultmem.index.query import Query
from vaultmem.index.snapshot import Snapshot
from vaultmem.models.static.model import Model

_NOISE = 2.3  # standard deviations of the model's cosines between unrelated words
_BEST_INEXACT_MATCH = 0.99
_SPELT_OUT_SHARE = 0.5  # a word that the model spells out in pieces resembles any other with the same pieces


def term_matches(snapshot: Snapshot, query: Query, rows: Array) -> Array:
    """For each passage and term: 1 if it or its note's title holds the term, else the best cosine with a token."""
    if snapshot.model and query.word_vectors is not None:
        tokens = snapshot.take_ragged("passage.tokens", rows)
        cosines = _best_cosines(snapshot.model, query.word_vectors, tokens)
        shares = [1 if term.is_one_token else _SPELT_OUT_SHARE for term in query.terms]
        matches: Array = np.minimum(cosines, _BEST_INEXACT_MATCH).round(4) * shares
    else:
        matches = np.zeros((len(rows), len(query.terms)))
    notes = snapshot.note_of[rows]
    for column, term in enumerate(query.terms):
        holds_term = is_among(rows, term.passages.rows) | is_among(notes, term.titled)
        matches[holds_term, column] = 1
    return matches


def _best_cosines(model: Model, word_vectors: Array, tokens: Ragged) -> Array:
    """For each row of tokens and each word, the cosine of the closest token; 0 if that is no more than noise."""
    # Each token is compared once, however many passages have it. Tables by token id are quicker here than sorting.
    is_used = np.zeros(len(model.table), bool)
    is_used[tokens.values] = True
    used = is_used.nonzero()[0]
    column_of_token = np.zeros(len(model.table), np.intp)
    column_of_token[used] = np.arange(len(used))
    cosines = model.cosines(word_vectors, used)
    cosines[cosines < model.chance_cosine(_NOISE)] = 0

    # Most tokens are close to no word, and are left out from here on.
    is_close = np.zeros(len(model.table), bool)
    is_close[used] = cosines.any(axis=0)
    positions = is_close[tokens.values].nonzero()[0]
    rows, starts = runs(tokens.row_of_each_value()[positions])

    best = np.zeros((len(tokens.lengths), len(word_vectors)))
    if len(rows):
        by_position = cosines.take(column_of_token[tokens.values[positions]], axis=1)
        best[rows] = np.maximum.reduceat(by_position, starts, axis=1).T
    return best
