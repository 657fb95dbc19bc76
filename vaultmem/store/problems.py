"""What is mistyped in a note's properties, with its fix. `status` and `doctor` show it."""

import re

from vaultmem.errors import closest, nearest
from vaultmem.memory.model import KINDS, LAYERS, TIMES, flag, layer_of, moment
from vaultmem.notes.copies import is_sync_copy
from vaultmem.notes.note import Note
from vaultmem.notes.properties import as_text

_SYNC_COPY = "it is a sync tool's conflict copy, hidden from agents; compare it with the original, then delete one"
_LIKE_A_DATE = r"\d\d?[./-]\d\d?[./-]\d\d"


def problem_of(note: Note, *, is_memory: bool) -> str | None:
    """The first one, or None."""
    if is_sync_copy(note.path):
        return _SYNC_COPY
    stray = _stray_property(note)
    if stray:
        return stray
    layer = as_text(note.properties.get("layer"))
    if layer and not layer_of(note.properties):
        return _mistyped_layer(layer)
    kind = as_text(note.properties.get("kind"))
    if is_memory and kind and kind.lower() not in KINDS:
        return f"kind {kind[:40]!r} is read as semantic. {nearest(kind.lower(), KINDS)}"
    return _mistyped_date(note, is_memory)


def _stray_property(note: Note) -> str | None:
    stray = next((each for each in note.strays if each.line), None)
    if not stray:
        return None
    value = stray.value[:40]
    meaning = "private" if flag(note.properties, "private") else f"in the scope {value!r}"
    fix = f"write `{stray.key}: {value}` once, between two lines of `---` at the very top"
    return f"it is taken to be {meaning}, though line {stray.line} is no proper property; {fix}"


def _mistyped_layer(layer: str) -> str | None:
    """None for one that is like none of ours, since the property may have another use in this vault."""
    if not closest(layer.lower(), LAYERS):
        return None
    return f"layer {layer[:40]!r} makes no memory. {nearest(layer.lower(), LAYERS)}"


def _mistyped_date(note: Note, is_memory: bool) -> str | None:
    for key, value in note.properties.items():
        typed = as_text(value) if key == "date" or key in TIMES else None
        if not typed:
            continue
        is_meant_as_date = is_memory or re.match(_LIKE_A_DATE, typed)
        if is_meant_as_date and not moment(note.properties, key):
            return f"{key} {typed[:40]!r} is not a date, or can be read in two ways; write it as 2026-03-14"
    return None
