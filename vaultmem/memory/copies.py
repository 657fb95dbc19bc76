"""A copy of a memory's file is no memory. It waits until the owner keeps it, deletes it, or takes its words."""

import posixpath
from typing import NamedTuple

from vaultmem.errors import VaultError
from vaultmem.memory import corrections
from vaultmem.memory.audience import Audience
from vaultmem.memory.model import Memory
from vaultmem.memory.names import id_of_path, is_named_as_copy, new_id, path_for
from vaultmem.memory.plan import Plan
from vaultmem.memory.protocols import Catalogue, MemoryStore
from vaultmem.notes.copies import possible_originals
from vaultmem.notes.note import Note
from vaultmem.notes.properties import NewValue


class Copy(NamedTuple):
    memory: Memory
    original: Memory | None  # None if it is forgotten or gone

    @property
    def choices(self) -> list[str]:
        if self.original and self.original.text != self.memory.text:
            return ["delete", "keep", "replace"]
        return ["delete", "keep"]

    @property
    def reason(self) -> str:
        if not self.original:
            return f"{self.memory.path} is the copy of a memory that is forgotten or gone"
        says = "the same" if self.original.text == self.memory.text else f"“{self.original.text[:200]}”"
        return f"{self.memory.path} is a copy of {self.original.path}, which says {says}"


def waiting(store: MemoryStore) -> list[Copy]:
    """In the order of their paths."""
    memories = sorted(store.catalogue.copies(), key=lambda memory: memory.path)
    return [Copy(memory, _original_of(store.catalogue, memory)) for memory in memories]


def delete(plan: Plan, copy: Copy) -> None:
    plan.write(copy.memory.path, None)
    plan.did("discard", copy.memory, "it was a copy")


def replace_original(plan: Plan, copy: Copy) -> None:
    """The original takes the copy's words."""
    if copy.original:
        corrections.update(plan, plan.as_planned(copy.original), copy.memory.text, {})
    delete(plan, copy)


def keep(plan: Plan, copy: Copy) -> None:
    """It becomes a memory with an id of its own, and reaches nobody that the original does not."""
    memory = copy.memory
    data = plan.read(memory.path)
    if data is None:
        raise VaultError(f"{memory.path} is gone. Run `review` again.")
    audience = Audience.of(memory)
    if copy.original:
        audience = audience.within(Audience.of(copy.original))
    path = memory.path
    id = id_of_path(path)
    if id == memory.id or is_named_as_copy(path, memory.id):
        id = new_id()
        path = path_for(posixpath.dirname(path), id, memory.text, is_private=audience.private)
    changes: dict[str, NewValue] = {"id": id, "merged": None, "scope": audience.scope}
    if audience.private:
        changes["private"] = True
    kept = Note(path, data).edited(changes)
    plan.write(memory.path, None)
    plan.write(path, kept.data)
    plan.did("remember", plan.catalogue.read(kept, memory.created) or memory, "it was a copy")


def _original_of(catalogue: Catalogue, copy: Memory) -> Memory | None:
    original = catalogue.by_id(copy.id)
    if original:
        return original
    namesakes = map(catalogue.at_path, possible_originals(copy.path))
    return next(filter(None, namesakes), None)
