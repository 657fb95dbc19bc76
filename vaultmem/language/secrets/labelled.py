"""Secrets that are known by their name: "my PIN is 4821", "4821 is my PIN", or a table's column of PINs."""

import re
from collections.abc import Iterator

from vaultmem.language.secrets import values
from vaultmem.language.secrets import vocabulary as known
from vaultmem.language.secrets.folding import clause_before, words
from vaultmem.language.secrets.labels import Kind, Label, labels_in
from vaultmem.language.secrets.values import Claim, Span

_REACH = 110  # characters from a name to its value
_ASSIGNS = ("=>", "->", ":=", "::", ":", "=", "|", "→", "-", "?", "\n")
_UNSPACED_IS = "改成了?|改为|改為|换成了?|设置?为|设置?成|就?是|为|為|は|を|が|는|은"
_STEP = (
    rf"{_UNSPACED_IS}|=>|->|:=|::|[:=|→?\n,(]|(?<!\w)-+(?!\w)|[.;!](?!\w)|\[redacted"
    r"|[a-z\dß-ۿ]+(?:['.@-][a-z\d]+)*|[^\W_]"
)
_DECORATION = r"(?:[ \t]|\*\*|__|==|[*_](?![\d*])|[:=]|-(?=[ \d])|\.\.\.|#(?= ))*+"
_NEXT_LINE = r"(?:\s|```\w*|[-*>] |\[ \]|\*\*|\d\d?[.)] )*+"
_TABLE_RULE = r"[ >]*\|? *:?-+:? *\|[ :|-]*$"
# Names that mostly mean something else, and count only where the text is plain about it.
_EVERYDAY_PASSWORDS = ("pass", "ww", "clave", "parola", "passwords", "psk")
_NEEDS_A_LOCK = ("code", "codes", "combination", "combo", "codigo", "codice", "код", "kod", "kode", "kombination")


