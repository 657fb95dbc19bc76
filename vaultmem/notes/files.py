"""A change to a file of the vault, as the rules plan it and the writer applies it."""

from typing import NamedTuple

from vaultmem.errors import VaultError

SHORT_FOLDER = "memory/short"  # what is written here is never committed


class FileWrite(NamedTuple):
    """`before` is None for a new file, and `after` for a deleted one."""

    path: str
    before: bytes | None
    after: bytes | None


class Overtaken(VaultError):
    """Somebody changed a file between our reading it and our writing it."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed by another program just now, and is left as it is. Try again.")
