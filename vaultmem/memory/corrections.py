"""What a person or an agent does to one memory: correct it, vouch for it, merge it, end it or drop it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from vaultmem.errors import VaultError
from vaultmem.memory import conflicts, evidence, ledger, reasons, repeats
from vaultmem.memory.access import Viewer
from vaultmem.memory.arguments import clean_properties, clean_text
from vaultmem.memory.model import ARCHIVE, Kind, Layer, Memory, Status, as_typed, longer
from vaultmem.memory.plan import Plan
from vaultmem.memory.reach import following_source
from vaultmem.memory.turns import TurnId
from vaultmem.notes.properties import NewValue, as_list, as_text


def update(plan: Plan, memory: Memory, text: str | None, given: Mapping[str, Any]) -> Memory:
    properties = clean_properties(given, plan.store.zone)
    if "scope" in properties:
        plan.viewer.require_owner("Moving a memory to another scope")
    properties = following_source(plan.store, plan.viewer, properties, memory)
    if properties.get("layer", True) is None:
        raise VaultError("A memory needs a layer. Give short, medium or long, or forget it.")
    if properties.get("layer", memory.layer) == Layer.LONG and not properties.get("why", memory.why):
        properties["why"] = reasons.DEFAULT
    if properties.get("layer") not in (None, memory.layer):
        properties["confirmed"] = plan.now  # its new lifespan starts now
    text = None if text is None or (text := clean_text(text)) == memory.text else text
    if text:
        if not (memory.is_ours or plan.viewer.is_owner):
            raise VaultError(f"{memory.path} is the owner's own note, so only they reword it. Supersede it instead.")
        properties |= {"confirmed": plan.now, "said": plan.now, "original": None, "stale": None}
    edited = plan.edit(memory, text, **properties)
    if text or edited.circle != memory.circle:  # its disputes were over other words, or with other neighbours
        conflicts.pass_on_disputes(plan, memory)
        edited = plan.edit(edited, disputed_by=None)
    if text or "source" in properties:
        edited = plan.edit(edited, source_hash=fresh_source_hash(plan, edited))
    plan.did("update", edited, was=memory.text if text else None)
    return edited


def confirm(plan: Plan, memory: Memory, *, at: datetime | None = None, **added: NewValue) -> Memory:
    """Its age starts again, its source is taken as it now stands, and what disputed it becomes the doubtful one."""
    if memory.status is Status.SUPERSEDED:
        raise VaultError(f"{memory.id} is superseded by {memory.superseded_by}. If it is true again, remember it anew.")
    # Keeping a proposal from an old chat does not make it newer than what was said since; see `_is_reaffirmed`.
    is_only_kept = not at and memory.status is Status.PROPOSED and memory.layer is not Layer.SHORT
    at, challengers = at or plan.now, conflicts.disputes(plan.store, memory)
    changes: dict[str, NewValue] = dict.fromkeys(("stale", "proposed", "disputed_by", "retired"))
    changes["confirmed"] = at.date() if is_only_kept else at
    if memory.layer is Layer.MEDIUM and at.date() > memory.vouched.astimezone(at.tzinfo).date():
        changes["days_said"] = days_said(memory) + 1
    changes |= {key: None for key in ("expires", "valid_until") if (end := getattr(memory, key)) and end <= plan.now}
    memory = plan.edit(memory, **changes | added)
    if (digest := fresh_source_hash(plan, memory)) or evidence.checked(plan.store, memory) is not memory:
        memory = plan.edit(memory, source_hash=digest)
    plan.did("confirm", memory)
    for challenger in challengers:
        if challenger.holds and plan.viewer.may_change(challenger) and challenger.path not in plan.store.unwritable:
            conflicts.dispute(plan, challenger, memory, "the older one was confirmed since")
    return plan.store.latest(memory) or memory


def forget(plan: Plan, memory: Memory) -> None:
    """A note of the owner's own is never deleted; it is marked, and no longer recalled."""
    conflicts.pass_on_disputes(plan, memory)
    for earlier in conflicts.replaced_by(plan.store, memory) if memory.superseded_by else ():
        if earlier.path not in plan.store.unwritable:  # the chain to what holds now stays whole
            plan.edit(earlier, superseded_by=memory.superseded_by)
    if memory.is_ours:
        plan.delete(memory)
    else:
        plan.edit(memory, forgotten=plan.now.date())
    entries = TurnId.of(memory.properties).hiding_entries(memory.scope)
    if memory.layer is not Layer.SHORT:
        forgot = [ledger.forgot(wording, memory.scope) for wording in (memory.text, memory.original) if wording]
        entries += [*forgot, *(ledger.when(each, plan.now) for each in forgot)]
    plan.record(*entries)
    plan.did("forget", memory)


