"""The contents of changed files, read as whole blobs."""

import webencodings

from vaultmem.git.diffs import FileChange
from vaultmem.git.runner import Git

MOST_BYTES = 20_000_000  # a larger file is not read
_MOST_BYTES_IN_ALL = 100_000_000

# By path, a file's bytes before and after. None where there is no such file.
Versions = dict[str, tuple[bytes | None, bytes | None]]


def versions(git: Git, changes: list[FileChange]) -> Versions:
    """The versions of each file that fits in memory. A renamed one is also listed as gone from its old path."""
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
        before = blobs.get(change.before.blob) if change.before else None
        after = blobs.get(change.after.blob) if change.after else None
        if change.old_path != change.path:
            moved[change.old_path] = before, None
        if after is not None or not change.after:  # else it is too large, and must not pass for deleted
            found[change.path] = before, after
    return moved | found


def text_in(data: bytes | None) -> str:
    """A file's text, which is empty for a binary file."""
    text = str(webencodings.decode(data or b"", "utf-8")[0])
    return "" if "\0" in text[:8000] else text
