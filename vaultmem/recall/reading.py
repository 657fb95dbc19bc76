"""Reading on from a hit: the passages around a line of a note."""

import numpy as np

from vaultmem.errors import VaultError
from vaultmem.memory.access import Viewer
from vaultmem.notes.paths import inside
from vaultmem.recall.hits import Hit, View
from vaultmem.store import keys
from vaultmem.store.store import Store

MOST_READ = 50  # passages


def read_around(store: Store, viewer: Viewer, path: str, line: int, before: int, after: int) -> list[Hit]:
    """The passage at a line, with its neighbours."""
    inside(store.root, path)
    view = View(store, viewer)
    snapshot = view.snapshot
    notes = snapshot.notes_with(keys.path(path))
    if not view.notes[notes].any():
        raise VaultError(f"There is no note {path!r:.200} to read. Give the path of a hit.")
    note = notes[0]
    rows = np.arange(snapshot.first_passage[note], snapshot.first_passage[note + 1])
    rows = rows[view.passages[rows]]
    if not len(rows):
        return []
    # A long line is cut into several passages, which all start on it.
    lines = snapshot["passage.line"][rows]
    after_line = max(int(lines.searchsorted(line, "right")), 1)
    first_on_line = int(lines.searchsorted(lines[after_line - 1]))
    start = max(first_on_line - max(before, 0), 0)
    end = after_line + max(after, 0)
    return [view.hit(row) for row in rows[start:end][:MOST_READ].tolist()]
