"""Which embedding model this machine uses, and the one download that gets it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from vaultmem.errors import warn
from vaultmem.locks import locked
from vaultmem.models.static.model import Model
from vaultmem.settings import DEFAULT_MODELS, user_folder
from vaultmem.text.words import digest

RETRY_SECONDS = 24 * 3600
_FORMAT = 4

_loaded: dict[Path, Model] = {}


def find_model(names: list[str], *, download: bool, retry: bool = False) -> Model | None:
    """The first of the hub ids or folders that can be had.

    One that failed is tried again after a day, if the machine has no model or on `retry`; and at once if both hold.
    """
    folders = [_folder_for(name) for name in names]
    has_none = not any(folder.is_dir() for folder in folders)
    failed = False
    for name, folder in zip(names, folders, strict=True):
        if model := _load(folder):
            return model
        marker = folder.with_suffix(".unavailable")
        is_old = marker.exists() and time.time() - marker.stat().st_mtime > RETRY_SECONDS
        is_due = not marker.exists() or ((has_none or retry) if is_old else (has_none and retry))
        if is_due and (download or _source(name)):
            if model := _fetch(name, folder, marker):
                return model
            failed = True
    if failed:
        warn("There is no embedding model, so recall runs on keywords. `vaultmem index` tries the download again.")
    return None


def _source(name: str) -> Path | None:
    """The folder that a name means, or None for a hub id. No folder in a cloned vault can pose as a default model."""
    folder = Path(os.path.expanduser(name))
    is_folder = folder.is_absolute() or name.startswith(".") or (name not in DEFAULT_MODELS and folder.is_dir())
    return folder if is_folder else None


def _folder_for(name: str) -> Path:
    """A model in a folder gets a new place whenever its files change."""
    files = sorted(source.glob("*.*")) if (source := _source(name)) else []
    version = [(os.path.abspath(file), file.stat().st_size, file.stat().st_ctime_ns) for file in files if file.exists()]
    return user_folder("cache") / "models" / f"{digest(repr((_FORMAT, name, version))):016x}"


def _load(folder: Path) -> Model | None:
    try:
        if folder not in _loaded:
            _loaded[folder] = Model(folder)
    except (OSError, ValueError, KeyError, EOFError, AttributeError):
        return None
    return _loaded[folder]


def _fetch(name: str, folder: Path, marker: Path) -> Model | None:
    from vaultmem.models.static.preparing import prepare

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.parent / "lock"):
            if not _load(folder):
                prepare(name, _source(name), folder)
            marker.unlink(missing_ok=True)
    except Exception as error:  # the hub, the disk and three libraries fail in many ways, and search works without them
        is_refused = type(error).__module__.startswith(("huggingface_hub", "http"))
        cause = "the hub cannot be reached, or does not offer it" if is_refused else str(error).partition("\n")[0]
        warn(f"The model {name} is passed over: {cause}.")
        with suppress(OSError):
            marker.touch()
    return _load(folder)
