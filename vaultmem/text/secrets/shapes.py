"""Secrets that need no name, since their shape or their check digits give them away."""

import re
from collections.abc import Callable, Iterator

from vaultmem.text.secrets.credentials import Finding
from vaultmem.text.secrets.folding import clause_before, words
from vaultmem.text.secrets.labels import Kind
from vaultmem.text.secrets.vocabulary import GRAMMAR, PUBLIC

# Not a part of a longer number, a decimal, a name or a link.
_OPENS = r"(?<![a-z\d_/.=#%+-])(?<!\d )"
_CLOSES = r"(?![a-z\d_]|[./-]\d)"
_CARD = r"\d{15,16}|\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}(?!\1\d{4}\b)|\d{6}\1\d{4,5})"
_ISSUERS = r"(?:4\d|5[0-8]|2[2-7]|35|6[0-7])\d{14}|3[47]\d{13}|3[068]\d{12}"
_EXPIRY_AND_CVV = r"[ ,;|]+(?:exp\w*\.?:? )?[01]\d ?/ ?(?:20)?\d\d(?:[ ,;|]+\d{3,4}\b)?"
_NAMES_OTHER_THINGS = PUBLIC | {"id", "seed", "nonce", "time"}


def _is_card(value: str) -> bool:
    digits = re.sub(r"\D", "", value)
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return bool(re.fullmatch(_ISSUERS, digits)) and (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _is_iban(value: str) -> bool:
    plain = value.replace(" ", "")
    if not 15 <= len(plain) <= 34 or sum(map(str.isdigit, plain)) < 10 or re.fullmatch(r"[a-f\d]{32}", plain):
        return False
    return int("".join(str(int(character, 36)) for character in plain[4:] + plain[:4])) % 97 == 1


def _is_chinese_id(value: str) -> bool:
    return sum(int(digit.replace("x", "10")) * 2**place for place, digit in enumerate(reversed(value))) % 11 == 1


def _is_spanish_id(value: str) -> bool:
    return "trwagmyfpdxbnjzsqvhlcke"[int(value[:8]) % 23] == value[-1]


_CHECKED: tuple[tuple[Kind, str, Callable[[str], bool]], ...] = (
    (Kind.CARD, _CARD, _is_card),
    (Kind.IDENTITY, r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dx]", _is_chinese_id),
    (Kind.IDENTITY, r"\d{8}-?[g-z]", _is_spanish_id),
    (Kind.IDENTITY, r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}", bool),  # United States
    (Kind.IDENTITY, r"\d{3}\.\d{3}\.\d{3}-\d\d", bool),  # Brazil
    (Kind.IDENTITY, r"[a-z]{6}\d\d[a-ehlmprst][0-7]\d[a-z]\d{3}[a-z]", bool),  # Italy
)


def shaped_findings(folded: str) -> Iterator[Finding]:
    """The kind, start and end of each."""
    if re.search(r"\d{4}[ -]?\d{4}|\d\d-\d\d-\d{4}|\.\d{3}-\d|\d[a-z]\d{3}[a-z]", folded):
        yield from _numbers(folded)
        yield from _ibans(folded)
    yield from _seed_lines(folded)


def _numbers(text: str) -> Iterator[Finding]:
    for kind, pattern, is_valid in _CHECKED:
        for found in re.finditer(rf"{_OPENS}(?:{pattern}){_CLOSES}", text):
            before = words(clause_before(text, found.start()))
            naming = [word for word in before if word not in ("is", "was", "number", "no", "nr")][-1:]
            if is_valid(found[0]) and _NAMES_OTHER_THINGS.isdisjoint(naming):
                rest = re.match(_EXPIRY_AND_CVV, text[found.end() : found.end() + 40])
                yield Finding(kind.value, found.start(), found.end() + (rest.end() if rest else 0))


def _ibans(text: str) -> Iterator[Finding]:
    for found in re.finditer(
        r"(?<![a-z\d_/.=-])(?=([a-z]{2}\d\d(?:[a-z\d]{11,30}|(?: [a-z\d]{1,4}){3,8}))(?![a-z\d]))", text
    ):
        value = found[1]
        while value and not _is_iban(value):  # short words may follow the last group
            value = value.rpartition(" ")[0]
        if value:
            yield Finding(Kind.ACCOUNT.value, found.start(), found.start() + len(value))


def _seed_lines(text: str) -> Iterator[Finding]:
    """A line, or its end after a colon or "is", of just 12 or 24 short words with hardly any grammar or plurals."""
    offset = 0
    for line in text.split("\n"):
        phrase = line.rpartition(": ")[2].rpartition(" is ")[2].strip(' .`">*-')
        if phrase.count(" ") in (11, 23) and _is_seed(phrase.split(" ")):
            start = offset + line.rindex(phrase)
            yield Finding(Kind.SEED.value, start, start + len(phrase))
        offset += len(line) + 1


def _is_seed(said: list[str]) -> bool:
    if not all(3 <= len(word) <= 8 and word.isascii() and word.isalpha() for word in said):
        return False
    if not {"the", "and", "for", "are", "with", "was"}.isdisjoint(said):
        return False
    return sum(word in GRAMMAR or bool(re.search(r"[^su]s$|..[^e]ed$", word)) for word in said) <= len(said) // 12
