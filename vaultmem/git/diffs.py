"""Which files changed: between two commits, in each of some commits, or in the index. The one reader of git's diffs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from vaultmem.git.runner import Git, one_per_line

FILE = "100644"
EXECUTABLE = "100755"
LINK = "120000"
SUBMODULE = "160000"
_ABSENT = "000000"
_RAW = ("--raw", "-z", "--no-abbrev")


class Entry(NamedTuple):
    """A file as git holds it."""

    mode: str
    blob: str


class FileChange(NamedTuple):
    status: str  # A, M, D or R
    old_path: str
    path: str
    before: Entry | None  # None where there is no such file
    after: Entry | None
    commit: str | None = None
    merged: Sequence[str] = ()  # in a merge, names of the file's blobs on the other sides


# By path, a file before and after.
Changes = dict[str, tuple[Entry | None, Entry | None]]


def changes(git: Git, old: str | None, new: str) -> Changes:
    found = _diff(git, "diff-tree", "-r", "--no-renames", old or git.empty_tree(), new)
    return {change.path: (change.before, change.after) for change in found}


def contents_of(git: Git, entries: Sequence[Entry | None]) -> list[bytes]:
    """The bytes of each. There are none where there is no file."""
    blobs = dict(git.each_blob(entry.blob for entry in entries if entry))
    return [blobs.get(entry.blob, b"") if entry else b"" for entry in entries]


def changed_files(git: Git, commits: Iterable[str], *, renames: str = "-M") -> dict[str, list[FileChange]]:
    """What each commit did to the files of the vault. Give a merge as "COMMIT PARENT", to compare it with that one."""
    lines = list(commits)
    found: dict[str, list[FileChange]] = {line.partition(" ")[0]: [] for line in lines}
    for change in _diff(git, "diff-tree", "--stdin", "-r", "--root", "--relative", renames, stdin=one_per_line(lines)):
        found[change.commit or ""].append(change)
    return found


def staged_changes(git: Git) -> list[FileChange]:
    found = _without_submodules(_diff(git, "diff", "--cached", "-M", "--no-relative"))
    if (git.folder / "MERGE_HEAD").exists():
        return [change._replace(merged=[f"MERGE_HEAD:{change.path}"]) for change in found]
    return found


def committed_changes(git: Git, revisions: Sequence[str]) -> list[FileChange]:
    """Oldest first. Of a merge, only the files that differ from every parent."""
    options = ("--format=%H", "--root", "-c", "--reverse", "-M", "--no-relative")
    return _without_submodules(_diff(git, "log", *options, *revisions, "--"))


def _without_submodules(found: Iterable[FileChange]) -> list[FileChange]:
    return [change for change in found if not (change.after and change.after.mode == SUBMODULE)]


def _diff(git: Git, command: str, *arguments: str, stdin: bytes = b"") -> Iterator[FileChange]:
    """Git's raw format has a colon for each parent, the modes, the blobs and a status, then one path or two."""
    items = iter(git.items(command, *_RAW, *arguments, stdin=stdin))
    commit = None
    for item in map(str.strip, items):
        if not item.startswith(":"):
            commit = item
            continue
        *fields, status = item.lstrip(":").split()
        before, *in_other_parents, after = _entries(fields)
        old_path = next(items)
        path = old_path
        if status.startswith("R") and not in_other_parents:
            path = next(items)
        merged = [entry.blob for entry in in_other_parents if entry]
        yield FileChange(status[0], old_path, path, before, after, commit, merged)


def _entries(fields: list[str]) -> list[Entry | None]:
    """From all the modes, followed by as many blobs."""
    count = len(fields) // 2
    pairs = zip(fields[:count], fields[count:], strict=True)
    return [None if mode == _ABSENT else Entry(mode, blob) for mode, blob in pairs]
