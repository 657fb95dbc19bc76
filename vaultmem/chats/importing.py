"""An export of chats becomes notes, and the best facts of its newest chats become proposals."""

import heapq
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from vaultmem.chats import transcripts
from vaultmem.chats.capture import keep
from vaultmem.chats.heard import Heard, Setting, as_said, hidden_in, placed
from vaultmem.chats.statements import statements
from vaultmem.errors import printable
from vaultmem.memory.access import Viewer
from vaultmem.memory.model import Status, flag
from vaultmem.memory.origins import comes_from
from vaultmem.memory.plan import Plan
from vaultmem.memory.report import Change, Report
from vaultmem.notes.chats import Turn
from vaultmem.notes.exports import Chat, export_size, read_chats
from vaultmem.notes.files import FileWrite
from vaultmem.notes.links import file_title
from vaultmem.notes.note import Note
from vaultmem.settings import Patterns
from vaultmem.store.dreaming import dream_if_due
from vaultmem.store.planning import planning
from vaultmem.store.store import Store
from vaultmem.text.words import plain

MOST_PROPOSALS = 50
RECENT_CHATS = 300
MOST_READ_MESSAGES = 500
_NO_READER = "With no reader, only requests to remember were proposed. `vaultmem index` gets it."
_RECENT_CHARACTERS = 20_000_000
_HALF_LIFE_DAYS = 365  # of a fact's worth


def import_chats(store: Store, viewer: Viewer, path: Path, dry_run: bool, private: bool) -> Report:
    """Older chats are saved as they stream by. The newest wait, and are saved together with their proposals,
    so that an import that was killed and run again ends just as one that never stopped."""
    size = export_size(path)
    if not dry_run:
        dream_if_due(store)
    with planning(store, viewer, "import", dry_run=dry_run) as plan:
        job = _Import(store, plan, path, dry_run, private)
        recent: list[tuple[float, int, int, Chat]] = []
        waiting = 0
        for number, chat in enumerate(job.new_chats(size)):
            length = sum(len(turn.text) for turn in chat.turns)
            last = max((turn.time.timestamp() for turn in chat.turns if turn.time), default=0)
            heapq.heappush(recent, (last or (chat.time.timestamp() if chat.time else 0), number, length, chat))
            waiting += length
            while len(recent) > RECENT_CHATS or (len(recent) > 1 and waiting > _RECENT_CHARACTERS):
                _, _, length, oldest = heapq.heappop(recent)
                waiting -= length
                job.save(oldest, is_recent=False)
        for *_, chat in sorted(recent):
            job.save(chat, is_recent=True)
        job.read_newest()
        job.propose()
        plan.report.notices += job.summary()
    return plan.report


