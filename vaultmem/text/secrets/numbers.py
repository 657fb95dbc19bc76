"""Whether the text at some place is a number or code of a given kind. Each reader returns its span, or None."""

import re

from vaultmem.text.secrets.folding import words
from vaultmem.text.secrets.labels import Kind
from vaultmem.text.secrets.vocabulary import NO_PLURALS, UNITS

Span = tuple[int, int]

_LONGEST = 300  # characters
_DIGITS = {
    Kind.PIN: range(4, 13),
    Kind.CODE: range(3, 13),
    Kind.ONE_TIME: range(4, 65),
    Kind.CVV: range(3, 5),
    Kind.CARD: range(13, 20),
    Kind.ACCOUNT: range(6, 35),
    Kind.IDENTITY: range(6, 21),
}
_GROUP = r"[#*]?[a-z]{0,12}+-?\d[a-z\d]{0,40}+(?:[-./][a-z\d]{1,12}+){0,8}+"
_PREFIX = r"(?!is|to|on|in|at|of|no|nr|es|en|de)[a-z]{2} (?=\d\d)"  # as in QQ 12 34 56 C
_NUMBER = rf"(?:{_PREFIX})?{_GROUP}(?: (?:[a-z]{{4}} )?(?=[a-z]{{0,2}}\d){_GROUP}){{0,9}}"
DATE_OR_DECIMAL = r"(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d|v?\d+\.\d+(?:\.\d)?"
_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_CODE_GROUPS = r"(?:[a-z\d]{4,6}-){3,8}[a-z\d]{4,6}\b"
_CODE = r"[a-z\d]{3,32}+(?:-[a-z\d]{3,8}+){0,8}(?![\w(]|\.\w)"
_MIXES_DIGITS_IN = r"\d[a-z]+\d|[a-z]\d+[a-z].*-|-.*\d[a-z]"
_BETWEEN_CODES = r"(?:\d\d?[.)] |and |\[ \]|[\s,;`*|-]){1,12}"
_SPELT_NUMBER = rf"{_DIGIT_WORD}(?:[ ,-]+{_DIGIT_WORD}){{2,20}}\b"
_NEXT_DIGIT = r"[a-z./-]*(?: (?:[a-z]{4} )?[a-z]{0,2})?\d"
# Whatever `number_at` finds holds a match of this.
NUMBER_CUE = rf"\d{_NEXT_DIGIT}{_NEXT_DIGIT}|{_SPELT_NUMBER}"


def may_hold_number(text: str) -> bool:
    """False if `number_at` would find nothing anywhere in `text`."""
    return bool(re.search(NUMBER_CUE, text))


def number_at(text: str, at: int, kind: Kind) -> Span | None:
    """Digits, perhaps in groups and with letters among them, and as many as this kind has."""
    rest = text[at : at + _LONGEST]
    if spelt := re.match(_SPELT_NUMBER, rest):
        return at, at + spelt.end()
    found = re.match(_NUMBER, rest)
    if not found or re.match(rf"(?:{DATE_OR_DECIMAL})(?![-./]?\d)", found[0]):
        return None
    value = found[0]
    after = rest[found.end() :]
    # A count may follow the number: 4821 2 times.
    while is_quantity(value, after) or _digits(value) >= _DIGITS[kind].stop:
        value, _, last = value.rpartition(" ")
        if not value:
            return None
        after = f" {last}"
    if not _fits(value, kind):
        return None
    end = at + len(value)
    if ending := re.match(r"#| [b-d](?![\w'])", after):
        end += ending.end()
    return at, end


def _fits(value: str, kind: Kind) -> bool:
    """Whether it has as many digits as this kind has, or makes up for them with letters."""
    digits = _digits(value)
    if kind in (Kind.CVV, Kind.CARD) and words(value):
        return False
    if digits in _DIGITS[kind]:
        return True
    if kind in (Kind.PIN, Kind.CODE, Kind.ONE_TIME):
        return digits >= 3 and len(value) >= 5
    return kind is Kind.IDENTITY and digits >= 3 and len(value) >= 9


def is_count(text: str, span: Span) -> bool:
    """Whether a number is followed by what it counts, as in "1200 photos"."""
    plural = re.match(r" ([a-z]{2,}[^\Wsui]s)\b", text[span[1] : span[1] + 30])
    return bool(plural and text[span[0] : span[1]].isdigit() and plural[1] not in NO_PLURALS)


def _digits(value: str) -> int:
    return len([character for character in value if character.isdigit()])


def is_quantity(value: str, after: str) -> bool:
    """Whether a unit or a currency ends the value, or stands in the text `after` it."""
    if re.match(r" ?[%€$£元円年]|[,:]\d\d|[_(]", after):
        return True
    unit = re.search(r"\d[- ]?([a-z]+)$", value) or re.match(r" ([a-z]+)", after)
    return bool(unit and unit[1] in UNITS)


def codes_at(text: str, at: int) -> Span | None:
    """One code or a list of them, on one line or on several."""
    end = at
    position = at
    for _ in range(20):
        span = _code_at(text, position)
        if not span:
            break
        end = span[1]
        gap = re.match(_BETWEEN_CODES, text[end : end + 40])
        if not gap:
            break
        position = end + gap.end()
    if end == at:
        return None
    return at, end


def _code_at(text: str, at: int) -> Span | None:
    if span := number_at(text, at, Kind.ONE_TIME):
        return span
    rest = text[at : at + 100]
    groups = re.match(_CODE_GROUPS, rest)
    if groups and len({len(group) for group in groups[0].split("-")}) == 1:
        return at, at + groups.end()
    code = re.match(_CODE, rest)
    if code and len(code[0]) >= 8 and re.search(_MIXES_DIGITS_IN, code[0]):
        return at, at + code.end()
    return None
