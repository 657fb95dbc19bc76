"""Adding to git's files that are lists of lines, such as .gitignore."""

import os
from collections.abc import Iterable
from pathlib import Path

from vaultmem.notes.paths import replace_file


def add_lines(file: Path, lines: Iterable[str]) -> None:
    file.parent.mkdir(exist_ok=True)
    data = file.read_bytes() if file.is_file() else None
    replace_file(file, with_lines(data, lines))


def with_lines(data: bytes | None, lines: Iterable[str]) -> bytes:
    """A file with the lines that it lacks added at its end."""
    data = data or b""
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    present = set(map(bytes.strip, data.splitlines()))
    missing = [line + newline for line in map(os.fsencode, lines) if line not in present]
    if missing and data and not data.endswith(b"\n"):
        data += newline
    return data + b"".join(missing)
