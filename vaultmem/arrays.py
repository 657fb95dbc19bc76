"""The few array shapes and set operations that the index and the models are built from."""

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
        byte_edges = edges_of([len(row) for row in rows])
        return cls(values, byte_edges // values.itemsize)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Ragged":
        return cls.of_bytes([text.encode(errors="surrogatepass") for text in texts], np.uint8)

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        if len(parts) == 1:
            return parts[0]
        values = np.concatenate([part.values for part in parts])
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(values, edges_of(lengths))

    @property
    def lengths(self) -> Array:
        return self.edges[1:] - self.edges[:-1]

    def take(self, rows: Array) -> "Ragged":
        """The rows with these numbers."""
        starts = self.edges[rows]
        lengths = self.edges[rows + 1] - starts
        return Ragged(self.values[ranges(starts, lengths)], edges_of(lengths))

    def keep(self, mask: Array) -> "Ragged":
        """The rows for which the mask is true."""
        lengths = self.lengths
        return Ragged(self.values[np.repeat(mask, lengths)], edges_of(lengths[mask]))

    def text(self, row: int) -> str:
        encoded = self.values[self.edges[row] : self.edges[row + 1]]
        return encoded.tobytes().decode(errors="surrogatepass")

    def rows_of(self, positions: Array) -> Array:
        """The row in which each of some positions of `values` lies."""
        return self.edges.searchsorted(positions, "right") - 1

    def row_of_each_value(self) -> Array:
        return np.repeat(np.arange(len(self.edges) - 1), self.lengths)


def edges_of(lengths: Sequence[int] | Array) -> Array:
    """Where each run starts if runs of these lengths are laid end to end, and where the last one ends."""
    edges = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=edges[1:])
    return edges


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for each pair, joined."""
    edges = edges_of(lengths)
    shifts = np.repeat(starts - edges[:-1], lengths)
    joined: Array = shifts + np.arange(edges[-1])
    return joined


def best(scores: Array, count: int) -> Array:
    """The positions of the highest scores, in no order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]


def unit(vectors: Array) -> Array:
    """Vectors scaled to length 1. A zero vector stays zero."""
    vectors = vectors.astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    scaled: Array = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def quantized(vectors: Array) -> Array:
    """Vectors with a byte for each dimension. Only their direction is kept."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True)
    scaled: Array = vectors * (127 / np.maximum(largest, 1e-12))
    return scaled.round().astype(np.int8)


# np.unique and np.isin would do for the rest, but their first call imports numpy.ma, which slows a cold query.


def runs(ordered: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and where the run of each starts."""
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first], is_first.nonzero()[0]


def distinct(*arrays: Array) -> Array:
    """The values of all the arrays, once each and sorted."""
    values, _ = runs(np.sort(np.concatenate(arrays)))
    return values


def locate(values: Array, ordered: Array) -> tuple[Array, Array]:
    """For each value, its place in a sorted array, and whether it is really there."""
    if not len(ordered):
        return np.zeros(values.shape, np.intp), np.zeros(values.shape, bool)
    places = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return places, ordered[places] == values


def is_among(values: Array, ordered: Array) -> Array:
    """For each value, whether it is in a sorted array."""
    _, is_there = locate(values, ordered)
    return is_there


def members(digests: Array, ordered: Array) -> Array:
    """The positions of those digests that are in a short sorted array. Their low bits rule most out at a glance."""
    is_possible = np.zeros(2**16, bool)
    is_possible[ordered.astype(np.uint16)] = True
    possible = is_possible[digests.astype(np.uint16)].nonzero()[0]
    found: Array = possible[is_among(digests[possible], ordered)]
    return found
