"""Whom a note is for: whether it is private, and its scope."""

from typing import TYPE_CHECKING, NamedTuple

from vaultmem.memory.access import is_within
from vaultmem.memory.model import Memory, flag, scope_of
from vaultmem.notes.copies import is_sync_copy
from vaultmem.settings import Patterns

if TYPE_CHECKING:
    from vaultmem.notes.note import Note


class Audience(NamedTuple):
    """Only memories of the same audience repeat, merge with or contradict each other."""

    private: bool = False
    scope: str | None = None

    @classmethod
    def of(cls, memory: Memory) -> "Audience":
        return cls(memory.private, memory.scope)

    def within(self, other: "Audience") -> "Audience":
        """Those who are in both. Of two scopes that is the deeper one, and only the owner if they lie apart."""
        private = self.private or other.private
        if not other.scope or is_within(self.scope, other.scope):
            return Audience(private, self.scope)
        if not self.scope or is_within(other.scope, self.scope):
            return Audience(private, other.scope)
        return Audience(True, self.scope)


def audience_of(note: "Note", private_paths: Patterns) -> Audience:
    """That of any note. A conflict copy is private, since what it was copied from may have become so."""
    is_private = flag(note.properties, "private") or private_paths.match(note.path) or is_sync_copy(note.path)
    return Audience(is_private, scope_of(note.properties))
