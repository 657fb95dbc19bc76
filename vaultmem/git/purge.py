"""Dropping every git object that no ref, stash or staged file needs. Each step is safe to be killed in and run again.

`git gc --prune=now` would have to keep other writers out for as long as it reads the whole history. Here that reading
is a step of its own, which needs no lock.
"""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from vaultmem.git.commit import owning_locks
from vaultmem.git.refs import PARKED_STASHES, Refs
from vaultmem.git.runner import Git, one_per_line

_DUE = "vaultmem-purge-due"
_WHOLE_INDEX = ("-c", "core.splitIndex=false", "-c", "core.untrackedCache=false")  # both hold old names
_LFS_POINTER = rb"(?s)version https://git-lfs.*?\noid sha256:([0-9a-f]{64})\n"
_MOST_POINTER_BYTES = 1024
_LEFTOVERS = (
    "*_HEAD",
    "*MSG",
    "AUTO_MERGE",
    "rr-cache",
    "lost-found",
    "filter-repo",
    "fast_import_crash_*",
    "sharedindex.*",
    "objects/info/commit-graph*",
    "objects/info/packs",
    "info/refs",
)


class Packed(NamedTuple):
    """Packs that hold all that some refs reach."""

    tips: set[str]
    names: list[str]


def mark_as_due(git: Git) -> None:
    """Call before history is replaced, so that a purge which never came is made up for."""
    (git.folder / _DUE).touch()


def is_due(git: Git) -> bool:
    return (git.folder / _DUE).exists()


def pack_history(git: Git) -> Packed:
    """The slow step. It only adds a pack, so others may write meanwhile."""
    tips = set(Refs(git).targets.values())
    return Packed(tips, _pack(git, sorted(tips)))


def purge(git: Git, packed: Packed) -> None:
    """Call with the vault's lock held."""
    _empty_reflogs(git)
    if (git.folder / "index").exists():
        with owning_locks(git):
            git.run(*_WHOLE_INDEX, "update-index", "--clear-resolve-undo", "--force-write-index")
        with owning_locks(git):
            git.run(*_WHOLE_INDEX, "write-tree", check=False)  # drops the names of folders that are gone from the index
    objects = git.folder / "objects"
    old_files = [*objects.glob("pack/*"), *objects.glob("[0-9a-f][0-9a-f]/*"), *objects.glob("tmp_*")]
    tips = set(Refs(git).targets.values())
    since = _pack(git, [*sorted(tips), *(f"^{tip}" for tip in packed.tips)], "--indexed-objects")
    kept = {f"pack-{name}" for name in (*packed.names, *since)}
    for pattern in _LEFTOVERS:
        for leftover in git.folder.glob(pattern):
            _remove(leftover)
    large_files = _lfs_files(git)
    # An index goes before its pack, so that git never meets one that leads nowhere.
    for file in sorted(old_files, key=lambda file: file.suffix == ".pack"):
        if file.stem not in kept or file.suffix == ".keep":
            _remove(file)
    for file in large_files - _lfs_files(git):
        _remove(file)


def mark_as_done(git: Git) -> None:
    (git.folder / _DUE).unlink(missing_ok=True)


def _pack(git: Git, revisions: list[str], *options: str) -> list[str]:
    prefix = str((git.folder / "objects/pack/pack").absolute())
    options = ("--revs", "--quiet", "--non-empty", "--delta-base-offset", *options)
    return git.text("pack-objects", *options, prefix, stdin=one_per_line(revisions)).split()


def _empty_reflogs(git: Git) -> None:
    """The list of stashes is a reflog too, so they are parked and then put back."""
    refs = Refs(git)
    refs.move(refs.targets)
    with owning_locks(git):
        git.run("reflog", "expire", "--expire=all", "--expire-unreachable=all", "--all")
    listing = "--format=%(refname)\t%(objectname)\t%(subject)"
    parked = [line.split("\t", 2) for line in git.text("for-each-ref", listing, PARKED_STASHES).splitlines()]
    for commit, subject in {commit: subject for _, commit, subject in parked}.items():
        with owning_locks(git):
            git.run("update-ref", "--create-reflog", "-m", subject or "stash", "refs/stash", commit)
    with owning_locks(git):
        git.run("update-ref", "--stdin", stdin=one_per_line(f"delete {name}" for name, _, _ in parked))
    with owning_locks(git):
        git.run("pack-refs", "--all")  # packed refs and reftables keep old values until they are written anew


def _lfs_files(git: Git) -> set[Path]:
    """The files that Git LFS keeps for the pointers among git's objects."""
    folder = git.folder / "lfs/objects"
    if not folder.is_dir():
        return set()
    objects = git.text("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()
    pointers = (re.match(_LFS_POINTER, data) for _, data in git.each_blob(objects, _MOST_POINTER_BYTES))
    ids = [pointer[1].decode() for pointer in pointers if pointer]
    return {folder / id[:2] / id[2:4] / id for id in ids}


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
