"""The push of a sync, and all that is checked before it."""

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from vaultmem.errors import VaultError, counted
from vaultmem.git import erasures
from vaultmem.git.diffs import Changes, changed_files, changes
from vaultmem.git.filters import uses_lfs
from vaultmem.git.history import SYNC_WORD
from vaultmem.git.leaks import HOW_TO_ALLOW, committed_leaks
from vaultmem.git.message import is_ours
from vaultmem.git.past import log
from vaultmem.git.remote import Remote
from vaultmem.git.runner import Git, GitError
from vaultmem.git.unsafe import PER_MACHINE
from vaultmem.store.store import Store
from vaultmem.sync.saving import refuse_mass_deletion

Ask = Callable[[str], object]


class Fetched(NamedTuple):
    """The remote's newest commit as it is there, and as it is without what was erased. None if it has no commit."""

    commit: str | None
    cleaned: str | None

    @property
    def holds_erased(self) -> bool:
        return self.commit != self.cleaned


def send(store: Store, remote: Remote, fetched: Fetched, may_delete: set[str], ask: Ask | None) -> list[str]:
    """Push the branch, unless the remote has it. Gives notices."""
    git = store.git
    head = git.head()
    if not head or head == fetched.commit:
        return []
    sent = _checked_changes(store, fetched.cleaned, head, may_delete)
    if fetched.holds_erased and ask:
        ask(f"The history on {remote.name} holds erased words. Replace it for good?")
    if uses_lfs(git):
        remote.push_large_files(head)
    remote.push(head, replacing=fetched.commit if fetched.holds_erased else None)
    erasures.clear_unsent(git, remote.tracking)
    notices = [f"Sent {counted(len(sent), 'changed file')} to {remote.name}."]
    if fetched.holds_erased:
        notices += _after_replacing(remote)
    return notices


def _checked_changes(store: Store, there: str | None, head: str, may_delete: set[str]) -> Changes:
    """The files that a push would change. Raises if it would send a secret or a per-machine file, or delete much."""
    git = store.git
    outgoing = [head]
    if there:
        outgoing.append(f"^{there}")
    leaks = committed_leaks(git, outgoing)
    if leaks:
        fix = "Remove it from history with `vaultmem erase --text -`, or with `--path` if it is in no note."
        raise VaultError(f"Not pushed: {leaks[0]}. {fix} {HOW_TO_ALLOW}")
    sent = changes(git, there, head)
    added = []
    for path, (before, after) in sent.items():
        if after and path.startswith(PER_MACHINE):
            raise VaultError(f"Not pushed: {path} belongs to this machine alone. Untrack it with `git rm --cached`.")
        if after and not before:
            added.append(path)
    refuse_mass_deletion(store, _deleted_by_hand(git, sent, outgoing) - may_delete, added)
    return sent


def _deleted_by_hand(git: Git, sent: Changes, outgoing: list[str]) -> set[str]:
    """The files deleted in commits that no sync has asked about, such as those of a plugin with a timer."""
    gone = {path for path, (_, after) in sent.items() if not after}
    if not gone:
        return set()
    commits = log(git, *outgoing, "--")
    by_hand = [each.id for each in commits if not is_ours(each.message) and SYNC_WORD not in each.message]
    if not by_hand:
        return set()
    deleted: set[str] = set()
    for files in changed_files(git, by_hand).values():
        deleted.update(file.path for file in files if not file.after)
    return deleted & gone


def _after_replacing(remote: Remote) -> list[str]:
    """Notices of where on the remote the erased words may still be."""
    notices = [f"Replaced the history of {remote.branch} on {remote.name}. {_old_objects(remote)}"]
    with suppress(GitError):
        others = remote.other_refs()
        if others:
            notices.append(f"Not replaced there, and may hold the words: {', '.join(others[:10])}.")
    return notices


def _old_objects(remote: Remote) -> str:
    url = remote.push_url()
    folder = os.path.join(remote.git.root, os.path.expanduser(url.removeprefix("file://")))
    if os.path.isdir(folder):
        return f"Its unreferenced objects hold the words until you run `git -C {shlex.quote(folder)} gc --prune=now`."
    return "Its host may keep the old objects and backups; ask it to remove them, or move to a new repository."
