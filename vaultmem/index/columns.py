"""What the index keeps of each note and passage, in the form that both writing and searching agree on."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from vaultmem.arrays import Array
from vaultmem.notes.links import as_read
from vaultmem.notes.passages import Passage
from vaultmem.text.words import digest, stem, units

# Raise this whenever the same note would give other columns.
FORMAT = 7

NOTE_COLUMNS: dict[str, Any] = {
    "note.stamp": np.int64,
    "note.readers": np.uint8,
    "note.changed": np.int64,
    "note.checksum": np.uint32,
    "note.passages": np.int32,  # how many; they follow each other, and there is always one
    "note.length": np.int32,
    "note.starts": np.float64,
    "note.ends": np.float64,
    "note.due": np.float64,
    "note.path": str,
    "note.record": str,
    "note.terms": list,  # of its names, labels and headings; then title terms and keys
    "note.names": list,
    "note.targets": list,  # for each link, the name that it leads to
    "note.anchors": list,  # and the words that it shows
}
PASSAGE_COLUMNS: dict[str, Any] = {
    "passage.line": np.int32,
    "passage.cell": np.int32,
    "passage.day": np.int32,
    "passage.named_first": np.int32,  # the days that its text speaks of, or 0
    "passage.named_last": np.int32,
    "passage.traits": np.uint8,
    "passage.speaker": np.uint64,
    "passage.digest": np.uint64,  # a digest of its words
    "passage.tie": np.float32,  # orders equal scores in the same way in any segment
    "passage.length": np.int32,
    "passage.text": str,
    "passage.heading": str,
    "passage.terms": list,
}

TITLE = digest("\0title")  # XOR with this makes a term's twin, which only a note's names hold
PHRASE_FACTOR = 0x9E3779B97F4A7C15


class Trait:
    QUESTION, ASSISTANT, NUMBER, NAME, EXPERIENCE, OPEN_TASK, STUB = 1, 2, 4, 8, 16, 32, 64
    ALTERED = 128  # it is in the version of a note for others, and not in the owner's


class Readers:
    """Whom a row is for. A note that withholds something has two: one for the owner, then one for all others."""

    ALL, OWNER, OTHERS = 0, 1, 2


class Facets(NamedTuple):
    """What the layer above wants kept about a note. Times are POSIX timestamps."""

    title: str
    names: Sequence[str]  # other than its title and aliases
    labels: Sequence[str]  # searchable text outside the body
    keys: Sequence[str]  # exact strings to find it by
    record: dict[str, Any]  # given back with it
    starts: float = -math.inf
    ends: float = math.inf
    due: float = math.inf
    problem: str | None = None


@lru_cache(65536)
def key_term(key: str) -> int:
    return digest(f"\0{key}")


@lru_cache(65536)
def word_term(word: str) -> int:
    return digest(stem(word))


@lru_cache(65536)
def phrase_term(text: str) -> int:
    """A rolling hash of the words, so that every run of words in a draft can be looked up at once."""
    term = 0
    for word in units(text):
        term = (term * PHRASE_FACTOR + word_term(word)) % 2**64
    return term


def spoken_text(passage: Passage) -> str:
    """What is embedded: the words as they are read, without the speaker's name, link marks and long addresses."""
    said = as_read(passage.said)
    return re.sub(r"https?://(?:www\.)?([^/\s]*)\S*", r"\1", said) if "://" in said else said


def sign_bits(vectors: Array) -> Array:
    """A bit for each dimension, in 64-bit words: enough to find the few vectors that are worth a cosine."""
    padded = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    padded[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(padded, axis=1).view(np.uint64)
