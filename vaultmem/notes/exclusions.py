"""What Obsidian's own settings leave out: its excluded files, and the folders of templates."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import webencodings

from vaultmem.errors import VaultError, warn
from vaultmem.notes.paths import inside

_APP = "app.json"
_TEMPLATE_FOLDERS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}
_NOT_OBSIDIANS = (".git", ".vaultmem", ".trash")


class Exclusions(NamedTuple):
    filters: dict[str, str]  # each entry of "Excluded files", with the file that has it
    template_folders: list[str]
    unreadable: list[str]  # files that may hold more filters


def hidden_names(root: Path) -> list[str]:
    """The names that may be Obsidian's settings folders: any that starts with a dot, and one for each device."""
    return sorted(name for name in os.listdir(root) if name[0] == "." and name not in _NOT_OBSIDIANS)


def settings_files(folders: list[str]) -> list[str]:
    """The files in these folders that may leave notes out."""
    return [f"{folder}/{name}" for folder in folders for name in (_APP, *_TEMPLATE_FOLDERS)]


def read_exclusions(root: Path) -> Exclusions:
    """What all of the vault's settings folders leave out."""
    found = Exclusions({}, [], [])
    for path in settings_files(hidden_names(root)):
        name = path.partition("/")[2]
        try:
            values = _texts(root, path, _TEMPLATE_FOLDERS.get(name, "userIgnoreFilters"))
        except (OSError, ValueError, AttributeError, RecursionError, VaultError):
            if name == _APP:
                found.unreadable.append(path)
            else:
                warn(f"{path} cannot be read, so its templates are searched. Mend or delete it.")
            continue
        if name == _APP:
            found.filters.update(dict.fromkeys(values, path))
        else:
            found.template_folders.extend(values)
    return found


def _texts(root: Path, path: str, key: str) -> list[str]:
    """The texts that a JSON file has under a key, or none if there is no such file."""
    try:
        os.stat(root / path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    file = inside(root, path)
    if not file.is_file():
        raise ValueError("it is no file")
    text, _ = webencodings.decode(file.read_bytes(), "utf-8")
    value = json.loads(text).get(key)
    values = value if isinstance(value, list) else [value]
    return [each.strip() for each in values if isinstance(each, str) and each.strip()]
