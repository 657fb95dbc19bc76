"""Following an erasure that was made elsewhere, or here before the remote's old history came back with a fetch.

A commit that was rewritten is replaced by its cleaned copy, as that is. A commit that has no such copy is carried over
by a three-way merge. So what it inherited goes, and what it wrote stays.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from vaultmem.erase import masked_lines
from vaultmem.erase.slots import Slot, lined_up
from vaultmem.erase.unaware_edits import Carrier, Replacement
from vaultmem.erase.versions import MOST_BYTES, Version
from vaultmem.git.ancestry import in_reflogs
from vaultmem.git.erasures import Record
from vaultmem.git.history import Blobs, Edit, File, History, Revision
from vaultmem.git.message import compose
from vaultmem.git.rewrite import NewHistory, Swap
from vaultmem.git.runner import Git
from vaultmem.git.trees import all_files_at
from vaultmem.memory import clashes, ledger
from vaultmem.memory.model import FOLDER

ERASURE_MESSAGE = compose(["erase"], [])


class Follower:
    """Works out one clean history from commits that may be old, rewritten, or rewritten by several erasures."""

    def __init__(self, git: Git, record: Record) -> None:
        self._git = git
        self._record = record
        self._history = History(git)
        self._blobs = Blobs(git)
        self._erasures_after: dict[str, set[str]] = defaultdict(set)  # by commit, as the labels of their commits
        self._erased_by: dict[Replacement, set[str]] = defaultdict(set)
        self._start_afresh()

    def take(self, tips: Iterable[str]) -> None:
        """Decide what becomes of all that these commits reach. Call it again for commits that were made since.

        The reflogs count too: after a `git pull --rebase` they alone hold the old copies, or the cleaned ones.
        """
        tips = set(tips)
        revisions = self._history.read([*tips, *in_reflogs(self._git)])
        is_first_call = len(revisions) == len(self._history.revisions)
        if revisions and self._has_erased_memory(tips):  # it came back in a commit that is no copy, as by a rebase
            seeds = {revision.id for revision in revisions}
        else:
            labels = Counter(revision.label for revision in revisions)
            seeds = {revision.id for revision in revisions if labels[revision.label] > 1}
        if seeds:
            self._count_erasures_after(revisions)
        self._work_through(revisions, seeds)
        if is_first_call and self._erased_by:
            self._look_for_restored(revisions, seeds)

    def paths_to_clean(self, commit: str) -> list[str]:
        """The files of a commit that hold what was erased."""
        return sorted(self._replacements.get(commit, {}))

    def _start_afresh(self) -> None:
        self._replacements: dict[str, dict[str, Replacement]] = {}  # by commit and path
        self.new = NewHistory(self._git, self._blobs)
        self.carrier = Carrier(self._git, self._blobs, self._history, self._replacements)

    def _work_through(self, revisions: list[Revision], seeds: set[str]) -> None:
        """Only the `seeds`, and the commits that follow them or a replaced one, may have to change."""
        suspects: dict[str, Revision] = {}
        by_label: dict[str, list[Revision]] = defaultdict(list)
        for revision in revisions:
            follows_one = any(parent in suspects or self.new.replaces(parent) for parent in revision.parents)
            if revision.id in seeds or follows_one:
                suspects[revision.id] = revision
                by_label[revision.label].append(revision)
        self._history.read_edits(suspects.values())
        self._read_ahead(suspects.values())
        for namesakes in by_label.values():
            for copies in self._sets_of_copies(namesakes):
                self._rewrite(copies)

    def _look_for_restored(self, revisions: list[Revision], seeds: set[str]) -> None:
        """A commit that knew of no erasure may hold an erased version that its parent lacks. Then all is done again."""
        unknown_to = self._unknown_replacements(revisions)
        unaware = [self._history.revisions[id] for id in unknown_to]
        self._history.read_edits(unaware)
        self.carrier.unknown_to = unknown_to
        restoring = set()
        for revision in unaware:
            if any(self.carrier.restored_sources(revision, edit) for edit in self._history.edits[revision.id]):
                restoring.add(revision.id)
        if restoring:
            self._start_afresh()
            self.carrier.unknown_to = unknown_to
            self._work_through(revisions, seeds | restoring)

    def _unknown_replacements(self, revisions: list[Revision]) -> dict[str, dict[str, list[Replacement]]]:
        """For each commit and path, those of the erasures that neither saw the commit nor came before it."""
        erasures = set().union(*self._erased_by.values())
        seen_by: dict[str, set[str]] = defaultdict(set)  # by label, since an erasure saw the old copy of a commit too
        for revision in revisions:
            seen_by[revision.label] |= self._erasures_after[revision.id]
        before: dict[str, set[str]] = {}
        by_erasures: dict[frozenset[str], dict[str, list[Replacement]]] = {}
        found = {}
        for revision in revisions:
            before[revision.id] = set().union(*(before[parent] for parent in revision.parents))
            if revision.label in erasures:
                before[revision.id].add(revision.label)
            unknown = frozenset(erasures - before[revision.id] - seen_by[revision.label])
            if unknown:
                if unknown not in by_erasures:
                    by_erasures[unknown] = self._replacements_by(unknown)
                found[revision.id] = by_erasures[unknown]
        return found

    def _replacements_by(self, erasures: frozenset[str]) -> dict[str, list[Replacement]]:
        by_path = defaultdict(list)
        for replacement, own in self._erased_by.items():
            if own <= erasures:
                by_path[replacement.old.path].append(replacement)
        return by_path

    def _has_erased_memory(self, tips: set[str]) -> bool:
        if not self._record.ids:
            return False
        paths = (path for tip in tips for path in all_files_at(self._git, tip, FOLDER))
        return any(map(self._record.has_memory_at, paths))

    def _read_ahead(self, revisions: Iterable[Revision]) -> None:
        """The versions of the files in which copies differ."""
        edits = [(revision.label, edit) for revision in revisions for edit in self._history.edits[revision.id]]
        counts = Counter((label, edit.after) for label, edit in edits)
        self._blobs.read_ahead(edit.after for label, edit in edits if edit.after and counts[label, edit.after] == 1)

    def _count_erasures_after(self, revisions: list[Revision]) -> None:
        for revision in reversed(revisions):
            erasures = self._erasures_after[revision.id]
            if revision.message == ERASURE_MESSAGE.encode():
                erasures.add(revision.label)
            for parent in revision.parents:
                self._erasures_after[parent] |= erasures

    def _sets_of_copies(self, namesakes: list[Revision]) -> list[list[Revision]]:
        """The copies of each commit, the cleanest first. Two devices can give two commits one label in one second."""
        found: list[list[Revision]] = []
        for revision in sorted(namesakes, key=self._dirtiness):
            for copies in found:
                if self._are_copies(copies[0], revision):
                    copies.append(revision)
                    break
            else:
                found.append([revision])
        return found

    def _dirtiness(self, revision: Revision) -> tuple[int, int, str]:
        return -len(self._erasures_after[revision.id]), len(self._inherited(revision)), revision.id

    def _are_copies(self, one: Revision, other: Revision) -> bool:
        """Whether they differ by nothing but what erasures do."""
        if self._new_parents(one) != self._new_parents(other):
            return False
        if one.is_merge and one.is_ours:
            return True
        if not masked_lines.are_messages_alike(one.message, other.message):
            return False
        return all(self._is_explained(slot, one, other) for slot in self._slots([one, other]))

    def _is_explained(self, slot: Slot, one: Revision, other: Revision) -> bool:
        """Whether an erasure accounts for all in which two commits differ at one file."""
        file = slot.file_in(one)
        other_file = slot.file_in(other)
        if file == other_file or slot.path == ledger.PATH or clashes.is_question(slot.path):
            return True
        if file and other_file:
            return self._are_alike(file, other_file)
        holder = one if file else other
        edit = slot.edits.get(holder.id)
        return edit is not None and self._was_erased(holder, edit)

    def _are_alike(self, one: File, other: File) -> bool:
        if one.blob == other.blob:
            return True
        if max(self._blobs.size(one), self._blobs.size(other)) > MOST_BYTES:
            return False
        return masked_lines.are_alike(self._blobs.read(one), self._blobs.read(other))

    def _was_erased(self, revision: Revision, edit: Edit) -> bool:
        file = edit.after
        assert file
        if self._record.has_file(revision, self._blobs.size(file)):
            return True
        if self._record.has_memory_of(revision, file.path):
            return False  # the erased version had another size, so this is another device's of the same second
        if any(source.new is None for source in self.carrier.sources(revision, edit)):
            return True
        if self._record.has_memory_at(file.path):
            return True
        if not self._blobs.has_read(file):
            return False
        return not self._record.ids.isdisjoint(Version(file.path, self._blobs.read(file)).ids)

    def _rewrite(self, copies: list[Revision]) -> None:
        slots = self._slots(copies)
        outcomes = [self._outcome(slot, copies) for slot in slots]
        message = copies[0].message
        for copy in copies:
            missed = self._erasures_after[copies[0].id] - self._erasures_after[copy.id]
            for replacement in self._note_replacements(copy, slots, outcomes):
                if missed:
                    self._erased_by[replacement] |= missed
            message = masked_lines.combined(message, copy.message)
        kept = next((copy for copy in copies if self._is_clean(copy, message)), None)
        if kept is None:
            kept = copies[0]
            self.new.add(kept, message, [Swap(slot.was, file) for slot, file in zip(slots, outcomes, strict=True)])
        for copy in copies:
            self.new.join(copy.id, kept.id)

    def _outcome(self, slot: Slot, copies: list[Revision]) -> File | None:
        """The file without all that any of the copies lacks."""
        sources = {copy.id: self.carrier.sources(copy, slot.edits[copy.id]) for copy in copies if copy.id in slot.edits}
        # A copy that inherits nothing erased has been through the erasure, and its word is final.
        must_carry = len(sources) == len(copies) and all(sources.values())
        files = []
        for copy in copies:
            file = slot.file_in(copy)
            if file and must_carry:
                file = self.carrier.carried(file, sources[copy.id])
            if file is None or self._record.has_memory_at(file.path):
                return None
            files.append(file)
        outcome = files[0]
        for file in files[1:]:
            if masked_lines.is_new_name(outcome.path, file.path):
                outcome = outcome._replace(path=file.path)
            if file.blob != outcome.blob and self._blobs.size(file) <= MOST_BYTES:
                data = masked_lines.combined(self._blobs.read(outcome), self._blobs.read(file))
                outcome = self._blobs.with_content(outcome, data)
        return outcome

    def _note_replacements(self, copy: Revision, slots: list[Slot], outcomes: list[File | None]) -> list[Replacement]:
        """Gives those that are new with this commit."""
        inherited = self._inherited(copy)
        changed: dict[str, Replacement | None] = {}
        for slot, outcome in zip(slots, outcomes, strict=True):
            if copy.id in slot.edits:
                path = slot.edits[copy.id].path
                own = slot.edits[copy.id].after
            elif slot.was and slot.was != outcome:
                own = next((each.old for each in inherited.values() if each.new == slot.was), slot.was)
                path = own.path
            else:
                continue
            if own and own != outcome:
                changed[path] = Replacement(own, outcome)
            elif path in inherited:
                changed[path] = None
        if changed:  # otherwise it shares its parent's, which keeps a long history cheap
            inherited = {path: each for path, each in (inherited | changed).items() if each}
        self._replacements[copy.id] = inherited
        return list(filter(None, changed.values()))

    def _is_clean(self, copy: Revision, message: bytes) -> bool:
        has_same_parents = self._new_parents(copy) == copy.parents
        return has_same_parents and copy.message == message and not self._replacements[copy.id]

    def _slots(self, copies: list[Revision]) -> list[Slot]:
        changes = [(copy, self._history.edits[copy.id], self._inherited(copy)) for copy in copies]
        return lined_up(changes, self._are_alike)

    def _inherited(self, revision: Revision) -> dict[str, Replacement]:
        if not revision.parents:
            return {}
        return self._replacements.get(revision.parents[0], {})

    def _new_parents(self, revision: Revision) -> list[str]:
        return [self.new.successor(parent) for parent in revision.parents]
