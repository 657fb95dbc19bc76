"""The fenced block at the top of a note, YAML or TOML, as python-frontmatter recognises and splits it."""

import re
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from frontmatter.default_handlers import BaseHandler


class Syntax(Enum):
    """Each by the fence that opens it."""

    YAML = "---"
    TOML = "+++"


class Fenced(NamedTuple):
    """Lines count from 0."""

    head: str  # all between the fences, from the end of the first
    fence_line: int  # that on which `head` starts
    body_line: int


def top_block(text: str, syntax: Syntax) -> Fenced | None:
    """The block that `text` opens with, if it is in this syntax and is closed."""
    opening = text.lstrip()
    if not opening.startswith(syntax.value):
        return None  # most texts, which so do not pay for the import
    handler = _handler(syntax)
    if not handler.detect(opening):
        return None
    try:
        head, body = handler.split(opening)
    except ValueError:
        return None
    before_body = text[: len(text) - len(body)].rstrip()
    body_line = before_body.count("\n") + 1
    return Fenced(head, body_line - 1 - head.count("\n"), body_line)


def _handler(syntax: Syntax) -> "BaseHandler":
    from frontmatter.default_handlers import BaseHandler, YAMLHandler

    if syntax is Syntax.YAML:
        return YAMLHandler()
    # Its TOMLHandler exists only beside the `toml` package, which splitting does not need.
    return BaseHandler(fm_boundary=re.compile(r"^\+{3,}\s*$", re.MULTILINE))