def merge(plan: Plan, kept: Memory, other: Memory, reason: str) -> Memory:
    """One file stays, with every source and the longer layer. The other's id still leads to it."""
    changes = joined(kept, other, ("about", "tags", "source", "turn", "merged", "disputed_by"))
    changes["merged"] = sorted({other.id, *(id for m in (kept, other) for id in as_list(m.properties.get("merged")))})
    if other.vouched > kept.vouched:
        changes["confirmed"] = as_typed(other, other.vouched)
    if not kept.sources:
        changes["source_hash"] = other.properties.get("source_hash")
    is_longer = longer(kept.layer, other.layer) is not kept.layer
    if is_longer:
        changes |= {"layer": other.layer, "why": other.why or kept.why}
    if (is_longer or kept.expires) and not (kept.expires and other.ends and kept.expires >= other.ends):
        changes["expires"] = other.expires and as_typed(other, other.expires)
    if other.pinned:
        changes["pinned"] = True
    if other.valid_from and not kept.valid_from:
        changes["valid_from"] = as_typed(other, other.valid_from)
    earlier, later = sorted((kept, other), key=lambda each: (each.vouched, each.created))
    text = kept.text
    if _is_repeat(earlier, later):
        if longer(earlier.layer, later.layer) is later.layer:
            changes |= repeats.corrected_dates(earlier, later)
        if kept.is_ours:
            text = repeats.corrected_wording(earlier.text, later)
    kept = plan.edit(kept, text if text != kept.text else None, **changes)
    plan.delete(other)
    plan.did("merge", kept, reason, other)
    conflicts.pass_on_disputes(plan, other, kept)
    return plan.store.latest(kept) or kept


def _is_repeat(earlier: Memory, later: Memory) -> bool:
    """Whether one says the other's very words again, and so may correct it."""
    is_later = (earlier.vouched, earlier.created) < (later.vouched, later.created)
    return is_later and repeats.has_same_words(earlier.text, later.text)


def end(plan: Plan, memory: Memory, reason: str, **properties: NewValue) -> None:
    """A short memory is deleted, and a longer one goes to the archive. `properties` end it before its time."""
    if memory.layer is Layer.SHORT and memory.is_ours:
        plan.delete(memory)
        plan.did("expire", memory, reason)
        conflicts.leave_in_doubt(plan, memory)
    else:
        if properties:
            properties["retired"] = plan.now  # tells this end from one that a person set, should the clock be wrong
        memory = plan.edit(memory, **properties) if properties or not memory.is_adopted else memory
        plan.did("archive", plan.move(memory, ARCHIVE) if memory.is_ours else memory, reason)


def close(plan: Plan, task: Viewer) -> None:
    """End a task. Its facts and instructions may outlast it, so those are put to the person."""
    for found in sorted(plan.store.find(f"under={task.scope}"), key=lambda memory: (memory.date, memory.id)):
        memory = plan.store.latest(found) or found
        if memory.layer is Layer.LONG or memory.pinned or not (memory.holds and plan.viewer.may_change(memory)):
            continue
        if memory.path in plan.store.unwritable:
            plan.report.notices.append(f"{memory.path} cannot be edited, so it stays. `vaultmem status` says why.")
        elif memory.kind in (Kind.SEMANTIC, Kind.PROCEDURAL):
            plan.did("propose", plan.edit(memory, proposed=True), "it may outlast its task")
        else:
            end(plan, memory, "its task was closed", expires=plan.now)


def days_said(memory: Memory) -> int:
    typed = as_text(memory.properties.get("days_said")) or ""
    return int(typed) if typed.isdecimal() and len(typed) < 9 else 1


def fresh_source_hash(plan: Plan, memory: Memory) -> str | None:
    """None for a note that the writer may not see, or the memory's status would tell them when that changes."""
    if not memory.sources:
        return None
    row = None if plan.viewer.is_owner else evidence.note_of(plan.store, memory.sources[0])
    is_hidden = row is not None and not plan.viewer.visible(plan.store.snapshot)[row]
    return None if is_hidden else evidence.source_hash(plan.store, memory.sources[0], memory.text)


def joined(memory: Memory, other: Memory, keys: tuple[str, ...]) -> dict[str, NewValue]:
    """Those list properties to which `other` adds something, with the values of both."""
    changes: dict[str, NewValue] = {}
    for key in keys:
        own, more = (
            each.tags if key == "tags" else as_list(each.properties.get(key) or None) for each in (memory, other)
        )
        if (both := list(dict.fromkeys(own + more))) != own:
            changes[key] = both[0] if key == "source" and len(both) == 1 else both
    return changes
