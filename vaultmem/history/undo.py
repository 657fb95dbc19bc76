"""Taking back one of our steps, or all that came from one source. Later work on the same memories is kept."""

from collections.abc import Container

from vaultmem.chats.transcripts import notes_from
from vaultmem.errors import VaultError
from vaultmem.git.carrying import Overlap, carry, is_same
from vaultmem.history import undoable
from vaultmem.history.undoable import AUTOMATIC, NAME_ANOTHER, Undoable, id_in
from vaultmem.memory import disputes, ledger
from vaultmem.memory.merging import as_source
from vaultmem.memory.model import FOLDER, Memory
from vaultmem.memory.origins import Origin
from vaultmem.memory.plan import Plan
from vaultmem.memory.report import Change
from vaultmem.notes.files import SHORT_FOLDER, FileWrite
from vaultmem.notes.sources import note_link
from vaultmem.store.store import Store

_CREATING = {"remember", "propose", "undo"}


def undo(store: Store, plan: Plan, commit: str | None, source: str | None) -> None:
    if source is None:
        _undo_step(store, plan, commit)
    elif commit or not source.strip():
        raise VaultError("Give either a commit or a source to undo.")
    else:
        _undo_source(store, plan, source)
        if not (plan.report.changes or plan.report.notices):
            raise VaultError(f"Nothing came from {source!r:.100}. `vaultmem why ID` shows a memory's source.")


def _undo_step(store: Store, plan: Plan, name: str | None) -> None:
    plan.viewer.require_owner("Undoing a commit")
    if not store.git.is_own:
        raise VaultError("This vault has no git repository of its own, so there is no commit to undo.")
    # What git cannot commit just now is taken back all the same, and both then wait.
    if name:
        found = undoable.named(store, plan, name)  # first, since a commit of ours changes what HEAD means
        if not found.step.saved:
            store.writer.commit()
    else:
        store.writer.commit()
        found = undoable.newest(store, plan)
    undoable.require_our_words(found)
    reverted = _reverted(plan, found)
    if not reverted:
        raise VaultError(
            f"Nothing of {found.step.id[:7]} ({found.title}) is in the files to take back: it was stashed, reverted or"
            f" removed. {NAME_ANOTHER}"
        )
    _undo_later_effects(plan, found)
    reason = f"takes back {found.step.id[:7]}, {found.title}"
    for path, data in reverted.items():
        if path == ledger.PATH:
            entries = ledger.parse(data)
            plan.record(*entries, without=plan.store.ledger - entries)
        else:
            plan.write(path, data)
            plan.report.changes.append(Change("undo", None, path, reason))
    plan.record(*(ledger.undone(line.action, *line.ids) for line in found.lines if line.action in AUTOMATIC))
    ids = dict.fromkeys(line.ids[0] for line in found.lines if line.ids)
    for id in ids:
        plan.log("undo", id)
    plan.log(found.reference.action, *found.reference.ids)
    if not name and (found.part or found.step.verbs[0]) == "dream":
        plan.report.notices.append("The last step was a dream, which is not repeated. `undo` again goes further back.")


def _undo_later_effects(plan: Plan, found: Undoable) -> None:
    """Takes back what followed from a step, and is not among its own changes."""
    deleted = {id_in(change.path, change.before) for change in found.changes if change.after is None}
    for line in found.lines:
        memory = plan.catalogue.by_id(line.ids[0]) if line.ids else None
        if not memory:
            continue
        if line.action in ("remember", "propose"):
            _release(plan, memory, spare={change.path for change in found.changes})
        elif memory.id in deleted and memory.path.startswith(f"{SHORT_FOLDER}/"):
            plan.delete(memory)  # the step that made it short shows only the file that went


