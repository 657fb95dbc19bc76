"""Lining up the changes of a commit's copies, file by file, although an erasure may have renamed a file in some."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

from vaultmem.erase.masked_lines import is_new_name
from vaultmem.erase.unaware_edits import Replacement
from vaultmem.git.history import Edit, File, Revision

# A commit, its edits, and the replacements that hold for its first parent.
Copy = tuple[Revision, list[Edit], dict[str, Replacement]]
Likeness = Callable[[File, File], bool]


@dataclass
class Slot:
    """One file that at least one of the copies changes."""

    path: str
    was: File | None  # in the first parent, as the new history has it
    edits: dict[str, Edit] = field(default_factory=dict)  # by commit

    def file_in(self, copy: Revision) -> File | None:
        return self.edits[copy.id].after if copy.id in self.edits else self.was


def lined_up(copies: list[Copy], are_alike: Likeness) -> list[Slot]:
    slots: dict[str, Slot] = {}
    for revision, edits, replacements in copies:
        for edit in edits:
            was = replacements[edit.path].new if edit.path in replacements else edit.before
            path = was.path if was else edit.path
            slots.setdefault(path, Slot(path, was)).edits[revision.id] = edit
    added_by: dict[frozenset[str], list[Slot]] = defaultdict(list)
    for slot in slots.values():
        if slot.was is None and len(slot.edits) < len(copies):
            added_by[frozenset(slot.edits)].append(slot)
    for some, others in combinations(added_by, 2):
        for slot in added_by[some]:
            _join_renamed(slot, added_by[others], are_alike)
    return [slot for slot in slots.values() if slot.edits]


def _join_renamed(slot: Slot, others: list[Slot], are_alike: Likeness) -> None:
    """Move into `slot` the edits of the one of the others that is the same file under another name."""
    file = _added_file(slot)
    if file is None:
        return
    candidates = []
    for other in others:
        is_renamed = is_new_name(slot.path, other.path) or is_new_name(other.path, slot.path)
        other_file = _added_file(other)
        if other_file and is_renamed and slot.edits.keys().isdisjoint(other.edits):
            candidates.append((are_alike(file, other_file), other))
    if candidates:
        _, best = max(candidates, key=lambda candidate: candidate[0])
        slot.edits.update(best.edits)
        best.edits.clear()


def _added_file(slot: Slot) -> File | None:
    return next((edit.after for edit in slot.edits.values() if edit.after), None)
