"""What this machine knows of its last dream. It is a cache: without it, a dream looks at every memory."""

import json
import math
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import numpy as np

from vaultmem.arrays import Array
from vaultmem.memory.clock import LEAP
from vaultmem.notes.paths import own_folder, replace_file
from vaultmem.store.store import Store

STATE = ".vaultmem/cache/dreamt"
_VERSION = 1  # raise it whenever a dream would do more with a memory that it has already seen


class LastDream(NamedTuple):
    time: float  # a POSIX timestamp
    seen: Array  # the stamps of the memories that need no second look until they change or fall due
    is_leap_ago: bool  # whether the clock has jumped so far today that it may be wrong
    healed: frozenset[str] = frozenset()  # the ids of the memories that this machine has healed today


def last_dream(store: Store) -> LastDream:
    """A dream that lies ahead ran under another clock, so nothing that it saw counts as seen."""
    nothing = np.zeros(0, np.int64)
    with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
        state = json.loads(store.writer.read(STATE) or b"")
        time = datetime.fromisoformat(state["time"])
        is_leap_ago = store.now - time > LEAP or (time.date() == store.now.date() and state.get("leap") is True)
        if time > store.now or state["rules"] != _rules(store):
            return LastDream(-math.inf, nothing, is_leap_ago)
        healed = frozenset(state["healed"] if time.date() == store.now.date() else ())
        return LastDream(time.timestamp(), np.array(state["seen"], np.int64).ravel(), is_leap_ago, healed)
    return LastDream(-math.inf, nothing, False)


def note_dream(store: Store, time: datetime, seen: list[int], healed: set[str], *, is_after_leap: bool) -> None:
    state: dict[str, object] = {
        "time": time.isoformat(),
        "leap": is_after_leap,
        "healed": sorted(healed),
        "rules": _rules(store),
    }
    state["seen"] = seen
    replace_file(own_folder(store.root, "cache") / "dreamt", json.dumps(state).encode())


def dreamt_today(store: Store) -> bool:
    """False too if the clock has gone back since."""
    now = store.clock()
    with suppress(ValueError, TypeError, IndexError):
        # The state begins with its time, which spares every write from parsing the rest.
        time = datetime.fromisoformat((store.writer.read(STATE) or b"")[:80].split(b'"')[3].decode())
        return time.date() == now.date() and time <= now
    return False


def _rules(store: Store) -> str:
    return f"{_VERSION} {store.describer.rules}"
