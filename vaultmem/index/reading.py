"""Reads the files of notes for the index, within its limits."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from vaultmem.notes.note import Note

MAX_NOTE_BYTES = 20_000_000
MAX_NOTE_LINES = 200_000
_PROGRESS_FROM = 1000  # notes
_EARLIEST_TIME = 86_400  # on Windows, the first day of 1970 has no local time

# Notes that cannot be read just now, by path, each with its problem unless the scan has named that already.
Unread = dict[str, str | None]


class NoteFile(NamedTuple):
    """A note, with what the index keeps of its file."""

    note: "Note"
    date: datetime
    stamp: int = 0
    changed: int = 0  # when the file last changed, in nanoseconds
    problem: str | None = None


class Contents(NamedTuple):
    data: bytes = b""
    status: os.stat_result | None = None  # None if the file is gone, or cannot be read
    problem: str | None = None


class NoteReader:
    def __init__(self, root: Path, first_commit: Callable[[str], float | None]) -> None:
        self._root = root
        self._first_commit = first_commit

    def read(self, stamps: dict[str, int], unread: Unread) -> Iterator[NoteFile]:
        """The notes at the paths that `stamps` has. Those that cannot be read just now are put into `unread`."""
        for path in _with_progress(list(stamps)):
            data, status, problem = self.contents(path)
            if status:
                modified = min(status.st_mtime_ns, time.time_ns())
                changed = max(status.st_ctime_ns, modified)
                note, date = self.parse(path, data, status.st_mtime)
                yield NoteFile(note, date, stamps[path], changed, problem)
            elif problem:
                unread[path] = problem

    def contents(self, path: str) -> Contents:
        """A file that is too large counts as empty, and has a problem."""
        try:
            with open(f"{self._root}/{path}", "rb", buffering=0) as file:
                status = os.fstat(file.fileno())
                if status.st_size <= MAX_NOTE_BYTES:
                    data = file.read()
                    if is_within_limits(data):
                        return Contents(data, status)
        except FileNotFoundError:  # gone since the scan
            return Contents()
        except OSError as error:
            return Contents(problem=f"it cannot be read ({error.strerror})")
        limits = f"{MAX_NOTE_BYTES // 10**6} MB or {MAX_NOTE_LINES:,} lines"
        return Contents(status=status, problem=f"it is over {limits}, so it is not searched; split it")

    def parse(self, path: str, data: bytes, modified: float) -> tuple["Note", datetime]:
        """The note and its date: its own, or else the earlier of its first commit and its last change."""
        from vaultmem.notes.note import Note

        note = Note(path, data)
        if note.date:
            return note, note.date
        committed = self._first_commit(path) or modified
        earliest = max(min(committed, modified), _EARLIEST_TIME)
        return note, datetime.fromtimestamp(int(earliest)).astimezone()


def is_within_limits(data: bytes) -> bool:
    if len(data) > MAX_NOTE_BYTES:
        return False
    return max(data.count(b"\n"), data.count(b"\r")) <= MAX_NOTE_LINES


def _with_progress(paths: list[str]) -> Iterable[str]:
    if len(paths) < _PROGRESS_FROM or not sys.stderr.isatty():
        return paths
    from tqdm import tqdm

    return tqdm(paths, "Indexing", unit=" notes", leave=False, delay=0.3)
