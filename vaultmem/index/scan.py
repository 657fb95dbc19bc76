"""Which notes the vault holds right now, each with a stamp that changes whenever the file does."""

import os
import stat
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from vaultmem.settings import Patterns

ENDINGS = (".md", ".ipynb")
_OPENS_FOLDERS = os.scandir in os.supports_fd


class Scan(NamedTuple):
    stamps: dict[str, int]
    folders: list[str]
    skipped: list[str]  # one sentence for each thing that looks like a note and was left out
    unlisted: list[str]  # the folders and notes that could not be looked at just now, and may well still be there


def scan(root: Path, excluded: Patterns) -> Scan:
    found = Scan({}, [""], [], [])
    for folder in found.folders:
        try:
            # Through an open folder, each stat resolves one name instead of a whole path.
            handle = os.open(f"{root}/{folder}", os.O_RDONLY) if _OPENS_FOLDERS else f"{root}/{folder}"
            try:
                _scan_folder(root, folder, handle, excluded, found)
            finally:
                if isinstance(handle, int):
                    os.close(handle)
        except FileNotFoundError:
            continue
        except OSError as error:
            found.skipped.append(f"{folder or root} cannot be read ({error.strerror}).")
            found.unlisted.append(folder)
    return found


def is_note_path(path: str, excluded: Patterns) -> bool:
    return path.lower().endswith(ENDINGS) and "/." not in f"/{path}" and not excluded.match(path)


def stamp_of(root: Path, path: str, excluded: Patterns) -> int | None:
    """What a scan would say of one path: its stamp, or None if it is no note. Raises OSError if it cannot tell."""
    if not is_note_path(path, excluded):
        return None
    try:
        status = os.lstat(root / path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _stamp(path, status) if stat.S_ISREG(status.st_mode) else None


def _scan_folder(root: Path, folder: str, handle: int | str, excluded: Patterns, found: Scan) -> None:
    stamps, has_exclusions = found.stamps, bool(excluded)
    with os.scandir(handle) as entries:
        for entry in entries:
            name = entry.name
            path = folder + name
            if name[0] == "." or (has_exclusions and excluded.match(path)):
                continue
            if entry.is_file(follow_symlinks=False):
                if name.lower().endswith(ENDINGS):
                    try:
                        stamps[path] = _stamp(path, entry.stat(follow_symlinks=False))
                    except FileNotFoundError:
                        continue
                    except OSError as error:
                        found.skipped.append(f"{path} cannot be read ({error.strerror}).")
                        found.unlisted.append(path)
            elif entry.is_dir(follow_symlinks=False):
                if name != "node_modules":
                    found.folders.append(f"{path}/")
            elif entry.is_symlink() and not Path(os.path.realpath(root / path)).is_relative_to(root):
                found.skipped.append(f"{path} is a link that leads out of the vault, and is not followed.")


def _stamp(path: str, status: os.stat_result) -> int:
    # Unlike that of a string, the hash of numbers is the same in every process.
    name = crc32(path.encode("utf-8", "surrogatepass"))
    return hash((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
