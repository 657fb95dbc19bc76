"""The index, corrected by what no note says alone: that it is another's copy, or rests on a private source."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from vaultmem.arrays import Array
from vaultmem.git.message import steps_in
from vaultmem.git.past import log
from vaultmem.git.runner import DirectGit
from vaultmem.index.columns import Readers, key_term
from vaultmem.index.index import Index
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory import ledger
from vaultmem.memory.audience import Audience, audience_keys, cited_paths, cited_rows
from vaultmem.memory.model import ARCHIVE, FOLDER, Memory
from vaultmem.memory.names import id_of_path, is_named_by_us
from vaultmem.notes.copies import possible_originals
from vaultmem.notes.files import SHORT_FOLDER
from vaultmem.notes.links import file_title
from vaultmem.notes.properties import as_text
from vaultmem.store.facets import COPY, COPY_KEYS, COPY_PROBLEM, MAY_BE_COPY, TYPED_WITH_SOURCE, memory_keys

if TYPE_CHECKING:
    from vaultmem.store.store import Store


class Catalogue(Snapshot):
    """A snapshot in which some notes have other keys than they were indexed with."""

    def __init__(self, indexed: Snapshot, *, is_owners: bool = True) -> None:
        super().__init__(indexed.parts, indexed.model, is_owners=is_owners)
        self.narrowed: dict[int, Audience] = {}  # by row, where it is not the one that the note gives itself
        self._copies: set[int] = set()
        self._added: dict[int, list[int]] = defaultdict(list)  # rows, by the term of a key
        self._removed: dict[int, list[int]] = defaultdict(list)

    @cached_property
    def for_others(self) -> Snapshot:
        if not self["note.readers"].any():
            return self
        theirs = Catalogue(self, is_owners=False)
        theirs.narrowed, theirs._copies = self.narrowed, self._copies
        theirs._added, theirs._removed = self._added, self._removed
        return theirs

    def postings(self, table: str, term: int) -> tuple[Array, Array]:
        rows, counts = super().postings(table, term)
        if table != "note" or not (term in self._added or term in self._removed):
            return rows, counts
        rows = np.setdiff1d(rows, self._removed.get(term, []))
        rows = np.union1d(rows, np.array(self._added.get(term, []), np.int64))
        rows = rows[self.live[rows]]
        return rows, np.ones_like(rows)

    def record(self, note: int) -> dict[str, Any]:
        record = super().record(note)
        if note in self._copies:
            record |= {COPY: record.pop("memory"), "problem": COPY_PROBLEM}
        return record

    def set_aside(self, row: int, copy: Memory) -> None:
        self._copies.update(self._with_rows_for_others([row]))
        self.change_keys([row], memory_keys(copy), [*COPY_KEYS, "problem"])

    def narrow(self, row: int, memory: Memory, audience: Audience) -> None:
        self.narrowed.update(dict.fromkeys(self._with_rows_for_others([row]), audience))
        narrowed = replace(memory, private=audience.private, scope=audience.scope)
        old = [*memory_keys(memory), *audience_keys(Audience(memory.private, memory.scope))]
        self.change_keys([row], old, [*memory_keys(narrowed), *audience_keys(audience)])

    def change_keys(self, rows: list[int], old: Iterable[str], new: Iterable[str]) -> None:
        rows = self._with_rows_for_others(rows)
        for key in old:
            self._removed[key_term(key)] += rows
        for key in new:
            self._added[key_term(key)] += rows

    def _with_rows_for_others(self, rows: list[int]) -> list[int]:
        """A note with withheld words has a second row, which follows the owner's."""
        readers = self["note.readers"]
        return [*rows, *(row + 1 for row in rows if readers[row] == Readers.OWNER)]


class CorrectedIndex(Index):
    """Gives catalogues, so that no reader of the index can miss a correction."""

    correct: Callable[[Snapshot], Catalogue]

    def with_versions(
        self, snapshot: Snapshot, unchanged: Array, versions: dict[str, bytes], when: datetime
    ) -> Catalogue:
        return self.correct(super().with_versions(snapshot, unchanged, versions, when))


def corrected(store: "Store", indexed: Snapshot) -> Catalogue:
    catalogue = Catalogue(indexed)
    for row, copy in _CopyFinder(store, catalogue).copies().items():
        catalogue.set_aside(row, copy)
    typed = catalogue.notes_with(TYPED_WITH_SOURCE).tolist()
    if typed and (store.settings.private or catalogue.mask("private", "scoped").any()):
        for row in typed:
            if memory := store.read_row(catalogue, row, store.now):
                audience = audience_by_sources(store, catalogue, memory)
                if audience != Audience(memory.private, memory.scope):
                    catalogue.narrow(row, memory, audience)
    if store.settings.doubts or store.has_lost_settings:
        _close_notes(store, catalogue)
    return catalogue


