"""The steps that compare a memory with the others, for conflicts and for repeats."""

from functools import partial

from vaultmem.memory import conflicts, disputes, repeats
from vaultmem.memory.dream.state import Dream
from vaultmem.memory.merging import merge
from vaultmem.memory.model import Kind, Layer, Memory, Status
from vaultmem.memory.sameness import statement_of


def reconcile(dream: Dream, memory: Memory) -> None:
    if not memory.holds and not _has_ended_unseen(dream, memory):
        dream.unjudged.discard(memory.id)
        return
    if dream.catalogue.has_others_to_compare(memory) and not dream.may_judge(memory):
        dream.unjudged.add(memory.id)
        return
    others = dream.catalogue.rivals(memory)
    if not memory.holds:
        dream.due.unseen_ids.discard(memory.id)
        others = [other for other in others if _has_outlived(other, memory)]
    dream.unjudged.discard(memory.id)
    conflicts.settle(dream.plan, memory, others, is_just_said=False, may_change=partial(dream.may, "dispute"))


def _has_ended_unseen(dream: Dream, memory: Memory) -> bool:
    """Whether a fact ran out before a dream here compared it with the rest."""
    is_fact = memory.layer is Layer.MEDIUM and memory.kind is not Kind.EPISODIC
    is_unseen = memory.id in dream.due.unseen_ids or memory.id in dream.unjudged
    return is_fact and memory.status is Status.EXPIRED and is_unseen


def _has_outlived(old: Memory, ended: Memory) -> bool:
    """Whether a lasting fact would stand unquestioned only because what was said after it has run out."""
    return disputes.is_fleeting(ended, old) and old.date < ended.date and old.vouched < ended.vouched


def merge_repeats(dream: Dream, memory: Memory) -> None:
    if not memory.holds or not memory.is_ours:
        return
    same = [each for each in dream.catalogue.repeats_of(memory) if _can_merge(each, memory)]
    if len(same) < 2 or memory.path not in {each.path for each in same}:
        return
    # A short one never stays, or its id would be committed under another's name.
    same.sort(key=lambda each: (each.layer is Layer.SHORT, each.created, each.id))
    # Only those of this memory's occasion, since each of the others has its own turn.
    kept, *others = [each for each in same if repeats.is_same_occasion(each, memory)]
    for other in dream.plan.each(others):
        if other.id != kept.id and repeats.is_same_occasion(kept, other) and dream.may("merge", kept, other):
            kept = merge(dream.plan, kept, other, "the same words")


def _can_merge(repeat: Memory, memory: Memory) -> bool:
    """A revised plan is also found by its first wording, which it no longer says."""
    if not repeat.holds or not repeat.is_ours:
        return False
    return not repeat.original or statement_of(repeat) == statement_of(memory)
