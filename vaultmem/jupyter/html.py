"""Results as HTML. The template escapes everything that it is given."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader

from vaultmem import display
from vaultmem.display.terminal import why_facts
from vaultmem.errors import printable
from vaultmem.notes.links import as_read
from vaultmem.results import highlighted

MOST_ROWS = 50
_FENCED_BLOCK = r"^(?P<fence>`{3,})[^`\n]*\n(?P<block>.*?)(?:^(?P=fence)`*$\n*|\Z)"
_INLINE_CODE = r"`(?P<code>[^`\n]+)`"
_SUBSCRIPT = r"(?P<subscript>[a-z0-9_)]\[\[[^\[\]\n]*\]\])"  # such as frame[["a"]], which is no link
_LITERAL = f"(?ms){_FENCED_BLOCK}|{_INLINE_CODE}|{_SUBSCRIPT}"


def as_html(result: Any) -> str:
    """A result, or a list of like ones."""
    items = display.items_of(result)
    return render(type(items[0]).__name__, items[:MOST_ROWS], left_out=max(len(items) - MOST_ROWS, 0))


def render(macro: str, items: list[Any], left_out: int = 0) -> str:
    macros = _macros()
    return printable(str(macros.page(getattr(macros, macro), items, left_out)))


def pieces(text: str, terms: Iterable[str] = ()) -> Iterator[tuple[str, str | None]]:
    """`text` in pieces, each with the tag that it belongs in. Links become their labels."""
    start = 0
    for literal in re.finditer(_LITERAL, text):
        prose = as_read(text[start : literal.start()])
        if literal["block"]:
            yield from _prose_pieces(prose.rstrip("\n"), terms)
            yield literal["block"], "pre"
        else:
            yield from _prose_pieces(prose, terms)
        if literal["code"]:
            yield literal["code"], "code"
        if literal["subscript"]:
            yield literal["subscript"], None
        start = literal.end()
    yield from _prose_pieces(as_read(text[start:]), terms)


def _prose_pieces(prose: str, terms: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    for piece, is_searched in highlighted(prose, terms):
        tag = "mark" if is_searched else None
        yield piece, tag


@cache
def _macros() -> Any:
    from vaultmem.jupyter import layout

    environment = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["day"] = lambda time: time.date().isoformat()
    helpers = {"pieces": pieces, "display": display, "layout": layout, "why_facts": why_facts}
    return environment.get_template("results.html").make_module(helpers)
