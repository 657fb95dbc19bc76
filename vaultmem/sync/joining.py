"""Two lines of history as one commit. It is made from trees, so there is never a merge in progress."""

import os
from datetime import datetime

from vaultmem.errors import VaultError
from vaultmem.git.checkout import refuse_unsafe, tree_with
from vaultmem.git.commit import commit_tree
from vaultmem.git.diffs import FILE, Changes, Entry, changes
from vaultmem.git.message import compose
from vaultmem.git.runner import NO_OBJECT, Git
from vaultmem.memory import ledger
from vaultmem.memory.clashes import COPY, DELETED, Clash, copy_name
from vaultmem.memory.model import FOLDER
from vaultmem.sync.forgetting import Side, captured_in_vain, was_said_again
from vaultmem.sync.merging import is_upkeep, merged

Entries = dict[str, Entry | None]


def joined(git: Git, head: str | None, other: str, now: datetime) -> str:
    """A commit that holds both: one of the two if it can, and else a new one."""
    if not head:
        return other
    base = git.text("merge-base", head, other, check=False)
    if base in (head, other):
        return other if base == head else head
    ours, theirs = changes(git, base, head), changes(git, base, other)
    refuse_unsafe(git, theirs)
    result: Entries = {path: after for path, (_, after) in theirs.items()}
    our_moves, their_moves = _moves(ours, theirs), _moves(theirs, ours)
    for path in sorted(ours.keys() & theirs.keys() - {*our_moves.values(), *their_moves.values()}):
        our_path, their_path = our_moves.get(path, path), their_moves.get(path, path)
        target = our_path if their_path == path else their_path
        result |= dict.fromkeys((path, our_path, their_path))
        old, our_file, their_file = ours[path][0], ours[our_path][1], theirs[their_path][1]
        if not their_file and was_said_again(git, old, Side(head, our_path), Side(other, path)):
            result[target] = our_file
        elif not our_file and was_said_again(git, old, Side(other, their_path), Side(head, path)):
            result[target] = their_file
        else:
            result |= _both(git, target, old, our_file, their_file)
    result |= dict.fromkeys([*captured_in_vain(git, ours, theirs), *captured_in_vain(git, theirs, ours)])
    _refuse_file_as_folder({path: after for path, (_, after) in ours.items()} | result)
    return commit_tree(git, tree_with(git, head, result), [head, other], compose(["sync"], []), now)


def _both(git: Git, path: str, base: Entry | None, ours: Entry | None, theirs: Entry | None) -> Entries:
    if ours == theirs or base in (ours, theirs):
        return {path: theirs if base == ours else ours}
    old, one, other = _read(git, base, ours, theirs)
    if path == ledger.PATH or (ours and theirs and ours.mode[:2] == theirs.mode[:2] == FILE[:2]):
        files = merged(git, path, old, one, other)
        if files:
            mode = max(each.mode for each in (ours, theirs) if each)
            return {name: Entry(mode if name == path else FILE, git.store(data)) for name, data in files.items()}
    if ours and theirs:
        copy = copy_name(path)
        kept: Entries = {path: theirs, copy: ours}
        clash = Clash(path, COPY, path, copy)
    elif is_upkeep(path, old, one or other):
        return {path: None}
    else:
        kept, clash = {path: ours or theirs}, Clash(path, DELETED)
    name, data = clash.as_file()
    return kept | {name: Entry(FILE, git.store(data))}


def _moves(side: Changes, other: Changes) -> dict[str, str]:
    """Files moved unchanged, and memories moved between our folders. Likeness would pair two unrelated memories."""

    def key(path: str, entry: Entry) -> str:
        return f"/{os.path.basename(path)}" if path.startswith(f"{FOLDER}/") else entry.blob

    added = {key(path, after): path for path, (before, after) in side.items() if after and not before}
    gone = {key(path, before): path for path, (before, after) in side.items() if before and not after}
    moves = {path: added[each] for each, path in gone.items() if each in added and path in other}
    return {path: new for path, new in moves.items() if new not in other or not other[path][1]}


def _refuse_file_as_folder(entries: Entries) -> None:
    files = {path for path, entry in entries.items() if entry}
    for path in files:
        while path := os.path.dirname(path):
            if path in files:
                raise VaultError(f"{path} is a file on one device and a folder on another. Rename it here.")


def _read(git: Git, *entries: Entry | None) -> list[bytes]:
    return [data or b"" for data in git.blobs([entry.blob if entry else NO_OBJECT for entry in entries])]
