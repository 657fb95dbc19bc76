"""The one gate for text that leaves the owner's hands. Agents, scopes, prompts and hooks get results through it.

Passages, titles and names need no step here: the index holds each note a second time as others may read it, and a
`View` of theirs searches only that. Memories and reports are read from the owner's version, so they pass here.
"""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from vaultmem.memory.access import Viewer, is_withheld
from vaultmem.memory.model import Memory
from vaultmem.notes.properties import Value
from vaultmem.notes.withheld import open_note, open_path, open_text

if TYPE_CHECKING:
    from vaultmem.memory.report import Report
    from vaultmem.memory.review import Finding
    from vaultmem.setup.setup import Overview


def text(words: str) -> str:
    """Some words as all but the owner get them."""
    shown = open_text(words)
    return words if shown == words else re.sub(r"\n{3,}", "\n\n", shown).strip()


def memory(viewer: Viewer, found: Memory) -> Memory:
    if viewer.is_owner:
        return found
    return replace(
        found,
        path=open_path(found.path, found.id, found.text),
        text=text(found.text),
        reason=found.reason and text(found.reason),
        about=_texts(found.about),
        tags=_texts(found.tags),
        source=_texts(found.source) if isinstance(found.source, list) else found.source and text(found.source),
        why=found.why and text(found.why),
        original=found.original and text(found.original),
        conflicts=memories(viewer, found.conflicts),
        properties=_open_properties(found.properties),
    )


def memories(viewer: Viewer, found: list[Memory]) -> list[Memory]:
    return [memory(viewer, each) for each in found if not is_withheld(viewer, each)]


def findings(viewer: Viewer, found: list["Finding"]) -> list["Finding"]:
    if viewer.is_owner:
        return found
    return [
        replace(finding, reason=text(finding.reason), memories=memories(viewer, finding.memories))
        for finding in found
        if not any(is_withheld(viewer, each) for each in finding.memories)
    ]


def report(viewer: Viewer, done: "Report") -> "Report":
    if viewer.is_owner:
        return done
    changes = [
        replace(
            change,
            path=open_path(change.path, change.id, change.before or change.after or ""),
            reason=text(change.reason),
            before=change.before and text(change.before),
            after=change.after and text(change.after),
        )
        for change in done.changes
    ]
    paths = {was.path: shown.path for was, shown in zip(done.changes, changes, strict=True)}
    files = [
        file._replace(
            path=paths.get(file.path) or open_path(file.path),
            before=_open_file(file.path, file.before),
            after=_open_file(file.path, file.after),
        )
        for file in done.files
    ]
    return replace(done, changes=changes, notices=_texts(done.notices), files=files)


def overview(viewer: Viewer, whole: "Overview") -> "Overview":
    """A problem may quote a note's property."""
    return whole if viewer.is_owner else replace(whole, problems=_texts(whole.problems))


def _texts(values: list[str]) -> list[str]:
    return [shown for shown in map(text, values) if shown]


def _open_properties(properties: dict[str, Value]) -> dict[str, Value]:
    """With its name, since that may be all that makes a value a secret."""
    lines = {key: f"{key}: {value}" for key, value in properties.items()}
    if open_text(whole := "\n".join(lines.values())) == whole:
        return properties
    return {key: properties[key] for key, line in lines.items() if open_text(line) == line}


def _open_file(path: str, data: bytes | None) -> bytes | None:
    from vaultmem.notes.note import Note

    return open_note(Note(path, data)).data if data and path.endswith(".md") else data
