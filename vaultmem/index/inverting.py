"""Turns the terms of each row into the rows of each term, so that a large segment need not be scanned."""

import numpy as np

from vaultmem.arrays import Ragged, edges_of
from vaultmem.index import bm25
from vaultmem.index.segment import Column

_HIGHEST_COUNT = 2**16 - 1


def inverted_columns(table: str, terms: Ragged) -> dict[str, Column]:
    """The sorted terms of "note" or "passage", the rows that hold each, and how often and how strongly they do."""
    known, numbers = np.unique(terms.values, return_inverse=True)
    if not len(known):
        return {}
    columns: dict[str, Column] = {f"inverted.{table}.terms": known}
    if table == "passage":
        columns["inverted.passage.strengths"] = bm25.score_passages(Ragged(numbers, terms.edges), len(known))

    # Each pair of a term and a row becomes one number, which sorts by term and then by row.
    row_count = len(terms.lengths)
    pairs, counts = np.unique(numbers * row_count + terms.row_of_each_value(), return_counts=True)
    pair_terms, pair_rows = np.divmod(pairs, row_count)
    columns[f"inverted.{table}.rows"] = Ragged(pair_rows.astype(np.int32), edges_of(np.bincount(pair_terms)))
    columns[f"inverted.{table}.counts"] = np.minimum(counts, _HIGHEST_COUNT).astype(np.uint16)
    return columns
