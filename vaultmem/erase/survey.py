"""Every version of every file: in history and the stashes, staged, and on disk."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from vaultmem.erase.versions import MOST_BYTES, Version, is_note
from vaultmem.git.history import Blobs, Edit, File, History, staged_files
from vaultmem.git.refs import Refs
from vaultmem.git.unsafe import PER_MACHINE
from vaultmem.memory import clashes, ledger
from vaultmem.store.store import Store

_MOST_SEARCHED = 20_000_000  # bytes of a file that is no note


class Survey:
    """It takes no lock. `notes`, and our own files that quote notes, are read; other files are known by name."""

    def __init__(self, store: Store) -> None:
        self.store = store
        git = store.git
        self.refs = Refs(git) if git.is_own else None
        self.history = History(git)
        self.blobs = Blobs(git)
        if self.refs:
            self.history.read_edits(self.history.read(self.refs.tips))
        self.edits = [edit for id in self.history.revisions for edit in self.history.edits[id]]
        committed = [edit.after for edit in self.edits if edit.after]
        self.stored = list(dict.fromkeys([*committed, *staged_files(git)]))  # oldest first
        self.blobs.read_ahead((file for file in self.stored if is_read(file.path)), MOST_BYTES)
        self.unread: list[str] = []
        self.on_disk = dict(self._files_on_disk())  # with their stamps
        self.present = {path: self._read(path) for path in self.on_disk if is_read(path) and self._is_small(path)}
        past = filter(None, map(self.version_of, reversed(self.stored)))
        self.versions = list(dict.fromkeys([*self.present.values(), *past]))  # newest first
        self.notes = [version for version in self.versions if is_note(version.path)]

    @cached_property
    def paths(self) -> set[str]:
        """Of every file that there is or was."""
        return {*self.on_disk, *(file.path for file in self.stored)}

    @cached_property
    def ignored(self) -> set[str]:
        if not self.store.git.is_own:
            return set()
        return self.store.git.ignored(self.present)

    def version_of(self, file: File) -> Version | None:
        if is_read(file.path) and self.blobs.has_read(file):
            return Version(file.path, self.blobs.read(file))
        return None

    def with_earlier(self, versions: Iterable[Version]) -> set[Version]:
        """These, and the versions that they grew from, also under a name that the file had before."""
        found = set(versions)
        waiting = list(found)
        while waiting:
            later = waiting.pop()
            for earlier in self._predecessors[later] - found:
                is_another_memory = earlier.id and later.id and earlier.id not in later.ids
                if not is_another_memory:
                    found.add(earlier)
                    waiting.append(earlier)
        return found

    def earlier_files(self, files: Iterable[File]) -> set[File]:
        """The same as `with_earlier`, for files of any kind, which need not be read."""
        edits_by_result = defaultdict(list)
        for edit in self.edits:
            edits_by_result[edit.after].append(edit)
        found = set(files)
        waiting = list(found)
        while waiting:
            for earlier in filter(None, map(self._grew_from, edits_by_result[waiting.pop()])):
                if earlier not in found:
                    found.add(earlier)
                    waiting.append(earlier)
        return found

    def other_files(self) -> Iterator[Version]:
        """Every version of the files that are no notes, one at a time."""
        paths = defaultdict(list)
        for file in self.stored:
            if file.is_plain and not is_read(file.path):
                paths[file.blob].append(file.path)
        if paths:
            for blob, data in self.store.git.each_blob(paths, _MOST_SEARCHED):
                yield from (Version(path, data) for path in paths[blob])
        for path, (size, _) in self.on_disk.items():
            if not is_read(path) and size <= _MOST_SEARCHED:
                yield self._read(path)
            elif path not in self.present:
                self.unread.append(path)

    def stray_objects(self) -> Iterator[bytes]:
        """The blobs and commits that no ref reaches: what was amended, unstaged, or on a deleted branch."""
        if not self.refs:
            return
        git = self.store.git
        known = {file.blob for file in self.stored} | self.history.revisions.keys()
        stray = [id for id, kind in git.objects.types().items() if kind != "tree" and id not in known]
        yield from (data for _, data in git.each_blob(stray, _MOST_SEARCHED))

    @cached_property
    def _predecessors(self) -> dict[Version, set[Version]]:
        found = defaultdict(set)
        for edit in self.edits:
            earlier = self._grew_from(edit)
            if earlier is None or edit.after is None:
                continue
            later_version = self.version_of(edit.after)
            earlier_version = self.version_of(earlier)
            if later_version and earlier_version:
                found[later_version].add(earlier_version)
        for file in staged_files(self.store.git):
            staged = self.version_of(file)
            if staged and file.path in self.present:
                found[self.present[file.path]].add(staged)
        return found

    def _grew_from(self, edit: Edit) -> File | None:
        """The file that an edit started from.

        A move counts only if it changed nothing, and no other file had those bytes, as notes from a template do.
        """
        if edit.after and _is_plain_move(edit):
            is_unique = self._times_written[edit.after.blob] <= 1 and self.blobs.size(edit.after) > 0
            return edit.moved_from if is_unique else None
        return edit.before

    @cached_property
    def _times_written(self) -> Counter[str]:
        """For each blob, under how many names it arose otherwise than by a move."""
        revisions = [revision for revision in self.history.revisions.values() if not revision.is_merge]
        edits = [edit for revision in revisions for edit in self.history.edits[revision.id]]
        written = {edit.after for edit in edits if edit.after and not _is_plain_move(edit)}
        return Counter(file.blob for file in written)

    def _files_on_disk(self) -> Iterator[tuple[str, tuple[int, int]]]:
        root = self.store.root
        for folder, folders, names in os.walk(root):
            prefix = f"{os.path.relpath(folder, root).replace(os.sep, '/')}/".removeprefix("./")
            if prefix and ".git" in (*folders, *names):
                self.unread.append(f"{prefix}.git")
            folders[:] = [name for name in folders if name != ".git" and f"{prefix}{name}/" not in PER_MACHINE]
            for name in names:
                file = root / prefix / name
                if name.endswith(".icloud"):
                    self.unread.append(prefix + name)
                elif name != ".git" and file.is_file() and not file.is_symlink():
                    yield prefix + name, stamp_of(self.store, prefix + name)

    def _is_small(self, path: str) -> bool:
        return self.on_disk[path][0] <= MOST_BYTES

    def _read(self, path: str) -> Version:
        return Version(path, self.store.writer.read(path) or b"")


def _is_plain_move(edit: Edit) -> bool:
    return bool(edit.after and edit.moved_from and edit.moved_from.blob == edit.after.blob)


def is_read(path: str) -> bool:
    return is_note(path) or path == ledger.PATH or clashes.is_question(path)


def stamp_of(store: Store, path: str) -> tuple[int, int]:
    """A file's size and time, or zeros if it is gone."""
    try:
        status = (store.root / path).lstat()
    except FileNotFoundError:
        return 0, 0
    return status.st_size, status.st_mtime_ns
