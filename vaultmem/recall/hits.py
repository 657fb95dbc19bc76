"""Hits: ranked passages with their date and status, where what replaced a fact stands in for it."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

import numpy as np

from vaultmem.arrays import Array
from vaultmem.display import Readable, label_of
from vaultmem.errors import VaultError
from vaultmem.index.columns import Readers, Trait
from vaultmem.index.ranking import rank
from vaultmem.index.relevance import relevant
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory import evidence, gate
from vaultmem.memory.access import Filters, Viewer, is_shut_out
from vaultmem.memory.model import HIDDEN, Kind, Layer, Memory, Status, When, as_time, aware, choice
from vaultmem.memory.turns import TurnId, words_digest
from vaultmem.notes.links import as_read
from vaultmem.notes.paths import inside
from vaultmem.store import keys, masks
from vaultmem.store.store import Store

MAX_QUERY = 100_000
MOST_READ = 50  # passages
_DISCOUNTS = {Status.STALE: 1.0, Status.DISPUTED: 1.0, Status.SUPERSEDED: 2.0, Status.EXPIRED: 2.0}
_NOT_YET = 1.5  # the discount of a fact that is not yet true
_LONGEST_CHAIN = 200
_BULLET = r"(?m)^\s*[-*+] (?:\[.\] )?"  # with its check box


@dataclass(repr=False)
class Hit(Readable):
    text: str
    path: str
    line: int
    score: float
    date: datetime
    status: Status = Status.CURRENT
    id: str | None = None  # a memory's
    title: str = ""
    heading: str = ""
    cell: int | None = None  # in a notebook, counted from 1
    kind: Kind | None = None
    layer: Layer | None = None
    reason: str | None = None  # the status in words; for a suggestion, why it is offered
    terms: list[str] = field(default_factory=list)  # the words that were searched for
    signals: dict[str, float] = field(default_factory=dict)  # each signal's share of the score
    row: int = field(default=0, repr=False, compare=False, metadata=HIDDEN)
    memory: Memory | None = field(default=None, repr=False, compare=False, metadata=HIDDEN)
    # Kept apart, since a suggestion's reason is no longer that of its status.
    status_label: str = field(default=Status.CURRENT.value, repr=False, compare=False, metadata=HIDDEN)

    @property
    def label(self) -> str:
        return self.status_label

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" + (f" (cell {self.cell})" if self.cell else "")

    @property
    def brief(self) -> str:
        """The text as one short line, with links as they are read."""
        with_dots = re.sub(_BULLET, "· ", as_read(self.text))
        line = " ".join(with_dots.split()).removeprefix("· ")
        return line if len(line) <= 200 else f"{line[:199].rstrip()}…"


class View:
    """The passages that one call may show, as they stood at one time and as its viewer may read them."""

    def __init__(
        self,
        store: Store,
        viewer: Viewer,
        filters: Filters | None = None,
        *,
        as_of: When | None = None,
        known_at: When | None = None,
        history: bool = False,
        memories_only: bool = False,
    ) -> None:
        self.store = store
        self.viewer = viewer
        self.history = history
        self._whole = store.refresh()
        self.time = store.now
        self._is_present = not (as_of or known_at)
        if known_at:
            viewer.require_owner("known_at")
            self.time = as_time(known_at, "known_at", store.zone, day_ends=True)
            self._whole = _as_committed(store, self.time)
        self.snapshot = snapshot = masks.as_read_by(self._whole, viewer)
        self.notes = masks.matching_notes(store, snapshot, viewer, filters or {}) & ~snapshot.mask(keys.UNSEEN)
        if memories_only:
            self.notes &= snapshot.mask(keys.MEMORY)
        if as_of:
            self.time = as_time(as_of, "as_of", store.zone, day_ends=True)
            self.notes &= snapshot["note.starts"] <= self.time.timestamp()
        if is_shut_out(store, viewer):
            self.notes[:] = False
        self._ended = self.notes & (snapshot["note.ends"] <= self.time.timestamp())
        superseded = snapshot.mask(keys.SUPERSEDED)
        self._superseded = self._ended & superseded
        self._has_superseded = superseded.any()
        self._filters = filters or {}
        if not history:
            self.notes &= ~self._ended
        self.passages = masks.matching_passages(snapshot, self.notes, self._filters)
        hidden = masks.hidden_turns(store, self._whole, self.passages, viewer)
        self.passages &= ~hidden
        if not viewer.is_owner and hidden.any():
            self.snapshot = snapshot.without(hidden)
        self._memories: dict[int, Memory | None] = {}

    def search(self, text: str, k: int, *, only_relevant: bool = False) -> list[Hit]:
        """With `only_relevant`, nothing unless it bears on the text enough to be offered unasked."""
        check_query(text, k)
        # A superseded fact is searched too: "where do I live" should find "I moved to Ghent" through it.
        searched = self.passages
        if self._superseded.any():
            searched = searched | self.snapshot.passages_of(self._superseded)
        ranking = rank(self.snapshot, text, searched, self.time.date(), k)
        if not ranking:
            return []
        terms = [term.word for term in ranking.candidates.query.terms]
        hits: dict[int, Hit] = {}
        for at in (relevant(ranking) if only_relevant else ranking.order).tolist():
            score = ranking.scores.item(at)
            if len(hits) >= k and score <= sorted(hit.score for hit in hits.values())[-k]:
                break
            for hit in self._with_successors(ranking.candidates.rows.item(at), score):
                hit.terms = terms
                hit.signals = ranking.shares(at)
                if hit.score != score:
                    hit.signals["status"] = round(hit.score - score, 3)
                if hit.row not in hits or hit.score > hits[hit.row].score:
                    hits[hit.row] = hit
        return sorted(hits.values(), key=lambda hit: -hit.score)[:k]

    def hit(self, row: int, score: float = 0) -> Hit:
        snapshot = self.snapshot
        note = int(snapshot.note_of[row])
        record = snapshot.record(note)
        dated = aware(datetime.fromisoformat(record["date"]))
        day = date.fromordinal(int(snapshot["passage.day"][row]))
        hit = Hit(
            text=snapshot.text("passage.text", row),
            path=snapshot.path(note),
            line=int(snapshot["passage.line"][row]),
            score=score,
            date=dated if day == dated.date() else aware(datetime.combine(day, time())),
            title=record["title"],
            heading=snapshot.text("passage.heading", row),
            cell=int(snapshot["passage.cell"][row]) or None,
            row=row,
        )
        if "memory" in record and (memory := self._memory(note)):
            is_whole = snapshot["note.readers"][note] == Readers.ALL
            hit.memory = memory if is_whole else gate.memory(self.viewer, memory)
            hit.kind = memory.kind
            hit.layer = memory.layer
            hit.date = memory.date
            hit.status = memory.status
            hit.reason = hit.memory.reason
            if memory.valid_from and memory.valid_from > self.time and not hit.reason:
                hit.reason = f"true from {memory.valid_from:%Y-%m-%d}"
            keeper = self.store.catalogue.by_id(memory.id) if self._is_present else None
            hit.id = None if keeper and keeper.path != memory.path else memory.id
        elif snapshot["passage.speaker"][row] and self._has_superseded:
            self._label_turn(hit)
        hit.status_label = label_of(hit.status, hit.reason, is_assumed=bool(hit.memory and hit.memory.original))
        return hit

    def shows(self, path: str) -> bool:
        """Whether the note at a path is in view, under whatever name."""
        notes = self._whole.notes_with(keys.path(path))
        if not self.viewer.is_owner:
            # What others may read of a note that is the owner's alone stands in the next row.
            is_owners = self._whole["note.readers"][notes] == Readers.OWNER
            notes = np.where(is_owners, notes + 1, notes)
        return bool(self.notes[notes].any())

    def _memory(self, note: int) -> Memory | None:
        """As the owner reads it."""
        if note not in self._memories:
            memory = self.store.read_row(self._whole, note, self.time)
            self._memories[note] = evidence.checked(self.store, memory) if memory and self._is_present else memory
        return self._memories[note]

    def memories(self, key: str, most: int) -> list[Hit]:
        """The newest memories in view that have a key, each as one hit with its whole text."""
        notes = self.snapshot.notes_with(key)
        notes = notes[self.notes[notes]]
        notes = notes[np.lexsort((self.snapshot["note.checksum"][notes], -self.snapshot["note.starts"][notes]))[:most]]
        hits = [self.hit(row) for row in self.snapshot.first_passage[notes].tolist()]
        return [replace(hit, text=hit.memory.text, line=hit.memory.line) for hit in hits if hit.memory]

    def _with_successors(self, row: int, score: float) -> list[Hit]:
        """The hit if it may be shown, and above it each newer memory that replaced or disputes it."""
        chain = [self.hit(row)]
        rows = {row}
        for hit in chain:
            if hit.memory and hit.status in (Status.SUPERSEDED, Status.DISPUTED) and len(chain) < _LONGEST_CHAIN:
                ids = [hit.memory.superseded_by] if hit.status is Status.SUPERSEDED else hit.memory.disputed_by
                newer = set(
                    self.snapshot.first_passage[self.snapshot.notes_with_any(keys.id(id) for id in ids if id)].tolist()
                )
                chain += map(self.hit, sorted(newer - rows))
                rows |= newer
        for hit in chain:
            is_ahead = hit.memory and hit.memory.valid_from and hit.memory.valid_from > self.time
            discount = _DISCOUNTS.get(hit.status, _NOT_YET if is_ahead else 0)
            if hit.row != row and not is_ahead:
                discount /= 2
            hit.score = round(score - discount, 3)
        return [hit for hit in chain if self.passages[hit.row]]

    def _label_turn(self, hit: Hit) -> None:
        """A chat turn shares the fate of the fact that was taken from it."""
        digests = self.snapshot["passage.digest"][self._as_written(hit.row)].tolist()
        for note in self.snapshot.notes_with_any(keys.turn(words_digest(each)) for each in digests).tolist():
            memory = self._memory(note)
            if memory and memory.status is Status.SUPERSEDED and self.viewer.sees(memory):
                scopes = TurnId.of(memory.properties).scopes(memory.scope)
                if any(masks.notes_of_scope(self.snapshot, each)[self.snapshot.note_of[hit.row]] for each in scopes):
                    hit.status = memory.status
                    hit.reason = memory.reason

    def _as_written(self, row: int) -> list[int]:
        """The passage itself, or if it was altered for others, the owner's that start on its line."""
        snapshot = self.snapshot
        if not snapshot["passage.traits"][row] & Trait.ALTERED:
            return [row]
        note = snapshot.note_of[row] - 1
        lines = snapshot["passage.line"]
        return [each for each in range(*snapshot.first_passage[note : note + 2]) if lines[each] == lines[row]]


