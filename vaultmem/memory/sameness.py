"""The keys by which a memory's repeats and rivals are found."""

from datetime import date
from functools import lru_cache

from vaultmem.memory.model import LAST_YEAR, Kind, Memory
from vaultmem.text.dates import mentions
from vaultmem.text.words import fingerprint

VERSION = 1  # raise it whenever the same memory would get other keys, so that the index is rebuilt


def sameness_key(memory: Memory, wording: str | None = None) -> str:
    """Equal for repeats. "Tomorrow" said on two days is not one, nor is a plan for July made in two years."""
    return f"same={memory.circle}|{_statement(wording or memory.text, memory.said.date())}"


def topic_keys(memory: Memory) -> list[str]:
    """Two memories that could contradict each other share one of these."""
    if memory.kind is Kind.WORKING:
        return []
    from vaultmem.text.contradictions import topics

    return [f"topic={memory.circle}|{topic}" for topic in sorted(topics(memory.text))]


@lru_cache(16384)
def first_plan_ends(text: str, said: date) -> date | None:
    if not mentions(text, said, ahead=True):
        return None
    from vaultmem.text.plans import plan_ends

    day = plan_ends(text, said)
    return day if day and day.year <= LAST_YEAR else None


@lru_cache(16384)
def _statement(text: str, said: date) -> str:
    named = mentions(text, said, ahead=True)
    days = [mention.last for mention in named if mention.relative] or (named and first_plan_ends(text, said)) or ""
    return f"{fingerprint(text.replace('[[', '').replace(']]', ''))}|{days}"
