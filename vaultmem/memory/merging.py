"""Two memories that say the same become one."""

from collections.abc import Iterable
from datetime import datetime

from vaultmem.memory import disputes, repeats
from vaultmem.memory.model import Memory, as_typed, longer
from vaultmem.memory.plan import Plan
from vaultmem.memory.properties import JOINED, PROPERTIES, SETTABLE
from vaultmem.notes.properties import NewValue, as_list

LISTS = tuple(each.name for each in PROPERTIES if each.is_list or each.name in JOINED)
# These decide how long a memory lasts and whom it reaches, so merging and repeating have a rule for each.
_WITH_OWN_RULE = {"kind", "layer", "why", "scope", "private", "valid_from", "valid_until", "expires", "pinned"}
_PLAIN = tuple(name for name in SETTABLE if name not in LISTS and name not in _WITH_OWN_RULE)


def merge(plan: Plan, kept: Memory, other: Memory, reason: str) -> Memory:
    """Gives the one that stays, with every source and the longer layer. The other's id still leads to it."""
    changes = joined(kept, other, LISTS)
    changes |= plain_values(other) | plain_values(kept)
    changes["merged"] = sorted({other.id, *_values(kept, "merged"), *_values(other, "merged")})
    if other.vouched > kept.vouched:
        changes["confirmed"] = as_typed(other, other.vouched)
    if not kept.sources:
        changes["source_hash"] = other.properties.get("source_hash")
    changes |= _lifespan_of_both(kept, other)

    text = kept.text
    earlier, later = sorted((kept, other), key=lambda each: (each.vouched, each.created))
    if _is_repeat(earlier, later):
        changes |= plain_values(later)
        if longer(earlier.layer, later.layer) is later.layer:
            changes |= repeats.corrected_dates(earlier, later)
        if kept.is_ours:
            text = repeats.corrected_wording(earlier.text, later)

    kept = plan.edit(kept, None if text == kept.text else text, **changes)
    plan.delete(other)
    plan.did("merge", kept, reason, other)
    return disputes.pass_on(plan, other, kept)


def joined(memory: Memory, other: Memory, keys: Iterable[str]) -> dict[str, NewValue]:
    """Those list properties to which `other` adds something, with the values of both."""
    changes: dict[str, NewValue] = {}
    for key in keys:
        own = _values(memory, key)
        both = list(dict.fromkeys(own + _values(other, key)))
        if both != own:
            changes[key] = as_source(both) if key == "source" else both
    return changes


def plain_values(memory: Memory) -> dict[str, NewValue]:
    """What it has of the properties that hold one value and have no rule of their own."""
    values: dict[str, NewValue] = {}
    for name in _PLAIN:
        value = getattr(memory, name)
        if isinstance(value, datetime):
            values[name] = as_typed(memory, value)
        elif value is not None and value is not False:
            values[name] = value
    return values


def as_source(sources: list[str]) -> str | list[str]:
    """The value of the `source` property, which is a list only for several."""
    return sources[0] if len(sources) == 1 else sources


def _values(memory: Memory, key: str) -> list[str]:
    if key == "tags":
        return memory.tags
    return as_list(memory.properties.get(key) or None)


def _lifespan_of_both(kept: Memory, other: Memory) -> dict[str, NewValue]:
    """What `kept` needs in order to last as long as either would have."""
    changes: dict[str, NewValue] = {}
    is_other_longer = longer(kept.layer, other.layer) is not kept.layer
    if is_other_longer:
        changes["layer"] = other.layer
        changes["why"] = other.why or kept.why
    ends_last = kept.expires and other.ends and kept.expires >= other.ends
    if (is_other_longer or kept.expires) and not ends_last:
        changes["expires"] = as_typed(other, other.expires) if other.expires else None
    if other.pinned:
        changes["pinned"] = True
    if other.valid_from and not kept.valid_from:
        changes["valid_from"] = as_typed(other, other.valid_from)
    return changes


def _is_repeat(earlier: Memory, later: Memory) -> bool:
    """Whether one says the other's very words again, and so may correct it."""
    is_later = (earlier.vouched, earlier.created) < (later.vouched, later.created)
    return is_later and repeats.has_same_words(earlier.text, later.text)
