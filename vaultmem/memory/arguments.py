"""What a caller gives for a memory, checked and turned into text and properties."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import tzinfo
from typing import Any

from vaultmem.errors import VaultError, nearest, printable
from vaultmem.memory.access import clean_scope, several
from vaultmem.memory.model import Kind, Layer, as_date_or_time, as_time, choice, flag
from vaultmem.notes.links import clean_tags, links_in
from vaultmem.notes.properties import NewValue
from vaultmem.text.secrets import ALLOW_MARK, find_confidential

MAX_TEXT = 20_000
MAX_PROPERTY = 2_000
_DATES = ("valid_from", "valid_until", "expires")
_NAMES = ("kind", "layer", "about", "tags", "source", "why", "scope", *_DATES, "pinned", "private")


def clean_text(text: str, name: str = "A memory", limit: int = MAX_TEXT) -> str:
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
    """In the order of the file. None, False and empty values come out as None, which leaves a property out."""
    if unknown := sorted(given.keys() - set(_NAMES)):
        raise VaultError(f"A memory has no property {unknown[0]!r} to set. {nearest(unknown[0], _NAMES)}")
    return {name: _clean(name, given[name], zone) if given[name] else None for name in _NAMES if name in given}


def _clean(name: str, value: Any, zone: tzinfo | None) -> NewValue:
    if isinstance(value, str):
        _refuse_secrets(value[:MAX_TEXT])  # first, since other errors quote the value
    if name in _DATES:
        return as_time(value, name, zone) if zone else as_date_or_time(value, name)
    match name:
        case "kind":
            return choice(Kind, value)
        case "layer":
            return choice(Layer, value)
        case "scope":
            return clean_scope(value)
        case "tags":
            return clean_tags(_texts(name, value)) or None
        case "about":
            return list(dict.fromkeys(link for text in _texts(name, value) for link in _as_links(text))) or None
        case "source" if not isinstance(value, str):
            return _texts(name, value) or None
        case "pinned" | "private":
            return flag({name: str(value)}, name) or None
    return clean_text(value, name, MAX_PROPERTY)


def _texts(name: str, value: Any) -> list[str]:
    if isinstance(value, str) and value.startswith('["'):  # some agents send a list as its JSON
        with suppress(ValueError):
            value = json.loads(value)
    texts = several(sorted(map(str, value)) if isinstance(value, set) else value)
    if len(texts) > 100:
        raise VaultError(f"{name} can list 100 values, and this has {len(texts)}. Give fewer.")
    return [clean_text(text, name, MAX_PROPERTY) for text in texts if text.strip()]


def _as_links(name: str) -> list[str]:
    """Names are kept as wikilinks, so that Obsidian shows a memory among a note's backlinks."""
    if links_in(name):
        return re.findall(r"\[\[[^\[\]]+\]\]", name) or [name]
    return [name if re.search(r"[\[\]|#^\n]", name) else f"[[{name}]]"]
