"""Keeps the index equal to the files. Only what differs is read, and only new text is embedded."""

import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vaultmem.arrays import Array, locate
from vaultmem.errors import warn
from vaultmem.index.cache import Shelf
from vaultmem.index.columns import FORMAT, Facets
from vaultmem.index.reading import MAX_NOTE_BYTES, MAX_NOTE_LINES
from vaultmem.index.scan import Scan, is_note_path, scan, stamp_of
from vaultmem.index.segment import SMALL, Segment
from vaultmem.index.snapshot import Snapshot
from vaultmem.index.watch import Watcher
from vaultmem.models.static.model import Model
from vaultmem.settings import Patterns

if TYPE_CHECKING:
    from vaultmem.index.build import Source
    from vaultmem.notes.note import Note

WATCH_FROM = 400  # notes; fewer are quicker to scan
_VERSION = 1  # raise it whenever the same files would give other rows
_MOST_WARNINGS = 20
_RUN_BYTES = 20_000_000
_MOST_JOINED = 50_000  # passages

Parts = list[tuple[Segment, Array]]


@dataclass
class Work:
    """What refreshing has done."""

    read: int = 0
    embedded: int = 0


class Index:
    def __init__(
        self,
        root: Path,
        excluded: Patterns,
        model: Model | None,
        describe: Callable[["Note", datetime], Facets],
        rules: str,
        first_commit: Callable[[str], float | None],
    ) -> None:
        """`rules` names whatever `describe` depends on. Segments made under other rules are dropped."""
        self._root, self._excluded, self._describe, self._first_commit = root, excluded, describe, first_commit
        # The folder's inode keeps out a segment that came with a clone.
        self._recipe = f"{FORMAT}.{_VERSION} {root.stat().st_ino} {model and model.fingerprint} {time.timezone} {rules}"
        self.model, self.cache, self.work = model, Shelf(root, self._recipe), Work()
        self.found = Scan({}, [], [], [])
        self._scans = 0
        self._watcher: Watcher | None = None
        self._snapshot = Snapshot([], model)
        self._unread: dict[str, str | None] = {}
        self._stand_ins: Parts = []

    @property
    def is_whole(self) -> bool:
        """False while a note or folder cannot be read, so that what is not found may yet be there."""
        return not (self._unread or self.found.unlisted)

    def refresh(self) -> Snapshot:
        started = time.time_ns()
        watcher, self._watcher = self._watcher, None  # if this is interrupted, the next call scans
        watcher, touched = self._look(watcher)
        segments = self.cache.segments()
        if touched == set() and segments == self._snapshot.segments and self.is_whole:
            self._watcher = watcher
            return self._snapshot
        parts, missing = self._match(segments)
        unread: dict[str, str | None] = {}
        if missing:
            with self.cache.writing():
                if (latest := self.cache.segments()) != segments:
                    parts, missing = self._match(latest)
                parts = self._add(parts, self._read(missing, unread), started)
        parts = [*parts, *self._stand_ins_for(dict.fromkeys(self._unlisted_notes(parts)) | unread)]
        known = self._snapshot.parts
        if len(parts) != len(known) or any(
            a is not b or (x != y).any() for (a, x), (b, y) in zip(parts, known, strict=True)
        ):
            self._snapshot = Snapshot(parts, self.model)
        self._watcher = watcher
        return self._snapshot

    def discard(self) -> None:
        """Delete every segment, with any text of deleted notes that they still hold."""
        with self.cache.writing():
            self.cache.keep_only([])
        self._watcher, self._snapshot = None, Snapshot([], self.model)

    def would_index(self, path: str) -> bool:
        return is_note_path(path, self._excluded)

    def with_versions(
        self, snapshot: Snapshot, unchanged: Array, versions: dict[str, bytes], when: datetime
    ) -> Snapshot:
        """A snapshot of some of the notes as they are, and of other versions that are never stored."""
        from vaultmem.index.build import Source
        from vaultmem.notes.note import Note

        masks = np.split(unchanged, np.cumsum([segment.note_count for segment in snapshot.segments]))
        parts = list(zip(snapshot.segments, masks, strict=False))
        notes = [Note(path, data) for path, data in versions.items() if _is_within_limits(data)]
        sources = [Source(note, note.date or self._earliest(note.path, when.timestamp())) for note in notes]
        if sources:
            segment = self._build(sources, parts, 0)
            parts.append((segment, np.ones(segment.note_count, bool)))
        return Snapshot(parts, self.model)

    def _look(self, watcher: Watcher | None) -> tuple[Watcher | None, set[str] | None]:
        """Update `found`. Gives the watcher to go on with, and the paths that it saw change, or None after a scan."""
        touched = watcher.changes() if watcher else None
        if touched is not None and not self.found.unlisted:
            with suppress(OSError):  # the scan names what cannot be read
                for path in touched:
                    self.found.stamps.pop(path, None)
                    if (stamp := stamp_of(self._root, path, self._excluded)) is not None:
                        self.found.stamps[path] = stamp
                return watcher, touched
        # A watcher must start before the scan that it continues, and pays only in a process that asks again.
        wants_watcher = self._scans >= 2 and len(self.found.stamps) >= WATCH_FROM and not self.found.unlisted
        watcher = Watcher.start(self._root, self.found.folders, self.cache.folder) if wants_watcher else None
        earlier, self.found = self.found, scan(self._root, self._excluded)
        self._scans += 1
        _warn_of(sorted(set(self.found.skipped) - set(earlier.skipped)))
        return (watcher if watcher and watcher.covers(self.found.folders) else None), None

    def _match(self, segments: list[Segment]) -> tuple[Parts, list[str]]:
        """A row is live while a file has its stamp. Gives each segment's live rows, and the files that have none."""
        stamps = np.fromiter(self.found.stamps.values(), np.int64, len(self.found.stamps))
        order = stamps.argsort()
        ordered, covered = stamps[order], np.zeros(len(stamps), bool)
        parts: Parts = []
        for segment in reversed(segments):
            places, live = locate(segment.array("note.stamp"), ordered)
            live[live] = ~covered[places[live]]
            live[self._changed_within_a_tick(segment, live)] = False
            covered[places[live]] = True
            parts.insert(0, (segment, live))
        paths = [] if covered.all() else list(self.found.stamps)
        return parts, sorted(paths[at] for at in order[~covered])

    def _changed_within_a_tick(self, segment: Segment, live: Array) -> list[int]:
        """A file read just after it was written can be written again under the same stamp, so its bytes decide."""
        changed, paths = segment.array("note.changed"), segment.ragged("note.path")
        recent = (live & (changed > segment.read_at - 2 * 10**9)).nonzero()[0]
        has_coarse_clock = changed[recent] % 10**9 == 0
        suspects = recent[has_coarse_clock | (changed[recent] > segment.read_at - 20_000_000)].tolist()
        checksums = segment.array("note.checksum")
        return [row for row in suspects if zlib.crc32(self._bytes(paths.text(row))[0]) != checksums[row]]

    def _add(self, parts: Parts, sources: Iterator["Source"], read_at: int) -> Parts:
        """The rows of notes that could not be listed stay on the shelf, though they are not live."""
        parts = [(segment, live | self._unlisted_rows(segment)) for segment, live in parts]
        for first in sources:
            parts = self._save(parts, self._build(_one_run(first, sources), parts, read_at))
        return [(segment, live & ~self._unlisted_rows(segment)) for segment, live in parts]

    def _unlisted_rows(self, segment: Segment) -> Array:
        rows = np.zeros(segment.note_count, bool)
        if unlisted := tuple(self.found.unlisted):
            paths = map(segment.ragged("note.path").text, range(segment.note_count))
            rows[:] = [path.startswith(unlisted) and path not in self.found.stamps for path in paths]
        return rows

    def _unlisted_notes(self, parts: Parts) -> Iterator[str]:
        """The notes that were last seen where the scan could not look."""
        for segment, _ in parts if self.found.unlisted else ():
            paths = map(segment.ragged("note.path").text, self._unlisted_rows(segment).nonzero()[0].tolist())
            yield from filter(self.would_index, paths)

    def _stand_ins_for(self, unread: dict[str, str | None]) -> Parts:
        """Empty rows for notes that cannot be read, given with their problems, so that links still lead to them.

        They are never saved, so each query tries again. They are never hits, since nobody knows who may see them.
        """
        if unread == self._unread:
            return self._stand_ins
        from vaultmem.index.build import Builder, Source
        from vaultmem.notes.note import Note

        def describe(note: Note, dated: datetime) -> Facets:
            facets = self._describe(note, dated)
            return facets._replace(keys=[*facets.keys, "unseen"])

        builder, now = Builder(describe), datetime.now().astimezone()
        for path, problem in unread.items():
            builder.add(Source(Note(path, b""), now, problem=problem))
        _warn_of(builder.problems)
        self._stand_ins = []
        if unread:
            self._stand_ins.append((builder.finish(self._recipe, 0, self.model, []), np.ones(len(unread), bool)))
        self._unread = unread
        return self._stand_ins

    def _read(self, paths: list[str], unread: dict[str, str | None]) -> Iterator["Source"]:
        """Those that cannot be read just now are put into `unread`, with the reason."""
        from vaultmem.index.build import Source
        from vaultmem.notes.note import Note

        for path in _with_progress(paths):
            data, status, problem = self._bytes(path)
            if not status:
                if problem:
                    unread[path] = problem
                continue
            note = Note(path, data)
            when = note.date or self._earliest(path, status.st_mtime)
            changed = max(status.st_ctime_ns, min(status.st_mtime_ns, time.time_ns()))
            self.work.read += 1
            yield Source(note, when, self.found.stamps[path], changed, problem)

    def _bytes(self, path: str) -> tuple[bytes, os.stat_result | None, str | None]:
        if path not in self.found.stamps:
            return b"", None, None
        try:
            with open(f"{self._root}/{path}", "rb", buffering=0) as file:
                status = os.fstat(file.fileno())
                if status.st_size <= MAX_NOTE_BYTES and _is_within_limits(data := file.read()):
                    return data, status, None
                limits = f"{MAX_NOTE_BYTES // 10**6} MB or {MAX_NOTE_LINES:,} lines"
                return b"", status, f"it is over {limits}, so it is not searched; split it"
        except FileNotFoundError:  # gone since the scan
            return b"", None, None
        except OSError as error:
            return b"", None, f"it cannot be read ({error.strerror})"

    def _earliest(self, path: str, modified: float) -> datetime:
        return datetime.fromtimestamp(int(max(min(self._first_commit(path) or modified, modified), 86400))).astimezone()

    def _build(self, sources: Iterable["Source"], parts: Parts, read_at: int) -> Segment:
        from vaultmem.index.build import Builder

        builder = Builder(self._describe)
        for source in sources:
            builder.add(source)
        outdated = [(segment, np.repeat(~live, segment.array("note.passages")).nonzero()[0]) for segment, live in parts]
        segment = builder.finish(self._recipe, read_at, self.model, outdated)
        self.work.embedded += builder.embedded
        _warn_of(builder.problems)
        return segment

    def _save(self, parts: Parts, fresh: Segment) -> Parts:
        """Small and half-dead segments join the new one, so that there are few and an edit rewrites little."""
        kept: Parts = []
        joined: Parts = []
        size = fresh.passage_count
        for segment, live in reversed(parts):
            alive = int(segment.array("note.passages")[live].sum())
            is_worth_it = alive <= 2 * size or 2 * alive < segment.passage_count
            if segment.passage_count < SMALL or not alive or (is_worth_it and size + alive <= _MOST_JOINED):
                joined.insert(0, (segment, live))
                size += alive
            else:
                kept.insert(0, (segment, live))
        merged = self.cache.add(Segment.merge(fresh, joined))
        self.cache.keep_only([*(segment for segment, _ in kept), merged])
        return [*kept, (merged, np.ones(merged.note_count, bool))]


def _one_run(first: "Source", rest: Iterator["Source"]) -> Iterator["Source"]:
    """As many notes as are indexed at once, which bounds the memory that a huge vault takes."""
    size = 0
    for source in chain([first], rest):
        yield source
        if (size := size + len(source.note.data)) > _RUN_BYTES:
            return


def _is_within_limits(data: bytes) -> bool:
    return len(data) <= MAX_NOTE_BYTES and max(data.count(b"\n"), data.count(b"\r")) <= MAX_NOTE_LINES


def _warn_of(problems: list[str]) -> None:
    for problem in problems[:_MOST_WARNINGS]:
        warn(problem)
    if len(problems) > _MOST_WARNINGS:
        warn(f"There are {len(problems) - _MOST_WARNINGS} more such faults. `vaultmem doctor` lists them.")


def _with_progress(paths: list[str]) -> Iterable[str]:
    if len(paths) < 1000 or not sys.stderr.isatty():
        return paths
    from tqdm import tqdm

    return tqdm(paths, "Indexing", unit=" notes", leave=False, delay=0.3)
