"""One commit of just the named files. It is built from trees, so whatever else is staged stays staged.

`git commit` would take fewer processes. But it looks at every file of the vault, holds the index while it signs, and
deletes the messages that git has prepared for the user's next commit.
"""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from vaultmem.git import filters, staging, trees
from vaultmem.git.diffs import Entry
from vaultmem.git.drafts import draft_of_tree
from vaultmem.git.git_locks import wait_for_index
from vaultmem.git.obstacles import USER_COMMIT
from vaultmem.git.ref_updates import move_head
from vaultmem.git.runner import Git, GitError
from vaultmem.git.user_commit import is_user_committing
from vaultmem.notes.paths import is_offloaded


def commit_files(
    git: Git, paths: list[str], contents: Mapping[str, bytes | None], message: str, when: datetime
) -> str | None:
    """Commit `paths` as they are on disk, and other files with the given `contents`.

    Gives the new commit, or None if the files are ignored or as committed. Raises GitError if git cannot commit.
    """
    refuse_if_blocked(git)
    ignored = git.ignored([*paths, *contents])
    root = git.root.resolve()
    paths = sorted(path for path in set(paths) - ignored if is_plain(root / path))
    contents = {path: data for path, data in contents.items() if path not in ignored}
    files = _stored(git, paths, contents)

    parent = git.resolve("HEAD")
    old_tree = trees.tree_of(git, parent) if parent else None
    tree = trees.with_files(git, old_tree, files)
    if tree == old_tree:
        return None
    commit = draft_of_tree(git, tree, [parent] if parent else [], message, when)

    entries = staging.entries_after(git, list(contents), parent, commit)
    if is_user_committing(git):  # asked last, to leave theirs the least time in which to start unseen
        raise GitError(USER_COMMIT.advice)
    staging.set_entries(git, entries)
    staging.stage_files(git, paths)
    move_head(git, parent, commit, message.partition("\n")[0])

    if commit < "04":  # one time in 64; git's own commit asks every time
        git.objects.let_go()
        git.run("gc", "--auto", "--quiet", check=False)
    return commit


def refuse_if_blocked(git: Git) -> None:
    wait_for_index(git)
    obstacle = git.obstacle()
    if obstacle is None:
        return
    if is_user_committing(git):
        raise GitError(USER_COMMIT.advice)
    raise GitError(obstacle.advice)


def is_plain(file: Path) -> bool:
    """Whether it is neither a link to something outside nor offloaded, as it may have become since we wrote it."""
    return os.path.realpath(file) == str(file) and not is_offloaded(file)


def _stored(git: Git, paths: list[str], contents: Mapping[str, bytes | None]) -> dict[str, Entry | None]:
    """Each file as git now holds it, or None for one that is deleted."""
    present = [path for path in paths if (git.root / path).is_file()]
    blobs = git.hash_files(present, "-w")
    blobs |= filters.store_as(git, {path: data for path, data in contents.items() if data is not None})
    files: dict[str, Entry | None] = dict.fromkeys([*paths, *contents])
    for path, blob in blobs.items():
        files[path] = Entry(trees.SAME_MODE, blob)
    return files
