"""Which steps are ours, and what each of them wrote.

A message proves nothing, since an amend or a squash keeps it and anybody can type one. The reflog does: it tells our
commits from those of `git commit`, and still leads to each as we made it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from vaultmem.errors import VaultError
from vaultmem.git.carrying import Overlap, carry, is_same
from vaultmem.git.diffs import changed_files
from vaultmem.git.message import PREFIX, Step, compose, steps_in, verbs_in
from vaultmem.git.runner import Git
from vaultmem.git.steps import SavedStep, State, Steps
from vaultmem.git.trees import files_at
from vaultmem.git.writer import MOST_READ_BYTES
from vaultmem.notes.files import FileWrite

_MOST_COMMITS = 500


class Proof(Enum):
    """How sure it is that all of a step's changes are ours."""

    RECORDED = auto()  # this machine saw us make them
    UNTOUCHED = auto()  # the commit came from elsewhere, and shows no sign of an amend or a rebase
    REWRITTEN = auto()  # it was amended or rebased, and is not at hand as it was before


class _Logged(NamedTuple):
    id: str
    written: int  # the author's time, which an amend and a rebase keep
    committed: int
    how: str  # the line in the reflog
    message: str

    @property
    def identity(self) -> tuple[int, str]:
        return self.written, self.message.strip()

    @property
    def was_made_by_us(self) -> bool:
        return self.how == self.message.partition("\n")[0]

    @property
    def was_made_by_user(self) -> bool:
        action = self.how.partition(":")[0]
        return action.startswith("commit") or action.endswith(("(squash)", "(fixup)", "(reword)"))


@dataclass
class OurStep:
    id: str  # of its commit, or else of its record
    message: str
    time: float
    proof: Proof
    original: str | None = None  # the commit as it was first made
    saved: SavedStep | None = None
    is_in_history: bool = True  # as a commit of its own

    @property
    def names(self) -> set[str]:
        return {name for name in (self.id, self.original, self.saved and self.saved.id) if name}

    @property
    def verbs(self) -> list[str]:
        return verbs_in(self.message)

    @property
    def lines(self) -> list[Step]:
        return steps_in(self.message) or []

    @property
    def title(self) -> str:
        return self.message.partition("\n")[0].removeprefix(PREFIX)