def audience_by_sources(store: "Store", catalogue: Catalogue, memory: Memory) -> Audience:
    """That of a memory typed by hand, which no `remember` has given the privacy and scope of its sources."""
    audience = Audience(memory.private, memory.scope)
    for source in memory.sources:
        paths = cited_paths(store.root, source)
        rows = cited_rows(catalogue, paths)
        for row in rows:
            audience = audience.within(catalogue.narrowed.get(row) or Audience(*catalogue.record(row)["audience"]))
        if not rows and any(store.describer.private_paths.match(path) for path in paths if "/" in path):
            audience = audience._replace(private=True)
    return audience


def _close_notes(store: "Store", catalogue: Catalogue) -> None:
    """While it is not known what the settings hide, any of the owner's notes may be among it."""
    closed = catalogue.live.copy()
    if not store.has_lost_settings:
        for row in catalogue.notes_with("memory").tolist():
            closed[row] = not catalogue.path(row).startswith(f"{FOLDER}/")
            memory = store.read_row(catalogue, row, store.now) if closed[row] else None
            if memory and row not in catalogue.narrowed:
                catalogue.narrow(row, memory, Audience(True, memory.scope))
    catalogue.change_keys(closed.nonzero()[0].tolist(), [], ["private"])


class _CopyFinder:
    """Finds the copies that their names alone do not give away."""

    def __init__(self, store: "Store", catalogue: Catalogue) -> None:
        self._store, self._catalogue = store, catalogue

    def copies(self) -> dict[int, Memory]:
        found: dict[int, Memory] = {}
        ids = {self._catalogue.record(row)["id"] for row in self._suspects()}
        for id in sorted(ids):
            rows = self._catalogue.notes_with(f"file of={id}").tolist()
            if len(rows) > 1:
                rows.sort(key=self._claim_to_id)
            if rows and not self._repeats_another(rows[0]):
                del rows[0]
            found |= {row: memory for row in rows if (memory := self._memory(row))}
        return found

    def _suspects(self) -> list[int]:
        """Those with an unusual name, and those that may lie in two of our folders at once."""
        catalogue = self._catalogue
        suspects = catalogue.mask(MAY_BE_COPY)
        moved = catalogue.mask(f"folder={ARCHIVE}", f"folder={SHORT_FOLDER}")
        if moved.any():
            memories, starts = catalogue.mask("memory"), catalogue["note.starts"]
            times = set(starts[memories & ~moved].tolist())
            for row in (memories & moved).nonzero()[0].tolist():
                suspects[row] |= starts[row] in times
        return [int(row) for row in suspects.nonzero()[0]]

    def _claim_to_id(self, row: int) -> tuple[bool, int, bool, int, str]:
        """The least is the original: the file that the id was made for, else the one with the shortest name."""
        path, id = self._catalogue.path(row), self._catalogue.record(row)["id"]
        is_made_for_it = id == id_of_path(path) or (is_named_by_us(path, id) and path.startswith(f"{FOLDER}/"))
        memory = self._memory(row)
        is_open = bool(memory and memory.holds and not memory.private)
        return not is_made_for_it, len(file_title(path)), is_open, len(path), path

    def _repeats_another(self, row: int) -> bool:
        """Whether "Plan 2" is what is left of a forgotten "Plan", or was copied before "Plan" had an id."""
        originals = possible_originals(self._catalogue.path(row))
        memory = self._memory(row) if originals else None
        if not memory or memory.properties.get("id") == id_of_path(memory.path):
            return False
        if ledger.forgot(memory.text, memory.scope) in self._store.ledger:
            return True
        if as_text(memory.properties.get("id")):
            return memory.is_ours and bool(self._store.ledger) and memory.id in self._forgotten_ids
        rows = self._catalogue.notes_with_any(f"path={path}" for path in originals).tolist()
        return any(other.text == memory.text for other in map(self._memory, rows) if other)

    @cached_property
    def _forgotten_ids(self) -> set[str]:
        """The ledger knows a forgotten memory by its words alone, and a conflict copy has other words."""
        if not self._store.git.is_own:
            return set()
        environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        commits = log(DirectGit(self._store.root, environment), "--grep=^forget ")
        steps = [step for commit in commits for step in steps_in(commit.message) or []]
        return {id for step in steps if step.action == "forget" for id in step.ids}

    def _memory(self, row: int) -> Memory | None:
        return self._store.read_row(self._catalogue, row, self._store.now)
