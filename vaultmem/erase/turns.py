"""The passages of kept chats that memories came from."""

import re
from collections import defaultdict

from vaultmem.chats.transcripts import passage_digest
from vaultmem.erase.survey import Survey
from vaultmem.erase.versions import Version
from vaultmem.erase.words import Span, as_text, encoded_like, masked
from vaultmem.memory.turns import TurnId, scope_digest
from vaultmem.notes.passages import CUT, Passage

Marks = dict[str, set[str]]  # the marks of passages and statements, by the mark of their chat's scope


def marks_in(memories: list[Version]) -> Marks:
    found: Marks = defaultdict(set)
    for memory in memories:
        turn = TurnId.of(memory.note.properties)
        for scope in turn.scopes(memory.scope) if turn else ():
            found[scope] |= set(turn.words)
    return dict(found)


def without_turns_of(survey: Survey, memories: list[Version]) -> dict[Version, bytes]:
    """Each version of a chat that holds such a passage, with the passage written over."""
    marks = marks_in(memories)
    going = set(memories)
    changed = {}
    for chat in survey.notes if marks else ():
        wanted = marks.get(scope_digest(chat.scope)) if chat.is_chat and chat not in going else None
        passages = [each for each in chat.note.passages if passage_digest(each) in wanted] if wanted else []
        if passages:
            text = as_text(chat.data)
            spans = [span for passage in passages for span in _spans_of(passage, text)]
            changed[chat] = encoded_like(chat.data, masked(text, spans))
    return {chat: data for chat, data in changed.items() if data != chat.data}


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
