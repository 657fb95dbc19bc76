"""A segment: an immutable file of named columns, some with a row per note and some with a row per passage."""

import json
import math
import mmap
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from vaultmem.arrays import Array, Ragged, distinct, locate, runs
from vaultmem.text.words import digest, stem

MAGIC = b"vaultmem index\n"
SMALL = 1000  # passages; a smaller segment is quicker to scan and rewrite than to invert
CHECKED_BYTES = 4_000_000  # a file up to this size is checksummed whenever it is opened
_ALIGNMENT = 64

Column = Array | Ragged


class Damaged(Exception):
    """A segment file does not hold what was written to it."""


class Segment:
    def __init__(self, columns: dict[str, Column], recipe: str, read_at: int) -> None:
        """`recipe` names all that shaped the columns besides the notes; `read_at` is when those were last checked."""
        self.columns, self.recipe, self.read_at = columns, recipe, read_at
        self.note_count = len(self.array("note.stamp"))
        self.passage_count = len(self.array("passage.line"))

    def array(self, name: str) -> Array:
        column = self.columns[name]
        assert not isinstance(column, Ragged)
        return column

    def ragged(self, name: str) -> Ragged:
        column = self.columns[name]
        assert isinstance(column, Ragged)
        return column

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.array("words").tobytes().decode().split()

    def postings(self, table: str, term: np.uint64) -> tuple[Array, Array]:
        """The rows of "note" or "passage" that hold a term, in order, and how often each does."""
        if f"inverted.{table}.terms" not in self.columns:
            terms = self.ragged(f"{table}.terms")
            held = terms.rows_of((terms.values == term).nonzero()[0])
            rows, starts = runs(held)
            return rows, held.searchsorted(rows, "right") - starts
        known, (all_rows, edges) = self.array(f"inverted.{table}.terms"), self.ragged(f"inverted.{table}.rows")
        at = int(known.searchsorted(term))
        span = slice(edges[at], edges[at + 1]) if at < len(known) and known[at] == term else slice(0)
        return all_rows[span], self.array(f"inverted.{table}.counts")[span]

    @classmethod
    def merge(cls, fresh: "Segment", older: Sequence[tuple["Segment", Array]]) -> "Segment":
        """One segment of `fresh` and the live notes of others, inverted if it is large."""
        columns = dict(fresh.columns)
        masks = [{"note": live, "passage": np.repeat(live, old.array("note.passages"))} for old, live in older]
        for name, column in fresh.columns.items() if older else ():
            table = name.partition(".")[0]
            kept = [(old, mask[table]) for (old, _), mask in zip(older, masks, strict=True) if table in mask]
            if isinstance(column, Ragged):
                columns[name] = Ragged.join([*(old.ragged(name).keep(mask) for old, mask in kept), column])
            else:
                columns[name] = np.concatenate([*(old.array(name)[mask] for old, mask in kept), column])
        merged = cls(columns, fresh.recipe, fresh.read_at)
        words = list(dict.fromkeys(word for part in (fresh, *(old for old, _ in older)) for word in part.vocabulary))
        if merged.passage_count >= SMALL:
            columns |= _invert("note", merged.ragged("note.terms")) | _invert("passage", merged.ragged("passage.terms"))
        if older and (merged.passage_count >= SMALL or len(words) > 20 * SMALL):
            terms = distinct(merged.ragged("note.terms").values, merged.ragged("passage.terms").values)
            in_use = locate(np.array([digest(stem(word)) for word in words], np.uint64), terms)[1]
            words = [word for word, used in zip(words, in_use, strict=True) if used]
        columns["words"] = np.frombuffer(" ".join(words).encode(), np.uint8)
        return merged

    def chunks(self) -> Iterator[bytes | memoryview]:
        """The file: a line of magic, a line of JSON that places each array, the arrays, and a checksum."""
        arrays: dict[str, Array] = {}
        for name, column in self.columns.items():
            arrays |= {name: column.values, f"{name}#": column.edges} if isinstance(column, Ragged) else {name: column}
        layout, size = {}, 0
        for name, array in arrays.items():
            layout[name] = (array.dtype.str, array.shape, size)
            size += _aligned(array.nbytes)
        header = (
            MAGIC
            + json.dumps({"recipe": self.recipe, "read_at": self.read_at, "size": size, "arrays": layout}).encode()
        )
        chunks: list[bytes | memoryview] = [header.ljust(_aligned(len(header) + 1) - 1) + b"\n"]
        for array in arrays.values():
            chunks += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT)]
        checksum = 0
        for chunk in chunks:
            checksum = zlib.crc32(chunk, checksum)
            yield chunk
        yield checksum.to_bytes(4)

    @classmethod
    def open(cls, path: Path, recipe: str, *, thorough: bool = False) -> "Segment | None":
        """None if it was made by another recipe."""
        try:
            with path.open("rb") as file:
                is_small = path.stat().st_size <= CHECKED_BYTES
                data = file.read() if is_small else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            start = data.find(b"\n", len(MAGIC)) + 1
            header = json.loads(data[len(MAGIC) : start])
            if data[: len(MAGIC)] != MAGIC or len(data) != start + header["size"] + 4:
                raise Damaged
            if (is_small or thorough) and zlib.crc32(memoryview(data)[:-4]) != int.from_bytes(data[-4:]):
                raise Damaged
            if header["recipe"] != recipe:
                return None
            arrays = {
                name: np.frombuffer(data, dtype, math.prod(shape), start + offset).reshape(shape)
                for name, (dtype, shape, offset) in header["arrays"].items()
            }
            columns: dict[str, Column] = {
                name: Ragged(array, arrays[f"{name}#"]) if f"{name}#" in arrays else array
                for name, array in arrays.items()
            }
            return cls(columns, recipe, int(header["read_at"]))
        except (ValueError, KeyError, TypeError, AttributeError, AssertionError, RecursionError) as error:
            raise Damaged from error


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def _invert(table: str, terms: Ragged) -> dict[str, Column]:
    """Postings with plain counts. BM25 is applied per query, so that its statistics cover just the live notes."""
    import bm25s

    known, numbers = np.unique(terms.values, return_inverse=True)
    if not len(known):
        return {}
    rows = [numbers[start:end].tolist() for start, end in pairwise(terms.edges.tolist())]
    # With no saturation and no length norm, a score is the count times the term's IDF.
    matrix = bm25s.BM25(method="atire", idf_method="lucene", k1=1e9, b=0).build_index_from_ids(
        list(range(len(known))), rows, show_progress=False
    )
    frequencies = np.diff(matrix["indptr"])
    counts = matrix["data"] / np.repeat(idf(frequencies, len(rows)), frequencies)
    return {
        f"inverted.{table}.terms": known,
        f"inverted.{table}.rows": Ragged(matrix["indices"], matrix["indptr"]),
        f"inverted.{table}.counts": np.minimum(counts.round(), 65535).astype(np.uint16),
    }


def idf(frequency: Array, total: int) -> Array:
    rarity: Array = np.log1p((total - frequency + 0.5) / (frequency + 0.5))
    return rarity
