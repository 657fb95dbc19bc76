"""Whether a memory came from the source that somebody names."""

from vaultmem.memory.model import Memory
from vaultmem.notes.links import name_of
from vaultmem.notes.sources import note_link


def comes_from(memory: Memory, source: str) -> bool:
    """Whether a source is this one, this note, or a note in this folder."""
    return any(is_source(own, source) for own in memory.sources)


def is_source(own: str, source: str) -> bool:
    link = note_link(own)
    in_folder = link and link.target.lower().startswith(f"{source.lower().strip('/')}/")
    return own == source or bool(link and (in_folder or name_of(link.target) == name_of(source)))
