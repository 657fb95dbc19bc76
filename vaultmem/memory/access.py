"""Who sees and changes what, and the filters that narrow it."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple, TypedDict, cast

import numpy as np

from vaultmem.arrays import Array, members
from vaultmem.errors import VaultError, nearest, warn
from vaultmem.index.columns import Readers, Trait
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory import turns
from vaultmem.memory.audience import prefixes
from vaultmem.memory.model import Kind, Layer, Memory, Status, When, as_date_or_time, choice, scope_of
from vaultmem.notes.links import clean_tags, name_of
from vaultmem.notes.paths import inside
from vaultmem.store.store import Store
from vaultmem.text.words import fold

Several = str | Iterable[str]


class Filters(TypedDict, total=False):
    """Any one of several kinds or layers matches; several tags or names must all match."""

    kind: Several | None
    layer: Several | None
    tags: Several | None
    about: Several | None
    folder: str | None
    since: When | None
    until: When | None


class Viewer(NamedTuple):
    """With neither a scope nor an agent's name, the owner."""

    scope: str | None = None
    agent: str | None = None

    @property
    def is_owner(self) -> bool:
        return self.scope is None and self.agent is None

    @property
    def as_agent(self) -> "Viewer":
        """The view for text that leaves the owner's hands, such as a prompt."""
        return self._replace(agent=self.agent or "agent")

    def narrowed(self, scope: str) -> "Viewer":
        """A name that is not already at or below our own scope is put below it, so no handle can reach outward."""
        scope = clean_scope(scope)
        return self._replace(scope=scope if not self.scope or is_within(scope, self.scope) else f"{self.scope}/{scope}")

    def sees(self, memory: Memory) -> bool:
        if memory.private:
            return self.is_owner
        return (
            not (self.scope and memory.scope)
            or is_within(memory.scope, self.scope)
            or is_within(self.scope, memory.scope)
        )

    def may_change(self, memory: Memory) -> bool:
        return self.sees(memory) and (not self.scope or is_within(memory.scope, self.scope))

    def require_owner(self, what: str) -> None:
        if not self.is_owner:
            raise VaultError(f"{what} is for the vault's owner. Call it without a scope.")

    def reads(self, snapshot: Snapshot) -> Snapshot:
        """The owner's snapshot, or the one without the words that are withheld from everybody else."""
        return snapshot if self.is_owner else snapshot.for_others

    def visible(self, snapshot: Snapshot) -> Array:
        """`sees`, for every note at once."""
        mask = snapshot.live.copy()
        if not self.is_owner:
            mask &= ~snapshot.mask("private")
        if self.scope:
            above = (f"scope={scope}" for scope in prefixes(self.scope.split("/")))
            mask &= ~snapshot.mask("scoped") | snapshot.mask(f"under={self.scope}", *above)
        return mask


OWNER = Viewer()


def clean_scope(scope: str) -> str:
    parts = [
        part.strip()
        for part in unicodedata.normalize("NFC", scope if isinstance(scope, str) else "").strip("/ ").split("/")
    ]
    if {"", ".", ".."} & set(parts) or not scope.isprintable() or len(scope) > 200 or len(parts) > 20:
        raise VaultError(f"{scope!r:.60} is not a scope. Give a short name or path, such as alice or alice/thesis.")
    return "/".join(parts)


def is_within(scope: str | None, outer: str | None) -> bool:
    return f"{scope}/".startswith(f"{outer}/") and None not in (scope, outer)


def is_shut_out(store: Store, viewer: Viewer) -> bool:
    """While memory is paused only the owner reads, and every call says so."""
    if store.is_paused:
        warn(store.why_paused)
        return not viewer.is_owner
    return False


def is_withheld(viewer: Viewer, memory: Memory) -> bool:
    """A fact about health, money or the like reaches no agent until a person has kept it in review."""
    if not (viewer.agent and memory.status is Status.PROPOSED):
        return False
    from vaultmem.text.statements.rules import is_sensitive

    return is_sensitive(memory.text)


def lookup(store: Store, viewer: Viewer, id: str, *, to_change: bool = False) -> Memory:
    """One that the viewer may not see gives the same error as one that does not exist."""
    if store.is_paused and not viewer.is_owner:
        raise VaultError(store.why_paused)
    memory = store.by_id(str(id).strip())
    if not memory or not viewer.sees(memory) or is_withheld(viewer, memory):
        raise VaultError(f"No memory has the id {id!r:.80}. `list` and `recall` show the ids.")
    if to_change and not viewer.may_change(memory):
        raise VaultError(f"{memory.id} lies above the scope {viewer.scope}, so it can only be read. Ask the owner.")
    return memory


