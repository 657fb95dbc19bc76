"""Once a sentence is plainly about a secret, every value in it that looks like one is taken for one."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from vaultmem.text.secrets import values
from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.credentials import Finding
from vaultmem.text.secrets.folding import UNSPACED, words
from vaultmem.text.secrets.labels import CODE_NAMES, EVERYDAY_PASSWORDS, Kind, Label
from vaultmem.text.secrets.lookalikes import lookalikes
from vaultmem.text.secrets.numbers import Span
from vaultmem.text.secrets.values import Claim

_BEFORE = 120  # characters around a name that may belong to its sentence
_AFTER = 240
# An exclamation mark after a digit may be part of a password.
_SENTENCE_END = r"(?:[.?]|(?<!\d)!)[*_\"')]*(?=\s|$)|\n"
_SPEAKER = r"[\s>*_-]*(?:[^\W\d]{1,12}\**:)?[\s*_]*"
_POINTS_BACK = (
    r"(?:(?:and|but|so|now|well|ok|oh|actually|sorry|no|wait|um|uh),? )*"
    r"(?:it'?s|it (?:is|was|used)|that's|they(?:'re| are)|mine is|make that|(?:the|my) (?:\w+ ){1,2}one\b"
    r"|(?:(?:the |my )?\w+'s|his|hers|ours|theirs) (?:is|was)\b"
    r"|(?:i )?(?:changed|set|reset) it|(?:es|sie|er) (?:ist|lautet)|c'est|ahora es|agora e|теперь)"
)
_ASKS_FOR_IT = r"\b(?:what|whats|which|remind|wie lautet|was ist|wat is|quel|cual|qual|какои)\b|什么|多少"
_SAYS_WHOSE = known.OWNERS | known.LOCKS | known.NETWORKS
_IS_CODE = r"\w\(.*[=,].*\)|\w_\w+ ?=|[{}]|=>"
_NAMED_AFTERWARDS = (
    r"\b(?:is|was) ([^,;:]{2,40}?)(?:,| -+| and| \() ?(?:that's|that is|which is|it's) (?:[\w']+ ){1,4}$"
)


class _Subject(Enum):
    """How plainly a name stands for somebody's secret."""

    NONE = auto()  # my password manager
    STATED = auto()  # the password is
    OWNED = auto()  # my password, the door code


def sentence_findings(folded: str, label: Label, *, has_value: bool) -> Iterator[Finding]:
    """The values in the sentence of `label`. With `has_value`, one was already found beside the name."""
    start, end = _sentence_around(folded, label)
    before = folded[start : label.start]
    subject = _subject(label, before, folded[label.end : end])
    if subject is _Subject.NONE and not has_value:
        return
    if label.kind in (Kind.ANSWER, Kind.PASSWORD) and (span := _named_afterwards(before)):
        yield Finding(label.kind.value, start + span[0], start + span[1])
    if label.kind in (Kind.ANSWER, Kind.SEED, Kind.LOGIN) or re.search(_IS_CODE, folded[start:end]):
        return
    spans = list(_in_next_sentence(folded, (start, end), label.kind))
    for span, lead in lookalikes(folded, (start, end), label.kind):
        is_apart_from_name = span[1] <= label.start or span[0] >= label.end
        is_led_to = lead in known.LEADS_TO_A_VALUE
        if is_apart_from_name and (is_led_to or subject is _Subject.OWNED):
            spans.append(span)
    for span in spans:
        yield Finding(label.kind.value, *span)


def _sentence_around(text: str, label: Label) -> Span:
    start = max(0, label.start - _BEFORE)
    for stop in re.compile(_SENTENCE_END).finditer(text, start, label.start):
        start = stop.end()
    return start, _sentence_end(text, label.end)


def _sentence_end(text: str, at: int) -> int:
    stop = re.search(_SENTENCE_END, text[at : at + _AFTER])
    if stop:
        return at + stop.end()
    return min(len(text), at + _AFTER)


def _subject(label: Label, before: str, after: str) -> _Subject:
    leading = _noun_phrase(before)
    if not _names_a_secret(label, leading, after):
        return _Subject.NONE
    following = re.match(r"[*_ ]*([^\W\d_]+|.?)", after)
    next_word = following[1] if following else ""
    is_compound = next_word.isalpha() and next_word < UNSPACED and next_word not in known.FOLLOWS_A_NAME
    if is_compound or re.match(r"[./_-][a-z]|[(\[/]", after):
        return _Subject.NONE
    if label.kind is Kind.PIN and leading[-1:] == ["new"]:
        return _Subject.STATED
    if not _SAYS_WHOSE.isdisjoint(leading):
        return _Subject.OWNED
    if next_word in known.IS or next_word in known.WHICH or next_word in (":", "'", "?", "used", "isn"):
        return _Subject.STATED
    return _Subject.NONE


def _noun_phrase(before: str) -> list[str]:
    """The last few words, back to the one that opens their phrase: "my old bank" of "I lost my old bank"."""
    phrase: list[str] = []
    for word in reversed(words(before)[-3:]):
        if word in known.GRAMMAR and word not in known.OWNERS and word not in known.ARTICLES:
            break
        phrase.insert(0, word)
        if word in known.OWNERS or word in known.ARTICLES:
            break
    return phrase


def _names_a_secret(label: Label, leading: list[str], after: str) -> bool:
    """False of the names that mostly mean something else, such as "code", "pass" and "card"."""
    if not known.PUBLIC.isdisjoint(leading[-1:]):
        return False
    match label.kind:
        case Kind.PASSWORD:
            return label.name == "passwords" or label.name not in EVERYDAY_PASSWORDS
        case Kind.PIN:
            return known.OTHER_PINS.isdisjoint([*leading, *words(after)[:4]])
        case Kind.CODE:
            opened = [*leading[-2:], *words(after)[:4]]
            return label.name in CODE_NAMES and not known.SURE_LOCKS.isdisjoint(opened)
        case Kind.ONE_TIME:
            return "cod" in label.name
    return label.kind in (Kind.CVV, Kind.ANSWER)


def _named_afterwards(before: str) -> Span | None:
    """As in "my first pet was Rex, that's my security answer"."""
    said = re.search(_NAMED_AFTERWARDS, before)
    if not said:
        return None
    return values.answer_at(before[: said.end(1)], said.start(1))


def _in_next_sentence(text: str, sentence: Span, kind: Kind) -> Iterator[Span]:
    """The values in the answer to "What's the door code?", or in a sequel such as "Now it's 4821"."""
    said = text[sentence[0] : sentence[1]].rstrip("*_ \n")
    gap = re.match(_SPEAKER, text[sentence[1] : sentence[1] + 40])
    start = sentence[1] + (gap.end() if gap else 0)
    end = _sentence_end(text, start)
    is_question = said.endswith("?") or re.match(r"\W*q\W*:", said)
    is_answer = is_question and (re.search(_ASKS_FOR_IT, said) or len(said.split()) <= 4)
    if not is_answer and not re.match(_POINTS_BACK, text[start:end]):
        return
    for span, _ in lookalikes(text, (start, end), kind):
        yield span
    answer = re.fullmatch(r"(?:it'?s |it is )?(\S+)\s*", text[start:end])
    if is_answer and answer and kind is Kind.PASSWORD:
        word = values.password_at(text, start + answer.start(1), Claim.STATED)
        if word:
            yield word
