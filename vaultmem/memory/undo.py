"""Taking back one of our commits, or all that came from one source. Later work on the same memories is kept."""

from collections.abc import Container
from contextlib import suppress

from vaultmem.errors import VaultError
from vaultmem.memory import conflicts, ledger
from vaultmem.memory.chats.transcripts import notes_from
from vaultmem.memory.model import Layer, Memory
from vaultmem.memory.origins import is_source
from vaultmem.memory.plan import Change, Plan
from vaultmem.notes.links import name_of
from vaultmem.notes.note import Note
from vaultmem.repo.diffs import FileChange, changed_files
from vaultmem.repo.message import PREFIX, Step, is_ours, steps_in
from vaultmem.repo.past import Commit, log
from vaultmem.repo.writer import SHORT_FOLDER

# What a dream does unasked. Once undone, it is not done again.
_AUTOMATIC = {"adopt", "promote", "revise", "archive", "merge", "supersede", "dispute", "clear"}
_FINAL = {"init", "erase", "sync"}


def undo(plan: Plan, commit: str | None, source: str | None) -> None:
    if source is None:
        _undo_commit(plan, commit)
    elif commit or not source.strip():
        raise VaultError("Give either a commit or a source to undo.")
    else:
        _undo_source(plan, source)
        if not (plan.report.changes or plan.report.notices):
            raise VaultError(f"Nothing came from {source!r:.100}. `vaultmem why ID` shows a memory's source.")


def _undo_commit(plan: Plan, name: str | None) -> None:
    plan.viewer.require_owner("Undoing a commit")
    git = plan.store.git
    if not git.is_own:
        raise VaultError("This vault has no git repository of its own, so there is no commit to undo.")
    if not plan.store.writer.commit() and plan.store.writer.pending():
        raise VaultError("The last write is not committed yet, so it cannot be undone. Mend what stops git first.")
    commit = _named(plan, name) if name else _latest(plan)
    if not name and (short := _short_since_last_commit(plan)):
        fix = f"Use `forget {short.id}`, or `undo {commit.id[:7]}` for the last commit."
        raise VaultError(f"The last write was a short memory, which is in no commit. {fix}")
    steps = steps_in(commit.message) or []
    changes = changed_files(git, [commit.id], renames="--no-renames")[commit.id]
    versions = git.blobs([f"{commit.id}{side}:{change.path}" for change in changes for side in ("^", "")])
    for step in steps:
        if step.action in ("remember", "propose") and (memory := plan.store.by_id(step.ids[0])):
            # Its own commit's work is put back below; this is what it replaced or disputed later.
            _release(plan, memory, spare={change.path for change in changes})
    for step in steps if any(change.status == "D" for change in changes) else ():
        # The commit that made a memory short shows only the file that went, and not the one that came.
        if step.ids and (memory := plan.store.by_id(step.ids[0])) and memory.path.startswith(f"{SHORT_FOLDER}/"):
            plan.delete(memory)
    for change, before, after in zip(changes, versions[::2], versions[1::2], strict=True):
        _revert(plan, change, before, after)
    plan.record(*(ledger.undone(step.action, *step.ids) for step in steps if step.action in _AUTOMATIC))
    ids = dict.fromkeys(step.ids[0] for step in steps if step.ids)
    plan.steps += [Step("undo", (id,)) for id in ids] + [Step("reverts", (commit.id,))]
    reason = f"takes back {commit.id[:7]}, {commit.message.splitlines()[0].removeprefix(PREFIX)}"
    plan.report.changes += [Change("undo", None, each.path, reason) for each in changes if each.path != ledger.PATH]


def _undo_source(plan: Plan, source: str) -> None:
    """Unlike `forget`, this leaves no record, so the same source can be brought in again."""
    chats = _remove_chats(plan, source)

    def is_undone(own: str) -> bool:
        return is_source(own, source) or (own.startswith("[[") and name_of(own) in chats)

    own = [each for each in plan.store.find("memory") if plan.viewer.may_change(each)]
    for found in sorted(own, key=lambda memory: memory.date, reverse=True):
        memory = plan.store.latest(found) or found
        if not any(map(is_undone, memory.sources)):
            continue
        if others := [each for each in memory.sources if not is_undone(each)]:
            edited = plan.edit(memory, source=others[0] if len(others) == 1 else others, source_hash=None)
            plan.did("undo", edited, "other sources say it too")
        elif memory.is_ours:
            _release(plan, memory)
            plan.delete(memory)
            plan.did("undo", memory, "it came from this source")


