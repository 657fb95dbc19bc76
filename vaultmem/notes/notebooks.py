"""The cells of a Jupyter notebook, and the passages in those that are Markdown."""

import json
import re
from typing import NamedTuple

from vaultmem.notes.passages import Heading, Passage, outline

_SOURCE = r'(?m)^[ \t]*"source": (?P<opens_list>\[$)?'


class Cell(NamedTuple):
    kind: str  # "markdown", "code" or "raw"
    source: str


def cells_in(text: str) -> list[Cell]:
    """None at all if the notebook is malformed."""
    try:
        return [Cell(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []


def notebook_outline(text: str) -> tuple[list[Passage], list[Heading]]:
    """The passages and headings. Lines are those of the JSON file, which holds one source line on each."""
    passages: list[Passage] = []
    headings: list[Heading] = []
    sources = re.finditer(_SOURCE, text)
    line = 1
    counted_to = 0
    for number, cell in enumerate(cells_in(text), 1):
        found = next(sources, None)
        if found:
            line += text.count("\n", counted_to, found.start())
            counted_to = found.start()
        if cell.kind != "markdown":
            continue
        is_spread = found and found["opens_list"]
        own_passages, own_headings = outline(cell.source, line + 1)
        headings += own_headings
        for passage in own_passages:
            passages.append(passage._replace(cell=number, line=passage.line if is_spread else line))
    return passages, headings