class _Import:
    def __init__(self, store: Store, plan: Plan, path: Path, dry_run: bool, private: bool) -> None:
        self.store = store
        self.plan = plan
        self.path = path
        self.dry_run = dry_run
        self.private = private
        self.skipped: Counter[str] = Counter()
        self.unchanged = 0
        self.facts: dict[str, list[tuple[Heard, str, bool]]] = defaultdict(list)  # with their note, and its privacy
        self._private_folders = Patterns(plan.store.settings.private)
        self._setting = Setting(plan.viewer.scope, plan.viewer.scope, is_live=False)
        self._unread: list[tuple[Chat, list[Turn], Note]] = []  # recent chats with their new turns, oldest first

    def new_chats(self, size: int) -> Iterator[Chat]:
        with tqdm(None, "Importing", size, leave=False, disable=None, unit="B", unit_scale=True, delay=0.3) as bar:
            for chat in read_chats(self.path, lambda reason: self.skipped.update([reason]), bar.update):
                note = transcripts.note_of(self.plan, chat)
                if note.problem:
                    self.skipped[f"{note.path}, because {note.problem}"] += 1
                elif transcripts.is_erased(self.plan, note, chat):
                    self.skipped["a chat from which words were erased"] += 1
                elif transcripts.new_turns(note, chat) or self._must_turn_private(note):
                    yield chat
                else:
                    self.unchanged += 1

    def save(self, chat: Chat, *, is_recent: bool) -> None:
        plan = self.plan
        store = self.store
        old = note = transcripts.note_of(plan, chat)
        if self._must_turn_private(note):
            note = note.edited({"private": True})
            for memory in plan.catalogue.all():
                if memory.is_ours and not memory.private and comes_from(memory, note.path):
                    plan.did("update", plan.edit(memory, private=True), "its chat is private now")
        chat = transcripts.as_kept(chat)
        turns = transcripts.new_turns(note, chat)
        if turns:
            hidden = hidden_in(plan, chat.turns, self._setting)
            export = transcripts.export_label(self.path)
            note = transcripts.extended(plan, note, chat, hidden, private=self.private or None, export=export)
            if is_recent:
                self._unread.append((chat, turns, note))
        if note.data == old.data:  # the export holds it twice
            return
        plan.report.changes.append(Change("extend" if old.data else "import", None, note.path, chat.origin))
        if is_recent:
            plan.write(note.path, note.data)
        elif not self.dry_run:
            store.writer.apply([FileWrite(note.path, old.data or None, note.data)], "import", [])

    def read_newest(self) -> None:
        """Find the facts of the newest chats, as far as the reader gets in a short wait."""
        reader = self.store.reader if self._unread else None
        if self._unread and not reader:
            self.plan.report.notices.append(_NO_READER)
        chosen = []
        messages = 0
        for chat, turns, note in reversed(self._unread):
            if reader and messages >= MOST_READ_MESSAGES:
                break
            chosen.append((chat, turns, note))
            messages += sum(turn.role == "user" for turn in chat.turns)
        for chat, turns, note in tqdm(chosen[::-1], "Reading", leave=False, disable=None, delay=0.3):
            source = f"[[{file_title(note.path)}]]"
            is_private = flag(note.properties, "private") or self._private_folders.match(note.path)
            found = statements(reader, as_said(chat.turns)).kept
            for heard in placed(self.plan, found, chat.turns, self._setting):
                if heard.turns[0] in turns:
                    self.facts[plain(heard.text)].append((heard, source, is_private))

    def propose(self) -> None:
        """Every chat that says a chosen fact is tied to it, so that forgetting it hides them all."""
        proposed: set[str] = set()
        for times_said in sorted(self.facts.values(), key=lambda each: self._worth(each[-1][0]), reverse=True):
            if len(proposed) >= MOST_PROPOSALS:
                break
            for heard, source, is_private in reversed(times_said):
                memory = keep(self.plan, heard, source, proposed=True, private=is_private)
                if memory and memory.status is Status.PROPOSED:
                    proposed.add(memory.id)

    def summary(self) -> list[str]:
        done = Counter(change.action for change in self.plan.report.changes)
        counts = f"{done['import']} new, {done['extend']} extended, {self.unchanged} already there"
        lines = [f"Chats: {counts}. Facts for `vaultmem review`: {done['propose']}."]
        lines += [f"Skipped {count}: {reason}." for reason, count in self.skipped.most_common()]
        if self.dry_run:
            lines.append("This was a dry run; nothing is saved.")
        elif done["import"]:
            scope = f" --scope {shlex.quote(self.plan.viewer.scope)}" if self.plan.viewer.scope else ""
            command = f"vaultmem{'' if self.private else scope} undo --source {shlex.quote(str(self.path))}"
            lines.append(printable(f"`{command}` takes it back."))
        return lines

    def _must_turn_private(self, note: Note) -> bool:
        return self.private and bool(note.data) and not flag(note.properties, "private")

    def _worth(self, heard: Heard) -> float:
        age = max((self.plan.now - heard.said).days, 0) if heard.said else _HALF_LIFE_DAYS
        return float(heard.statement.worth * 0.5 ** (age / _HALF_LIFE_DAYS))
