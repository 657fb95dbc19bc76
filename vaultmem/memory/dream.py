"""The consolidation pass. It looks only at memories that changed or fell due since this machine last dreamt."""

from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from zlib import crc32

import numpy as np

from vaultmem.arrays import locate
from vaultmem.errors import VaultError, warn
from vaultmem.memory import clock, conflicts, ledger, reasons, repeats
from vaultmem.memory.access import OWNER, Viewer
from vaultmem.memory.corrections import days_said, end, fresh_source_hash, merge
from vaultmem.memory.model import ARCHIVE, Kind, Layer, Memory, Status
from vaultmem.memory.plan import Plan, planning
from vaultmem.memory.report import Report
from vaultmem.memory.sameness import first_plan_ends, sameness_key
from vaultmem.notes.files import SHORT_FOLDER, Overtaken
from vaultmem.notes.properties import NewValue
from vaultmem.store.dreamt import STATE, LastDream, dreamt_today, last_dream, note_dream
from vaultmem.store.store import Store
from vaultmem.text.dates import mentions

__all__ = ["STATE", "dream", "dream_if_due", "dreamt_today"]

_TRIES = 3
_MOST_PASSES = 10
_REACH = 2  # how many neighbours on either side are compared within a common topic


def dream(store: Store, viewer: Viewer, *, dry_run: bool = False, spare_edited: bool = False) -> Report:
    """With `spare_edited`, files with uncommitted edits are left for another time."""
    for tries_left in reversed(range(_TRIES)):
        store.is_outdated = True  # within a batch, the index lacks what the batch wrote
        try:
            with planning(store, viewer, "dream", dry_run=dry_run) as plan:
                last = last_dream(store)
                night = _Night(plan, last, spare_edited)
                night.run()
            break
        except Overtaken:
            if not tries_left:
                raise
    if viewer.is_owner and not dry_run:
        with suppress(OSError):
            healed = {step.ids[0] for step in plan.steps if step.action == "heal"} | last.healed
            note_dream(store, plan.now, night.seen(), healed, is_after_leap=last.is_leap_ago)
    return plan.report


def dream_if_due(store: Store) -> Report | None:
    """Our own commits fire no hook, so the first write of a day dreams. A fault here never stops that write."""
    if store.writer.depth or store.is_paused or dreamt_today(store):
        return None
    try:
        return dream(store, OWNER, spare_edited=True)
    except VaultError as error:
        warn(f"Today's dream is put off: {error}")
        return None


