"""One commit of just the named files. It is built from trees, so whatever else is staged stays staged."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from vaultmem.git.diffs import Entry
from vaultmem.git.runner import Git, GitError, nul_joined
from vaultmem.git.steps import FOLDER as STEPS_FOLDER
from vaultmem.git.user_commit import is_user_committing
from vaultmem.notes.paths import inside, is_offloaded, own_folder

SIGNING_SECONDS = 30
_USER_IS_COMMITTING = "a `git commit` is under way; finish or abort it"
_MOST_ARGUMENTS = 50  # for more paths, git lists them all
# Markers of a git step of ours: under the vault's lock, and in a sync while other writers may come in.
WITH_LOCK, WITHOUT_LOCK = "in-git", "in-git-for-sync"


def commit_paths(git: Git, paths: list[str], message: str, when: datetime) -> str | None:
    """Gives the new commit, or None if the files are ignored or as committed. Raises GitError if git cannot commit."""
    return commit_files(git, paths, {}, message, when)


def commit_files(
    git: Git, paths: list[str], contents: Mapping[str, bytes | None], message: str, when: datetime
) -> str | None:
    """Like `commit_paths`, with `contents` for the files that are to be committed otherwise than they are on disk."""
    refuse_if_blocked(git)
    asked = nul_joined([f"./{path}" for path in (*paths, *contents)])
    ignored = {path[2:] for path in git.items("check-ignore", "-z", "--stdin", stdin=asked, check=False)}
    paths = sorted(path for path in set(paths) - ignored if is_plain(git.root.resolve() / path))
    contents = {path: data for path, data in contents.items() if path not in ignored}
    present = [path for path in paths if (git.root / path).is_file()]
    blobs: dict[str, str | None] = dict.fromkeys(paths) | git.hash_files(present, "-w") | _store(git, contents)
    parent, old_tree = git.text("rev-parse", "--revs-only", "HEAD", "HEAD^{tree}").split() or ("", None)
    tree = _tree_with(git, old_tree, blobs)
    if tree == old_tree:
        return None
    commit = commit_tree(git, tree or git.empty_tree(), [parent] if parent else [], message, when)
    entries = _index_entries(git, list(contents), parent, commit)
    if is_user_committing(git):  # asked last, to leave theirs the least time in which to start unseen
        raise GitError(_USER_IS_COMMITTING)
    if entries:
        with owning_locks(git):
            git.run("update-index", "-z", "--index-info", stdin=nul_joined(entries))
    if paths:
        with owning_locks(git):
            git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=nul_joined(paths))
    with owning_locks(git):
        git.run("update-ref", "-m", message.partition("\n")[0], "HEAD", commit, parent)
    if commit < "04":  # one time in 64; git's own commit asks every time
        git.run("gc", "--auto", "--quiet", check=False)
    return commit


def refuse_if_blocked(git: Git) -> None:
    _wait_for_index(git)
    if obstacle := git.obstacle():
        raise GitError(_USER_IS_COMMITTING if is_user_committing(git) else obstacle)


def files_at(git: Git, revision: str, paths: Collection[str]) -> dict[str, Entry]:
    """Those of the paths that a commit holds. There are none before the first commit."""
    if not paths:
        return {}
    listed = git.listing("ls-tree", "-r", revision, "--", *_as_arguments(paths), check=False)
    fields = {path: listed[path].split() for path in paths if path in listed}
    return {path: Entry(mode, blob) for path, (mode, _, blob) in fields.items()}


def commit_tree(git: Git, tree: str, parents: list[str], message: str, when: datetime) -> str:
    signs = git.text("config", "--type=bool", "commit.gpgSign", check=False) == "true"
    options = [*(f"-p{parent}" for parent in parents), *(["-S"] if signs else [])]
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{int(when.timestamp())} {when:%z}")
    try:
        commit = git.run("commit-tree", *options, tree, stdin=message.encode(), env=dates, timeout=SIGNING_SECONDS)
    except GitError as error:
        if "user.email" in error.stderr or "ident" in error.stderr:
            raise GitError("git does not know who you are; set user.name and user.email with `git config`") from error
        if signs:
            raise GitError("git cannot sign; set up a signing key, or turn commit.gpgSign off") from error
        raise
    return commit.decode().strip()


@contextmanager
def owning_locks(git: Git, name: str = WITH_LOCK) -> Iterator[None]:
    """Wrap one quick git step that takes locks. If we are killed in it, `remove_own_locks` knows them for ours."""
    marker = own_folder(git.root, "local") / name
    marker.unlink(missing_ok=True)
    marker.touch()
    try:
        yield
    except GitError as error:
        if error.stderr:  # a git that says nothing was killed, and could not tidy up
            marker.unlink()
        raise
    marker.unlink()


def remove_own_locks(git: Git, name: str = WITH_LOCK) -> None:
    """Call with the vault's lock held. A git lock is ours if it was made just after a marker that outlived us."""
    marker = git.root / ".vaultmem/local" / name
    if not marker.exists():
        return
    began = marker.stat().st_mtime
    _wait_for_index(git)  # our orphaned git may still be finishing
    for lock in [*git.folder.glob("*.lock"), *git.folder.glob("refs/**/*.lock")]:
        if 0 <= _modified(lock) - began <= 2:
            lock.unlink(missing_ok=True)
    marker.unlink()


