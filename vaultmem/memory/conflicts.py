"""What happens when two memories cannot both be true."""

from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache

from vaultmem.memory import clock, ledger, subjects
from vaultmem.memory.model import Layer, Memory, Status, as_typed, longer
from vaultmem.memory.plan import Plan
from vaultmem.memory.sameness import topic_keys
from vaultmem.notes.properties import as_list, as_text
from vaultmem.store.store import Store
from vaultmem.text.contradictions import clash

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
        older, newer, is_ordered = _in_order(plan.store, memory, other, is_latest)
        if not (found := _clash(older.text, newer.text)):
            continue
        older, newer = latest(older) or older, latest(newer) or newer
        if is_settled(plan, older, newer) or not may_change(older, newer):
            continue
        clashed.append(other)
        is_last_word = is_latest and newer.id == memory.id and newer.vouched >= plan.now
        is_reaffirmed = not is_last_word and _is_reaffirmed(plan.store, older, newer)
        doubted, doubter = (newer, older) if is_reaffirmed else (older, newer)
        if doubter.layer is Layer.SHORT and doubted.layer is not Layer.SHORT:
            continue  # it is gone tomorrow, so it is told of the clash and leaves no mark on a lasting memory
        is_certain = found.certain and is_ordered and not (is_reaffirmed or newer.expires or older.pinned)
        if is_certain and not subjects.may_differ(plan.store, older, newer):
            _take_its_turn(plan, older, newer, found.reason)
        elif is_latest or not _is_still_disputed(
            plan.store, doubted
        ):  # a dream asks one question at a time about a memory
            dispute(plan, doubted, doubter, found.reason)
    return latest(memory) or memory, [latest(other) or other for other in clashed]


def supersede(plan: Plan, old: Memory, new: Memory, reason: str) -> tuple[Memory, Memory]:
    """The new fact takes over the old one's layer if that is longer, or both would soon be gone; and its subjects."""
    if layer := _layer_to_outlast(new, old):
        new = plan.edit(new, layer=layer, why=new.why or "It replaces a lasting memory")
    if old.about and not new.about:
        new = plan.edit(new, about=old.about)
    ended = new.date if new.date >= old.date else plan.now
    if not new.valid_from:  # only a date that somebody chose can lie ahead
        ended = min(ended, plan.now)
    if not old.valid_until or ended < old.valid_until:
        closing = {"valid_until": as_typed(new, ended) if ended == new.date else ended}
    else:
        closing = {}
    old = plan.edit(old, None, **closing, superseded_by=new.id, disputed_by=None)
    plan.did("supersede", old, f"replaced by {new.id}: {reason}", new)
    pass_on_disputes(plan, old, new)
    return old, plan.store.latest(new) or new


def dispute(plan: Plan, older: Memory, newer: Memory, reason: str) -> Memory:
    if is_fleeting(newer, older):
        newer = make_last(plan, newer, older)
    older = plan.edit(older, disputed_by=sorted({*older.disputed_by, newer.id}))
    plan.did("dispute", older, f"contradicted by {newer.id}: {reason}", newer)
    return older


def is_fleeting(doubter: Memory, doubted: Memory) -> bool:
    """Whether a medium memory would end for no reason but its layer, and leave the lasting one that it disputes."""
    has_own_end = doubter.expires or doubter.valid_until or doubter.superseded_by
    is_open = doubter.layer is Layer.MEDIUM and not has_own_end and doubter.status is not Status.PROPOSED
    return is_open and _layer_to_outlast(doubter, doubted) is not None


def make_last(plan: Plan, doubter: Memory, doubted: Memory) -> Memory:
    return plan.edit(doubter, layer=Layer.LONG, why=doubter.why or "It disputes a lasting memory", days_said=None)


def leave_in_doubt(plan: Plan, gone: Memory) -> None:
    """A short memory leaves no file that could go on disputing, so the other side is marked instead."""
    for other in plan.store.find(f"points to={gone.id}"):
        if gone.id in other.disputed_by and other.holds and other.path not in plan.store.unwritable:
            plan.edit(other, stale="a newer memory contradicted it")
    pass_on_disputes(plan, gone)


