"""What every front end needs in order to show a result."""

import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from datetime import date
from enum import Enum
from typing import Any

from vaultmem.text.words import is_unspaced, stem, words


def as_data(result: Any) -> Any:
    """A result as JSON's types, under the same field names."""
    if result is None or type(result) in (str, int, float, bool):
        return result
    if is_dataclass(result):
        data = {each.name: as_data(getattr(result, each.name)) for each in fields(result) if not each.metadata}
        if label := getattr(result, "label", None):
            data["label"] = label
        return data
    if isinstance(result, dict):
        return {key: as_data(value) for key, value in result.items()}
    if isinstance(result, list | tuple):
        return [as_data(each) for each in result]
    if isinstance(result, Enum):
        return result.value
    return result.isoformat() if isinstance(result, date) else str(result)


def highlighted(text: str, terms: Iterable[str]) -> list[tuple[str, bool]]:
    """`text` in pieces, each marked if it is one of the words that were searched for."""
    terms = list(terms)
    stems = {stem(term) for term in terms if not is_unspaced(term)}
    unspaced = sorted((term for term in terms if is_unspaced(term)), key=len, reverse=True)
    pairs = [term for term in unspaced if len(term) > 1] or unspaced
    pattern = "|".join([*map(re.escape, pairs), r"[0-9A-Za-z\u00c0-\u06ff]+(?:\+\+|#)?"])
    pieces = re.split(f"({pattern})", text)
    return [
        (piece, at % 2 == 1 and (piece in pairs or not stems.isdisjoint(map(stem, words(piece)))))
        for at, piece in enumerate(pieces)
        if piece
    ]
