"""What is taken from a note reaches nobody that the note does not reach."""

from contextlib import suppress

from vaultmem.errors import VaultError
from vaultmem.memory import evidence
from vaultmem.memory.access import Viewer
from vaultmem.memory.model import Memory, flag, scope_of
from vaultmem.memory.store import Store
from vaultmem.notes.note import Note
from vaultmem.notes.properties import NewValue
from vaultmem.notes.sources import note_link
from vaultmem.settings import Patterns


def following_source(
    store: Store, viewer: Viewer, properties: dict[str, NewValue], memory: Memory | None = None
) -> dict[str, NewValue]:
    """The properties to set on a new memory, or on `memory`, with the scope and privacy of their source."""
    source = properties.get("source")
    if memory is None and viewer.is_owner and isinstance(source, str):
        return properties | _reach_of(store, source)
    return properties


def _reach_of(store: Store, source: str) -> dict[str, NewValue]:
    if not (link := note_link(source)):
        return {}
    row = evidence.find_note(store, link)
    path = f"{link.target.removesuffix('.md')}.md" if row is None else store.snapshot.path(row)  # it may be excluded
    with suppress(VaultError):  # a source outside the vault is only text
        properties = Note(path, store.writer.read(path) or b"").properties
        is_private = flag(properties, "private") or Patterns(store.settings.private).match(path)
        reach: dict[str, NewValue] = {"scope": scope_of(properties), "private": is_private}
        return {key: value for key, value in reach.items() if value}
    return {}
