"""One date, typed as the value of a property or an option."""

import re
from datetime import datetime


def parse_moment(value: str) -> datetime | None:
    """One date, with or without a time; None if it is partial or ambiguous.

    A month with its year stands for its first day. A value with no zone stays naive.
    """
    unlinked = value.strip().strip("\"'[]").partition("|")[0]
    value = " ".join(unlinked.split())
    is_month = len(value) == 7 and value[4] == "-"
    try:
        return datetime.fromisoformat(f"{value}-01" if is_month else value)
    except ValueError:
        return _in_another_form(value)


def _in_another_form(value: str) -> datetime | None:
    if len(value) > 80 or not re.search(r"\d{4}", value):
        return None
    from dateutil import parser

    value = re.sub(r"\s?[年月]\s?", "-", value).replace("日", " ").rstrip("-. ")
    value = re.sub(r"(?:GMT|UTC)(?=[+-])", "", value)  # dateutil would turn the sign round, as POSIX does
    may_open_with_day = not value[:4].isdigit()
    # What changes with the default was left out, and what changes with the order is ambiguous.
    try:
        one = parser.parse(value, default=datetime(2000, 1, 1), dayfirst=False, tzinfos=_offset)
        other = parser.parse(value, default=datetime(2004, 3, 1), dayfirst=may_open_with_day, tzinfos=_offset)
        return one if one.isoformat() == other.isoformat() else None
    except (ValueError, ArithmeticError):
        return None


def _offset(zone: str | None, offset: int | None) -> int | None:
    if zone and offset is None:
        raise ValueError(f"{zone} names several zones")
    return offset