class _Night:
    def __init__(self, plan: Plan, last: LastDream, spare_edited: bool) -> None:
        self.plan, self.store, self.spare_edited = plan, plan.store, spare_edited
        self.snapshot = self.store.snapshot
        self.rows = self.snapshot.notes_with("memory")
        self.spared: set[str] = set()
        self.last = last

    def run(self) -> None:
        """One step can open the way for another, so what a pass changed is looked at again."""
        healing = (self._move_back, self._redate, self._unarchive, self._unrevise)
        ageing = (self._adopt, self._promote, self._make_last, self._clear, self._expire, self._revise)
        rules = (*healing, *ageing, self._reconcile, self._merge)
        self.come_true = clock.moves_come_true(self.store) if self.plan.viewer.is_owner else {}
        memories = self.store.at_rows(self._unexamined())
        self.redating = clock.Redating(self.store, memories)
        self.spared |= self.redating.paths
        for _ in range(_MOST_PASSES):
            before = self.store.written()
            memories.sort(key=lambda memory: (memory.date, memory.id, memory.path))
            for rule in rules:
                for found in memories:
                    try:
                        if (memory := self.store.latest(found)) and memory.id == found.id:
                            rule(memory)
                    except Overtaken:
                        raise
                    except VaultError as error:  # one note that cannot be edited does not stop the rest
                        self.plan.report.notices += [] if str(error) in self.plan.report.notices else [str(error)]
            memories = [memory for path, memory in self.store.written().items() if before.get(path) is not memory]
        if self.plan.viewer.is_owner:
            self._tidy_ledger()

    def seen(self) -> list[int]:
        """The stamps of the memories that need no second look until they change or fall due."""
        written = [crc32(change.after) for change in self.plan.report.files if change.after]
        snapshot = self.store.refresh() if written else self.snapshot
        rows = snapshot.notes_with("memory")
        rows = rows[~snapshot.mask(*(f"path={path}" for path in self.spared))[rows]]
        if written:
            is_old = np.isin(snapshot["note.stamp"][rows], self.snapshot["note.stamp"][self.rows])
            rows = rows[is_old | np.isin(snapshot["note.checksum"][rows], written)]
        return sorted(snapshot["note.stamp"][rows].tolist())

    def _unexamined(self) -> list[int]:
        seen, last = self.last.seen, self.last.time
        due, stamps = self.snapshot["note.due"][self.rows], self.snapshot["note.stamp"][self.rows]
        is_seen = locate(stamps, seen)[1]
        wanted = ((due > last) & (due <= self.plan.now.timestamp())) | ~is_seen
        rows: list[int] = self.rows[wanted].tolist()
        if is_seen.sum() != len(seen):  # what disputed a memory may be among those that changed or went
            disputed = ((row, self.store.at_row(row)) for row in self.snapshot.notes_with("disputed").tolist())
            rows += [row for row, memory in disputed if memory and not conflicts.disputes(self.store, memory)]
        rows += self.snapshot.notes_with_any(f"id={id}" for id in self.come_true).tolist()
        return sorted(set(rows))

    @cached_property
    def _edited(self) -> set[str]:
        is_asked = self.spare_edited and self.store.git.is_own
        return self.store.git.dirty_paths() - self.store.writer.pending_paths() if is_asked else set()

    def _is_free(self, memory: Memory) -> bool:
        """Whether a memory is the viewer's to change, can be rewritten, and is not a copy of another."""
        keeper = self.store.by_id(memory.id)
        is_original = keeper is not None and keeper.path == memory.path
        return is_original and self.plan.viewer.may_change(memory) and memory.path not in self.store.unwritable

    def _may(self, action: str, *memories: Memory) -> bool:
        """Asked just before a step, so that a dream with nothing to do never runs git."""
        if self.plan.was_undone(action, *memories) or not all(map(self._is_free, memories)):
            return False
        paths = {memory.path for memory in memories}
        # Two devices whose clocks disagree would otherwise heal each other's work at every sync, without end.
        is_healed_already = action == "heal" and self.spare_edited and memories[0].id in self.last.healed
        if is_healed_already or paths & self._edited:
            self.spared |= paths
            return False
        return True

    def _waits_for_the_clock(self, memory: Memory, *, is_final: bool = False) -> bool:
        """On the day of a leap, what time alone brings about is done only if asked for, and if it can be taken back."""
        waits = self.last.is_leap_ago and (self.spare_edited or is_final)
        if waits:
            self.spared.add(memory.path)
        return waits

    def _move_back(self, memory: Memory) -> None:
        moves = self.come_true.get(memory.id)
        if moves and (times := clock.moved_back(self.store, memory, moves)) and self._may("heal", memory):
            self.plan.did("heal", self.plan.edit(memory, **times), "a clock that was behind had moved its times")

    def _redate(self, memory: Memory) -> None:
        moves = self.redating.moves(memory)
        if not (moves and self._may("heal", memory)):
            return
        changes: dict[str, NewValue] = {key: to for key, (_, to) in moves.items()}
        if "confirmed" in moves and "created" not in moves and days_said(memory) > 1:
            changes["days_said"] = days_said(memory) - 1  # that may have been no other day
        for key, (was, to) in moves.items():
            self.plan.record(str(ledger.Redated(memory.id, key, int(was.timestamp()), int(to.timestamp()))))
        self.plan.did("heal", self.plan.edit(memory, **changes), "a wrong clock had dated it ahead")

    def _tidy_ledger(self) -> None:
        spent = {str(move) for id, moves in self.come_true.items() if self._is_done_with(id) for move in moves}
        forgettings = self.redating.forgettings()
        if spent or forgettings:
            self.plan.record(*forgettings.values(), without=frozenset({*spent, *forgettings}))

    def _is_done_with(self, id: str) -> bool:
        memory = self.store.by_id(id)
        return memory.path not in self.spared if memory else self.store.index.is_whole

    def _unarchive(self, memory: Memory) -> None:
        is_early = memory.path.startswith(f"{ARCHIVE}/") and memory.ends and memory.holds and not memory.superseded_by
        is_past = memory.vouched <= self.plan.now  # or it is this clock that is behind
        if is_early and is_past and not clock.times_ahead(self.store, memory) and self._may("heal", memory):
            self.plan.did("heal", self.plan.edit(memory), "it was archived before its end")

    def _unrevise(self, memory: Memory) -> None:
        if not (memory.original and memory.is_ours and memory.said <= self.plan.now):
            return
        said, today = self._said_and_today(memory)
        if all(mention.last < today for mention in mentions(memory.original, said, ahead=True)):
            return
        from vaultmem.text.plans import unrevise

        text = unrevise(memory.text, memory.original, said, today)
        if text and self._may("heal", memory):
            edited = self.plan.edit(memory, text, original=None if memory.original in text else memory.original)
            self.plan.did("heal", edited, "its date has not passed", was=memory.text)

    def _said_and_today(self, memory: Memory) -> tuple[date, date]:
        """The day ends where the plan was made, whichever zone dreams."""
        return memory.said.date(), self.plan.now.astimezone(memory.said.tzinfo).date()

    def _adopt(self, memory: Memory) -> None:
        is_misplaced = memory.is_ours and (memory.layer is Layer.SHORT) != memory.path.startswith(f"{SHORT_FOLDER}/")
        if not memory.is_adopted and self._may("adopt", memory):
            why = {"why": "It was written by hand"} if memory.layer is Layer.LONG and not memory.why else {}
            adopted = self.plan.edit(memory, None, **why, source_hash=fresh_source_hash(self.plan, memory))
            self.plan.did("adopt", adopted, "written by hand")
        elif is_misplaced and self._may("adopt", memory):
            self.plan.did("adopt", self.plan.edit(memory), "its layer was changed by hand")

    def _promote(self, memory: Memory) -> None:
        days = days_said(memory)
        is_earned = memory.layer is Layer.MEDIUM and days >= self.store.settings.promote_days and not memory.expires
        if (
            is_earned
            and not (memory.superseded_by or memory.valid_until or memory.status is Status.PROPOSED)
            and not self._waits_for_the_clock(memory, is_final=True)
            and self._may("promote", memory)
        ):
            reason = reasons.promoted(days)
            why = f"{memory.why.rstrip('.')}. {reason}" if memory.why else reason
            self.plan.did("promote", self.plan.edit(memory, layer=Layer.LONG, why=why, days_said=None), reason.lower())

    def _make_last(self, memory: Memory) -> None:
        """What disputes a lasting memory lasts too. Either side may be the one that changed."""
        sides = [memory] if memory.disputed_by else []
        if memory.layer is Layer.MEDIUM and self._has_disputes:
            sides += self.store.find(f"points to={memory.id}")
        for doubted in sides:
            for doubter in conflicts.disputes(self.store, doubted):
                if conflicts.is_fleeting(doubter, doubted) and self._may("promote", doubter):
                    lasting = conflicts.make_last(self.plan, doubter, doubted)
                    self.plan.did("promote", lasting, "it disputes a lasting memory")

    @cached_property
    def _has_disputes(self) -> bool:
        return len(self.snapshot.notes_with("disputed")) > 0

    def _clear(self, memory: Memory) -> None:
        is_baseless = memory.status is Status.DISPUTED and not conflicts.disputes(self.store, memory)
        if is_baseless and not self.store.index.is_whole:
            self.spared.add(memory.path)  # the other side may only be unreadable
        elif is_baseless and self._may("clear", memory):
            self.plan.did("clear", self.plan.edit(memory, disputed_by=None), "what disputed it is gone")

    def _expire(self, memory: Memory) -> None:
        is_over = memory.status is Status.EXPIRED or (
            memory.status is Status.SUPERSEDED and memory.layer is Layer.SHORT
        )
        if not (is_over and memory.is_ours) or memory.path.startswith(f"{ARCHIVE}/"):
            return
        if not self._waits_for_the_clock(memory, is_final=memory.layer is Layer.SHORT) and self._may("archive", memory):
            end(self.plan, memory, memory.reason or "")

    def _revise(self, memory: Memory) -> None:
        """A plan that was replaced or is in doubt may never have happened, so it stays a plan."""
        is_doubtful = memory.superseded_by or memory.disputed_by or memory.valid_until
        if is_doubtful or not memory.is_ours or memory.layer is Layer.SHORT:
            return
        said, today = self._said_and_today(memory)
        if (first_plan_ends(memory.text, said) or today) >= today or self._waits_for_the_clock(memory):
            return
        from vaultmem.text.plans import revise

        revised = revise(memory.text, said, today)
        if revised and self._may("revise", memory):
            edited = self.plan.edit(memory, revised, original=memory.original or memory.text)
            self.plan.did("revise", edited, "its date has passed", was=memory.text)

    def _reconcile(self, memory: Memory) -> None:
        """Before merging, which would date a fact that came back by its first saying."""
        if memory.holds:
            others = conflicts.rivals(self.store, memory, _REACH)
        elif self._has_ended_unseen(memory):
            self._unseen_ids.discard(memory.id)
            others = [other for other in conflicts.rivals(self.store, memory, _REACH) if _has_outlived(other, memory)]
        else:
            return
        conflicts.settle(self.plan, memory, others, is_latest=False, may_change=partial(self._may, "dispute"))

    def _has_ended_unseen(self, memory: Memory) -> bool:
        """Whether a fact ran out before a dream here compared it with the rest."""
        is_fact = memory.layer is Layer.MEDIUM and memory.kind is not Kind.EPISODIC
        return is_fact and memory.status is Status.EXPIRED and memory.id in self._unseen_ids

    @cached_property
    def _unseen_ids(self) -> set[str]:
        rows = self.rows[~locate(self.snapshot["note.stamp"][self.rows], self.last.seen)[1]]
        return {memory.id for memory in map(self.store.at_row, rows.tolist()) if memory}

    def _merge(self, memory: Memory) -> None:
        if not (memory.holds and memory.is_ours):
            return
        key = sameness_key(memory)
        twins = [each for each in self.store.find(key) if each.holds and each.is_ours]
        twins = [each for each in twins if not each.original or sameness_key(each) == key]
        # A short one never stays, or its id would be committed under another's name.
        twins.sort(key=lambda each: (each.layer is Layer.SHORT, each.created, each.id))
        if len(twins) < 2 or memory.path not in {each.path for each in twins}:
            return
        # Only those of this memory's occasion, since each of the others has its own turn.
        kept, *others = [each for each in twins if repeats.is_same_occasion(each, memory)]
        for other in others:
            if other.id != kept.id and repeats.is_same_occasion(kept, other) and self._may("merge", kept, other):
                kept = merge(self.plan, kept, self.store.latest(other) or other, "the same words")


def _has_outlived(old: Memory, ended: Memory) -> bool:
    """Whether a lasting fact would stand unquestioned only because what was said after it has run out."""
    return conflicts.is_fleeting(ended, old) and old.date < ended.date and old.vouched < ended.vouched
