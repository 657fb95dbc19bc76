"""Commit, fetch, follow erasures, merge, dream and push; and again if another device was quicker.

Other writers are kept out while files change, and never while the network or a question is waited for.
"""

from contextlib import suppress

from vaultmem.erase.catching_up import CatchingUp
from vaultmem.errors import VaultError, printable
from vaultmem.git import erasures
from vaultmem.git.failures import GitError, RemoteError
from vaultmem.git.history_writer import HistoryWriter
from vaultmem.git.line_files import add_lines
from vaultmem.git.remote import Remote, add_origin, has_fetched, make_repository, reachable_url
from vaultmem.memory import clashes
from vaultmem.memory.access import OWNER
from vaultmem.memory.model import FOLDER
from vaultmem.memory.report import Change, Report
from vaultmem.notes.files import Overtaken
from vaultmem.notes.note import Note
from vaultmem.setup.setup import IGNORED
from vaultmem.store.dreaming import dream
from vaultmem.store.history_lock import alone, working_on_history
from vaultmem.store.store import Store
from vaultmem.sync import large_files
from vaultmem.sync.driver import install_driver
from vaultmem.sync.joining import joined
from vaultmem.sync.saving import LeftOut, MassDeletion, commit_edits
from vaultmem.sync.sending import Ask, Fetched, send

_TRIES = 8
_MOST_NAMED = 5


def sync(store: Store, remote_name: str | None, ask: Ask | None) -> Report:
    if not store.git.top:
        raise VaultError("This vault has no git repository. `vaultmem init` makes one.")
    with working_on_history(store, "sync"):
        job = _Sync(store, Remote.of(store.git, remote_name), "sync", ask)
        job.run()
    report = job.report
    left_out = job.left_out
    if left_out.too_large:
        raise large_files.refusal(left_out.too_large)
    if not (report.changes or report.notices):
        report.notices.append(f"Up to date with {job.remote.name}.")
    if left_out.dot_files:
        names = sorted({_up_to_dot(path) for path in left_out.dot_files})
        named = printable(", ".join(names[:_MOST_NAMED]))
        report.notices.append(f"Not synced: {named}. `git add` a dot file to sync it, or put it in .gitignore.")
    return report


def join(store: Store, url: str | None) -> list[str]:
    """Bring a remote's vault into this folder: the one at `url`, or that of a clone in which nothing is checked out."""
    if url is not None:
        _add_origin(store, reachable_url(url))
    elif not _is_empty_clone(store):
        return []
    with working_on_history(store, "init"):
        job = _Sync(store, Remote.of(store.git), "init", None)
        job.receive(dreams=False)
        job.remote.become_upstream()
    return job.report.notices


