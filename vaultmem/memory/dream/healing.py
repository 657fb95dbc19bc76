"""The steps that take back what a wrong clock did."""

from vaultmem.memory import clock, ledger
from vaultmem.memory.dream.state import Dream
from vaultmem.memory.model import ARCHIVE, Memory
from vaultmem.memory.repeats import days_said
from vaultmem.notes.properties import NewValue
from vaultmem.text.dates import mentions

HEAL = "heal"


class Healing:
    """`come_true` has, by id, the earlier moves whose first time the clock has now reached."""

    def __init__(self, dream: Dream, memories: list[Memory], come_true: dict[str, list[ledger.Redated]]) -> None:
        self._dream = dream
        self._plan = dream.plan
        self._store = dream.store
        self._come_true = come_true
        self._redating = clock.Redating(dream.store, memories)
        dream.spared |= self._redating.paths

    def move_back(self, memory: Memory) -> None:
        if memory.id not in self._come_true:
            return
        times = clock.moved_back(self._store, memory, self._come_true[memory.id])
        if times and self._dream.may(HEAL, memory):
            self._plan.did(HEAL, self._plan.edit(memory, **times), "a clock that was behind had moved its times")

    def redate(self, memory: Memory) -> None:
        moves = self._redating.moves(memory)
        if not moves or not self._dream.may(HEAL, memory):
            return
        changes: dict[str, NewValue] = {move.key: move.to for move in moves}
        if "confirmed" in changes and "created" not in changes and days_said(memory) > 1:
            changes["days_said"] = days_said(memory) - 1  # that may have been no other day
        for key, was, to in moves:
            self._plan.record(str(ledger.Redated(memory.id, key, int(was.timestamp()), int(to.timestamp()))))
        self._plan.did(HEAL, self._plan.edit(memory, **changes), "a wrong clock had dated it ahead")

    def unarchive(self, memory: Memory) -> None:
        is_early = memory.path.startswith(f"{ARCHIVE}/") and memory.ends and memory.holds and not memory.superseded_by
        if not is_early:
            return
        if memory.vouched > self._plan.now or clock.times_ahead(self._store, memory):
            return  # it may be this clock that is behind
        if self._dream.may(HEAL, memory):
            self._plan.did(HEAL, self._plan.edit(memory), "it was archived before its end")

    def unrevise(self, memory: Memory) -> None:
        if not memory.original or not memory.is_ours or memory.said > self._plan.now:
            return
        said = memory.said.date()
        today = self._dream.today_for(memory)
        if all(mention.last < today for mention in mentions(memory.original, said, ahead=True)):
            return
        from vaultmem.text.plans import unrevise

        text = unrevise(memory.text, memory.original, said, today)
        if text and self._dream.may(HEAL, memory):
            original = None if memory.original in text else memory.original
            edited = self._plan.edit(memory, text, original=original)
            self._plan.did(HEAL, edited, "its date has not passed", was=memory.text)

    def tidy_ledger(self) -> None:
        """Drop the moves that are dealt with, and bring back the times of forgetting that lie ahead."""
        spent: set[str] = set()
        for id, moves in self._come_true.items():
            if self._is_done_with(id):
                spent.update(map(str, moves))
        forgettings = self._redating.forgettings()
        if spent or forgettings:
            self._plan.record(*forgettings.values(), without=frozenset({*spent, *forgettings}))

    def _is_done_with(self, id: str) -> bool:
        memory = self._store.catalogue.by_id(id)
        if memory:
            return memory.path not in self._dream.spared
        return self._store.catalogue.is_whole()
