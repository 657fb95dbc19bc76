"""One device forgot a memory while another said it. The later word stands."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from vaultmem.git.diffs import Changes, Entry
from vaultmem.git.message import is_ours, verbs_in
from vaultmem.git.runner import NO_OBJECT, Git
from vaultmem.memory import ledger
from vaultmem.memory.model import FOLDER, layer_of, moment, scope_of
from vaultmem.memory.turns import TurnId
from vaultmem.notes.note import Note
from vaultmem.notes.properties import as_text


class Side(NamedTuple):
    """A file in one of two lines of history."""

    commit: str
    path: str


def was_said_again(git: Git, old: Entry | None, keeping: Side, dropping: Side) -> bool:
    """Whether one side vouched for a memory after the other had dropped it."""
    if old is None or not keeping.path.lower().endswith(".md"):
        return False
    base, kept = (Note(keeping.path, data or b"") for data in git.blobs([old.blob, f"{keeping.commit}:{keeping.path}"]))
    said = vouched_since(base, kept)
    if said is None:
        return False
    dropped = int(_last_commit(git, dropping, "%at") or 0)
    if int(said.timestamp()) != dropped:
        return said.timestamp() > dropped
    # Clocks cannot order one second. Then words that were asked to be kept win, and a bare confirmation does not.
    subject = _last_commit(git, keeping, "%s")
    return is_ours(subject) and verbs_in(subject)[0] == "remember"


def vouched_since(base: Note, note: Note) -> datetime | None:
    """When a memory was said again or confirmed, if that is news. A bare day only marks its adoption."""
    typed = as_text(note.properties.get("confirmed")) or ""
    if ":" in typed and layer_of(note.properties) and typed != as_text(base.properties.get("confirmed")):
        return moment(note.properties, "confirmed")
    return None


def captured_in_vain(git: Git, side: Changes, other: Changes) -> Iterator[str]:
    """What one device captured from a chat while the other forgot the same statement, unless it was said later."""
    if ledger.PATH not in other:
        return
    old, new = map(ledger.parse, git.blobs([entry.blob if entry else NO_OBJECT for entry in other[ledger.PATH]]))
    added = {path: after.blob for path, (before, after) in side.items() if after and not before and path not in other}
    added = {path: blob for path, blob in added.items() if path.startswith(f"{FOLDER}/") and path.endswith(".md")}
    for path, data in zip(added, git.blobs(list(added.values())), strict=True):
        note = Note(path, data or b"")
        forgetting = ledger.forgot(note.body.strip(), scope_of(note.properties))
        if "turn" in note.properties and forgetting in new - old and not _was_said_since(note, forgetting, new):
            yield path


def _was_said_since(note: Note, forgetting: str, entries: frozenset[str]) -> bool:
    """A message without a time may be the very one that the forgotten memory came from."""
    has_time = bool(TurnId.of(note.properties).moments)
    said = moment(note.properties, "confirmed")
    if has_time and said is None:
        said = moment(note.properties, "created")
    forgotten = ledger.times_of([forgetting], entries)
    return bool(said and forgotten and said.timestamp() > max(forgotten))


def _last_commit(git: Git, side: Side, field: str) -> str:
    return git.text("log", "-1", "--no-merges", f"--format={field}", side.commit, "--", f":(literal){side.path}")
