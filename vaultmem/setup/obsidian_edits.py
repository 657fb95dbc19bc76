"""Gathers edits to Obsidian's files in a vault, for the writer to apply together."""

import json
from typing import Any, TypeVar

import webencodings

from vaultmem.errors import VaultError
from vaultmem.git.writer import Writer
from vaultmem.notes.files import FileWrite

T = TypeVar("T", list[Any], dict[str, Any], str)


class Edits:
    """Each method reads the files as they are on disk, so a file is edited only once."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.changes: list[FileWrite] = []

    def text(self, path: str) -> str | None:
        """A file's text, or None if there is no such file."""
        data = self._writer.read(path)
        if data is None:
            return None
        text, _ = webencodings.decode(data, "utf-8")
        return str(text).replace("\r\n", "\n")

    def write(self, path: str, text: str) -> None:
        if text != self.text(path):
            self.changes.append(FileWrite(path, self._writer.read(path), text.encode()))

    def delete(self, path: str) -> None:
        data = self._writer.read(path)
        if data is not None:
            self.changes.append(FileWrite(path, data, None))

    def document(self, path: str, shape: type[T]) -> T:
        """All of a JSON file. One that is missing or blank is empty."""
        text = (self.text(path) or "").strip()
        if not text:
            return shape()
        try:
            document = json.loads(text)
        except (ValueError, RecursionError):
            raise _unexpected(path) from None
        if not isinstance(document, shape):
            raise _unexpected(path)
        return document

    def setting(self, path: str, key: str, shape: type[T]) -> T:
        """One key of a JSON file. One that is missing is empty."""
        value = self.document(path, dict).get(key) or shape()
        if not isinstance(value, shape):
            raise _unexpected(path)
        return value

    def set_document(self, path: str, document: T) -> None:
        if document != self.document(path, type(document)):
            self.write(path, json.dumps(document, indent=2, ensure_ascii=False))

    def set_setting(self, path: str, key: str, value: T) -> None:
        if value != self.setting(path, key, type(value)):
            self.set_document(path, self.document(path, dict) | {key: value})


def _unexpected(path: str) -> VaultError:
    return VaultError(f"{path} is not the JSON that is expected, so nothing was changed. Mend or delete it.")
