"""The YAML of a note's properties, read from parser events: they carry lines, and can be bounded as they come."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

Values = dict[str, str | list[str]]
Spans = dict[str, tuple[int, int]]

MAX_CHARACTERS = 256_000
MAX_DEPTH = 20

_NULLS = {"", "~", "null", "Null", "NULL"}
_BARE_LINK = r"(?m)(?:^ *- |: +\[?|\], *)\[\[([^\[\]\n]+)\]\]"


class NotAMappingError(Exception):
    """What stands between the dashes is prose or a list."""


class InvalidError(Exception):
    """It is meant as properties, and the message says why it cannot be read."""


def parse(head: str, first_line: int) -> tuple[Values, Spans]:
    """Each property's value, and its first and end line, where `head` starts on `first_line`."""
    if len(head) > MAX_CHARACTERS:
        raise InvalidError(f"over {MAX_CHARACTERS:,} characters")
    try:
        values, spans = _Reader(head).read(first_line)
    except (yaml.YAMLError, ValueError) as error:
        cause = getattr(error, "problem", None) or str(error).split("\n")[0]
        raise InvalidError(cause) from error
    if "[[" in head:
        _restore_links(head, values)
    return values, spans


class _Reader:
    def __init__(self, head: str) -> None:
        self._head = head
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        self._events: Iterator[Any] = yaml.parse(head, Loader=loader)
        self._anchors: dict[str, list[str]] = {}
        self._aliased_characters = 0

    def read(self, first_line: int) -> tuple[Values, Spans]:
        values: Values = {}
        spans: Spans = {}
        self._enter_mapping()
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            if not isinstance(event, yaml.ScalarEvent):
                raise InvalidError("a property's name is not text")
            name: Any = event
            key = name.value.strip().lower()
            values[key], last_line = self._value(name.start_mark.line)
            spans[key] = (first_line + name.start_mark.line, first_line + last_line + 1)
        return values, spans

    def _enter_mapping(self) -> None:
        for event in self._events:
            if isinstance(event, yaml.MappingStartEvent):
                return
            if isinstance(event, yaml.NodeEvent):
                raise NotAMappingError

    def _value(self, last_line: int) -> tuple[str | list[str], int]:
        """The next value, with all that is nested in it as one flat list, and the line on which it ends."""
        texts: list[str] = []
        depth = 0
        previous = None
        while True:
            event = next(self._events)
            if self._is_placeholder(previous, event):
                raise InvalidError("a template placeholder is not quoted")
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            self._collect(event, texts)
            if depth >= MAX_DEPTH or self._aliased_characters > MAX_CHARACTERS:
                raise InvalidError(f"nested over {MAX_DEPTH} deep, or aliases give over {MAX_CHARACTERS:,} characters")
            last_line = _last_line(event, last_line)
            if depth == 0:
                value = "".join(texts) if isinstance(event, yaml.ScalarEvent) else texts
                return value, last_line
            previous = event

    def _is_placeholder(self, previous: Any, event: Any) -> bool:
        """Whether these are the two braces of `{{date}}`."""
        opens_twice = isinstance(event, yaml.MappingStartEvent) and isinstance(previous, yaml.CollectionStartEvent)
        if not opens_twice or previous.end_mark.index != event.start_mark.index:
            return False
        return self._head.startswith("{", previous.start_mark.index)

    def _collect(self, event: Any, texts: list[str]) -> None:
        """Add to `texts` what an event says."""
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InvalidError("a value starts with an unquoted *")
            aliased = self._anchors[event.anchor]
            self._aliased_characters += sum(len(text) + 1 for text in aliased)
            texts += aliased
            return
        is_scalar = isinstance(event, yaml.ScalarEvent)
        if is_scalar and (event.style or event.value not in _NULLS):
            texts.append(event.value.strip())
        if getattr(event, "anchor", None):
            self._anchors[event.anchor] = texts[-1:] if is_scalar else texts


def _last_line(event: Any, so_far: int) -> int:
    """The line that holds the event's last character, or `so_far` if it has none."""
    if event.end_mark.index <= event.start_mark.index:
        return so_far
    line: int = event.end_mark.line
    return line - 1 if event.end_mark.column == 0 else line


def _restore_links(head: str, values: Values) -> None:
    """YAML reads an unquoted [[Note]] as a list in a list; the person meant a link."""
    bare = set(re.findall(_BARE_LINK, head))
    for key, value in values.items():
        if isinstance(value, list):
            values[key] = [f"[[{item}]]" if item in bare else item for item in value]
