"""Relative dates written out, so that a text still means the same when it is read later."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from vaultmem.text.dates import SEASONS, Mention, mentions
from vaultmem.text.english import MONTHS, PAST_VERB, WEEKDAYS, has
from vaultmem.text.prose import sentences


class Edit(NamedTuple):
    """A span, and the words that take its place."""

    start: int
    end: int
    words: str

    def moved(self, offset: int) -> "Edit":
        return Edit(self.start + offset, self.end + offset, self.words)


HABIT = (
    "every|each|usually|always|often|sometimes|typically|normally|generally|annually|yearly|monthly|weekly|daily|"
    "regularly|as a rule|as usual|as they do|most [a-z]+s|these days|nowadays|(?:once|twice|times) (?:a|per)|"
    "tends? to|as ever|like all|routine(?:ly)?|traditionally|by tradition|week in|in general|by default|as is|"
    "other days"
)
_FUTURE = r"(?:\bwill|'ll|\bwon't|\bdue|(?:\b(?:am|is|are)|'m|'re) \w+ing|(?:plan|hope)s? to)\b"
_TAKES_A_DATE = "on|in|by|until|till|for|from|to|of|since|before|after|during|through|between|and|than|around|as|about"
_MAKES_A_NOUN = ("the", "a", "an", "my", "our", "that", "ago", "just", "spend", "spent")
_PARTS_OF_DAY = {"morning": " in the morning", "afternoon": " in the afternoon", "evening": " in the evening"}
_PARTS_OF_DAY |= {"tonight": " in the evening", "night": " at night"}


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits made. New words inherit a capital that opened a sentence, and undo a contraction."""
    pieces = []
    done = 0
    for start, end, words in sorted(edits):
        if text[start] in "'’":
            words = " " + words
        elif text[start].isupper() and not _follows_a_word(text, start):
            words = words[:1].upper() + words[1:]
        pieces += [text[done:start], words]
        done = end
    return "".join(pieces) + text[done:]


def _follows_a_word(text: str, at: int) -> bool:
    before = text[max(0, at - 3) : at].rstrip()
    return before[-1:].isalnum()


def lead_of(sentence: str, mention: Mention) -> str:
    """The word before a date, in lower case."""
    words = ["", "", *sentence[max(0, mention.start - 24) : mention.start].lower().split()]
    return "as of" if words[-2:] == ["as", "of"] else words[-1]


def _month(day: date) -> str:
    return f"{MONTHS[day.month - 1].title()} {day.year}"


def _name(mention: Mention, words: str) -> tuple[str, str]:
    """The preposition and the name of a period."""
    first = mention.first
    last = mention.last
    is_rough_week = mention.unit == "week" and not words.endswith(("last week", "this week", "next week"))
    if mention.unit == "about" or is_rough_week:
        middle = first + (last - first) / 2
        if (last - first).days < 30:
            return "around", f"{middle.day} {_month(middle)}"
        return "around", _month(middle)
    match mention.unit:
        case "day":
            days = str(first.day) if first == last else f"{first.day} to {last.day}"
            part_of_day = _PARTS_OF_DAY.get(words.rpartition(" ")[2], "")
            return "on", f"{days} {_month(first)}{part_of_day}"
        case "week":
            return "in", f"the week of {first.day} {_month(first)}"
        case "weekend":
            return "on", f"the weekend of {first.day} {_month(first)}"
        case "season":
            season = next(season for season in SEASONS if season in words)
            return "in", f"{season} {first.year}"
        case "quarter":
            return "in", f"Q{last.month // 3} {first.year}"
        case "month":
            return "in", _month(first)
    return "in", str(first.year)


def written_out(sentence: str, mention: Mention) -> Edit | None:
    """The edit that gives a date in full, or None where other words would not fit in its place."""
    old = sentence[mention.start : mention.end]
    words = old.lower()
    lead = lead_of(sentence, mention)
    after = sentence[mention.end : mention.end + 12]
    if not old[-1].isascii():  # not English
        return None
    if not mention.relative and re.search(r"\d{4}", old):
        return Edit(mention.start, mention.end, old)
    if after.startswith(("'", "-")) or (mention.unit == "about" and words.startswith("the")):
        return None
    if words.startswith(("to", "yes")) and old[0].isupper() and lead[-1:].isalpha():  # "USA Today"
        return None
    ends_a_compound = mention.relative and lead.endswith("-") and lead != "-"
    if lead in _MAKES_A_NOUN or ends_a_compound:
        return None
    preposition, name = _name(mention, words)
    is_subject = not lead and after.startswith((" is ", " was "))
    has_preposition = lead.rpartition(" ")[2] in _TAKES_A_DATE.split("|")
    if mention.relative and not is_subject and not has_preposition:
        name = f"{preposition} {name}"
    return Edit(mention.start, mention.end, name)


def pin_dates(text: str, said: date) -> str:
    """The text with its relative dates written out: "yesterday" becomes "on 8 March 2024". Verbs stay as they are."""
    if not any(mention.relative for mention in mentions(text, said, ahead=True)):
        return text
    edits = []
    for offset, sentence in sentences(text):
        edits += [edit.moved(offset) for edit in _pinning_edits(sentence, said)]
    return edited(text, edits)


def _pinning_edits(sentence: str, said: date) -> Iterator[Edit]:
    is_future = bool(re.search(_FUTURE, sentence))
    is_past = bool(re.search(rf"\b(?:{PAST_VERB})\b", sentence))
    is_habit = has(HABIT, sentence)
    for mention in mentions(sentence, said, ahead=is_future or not is_past):
        words = sentence[mention.start : mention.end].lower()
        # Only the tense tells which Friday is meant, and whether "in two days" is a date or a duration.
        if words in WEEKDAYS and (is_future == is_past or is_habit):
            continue
        if not mention.relative or (words.startswith("in ") and not is_future):
            continue
        if edit := written_out(sentence, mention):
            yield edit
