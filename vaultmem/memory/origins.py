"""Whether a memory came from the source that somebody names. A source is one note, one folder or one label."""

import posixpath
from collections import defaultdict
from itertools import chain

from vaultmem.errors import VaultError
from vaultmem.memory.access import Viewer
from vaultmem.memory.model import Memory
from vaultmem.notes.links import name_of, readable
from vaultmem.notes.sources import note_link
from vaultmem.store.store import Store
from vaultmem.text.words import fold

_ENDINGS = (".md", ".ipynb")


class Origin:
    """A source as it was typed. Raises VaultError if that may mean several notes."""

    def __init__(self, store: Store, viewer: Viewer, source: str) -> None:
        self._store, self._source = store, source.strip()
        self._visible = viewer.visible(store.snapshot)
        self._cited = {own for memory in store.find("memory") if viewer.sees(memory) for own in memory.sources}
        self._targets: dict[str, set[str]] = defaultdict(set)  # of the links among them, by the note's name
        for cited in filter(None, map(note_link, self._cited)):
            self._targets[name_of(cited.target)].add(cited.target)
        self._known: dict[str, list[str]] = {}
        path = self._source.replace("\\", "/")
        link = note_link(path)
        self._folder = None if link else f"{_key(path)}/"
        self.note = self._one_note(link.target if link else path)

    def made(self, memory: Memory) -> bool:
        return any(map(self.is_cited_by, memory.sources))

    def is_cited_by(self, own: str) -> bool:
        """`own` is one of a memory's sources."""
        link = note_link(own)
        if not link:
            return own == self._source
        note = self.note_cited_by(own)
        is_in_folder = bool(self._folder and _key(note or link.target).startswith(self._folder))
        return is_in_folder or (note is not None and note == self.note)

    def may_be_cited_by(self, own: str) -> bool:
        """Whether a link fits this note and others too."""
        link = note_link(own)
        return bool(link and not self.note_cited_by(own) and self.note in self._meant_by(link.target))

    def note_cited_by(self, own: str) -> str | None:
        link = note_link(own)
        found = self._meant_by(link.target) if link else []
        return found[0] if len(found) == 1 else None

    def _one_note(self, target: str) -> str | None:
        if target.endswith("/"):
            return None
        is_bare = "/" not in target and not target.lower().endswith(_ENDINGS)
        notes = self._fitting(target) if is_bare else self._meant_by(target)
        if not notes:  # it is gone, and was cited by less than its whole path
            notes = [note for note in self._namesakes(target) if _fits(note, target) and not self._exists(note)]
        folders = []
        if self._folder and any(_key(each).startswith(self._folder) for each in chain(*self._targets.values())):
            folders.append(f"{target}/")
        if len(notes) + len(folders) <= 1:
            return next(iter(notes), None)
        if self._folder and self._source in self._cited:  # a label that some notes happen to be named after
            self._folder = None
            return None
        candidates = [*notes, *folders]
        more = f" and {len(candidates) - 10} more" if len(candidates) > 10 else ""
        raise VaultError(f"{self._source!r:.100} may mean {', '.join(candidates[:10])}{more}. Give one of those.")

    def _meant_by(self, target: str) -> list[str]:
        """A path from the top of the vault is that note, as it is for Obsidian."""
        fitting = self._fitting(target)
        exact = [path for path in fitting if _key(path) in (_key(target), _key(f"{target}.md"))]
        return exact or fitting

    def _fitting(self, target: str) -> list[str]:
        return [path for path in self._namesakes(target) if _fits(target, path)]

    def _exists(self, path: str) -> bool:
        return bool(len(self._store.snapshot.notes_with(f"path={path}")))

    def _namesakes(self, target: str) -> list[str]:
        """The notes of that name, and those that memories still cite though they are gone."""
        name = name_of(target)
        if name not in self._known:
            snapshot = self._store.snapshot
            paths = [snapshot.path(row) for row in snapshot.notes_with(f"name={name}").tolist() if self._visible[row]]
            cited = sorted(self._targets.get(name, ()))
            for each in sorted(cited, key=lambda each: each.count("/"), reverse=True):
                if not any(_fits(each, path) for path in paths):
                    paths.append(each if each.lower().endswith(_ENDINGS) else f"{each}.md")
            self._known[name] = sorted(paths)
        return self._known[name]


def comes_from(memory: Memory, source: str) -> bool:
    """By spelling alone, so a link by bare name fits every note of that name. `Origin` tells those apart."""
    link = note_link(source)
    path = link.target if link else source
    targets = [cited.target for own in memory.sources if (cited := note_link(own))]
    is_in_folder = any(_key(target).startswith(f"{_key(path)}/") for target in targets)
    return source in memory.sources or is_in_folder or any(_fits(each, path) or _fits(path, each) for each in targets)


def _fits(target: str, path: str) -> bool:
    """Whether a link's target is the end of a path. Either may lack its ending."""
    wanted, whole = _key(target), _key(path)
    if not (wanted.endswith(_ENDINGS) and whole.endswith(_ENDINGS)):
        wanted, whole = (each.removesuffix(".md").removesuffix(".ipynb") for each in (wanted, whole))
    return f"/{whole}".endswith(f"/{wanted}")


def _key(path: str) -> str:
    parts = posixpath.normpath(fold(readable(path)).replace("\\", "/")).split("/")
    return "/".join(" ".join(part.split()) for part in parts if part not in ("", ".", ".."))
