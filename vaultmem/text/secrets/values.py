"""Whether the text at some place is a value of a given kind. Each reader returns its span, or None."""

import re
from enum import IntEnum

from vaultmem.text.secrets.folding import words
from vaultmem.text.secrets.labels import Kind
from vaultmem.text.secrets.vocabulary import (
    AFTERWARDS,
    COMPOUNDS,
    DESCRIPTIONS,
    GRAMMAR,
    NO_PLURALS,
    SERVICES,
    UNITS,
)

Span = tuple[int, int]


class Claim(IntEnum):
    """How plainly a text says that a value follows. The plainer, the less the value itself must look like one."""

    NEARBY = 0  # password hunter2
    STATED = 1  # the password is sunflower
    OWNED = 2  # my password is sunflower


_LONGEST = 300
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
_DATE_OR_DECIMAL = r"(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d|v?\d+\.\d+(?:\.\d)?"
_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
# A short Chinese word that neither asks nor describes, or a word in hiragana before です.
_OWN_SCRIPT = (
    r"(?:(?![什么麼多少啥哪谁怎的了吗嗎呢不没很太错錯对空个弱强旧新默随生手一])[^\W\0-\u4dff]){2,6}(?=[ ,;!]|$)"
    r"|(?!なん|どれ|どこ|これ|それ|ひみつ)[ぁ-ゖ]{3,12}(?=です(?!か))"
)
_STAND_IN = (
    r"example|placeholder|change_?-?me|redacted|dummy|your|xxx|\*\*\*|\.\.\.|^(?:my|the|new|old)?_?(?:pass(?:word)?|pwd?)$"
    r"|^(?:\$[({a-z_]+[^\d]*$|[<{}\[(%&:=>-]|[~.]{0,2}/|\w+://|[a-z]:\\)|^[\w.:]+(?:[(\[<]|=\w)|^[a-z_]+(?:[.]\w+)+$|^\W+$"
)


def number_at(text: str, at: int, kind: Kind) -> Span | None:
    """Digits, perhaps in groups and with letters among them, and as many as this kind has."""
    rest = text[at : at + _LONGEST]
    if spelt := re.match(rf"{_DIGIT_WORD}(?:[ ,-]+{_DIGIT_WORD}){{2,20}}\b", rest):
        return at, at + spelt.end()
    found = re.match(_NUMBER, rest)
    if not found or re.match(rf"(?:{_DATE_OR_DECIMAL})(?![-./]?\d)", found[0]):
        return None
    value, after = found[0], rest[found.end() :]
    # A count may follow the number: 4821 2 times.
    while _is_quantity(value, after) or _digits(value) >= _DIGITS[kind].stop:
        value, _, last = value.rpartition(" ")
        if not value:
            return None
        after = f" {last}"
    is_mixed_code = kind in (Kind.PIN, Kind.CODE, Kind.ONE_TIME) and _digits(value) >= 3 and len(value) >= 5
    is_mixed_identity = kind is Kind.IDENTITY and _digits(value) >= 3 and len(value) >= 9
    if _digits(value) not in _DIGITS[kind] and not is_mixed_code and not is_mixed_identity:
        return None
    if kind in (Kind.CVV, Kind.CARD) and words(value):
        return None
    ending = re.match(r"#| [b-d](?![\w'])", after)
    return at, at + len(value) + (ending.end() if ending else 0)


def is_count(text: str, span: Span) -> bool:
    """Whether a number is followed by what it counts, as in "1200 photos"."""
    plural = re.match(r" ([a-z]{2,}[^\Wsui]s)\b", text[span[1] : span[1] + 30])
    return bool(plural and text[span[0] : span[1]].isdigit() and plural[1] not in NO_PLURALS)


def _digits(value: str) -> int:
    return sum(map(str.isdigit, value))


def _is_quantity(value: str, after: str) -> bool:
    if re.match(r" ?[%€$£元円年]|[,:]\d\d|[_(]", after):
        return True
    unit = re.search(r"\d[- ]?([a-z]+)$", value) or re.match(r" ([a-z]+)", after)
    return bool(unit and unit[1] in UNITS)


def codes_at(text: str, at: int) -> Span | None:
    """One code or a list of them, on one line or on several."""
    end = position = at
    for _ in range(20):
        code = re.match(r"[a-z\d]{3,32}+(?:-[a-z\d]{3,8}+){0,8}(?![\w(]|\.\w)", text[position : position + 100])
        span = number_at(text, position, Kind.ONE_TIME)
        grouped = re.match(r"(?:[a-z\d]{4,6}-){3,8}[a-z\d]{4,6}\b", text[position : position + 100])
        if not span and grouped and len(set(map(len, grouped[0].split("-")))) == 1:
            span = position, position + grouped.end()
        if not span and code and len(code[0]) >= 8 and re.search(r"\d[a-z]+\d|[a-z]\d+[a-z].*-|-.*\d[a-z]", code[0]):
            span = position, position + code.end()
        if not span:
            break
        end = span[1]
        gap = re.match(r"(?:\d\d?[.)] |and |\[ \]|[\s,;`*|-]){1,12}", text[end : end + 40])
        if not gap:
            break
        position = end + gap.end()
    return (at, end) if end > at else None


