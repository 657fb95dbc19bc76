"""Making a commit that no ref reaches yet. That changes nothing in the vault, so it needs no lock."""

from collections.abc import Mapping
from datetime import datetime

from vaultmem.git import config, trees
from vaultmem.git.diffs import Entry
from vaultmem.git.failures import GitError, UnknownAuthor
from vaultmem.git.runner import Git

SIGNING_SECONDS = 30


def draft(git: Git, parents: list[str], files: Mapping[str, Entry | None], message: str, when: datetime) -> str:
    """A commit that has the files of its first parent, with these replaced or removed."""
    tree = trees.with_files(git, trees.tree_of(git, parents[0]), files)
    return draft_of_tree(git, tree, parents, message, when)


def draft_of_tree(git: Git, tree: str | None, parents: list[str], message: str, when: datetime) -> str:
    """None stands for the empty tree. The commit is signed if the user's are."""
    arguments = ["commit-tree", *(f"-p{parent}" for parent in parents)]
    signs = config.is_on(git, "commit.gpgSign")
    if signs:
        arguments.append("-S")
    arguments.append(tree or git.empty_tree())
    date = f"@{int(when.timestamp())} {when:%z}"
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    try:
        commit = git.run(*arguments, stdin=message.encode(), env=dates, timeout=SIGNING_SECONDS)
    except UnknownAuthor:
        raise
    except GitError as error:
        if signs:
            raise GitError("git cannot sign; set up a signing key, or turn commit.gpgSign off") from error
        raise
    return commit.decode().strip()
