"""Committing the user's edits for a sync: all of them, but for what must not leave this machine or cannot."""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass, field

from vaultmem.errors import VaultError, counted
from vaultmem.git.edits import MOST_BYTES, text_in
from vaultmem.git.history import sync_message
from vaultmem.git.history_writer import HistoryWriter
from vaultmem.git.leaks import HOW_TO_ALLOW, Leak
from vaultmem.git.trees import all_files_at
from vaultmem.git.unsafe import PER_MACHINE
from vaultmem.memory import clashes
from vaultmem.memory.model import Layer, layer_of
from vaultmem.notes.files import SHORT_FOLDER
from vaultmem.notes.note import Note
from vaultmem.notes.paths import is_offloaded
from vaultmem.settings import CONFIG
from vaultmem.store.store import Store
from vaultmem.sync import large_files
from vaultmem.text.secrets import find_secrets

_MANY_FILES = 20
_SOME_FILES = 5  # as many are a mass deletion if they are most of the vault
_GITS_OWN = (".gitignore", ".gitattributes")
_JUNK = (".DS_Store", ".localized", ".directory")


class MassDeletion(VaultError):
    """So many files are gone that a drive may be missing. The message is the question to ask."""

    def __init__(self, paths: Collection[str]) -> None:
        self.paths = set(paths)
        first = CONFIG if CONFIG in paths else min(paths)
        subject = f"{first} is"
        if len(paths) > 1:
            subject = f"{first} and {counted(len(paths) - 1, 'other file')} are"
        super().__init__(f"{subject} gone from this device. Delete the same on every device?")


@dataclass
class LeftOut:
    dot_files: list[str] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)


def commit_edits(store: Store, history: HistoryWriter, may_delete: set[str]) -> LeftOut:
    """Gives what was left out. `may_delete` has the files whose deletion the user has agreed to."""
    git = store.git
    history.delete(_settled_clashes(store))
    states = git.states()
    paths = [path for path in sorted(states) if _may_travel(store, path)]
    dot_files = [path for path in paths if states[path] == "??" and _is_stray(store, path)]
    paths = sorted(set(paths).difference(dot_files))
    too_large = large_files.too_large(git, paths)
    paths = [path for path in paths if path not in too_large and not _is_short(store, path)]
    gone = {path for path in paths if not (store.root / path).is_file()}
    added = [path for path in paths if states[path][0] in "?A"]
    refuse_mass_deletion(store, gone - may_delete, added)
    for path in paths:
        _refuse_secret(store, path)
    if paths:
        history.commit_edits(paths, sync_message("Save edits"))
    worth_naming = [path for path in dot_files if posixpath.basename(path) not in _JUNK]
    return LeftOut(worth_naming, too_large)


def refuse_mass_deletion(store: Store, gone: set[str], added: list[str]) -> None:
    """Raises if many files are gone, or the settings, which say what is private. A file that moved is not gone."""
    gone = {path for path in gone if not clashes.is_question(path)}
    if CONFIG not in gone and len(gone) < _SOME_FILES:
        return
    head = store.git.head()
    tracked = all_files_at(store.git, head) if head else {}
    names = set(map(posixpath.basename, added))
    present = [path for path in added if (store.root / path).is_file()]
    blobs = set(store.git.hash_files(present).values())
    gone = {path for path in gone if posixpath.basename(path) not in names}
    gone = {path for path in gone if tracked.get(path) not in blobs}
    notes = {path for path in (*tracked, *gone) if not path.startswith(".")}
    is_most = len(gone) >= _SOME_FILES and 2 * len(gone) > len(notes)
    if CONFIG in gone or len(gone) > _MANY_FILES or is_most:
        raise MassDeletion(gone)


def _settled_clashes(store: Store) -> list[str]:
    waiting = clashes.still_open(store)
    files = (store.root / clashes.FOLDER).glob("*.json")
    return [f"{clashes.FOLDER}/{file.name}" for file in files if file.stem not in waiting and file.resolve() == file]


def _may_travel(store: Store, path: str) -> bool:
    if path.startswith((*PER_MACHINE, f"{SHORT_FOLDER}/")) or path.endswith(("/", ".icloud")):
        return False
    return not is_offloaded(store.root / path) and not (store.root / path).is_symlink()


def _is_stray(store: Store, path: str) -> bool:
    """Whether it is a dot file, in which other programs keep keys and histories. Obsidian's folder has any name."""
    top, *below = path.split("/")
    if below and (top in (".vaultmem", ".obsidian") or (store.root / top / "app.json").is_file()):
        parts = below
    else:
        parts = [top, *below]
    if parts[-1] in _GITS_OWN:
        parts = parts[:-1]
    return any(part.startswith(".") for part in parts)


def _is_short(store: Store, path: str) -> bool:
    if not path.lower().endswith(".md"):
        return False
    data = _small_file(store, path)
    return b"short" in data.lower() and layer_of(Note(path, data).properties) is Layer.SHORT


def _refuse_secret(store: Store, path: str) -> None:
    text = text_in(_small_file(store, path))
    for secret in find_secrets(text):
        [committed] = store.git.blobs([f"HEAD:{path}"])
        if text[secret.start : secret.end] not in text_in(committed):
            raise VaultError(f"Not synced: {Leak(path, secret.line, secret.kind)}. Take it out. {HOW_TO_ALLOW}")


def _small_file(store: Store, path: str) -> bytes:
    """A file's bytes. There are none if it is gone, or too large to be read."""
    file = store.root / path
    if file.is_file() and file.stat().st_size <= MOST_BYTES:
        return file.read_bytes()
    return b""
