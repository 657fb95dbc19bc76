"""The vault's tracked settings, and the ones that belong to this machine."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from fnmatch import translate
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import webencodings

from vaultmem.errors import VaultError, nearest, warn
from vaultmem.notes.exclusions import read_exclusions
from vaultmem.notes.links import readable
from vaultmem.notes.paths import inside, replace_file
from vaultmem.text.words import fold

FORMAT = 1
CONFIG = ".vaultmem/config.toml"
DEFAULT_MODELS = ["minishlab/potion-base-8M", "sentence-transformers/all-MiniLM-L6-v2"]
_SO_CLOSED = "so agents get no notes, since Obsidian may exclude any of them"

T = TypeVar("T", "Settings", "Machine")


@dataclass
class Settings:
    """.vaultmem/config.toml. It travels with the vault, so it can name no command and no outside path."""

    format: int = FORMAT
    exclude: list[str] = field(default_factory=list)
    private: list[str] = field(default_factory=list)
    short_hours: int = 24
    short_limit: int = 50
    medium_days: int = 30
    stale_days: int = 365
    promote_days: int = 3
    keep_transcripts: bool = False

    @cached_property
    def doubts(self) -> list[str]:
        """Why it is not known what Obsidian excludes, each with its fix. `load` fills it."""
        return []

    @classmethod
    def load(cls, root: Path) -> "Settings":
        settings = _read(cls, inside(root, CONFIG))
        settings._add_obsidians(root)
        for doubt in settings.doubts:
            warn(doubt)
        return settings

    def _add_obsidians(self, root: Path) -> None:
        found = read_exclusions(root)
        self.exclude += found.template_folders
        for path in found.unreadable:
            self.doubts.append(f"{path} cannot be read, {_SO_CLOSED}. Make it a plain file of JSON, or delete it.")
        for text, path in found.filters.items():
            if not re.fullmatch(r"/.+/", text):
                self.exclude.append(text if "*" in text else Prefix(text))
                continue
            try:
                _regex(text)
                self.exclude.append(f"/({text[1:-1]})/")  # there, even /draft/ is a regex
            except VaultError as error:
                self.doubts.append(f"{path} has a filter that cannot be used, {_SO_CLOSED}. {error}")


@dataclass
class Machine:
    """config.toml in the user's own settings folder."""

    vault: str = ""
    models: list[str] = field(default_factory=DEFAULT_MODELS.copy)
    repositories: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Machine":
        machine = _read(cls, user_folder("config") / "config.toml")
        if named := os.environ.get("VAULTMEM_MODEL"):
            machine.models = [] if named.lower() == "none" else named.split(",")
        return machine

    @staticmethod
    def save(**values: object) -> None:
        """Set some of the settings, and keep the others and the user's comments."""
        import tomlkit

        file = (user_folder("config") / "config.toml").resolve()
        _read(Machine, file)  # names any mistake in it
        document = tomlkit.parse(_text(file))
        document.update(values)
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, tomlkit.dumps(document).encode())


def find_vault(named: str | None = None) -> Path:
    """The one named, else VAULTMEM_VAULT, else the nearest folder upward that is one, else the user's default."""
    if named := named or os.environ.get("VAULTMEM_VAULT"):
        return Path(named).expanduser()
    here = Path.cwd()
    if found := _nearest_with(CONFIG, here) or _nearest_with(".vaultmem", here) or Machine.load().vault:
        return Path(found).expanduser()
    raise VaultError("No vault was found. Name one with --vault DIR, or make one with `vaultmem init DIR`.")


def refuse_part_of_vault(root: Path) -> None:
    """Opened on its own, a vault's folder would lose the settings that make it private."""
    if (whole := _nearest_with(CONFIG, root)) and whole != root:
        part = root.relative_to(whole).as_posix()
        raise VaultError(f"{root} is a folder of the vault {whole}. Open that, and search with --folder {part!r}.")


def _nearest_with(path: str, start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if os.path.exists(folder / path)), None)


def user_folder(kind: str) -> Path:
    """Our folder for "config" or "cache". Like git and Hugging Face, we use the XDG places on every system."""
    return Path(os.environ.get(f"XDG_{kind.upper()}_HOME") or Path.home() / f".{kind}") / "vaultmem"


