"""Which words of a note an erasure may write over. Dates, and all that gives the note its meaning to us, stay."""

import json
import re
from typing import Any

from vaultmem.erase.versions import Version
from vaultmem.erase.words import Span, Words, as_text, encoded_like, masked
from vaultmem.memory.properties import STEER_A_MEMORY, STEER_ANY_NOTE, TIMES
from vaultmem.notes.note import DATE_PROPERTIES
from vaultmem.text.dates import parse_moment

_DATE = r"""(?x)
    (?<!\d)
    (?: \d{4}([-/.])\d\d?\1\d\d? | \d\d?([-/.])\d\d?\2\d{4} )  # with the year first, or last
    (?: [T ]\d\d:\d\d[\d:.+Z-]* )?  # a time of day
    (?!\d)
"""
_DATE_KEYS = {*TIMES, *DATE_PROPERTIES, "modified", "updated"}
_OF_A_CHAT = {"aliases", "tags", "export", "turns"}
_KEY = r"""[ \t]*["']?([^\s:"'#-][^:"'\n]*)["']?[ \t]*:"""


def without_words(version: Version, words: Words) -> bytes:
    if version.path.lower().endswith(".ipynb"):
        return _notebook_without(version.data, words)
    text = as_text(version.data)
    fixed = _fixed_spans(version, text)
    dates = [match.span() for match in re.finditer(_DATE, text)]
    spans = []
    for span in words.spans(text):
        is_part_of_date = any(_overlap(span, date) and not _covers(span, date) for date in dates)
        if not is_part_of_date and not any(_overlap(span, each) for each in fixed):
            spans.append(span)
    # If the properties would then read otherwise, the words still go from the body.
    body_start = sum(map(len, _property_lines(version, text)))
    in_body = [(start, end) for start, end in spans if start >= body_start]
    for tried in (spans, in_body):
        cleaned = Version(version.path, encoded_like(version.data, masked(text, tried)))
        if _meaning(cleaned, version) == _meaning(version, version):
            return cleaned.data
    return version.data


def _property_lines(version: Version, text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)[: version.note.block.body_line]


def _fixed_spans(version: Version, text: str) -> list[Span]:
    """The fences, the names of properties, and the values of those that hold dates or steer vaultmem."""
    fixed_keys = _fixed_keys(version)
    spans = []
    start = 0
    is_fixed = False
    for line in _property_lines(version, text):
        item = re.match(r"[ \t]*- ", line)
        if item:  # a phrase does not run from one value of a list into the next
            spans.append((start, start + item.end()))
        key = re.match(_KEY, line)
        if key:
            is_fixed = key[1].strip().lower() in fixed_keys or _is_date(line[key.end() :], key[1])
            spans.append((start, start + key.end()))
        if is_fixed or not line.strip("\ufeff-+. \t\r\n"):
            spans.append((start, start + len(line)))
        start += len(line)
    return spans


def _fixed_keys(version: Version) -> set[str]:
    keys = set(STEER_ANY_NOTE)
    if version.is_memory:
        keys |= STEER_A_MEMORY
    if version.is_chat:
        keys |= _OF_A_CHAT
    return keys


def _is_date(value: str, key: str) -> bool:
    return key.strip().lower() in _DATE_KEYS and parse_moment(value.strip(" \t\r\n\"'")) is not None


def _meaning(version: Version, original: Version) -> object:
    """What must be the same after masking, however the note says it, or an erasure could uncover it."""
    properties = version.note.properties
    return [properties.get(key) for key in sorted(_fixed_keys(original))], bool(version.note.problem)


def _notebook_without(data: bytes, words: Words) -> bytes:
    """Only its Markdown cells are prose. Their lines are changed where they stand in the JSON."""
    text = as_text(data)
    try:
        cells = json.loads(text)["cells"]
        for line in _markdown_lines(cells):
            for spelled in {json.dumps(line), json.dumps(line, ensure_ascii=False)}:
                text = text.replace(spelled, masked(spelled, words.spans(spelled)))
        has_same_code = _code_cells(json.loads(text)["cells"]) == _code_cells(cells)
    except (ValueError, KeyError, TypeError, RecursionError):
        return data
    return encoded_like(data, text) if has_same_code else data


def _markdown_lines(cells: list[dict[str, Any]]) -> list[str]:
    lines = []
    for cell in cells:
        if cell["cell_type"] != "markdown":
            continue
        if isinstance(cell["source"], str):
            lines.append(cell["source"])
        else:
            lines += cell["source"]
    return lines


def _code_cells(cells: list[dict[str, object]]) -> list[dict[str, object]]:
    return [cell for cell in cells if cell["cell_type"] != "markdown"]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _covers(one: Span, other: Span) -> bool:
    return one[0] <= other[0] and other[1] <= one[1]
