"""A quick look at whether a text holds anything confidential, for indexing, which must ask that of every note.

One pass finds the places where a rule could apply, and the rules read only the text around those.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from vaultmem.text.secrets import find_confidential
from vaultmem.text.secrets.credentials import _NAMED, _TOKENS
from vaultmem.text.secrets.folding import UNSPACED, fold
from vaultmem.text.secrets.labels import _BY_WORD, _INSIDE
from vaultmem.text.secrets.sections import is_title, short_line_at, title_kind

# Of a card or identity number, and of a line that is a recovery phrase.
_SHAPES = (
    r"\d{4}[ -]?\d{4}|\d\d-\d\d-\d{4}|\.\d{3}-\d|\d[a-z]\d{3}[a-z]"
    r'|(?m:(?:^|: )[ .`">*-]*(?:[a-z]{3,8} ){11}(?:(?:[a-z]{3,8} ){12})?[a-z]{3,8}[ .`">*-]*$)'
)
_BEFORE, _AFTER = 150, 500  # characters around a cue that are enough to recognise its secret


def may_be_confidential(text: str) -> bool:
    """True wherever `find_confidential` finds something, and seldom otherwise."""
    return any(find_confidential(text[start:end]) for start, end in _stretches(text))


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of the text around each run of cues."""
    start = end = 0
    folded = fold(text)
    for cue in _cues().finditer(folded.encode(errors="replace").decode()):
        first, last = max(cue.start() - _BEFORE, 0), cue.end() + _AFTER
        if first > end:
            if end:
                yield start, end
            start = first
        if "|" in text[first:last]:  # a name may head a column, so the whole table goes with it
            start = min(start, text.rfind("\n", 0, first) + 1)
            gap = text.find("\n\n", last)
            last = gap if gap >= 0 else len(text)
        line = short_line_at(folded, cue.end() - 1)
        if line and is_title(folded, line) and title_kind(folded[line[0] : line[1]]):
            last = len(text)
        end = max(end, last)
        if end >= len(text):
            break
    if end:
        yield start, end


@cache
def _cues() -> Any:
    """RE2 tries all of its thousand choices in one pass."""
    import re2  # type: ignore[import-untyped, unused-ignore]

    def spelled(name: str) -> str:
        return "[-_ ]".join(map(re2.escape, re.split("[-_ ]", name)))

    credentials = "|".join(re2.escape(cue.lower()) for _, cues, _ in (*_TOKENS, *_NAMED) for cue in cues)
    whole = "|".join(spelled(name) for listed in _BY_WORD.values() for name, _ in listed)
    endings = "|".join(spelled(name) for name, _ in _INSIDE if name[-1] < UNSPACED)
    unspaced = "|".join(spelled(name) for name, _ in _INSIDE if name[-1] >= UNSPACED)
    names = f"(?:(?:^|[^a-z])(?:{whole})|{endings})(?:[^a-z]|$)|{unspaced}"
    options = re2.Options()
    options.max_mem = 64 << 20  # with less, it keeps dropping the states that it has built
    return re2.compile(f"private key|{credentials}|{_SHAPES}|{names}", options)
