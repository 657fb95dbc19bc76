"""Joining the properties of two versions of a note, one by one."""

import re

from vaultmem.memory import reasons
from vaultmem.memory.clashes import PROPERTY, Clash
from vaultmem.memory.model import flag, layer_of, longer, moment
from vaultmem.memory.properties import JOINED, LATEST_WINS, SET_WINS, TIMES, UPKEEP
from vaultmem.notes.note import Note
from vaultmem.notes.properties import NewValue, as_list, as_text

# With those that Obsidian and its plugins keep.
_JOINED = {*JOINED, "aliases"}
_LATEST_WINS = {*LATEST_WINS, "modified", "updated"}

_NESTED_KEY = r"\n\s*(?:- )?[\w-]+:|: \{"


def with_properties_of_both(base: Note, first: Note, last: Note) -> tuple[Note, list[Clash]]:
    """One of the two notes with the properties of both, and those for which only a person can choose."""
    if head_of(first) == head_of(base):
        return last, []
    if head_of(last) == head_of(base):
        return first, []
    changes: dict[str, NewValue] = {}
    clashes = []
    for key in base.properties | first.properties | last.properties:
        is_flat = _is_flat(key, first, last)
        if _are_same(key, last, base, is_flat) or _are_same(key, last, first, is_flat):
            continue
        if _are_same(key, first, base, is_flat):
            changes[key] = last.typed_property(key)
        elif is_flat and _is_list(key, first, last):
            changes[key] = _items_of_both(key, base, first, last) or None
        elif winner := _winner(key, first, last):
            changes[key] = winner.typed_property(key)
        else:
            clashes.append(Clash(base.path, PROPERTY, str(first.typed_property(key)), str(last.typed_property(key))))
    return first.edited(changes), clashes


def head_of(note: Note) -> str:
    """The block of properties as it was typed, with its fences."""
    if not note.block.body_line:
        return ""
    return note.text.removesuffix(note.body).removesuffix("\n") + "\n"


def seconds(note: Note, key: str) -> float:
    """The time that a property holds, or 0."""
    when = moment(note.properties, key)
    return when.timestamp() if when else 0


def _is_flat(key: str, first: Note, last: Note) -> bool:
    """Whether neither value has keys of its own."""
    typed = f"{first.typed_property(key)}\n {last.typed_property(key)}"
    return not re.search(_NESTED_KEY, typed.replace(f"\n {key}:", ""))


def _are_same(key: str, one: Note, other: Note, is_flat: bool) -> bool:
    """Nested values are compared only as they were typed, since reading them loses their shape."""
    if one.typed_property(key) == other.typed_property(key):
        return True
    return is_flat and one.properties.get(key) == other.properties.get(key)


def _is_list(key: str, first: Note, last: Note) -> bool:
    return key in _JOINED or all(isinstance(note.properties.get(key), list) for note in (first, last))


def _items_of_both(key: str, base: Note, first: Note, last: Note) -> list[str]:
    """Without those that either took out."""
    one = as_list(first.properties.get(key))
    other = as_list(last.properties.get(key))
    dropped = set(as_list(base.properties.get(key))) - set(one).intersection(other)
    return [item for item in dict.fromkeys(one + other) if item not in dropped]


def _winner(key: str, first: Note, last: Note) -> Note | None:
    """Whose value stands when both changed a property. None if only a person can say."""
    notes = (first, last)
    if key in SET_WINS or key not in first.properties or key not in last.properties:
        return max(notes, key=lambda note: (flag(note.properties, key), key in note.properties))
    if key in _LATEST_WINS:
        return max(notes, key=lambda note: seconds(note, key))
    first_layer = layer_of(first.properties)
    last_layer = layer_of(last.properties)
    if not (key in UPKEEP and first_layer and last_layer):
        return None
    if key == "layer":
        return first if longer(first_layer, last_layer) is first_layer else last
    if key == "why":
        is_promoted = any(reasons.tells_of_promotion(as_text(note.properties[key])) for note in notes)
        return first if is_promoted else None
    if key in TIMES:
        return min(notes, key=lambda note: seconds(note, key))
    return first