def _reverted(plan: Plan, found: Undoable) -> dict[str, bytes | None]:
    """The files that change when a step's lines are taken out, and no others."""
    files: dict[str, bytes | None] = {}
    moves = undoable.moves(found.changes)
    for old, new in moves:
        moved = plan.read(new.path)
        if moved is not None:
            restored = _without(FileWrite(new.path, old.before, new.after), moved)
            if plan.read(old.path) is not None and not is_same(plan.read(old.path), restored):
                raise _changed_since(old.path)
            files |= {new.path: None, old.path: restored}
    paired = {change.path for pair in moves for change in pair}
    for change in found.changes:
        if change.path in paired:
            continue
        current = plan.read(change.path)
        actions = _actions_on_older_memory(found, change)
        if not actions:
            files[change.path] = _without(change, current)
        elif "archive" in actions and current is not None:
            home = f"{FOLDER}/{change.path.rpartition('/')[2]}"
            if plan.read(home) is not None:
                raise _changed_since(home)
            files |= {change.path: None, home: current}
        elif current is not None:
            raise VaultError(f"Git never had {change.path} as it was before, so nothing is undone. Use `update`.")
    return {path: data for path, data in files.items() if data != plan.read(path)}


def _actions_on_older_memory(found: Undoable, change: FileWrite) -> set[str]:
    """A file may be new to git though the step did not make it: it was short, or typed and never committed."""
    id = id_in(change.path, change.after) if change.before is None else None
    actions = {line.action for line in found.lines if line.ids[:1] == (id,)}
    return actions if actions.isdisjoint(_CREATING) else set()


def _without(change: FileWrite, current: bytes | None) -> bytes | None:
    try:
        return carry(change.path, change.after, change.before, current)
    except Overlap:
        raise _changed_since(change.path) from None


def _changed_since(path: str) -> VaultError:
    return VaultError(f"{path} has changed since, so nothing is undone. Undo the later change first, or use `update`.")


def _undo_source(store: Store, plan: Plan, source: str) -> None:
    """Unlike `forget`, this leaves no record, so the same source can be brought in again."""
    origin = Origin(plan.store, plan.viewer, source)
    paths = notes_from(store, plan, source)
    if note_link(source):
        paths = [path for path in paths if path == origin.note]
    _remove_chats(plan, paths)
    chats = set(paths)

    def is_undone(own: str) -> bool:
        return origin.is_cited_by(own) or origin.note_cited_by(own) in chats

    own = [each for each in plan.catalogue.all() if plan.viewer.may_change(each)]
    for memory in plan.each(sorted(own, key=lambda memory: memory.date, reverse=True)):
        if not any(map(is_undone, memory.sources)):
            if any(map(origin.may_be_cited_by, memory.sources)):
                plan.report.notices.append(f"{memory.id} stays, because its source may be another note of that name.")
            continue
        others = [each for each in memory.sources if not is_undone(each)]
        if others:
            edited = plan.edit(memory, source=as_source(others), source_hash=None)
            plan.did("undo", edited, "other sources say it too")
        elif memory.is_ours:
            _release(plan, memory)
            plan.delete(memory)
            plan.did("undo", memory, "it came from this source")


def _remove_chats(plan: Plan, paths: list[str]) -> None:
    """One that git could not give back as it is now stays."""
    edited = plan.store.files.edited_by_user() if paths else set()
    for path in paths:
        if path in edited:
            plan.report.notices.append(f"{path} stays, because it has edits that are not committed.")
        else:
            plan.write(path, None)
            plan.report.changes.append(Change("undo", None, path, "it came from this source"))


def _release(plan: Plan, memory: Memory, spare: Container[str] = ()) -> None:
    """What a memory had superseded holds again, or passes to whatever superseded that memory in turn."""
    for old in plan.catalogue.pointing_to(memory.id):
        if old.superseded_by == memory.id and old.path not in spare:
            restored = plan.edit(
                old,
                superseded_by=memory.superseded_by,
                valid_until=memory.valid_until if memory.superseded_by else None,
            )
            plan.did("restore", restored, f"{memory.id} no longer replaces it")
    if not spare:
        disputes.withdraw(plan, memory)
