"""Where a note says that it is private, or gives its scope, in another way than as one well-formed property."""

import json
import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import Any, NamedTuple

from vaultmem.notes import properties
from vaultmem.notes.links import without_code
from vaultmem.notes.properties import Block, as_text

PRIVATE, SCOPE = "private", "scope"

_UNSET = {"", "~", "null", "[]", "{}"}
_NO = {"false", "no", "off", "0", "n"}
_YES = {"true", "ture", "yes", "y", "on", "1", "x", "✓", "✅", "ja", "oui", "si", "sí", "sim", "да", "是", "はい"}
_HINTS = ("priv", "scope", "ｐｒｉｖ", "ｓｃｏｐｅ", "p\0r\0", "s\0c\0", "pirvate", "prviate")
_KEY = r"(?:is[-_ ]?)?(?:priv[a-zé]{0,4}|pirvate|prviate)|scope|visibility|access"
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\ufffd\u200b\u200c\u200d\u200e\u200f\u2060"))
_FENCE = r"(?:[-–—−+*_=.;] ?){2,}+(?:yaml|toml|json)?$|[-+]{3,} ?(?=\w+ ?[:=])|[-–—]$|[{}],?|<!--|%%"
_CODE_FENCE = r"[ \t>]*(`{3,}(?!.*`)|~{3,})"
_PROPERTY = r"""(?:[-*+] +|#\+)?[*_"'“‘]{0,2}(\w[\w .-]{0,40}?)[*_"'”’]{0,2}\s*(::|[:=])(?:\*\*)?(.*)"""


class Mark(NamedTuple):
    key: str  # PRIVATE or SCOPE
    value: str
    line: int  # counted from 1; 0 where the mark is well placed, and needs no mending


class _Kind(Enum):
    FENCE = auto()
    PROPERTY = auto()
    GAP = auto()  # an empty line or a heading
    PROSE = auto()
    CODE = auto()


class _Line(NamedTuple):
    kind: _Kind
    text: str
    number: int


def stray_marks(text: str, block: Block, *, may_quote_block: bool = False) -> list[Mark]:
    """The marks that `block` does not hold. With `may_quote_block`, what looks like a second block is only text."""
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):
        return []
    lines = text.split("\n")
    is_sound = bool(block.body_line) and not block.problem
    start = block.body_line if is_sound else 0
    marks = list(_in_sound_block(lines, block)) if is_sound else []
    body = [_plain(line) for line in lines[start:]]
    if any(_may_hold_mark(line) for line in body):
        marks += _in_text(list(_classified(body, start + 1)), may_quote_block)
    return marks


def notebook_marks(text: str) -> list[Mark]:
    """A notebook has them in its metadata, in a cell's, or in a cell that is not code."""
    try:
        notebook = json.loads(text)
        cells = notebook["cells"]
        marks = [mark for part in (notebook, *cells) for mark in _in_metadata(part.get("metadata"))]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] != "code"]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return []  # none of its text is searched either
    for source in sources:
        source = source.replace("\r\n", "\n")
        block = properties.read(source)
        marks += _in_metadata({key: as_text(value) for key, value in block.properties.items()})
        marks += [mark._replace(line=0) for mark in stray_marks(source, block)]
    return marks


def _in_metadata(metadata: Any) -> Iterator[Mark]:
    for key, value in metadata.items() if isinstance(metadata, dict) else ():
        if key.lower() == "vaultmem":
            yield from _in_metadata(value)
        elif value is not None and (mark := _mark(key, str(value), 0, is_in_block=True)):
            yield mark


def _in_sound_block(lines: list[str], block: Block) -> Iterator[Mark]:
    """A key that is repeated, nested or misspelt, or that follows a closing `...`."""
    understood: set[int] = set()
    for key, (first, end) in block.spans.items():
        value = lines[first].partition(":")[2].strip()
        if key in (PRIVATE, SCOPE) or value.startswith(("|", ">", '"', "'")):
            understood.update(range(first, end))
    for at in range(block.first_line, block.body_line - 1):
        line = _plain(lines[at])
        if at in understood or not _may_hold_mark(line):
            continue
        for part in re.split("[{,}]", line) if "{" in line else [line]:
            if mark := _as_property(part.strip(), lines[at + 1], at + 1, is_in_block=True):
                yield mark


def _classified(lines: list[str], first_number: int) -> Iterator[_Line]:
    code_fence = ""
    is_in_list = has_prose = False
    last = _Kind.GAP
    for number, line in enumerate(lines, first_number):
        text = line.strip()
        is_indented = line.startswith(("    ", "\t"))
        opening = re.match(_CODE_FENCE, line.replace("- ```", "```"))
        if text and not is_indented:
            is_in_list = bool(re.match(r"[-*+] |\d+\. ", text)) or (is_in_list and line.startswith(" "))
        if code_fence:
            if text.lstrip("> ").startswith(code_fence):
                code_fence = ""
            found = [_Line(_Kind.CODE, text, number)]
        elif opening:
            code_fence = opening[1]
            found = [_Line(_Kind.CODE, text, number)]
        elif text and is_indented and has_prose and not is_in_list and last not in (_Kind.FENCE, _Kind.PROPERTY):
            found = [_Line(_Kind.CODE, text, number)]
        else:
            continues = last is _Kind.PROPERTY and line.startswith((" ", "\t", "- ", "]", "["))
            found = list(_parts(text, number, continues))
        last = found[-1].kind
        has_prose = has_prose or last in (_Kind.PROSE, _Kind.CODE) or text.startswith("#") or text.endswith(":")
        yield from found


