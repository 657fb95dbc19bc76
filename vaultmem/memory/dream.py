"""The consolidation pass. It looks only at memories that changed or fell due since this machine last dreamt."""

import json
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from zlib import crc32

import numpy as np

from vaultmem.errors import VaultError, warn
from vaultmem.memory import conflicts
from vaultmem.memory.access import OWNER, Viewer
from vaultmem.memory.corrections import days_said, end, fresh_source_hash, merge
from vaultmem.memory.model import ARCHIVE, Layer, Memory, Status
from vaultmem.memory.plan import Plan, Report, planning
from vaultmem.memory.sameness import first_plan_ends, sameness_key
from vaultmem.memory.store import Store
from vaultmem.notes.paths import own_folder, replace_file
from vaultmem.repo.writer import SHORT_FOLDER, Overtaken
from vaultmem.search.arrays import locate

STATE = ".vaultmem/cache/dreamt"
_TRIES = 3
_MOST_PASSES = 10
_REACH = 2  # how many neighbours on either side are compared within a common topic


def dream(store: Store, viewer: Viewer, *, dry_run: bool = False, spare_edited: bool = False) -> Report:
    """With `spare_edited`, files with uncommitted edits are left for another time."""
    for tries_left in reversed(range(_TRIES)):
        store.is_outdated = True  # within a batch, the index lacks what the batch wrote
        try:
            with planning(store, viewer, "dream", dry_run=dry_run) as plan:
                night = _Night(plan, spare_edited)
                night.run()
            break
        except Overtaken:
            if not tries_left:
                raise
    if viewer.is_owner and not dry_run:
        with suppress(OSError):
            state = {"time": plan.now.isoformat(), "rules": store.describer.rules, "seen": night.seen()}
            replace_file(own_folder(store.root, "cache") / "dreamt", json.dumps(state).encode())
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


def dreamt_today(store: Store) -> bool:
    # The state begins with its time, which spares every write from parsing the rest.
    return (store.writer.read(STATE) or b"").startswith(f'{{"time": "{store.clock():%Y-%m-%d}'.encode())


class _Night:
    def __init__(self, plan: Plan, spare_edited: bool) -> None:
        self.plan, self.store, self.spare_edited = plan, plan.store, spare_edited
        self.snapshot = self.store.snapshot
        self.rows = self.snapshot.notes_with("memory")
        self.spared: set[str] = set()

    def run(self) -> None:
        """One step can open the way for another, so what a pass changed is looked at again."""
        rules = (self._adopt, self._promote, self._clear, self._expire, self._revise, self._reconcile, self._merge)
        memories = self.store.at_rows(self._unexamined())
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
        seen, last = np.zeros(0, np.int64), -np.inf
        with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
            state = json.loads(self.store.writer.read(STATE) or b"")
            if state["rules"] == self.store.describer.rules:
                seen = np.array(state["seen"], np.int64).ravel()
                last = datetime.fromisoformat(state["time"]).timestamp()
        due, stamps = self.snapshot["note.due"][self.rows], self.snapshot["note.stamp"][self.rows]
        wanted = ((due > last) & (due <= self.plan.now.timestamp())) | ~locate(stamps, seen)[1]
        rows: list[int] = self.rows[wanted].tolist()
        if rows or len(seen) != len(stamps):  # what disputed a memory may be among those that changed or went
            disputed = ((row, self.store.at_row(row)) for row in self.snapshot.notes_with("disputed").tolist())
            rows += [row for row, memory in disputed if memory and not conflicts.disputes(self.store, memory)]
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
        self.spared |= paths if paths & self._edited else set()
        return not paths & self._edited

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
            and self._may("promote", memory)
        ):
            reason = f"Confirmed on {days} different days"
            why = f"{memory.why.rstrip('.')}. {reason}" if memory.why else reason
            self.plan.did("promote", self.plan.edit(memory, layer=Layer.LONG, why=why, days_said=None), reason.lower())

    def _clear(self, memory: Memory) -> None:
        is_baseless = memory.status is Status.DISPUTED and not conflicts.disputes(self.store, memory)
        if is_baseless and self._may("clear", memory):
            self.plan.did("clear", self.plan.edit(memory, disputed_by=None), "what disputed it is gone")

    def _expire(self, memory: Memory) -> None:
        is_over = memory.status is Status.EXPIRED or (
            memory.status is Status.SUPERSEDED and memory.layer is Layer.SHORT
        )
        if is_over and memory.is_ours and not memory.path.startswith(f"{ARCHIVE}/") and self._may("archive", memory):
            end(self.plan, memory, memory.reason or "")

    def _revise(self, memory: Memory) -> None:
        """A plan that was replaced or is in doubt may never have happened, so it stays a plan."""
        is_doubtful = memory.superseded_by or memory.disputed_by or memory.valid_until
        if is_doubtful or not memory.is_ours or memory.layer is Layer.SHORT:
            return
        # The day ends where the plan was made, whichever zone dreams.
        said, today = memory.said.date(), self.plan.now.astimezone(memory.said.tzinfo).date()
        if (first_plan_ends(memory.text, said) or today) >= today:
            return
        from vaultmem.language.plans import revise

        revised = revise(memory.text, said, today)
        if revised and self._may("revise", memory):
            edited = self.plan.edit(memory, revised, original=memory.original or memory.text)
            self.plan.did("revise", edited, "its date has passed", was=memory.text)

    def _reconcile(self, memory: Memory) -> None:
        """Before merging, which would date a fact that came back by its first saying."""
        if memory.holds:
            others = conflicts.rivals(self.store, memory, _REACH)
            conflicts.settle(self.plan, memory, others, is_latest=False, may_change=partial(self._may, "dispute"))

    def _merge(self, memory: Memory) -> None:
        if not (memory.holds and memory.is_ours):
            return
        key = sameness_key(memory)
        twins = [each for each in self.store.find(key) if each.holds and each.is_ours]
        twins = [each for each in twins if not each.original or sameness_key(each) == key]
        # A short one never stays, or its id would be committed under another's name.
        twins.sort(key=lambda each: (each.layer is Layer.SHORT, each.created, each.id))
        for other in twins[1:]:
            if other.id != twins[0].id and self._may("merge", twins[0], other):
                twins[0] = merge(self.plan, twins[0], self.store.latest(other) or other, "the same words")
