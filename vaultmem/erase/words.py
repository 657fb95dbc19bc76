"""Finding words, and writing over them with X byte for byte. Nothing moves, so erasures combine in any order."""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterable

SHORTEST = 3  # bytes
LETTER = r"[0-9A-Za-z\u00c0-\u0dff]"  # later scripts may leave no gaps between words
_GAP = r"(?:[\s_*>\[\]-]|%20|\\n){1,40}"
_START_OF_WORD = rf"(?:(?<!{LETTER})|(?<=\\[nrt])|(?<=%20))"  # also after an escaped line break or space
_QUOTES = "'’‘\"“”"
# A mask leaves the lines, the markup between the words, and what hides the text around it from agents.
_MARKUP = r"\[\[|\]\]|\*\*|(?<=\n)[ \t>]*[-*+] |(?<=\n)[ \t>]+"
_KEPT = rf"([\r\n]|{_MARKUP}|%%|<!--|-->|(?i:</?private>))"

Span = tuple[int, int]


class Words:
    """Finds whole words in any letter case, across line breaks, and as file names, links and JSON spell them."""

    def __init__(self, texts: Iterable[str], *, is_whole: bool = True) -> None:
        self._is_whole = is_whole
        self._cues: dict[str, str] = {}  # for each spelling, a word that a text must hold to be worth a search
        for text in filter(is_long_enough, texts):
            for spelling in _spellings(text.strip().rstrip(".!。").strip()):
                self._cues[spelling] = max(re.findall(r"[^\W_]*", spelling), key=len).casefold()

    def spans(self, text: str) -> list[Span]:
        folded = text.casefold()
        found: list[Span] = []
        for spelling, cue in self._cues.items():
            if cue in folded:
                found += [match.span() for match in _pattern(spelling, self._is_whole).finditer(text)]
        return sorted(found)

    def are_in(self, data: bytes) -> bool:
        return bool(self._cues and self.spans(as_text(data)))

    def masked(self, data: bytes) -> bytes:
        text = as_text(data)
        return encoded_like(data, masked(text, self.spans(text)))


def is_long_enough(text: str) -> bool:
    return len(text.strip(".!。 \t\r\nX").encode(errors="replace")) >= SHORTEST


def masked(text: str, spans: Iterable[Span]) -> str:
    pieces = []
    done = 0
    for start, end in sorted(spans):
        pieces.append(text[done:start])
        for at, part in enumerate(re.split(_KEPT, text[max(start, done) : end])):
            is_kept = at % 2 == 1
            pieces.append(part if is_kept else "X" * len(as_utf8(part)))
        done = max(done, end)
    return "".join(pieces) + text[done:]


def as_text(data: bytes) -> str:
    """Any bytes as text, from which `encoded_like` gives the same bytes back."""
    return data.decode(_encoding(data), "surrogateescape")


def as_utf8(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def encoded_like(data: bytes, text: str) -> bytes:
    return text.encode(_encoding(data), "surrogateescape")


def _spellings(text: str) -> set[str]:
    forms = {text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}
    return forms | {json.dumps(form)[1:-1] for form in forms}


def _pattern(text: str, is_whole: bool) -> re.Pattern[str]:
    pattern = _GAP.join(map(_with_any_quotes, text.split()))
    if is_whole and re.match(LETTER, text):
        pattern = _START_OF_WORD + pattern
    if is_whole and re.match(LETTER, text[-1]):
        pattern = rf"{pattern}(?!{LETTER})"
    return re.compile(pattern, re.IGNORECASE)


def _with_any_quotes(word: str) -> str:
    return "".join(f"[{_QUOTES}]" if character in _QUOTES else re.escape(character) for character in word)


def _encoding(data: bytes) -> str:
    wide = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2])
    if wide and data.decode(wide, "replace").encode(wide) == data:
        return wide
    return "utf-8"
