"""Secrets that are known by the name beside them: "my PIN is 4821", or "4821 is my PIN"."""

import re
from collections.abc import Iterator

from vaultmem.text.secrets import numbers, values
from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.credentials import Finding
from vaultmem.text.secrets.folding import clause_before, words
from vaultmem.text.secrets.labels import EVERYDAY_PASSWORDS, NUMERIC_KINDS, Kind, Label
from vaultmem.text.secrets.mentions import Mention, value_at
from vaultmem.text.secrets.numbers import Span
from vaultmem.text.secrets.tables import is_table_rule
from vaultmem.text.secrets.values import Claim

_REACH = 110  # characters from a name to its value, which keeps the work linear
_FARTHEST_VALUE = _REACH + 120  # with the Markdown before the value, and its first digits
_CLAUSE = 80
_ASSIGNS = ("=>", "->", ":=", "::", ":", "=", "|", "→", "-", "--", "?", "\n", "'s")
_STOPS = (".", ";", "!", "[redacted")
_WITH = ("with", "using", "mit", "met", "avec", "con", "com")
_UNSPACED_IS = "改成了?|改为|改為|换成了?|设置?为|设置?成|就?是|为|為|は|を|が|는|은"
# One word or sign on the way from a name to its value.
_STEP = (
    rf"{_UNSPACED_IS}|^'s\b|=>|->|:=|::|[:=|→?\n]|(?<!\w)-+(?!\w)|[.;!](?!\w)|[,(]|\[redacted"
    r"|(?:[ld]|dell)(?=')|[a-z\dß-ۿ]+(?:['.@-][a-z\d]+)*|[^\W_]"
)
_IS_MY = (
    r"(?<![^\s*])(?P<value>(?:\d+ )*[^\s*]+)[*,]* (?P<verb>is|was|as|for|ist|als|est|es|e|это|that's) "
    r"(?P<owner>\w+) (?P<naming>(?:[\w'-]+ ){0,3}[\w*-]*)$"
)
_TYPED = r"\b(?:use|type|enter|press|punch|dial)(?: in)? ([#*]?\d{4,8}#?) (?:to|(?:on|into|at) the) $"
_DETERMINERS = known.OWNERS | known.ARTICLES
_MAY_FOLLOW = known.WHICH | known.AFTERWARDS | known.FILLERS
_DECORATION = r"""(?:["'`](?=[ :=]))?(?:[ \t]|\*\*|__|==|[*_](?![\d*])|[:=]|-(?=[ \d])|\.\.\.|#(?= ))*+"""
_NEXT_LINE = r"(?:\s|```\w*|[-*>] |\[ \]|\*\*|\d\d?[.)] )*+"


def labelled_findings(folded: str, label: Label) -> list[Finding]:
    """The values that stand right beside one name."""
    if re.match(r"[./-][a-z]|[(\[/]", folded[label.end : label.end + 2]):
        return []  # part of a path, a call or a longer word
    near = folded[max(0, label.start - _CLAUSE) : label.end + _FARTHEST_VALUE]
    if label.kind in NUMERIC_KINDS and not numbers.may_hold_number(near):
        return []
    clause = clause_before(folded, label.start)
    spans = list(_values_after(folded, label, words(clause)[-7:]))
    leading = _value_before(folded, label, clause) or _code_to_type(label, clause)
    if leading:
        spans.append(leading)
    return [Finding(label.kind.value, start, end) for start, end in spans]


def _values_after(text: str, label: Label, before: list[str]) -> Iterator[Span]:
    """The values that follow a name. It steps through the words after it, and tries for a value after each."""
    tail = text[label.end : label.end + _REACH]
    steps = [("", 0)] + [(step[0], step.end()) for step in re.finditer(_STEP, tail)]
    first_steps = [step for step, _ in steps[:8]]
    is_changed = not known.CHANGED.isdisjoint(before + first_steps)
    most_between = 14 if label.kind is Kind.ANSWER else 7
    between: list[str] = []
    link = ""
    previous = ""
    for step, end in steps:
        if step in _STOPS and not _is_abbreviation(label, step, between):
            return
        if _is_link(step, label, is_changed):
            if link in known.TO and step in known.TO:  # from one to another
                between = []
            link = step
        elif not _is_filler(step, label, link):
            is_next_item = previous == "," and not between and step not in known.WHICH and label.kind is not Kind.ANSWER
            if is_next_item or _is_final(link, label):
                return
            if link in known.TO or link == "as":
                between.append(link)
            between.append(step)
            link = ""
        if len(between) > most_between:
            return
        span = _value_after_step(text, label.end + end, step, Mention(label, before, between, link))
        if span:
            yield span
        if step == "\n" or (span and link != "from"):
            return
        previous = step