def pass_on_disputes(plan: Plan, gone: Memory, successor: Memory | None = None) -> None:
    """A memory that was taken back or replaced disputes nothing. Its successor, if any, carries the dispute on."""
    for other in plan.store.find(f"points to={gone.id}"):
        if gone.id in other.disputed_by and other.path not in plan.store.unwritable:
            heirs = {successor.id} - {other.id} if successor else set()
            plan.edit(other, disputed_by=sorted(set(other.disputed_by) - {gone.id} | heirs) or None)
            heir = plan.store.latest(successor) if successor and heirs else None
            if heir and is_fleeting(heir, other):
                make_last(plan, heir, other)


def disputes(store: Store, memory: Memory) -> list[Memory]:
    """The newer memories that still dispute this one. That one of them has ended does not make this one true again."""
    if memory.status is not Status.DISPUTED:
        return []
    named = filter(None, map(store.by_id, memory.disputed_by))
    found = {other.id: other for other in named if other.status is not Status.SUPERSEDED}
    return [
        other
        for other in found.values()
        if other.circle == memory.circle
        and ledger.decided(ledger.finding_id("conflict", memory.id, other.id)) not in store.ledger
    ]


def replaced_by(store: Store, memory: Memory) -> list[Memory]:
    """What a memory superseded, also under an id that was merged into it."""
    ids = [memory.id, *as_list(memory.properties.get("merged"))]
    return [old for id in ids for old in store.find(f"points to={id}") if old.superseded_by == id]


def _take_its_turn(plan: Plan, old: Memory, new: Memory, reason: str) -> None:
    """Supersede, and put a fact that arrives late into its place in the chain, so that `as_of` has one answer."""
    passed = {old.id}
    while True:
        chain = [
            each for each in replaced_by(plan.store, new) if each.id not in passed and _excludes(plan.store, each, old)
        ]
        if not (later := [each for each in chain if each.date > old.date]):
            break
        new = min(later, key=lambda each: each.date)
        passed.add(new.id)
    old = supersede(plan, old, new, reason)[0]
    for earlier in chain:
        if earlier.path not in plan.store.unwritable and earlier.date < old.date:
            old = supersede(plan, earlier, old, reason)[1]


def _excludes(store: Store, first: Memory, second: Memory) -> bool:
    found = first.circle == second.circle and clash(*(each.text for each in _by_age(first, second)))
    return bool(found and found.certain) and not subjects.may_differ(store, first, second)


def _layer_to_outlast(new: Memory, old: Memory) -> Layer | None:
    """The layer in which `new` lives as long as `old`, if its own is too short."""
    is_endless = old.pinned and old.layer is Layer.MEDIUM and not new.pinned
    layer = Layer.LONG if is_endless else longer(old.layer, new.layer)
    return None if layer is new.layer else layer


def _is_still_disputed(store: Store, memory: Memory) -> bool:
    return any(other.holds for other in disputes(store, memory))


def _in_order(store: Store, memory: Memory, other: Memory, is_latest: bool) -> tuple[Memory, Memory, bool]:
    """The older, the newer, and whether that order is sure."""
    older, newer = _by_age(other, memory) if is_latest or other.id < memory.id else _by_age(memory, other)
    drift = timedelta() if is_latest else clock.DRIFT
    is_newer_by_a_wrong_clock = clock.is_misdated(store, newer, drift) and not clock.is_misdated(
        store, older, clock.DRIFT
    )
    if not is_newer_by_a_wrong_clock or (is_latest and newer is memory):
        return older, newer, is_latest or older.date != newer.date
    if not older.valid_from and older.created > min(newer.created, store.now) - clock.DAY:
        return newer, older, is_latest  # it was said about then, by a clock that we trust
    return older, newer, is_latest


def _is_reaffirmed(store: Store, older: Memory, newer: Memory) -> bool:
    """Whether the older was vouched for after the newer. A bare day, as adopting and keeping write, is no vouching."""
    if ":" not in (as_text(older.properties.get("confirmed")) or ""):
        return False
    return clock.last_vouched(store, older) > clock.last_vouched(store, newer)


def _by_age(first: Memory, second: Memory) -> tuple[Memory, Memory]:
    return (first, second) if first.date <= second.date else (second, first)


def is_settled(plan: Plan, older: Memory, newer: Memory) -> bool:
    return (
        newer.id in older.disputed_by
        or older.id in newer.disputed_by
        or bool(older.superseded_by or newer.superseded_by)
        or ledger.decided(ledger.finding_id("conflict", older.id, newer.id)) in plan.store.ledger
        or any(plan.was_undone(action, older, newer) for action in ("supersede", "dispute"))
    )
