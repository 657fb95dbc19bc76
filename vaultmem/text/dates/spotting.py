"""Where a text names a date, and where the same words are a name, a verb, an amount or a habit."""

import re
from datetime import date
from functools import cache
from typing import NamedTuple

from vaultmem.text.dates.patterns import CHINESE_RULES, RULES
from vaultmem.text.dates.periods import Reader, day_and_month
from vaultmem.text.english import MONTHS


class Mention(NamedTuple):
    """A date in a text. The span leaves out a preposition, unless the meaning needs it ("in three days")."""

    start: int
    end: int
    first: date
    last: date
    unit: str  # day, week, weekend, month, season, quarter or year; "about" where the range is only an estimate
    relative: bool  # "tomorrow" and "last March" are, "14 April" is not


_GATED_RULES = [(frozenset(map(str.encode, words)), pattern, read) for words, pattern, read in RULES]
_TRIGGERS = frozenset(word for words, _, _ in _GATED_RULES for word in words)
_REACH = 48  # no match goes further than this from its trigger word
_SURE_LEADS = {"in", "during", "since", "until", "till", "early", "late", "mid", "throughout"}
_LEADS = _SURE_LEADS | {"of", "for", "by", "from", "to", "before", "after", "through", "between", "and", "around"}
_POSSESSIVES = ("the", "my", "our", "your", "his", "her", "their", "its")
_RECURS = ("every year", "each year", "annually", "mornings", "afternoons", "evenings", "nights")
_BEFORE_NO_WEEKDAY = ("a", "any", "black", "good", "cyber", "easter", "first", "second", "third")


def _folded_byte(code: int) -> int:
    """A letter in lower case, 0 for a digit, and a space for all else."""
    if chr(code).isalpha():
        return code | 0x20
    return ord("0") if chr(code).isdigit() else ord(" ")


_FOLD = bytes(map(_folded_byte, range(256)))


def mentions(text: str, said: date, *, ahead: bool = False) -> list[Mention]:
    """The dates named in a text that was said on the given day, in order and without overlaps.

    A date with no year is the latest one not after `said` or, with `ahead`, the next one.
    """
    found: list[Mention] = []
    taken = 0
    for match, read in _matches(text):
        if match.start() < taken:
            continue
        try:
            period = read(match, said, ahead)
        except (ValueError, OverflowError):  # 2024-13-45, or past the end of the calendar
            period = None
        if period or read is day_and_month:  # "31 April 2024" is no mention of April either
            taken = match.end()
        if period and _is_date(match, text, period.unit):
            found.append(Mention(match.start(), match.end(), *period, _is_relative(match)))
    return found


def _matches(text: str) -> list[tuple[re.Match[str], Reader]]:
    """Every match of a rule in the lower-cased text, in order and longest first."""
    folded = text.encode("ascii", "replace").translate(_FOLD)
    present = _TRIGGERS.intersection(folded.split())
    has_chinese_date = "月" in text or "年" in text or "天" in text
    if not present and not has_chinese_date:
        return []
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case would shift the spans
    matches = []
    if has_chinese_date:
        for pattern, read in CHINESE_RULES:
            matches += [(match, read) for match in re.finditer(pattern, lower)]
    for triggers, pattern, read in _GATED_RULES:
        words = present & triggers
        if words:
            start = min(map(folded.find, words)) - _REACH
            end = max(map(folded.rfind, words)) + _REACH
            matches += [(match, read) for match in _compiled(pattern).finditer(lower, start, end)]
    return sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end()))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(r"\b" + pattern.replace(" ", r"\s\s?"))


def _is_relative(match: re.Match[str]) -> bool:
    groups = match.groupdict()
    if groups.get("year"):
        return False
    return not groups.get("month") or bool(groups.get("which") or groups.get("shift"))


def _is_date(match: re.Match[str], text: str, unit: str) -> bool:
    """Whether the words around a match allow it: no name, verb, amount or recurring date."""
    before = match.string[max(0, match.start() - 24) : match.start()]
    lead = ["", "", "", *before.replace("-", " ").split()]
    after = match.string[match.end() : match.end() + 16]
    groups = match.groupdict()
    if match[0][-1] in "年月日号天":
        return not lead[-1].endswith(("每年", "每", "目", "之", "以"))
    if groups.get("which") and lead[-1] in _POSSESSIVES:
        return False
    if not groups.get("year") and _recurs(lead, after):
        return False
    if groups.get("name"):
        return lead[-1] not in _BEFORE_NO_WEEKDAY
    if match[0] == groups.get("year"):
        return lead[-1] in _LEADS or lead[-1] == "year"
    month = groups.get("month") or ""
    if not month.isalpha() or groups.get("year") or groups.get("shift"):
        return True
    has_capital = text[match.start("month")].isupper()
    if month == "may" and not has_capital and after.lstrip()[:1].isalpha():
        return lead[-1] == "on" or " of " in match[0]
    if unit == "day" or groups["which"]:
        return match[0] != "this march" or has_capital
    if unit == "season" or after.startswith(("'s", "’s")):
        return False
    return _leads_to_month(lead, month)


def _recurs(lead: list[str], after: str) -> bool:
    """As in "every other Friday" and "in June each year"."""
    determiner = lead[-2] if lead[-1] in ("other", "second") else lead[-1]
    if determiner in ("every", "each") or lead[-3:-1] in (["every", "year"], ["each", "year"]):
        return True
    return after.lstrip().startswith(_RECURS)


def _leads_to_month(lead: list[str], month: str) -> bool:
    """Whether a bare month is one. Those that are also names, verbs or abbreviations need a surer word before them."""
    if month in MONTHS and month not in ("april", "may", "june", "august", "march"):
        return lead[-1] in _LEADS
    return lead[-1] in _SURE_LEADS or (lead[-1] == "of" and lead[-2] in ("end", "start", "beginning", "middle"))
