"""The one write path: a list of changes, applied under one lock, all or none, and committed together."""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

from vaultmem.errors import VaultError, warn
from vaultmem.git.runner import Git, GitError
from vaultmem.git.steps import SavedStep, State, Steps
from vaultmem.locks import locked
from vaultmem.notes.files import SHORT_FOLDER, FileWrite, Overtaken
from vaultmem.notes.paths import inside, is_offloaded, own_folder, replace_file
from vaultmem.text.words import fold

if TYPE_CHECKING:
    from vaultmem.git.waiting import Waiting

MOST_READ_BYTES = 100_000_000  # well above the largest note that is searched, and still safe to hold in memory
_MOST_SYNCED = 20  # files; a larger change is left to the system's own flush, as git leaves its objects


class Writer:
    def __init__(self, root: Path, clock: Callable[[], datetime]) -> None:
        self.root, self.git, self._clock = root, Git(root), clock
        self.local = root / ".vaultmem/local"
        self.depth = 0
        self.last_commit: str | None = None
        self.leaves_head = False  # set by a hook: what is written is saved as a step, for a later write to commit
        self.has_saved_step = False
        self._step: SavedStep | None = None  # of the transaction that is open
        self._written: dict[str, int | None] = {}  # the checksum that this step left at each path
        self._fresh: set[str] = set()  # the ids of the steps made since the last try to commit

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds the lock. What was applied is committed when the outermost one ends, also after an error."""
        with ExitStack() as stack:
            if not self.depth:
                with _as_vault_error():
                    stack.enter_context(locked(own_folder(self.root, "local") / "lock"))
                    self._recover()
                stack.callback(self._finish)
            self.depth += 1
            try:
                yield
            finally:
                self.depth -= 1

    def apply(
        self,
        changes: Sequence[FileWrite],
        verb: str,
        steps: Sequence[str],
        withheld: Collection[str] = (),
        *,
        commits: bool = True,
    ) -> None:
        """`steps` are the lines of the commit message. They hold ids, and never a memory's words.

        The user's uncommitted edits of these files get a commit of their own first, but for the `withheld` paths.
        """
        changes = sorted((each for each in changes if each.before != each.after), key=lambda each: each.after is None)
        if not changes:
            return
        with self.transaction(), _as_vault_error():
            for folder in {folder for change in changes if not change.before for folder in Path(change.path).parents}:
                self._refuse_namesake(folder)
            moves = [self._stage(change, len(changes) <= _MOST_SYNCED) for change in changes]
            for change in changes:
                if self.read(change.path) != change.before:
                    raise Overtaken(change.path)
            tracked = [change for change in changes if not change.path.startswith(f"{SHORT_FOLDER}/")]
            if tracked and commits and self.git.is_own:
                self._save_step(tracked, verb, steps, withheld)
            if len(moves) > 1:
                replace_file(self.local / "journal", json.dumps({"key": self._key, "moves": moves}).encode())
            overtaken = self._move_into_place(moves)
        if overtaken:
            raise Overtaken(overtaken[0])

    def read(self, path: str) -> bytes | None:
        try:
            file = inside(self.root, path)
            if file.stat().st_size > MOST_READ_BYTES:
                raise VaultError(f"{path} is over {MOST_READ_BYTES // 10**6} MB, and is not read. Split or move it.")
            return file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise VaultError(f"{path} cannot be read ({error.strerror}). Mend or remove it.") from error

    @property
    def steps(self) -> Steps:
        return Steps(self.root, self._key)

    def waiting(self) -> list[SavedStep]:
        """The steps that are in the files and not yet in a commit."""
        return self._survey().uncommitted() if self._has_steps() else []

    def pending(self) -> list[SavedStep]:
        """The writes that git could not commit. A hook's step waits by design, and is not among them."""
        return [step for step in self.waiting() if not step.by_hook]

    def pending_paths(self) -> set[str]:
        """The files that wait for a commit of ours, and that nobody has edited since."""
        return self._survey().untouched_paths() if self._has_steps() else set()

    def is_half_moved(self, path: str) -> bool:
        """Whether we moved a file here, and git has put it back in its old place too."""
        return self._has_steps() and path in self._survey().half_moved().values()

    def note_short_write(self, ids: Sequence[str]) -> None:
        """So that undo does not pass over a write that no commit can hold."""
        if self.git.is_own and not self._fresh:
            with suppress(OSError):
                self.steps.note_short_write(ids)

    def commit(self) -> str | None:
        """Commit each waiting step on its own, and give the last commit. What git cannot take goes on waiting."""
        self.last_commit = newest = None
        fresh, self._fresh, self._step = self._fresh, set(), None
        if not self.git.is_own:
            return None
        try:
            if self._has_steps():
                for step, commit in self._survey(fresh).commit(self._clock()):
                    newest = commit or newest
                    if step.id in fresh or not fresh:
                        self.last_commit = commit
            self._follow_steps(are_waiting=False)
        except (GitError, OSError) as error:
            warn(f"Saved, but not committed: {error}. The next write commits it.")
            return None
        return newest

    def _finish(self) -> None:
        if not self.leaves_head:
            self.commit()
            return
        self.last_commit, self._fresh, self._step = None, set(), None
        self._follow_steps(are_waiting=self._has_steps() and self._survey().settle())

    def _follow_steps(self, *, are_waiting: bool) -> None:
        from vaultmem.git import autostash

        if are_waiting:
            autostash.turn_on(self.git)
        else:
            autostash.turn_off(self.git)

    def _has_steps(self) -> bool:
        return self.git.is_own and self.steps.any(State.WAITING, State.ASIDE)

    def _survey(self, fresh: Collection[str] = ()) -> "Waiting":
        from vaultmem.git.waiting import Waiting

        return Waiting(self.git, self.steps, self.read, fresh)

    def _save_step(self, changes: list[FileWrite], verb: str, lines: Sequence[str], withheld: Collection[str]) -> None:
        """One transaction is one step, unless the user edits one of its files between two of its writes."""
        again = [change for change in changes if change.path in self._written]
        is_interrupted = any(_checksum(change.before) != self._written[change.path] for change in again)
        if not self._step or is_interrupted or not self._step.file.exists():
            self._step = self.steps.new(self._clock().timestamp(), by_hook=self.leaves_head)
            self._written = {}
            self.steps.note_short_write(None)
        self._step.add(changes, verb, lines, withheld)
        self.has_saved_step = True
        self._fresh.add(self._step.id)
        self._written |= {change.path: _checksum(change.after) for change in changes}

    def _take_over_pending(self) -> None:
        """The first release listed only the paths of a write that waited."""
        if not (self.local / "pending").is_file():
            return
        taken: set[str] = set()
        for record in self._records("pending"):
            paths = sorted(set(record["paths"]) - taken)
            taken.update(paths)
            committed = self.git.blobs([f"HEAD:{path}" for path in paths])
            changes = []
            for path, before in zip(paths, committed, strict=True):
                with suppress(VaultError):
                    changes.append(FileWrite(path, before, self.read(path)))
            step = self.steps.new(self._clock().timestamp(), by_hook=False)
            step.add([each for each in changes if each.before != each.after], record["verb"], record["steps"], ())
        (self.local / "pending").unlink()

    @property
    def _key(self) -> int | None:
        """Marks our records. One that arrived with a clone cannot know it, and is not acted on."""
        lock = self.local / "lock"
        return lock.lstat().st_mtime_ns if lock.exists() else None

    def _records(self, name: str) -> list[dict[str, Any]]:
        records = []
        for line in (self.read(f".vaultmem/local/{name}") or b"").splitlines():
            with suppress(ValueError, RecursionError):  # cut short by a full disk
                records.append(json.loads(line))
        key = records and self._key
        return [record for record in records if key and isinstance(record, dict) and record.get("key") == key]

    def _refuse_namesake(self, folder: Path) -> None:
        """On macOS and Windows "memory" and "Memory" are one folder, so a vault must never hold both."""
        parent = self.root / folder.parent
        names = os.listdir(parent) if folder.name and parent.is_dir() else []
        if folder.name not in names and (twin := next((n for n in names if fold(n) == fold(folder.name)), None)):
            other = folder.with_name(twin)
            raise VaultError(f"The folder {other} differs from our {folder} only in letter case. Rename it.")

    def _stage(self, change: FileWrite, sync: bool) -> tuple[str, int | None, str | None]:
        """Write the new bytes aside. Gives the path, the checksum expected there, and the name of the staged file."""
        target = inside(self.root, change.path)
        expected = _checksum(change.before)
        if change.after is None:
            return change.path, expected, None
        if is_offloaded(target):
            raise VaultError(f"{change.path} is only in iCloud, and is left as it is. Download it first.")
        target.parent.mkdir(parents=True, exist_ok=True)
        if change.path.startswith(f"{SHORT_FOLDER}/") and not (target.parent / ".gitignore").exists():
            replace_file(target.parent / ".gitignore", b"*\n")
        staged = self.local / f"{os.urandom(8).hex()}.staged"
        with staged.open("xb") as file:
            file.write(change.after)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, staged)
        return change.path, expected, staged.name

    def _move_into_place(self, moves: Sequence[Sequence[Any]]) -> list[str]:
        """Gives the paths that were skipped, because they no longer hold what was expected."""
        overtaken, may_delete = [], True
        for path, expected, staged in moves:
            if staged and not inside(self.local, staged).exists():
                continue  # it was moved before a kill
            if _checksum(self.read(path)) != expected:
                overtaken.append(path)
                may_delete &= expected is not None  # a file that could not arrive must not leave its old place
            elif staged:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                (self.local / staged).replace(self.root / path)
            elif may_delete:
                (self.root / path).unlink(missing_ok=True)
        (self.local / "journal").unlink(missing_ok=True)
        return overtaken

    def _recover(self) -> None:
        """Finish what a killed writer had begun to move into place, and drop what it had not."""
        for journal in self._records("journal"):
            self._move_into_place(journal["moves"])
        for leftover in [*self.local.glob("*.staged"), *self.local.glob("*.tmp")]:
            leftover.unlink()
        if self.git.is_own:
            from vaultmem.git.commit import remove_own_locks

            remove_own_locks(self.git)
            self._take_over_pending()
        if self._has_steps():
            self._survey().remove_leftovers()


def _checksum(data: bytes | None) -> int | None:
    return None if data is None else crc32(data)


@contextmanager
def _as_vault_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        what = error.filename2 or error.filename or "The vault"
        raise VaultError(f"{what} cannot be written ({error.strerror}). Check its disk and permissions.") from error
