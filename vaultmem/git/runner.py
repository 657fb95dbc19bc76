"""Runs git for one working tree, safely from inside a hook, and never waits for a keyboard."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast

from vaultmem.errors import VaultError

if TYPE_CHECKING:
    from subprocess import Popen

NO_OBJECT = "0" * 64  # a name that git answers with "missing"

_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisect",
}
_OPTIONS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.quotePath=false", "-c", "log.showSignature=false")
_BATCH_BYTES = 20_000_000
_MOST_LOOKUPS = 50


class GitError(VaultError):
    """Git failed. `stderr` has all that it said."""

    def __init__(self, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.stderr = stderr


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def is_own(self) -> bool:
        """Whether `root` is the top of a repository. Only then do we commit."""
        return (self.root / ".git").exists()

    @property
    def top(self) -> Path | None:
        return next((folder for folder in (self.root, *self.root.parents) if (folder / ".git").exists()), None)

    @property
    def folder(self) -> Path:
        """The git directory, which for a linked worktree lies elsewhere."""
        marker = (self.top or self.root) / ".git"
        if not marker.is_file():
            return marker
        return marker.parent / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()

    @property
    def branch(self) -> str | None:
        """The full name of the branch that is checked out."""
        head = os.fsdecode((self.folder / "HEAD").read_bytes()).strip()
        if head.endswith("/.invalid"):  # a reftable repository keeps it elsewhere
            return self.text("symbolic-ref", "-q", "HEAD", check=False) or None
        return head.removeprefix("ref: ") if head.startswith("ref: ") else None

    def head(self) -> str | None:
        return self.text("rev-parse", "-q", "--verify", "HEAD", check=False) or None

    def obstacle(self) -> str | None:
        """Why no commit may be made now, and what to do about it."""
        folder = self.folder
        if operation := next((name for marker, name in _OPERATIONS.items() if (folder / marker).exists()), None):
            return f"{operation} is in progress; finish or abort it"
        if not self.branch:
            return "HEAD is detached; switch to a branch"
        if (folder / "index.lock").exists():
            return f"{folder / 'index.lock'} exists; if no git is running, delete it"
        return None

    def dirty_paths(self) -> set[str]:
        """Files with edits that are not committed, new ones included."""
        return {entry[3:] for entry in self.items("status", "--porcelain", "-z", "--no-renames", "-uall")}

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.text("merge-base", commit, of, check=False) == commit

    def store(self, data: bytes, kind: str = "blob") -> str:
        return self.text("hash-object", "-w", "-t", kind, "--stdin", stdin=data)

    def empty_tree(self) -> str:
        return self.text("mktree")

    def hash_files(self, paths: list[str], *options: str) -> dict[str, str]:
        """The blob id of each file on disk."""
        escaped = (path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for path in paths)
        ids = self.text("hash-object", *options, "--stdin-paths", stdin=one_per_line(f'"{each}"' for each in escaped))
        return dict(zip(paths, ids.split(), strict=True))

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        check: bool = True,
        timeout: float | None = None,
    ) -> bytes:
        """Git's output. No hook fires. With `check`, a failure is a GitError. `timeout` bounds a silence."""
        import subprocess

        # A vault inside somebody's repository could be laid out as a bare one, whose config git would obey.
        guard = ("-c", "safe.bareRepository=explicit") if (self.root / ".vaultmem").exists() else ()
        variables = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **(env or {})}
        process = self._start(["git", *_OPTIONS, *guard, *arguments], variables)
        command = next(word for word in arguments if word != "-c" and "=" not in word)
        heard = None
        while True:
            try:
                output, errors = process.communicate(None if heard else stdin, timeout)
                break
            except subprocess.TimeoutExpired as waiting:
                if waiting.stderr == heard:
                    process.kill()
                    raise GitError(f"git {command} gave no answer in {timeout} s") from None
                heard = waiting.stderr
        if process.returncode < 0:  # no `stderr`, which tells `owning_locks` that git could not tidy up
            raise GitError(f"git {command} was killed. Check the disk and memory, then try again.")
        if check and process.returncode:
            said = errors.decode(errors="replace").strip()
            lines = [line.partition(":")[2] for line in said.split("\n") if line.startswith(("fatal:", "error:"))]
            cause = lines[0] if lines else said
            raise GitError(f"git {command} failed: {' '.join(cause.split())}", said)
        return output

    def text(self, *arguments: str, stdin: bytes = b"", check: bool = True) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin, check=check)).strip()

    def items(self, *arguments: str, stdin: bytes = b"", check: bool = True) -> list[str]:
        """The output of a command that was given -z."""
        return [item for item in os.fsdecode(self.run(*arguments, stdin=stdin, check=check)).split("\0") if item]

    def listing(self, command: str, *arguments: str, check: bool = True) -> dict[str, str]:
        """By path, what ls-tree ("MODE TYPE ID") or ls-files ("MODE ID STAGE") says of each file."""
        lines = (item.partition("\t") for item in self.items(command, "-z", *arguments, check=check))
        return {path: details for details, _, path in lines}

    def blobs(self, names: list[str]) -> list[bytes | None]:
        """The contents of objects such as "HEAD:Plan.md", with None for one that does not exist."""
        asked = one_per_line(name.replace("\n", " ") for name in self._resolved(names))
        output = self.run("cat-file", "--batch", stdin=asked)
        found: list[bytes | None] = []
        at = 0
        for _ in names:
            end = output.index(b"\n", at) + 1
            size = output[at:end].split()[-1]
            found.append(output[end : end + int(size)] if size.isdigit() else None)
            at = end + int(size) + 1 if size.isdigit() else end
        return found

    def each_blob(self, ids: Iterable[str], most_bytes: float = float("inf")) -> Iterator[tuple[str, bytes]]:
        """Those that exist and are not too large, each once. They come in batches, since all may not fit in memory."""
        if not (ids := list(dict.fromkeys(ids))):
            return
        sizes = self.text("cat-file", "--batch-check=%(objectsize)", stdin=one_per_line(ids)).split("\n")
        batches: dict[int, list[str]] = {}
        total = 0
        for id, size in zip(ids, sizes, strict=True):
            if size.isdigit() and int(size) <= most_bytes:
                total += int(size)
                batches.setdefault(total // _BATCH_BYTES, []).append(id)
        for batch in batches.values():
            yield from zip(batch, (data or b"" for data in self.blobs(batch)), strict=True)

    def _resolved(self, names: list[str]) -> Iterator[str]:
        """Git reads a whole folder again for each "REVISION:PATH", so a revision that many name is listed once."""
        asked = [name.partition(":") for name in names]
        counts = Counter(revision for revision, colon, _ in asked if revision and colon)
        common = (revision for revision, count in counts.items() if count > _MOST_LOOKUPS)
        trees = {revision: self.listing("ls-tree", "-r", revision, check=False) for revision in common}
        for name, (revision, colon, path) in zip(names, asked, strict=True):
            # ls-tree names paths from the vault, as "./" does; a bare path is from the top of the repository.
            if colon and revision in trees and (path.startswith("./") or self.is_own):
                details = trees[revision].get(path.removeprefix("./"))
                yield details.split()[2] if details else NO_OBJECT
            else:
                yield name

    def _start(self, command: list[str], variables: dict[str, str]) -> "Popen[bytes]":
        from subprocess import PIPE

        try:
            import git
        except ImportError as error:
            raise GitError("git is not installed or not on PATH. Install it.") from error
        process = git.Git(self.root).execute(command, istream=PIPE, as_process=True, env=self._overrides() | variables)
        return cast("Popen[bytes]", process)  # a stand-in for one, which ends git if it is dropped

    def _overrides(self) -> dict[str, str]:
        """A hook inherits variables that point at its own repository, and they would beat our working directory."""
        if not any(name in os.environ for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")):
            return {}
        ours = {"GIT_DIR": self.folder, "GIT_WORK_TREE": self.top or self.root, "GIT_INDEX_FILE": self.folder / "index"}
        return {name: str(value) for name, value in ours.items()}


class DirectGit(Git):
    """Git in just the given environment, and without GitPython, whose import takes longer than all that a hook asks."""

    def __init__(self, root: Path, environment: Mapping[str, str]) -> None:
        super().__init__(root)
        self._environment = dict(environment)

    def _start(self, command: list[str], variables: dict[str, str]) -> "Popen[bytes]":
        from subprocess import PIPE, Popen

        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=self.root, env=self._environment | variables)


def one_per_line(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\n" for line in lines))


def nul_joined(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
