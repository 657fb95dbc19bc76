"""What a front end needs to know of one note: whether it may be cited, how, and which memory it holds."""

from typing import NamedTuple

from vaultmem.errors import VaultError
from vaultmem.memory import copies
from vaultmem.memory.access import Viewer
from vaultmem.memory.model import Memory
from vaultmem.memory.reach import audience_at
from vaultmem.notes.links import file_title
from vaultmem.notes.note import Note
from vaultmem.notes.paths import inside
from vaultmem.notes.sources import link_to, note_link
from vaultmem.store.store import Store


class Citation(NamedTuple):
    """How to save words that were selected in a note."""

    source: str
    private: bool
    scope: str | None  # only if the draft has a scope that the saved note, and so the source, does not give


def require_citable(store: Store, viewer: Viewer, source: str) -> None:
    """Refuse a source that names a note which the viewer cannot see.

    A memory follows its source, so citing a hidden note would tell whether that exists and when it changes.
    """
    link = note_link(source.strip())
    if not link:
        return
    with store.lock:
        store.refresh()
        note = store.sources.find(link)
        if not note or not note.is_seen_by(viewer):
            raise VaultError(f"There is no note {link.target!r:.200} to cite. Give the path of a hit, or words.")


def cite_draft(store: Store, viewer: Viewer, path: str, draft: str) -> Citation:
    """The citation of a note that is open in an editor. `draft` is its text there, which may not be saved yet."""
    inside(store.root, path)
    with store.lock:
        store.refresh()
        saved = audience_at(store, path, viewer)
        drafted = store.describer.audience(Note(path, draft.encode(errors="replace")))
        audience = saved.within(drafted)
        has_namesake = len(store.sources.paths_named(file_title(path), viewer)) > 1
    # A link to a note at the top has no folder, so it could mean the namesake too.
    source = path if has_namesake and "/" not in path else link_to(path)
    scope = audience.scope if audience.scope != saved.scope else None
    return Citation(source, audience.private, scope)


def memory_at(store: Store, path: str) -> Memory | None:
    """The memory in a file, or None for an ordinary note. A copy is refused, since its id names the original."""
    with store.lock:
        store.refresh()
        if any(copy.memory.path == path for copy in copies.waiting(store)):
            raise VaultError(
                "This is a copy with the same id or words as another memory. Settle it in Review memories."
            )
        return store.catalogue.at_path(path)
