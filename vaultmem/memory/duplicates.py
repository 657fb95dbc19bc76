"""Memories that say nearly the same. They are only ever suggested: "10 mg" and "20 mg" look alike too."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from vaultmem.arrays import unit
from vaultmem.memory.model import Kind, Memory
from vaultmem.memory.repeats import is_same_occasion
from vaultmem.notes.links import as_read
from vaultmem.store.store import Store
from vaultmem.text.words import STOP_WORDS, stem, units

Gist = tuple[str, ...]  # the stems of the words that carry a text's meaning, in order

_NEGATIONS = {"not", "no", "never", "t", "nor", "without"}
_TURNING = {"not", "before", "after", "until", "off", "over", "under", "from"}  # one of these changes the meaning
_FILLERS = {"really", "always", "usually", "generally", "currently", "quite", "user"}
_IGNORED = (STOP_WORDS | _FILLERS) - _NEGATIONS - _TURNING - {"he", "she"}
_ALL_PAIRS = 2000  # memories; a larger group is compared by its words alone
_REACH = 10


def near_duplicates(store: Store, memories: list[Memory]) -> list[tuple[Memory, Memory]]:
    """Pairs in the order of `memories`, within one scope and privacy."""
    groups: dict[tuple[str, ...], list[tuple[Gist, int]]] = defaultdict(list)
    for at, memory in enumerate(memories):
        if memory.holds and memory.kind is not Kind.WORKING and (gist := _gist(memory.text)):
            groups[memory.circle, *_exact_parts(gist)].append((gist, at))
    found: set[tuple[int, int]] = set()
    for group in (sorted(group) for group in groups.values() if len(group) > 1):
        gists, places = zip(*group, strict=True)
        pairs = {*_sharing_rare_words(gists), *_nearest_in_meaning(store, [memories[at] for at in places])}
        alike = [(places[a], places[b]) for a, b in pairs if a != b and _holds(gists[a], gists[b])]
        found |= {(min(pair), max(pair)) for pair in alike}
    ordered = [(memories[a], memories[b]) for a, b in sorted(found)]
    ordered = [pair for pair in ordered if is_same_occasion(*pair)]
    return [(a, b) for a, b in ordered if b.id not in a.disputed_by and a.id not in b.disputed_by]


def says_the_same(first: str, second: str) -> bool:
    """One holds the other's words in the same order, give or take spelling, with the same numbers and negations."""
    one, other = _gist(first), _gist(second)
    return bool(one) and _exact_parts(one) == _exact_parts(other) and _holds(one, other)


def _holds(one: Gist, other: Gist) -> bool:
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    rest = iter(long)
    return len(short) >= 0.6 * len(long) and all(any(_is_spelling(word, each) for each in rest) for word in short)


@lru_cache(65536)
def _is_spelling(word: str, other: str) -> bool:
    from rapidfuzz import fuzz

    return word == other or (len(word) > 4 and fuzz.ratio(word, other) >= 85)


def _gist(text: str) -> Gist:
    return tuple([_stem(word) for word in units(as_read(text[:2000])) if word not in _IGNORED])


@lru_cache(65536)
def _stem(word: str) -> str:
    return "not" if word in _NEGATIONS else word if word in _TURNING else stem(word)


def _exact_parts(gist: Gist) -> list[str]:
    return [word for word in gist if word in _TURNING or not word.isalpha()]


def _sharing_rare_words(gists: tuple[Gist, ...]) -> Iterator[tuple[int, int]]:
    """Each of some sorted gists with those near it that have its rarest words. A word of its own may be misspelt."""
    holders: dict[str, list[int]] = defaultdict(list)
    words = [set(gist) for gist in gists]
    for at, own in enumerate(words):
        for word in own:
            holders[word].append(at)
    rarity = {word: (len(rows), word) for word, rows in holders.items() if len(rows) > 1}
    for at, own in enumerate(words):
        if shared := sorted(filter(rarity.get, own), key=rarity.__getitem__):
            rows, rarest = holders[shared[0]], set(shared[:3])
            place = bisect_left(rows, at)
            yield from ((at, row) for row in rows[max(place - _REACH, 0) : place + _REACH] if rarest <= words[row])


def _nearest_in_meaning(store: Store, group: list[Memory]) -> Iterator[tuple[int, int]]:
    if (model := store.snapshot.model) and len(group) <= _ALL_PAIRS:
        vectors = unit(model.embed([as_read(memory.text[:2000]) for memory in group])[0])
        similar = vectors @ vectors.T
        np.fill_diagonal(similar, -1)
        yield from enumerate(similar.argmax(axis=1).tolist())
