"""Joining two versions of a note: first its properties, then its text."""

import codecs
import os
import posixpath

from vaultmem.git.runner import Git
from vaultmem.memory.clashes import DELETED, Clash
from vaultmem.memory.model import FOLDER, flag, id_from, layer_of, moment
from vaultmem.memory.names import path_for
from vaultmem.memory.properties import UPKEEP
from vaultmem.notes.note import Note
from vaultmem.notes.properties import as_list
from vaultmem.sync.forgetting import vouched_since
from vaultmem.sync.merging_lines import merged_lines
from vaultmem.sync.merging_properties import head_of, seconds, with_properties_of_both

Files = dict[str, bytes]


def merged_note(git: Git, base: Note, first: Note, last: Note, *, splits: bool) -> Files:
    """The note, and the files that go with it."""
    path = base.path
    is_memory = bool(layer_of(first.properties) and layer_of(last.properties))
    if is_memory and seconds(first, "confirmed") > seconds(last, "confirmed"):
        first, last = last, first
    note, clashes = with_properties_of_both(base, first, last)
    reworded = [each for each in (first, last) if _is_reworded(base, each)]
    have_both_changed = first.body != base.body and last.body != base.body
    if is_memory and have_both_changed and len(reworded) < 2:  # so a dream changed at least one
        chosen = reworded[0] if reworded else last
        note = note.edited({"original": chosen.typed_property("original")})
        body = chosen.body
    else:
        body, in_body = merged_lines(git, path, base.body, first.body, last.body, is_memory=is_memory)
        if in_body and is_memory and splits and path.startswith(f"{FOLDER}/"):
            return with_questions(_as_two_memories(note, first.body, last.body), clashes)
        clashes += in_body
    if any(_outweighs_forgetting(base, each, note) for each in (first, last)):
        note = note.edited({"forgotten": None})
        clashes.append(Clash(path, DELETED))
    return with_questions({path: _with_body(note, body)}, clashes)


def is_upkeep(path: str, base: bytes, changed: bytes) -> bool:
    """Whether a memory differs only by what a dream or a repeat does to it."""
    old = Note(path, base)
    new = Note(path, changed)
    keys = {key for key in old.properties | new.properties if old.properties.get(key) != new.properties.get(key)}
    return bool(layer_of(old.properties)) and keys <= UPKEEP and not _is_reworded(old, new)


def with_questions(files: Files, clashes: list[Clash]) -> Files:
    return files | dict(clash.as_file() for clash in clashes)


def saved_like(note: Note, text: str) -> bytes:
    """A text with a note's byte-order mark and line ends."""
    if b"\r\n" in note.data:
        text = text.replace("\n", "\r\n")
    if note.data.startswith(codecs.BOM_UTF8):
        return codecs.BOM_UTF8 + text.encode()
    return text.encode()


def _as_two_memories(note: Note, own_body: str, other_body: str) -> Files:
    """The memory keeps one wording, and is disputed by a new one that has the other."""
    id = id_from(int.from_bytes(os.urandom(8)))
    rival = note.edited({"id": id, "merged": None, "disputed_by": None})
    disputed = note.edited({"disputed_by": sorted({id, *as_list(note.properties.get("disputed_by"))})})
    rival_path = path_for(posixpath.dirname(note.path), id, other_body, is_private=flag(note.properties, "private"))
    return {note.path: _with_body(disputed, own_body), rival_path: _with_body(rival, other_body)}


def _with_body(note: Note, body: str) -> bytes:
    return saved_like(note, head_of(note) + body)


def _is_reworded(base: Note, note: Note) -> bool:
    """By a person, and not by a dream that put a plan into the past or took that back."""
    old_text = base.body.strip()
    text = note.body.strip()
    old_original = base.properties.get("original")
    original = note.properties.get("original")
    is_revised = original and not old_original and original == old_text
    is_restored = text == old_original
    return text != old_text and not (is_revised or is_restored)


def _outweighs_forgetting(base: Note, side: Note, joined: Note) -> bool:
    """Whether one side reworded a memory that only the other forgot, or said it again since."""
    if not flag(joined.properties, "forgotten") or flag(side.properties, "forgotten"):
        return False
    if _is_reworded(base, side):
        return True
    # `forgotten` holds only a day, so on that day itself a person decides.
    forgotten = moment(joined.properties, "forgotten")
    said = vouched_since(base, side)
    return bool(forgotten and said and said.date() >= forgotten.date())
