"""Whom a note is for: whether it is private, and its scope. Everything that needs to know asks `audience_of`."""

import os
import posixpath
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vaultmem.index.scan import ENDINGS
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory.model import flag, scope_of
from vaultmem.notes.copies import is_sync_copy
from vaultmem.notes.links import file_title, name_of
from vaultmem.notes.sources import paths_in
from vaultmem.settings import Patterns

if TYPE_CHECKING:
    from vaultmem.notes.note import Note


class Audience(NamedTuple):
    private: bool = False
    scope: str | None = None

    def within(self, other: "Audience") -> "Audience":
        """Those who are in both. Of two scopes that is the deeper one, and only the owner if they lie apart."""
        private = self.private or other.private
        if not other.scope or f"{self.scope or ''}/".startswith(f"{other.scope}/"):
            return Audience(private, self.scope)
        if not self.scope or other.scope.startswith(f"{self.scope}/"):
            return Audience(private, other.scope)
        return Audience(True, self.scope)


def audience_of(note: "Note", private_paths: Patterns) -> Audience:
    """A conflict copy is private, since what it was copied from may have become so."""
    is_private = flag(note.properties, "private") or private_paths.match(note.path) or is_sync_copy(note.path)
    return Audience(is_private, scope_of(note.properties))


def audience_keys(audience: Audience) -> list[str]:
    """How the index knows an audience."""
    keys = ["private"] if audience.private else []
    if audience.scope:
        keys += ["scoped", f"scope={audience.scope}"]
        keys += [f"under={above}" for above in prefixes(audience.scope.split("/"))]
    return keys


def prefixes(parts: list[str]) -> list[str]:
    return ["/".join(parts[: end + 1]) for end in range(min(len(parts), 30))]


def cited_paths(root: Path, source: str) -> list[str]:
    """Every name, or path from the top of the vault, that a source may mean."""
    if _is_note_file(root, source):
        return [posixpath.normpath(source)]
    paths = []
    for path in paths_in(source):
        if os.path.isabs(path) or path.startswith("~/"):
            file = Path(os.path.realpath(os.path.expanduser(path)))
            if file.is_relative_to(root):
                path = file.relative_to(root).as_posix()
            elif os.path.exists(file):
                continue  # a file outside the vault
        paths.append(posixpath.normpath(path).lstrip("/"))
    is_single = source.lower().count(".md") + source.lower().count(".ipynb") == 1 and source.count("[[") < 2
    exact = [path for path in paths if is_single and _is_note_file(root, path)]
    return exact[:1] or paths


def _is_note_file(root: Path, path: str) -> bool:
    is_inside = not os.path.isabs(path) and not path.startswith("..")
    return is_inside and path.lower().endswith(ENDINGS) and os.path.isfile(root / path)


def cited_rows(snapshot: Snapshot, paths: list[str]) -> list[int]:
    """For each of `cited_paths` the note that is there, or else all that have such a name, title or alias."""
    rows: list[int] = []
    for path in paths:
        exact = snapshot.notes_with(f"path={path}").tolist()
        if not exact and "/" in path:
            exact = snapshot.notes_with(f"path={path}.md").tolist()
        rows += exact or snapshot.notes_with(f"name={name_of(file_title(path))}").tolist()
    return sorted(set(rows))
