"""What becomes of a file that somebody changed without knowing of an erasure."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from vaultmem.erase import masked_lines
from vaultmem.erase.versions import MOST_BYTES, Version
from vaultmem.erase.words import as_text
from vaultmem.git.history import Blobs, Edit, File, History, Revision
from vaultmem.git.runner import Git
from vaultmem.memory import clashes
from vaultmem.sync.merging_notes import is_upkeep


class Replacement(NamedTuple):
    """A file of an old commit, and what the new history has in its place."""

    old: File
    new: File | None


class Carrier:
    def __init__(
        self, git: Git, blobs: Blobs, history: History, replacements: dict[str, dict[str, Replacement]]
    ) -> None:
        """`replacements` has those of each commit by path, and grows as the history is worked through."""
        self._git = git
        self._blobs = blobs
        self._history = history
        self._replacements = replacements
        self._known_edits: dict[str, list[tuple[Edit, Replacement]]] = {}
        # The lines that were written into erased files, by the scope of those files.
        self.rescued: dict[str | None, list[str]] = defaultdict(list)
        self.kept_whole: set[str] = set()  # erased files that were changed since, and are no text
        # By commit and path, what erasures that the commit did not know of took from other versions of that file.
        self.unknown_to: dict[str, dict[str, list[Replacement]]] = {}

    def sources(self, revision: Revision, edit: Edit) -> list[Replacement]:
        """What was erased from the files that this one was made from."""
        if edit.after is None:
            return []
        found = self._inherited_sources(revision, edit, edit.after)
        return found or self.restored_sources(revision, edit)

    def restored_sources(self, revision: Revision, edit: Edit) -> list[Replacement]:
        """Erased versions that a file was made from, though its parent lacks them: by an amend, a reset or a revert."""
        known = self.unknown_to.get(revision.id, {})
        if edit.after is None or not known:
            return []
        path = self._path_of_note(edit.after)
        return [source for source in known.get(path, ()) if self._is_made_from(source, edit.after)]

    def carried(self, file: File, sources: list[Replacement]) -> File | None:
        """The file without what it inherited from these sources. None if it goes whole."""
        if clashes.is_question(file.path):
            return self._carried_question(file, sources)
        if any(source.new is None for source in sources):
            return self._of_erased_file(file, sources)
        carried = file
        for old, new in sources:
            assert new
            carried = carried._replace(path=_new_path(carried.path, old.path, new.path))
            if old.blob != new.blob and self._can_read(file):
                data = masked_lines.carried_over(self._blobs.read(old), self._blobs.read(new), self._blobs.read(file))
                carried = self._blobs.with_content(carried, masked_lines.combined(data, self._blobs.read(carried)))
        return carried

    def _inherited_sources(self, revision: Revision, edit: Edit, file: File) -> list[Replacement]:
        if not any(self._replacements.get(parent) for parent in revision.parents):
            return []
        found = self._in_parents(revision, self._path_of_note(file))
        if not found and edit.moved_from:
            found = self._in_parents(revision, edit.moved_from.path)
            found = [source for source in found if self._may_be_same_note(source.old, file)]
        if found or clashes.is_question(file.path):
            return found
        if not revision.is_merge:
            return self._moved_here(revision, edit, file)
        if edit.before is None:
            return self._set_aside_by_merge(revision, file)
        return []

    def _path_of_note(self, file: File) -> str:
        """A file's path, or for a clash that of the note whose lines it quotes."""
        clash = clashes.parse(self._blobs.read(file)) if clashes.is_question(file.path) else None
        return clash.path if clash else file.path

    def _moved_here(self, revision: Revision, edit: Edit, file: File) -> list[Replacement]:
        """Files whose erased lines this commit took out of them and put in `file`, however much else it added."""
        found = []
        for other, source in self._edits_of_erased(revision):
            if source.new is None:
                is_new_name = other.after is None and edit.before is None and self._is_made_from(source, file)
                has_moved = is_new_name and self._may_be_same_note(source.old, file)
            else:
                arrived = self._lines(file) - self._lines(edit.before)
                has_moved = bool(arrived & (self._erased_lines(source) - self._lines(other.after)))
            if has_moved:
                found.append(source)
        return found

    def _edits_of_erased(self, revision: Revision) -> list[tuple[Edit, Replacement]]:
        """A commit's edits of files from which something was erased."""
        if revision.id not in self._known_edits:
            edits = self._history.edits[revision.id]
            pairs = [(edit, source) for edit in edits for source in self._in_parents(revision, edit.path)]
            self._known_edits[revision.id] = pairs
        return self._known_edits[revision.id]

    def _is_made_from(self, source: Replacement, file: File) -> bool:
        """Whether it has a line that was masked, or most lines of a file that went whole."""
        if source.old.blob == file.blob or clashes.is_question(file.path):
            return True
        erased = self._erased_lines(source)
        shared = erased & self._lines(file)
        return bool(shared) and (source.new is not None or 2 * len(shared) > len(erased))

    def _erased_lines(self, source: Replacement) -> set[str]:
        return self._lines(source.old) - self._lines(source.new)

    def _lines(self, file: File | None) -> set[str]:
        if file is None or not self._is_text(file):
            return set()
        return {line.strip() for line in as_text(self._blobs.read(file)).splitlines()} - {""}

    def _in_parents(self, revision: Revision, path: str) -> list[Replacement]:
        found = (self._replacements.get(parent, {}).get(path) for parent in revision.parents)
        return list(dict.fromkeys(filter(None, found)))

    def _may_be_same_note(self, old: File, file: File) -> bool:
        """False for two memories, which git may take for one that moved, since their properties look alike."""
        if old.blob == file.blob or not (self._can_read(old) and self._can_read(file)):
            return True
        return self._version(old).id == self._version(file).id

    def _set_aside_by_merge(self, merge: Revision, file: File) -> list[Replacement]:
        """Where two versions clash, a merge puts one in a new file: a copy, or a memory of its own."""
        found = [source for _, source in self._edits_of_erased(merge) if self._says_the_same(source.old, file)]
        if found and any(self._git.blobs([f"{parent}:{file.path}" for parent in merge.parents[1:]])):
            return []  # the other side wrote it
        return found

    def _says_the_same(self, old: File, file: File) -> bool:
        if old.blob == file.blob:
            return True
        if not (old.path.endswith(".md") and file.path.endswith(".md") and self._can_read(old)):
            return False
        return self._version(old).is_memory and self._version(old).note.body == self._version(file).note.body

    def _carried_question(self, file: File, sources: list[Replacement]) -> File | None:
        original = clashes.parse(self._blobs.read(file))
        clash = original
        for old, new in sources:
            if new is None or clash is None:
                return None
            clash = masked_lines.carried_into_question(self._blobs.read(old), self._blobs.read(new), clash)
            clash = clash._replace(path=new.path)
        if clash is None or clash == original:
            return file
        return self._blobs.with_content(file, clash.render())

    def _of_erased_file(self, file: File, sources: list[Replacement]) -> File | None:
        """The file goes, and its new lines are rescued. Only text can be told apart into old and new."""
        olds = [source.old for source in sources]
        if any(old.blob == file.blob for old in olds):
            return None
        if not all(map(self._is_text, [file, *olds])):
            self.kept_whole.add(file.path)
            return file
        version = self._version(file)
        old_versions = [self._version(old) for old in olds]
        if not version.is_memory:
            lines = masked_lines.added_lines("\n".join(each.note.text for each in old_versions), version.note.text)
        elif any(is_upkeep(file.path, each.data, version.data) for each in old_versions):
            lines = []
        else:
            lines = masked_lines.added_lines("\n".join(each.note.body for each in old_versions), version.note.body)
        rescued = self.rescued[version.scope]
        rescued += [line for line in lines if line not in rescued]
        return None

    def _is_text(self, file: File) -> bool:
        return self._can_read(file) and "\0" not in as_text(self._blobs.read(file))

    def _can_read(self, file: File) -> bool:
        return file.is_plain and self._blobs.size(file) <= MOST_BYTES

    def _version(self, file: File) -> Version:
        return Version(file.path, self._blobs.read(file))


def _new_path(path: str, old: str, new: str) -> str:
    """A file that an erasure renamed has its new name in whatever folder it was moved to."""
    if path == old:
        return new
    folder, name = posixpath.split(path)
    if name == posixpath.basename(old):
        return posixpath.join(folder, posixpath.basename(new))
    return path
