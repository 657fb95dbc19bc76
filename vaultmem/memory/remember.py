"""Saving a memory: a repeat confirms, a change supersedes or disputes, and the rest is new."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from vaultmem.errors import VaultError, warn
from vaultmem.memory import clock, conflicts, reasons, repeats
from vaultmem.memory.access import Several, lookup, several
from vaultmem.memory.arguments import clean_properties, clean_text
from vaultmem.memory.corrections import confirm, end, fresh_source_hash, joined
from vaultmem.memory.model import Kind, Layer, Memory, Status, longer
from vaultmem.memory.plan import Plan
from vaultmem.memory.reach import following_source
from vaultmem.memory.sameness import sameness_key
from vaultmem.memory.turns import TurnId
from vaultmem.notes.properties import NewValue

_DEFAULT_LAYERS = {Kind.WORKING: Layer.SHORT, Kind.EPISODIC: Layer.MEDIUM}


def remember(
    plan: Plan,
    text: str,
    given: Mapping[str, Any],
    *,
    supersedes: Several | None = None,
    said: datetime | None = None,
    proposed: bool = False,
    turn: TurnId | None = None,
) -> Memory:
    """`given` are the public properties. A captured memory also has when it was `said`, and the marks of its `turn`."""
    store, viewer = plan.store, plan.viewer
    text, properties = clean_text(text), clean_properties({**given, "scope": viewer.scope}, store.zone)
    replaced = [lookup(store, viewer, id, to_change=True) for id in dict.fromkeys(several(supersedes))]
    if said and said > plan.now and turn and (heard := _heard_before(plan, turn)):
        return heard
    if replaced:
        properties = _inherit(properties, replaced)
    properties = following_source(store, viewer, properties)
    kind = Kind(str(properties.pop("kind", None) or Kind.SEMANTIC))
    layer = Layer(str(properties.pop("layer", None) or _DEFAULT_LAYERS.get(kind, Layer.LONG)))
    if layer is Layer.LONG:
        properties["why"] = properties.get("why") or reasons.DEFAULT
    properties |= {"turn": turn.as_property() if turn else None, "proposed": proposed or None}

    memory = plan.create(text, kind=kind, layer=layer, created=said or plan.now, **properties)
    if twin := _twin(plan, memory, replaced):
        plan.delete(memory)
        memory = _repeat(plan, twin, memory, corrects_kind=bool(given.get("kind")) and not turn)
    else:
        if digest := fresh_source_hash(plan, memory):
            memory = plan.edit(memory, source_hash=digest)
        if memory.private and viewer.is_owner and (public := store.find(sameness_key(replace(memory, private=False)))):
            warn(f"{public[0].id} says the same and is not private. Make it so with `update`, or forget it.")
        plan.did("propose" if proposed else "remember", memory)
    for old in replaced:
        memory = conflicts.supersede(plan, store.latest(old) or old, memory, "asked for")[1]
    if layer is Layer.SHORT:
        trim_short(plan, memory)
    return with_conflicts(plan, memory)


def with_conflicts(plan: Plan, memory: Memory) -> Memory:
    """Settle what a memory that was just said contradicts."""
    rivals = conflicts.rivals(plan.store, memory) if memory.holds and plan.viewer.sees(memory) else []
    memory, clashed = conflicts.settle(plan, memory, rivals, is_latest=True)
    standing = [other for other in rivals if memory.id in other.disputed_by and other.id not in {c.id for c in clashed}]
    return replace(memory, conflicts=clashed + standing)


def trim_short(plan: Plan, newest: Memory) -> None:
    """Each scope keeps a bounded number of short memories; the oldest go first."""
    own = [
        each for each in plan.store.find(f"short in={newest.circle}") if each.is_ours and not each.pinned and each.holds
    ]
    own.sort(key=lambda each: (each.id == newest.id, each.vouched), reverse=True)
    for memory in own[plan.store.settings.short_limit :]:
        end(plan, plan.store.latest(memory) or memory, "short memory is full")


def _inherit(properties: dict[str, NewValue], replaced: list[Memory]) -> dict[str, NewValue]:
    """A replacement stands where the old fact stood. Above all, it does not bring a private one into the open."""
    old = max(replaced, key=lambda each: list(Layer).index(each.layer))
    if done := next((each for each in replaced if each.superseded_by), None):
        raise VaultError(f"{done.id} is already superseded by {done.superseded_by}. Supersede that one instead.")
    if len({each.scope for each in replaced}) > 1:
        raise VaultError("One memory cannot supersede memories of several scopes. Supersede each in its own.")
    if properties.get("layer") == Layer.SHORT and old.layer is not Layer.SHORT:
        raise VaultError(f"A short memory cannot supersede {old.id}, which would outlive it. Give it a longer layer.")
    inherited: dict[str, NewValue] = {
        "kind": old.kind,
        "layer": old.layer,
        "about": old.about or None,
        "pinned": old.pinned or None,
    }
    inherited = {key: properties.get(key) or value for key, value in inherited.items()}
    is_private = properties.get("private") or any(each.private for each in replaced)
    return properties | inherited | {"scope": old.scope, "private": True if is_private else None}


def _heard_before(plan: Plan, turn: TurnId) -> Memory | None:
    """The memory that this very message gave. Where a wrong clock stamped the message, its time cannot tell."""
    found = filter(plan.viewer.sees, plan.store.find(f"turn={turn.statement}"))
    return next((each for each in found if TurnId.of(each.properties).includes(turn)), None)


def _twin(plan: Plan, memory: Memory, replaced: list[Memory]) -> Memory | None:
    taken = {memory.id, *(old.id for old in replaced)}
    twins = (
        other for other in plan.store.find(sameness_key(memory)) if other.id not in taken and plan.viewer.sees(other)
    )
    usable = (other for other in twins if other.path not in plan.store.unwritable)
    standing = (other for other in usable if other.holds or other.status is Status.PROPOSED)
    same = (other for other in standing if repeats.is_same_occasion(other, memory))
    return max(same, key=lambda other: (other.valid_from == memory.valid_from, other.date), default=None)


def _repeat(plan: Plan, twin: Memory, again: Memory, *, corrects_kind: bool) -> Memory:
    """The memory that was already there takes on what the repeat adds or corrects."""
    if again.status is Status.PROPOSED or again.created < clock.last_vouched(plan.store, twin):
        # An old chat that says it too is no new evidence, but its turn must be hidden if this is forgotten.
        return plan.edit(twin, **added) if (added := joined(twin, again, ("turn",))) else twin
    added = joined(twin, again, ("about", "tags", "source", "turn"))
    added |= repeats.corrected_dates(twin, again)
    if again.pinned:
        added["pinned"] = True
    elif again.expires and plan.viewer.is_owner:
        added["pinned"] = None  # or it would never end
    if reasons.is_given(again.why):
        added["why"] = again.why
    if corrects_kind and again.kind not in (twin.kind, Kind.WORKING):
        added["kind"] = again.kind
    if twin.is_ours and (text := repeats.corrected_wording(twin.text, again)) != twin.text:
        twin = plan.edit(twin, text)
    if longer(twin.layer, again.layer) is not twin.layer:
        added |= {"layer": again.layer, "why": again.why or twin.why}
    return confirm(plan, twin, at=again.created, **added)
