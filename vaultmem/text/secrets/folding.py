"""One spelling for the rules to match, character for character, so that offsets hold in the original."""

import re
import unicodedata

_PUNCTUATION = {"“”„«»「」『』": '"', "‘’": "'", "‐‑–—−": "-", "、": ",", "。": ";", "\r\u200b\ufeff": " ", "ı": "i"}
_PLAIN_SIGNS = {sign: plain for signs, plain in _PUNCTUATION.items() for sign in signs}
# From here on lie the scripts that write no spaces between words, and Korean, which joins its particles to them.
UNSPACED = "\u2e80"
_OUTSIDE_ASCII = r"([^\0-\x7f].{0,40})"


class _Folds(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = _folded(chr(code))
        return self[code]


def _folded(character: str) -> str:
    if character in _PLAIN_SIGNS:
        return _PLAIN_SIGNS[character]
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
    # To translate is slow, and most of a text in a European language needs only `lower`.
    pieces = re.split(_OUTSIDE_ASCII, text)
    pieces[::2] = [piece.lower().replace("\r", " ") for piece in pieces[::2]]
    pieces[1::2] = [piece.translate(_FOLDS) for piece in pieces[1::2]]
    return "".join(pieces)


def words(text: str) -> list[str]:
    """The runs of letters in `text`."""
    return re.findall(r"[^\W\d_]+", text)


def word_set(listed: str) -> frozenset[str]:
    """The folded words of a list that spaces part."""
    return frozenset(fold(listed).split())


def clause_before(text: str, at: int) -> str:
    """Up to 80 characters that lead to `at` within one sentence."""
    before = text[max(0, at - 80) : at]
    for stop in ("\n", ". ", "! ", "? "):
        before = before.rpartition(stop)[2]
    return before
