"""The few array shapes and set operations that the index is built from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class Ragged(NamedTuple):
    """Rows of different lengths, laid end to end. Row `i` is `values[edges[i]:edges[i + 1]]`."""

    values: Array
    edges: Array

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes], dtype: DTypeLike) -> "Ragged":
        values = np.frombuffer(b"".join(rows), dtype)
        return cls(values, edges_of([len(row) for row in rows]) // values.itemsize)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Ragged":
        return cls.of_bytes([text.encode(errors="surrogatepass") for text in texts], np.uint8)

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        if len(parts) == 1:
            return parts[0]
        return cls(np.concatenate([p.values for p in parts]), edges_of(np.concatenate([p.lengths for p in parts])))

    @property
    def lengths(self) -> Array:
        return self.edges[1:] - self.edges[:-1]

    def take(self, rows: Array) -> "Ragged":
        lengths = self.edges[rows + 1] - self.edges[rows]
        return Ragged(self.values[ranges(self.edges[rows], lengths)], edges_of(lengths))

    def keep(self, mask: Array) -> "Ragged":
        return Ragged(self.values[np.repeat(mask, self.lengths)], edges_of(self.lengths[mask]))

    def text(self, row: int) -> str:
        return self.values[self.edges[row] : self.edges[row + 1]].tobytes().decode(errors="surrogatepass")

    def rows_of(self, positions: Array) -> Array:
        return self.edges.searchsorted(positions, "right") - 1


def edges_of(lengths: Sequence[int] | Array) -> Array:
    edges = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=edges[1:])
    return edges


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for each pair, joined."""
    edges = edges_of(lengths)
    joined: Array = np.repeat(starts - edges[:-1], lengths) + np.arange(edges[-1])
    return joined


# np.unique and np.isin would do for the next three, but their first call imports numpy.ma, which slows a cold query.


def runs(ordered: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and where the run of each starts."""
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first], is_first.nonzero()[0]


def distinct(*arrays: Array) -> Array:
    return runs(np.sort(np.concatenate(arrays)))[0]


def locate(values: Array, ordered: Array) -> tuple[Array, Array]:
    """For each value, its place in a sorted array, and whether it is really there."""
    if not len(ordered):
        return np.zeros(values.shape, np.intp), np.zeros(values.shape, bool)
    places = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return places, ordered[places] == values


def best(scores: Array, count: int) -> Array:
    """The positions of the highest scores, in no order."""
    return np.argpartition(scores, -count)[-count:] if len(scores) > count else np.arange(len(scores))


def unit(vectors: Array) -> Array:
    """Vectors scaled to length 1. A zero vector stays zero."""
    vectors = vectors.astype(np.float32, copy=False)
    scaled: Array = vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors)), 1e-12)[..., None]
    return scaled


def quantized(vectors: Array) -> Array:
    """A byte for each dimension. Only the direction is kept."""
    scaled: Array = vectors * (127 / np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12))
    return scaled.round().astype(np.int8)


def members(digests: Array, ordered: Array) -> Array:
    """The positions of those digests that are in a short sorted array. Their low bits rule most out at a glance."""
    is_possible = np.zeros(65536, bool)
    is_possible[ordered.astype(np.uint16)] = True
    suspects = is_possible[digests.astype(np.uint16)].nonzero()[0]
    found: Array = suspects[locate(digests[suspects], ordered)[1]]
    return found
