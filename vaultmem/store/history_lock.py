"""The locks of sync and erasure. One of them runs at a time, and it keeps other writers out only in short steps."""

from collections.abc import Iterator
from contextlib import contextmanager

from vaultmem.errors import VaultError
from vaultmem.git import checkout
from vaultmem.git.commit import WITHOUT_LOCK, commit_paths, remove_own_locks
from vaultmem.git.message import compose
from vaultmem.git.user_commit import is_user_committing
from vaultmem.locks import locked
from vaultmem.notes.paths import own_folder
from vaultmem.store.store import Store


@contextmanager
def working_on_history(store: Store, verb: str) -> Iterator[None]:
    git = store.git
    if git.top and not git.is_own:
        raise VaultError(
            f"This vault lies inside the repository {git.top}, whose history is not vaultmem's to {verb}."
            " Use git there, or move the vault out."
        )
    try:
        with locked(own_folder(store.root, "local") / "history-lock"):
            yield
    except OSError as error:
        raise VaultError(f"Cannot {verb} ({error.strerror}). Check the disk and its permissions.") from error


@contextmanager
def alone(store: Store, verb: str) -> Iterator[None]:
    """Keeps other writers out, with our own writes committed and git at rest."""
    git = store.git
    with store.lock, store.writer.transaction():
        try:
            if git.is_own:
                _settle(store, verb)
            yield
        finally:
            store.is_outdated = True


def _settle(store: Store, verb: str) -> None:
    git = store.git
    remove_own_locks(git, WITHOUT_LOCK)
    if is_user_committing(git):
        raise VaultError(f"Cannot {verb}: a `git commit` is under way; finish or abort it.")
    if obstacle := git.obstacle():
        raise VaultError(f"Cannot {verb}: {obstacle}.")
    if unmerged := git.listing("ls-files", "--unmerged"):
        raise VaultError(f"Cannot {verb}: {min(unmerged)} has a conflict; resolve it.")
    checkout.recover(git)
    store.writer.commit()
    if paths := store.writer.pending_paths():
        commit_paths(git, sorted(paths), compose([verb], []), store.clock())  # says what stops git
