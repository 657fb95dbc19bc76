"""Making vaultmem git's merge driver for the notes of one clone."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

from vaultmem.errors import VaultError
from vaultmem.git.runner import Git
from vaultmem.notes.paths import replace_file

_SETTING = "merge.vaultmem.driver"
_MODULE = "vaultmem.sync.merging"
_FIRST_RELEASES_MODULE = b"-m vaultmem.memory.devices.merging "
_ATTRIBUTE = b"*.md merge=vaultmem\n"


def install_driver(git: Git) -> None:
    """Without its fallback, a removed vaultmem would leave a conflict that shows only one side."""
    from vaultmem.git import config

    if not git.is_own:
        return
    python = shlex.quote(sys.executable).replace("%", "%%")
    command = f"{python} -P -m {_MODULE} %O %A %B %P 2>/dev/null || git merge-file %A %O %B"
    with suppress(VaultError, OSError):  # git then merges as it always did
        if config.get(git, _SETTING) != command:
            config.put(git, _SETTING, command)
        file = git.folder / "info/attributes"
        lines = file.read_bytes() if file.exists() else b""
        if _ATTRIBUTE not in lines:
            file.parent.mkdir(exist_ok=True)
            replace_file(file, _ATTRIBUTE, lines)


def renew_driver(root: Path) -> None:
    """Replace the command that the first release set up, whose module is gone. It costs one read of a small file."""
    with suppress(OSError):
        if _FIRST_RELEASES_MODULE in (root / ".git/config").read_bytes():
            install_driver(Git(root))
