"""A note's body cut into passages: paragraphs, runs of list items and chat turns, each with its place."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

MAX_CHARACTERS = 800
CUT = "…"
USER_ROLES = frozenset({"user", "human", "me", "you"})
ASSISTANT_ROLES = frozenset({"assistant", "ai", "chatgpt", "claude"})

_HEADING = re.compile(r"(#{1,6})[ \t\xa0]+(.*)")
_FENCE = re.compile(r"[ \t>]*(`{3,}(?!.*`)|~{3,})")
_SPEAKER = re.compile(r"(?:\*\*)?([^\W\d_][\w.'-]{0,20}(?: [A-Z][\w.'-]{0,20}){0,2})(?:\*\*)?:(?:\*\*)?(?:[ \xa0]|$)")
_PRIVATE_KEY = (
    r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]{0,20000}(?:-(?!----)[^-]{0,20000}){0,9}-----END [A-Z ]+-----"
)
# Where a long block is cut, best first.
_BREAKS = (("\n- ", "\n* "), ("\n",), (". ", "? ", "! ", "。"), (" ", "，"))
_LONGEST_HEADING = 300
_BLOB = re.compile(r"[A-Za-z0-9+/=]{200,}|^(?=\S*[a-z])(?=\S*[A-Z])(?=\S*\d)[A-Za-z0-9+/=]{60,}$")


class Passage(NamedTuple):
    text: str
    line: int
    heading: str = ""
    speaker: str = ""
    is_code: bool = False
    opens_turn: bool = False
    cell: int = 0

    @property
    def said(self) -> str:
        """The text without the speaker's name."""
        return without_speaker(self.text) if self.opens_turn else self.text


class Heading(NamedTuple):
    text: str
    level: int
    line: int


class _Kind(Enum):
    HEADING = auto()
    CODE = auto()
    PROSE = auto()


class _Block(NamedTuple):
    kind: _Kind
    line: int
    lines: list[str]


def without_speaker(turn: str) -> str:
    """A turn without its opening "Ana: "."""
    return _SPEAKER.sub("", turn, count=1)


def outline(body: str, first_line: int) -> tuple[list[Passage], list[Heading]]:
    """The passages and headings of `body`, which starts on line `first_line` of its file."""
    passages: list[Passage] = []
    headings: list[Heading] = []
    if "PRIVATE KEY-----" in body:  # cut up, it would no longer be recognised as a secret
        body = re.sub(_PRIVATE_KEY, lambda key: CUT + "\n" * key[0].count("\n"), body)
    blocks = list(_blocks(body.split("\n"), first_line))
    speakers = _speakers(blocks)
    heading = ""
    speaker = ""
    for at, block in enumerate(blocks):
        if block.kind is _Kind.HEADING:
            hashes, _, heading = " ".join(block.lines[0].split()).partition(" ")
            heading = heading[:_LONGEST_HEADING]
            headings.append(Heading(heading, len(hashes), block.line))
            # A heading is a passage of its own only where no other would carry its words.
            if _has_text_below(hashes, blocks, at) and len(block.lines[0]) <= _LONGEST_HEADING:
                continue
        is_code = block.kind is _Kind.CODE
        for offset, label, turn in _turns(block, speakers):
            speaker = label or speaker
            opens_turn = bool(label)
            for below, text in _pieces("\n".join(turn)):
                passages.append(Passage(text, block.line + offset + below, heading, speaker, is_code, opens_turn))
                opens_turn = False
    return passages, headings


def _has_text_below(hashes: str, blocks: list[_Block], at: int) -> bool:
    """Whether text or a subheading follows the heading at this index."""
    if at + 1 == len(blocks):
        return False
    following = blocks[at + 1]
    return following.kind is not _Kind.HEADING or following.lines[0].startswith(f"{hashes}#")


