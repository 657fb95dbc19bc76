"""The memories that match some filters, without a search."""

from datetime import date

import numpy as np

from vaultmem.memory import evidence, gate
from vaultmem.memory.access import Filters, Viewer, is_shut_out
from vaultmem.memory.model import Memory, Status, as_time, choice
from vaultmem.store import keys, masks
from vaultmem.store.store import Store

_EARLIEST = date(1, 1, 2)
_LATEST = date(9000, 1, 1)


def list_memories(store: Store, viewer: Viewer, status: str | None, filters: Filters) -> list[Memory]:
    """The memories that the viewer may see, newest first, whatever their status unless one is asked for."""
    snapshot = masks.as_read_by(store.refresh(), viewer)
    wanted = choice(Status, status) if status else None
    if is_shut_out(store, viewer):
        return []
    notes = masks.matching_notes(store, snapshot, viewer, filters) & snapshot.mask(keys.MEMORY)
    rows = notes.nonzero()[0]
    rows = rows[np.argsort(-snapshot["note.changed"][rows], kind="stable")]  # this orders those of one second
    memories = [evidence.checked(store, memory) for memory in store.catalogue.at_rows(rows.tolist())]
    first = as_time(filters.get("since") or _EARLIEST, "since", store.zone)
    last = as_time(filters.get("until") or _LATEST, "until", store.zone, day_ends=True)
    memories = [memory for memory in memories if first <= memory.date <= last]
    if wanted is not None:
        memories = [memory for memory in memories if memory.status == wanted]
    memories.sort(key=lambda memory: memory.date, reverse=True)
    return gate.memories(viewer, memories)
