"""What is taken from a note reaches nobody that the note does not reach."""

from vaultmem.memory.access import Viewer, is_within
from vaultmem.memory.audience import Audience
from vaultmem.memory.model import Memory
from vaultmem.memory.protocols import MemoryStore
from vaultmem.notes.properties import NewValue, as_list


def following_source(
    store: MemoryStore, viewer: Viewer, properties: dict[str, NewValue], memory: Memory | None = None
) -> dict[str, NewValue]:
    """The properties to set on a new memory, or on `memory`, with the scope and privacy of their sources."""
    sources = properties.get("source")
    if not isinstance(sources, str | list):
        return properties
    scope = properties.get("scope", memory.scope if memory else None)
    given = Audience(False, str(scope) if scope else None)
    audience = given
    for source in as_list(sources):
        for path in store.sources.paths_meant_by(source, viewer):
            audience = audience.within(audience_at(store, path, viewer))
    followed = dict(properties)
    if audience.private:
        followed["private"] = True
    if audience.scope != given.scope:
        followed["scope"] = audience.scope
    return followed


def audience_at(store: MemoryStore, path: str, viewer: Viewer) -> Audience:
    """That of a file as it is now. One that cannot be read is taken to be private."""
    note = store.sources.note_at(path)
    if note is None:
        return Audience(private=True)
    audience = store.sources.audience_of(note)
    if "turns" in note.properties and is_within(audience.scope, viewer.scope):
        # Capture keeps a chat in its project, and decides for itself which of its facts stay there.
        return Audience(audience.private, viewer.scope)
    narrowed = store.sources.narrowed_audience(path)
    if narrowed:
        return audience.within(narrowed)
    return audience
