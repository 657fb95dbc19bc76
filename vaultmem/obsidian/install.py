"""`connect obsidian`: hands the files that ship in this folder to the set-up, and says what it did."""

from importlib.resources import files
from pathlib import Path
from string import Template

from vaultmem import Vault, __version__
from vaultmem.setup.obsidian import Shipped, install, uninstall


def connect(vault_path: Path, remove: bool) -> list[str]:
    """Gives the lines to print."""
    vault = Vault(vault_path, download=False)
    if remove:
        outcome = uninstall(vault.store, _shipped())
        if_unchanged = "Obsidian is not connected."
        advice = "Restart Obsidian."
    else:
        outcome = install(vault.store, _shipped())
        if_unchanged = "Obsidian is already connected."
        advice = "Restart Obsidian, and turn on community plugins in its settings if they are off."
    if not outcome.changes:
        return [*outcome.notices, if_unchanged]
    lines = [f"{verb} {path}" for verb, path in outcome.changes]
    return [*lines, *outcome.notices, advice]


def _shipped() -> Shipped:
    plugin = {
        "main.js": _text("plugin/main.js"),
        "styles.css": _text("plugin/styles.css"),
        "manifest.json": Template(_text("plugin/manifest.json")).substitute(version=__version__),
    }
    return Shipped(plugin, dashboard=_text("files/Memories.base"), template=_text("files/Memory.md"))


def _text(path: str) -> str:
    return files("vaultmem.obsidian").joinpath(path).read_text("utf-8")
