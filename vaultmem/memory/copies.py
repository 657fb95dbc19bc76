"""A copy of a memory's file is no memory. It waits until the owner keeps it, deletes it, or takes its words."""

import os
import posixpath
from datetime import datetime
from typing import NamedTuple

from vaultmem.errors import VaultError
from vaultmem.memory import corrections
from vaultmem.memory.audience import Audience
from vaultmem.memory.model import Memory, id_from
from vaultmem.memory.names import id_of_path, is_named_as_copy, path_for
from vaultmem.memory.plan import Plan
from vaultmem.notes.copies import possible_originals
from vaultmem.notes.note import Note
from vaultmem.notes.properties import NewValue
from vaultmem.store.facets import COPY
from vaultmem.store.store import Store


class Copy(NamedTuple):
    memory: Memory
    original: Memory | None  # None if it is forgotten or gone

    @property
    def choices(self) -> list[str]:
        differs = self.original and self.original.text != self.memory.text
        return ["delete", "keep", "replace"] if differs else ["delete", "keep"]

    @property
    def reason(self) -> str:
        if not self.original:
            return f"{self.memory.path} is the copy of a memory that is forgotten or gone"
        says = "the same" if self.original.text == self.memory.text else f"“{self.original.text[:200]}”"
        return f"{self.memory.path} is a copy of {self.original.path}, which says {says}"


def waiting(store: Store) -> list[Copy]:
    snapshot, found = store.snapshot, []
    for row in snapshot.notes_with(COPY).tolist():
        record, path = snapshot.record(row), snapshot.path(row)
        properties, text, line = record[COPY]
        dated = datetime.fromisoformat(record["date"])
        memory = store.describer.memory_from(path, properties, text, line, dated, store.now)
        namesakes = (each for original in possible_originals(path) for each in store.find(f"path={original}"))
        found.append(Copy(memory, store.by_id(memory.id) or next(namesakes, None)))
    return sorted(found, key=lambda copy: copy.memory.path)


def settle(plan: Plan, copy: Copy, choice: str) -> None:
    memory = copy.memory
    plan.is_known = False
    if choice == "keep":
        _keep(plan, copy)
        return
    if choice == "replace" and copy.original:
        corrections.update(plan, plan.store.latest(copy.original) or copy.original, memory.text, {})
    plan.write(memory.path, None)
    plan.did("discard", memory, "it was a copy")


def _keep(plan: Plan, copy: Copy) -> None:
    """It becomes a memory with an id of its own, and reaches nobody that the original does not."""
    memory, path = copy.memory, copy.memory.path
    audience = Audience(memory.private, memory.scope)
    if copy.original:
        audience = audience.within(Audience(copy.original.private, copy.original.scope))
    id = id_of_path(path)
    if id == memory.id or is_named_as_copy(path, memory.id):
        id = id_from(int.from_bytes(os.urandom(8)))
        path = path_for(posixpath.dirname(path), id, memory.text, is_private=audience.private)
    if (data := plan.read(memory.path)) is None:
        raise VaultError(f"{memory.path} is gone. Run `review` again.")
    changes: dict[str, NewValue] = {"id": id, "merged": None, "scope": audience.scope}
    if audience.private:
        changes["private"] = True
    kept = Note(path, data).edited(changes)
    plan.write(memory.path, None)
    plan.write(path, kept.data)
    plan.did("remember", plan.store.describer.memory_in(kept, memory.created, plan.now) or memory, "it was a copy")
