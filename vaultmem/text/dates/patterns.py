"""The forms in which a date is named in prose, each with the reader that says what it means."""

from vaultmem.text.dates import periods
from vaultmem.text.dates.periods import COUNTS, MONTH_NUMBERS, ROUGH_COUNTS, SEASONS, UNIT_DAYS, Reader
from vaultmem.text.english import WEEKDAYS

_MONTH = "(?:" + "|".join(MONTH_NUMBERS) + r")\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b(?![:.,]\d\d?\b|%)"
_YEAR = r"(?:19|20)\d\d\b"
_THROUGH = r"(?:\s?[-–—]\s?| (?:to|until|till|through) (?:the )?)"
_COUNT = r"(?P<count>\d{1,3}|" + "|".join(COUNTS | ROUGH_COUNTS) + ")(?: of)?"
_WHICH = r"(?P<which>last|next|this past|this coming|this|the coming)"
_ON_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_UNITS = [*UNIT_DAYS, *(f"{unit}s" for unit in UNIT_DAYS)]
_UNIT = "(?P<unit>" + "|".join(UNIT_DAYS) + ")"
_NAMED = rf"(?:{_WHICH} )?(?P<month>%s)(?:(?:,| of)? (?:(?P<year>{_YEAR})|(?P<shift>last|this|next) year\b))?"
# Each rule: the words without which it cannot match (with 0 for any digit), its pattern, and what a match means.
RULES: list[tuple[list[str], str, Reader]] = [
    (["0000"], r"(?<![-/.])(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?![-/.]?\d)", periods.numeric),
    (["0000"], rf"(?P<year>{_YEAR})(?![-/.,:]\d|%| (?!was|is|has|as|this)[a-z]+s\b)", periods.whole_year),
    (
        [*MONTH_NUMBERS],
        rf"{_ON_WEEKDAY}(?:the )?(?<![:.$#-])(?P<day>{_DAY})(?:{_THROUGH}(?P<until>{_DAY}))?(?: of)? "
        rf"(?P<month>{_MONTH})(?:\.?,? (?P<year>{_YEAR}))?",
        periods.day_and_month,
    ),
    (
        [*MONTH_NUMBERS],
        rf"{_ON_WEEKDAY}(?P<month>{_MONTH})(?:(?<=\b...)\.)? (?:the )?(?P<day>{_DAY})"
        rf"(?:{_THROUGH}(?P<until>{_DAY}))?(?:,? (?P<year>{_YEAR}))?",
        periods.day_and_month,
    ),
    ([*MONTH_NUMBERS], _NAMED % _MONTH, periods.month_or_season),
    ([*SEASONS], _NAMED % "|".join(SEASONS) + r"\b", periods.month_or_season),
    (
        ["yesterday", "today", "tonight", "tomorrow", "morning", "afternoon", "evening", "night"],
        r"(?:(?:the )?day (?:before|after) (?=yes|tom))?"
        r"(?P<word>yesterday|today|tonight|tomorrow|last(?= night)|this(?= morning| afternoon| evening))"
        r"(?: (?:morning|afternoon|evening|night))?\b",
        periods.near_day,
    ),
    (
        WEEKDAYS,
        rf"(?:(?P<week_first>last|this|next) week,? on |{_WHICH} )?(?P<name>{'|'.join(WEEKDAYS)})\b"
        r"(?: (?:of )?(?P<week>last|this|next) week\b)?",
        periods.weekday,
    ),
    (
        [*UNIT_DAYS][1:],
        rf"{_WHICH} {_UNIT}\b(?<!day)(?! of\b)",
        periods.next_or_last,
    ),
    (
        _UNITS,
        rf"(?P<inside>in )?(?P<roughly>about |around |over |almost |nearly )?(?:a )?{_COUNT} {_UNIT}s?\b"
        r"(?:(?P<ago> ago)\b|(?P<hence> from (?:now|today)|['’]?s? time)\b)?",
        periods.distance,
    ),
    (_UNITS, rf"the (?P<which>past|last|next|coming) (?:{_COUNT} )?{_UNIT}s?\b(?! of\b)", periods.stretch),
]
CHINESE_RULES: list[tuple[str, Reader]] = [
    (r"(?:(?P<year>\d{4})\s?年\s?)?(?<!\d)(?P<month>\d\d?)\s?月(?:\s?(?P<day>\d\d?)\s?[日号])?", periods.numeric),
    (r"(?<!\d)(?P<year>(?:19|20)\d\d)\s?年", periods.whole_year),
    (r"(?P<word>[前昨今明后]天)", periods.near_day),
]
