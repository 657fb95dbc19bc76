"""The lines of a note's body, told apart as fences, properties, gaps, prose and code, however loosely typed."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

# A run of dashes or like signs, with or without a property on its line; a brace; or the opening of a comment.
FENCE = r"(?:[-–—−+*_=.;] ?){2,}+(?:yaml|toml|json)?$|[-+]{3,} ?(?=\w+ ?[:=])|[-–—]$|[{}],?|<!--|%%"
_NAME = r"""[*_"'“‘]{0,2}(?P<name>\w[\w .-]{0,40}?)[*_"'”’]{0,2}"""
PROPERTY = rf"(?:[-*+] +|#\+)?{_NAME}\s*(?P<sign>::|[:=])(?:\*\*)?(?P<value>.*)"
_CODE_FENCE = r"[ \t>]*(`{3,}(?!.*`)|~{3,})"
_CLOSING_FENCE = r"(?:-->|%%|-{2,}|\+{3}|\})$"
_BEFORE_NEXT_PROPERTY = r"""[,{]\s*(?=["']?\w+["']?\s*[:=])"""


class Kind(Enum):
    FENCE = auto()
    PROPERTY = auto()
    GAP = auto()  # an empty line or a heading
    PROSE = auto()
    CODE = auto()


class Line(NamedTuple):
    kind: Kind
    text: str
    number: int


def classified(lines: list[str], first_number: int) -> Iterator[Line]:
    """Each line with its kind. One that holds a fence and properties comes as several."""
    code_fence = ""
    is_in_list = False
    has_prose = False
    last = Kind.GAP
    for number, line in enumerate(lines, first_number):
        text = line.strip()
        is_indented = line.startswith(("    ", "\t"))
        if text and not is_indented:
            is_item = bool(re.match(r"[-*+] |\d+\. ", text))
            is_in_list = is_item or (is_in_list and line.startswith(" "))
        may_be_indented_code = has_prose and not is_in_list and last not in (Kind.FENCE, Kind.PROPERTY)
        found = [Line(Kind.CODE, text, number)]
        if code_fence:
            if text.lstrip("> ").startswith(code_fence):
                code_fence = ""
        elif opening := re.match(_CODE_FENCE, line.replace("- ```", "```")):
            code_fence = opening[1]
        elif not (text and is_indented and may_be_indented_code):
            continues = last is Kind.PROPERTY and line.startswith((" ", "\t", "- ", "]", "["))
            found = _outside_code(text, number, continues=continues)
        last = found[-1].kind
        if last in (Kind.PROSE, Kind.CODE) or text.startswith("#") or text.endswith(":"):
            has_prose = True
        yield from found


def _outside_code(text: str, number: int, *, continues: bool) -> list[Line]:
    """With `continues`, the line goes on with the value of the property above."""
    if fence := re.match(FENCE, text):
        return _fence_line(fence[0], text[fence.end() :], number)
    if not text or re.match(r"#+(?: |$)", text):
        return [Line(Kind.GAP, text, number)]
    found = re.match(PROPERTY, text)
    if continues or (found and found["name"].count(" ") < 2):
        return [Line(Kind.PROPERTY, text, number)]
    return [Line(Kind.PROSE, text, number)]


def _fence_line(fence: str, rest: str, number: int) -> list[Line]:
    """A fence and what shares its line, as in `{"title": "Plan", "private": true}`."""
    found = [Line(Kind.FENCE, fence, number)]
    inner = re.sub(_CLOSING_FENCE, "", rest).strip()
    if inner:
        for part in re.split(_BEFORE_NEXT_PROPERTY, inner):
            kind = Kind.PROPERTY if re.match(PROPERTY, part) else Kind.PROSE
            found.append(Line(kind, part, number))
    if inner != rest.strip():
        found.append(Line(Kind.FENCE, "", number))
    return found
