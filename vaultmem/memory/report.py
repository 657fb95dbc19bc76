"""What a write did, or what a dry run would do."""

from dataclasses import dataclass, field

from vaultmem.display import Readable
from vaultmem.memory.model import HIDDEN
from vaultmem.notes.files import FileWrite
from vaultmem.notes.note import Note


@dataclass
class Change:
    """One thing that was done, or that a dry run would do."""

    action: str
    id: str | None
    path: str
    reason: str = ""
    before: str | None = None  # the text, where it was reworded or removed
    after: str | None = None


@dataclass(repr=False)
class Report(Readable):
    changes: list[Change] = field(default_factory=list)
    commit: str | None = None
    notices: list[str] = field(default_factory=list)  # what the user should also know
    files: list[FileWrite] = field(default_factory=list, repr=False, metadata=HIDDEN)

    @property
    def diff(self) -> str:
        from difflib import unified_diff

        lines: list[str] = []
        for path, before, after in self.files:
            lines += unified_diff(_lines(path, before), _lines(path, after), path, path, lineterm="", n=1)
        return "\n".join(lines)


def _lines(path: str, data: bytes | None) -> list[str]:
    return Note(path, data or b"").text.splitlines()
