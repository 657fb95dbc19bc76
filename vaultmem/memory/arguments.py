"""What a caller gives for a memory, checked and turned into text and properties."""

import json
import re
from collections.abc import Mapping
from datetime import tzinfo
from typing import Any

from vaultmem.errors import VaultError, nearest, printable
from vaultmem.memory.access import clean_scope, several
from vaultmem.memory.model import choice, flag, number_in
from vaultmem.memory.moments import as_date_or_time, as_time
from vaultmem.memory.properties import SETTABLE, Holds, Property
from vaultmem.notes.links import clean_tags, links_in
from vaultmem.notes.properties import NewValue
from vaultmem.text.secrets import ALLOW_MARK, find_confidential

MAX_TEXT = 20_000
MAX_PROPERTY = 2_000
_MOST_VALUES = 100  # in a list
_WIKILINK = r"\[\[[^\[\]]+\]\]"
_BREAKS_A_LINK = r"[\[\]|#^\n]"


def clean_text(text: str, name: str = "A memory", limit: int = MAX_TEXT) -> str:
    """`text` as it is saved. `name` is what an error calls it."""
    if not isinstance(text, str):
        raise VaultError(f"{name} must be text, not {type(text).__name__}.")
    if len(text) > limit:
        raise VaultError(
            f"{name} can hold {limit:,} characters, and this has {len(text):,}. Keep it as a note instead."
        )
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n")).strip()
    if not text:
        raise VaultError(f"{name} cannot be empty. Give it some words.")
    _refuse_secrets(text)
    return text


def _refuse_secrets(text: str) -> None:
    if secrets := find_confidential(text):
        raise VaultError(
            f"Not saved: this holds {secrets[0].kind}, and git never forgets. Leave the secret out. "
            f"If it is a false alarm, reword it or add <!-- {ALLOW_MARK} --> to that line."
        )


def clean_properties(given: Mapping[str, Any], zone: tzinfo | None) -> dict[str, NewValue]:
    """The properties in the order of the file. None, False and empty values become None, which leaves one out."""
    unknown = sorted(given.keys() - SETTABLE.keys())
    if unknown:
        raise VaultError(f"A memory has no property {unknown[0]!r} to set. {nearest(unknown[0], SETTABLE)}")
    return {name: _clean(row, given[name], zone) for name, row in SETTABLE.items() if name in given}


def _clean(row: Property, value: Any, zone: tzinfo | None) -> NewValue:
    name = row.name
    if row.holds is Holds.NUMBER and type(value) in (int, float):
        value = str(value)  # 0 is a value too
    if not value:
        return None
    if isinstance(value, str):
        _refuse_secrets(value[:MAX_TEXT])  # first, since other errors quote the value
    match row.holds:
        case Holds.TIME if zone:
            return as_time(value, name, zone)
        case Holds.TIME:
            return as_date_or_time(value, name)
        case Holds.CHOICE if row.choices:
            return choice(row.choices, value)
        case Holds.NUMBER:
            return _number(name, value)
        case Holds.FLAG:
            return flag({name: str(value)}, name) or None
        case Holds.SCOPE:
            return clean_scope(value)
        case Holds.TAGS:
            return clean_tags(_texts(name, value)) or None
        case Holds.LINKS:
            return _links(_texts(name, value)) or None
        case Holds.LIST:
            return _texts(name, value) or None
        case Holds.SOURCE if not isinstance(value, str):
            return _texts(name, value) or None
    return clean_text(value, name, MAX_PROPERTY)


def _number(name: str, value: object) -> int | float:
    number = number_in(str(value).strip())
    if number is None:
        raise VaultError(f"{name} must be a number, such as 3 or 0.8.")
    return number


def _texts(name: str, value: Any) -> list[str]:
    if isinstance(value, str):
        value = _json_list(value) or value
    elif isinstance(value, set):
        value = sorted(map(str, value))
    texts = several(value)
    if len(texts) > _MOST_VALUES:
        raise VaultError(f"{name} can list {_MOST_VALUES} values, and this has {len(texts)}. Give fewer.")
    return [clean_text(text, name, MAX_PROPERTY) for text in texts if text.strip()]


def _json_list(text: str) -> list[Any] | None:
    """The list of texts that some agents send as its JSON. None for other text, such as the link [[2026]]."""
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(parsed, list) and parsed and isinstance(parsed[0], str):
        return parsed
    return None


def _links(names: list[str]) -> list[str]:
    """Names as wikilinks, each once, so that Obsidian shows a memory among a note's backlinks."""
    links: list[str] = []
    for name in names:
        if links_in(name):
            links += re.findall(_WIKILINK, name) or [name]
        elif re.search(_BREAKS_A_LINK, name):
            links.append(name)
        else:
            links.append(f"[[{name}]]")
    return list(dict.fromkeys(links))
