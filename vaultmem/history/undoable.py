"""Which step an undo means, and which of the changes in it are ours to take back."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from vaultmem.errors import VaultError
from vaultmem.git.authorship import Authorship, OurStep, Proof
from vaultmem.git.carrying import Overlap, carry, is_same
from vaultmem.git.message import BATCH, REVERTS, Step, compose
from vaultmem.memory import ledger
from vaultmem.memory.model import layer_of
from vaultmem.memory.plan import Plan
from vaultmem.notes.files import FileWrite
from vaultmem.notes.note import Note
from vaultmem.notes.paths import slug
from vaultmem.notes.properties import as_text
from vaultmem.store.store import Store

# What a dream does unasked. Once undone, it is not done again.
AUTOMATIC = {"heal", "adopt", "promote", "revise", "archive", "merge", "supersede", "dispute", "clear"}
_FINAL = {"init", "erase", "sync"}
_CLASHES = ".vaultmem/clashes/"
_TIES = {"superseded_by", "valid_until", "disputed_by"}  # set in memories that no line of the message names
NAME_ANOTHER = "To take back an earlier step, name its commit: `vaultmem undo COMMIT`. `vaultmem history` lists them."


@dataclass
class Undoable:
    step: OurStep
    lines: list[Step]
    changes: list[FileWrite]
    part: str | None = None  # of a commit in which the first release joined a dream with other writes

    @property
    def title(self) -> str:
        return f"the {self.part} in {self.step.title}" if self.part else self.step.title

    @property
    def reference(self) -> Step:
        """The line by which later undos know that this is done."""
        return Step(REVERTS, (self.step.id, self.part) if self.part else (self.step.id,))


def newest(store: Store, plan: Plan) -> Undoable:
    """The newest step that is not an undo and not yet undone, so that undoing again goes further back."""
    git, writer = store.git, store.writer
    authorship = Authorship(git, writer.steps)
    found = next(_not_undone(plan, authorship), None)
    short_ids = writer.steps.short_write()
    if short_ids is not None:
        ways = []
        if short_ids and plan.catalogue.by_id(short_ids[0]):
            ways.append(f"`forget {short_ids[0]}`")
        if found and "erase" not in found.step.verbs:
            ways.append(f"`undo {found.step.id[:7]}` for the step before it")
        fix = f" Use {', or '.join(ways)}." if ways else ""
        raise VaultError(f"The last write was a short memory, which is in no commit.{fix}")
    if not found:
        raise VaultError("There is nothing to undo. `vaultmem history` shows what was done.")
    if "erase" in found.step.verbs or authorship.precedes_erasure(found.step):
        raise VaultError(f"The last step was an erasure, which cannot be undone. {NAME_ANOTHER}")
    is_one_write = found.part == "dream" or (found.part == "rest" and len(found.step.verbs) == 2)
    if _is_joined(found.step) and not is_one_write:
        name = found.step.id[:7]
        raise VaultError(f"{name} holds several writes ({found.step.title}). `vaultmem undo {name}` takes back all.")
    return found


def named(store: Store, plan: Plan, name: str) -> Undoable:
    """Of a commit that holds several steps, the newest that is still in the files."""
    authorship = Authorship(store.git, store.writer.steps)
    steps = authorship.named(name)
    if any("erase" in step.verbs for step in steps):
        raise VaultError(f"{name!r:.80} is an erasure, which cannot be undone. {NAME_ANOTHER}")
    found = [part for step in steps if _FINAL.isdisjoint(step.verbs) for part in _parts(authorship, step)]
    if not found:
        raise VaultError(
            f"{name!r:.80} is not a commit of vaultmem's that can be undone. `vaultmem history` lists them."
        )
    for each in found:
        if any(_is_in_files(plan, change) for change in each.changes):
            return each
    return found[0]


def moves(changes: list[FileWrite]) -> list[tuple[FileWrite, FileWrite]]:
    """The deletion and the addition of each memory that moved."""
    left = {id_in(each.path, each.before) or _name(each): each for each in changes if each.after is None}
    pairs = []
    for change in changes:
        if change.before is None:
            old = left.pop(id_in(change.path, change.after) or "", None) or left.pop(_name(change), None)
            if old:
                pairs.append((old, change))
    return pairs


def id_in(path: str, data: bytes | None) -> str | None:
    """None for what is no memory."""
    properties = Note(path, data or b"").properties
    return as_text(properties.get("id")) if layer_of(properties) else None


def require_our_words(found: Undoable) -> None:
    """A commit that was rewritten elsewhere may hold words of the user's. One line that fits its name is ours."""
    if found.step.proof is not Proof.REWRITTEN:
        return
    origins = {new.path: old.before for old, new in moves(found.changes)}
    for path, before, after in found.changes:
        before = origins.get(path, before)
        if after is None or path.startswith("."):
            continue
        words = Note(path, after).body.strip()
        if before is not None and words == Note(path, before).body.strip():
            continue
        if "\n" in words or (before is None and slug(words) not in path):
            raise VaultError(
                f"{found.step.id[:7]} was amended or rebased, so some words in {path} may be yours, and nothing is"
                " undone. Use `forget`, `update` or `undo --source`."
            )


