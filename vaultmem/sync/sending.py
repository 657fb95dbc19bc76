"""The push of a sync, and all that is checked before it."""

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from vaultmem.errors import VaultError, counted
from vaultmem.git import erasures
from vaultmem.git.checkout import PER_MACHINE
from vaultmem.git.diffs import Changes, changed_files, changes
from vaultmem.git.history import SYNC_MARK
from vaultmem.git.leaks import HOW_TO_ALLOW, committed_leaks
from vaultmem.git.message import is_ours
from vaultmem.git.past import log
from vaultmem.git.remote import Remote
from vaultmem.git.runner import Git, GitError
from vaultmem.store.store import Store
from vaultmem.sync import large_files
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
    """Gives notices."""
    git = store.git
    head = git.head()
    if not head or head == fetched.commit:
        return []
    outgoing = [head, f"^{fetched.cleaned}"] if fetched.cleaned else [head]
    if leaks := committed_leaks(git, outgoing):
        fix = "Remove it from history with `vaultmem erase --text -`, or with `--path` if it is in no note."
        raise VaultError(f"Not pushed: {leaks[0]}. {fix} {HOW_TO_ALLOW}")
    sent = changes(git, fetched.cleaned, head)
    written = [path for path, (_, after) in sent.items() if after]
    if tracked := next((path for path in written if path.startswith(PER_MACHINE)), None):
        raise VaultError(f"Not pushed: {tracked} belongs to this machine alone. Untrack it with `git rm --cached`.")
    added = [path for path in written if not sent[path][0]]
    refuse_mass_deletion(store, _deleted_by_hand(git, sent, outgoing) - may_delete, added)
    if fetched.holds_erased and ask:
        ask(f"The history on {remote.name} holds erased words. Replace it for good?")
    if (git.folder / "lfs/objects").is_dir() and large_files.kept_in_lfs(git, git.items("ls-files", "-z")):
        remote.push_large_files(head)
    remote.push(head, replacing=fetched.commit if fetched.holds_erased else None)
    erasures.clear_unsent(git, remote.tracking)
    notices = [f"Sent {counted(len(sent), 'changed file')} to {remote.name}."]
    if fetched.holds_erased:
        notices.append(f"Replaced the history of {remote.branch} on {remote.name}. {_old_objects(remote)}")
        with suppress(GitError):
            if others := remote.other_refs():
                notices.append(f"Not replaced there, and may hold the words: {', '.join(others[:10])}.")
    return notices


def _deleted_by_hand(git: Git, sent: Changes, outgoing: list[str]) -> set[str]:
    """In commits that no sync has asked about, such as those of a plugin that commits by the clock."""
    gone = {path for path, (_, after) in sent.items() if not after}
    commits = log(git, *outgoing, "--") if gone else []
    by_hand = [each.id for each in commits if not is_ours(each.message) and SYNC_MARK not in each.message]
    if not by_hand:
        return set()
    return {each.path for own in changed_files(git, by_hand).values() for each in own if not each.after} & gone


def _old_objects(remote: Remote) -> str:
    url = remote.git.text("remote", "get-url", "--push", "--", remote.name)
    folder = os.path.join(remote.git.root, os.path.expanduser(url.removeprefix("file://")))
    if os.path.isdir(folder):
        return f"Its unreferenced objects hold the words until you run `git -C {shlex.quote(folder)} gc --prune=now`."
    return "Its host may keep the old objects and backups; ask it to remove them, or move to a new repository."
