"""One version of a note, and what erasure needs to know of it."""

import re
from functools import lru_cache
from typing import NamedTuple

from vaultmem.git.writer import MOST_READ_BYTES
from vaultmem.memory.model import FOLDER, ID_PATTERN, layer_of, scope_of
from vaultmem.notes.note import Note
from vaultmem.notes.properties import as_list, as_text

MOST_BYTES = MOST_READ_BYTES  # a larger file is never read, and can only be erased whole


class Version(NamedTuple):
    path: str
    data: bytes

    @property
    def note(self) -> Note:
        return _parsed(self)

    @property
    def is_memory(self) -> bool:
        return self.mentions("layer") and bool(layer_of(self.note.properties))

    @property
    def is_our_memory(self) -> bool:
        return self.path.startswith(f"{FOLDER}/") and self.is_memory

    @property
    def is_chat(self) -> bool:
        """One that import or capture wrote."""
        return self.mentions("turns") and "turns" in self.note.properties

    @property
    def id(self) -> str | None:
        """A memory's id, if it is written down."""
        typed = as_text(self.note.properties.get("id")) if self.is_memory else None
        return typed if typed and re.fullmatch(ID_PATTERN, typed) else None

    @property
    def ids(self) -> set[str]:
        """Its own id, and those of the memories that were merged into it."""
        if not self.id:
            return set()
        return {self.id, *as_list(self.note.properties.get("merged"))}

    @property
    def scope(self) -> str | None:
        return scope_of(self.note.properties) if self.mentions("scope") else None

    @property
    def wordings(self) -> list[str]:
        """A memory's text, and what that was before a dream revised it."""
        return [self.note.words or self.note.title, *as_list(self.note.properties.get("original"))]

    def mentions(self, word: str) -> bool:
        """A quick look that spares parsing most notes. UTF-16 has a zero beside each letter."""
        return word.lower().encode() in self.data.replace(b"\0", b"").lower()


def is_note(path: str) -> bool:
    """Other programs keep Markdown of their own in dot folders and in node_modules."""
    is_hidden = "/." in f"/{path}" or "/node_modules/" in f"/{path}"
    return path.lower().endswith((".md", ".ipynb")) and not is_hidden


@lru_cache(20_000)
def _parsed(version: Version) -> Note:
    return Note(version.path, version.data)


def forget_parsed_notes() -> None:
    _parsed.cache_clear()