def _not_undone(plan: Plan, authorship: Authorship) -> Iterator[Undoable]:
    reverted: set[tuple[str, ...]] = set()
    untraced: list[set[str]] = []  # the memories of undos that name a commit from before a rebase
    for step in authorship.newest_first():
        if any((name,) in reverted for name in step.names):
            continue
        references = [line.ids for line in step.lines if line.action == REVERTS and line.ids]
        if references:
            if step.is_in_history or _counts(plan, authorship, step):
                reverted.update(references)
                if not authorship.knows(references[0][0]):
                    untraced.append({line.ids[0] for line in step.lines if line.action == "undo" and line.ids})
            continue
        ids = {line.ids[0] for line in step.lines if line.ids}
        if "erase" in step.verbs:
            yield Undoable(step, [], [])
        elif ids and ids in untraced:
            untraced.remove(ids)
        elif _FINAL.isdisjoint(step.verbs) and (step.is_in_history or _counts(plan, authorship, step)):
            for part in _parts(authorship, step):
                if not any((name, part.part) in reverted for name in step.names):
                    yield part


def _counts(plan: Plan, authorship: Authorship, step: OurStep) -> bool:
    """A step without a commit of its own may belong to another branch, or have been reset away."""
    if authorship.was_made_here(step):
        return True
    changes = authorship.changes(step)
    if step.saved:
        return all(_is_in_files(plan, change) for change in changes)
    # A memory that it made is still there, whatever the user has added to it.
    made = [change for change in changes if change.before is None and change.path != ledger.PATH]
    if made:
        return all(plan.read(change.path) is not None for change in made)
    return all(_is_in_files(plan, change) for change in changes)


def _is_in_files(plan: Plan, change: FileWrite) -> bool:
    current = plan.read(change.path)
    try:
        return not is_same(carry(change.path, change.after, change.before, current), current)
    except Overlap:
        return False


def _is_joined(step: OurStep) -> bool:
    """The first release put writes that had waited into the next one's commit."""
    return len(step.verbs) > 1 and BATCH not in step.message


def _parts(authorship: Authorship, step: OurStep) -> list[Undoable]:
    """Newest first. There are none in a commit that only looks like ours."""
    changes = authorship.changes(step)
    if step.proof is not Proof.RECORDED:
        changes = _explained(step, changes)
        if not changes and not any(line.ids for line in step.lines):
            return []
        subject = compose(step.verbs, [str(line) for line in step.lines]).partition("\n")[0]
        if subject != step.message.partition("\n")[0]:
            step = replace(step, proof=Proof.REWRITTEN)
    if not _is_joined(step) or "dream" not in step.verbs:
        return [Undoable(step, step.lines, changes)]
    return _dream_and_rest(step, changes)


def _dream_and_rest(step: OurStep, changes: list[FileWrite]) -> list[Undoable]:
    """The two parts of a commit that joins a dream with other writes, newest first."""
    is_last = step.verbs[0] != "dream"
    lines = step.lines[::-1] if is_last else step.lines
    asked = {line.ids[0] for line in lines if line.ids and line.action not in (*AUTOMATIC, "expire")}
    dreamt = list(takewhile(lambda line: asked.isdisjoint(line.ids), lines))
    ids = {id for line in dreamt for id in line.ids}
    own = [change for change in changes if not ids.isdisjoint(_ids_of(change))]
    moved = {old.path for old, new in moves(changes) if new in own}
    own = [change for change in changes if change in own or change.path in moved]
    dream = Undoable(step, dreamt, own, "dream")
    rest = Undoable(step, lines[len(dreamt) :], [change for change in changes if change not in own], "rest")
    return [dream, rest] if is_last else [rest, dream]


def _explained(step: OurStep, changes: list[FileWrite]) -> list[FileWrite]:
    """The changes that the message accounts for."""
    ids = {id for line in step.lines for id in line.ids}
    writes_chats = not {"import", "capture", "undo"}.isdisjoint(step.verbs)
    settles = not {"resolve", "undo"}.isdisjoint(step.verbs)
    clashes = [change for change in changes if settles and change.path.startswith(_CLASHES)]
    paths = {path for clash in clashes for path in (clash.path, *_paths_in(clash))}
    if ids or settles:
        paths.add(ledger.PATH)
    for change in changes:
        before = Note(change.path, change.before or b"")
        after = Note(change.path, change.after or b"")
        keys = before.properties | after.properties
        edited = {key for key in keys if before.properties.get(key) != after.properties.get(key)}
        is_tied = ids and edited and edited <= _TIES and before.body == after.body
        if is_tied or not ids.isdisjoint(_ids_of(change)) or (writes_chats and "turns" in keys):
            paths.add(change.path)
    paths.update(old.path for old, new in moves(changes) if new.path in paths)
    return [change for change in changes if change.path in paths]


def _paths_in(clash: FileWrite) -> list[str]:
    with suppress(ValueError, AttributeError, RecursionError):
        return [value for value in json.loads(clash.before or clash.after or b"").values() if isinstance(value, str)]
    return []


def _ids_of(change: FileWrite) -> set[str | None]:
    return {id_in(change.path, change.before), id_in(change.path, change.after)}


def _name(change: FileWrite) -> str:
    return change.path.rpartition("/")[2]