def _remove_chats(plan: Plan, source: str) -> set[str]:
    """Gives the names of the source's chat notes. One that git could not give back as it is now stays."""
    paths, store = notes_from(plan, source), plan.store
    edited = store.git.dirty_paths() - store.writer.pending_paths() if paths and store.git.is_own else set()
    for path in paths:
        if path in edited:
            plan.report.notices.append(f"{path} stays, because it has edits that are not committed.")
        else:
            plan.write(path, None)
            plan.report.changes.append(Change("undo", None, path, "it came from this source"))
    return set(map(name_of, paths))


def _release(plan: Plan, memory: Memory, spare: Container[str] = ()) -> None:
    """What a memory had superseded holds again, or passes to whatever superseded that memory in turn."""
    for old in plan.store.find(f"points to={memory.id}"):
        if old.superseded_by == memory.id and old.path not in spare:
            restored = plan.edit(
                old,
                superseded_by=memory.superseded_by,
                valid_until=memory.valid_until if memory.superseded_by else None,
            )
            plan.did("restore", restored, f"{memory.id} no longer replaces it")
    if not spare:
        conflicts.pass_on_disputes(plan, memory)


def _latest(plan: Plan) -> Commit:
    """The newest that is not an undo and not yet undone, so that undoing again goes further back."""
    reverted: set[str] = set()
    for commit in log(plan.store.git, "-500", "--grep=^vaultmem: "):
        steps = steps_in(commit.message) or []
        undoes = {step.ids[0] for step in steps if step.action == "reverts" and step.ids}
        if commit.id not in reverted and not undoes and _can_undo(commit):
            return commit
        reverted |= undoes if commit.id not in reverted else set()
    raise VaultError("There is nothing to undo. `vaultmem history` shows what was done.")


def _short_since_last_commit(plan: Plan) -> Memory | None:
    store = plan.store
    with suppress(OSError):
        committed = (store.git.folder / "logs/HEAD").stat().st_mtime_ns
        rows = store.snapshot.notes_with(f"layer={Layer.SHORT}")
        return next(iter(store.at_rows(rows[store.snapshot["note.changed"][rows] > committed].tolist())), None)
    return None


def _named(plan: Plan, name: str) -> Commit:
    git = plan.store.git
    id = git.text("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", check=False)
    commit = next(iter(log(git, "-1", id)), None) if id else None
    if not commit or commit.id != id or not _can_undo(commit):
        raise VaultError(
            f"{name!r:.80} is not a commit of vaultmem's that can be undone. `vaultmem history` lists them."
        )
    return commit


def _can_undo(commit: Commit) -> bool:
    return is_ours(commit.message) and not _FINAL.issuperset(
        commit.message.split("\n")[0].replace(",", " ").split()[1:2]
    )


def _revert(plan: Plan, change: FileChange, before: bytes | None, after: bytes | None) -> None:
    if change.path == ledger.PATH:
        old, new = ledger.parse(before), ledger.parse(after)
        plan.record(*(old - new), without=new - old)
        return
    path, current = change.path, plan.read(change.path)
    if _text(path, current) in (_text(path, after), _text(path, before)):
        plan.write(path, before)
        return
    if before and after and current:
        old_note, new_note, note = Note(path, before), Note(path, after), Note(path, current)
        keys = [
            key
            for key in old_note.properties | new_note.properties
            if old_note.properties.get(key) != new_note.properties.get(key)
        ]
        reworded = old_note.body != new_note.body
        if all(note.properties.get(key) == new_note.properties.get(key) for key in keys) and not (
            reworded and note.body != new_note.body
        ):
            properties = {key: old_note.typed_property(key) for key in keys}
            plan.write(path, note.edited(properties, old_note.body.strip() if reworded else None).data)
            return
    raise VaultError(f"{path} has changed since, so nothing is undone. Undo the later change first, or use `update`.")


def _text(path: str, data: bytes | None) -> str | None:
    """Git may store other line ends than the file has."""
    return None if data is None else Note(path, data).text
