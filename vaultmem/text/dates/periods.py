"""The days that a date's words stand for.

Each reader takes a match of its pattern, the day on which it was said, and whether to look `ahead` from that day.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from vaultmem.text.english import MONTHS, NUMBERS, WEEKDAYS


class Period(NamedTuple):
    first: date
    last: date
    unit: str


Reader = Callable[[re.Match[str], date, bool], Period | None]

SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
MONTH_NUMBERS = {short: n for n, name in enumerate(MONTHS, 1) for short in (name, name[:3])} | {"sept": 9}
COUNTS = {word: n for n, word in enumerate(NUMBERS, 1)} | {"a": 1, "twenty": 20, "thirty": 30}
ROUGH_COUNTS = {"couple": 2, "few": 3, "several": 4}
UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "fortnight": 14, "month": 30, "quarter": 91, "year": 365}
_NEAR_DAYS = {"yesterday": -1, "last": -1, "tomorrow": 1, "前天": -2, "昨天": -1, "今天": 0, "明天": 1, "后天": 2}
_STEPS = {"last": -1, "past": -1, "next": 1}
_UNIT_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_AFTER_A_PAST_VERB = r"(?:\wed|\b(?:did|read|ran|built|wrote|made|was|were|had|time))\b[^.!?]*$"


def numeric(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    """As in "2026-03-02" and "3月2日"."""
    month = int(match["month"])
    if match["day"]:
        day = int(match["day"])
        return _in_year(lambda year: _around(date(year, month, day), "day"), match["year"], "", said, ahead)
    if match["year"]:
        return _months(int(match["year"]), month, 1, "month")
    return None


def day_and_month(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    """As in "14 April" and "April 14 to 16"."""
    month = MONTH_NUMBERS[match["month"]]
    first = int(match["day"].rstrip("stndrh"))
    last = int(match["until"].rstrip("stndrh")) if match["until"] else first

    def period(year: int) -> Period:
        return Period(date(year, month, min(first, last)), date(year, month, last), "day")

    return _in_year(period, match["year"], "", said, ahead)


def month_or_season(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    """As in "last March" and "summer next year"."""
    name = match["month"]
    stated_year = match["year"]
    if match["shift"]:
        stated_year = str(said.year + _step(match["shift"]))

    def period(year: int) -> Period:
        if name in SEASONS:
            return _months(year, SEASONS[name], 3, "season")
        return _months(year, MONTH_NUMBERS[name], 1, "month")

    return _in_year(period, stated_year, match["which"] or "", said, ahead)


def whole_year(match: re.Match[str], said: date, ahead: bool) -> Period:
    """As in "2024"."""
    return _months(int(match["year"]), 1, 12, "year")


def near_day(match: re.Match[str], said: date, ahead: bool) -> Period:
    """As in "tonight" and "the day after tomorrow"."""
    offset = _NEAR_DAYS.get(match["word"], 0)
    if match[0].startswith(("the", "day")):
        offset *= 2
    return _around(said + timedelta(offset), "day")


def weekday(match: re.Match[str], said: date, ahead: bool) -> Period:
    """As in "next Friday" and "Friday last week"."""
    in_this_week = WEEKDAYS.index(match["name"]) - said.weekday()
    week = match["week"] or match["week_first"]
    if week:
        return _around(said + timedelta(in_this_week + 7 * _step(week)), "day")
    offset = _days_to_weekday(in_this_week, match["which"] or "", ahead)
    return _around(said + timedelta(offset), "day")


def _days_to_weekday(in_this_week: int, which: str, ahead: bool) -> int:
    until = in_this_week % 7
    since = -in_this_week % 7
    if which in ("last", "this past"):
        return until - 7
    if which == "next":  # nobody calls tomorrow or the day after "next Friday"
        return until if until > 2 else until + 7
    if which == "this":
        return until if ahead else in_this_week
    if ahead or which:
        return until or 7
    return -since


def next_or_last(match: re.Match[str], said: date, ahead: bool) -> Period:
    """As in "next week"."""
    unit = match["unit"]
    step = _step(match["which"])
    if "coming" in match["which"] and unit != "weekend":
        step = 1
    return _around(_shift(said, step, unit), unit)


def distance(match: re.Match[str], said: date, ahead: bool) -> Period | None:
    """As in "three days ago" and "in a few weeks"."""
    if not match["ago"] and not match["hence"]:
        before = match.string[max(0, match.start() - 60) : match.start()]
        if not match["inside"] or (not ahead and re.search(_AFTER_A_PAST_VERB, before)):
            return None  # a duration, as in "I read it in three days"
    count = _count(match["count"])
    unit = match["unit"]
    day = _shift(said, -count if match["ago"] else count, unit)
    if match["count"] in ROUGH_COUNTS or match["roughly"]:
        slack = timedelta(UNIT_DAYS[unit] * (count // 3 + 1))
        return Period(day - slack, day + slack, "about")
    if unit in ("week", "fortnight"):
        return Period(day - timedelta(3), day + timedelta(3), "week")
    return _around(day, unit)


def stretch(match: re.Match[str], said: date, ahead: bool) -> Period:
    """As in "the past two weeks"."""
    count = _count(match["count"]) * _STEPS.get(match["which"], 1)
    edge = _shift(said, count, match["unit"])
    return Period(min(edge, said), max(edge, said), "about")


def _step(which: str) -> int:
    """-1 for "last", 1 for "next", and 0 for "this"."""
    return _STEPS.get(which.rpartition(" ")[2], 0)


def _count(word: str | None) -> int:
    if not word:
        return 1
    return COUNTS.get(word) or ROUGH_COUNTS.get(word) or int(word)


def _shift(day: date, count: int, unit: str) -> date:
    if unit not in _UNIT_MONTHS:
        return day + timedelta(count * UNIT_DAYS[unit])
    months = day.year * 12 + day.month - 1 + count * _UNIT_MONTHS[unit]
    year, month = divmod(months, 12)
    return date(year, month + 1, min(day.day, 28))


def _months(year: int, month: int, count: int, unit: str) -> Period:
    first = date(year, month, 1)
    return Period(first, _shift(first, count, "month") - timedelta(1), unit)


def _around(day: date, unit: str) -> Period:
    """The calendar week, month and so on that holds the day."""
    if unit in _UNIT_MONTHS:
        length = _UNIT_MONTHS[unit]
        first_month = day.month - (day.month - 1) % length
        return _months(day.year, first_month, length, unit)
    if unit == "day":
        return Period(day, day, "day")
    sunday = day + timedelta(6 - day.weekday())
    if unit == "weekend":
        return Period(sunday - timedelta(1), sunday, "weekend")
    return Period(sunday - timedelta(6), sunday, "week")


def _in_year(period: Callable[[int], Period], year: str | None, which: str, said: date, ahead: bool) -> Period | None:
    """A period that comes every year: in the year given, or else the one that the speaker means."""
    if year:
        return period(int(year))
    step = _step(which)
    looks_ahead = step > 0 or (step == 0 and (ahead or "coming" in which))
    is_meant = _is_the_next if looks_ahead else _is_the_latest
    offsets = range(-1, 9) if looks_ahead else range(0, -9, -1)  # 29 February can be eight years off
    for offset in offsets:
        try:
            found = period(said.year + offset)
        except ValueError:
            continue
        if is_meant(found, which, said):
            return found
    return None


def _is_the_next(period: Period, which: str, said: date) -> bool:
    if _step(which):
        return (period.first - said).days > 61  # in May, "next June" is a year off
    return period.last >= said


def _is_the_latest(period: Period, which: str, said: date) -> bool:
    if _step(which):
        return period.last < said
    return period.first <= said or (which == "this" and period.first.month != 12)
