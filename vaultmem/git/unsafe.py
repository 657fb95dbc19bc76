"""The files that no commit may bring into a vault."""

import os
from pathlib import Path

from vaultmem.errors import VaultError
from vaultmem.git.diffs import LINK, Changes, Entry
from vaultmem.notes.paths import inside

PER_MACHINE = (".vaultmem/local/", ".vaultmem/cache/")


def refuse_unsafe(changes: Changes) -> None:
    for path, (_, after) in changes.items():
        if after and not _is_safe(path, after):
            raise VaultError(f"The remote holds {path!r}, which no vault may. Remove it there, then sync again.")


def _is_safe(path: str, entry: Entry) -> bool:
    folded = f"{path.lower()}/"
    if folded.startswith(PER_MACHINE):
        return False
    if entry.mode == LINK and folded.startswith(".vaultmem/"):
        return False
    try:
        inside(Path(os.devnull), path)  # by name alone; links on the way are looked at when it is written
    except VaultError:
        return False
    return True
