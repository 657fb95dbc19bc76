"""Bringing a clone in line with the erasures that its history, or the one just fetched, records."""

import os
import shlex

from vaultmem.erase.following import ERASURE_MESSAGE, Follower
from vaultmem.erase.purging import drop_old_objects
from vaultmem.errors import counted, printable
from vaultmem.git import checkout, purge
from vaultmem.git.commit import commit_tree
from vaultmem.git.diffs import FILE, Entry
from vaultmem.git.erasures import RECORD, Record, branch_tips, known_here
from vaultmem.git.history import SYNC_MARK
from vaultmem.git.refs import Refs, refuse_unless_rewritable
from vaultmem.git.runner import Git
from vaultmem.notes.note import Note
from vaultmem.store.store import Store

_RESCUED = "Written into an erased note"


class CatchingUp:
    """Making one does the slow work, and needs no lock. `apply` and then `finish` change the clone."""

    def __init__(self, store: Store, known: list[str]) -> None:
        """`known` has the remote's commits: as it is now, and as it was last seen."""
        self._store = store
        self._git = store.git
        self._record = known_here(self._git, ["HEAD", *known])
        self._known = known
        self._follower = Follower(self._git, self._record)
        if self._record.lines:
            self._take(Refs(self._git).tips.union(known))

    @property
    def is_needed(self) -> bool:
        return bool(self._follower.new.replaced)

    def cleaned(self, commit: str) -> str:
        return self._follower.new.successor(commit)

    def apply(self) -> list[str]:
        """Move the files and every ref to the clean history. Call with other writers kept out. Gives notices."""
        if not self.is_needed:
            self._restore_record()
            return []
        git, new = self._git, self._follower.new
        refs = Refs(git)
        self._take(refs.tips)
        moved = refs.moved(new, lambda message: message, self._store.clock())
        purge.mark_as_due(git)
        notices = []
        head = refs.targets.get(git.branch or "")
        if head:
            del moved[git.branch or ""]
            cleaned = len(self._follower.paths_to_clean(head))
            if new.replaces(head):
                notices.append(f"Followed an erasure, which changed {counted(cleaned, 'file')} here.")
            target = self._with_rescued_lines(self._with_record(new.successor(head)), notices)
            if target != head:
                checkout.check_out(git, head, target)
        refs.move(moved)
        for path in sorted(self._follower.carrier.kept_whole):
            command = f"vaultmem erase --path {shlex.quote(path)}"
            notices.append(f"{path} was erased and also changed, so the changed file stays. `{command}` removes it.")
        return list(map(printable, notices))

    def finish(self, verb: str) -> list[str]:
        """Drop the old objects, if there are any. Call without the lock. Gives notices."""
        if not purge.is_due(self._git):
            return []
        drop_old_objects(self._store, verb)
        return ["Dropped the old history from this device, with git's reflogs."]

    def _take(self, tips: set[str]) -> None:
        self._follower.take(tips)
        if self.is_needed:
            refuse_unless_rewritable(self._git)
            self._follower.new.write()

    def _restore_record(self) -> None:
        head = self._git.head() if self._record.lines else None
        if head and (target := self._with_record(head)) != head:
            checkout.check_out(self._git, head, target)

    def _with_record(self, commit: str) -> str:
        """Other devices need the record, which a revert, a reset or a pull onto an old history may have dropped."""
        if self._record.lines <= Record.in_commits(self._git, [commit, *self._known]).lines:
            return commit
        tree = checkout.tree_with(self._git, commit, {RECORD: Entry(FILE, self._git.store(self._record.render()))})
        return commit_tree(self._git, tree, [commit], ERASURE_MESSAGE, self._store.clock())

    def _with_rescued_lines(self, commit: str, notices: list[str]) -> str:
        """An erased file cannot stay, and what somebody wrote into it meanwhile must. It becomes a private note."""
        entries: dict[str, Entry | None] = {}
        for scope, lines in self._follower.carrier.rescued.items():
            if lines:
                path = f"{_RESCUED} {os.urandom(3).hex()}.md"
                note = Note(path, b"").edited({"private": True, "scope": scope}, "\n".join(lines))
                entries[path] = Entry(FILE, self._git.store(note.data))
                notices.append(f"Lines that were added to an erased file are kept in “{path}”.")
        if not entries:
            return commit
        message = f"Keep what was written into erased files\n\n{SYNC_MARK} {os.urandom(4).hex()}\n"
        tree = checkout.tree_with(self._git, commit, entries)
        return commit_tree(self._git, tree, [commit], message, self._store.clock())


def returned(git: Git, commits: list[str]) -> dict[str, list[str]]:
    """Those of the commits whose history holds what was erased, each with the files in which it now stands."""
    record = known_here(git, [*branch_tips(git), *commits])
    if not (record.lines and commits):
        return {}
    commits = git.text("rev-parse", *(f"{commit}^{{commit}}" for commit in commits)).split()
    follower = Follower(git, record)
    follower.take([*branch_tips(git), *commits])
    return {commit: follower.paths_to_clean(commit) for commit in commits if follower.new.replaces(commit)}
