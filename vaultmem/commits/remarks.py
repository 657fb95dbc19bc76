"""A remark: one line that a hook shows about a memory or a passage."""

from typing import NamedTuple

from vaultmem.display import caveat
from vaultmem.memory import gate
from vaultmem.memory.access import OWNER
from vaultmem.memory.model import Memory
from vaultmem.recall.hits import Hit


class Remark(NamedTuple):
    lead: str  # such as "you decided this before"
    place: str
    text: str
    label: str  # its status, unless that is plainly current


def quoting(lead: str, memory: Memory) -> Remark:
    """A remark on a memory as an agent may read it, since whoever commits may be an agent."""
    shown = gate.memory(OWNER.as_agent, memory)
    return Remark(lead, shown.id, shown.text, caveat(shown))


def quoting_hit(lead: str, hit: Hit, sentence: str) -> Remark:
    """A dated remark that quotes the whole of a memory, and one sentence of any other note."""
    quote = hit.text if hit.memory else sentence
    return Remark(f"{lead} ({hit.date:%Y-%m-%d})", hit.id or hit.place, quote, caveat(hit))
