"""A plan gathers edits to memories as file changes, which the writer then applies together."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import copy
from datetime import date, datetime, tzinfo
from functools import cached_property
from zlib import crc32

from vaultmem.errors import VaultError
from vaultmem.git.message import Step
from vaultmem.git.past import log
from vaultmem.memory import ledger
from vaultmem.memory.access import Viewer
from vaultmem.memory.model import ARCHIVE, FOLDER, Layer, Memory, id_from, layer_of
from vaultmem.memory.names import path_for
from vaultmem.memory.report import Change, Report
from vaultmem.notes.files import SHORT_FOLDER, FileWrite, Overtaken
from vaultmem.notes.note import Note
from vaultmem.notes.properties import NewValue
from vaultmem.store.store import Store


class Plan:
    """What is planned shows at once in the store's lookups, so later rules build on earlier ones."""

    def __init__(self, store: Store, viewer: Viewer) -> None:
        self.store, self.viewer, self.now = store, viewer, store.now
        self.report = Report()
        self.steps: list[Step] = []
        self.is_known = True  # whether the store's lookups show all that is planned
        self._files: dict[str, FileWrite] = {}
        self._notes: dict[str, Note] = {}
        self._passing: set[str] = set()  # the files of short memories, wherever they lie

    def create(self, text: str, **properties: NewValue) -> Memory:
        id = id_from(int.from_bytes(os.urandom(8)))
        folder = SHORT_FOLDER if properties["layer"] == Layer.SHORT else FOLDER
        path = path_for(folder, id, text, is_private=bool(properties.get("private")))
        if not self.store.index.would_index(path):
            raise VaultError(
                f"Not saved: {path} would never be found. Stop excluding it, in our settings or Obsidian's."
            )
        return self._put(Note(path, b"").edited({"id": id, **properties}, text), None)

    def edit(self, memory: Memory, text: str | None = None, /, **properties: NewValue) -> Memory:
        """Set properties, or remove them with None. The file then moves to the folder that fits it."""
        note = self._note_of(memory)
        if memory.path in self.store.unwritable and not note.problem:
            raise VaultError(f"{memory.path} is left as it is, because its id is not one word. Shorten or remove it.")
        if not memory.is_adopted:
            # Its id and date so far came from its path and its file's time, which an edit may change.
            named: dict[str, NewValue] = {} if note.properties.get("id") else {"id": memory.id}
            dated: dict[str, NewValue] = {} if note.date else {"created": self._day_of(memory.created)}
            started = self.now if memory.layer is Layer.SHORT else self.now.date()
            properties = {**named, **dated, "confirmed": started, **properties}
        edited = self._put(note.edited(properties, text), memory)
        if edited.layer is Layer.SHORT and not edited.is_ours:
            self._passing.add(memory.path)
        return self.move(edited, home_of(edited))

    def move(self, memory: Memory, folder: str) -> Memory:
        was, _, name = memory.path.rpartition("/")
        if folder == was:
            return memory
        path = f"{folder}/{name}"
        if self.read(path) is not None:
            if self.store.writer.is_half_moved(path):  # a second move would make `git stash pop` conflict
                raise VaultError(f"The move of {memory.path} lies in a git stash. Pop or drop that first.")
            path = f"{folder}/{name.rpartition('.')[0]}-{memory.id}.md"
        # It may be leaving a folder that the settings call private.
        moved = copy(self._note_of(memory).edited({"private": True}) if memory.private else self._note_of(memory))
        moved.path = path
        self.delete(memory)
        return self._put(moved, memory)

    def delete(self, memory: Memory) -> None:
        self._check(memory)
        self._set(memory.path, None)
        self.store.note_written(memory.path, None)

    def read(self, path: str) -> bytes | None:
        return self._files[path].after if path in self._files else self.store.writer.read(path)

    def write(self, path: str, data: bytes | None) -> None:
        """Replace or remove any file of the vault."""
        self._set(path, data)
        self.is_known = self.is_known and not (path.startswith(f"{FOLDER}/") or self.store.find(f"path={path}"))

    def record(self, *entries: str, without: frozenset[str] = frozenset()) -> None:
        """Add entries to the ledger, or take some out."""
        self.store.ledger = (self.store.ledger - without).union(entries)
        self._set(ledger.PATH, None)  # its bytes are made once, in `files`

    def did(self, action: str, memory: Memory, reason: str = "", *others: Memory, was: str | None = None) -> None:
        """Note a step for the report and the commit message."""
        self.steps.append(Step(action, (memory.id, *(other.id for other in others)), self.viewer.agent))
        self.report.changes.append(Change(action, memory.id, memory.path, reason, was, memory.text))

    def was_undone(self, action: str, *memories: Memory) -> bool:
        return ledger.undone(action, *(memory.id for memory in memories)) in self.store.ledger

    def files(self) -> list[FileWrite]:
        if ledger.PATH in self._files:
            self._set(ledger.PATH, ledger.render(self.store.ledger))
        return [change for change in self._files.values() if change.before != change.after]

    def apply(self, verb: str) -> None:
        writer, steps = self.store.writer, [str(step) for step in self.steps]
        lasting = [change for change in self.report.files if change.path not in self._passing]
        passing = [change for change in self.report.files if change.path in self._passing]
        withheld = [change.path for change in lasting if _was_short(change)]
        writer.apply(lasting, verb, steps, withheld)
        writer.apply(passing, verb, [], commits=False)
        if self.report.files and verb != "dream":
            writer.note_short_write([id for step in self.steps for id in step.ids[:1]])

    def _day_of(self, when: datetime) -> date:
        return min(when.astimezone(self._zone).date(), self.now.date())

    @cached_property
    def _zone(self) -> tzinfo | None:
        """That of the last commit, on which every clone agrees."""
        last = log(self.store.git, "-1")
        return (datetime.fromisoformat(last[0].time) if last else self.now).tzinfo

    def _set(self, path: str, data: bytes | None) -> None:
        before = self._files[path].before if path in self._files else self.store.writer.read(path)
        self._files[path] = FileWrite(path, before, data)

    def _check(self, memory: Memory) -> bytes:
        data = self.read(memory.path)
        if data is None or crc32(data) != memory.checksum:
            raise Overtaken(memory.path)
        self._files.setdefault(memory.path, FileWrite(memory.path, data, data))
        return data

    def _note_of(self, memory: Memory) -> Note:
        data, known = self._check(memory), self._notes.get(memory.path)
        return known if known and known.data == data else Note(memory.path, data)

    def _put(self, note: Note, was: Memory | None) -> Memory:
        self._set(note.path, note.data)
        self._notes[note.path] = note
        memory = self.store.describer.memory_in(note, note.date or (was.created if was else self.now), self.now)
        self.store.note_written(note.path, memory)
        if memory:
            memory.checksum = crc32(note.data)
        result = memory or was
        assert result
        return result


