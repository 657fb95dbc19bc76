"""Times that a wrong clock wrote. They are found because they lie ahead, where nothing can have been said yet.

The wrong clock may also be the one that is running now. So a time is moved only on good evidence, the ledger keeps what
it was, and it goes back if the clock then jumps there.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np

from vaultmem.memory import ledger
from vaultmem.memory.model import Memory, moment
from vaultmem.notes.properties import NewValue
from vaultmem.store.store import Store

DRIFT = timedelta(minutes=5)  # between clocks that are both right
DAY = timedelta(days=1)
LEAP = timedelta(days=300)  # a jump of the clock that is more likely a wrong year than time gone by
_FIRST_YEAR = 2025  # a clock before this has lost its battery
_FEW_DAYS = 3


def is_misdated(store: Store, memory: Memory, drift: timedelta = timedelta()) -> bool:
    """Whether nobody knows just when it was said, only that it was before now and before its `created`."""
    if memory.valid_from:
        return False
    if memory.created > store.now + drift:
        return True
    return _was_moved(store, memory, memory.created)


def last_vouched(store: Store, memory: Memory) -> datetime:
    """What a wrong clock dated counts as said before anything of the day on which that was noticed."""
    if memory.vouched > store.now or _was_moved(store, memory, memory.vouched):
        return min(memory.vouched, store.now) - DAY
    return memory.vouched


def _was_moved(store: Store, memory: Memory, time: datetime) -> bool:
    return any(move.to == time.timestamp() for move in ledger.redatings(store.ledger).get(memory.id, ()))


def times_ahead(store: Store, memory: Memory) -> dict[str, datetime]:
    """By property, the times that were read off a clock and have not come yet. One that a person chose is not here."""
    times = {"confirmed": memory.confirmed, "retired": moment(memory.properties, "retired")}
    if memory.is_ours:
        times |= {key: moment(memory.properties, key) for key in ("created", "said")}
    if times["retired"]:
        times |= {
            key: times["retired"] for key in ("expires", "valid_until") if getattr(memory, key) == times["retired"]
        }
    if memory.superseded_by and memory.valid_until and memory.valid_until > store.now:
        successor = store.by_id(memory.superseded_by)
        if successor and not (successor.valid_from and successor.valid_from > store.now):
            times["valid_until"] = memory.valid_until
    return {key: when for key, when in times.items() if when and when > store.now + DRIFT}


class Redating:
    """Where each time that lies ahead belongs: just before now, in the order in which they were written."""

    def __init__(self, store: Store, memories: Iterable[Memory]) -> None:
        self._store = store
        self._ahead = {memory.path: own for memory in memories if (own := times_ahead(store, memory))}
        self._forgettings = ledger.forgettings_after(store.now + DAY, store.ledger)
        times = {when for each in self._ahead.values() for when in each.values()} | set(self._forgettings.values())
        self._places = {when: store.now - timedelta(seconds=at) for at, when in enumerate(sorted(times)[::-1], 1)}
        self._is_sure = _is_clock_right(store, [when for when in times if when > store.now + DAY])

    @property
    def paths(self) -> set[str]:
        """The memories that have a time ahead, whether it is moved or not."""
        return set(self._ahead)

    def moves(self, memory: Memory) -> dict[str, tuple[datetime, datetime]]:
        """By property, the time that it has and the time that it should have."""
        moves = {}
        for key, when in self._ahead.get(memory.path, {}).items():
            # Within a day, only an end is in the way. The rest has come true before it matters.
            is_due = self._is_sure if when > self._store.now + DAY else key in ("valid_until", "expires", "retired")
            if is_due and moment(memory.properties, key) == when:
                moves[key] = (when, self._places[when])
        return moves

    def forgettings(self) -> dict[str, str]:
        """The ledger's times of forgetting that lie ahead, each with the entry to take its place."""
        entries = self._forgettings if self._is_sure else ()
        return {entry: ledger.when(entry, self._store.now - DAY) for entry in entries}


def moves_come_true(store: Store) -> dict[str, list[ledger.Redated]]:
    """By id, the moves whose first time the clock has now reached."""
    now = store.now.timestamp()
    due = {id: [move for move in moves if move.was <= now] for id, moves in ledger.redatings(store.ledger).items()}
    return {id: moves for id, moves in due.items() if moves}


def moved_back(store: Store, memory: Memory, moves: list[ledger.Redated]) -> dict[str, NewValue]:
    """The times to put back, because the clock that moved them was behind."""
    times: dict[str, NewValue] = {}
    for move in moves:
        when = moment(memory.properties, move.key)
        if when and when.timestamp() == move.to and not _has_time_passed(store, move):
            times[move.key] = datetime.fromtimestamp(move.was, when.tzinfo)
    return times


def _has_time_passed(store: Store, move: ledger.Redated) -> bool:
    """Whether the clock walked to where the time once was, as memories made on the way show, and did not jump."""
    first, last = move.to + DAY.total_seconds(), move.was - DAY.total_seconds()
    rows = store.snapshot.notes_with("memory")
    starts = store.snapshot["note.starts"][rows]
    between = map(store.at_row, rows[(starts > first) & (starts < last)].tolist())
    return any(memory and memory.is_ours and first < memory.created.timestamp() < last for memory in between)


def _is_clock_right(store: Store, ahead: list[datetime]) -> bool:
    """Whether these times are the odd ones, and not the present: one stray day, or the lesser part and a leap away."""
    if not ahead or store.now.year < _FIRST_YEAR:
        return False
    starts = store.snapshot["note.starts"][store.snapshot.notes_with("memory")]
    days_behind = len(np.unique(starts[starts <= store.now.timestamp()] // DAY.total_seconds()))
    if min(ahead) - store.now > LEAP:
        return len({when.date() for when in ahead}) <= max(days_behind, _FEW_DAYS)
    near = [when for when in ahead if when - store.now <= LEAP]
    return days_behind > 0 and max(near) - min(near) < DAY
