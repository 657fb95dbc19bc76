"""What is taken from a note reaches nobody that the note does not reach."""

import os
from collections.abc import Iterator

from vaultmem.errors import VaultError
from vaultmem.index.reading import MAX_NOTE_BYTES
from vaultmem.index.scan import ENDINGS
from vaultmem.memory.access import Viewer
from vaultmem.memory.audience import Audience, cited_paths, cited_rows
from vaultmem.memory.model import Memory
from vaultmem.notes.links import file_title, name_of
from vaultmem.notes.note import Note
from vaultmem.notes.properties import NewValue, as_list
from vaultmem.notes.sources import looks_like_note
from vaultmem.store.store import Store


def following_source(
    store: Store, viewer: Viewer, properties: dict[str, NewValue], memory: Memory | None = None
) -> dict[str, NewValue]:
    """The properties to set on a new memory, or on `memory`, with the scope and privacy of their sources."""
    sources = properties.get("source")
    if not isinstance(sources, str | list):
        return properties
    scope = properties.get("scope", memory.scope if memory else None)
    given = audience = Audience(False, str(scope) if scope else None)
    for source in as_list(sources):
        for path in _cited_notes(store, viewer, source):
            audience = audience.within(audience_at(store, path, viewer))
    followed = dict(properties)
    if audience.private:
        followed["private"] = True
    if audience.scope != given.scope:
        followed["scope"] = audience.scope
    return followed


def audience_at(store: Store, path: str, viewer: Viewer) -> Audience:
    """That of a file as it is now. One that cannot be read is taken to be private."""
    file = store.root / path
    try:
        if os.path.isfile(file) and os.path.getsize(file) > MAX_NOTE_BYTES:
            return Audience(private=True)
        data = store.writer.read(path) if os.path.isfile(file) else None
    except (OSError, VaultError):
        return Audience(private=True)
    note = Note(path, data or b"")
    audience = store.describer.audience(note)
    if "turns" in note.properties and viewer.scope and f"{audience.scope}/".startswith(f"{viewer.scope}/"):
        # Capture keeps a chat in its project, and decides for itself which of its facts stay there.
        return Audience(audience.private, viewer.scope)
    for row in store.snapshot.notes_with(f"path={path}").tolist():
        audience = audience.within(store.snapshot.narrowed.get(row, audience))
    return audience


def _cited_notes(store: Store, viewer: Viewer, source: str) -> list[str]:
    """The paths of all the notes that a source may mean."""
    is_path = looks_like_note(source)
    if viewer.agent and not is_path:
        return []  # an agent's "chat" is a word, even if a note has that title
    snapshot, paths = store.snapshot, cited_paths(store.root, source)
    rows = cited_rows(snapshot, paths)
    if viewer.agent:  # of namesakes, it means the one that it has read
        visible = viewer.visible(snapshot)
        rows = [row for row in rows if visible[row]] or rows
    found = [snapshot.path(row) for row in rows]
    unplaced = [path for path in paths if path not in found and f"{path}.md" not in found]
    if is_path:
        for path in unplaced:
            if "/" in path or path.lower().endswith(ENDINGS):
                found.append(path if path.lower().endswith(ENDINGS) else f"{path}.md")
    if is_path and unplaced and store.settings.exclude:
        found += _unindexed_namesakes(store, unplaced)
    return [path for path in found if not path.startswith("../")]


def _unindexed_namesakes(store: Store, paths: list[str]) -> Iterator[str]:
    """An excluded note can be private too."""
    names = {name_of(file_title(path)) for path in paths}
    indexed = store.index.found.stamps
    for folder, folders, files in os.walk(store.root):
        folders[:] = [name for name in folders if not name.startswith((".", "node_modules"))]
        start = os.path.relpath(folder, store.root).replace(os.sep, "/")
        for name in files:
            path = f"{start}/{name}".removeprefix("./")
            if path not in indexed and name.lower().endswith(ENDINGS) and name_of(file_title(name)) in names:
                yield path
