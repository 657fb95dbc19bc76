"""The columns that come from the model. A text that an outdated row had already is not embedded again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vaultmem.arrays import Array, Ragged, distinct, is_among, members, quantized
from vaultmem.index.columns import sign_bits
from vaultmem.index.segment import Column, Part
from vaultmem.models.static.model import Model

_BATCH = 8192  # passages


class _Embedded(NamedTuple):
    """Some passages, each with the digest of its text."""

    digests: Array
    vectors: Array
    tokens: Ragged


def model_columns(
    model: Model, texts: list[str], digests: Array, earlier: list[Part], *, has_many_repeats: bool
) -> tuple[dict[str, Column], int]:
    """The columns for passages with these texts, and how many had to be embedded."""
    pieces = list(_reusable(earlier, digests))
    known = distinct(np.zeros(0, np.uint64), *(piece.digests for piece in pieces))
    new = (~is_among(digests, known)).nonzero()[0]
    if has_many_repeats:
        _, firsts = np.unique(digests[new], return_index=True)
        new = new[np.sort(firsts)]
    for start in range(0, len(new), _BATCH):
        rows = new[start : start + _BATCH]
        pieces.append(_embed(model, [texts[row] for row in rows], digests[rows]))

    all_digests = np.concatenate([piece.digests for piece in pieces])
    order = all_digests.argsort()
    places = order[all_digests[order].searchsorted(digests)]
    vectors = np.concatenate([piece.vectors for piece in pieces])[places]
    tokens = Ragged.join([piece.tokens for piece in pieces]).take(places)
    return {"passage.vector": vectors, "passage.bits": sign_bits(vectors), "passage.tokens": tokens}, len(new)


def _reusable(earlier: list[Part], digests: Array) -> Iterator[_Embedded]:
    """The passages of outdated rows that have one of the digests."""
    wanted = np.sort(digests)
    for segment, live in earlier:
        own_digests = segment.array("passage.digest")
        outdated = segment.passages_of(~live).nonzero()[0]
        rows = outdated[members(own_digests[outdated], wanted)]
        vectors = segment.array("passage.vector")[rows]
        tokens = segment.ragged("passage.tokens").take(rows)
        yield _Embedded(own_digests[rows], vectors, tokens)


def _embed(model: Model, texts: list[str], digests: Array) -> _Embedded:
    vectors, tokens = model.embed(texts)
    narrowest_type = np.min_scalar_type(len(model.table))
    return _Embedded(digests, quantized(vectors), Ragged(tokens.values.astype(narrowest_type), tokens.edges))
