"""Why a memory is kept, and who did what to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from vaultmem.display import Readable
from vaultmem.errors import VaultError
from vaultmem.git.diffs import FileChange, changed_files
from vaultmem.git.message import Step, is_ours, steps_in
from vaultmem.git.past import Commit, log
from vaultmem.memory import conflicts, evidence, gate
from vaultmem.memory.access import Viewer, is_shut_out, lookup
from vaultmem.memory.model import FOLDER, Layer, Memory, Status
from vaultmem.notes.note import Note
from vaultmem.store.store import Store

_BY_HAND = {"A": "write", "M": "edit", "D": "delete", "R": "rename"}

Steps = dict[str, list[Step] | None]  # by commit; None for one made by hand


@dataclass(repr=False)
class Why(Readable):
    id: str
    text: str
    status: Status
    reason: str | None  # the status in words
    why: str | None  # the reason for keeping it
    source: str | list[str] | None
    layer: Layer
    created: datetime
    confirmed: datetime | None
    ends: datetime | None
    lifespan: str  # when and how it ends, in words
    original: str | None
    replaced: list[Memory]
    replaced_by: Memory | None
    disputed_by: list[Memory]


@dataclass(repr=False)
class Event(Readable):
    commit: str
    time: datetime
    action: str  # one of our steps, or by hand: write, edit, rename, delete
    id: str | None
    author: str
    agent: str | None = None
    path: str | None = None
    text: str | None = None  # as it stood afterwards; only for the owner, and only in one memory's history


def why(store: Store, viewer: Viewer, id: str) -> Why:
    def shown(others: Iterable[Memory | None]) -> list[Memory]:
        return gate.memories(viewer, [other for other in others if other and viewer.sees(other)])

    whole = evidence.checked(store, lookup(store, viewer, id))
    memory = gate.memory(viewer, whole)
    successors = shown([store.by_id(whole.superseded_by)] if whole.superseded_by else [])
    return Why(
        id=memory.id,
        text=memory.text,
        status=memory.status,
        reason=memory.reason,
        why=memory.why,
        source=memory.source,
        layer=memory.layer,
        created=memory.created,
        confirmed=memory.confirmed,
        ends=memory.ends,
        lifespan=_lifespan(store, whole),
        original=memory.original,
        replaced=shown(conflicts.replaced_by(store, whole)),
        replaced_by=next(iter(successors), None),
        disputed_by=shown(map(store.by_id, whole.disputed_by)),
    )


def history(store: Store, viewer: Viewer, id: str | None) -> list[Event]:
    """Newest first. Our commits name their ids, so only the others need a diff."""
    if is_shut_out(store, viewer):
        return []
    id = str(id).strip() if id else None
    memory = (store.by_id(id) if viewer.is_owner else lookup(store, viewer, id)) if id else None
    commits = log(store.git)
    steps = {
        commit.id: steps_in(commit.message)
        for commit in commits
        if not id or id in commit.message or not is_ours(commit.message)
    }
    commits = [commit for commit in commits if commit.id in steps]
    files = (
        changed_files(store.git, [commit.id for commit in commits if id or steps[commit.id] is None]) if commits else {}
    )
    events = _of_one(commits, steps, files, id, memory) if id else _of_all(store, commits, steps, files)
    if id and not (events or memory):
        raise VaultError(f"No memory has or had the id {id!r:.80}. `list` and `recall` show the ids.")
    if not viewer.is_owner:
        seen = {memory.id for memory in store.find("memory") if viewer.sees(memory)}
        return [replace(event, path=None) for event in events if event.id in seen]
    if id and events:
        for event, data in zip(events, store.git.blobs([f"{e.commit}:./{e.path}" for e in events]), strict=True):
            event.text = Note(event.path, data).body.strip() if data and event.path else None
    return events


def _of_all(store: Store, commits: list[Commit], steps: Steps, files: dict[str, list[FileChange]]) -> list[Event]:
    snapshot, events = store.snapshot, []
    rows = {snapshot.path(row): row for row in snapshot.notes_with("memory").tolist()}
    for commit in commits:
        events += [
            _event(commit, step.action, next(iter(step.ids), None), step.agent)
            for step in reversed(steps[commit.id] or [])
            if step.action != "reverts"  # it names a commit
        ]
        for change in files.get(commit.id, ()):
            id = snapshot.record(rows[change.path])["id"] if change.path in rows else None
            if id or (change.path.startswith(f"{FOLDER}/") and change.path.endswith(".md")):
                events.append(_event(commit, _BY_HAND.get(change.status, "edit"), id, None, change.path))
    return events


def _of_one(
    commits: list[Commit], steps: Steps, files: dict[str, list[FileChange]], id: str, memory: Memory | None
) -> list[Event]:
    """Follows the file back through renames. A forgotten one is first known by the id that ends its name."""
    events, path = [], memory.path if memory else None
    for commit in commits:
        own = [each for each in files[commit.id] if each.path == path or each.path.endswith((f"-{id}.md", f"/{id}.md"))]
        change = min(own, key=lambda each: each.status == "D", default=None)
        if (ours := steps[commit.id]) is not None:
            mine = [step for step in reversed(ours) if id in step.ids]
            # A step that names this memory second was done to another, and is told only if nothing else happened here.
            mine = [step for step in mine if step.ids[0] == id] or mine
            events += [_event(commit, step.action, id, step.agent, change.path if change else path) for step in mine]
        elif change:
            events.append(_event(commit, _BY_HAND.get(change.status, "edit"), id, None, change.path))
        path = next((each.old_path for each in own if each.status != "A"), path)
    return events


def _event(commit: Commit, action: str, id: str | None, agent: str | None, path: str | None = None) -> Event:
    return Event(commit.id, datetime.fromisoformat(commit.time), action, id, commit.author, agent, path)


def _lifespan(store: Store, memory: Memory) -> str:
    if memory.ends:
        is_over = memory.ends <= store.now
        renewable = not (is_over or memory.expires or memory.valid_until)
        return f"{'ended' if is_over else 'ends'} on {memory.ends:%Y-%m-%d}" + (
            ", unless it is confirmed" if renewable else ""
        )
    if memory.pinned:
        return "pinned, so it never expires"
    return (
        "kept until it is superseded or forgotten"
        if memory.layer is Layer.LONG
        else "its lifespan starts at the next dream"
    )
