"""What only a person can decide. Findings are worked out afresh; decisions are kept in the vault."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from vaultmem.display import Readable
from vaultmem.errors import VaultError, nearest
from vaultmem.memory import evidence, ledger
from vaultmem.memory.access import Viewer, is_shut_out
from vaultmem.memory.findings import KINDS, Case, Decision, Review
from vaultmem.memory.model import Memory
from vaultmem.memory.origins import Origin
from vaultmem.memory.plan import Plan
from vaultmem.memory.protocols import MemoryStore

CHOICES = {name: list(kind.choices) for name, kind in KINDS.items()}


@dataclass(repr=False)
class Finding(Readable):
    id: str
    kind: str
    ids: list[str]
    reason: str
    choices: list[str]
    memories: list[Memory] = field(default_factory=list)


def findings(store: MemoryStore, viewer: Viewer, kind: str | None = None, source: str | None = None) -> list[Finding]:
    """Those that are open, of one kind or of all, and from one source or from any."""
    if kind and kind not in KINDS:
        raise VaultError(f"{kind!r} is no kind of finding. {nearest(kind, KINDS)}")
    if is_shut_out(store, viewer):
        return []
    kinds = [name for name in KINDS if kind in (None, name)]
    found = [finding for finding, case in _undecided(store, viewer, kinds) if not case.can_wait]
    if not source:
        return found
    origin = Origin(store, viewer, source)
    return [finding for finding in found if any(map(origin.made, finding.memories))]


def resolve(plan: Plan, finding_ids: list[str], choice: str) -> None:
    by_id = {finding.id: (finding, case) for finding, case in _undecided(plan.store, plan.viewer, KINDS)}
    for id in dict.fromkeys(finding_ids):
        if id not in by_id:
            raise VaultError(f"No open finding has the id {id!r:.40}. `review` lists them.")
        finding, case = by_id[id]
        if choice not in finding.choices:
            fix = nearest(choice, finding.choices)
            raise VaultError(f"{choice!r:.40} does not settle a {finding.kind} finding. {fix}")
        kind = KINDS[finding.kind]
        memories = _as_they_stand(plan, finding.ids)
        # An earlier choice of the same call may have settled it already.
        is_settled = len(memories) < len(finding.ids) or any(memory.superseded_by for memory in memories)
        if kind.is_about_files or not is_settled:
            kind.choices[choice](plan, Decision(id, choice, memories, case.subject))


def _undecided(store: MemoryStore, viewer: Viewer, kinds: Iterable[str]) -> Iterator[tuple[Finding, Case]]:
    memories = [evidence.checked(store, memory) for memory in store.catalogue.all() if viewer.may_change(memory)]
    memories.sort(key=lambda memory: (memory.date, memory.id))
    review = Review(store, viewer, memories)
    for name in kinds:
        if KINDS[name].is_about_files and not viewer.is_owner:
            continue
        for case in KINDS[name].find(review):
            finding = _as_finding(name, case)
            if ledger.decided(finding.id) not in store.ledger:
                yield finding, case


def _as_finding(kind: str, case: Case) -> Finding:
    ids = [memory.id for memory in case.memories]
    return Finding(
        id=case.id or ledger.finding_id(kind, *ids),
        kind=kind,
        ids=ids,
        reason=case.reason,
        choices=list(case.choices or KINDS[kind].choices),
        memories=case.memories,
    )


def _as_they_stand(plan: Plan, ids: list[str]) -> list[Memory]:
    """The memories with these ids, but for those that are gone or merged into another."""
    found = map(plan.catalogue.by_id, ids)
    return [memory for id, memory in zip(ids, found, strict=True) if memory and memory.id == id]
