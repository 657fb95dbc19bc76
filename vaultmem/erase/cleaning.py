"""Applying an erasure to history, to the index and to the files."""

from collections.abc import Iterable

from vaultmem.erase.erasure import Erasure
from vaultmem.erase.masked_lines import carried_over
from vaultmem.erase.survey import Survey, is_read, stamp_of
from vaultmem.erase.versions import Version
from vaultmem.errors import VaultError
from vaultmem.git.diffs import Entry
from vaultmem.git.erasures import id_in_name
from vaultmem.git.history import File, Revision, staged_files
from vaultmem.git.history_writer import HistoryWriter
from vaultmem.git.rewrite import NewHistory, Swap
from vaultmem.memory import ledger
from vaultmem.notes.files import FileWrite
from vaultmem.notes.paths import is_offloaded


class Cleaner:
    def __init__(self, survey: Survey, erasure: Erasure) -> None:
        self._survey = survey
        self._erasure = erasure
        self._store = survey.store
        self._surveyed = set(survey.versions)
        self._removed = set(erasure.removed)
        self._changed = erasure.changed_by_path()
        self._ids = erasure.ids
        self._paths = {*erasure.paths, *erasure.names, *self._changed}
        self._paths |= {version.path for version in erasure.removed} | {file.path for file in erasure.files}
        self.new = NewHistory(self._store.git, survey.blobs)
        self.removals: list[tuple[Revision, File]] = []  # each file that goes whole, with the commit that brought it
        self.touched = 0  # commits that held something erased

    def rewrite(self, revisions: Iterable[Revision]) -> None:
        for revision in revisions:
            edits = self._survey.history.edits[revision.id]
            swaps = [Swap(self.cleaned_file(edit.before), self.cleaned_file(edit.after)) for edit in edits]
            message = revision.message if revision.is_ours else self._erasure.words.masked(revision.message)
            is_touched = message != revision.message
            for edit, swap in zip(edits, swaps, strict=True):
                if swap.becomes != edit.after:
                    is_touched = True
                if edit.after and not swap.becomes:
                    self.removals.append((revision, edit.after))
            if is_touched:
                self.touched += 1
            if is_touched or any(map(self.new.replaces, revision.parents)):
                self.new.add(revision, message, swaps)

    def cleaned_file(self, file: File | None) -> File | None:
        """What the new history has in a file's place. None if it goes."""
        if file is None or not self._concerns(file.path):
            return file
        if self._goes_whole(file.path) or file in self._erasure.files:
            return None
        if not (is_read(file.path) and file.is_plain):
            return file
        blobs = self._survey.blobs
        cleaned = self._cleaned(Version(file.path, blobs.read(file)))
        if cleaned is None:
            return None
        return blobs.with_content(file._replace(path=cleaned.path), cleaned.data)

    def cleaned_index(self) -> dict[str, Entry | None]:
        """The entries of git's index that must change."""
        entries: dict[str, Entry | None] = {}
        for file in staged_files(self._store.git):
            cleaned = self.cleaned_file(file)
            if cleaned == file:
                continue
            if is_offloaded(self._store.root / file.path):
                raise VaultError(f"{file.path} holds the words, and is only in iCloud. Download it first.")
            entries.setdefault(file.path, None)
            if cleaned:
                entries[cleaned.path] = Entry(cleaned.mode, cleaned.blob)
        return entries

    def refuse_if_edited(self) -> None:
        """Words that were typed into a file since the preview must not go with it unseen."""
        for path in self._erasure.paths:
            if stamp_of(self._store, path) not in (self._survey.on_disk.get(path), (0, 0)):
                raise VaultError(f"{path} was changed just now, so nothing is erased. Run this again.")

    def clean_disk(self, history: HistoryWriter, own_files: dict[str, bytes]) -> None:
        """`own_files` are written in the same step."""
        writer = self._store.writer
        changes = [FileWrite(path, writer.read(path), data) for path, data in own_files.items()]
        paths = self._paths | {path for path in self._memory_files() if self._goes_whole(path)}
        gone = []
        for path in sorted(paths - own_files.keys()):
            if self._goes_whole(path):
                gone.append(path)
                continue
            data = writer.read(path) if is_read(path) else None
            if data is None:
                continue
            cleaned = self._cleaned(Version(path, data))
            if cleaned is None:
                gone.append(path)
            elif cleaned.path == path:
                changes.append(FileWrite(path, data, cleaned.data))
            else:
                changes.append(FileWrite(cleaned.path, None, cleaned.data))
                gone.append(path)
        writer.apply(changes, "erase", [], commits=False)
        history.delete(gone)

    def cleaned_ledger(self, data: bytes | None) -> bytes | None:
        cleaned = self._cleaned(Version(ledger.PATH, data)) if data else None
        entries = ledger.parse(cleaned.data if cleaned else None)
        return ledger.render(entries | self._erasure.ledger_entries)

    def _memory_files(self) -> list[str]:
        """Those on disk now, since a dream may have moved an erased memory after the preview."""
        if not self._ids:
            return []
        root = self._store.root
        return [file.relative_to(root).as_posix() for file in root.glob("memory/**/*.md")]

    def _concerns(self, path: str) -> bool:
        return path in self._paths or self._goes_whole(path)

    def _goes_whole(self, path: str) -> bool:
        return path in self._erasure.paths or (path not in self._survey.paths and id_in_name(path) in self._ids)

    def _cleaned(self, version: Version) -> Version | None:
        if version in self._removed:
            return None
        data = self._erasure.changed.get(version, version.data)
        if version not in self._surveyed and version.path in self._changed:
            # It was written since the preview, so only what it inherited goes.
            old = self._changed[version.path][0]
            data = carried_over(old.data, self._erasure.changed[old], data)
        return Version(self._erasure.names.get(version.path, version.path), data)