class _Sync:
    def __init__(self, store: Store, remote: Remote, verb: str, ask: Ask | None) -> None:
        self.remote = remote
        self.report = Report()
        self.left_out = LeftOut()
        self._store = store
        self._git = store.git
        self._verb = verb
        self._ask = ask
        self._may_delete: set[str] = set()
        self._rejections: dict[str | None, RemoteError] = {}  # by the remote's commit at the time

    def run(self) -> None:
        install_driver(self._git)
        for tries_left in reversed(range(_TRIES)):
            try:
                fetched = self.receive(dreams=True)
                if self._send(fetched, may_retry=tries_left > 0):
                    break
            except MassDeletion as question:
                self._ask_to_delete(question)
            except Overtaken:
                if not tries_left:
                    raise
        else:
            raise VaultError("The files keep changing, so the sync is not finished. Run it again.")
        self.remote.become_upstream()

    def receive(self, *, dreams: bool) -> Fetched:
        """Commit the user's edits, and take in what the remote has."""
        store = self._store
        with alone(store, self._verb) as history:
            self.left_out = commit_edits(store, history, self._may_delete)
        seen = self.remote.last_seen()
        unsent = self._commit_before_erasure() if seen else None
        newest = seen if unsent else self.remote.fetch()
        catching_up = CatchingUp(store, [commit for commit in (newest, seen) if commit])
        cleaned = catching_up.cleaned(newest) if newest else None
        if seen and newest and cleaned == newest:
            self._refuse_replaced_history(catching_up.cleaned(seen), seen, newest)
        with alone(store, self._verb) as history:
            self.report.notices += catching_up.apply(history)
            if cleaned:
                self._merge(history, cleaned)
            if dreams and not store.is_paused:
                self._dream()
        self.report.notices += catching_up.finish(self._verb)
        return Fetched(unsent or newest, cleaned)

    def _commit_before_erasure(self) -> str | None:
        """The remote's commit, if it has not moved since we rewrote it. Its old history need not be fetched then."""
        if not (self.remote.is_upstream and erasures.has_unsent(self._git, self.remote.tracking)):
            return None
        commit = self.remote.newest()
        if commit and erasures.is_unsent(self._git, self.remote.tracking, commit):
            return commit
        erasures.clear_unsent(self._git, self.remote.tracking)
        return None

    def _refuse_replaced_history(self, cleaned_seen: str, seen: str, newest: str) -> None:
        if cleaned_seen != newest and not self._git.is_ancestor(cleaned_seen, newest):
            self.remote.track(seen)  # so that the next sync stops too
            raise VaultError(
                f"The history on {self.remote.name} was replaced, and a merge would bring back what was taken out."
                " Follow it with `git pull --rebase`, or run `git fetch` to merge anyway."
            )

    def _merge(self, history: HistoryWriter, other: str) -> None:
        head = self._git.head()
        new = joined(self._git, head, other, self._store.clock())
        if new == head:
            return
        moves = history.move_to(head, new)
        for path, (before, after) in moves.items():
            if not path.startswith(".vaultmem/"):
                self.report.changes.append(Change("receive", None, path, _how(bool(before), bool(after))))
        if head and any(map(self._is_in_doubt, moves)):
            self.report.notices.append("Two versions disagree, and both are kept. `vaultmem review` settles that.")

    def _is_in_doubt(self, path: str) -> bool:
        file = self._store.root / path
        if not (file.is_file() and file.resolve() == file):
            return False
        if clashes.is_question(path):
            return True
        if not (path.startswith(f"{FOLDER}/") and path.endswith(".md")):
            return False
        data = file.read_bytes()
        return b"disputed_by" in data and "disputed_by" in Note(path, data).properties  # few need to be parsed

    def _dream(self) -> None:
        try:
            self.report.changes += dream(self._store, OWNER, spare_edited=True).changes
        except VaultError as error:
            self.report.notices.append(f"The dream is put off: {error}")

    def _send(self, fetched: Fetched, *, may_retry: bool) -> bool:
        """False if it is worth another try."""
        if fetched.commit in self._rejections:  # the remote has not moved, so it was no race
            raise self._rejections[fetched.commit]
        try:
            self.report.notices += send(self._store, self.remote, fetched, self._may_delete, self._ask)
        except RemoteError as error:
            if not may_retry:
                raise
            if error.is_about_size:
                with alone(self._store, self._verb) as history:
                    if large_files.take_back_largest(self._git, history, fetched.cleaned):
                        return False
            if not error.was_rejected:
                raise
            self._rejections = {fetched.commit: error}
            return False
        return True

    def _ask_to_delete(self, question: MassDeletion) -> None:
        if self._ask is None:
            raise VaultError(f"{question} Nothing was sent. If you mean it, run `vaultmem sync --yes`.") from None
        self._ask(str(question))
        self._may_delete |= question.paths


def _add_origin(store: Store, url: str) -> None:
    git = store.git
    if git.top and not git.is_own:
        raise VaultError(f"{store.root} lies inside the repository {git.top}. Choose a folder outside it.")
    with suppress(OSError):
        store.root.mkdir(parents=True)
    if not store.root.is_dir():
        raise VaultError(f"{store.root} cannot be made a folder. Choose another path.")
    make_repository(git)
    # Notes that are here already are committed before the vault's own .gitignore arrives.
    add_lines(git.folder / "info/exclude", IGNORED)
    add_origin(git, url)


def _is_empty_clone(store: Store) -> bool:
    git = store.git
    try:
        return git.is_own and not git.head() and has_fetched(git)
    except GitError:  # `init` says what is wrong with git
        return False


def _how(was_there: bool, is_there: bool) -> str:
    if was_there and is_there:
        return "changed"
    return "new" if is_there else "deleted"


def _up_to_dot(path: str) -> str:
    """A path up to its last part that starts with a dot. So a dot folder is named once, for all that is in it."""
    start = f"/{path}".rindex("/.")
    return path[:start] + path[start:].partition("/")[0]
