"""The record that tells other devices of an erasure. It holds neither the words nor a digest of them.

Its lines are "erasure RANDOM" for each erasure, "memory ID" or "scoped ID" for a memory that went whole, and
"note LABEL SIZE" for each file that went from the commit with that label. The first release wrote those only for
files with no id.
"""

import os
import re
from collections.abc import Iterable
from hashlib import blake2b

from vaultmem.git.history import Revision
from vaultmem.git.journal import Journal, Purge, UnsentErasures
from vaultmem.git.runner import Git
from vaultmem.notes.paths import replace_file

RECORD = ".vaultmem/erased"
FOLLOWED = "vaultmem-erased"  # in git's folder: a copy of the record, since a pull may take the tracked one away
_NAME_WITH_ID = re.compile(r"memory/(?:.*[/-])?([a-z][a-z2-9]{7})\.md")


class Record:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.lines = set(filter(None, lines))
        self.ids = {line.partition(" ")[2] for line in self.lines if line.startswith(("memory ", "scoped "))}
        self._labels = {line.split()[1] for line in self.lines if line.startswith("note ")}

    @classmethod
    def parse(cls, *files: bytes | None) -> "Record":
        texts = ((data or b"").decode("utf-8-sig", "replace") for data in files)
        return cls(line.strip() for text in texts for line in text.splitlines())

    @classmethod
    def in_commits(cls, git: Git, commits: Iterable[str]) -> "Record":
        return cls.parse(*git.blobs([f"{commit}:{RECORD}" for commit in commits]))

    def render(self) -> bytes:
        return "".join(f"{line}\n" for line in sorted(self.lines)).encode()

    def with_erasure(self, ids: Iterable[str], files: Iterable[tuple[Revision, int]]) -> "Record":
        """`files` has the commit and the size of each version that went."""
        added = [f"erasure {os.urandom(6).hex()}"]
        added += [f"memory {id}" for id in ids]
        added += [_file_line(revision, size) for revision, size in files]
        return Record([*self.lines, *added])

    def has_file(self, revision: Revision, size: int) -> bool:
        return _file_line(revision, size) in self.lines

    def has_memory_of(self, revision: Revision, path: str) -> bool:
        """Whether this memory went, and the sizes of what went from this commit are recorded."""
        return self.has_memory_at(path) and revision.label in self._labels

    def has_memory_at(self, path: str) -> bool:
        """Only for the files that we name. Their ids are random, so no later note has one by chance."""
        return id_in_name(path) in self.ids


def known_here(git: Git, commits: list[str]) -> Record:
    """The erasures that these commits record, and those that this clone has been through."""
    return Record(Record.in_commits(git, commits).lines | followed_here(git).lines)


def followed_here(git: Git) -> Record:
    file = git.folder / FOLLOWED
    return Record.parse(file.read_bytes() if file.exists() else None)


def note_as_followed(git: Git) -> None:
    replace_file(git.folder / FOLLOWED, known_here(git, ["HEAD"]).render())


def id_in_name(path: str) -> str | None:
    match = _NAME_WITH_ID.fullmatch(path)
    return match[1] if match else None


def is_purge_due(git: Git) -> bool:
    """Whether history was replaced, and git still holds the old objects."""
    return Journal(git).get(Purge) is not None


def note_as_unsent(git: Git, ref: str, commit: str) -> None:
    """If the remote is still at that commit by the next sync, its old history need not be fetched again."""
    unsent = _unsent(git)
    unsent.setdefault(_digest(ref), []).append(_digest(commit))
    Journal(git).begin(UnsentErasures(unsent))


def has_unsent(git: Git, ref: str) -> bool:
    return _digest(ref) in _unsent(git)


def is_unsent(git: Git, ref: str, commit: str) -> bool:
    return _digest(commit) in _unsent(git).get(_digest(ref), [])


def clear_unsent(git: Git, ref: str) -> None:
    unsent = _unsent(git)
    unsent.pop(_digest(ref), None)
    if unsent:
        Journal(git).begin(UnsentErasures(unsent))
    else:
        Journal(git).end(UnsentErasures)


def _unsent(git: Git) -> dict[str, list[str]]:
    entry = Journal(git).get(UnsentErasures)
    return entry.commits_by_ref if entry else {}


def _digest(text: str) -> str:
    return blake2b(os.fsencode(text), digest_size=8).hexdigest()


def _file_line(revision: Revision, size: int) -> str:
    return f"note {revision.label} {size}"
