"""Relative dates written out, so that a text still means the same when it is read later."""

import re
from collections.abc import Iterable
from datetime import date

from vaultmem.text.dates import SEASONS, Mention, mentions
from vaultmem.text.english import MONTHS, PAST_VERB, WEEKDAYS, has
from vaultmem.text.prose import sentences

Edit = tuple[int, int, str]  # a span, and the words that take its place

HABIT = (
    "every|each|usually|always|often|sometimes|typically|normally|generally|annually|yearly|monthly|weekly|daily|"
    "regularly|as a rule|as usual|as they do|most [a-z]+s|these days|nowadays|(?:once|twice|times) (?:a|per)|"
    "tends? to|as ever|like all|routine(?:ly)?|traditionally|by tradition|week in|in general|by default|as is|"
    "other days"
)
_FUTURE = r"(?:\bwill|'ll|\bwon't|\bdue|(?:\b(?:am|is|are)|'m|'re) \w+ing|(?:plan|hope)s? to)\b"
_TAKES_A_DATE = "on|in|by|until|till|for|from|to|of|since|before|after|during|through|between|and|than|around|as|about"
_PARTS_OF_DAY = {"morning": " in the morning", "afternoon": " in the afternoon", "evening": " in the evening"}
_PARTS_OF_DAY |= {"tonight": " in the evening", "night": " at night"}


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits made. New words inherit a capital that opened a sentence, and undo a contraction."""
    pieces, done = [], 0
    for start, end, words in sorted(edits):
        if text[start] in "'’":
            words = " " + words
        elif text[start].isupper() and not text[max(0, start - 3) : start].rstrip()[-1:].isalnum():
            words = words[:1].upper() + words[1:]
        pieces += [text[done:start], words]
        done = end
    return "".join(pieces) + text[done:]


def lead_of(sentence: str, mention: Mention) -> str:
    """The word before a date, in lower case."""
    words = ["", "", *sentence[max(0, mention.start - 24) : mention.start].lower().split()]
    return "as of" if words[-2:] == ["as", "of"] else words[-1]


def _month(day: date) -> str:
    return f"{MONTHS[day.month - 1].title()} {day.year}"


def _name(mention: Mention, words: str) -> tuple[str, str]:
    """The preposition and the name of a period."""
    first, last = mention.first, mention.last
    if mention.unit == "about" or (
        mention.unit == "week" and not words.endswith(("last week", "this week", "next week"))
    ):
        middle = first + (last - first) / 2
        return "around", f"{middle.day} {_month(middle)}" if (last - first).days < 30 else _month(middle)
    if mention.unit == "day":
        days = str(first.day) if first == last else f"{first.day} to {last.day}"
        return "on", f"{days} {_month(first)}{_PARTS_OF_DAY.get(words.rpartition(' ')[2], '')}"
    if mention.unit in ("week", "weekend"):
        return "in" if mention.unit == "week" else "on", f"the {mention.unit} of {first.day} {_month(first)}"
    if mention.unit == "season":
        return "in", f"{next(season for season in SEASONS if season in words)} {first.year}"
    if mention.unit == "quarter":
        return "in", f"Q{last.month // 3} {first.year}"
    return "in", _month(first) if mention.unit == "month" else str(first.year)


def written_out(sentence: str, mention: Mention) -> Edit | None:
    """The edit that gives a date in full, or None where other words would not fit in its place."""
    old, lead = sentence[mention.start : mention.end], lead_of(sentence, mention)
    words, after = old.lower(), sentence[mention.end : mention.end + 12]
    if not old[-1].isascii():  # not English
        return None
    if not mention.relative and re.search(r"\d{4}", old):
        return mention.start, mention.end, old
    if after.startswith(("'", "-")) or (mention.unit == "about" and words.startswith("the")):
        return None
    if words.startswith(("to", "yes")) and old[0].isupper() and lead[-1:].isalpha():  # "USA Today"
        return None
    if lead in ("the", "a", "an", "my", "our", "that", "ago", "just", "spend", "spent") or (
        lead[-1:] == "-" and mention.relative and lead != "-"
    ):
        return None
    preposition, name = _name(mention, words)
    is_subject = not lead and after.startswith((" is ", " was "))
    if mention.relative and not is_subject and lead.rpartition(" ")[2] not in _TAKES_A_DATE.split("|"):
        name = f"{preposition} {name}"
    return mention.start, mention.end, name


def pin_dates(text: str, said: date) -> str:
    """The text with its relative dates written out: "yesterday" becomes "on 8 March 2024". Verbs stay as they are."""
    if not any(mention.relative for mention in mentions(text, said, ahead=True)):
        return text
    edits = []
    for offset, sentence in sentences(text):
        future, past = bool(re.search(_FUTURE, sentence)), bool(re.search(rf"\b(?:{PAST_VERB})\b", sentence))
        habit = has(HABIT, sentence)
        for mention in mentions(sentence, said, ahead=future or not past):
            words = sentence[mention.start : mention.end].lower()
            # Only the tense tells which Friday is meant, and whether "in two days" is a date or a duration.
            if words in WEEKDAYS and (future == past or habit):
                continue
            if words.startswith("in ") and not future:
                continue
            if mention.relative and (edit := written_out(sentence, mention)):
                edits.append((offset + edit[0], offset + edit[1], edit[2]))
    return edited(text, edits)
