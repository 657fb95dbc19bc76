"""Whether the text at some place is a password, a recovery phrase or an answer. Each reader gives its span."""

import re
from enum import IntEnum
from itertools import takewhile

from vaultmem.text.secrets.folding import words
from vaultmem.text.secrets.labels import Kind
from vaultmem.text.secrets.numbers import DATE_OR_DECIMAL, Span, is_quantity, number_at
from vaultmem.text.secrets.vocabulary import AFTERWARDS, COMPOUNDS, DESCRIPTIONS, GRAMMAR, SERVICES, UNITS


class Claim(IntEnum):
    """How plainly a text says that a value follows. The plainer, the less the value itself must look like one."""

    NEARBY = 0  # password hunter2
    STATED = 1  # the password is sunflower
    OWNED = 2  # my password is sunflower


_LONGEST = 300
# A short Chinese word that neither asks nor describes, or a word in hiragana before です.
_OWN_SCRIPT = (
    r"(?:(?![什么麼多少啥哪谁怎的了吗嗎呢不没很太错錯对空个弱强旧新默随生手一])[^\W\0-\u4dff]){2,6}(?=[ ,;!]|$)"
    r"|(?!なん|どれ|どこ|これ|それ|ひみつ)[ぁ-ゖ]{3,12}(?=です(?!か))"
)
_PLACEHOLDER = r"example|placeholder|change_?-?me|redacted|dummy|your|xxx|\*\*\*|\.\.\."
_ITS_OWN_NAME = r"^(?:my|the|new|old)?_?(?:pass(?:word)?|pwd?)$"
_VARIABLE_OR_PATH = r"^(?:\$[({a-z_]+[^\d]*$|[<{}\[(%&:=>-]|[~.]{0,2}/|\w+://|[a-z]:\\)"
_EXPRESSION = r"^[\w.:]+(?:[(\[<]|=\w)|^[a-z_]+(?:[.]\w+)+$|^\W+$"
_STAND_IN = f"{_PLACEHOLDER}|{_ITS_OWN_NAME}|{_VARIABLE_OR_PATH}|{_EXPRESSION}"
_QUOTED = r"""(["'`])(?! )(.{3,100}?)(?<! )\1(?![a-z\d])"""
# An ordinal, a size, an algorithm, a mail address or an issue's number.
_KNOWN_FORM = r"\d{1,3}(?:\+|-[a-z\d]+$|st|nd|rd|th)|(?:sha|aes|rsa|utf)-?\d|[^@]+@[\w-]+\.[a-z.]+$|#\d+$"
_USER_AND_SEPARATOR = (
    r"""[`"]?(?P<user>[\w.@+-]{2,60})[`"*]*(?P<separator> / |/|:(?! )| and |, | und | en | et | y )\**"""
)
_BETWEEN_SEED_WORDS = r"(?:[ ,\t|]|\n(?! *\n)|- |\d\d?[.):]? ?){1,10}+"
_SEED_WORDS = rf"(?:1[.)] ?)?[a-z]{{3,9}}\b(?:{_BETWEEN_SEED_WORDS}[a-z]{{3,9}}\b(?!')){{2,24}}"
# A phrase of twelve words or more, as `seed_at` finds it, holds a match of this.
FULL_SEED_CUE = r"[a-z]{3}(?:[ ,\t|\n.):\d-]+[a-z]{3,9}){11}"
_ANSWER = r"""["'`]?(?P<answer>[^\W_](?:[^\n,;!?|"`*().:]|\.(?=\w)|(?<=\bst)\.){1,60}+)(?P<stop>.?)"""


def password_at(text: str, at: int, claim: Claim) -> Span | None:
    """A quoted, scrambled or plain password. The weaker the claim, the more it must look like one."""
    rest = text[at : at + _LONGEST].partition("\n")[0]
    if quoted := re.match(_QUOTED, rest):
        if not _is_quoted_password(quoted[2], claim):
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
    if not _is_scrambled(value):
        return _words_at(rest, at, claim)
    if is_quantity(value, ""):
        return None
    return at, at + len(value)


def _is_quoted_password(value: str, claim: Claim) -> bool:
    if re.search(_STAND_IN, value):
        return False
    return claim is Claim.OWNED or _is_passphrase(value.split(), claim) or _is_scrambled(value)