def _was_short(change: FileWrite) -> bool:
    if not change.before or b"short" not in change.before.lower():
        return False
    return layer_of(Note(change.path, change.before).properties) is Layer.SHORT


def home_of(memory: Memory) -> str:
    """The folder that fits a memory's layer. One of the owner's own notes stays where it is."""
    folder = memory.path.rpartition("/")[0]
    if memory.is_ours and memory.layer is Layer.SHORT:
        return SHORT_FOLDER
    return FOLDER if folder == SHORT_FOLDER or (folder == ARCHIVE and memory.holds) else folder


@contextmanager
def planning(
    store: Store, viewer: Viewer, verb: str, *, dry_run: bool = False, while_paused: bool = False
) -> Iterator[Plan]:
    """Every mutation goes through here: plan against fresh files under the lock, then apply and commit."""
    if store.is_paused and not ((while_paused or dry_run) and viewer.is_owner):
        raise VaultError(store.why_paused)
    with store.lock:
        with nullcontext() if dry_run else store.writer.transaction():
            if store.writer.depth <= 1 or store.is_outdated or dry_run:
                store.refresh()
            store.now = store.clock()
            plan = Plan(store, viewer)
            store.is_outdated = True  # until what is planned is also on disk
            yield plan
            plan.report.files = plan.files()
            if not dry_run:
                plan.apply(verb)
                store.is_outdated = not plan.is_known
        if plan.report.files and not dry_run and not store.writer.depth:
            plan.report.commit = store.writer.last_commit


@contextmanager
def batch(store: Store) -> Iterator[None]:
    with store.lock, store.writer.transaction():
        store.refresh()
        yield
