"""Moving the branch and the files to another commit. Git's own checkout, if killed, leaves files missing or cut."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from vaultmem.errors import VaultError
from vaultmem.git.commit import owning_locks
from vaultmem.git.diffs import LINK, SUBMODULE, Changes, Entry, changes
from vaultmem.git.runner import Git, nul_joined
from vaultmem.notes.files import Overtaken
from vaultmem.notes.paths import inside, is_offloaded, own_folder, replace_file

PER_MACHINE = (".vaultmem/local/", ".vaultmem/cache/")
_MARKER = "vaultmem-landing"


def check_out(git: Git, old: str | None, new: str) -> Changes:
    """Each file is replaced whole, and only while it is as committed. `recover` takes back a landing that was cut."""
    moves = changes(git, old, new)
    refuse_unsafe(git, moves)
    stamps = {path: _stamp(git.root / path) for path in moves}
    gone = {before.blob for before, after in moves.values() if before and not after}  # only its letter case may change
    for path, held in _held(git, moves).items():
        before, after = moves[path]
        if is_offloaded(git.root / path):
            raise VaultError(f"{path} changed on another device, and here it is only in iCloud. Download it first.")
        if not held & {before and before.blob, after and after.blob, *(() if before else gone)}:
            if git.text("check-ignore", "--", f"./{path}", check=False):
                raise VaultError(f"The remote has {path}, which git ignores here. Move yours away, then sync again.")
            raise Overtaken(path)
    replace_file(git.folder / _MARKER, f"{old or ''} {new}".encode())
    try:
        _write(git, {path: after for path, (_, after) in moves.items()}, stamps)
        with owning_locks(git):
            git.run("update-ref", "-m", "vaultmem: sync", "HEAD", new, old or "")
    finally:
        recover(git)
    return moves


def recover(git: Git) -> None:
    """Put back the files of a landing whose branch never moved, but for those edited or committed since."""
    marker = git.folder / _MARKER
    if not marker.exists():
        return
    (old, new), head = marker.read_text().split(" "), git.head()
    if not (head and git.is_ancestor(new, head)) and git.blobs([new]) != [None]:
        moves, since = changes(git, old, new), changes(git, old, head) if head else {}
        back = {}
        for path, held in _held(git, moves).items():
            before, after = moves[path]
            if (after and after.blob) in held and path not in since:
                back[path] = before
        _write(git, back, {path: _stamp(git.root / path) for path in back})
    marker.unlink()


def refuse_unsafe(git: Git, moves: Changes) -> None:
    for path, (_, after) in moves.items():
        folded = f"{path.lower()}/"
        is_odd = after and after.mode == LINK and folded.startswith(".vaultmem/")
        try:
            inside(Path(os.devnull), path)  # by name alone; links on the way are looked at when it is written
        except VaultError:
            is_odd = True
        if after and (is_odd or folded.startswith(PER_MACHINE)):
            raise VaultError(f"The remote holds {path!r}, which no vault may. Remove it there, then sync again.")


def stage(git: Git, entries: Mapping[str, Entry | None]) -> None:
    """Put these in the real index, so that `git status` agrees with files that we wrote."""
    with owning_locks(git):
        set_entries(git, entries)
    with owning_locks(git):
        git.run("update-index", "-q", "--refresh", check=False)


def set_entries(git: Git, entries: Mapping[str, Entry | None], index: Path | None = None) -> None:
    """In the real index, or in another. None removes a file."""
    removal = "0 " + "0" * len(git.empty_tree()) if None in entries.values() else ""  # as long as this repository's ids
    lines = sorted(f"{' '.join(entry) if entry else removal}\t{path}" for path, entry in entries.items())
    env = {"GIT_INDEX_FILE": str(index)} if index else None
    git.run("update-index", "-z", "--index-info", stdin=nul_joined(lines), env=env)


def tree_with(git: Git, commit: str, entries: Mapping[str, Entry | None]) -> str:
    """A commit's tree with some files replaced or removed."""
    with scratch(git.root, "tree") as folder:
        env = {"GIT_INDEX_FILE": str(folder / "index")}
        git.run("read-tree", commit, env=env)
        set_entries(git, entries, folder / "index")
        return git.run("write-tree", env=env).decode().strip()


@contextmanager
def scratch(root: Path, name: str) -> Iterator[Path]:
    """An empty folder within the vault, so that no words are left elsewhere if we are killed."""
    own_folder(root, "local")
    folder = inside(root, f".vaultmem/local/scratch/{name}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_empty_folders(root: Path, path: str) -> None:
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()


def _write(git: Git, entries: dict[str, Entry | None], stamps: Mapping[str, object]) -> None:
    with scratch(git.root, "landing") as folder:
        set_entries(git, {path: entry for path, entry in entries.items() if entry}, folder / "index")
        git.run("checkout-index", "-a", f"--prefix={folder}/files/", env={"GIT_INDEX_FILE": str(folder / "index")})
        for path, entry in sorted(entries.items(), key=lambda each: each[1] is not None):
            parent, _, name = path.rpartition("/")
            file = (inside(git.root, parent) if parent else git.root) / name
            if _stamp(file) not in (stamps[path], None):
                raise Overtaken(path)
            if entry and not (entry.mode == SUBMODULE and file.is_dir()):
                file.parent.mkdir(parents=True, exist_ok=True)
                (inside(folder, f"files/{parent}".rstrip("/")) / name).replace(file)
            elif _stamp(file):
                file.unlink()
                remove_empty_folders(git.root, path)
    stage(git, entries)


def _held(git: Git, moves: Changes) -> dict[str, set[str | None]]:
    """The ids that each file's present bytes may have in git: with line ends converted, and without."""
    held: dict[str, set[str | None]] = {path: set() if _stamp(git.root / path) else {None} for path in moves}
    links = {path for path in moves if (git.root / path).is_symlink()}
    files = [path for path in moves if not held[path] and path not in links]
    for options in [(), ("--no-filters",)] if files else []:
        for path, blob in git.hash_files(files, *options).items():
            held[path].add(blob)
    held |= {path: {git.store(os.fsencode(os.readlink(git.root / path)))} for path in links}
    return {path: own for path, own in held.items() if all(not each or each.mode != SUBMODULE for each in moves[path])}


def _stamp(file: Path) -> tuple[int, int, int] | None:
    """None where there is nothing, or a folder."""
    if not (os.path.islink(file) or os.path.isfile(file)):
        return None
    status = file.lstat()
    return status.st_ino, status.st_size, status.st_mtime_ns
