"""The passages of kept chats that memories came from."""

import re
from collections import defaultdict

from vaultmem.chats.transcripts import passage_digest
from vaultmem.erase.survey import Survey
from vaultmem.erase.versions import Version
from vaultmem.erase.words import Span, as_text, encoded_like, masked
from vaultmem.memory.turns import TurnId, scope_digest
from vaultmem.notes.passages import CUT, Passage


def digests_in(memories: list[Version]) -> dict[str, set[str]]:
    """The digests of the passages and statements that memories came from, by the digest of their chat's scope."""
    found: dict[str, set[str]] = defaultdict(set)
    for memory in memories:
        turn = TurnId.of(memory.note.properties)
        if not turn:
            continue
        for scope in turn.scopes(memory.scope):
            found[scope] |= set(turn.words)
    return dict(found)


def without_turns_of(survey: Survey, memories: list[Version]) -> dict[Version, bytes]:
    """Each version of a chat that holds such a passage, with the passage written over."""
    digests = digests_in(memories)
    if not digests:
        return {}
    going = set(memories)
    changed = {}
    for chat in survey.notes:
        if chat in going or not chat.is_chat:
            continue
        data = _without_passages(chat, digests.get(scope_digest(chat.scope), set()))
        if data != chat.data:
            changed[chat] = data
    return changed


def _without_passages(chat: Version, digests: set[str]) -> bytes:
    if not digests:
        return chat.data
    passages = [passage for passage in chat.note.passages if passage_digest(passage) in digests]
    if not passages:
        return chat.data
    text = as_text(chat.data)
    spans = [span for passage in passages for span in _spans_of(passage, text)]
    return encoded_like(chat.data, masked(text, spans))


def _spans_of(passage: Passage, text: str) -> list[Span]:
    """Where what was said stands in the file. The speaker's name stays, so that later turns keep theirs."""
    line_ends = [match.end() for match in re.finditer(r"\r\n|\r|\n", text)]
    position = [0, *line_ends][passage.line - 1]
    label = passage.text.removesuffix(passage.said).strip()
    if label and label in text[position:]:
        position = text.index(label, position) + len(label)
    spans = []
    for piece in re.split(f"[\n{CUT}]", passage.said):
        start = text.find(piece.strip(), position)
        if start >= 0 and not re.match(r"\s*(?:```|~~~)", piece):
            position = start + len(piece.strip())
            spans.append((start, position))
    return spans
