"""Finds the copies of memories that their names alone do not give away."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from vaultmem.git.message import steps_in
from vaultmem.git.past import log
from vaultmem.git.runner import DirectGit
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory import ledger
from vaultmem.memory.model import FOLDER, Memory
from vaultmem.memory.names import id_of_path, is_named_by_us
from vaultmem.notes.copies import possible_originals
from vaultmem.notes.links import file_title
from vaultmem.notes.properties import as_text
from vaultmem.store import keys

if TYPE_CHECKING:
    from vaultmem.store.store import Store


class CopyFinder:
    def __init__(self, store: "Store", snapshot: Snapshot) -> None:
        self._store = store
        self._snapshot = snapshot

    def copies_among(self, suspects: list[int]) -> dict[int, Memory]:
        """By row, the copies among the files that claim the same ids as these rows."""
        found: dict[int, Memory] = {}
        for id in sorted({self._snapshot.record(row)["id"] for row in suspects}):
            rows = self._snapshot.notes_with(keys.file_of(id)).tolist()
            if len(rows) > 1:
                rows.sort(key=self._claim_to_id)
            if rows and not self._repeats_another(rows[0]):
                del rows[0]  # the original
            for row in rows:
                memory = self._memory(row)
                if memory:
                    found[row] = memory
        return found

    def _claim_to_id(self, row: int) -> tuple[bool, int, bool, int, str]:
        """The least is the original: the file that the id was made for, else the one with the shortest name."""
        path = self._snapshot.path(row)
        id = self._snapshot.record(row)["id"]
        is_made_for_it = id == id_of_path(path) or (is_named_by_us(path, id) and path.startswith(f"{FOLDER}/"))
        memory = self._memory(row)
        is_open = bool(memory and memory.holds and not memory.private)
        return not is_made_for_it, len(file_title(path)), is_open, len(path), path

    def _repeats_another(self, row: int) -> bool:
        """Whether "Plan 2" is what is left of a forgotten "Plan", or was copied before "Plan" had an id."""
        originals = possible_originals(self._snapshot.path(row))
        if not originals:
            return False
        memory = self._memory(row)
        if not memory or memory.properties.get("id") == id_of_path(memory.path):
            return False
        if ledger.forgot(memory.text, memory.scope) in self._store.ledger:
            return True
        if as_text(memory.properties.get("id")):
            return memory.is_ours and bool(self._store.ledger) and memory.id in self._forgotten_ids
        rows = self._snapshot.notes_with_any(map(keys.path, originals)).tolist()
        return any(other.text == memory.text for other in map(self._memory, rows) if other)

    @cached_property
    def _forgotten_ids(self) -> set[str]:
        """From git's history: the ledger knows a forgotten memory by its words alone, and a copy may have others."""
        if not self._store.git.is_own:
            return set()
        environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        ids: set[str] = set()
        for commit in log(DirectGit(self._store.root, environment), "--grep=^forget "):
            for step in steps_in(commit.message) or []:
                if step.action == "forget":
                    ids.update(step.ids)
        return ids

    def _memory(self, row: int) -> Memory | None:
        return self._store.read_row(self._snapshot, row, self._store.now)
