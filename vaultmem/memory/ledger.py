"""Decisions that must outlive a memory and reach every device. One line each, of ids and digests, never words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from vaultmem.notes.links import as_read
from vaultmem.text.words import fingerprint

PATH = ".vaultmem/ledger"

FORGOT = "forgot"  # a statement that capture and import must not bring back
WHEN = "when"  # the time of a forgetting, after which the user may ask for the statement again
HIDE = "hide"  # a turn that a forgotten memory came from; `turns` reads and writes these
DECIDED = "decided"  # a review finding that is not asked again
UNDONE = "undone"  # a step of a dream that is not taken again
ERASED = "erased"  # a moment or a chat whose words were erased; a digest of the words would give them away
REDATED = "redated"  # a time that lay ahead and was moved, kept in case the clock that moved it was the wrong one

_WHEN_ENTRY = rf"{WHEN} \S+ (?P<time>[0-9]{{1,11}})"
_REDATED_ENTRY = rf"{REDATED} (?P<id>\S+) (?P<key>\w+) (?P<was>[0-9]{{1,12}}) (?P<to>[0-9]{{1,12}})"


class Redated(NamedTuple):
    """Written with `str`, it is the entry. Times are POSIX timestamps."""

    id: str
    key: str
    was: int
    to: int

    def __str__(self) -> str:
        return f"{REDATED} {self.id} {self.key} {self.was} {self.to}"


def parse(data: bytes | None) -> frozenset[str]:
    lines = (data or b"").decode("utf-8-sig", "replace").splitlines()
    return frozenset(line.strip() for line in lines) - {""}


def render(entries: frozenset[str]) -> bytes | None:
    """The file, or None if it would be empty. It is sorted, so that two devices that decide the same write the same."""
    return "".join(f"{entry}\n" for entry in sorted(entries)).encode() or None


def forgot(text: str, scope: str | None) -> str:
    statement = fingerprint(f"{scope} {as_read(text)}")
    return f"{FORGOT} {statement}"


def when(forgetting: str, time: datetime) -> str:
    """`forgetting` is a `forgot` entry, or an earlier `when`."""
    return f"{WHEN} {_statement_in(forgetting)} {int(time.timestamp())}"


def times_of(forgettings: Iterable[str], entries: frozenset[str]) -> list[int]:
    """When the statements of these `forgot` entries were forgotten, as POSIX timestamps."""
    starts = tuple(f"{WHEN} {_statement_in(each)} " for each in forgettings)
    times = [entry.split()[2] for entry in entries if entry.startswith(starts)]
    return [int(time) for time in times if time.isdecimal()]


def forgettings_after(time: datetime, entries: frozenset[str]) -> dict[str, datetime]:
    """The `when` entries with a later time, each with its own."""
    found = {}
    for entry in entries:
        match = entry.startswith(WHEN) and re.fullmatch(_WHEN_ENTRY, entry)
        if not match:
            continue
        forgotten = datetime.fromtimestamp(int(match["time"]), UTC)
        if forgotten > time:
            found[entry] = forgotten
    return found


@lru_cache(4)
def redatings(entries: frozenset[str]) -> dict[str, list[Redated]]:
    """The `redated` entries, by the id of their memory."""
    found = defaultdict(list)
    for entry in sorted(entry for entry in entries if entry.startswith(REDATED)):
        match = re.fullmatch(_REDATED_ENTRY, entry)
        if match:
            found[match["id"]].append(Redated(match["id"], match["key"], int(match["was"]), int(match["to"])))
    return dict(found)


def erased(code: str) -> str:
    """`code` is the digest of a moment, or the code in a chat's name."""
    return f"{ERASED} {code}"


def finding_id(kind: str, *ids: str) -> str:
    return fingerprint(" ".join([kind, *sorted(ids)]))[:8]


def decided(finding: str) -> str:
    """`finding` is a `finding_id`."""
    return f"{DECIDED} {finding}"


def undone(action: str, *ids: str) -> str:
    return " ".join([UNDONE, action, *sorted(ids)])


def _statement_in(forgetting: str) -> str:
    return forgetting.split()[1]
