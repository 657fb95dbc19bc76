"""The words in a stretch of text that look like a secret of a given kind, wherever they stand in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vaultmem.text.secrets import numbers, values
from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.labels import Kind
from vaultmem.text.secrets.numbers import Span
from vaultmem.text.secrets.values import Claim

_TOKEN = r"""[^\s,;|()\[\]{}<>"'`\u2e80-\uffff]+"""
_DECORATION = "*_=~:.?-"
_LAST_WORD_OR_SIGN = r"""([^\W\d_]+(?:'s)?|[^\s*_=~"'`\[])[ \t*_=~"'`\[]*\Z"""
_LINK_OR_CODE = r"://|www\.|\w=\w|^[\w.-]*/|\.[a-z]{2,4}$|^\^|^#[a-z]|^v\d|^\d\d?:\d\d|^\d{4}-\d\d-\d\d"
_YEAR = r"(?:19|20)\d\d"


class Lookalike(NamedTuple):
    span: Span
    lead: str  # the word or sign before it on its line, if any


def lookalikes(folded: str, stretch: Span, kind: Kind) -> Iterator[Lookalike]:
    """Numbers and scrambled words, but no counts, dates, links, or names of things such as "room 1204"."""
    reached = 0
    for token in re.compile(_TOKEN).finditer(folded, *stretch):
        word = token[0].strip(_DECORATION)
        if token.start() < reached or word.isalpha() or len(word) < 3 or re.search(_LINK_OR_CODE, word):
            continue
        start = token.start() + token[0].index(word)
        lead = _lead(folded, start)
        if lead in known.PUBLIC or lead in known.NAMES_A_THING or lead in ("$", "€", "£"):
            continue
        span = _value_at(folded, start, kind)
        if not span or numbers.is_count(folded, span):
            continue
        if re.fullmatch(_YEAR, word) and lead.isalpha() and lead not in known.LEADS_TO_A_VALUE:
            continue
        reached = span[1]
        if kind is Kind.PASSWORD and not word.isdigit():
            span = span[0], min(span[1], token.end())
        yield Lookalike(span, lead)


def _lead(text: str, at: int) -> str:
    line = text[max(0, at - 30) : at].rpartition("\n")[2]
    found = re.search(_LAST_WORD_OR_SIGN, line)
    return found[1] if found else ""


def _value_at(text: str, at: int, kind: Kind) -> Span | None:
    if kind is Kind.PASSWORD:
        return values.password_at(text, at, Claim.NEARBY)
    if kind is Kind.ONE_TIME:
        return numbers.codes_at(text, at) or values.password_at(text, at, Claim.NEARBY)
    return numbers.number_at(text, at, kind)
