"""Git's three-way merge of lines, with each conflict as data."""

import os
import re
from typing import NamedTuple

from vaultmem.git.runner import Git
from vaultmem.git.scratch import scratch

_MARKER_SIZE = 61  # so that no line of a note passes for one
_CONFLICT = r"""(?msx)
    ^<{61}[ ][^\n]*\n (?P<first>.*?)
    (?: ^\|{61}[ ][^\n]*\n (?P<base>.*?) )?
    ^={61}\n (?P<last>.*?)
    ^>{61}[ ][^\n]*\n
"""


class Conflict(NamedTuple):
    first: str
    last: str
    base: str | None  # None if the two versions have no common one


def merge_file(git: Git, base: str, first: str, last: str) -> list[str | Conflict]:
    """The merged text in pieces: the lines that are settled, and the conflicts between them."""
    output = _with_markers(git, base, first, last)
    if not output and first.strip() and last.strip():  # git gave up
        return [Conflict(first.removesuffix("\n") + "\n", last + "\n", None)]
    pieces: list[str | Conflict] = []
    done = 0
    for match in re.finditer(_CONFLICT, output):
        pieces.append(output[done : match.start()])
        pieces.append(Conflict(match["first"], match["last"], match["base"]))
        done = match.end()
    pieces.append(output[done:])
    return pieces


def _with_markers(git: Git, base: str, first: str, last: str) -> str:
    style = "--diff3" if base else "--no-diff3"
    with scratch(git.root, f"merge-{os.getpid()}") as folder:
        files = []
        for name, text in {"first": first, "base": base, "last": last}.items():
            whole_lines = text.removesuffix("\n") + "\n" if text else ""
            (folder / name).write_bytes(whole_lines.encode())
            files.append(str(folder / name))
        return git.run("merge-file", "-p", f"--marker-size={_MARKER_SIZE}", style, *files, check=False).decode()
