"""Decisions that must outlive a memory and reach every device. One line each, of ids and digests, never words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from vaultmem.index.columns import key_term
from vaultmem.notes.links import as_read
from vaultmem.text.words import digest, fingerprint

PATH = ".vaultmem/ledger"

FORGOT = "forgot"  # a statement that capture and import must not bring back
WHEN = "when"  # the time of a forgetting, after which the user may ask for the statement again
HIDE = "hide"  # a passage that a forgotten memory came from, and the scope of its chat
DECIDED = "decided"  # a review finding that is not asked again
UNDONE = "undone"  # a step of a dream that is not taken again
ERASED = "erased"  # a moment or a chat whose words were erased; a digest of the words would give them away
REDATED = "redated"  # a time that lay ahead and was moved, kept in case the clock that moved it was the wrong one
MOMENT = "m"  # how a `moment_mark` starts
SCOPE = "s"  # how a `scope_mark` starts


class Redated(NamedTuple):
    """Written with `str`, it is the entry. Times are POSIX timestamps."""

    id: str
    key: str
    was: int
    to: int

    def __str__(self) -> str:
        return f"{REDATED} {self.id} {self.key} {self.was} {self.to}"


def parse(data: bytes | None) -> frozenset[str]:
    return frozenset(line.strip() for line in (data or b"").decode("utf-8-sig", "replace").splitlines()) - {""}


def render(entries: frozenset[str]) -> bytes | None:
    """Sorted, so that two devices that decide the same write the same."""
    return "".join(f"{entry}\n" for entry in sorted(entries)).encode() or None


def forgot(text: str, scope: str | None) -> str:
    return f"{FORGOT} {fingerprint(f'{scope} {as_read(text)}')}"


def when(forgetting: str, time: datetime) -> str:
    """`forgetting` is a `forgot` entry, or an earlier `when`."""
    return f"{WHEN} {forgetting.split()[1]} {int(time.timestamp())}"


def times_of(forgettings: Iterable[str], entries: frozenset[str]) -> list[int]:
    starts = tuple(f"{WHEN} {each.split()[1]} " for each in forgettings)
    return [int(time) for entry in entries if entry.startswith(starts) and (time := entry.split()[2]).isdecimal()]


def forgettings_after(time: datetime, entries: frozenset[str]) -> dict[str, datetime]:
    """The `when` entries with a later time, each with its own."""
    found = (re.fullmatch(rf"{WHEN} \S+ ([0-9]{{1,11}})", entry) for entry in entries if entry.startswith(WHEN))
    times = {match[0]: datetime.fromtimestamp(int(match[1]), UTC) for match in found if match}
    return {entry: own for entry, own in times.items() if own > time}


@lru_cache(4)
def redatings(entries: frozenset[str]) -> dict[str, list[Redated]]:
    """By the id of their memory."""
    found = defaultdict(list)
    for entry in sorted(entry for entry in entries if entry.startswith(REDATED)):
        if match := re.fullmatch(rf"{REDATED} (\S+) (\w+) ([0-9]{{1,12}}) ([0-9]{{1,12}})", entry):
            found[match[1]].append(Redated(match[1], match[2], int(match[3]), int(match[4])))
    return dict(found)


def hide(mark: str, scope: str) -> str:
    """`scope` is a `scope_mark`."""
    return f"{HIDE} {mark} {scope}"


def hides(turn: list[str], scope: str | None) -> list[str]:
    """The entries that hide what a memory's `turn` marks."""
    scopes = chat_scopes(turn, scope)
    return [hide(mark, each) for mark in turn if mark not in scopes for each in scopes]


def erased(mark: str) -> str:
    """`mark` is a `moment_mark`, or the code in a chat's name."""
    return f"{ERASED} {mark}"


def moment_mark(said: datetime, scope: str | None) -> str:
    """Who spoke and when. A memory's `turn` property has one for each time that it was said."""
    return f"{MOMENT}{digest(f'{scope} {int(said.timestamp())}'):016x}"


def scope_mark(scope: str | None) -> str:
    """Whose chat a turn is in. It is the term by which the index knows that scope's notes, or zero for no scope."""
    return f"{SCOPE}{key_term(f'scope={scope}') if scope else 0:016x}"


def chat_scopes(turn: list[str], scope: str | None) -> list[str]:
    """The marks of the scopes whose chats a memory's `turn` speaks of."""
    return [mark for mark in turn if re.fullmatch(rf"{SCOPE}[0-9a-f]{{16}}", mark)] or [scope_mark(scope)]


def finding_id(kind: str, *ids: str) -> str:
    return fingerprint(" ".join([kind, *sorted(ids)]))[:8]


def decided(kind: str, *ids: str) -> str:
    return f"{DECIDED} {finding_id(kind, *ids)}"


def undone(action: str, *ids: str) -> str:
    return " ".join([UNDONE, action, *sorted(ids)])


def turn_mark(mark: int) -> str:
    """How a passage's digest is written, here and in a memory's `turn` property."""
    return f"t{mark:016x}"


@lru_cache(4)
def hidden_marks(entries: frozenset[str]) -> dict[str, list[int]]:
    """The digests of hidden passages in order, by the mark of their scope."""
    found = defaultdict(list)
    for entry in sorted(entry for entry in entries if entry.startswith(HIDE)):
        if match := re.fullmatch(rf"{HIDE} t([0-9a-f]{{16}})(?: ({SCOPE}[0-9a-f]{{16}}))?", entry):
            found[match[2] or scope_mark(None)].append(int(match[1], 16))
    return dict(found)
