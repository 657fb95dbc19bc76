"""BM25, in its two factors: how rare a term is, and how strongly a row holds it.

Rarity depends on which rows are live and on who asks, so it is worked out for each query. A passage's strength depends
on that passage alone, so bm25s computes it once, when a large segment is written.
"""

from itertools import pairwise

import numpy as np

from vaultmem.arrays import Array, Ragged

_PASSAGE_K1 = 1.2
_NOTE_K1 = 1.6
_B = 0.75
# In terms. It stands in for the mean length, which would make every stored score depend on all other passages,
# deleted and withheld ones among them. Passages are cut to size, so the vault's own mean ranks them no better.
_USUAL_PASSAGE_LENGTH = 40


def idf(holding: Array, total: int) -> Array:
    """The rarity of terms, each of which is in `holding` of `total` rows. This is Lucene's formula, as in bm25s."""
    rarity: Array = np.log(1 + (total - holding + 0.5) / (holding + 0.5))
    return rarity


def score_passages(passages: Ragged, term_count: int) -> Array:
    """The strength of each term in each passage that holds it, by term and then by passage. Terms count from 0."""
    import bm25s

    corpus = [passages.values[start:end].tolist() for start, end in pairwise(passages.edges.tolist())]
    # bm25s measures a passage against the mean of its corpus. These are our k1 and b, restated for that mean.
    fixed_part = _PASSAGE_K1 * (1 - _B)
    length_part = _PASSAGE_K1 * _B * passages.lengths.mean() / _USUAL_PASSAGE_LENGTH
    k1 = fixed_part + length_part
    scorer = bm25s.BM25(method="lucene", k1=k1, b=length_part / k1, dtype="float64")
    scores = scorer.build_index_from_ids(list(range(term_count)), corpus, show_progress=False)

    holding = np.diff(scores["indptr"])
    strengths: Array = scores["data"] / np.repeat(idf(holding, len(corpus)), holding)
    return strengths.astype(np.float32)


def passage_strengths(counts: Array, lengths: Array) -> Array:
    """What `score_passages` gives, to the last bit, for a segment too small to be worth the import of bm25s."""
    return _strengths(counts, lengths / _USUAL_PASSAGE_LENGTH, _PASSAGE_K1).astype(np.float32)


def note_strengths(counts: Array, lengths: Array, mean_length: float) -> Array:
    """The strength of a term in whole notes. It cannot be stored, since a query may leave out some of their turns."""
    return _strengths(counts, lengths / mean_length, _NOTE_K1)


def _strengths(counts: Array, relative_lengths: Array, k1: float) -> Array:
    strengths: Array = counts / (counts + k1 * (1 - _B + _B * relative_lengths))
    return strengths
