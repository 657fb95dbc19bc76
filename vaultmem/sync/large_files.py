"""Files that a host will not take, and those that go to it through Git LFS."""

from vaultmem.errors import VaultError
from vaultmem.git import config
from vaultmem.git.diffs import Entry
from vaultmem.git.filters import kept_in_lfs
from vaultmem.git.history import Blobs, File, History, Revision
from vaultmem.git.history_writer import HistoryWriter
from vaultmem.git.rewrite import NewHistory, Swap
from vaultmem.git.runner import Git

SETTING = "vaultmem.largestFile"
_USUAL_LIMIT = 100 * 2**20  # bytes; that of the common hosts
_LEAST_LIMIT = 50_000  # a host that refuses less has another reason


def too_large(git: Git, paths: list[str]) -> list[str]:
    """Those of the files that the remote would not take."""
    sizes = {path: (git.root / path).stat().st_size for path in paths if (git.root / path).is_file()}
    if max(sizes.values(), default=0) < _LEAST_LIMIT:
        return []
    limit = config.number(git, SETTING)
    if limit is None:
        limit = _USUAL_LIMIT
    large = [path for path, size in sizes.items() if size > limit]
    in_lfs = kept_in_lfs(git, large)
    return [path for path in large if path not in in_lfs]


def refusal(paths: list[str]) -> VaultError:
    subject = f"{paths[0]} is"
    if len(paths) > 1:
        subject = f"{paths[0]} and {len(paths) - 1:,} more are"
    return VaultError(
        f"All else is synced, but {subject} too large for the remote and not committed."
        f" Add it to .gitignore or to Git LFS, or raise the limit with `git config {SETTING} 2g`."
    )


def take_back_largest(git: Git, writer: HistoryWriter, pushed: str | None) -> bool:
    """Take the largest file out of the commits that the remote refused, and leave such files out from now on.

    The file stays on disk. False if none is large. A commit of the user's is never changed.
    """
    head = git.head()
    assert head
    history = History(git)
    if pushed:
        history.read([pushed])
    outgoing = history.read([head])
    history.read_edits(outgoing)
    edits = [edit for revision in outgoing for edit in history.edits[revision.id]]
    size, largest = _largest(git, [edit.after for edit in edits if edit.after])
    if not largest or size < _LEAST_LIMIT:
        return False
    path = largest.path
    new = _history_without(git, history, outgoing, path)
    original = next(edit.before for edit in edits if edit.path == path)
    config.put(git, SETTING, str(size - 1))
    writer.stage({path: Entry(original.mode, original.blob) if original else None})
    writer.move_branch(head, new.successor(head))
    return True


def _largest(git: Git, files: list[File]) -> tuple[int, File | None]:
    files = [file for file in files if file.is_plain]
    sizes = git.objects.sizes([file.blob for file in files])
    return max(((sizes[file.blob], file) for file in files), default=(0, None))


def _history_without(git: Git, history: History, revisions: list[Revision], path: str) -> NewHistory:
    """The commits written anew, without what they did to one file."""
    new = NewHistory(git, Blobs(git))
    for revision in revisions:
        edits = history.edits[revision.id]
        changes_it = any(edit.path == path for edit in edits)
        if not changes_it and not any(map(new.replaces, revision.parents)):
            continue
        is_made_by_us = revision.is_ours or revision.is_by_sync
        if not is_made_by_us or (changes_it and revision.is_merge):
            raise VaultError(
                f"{path} is too large for the remote, and your own commits build on it. Move a copy out of the"
                " vault and run `vaultmem erase --path` on it, or use `git lfs migrate import`."
            )
        new.add(revision, revision.message, [Swap(edit.before, edit.after) for edit in edits if edit.path != path])
    new.write()
    return new
