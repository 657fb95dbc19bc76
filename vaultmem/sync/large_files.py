"""Files that a host will not take, and those that go to it through Git LFS."""

import re

from vaultmem.errors import VaultError
from vaultmem.git import checkout
from vaultmem.git.commit import owning_locks
from vaultmem.git.diffs import Entry
from vaultmem.git.history import SYNC_MARK, Blobs, File, History, Revision
from vaultmem.git.rewrite import NewHistory, Swap
from vaultmem.git.runner import Git, GitError, nul_joined, one_per_line

SETTING = "vaultmem.largestFile"
_USUAL_LIMIT = 100 * 2**20  # bytes; that of the common hosts
_LEAST_LIMIT = 50_000  # a host that refuses less has another reason
_ABOUT_SIZE = r"(?i)too (?:large|big)|large files?|file size|size limit|exceeds|maximum allowed size|\b413\b"


def too_large(git: Git, paths: list[str]) -> list[str]:
    sizes = {path: (git.root / path).stat().st_size for path in paths if (git.root / path).is_file()}
    if max(sizes.values(), default=0) < _LEAST_LIMIT:
        return []
    limit = int(git.text("config", "--type=int", SETTING, check=False) or _USUAL_LIMIT)
    large = [path for path, size in sizes.items() if size > limit]
    in_lfs = kept_in_lfs(git, large)
    return [path for path in large if path not in in_lfs]


def kept_in_lfs(git: Git, paths: list[str]) -> set[str]:
    if not paths or not git.text("config", "--get-regexp", r"^filter\.lfs\.(clean|process)$", check=False):
        return set()
    answers = git.items("check-attr", "-z", "--stdin", "filter", stdin=nul_joined(paths))
    return {path for path, value in zip(answers[::3], answers[2::3], strict=True) if value == "lfs"}


def refusal(paths: list[str]) -> VaultError:
    more = f" and {len(paths) - 1:,} more are" if len(paths) > 1 else " is"
    return VaultError(
        f"All else is synced, but {paths[0]}{more} too large for the remote and not committed."
        f" Add it to .gitignore or to Git LFS, or raise the limit with `git config {SETTING} 2g`."
    )


def is_about_size(error: GitError) -> bool:
    return bool(re.search(_ABOUT_SIZE, error.stderr))


def take_back_largest(git: Git, head: str, pushed: str | None) -> bool:
    """Take the largest file out of the commits that the remote refused, and leave such files out from now on.

    The file stays on disk. False if none is large. A commit of the user's is never changed.
    """
    history = History(git)
    history.read([pushed] if pushed else [])
    outgoing = history.read([head])
    history.read_edits(outgoing)
    size, largest = _largest(git, [edit.after for each in outgoing for edit in history.edits[each.id] if edit.after])
    if not largest or size < _LEAST_LIMIT:
        return False
    new = NewHistory(git, Blobs(git))
    original = None
    for revision in outgoing:
        edits = history.edits[revision.id]
        own = [edit for edit in edits if edit.path == largest.path]
        if own and not new.replaced:
            original = own[0].before
        if not own and not any(map(new.replaces, revision.parents)):
            continue
        if not _is_made_by_us(revision) or (own and revision.is_merge):
            raise VaultError(
                f"{largest.path} is too large for the remote, and your own commits build on it. Move a copy out of the"
                " vault and run `vaultmem erase --path` on it, or use `git lfs migrate import`."
            )
        new.add(revision, revision.message, [Swap(edit.before, edit.after) for edit in edits if edit not in own])
    new.write()
    with owning_locks(git):
        git.run("config", SETTING, str(size - 1))
    checkout.stage(git, {largest.path: original and Entry(original.mode, original.blob)})
    with owning_locks(git):
        git.run("update-ref", "-m", "vaultmem: sync", "HEAD", new.successor(head), head)
    return True


def _largest(git: Git, files: list[File]) -> tuple[int, File | None]:
    files = [file for file in files if file.is_plain]
    asked = one_per_line(file.blob for file in files)
    sizes = git.text("cat-file", "--batch-check=%(objectsize)", stdin=asked).split()
    return max(zip(map(int, sizes), files, strict=True), default=(0, None))


def _is_made_by_us(revision: Revision) -> bool:
    return revision.is_ours or SYNC_MARK.encode() in revision.message
