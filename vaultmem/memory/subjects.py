"""Whether two memories that read alike may be about different things, by what was given along with their words."""

import re

from vaultmem.memory.model import Memory
from vaultmem.memory.protocols import MemoryStore
from vaultmem.memory.turns import TurnId
from vaultmem.notes.links import Link, file_title, links_in, name_of
from vaultmem.notes.sources import note_link
from vaultmem.text.words import fold, units

_YEAR = r"(?:19|20)\d\d"
_MONTH_AND_DAY = r"([-_. ]?)\d\d\1\d\d"
_TIME_OF_DAY = r"(?:\d{4}|\d{6})"
_DAY = f"{_YEAR}{_MONTH_AND_DAY}{_TIME_OF_DAY}?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun|[a-z]{3,6}day)"
_DAILY_NOTE = rf"(?i){_DAY}\W*{_WEEKDAY}?"
_DIARY = Link("")  # stands for every conversation and daily note: one person, speaking on different days


def may_differ(store: MemoryStore, first: Memory, second: Memory) -> bool:
    """Whether their tags, subjects or sources differ. What only one of the two has tells nothing."""
    if _have_other_tags(first, second):
        return True
    if _has_subject_of_its_own(first, second) or _has_subject_of_its_own(second, first):
        return True
    return _have_other_sources(store, first, second)


def _have_other_tags(first: Memory, second: Memory) -> bool:
    if not first.tags or not second.tags:
        return False
    return set(map(fold, first.tags)) != set(map(fold, second.tags))


def _has_subject_of_its_own(memory: Memory, other: Memory) -> bool:
    """A name that the text itself holds was compared with the text, and may be the very value that changed."""
    if not other.about:
        return False
    for name in memory.about:
        is_shared = any(_is_same_place(_as_link(name), _as_link(each)) for each in other.about)
        is_in_text = set(units(name_of(name))) <= set(units(memory.text))
        if not is_shared and not is_in_text:
            return True
    return False


def _have_other_sources(store: MemoryStore, first: Memory, second: Memory) -> bool:
    if not first.sources or not second.sources:
        return False
    if set(first.sources) & set(second.sources):
        return False
    others = _undated_sources(store, second)
    return not any(_is_same_place(one, other) for one in _undated_sources(store, first) for other in others)


def _undated_sources(store: MemoryStore, memory: Memory) -> list[Link]:
    """A memory's sources, without what only tells on which day they spoke."""
    sources = []
    if TurnId.of(memory.properties):
        sources.append(_DIARY)
    for source in memory.sources:
        link = note_link(source)
        if not link:
            sources.append(Link(re.sub(_DAY, "", source).strip()))
        elif _is_diary(store, link):
            sources.append(_DIARY)
        else:
            sources.append(Link(re.sub(_DAY, "", link.target), link.heading))
    return sources


def _is_diary(store: MemoryStore, link: Link) -> bool:
    """Whether it leads to a daily note or a chat."""
    if re.fullmatch(_DAILY_NOTE, file_title(link.target)):
        return True
    note = store.sources.find(link)
    return note is not None and note.is_chat


def _as_link(name: str) -> Link:
    return next(iter(links_in(name)), Link(name))


def _is_same_place(one: Link, other: Link) -> bool:
    """A link may leave out folders and the heading."""
    if one.heading and other.heading and fold(one.heading) != fold(other.heading):
        return False
    first = _path_of(one)
    second = _path_of(other)
    return first.endswith(second) or second.endswith(first)


def _path_of(link: Link) -> str:
    return "/" + fold(link.target).strip().removesuffix(".md")
