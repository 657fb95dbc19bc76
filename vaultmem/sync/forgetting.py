"""One device forgot a memory while another said it. The later word stands."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from vaultmem.git.ancestry import last_change
from vaultmem.git.diffs import Changes, Entry, contents_of
from vaultmem.git.message import is_ours, verbs_in
from vaultmem.git.runner import Git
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
    base, kept = git.blobs([old.blob, f"{keeping.commit}:{keeping.path}"])
    said = vouched_since(Note(keeping.path, base or b""), Note(keeping.path, kept or b""))
    if said is None:
        return False
    dropped = last_change(git, dropping.commit, dropping.path).time
    if int(said.timestamp()) != dropped:
        return said.timestamp() > dropped
    # Clocks cannot order one second. Then words that were asked to be kept win, and a bare confirmation does not.
    subject = last_change(git, keeping.commit, keeping.path).subject
    return is_ours(subject) and verbs_in(subject)[0] == "remember"


def vouched_since(base: Note, note: Note) -> datetime | None:
    """When a memory was said again or confirmed, if that is news. A bare day only tells when it was adopted."""
    typed = as_text(note.properties.get("confirmed")) or ""
    if ":" in typed and layer_of(note.properties) and typed != as_text(base.properties.get("confirmed")):
        return moment(note.properties, "confirmed")
    return None


def captured_in_vain(git: Git, side: Changes, other: Changes) -> Iterator[str]:
    """What one device captured from a chat while the other forgot the same statement, unless it was said later."""
    if ledger.PATH not in other:
        return
    old_ledger, new_ledger = contents_of(git, other[ledger.PATH])
    entries = ledger.parse(new_ledger)
    new_entries = entries - ledger.parse(old_ledger)
    added = {}
    for path, (before, after) in side.items():
        is_memory = path.startswith(f"{FOLDER}/") and path.endswith(".md")
        if is_memory and after and not before and path not in other:
            added[path] = after.blob
    for path, data in zip(added, git.blobs(list(added.values())), strict=True):
        note = Note(path, data or b"")
        forgetting = ledger.forgot(note.body.strip(), scope_of(note.properties))
        if "turn" in note.properties and forgetting in new_entries and not _was_said_since(note, forgetting, entries):
            yield path


def _was_said_since(note: Note, forgetting: str, entries: frozenset[str]) -> bool:
    """A message without a time may be the very one that the forgotten memory came from."""
    has_time = bool(TurnId.of(note.properties).moments)
    said = moment(note.properties, "confirmed")
    if has_time and said is None:
        said = moment(note.properties, "created")
    forgotten = ledger.times_of([forgetting], entries)
    return bool(said and forgotten and said.timestamp() > max(forgotten))