def password_at(text: str, at: int, claim: Claim) -> Span | None:
    rest = text[at : at + _LONGEST].partition("\n")[0]
    if quoted := re.match(r"""(["'`])(?! )(.{3,100}?)(?<! )\1(?![a-z\d])""", rest):
        value = quoted[2]
        is_prose = claim is not Claim.OWNED and not _is_passphrase(value.split(), claim)
        if re.search(_STAND_IN, value) or (is_prose and not is_scrambled(value)):
            return None
        return at + quoted.start(2), at + quoted.end(2)
    if claim is Claim.OWNED and (spelt := re.match(_OWN_SCRIPT, rest)):
        return at, at + spelt.end()
    token = re.match(r"[!-{}~ß-ۿ]*", rest)
    value = token[0].rstrip(".,;:)]}\"'`*?") if token else ""
    if claim is Claim.OWNED and rest.strip(" .!") == "password":
        return at, at + len(value)
    if len(value) < 3 or re.search(_STAND_IN, value):
        return None
    if value.isdigit():
        return number_at(text, at, Kind.ONE_TIME)
    if is_scrambled(value):
        return None if _is_quantity(value, "") else (at, at + len(value))
    return _words_at(rest, at, claim)


def is_scrambled(value: str) -> bool:
    """Whether it has digits or signs in it as passwords do, and is no known name such as sha256."""
    if len(value) < 4 or " " in value or value in SERVICES or re.fullmatch(_DATE_OR_DECIMAL, value):
        return False
    if re.match(r"\d{1,3}(?:\+|-[a-z\d]+$|st|nd|rd|th)|(?:sha|aes|rsa|utf)-?\d|[^@]+@[\w-]+\.[a-z.]+$|#\d+$", value):
        return False
    return bool(re.search(r"\d|[!@#$%^&*+]\w", value)) and not re.search(r"[/=]\w*[/=.]|\]\(", value)


def _words_at(rest: str, at: int, claim: Claim) -> Span | None:
    """Plain words are a password only if they end the clause and do not describe one."""
    letters = r"[a-z\d_ß-ۿ]"
    run = re.match(rf"{letters}++(?:[ '-]{letters}++){{0,9}}", rest)
    if not run or re.match(r"[(\[=/]|[.:]\w", rest[run.end() :]):
        return None
    if claim is not Claim.OWNED and re.match(r"\**[:?]", rest[run.end() :]):
        return None
    said = run[0].split()
    count = next((index for index, word in enumerate(said) if index and word in AFTERWARDS), len(said))
    if count < len(said) and claim is not Claim.OWNED and count > 1:
        return None
    if not _is_passphrase(said[:count], claim):
        return None
    return at, at + len(" ".join(said[:count]))


def _is_passphrase(said: list[str], claim: Claim) -> bool:
    if claim is Claim.NEARBY or not said or not GRAMMAR.isdisjoint(said) or not UNITS.isdisjoint(said):
        return False
    described = sum(_describes(word, claim) for word in said)
    if len(said) >= 4:
        return described <= 1 and (claim is Claim.OWNED or len(said) == 4)
    return not described and (claim is Claim.OWNED or len(said) == 1)


def _describes(word: str, claim: Claim) -> bool:
    last = word.rpartition("-")[2]
    if len(word) < 3 or any(last in known for known in (DESCRIPTIONS, COMPOUNDS, SERVICES)):
        return True
    if re.search(r"..[^e]ed$", word):
        return True
    return claim is not Claim.OWNED and bool(
        re.search(r"_|pass|pwd|secret|..(?:ing|ly|[ai]ble|ive|less|ous|tion)$", word)
    )


def login_at(text: str, at: int) -> Span | None:
    """The password of a pair such as anna / hunter2."""
    pair = re.match(
        r"""[`"]?([\w.@+-]{2,60})[`"*]*( / |/|:(?! )| and |, | und | en | et | y )\**""", text[at : at + 80]
    )
    if not pair or any(pair[1] in known for known in (SERVICES, GRAMMAR, COMPOUNDS)):
        return None
    start = at + pair.end()
    span = password_at(text, start, Claim.STATED if pair[2] == " / " and pair[1] not in DESCRIPTIONS else Claim.NEARBY)
    if not span or re.search(r"[/.]\w", text[span[0] : span[1]]):
        return None
    is_port = pair[2] != " / " and text[span[0] : span[1]].isdigit()
    return None if is_port else span


def seed_at(text: str, at: int, *, fewest: int) -> Span | None:
    """Short words that make no sentence, perhaps numbered or one to a line."""
    gap = r"(?:[ ,\t|]|\n(?! *\n)|- |\d\d?[.):]? ?){1,10}+"
    run = re.match(rf"(?:1[.)] ?)?[a-z]{{3,9}}\b(?:{gap}[a-z]{{3,9}}\b(?!')){{2,24}}", text[at : at + 2 * _LONGEST])
    if not run:
        return None
    opening = words(run[0])[:12]
    if len(opening) < fewest or (len(opening) < 12 and any(_describes(word, Claim.OWNED) for word in opening[:2])):
        return None
    allowed = 2 if len(opening) == 12 else 0  # the standard list has a few, such as "about" and "this"
    if sum(word in GRAMMAR for word in opening) > allowed or {"the", "and", "for", "are", "with"} & set(opening):
        return None
    return at, at + run.end()


def answer_at(text: str, at: int) -> Span | None:
    """The rest of the clause, unless it is a remark or the question itself."""
    found = re.match(r"""["'`]?([^\W_](?:[^\n,;!?|"`*().:]|\.(?=\w)|(?<=\bst)\.){1,60}+)(.?)""", text[at : at + 80])
    if not found or found[2] in ("?", ":"):
        return None
    said = found[1].removeprefix("the ").split()
    count = next((index for index, word in enumerate(said) if word in AFTERWARDS), len(said))
    if not 0 < count <= 4 or said[0] in GRAMMAR or (len(said[0]) > 2 and _describes(said[0], Claim.OWNED)):
        return None
    last = said[count - 1].rstrip("'")
    return at + found.start(1), at + found.start(1) + found[1].index(last) + len(last)