def _is_scrambled(value: str) -> bool:
    """Whether it has digits or signs in it as passwords do, and is no known name such as sha256."""
    if len(value) < 4 or " " in value or value in SERVICES:
        return False
    if re.fullmatch(DATE_OR_DECIMAL, value) or re.match(_KNOWN_FORM, value):
        return False
    is_path_or_link = re.search(r"[/=]\w*[/=.]|\]\(", value)
    return not is_path_or_link and bool(re.search(r"\d|[!@#$%^&*+]\w", value))


def _words_at(rest: str, at: int, claim: Claim) -> Span | None:
    """Plain words, if they end the clause and do not describe a password."""
    letters = r"[a-z\d_ß-ۿ]"
    run = re.match(rf"{letters}++(?:[ '-]{letters}++){{0,9}}", rest)
    if not run:
        return None
    after = rest[run.end() :]
    is_code = re.match(r"[(\[=/]|[.:]\w", after)
    is_next_label = claim is not Claim.OWNED and re.match(r"\**[:?]", after)
    if is_code or is_next_label:
        return None
    said = run[0].split()
    phrase = [said[0], *_until_clause_ends(said[1:])]
    if 1 < len(phrase) < len(said) and claim is not Claim.OWNED:
        return None
    if not _is_passphrase(phrase, claim):
        return None
    return at, at + len(" ".join(phrase))


def _until_clause_ends(said: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in AFTERWARDS, said))


def _is_passphrase(said: list[str], claim: Claim) -> bool:
    if claim is Claim.NEARBY or not said or not GRAMMAR.isdisjoint(said) or not UNITS.isdisjoint(said):
        return False
    describing = [word for word in said if _describes(word, claim)]
    if len(said) >= 4:
        return len(describing) <= 1 and (claim is Claim.OWNED or len(said) == 4)
    return not describing and (claim is Claim.OWNED or len(said) == 1)


def _describes(word: str, claim: Claim) -> bool:
    """Whether a word says something of a password, as "weak" and "expired" do."""
    last = word.rpartition("-")[2]
    if len(word) < 3 or last in DESCRIPTIONS or last in COMPOUNDS or last in SERVICES:
        return True
    if re.search(r"..[^e]ed$", word):
        return True
    if claim is Claim.OWNED:
        return False
    return bool(re.search(r"_|pass|pwd|secret|..(?:ing|ly|[ai]ble|ive|less|ous|tion)$", word))


def login_at(text: str, at: int) -> Span | None:
    """The password of a pair such as anna / hunter2."""
    pair = re.match(_USER_AND_SEPARATOR, text[at : at + 80])
    if not pair or pair["user"] in SERVICES or pair["user"] in GRAMMAR or pair["user"] in COMPOUNDS:
        return None
    is_spaced = pair["separator"] == " / "
    claim = Claim.STATED if is_spaced and pair["user"] not in DESCRIPTIONS else Claim.NEARBY
    span = password_at(text, at + pair.end(), claim)
    if not span:
        return None
    value = text[span[0] : span[1]]
    is_port = not is_spaced and value.isdigit()
    if is_port or re.search(r"[/.]\w", value):
        return None
    return span


def seed_at(text: str, at: int, *, fewest: int) -> Span | None:
    """Short words that make no sentence, perhaps numbered or one to a line."""
    run = re.match(_SEED_WORDS, text[at : at + 2 * _LONGEST])
    if not run:
        return None
    opening = words(run[0])[:12]
    is_full = len(opening) == 12
    if len(opening) < fewest or {"the", "and", "for", "are", "with"} & set(opening):
        return None
    if not is_full and any(_describes(word, Claim.OWNED) for word in opening[:2]):
        return None
    most_grammar = 2 if is_full else 0  # the standard list has a few, such as "about" and "this"
    if len([word for word in opening if word in GRAMMAR]) > most_grammar:
        return None
    return at, at + run.end()


def answer_at(text: str, at: int) -> Span | None:
    """The rest of the clause, unless it is a remark or the question itself."""
    found = re.match(_ANSWER, text[at : at + 80])
    if not found or found["stop"] in ("?", ":"):
        return None
    said = _until_clause_ends(found["answer"].removeprefix("the ").split())
    if not 0 < len(said) <= 4 or said[0] in GRAMMAR:
        return None
    if len(said[0]) > 2 and _describes(said[0], Claim.OWNED):
        return None
    last = said[-1].rstrip("'")
    start = at + found.start("answer")
    return start, start + found["answer"].index(last) + len(last)
