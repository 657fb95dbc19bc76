"""Whether two memories that read alike may be about different things, by what was given along with their words."""

import re

from vaultmem.memory import evidence
from vaultmem.memory.model import Memory
from vaultmem.notes.links import Link, file_title, links_in, name_of
from vaultmem.notes.sources import note_link
from vaultmem.store.store import Store
from vaultmem.text.words import fold, units

_DAY = r"(?:19|20)\d\d([-_. ]?)\d\d\1\d\d(?:\d{4}|\d{6})?"
_DIARY = Link("")  # stands for every conversation and daily note: one person, speaking on different days


def may_differ(store: Store, first: Memory, second: Memory) -> bool:
    """What only one of the two has, be it tags, subjects or a source, tells nothing."""
    return (
        _has_other_tags(first, second) or _has_other_subjects(first, second) or _has_other_sources(store, first, second)
    )


def _has_other_tags(first: Memory, second: Memory) -> bool:
    one, other = set(map(fold, first.tags)), set(map(fold, second.tags))
    return bool(one and other) and one != other


def _has_other_subjects(first: Memory, second: Memory) -> bool:
    """A name that the text itself holds was compared with the text, and may be the very value that changed."""
    if not (first.about and second.about):
        return False
    for memory, other in ((first, second), (second, first)):
        for name in memory.about:
            is_shared = any(_is_same_place(_as_link(name), _as_link(each)) for each in other.about)
            is_in_text = set(units(name_of(name))) <= set(units(memory.text))
            if not (is_shared or is_in_text):
                return True
    return False


def _has_other_sources(store: Store, first: Memory, second: Memory) -> bool:
    if not (first.sources and second.sources) or set(first.sources) & set(second.sources):
        return False
    return not any(_is_same_place(one, other) for one in _voices(store, first) for other in _voices(store, second))


def _voices(store: Store, memory: Memory) -> list[Link]:
    """A memory's sources, without what only tells on which day they spoke."""
    voices = [_DIARY] if memory.properties.get("turn") else []
    for source in memory.sources:
        link = note_link(source)
        if not link:
            voices.append(Link(re.sub(_DAY, "", source).strip()))
        elif _is_daily_note(link) or _is_chat(store, link):
            voices.append(_DIARY)
        else:
            voices.append(Link(re.sub(_DAY, "", link.target), link.heading))
    return voices


def _is_daily_note(link: Link) -> bool:
    return bool(
        re.fullmatch(rf"(?i){_DAY}\W*(?:(?:mon|tue|wed|thu|fri|sat|sun)|[a-z]{{3,6}}day)?", file_title(link.target))
    )


def _is_chat(store: Store, link: Link) -> bool:
    row = evidence.find_note(store, link)
    if row is None:
        return False
    first, end = store.snapshot.first_passage[row : row + 2]
    return bool(store.snapshot["passage.speaker"][first:end].any())


def _as_link(name: str) -> Link:
    return next(iter(links_in(name)), Link(name))


def _is_same_place(one: Link, other: Link) -> bool:
    """A link may leave out folders and the heading."""
    if one.heading and other.heading and fold(one.heading) != fold(other.heading):
        return False
    paths = [f"/{fold(link.target).strip().removesuffix('.md')}" for link in (one, other)]
    return paths[0].endswith(paths[1]) or paths[1].endswith(paths[0])
