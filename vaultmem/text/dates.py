"""Dates as people write them: named in prose, or typed as one value.

Weeks start on Monday, and seasons are those of the northern hemisphere.
"""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from vaultmem.text.english import MONTHS, NUMBERS, WEEKDAYS


class Mention(NamedTuple):
    """A date in a text. The span leaves out a preposition, unless the meaning needs it ("in three days")."""

    start: int
    end: int
    first: date
    last: date
    unit: str  # day, week, weekend, month, season, quarter or year; "about" where the range is only an estimate
    relative: bool  # "tomorrow" and "last March" are, "14 April" is not


Period = tuple[date, date, str]
Reader = Callable[[re.Match[str], date, bool], Period | None]

SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_MONTH_NUMBERS = {short: n for n, name in enumerate(MONTHS, 1) for short in (name, name[:3])} | {"sept": 9}
_COUNTS = {word: n for n, word in enumerate(NUMBERS, 1)} | {"a": 1, "twenty": 20, "thirty": 30}
_ROUGH_COUNTS = {"couple": 2, "few": 3, "several": 4}
_UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "fortnight": 14, "month": 30, "quarter": 91, "year": 365}
_NEAR_DAYS = {"yesterday": -1, "last": -1, "tomorrow": 1, "前天": -2, "昨天": -1, "今天": 0, "明天": 1, "后天": 2}
_STEPS = {"last": -1, "past": -1, "next": 1}

_MONTH = "(?:" + "|".join(_MONTH_NUMBERS) + r")\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b(?![:.,]\d\d?\b|%)"
_YEAR = r"(?:19|20)\d\d\b"
_THROUGH = r"(?:\s?[-–—]\s?| (?:to|until|till|through) (?:the )?)"
_COUNT = r"(?P<count>\d{1,3}|" + "|".join(_COUNTS | _ROUGH_COUNTS) + ")(?: of)?"
_WHICH = r"(?P<which>last|next|this past|this coming|this|the coming)"
_ON_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"


def _shift(day: date, count: int, unit: str) -> date:
    if months := {"month": 1, "quarter": 3, "year": 12}.get(unit):
        year, month = divmod(day.year * 12 + day.month - 1 + count * months, 12)
        return date(year, month + 1, min(day.day, 28))
    return day + timedelta(count * _UNIT_DAYS[unit])


def _months(year: int, month: int, count: int, unit: str) -> Period:
    first = date(year, month, 1)
    return first, _shift(first, count, "month") - timedelta(1), unit


def _around(day: date, unit: str) -> Period:
    """The calendar week, month and so on that holds the day."""
    if unit in ("week", "weekend", "fortnight"):
        sunday = day + timedelta(6 - day.weekday())
        return (sunday - timedelta(1), sunday, unit) if unit == "weekend" else (sunday - timedelta(6), sunday, "week")
    if length := {"month": 1, "quarter": 3, "year": 12}.get(unit):
        return _months(day.year, day.month - (day.month - 1) % length, length, unit)
    return day, day, "day"


def _in_year(period: Callable[[int], Period], year: str | None, which: str, said: date, ahead: bool) -> Period | None:
    """A period that comes every year: in the year given, or else the one that the speaker means."""
    if year:
        return period(int(year))
    step = _STEPS.get(which.rpartition(" ")[2], 0)
    ahead = step >= 0 and (ahead or step > 0 or "coming" in which)
    for offset in range(-1, 9) if ahead else range(0, -9, -1):  # 29 February can be eight years off
        try:
            first, last, _ = found = period(said.year + offset)
        except ValueError:
            continue
        if ahead and ((first - said).days > 61 if step else last >= said):  # in May, "next June" is a year off
            return found
        if not ahead and (last < said if step else first <= said or (which == "this" and first.month != 12)):
            return found
    return None


