"""Whether the words around a secret's name say that a given place holds its value."""

import re
from typing import NamedTuple

from vaultmem.text.secrets import values
from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.folding import UNSPACED, words
from vaultmem.text.secrets.labels import EVERYDAY_PASSWORDS, Kind, Label
from vaultmem.text.secrets.values import Claim, Span

_EVERYDAY_SEEDS = ("seed", "mnemonic", "12 words", "24 words", "wallet", "metamask", "ledger", "trezor")
_LOCKS = ("alarm", "lock", "padlock", "lockbox", "key safe", "safe", "keysafe", "keypad")
_OPENS_ITSELF = (
    "portkod",
    "unlock",
    "unlocks",
    "disarm",
    "disarmed",
    "门禁码",
    "门禁",
    "开门码",
    "解锁码",
    "解除コード",
    "解錠番号",
)
_LOOSE_LINKS = ("\n", "?", "-", "--")
_YEAR = r"(?:19|20)\d\d"
_WORD_AND_DIGITS = r"[a-z]{4,}\d{2,}|[a-z]{6,}\d"


class Mention(NamedTuple):
    """In "my old password for the bank is …": before [my, old], between [for, the, bank], link "is"."""

    label: Label
    before: list[str]
    between: list[str]
    link: str

    @property
    def is_about_the_secret(self) -> bool:
        """True of "password for the bank", and not of "password manager"."""
        return not self.between or self.between[0] in known.WHICH

    def has_near(self, listed: frozenset[str]) -> bool:
        return not listed.isdisjoint([*self.before[-3:], *self.between])


def value_at(text: str, at: int, mention: Mention) -> Span | None:
    label, _, between, link = mention
    if label.kind not in (Kind.CODE, Kind.ANSWER) and not known.COMPOUNDS.isdisjoint(between[:1]):
        return None
    unquoted = at + 1 if text.startswith(('"', "'", "`"), at) else at
    match label.kind:
        case Kind.PASSWORD:
            return _password(text, at, mention)
        case Kind.ANSWER:
            return _answer(text, at, mention)
        case Kind.LOGIN | Kind.SEED if between and not link:
            return None
        case Kind.LOGIN:
            return _login(text, at, mention)
        case Kind.SEED:
            is_plain = bool(link) and link not in _LOOSE_LINKS and label.name not in _EVERYDAY_SEEDS
            return values.seed_at(text, unquoted, fewest=3 if is_plain and mention.has_near(known.OWNERS) else 12)
    return _number(text, unquoted, mention)


def _line_at(text: str, at: int) -> str:
    return text[at : at + 200].partition("\n")[0]


def _password(text: str, at: int, mention: Mention) -> Span | None:
    label, _, between, link = mention
    if not mention.is_about_the_secret and between[-1] in known.PUBLIC:
        return None  # the password reset ticket
    is_plural_of_mine = label.name == "passwords" and mention.has_near(known.OWNERS)
    if label.name in EVERYDAY_PASSWORDS and not mention.has_near(known.ACCOUNTS) and not is_plural_of_mine:
        is_stated = (link in known.IS or link == ":") and mention.is_about_the_secret
        looks_chosen = re.match(_WORD_AND_DIGITS, _line_at(text, at))
        return values.password_at(text, at, Claim.NEARBY) if is_stated and looks_chosen else None
    if link in ("\n", "?") and len(_line_at(text, at).split()) != 1:
        return None
    if not link:
        return _unlinked_password(text, at, mention)
    if not mention.is_about_the_secret and len(between) > 2:
        return None
    return values.password_at(text, at, _claim(text, at, mention))


def _claim(text: str, at: int, mention: Mention) -> Claim:
    label, _, between, link = mention
    if not mention.is_about_the_secret and link != ":":
        return Claim.NEARBY
    is_owned = mention.has_near(known.OWNERS) or mention.has_near(known.NETWORKS) or label.name.startswith("wi")
    if is_owned or re.search("我|私の|wi-?fi", text[max(0, label.start - 10) : label.start]) or link == "は":
        return Claim.STATED if link == "?" else Claim.OWNED
    if link == ":" and re.fullmatch(r"(?!.*(?:pass|pwd|secret))[a-z]+ *", _line_at(text, at)):
        return Claim.OWNED  # one word fills the rest of the line, as on a form
    is_vague = not between and not mention.has_near(known.ACCOUNTS) and label.name not in ("pw", "mdp")
    return Claim.NEARBY if link in _LOOSE_LINKS and is_vague else Claim.STATED


def _unlinked_password(text: str, at: int, mention: Mention) -> Span | None:
    """As in "netflix password hunter2". A plain word counts only as the end of a fragment."""
    label, before, between, _ = mention
    if len(between) > (3 if mention.is_about_the_secret else 1) or not known.GRAMMAR.isdisjoint(between[-1:]):
        return None
    line = _line_at(text, at)
    if re.match(rf"{_YEAR}\b", line) or (between and label.name in EVERYDAY_PASSWORDS):
        return None
    is_fragment = not known.NETWORKS.isdisjoint(between[-1:] or before[-1:])
    if before and not between:
        is_fragment |= known.OWNERS.issuperset(word for word in before if word not in ("remember", "save", "new"))
        is_fragment |= before[-2:] in (["use", "the"], ["uses", "the"], ["with", "the"], ["made", "the"])
        is_fragment |= before[-1] == "with" and not known.USERS.isdisjoint(before)
        is_fragment |= not known.USERS.isdisjoint(before[-3:-1]) and before[-1] not in known.GRAMMAR
    return values.password_at(text, at, Claim.STATED if is_fragment and len(line.split()) == 1 else Claim.NEARBY)


