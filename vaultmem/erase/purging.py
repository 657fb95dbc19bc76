"""Dropping what this machine still holds of a history that was replaced."""

import shutil

from vaultmem.git import erasures, purge
from vaultmem.notes.paths import own_folder
from vaultmem.store.history_lock import alone
from vaultmem.store.store import Store


def drop_old_objects(store: Store, verb: str) -> None:
    git = store.git
    purge.mark_as_due(git)
    packed = purge.pack_history(git)
    with alone(store, verb):
        discard_own_copies(store)
        purge.purge(git, packed)
        erasures.mark_as_followed(git)
        purge.mark_as_done(git)


def discard_own_copies(store: Store) -> None:
    """The index, and what was kept for undo. Call with the vault's lock held."""
    store.configure()
    store.index.discard()
    local = store.writer.local
    for file in [*own_folder(store.root, "cache").iterdir(), local / "scratch", local / "steps"]:
        if file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        elif file.name not in ("lock", ".gitignore"):
            file.unlink(missing_ok=True)
