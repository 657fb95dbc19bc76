"""Why a memory is kept, for how long, and how it stands to the memories before and after it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from vaultmem.display import Readable
from vaultmem.memory import conflicts, evidence, gate
from vaultmem.memory.access import Viewer, lookup
from vaultmem.memory.model import Layer, Memory, Status
from vaultmem.memory.protocols import MemoryStore


@dataclass(repr=False)
class Why(Readable):
    id: str
    text: str
    status: Status
    reason: str | None  # the status in words
    why: str | None  # the reason for keeping it
    source: str | list[str] | None
    layer: Layer
    created: datetime
    confirmed: datetime | None
    ends: datetime | None
    lifespan: str  # when and how it ends, in words
    original: str | None
    replaced: list[Memory]
    replaced_by: Memory | None
    disputed_by: list[Memory]


def why(store: MemoryStore, viewer: Viewer, id: str) -> Why:
    whole = evidence.checked(store, lookup(store, viewer, id))
    memory = gate.memory(viewer, whole)
    successor = store.catalogue.by_id(whole.superseded_by) if whole.superseded_by else None
    return Why(
        id=memory.id,
        text=memory.text,
        status=memory.status,
        reason=memory.reason,
        why=memory.why,
        source=memory.source,
        layer=memory.layer,
        created=memory.created,
        confirmed=memory.confirmed,
        ends=memory.ends,
        lifespan=_lifespan(whole, store.now),
        original=memory.original,
        replaced=_shown(viewer, conflicts.replaced_by(store, whole)),
        replaced_by=next(iter(_shown(viewer, [successor])), None),
        disputed_by=_shown(viewer, map(store.catalogue.by_id, whole.disputed_by)),
    )


def _shown(viewer: Viewer, others: Iterable[Memory | None]) -> list[Memory]:
    return gate.memories(viewer, [other for other in others if other and viewer.sees(other)])


def _lifespan(memory: Memory, now: datetime) -> str:
    if memory.ends and memory.ends <= now:
        return f"ended on {memory.ends:%Y-%m-%d}"
    if memory.ends and (memory.expires or memory.valid_until):
        return f"ends on {memory.ends:%Y-%m-%d}"
    if memory.ends:
        return f"ends on {memory.ends:%Y-%m-%d}, unless it is confirmed"
    if memory.pinned:
        return "pinned, so it never expires"
    if memory.layer is Layer.LONG:
        return "kept until it is superseded or forgotten"
    return "its lifespan starts at the next dream"
