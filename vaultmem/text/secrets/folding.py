"""One spelling for the rules to match, character for character, so that offsets hold in the original."""

import re
import unicodedata

_PUNCTUATION = {"“”„«»「」『』": '"', "‘’": "'", "‐‑–—−": "-", "、": ",", "。": ";", "\r\u200b\ufeff": " ", "ı": "i"}
_SMALL = {mark: plain for marks, plain in _PUNCTUATION.items() for mark in marks}
# From here on lie the scripts that write no spaces between words, and Korean, which joins its particles to them.
UNSPACED = "\u2e80"


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = _folded(chr(code))
        return self[code]


def _folded(character: str) -> str:
    if character in _SMALL:
        return _SMALL[character]
    if character.isdecimal():
        return str(int(character))
    if UNSPACED <= character < "\uff00" and not character.isspace():
        return character
    return unicodedata.normalize("NFKD", character)[0].lower()[0]


_FOLDS = _Folds()


def fold(text: str) -> str:
    """In lower case, without accents, and with ASCII for wide letters, other digits, curly quotes and dashes."""
    if text.isascii():
        return text.lower().replace("\r", " ")
    return text.translate(_FOLDS)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def word_set(listed: str) -> frozenset[str]:
    return frozenset(fold(listed).split())


def clause_before(text: str, at: int) -> str:
    """Up to 80 characters that lead to `at` within one sentence."""
    before = text[max(0, at - 80) : at]
    for stop in ("\n", ". ", "! ", "? "):
        before = before.rpartition(stop)[2]
    return before