def labelled_spans(folded: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each value that has a name beside it."""
    has_label = False
    for label in labels_in(folded):
        has_label = True
        if re.match(r"[./-][a-z]|[(\[/]", folded[label.end : label.end + 2]):
            continue  # part of a path, a call or a longer word
        before = words(clause_before(folded, label.start))[-7:]
        for start, end in (*_values_after(folded, label, before), *_value_before(folded, label, before)):
            yield label.kind.value, start, end
    if has_label and "|" in folded:
        yield from _columns(folded)


def _values_after(text: str, label: Label, before: list[str]) -> Iterator[Span]:
    """Step through the words after a name, and try for a value after each."""
    between: list[str] = []
    link = ""
    tail = text[label.end : label.end + _REACH]
    steps = [("", 0), *((step[0], step.end()) for step in re.finditer(_STEP, tail))]
    is_changed = not known.CHANGED.isdisjoint([*before, *(step for step, _ in steps[:8])])
    for step, end in steps:
        if step in (".", ";", "!", "[redacted") and not _goes_on(label, step, between):
            return
        if _is_link(step, label, is_changed):
            if link in known.TO and step in known.TO:
                between = []
            link = step
        elif step and not (step in known.FILLERS or step in known.CHANGED or step in ",(."):
            if link and link not in known.TO and link not in "-|?" and label.kind not in (Kind.ANSWER, Kind.LOGIN):
                return
            between += [link, step] if link in known.TO else [step]
            link = ""
        if len(between) > (14 if label.kind is Kind.ANSWER else 7):
            return
        at = _value_start(text, label.end + end, step)
        if at is not None and (span := _value(text, at, label, before, between, link)):
            yield span
            if link != "from":
                return
        if step == "\n":
            return


def _goes_on(label: Label, stop: str, between: list[str]) -> bool:
    """A full stop may only shorten a word, as in "passport no. 123"."""
    return stop == "." and not between and label.kind in (Kind.ACCOUNT, Kind.IDENTITY, Kind.CARD)


def _is_link(step: str, label: Label, is_changed: bool) -> bool:
    if step in _ASSIGNS or step in known.IS or step == "--":
        return True
    if label.kind is Kind.LOGIN:
        return step in ("with", "as", "using", "mit", "met", "avec", "con", "com")
    if step in known.TO:
        return is_changed
    return not step.isascii() and bool(re.fullmatch(_UNSPACED_IS, step))


def _value_start(text: str, at: int, step: str) -> int | None:
    """Past spaces and Markdown. None in a table's header, where the next cell is another name."""
    if step == "|":
        following = text[at : at + 400].split("\n", 2)
        if len(following) > 1 and re.match(_TABLE_RULE, following[1]):
            return None
    closing = r"""(?:["'`](?=[ :=]))?"""
    skipped = re.match(_NEXT_LINE if step == "\n" else closing + _DECORATION, text[at : at + 60])
    return at + skipped.end() if skipped else at


def _value(text: str, at: int, label: Label, before: list[str], between: list[str], link: str) -> Span | None:
    if not known.COMPOUNDS.isdisjoint(between[:1]) and label.kind not in (Kind.CODE, Kind.ANSWER):
        return None
    says_which = not between or between[0] in known.WHICH
    match label.kind:
        case Kind.PASSWORD:
            return _password(text, at, label, before, between, link)
        case Kind.LOGIN:
            return values.login_at(text, at) if link or not between else None
        case Kind.SEED:
            return values.seed_at(text, at + text.startswith(('"', "'", "`"), at)) if link or not between else None
        case Kind.ANSWER:
            return _answer(text, at, label, between, link)
    if not says_which and len(between) > (2 if link else 1) and text[label.start : label.end].isascii():
        return None
    if link in ("\n", "?") and not _stands_alone(text, at, label.kind):
        return None
    return _number(text, at + text.startswith(('"', "'", "`"), at), label, before, between, link)


def _stands_alone(text: str, at: int, kind: Kind) -> bool:
    """Whether the line holds little but a value, as under a heading."""
    line = text[at : at + 200].partition("\n")[0]
    if kind is Kind.PASSWORD:
        return len(line.split()) == 1
    return not re.search(r"(?<![\w-])[^\W\d]{3,}(?![\w-])", line)


def _password(text: str, at: int, label: Label, before: list[str], between: list[str], link: str) -> Span | None:
    around = {*before[-3:], *between, *words(text[label.start : min(at, label.end + 30)])}
    is_owned = not (known.OWNERS.isdisjoint(around) and known.NETWORKS.isdisjoint(around))
    says_which = not between or between[0] in known.WHICH
    if label.name in _EVERYDAY_PASSWORDS:
        if known.ACCOUNTS.isdisjoint(around) and not (link in known.IS | {":"} and says_which):
            return None
        if known.ACCOUNTS.isdisjoint(around) or (label.name == "pass" and between and not link):
            span = values.password_at(text, at, Claim.NEARBY)
            return span if span and re.fullmatch(r"[a-z]{3,}\d+\W?", text[span[0] : span[1]]) else None
    if link in ("\n", "?") and not _stands_alone(text, at, label.kind):
        return None
    if not link:
        if len(between) > (3 if says_which else 1) or (between and between[-1] in known.GRAMMAR):
            return None
        # A fragment: wifi password sunflower
        is_fragment = not known.NETWORKS.isdisjoint(between[-1:] or before[-1:]) and _stands_alone(text, at, label.kind)
        span = values.password_at(text, at, Claim.STATED if is_fragment else Claim.NEARBY)
        return None if span and re.fullmatch(r"(?:19|20)\d\d", text[span[0] : span[1]]) else span
    if not says_which and len(between) > 2:
        return None
    if not says_which and link != ":":
        return values.password_at(text, at, Claim.NEARBY)
    if link in ("\n", "?", "-", "--") and not is_owned and not between and known.ACCOUNTS.isdisjoint(around):
        return values.password_at(text, at, Claim.NEARBY)
    return values.password_at(text, at, Claim.OWNED if is_owned and link != "?" else Claim.STATED)


def _number(text: str, at: int, label: Label, before: list[str], between: list[str], link: str) -> Span | None:
    if not known.PUBLIC.isdisjoint([*before[-1:], *between[:1], *between[-1:]]):
        return None
    if not link and between and (between[-1] in known.GRAMMAR or len(between) > 3):
        return None
    span = values.codes_at(text, at) if label.kind is Kind.ONE_TIME else values.number_at(text, at, label.kind)
    if not span:
        return None
    value = text[span[0] : span[1]]
    if label.kind is Kind.CODE and not _opens_something(label, value, before, between, link):
        return None
    if label.name.startswith("pin") and _is_another_pin(value, before, between, link):
        return None
    may_be_a_year = link in ("in", "en") or (not link and label.kind is Kind.ONE_TIME)
    if may_be_a_year and re.fullmatch(r"(?:19|20)\d\d", value):
        return None
    return span


def _opens_something(label: Label, value: str, before: list[str], between: list[str], link: str) -> bool:
    if label.name == "alarm":
        return (
            bool(link)
            and not between
            and len(value) >= 4
            and value.isdigit()
            and not re.match(r"[01]\d[0-5][05]$", value)
        )
    if not known.LOCKS.isdisjoint([*before[-2:], *between]):
        return len(value) > 3 or bool(link)
    if not label.name.isascii() and label.name not in _NEEDS_A_LOCK:
        return True
    if not re.fullmatch(r"[#*]?\d[\d -]{3,10}#?", value) or not known.PUBLIC.isdisjoint([*before, *between]):
        return False
    if label.name in ("keypad", "portkod") or not known.LOCKS.isdisjoint(before):
        return True
    leading = [word for word in before if word not in known.FILLERS][-1:]
    return bool(link) and not between and any(word in known.OWNERS or word in known.ARTICLES for word in leading)


def _is_another_pin(value: str, before: list[str], between: list[str], link: str) -> bool:
    """The verb, as in "pin node 2204", a pinned version, or an Indian postcode."""
    if not {"address", "postal", "delivery", "version", "gpio", "dependency"}.isdisjoint([*before, *between]):
        return True
    if "." in value or (words(value) and not (link and not between)):
        return True
    is_owned = any(word in known.OWNERS or word in known.LOCKS or word in known.ARTICLES for word in before[-2:])
    return bool(between) and between[0] not in known.WHICH and not is_owned and link != ":"


def _answer(text: str, at: int, label: Label, between: list[str], link: str) -> Span | None:
    if not link or link in known.TO:
        return None
    if between and between[0] not in known.WHICH and link in known.IS and len(between) > 6:
        return None
    following = text[at : at + 80].partition("\n")[0]
    names_the_question = re.search(r"[?:=→]| - |->|\banswer", following) and "answer" not in label.name
    return None if names_the_question else values.answer_at(text, at)


def _value_before(text: str, label: Label, before: list[str]) -> Iterator[Span]:
    """As in "4821 is my PIN" and "I use sunflower as my password"."""
    if known.OWNERS.isdisjoint(before) and known.ARTICLES.isdisjoint(before):
        return
    after = re.match(r" ([a-z]+)", text[label.end : label.end + 20])
    if after and not (after[1] in known.WHICH or after[1] in known.AFTERWARDS or after[1] in known.FILLERS):
        return
    clause = clause_before(text, label.start)
    tokens = list(re.finditer(r"[^\s*]+", clause))
    for index in range(len(tokens) - 2, max(0, len(tokens) - 7), -1):
        verb, owner = tokens[index][0], tokens[index + 1][0]
        if verb not in known.IS and verb not in ("as", "als", "that's", "thats"):
            continue
        naming = words(clause[tokens[index + 1].end() :])
        if (owner not in known.OWNERS and owner not in known.ARTICLES) or not known.GRAMMAR.isdisjoint(naming):
            return
        first = index - 1
        while first and re.fullmatch(r"[\d-]+", tokens[first - 1][0]) and tokens[first][0][0].isdigit():
            first -= 1
        at = label.start - len(clause) + tokens[first].start()
        subject = text[at : label.start - len(clause) + tokens[index - 1].end()]
        if label.kind in (Kind.PASSWORD, Kind.ANSWER):
            opens = not first or tokens[first - 1][0] in ("use", "using", "used", "btw", "ok", "that")
            is_plain = opens and label.name not in _EVERYDAY_PASSWORDS
            if span := values.password_at(subject, 0, Claim.STATED if is_plain else Claim.NEARBY):
                yield at + span[0], at + span[1]
        elif label.kind not in (Kind.LOGIN, Kind.SEED):
            rest = words(_clause_after(text, label.end))[:4]
            if span := _number(text, at, label, [owner, *naming], rest if label.kind is Kind.CODE else [], verb):
                yield span
        return


def _clause_after(text: str, at: int) -> str:
    return re.split(r"[\n.,;!?]", text[at : at + 60])[0]


def _columns(text: str) -> Iterator[tuple[str, int, int]]:
    """The cells under a table's heading such as PIN."""
    columns: dict[int, tuple[Label, list[str]]] = {}
    previous, offset = "", 0
    for line in text.split("\n"):
        if "|" not in line:
            columns = {}
        elif re.match(_TABLE_RULE, line[:400]):
            columns = _secret_columns(previous)
        elif columns:
            for index, cell in enumerate(re.finditer(r"[^|]+", line)):
                if index in columns and (span := _cell_value(cell[0], *columns[index])):
                    yield columns[index][0].kind.value, offset + cell.start() + span[0], offset + cell.start() + span[1]
        previous = line
        offset += len(line) + 1


def _secret_columns(header: str) -> dict[int, tuple[Label, list[str]]]:
    """Each such column's name, and the words before that in its heading."""
    columns = {}
    for index, cell in enumerate(re.findall(r"[^|]+", header)):
        for label in labels_in(cell[:60]):
            if known.FILLERS.issuperset(words(cell[label.end : 60])):
                columns[index] = label, words(cell[: label.start])
    return columns


def _cell_value(cell: str, label: Label, before: list[str]) -> Span | None:
    at = len(cell) - len(cell.lstrip(" *"))
    return _value(cell, at, label, before, [], ":")
