"""Whether the words around a secret's name say that a given place holds its value."""

import re
from typing import NamedTuple

from vaultmem.text.secrets import numbers, values
from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.folding import UNSPACED, word_set, words
from vaultmem.text.secrets.labels import EVERYDAY_PASSWORDS, EVERYDAY_SEEDS, Kind, Label
from vaultmem.text.secrets.numbers import Span
from vaultmem.text.secrets.values import Claim

_LOCKS = ("alarm", "lock", "padlock", "lockbox", "key safe", "safe", "keysafe", "keypad")
_OPENS_ITSELF = word_set("portkod unlock unlocks disarm disarmed 门禁码 门禁 开门码 解锁码 解除コード 解錠番号")
_LOOSE_LINKS = ("\n", "?", "-", "--")
_YEAR = r"(?:19|20)\d\d"
_ONE_PLAIN_WORD = r"(?!.*(?:pass|pwd|secret))[a-z]+ *"
_WORD_OF_PROSE = r"(?<![\w-])[^\W\d]{3,}(?![\w-])"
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
        """Whether one of these words stands just before the name, or between it and the value."""
        return not listed.isdisjoint([*self.before[-3:], *self.between])


def value_at(text: str, at: int, mention: Mention) -> Span | None:
    """The value that starts at `at`, if the mention and its looks make it one."""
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
            is_plain = bool(link) and link not in _LOOSE_LINKS and label.name not in EVERYDAY_SEEDS
            fewest = 3 if is_plain and mention.has_near(known.OWNERS) else 12
            return values.seed_at(text, unquoted, fewest=fewest)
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
        if is_stated and looks_chosen:
            return values.password_at(text, at, Claim.NEARBY)
        return None
    if link in ("\n", "?") and len(_line_at(text, at).split()) != 1:
        return None
    if not link:
        return _unlinked_password(text, at, mention)
    if not mention.is_about_the_secret and len(between) > 2:
        return None
    return values.password_at(text, at, _claim(text, at, mention))


def _claim(text: str, at: int, mention: Mention) -> Claim:
    """How plainly the mention says that a password starts at `at`."""
    label, _, between, link = mention
    if not mention.is_about_the_secret and link != ":":
        return Claim.NEARBY
    if _is_owned(text, mention):
        return Claim.STATED if link == "?" else Claim.OWNED
    if link == ":" and re.fullmatch(_ONE_PLAIN_WORD, _line_at(text, at)):
        return Claim.OWNED  # one word fills the rest of the line, as on a form
    is_vague = not between and not mention.has_near(known.ACCOUNTS) and label.name not in ("pw", "mdp")
    if link in _LOOSE_LINKS and is_vague:
        return Claim.NEARBY
    return Claim.STATED


def _is_owned(text: str, mention: Mention) -> bool:
    """Whether the password is said to be somebody's, or a network's."""
    label = mention.label
    if mention.has_near(known.OWNERS) or mention.has_near(known.NETWORKS) or label.name.startswith("wi"):
        return True
    just_before = text[max(0, label.start - 10) : label.start]
    return mention.link == "は" or bool(re.search("我|私の|wi-?fi", just_before))


def _unlinked_password(text: str, at: int, mention: Mention) -> Span | None:
    """As in "netflix password hunter2". A plain word counts only as the end of a fragment."""
    label, _, between, _ = mention
    most_between = 3 if mention.is_about_the_secret else 1
    if len(between) > most_between or not known.GRAMMAR.isdisjoint(between[-1:]):
        return None
    line = _line_at(text, at)
    if re.match(rf"{_YEAR}\b", line) or (between and label.name in EVERYDAY_PASSWORDS):
        return None
    if _is_fragment(mention) and len(line.split()) == 1:
        return values.password_at(text, at, Claim.STATED)
    return values.password_at(text, at, Claim.NEARBY)


def _is_fragment(mention: Mention) -> bool:
    """Whether the words are of the sort that people jot before a password: "wifi password", "user anna pass"."""
    _, before, between, _ = mention
    if not known.NETWORKS.isdisjoint(between[-1:] or before[-1:]):
        return True
    if between or not before:
        return False
    if all(word in known.OWNERS or word in ("remember", "save", "new") for word in before):
        return True
    if before[-2:] in (["use", "the"], ["uses", "the"], ["with", "the"], ["made", "the"]):
        return True
    if before[-1] == "with" and not known.USERS.isdisjoint(before):
        return True
    return not known.USERS.isdisjoint(before[-3:-1]) and before[-1] not in known.GRAMMAR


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
    label = mention.label
    if not _leads_to_a_number(mention):
        return None
    if mention.link in ("\n", "?") and re.search(_WORD_OF_PROSE, _line_at(text, at)):
        return None  # a sentence, and not a value under its heading
    span = numbers.codes_at(text, at) if label.kind is Kind.ONE_TIME else numbers.number_at(text, at, label.kind)
    if not span or (not mention.link and numbers.is_count(text, span)):
        return None
    value = text[span[0] : span[1]]
    after = _line_at(text, span[1])
    if re.fullmatch(_YEAR, value) and _is_a_year(after, mention):
        return None
    if label.kind is Kind.CODE and not _opens_something(value, mention):
        return None
    if label.name.startswith("pin") and _is_another_pin(value, after, mention):
        return None
    return span


def _leads_to_a_number(mention: Mention) -> bool:
    """False where the words have gone on to something else, or name a public number."""
    label, before, between, link = mention
    if not known.PUBLIC.isdisjoint([*before[-1:], *between[:1], *between[-1:]]):
        return False
    most_between = 2 if link else 1
    if not mention.is_about_the_secret and len(between) > most_between and label.name[-1] < UNSPACED:
        return False
    return bool(link) or (len(between) <= 3 and known.GRAMMAR.isdisjoint(between[-1:]))


def _is_a_year(after: str, mention: Mention) -> bool:
    if mention.link in ("in", "en") or (not mention.link and mention.label.kind is Kind.ONE_TIME):
        return True
    following = re.match(r" ([a-z]+)", after)
    return bool(following and following[1] not in known.AFTERWARDS and not mention.has_near(known.OWNERS))


def _opens_something(value: str, mention: Mention) -> bool:
    """Whether a code is that of a lock or an account, and not of an error or a product."""
    label, before, between, link = mention
    is_digits = bool(re.fullmatch(r"[#*]?\d[\d -]{2,10}#?", value))
    if label.name in _LOCKS:
        return is_digits and _is_code_of_named_lock(value, mention)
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
    leading = [word for word in before if word not in known.FILLERS]
    if not link or between or not leading:
        return False
    return leading[-1] in known.OWNERS or leading[-1] in known.ARTICLES


def _is_code_of_named_lock(value: str, mention: Mention) -> bool:
    """As in "bike lock: 739", where the lock stands for its code."""
    name = mention.label.name
    if name not in ("lock", "safe", "alarm"):
        return mention.is_about_the_secret
    if not mention.link or mention.between:
        return False
    if name == "alarm":
        is_a_time = re.fullmatch(r"[012]?\d[0-5][05]", value)
        return not is_a_time
    return mention.has_near(known.LOCKS) or mention.has_near(known.OWNERS)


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
    if not link and after.startswith(" to "):
        return True
    return not mention.is_about_the_secret and link != ":"