def _login(text: str, at: int, mention: Mention) -> Span | None:
    if mention.label.name in ("wifi", "wlan") and (mention.link != ":" or " / " not in _line_at(text, at)):
        return None
    if span := values.login_at(text, at):
        return span
    follows_a_user = mention.link == "with" and "as" in mention.between[-2:]
    if follows_a_user or (mention.link == "with" and re.match(_WORD_AND_DIGITS, _line_at(text, at))):
        return values.password_at(text, at, Claim.NEARBY)
    return None


def _answer(text: str, at: int, mention: Mention) -> Span | None:
    label, _, between, link = mention
    if (not link and between[-1:] != ["answer"]) or link in known.TO:
        return None
    names_the_question = "answer" not in label.name and "maiden" not in label.name
    is_the_question = names_the_question and re.search(r"[?:=→]| - |->|\banswer", _line_at(text, at)[:80])
    if is_the_question or (len(between) > 6 and link in known.IS and "answer" not in between):
        return None
    return values.answer_at(text, at)


def _number(text: str, at: int, mention: Mention) -> Span | None:
    label, before, between, link = mention
    if not known.PUBLIC.isdisjoint([*before[-1:], *between[:1], *between[-1:]]):
        return None
    if not mention.is_about_the_secret and len(between) > (2 if link else 1) and label.name[-1] < UNSPACED:
        return None
    if not link and (len(between) > 3 or not known.GRAMMAR.isdisjoint(between[-1:])):
        return None
    if link in ("\n", "?") and re.search(r"(?<![\w-])[^\W\d]{3,}(?![\w-])", _line_at(text, at)):
        return None  # a sentence, and not a value under its heading
    span = values.codes_at(text, at) if label.kind is Kind.ONE_TIME else values.number_at(text, at, label.kind)
    if not span or (not link and values.is_count(text, span)):
        return None
    value = text[span[0] : span[1]]
    if re.fullmatch(_YEAR, value) and _is_a_year(_line_at(text, span[1]), mention):
        return None
    if label.kind is Kind.CODE and not _opens_something(value, mention):
        return None
    if label.name.startswith("pin") and _is_another_pin(value, _line_at(text, span[1]), mention):
        return None
    return span


def _is_a_year(after: str, mention: Mention) -> bool:
    if mention.link in ("in", "en") or (not mention.link and mention.label.kind is Kind.ONE_TIME):
        return True
    following = re.match(r" ([a-z]+)", after)
    return bool(following and following[1] not in known.AFTERWARDS and not mention.has_near(known.OWNERS))


def _opens_something(value: str, mention: Mention) -> bool:
    label, before, between, link = mention
    is_digits = bool(re.fullmatch(r"[#*]?\d[\d -]{2,10}#?", value))
    if label.name in ("lock", "safe") and not (mention.has_near(known.LOCKS) or mention.has_near(known.OWNERS)):
        return False
    if label.name in _LOCKS:
        is_a_time = label.name == "alarm" and re.fullmatch(r"[012]?\d[0-5][05]", value)
        if label.name in ("lock", "safe", "alarm"):
            return is_digits and bool(link) and not between and not is_a_time
        return is_digits and mention.is_about_the_secret
    if label.name in _OPENS_ITSELF:
        return is_digits
    if label.name in ("open", "opens"):
        return is_digits and link == "with" and mention.has_near(known.LOCKS)
    if not known.LOCKS.isdisjoint([*before[-2:], *between]):
        return len(value) > 3 or bool(link) or before[-1:] == ["security"]
    if not is_digits or len(value) < 4 or not known.PUBLIC.isdisjoint([*before, *between]):
        return False
    if not known.LOCKS.isdisjoint(before) or not {"texted", "sms", "sent"}.isdisjoint(between):
        return True
    leading = [word for word in before if word not in known.FILLERS][-1:]
    return bool(link) and not between and any(word in known.OWNERS or word in known.ARTICLES for word in leading)


def _is_another_pin(value: str, after: str, mention: Mention) -> bool:
    """The verb, as in "pin node 2204", a pinned version, or an Indian postcode."""
    _, before, between, link = mention
    if not {"address", "postal", "delivery", "version", "gpio", "dependency"}.isdisjoint([*before, *between]):
        return True
    if not known.OTHER_PINS.isdisjoint(before[-1:]) or not known.MEASURES.isdisjoint(between):
        return True
    if "." in value or (words(value) and (between or not link)):
        return True
    if any(word in known.OWNERS or word in known.LOCKS or word in known.ARTICLES for word in before[-2:]):
        return False
    return (not mention.is_about_the_secret and link != ":") or (not link and after.startswith(" to "))
