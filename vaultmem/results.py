"""Results as data, and their text in pieces for highlighting."""

import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from datetime import date
from enum import Enum
from typing import Any

_SPACED_WORD = r"[0-9A-Za-z\u00c0-\u06ff]+(?:\+\+|#)?"  # with the ending of C++ or C#


def as_data(result: Any) -> Any:
    """A result as JSON's types, under the same field names, and with its labels."""
    if result is None or type(result) in (str, int, float, bool):
        return result
    if is_dataclass(result):
        return _fields_and_labels(result)
    if isinstance(result, dict):
        return {key: as_data(value) for key, value in result.items()}
    if isinstance(result, list | tuple):
        return [as_data(each) for each in result]
    if isinstance(result, Enum):
        return result.value
    if isinstance(result, date):
        return result.isoformat()
    return str(result)


def _fields_and_labels(result: Any) -> dict[str, Any]:
    shown = [each.name for each in fields(result) if not each.metadata.get("hidden")]
    data = {name: as_data(getattr(result, name)) for name in shown}
    if label := getattr(result, "label", None):
        data["label"] = label
    if hasattr(result, "verdict_on"):
        for other, its_data in zip(result.conflicts, data["conflicts"], strict=True):
            its_data["verdict"] = result.verdict_on(other).value
    return data


def highlighted(text: str, terms: Iterable[str]) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether it is one of the words that were searched for."""
    from vaultmem.text.words import is_unspaced, stem, words  # `--help` has no need of a stemmer

    terms = list(terms)
    stems = {stem(term) for term in terms if not is_unspaced(term)}
    unspaced = sorted((term for term in terms if is_unspaced(term)), key=len, reverse=True)
    # In Chinese or Japanese, single characters count only where the query has nothing longer.
    unspaced = [term for term in unspaced if len(term) > 1] or unspaced
    any_word = "|".join([*map(re.escape, unspaced), _SPACED_WORD])

    pieces = []
    for at, piece in enumerate(re.split(f"({any_word})", text)):
        is_word = at % 2 == 1  # words take turns with what lies between them
        if is_word:
            is_searched = piece in unspaced or any(stem(word) in stems for word in words(piece))
            pieces.append((piece, is_searched))
        elif piece:
            pieces.append((piece, False))
    return pieces
