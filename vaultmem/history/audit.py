"""Who did what to a memory, as git's history tells it."""

from dataclasses import dataclass, replace
from datetime import datetime

from vaultmem.display import Readable
from vaultmem.errors import VaultError
from vaultmem.git.diffs import FileChange, changed_files
from vaultmem.git.message import REVERTS, Step, is_ours, steps_in
from vaultmem.git.past import Commit, log
from vaultmem.memory.access import Viewer, is_shut_out, lookup
from vaultmem.memory.model import FOLDER, Memory
from vaultmem.notes.note import Note
from vaultmem.store import keys
from vaultmem.store.store import Store

_BY_HAND = {"A": "write", "M": "edit", "D": "delete", "R": "rename"}

Steps = dict[str, list[Step] | None]  # by commit; None for one made by hand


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


def history(store: Store, viewer: Viewer, id: str | None) -> list[Event]:
    """Newest first. Our commits name their ids, so only the others need a diff."""
    if is_shut_out(store, viewer):
        return []
    id = str(id).strip() if id else None
    memory = None
    if id and viewer.is_owner:
        memory = store.catalogue.by_id(id)
    elif id:
        memory = lookup(store, viewer, id)
    commits = log(store.git)
    if id:
        commits = [commit for commit in commits if id in commit.message or not is_ours(commit.message)]
    steps = {commit.id: steps_in(commit.message) for commit in commits}
    files: dict[str, list[FileChange]] = {}
    if commits:
        files = changed_files(store.git, [commit.id for commit in commits if id or steps[commit.id] is None])
    events = _of_one(commits, steps, files, id, memory) if id else _of_all(store, commits, steps, files)
    if id and not (events or memory):
        raise VaultError(f"No memory has or had the id {id!r:.80}. `list` and `recall` show the ids.")
    if not viewer.is_owner:
        seen = {memory.id for memory in store.catalogue.all() if viewer.sees(memory)}
        return [replace(event, path=None) for event in events if event.id in seen]
    if id and events:
        for event, data in zip(events, store.git.blobs([f"{e.commit}:./{e.path}" for e in events]), strict=True):
            event.text = Note(event.path, data).body.strip() if data and event.path else None
    return events


def _of_all(store: Store, commits: list[Commit], steps: Steps, files: dict[str, list[FileChange]]) -> list[Event]:
    snapshot = store.snapshot
    events = []
    rows = {snapshot.path(row): row for row in snapshot.notes_with(keys.MEMORY).tolist()}
    for commit in commits:
        for step in reversed(steps[commit.id] or []):
            if step.action != REVERTS:  # it names a commit
                first_id = step.ids[0] if step.ids else None
                events.append(_event(commit, step.action, first_id, step.agent))
        for change in files.get(commit.id, ()):
            id = snapshot.record(rows[change.path])["id"] if change.path in rows else None
            if id or (change.path.startswith(f"{FOLDER}/") and change.path.endswith(".md")):
                events.append(_event(commit, _BY_HAND.get(change.status, "edit"), id, None, change.path))
    return events


def _of_one(
    commits: list[Commit], steps: Steps, files: dict[str, list[FileChange]], id: str, memory: Memory | None
) -> list[Event]:
    """Follows the file back through renames. A forgotten one is first known by the id that ends its name."""
    events = []
    path = memory.path if memory else None
    endings = (f"-{id}.md", f"/{id}.md")
    for commit in commits:
        own = [each for each in files[commit.id] if each.path == path or each.path.endswith(endings)]
        change = min(own, key=lambda each: each.status == "D", default=None)
        ours = steps[commit.id]
        if ours is not None:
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


def is_committed(store: Store, viewer: Viewer, id: str) -> bool:
    """Whether git holds a version of this memory."""
    path = lookup(store, viewer, id).path
    return store.git.is_own and store.git.blobs([f"HEAD:{path}"]) != [None]
