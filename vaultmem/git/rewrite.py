"""A history that is to replace the present one. Writing it moves no ref, so it needs no lock and can be dropped."""

import os
import re
from typing import NamedTuple

from vaultmem.git.history import Blobs, File, Revision
from vaultmem.git.runner import Git, quoted

_BRANCH = b"refs/vaultmem/rewriting"  # fast-import wants one; it is dropped again before it is ever written
_COMMIT_ID = rb"\b[0-9a-f]{7,64}\b"
_KEPT_HEADERS = (b"author ", b"committer ")


class Swap(NamedTuple):
    """How a new commit differs from its new first parent in one file."""

    was: File | None
    becomes: File | None


class _NewCommit(NamedTuple):
    mark: str  # fast-import's name for a commit that has no id yet, such as ":7"
    like: Revision  # whose author, dates and parents it has
    message: bytes
    swaps: list[Swap]


class NewHistory:
    def __init__(self, git: Git, blobs: Blobs) -> None:
        self._git = git
        self._blobs = blobs
        self._successors: dict[str, str] = {}  # by old id: the new id, or the mark of a commit not yet written
        self._by_short_id: dict[str, str] = {}
        self._waiting: list[_NewCommit] = []
        self._written: dict[str, str] = {}  # ids by mark

    @property
    def replaced(self) -> set[str]:
        """The ids of the old commits."""
        return set(self._successors)

    def replaces(self, commit: str) -> bool:
        return commit in self._successors

    def successor(self, commit: str) -> str:
        """The commit that stands for this one in the new history. It is a real id once `write` has run."""
        successor = self._successors.get(commit, commit)
        return self._written.get(successor, successor)

    def add(self, like: Revision, message: bytes, swaps: list[Swap]) -> None:
        mark = f":{len(self._written) + len(self._waiting) + 1}"
        self._waiting.append(_NewCommit(mark, like, message, swaps))
        self._replace(like.id, mark)

    def join(self, commit: str, other: str) -> None:
        """Let `commit` be replaced by whatever stands for `other`."""
        if commit != other:
            self._replace(commit, self._successors.get(other, other))

    def count_signed(self) -> int:
        headers = self._headers([each.like.id for each in self._waiting])
        return sum(any(line.startswith(b"gpgsig") for line in lines) for lines in headers)

    def write(self) -> None:
        """Give git the commits that were added."""
        waiting = self._waiting
        self._waiting = []
        commands = [b"blob\n" + _data(data) for data in self._blobs.unwritten.values()]
        marks: list[str] = []
        for commit, headers in zip(waiting, self._headers([each.like.id for each in waiting]), strict=True):
            if any(successor.startswith(":") for successor in self._named_in(commit.message).values()):
                self._run(commands, marks)  # its message is to hold the id of a commit that is not written yet
                commands = []
                marks = []
            commands.append(self._command(commit, headers))
            marks.append(commit.mark)
        self._run(commands, marks)
        self._blobs.unwritten.clear()

    def _replace(self, commit: str, successor: str) -> None:
        self._successors[commit] = successor
        self._by_short_id[commit[:7]] = commit

    def _named_in(self, message: bytes) -> dict[str, str]:
        """The successors of the replaced commits that a message names, as a revert's does."""
        named = {}
        for typed in map(bytes.decode, re.findall(_COMMIT_ID, message)):
            commit = self._by_short_id.get(typed[:7], "")
            if commit.startswith(typed):
                named[typed] = self.successor(commit)
        return named

    def _headers(self, commits: list[str]) -> list[list[bytes]]:
        return [(raw or b"").partition(b"\n\n")[0].split(b"\n") for raw in self._git.blobs(commits)]

    def _command(self, commit: _NewCommit, headers: list[bytes]) -> bytes:
        """What fast-import needs to make the commit."""
        message = commit.message
        for typed, successor in self._named_in(message).items():
            if not successor.startswith(":"):
                message = re.sub(rb"\b%s\b" % typed.encode(), successor[: len(typed)].encode(), message)
        parents = [self.successor(parent).encode() for parent in commit.like.parents]
        lines = []
        if not parents:
            lines.append(b"reset " + _BRANCH)
        lines += [b"commit " + _BRANCH, b"mark " + commit.mark.encode()]
        lines += [line for line in headers if line.startswith(_KEPT_HEADERS)]
        lines.append(_data(message).removesuffix(b"\n"))
        lines += [b"from " + parent for parent in parents[:1]]
        lines += [b"merge " + parent for parent in parents[1:]]
        for was, becomes in commit.swaps:
            if was and (becomes is None or becomes.path != was.path):
                lines.append(b"D " + _quoted(was.path))
        for was, becomes in commit.swaps:
            if becomes and becomes != was:
                lines.append(f"M {becomes.mode} {becomes.blob} ".encode() + _quoted(becomes.path))
        return b"\n".join(lines) + b"\n\n"

    def _run(self, commands: list[bytes], marks: list[str]) -> None:
        if not commands:
            return
        questions = [f"get-mark {mark}\n".encode() for mark in marks]
        stream = b"".join([*commands, *questions, b"reset " + _BRANCH + b"\n\ndone\n"])
        # Where the file system ignores letter case, fast-import would join two paths that history keeps apart.
        options = ("--quiet", "--done", "--date-format=raw-permissive")
        ids = self._git.text("-c", "core.ignoreCase=false", "fast-import", *options, stdin=stream).split()
        self._written.update(zip(marks, ids, strict=True))


def _data(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)


def _quoted(path: str) -> bytes:
    return os.fsencode(quoted(path))
