"""How findings are put to a person or an agent, so that no front end names a kind of finding or a choice."""

from typing import NamedTuple

from vaultmem.memory.disputes import CONFLICT
from vaultmem.memory.ledger import finding_id
from vaultmem.memory.model import Memory, Verdict
from vaultmem.memory.review import CHOICES, Finding

_SIDES = {"newer", "older", "first", "last", "both"}  # the choices that answer "keep which?"

CONFLICT_CHOICES = CHOICES[CONFLICT]
SETTLED_LIKE_A_CONFLICT = [kind for kind, choices in CHOICES.items() if choices == CONFLICT_CHOICES]


class OpenConflict(NamedTuple):
    finding_id: str
    own_side: str  # the choice by which the memory wins


def open_conflict(memory: Memory, other: Memory) -> OpenConflict | None:
    """The finding that settles a memory's conflict with another. None if there is nothing to settle."""
    if memory.verdict_on(other) is not Verdict.CONTRADICTS:
        return None
    id = finding_id(CONFLICT, memory.id, other.id)
    if memory.id in other.disputed_by:
        return OpenConflict(id, "newer")
    if other.id in memory.disputed_by:
        return OpenConflict(id, "older")
    return None


def lead_in(finding: Finding) -> str:
    """The word before its choices, as in "Keep: newer, older, both". Empty where each choice is a verb."""
    return "Keep" if _SIDES.issuperset(finding.choices) else ""


def settled_by(choice: str, findings: list[Finding]) -> list[str]:
    """The ids of those that have this choice. If none has, all of them, so that `resolve` names the mistake."""
    fitting = [finding for finding in findings if choice in finding.choices]
    return [finding.id for finding in fitting or findings]
