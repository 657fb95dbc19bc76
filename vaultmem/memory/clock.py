"""Times that a wrong clock wrote. They are found because they lie ahead, where nothing can have been said yet.

The wrong clock may also be the one that is running now. So a time is moved only on good evidence, the ledger keeps what
it was, and it goes back if the clock then jumps there.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from vaultmem.memory import ledger
from vaultmem.memory.model import Memory, moment
from vaultmem.memory.protocols import MemoryStore
from vaultmem.notes.properties import NewValue

DRIFT = timedelta(minutes=5)  # between clocks that are both right
DAY = timedelta(days=1)
LEAP = timedelta(days=300)  # a jump of the clock that is more likely a wrong year than time gone by
_FIRST_YEAR = 2025  # a clock before this has lost its battery
_FEW_DAYS = 3
_ENDS = ("valid_until", "expires", "retired")


class Move(NamedTuple):
    key: str  # the property
    was: datetime
    to: datetime


def is_misdated(store: MemoryStore, memory: Memory, drift: timedelta = timedelta()) -> bool:
    """Whether nobody knows just when it was said, only that it was before now and before its `created`."""
    if memory.valid_from:
        return False
    if memory.created > store.now + drift:
        return True
    return _was_moved(store, memory, memory.created)


def last_vouched(store: MemoryStore, memory: Memory) -> datetime:
    """When it was last said. What a wrong clock dated counts as before anything of the day when that was noticed."""
    if memory.vouched > store.now or _was_moved(store, memory, memory.vouched):
        return min(memory.vouched, store.now) - DAY
    return memory.vouched


def _was_moved(store: MemoryStore, memory: Memory, time: datetime) -> bool:
    moves = ledger.redatings(store.ledger).get(memory.id, ())
    return any(move.to == time.timestamp() for move in moves)


def times_ahead(store: MemoryStore, memory: Memory) -> dict[str, datetime]:
    """By property, the times that were read off a clock and have not come yet. One that a person chose is not here."""
    retired = moment(memory.properties, "retired")
    times = {"confirmed": memory.confirmed, "retired": retired}
    if memory.is_ours:
        times["created"] = moment(memory.properties, "created")
        times["said"] = moment(memory.properties, "said")
    if retired and memory.expires == retired:
        times["expires"] = retired
    if retired and memory.valid_until == retired:
        times["valid_until"] = retired
    if _is_superseded_ahead_by_clock(store, memory):
        times["valid_until"] = memory.valid_until
    return {key: when for key, when in times.items() if when and when > store.now + DRIFT}


def _is_superseded_ahead_by_clock(store: MemoryStore, memory: Memory) -> bool:
    """Whether it ends in the future, though what replaces it was given no start there."""
    if not (memory.superseded_by and memory.valid_until and memory.valid_until > store.now):
        return False
    successor = store.catalogue.by_id(memory.superseded_by)
    if not successor:
        return False
    return not (successor.valid_from and successor.valid_from > store.now)


class Redating:
    """Where each time that lies ahead belongs: just before now, in the order in which they were written."""

    def __init__(self, store: MemoryStore, memories: Iterable[Memory]) -> None:
        self._now = store.now
        self._ahead: dict[str, dict[str, datetime]] = {}  # by path
        self._forgettings = ledger.forgettings_after(store.now + DAY, store.ledger)
        times = set(self._forgettings.values())
        for memory in memories:
            ahead = times_ahead(store, memory)
            if ahead:
                self._ahead[memory.path] = ahead
                times.update(ahead.values())
        newest_first = sorted(times, reverse=True)
        self._places = {when: store.now - timedelta(seconds=at) for at, when in enumerate(newest_first, 1)}
        self._is_sure = _is_clock_right(store, [when for when in times if when > store.now + DAY])

    @property
    def paths(self) -> set[str]:
        """The memories that have a time ahead, whether it is moved or not."""
        return set(self._ahead)

    def moves(self, memory: Memory) -> list[Move]:
        moves = []
        for key, when in self._ahead.get(memory.path, {}).items():
            if self._is_due(key, when) and moment(memory.properties, key) == when:
                moves.append(Move(key, when, self._places[when]))
        return moves

    def forgettings(self) -> dict[str, str]:
        """The ledger's times of forgetting that lie ahead, each with the entry to take its place."""
        if not self._is_sure:
            return {}
        return {entry: ledger.when(entry, self._now - DAY) for entry in self._forgettings}

    def _is_due(self, key: str, when: datetime) -> bool:
        if when > self._now + DAY:
            return self._is_sure
        # Within a day, only an end is in the way. The rest has come true before it matters.
        return key in _ENDS


def moves_come_true(store: MemoryStore) -> dict[str, list[ledger.Redated]]:
    """By id, the moves whose first time the clock has now reached."""
    found = {}
    for id, moves in ledger.redatings(store.ledger).items():
        reached = [move for move in moves if move.was <= store.now.timestamp()]
        if reached:
            found[id] = reached
    return found


def moved_back(store: MemoryStore, memory: Memory, moves: list[ledger.Redated]) -> dict[str, NewValue]:
    """The times to put back, because the clock that moved them was behind."""
    times: dict[str, NewValue] = {}
    for move in moves:
        when = moment(memory.properties, move.key)
        if when and when.timestamp() == move.to and not _has_time_passed(store, move):
            times[move.key] = datetime.fromtimestamp(move.was, when.tzinfo)
    return times


def _has_time_passed(store: MemoryStore, move: ledger.Redated) -> bool:
    """Whether the clock walked to where the time once was, as memories made on the way show, and did not jump."""
    first = move.to + DAY.total_seconds()
    last = move.was - DAY.total_seconds()
    between = store.catalogue.dated_between(first, last)
    return any(memory.is_ours and first < memory.created.timestamp() < last for memory in between)


def _is_clock_right(store: MemoryStore, ahead: list[datetime]) -> bool:
    """Whether these times are the odd ones, and not the present: one stray day, or the lesser part and a leap away."""
    if not ahead or store.now.year < _FIRST_YEAR:
        return False
    days_behind = store.catalogue.count_past_days()
    near = [when for when in ahead if when - store.now <= LEAP]
    if near:
        return days_behind > 0 and max(near) - min(near) < DAY
    days_ahead = len({when.date() for when in ahead})
    return days_ahead <= max(days_behind, _FEW_DAYS)
