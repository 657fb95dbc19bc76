"""A vault whose settings are gone may have had private folders, so it must not go on with the defaults."""

import os
import re
from contextlib import suppress
from pathlib import Path

from vaultmem.errors import VaultError
from vaultmem.memory.model import ARCHIVE, FOLDER
from vaultmem.memory.names import OUR_ID
from vaultmem.notes.files import SHORT_FOLDER
from vaultmem.notes.paths import own_folder
from vaultmem.settings import CONFIG, is_blank

LOST = f"This vault's settings ({CONFIG}) are missing or empty, so it is not known which folders are private."
_WITNESS = ".vaultmem/local/hides"


class SettingsLost(VaultError):
    def __init__(self) -> None:
        super().__init__(
            f"{LOST} Copy that file from another device, or run `vaultmem init --new-settings` and fill in `private`."
        )


def are_lost(root: Path) -> bool:
    """False for a plain folder, which never had any."""
    if os.path.isfile(root / CONFIG):
        try:
            return is_blank((root / CONFIG).read_bytes())
        except OSError:
            return False  # loading them stops with the cause
    if os.path.exists(root / ".vaultmem/.gitattributes") or os.path.exists(root / _WITNESS):
        return True
    is_short_folder_ignored = f"/{SHORT_FOLDER}/".encode() in _start_of(root / ".gitignore").split()
    return is_short_folder_ignored or _has_memories_from_elsewhere(root)


def witness(root: Path) -> None:
    """Note on this machine that the settings hide something."""
    if not os.path.lexists(root / _WITNESS):
        with suppress(OSError, VaultError):  # a vault that can only be read
            (own_folder(root, "local") / "hides").touch()


def _has_memories_from_elsewhere(root: Path) -> bool:
    """A folder that was written to without `init` has memories too, but none that is older than its lock."""
    try:
        first_write = os.lstat(root / ".vaultmem/local/lock").st_mtime_ns
    except OSError:
        first_write = None
    for folder in (FOLDER, ARCHIVE, SHORT_FOLDER):
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                if _is_our_memory(entry, older_than=first_write):
                    return True
    return False


def _is_our_memory(file: os.DirEntry[str], older_than: int | None) -> bool:
    """Whether its name ends in an id of ours that its properties have too."""
    named = re.fullmatch(rf"(?:.*-)?(?P<id>{OUR_ID})\.md", file.name)
    if not named:
        return False
    if older_than and file.stat().st_mtime_ns >= older_than:
        return False
    id_line = rf"""(?m)^id: ["']?{named["id"]}\b"""
    return bool(re.search(id_line.encode(), _start_of(Path(file.path))))


def _start_of(file: Path) -> bytes:
    if file.is_symlink() or not file.is_file():
        return b""
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(100_000)
    return b""