def matching_notes(store: Store, snapshot: Snapshot, viewer: Viewer, filters: Filters) -> Array:
    if unknown := sorted(filters.keys() - Filters.__annotations__.keys()):
        raise VaultError(f"There is no filter {unknown[0]!r}. {nearest(unknown[0], Filters.__annotations__)}")
    mask = viewer.visible(snapshot)
    if kinds := several(filters.get("kind")):
        mask &= snapshot.mask(*(f"kind={choice(Kind, kind)}" for kind in kinds))
    if layers := several(filters.get("layer")):
        mask &= snapshot.mask(*(f"layer={choice(Layer, layer)}" for layer in layers))
    for tag in clean_tags(several(filters.get("tags"))):
        mask &= snapshot.mask(f"tag={fold(tag)}")
    for name in several(filters.get("about")):
        own = snapshot.mask(f"name={name_of(name)}") & viewer.visible(snapshot)
        names = {
            name_of(name),
            *(name_of(known) for row in own.nonzero()[0].tolist() for known in snapshot.record(row)["names"]),
        }
        mask &= own | snapshot.mask(*(f"link={each}" for each in names))
    if (folder := str(filters.get("folder") or "").replace("\\", "/").removeprefix("./").rstrip("/")) not in ("", "."):
        inside(store.root, folder)
        in_folder = snapshot.mask(f"folder={fold(folder)}")
        if viewer.is_owner and not in_folder.any():
            known = [each.rstrip("/") for each in store.index.found.folders[1:200]]
            warn(f"No note is in a folder {folder!r}. {nearest(folder, known)[:200] if known else ''}")
        mask &= in_folder
    return mask


def matching_passages(snapshot: Snapshot, notes: Array, filters: Filters) -> Array:
    """The passages of some notes, without those outside the days asked for."""
    mask = snapshot.passages_of(notes)
    for name, sign in (("since", 1), ("until", -1)):
        if given := filters.get(name):
            edge = as_date_or_time(cast(When, given), name)
            mask &= sign * snapshot["passage.day"] >= sign * edge.toordinal() - isinstance(edge, datetime)
            if isinstance(edge, datetime):  # within a day of it, the note's own time decides
                is_near = abs(snapshot["passage.day"] - edge.toordinal()) <= 1
                mask &= ~is_near | snapshot.passages_of(sign * snapshot["note.starts"] >= sign * edge.timestamp())
    return mask


def hidden_turns(store: Store, snapshot: Snapshot, passages: Array, viewer: Viewer) -> Array:
    """The passages that forgotten memories came from, and for all but the owner those of private ones.

    `snapshot` is the owner's, since a memory marks the words as they stand there.
    """
    hidden = np.zeros(len(passages), bool)
    private = frozenset() if viewer.is_owner else _private_turns(snapshot, passages)
    for entries in filter(None, (store.ledger, private)):
        for scope, marks in turns.hidden_passages(entries).items():
            rows = members(snapshot["passage.digest"], np.array(marks, np.uint64))
            chats = notes_of_scope(snapshot, scope) & ~snapshot.mask("memory")
            rows = rows[chats[snapshot.note_of[rows]]]
            hidden[rows] = True
            for row in rows[snapshot["note.readers"][snapshot.note_of[rows]] == Readers.OWNER].tolist():
                hidden[_same_for_others(snapshot, row)] = True
    return hidden


def _same_for_others(snapshot: Snapshot, row: int) -> Array:
    """The passages that show one of the owner's to others. If it was altered, so may the cuts around it have been."""
    note = snapshot.note_of[row] + 1
    rows = np.arange(*snapshot.first_passage[note : note + 2])
    if len(same := rows[snapshot["passage.digest"][rows] == snapshot["passage.digest"][row]]):
        return np.asarray(same)
    return np.asarray(rows[snapshot["passage.traits"][rows] & Trait.ALTERED > 0])


def notes_of_scope(snapshot: Snapshot, mark: str) -> Array:
    """The notes of exactly the scope that has this `scope_mark`."""
    if mark == turns.NO_SCOPE:
        return ~snapshot.mask("scoped")
    mask = np.zeros(len(snapshot.live), bool)
    mask[snapshot.postings("note", turns.number_in(mark))[0]] = True
    return mask


def _private_turns(snapshot: Snapshot, passages: Array) -> frozenset[str]:
    """What the ledger would hide if every private memory were forgotten."""
    rows = snapshot.notes_with("private")
    if not (len(rows) and snapshot["passage.speaker"][passages].any()):
        return frozenset()
    found = (snapshot.record(row)["memory"][0] for row in rows[snapshot.mask("memory")[rows]].tolist())
    return frozenset(entry for each in found for entry in turns.TurnId.of(each).hiding_entries(scope_of(each)))


def several(value: Several | None) -> list[str]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [str(each) for each in values if each not in (None, "")]
