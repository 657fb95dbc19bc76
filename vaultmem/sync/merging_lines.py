"""Joining two versions of a text line by line. Where they differ, the lines of both stay."""

from vaultmem.git.merge_file import Conflict, merge_file
from vaultmem.git.runner import Git
from vaultmem.memory.clashes import LINES, Clash


def merged_lines(
    git: Git, path: str, base: str, first: str, last: str, *, is_memory: bool = False
) -> tuple[str, list[Clash]]:
    """The text, and the places that a person should look at. Two additions to a note at one place are no clash."""
    if first == base:
        return last, []
    if last in (base, first):
        return first, []
    takes_additions = path.lower().endswith(".md") and not is_memory
    pieces = []
    clashes = []
    for piece in merge_file(git, base, first, last):
        if isinstance(piece, str):
            pieces.append(piece)
            continue
        before, clash, after = _narrowed(path, piece)
        pieces += [before, clash.first, clash.last, after]
        are_additions = piece.base == ""
        if not (are_additions and takes_additions):
            clashes.append(clash)
    return "".join(pieces), clashes


def _narrowed(path: str, conflict: Conflict) -> tuple[str, Clash, str]:
    """The lines with which both sides start, those in which they differ, and those with which both end."""
    first = conflict.first.splitlines(keepends=True)
    last = conflict.last.splitlines(keepends=True)
    before = _shared_start(first, last)
    first = first[len(before) :]
    last = last[len(before) :]
    after = _shared_start(first[::-1], last[::-1])[::-1]
    first = first[: len(first) - len(after)]
    last = last[: len(last) - len(after)]
    return "".join(before), Clash(path, LINES, "".join(first), "".join(last)), "".join(after)


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    shared = []
    for line, other_line in zip(one, other, strict=False):
        if line != other_line:
            break
        shared.append(line)
    return shared
