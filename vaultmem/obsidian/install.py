"""Puts the plugin, the dashboard and the template into a vault, and takes them out again."""

import json
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, TypeVar

import webencodings

from vaultmem import Vault, __version__
from vaultmem.errors import VaultError
from vaultmem.git.writer import Writer
from vaultmem.notes.exclusions import hidden_names
from vaultmem.notes.files import FileWrite
from vaultmem.notes.paths import inside, replace_file
from vaultmem.settings import Settings, user_folder
from vaultmem.setup.setup import restore_settings
from vaultmem.text.words import digest

_USUAL_FOLDER = ".obsidian"
PLUGIN = f"{_USUAL_FOLDER}/plugins/vaultmem"
DASHBOARD = "memory/Memories.base"
RECORD = ".vaultmem/local/obsidian.json"  # digests of what we wrote, to tell an older version from an edited one
# A name has one type across a vault, so names that other notes often use, such as `created`, are left to Obsidian.
TYPES = {
    **dict.fromkeys(("layer", "why", "superseded_by"), "text"),
    **dict.fromkeys(("about", "disputed_by"), "multitext"),
    **dict.fromkeys(("valid_from", "valid_until", "expires"), "date"),
    **dict.fromkeys(("pinned", "private", "proposed"), "checkbox"),
    "confirmed": "datetime",
}

T = TypeVar("T", list[Any], dict[str, Any], str)


def connect(vault_path: Path, remove: bool) -> list[str]:
    """Gives the lines to print. Nothing is committed, and nothing is written unless all of it can be."""
    store = Vault(vault_path, download=False).store
    writer, edits = store.writer, _Edits(store.writer)
    notices = [] if remove else restore_settings(store)
    try:
        notices += _plan(edits, remove)
        writer.apply(edits.changes, "connect", [], commits=False)
        if remove:
            with suppress(OSError):  # it is gone already, or holds a file of the user's
                inside(writer.root, edits.plugin).rmdir()
        else:
            # A clone can carry any file in the vault, so the program to start is named outside it.
            user_folder("config").mkdir(parents=True, exist_ok=True)
            replace_file(user_folder("config") / "obsidian.json", json.dumps({"python": sys.executable}).encode())
    except OSError as error:
        raise VaultError(f"{error.filename} cannot be used ({error.strerror}). Check it, and try again.") from error
    changes = [change for change in edits.changes if change.path != RECORD]
    lines = [f"{'Removed' if after is None else 'Wrote'} {path}" for path, _, after in changes]
    if not changes:
        return [*notices, f"Obsidian is {'not' if remove else 'already'} connected."]
    advice = "" if remove else ", and turn on community plugins in its settings if they are off"
    return [*lines, *notices, f"Restart Obsidian{advice}."]


class _Edits:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.changes: list[FileWrite] = []
        self.folder = _settings_folder(writer.root)
        self.plugin = PLUGIN.replace(_USUAL_FOLDER, self.folder)

    def text(self, path: str) -> str | None:
        data = self.writer.read(path)
        return None if data is None else str(webencodings.decode(data, "utf-8")[0]).replace("\r\n", "\n")

    def write(self, path: str, text: str | None) -> None:
        if text != self.text(path):
            self.changes.append(FileWrite(path, self.writer.read(path), None if text is None else text.encode()))

    def setting(self, path: str, key: str | None, empty: T) -> T:
        """One key of a JSON file, or with no key all of it."""
        with suppress(ValueError, AttributeError, RecursionError):
            document = json.loads((self.text(path) or "").strip() or json.dumps({} if key else empty))
            value = (document.get(key) or empty) if key else document
            if isinstance(value, type(empty)):
                return value
        raise VaultError(f"{path} is not the JSON that is expected, so nothing was changed. Mend or delete it.")

    def set(self, path: str, key: str | None, value: T) -> None:
        if value != self.setting(path, key, type(value)()):
            document = self.setting(path, None, {}) | {key: value} if key else value
            self.write(path, json.dumps(document, indent=2, ensure_ascii=False))

    def set_member(self, path: str, key: str | None, item: str, is_member: bool) -> None:
        items = self.setting(path, key, [])
        if is_member != (item in items):
            self.set(path, key, [*items, item] if is_member else [each for each in items if each != item])


def _plan(edits: _Edits, remove: bool) -> list[str]:
    folder = _templates_folder(edits)
    template = f"{folder.strip('/')}/Memory.md".lstrip("/")
    if not remove:
        edits.set(f"{edits.folder}/templates.json", "folder", folder)
        edits.set(
            f"{edits.folder}/types.json", "types", TYPES | edits.setting(f"{edits.folder}/types.json", "types", {})
        )
    edits.set_member(f"{edits.folder}/community-plugins.json", None, "vaultmem", not remove)
    # The plugin must match this machine's vaultmem, so git does not carry it.
    plugin = {".gitignore": "*\n", **{name: _shipped(f"plugin/{name}") for name in ("main.js", "styles.css")}}
    plugin["manifest.json"] = Template(_shipped("plugin/manifest.json")).substitute(version=__version__)
    for name, text in plugin.items():
        edits.write(f"{edits.plugin}/{name}", None if remove else text)

    dashboard = Template(_shipped("files/Memories.base")).substitute(
        vars(Settings.load(edits.writer.root)),
        templates=json.dumps(f"{folder.strip('/')}/" if "/" in template else template, ensure_ascii=False),
    )
    wanted, written = {DASHBOARD: dashboard, template: _shipped("files/Memory.md")}, edits.setting(RECORD, None, {})
    edited = [
        path
        for path, text in wanted.items()
        if (found := edits.text(path)) not in (None, text) and digest(found or "") != written.get(path)
    ]
    # The template has a layer. Excluded by name, it stays no memory even if another templates folder is chosen.
    if not (remove and template in edited):
        edits.set_member(f"{edits.folder}/app.json", "userIgnoreFilters", template, not remove)
    ours = {path: text for path, text in wanted.items() if path not in edited}
    for path, text in ours.items():
        edits.write(path, None if remove else text)
    edits.write(RECORD, None if remove else json.dumps({path: digest(text) for path, text in ours.items()}))
    return [f"Kept your own {path}" for path in edited]


def _settings_folder(root: Path) -> str:
    """The usual one, unless the vault has only one of another name."""
    found = [name for name in hidden_names(root) if (root / name / "app.json").exists()]
    others = [name for name in found if "obsidian" in name.lower() or (root / name / "core-plugins.json").exists()]
    return others[0] if others and _USUAL_FOLDER not in found else _USUAL_FOLDER


def _templates_folder(edits: _Edits) -> str:
    """What lies in the templates folder is never recalled, so a folder of the user's is never made into it."""
    if chosen := edits.setting(f"{edits.folder}/templates.json", "folder", ""):
        return chosen
    is_taken = any(entry.name.lower() == "templates" for entry in edits.writer.root.iterdir())
    return "Memory templates" if is_taken else "Templates"


def _shipped(path: str) -> str:
    return files("vaultmem.obsidian").joinpath(path).read_text("utf-8")
