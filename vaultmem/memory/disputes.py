"""A memory that another has put in doubt, and what becomes of that doubt when either of them goes."""

from collections.abc import Iterator

from vaultmem.memory import ledger, reasons
from vaultmem.memory.audience import Audience
from vaultmem.memory.model import Layer, Memory, Status, longer
from vaultmem.memory.plan import Plan
from vaultmem.memory.protocols import MemoryStore

CONFLICT = "conflict"  # the kind of finding that puts a dispute to a person


def dispute(plan: Plan, doubted: Memory, doubter: Memory, reason: str) -> Memory:
    """Gives the doubter, which may have been made to last."""
    if is_fleeting(doubter, doubted):
        doubter = make_last(plan, doubter)
    doubted = plan.edit(doubted, disputed_by=sorted({*doubted.disputed_by, doubter.id}))
    plan.did("dispute", doubted, f"contradicted by {doubter.id}: {reason}", doubter)
    return doubter


def doubters_of(store: MemoryStore, memory: Memory) -> list[Memory]:
    """The memories that still dispute this one. That one of them has ended does not make this one true again."""
    if memory.status is not Status.DISPUTED:
        return []
    doubters = {}
    for id in memory.disputed_by:
        other = store.catalogue.by_id(id)
        if not other or other.status is Status.SUPERSEDED:
            continue
        if Audience.of(other) == Audience.of(memory) and not do_both_hold(store, memory, other):
            doubters[other.id] = other
    return list(doubters.values())


def do_both_hold(store: MemoryStore, first: Memory, second: Memory) -> bool:
    """Whether a person has decided in review that they do."""
    return ledger.decided(ledger.finding_id(CONFLICT, first.id, second.id)) in store.ledger


def are_in_dispute(first: Memory, second: Memory) -> bool:
    return first.id in second.disputed_by or second.id in first.disputed_by


def other_doubters(memory: Memory, doubter: Memory) -> list[str] | None:
    """Its `disputed_by` without one of them."""
    return sorted(set(memory.disputed_by) - {doubter.id}) or None


def is_fleeting(doubter: Memory, doubted: Memory) -> bool:
    """Whether a medium memory would end for no reason but its layer, and leave the lasting one that it disputes."""
    if doubter.layer is not Layer.MEDIUM or doubter.status is Status.PROPOSED:
        return False
    if doubter.expires or doubter.valid_until or doubter.superseded_by:
        return False
    return layer_to_outlast(doubter, doubted) is not None


def layer_to_outlast(new: Memory, old: Memory) -> Layer | None:
    """The layer in which `new` lives as long as `old`. None if its own will do."""
    is_endless = old.pinned and old.layer is Layer.MEDIUM and not new.pinned
    layer = Layer.LONG if is_endless else longer(old.layer, new.layer)
    if layer is new.layer:
        return None
    return layer


def make_last(plan: Plan, doubter: Memory) -> Memory:
    return plan.edit(doubter, layer=Layer.LONG, why=doubter.why or reasons.DISPUTES_LASTING, days_said=None)


def withdraw(plan: Plan, gone: Memory) -> None:
    """A memory that was taken back disputes nothing."""
    for doubted in _doubted_by(plan, gone):
        plan.edit(doubted, disputed_by=other_doubters(doubted, gone))


def leave_in_doubt(plan: Plan, gone: Memory) -> None:
    """A short memory leaves no file that could go on disputing, so the other side is marked stale instead."""
    for doubted in _doubted_by(plan, gone):
        if doubted.holds:
            plan.edit(doubted, stale="a newer memory contradicted it")
    withdraw(plan, gone)


def pass_on(plan: Plan, gone: Memory, successor: Memory) -> Memory:
    """What replaced a memory carries on its disputes. Gives that successor, as it then is."""
    for doubted in _doubted_by(plan, gone):
        others = other_doubters(doubted, gone)
        if doubted.id == successor.id:
            successor = plan.edit(doubted, disputed_by=others)
            continue
        plan.edit(doubted, disputed_by=sorted({*(others or ()), successor.id}))
        if is_fleeting(successor, doubted):
            successor = make_last(plan, successor)
    return successor


def _doubted_by(plan: Plan, doubter: Memory) -> Iterator[Memory]:
    for other in plan.editable(plan.catalogue.pointing_to(doubter.id)):
        if doubter.id in other.disputed_by:
            yield other