def check_query(text: str, k: int, limit: int = MAX_QUERY) -> None:
    if not isinstance(text, str):
        raise VaultError(f"A query must be text, not {type(text).__name__}.")
    if len(text) > limit:
        raise VaultError(f"This query can hold {limit:,} characters, and it has {len(text):,}. Give a part of it.")
    if not isinstance(k, int) or k < 1:
        raise VaultError(f"k must be a whole number of at least 1, not {k!r}.")


def list_memories(store: Store, viewer: Viewer, status: str | None, filters: Filters) -> list[Memory]:
    """Newest first, whatever their status unless one is asked for."""
    snapshot = masks.as_read_by(store.refresh(), viewer)
    wanted = choice(Status, status) if status else None
    if is_shut_out(store, viewer):
        return []
    notes = masks.matching_notes(store, snapshot, viewer, filters) & snapshot.mask(keys.MEMORY)
    rows = notes.nonzero()[0]
    rows = rows[np.argsort(-snapshot["note.changed"][rows], kind="stable")]  # this orders those of one second
    memories = [evidence.checked(store, memory) for memory in store.catalogue.at_rows(rows.tolist())]
    first = as_time(filters.get("since") or date(1, 1, 2), "since", store.zone)
    last = as_time(filters.get("until") or date(9000, 1, 1), "until", store.zone, day_ends=True)
    memories = [memory for memory in memories if first <= memory.date <= last and wanted in (None, memory.status)]
    return gate.memories(viewer, sorted(memories, key=lambda memory: memory.date, reverse=True))


