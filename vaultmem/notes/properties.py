"""A note's properties, read as they were typed and edited line by line."""

import json
import re
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from vaultmem.notes.blocks import Syntax, top_block

Value = str | list[str]
Properties = dict[str, Value]
NewValue = str | list[str] | bool | int | float | date | None

_LOOSE_PROPERTY = r"""(?m)^[ \t]*["']?([\w-]+)["']?[ \t]*:[ \t]*(?:\n[ \t-]+)?(\S.{0,500})"""
_PLAIN_SCALAR = r"[A-Za-z](?:[A-Za-z0-9 ./_-]*[A-Za-z0-9.])?"
_YAML_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


class Verbatim(str):
    """The whole lines of a property, key included, to be written as they are."""


class Block(NamedTuple):
    """The properties at the top of a note. Lines count from 0, and are all 0 where there is no block."""

    properties: Properties
    spans: dict[str, tuple[int, int]]
    first_line: int
    body_line: int
    problem: str | None = None


def read(text: str) -> Block:
    """The YAML block of a note. Keys are lower-cased. Values stay text, so `no` and `11:15` mean what they say."""
    no_block = Block({}, {}, 0, 0)
    fenced = top_block(text, Syntax.YAML)
    if not fenced:
        return no_block
    head = re.sub("[\xa0\x85\u2028\u2029]", " ", fenced.head)  # YAML would count the last three as line ends
    if head.strip() and ":" not in head:
        return no_block
    from vaultmem.notes import yaml_block

    first_line = fenced.fence_line + 1
    try:
        properties, spans = yaml_block.parse(head, fenced.fence_line)
    except yaml_block.NotAMappingError:
        if not all(re.match(r"[\w-]+:[^/]", line) for line in head.split("\n") if line.strip()):
            return no_block
        problem = "a space is missing after a property's colon"
    except yaml_block.InvalidError as error:
        if not _salvage(head) and not re.match(r"\s*[\w-]+:", head):
            return no_block
        problem = f"its properties are not valid YAML ({error})"
    else:
        return Block(properties, spans, first_line, fenced.body_line)
    return Block(_salvage(head), {}, first_line, fenced.body_line, problem)


def render(key: str, value: NewValue) -> str:
    """One property as one line that YAML 1.1 and 1.2 read alike."""
    if isinstance(value, Verbatim):
        return value
    return f"{key}: {_rendered_value(key, value)}"


def splice(lines: list[str], block: Block, changes: Mapping[str, NewValue], newline: str) -> list[str]:
    """The lines of a note with only the named properties set, or removed where the value is None."""
    added = []
    for key, value in changes.items():
        if key not in block.spans:
            added += _lines(key, value, newline)
    if not block.body_line and added:
        return [f"---{newline}", *added, f"---{newline}", *lines]
    edited = list(lines)
    closing_fence = block.body_line - 1
    edited[closing_fence:closing_fence] = added
    # From the bottom up, so that the spans above still hold.
    for key in sorted(changes.keys() & block.spans.keys(), key=lambda key: block.spans[key], reverse=True):
        start, end = block.spans[key]
        typed_key = lines[start].partition(":")[0]
        edited[start:end] = _lines(typed_key, changes[key], newline)
    return edited


def as_list(value: Value | None) -> list[str]:
    """The items of a property, be it one text, a list or absent."""
    if isinstance(value, str):
        return [value]
    return list(value or [])


def as_text(value: Value | None) -> str | None:
    """A property as one text, or None if it is empty."""
    return ", ".join(as_list(value)) or None


def _lines(key: str, value: NewValue, newline: str) -> list[str]:
    """What stands in the file for a property: nothing if its value is None."""
    if value is None:
        return []
    return [f"{render(key, value)}\n".replace("\n", newline)]


def _rendered_value(key: str, value: NewValue) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_scalar, value))}]"
    if isinstance(value, str):
        return _quoted(value) if key == "id" else _scalar(value)
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value)


def _salvage(head: str) -> Properties:
    """What can be read of a broken block, so that one typo does not make a private note public."""
    pairs = re.findall(_LOOSE_PROPERTY, head)
    return {key.lower(): value.partition(" #")[0].strip("\"' ") for key, value in pairs}


def _scalar(text: str) -> str:
    if re.fullmatch(_PLAIN_SCALAR, text) and text.lower() not in _YAML_WORDS:
        return text
    return _quoted(text)


def _quoted(text: str) -> str:
    return "".join(map(_escaped, json.dumps(text, ensure_ascii=False)))


def _escaped(character: str) -> str:
    if character.isprintable() or ord(character) > 0xFFFF:
        return character
    return f"\\u{ord(character):04x}"
