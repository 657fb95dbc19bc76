"""Secrets under a title that names them: a heading such as "Passwords", or a note called "Bank PIN"."""

import re
from collections.abc import Iterable, Iterator

from vaultmem.text.secrets import values
from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.credentials import Finding
from vaultmem.text.secrets.folding import fold, words
from vaultmem.text.secrets.labels import CODE_NAMES, EVERYDAY_PASSWORDS, Kind, Label, labels_in
from vaultmem.text.secrets.lookalikes import lookalikes
from vaultmem.text.secrets.numbers import Span
from vaultmem.text.secrets.tables import is_table_rule
from vaultmem.text.secrets.values import Claim

LONGEST_TITLE = 80  # characters
_MOST_TITLE_WORDS = 6
_LOGIN_TITLES = ("credentials", "creds", "logins", "zugangsdaten", "inloggegevens", "identifiants", "credenciales")
_TITLE_WORDS = known.OWNERS | known.ARTICLES | {"and", "for", "of", "to", "all", "other", "und", "et", "y", "и"}
_UNSPACED_TOPICS = "输入|修改|重置|忘记|如何|怎么|设置|生成|破解|加密|管理|変更"
_HEADING = r"(#{1,6})[ \t]"
_LIST_ITEM = r"[ \t>]*(?:[-*+•]|\d\d?[.)]) "
_LINE_OPENING = rf"(?:{_LIST_ITEM})?(?:\[.\] )?[ \t>]*"
# In "Netflix: anna / sunflower", the name of the entry and its last part.
_ENTRY = r"(?:(?P<name>[^:=|]{1,60}?)(?::+\**| -+| ?=|→| ->) +(?:\S+ / )?)?[*_]*(?P<value>[^:]+)"


def names_secrets(title: str) -> bool:
    """Whether what goes by this title is a secret, or a list of them."""
    return title_kind(fold(title)) is not None


def title_kind(folded_title: str) -> Kind | None:
    """The kind of secret that a title announces. None for "Password policy" or "Hashing passwords"."""
    if len(folded_title) > LONGEST_TITLE:
        return None
    said = words(folded_title)
    if len(said) > _MOST_TITLE_WORDS or any(map(_makes_a_topic, said)):
        return None
    kinds = {_label_kind(label, folded_title) for label in labels_in(folded_title)}
    kinds.discard(None)
    if len(kinds) > 1:
        return Kind.PASSWORD  # its values take in those of the other kinds
    return next(iter(kinds), None)


def titled_findings(folded: str, titles: Iterable[str]) -> Iterator[Finding]:
    """The values in a whole text that goes by these titles."""
    for kind in dict.fromkeys(title_kind(fold(title)) for title in titles):
        if kind:
            yield from _findings(folded, (0, len(folded)), kind)


def section_findings(folded: str, labels: Iterable[Label]) -> Iterator[Finding]:
    """The values under each heading, or in each list, whose title is one of these names."""
    reached: dict[Kind, int] = {}
    for label in labels:
        line = short_line_at(folded, label.start)
        if not line or not is_title(folded, line):
            continue
        kind = title_kind(folded[line[0] : line[1]])
        if kind and line[1] >= reached.get(kind, 0):
            reached[kind] = _section_end(folded, line)
            yield from _findings(folded, (line[1], reached[kind]), kind)


def short_line_at(text: str, at: int) -> Span | None:
    """The line around `at`, if it is short enough for a title."""
    start = text.rfind("\n", max(0, at - LONGEST_TITLE), at) + 1
    end = text.find("\n", at, at + LONGEST_TITLE)
    if end < 0 or end - start > LONGEST_TITLE:
        return None
    return start, end


def is_title(text: str, line: Span) -> bool:
    """Whether a line is a heading, or stands above others as one does."""
    title = text[line[0] : line[1]].strip()
    if re.match(_HEADING, title) or title.endswith((":", "**")):
        return True
    if re.match(_LIST_ITEM, title):
        return bool(re.match(r"\n[ \t]+[-*+] ", text[line[1] : line[1] + 20])) and text[line[0]] not in " \t"
    is_underlined_or_listed = re.match(rf"\s*(?:===|---|{_LIST_ITEM})", text[line[1] : line[1] + 20])
    return bool(is_underlined_or_listed) or len(title.split()) == 1


