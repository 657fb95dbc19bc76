"""Bringing a clone in line with the erasures that its history, or the one just fetched, records."""

import os
import shlex

from vaultmem.erase.following import ERASURE_MESSAGE, Follower
from vaultmem.erase.purging import drop_old_objects
from vaultmem.errors import counted, printable
from vaultmem.git.ancestry import branch_tips, commits_named
from vaultmem.git.diffs import FILE, Entry
from vaultmem.git.drafts import draft
from vaultmem.git.erasures import RECORD, Record, is_purge_due, known_here
from vaultmem.git.history import sync_message
from vaultmem.git.history_writer import HistoryWriter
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

    def apply(self, history: HistoryWriter) -> list[str]:
        """Move the files and every ref to the clean history. Gives notices."""
        if not self.is_needed:
            self._restore_record(history)
            return []
        refs = Refs(self._git)
        self._take(refs.tips)
        moved = refs.moved(self._follower.new, lambda message: message, self._store.clock())
        history.promise_purge()
        notices = []
        branch = self._git.branch
        if branch in refs.targets:
            del moved[branch]
            notices += self._move_branch(history, refs.targets[branch])
        history.move_refs(refs, moved)
        for path in sorted(self._follower.carrier.kept_whole):
            command = f"vaultmem erase --path {shlex.quote(path)}"
            notices.append(f"{path} was erased and also changed, so the changed file stays. `{command}` removes it.")
        return list(map(printable, notices))

    def finish(self, verb: str) -> list[str]:
        """Drop the old objects, if there are any. Call without the lock. Gives notices."""
        if not is_purge_due(self._git):
            return []
        drop_old_objects(self._store, verb)
        return ["Dropped the old history from this device, with git's reflogs."]

    def _take(self, tips: set[str]) -> None:
        self._follower.take(tips)
        if self.is_needed:
            refuse_unless_rewritable(self._git)
            self._follower.new.write()

    def _move_branch(self, history: HistoryWriter, head: str) -> list[str]:
        """The branch that is checked out takes its files along. Gives notices."""
        notices = []
        if self._follower.new.replaces(head):
            cleaned = len(self._follower.paths_to_clean(head))
            notices.append(f"Followed an erasure, which changed {counted(cleaned, 'file')} here.")
        target = self._with_record(self.cleaned(head))
        rescued = self._rescued_notes()
        if rescued:
            message = sync_message("Keep what was written into erased files")
            target = draft(self._git, [target], rescued, message, self._store.clock())
            notices += [f"Lines that were added to an erased file are kept in “{path}”." for path in rescued]
        if target != head:
            history.move_to(head, target)
        return notices

    def _restore_record(self, history: HistoryWriter) -> None:
        if not self._record.lines:
            return
        head = self._git.head()
        if not head:
            return
        target = self._with_record(head)
        if target != head:
            history.move_to(head, target)

    def _with_record(self, commit: str) -> str:
        """Other devices need the record, which a revert, a reset or a pull onto an old history may have dropped."""
        if self._record.lines <= Record.in_commits(self._git, [commit, *self._known]).lines:
            return commit
        record = Entry(FILE, self._git.store(self._record.render()))
        return draft(self._git, [commit], {RECORD: record}, ERASURE_MESSAGE, self._store.clock())

    def _rescued_notes(self) -> dict[str, Entry]:
        """A private note for each scope, with what somebody wrote meanwhile into files that cannot stay."""
        notes = {}
        for scope, lines in self._follower.carrier.rescued.items():
            if lines:
                path = f"{_RESCUED} {os.urandom(3).hex()}.md"
                note = Note(path, b"").edited({"private": True, "scope": scope}, "\n".join(lines))
                notes[path] = Entry(FILE, self._git.store(note.data))
        return notes


def returned(git: Git, commits: list[str]) -> dict[str, list[str]]:
    """Those of the commits whose history holds what was erased, each with the files in which it now stands."""
    tips = branch_tips(git)
    record = known_here(git, [*tips, *commits])
    if not (record.lines and commits):
        return {}
    commits = commits_named(git, commits)
    follower = Follower(git, record)
    follower.take([*tips, *commits])
    return {commit: follower.paths_to_clean(commit) for commit in commits if follower.new.replaces(commit)}
