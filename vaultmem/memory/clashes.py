"""What two devices changed in different ways. Both versions are in the vault; a small file has the question."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from vaultmem.errors import VaultError
from vaultmem.notes.note import Note

if TYPE_CHECKING:
    from vaultmem.memory.model import Memory
    from vaultmem.memory.plan import Plan
    from vaultmem.store.store import Store

FOLDER = ".vaultmem/clashes"
LINES, PROPERTY, DELETED, COPY = "lines", "property", "deleted", "copy"


class Clash(NamedTuple):
    """Of lines, both stand in the note; of a property, the first does. Of a whole file, the last is in a copy."""

    path: str
    kind: str
    first: str = ""
    last: str = ""

    @property
    def choices(self) -> list[str]:
        return {DELETED: ["keep", "forget"], PROPERTY: ["first", "last"]}.get(self.kind, ["first", "last", "both"])

    @property
    def question(self) -> str:
        if self.kind == DELETED:
            return f"One device edited {self.path} and another dropped it"
        first, last = (" ".join(each.split())[:200] or "nothing" for each in (self.first, self.last))
        return f"Two devices changed {self.path}. First: “{first}” Last: “{last}”"

    @property
    def standing(self) -> str:
        """What the note holds until somebody settles it."""
        return {LINES: self.first + self.last, PROPERTY: self.first}.get(self.kind, "").rstrip("\n")

    def as_file(self) -> tuple[str, bytes]:
        return f"{FOLDER}/{os.urandom(4).hex()}.json", self.render()

    def render(self) -> bytes:
        text = json.dumps(self._asdict(), ensure_ascii=False, indent=1) + "\n"
        return text.encode(errors="surrogateescape")


def parse(data: bytes) -> Clash | None:
    """None for what is no clash, since anyone may have written the file."""
    try:
        fields = json.loads(data)
        return Clash(*(str(fields[name]) for name in Clash._fields if name in fields))
    except (ValueError, TypeError, RecursionError):
        return None


def is_question(path: str) -> bool:
    return path.startswith(f"{FOLDER}/")


def copy_name(path: str) -> str:
    stem, ending = os.path.splitext(path)
    return f"{stem} (conflict {os.urandom(3).hex()}){ending}"


def still_open(store: "Store") -> dict[str, Clash]:
    """By id. Editing the place by hand settles a clash too."""
    found = {}
    for file in sorted((store.root / FOLDER).glob("*.json")):
        with suppress(ValueError, VaultError):  # its path may be none of the vault's
            clash = parse(store.writer.read(f"{FOLDER}/{file.name}") or b"")
            if not clash:
                continue
            data = store.writer.read(clash.path)
            if clash.kind == COPY:
                is_copy = re.sub(r" \(conflict \w{6}\)(?=[^/]*$)", "", clash.last) == clash.path != clash.last
                data = data if is_copy and store.writer.read(clash.last) is not None else None
            if data is not None and clash.standing in Note(clash.path, data).text:
                found[file.stem] = clash
    return found


def settle(plan: "Plan", id: str, choice: str, memories: Sequence["Memory"]) -> None:
    from vaultmem.memory.corrections import forget
    from vaultmem.memory.report import Change

    clash = still_open(plan.store)[id]
    plan.write(f"{FOLDER}/{id}.json", None)
    if choice == "forget" and memories:
        forget(plan, memories[0])
        return
    data = plan.read(clash.path) or b""
    if choice == "forget":
        plan.write(clash.path, None)
    elif choice in ("first", "last") and clash.kind == COPY:
        plan.write(clash.path, data if choice == "first" else plan.read(clash.last))
        plan.write(clash.last, None)
    elif choice in ("first", "last"):
        standing, chosen = (
            text.rstrip("\n").replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()
            for text in (clash.standing, getattr(clash, choice))
        )
        place = b"(?m)^" + re.escape(standing) + (rb"(?=\r?$)" if chosen else rb"(?:\r?\n|\Z)")
        if len(re.findall(place, data)) != 1:
            raise VaultError(f"The clash has no single place in {clash.path} any more. Edit the note by hand.")
        plan.write(clash.path, re.sub(place, lambda _: chosen, data))
    plan.report.changes.append(Change("resolve", None, clash.path, f"chose {choice}"))
