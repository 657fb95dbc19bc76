"""Every commit that some refs reach, and the files that each one changed.

Even an old commit's id would confirm a guess at a short secret. So devices know a commit by its label, which is made
of its dates and ancestry. An erasure leaves those alone.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from vaultmem.git.diffs import FileChange, changed_files
from vaultmem.git.message import PREFIX
from vaultmem.git.runner import Git, one_per_line

SYNC_WORD = "vaultmem-sync"  # with a random word, it tells apart two devices' commits of the same second
_MOST_FETCHED_AHEAD = 1_000_000  # bytes of one blob


class File(NamedTuple):
    path: str
    mode: str
    blob: str

    @property
    def is_plain(self) -> bool:
        """False for a symbolic link or a submodule."""
        return self.mode.startswith("100")


class Edit(NamedTuple):
    """What a commit did at one path, compared with its first parent."""

    path: str
    before: File | None
    after: File | None
    moved_from: File | None = None  # for a new file, the deleted one that it resembles


class Revision(NamedTuple):
    id: str
    parents: list[str]
    label: str
    message: bytes

    @property
    def is_ours(self) -> bool:
        """Whether vaultmem made it. Its message then holds no words of a note."""
        return self.message.startswith(PREFIX.encode())

    @property
    def is_by_sync(self) -> bool:
        """Whether a sync made it of the user's edits."""
        return SYNC_WORD.encode() in self.message

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


class History:
    """The commits that have been read so far, parents before their children."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._tips: set[str] = set()
        self.revisions: dict[str, Revision] = {}
        self.edits: dict[str, list[Edit]] = {}

    def read(self, tips: Iterable[str]) -> list[Revision]:
        """Take in what these commits reach. Gives the commits that are new to us."""
        new_tips = set(tips) - self.revisions.keys()
        if not new_tips:
            return []
        wanted = [*sorted(new_tips), *(f"^{tip}" for tip in self._tips)]
        options = ("--stdin", "-z", "--topo-order", "--reverse", "--encoding=UTF-8", "--format=%H %P%n%at %ct%n%B")
        entries = self._git.run("log", *options, stdin=one_per_line(wanted)).split(b"\0")
        self._tips |= new_tips
        found = []
        for entry in filter(None, entries):
            ids, dates, message = entry.split(b"\n", 2)
            id, *parents = ids.decode().split()
            if id not in self.revisions:
                self.revisions[id] = Revision(id, parents, self._label(dates, message, parents), message)
                found.append(self.revisions[id])
        return found

    def read_edits(self, revisions: Iterable[Revision]) -> None:
        """Fill in `edits` for these commits."""
        unread = [revision for revision in revisions if revision.id not in self.edits]
        if not unread:
            return
        with_first_parent = [" ".join([revision.id, *revision.parents[:1]]) for revision in unread]
        for id, changes in changed_files(self._git, with_first_parent).items():
            self.edits[id] = [edit for change in changes for edit in _as_edits(change)]

    def _label(self, dates: bytes, message: bytes, parents: list[str]) -> str:
        """Records of erasures name commits by this, so it is part of the vault's format."""
        if message.startswith(PREFIX.encode()):
            said = re.sub(rb"[0-9a-f]{40,}", b"", message)
        else:
            sync_words = re.findall(SYNC_WORD.encode() + rb" \w+", message)
            said = b"%d %s" % (len(message), b"".join(sync_words))
        ancestry = [self.revisions[parent].label.encode() for parent in parents]
        return hashlib.blake2b(b" ".join([dates, said, *ancestry]), digest_size=8).hexdigest()


class Blobs:
    """The contents of files by their ids: those in git, and new ones that git has not been given yet."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._known: dict[str, bytes] = {}
        self.unwritten: dict[str, bytes] = {}

    def read(self, file: File) -> bytes:
        if file.blob not in self._known:
            self._known[file.blob] = self._git.blobs([file.blob])[0] or b""
        return self._known[file.blob]

    def read_ahead(self, files: Iterable[File], most_bytes: int = _MOST_FETCHED_AHEAD) -> None:
        """Fetch many at once, which spares `read` a git process for each."""
        wanted = [file.blob for file in files if file.is_plain and file.blob not in self._known]
        self._known.update(self._git.each_blob(wanted, most_bytes))

    def has_read(self, file: File) -> bool:
        return file.blob in self._known

    def size(self, file: File) -> int:
        if file.blob in self._known:
            return len(self._known[file.blob])
        return self._git.objects.sizes([file.blob]).get(file.blob, 0)

    def with_content(self, file: File, data: bytes) -> File:
        """The same file with other bytes."""
        algorithm = "sha1" if len(file.blob) == 40 else "sha256"
        id = hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest()
        if id not in self._known:
            self._known[id] = data
            self.unwritten[id] = data
        return file._replace(blob=id)


def staged_files(git: Git) -> list[File]:
    """Every file in git's index. There are none in a vault without a repository of its own."""
    if not git.is_own:
        return []
    listing = git.listing("ls-files", "--stage")
    return [File(path, *details.split()[:2]) for path, details in listing.items()]


def sync_message(subject: str) -> str:
    """The message of a commit in which a sync saves the user's words."""
    return f"{subject}\n\n{SYNC_WORD} {os.urandom(4).hex()}\n"


def _as_edits(change: FileChange) -> list[Edit]:
    before = File(change.old_path, *change.before) if change.before else None
    after = File(change.path, *change.after) if change.after else None
    if change.old_path == change.path:
        return [Edit(change.path, before, after)]
    return [Edit(change.old_path, before, None), Edit(change.path, None, after, moved_from=before)]
