"""Memories that say nearly the same. They are only ever suggested: "10 mg" and "20 mg" look alike too."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from vaultmem.memory.audience import Audience
from vaultmem.memory.disputes import are_in_dispute
from vaultmem.memory.model import Kind, Memory
from vaultmem.memory.protocols import Catalogue
from vaultmem.memory.repeats import is_same_occasion
from vaultmem.notes.links import as_read
from vaultmem.text.words import STOP_WORDS, stem, units

Stems = tuple[str, ...]  # of the words that carry a text's meaning, in order

_NEGATIONS = {"not", "no", "never", "t", "nor", "without"}
_TURNING = {"not", "before", "after", "until", "off", "over", "under", "from"}  # one of these changes the meaning
_FILLERS = {"really", "always", "usually", "generally", "currently", "quite", "user"}
_IGNORED = (STOP_WORDS | _FILLERS) - _NEGATIONS - _TURNING - {"he", "she"}
_READ = 2000  # characters of a memory
_MOST_EMBEDDED = 2000  # memories; a larger group is compared by its words alone
_REACH = 10
_LEAST_SHARE = 0.6  # of the longer text's words
_LEAST_SPELLING_RATIO = 85


def near_duplicates(catalogue: Catalogue, memories: list[Memory]) -> list[tuple[Memory, Memory]]:
    """Pairs in the order of `memories`, each of one audience."""
    places: set[tuple[int, int]] = set()
    for group in _comparable(memories):
        places.update(_alike_in(catalogue, group, memories))
    pairs = [(memories[first], memories[second]) for first, second in sorted(places)]
    return [pair for pair in pairs if is_same_occasion(*pair) and not are_in_dispute(*pair)]


def says_the_same(first: str, second: str) -> bool:
    """One holds the other's words in the same order, give or take spelling, with the same numbers and negations."""
    one = _stems(first)
    other = _stems(second)
    return bool(one) and _exact_parts(one) == _exact_parts(other) and _is_one_within_other(one, other)


def _comparable(memories: list[Memory]) -> list[list[tuple[Stems, int]]]:
    """Sorted groups of one audience, with the same numbers and negations. Each memory is its stems and its place."""
    groups: dict[tuple[Audience, Stems], list[tuple[Stems, int]]] = defaultdict(list)
    for place, memory in enumerate(memories):
        if not memory.holds or memory.kind is Kind.WORKING:
            continue
        stems = _stems(memory.text)
        if stems:
            groups[Audience.of(memory), _exact_parts(stems)].append((stems, place))
    return [sorted(group) for group in groups.values() if len(group) > 1]


def _alike_in(
    catalogue: Catalogue, group: list[tuple[Stems, int]], memories: list[Memory]
) -> Iterator[tuple[int, int]]:
    """Pairs of places in `memories`, the earlier first."""
    texts = [stems for stems, _ in group]
    places = [place for _, place in group]
    candidates = set(_sharing_rare_words(texts))
    if len(group) <= _MOST_EMBEDDED:
        nearest = catalogue.nearest_in_meaning([as_read(memories[place].text[:_READ]) for place in places])
        candidates.update(enumerate(nearest))
    for one, other in candidates:
        if one != other and _is_one_within_other(texts[one], texts[other]):
            yield min(places[one], places[other]), max(places[one], places[other])


def _is_one_within_other(one: Stems, other: Stems) -> bool:
    if len(one) > len(other):
        return _is_one_within_other(other, one)
    if len(one) < _LEAST_SHARE * len(other):
        return False
    rest = iter(other)  # each word is looked for after the one before it
    return all(any(_is_spelling(word, each) for each in rest) for word in one)


@lru_cache(65536)
def _is_spelling(word: str, other: str) -> bool:
    from rapidfuzz import fuzz

    if word == other:
        return True
    return len(word) > 4 and fuzz.ratio(word, other) >= _LEAST_SPELLING_RATIO


def _stems(text: str) -> Stems:
    return tuple([_stem(word) for word in units(as_read(text[:_READ])) if word not in _IGNORED])


@lru_cache(65536)
def _stem(word: str) -> str:
    if word in _NEGATIONS:
        return "not"
    if word in _TURNING:
        return word
    return stem(word)


def _exact_parts(stems: Stems) -> Stems:
    return tuple([word for word in stems if word in _TURNING or not word.isalpha()])


def _sharing_rare_words(texts: list[Stems]) -> Iterator[tuple[int, int]]:
    """Each of some sorted texts with those near it that have its rarest words. A word of its own may be misspelt."""
    words = [set(stems) for stems in texts]
    holders: dict[str, list[int]] = defaultdict(list)
    for at, own in enumerate(words):
        for word in own:
            holders[word].append(at)
    rarity = {word: (len(places), word) for word, places in holders.items() if len(places) > 1}
    for at, own in enumerate(words):
        shared = sorted(rarity.keys() & own, key=rarity.__getitem__)
        if not shared:
            continue
        rarest = set(shared[:3])
        others = holders[shared[0]]
        middle = bisect_left(others, at)
        for other in others[max(middle - _REACH, 0) : middle + _REACH]:
            if rarest <= words[other]:
                yield at, other