class Authorship:
    def __init__(self, git: Git, steps: Steps) -> None:
        self._git = git
        self._saved = steps.of(*State)

    def newest_first(self) -> Iterator[OurStep]:
        """Also those that wait, and those that the user has swept or squashed into a commit of their own."""
        yield from (_as_ours(step) for step in reversed(self._saved) if step.state is State.WAITING)
        loose = list(self._loose)
        for step in self._in_history:
            while loose and self._is_newer(loose[0], step):
                yield loose.pop(0)
            yield step
        yield from loose

    def named(self, name: str) -> list[OurStep]:
        """The step with this id, or the steps that the user's commit of that name holds. Newest first."""
        git = self._git
        id = git.text("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", check=False)
        if not id:
            return [_as_ours(step) for step in self._saved if len(name) >= 7 and step.id.startswith(name)]
        if known := [step for step in (*self._in_history, *self._loose) if id in (step.id, step.original)]:
            return known[:1]
        if ours := self._ours_among([commit for commit in self._log("--no-walk", id) if commit.id == id]):
            return ours
        waiting = [_as_ours(step) for step in reversed(self._saved) if step.state is State.WAITING]
        linked = [step for step in self._in_history if step.saved]
        changed = {change.path for change in changed_files(git, [id], renames="--no-renames")[id]}
        return [step for step in (*waiting, *linked, *self._loose) if self._came_with(step, id, changed)]

    def knows(self, name: str) -> bool:
        is_saved = any(step.id == name for step in self._saved)
        return is_saved or name in self._names

    def precedes_erasure(self, step: OurStep) -> bool:
        """Whether it was made without the last erasure, if perhaps later and on another device."""
        erasure = next((each for each in self._in_history if "erase" in each.verbs), None)
        return bool(erasure and step.is_in_history and not self._git.is_ancestor(erasure.id, step.id))

    def changes(self, step: OurStep) -> list[FileWrite]:
        if step.saved:
            return [step.saved.change(path) for path in step.saved.paths]
        commit = step.original or step.id
        files = changed_files(self._git, [commit], renames="--no-renames")[commit]
        ids = (entry.blob for file in files for entry in (file.before, file.after) if entry)
        blobs = dict(self._git.each_blob(ids, MOST_READ_BYTES))
        changes = []
        for file in files:
            entries = (file.before, file.after)
            if all(entry.blob in blobs for entry in entries if entry):
                before, after = (blobs[entry.blob] if entry else None for entry in entries)
                changes.append(FileWrite(file.path, before, after))
            elif step.proof is Proof.RECORDED:
                raise VaultError(f"{file.path} is too large to be read, so nothing is undone. Use `git revert`.")
        return changes

    def was_made_here(self, step: OurStep) -> bool:
        """Whether a step without a commit was last seen on the branch as it is now."""
        saved = step.saved
        if not saved or saved.state is State.WAITING:
            return bool(saved)
        if saved.branch != self._git.branch:
            return False
        return saved.state is State.ASIDE or self._git.is_ancestor(saved.head or "HEAD", "HEAD")

    @cached_property
    def _in_history(self) -> list[OurStep]:
        return self._ours_among(self._log(f"-{_MOST_COMMITS}", "--no-merges", "HEAD"))

    @cached_property
    def _names(self) -> set[str]:
        return {name for step in (*self._in_history, *self._loose) for name in step.names}

    @cached_property
    def _loose(self) -> list[OurStep]:
        """The steps that this history has no commit for, newest first."""
        known = {name for step in self._in_history for name in step.names}
        loose = [_as_ours(step) for step in reversed(self._saved) if step.state is not State.WAITING]
        loose = [step for step in loose if step.saved and step.saved.commit not in known]
        known.update(step.saved.commit for step in loose if step.saved and step.saved.commit)
        for commit in self._log("-g", f"-{_MOST_COMMITS}", self._git.branch or "HEAD"):
            if commit.was_made_by_us and commit.id not in known:
                known.add(commit.id)
                loose.append(OurStep(commit.id, commit.message, commit.written, Proof.RECORDED, is_in_history=False))
        return sorted(loose, key=lambda step: step.time, reverse=True)

    def _ours_among(self, commits: list[_Logged]) -> list[OurStep]:
        seen = defaultdict(list)  # every version of each commit that HEAD has been at, newest first
        for entry in self._log("-g", f"-{_MOST_COMMITS * 4}", "HEAD") if commits else ():
            seen[entry.identity].append(entry)
        whole = {step.commit: step for step in self._saved if step.state is State.SWEPT}
        taken = {commit.id for commit in commits}
        found = []
        for commit in commits:
            versions = seen[commit.identity]
            made = [each.id for each in versions if each.was_made_by_us]
            original = commit.id if commit.id in made else next((id for id in made if id not in taken), None)
            step = OurStep(commit.id, commit.message, commit.written, Proof.RECORDED, original)
            if original:
                taken.add(original)
                found.append(replace(step, saved=whole.get(original)))
                continue
            first = versions[-1] if versions else commit
            if not first.was_made_by_user or "erase" in step.verbs:
                proof = Proof.UNTOUCHED if first.written == first.committed else Proof.REWRITTEN
                is_twin = first.id != commit.id and first.id in taken  # another step of the same second
                found.append(replace(step, proof=proof, original=None if is_twin else first.id))
        return found

    def _is_newer(self, loose: OurStep, step: OurStep) -> bool:
        if loose.time > step.time:
            return True
        head = loose.saved.head if loose.saved else loose.id
        return bool(head and self._git.is_ancestor(step.original or step.id, head))

    def _came_with(self, step: OurStep, commit: str, changed: set[str]) -> bool:
        """Whether the commit has an edit of the step that its parent lacks."""
        if step.saved and changed.isdisjoint(step.saved.paths):
            return False
        for change in self.changes(step):
            is_new = change.path in changed and not self._holds(f"{commit}^", change)
            if is_new and self._holds(commit, change):
                return True
        return False

    def _holds(self, commit: str, change: FileWrite) -> bool:
        blobs = [entry.blob for entry in files_at(self._git, commit, [change.path]).values()]
        data = next((data for _, data in self._git.each_blob(blobs, MOST_READ_BYTES)), None)
        try:
            return is_same(carry(*change, data), data)
        except Overlap:
            return False

    def _log(self, *arguments: str) -> list[_Logged]:
        form = "--format=%H%n%at%n%ct%n%gs%n%B"
        output = self._git.run("log", "-z", form, f"--grep=^{PREFIX}", *arguments, "--", check=False)
        fields = (entry.split("\n", 4) for entry in output.decode(errors="replace").split("\0") if entry)
        commits = (_Logged(id, int(at or 0), int(ct or 0), how, message) for id, at, ct, how, message in fields)
        return [commit for commit in commits if commit.message.startswith(PREFIX)]


def _as_ours(saved: SavedStep) -> OurStep:
    message = compose(saved.verbs, saved.lines)
    return OurStep(saved.id, message, saved.time, Proof.RECORDED, saved.commit, saved, is_in_history=False)
