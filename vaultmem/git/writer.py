"""The one write path: a list of changes, applied under one lock, all or none, and committed together.

Every query makes a Writer, so the modules that do the writing are imported only when there is some.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from vaultmem.errors import VaultError, warn
from vaultmem.git.runner import Git, GitError
from vaultmem.git.steps import LOCAL, SavedStep, State, Steps, key_of
from vaultmem.locks import locked
from vaultmem.notes.files import SHORT_FOLDER, FileWrite
from vaultmem.notes.paths import inside, own_folder

if TYPE_CHECKING:
    from vaultmem.git.history_writer import HistoryWriter
    from vaultmem.git.waiting import Waiting

MOST_READ_BYTES = 100_000_000  # well above the largest note that is searched, and still safe to hold in memory


class Writer:
    def __init__(self, root: Path, clock: Callable[[], datetime]) -> None:
        self.root = root
        self.git = Git(root)
        self.clock = clock
        self.local = root / LOCAL
        self.depth = 0  # how many transactions are open, one inside the other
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
                    stack.enter_context(self._recovered())
                    if self._has_steps():
                        self._waiting().remove_leftovers()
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
        changes = _in_safe_order(changes)
        if not changes:
            return
        from vaultmem.git import placing

        with self.transaction(), _as_vault_error():
            moves = placing.prepare(self.root, self.read, changes)
            tracked = [change for change in changes if not change.path.startswith(f"{SHORT_FOLDER}/")]
            if tracked and commits and self.git.is_own:
                self._save_step(tracked, verb, steps, withheld)
            placing.carry_out(self.git, self.read, moves)

    def apply_during_merge(self, changes: Sequence[FileWrite]) -> None:
        """For the merge driver. The user's git is at work and does not show it yet, so the steps are left alone."""
        from vaultmem.git import placing

        with _as_vault_error(), self._recovered():
            moves = placing.prepare(self.root, self.read, _in_safe_order(changes))
            placing.carry_out(self.git, self.read, moves)

    @contextmanager
    def history(self, verb: str) -> Iterator["HistoryWriter"]:
        """The further verbs of a sync or an erasure, with git at rest. Call with the history lock held."""
        from vaultmem.git.history_writer import HistoryWriter

        with self.transaction():
            yield HistoryWriter(self, verb)

    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None if there is no such file."""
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
        return Steps(self.root, key_of(self.root))

    def waiting(self) -> list[SavedStep]:
        """The steps that are in the files and not yet in a commit."""
        if not self._has_steps():
            return []
        return self._waiting().uncommitted()

    def pending(self) -> list[SavedStep]:
        """The writes that git could not commit. A hook's step waits by design, and is not among them."""
        return [step for step in self.waiting() if not step.by_hook]

    def pending_paths(self) -> set[str]:
        """The files that wait for a commit of ours, and that nobody has edited since."""
        if not self._has_steps():
            return set()
        return self._waiting().untouched_paths()

    def is_half_moved(self, path: str) -> bool:
        """Whether we moved a file here, and git has put it back in its old place too."""
        return self._has_steps() and path in self._waiting().half_moved().values()

    def note_short_write(self, ids: Sequence[str]) -> None:
        """So that undo does not pass over a write that no commit can hold."""
        if self.git.is_own and not self._fresh:
            with suppress(OSError):
                self.steps.note_short_write(ids)

    def commit(self) -> str | None:
        """Commit each waiting step on its own, and give the last commit. What git cannot take goes on waiting."""
        from vaultmem.git import autostash

        fresh = self._close_step()
        if not self.git.is_own:
            return None
        try:
            newest = self._commit_steps(fresh)
            autostash.turn_off(self.git)
        except (GitError, OSError) as error:
            warn(f"Saved, but not committed: {error}. The next write commits it.")
            return None
        return newest

    @contextmanager
    def _recovered(self) -> Iterator[None]:
        """Holds the lock, with all put right that an interrupted writer left."""
        from vaultmem.git.recovery import recover

        with locked(own_folder(self.root, "local") / "lock"), self.git.objects.kept_open():
            recover(self)
            yield

    def _commit_steps(self, fresh: set[str]) -> str | None:
        if not self._has_steps():
            return None
        newest = None
        for step, commit in self._waiting(fresh).commit(self.clock()):
            newest = commit or newest
            if step.id in fresh or not fresh:
                self.last_commit = commit
        return newest

    def _finish(self) -> None:
        from vaultmem.git import autostash

        if not self.leaves_head:
            self.commit()
            return
        self._close_step()
        if self._has_steps() and self._waiting().settle():
            autostash.turn_on(self.git)
        else:
            autostash.turn_off(self.git)

    def _close_step(self) -> set[str]:
        """Gives the ids of the steps that were made since this was last done."""
        fresh = self._fresh
        self._fresh = set()
        self._step = None
        self.last_commit = None
        return fresh

    def _has_steps(self) -> bool:
        return self.git.is_own and self.steps.any(State.WAITING, State.ASIDE)

    def _waiting(self, fresh: Collection[str] = ()) -> "Waiting":
        from vaultmem.git.waiting import Waiting

        return Waiting(self.git, self.steps, self.read, fresh)

    def _save_step(self, changes: list[FileWrite], verb: str, lines: Sequence[str], withheld: Collection[str]) -> None:
        """One transaction is one step, unless the user edits one of its files between two of its writes."""
        from vaultmem.git.placing import checksum

        again = [change for change in changes if change.path in self._written]
        is_interrupted = any(checksum(change.before) != self._written[change.path] for change in again)
        if not self._step or is_interrupted or not self._step.file.exists():
            self._step = self.steps.new(self.clock().timestamp(), by_hook=self.leaves_head)
            self._written = {}
            self.steps.note_short_write(None)
        self._step.add(changes, verb, lines, withheld)
        self.has_saved_step = True
        self._fresh.add(self._step.id)
        self._written |= {change.path: checksum(change.after) for change in changes}


def _in_safe_order(changes: Sequence[FileWrite]) -> list[FileWrite]:
    """Those that change something, with deletions last, so that a moved file arrives before it leaves."""
    real = [change for change in changes if change.before != change.after]
    return sorted(real, key=lambda change: change.after is None)


@contextmanager
def _as_vault_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        what = error.filename2 or error.filename or "The vault"
        raise VaultError(f"{what} cannot be written ({error.strerror}). Check its disk and permissions.") from error