def _blocks(lines: list[str], first_line: int) -> Iterator[_Block]:
    """Each heading, fenced piece of code and paragraph."""
    run: list[str] = []
    fence = ""
    past_the_end = first_line + len(lines)
    for number, line in enumerate([*lines, ""], first_line):
        if len(line) >= 60 and _may_hold_blob(line):
            line = _BLOB.sub(CUT, line)
        if fence:
            run.append(line)
            if _closes(line, fence) or number == past_the_end:
                yield _Block(_Kind.CODE, number + 1 - len(run), run)
                run = []
                fence = ""
            continue
        opening = _FENCE.match(line) if "```" in line or "~~~" in line else None
        is_heading = line.startswith("#") and _HEADING.match(line)
        if not (opening or is_heading) and line.strip(" \t\xa0-*_=>" + CUT):
            run.append(line)
            continue
        if run:
            yield _Block(_Kind.PROSE, number - len(run), run)
        run = []
        if opening:
            run.append(line)
            fence = opening[1]
        elif is_heading:
            yield _Block(_Kind.HEADING, number, [line])


def _closes(line: str, fence: str) -> bool:
    bare = line.strip(" \t>")
    return bare.startswith(fence) and not bare.strip(" \t>" + fence[0])


def _may_hold_blob(line: str) -> bool:
    """Whether it has a long run without a space. One of 200 characters covers one of these strides whole."""
    return " " not in line or any(" " not in line[at : at + 100] for at in range(0, len(line) - 99, 100))


def _speakers(blocks: list[_Block]) -> set[str]:
    """The labels such as "Ana:" that name speakers: those that are chat roles, or that take turns."""
    lines = []
    for block in blocks:
        if block.kind is _Kind.PROSE:
            lines += block.lines
    matches = [_SPEAKER.match(line) for line in lines if ":" in line[:66]]
    found = [match[1] for match in matches if match]
    if not found:
        return set()
    labels = Counter(found)
    if any(label.lower() in ("user", "human", "assistant") for label in labels):
        return {label for label in labels if label.lower() in USER_ROLES | ASSISTANT_ROLES}
    takes_turns = len(labels) > 1 and max(labels.values()) > 1 and labels.total() * 3 >= len(lines)
    return set(labels) if takes_turns else set()


def _turns(block: _Block, speakers: set[str]) -> list[tuple[int, str, list[str]]]:
    """A block cut where a speaker starts, as (offset, speaker or "", lines)."""
    if not speakers or block.kind is not _Kind.PROSE:
        return [(0, "", block.lines)]
    turns = []
    start = 0
    label = ""
    for at, line in enumerate(block.lines):
        match = _SPEAKER.match(line)
        if not match or match[1] not in speakers:
            continue
        if at:
            turns.append((start, label, block.lines[start:at]))
        start = at
        label = match[1]
    turns.append((start, label, block.lines[start:]))
    return turns


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Even pieces of a long block as (lines below its first, text). `CUT` shows a cut inside a line."""
    text = text.rstrip()
    start = 0
    below = 0
    while start < len(text):
        end = _end_of_piece(text, start)
        piece = text[start:end]
        opening = CUT if start and text[start - 1] != "\n" else ""
        closing = CUT if end < len(text) and text[end - 1] != "\n" else ""
        if piece.strip():
            blank_lines = piece.count("\n", 0, len(piece) - len(piece.lstrip()))
            yield below + blank_lines, opening + piece.strip() + closing
        start = end
        below += piece.count("\n")


def _end_of_piece(text: str, start: int) -> int:
    left = len(text) - start
    if left <= MAX_CHARACTERS:
        return len(text)
    even_size = left // (left // MAX_CHARACTERS + 1)
    size = min(MAX_CHARACTERS, even_size + MAX_CHARACTERS // 8)
    for signs in _BREAKS:
        at = max(text.rfind(sign, start + size // 2, start + size) for sign in signs)
        if at >= 0:
            return at + 2 if text[at] in ".?!" else at + 1
    return start + size
