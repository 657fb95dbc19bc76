"""The same words said again: whether they tell of the same thing, and what the later saying corrects."""

import re
from datetime import datetime, time

from vaultmem.memory import reasons
from vaultmem.memory.model import Kind, Layer, Memory, as_typed
from vaultmem.memory.sameness import without_link_signs
from vaultmem.memory.turns import TurnId
from vaultmem.notes.properties import NewValue, as_text
from vaultmem.text.words import plain

_WORD = r"[^\W_]+"
_MOST_DIGITS = 8  # of `days_said`
_BEFORE_SENTENCE = r"^|[.!?]\s|\n"


def is_same_occasion(first: Memory, second: Memory) -> bool:
    """False where their dates make two events of the same words."""
    if first.valid_from and second.valid_from:
        return _is_same_time(first.valid_from, second.valid_from)
    if first.valid_from:
        return _may_tell_of(second, first, first.valid_from)
    if second.valid_from:
        return _may_tell_of(first, second, second.valid_from)
    return True


def days_said(memory: Memory) -> int:
    typed = as_text(memory.properties.get("days_said")) or ""
    if typed.isdecimal() and len(typed) <= _MOST_DIGITS:
        return int(typed)
    return 1


def has_same_words(first: str, second: str) -> bool:
    return plain(without_link_signs(first)) == plain(without_link_signs(second))


def corrected_dates(earlier: Memory, later: Memory) -> dict[str, NewValue]:
    """The start and end that the later saying gives. Said as long and with no end, a memory has none."""
    dates: dict[str, NewValue] = {}
    if later.valid_from and not earlier.valid_from:
        dates["valid_from"] = as_typed(later, later.valid_from)
    if later.expires:
        dates["expires"] = as_typed(later, later.expires)
    elif later.layer is Layer.LONG and not later.valid_until:
        dates["expires"] = None
        dates["valid_until"] = None
    return dates


def corrected_wording(earlier: str, again: Memory) -> str:
    """The earlier wording, unless the later one sets a word in other letter case and seems to mean it.

    What is overheard in a chat may add capitals. It takes none away, since people leave them out there.
    """
    later = again.text
    if not has_same_words(earlier, later) or _ignores_case(earlier, later):
        return earlier
    changed = _words_in_other_case(earlier, later)
    if not changed:
        return earlier
    if any(word.islower() for word in changed) and _is_overheard(again):
        return earlier
    if earlier.count("[[") <= later.count("[["):
        return later
    new_words = iter(re.findall(_WORD, later))
    return re.sub(_WORD, lambda _: next(new_words), earlier)  # its links stay


def _words_in_other_case(earlier: str, later: str) -> list[str]:
    """As the later has them. The capital that starts a sentence does not count."""
    old_words = re.findall(_WORD, earlier)
    new_words = re.findall(_WORD, later)
    if len(old_words) != len(new_words):
        return []
    starts = {len(re.findall(_WORD, later[: stop.end()])) for stop in re.finditer(_BEFORE_SENTENCE, later)}
    changed = []
    for at, (old, new) in enumerate(zip(old_words, new_words, strict=True)):
        only_starts_sentence = at in starts and old[1:] == new[1:]
        if old != new and old.casefold() == new.casefold() and not only_starts_sentence:
            changed.append(new)
    return changed


def _is_overheard(memory: Memory) -> bool:
    """Whether it was captured from a chat without being asked for."""
    return bool(TurnId.of(memory.properties)) and memory.why != reasons.ASKED


def _ignores_case(earlier: str, later: str) -> bool:
    """Whether the later was typed without the shift key, or with caps lock on."""
    if later.isupper():
        return True
    first_letter = next(filter(str.isalpha, earlier), "")
    return later.islower() and first_letter.isupper()


def _may_tell_of(undated: Memory, dated: Memory, start: datetime) -> bool:
    """Whether words that were given no start may be about what began at `start`."""
    said_on = undated.created.astimezone(start.tzinfo).date()
    if Kind.EPISODIC in (undated.kind, dated.kind):
        return said_on == start.date()
    # What was said before it began, and not as a plan, was about an earlier time.
    is_plan = start > dated.created
    return said_on >= start.date() or is_plan or undated.created >= dated.created


def _is_same_time(one: datetime, other: datetime) -> bool:
    """A bare day is the same as any time on it."""
    if time() in (one.time(), other.time()):
        return one.date() == other.date()
    return one == other
