"""Making one edit again on another version of the file, so that what somebody else changed in it stays."""

from difflib import SequenceMatcher
from typing import NamedTuple

from vaultmem.errors import VaultError
from vaultmem.notes.note import Note
from vaultmem.notes.properties import NewValue

_LEDGER = ".vaultmem/ledger"  # a sorted set of lines


class Overlap(Exception):
    """The other version has changed the very lines that the edit changes."""


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[str]


def is_same(first: bytes | None, second: bytes | None) -> bool:
    """Whether two files differ at most in their line ends, since git may store other ones."""
    if first is None or second is None:
        return first is second
    return first == second or first.replace(b"\r\n", b"\n") == second.replace(b"\r\n", b"\n")


def carry(path: str, old: bytes | None, new: bytes | None, onto: bytes | None) -> bytes | None:
    """`onto` with the edit from `old` to `new`, or as it is if it has that edit. None stands for no file."""
    if is_same(onto, new):
        return onto
    if is_same(onto, old):
        return new
    if path == _LEDGER:
        return _carry_entries(old, new, onto)
    if old is None or new is None or onto is None:
        raise Overlap
    return _carry_in_note(Note(path, old), Note(path, new), Note(path, onto))


def _carry_entries(old: bytes | None, new: bytes | None, onto: bytes | None) -> bytes | None:
    before = _entries(old)
    after = _entries(new)
    present = _entries(onto)
    entries = (present - (before - after)) | (after - before)
    if entries == present:
        return onto
    return b"".join(entry + b"\n" for entry in sorted(entries)) or None


def _entries(data: bytes | None) -> set[bytes]:
    return set((data or b"").splitlines()) - {b""}


def _body_lines(note: Note) -> list[str]:
    return note.body.strip("\n").split("\n")


def _carry_in_note(old: Note, new: Note, onto: Note) -> bytes:
    """`onto` with the edit. Properties go by their values, since Obsidian writes them all anew when one is edited."""
    if old.problem or new.problem or onto.problem:
        raise Overlap
    properties: dict[str, NewValue] = {}
    for key in old.properties | new.properties:
        was = old.properties.get(key)
        wanted = new.properties.get(key)
        found = onto.properties.get(key)
        if wanted in (was, found):
            continue
        if found != was:
            raise Overlap
        properties[key] = new.typed_property(key)
    lines = _carry_lines(_body_lines(old), _body_lines(new), _body_lines(onto))
    new_body = None if lines == _body_lines(onto) else "\n".join(lines)
    if not properties and new_body is None:
        return onto.data
    try:
        return onto.edited(properties, new_body).data
    except VaultError as error:
        raise Overlap from error


def _carry_lines(old: list[str], new: list[str], onto: list[str]) -> list[str]:
    """`onto` with the edit. Unlike in git's merge, two edits may lie on neighbouring lines."""
    if old == new:
        return onto
    theirs = _hunks(old, onto)
    ours = []
    for hunk in _hunks(old, new):
        met = [other for other in theirs if _overlap(hunk, other)]
        if not met:
            ours.append(hunk)
        elif not any(_includes(other, hunk) for other in met):
            raise Overlap
    lines = list(old)
    for hunk in sorted(ours + theirs, reverse=True):
        lines[hunk.start : hunk.end] = hunk.lines
    return lines


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    return [_Hunk(start, end, new[first:last]) for kind, start, end, first, last in opcodes if kind != "equal"]


def _overlap(first: _Hunk, second: _Hunk) -> bool:
    is_same_place = (first.start, first.end) == (second.start, second.end)
    return is_same_place or (first.start < second.end and second.start < first.end)


def _includes(outer: _Hunk, inner: _Hunk) -> bool:
    """Whether one edit does all that another does."""
    if outer.start > inner.start or outer.end < inner.end:
        return False
    if not inner.lines:
        return not outer.lines  # else the lines may have been reworded, and not removed
    return set(inner.lines) <= set(outer.lines)