def is_blank(data: bytes) -> bool:
    """Whether a settings file holds nothing but comments."""
    lines = webencodings.decode(data, "utf-8")[0].replace("\0", "").splitlines()
    return not any(line.partition("#")[0].strip() for line in lines)


class Prefix(str):
    """A pattern as in Obsidian's excluded files: it matches every path that starts with it."""


class Patterns:
    """Folders, files and globs from the top of the vault, in any letter case. `/.../` is a regex, as in Obsidian."""

    def __init__(self, typed: Iterable[str]) -> None:
        typed = [text for text in typed if text.strip("/. ")]
        prefixes = [text.replace("\\", "/").removeprefix("./") for text in typed if isinstance(text, Prefix)]
        self._prefixes = tuple(fold(prefix.lstrip("/")) for prefix in prefixes)
        texts = [unicodedata.normalize("NFC", text.strip()) for text in typed if not isinstance(text, Prefix)]
        self._globs = [_glob(text) for text in texts]
        self._regexes = [_regex(text) for text in texts if _is_regex(text)]

    def __bool__(self) -> bool:
        return bool(self._globs or self._prefixes)

    def match(self, path: str) -> bool:
        path = unicodedata.normalize("NFC", readable(path))
        if self._prefixes and f"{fold(path)}/".startswith(self._prefixes):
            return True
        return any(glob.match(fold(path)) for glob in self._globs) or any(search(path) for search in self._regexes)


def _glob(text: str) -> re.Pattern[str]:
    path = fold(text.replace("\\", "/").removeprefix("./").strip("/"))
    globs = [translate(glob + below) for glob in {path, path.replace("**/", "")} for below in ("", "/*")]
    return re.compile("|".join([rf"{re.escape(path)}(?:/|$|\.md$)", *globs]))


def _is_regex(text: str) -> bool:
    return bool(re.fullmatch(r"/.+/", text) and re.search(r"[\\^$.*+?(\[|]", text))


def _regex(text: str) -> Callable[[str], object]:
    """RE2 never backtracks, so a pattern that came with a clone cannot make us hang."""
    import re2  # type: ignore[import-untyped, unused-ignore]

    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    try:
        search: Callable[[str], object] = re2.compile(text[1:-1], options).search
    except (re2.error, UnicodeError) as error:
        raise VaultError(
            f"The pattern {text[:80]} is not a regular expression that RE2 reads. "
            "Write it without look-arounds and back-references, or as a folder without the slashes."
        ) from error
    return search


def _read(shape: type[T], file: Path) -> T:
    """A mistake stops everything, since going on with defaults would show what a misspelt `private` should hide."""
    try:
        typed = tomllib.loads(_text(file).strip("\0").replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise VaultError(f"{file} is not valid TOML: {error}. Mend that line.") from error
    except OSError as error:
        raise VaultError(f"{file} cannot be read ({error.strerror}). Check its permissions.") from error
    if isinstance(typed.get("format"), int) and typed["format"] > FORMAT:
        raise VaultError(f"This vault has format {typed['format']}, which is newer than this vaultmem. Upgrade it.")
    settings, names = shape(), [each.name for each in fields(shape)]
    for key, value in typed.items():
        name = key.lower().replace("-", "_")
        if name not in names:
            raise VaultError(f"{file} has an unknown setting {key!r}. {nearest(name, names)}")
        default = getattr(settings, name)
        value = [value] if isinstance(default, list) and isinstance(value, str) else value
        if not _fits(value, default):
            kinds = {
                bool: "true or false",
                int: "a whole number from 1 to 100000",
                str: "text",
                list: "a list of texts",
            }
            raise VaultError(f"In {file}, {key} must be {kinds.get(type(default), 'a table of texts')}.")
        if "\ufffd" in str(value):
            raise VaultError(f"In {file}, {key} is not valid UTF-8. Save the file as UTF-8.")
        setattr(settings, name, value)
    return settings


def _fits(value: Any, default: object) -> bool:
    if type(value) is not type(default):
        return False
    if isinstance(value, list | dict):
        return all(isinstance(item, str) for item in (value.values() if isinstance(value, dict) else value))
    return type(value) is not int or 0 < value <= 100_000


def _text(file: Path) -> str:
    return str(webencodings.decode(file.read_bytes(), "utf-8")[0]) if file.is_file() else ""