def is_plain(file: Path) -> bool:
    """Since we wrote it, a file may have become a link to something outside, or have been offloaded."""
    return os.path.realpath(file) == str(file) and not is_offloaded(file)


def _as_arguments(paths: Collection[str]) -> list[str]:
    return [f":(literal){path}" for path in paths] if len(paths) <= _MOST_ARGUMENTS else []


def _store(git: Git, contents: Mapping[str, bytes | None]) -> dict[str, str | None]:
    """The blob of each, after the filters that git has for its path, such as for line ends or encryption."""
    files = {path: data for path, data in contents.items() if data is not None}
    blobs: dict[str, str | None] = dict.fromkeys(contents)
    if len(files) > 2:
        blobs |= _store_together(git, files)
    for path, data in files.items():
        blobs[path] = blobs[path] or git.text("hash-object", "-w", f"--path={path}", "--stdin", stdin=data)
    return blobs


def _store_together(git: Git, files: dict[str, bytes]) -> dict[str, str]:
    """One process serves all the files for which git would treat a copy elsewhere in the same way."""
    import shutil

    scratch = f"{STEPS_FOLDER}/scratch"
    copies = {path: f"{scratch}/{path}" for path in files}
    answer = git.run("check-attr", "-z", "--all", "--stdin", stdin=nul_joined([*copies, *copies.values()]))
    fields = os.fsdecode(answer).split("\0")
    attributes = defaultdict(set)
    for path, name, value in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
        attributes[path].add((name, value))
    copies = {path: copy for path, copy in copies.items() if attributes[path] == attributes[copy]}
    try:
        for path, copy in copies.items():
            file = inside(git.root, copy)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(files[path])
        blobs = git.hash_files(list(copies.values()), "-w")
    finally:
        shutil.rmtree(inside(git.root, scratch), ignore_errors=True)
    return {path: blobs[copy] for path, copy in copies.items()}


def _index_entries(git: Git, paths: list[str], parent: str, commit: str) -> list[str]:
    """Lines for `update-index`, so that the user's next commit neither reverts ours nor loses what they staged."""
    if not paths:
        return []
    old = files_at(git, parent, paths) if parent else {}
    new = files_at(git, commit, paths)
    listed = git.listing("ls-files", "--stage", "--", *_as_arguments(paths))
    lines = []
    for path in paths:
        staged, entry = None, new.get(path)
        if path in listed:
            mode, blob, stage = listed[path].split()
            if stage != "0":  # a conflict is the user's to resolve
                continue
            staged = Entry(mode, blob)
        if staged != old.get(path):
            entry = _staged_with_ours(git, path, old.get(path), entry, staged)
        details = " ".join(entry) if entry else f"0 {'0' * len(commit)}"
        lines.append(f"{details}\t{path}")
    return lines


def _staged_with_ours(git: Git, path: str, old: Entry | None, new: Entry | None, staged: Entry | None) -> Entry | None:
    from vaultmem.git.carrying import Overlap, carry
    from vaultmem.git.edits import MOST_BYTES

    if not (old and new and staged):
        return staged
    data = dict(git.each_blob([old.blob, new.blob, staged.blob], MOST_BYTES))
    try:
        merged = carry(path, data[old.blob], data[new.blob], data[staged.blob])
    except (Overlap, KeyError):
        return staged
    return Entry(staged.mode, git.store(merged or b""))


def _modified(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except FileNotFoundError:
        return 0


def _wait_for_index(git: Git) -> None:
    """An editor's `git status` holds the index for a moment. An older lock will not go by itself."""
    while 0 <= time.time() - _modified(git.folder / "index.lock") < 0.5:
        time.sleep(0.01)


def _tree_with(git: Git, tree: str | None, blobs: dict[str, str | None]) -> str | None:
    """`tree` with some files replaced or removed, or None if nothing is left. Only their folders are read."""
    entries = git.listing("ls-tree", tree) if tree else {}
    below: dict[str, dict[str, str | None]] = defaultdict(dict)
    for path, blob in blobs.items():
        name, _, rest = path.partition("/")
        if rest:
            below[name][rest] = blob
        else:
            mode = "100755" if entries.get(name, "").startswith("100755") else "100644"
            entries[name] = f"{mode} blob {blob}" if blob else ""
    for name, own in below.items():
        _, kind, old = entries.get(name, "040000 tree ").split(" ")
        if kind == "tree":  # not a submodule, whose files are not ours to commit
            new = _tree_with(git, old, own)
            entries[name] = f"040000 tree {new}" if new else ""
    lines = [f"{details}\t{name}" for name, details in entries.items() if details]
    return git.text("mktree", "-z", "--missing", stdin=nul_joined(lines)) if lines else None