def _numeric(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    year, month, day = match["year"], int(match["month"]), match["day"]
    if not day:
        return _in_year(lambda y: _months(y, month, 1, "month"), year, "", said, ahead) if year else None
    return _in_year(lambda y: _around(date(y, month, int(day)), "day"), year, "", said, ahead)


def _day_and_month(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    month = _MONTH_NUMBERS[match["month"]]
    days = [int(day.rstrip("stndrh")) for day in (match["day"], match["until"] or match["day"])]

    def period(year: int) -> Period:
        return date(year, month, min(days)), date(year, month, days[1]), "day"

    return _in_year(period, match["year"], "", said, ahead)


def _month_or_season(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    name, year = match["month"], match["year"]
    if match["shift"]:
        year = str(said.year + _STEPS.get(match["shift"], 0))
    start, length, unit = (SEASONS[name], 3, "season") if name in SEASONS else (_MONTH_NUMBERS[name], 1, "month")
    return _in_year(lambda y: _months(y, start, length, unit), year, match["which"] or "", said, ahead)


def _year(match: re.Match[str], said: date, ahead: bool) -> Period:
    return _months(int(match["year"]), 1, 12, "year")


def _near_day(match: re.Match[str], said: date, ahead: bool) -> Period:
    offset = _NEAR_DAYS.get(match["word"], 0) * (2 if match[0].startswith(("the", "day")) else 1)
    return _around(said + timedelta(offset), "day")


def _weekday(match: re.Match[str], said: date, ahead: bool) -> Period:
    weekday, which = WEEKDAYS.index(match["name"]), match["which"] or ""
    until = (weekday - said.weekday()) % 7
    if week := match["week"] or match["week_first"]:
        offset = weekday - said.weekday() + 7 * _STEPS.get(week, 0)
    elif which in ("last", "this past"):
        offset = until - 7
    elif which == "next":  # nobody calls tomorrow or the day after "next Friday"
        offset = until if until > 2 else until + 7
    elif which == "this":
        offset = until if ahead else weekday - said.weekday()
    else:
        offset = (until or 7) if ahead or which else -(-until % 7)
    return _around(said + timedelta(offset), "day")


def _next_or_last(match: re.Match[str], said: date, ahead: bool) -> Period:
    step = _STEPS.get(match["which"].rpartition(" ")[2], 0)
    if "coming" in match["which"] and match["unit"] != "weekend":
        step = 1
    return _around(_shift(said, step, match["unit"]), match["unit"])


def _count(word: str | None) -> int:
    return (_COUNTS.get(word) or _ROUGH_COUNTS.get(word) or int(word)) if word else 1


def _distance(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    if not (match["ago"] or match["hence"] or match["inside"]):
        return None
    if not (match["ago"] or match["hence"] or ahead):  # "I read it in three days" is a duration
        before = match.string[max(0, match.start() - 60) : match.start()]
        if re.search(r"(?:\wed|\b(?:did|read|ran|built|wrote|made|was|were|had|time))\b[^.!?]*$", before):
            return None
    count, unit = _count(match["count"]), match["unit"]
    day = _shift(said, -count if match["ago"] else count, unit)
    if match["count"] in _ROUGH_COUNTS or match["roughly"]:
        slack = timedelta(_UNIT_DAYS[unit] * (count // 3 + 1))
        return day - slack, day + slack, "about"
    if unit in ("week", "fortnight"):
        return day - timedelta(3), day + timedelta(3), "week"
    return _around(day, unit)


def _stretch(match: re.Match[str], said: date, ahead: bool) -> Period:
    count = _count(match["count"]) * _STEPS.get(match["which"], 1)
    edge = _shift(said, count, match["unit"])
    return min(edge, said), max(edge, said), "about"


_UNITS = [*_UNIT_DAYS, *(f"{unit}s" for unit in _UNIT_DAYS)]
_UNIT = "(?P<unit>" + "|".join(_UNIT_DAYS) + ")"
_NAMED = rf"(?:{_WHICH} )?(?P<month>%s)(?:(?:,| of)? (?:(?P<year>{_YEAR})|(?P<shift>last|this|next) year\b))?"
# Each rule: the words without which it cannot match (with 0 for any digit), its pattern, and what a match means.
_RULES: list[tuple[list[str], str, Reader]] = [
    (["0000"], r"(?<![-/.])(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?![-/.]?\d)", _numeric),
    (["0000"], rf"(?P<year>{_YEAR})(?![-/.,:]\d|%| (?!was|is|has|as|this)[a-z]+s\b)", _year),
    (
        [*_MONTH_NUMBERS],
        rf"{_ON_WEEKDAY}(?:the )?(?<![:.$#-])(?P<day>{_DAY})(?:{_THROUGH}(?P<until>{_DAY}))?(?: of)? "
        rf"(?P<month>{_MONTH})(?:\.?,? (?P<year>{_YEAR}))?",
        _day_and_month,
    ),
    (
        [*_MONTH_NUMBERS],
        rf"{_ON_WEEKDAY}(?P<month>{_MONTH})(?:(?<=\b...)\.)? (?:the )?(?P<day>{_DAY})"
        rf"(?:{_THROUGH}(?P<until>{_DAY}))?(?:,? (?P<year>{_YEAR}))?",
        _day_and_month,
    ),
    ([*_MONTH_NUMBERS], _NAMED % _MONTH, _month_or_season),
    ([*SEASONS], _NAMED % "|".join(SEASONS) + r"\b", _month_or_season),
    (
        ["yesterday", "today", "tonight", "tomorrow", "morning", "afternoon", "evening", "night"],
        r"(?:(?:the )?day (?:before|after) (?=yes|tom))?"
        r"(?P<word>yesterday|today|tonight|tomorrow|last(?= night)|this(?= morning| afternoon| evening))"
        r"(?: (?:morning|afternoon|evening|night))?\b",
        _near_day,
    ),
    (
        WEEKDAYS,
        rf"(?:(?P<week_first>last|this|next) week,? on |{_WHICH} )?(?P<name>{'|'.join(WEEKDAYS)})\b"
        r"(?: (?:of )?(?P<week>last|this|next) week\b)?",
        _weekday,
    ),
    (
        [*_UNIT_DAYS][1:],
        rf"{_WHICH} {_UNIT}\b(?<!day)(?! of\b)",
        _next_or_last,
    ),
    (
        _UNITS,
        rf"(?P<inside>in )?(?P<roughly>about |around |over |almost |nearly )?(?:a )?{_COUNT} {_UNIT}s?\b"
        r"(?:(?P<ago> ago)\b|(?P<hence> from (?:now|today)|['’]?s? time)\b)?",
        _distance,
    ),
    (_UNITS, rf"the (?P<which>past|last|next|coming) (?:{_COUNT} )?{_UNIT}s?\b(?! of\b)", _stretch),
]
_CHINESE: list[tuple[str, Reader]] = [
    (r"(?:(?P<year>\d{4})\s?年\s?)?(?<!\d)(?P<month>\d\d?)\s?月(?:\s?(?P<day>\d\d?)\s?[日号])?", _numeric),
    (r"(?<!\d)(?P<year>(?:19|20)\d\d)\s?年", _year),
    (r"(?P<word>[前昨今明后]天)", _near_day),
]
_GATED_RULES = [(frozenset(map(str.encode, words)), pattern, read) for words, pattern, read in _RULES]
_TRIGGERS = frozenset(word for words, _, _ in _GATED_RULES for word in words)
_FOLD = bytes(c | 32 if chr(c).isalpha() else 48 if chr(c).isdigit() else 32 for c in range(256))
_REACH = 48  # no match goes further than this from its trigger word
_SURE_LEADS = {"in", "during", "since", "until", "till", "early", "late", "mid", "throughout"}
_LEADS = _SURE_LEADS | {"of", "for", "by", "from", "to", "before", "after", "through", "between", "and", "around"}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(r"\b" + pattern.replace(" ", r"\s\s?"))


def _is_date(match: re.Match[str], text: str, unit: str) -> bool:
    """Whether the words around a match allow it: no name, verb, amount or recurring date."""
    lead = ["", "", "", *match.string[max(0, match.start() - 24) : match.start()].replace("-", " ").split()]
    after = match.string[match.end() : match.end() + 16]
    groups = match.groupdict()
    if not match[0].isascii() and match[0][-1] in "年月日号天":
        return not lead[-1].endswith(("每年", "每", "目", "之", "以"))
    if groups.get("which") and lead[-1] in ("the", "my", "our", "your", "his", "her", "their", "its"):
        return False
    if not groups.get("year") and (
        {"every", "each"} & {lead[-1], lead[-2] if lead[-1] in ("other", "second") else ""}
        or lead[-3:-1] in (["every", "year"], ["each", "year"])
        or after.lstrip().startswith(
            ("every year", "each year", "annually", "mornings", "afternoons", "evenings", "nights")
        )
    ):
        return False
    if groups.get("name"):
        return lead[-1] not in ("a", "any", "black", "good", "cyber", "easter", "first", "second", "third")
    if match[0] == groups.get("year"):
        return lead[-1] in _LEADS or lead[-1] == "year"
    name = groups.get("month") or ""
    if not name.isalpha() or groups.get("year") or groups.get("shift"):
        return True
    if name == "may" and text[match.start("month")] == "m" and after.lstrip()[:1].isalpha():
        return lead[-1] == "on" or " of " in match[0]
    if unit == "day" or groups["which"]:
        return match[0] != "this march" or text[match.start("month")] == "M"
    if unit == "season" or after.startswith(("'s", "’s")):
        return False
    if name in ("april", "may", "june", "august", "march") or name not in MONTHS:
        return lead[-1] in _SURE_LEADS or (lead[-1] == "of" and lead[-2] in ("end", "start", "beginning", "middle"))
    return lead[-1] in _LEADS


def mentions(text: str, said: date, *, ahead: bool = False) -> list[Mention]:
    """The dates named in a text that was said on the given day, in order and without overlaps.

    A date with no year is the latest one not after `said` or, with `ahead`, the next one.
    """
    folded = text.encode("ascii", "replace").translate(_FOLD)
    present = _TRIGGERS.intersection(folded.split())
    chinese = "月" in text or "年" in text or "天" in text
    if not present and not chinese:
        return []
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case would shift the spans
    matches = [(m, read) for pattern, read in _CHINESE for m in re.finditer(pattern, lower)] if chinese else []
    for triggers, pattern, read in _GATED_RULES:
        if words := present & triggers:
            start, end = min(map(folded.find, words)) - _REACH, max(map(folded.rfind, words)) + _REACH
            matches += [(match, read) for match in _compiled(pattern).finditer(lower, start, end)]
    found: list[Mention] = []
    taken = 0
    for match, read in sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if match.start() < taken:
            continue
        try:
            period = read(match, said, ahead)
        except (ValueError, OverflowError):  # 2024-13-45, or past the end of the calendar
            period = None
        if period or read is _day_and_month:  # "31 April 2024" is no mention of April either
            taken = match.end()
        if period and _is_date(match, text, period[2]):
            groups = match.groupdict()
            named = groups.get("year") or (groups.get("month") and not (groups.get("which") or groups.get("shift")))
            found.append(Mention(match.start(), match.end(), *period, not named))
    return found


def parse_moment(value: str) -> datetime | None:
    """One date, with or without a time, as typed in a property or an option; None if partial or ambiguous.

    A month with its year stands for its first day. A value with no zone stays naive.
    """
    value = " ".join(value.strip().strip("\"'[]").partition("|")[0].split())
    try:
        return datetime.fromisoformat(value + "-01" if len(value) == 7 and value[4] == "-" else value)
    except ValueError:
        if len(value) > 80 or not re.search(r"\d{4}", value):
            return None
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise ValueError(f"{name} names several zones")
        return offset

    value = re.sub(r"\s?[年月]\s?", "-", value).replace("日", " ").rstrip("-. ")
    value = re.sub(r"(?:GMT|UTC)(?=[+-])", "", value)  # dateutil would turn the sign round, as POSIX does
    orders = (False, False) if value[:4].isdigit() else (False, True)
    try:
        # What changes with the default was left out, and what changes with the order is ambiguous.
        one, other = (
            parser.parse(value, default=default, dayfirst=dayfirst, tzinfos=zone)
            for default, dayfirst in zip((datetime(2000, 1, 1), datetime(2004, 3, 1)), orders, strict=True)
        )
        return one if one.isoformat() == other.isoformat() else None
    except (ValueError, ArithmeticError):
        return None
