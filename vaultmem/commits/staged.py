"""The vault as a commit would leave it, and what that change does to its memories. Nothing here writes a note."""

from collections.abc import Iterator
from copy import copy
from zlib import crc32

import numpy as np

from vaultmem.commits.remarks import Remark, quoting
from vaultmem.git.edits import Versions
from vaultmem.git.runner import Git
from vaultmem.git.writer import Writer
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory import evidence, gate
from vaultmem.memory.model import Memory, Status
from vaultmem.notes.links import name_of
from vaultmem.notes.sources import note_link
from vaultmem.recall.hits import View
from vaultmem.store import keys
from vaultmem.store.store import FindReturned, Store


class _Overlay(Writer):
    """Reads some files from memory in place of the disk."""

    files: dict[str, bytes | None]

    def read(self, path: str) -> bytes | None:
        if path in self.files:
            return self.files[path]
        return super().read(path)


class StagedStore(Store):
    """Looks at the folder once, since in a large vault that is the dearest step, and lays the staged notes over it."""

    writer: _Overlay

    def __init__(self, git: Git, versions: Versions, find_returned: FindReturned) -> None:
        super().__init__(git.root, None, download=False, find_returned=find_returned)
        self.writer = _Overlay(self.root, self.clock)
        self.writer.git = git
        self.writer.files = {}
        snapshot = super().refresh()
        self.versions = {path: both for path, both in versions.items() if self.index.would_index(path)}
        self.writer.files = {path: new for path, (_, new) in self.versions.items()}
        self._index_staged(snapshot)

    def _index_staged(self, snapshot: Snapshot) -> None:
        """Where a staged note differs from the one in the folder, the snapshot gets the staged one."""
        unchanged = snapshot.live.copy()
        differing: dict[str, bytes] = {}
        for path, new in self.writer.files.items():
            rows = snapshot.notes_with(keys.path(path))
            if new is None:
                unchanged[rows] = False
            elif crc32(new) not in snapshot["note.checksum"][rows]:
                unchanged[rows] = False
                differing[path] = new
        if differing or not np.array_equal(unchanged, snapshot.live):
            self.snapshot = self.index.with_versions(snapshot, unchanged, differing, self.now)

    def refresh(self) -> Snapshot:
        return self.snapshot

    def before(self) -> Store:
        """The same store, but its files read as they were before the change."""
        earlier = copy(self)
        earlier.writer = copy(self.writer)
        earlier.writer.files = {path: old for path, (old, _) in self.versions.items()}
        return earlier


def made_stale(store: StagedStore, view: View) -> Iterator[Remark]:
    """A remark for each memory whose source held before the staged change, and does not after it."""
    citing = []
    for path in store.versions:
        citing += [keys.link(path), keys.cites(path)]
    rows = view.snapshot.notes_with_any(citing)
    deleted = {name_of(path) for path, (_, new) in store.versions.items() if new is None}
    for memory in store.catalogue.at_rows(rows[view.notes[rows]].tolist()):
        if memory.status is not Status.CURRENT:
            continue
        if evidence.checked(store, memory).status is not Status.STALE:
            continue
        link = note_link(memory.sources[0])
        is_deleted = link and name_of(link.target) in deleted
        if is_deleted or evidence.checked(store.before(), memory).status is Status.CURRENT:
            yield quoting("this makes a memory stale", memory)


def rivals_of(store: StagedStore, view: View, memory: Memory) -> Iterator[Remark]:
    """What a new or reworded memory repeats or contradicts."""
    from vaultmem.memory import conflicts
    from vaultmem.memory.duplicates import says_the_same

    path = gate.memory(view.viewer, memory).path
    for other in conflicts.contradicted(store, memory):
        if memory.id not in other.disputed_by and other.id not in memory.disputed_by:
            yield quoting(f"{path} seems to contradict", evidence.checked(store, other))
    for hit in view.search(memory.text[:2000], 5):
        similar = hit.memory
        if not similar or similar.path == path or similar.scope != memory.scope:
            continue
        if says_the_same(memory.text, similar.text):
            yield quoting(f"{path} repeats", similar)
