"""What a memory states and what it is about. Its repeats and its rivals are found by these."""

from datetime import date
from functools import lru_cache

from vaultmem.memory.model import LAST_YEAR, Kind, Memory
from vaultmem.text.dates import mentions
from vaultmem.text.words import fingerprint

VERSION = 1  # raise it whenever the same memory would get other answers here, so that the index is rebuilt


def statement_of(memory: Memory, wording: str | None = None) -> str:
    """A code that is equal for repeats. "Tomorrow" said on two days is none, nor is a plan for July in two years."""
    return _statement(wording or memory.text, memory.said.date())


def topics_of(memory: Memory) -> list[str]:
    """Two memories that could contradict each other share one of these."""
    if memory.kind is Kind.WORKING:
        return []
    from vaultmem.text.contradictions import topics

    return sorted(topics(memory.text))


@lru_cache(16384)
def first_plan_ends(text: str, said: date) -> date | None:
    """The last day of the earliest plan in a text. None if it tells of no plan."""
    if not mentions(text, said, ahead=True):
        return None
    from vaultmem.text.plans import plan_ends

    day = plan_ends(text, said)
    if day and day.year <= LAST_YEAR:
        return day
    return None


def without_link_signs(text: str) -> str:
    return text.replace("[[", "").replace("]]", "")


@lru_cache(16384)
def _statement(text: str, said: date) -> str:
    words = fingerprint(without_link_signs(text))
    named = mentions(text, said, ahead=True)
    if not named:
        return f"{words}|"
    relative_days = [mention.last for mention in named if mention.relative]
    if relative_days:
        return f"{words}|{relative_days}"
    return f"{words}|{first_plan_ends(text, said) or ''}"
