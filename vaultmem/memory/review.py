"""What only a person can decide. Findings are worked out afresh; decisions are kept in the vault."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from vaultmem.display import Readable
from vaultmem.errors import VaultError, nearest
from vaultmem.memory import clashes, conflicts, copies, corrections, evidence, ledger
from vaultmem.memory.access import Viewer, is_shut_out
from vaultmem.memory.duplicates import near_duplicates
from vaultmem.memory.model import Layer, Memory, Status
from vaultmem.memory.origins import Origin
from vaultmem.memory.plan import Plan
from vaultmem.memory.remember import with_conflicts
from vaultmem.notes.links import readable
from vaultmem.notes.sources import note_link
from vaultmem.store.store import Store

# In a pair, the older memory comes first.
CHOICES = {
    "clash": [],  # each has its own
    "copy": ["delete", "keep", "replace"],
    "conflict": ["newer", "older", "both"],
    "duplicate": ["newer", "older", "both"],
    "stale": ["confirm", "retire", "forget"],
    "proposed": ["keep", "forget"],
    "source": ["ignore", "unlink", "forget"],
}


@dataclass(repr=False)
class Finding(Readable):
    id: str
    kind: str
    ids: list[str]
    reason: str
    choices: list[str]
    memories: list[Memory] = field(default_factory=list)


def findings(store: Store, viewer: Viewer, kind: str | None = None, source: str | None = None) -> list[Finding]:
    if kind and kind not in CHOICES:
        raise VaultError(f"{kind!r} is no kind of finding. {nearest(kind, CHOICES)}")
    if is_shut_out(store, viewer):
        return []
    memories = [evidence.checked(store, memory) for memory in store.find("memory") if viewer.may_change(memory)]
    memories.sort(key=lambda memory: (memory.date, memory.id))
    found = [finding for memory in memories for finding in _about_one(store, viewer, memory)]
    if kind in (None, "duplicate"):
        found += [_finding("duplicate", "They say nearly the same", *pair) for pair in near_duplicates(store, memories)]
    if viewer.is_owner:
        found += [
            Finding(id, "clash", [each.id for each in own], clash.question, clash.choices, own)
            for id, clash in clashes.still_open(store).items()
            for own in [[memory for memory in memories if memory.path == clash.path]]
        ]
        found += [
            Finding(id, "copy", [copy.memory.id], copy.reason, copy.choices, [copy.memory])
            for id, copy in _copies(store).items()
        ]
    found = [each for each in found if kind in (None, each.kind) and f"{ledger.DECIDED} {each.id}" not in store.ledger]
    if source:
        origin = Origin(store, viewer, source)
        found = [each for each in found if any(map(origin.made, each.memories))]
    return sorted(found, key=lambda finding: list(CHOICES).index(finding.kind))


def resolve(plan: Plan, finding_ids: list[str], choice: str) -> None:
    by_id = {finding.id: finding for finding in findings(plan.store, plan.viewer)}
    waiting_copies = _copies(plan.store)
    for finding_id in dict.fromkeys(finding_ids):
        if not (finding := by_id.get(finding_id)):
            raise VaultError(f"No open finding has the id {finding_id!r:.40}. `review` lists them.")
        if choice not in finding.choices:
            raise VaultError(
                f"{choice!r:.40} does not settle a {finding.kind} finding. {nearest(choice, finding.choices)}"
            )
        # An earlier choice of the same call may have settled it already.
        memories = [memory for id in finding.ids if (memory := plan.store.by_id(id)) and memory.id == id]
        if finding.kind == "clash":
            clashes.settle(plan, finding.id, choice, memories)
        elif finding.kind == "copy":
            copies.settle(plan, waiting_copies[finding.id], choice)
        elif len(memories) == len(finding.ids) and not any(memory.superseded_by for memory in memories):
            (_settle_pair if len(memories) == 2 else _settle_one)(plan, finding, memories, choice)


def _copies(store: Store) -> dict[str, copies.Copy]:
    return {ledger.finding_id("copy", readable(copy.memory.path)): copy for copy in copies.waiting(store)}


def _settle_pair(plan: Plan, finding: Finding, pair: list[Memory], choice: str) -> None:
    kept, other = pair if choice == "older" else reversed(pair)
    if choice == "both":
        plan.record(f"{ledger.DECIDED} {finding.id}")
        plan.did(
            "keep", plan.edit(other, disputed_by=sorted(set(other.disputed_by) - {kept.id}) or None), "both hold", kept
        )
    elif finding.kind == "duplicate" and other.is_ours:
        corrections.merge(plan, kept, other, "decided in review")
    else:
        conflicts.supersede(plan, other, kept, "decided in review")


def _settle_one(plan: Plan, finding: Finding, memories: list[Memory], choice: str) -> None:
    memory = memories[0]
    match choice:
        case "confirm":
            corrections.confirm(plan, memory)
        case "keep":
            with_conflicts(
                plan, corrections.confirm(plan, memory, layer=Layer.LONG, why=memory.why or "Kept in review")
            )
        case "retire":
            corrections.end(plan, memory, "retired in review", valid_until=plan.now)
        case "forget":
            corrections.forget(plan, memory)
        case "unlink":
            whole = [source for source in memory.sources if not _is_broken(plan.store, plan.viewer, source)]
            corrections.update(plan, memory, None, {"source": whole[0] if len(whole) == 1 else whole})
        case _:
            plan.record(f"{ledger.DECIDED} {finding.id}")
            plan.did("keep", memory, "its source is ignored")


def _finding(kind: str, reason: str, *memories: Memory) -> Finding:
    ids = [memory.id for memory in memories]
    return Finding(ledger.finding_id(kind, *ids), kind, ids, reason, list(CHOICES[kind]), list(memories))


def _about_one(store: Store, viewer: Viewer, memory: Memory) -> Iterator[Finding]:
    for newer in filter(viewer.may_change, conflicts.disputes(store, memory)):
        yield _finding("conflict", "They seem to contradict each other", memory, newer)
    if memory.status is Status.PROPOSED:
        yield _finding("proposed", memory.why or "It may be worth keeping", memory)
    elif memory.status is Status.STALE:
        yield _finding("stale", (memory.reason or "").capitalize(), memory)
    elif memory.holds and any(_is_broken(store, viewer, source) for source in memory.sources):
        yield _finding("source", "Its source is not in the vault", memory)


def _is_broken(store: Store, viewer: Viewer, source: str) -> bool:
    """Only the owner is asked, since the answer tells whether a note exists."""
    link = note_link(source) if viewer.is_owner and source.startswith("[[") else None
    return bool(link and evidence.find_note(store, link) is None and not evidence.is_out_of_sight(store, link))
