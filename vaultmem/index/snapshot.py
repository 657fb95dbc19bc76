"""The live notes of several segments, read as one table of notes and one of passages."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from vaultmem.arrays import Array, Ragged, distinct, edges_of
from vaultmem.index.columns import NOTE_COLUMNS, PASSAGE_COLUMNS, Readers, key_term
from vaultmem.index.segment import Segment
from vaultmem.models.static.model import Model

NO_ROWS = np.zeros(0, np.int64)


class Snapshot:
    """Rows are numbered straight through the segments, dead ones included. It never changes.

    It is the owner's unless it is `for_others`. The rows that are for the other side count as dead.
    """

    def __init__(self, parts: list[tuple[Segment, Array]], model: Model | None, *, is_owners: bool = True) -> None:
        self.parts, self.model = parts, model
        self.segments = [segment for segment, _ in parts]
        self._is_owners = is_owners
        self.live = np.concatenate([np.zeros(0, bool), *(_live_rows(*part, is_owners) for part in parts)])
        self._has_hidden = False
        self._edges: dict[str, list[int]] = {
            "note": edges_of([segment.note_count for segment in self.segments]).tolist(),
            "passage": edges_of([segment.passage_count for segment in self.segments]).tolist(),
        }
        self._columns: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        """A whole column of numbers."""
        if name not in self._columns:
            arrays = [segment.array(name) for segment in self.segments]
            empty = np.zeros(0, (NOTE_COLUMNS | PASSAGE_COLUMNS).get(name))
            self._columns[name] = np.concatenate(arrays) if len(arrays) > 1 else next(iter(arrays), empty)
        return self._columns[name]

    @cached_property
    def for_others(self) -> "Snapshot":
        """The same rows, with each note as all but the owner read it. No search finds a word that is withheld."""
        if not self["note.readers"].any():
            return self
        return Snapshot(self.parts, self.model, is_owners=False)

    def without(self, passages: Array) -> "Snapshot":
        """The same, but some passages have no words, so they lend none to their note or their neighbours."""
        rest = copy(self)
        rest.live_passages, rest._has_hidden = self.live_passages & ~passages, True
        return rest

    @cached_property
    def first_passage(self) -> Array:
        """For each note, and one past the last."""
        return edges_of(self["note.passages"])

    @cached_property
    def note_of(self) -> Array:
        return np.repeat(np.arange(len(self.live), dtype=np.int32), self["note.passages"])

    @cached_property
    def live_passages(self) -> Array:
        return self.passages_of(self.live)

    def passages_of(self, note_mask: Array) -> Array:
        return np.repeat(note_mask, self["note.passages"])

    @cached_property
    def lengths(self) -> dict[str, Array]:
        """In terms. A note's is that of its passages and its names together."""
        running = edges_of(self["passage.length"])[self.first_passage]
        return {"passage": self["passage.length"], "note": np.diff(running) + self["note.length"]}

    @cached_property
    def statistics(self) -> dict[str, tuple[int, float]]:
        """How many live rows each table has, and their mean length."""
        notes, passages = int(self.live.sum()), int(self["note.passages"][self.live].sum())
        total, names = int(self.lengths["note"][self.live].sum()), int(self["note.length"][self.live].sum())
        return {
            "note": (notes, max(total, 1) / max(notes, 1)),
            "passage": (passages, max(total - names, 1) / max(passages, 1)),
        }

    def postings(self, table: str, term: int) -> tuple[Array, Array]:
        """The live rows that hold a term, in order, and how often each does."""
        found = [segment.postings(table, np.uint64(term)) for segment in self.segments]
        rows = np.concatenate(
            [NO_ROWS, *(own + first for (own, _), first in zip(found, self._edges[table], strict=False))]
        )
        counts = np.concatenate([NO_ROWS, *(own for _, own in found)])
        live = (self.live if table == "note" else self.live_passages)[rows]
        return rows[live], counts[live]

    def notes_with(self, key: str) -> Array:
        return self.postings("note", key_term(key))[0]

    def mask(self, *keys: str) -> Array:
        """The notes that have any of the keys."""
        mask = np.zeros(len(self.live), bool)
        for key in keys:
            mask[self.notes_with(key)] = True
        return mask

    def notes_with_any(self, keys: Iterable[str]) -> Array:
        return distinct(NO_ROWS, *map(self.notes_with, keys))

    def text(self, name: str, row: int) -> str:
        edges = self._edges[name.partition(".")[0]]
        at = bisect_right(edges, row) - 1
        return self.segments[at].ragged(name).text(row - edges[at])

    def path(self, note: int) -> str:
        if not self._is_owners and self["note.readers"][note] == Readers.OTHERS:
            return str(self.record(note)["path"])
        return self.text("note.path", note)

    def record(self, note: int) -> dict[str, Any]:
        record: dict[str, Any] = json.loads(self.text("note.record", note))
        return record

    def take(self, name: str, rows: Array) -> Array:
        """Some rows, given in order, of a column that is too wide to join whole."""
        return np.concatenate([segment.array(name)[own] for segment, own in self._by_segment(name, rows)])

    def take_ragged(self, name: str, rows: Array) -> Ragged:
        taken = Ragged.join([segment.ragged(name).take(own) for segment, own in self._by_segment(name, rows)])
        if self._has_hidden and name.startswith("passage."):
            is_live = self.live_passages[rows]
            return Ragged(taken.keep(is_live).values, edges_of(np.where(is_live, taken.lengths, 0)))
        return taken

    def _by_segment(self, name: str, rows: Array) -> Iterator[tuple[Segment, Array]]:
        edges = self._edges[name.partition(".")[0]]
        cuts = rows.searchsorted(edges)
        for at, segment in enumerate(self.segments):
            yield segment, rows[cuts[at] : cuts[at + 1]] - edges[at]


def _live_rows(segment: Segment, live: Array, is_owners: bool) -> Array:
    """`live` has a value for each row of the segment, or for each file. A file's rows live and die together."""
    readers = segment.array("note.readers")
    if not readers.any():
        return live
    is_first = readers != Readers.OTHERS
    files = live[is_first] if len(live) == len(readers) else live
    is_theirs = is_first if is_owners else readers != Readers.OWNER
    rows: Array = files[is_first.cumsum() - 1] & is_theirs
    return rows
