"""The contents of changed files, read as whole blobs."""

import webencodings

from vaultmem.git.diffs import FileChange
from vaultmem.git.runner import Git

MOST_BYTES = 20_000_000  # a larger file is not read
_MOST_BYTES_IN_ALL = 100_000_000

# By path, a file's bytes before and after. None where there is no such file.
Versions = dict[str, tuple[bytes | None, bytes | None]]


def versions(git: Git, changes: list[FileChange]) -> Versions:
    """A renamed file is also listed as gone from its old path. What does not fit in memory is left out."""
    entries = (entry for change in changes for entry in (change.before, change.after))
    blobs: dict[str, bytes] = {}
    room = _MOST_BYTES_IN_ALL
    for blob, data in git.each_blob((entry.blob for entry in entries if entry), MOST_BYTES):
        if len(data) <= room:
            blobs[blob] = data
            room -= len(data)
    moved: Versions = {}
    found: Versions = {}
    for change in changes:
        before, after = (blobs.get(entry.blob) if entry else None for entry in (change.before, change.after))
        if change.old_path != change.path:
            moved[change.old_path] = before, None
        if after is not None or not change.after:  # else it is too large, and must not pass for deleted
            found[change.path] = before, after
    return moved | found


def text_in(data: bytes | None) -> str:
    """Nothing for a binary file."""
    text = str(webencodings.decode(data or b"", "utf-8")[0])
    return "" if "\0" in text[:8000] else text
