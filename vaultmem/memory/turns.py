"""Which chat turn a memory came from, as its `turn` property and the ledger tell it: in digests, never in words.

A digest is written as a letter and 16 hex digits. The letter says what it is the digest of:

    t  words: a statement, or a passage of the chat
    m  a moment at which the statement was said
    s  a scope in which the chat may be kept
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from vaultmem.memory import ledger
from vaultmem.notes.properties import Properties, as_list
from vaultmem.text.words import digest, plain

_WORDS = "t"
_MOMENT = "m"
_SCOPE = "s"
_HEX = "[0-9a-f]{16}"
_HIDDEN_PASSAGE = rf"{ledger.HIDE} (?P<passage>{_WORDS}{_HEX})(?: (?P<scope>{_SCOPE}{_HEX}))?"

NO_SCOPE = f"{_SCOPE}{0:016x}"


class TurnId:
    """The digests that name a turn. A memory that was said in several turns has those of all, in the order heard."""

    def __init__(self, digests: Iterable[str] = ()) -> None:
        self.digests = list(digests)

    @classmethod
    def of(cls, properties: Properties) -> "TurnId":
        """That of a memory. It is empty unless the memory came from a chat."""
        return cls(as_list(properties.get("turn")))

    @classmethod
    def new(cls, statement: str, other_words: list[str], moments: list[str], scopes: list[str]) -> "TurnId":
        return cls([statement, *other_words, *moments, *scopes])

    def __bool__(self) -> bool:
        return bool(self.digests)

    def __contains__(self, wanted: str) -> bool:
        return wanted in self.digests

    def as_property(self) -> list[str] | None:
        return list(self.digests) or None

    @property
    def statement(self) -> str:
        return self.digests[0]

    @property
    def passage(self) -> str | None:
        """The digest of the passage in which it was first heard."""
        return self.words[1] if len(self.words) > 1 else None

    @property
    def words(self) -> list[str]:
        """The digests of its statements and passages, which are written alike."""
        return [each for each in self.digests if not each.startswith((_MOMENT, _SCOPE))]

    @property
    def moments(self) -> list[str]:
        return [each for each in self.digests if each.startswith(_MOMENT)]

    def has_moment(self, said: datetime, memory_scope: str | None) -> bool:
        """Whether it was said then. The speaker's scope is the memory's own, or one above it."""
        levels = (memory_scope or "").split("/")
        speakers = ["/".join(levels[:depth]) or None for depth in range(len(levels) + 1)]
        return any(moment_digest(said, speaker) in self for speaker in speakers)

    def scopes(self, memory_scope: str | None) -> list[str]:
        """The digests of the scopes whose chats it speaks of. If it names none, that is the memory's own."""
        named = [each for each in self.digests if re.fullmatch(_SCOPE + _HEX, each)]
        return named or [scope_digest(memory_scope)]

    def includes(self, other: "TurnId") -> bool:
        return set(other.digests) <= set(self.digests)

    def joined(self, other: "TurnId") -> "TurnId":
        return TurnId(dict.fromkeys(self.digests + other.digests))

    def hiding_entries(self, memory_scope: str | None) -> list[str]:
        """The ledger's entries that keep this turn from being shown or captured again."""
        scopes = self.scopes(memory_scope)
        hidden = [each for each in self.digests if each not in scopes]
        return [hiding_entry(each, scope) for each in hidden for scope in scopes]

    def erasure_entries(self) -> list[str]:
        """The ledger's entries that keep it from being captured again, and tell nothing of its words."""
        return [ledger.erased(moment) for moment in self.moments]


def words_digest(number: int) -> str:
    """How the index's digest of a passage is written."""
    return f"{_WORDS}{number:016x}"


def statement_digest(statement: str, scope: str | None) -> str:
    """This knows a statement again however its memory is reworded."""
    return words_digest(digest(f"{scope} {plain(statement)}"))


def moment_digest(said: datetime, scope: str | None) -> str:
    """Who spoke, and when."""
    number = digest(f"{scope} {int(said.timestamp())}")
    return f"{_MOMENT}{number:016x}"


def scope_digest(scope: str | None) -> str:
    if not scope:
        return NO_SCOPE
    number = digest(f"\0scope={scope}")
    return f"{_SCOPE}{number:016x}"


def number_in(written: str) -> int:
    return int(written[1:], 16)


def is_blank(written: str) -> bool:
    """Whether an erasure has put zeros in the place of a digest of words."""
    return not written.strip(f"{_WORDS}0")


def hiding_entry(hidden: str, scope: str) -> str:
    """Both are digests."""
    return f"{ledger.HIDE} {hidden} {scope}"


def scope_hidden_in(entry: str) -> str | None:
    """The digest of the scope in which an entry of the ledger hides something. None for any other entry."""
    fields = entry.split()
    if fields[:1] != [ledger.HIDE]:
        return None
    if len(fields) < 3:
        return NO_SCOPE
    return fields[2]


def is_hidden(entries: frozenset[str], wanted: str, scopes: Iterable[str]) -> bool:
    """Whether the ledger hides a digest in any of the scopes that have these digests."""
    return any(hiding_entry(wanted, scope) in entries for scope in scopes)


@lru_cache(4)
def hidden_passages(entries: frozenset[str]) -> dict[str, list[int]]:
    """The index's digests of the hidden passages, in order, by the digest of their scope."""
    found = defaultdict(list)
    for entry in sorted(entry for entry in entries if entry.startswith(ledger.HIDE)):
        match = re.fullmatch(_HIDDEN_PASSAGE, entry)
        if match:
            found[match["scope"] or NO_SCOPE].append(number_in(match["passage"]))
    return dict(found)
