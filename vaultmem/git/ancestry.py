"""Questions about which commits there are, and what leads to them."""

from collections.abc import Iterable
from typing import NamedTuple

from vaultmem.git.runner import Git, one_per_line


class LastChange(NamedTuple):
    time: int  # the author's, in seconds
    subject: str


def branch_tips(git: Git) -> list[str]:
    """Of the branches here, and of those last seen on remotes."""
    return git.text("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes").split()


def commits_named(git: Git, names: list[str]) -> list[str]:
    """The commit that each name leads to, also through a tag."""
    return git.text("rev-parse", *(f"{name}^{{commit}}" for name in names)).split()


def in_reflogs(git: Git) -> list[str]:
    """Every commit at which HEAD or a branch stands or has stood."""
    return git.text("rev-list", "--no-walk", "--reflog", "--branches").split()


def count_only_in_reflogs(git: Git, tips: Iterable[str]) -> int:
    """How many commits a reflog reaches and none of the tips does."""
    reached = one_per_line(f"^{tip}" for tip in tips)
    return int(git.text("rev-list", "--count", "--reflog", "--branches", "--stdin", stdin=reached) or 0)


def was_ever_committed(git: Git, path: str) -> bool:
    """Also in a commit that only a reflog still reaches."""
    return bool(git.text("rev-list", "-1", "--reflog", "--branches", "--", f":(literal){path}"))


def has_merges(git: Git, since: str, until: str) -> bool:
    return bool(git.text("rev-list", "-1", "--merges", f"{since}..{until}"))


def last_change(git: Git, commit: str, path: str) -> LastChange:
    """The newest commit that changed a file and is no merge. Its time is 0 if there is none."""
    line = git.text("log", "-1", "--no-merges", "--format=%at %s", commit, "--", f":(literal){path}")
    time, _, subject = line.partition(" ")
    return LastChange(int(time or 0), subject)


def stashes(git: Git) -> list[str]:
    """Newest first."""
    return git.text("rev-list", "-g", "refs/stash", "--", check=False).split()
