"""What happens when two memories cannot both be true."""

from collections.abc import Callable
from functools import lru_cache

from vaultmem.language.contradictions import clash
from vaultmem.language.words import fold
from vaultmem.memory import ledger
from vaultmem.memory.model import Layer, Memory, Status, as_typed, longer
from vaultmem.memory.plan import Plan
from vaultmem.memory.sameness import topic_keys
from vaultmem.memory.store import Store
from vaultmem.notes.links import name_of
from vaultmem.notes.properties import as_list, as_text

MOST_RIVALS = 30  # for each topic; of a commoner one, only the nearest by date are compared

_clash = lru_cache(2**17)(clash)  # a dream meets each pair from both sides


def rivals(store: Store, memory: Memory, reach: int = MOST_RIVALS) -> list[Memory]:
    """Holding memories of the same scope and privacy that share a topic, oldest first."""
    found = {each.id: each for key in topic_keys(memory) for each in store.find_near(key, memory, reach, MOST_RIVALS)}
    others = [each for each in found.values() if each.holds and each.id != memory.id]
    return sorted((each for each in others if each.path not in store.unwritable), key=lambda each: (each.date, each.id))


def contradicted(store: Store, memory: Memory) -> list[Memory]:
    """The memories that seem to contradict this one. Nothing is changed."""
    return [other for other in rivals(store, memory) if clash(*(each.text for each in _by_age(other, memory)))]


def settle(
    plan: Plan,
    memory: Memory,
    others: list[Memory],
    *,
    is_latest: bool,
    may_change: Callable[[Memory, Memory], bool] = lambda older, newer: True,
) -> tuple[Memory, list[Memory]]:
    """Supersede where that is certain and dispute the rest. Gives the memory and those it clashed with, as they end.

    `is_latest` says that `memory` was said just now, which decides between facts of the same date.
    """
    clashed, latest = [], plan.store.latest
    for other in others:
        older, newer = _by_age(other, memory) if is_latest or other.id < memory.id else _by_age(memory, other)
        if not (found := _clash(older.text, newer.text)):
            continue
        older, newer = latest(older) or older, latest(newer) or newer
        if is_settled(plan, older, newer) or not may_change(older, newer):
            continue
        clashed.append(other)
        is_reaffirmed = _is_reaffirmed(older, newer)
        doubted, doubter = (newer, older) if is_reaffirmed else (older, newer)
        if doubter.layer is Layer.SHORT and doubted.layer is not Layer.SHORT:
            continue  # it is gone tomorrow, so it is told of the clash and leaves no mark on a lasting memory
        is_ordered = (is_latest or older.date != newer.date) and not is_reaffirmed
        if found.certain and is_ordered and not (newer.expires or older.pinned or _about_others(older, newer)):
            _take_its_turn(plan, older, newer, found.reason)
        elif is_latest or not doubted.disputed_by:  # a dream asks one question at a time about a memory
            dispute(plan, doubted, doubter, found.reason)
    return latest(memory) or memory, [latest(other) or other for other in clashed]


def supersede(plan: Plan, old: Memory, new: Memory, reason: str) -> tuple[Memory, Memory]:
    """The new fact takes over the old one's layer if that is longer, or both would soon be gone; and its subjects."""
    if longer(old.layer, new.layer) is not new.layer:
        new = plan.edit(new, layer=old.layer, why=new.why or "It replaces a lasting memory")
    if old.about and not new.about:
        new = plan.edit(new, about=old.about)
    ended = new.date if new.date >= old.date else plan.now
    if not old.valid_until or ended < old.valid_until:
        closing = {"valid_until": as_typed(new, ended) if ended == new.date else ended}
    else:
        closing = {}
    old = plan.edit(old, None, **closing, superseded_by=new.id, disputed_by=None)
    plan.did("supersede", old, f"replaced by {new.id}: {reason}", new)
    pass_on_disputes(plan, old, new)
    return old, plan.store.latest(new) or new


def dispute(plan: Plan, older: Memory, newer: Memory, reason: str) -> Memory:
    older = plan.edit(older, disputed_by=sorted({*older.disputed_by, newer.id}))
    plan.did("dispute", older, f"contradicted by {newer.id}: {reason}", newer)
    return older


def pass_on_disputes(plan: Plan, gone: Memory, successor: Memory | None = None) -> None:
    """A memory that no longer holds disputes nothing. Its successor, if it has one, carries the dispute on."""
    for other in plan.store.find(f"points to={gone.id}"):
        if gone.id in other.disputed_by and other.path not in plan.store.unwritable:
            heirs = {successor.id} - {other.id} if successor else set()
            plan.edit(other, disputed_by=sorted(set(other.disputed_by) - {gone.id} | heirs) or None)


def disputes(store: Store, memory: Memory) -> list[Memory]:
    """The newer memories that still dispute this one."""
    if memory.status is not Status.DISPUTED:
        return []
    found = {other.id: other for other in map(store.by_id, memory.disputed_by) if other and other.holds}
    return [
        other
        for other in found.values()
        if other.circle == memory.circle and ledger.decided("conflict", memory.id, other.id) not in store.ledger
    ]


def replaced_by(store: Store, memory: Memory) -> list[Memory]:
    """What a memory superseded, also under an id that was merged into it."""
    ids = [memory.id, *as_list(memory.properties.get("merged"))]
    return [old for id in ids for old in store.find(f"points to={id}") if old.superseded_by == id]


def _take_its_turn(plan: Plan, old: Memory, new: Memory, reason: str) -> None:
    """Supersede, and put a fact that arrives late into its place in the chain, so that `as_of` has one answer."""
    passed = {old.id}
    while True:
        chain = [each for each in replaced_by(plan.store, new) if each.id not in passed and _excludes(each, old)]
        if not (later := [each for each in chain if each.date > old.date]):
            break
        new = min(later, key=lambda each: each.date)
        passed.add(new.id)
    old = supersede(plan, old, new, reason)[0]
    for earlier in chain:
        if earlier.path not in plan.store.unwritable and earlier.date < old.date:
            old = supersede(plan, earlier, old, reason)[1]


def _excludes(first: Memory, second: Memory) -> bool:
    found = first.circle == second.circle and clash(*(each.text for each in _by_age(first, second)))
    return bool(found and found.certain)


def _is_reaffirmed(older: Memory, newer: Memory) -> bool:
    """Whether the older was vouched for after the newer. A bare day, as adopting and keeping write, is no vouching."""
    return ":" in (as_text(older.properties.get("confirmed")) or "") and older.vouched > newer.vouched


def _about_others(first: Memory, second: Memory) -> bool:
    """Whether `about` gives the two different subjects, as it can for "She lives in Porto"."""
    one, other = ({name for name in map(name_of, m.about) if name not in fold(m.text)} for m in (first, second))
    return bool(one and other) and one.isdisjoint(other)


def _by_age(first: Memory, second: Memory) -> tuple[Memory, Memory]:
    return (first, second) if first.date <= second.date else (second, first)


def is_settled(plan: Plan, older: Memory, newer: Memory) -> bool:
    return (
        newer.id in older.disputed_by
        or older.id in newer.disputed_by
        or bool(older.superseded_by or newer.superseded_by)
        or ledger.decided("conflict", older.id, newer.id) in plan.store.ledger
        or any(plan.was_undone(action, older, newer) for action in ("supersede", "dispute"))
    )
