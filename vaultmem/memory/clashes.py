"""What two devices changed in different ways. Both versions are in the vault; a small file has the question."""

import json
import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from vaultmem.errors import VaultError
from vaultmem.notes.note import Note

if TYPE_CHECKING:
    from vaultmem.memory.model import Memory
    from vaultmem.memory.plan import Plan
    from vaultmem.memory.protocols import Files, MemoryStore

FOLDER = ".vaultmem/clashes"

LINES = "lines"
PROPERTY = "property"
DELETED = "deleted"
COPY = "copy"

_COPY_ENDING = r" \(conflict \w{6}\)(?=[^/]*$)"  # as `copy_name` adds it
_MOST_QUOTED = 200  # characters


class Clash(NamedTuple):
    """Of lines, both stand in the note; of a property, the first does. Of a whole file, the last is in a copy."""

    path: str
    kind: str
    first: str = ""
    last: str = ""

    @property
    def choices(self) -> list[str]:
        if self.kind == DELETED:
            return ["keep", "forget"]
        if self.kind == PROPERTY:
            return ["first", "last"]
        return ["first", "last", "both"]

    @property
    def question(self) -> str:
        if self.kind == DELETED:
            return f"One device edited {self.path} and another dropped it"
        return f"Two devices changed {self.path}. First: {_quoted(self.first)} Last: {_quoted(self.last)}"

    @property
    def standing(self) -> str:
        """What the note holds until somebody settles it."""
        if self.kind == LINES:
            return (self.first + self.last).rstrip("\n")
        if self.kind == PROPERTY:
            return self.first.rstrip("\n")
        return ""

    def as_file(self) -> tuple[str, bytes]:
        return _path_of(os.urandom(4).hex()), self.render()

    def render(self) -> bytes:
        text = json.dumps(self._asdict(), ensure_ascii=False, indent=1) + "\n"
        return text.encode(errors="surrogateescape")


def parse(data: bytes) -> Clash | None:
    """None for what is no clash, since anyone may have written the file."""
    try:
        fields = json.loads(data)
        values = [str(fields[name]) for name in Clash._fields if name in fields]
        return Clash(*values)
    except (ValueError, TypeError, RecursionError):
        return None


def is_question(path: str) -> bool:
    return path.startswith(f"{FOLDER}/")


def copy_name(path: str) -> str:
    stem, ending = os.path.splitext(path)
    return f"{stem} (conflict {os.urandom(3).hex()}){ending}"


def still_open(store: "MemoryStore") -> dict[str, Clash]:
    """By id. Editing the place by hand settles a clash too."""
    files = store.files
    found = {}
    for path in files.matching(FOLDER, "*.json"):
        with suppress(ValueError, VaultError):  # its path may be none of the vault's
            clash = parse(files.read(path) or b"")
            if clash and _is_open(files, clash):
                found[posixpath.basename(path).removesuffix(".json")] = clash
    return found


def settle(plan: "Plan", id: str, choice: str, memories: Sequence["Memory"]) -> None:
    """`memories` has the memory that its file is, if it is one."""
    # Git's merge driver needs only the first half of this module.
    from vaultmem.memory.corrections import forget
    from vaultmem.memory.report import Change

    clash = still_open(plan.store)[id]
    plan.write(_path_of(id), None)
    if choice == "forget" and memories:
        forget(plan, memories[0])
        return
    if choice == "forget":
        plan.write(clash.path, None)
    elif choice == "first":
        _choose(plan, clash, is_first=True)
    elif choice == "last":
        _choose(plan, clash, is_first=False)
    plan.report.changes.append(Change("resolve", None, clash.path, f"chose {choice}"))


def _is_open(files: "Files", clash: Clash) -> bool:
    data = files.read(clash.path)
    if data is None:
        return False
    if clash.kind == COPY:
        is_its_copy = clash.last != clash.path and re.sub(_COPY_ENDING, "", clash.last) == clash.path
        return is_its_copy and files.read(clash.last) is not None
    return clash.standing in Note(clash.path, data).text


def _choose(plan: "Plan", clash: Clash, *, is_first: bool) -> None:
    data = plan.read(clash.path) or b""
    if clash.kind == COPY:
        plan.write(clash.path, data if is_first else plan.read(clash.last))
        plan.write(clash.last, None)
        return
    standing = _as_in_file(clash.standing, data)
    chosen = _as_in_file(clash.first if is_first else clash.last, data)
    line_end = rb"(?=\r?$)" if chosen else rb"(?:\r?\n|\Z)"  # where nothing is chosen, the line's end goes too
    place = b"(?m)^" + re.escape(standing) + line_end
    if len(re.findall(place, data)) != 1:
        raise VaultError(f"The clash has no single place in {clash.path} any more. Edit the note by hand.")
    plan.write(clash.path, re.sub(place, lambda _: chosen, data))


def _as_in_file(text: str, data: bytes) -> bytes:
    """Some lines with the line ends of a file, but for the last."""
    line_end = "\r\n" if b"\r\n" in data else "\n"
    return text.rstrip("\n").replace("\n", line_end).encode()


def _quoted(text: str) -> str:
    words = " ".join(text.split())[:_MOST_QUOTED]
    return f"“{words or 'nothing'}”"


def _path_of(id: str) -> str:
    return f"{FOLDER}/{id}.json"