def _makes_a_topic(word: str) -> bool:
    if word in _TITLE_WORDS or word in known.WHICH or word in known.ACCOUNTS or word in known.LOCKS:
        return False
    if re.search(_UNSPACED_TOPICS, word):
        return True
    return word in known.GRAMMAR or word in known.CHANGED or word in known.TOPICS or word.endswith("ing")


def _label_kind(label: Label, title: str) -> Kind | None:
    before = words(title[: label.start])
    after = words(title[label.end :])
    is_set_apart = re.match(r" ?[(,:&/+]| - ", title[label.end :])
    is_head = not after or after[0] in known.WHICH or after[0] in known.ENDS_A_TITLE or is_set_apart
    if not is_head or re.match(r"[-_.]?[a-z\d]", title[label.end :]) or not known.PUBLIC.isdisjoint(before[-1:]):
        return None
    match label.kind:
        case Kind.PASSWORD if label.name == "passwords" or label.name not in EVERYDAY_PASSWORDS:
            return Kind.PASSWORD
        case Kind.LOGIN if label.name in _LOGIN_TITLES:
            return Kind.PASSWORD
        case Kind.PIN if known.OTHER_PINS.isdisjoint([*before, *after]):
            return Kind.PIN
        case Kind.CODE if label.name in CODE_NAMES and not known.SURE_LOCKS.isdisjoint([*before, *after]):
            return Kind.CODE
        case Kind.ONE_TIME if "cod" in label.name or "key" in label.name:
            return Kind.ONE_TIME
        case Kind.ANSWER | Kind.CVV:
            return label.kind
        case Kind.ACCOUNT | Kind.IDENTITY if "num" in label.name or label.name in ("ssn", "iban"):
            return label.kind
    return None


def _section_end(text: str, title: Span) -> int:
    """A heading reaches to the next of its rank. Any other title reaches to the end of the list or lines below it."""
    line = text[title[0] : title[1]]
    if heading := re.match(_HEADING, line.lstrip()):
        ending = rf"\n#{{1,{len(heading[1])}}}[ \t]"
    elif re.match(r"\n(?:===|---)", text[title[1] : title[1] + 4]):
        ending = r"\n#{1,2}[ \t]"
    elif re.match(_LIST_ITEM, line):
        ending = r"\n(?![ \t])"
    else:
        ending = rf"(?<=\S) *\n *\n(?!{_LIST_ITEM})|\n#{{1,6}}[ \t]"
    found = re.compile(ending).search(text, title[1] + 1)
    return found.start() if found else len(text)


def _findings(text: str, section: Span, kind: Kind) -> Iterator[Finding]:
    start = section[0]
    lines = text[start : section[1]].split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not re.match(_HEADING, line) and not is_table_rule(following):
            for first, last in _line_values(line, kind):
                yield Finding(kind.value, start + first, start + last)
        start += len(line) + 1


def _line_values(line: str, kind: Kind) -> list[Span]:
    opening = re.match(_LINE_OPENING, line)
    start = opening.end() if opening else 0
    if line.startswith("|", start):  # a row is named by its first cell, and its value is in the last
        start = max(line.rstrip(" |").rfind("| "), start) + 2
    entry = re.compile(_ENTRY).fullmatch(line.rstrip(" |"), start)
    field = words(entry["name"] or "") if entry else []
    if field and known.PLAIN_FIELDS.issuperset(field):
        return []
    spans = []
    if kind is not Kind.ANSWER:
        spans = [span for span, _ in lookalikes(line, (0, len(line)), kind)]
    if spans or not entry:
        return spans
    span = _plain_value(line.rstrip(" |"), entry, kind)
    return [span] if span else []


def _plain_value(line: str, entry: re.Match[str], kind: Kind) -> Span | None:
    """Ordinary words count where they are all that an entry says."""
    start = entry.start("value")
    if kind is Kind.ANSWER and "? " in line:
        return values.answer_at(line, line.rindex("? ") + 2)
    if kind is Kind.ANSWER and entry["name"]:
        return values.answer_at(line, start)
    if kind is Kind.PASSWORD and (entry["name"] or len(entry["value"].split()) in (1, 4)):
        return values.password_at(line, start, Claim.OWNED)
    return None
