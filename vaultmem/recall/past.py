"""The notes as git knew them at an earlier time."""

from datetime import datetime

from vaultmem.arrays import Array
from vaultmem.errors import VaultError
from vaultmem.index.snapshot import Snapshot
from vaultmem.store.store import Store


def as_committed(store: Store, when: datetime) -> Snapshot:
    """The notes of the last commit up to a time. Only those that differ from today's are read."""
    from vaultmem.git.past import tree_at

    if not store.git.top:
        raise VaultError("known_at reads git's history, and this vault has none. Run `vaultmem init` first.")
    snapshot = store.snapshot
    commit, files, changed = tree_at(store.git, when)
    same = files - changed
    live_rows = snapshot.live.nonzero()[0].tolist()
    unchanged: Array = snapshot.live.copy()
    unchanged[snapshot.live] = [snapshot.path(row) in same for row in live_rows]
    paths = sorted(filter(store.index.would_index, changed))
    blobs = store.git.blobs([f"{commit}:./{path}" for path in paths])
    versions = {path: data for path, data in zip(paths, blobs, strict=True) if data}
    return store.index.with_versions(snapshot, unchanged, versions, when)