def read_around(store: Store, viewer: Viewer, path: str, line: int, before: int, after: int) -> list[Hit]:
    """The passage at a line, with its neighbours."""
    inside(store.root, path)
    view = View(store, viewer)
    notes = view.snapshot.notes_with(keys.path(path))
    if not view.notes[notes].any():
        raise VaultError(f"There is no note {path!r:.200} to read. Give the path of a hit.")
    rows = np.arange(*view.snapshot.first_passage[notes[0] : notes[0] + 2])
    rows = rows[view.passages[rows]]
    lines = view.snapshot["passage.line"][rows]
    last = max(int(lines.searchsorted(line, "right")), 1)
    first = int(lines.searchsorted(lines[last - 1])) if len(rows) else 0
    start = max(first - max(before, 0), 0)
    end = last + max(after, 0)
    return [view.hit(row) for row in rows[start:end][:MOST_READ].tolist()]


def _as_committed(store: Store, when: datetime) -> Snapshot:
    """The notes of the last commit up to a time. Only those that differ from today's are read."""
    from vaultmem.git.past import tree_at

    if not store.git.top:
        raise VaultError("known_at reads git's history, and this vault has none. Run `vaultmem init` first.")
    snapshot = store.snapshot
    commit, files, changed = tree_at(store.git, when)
    same = files - changed
    unchanged: Array = snapshot.live.copy()
    unchanged[snapshot.live] = [snapshot.path(row) in same for row in snapshot.live.nonzero()[0].tolist()]
    paths = sorted(filter(store.index.would_index, changed))
    blobs = store.git.blobs([f"{commit}:./{path}" for path in paths])
    versions = {path: data for path, data in zip(paths, blobs, strict=True) if data}
    return store.index.with_versions(snapshot, unchanged, versions, when)
