"""Reading the files of a commit, and making a tree with some of them changed. Only their folders are read."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import TypeVar

from vaultmem.git.conversation import Conversation
from vaultmem.git.diffs import EXECUTABLE, FILE, SUBMODULE, Entry
from vaultmem.git.failures import GitError
from vaultmem.git.runner import Git

SAME_MODE = ""  # in an Entry for `with_files`: a plain file, which is executable if it was

_FOLDER = b"40000"
_TYPES = {_FOLDER: b"tree", SUBMODULE.encode(): b"commit"}

# By name, the mode and the binary id of each entry of one tree. They stay bytes, since a folder may be very large.
_Listing = dict[bytes, tuple[bytes, bytes]]
_Value = TypeVar("_Value")


def files_at(git: Git, revision: str, paths: Collection[str]) -> dict[str, Entry]:
    """Those of the paths that a commit holds. There are none before the first commit."""
    if not paths:
        return {}
    with git.objects.kept_open():
        tree = git.resolve(f"{revision}^{{tree}}")
        if tree is None:
            return {}
        return _files_in(git, tree, {path: path for path in paths})


def all_files_at(git: Git, commit: str, folder: str = ".") -> dict[str, str]:
    """The blob of every file that a commit holds in a folder."""
    listed = git.listing("ls-tree", "-r", commit, "--", folder)
    return {path: details.rpartition(" ")[2] for path, details in listed.items()}


def tree_of(git: Git, commit: str) -> str:
    tree = git.resolve(f"{commit}^{{tree}}")
    if tree is None:
        raise _missing(commit)
    return tree


def with_files(git: Git, tree: str | None, files: Mapping[str, Entry | None]) -> str | None:
    """The id of `tree` with some files replaced or removed, or None if nothing is left."""
    mktree = git.conversation("mktree", "-z", "--missing", "--batch")
    try:
        with git.objects.kept_open():
            return _with_files(git, mktree, tree, files)
    finally:
        mktree.end()


def _files_in(git: Git, tree: str, wanted: dict[str, str]) -> dict[str, Entry]:
    """`wanted` has the whole path of each file, by its path from this tree."""
    listing = _read(git, tree)
    here, below = _by_folder(wanted)
    found = {}
    for name, path in here.items():
        if name in listing and not _is_folder(listing, name):
            mode, id = listing[name]
            found[path] = Entry(mode.decode(), id.hex())
    for name, inner in below.items():
        if _is_folder(listing, name):
            found |= _files_in(git, listing[name][1].hex(), inner)
    return found


def _with_files(git: Git, mktree: Conversation, tree: str | None, files: Mapping[str, Entry | None]) -> str | None:
    listing = _read(git, tree) if tree else {}
    here, below = _by_folder(files)
    for name, entry in here.items():
        if entry:
            mode = entry.mode or _plain_mode(listing, name)
            listing[name] = mode.encode(), bytes.fromhex(entry.blob)
        elif not _is_folder(listing, name):
            listing.pop(name, None)
    for name, inner in below.items():
        if name in listing and not _is_folder(listing, name):
            continue  # a file has taken the folder's place, or it is a submodule, whose files are not ours to commit
        old = listing.pop(name)[1].hex() if name in listing else None
        new = _with_files(git, mktree, old, inner)
        if new:
            listing[name] = _FOLDER, bytes.fromhex(new)
    if not listing:
        return None
    return _written(mktree, listing)


def _by_folder(by_path: Mapping[str, _Value]) -> tuple[dict[bytes, _Value], dict[bytes, dict[str, _Value]]]:
    """The values for the files of a folder by name, and for each folder in it by the rest of their paths."""
    here = {}
    below: dict[bytes, dict[str, _Value]] = defaultdict(dict)
    for path, value in by_path.items():
        name, _, rest = path.partition("/")
        if rest:
            below[os.fsencode(name)][rest] = value
        else:
            here[os.fsencode(name)] = value
    return here, below


def _read(git: Git, tree: str) -> _Listing:
    """Git stores each entry as its mode, a space, its name, a zero and its id."""
    [data] = git.blobs([tree])
    if data is None:
        raise _missing(tree)
    id_bytes = len(tree) // 2
    entries = re.findall(rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % id_bytes, data)
    return {name: (mode, id) for mode, name, id in entries}


def _written(mktree: Conversation, listing: _Listing) -> str:
    lines = []
    for name, (mode, id) in listing.items():
        lines.append(b"%s %s %s\t%s\0" % (mode, _TYPES.get(mode, b"blob"), id.hex().encode(), name))
    return mktree.ask(b"".join(lines) + b"\0").decode().strip()


def _is_folder(listing: _Listing, name: bytes) -> bool:
    return name in listing and listing[name][0] == _FOLDER


def _plain_mode(listing: _Listing, name: bytes) -> str:
    if name in listing and listing[name][0] == EXECUTABLE.encode():
        return EXECUTABLE
    return FILE


def _missing(id: str) -> GitError:
    return GitError(f"git cannot read its object {id:.10}; check the repository with `git fsck`")