def _is_abbreviation(label: Label, stop: str, between: list[str]) -> bool:
    """As in "passport no. 123"."""
    return stop == "." and not between and label.kind in (Kind.ACCOUNT, Kind.IDENTITY, Kind.CARD)


def _is_link(step: str, label: Label, is_changed: bool) -> bool:
    """Whether a value may come next, as it may after "is" or a colon."""
    if step in _ASSIGNS or step in known.IS:
        return True
    if label.kind is Kind.LOGIN:
        return step in _WITH or step == "as"
    if step in _WITH:
        return label.name.startswith(("unlock", "open", "disarm"))
    if step in known.TO:
        return is_changed or label.name == "hasło"  # "to" is Polish for "is"
    return not step.isascii() and bool(re.fullmatch(_UNSPACED_IS, step))


def _is_filler(step: str, label: Label, link: str) -> bool:
    if step in ("has", "have", "had", "got") and label.kind is Kind.ACCOUNT:
        return False  # a balance follows
    if step == "(" and link:
        return False
    if step in ("", ",", "(", ".") or step in known.FILLERS or step in known.CHANGED:
        return True
    return bool(link) and step in ("die", "le", "el", "o", "il") and label.kind is not Kind.PASSWORD


def _is_final(link: str, label: Label) -> bool:
    """Whether the value had to come right after this link. An answer or a login may have several parts."""
    if label.kind in (Kind.ANSWER, Kind.LOGIN):
        return False
    return link not in ("", "-", "|", "?") and link not in known.TO


def _value_after_step(text: str, at: int, step: str, mention: Mention) -> Span | None:
    """The value that comes next, past spaces and Markdown."""
    if step == "|" and _is_in_table_header(text, at):
        return None  # the next cell is another name
    if step in known.IS and text.startswith(" [[", at):
        return value_at(text, at + len(" [["), mention)
    decoration = _NEXT_LINE if step == "\n" else _DECORATION
    if skipped := re.match(decoration, text[at : at + 60]):
        at += skipped.end()
    return value_at(text, at, mention)


def _is_in_table_header(text: str, at: int) -> bool:
    lines = text[at : at + 400].split("\n", 2)
    return len(lines) > 1 and is_table_rule(lines[1])


def _value_before(text: str, label: Label, clause: str) -> Span | None:
    """As in "4821 is my PIN" and "I use sunflower as my password"."""
    if label.kind in (Kind.LOGIN, Kind.SEED) or _DETERMINERS.isdisjoint(clause.split()):
        return None
    said = re.search(_IS_MY, clause)
    if not said or said["owner"] not in _DETERMINERS:
        return None
    naming = words(said["naming"])
    leading = words(clause[: said.start()])
    lead = leading[-1] if leading else ""
    is_used = lead in ("use", "using", "used", "chose", "picked")
    if (said["verb"] == "for" and not is_used) or not known.GRAMMAR.isdisjoint(naming):
        return None
    rest_of_clause = re.split(r"[\n.,;!?]", text[label.end : label.end + 60])[0]
    after = words(rest_of_clause)[:4]
    if after and after[0] not in _MAY_FOLLOW:
        return None
    if label.kind in (Kind.PASSWORD, Kind.ANSWER):
        opens_clause = (is_used and said["verb"] != "for") or lead in ("", "btw", "ok", "that")
        is_plain = opens_clause and label.name not in EVERYDAY_PASSWORDS
        span = values.password_at(said["value"], 0, Claim.STATED if is_plain else Claim.NEARBY)
    else:
        which = after if label.kind is Kind.CODE else []
        span = value_at(said["value"], 0, Mention(label, [said["owner"], *naming], which, "is"))
    if not span:
        return None
    at = label.start - len(clause) + said.start("value")
    return at + span[0], at + span[1]


def _code_to_type(label: Label, clause: str) -> Span | None:
    """As in "type 4821 on the keypad" and "use 4821 to unlock it"."""
    if label.name not in ("keypad", "unlock", "open"):
        return None
    typed = re.search(_TYPED, clause)
    if not typed:
        return None
    at = label.start - len(clause)
    return at + typed.start(1), at + typed.end(1)