def _parts(text: str, number: int, continues: bool) -> Iterator[_Line]:
    """One line, or several where a fence and properties share it, as in `{"title": "Plan", "private": true}`."""
    if fence := re.match(_FENCE, text):
        yield _Line(_Kind.FENCE, fence[0], number)
        inner = re.sub(r"(?:-->|%%|-{2,}|\+{3}|\})$", "", text[fence.end() :]).strip()
        for part in re.split(r"""[,{]\s*(?=["']?\w+["']?\s*[:=])""", inner) if inner else ():
            yield _Line(_Kind.PROPERTY if re.match(_PROPERTY, part) else _Kind.PROSE, part, number)
        if inner != text[fence.end() :].strip():
            yield _Line(_Kind.FENCE, "", number)
    elif not text or re.match(r"#+(?: |$)", text):
        yield _Line(_Kind.GAP, text, number)
    else:
        found = re.match(_PROPERTY, text)
        is_property = continues or (found and found[1].count(" ") < 2)
        yield _Line(_Kind.PROPERTY if is_property else _Kind.PROSE, text, number)


def _in_text(lines: list[_Line], may_quote_block: bool) -> Iterator[Mark]:
    for line in lines:
        if line.kind is not _Kind.CODE and "::" in line.text:
            yield from _inline_fields(line)
    filled = [line for line in lines if line.text or line.kind is _Kind.FENCE]
    prose_starts = next((line.number for line in lines if line.kind in (_Kind.PROSE, _Kind.CODE)), len(lines) + 2**31)
    opens_with_fence = filled[0].kind is _Kind.FENCE
    end, is_first = 0, True
    for is_run, group in groupby(lines, lambda line: line.kind in (_Kind.PROPERTY, _Kind.GAP)):
        run = list(group)
        start, end = end, end + len(run)
        if not (is_run and any(line.text for line in run)):
            continue
        before = lines[start - 1] if start else None
        after = lines[end] if end < len(lines) else None
        fences = [line for line in (before, after) if line and line.kind is _Kind.FENCE]
        is_top = run[0].number <= prose_starts
        is_tight = len(fences) == 2 and all(line.kind is _Kind.PROPERTY for line in run)
        is_block = is_tight or (is_top and is_first and opens_with_fence)
        # "Write this at the top:" makes an example of what follows.
        is_introduced = before is not None and (before.text.endswith(":") or run[0].kind is _Kind.PROPERTY)
        is_in_place = is_top or bool(fences) or (after is None and not is_introduced)
        is_first = False
        if is_in_place and not (may_quote_block and fences):
            yield from _in_run(run, is_block)


def _in_run(run: list[_Line], is_block: bool) -> Iterator[Mark]:
    for at, line in enumerate(run):
        if line.kind is not _Kind.PROPERTY or not _may_hold_mark(line.text):
            continue
        following = run[at + 1].text if at + 1 < len(run) else ""
        text = line.text
        if is_block:  # a line break may be missing before it
            text = re.sub(r"(?i)^.*\s(?=private: *true$)", "", text)
        if mark := _as_property(text, following, line.number, is_in_block=is_block):
            yield mark


def _inline_fields(line: _Line) -> Iterator[Mark]:
    """Logseq and Dataview write `key:: value` on a line of its own, or anywhere in brackets."""
    text = without_code(line.text).replace("**", "")
    alone = re.findall(rf"(?i)^(?:[-*+>] +|\d+\. |\[.\] )*({_KEY}) ?::(.*)", text)
    bracketed = re.findall(rf"(?i)[\[(]({_KEY}) ?::((?: |true)[^\])]*(?:\]\])?)[\])]", text)
    for key, value in alone + bracketed:
        if mark := _mark(key, value.strip(" []"), line.number, is_in_block=True):
            yield mark


def _as_property(text: str, following: str, number: int, *, is_in_block: bool) -> Mark | None:
    found = re.match(_PROPERTY, text) or re.fullmatch(r"(?i)(private)( )(true)", text)
    if not found or found[2] == "::":
        return None
    value = found[3].strip()
    if not value and is_in_block and ":" not in following and not re.match(_FENCE, following):
        value = following.strip().removeprefix("- ")
    return _mark(found[1], value, number, is_in_block=is_in_block)


def _mark(key: str, value: str, line: int, *, is_in_block: bool) -> Mark | None:
    """In a block any value counts, as in a property. Outside one, "Scope: the whole backend" is prose."""
    value = re.sub(r"\s#.*|-->$|%%$", "", value).strip(" \t,;\"'“”‘’*")
    word, name = value.lower().rstrip(".!"), key.lower()
    if word in _UNSET or not re.fullmatch(_KEY, name):
        return None
    if name == SCOPE:
        is_plain = key == SCOPE and " " not in value
        return Mark(SCOPE, value, line) if is_plain or is_in_block else None
    is_named = word == PRIVATE
    is_set = word in _YES or (is_in_block and name == PRIVATE and word not in _NO)
    return Mark(PRIVATE, "true", line) if is_named or (is_set and name not in ("visibility", "access")) else None


def _may_hold_mark(line: str) -> bool:
    lowered = line.lower()
    return any(hint in lowered for hint in _HINTS)


def _plain(line: str) -> str:
    """Without byte-order marks and other invisible signs, and with full-width signs as plain ones."""
    if line.isascii() and "\0" not in line:
        return line
    return unicodedata.normalize("NFKC", line.replace("ï»¿", "").translate(_INVISIBLE))
