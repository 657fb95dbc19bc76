"""Changing git's index, so that `git status` agrees with what we wrote and committed."""

from collections.abc import Mapping

from vaultmem.git.diffs import Entry
from vaultmem.git.edits import MOST_BYTES
from vaultmem.git.git_locks import run_locking
from vaultmem.git.runner import Git, nul_joined
from vaultmem.git.trees import files_at

_MOST_ARGUMENTS = 50  # for more paths, git lists them all


def stage(git: Git, entries: Mapping[str, Entry | None]) -> None:
    """Stage these entries, and let git note which files on disk are the same. None removes a file."""
    set_entries(git, entries)
    run_locking(git, "update-index", "-q", "--refresh", check=False)


def set_entries(git: Git, entries: Mapping[str, Entry | None]) -> None:
    if entries:
        run_locking(git, "update-index", "-z", "--index-info", stdin=index_info(git, entries))


def stage_files(git: Git, paths: list[str]) -> None:
    """As they are on disk, where a file may have taken the place of a folder."""
    if paths:
        run_locking(git, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_joined(paths))


def index_info(git: Git, entries: Mapping[str, Entry | None]) -> bytes:
    """The input of `update-index --index-info`, with removals first."""
    removed = sorted(path for path, entry in entries.items() if entry is None)
    lines = []
    if removed:
        no_id = "0" * len(git.head() or git.empty_tree())  # as long as this repository's ids
        lines = [f"0 {no_id}\t{path}" for path in removed]
    lines += sorted(f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items() if entry)
    return nul_joined(lines)


def entries_after(git: Git, paths: list[str], parent: str | None, commit: str) -> dict[str, Entry | None]:
    """What to stage for a commit of ours, so that the user's next neither reverts it nor loses what they staged."""
    if not paths:
        return {}
    old = files_at(git, parent, paths) if parent else {}
    new = files_at(git, commit, paths)
    only = [f":(literal){path}" for path in paths] if len(paths) <= _MOST_ARGUMENTS else []
    listed = git.listing("ls-files", "--stage", "--", *only)
    entries = {}
    for path in paths:
        staged = None
        if path in listed:
            mode, blob, side = listed[path].split()
            if side != "0":  # a conflict is the user's to resolve
                continue
            staged = Entry(mode, blob)
        if staged == old.get(path):
            entries[path] = new.get(path)
        else:
            entries[path] = _staged_with_ours(git, path, old.get(path), new.get(path), staged)
    return entries


def _staged_with_ours(git: Git, path: str, old: Entry | None, new: Entry | None, staged: Entry | None) -> Entry | None:
    """What the user staged, with our edit if the two go together."""
    from vaultmem.git.carrying import Overlap, carry

    if not (old and new and staged):
        return staged
    data = dict(git.each_blob([old.blob, new.blob, staged.blob], MOST_BYTES))
    try:
        merged = carry(path, data[old.blob], data[new.blob], data[staged.blob])
    except (Overlap, KeyError):
        return staged
    return Entry(staged.mode, git.store(merged or b""))
