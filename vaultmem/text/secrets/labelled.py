"""Secrets that are known by the name beside them: "my PIN is 4821", or "4821 is my PIN"."""

import re
from collections.abc import Iterator

from vaultmem.text.secrets import values
from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.credentials import Finding
from vaultmem.text.secrets.folding import clause_before, words
from vaultmem.text.secrets.labels import EVERYDAY_PASSWORDS, Kind, Label
from vaultmem.text.secrets.mentions import Mention, value_at
from vaultmem.text.secrets.tables import is_table_rule
from vaultmem.text.secrets.values import Claim, Span

_REACH = 110  # characters from a name to its value, which keeps the work linear
_ASSIGNS = ("=>", "->", ":=", "::", ":", "=", "|", "→", "-", "--", "?", "\n", "'s")
_STOPS = (".", ";", "!", "[redacted")
_WITH = ("with", "using", "mit", "met", "avec", "con", "com")
_UNSPACED_IS = "改成了?|改为|改為|换成了?|设置?为|设置?成|就?是|为|為|は|を|が|는|은"
_STEP = (
    rf"{_UNSPACED_IS}|^'s\b|=>|->|:=|::|[:=|→?\n]|(?<!\w)-+(?!\w)|[.;!](?!\w)|[,(]|\[redacted"
    r"|(?:[ld]|dell)(?=')|[a-z\dß-ۿ]+(?:['.@-][a-z\d]+)*|[^\W_]"
)
_IS_MY = (
    r"(?<![^\s*])((?:\d+ )*[^\s*]+)[*,]* (is|was|as|for|ist|als|est|es|e|это|that's) "
    r"(\w+) ((?:[\w'-]+ ){0,3}[\w*-]*)$"
)
_DECORATION = r"""(?:["'`](?=[ :=]))?(?:[ \t]|\*\*|__|==|[*_](?![\d*])|[:=]|-(?=[ \d])|\.\.\.|#(?= ))*+"""
_NEXT_LINE = r"(?:\s|```\w*|[-*>] |\[ \]|\*\*|\d\d?[.)] )*+"


def labelled_findings(folded: str, label: Label) -> list[Finding]:
    """The values that stand right beside one name."""
    if re.match(r"[./-][a-z]|[(\[/]", folded[label.end : label.end + 2]):
        return []  # part of a path, a call or a longer word
    clause = clause_before(folded, label.start)
    spans = list(_values_after(folded, label, words(clause)[-7:]))
    leading = _value_before(folded, label, clause) or _code_to_type(label, clause)
    if leading:
        spans.append(leading)
    return [Finding(label.kind.value, start, end) for start, end in spans]


def _values_after(text: str, label: Label, before: list[str]) -> Iterator[Span]:
    """Step through the words after a name, and try for a value after each."""
    tail = text[label.end : label.end + _REACH]
    steps = [("", 0), *((step[0], step.end()) for step in re.finditer(_STEP, tail))]
    is_changed = not known.CHANGED.isdisjoint([*before, *(step for step, _ in steps[:8])])
    between: list[str] = []
    link = previous = ""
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
        if len(between) > (14 if label.kind is Kind.ANSWER else 7):
            return
        at = _value_start(text, label.end + end, step)
        if at is not None and (span := value_at(text, at, Mention(label, before, between, link))):
            yield span
            if link != "from":
                return
        if step == "\n":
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


def _value_start(text: str, at: int, step: str) -> int | None:
    """Past spaces and Markdown. None in a table's header, where the next cell is another name."""
    if step == "|" and any(map(is_table_rule, text[at : at + 400].split("\n", 2)[1:2])):
        return None
    if step in known.IS and text.startswith(" [[", at):
        return at + len(" [[")
    skipped = re.match(_NEXT_LINE if step == "\n" else _DECORATION, text[at : at + 60])
    return at + skipped.end() if skipped else at


def _value_before(text: str, label: Label, clause: str) -> Span | None:
    """As in "4821 is my PIN" and "I use sunflower as my password"."""
    if label.kind in (Kind.LOGIN, Kind.SEED):
        return None
    if known.OWNERS.isdisjoint(clause.split()) and known.ARTICLES.isdisjoint(clause.split()):
        return None
    said = re.search(_IS_MY, clause)
    if not said:
        return None
    value, verb, owner, naming = said[1], said[2], said[3], words(said[4])
    lead = words(clause[: said.start()])[-1:]
    is_used = lead in (["use"], ["using"], ["used"], ["chose"], ["picked"])
    if not (owner in known.OWNERS or owner in known.ARTICLES) or (verb == "for" and not is_used):
        return None
    after = words(re.split(r"[\n.,;!?]", text[label.end : label.end + 60])[0])[:4]
    goes_on = after and not any(after[0] in each for each in (known.WHICH, known.AFTERWARDS, known.FILLERS))
    if goes_on or not known.GRAMMAR.isdisjoint(naming):
        return None
    if label.kind in (Kind.PASSWORD, Kind.ANSWER):
        opens = (is_used and verb != "for") or lead in ([], ["btw"], ["ok"], ["that"])
        is_plain = opens and label.name not in EVERYDAY_PASSWORDS
        span = values.password_at(value, 0, Claim.STATED if is_plain else Claim.NEARBY)
    else:
        which = after if label.kind is Kind.CODE else []
        span = value_at(value, 0, Mention(label, [owner, *naming], which, "is"))
    at = label.start - len(clause) + said.start(1)
    return span and (at + span[0], at + span[1])


def _code_to_type(label: Label, clause: str) -> Span | None:
    """As in "type 4821 on the keypad" and "use 4821 to unlock it"."""
    if label.name not in ("keypad", "unlock", "open"):
        return None
    typed = re.search(
        r"\b(?:use|type|enter|press|punch|dial)(?: in)? ([#*]?\d{4,8}#?) (?:to|(?:on|into|at) the) $", clause
    )
    at = label.start - len(clause)
    return typed and (at + typed.start(1), at + typed.end(1))
