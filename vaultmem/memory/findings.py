"""The kinds of finding. Each is one entry of `KINDS`: how it is found, and how each of its choices settles it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from vaultmem.memory import clashes, conflicts, copies, corrections, disputes, evidence, ledger, reasons
from vaultmem.memory.access import Viewer
from vaultmem.memory.duplicates import near_duplicates
from vaultmem.memory.merging import as_source, merge
from vaultmem.memory.model import Kind, Layer, Memory, Status
from vaultmem.memory.plan import Plan
from vaultmem.memory.protocols import MemoryStore
from vaultmem.memory.remember import with_conflicts
from vaultmem.notes.links import readable
from vaultmem.notes.sources import note_link

_DECIDED = "decided in review"
_TENDS_TO_CHANGE = 0.7


class Review(NamedTuple):
    """What a finder is given."""

    store: MemoryStore
    viewer: Viewer
    memories: list[Memory]  # those that the viewer may change, oldest first, with their sources checked


class Case(NamedTuple):
    """What a finder gives."""

    reason: str
    memories: list[Memory]  # in a pair, the older comes first
    id: str | None = None  # by default it follows from the kind and the memories
    choices: list[str] | None = None  # by default all of its kind's
    subject: Any = None  # whatever else it takes to settle it
    can_wait: bool = False  # it is not listed while another question, whose answer may settle it too, is open


class Decision(NamedTuple):
    """What settling is given."""

    finding_id: str
    choice: str
    memories: list[Memory]  # the case's, with the edits so far
    subject: Any


class FindingKind(NamedTuple):
    find: Callable[[Review], Iterator[Case]]
    choices: dict[str, Callable[[Plan, Decision], None]]
    is_about_files: bool = False  # then it is for the owner alone, and stands whatever becomes of its memories


# Finding


def _find_clashes(review: Review) -> Iterator[Case]:
    for id, clash in clashes.still_open(review.store).items():
        memories = [memory for memory in review.memories if memory.path == clash.path]
        yield Case(clash.question, memories, id, clash.choices)


def _find_copies(review: Review) -> Iterator[Case]:
    for copy in copies.waiting(review.store):
        id = ledger.finding_id("copy", readable(copy.memory.path))
        yield Case(copy.reason, [copy.memory], id, copy.choices, subject=copy)


def _find_conflicts(review: Review) -> Iterator[Case]:
    for memory in sorted(review.memories, key=_how_much_it_misleads, reverse=True):
        doubters = [each for each in disputes.doubters_of(review.store, memory) if review.viewer.may_change(each)]
        for place, doubter in enumerate(_likeliest_first(review.store, memory, doubters)):
            yield Case(_why_in_doubt(memory, doubter), [memory, doubter], can_wait=place > 0)


def _likeliest_first(store: MemoryStore, doubted: Memory, doubters: list[Memory]) -> list[Memory]:
    if len(doubters) < 2 or not store.judge:
        return doubters
    readings = store.judge.read([(doubted.text, doubter.text) for doubter in doubters])
    places = sorted(range(len(doubters)), key=lambda at: readings[at].replaces + readings[at].replaces_part)
    return [doubters[at] for at in reversed(places)]


def _why_in_doubt(doubted: Memory, doubter: Memory) -> str:
    return (
        f"What was said on {doubter.vouched:%Y-%m-%d} seems to contradict what was said on {doubted.vouched:%Y-%m-%d},"
        " so both are shown until you choose"
    )


def _find_duplicates(review: Review) -> Iterator[Case]:
    for pair in near_duplicates(review.store.catalogue, review.memories):
        yield Case("They say nearly the same", list(pair))


def _find_stale(review: Review) -> Iterator[Case]:
    """Those whose source has changed, and then those that have only grown old, if such facts do change."""
    stale = [memory for memory in review.memories if memory.status is Status.STALE]
    aged = []
    for memory in sorted(stale, key=_how_much_it_misleads, reverse=True):
        if not evidence.is_only_old(review.store, memory):
            yield Case((memory.reason or "").capitalize(), [memory])
        elif memory.kind is not Kind.EPISODIC:
            aged.append(memory)
    for memory in _likeliest_to_have_changed(review.store, aged):
        yield Case(f"{(memory.reason or '').capitalize()}, and such facts tend to change", [memory])


def _likeliest_to_have_changed(store: MemoryStore, aged: list[Memory]) -> list[Memory]:
    """Without a judge, all of them."""
    if not aged or not store.judge:
        return aged
    chances = store.judge.chances_of_change([memory.text for memory in aged])
    places = [at for at, chance in enumerate(chances) if chance >= _TENDS_TO_CHANGE]
    places.sort(key=lambda at: (aged[at].pinned, chances[at]), reverse=True)
    return [aged[at] for at in places]


def _how_much_it_misleads(memory: Memory) -> tuple[bool, bool]:
    """Pinned memories and standing instructions are in every briefing."""
    return memory.pinned, memory.kind is Kind.PROCEDURAL


def _find_proposed(review: Review) -> Iterator[Case]:
    for memory in review.memories:
        if memory.status is Status.PROPOSED:
            yield Case(memory.why or "It may be worth keeping", [memory])


def _find_broken_sources(review: Review) -> Iterator[Case]:
    if not review.viewer.is_owner:  # the answer tells whether a note exists
        return
    for memory in review.memories:
        if not memory.source or not memory.holds or memory.status is Status.STALE:
            continue
        if any(_is_broken(review.store, source) for source in memory.sources):
            yield Case("Its source is not in the vault", [memory])


def _is_broken(store: MemoryStore, source: str) -> bool:
    link = note_link(source) if source.startswith("[[") else None
    if not link:
        return False
    return not store.sources.find(link) and not store.sources.is_out_of_sight(link)


# Settling


def _settle_clash(plan: Plan, decision: Decision) -> None:
    clashes.settle(plan, decision.finding_id, decision.choice, decision.memories)


def _delete_copy(plan: Plan, decision: Decision) -> None:
    copies.delete(plan, decision.subject)


def _keep_copy(plan: Plan, decision: Decision) -> None:
    copies.keep(plan, decision.subject)


def _replace_by_copy(plan: Plan, decision: Decision) -> None:
    copies.replace_original(plan, decision.subject)


def _supersede(plan: Plan, decision: Decision) -> None:
    kept, other = _kept_and_other(decision)
    conflicts.supersede(plan, other, kept, _DECIDED)


def _merge(plan: Plan, decision: Decision) -> None:
    kept, other = _kept_and_other(decision)
    if other.is_ours:
        merge(plan, kept, other, _DECIDED)
    else:
        conflicts.supersede(plan, other, kept, _DECIDED)


def _kept_and_other(decision: Decision) -> tuple[Memory, Memory]:
    older, newer = decision.memories
    if decision.choice == "older":
        return older, newer
    return newer, older


def _keep_both(plan: Plan, decision: Decision) -> None:
    older, newer = decision.memories
    plan.record(ledger.decided(decision.finding_id))
    older = plan.edit(older, disputed_by=disputes.other_doubters(older, newer))
    plan.did("keep", older, "both hold", newer)


def _confirm(plan: Plan, decision: Decision) -> None:
    corrections.confirm(plan, decision.memories[0])


def _retire(plan: Plan, decision: Decision) -> None:
    corrections.end(plan, decision.memories[0], "retired in review", valid_until=plan.now)


def _forget(plan: Plan, decision: Decision) -> None:
    corrections.forget(plan, decision.memories[0])


def _keep_proposal(plan: Plan, decision: Decision) -> None:
    memory = decision.memories[0]
    kept = corrections.confirm(plan, memory, layer=Layer.LONG, why=memory.why or reasons.KEPT_IN_REVIEW)
    with_conflicts(plan, kept)


def _ignore_source(plan: Plan, decision: Decision) -> None:
    plan.record(ledger.decided(decision.finding_id))
    plan.did("keep", decision.memories[0], "its source is ignored")


def _unlink_source(plan: Plan, decision: Decision) -> None:
    memory = decision.memories[0]
    whole = [source for source in memory.sources if not _is_broken(plan.store, source)]
    corrections.update(plan, memory, None, {"source": as_source(whole)})


# Review lists them in this order.
KINDS = {
    "clash": FindingKind(
        _find_clashes,
        dict.fromkeys(("first", "last", "both", "keep", "forget"), _settle_clash),
        is_about_files=True,
    ),
    "copy": FindingKind(
        _find_copies,
        {"delete": _delete_copy, "keep": _keep_copy, "replace": _replace_by_copy},
        is_about_files=True,
    ),
    disputes.CONFLICT: FindingKind(_find_conflicts, {"newer": _supersede, "older": _supersede, "both": _keep_both}),
    "duplicate": FindingKind(_find_duplicates, {"newer": _merge, "older": _merge, "both": _keep_both}),
    "stale": FindingKind(_find_stale, {"confirm": _confirm, "retire": _retire, "forget": _forget}),
    "proposed": FindingKind(_find_proposed, {"keep": _keep_proposal, "forget": _forget}),
    "source": FindingKind(
        _find_broken_sources, {"ignore": _ignore_source, "unlink": _unlink_source, "forget": _forget}
    ),
}
