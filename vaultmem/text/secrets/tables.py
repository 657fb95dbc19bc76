"""Secrets in the columns of a Markdown table, under a heading such as PIN."""

import re
from collections.abc import Iterator

from vaultmem.text.secrets.credentials import Finding
from vaultmem.text.secrets.folding import words
from vaultmem.text.secrets.labels import labels_in
from vaultmem.text.secrets.mentions import Mention, value_at
from vaultmem.text.secrets.vocabulary import FILLERS

_CELL = r"(?:^(?![ >]*\|)|(?<=\|))(?:\\\||[^|])*"


def is_table_rule(line: str) -> bool:
    """Whether this is the line of dashes under a table's header."""
    return "|" in line and "-" in line and not line.strip(" \t>|:-")


def column_findings(folded: str) -> Iterator[Finding]:
    """The values in each such column."""
    columns: dict[int, Mention] = {}
    previous = ""
    offset = 0
    for line in folded.split("\n"):
        if "|" not in line:
            columns = {}
        elif is_table_rule(line):
            columns = _secret_columns(previous)
        elif columns:
            for kind, start, end in _row_findings(line, columns):
                yield Finding(kind, offset + start, offset + end)
        previous = line
        offset += len(line) + 1


def _cells(line: str) -> list[re.Match[str]]:
    return list(re.finditer(_CELL, line))


def _secret_columns(header: str) -> dict[int, Mention]:
    columns = {}
    cells = _cells(header)
    for index, cell in enumerate(cells):
        heading = cell[0].strip()[:60]
        for label in labels_in(heading):
            if FILLERS.issuperset(words(heading[label.end :])):
                naming = heading[: label.start] or cells[0][0][:60]
                columns[index] = Mention(label, words(naming), [], ":")
    return columns


def _row_findings(line: str, columns: dict[int, Mention]) -> Iterator[Finding]:
    cells = _cells(line)
    for index, cell in enumerate(cells):
        if index not in columns:
            continue
        mention = columns[index]
        # The row says what a column of codes opens: | Front door | 4821 |
        mention = mention._replace(before=[*words(cells[0][0][:60]), *mention.before])
        padding = len(cell[0]) - len(cell[0].lstrip(" *"))
        if span := value_at(cell[0], padding, mention):
            yield Finding(mention.label.kind.value, cell.start() + span[0], cell.start() + span[1])
