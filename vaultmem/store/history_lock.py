"""The locks of sync and erasure. One of them runs at a time, and it keeps other writers out only in short steps."""

from collections.abc import Iterator
from contextlib import contextmanager

from vaultmem.errors import VaultError
from vaultmem.git.history_writer import HistoryWriter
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
        with locked(own_folder(store.root, "local") / "history-lock"), git.objects.kept_open():
            yield
    except OSError as error:
        raise VaultError(f"Cannot {verb} ({error.strerror}). Check the disk and its permissions.") from error


@contextmanager
def alone(store: Store, verb: str) -> Iterator[HistoryWriter]:
    """Keeps other writers out, with our own writes committed and git at rest."""
    with store.lock:
        try:
            with store.writer.history(verb) as history:
                yield history
        finally:
            store.is_outdated = True
