"""Moving refs. Each moves only if it still stands where it was last seen."""

from typing import TYPE_CHECKING

from vaultmem.git.git_locks import run_locking
from vaultmem.git.runner import Git, one_per_line

if TYPE_CHECKING:
    from vaultmem.git.refs import Refs


def move_head(git: Git, old: str | None, new: str, reason: str) -> None:
    """`reason` is the line for the reflog."""
    run_locking(git, "update-ref", "-m", reason, "HEAD", new, old or "")


def move_all(git: Git, refs: "Refs", targets: dict[str, str]) -> None:
    """The stashes are only parked, since their list is a reflog. A purge puts them back."""
    parking = []
    moves = []
    for name, id in targets.items():
        if refs.is_stash(name):
            parking.append(f"update {name} {id}")
        elif id != refs.targets[name]:
            moves.append(f"update {name} {id} {refs.targets[name]}")
    for lines in (parking, moves):
        if lines:
            run_locking(git, "update-ref", "--stdin", stdin=one_per_line(lines))
    if parking:
        run_locking(git, "update-ref", "-d", "refs/stash")
