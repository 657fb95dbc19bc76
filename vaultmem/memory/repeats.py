"""The same words said again: whether they tell of the same thing, and what the later saying corrects."""

import re
from datetime import datetime, time

from vaultmem.memory import reasons
from vaultmem.memory.model import Kind, Layer, Memory, as_typed
from vaultmem.notes.properties import NewValue
from vaultmem.text.words import plain

_WORD = r"[^\W_]+"


def is_same_occasion(first: Memory, second: Memory) -> bool:
    """False where their dates make two events of the same words."""
    if first.valid_from and second.valid_from:
        return _is_same_time(first.valid_from, second.valid_from)
    dated, undated = (first, second) if first.valid_from else (second, first)
    if not dated.valid_from:
        return True
    said_on = undated.created.astimezone(dated.valid_from.tzinfo).date()
    if Kind.EPISODIC in (first.kind, second.kind):
        return said_on == dated.valid_from.date()
    # What was said before it began, and not as a plan, was about an earlier time.
    return said_on >= dated.valid_from.date() or dated.valid_from > dated.created or undated.created >= dated.created


def has_same_words(first: str, second: str) -> bool:
    return _bare(first) == _bare(second)


def corrected_dates(earlier: Memory, later: Memory) -> dict[str, NewValue]:
    """The start and end that the later saying gives. Said as long and with no end, a memory has none."""
    dates: dict[str, NewValue] = {}
    if later.valid_from and not earlier.valid_from:
        dates["valid_from"] = as_typed(later, later.valid_from)
    if later.expires:
        dates["expires"] = as_typed(later, later.expires)
    elif later.layer is Layer.LONG and not later.valid_until:
        dates |= {"expires": None, "valid_until": None}
    return dates


def corrected_wording(earlier: str, again: Memory) -> str:
    """The earlier wording, unless the later one sets a word in other letter case and seems to mean it.

    What is overheard in a chat may add capitals. It takes none away, since people leave them out there.
    """
    later = again.text
    old, new = re.findall(_WORD, earlier), re.findall(_WORD, later)
    if not has_same_words(earlier, later) or len(old) != len(new) or _ignores_case(earlier, later):
        return earlier
    starts = {len(re.findall(_WORD, later[: stop.end()])) for stop in re.finditer(r"^|[.!?]\s|\n", later)}
    changed = [
        word
        for at, (was, word) in enumerate(zip(old, new, strict=True))
        if was != word and was.casefold() == word.casefold() and not (at in starts and was[1:] == word[1:])
    ]
    if not changed or (any(word.islower() for word in changed) and _is_overheard(again)):
        return earlier
    if earlier.count("[[") <= later.count("[["):
        return later
    words = iter(new)
    return re.sub(_WORD, lambda _: next(words), earlier)  # its links stay


def _is_overheard(memory: Memory) -> bool:
    """Whether it was captured from a chat without being asked for."""
    if not memory.properties.get("turn"):
        return False
    return not reasons.is_request(memory.why)


def _ignores_case(earlier: str, later: str) -> bool:
    """Whether the later was typed without the shift key, or with caps lock on."""
    if later.isupper():
        return True
    return later.islower() and next(filter(str.isalpha, earlier), "").isupper()


def _bare(text: str) -> str:
    return plain(text.replace("[[", "").replace("]]", ""))


def _is_same_time(one: datetime, other: datetime) -> bool:
    """A bare day is the same as any time on it."""
    if time() in (one.time(), other.time()):
        return one.date() == other.date()
    return one == other
