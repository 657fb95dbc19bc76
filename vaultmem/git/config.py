"""Git's settings, as they hold for one repository."""

from vaultmem.git.git_locks import run_locking
from vaultmem.git.runner import Git


def get(git: Git, name: str) -> str | None:
    return git.text("config", name, check=False) or None


def number(git: Git, name: str) -> int | None:
    """The value of a setting that may be written as "2g"."""
    value = git.text("config", "--type=int", name, check=False)
    return int(value) if value else None


def is_on(git: Git, name: str) -> bool:
    return git.text("config", "--type=bool", name, check=False) == "true"


def everything(git: Git) -> dict[str, str]:
    """The last value of each setting. Git gives the first and last part of a name in lower case."""
    pairs = (item.partition("\n") for item in git.items("config", "-z", "--list"))
    return {name: value for name, _, value in pairs}


def put(git: Git, name: str, value: str) -> None:
    """In the repository's own file."""
    run_locking(git, "config", "--", name, value)
