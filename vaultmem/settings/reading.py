"""Reads a settings file into its dataclass, and names any mistake in it."""

import tomllib
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import webencodings

from vaultmem.errors import VaultError, nearest

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

FORMAT = 1
_LARGEST_NUMBER = 100_000
_EXPECTED = {
    bool: "true or false",
    int: f"a whole number from 1 to {_LARGEST_NUMBER}",
    str: "text",
    list: "a list of texts",
    dict: "a table of texts",
}

T = TypeVar("T", bound="DataclassInstance")


def read_settings(shape: type[T], file: Path) -> T:
    """The settings in a file. A mistake raises, since the defaults would show what a misspelt `private` should hide."""
    typed = _parse(file)
    if isinstance(typed.get("format"), int) and typed["format"] > FORMAT:
        raise VaultError(f"This vault has format {typed['format']}, which is newer than this vaultmem. Upgrade it.")
    settings = shape()
    names = [each.name for each in fields(shape)]
    for key, value in typed.items():
        name = key.lower().replace("-", "_")
        if name not in names:
            raise VaultError(f"{file} has an unknown setting {key!r}. {nearest(name, names)}")
        expected = type(getattr(settings, name))
        if expected is list and isinstance(value, str):
            value = [value]
        if not _fits(value, expected):
            raise VaultError(f"In {file}, {key} must be {_EXPECTED[expected]}.")
        if "\ufffd" in str(value):
            raise VaultError(f"In {file}, {key} is not valid UTF-8. Save the file as UTF-8.")
        setattr(settings, name, value)
    return settings


def text_of(file: Path) -> str:
    """A file's text, or "" if there is none."""
    return _decoded(file.read_bytes()) if file.is_file() else ""


def is_blank(data: bytes) -> bool:
    """Whether a settings file holds nothing but comments."""
    lines = _decoded(data).replace("\0", "").splitlines()
    return not any(line.partition("#")[0].strip() for line in lines)


def _decoded(data: bytes) -> str:
    text, _ = webencodings.decode(data, "utf-8")
    return str(text)


def _parse(file: Path) -> dict[str, Any]:
    try:
        text = text_of(file).strip("\0").replace("\xa0", " ")
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise VaultError(f"{file} is not valid TOML: {error}. Mend that line.") from error
    except OSError as error:
        raise VaultError(f"{file} cannot be read ({error.strerror}). Check its permissions.") from error


def _fits(value: Any, expected: type) -> bool:
    if type(value) is not expected:
        return False
    if isinstance(value, list):
        return all(isinstance(item, str) for item in value)
    if isinstance(value, dict):
        return all(isinstance(item, str) for item in value.values())
    if type(value) is int:
        return 0 < value <= _LARGEST_NUMBER
    return True
