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
from vaultmem.git.message import PREFIX, Step, compose, is_ours, steps_in, verbs_in
from vaultmem.git.runner import Git
from vaultmem.git.steps import SavedStep, State, Steps
from vaultmem.git.trees import files_at
from vaultmem.git.writer import MOST_READ_BYTES
from vaultmem.notes.files import FileWrite

_MOST_COMMITS = 500
_SHORTEST_NAME = 7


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
        """Every id by which an undo may name it."""
        names = {self.id}
        if self.original:
            names.add(self.original)
        if self.saved:
            names.add(self.saved.id)
        return names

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
        yield from self._waiting()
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
            return [_as_ours(step) for step in self._saved if len(name) >= _SHORTEST_NAME and step.id.startswith(name)]
        for step in (*self._in_history, *self._loose):
            if id in (step.id, step.original):
                return [step]
        ours = self._ours_among([commit for commit in self._log("--no-walk", id) if commit.id == id])
        if ours:
            return ours
        linked = [step for step in self._in_history if step.saved]
        changed = {change.path for change in changed_files(git, [id], renames="--no-renames")[id]}
        return [step for step in (*self._waiting(), *linked, *self._loose) if self._came_with(step, id, changed)]

    def knows(self, name: str) -> bool:
        is_saved = any(step.id == name for step in self._saved)
        return is_saved or name in self._names

    def precedes_erasure(self, step: OurStep) -> bool:
        """Whether it was made without the last erasure, if perhaps later and on another device."""
        erasures = [each for each in self._in_history if "erase" in each.verbs]
        if not erasures or not step.is_in_history:
            return False
        return not self._git.is_ancestor(erasures[0].id, step.id)

    def changes(self, step: OurStep) -> list[FileWrite]:
        """What the step wrote, as it was first made."""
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
                before = blobs[file.before.blob] if file.before else None
                after = blobs[file.after.blob] if file.after else None
                changes.append(FileWrite(file.path, before, after))
            elif step.proof is Proof.RECORDED:
                raise VaultError(f"{file.path} is too large to be read, so nothing is undone. Use `git revert`.")
        return changes

    def was_made_here(self, step: OurStep) -> bool:
        """Whether a step without a commit was last seen on the branch as it is now."""
        saved = step.saved
        if not saved:
            return False
        if saved.state is State.WAITING:
            return True
        if saved.branch != self._git.branch:
            return False
        return saved.state is State.ASIDE or self._git.is_ancestor(saved.head or "HEAD", "HEAD")

    def _waiting(self) -> list[OurStep]:
        return [_as_ours(step) for step in reversed(self._saved) if step.state is State.WAITING]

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
        """The steps of those commits that we made, out of some that have our kind of message."""
        if not commits:
            return []
        seen = defaultdict(list)  # every version of each commit that HEAD has been at, newest first
        for entry in self._log("-g", f"-{_MOST_COMMITS * 4}", "HEAD"):
            seen[entry.identity].append(entry)
        whole = {step.commit: step for step in self._saved if step.state is State.SWEPT}
        taken = {commit.id for commit in commits}
        found = []
        for commit in commits:
            versions = seen[commit.identity]
            original = _as_we_made_it(commit, versions, taken)
            step = OurStep(commit.id, commit.message, commit.written, Proof.RECORDED, original)
            if original:
                taken.add(original)
                found.append(replace(step, saved=whole.get(original)))
                continue
            first = versions[-1] if versions else commit
            if first.was_made_by_user and "erase" not in step.verbs:
                continue
            step.proof = Proof.UNTOUCHED if first.written == first.committed else Proof.REWRITTEN
            is_another_step = first.id != commit.id and first.id in taken  # with the same message and second
            if not is_another_step:
                step.original = first.id
            found.append(step)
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
        """Whether the commit's version of a file has this edit."""
        entry = files_at(self._git, commit, [change.path]).get(change.path)
        found = self._git.objects.read(entry.blob, MOST_READ_BYTES) if entry else None
        data = found.data if found else None
        try:
            return is_same(carry(*change, data), data)
        except Overlap:
            return False

    def _log(self, *arguments: str) -> list[_Logged]:
        """The commits that have our kind of message."""
        form = "--format=%H%n%at%n%ct%n%gs%n%B"
        output = self._git.run("log", "-z", form, f"--grep=^{PREFIX}", *arguments, "--", check=False)
        commits = []
        for entry in filter(None, output.decode(errors="replace").split("\0")):
            id, written, committed, how, message = entry.split("\n", 4)
            if is_ours(message):
                commits.append(_Logged(id, int(written or 0), int(committed or 0), how, message))
        return commits


def _as_we_made_it(commit: _Logged, versions: list[_Logged], taken: set[str]) -> str | None:
    """The version of a commit that this machine made, unless another commit stands for that."""
    made = [version.id for version in versions if version.was_made_by_us]
    if commit.id in made:
        return commit.id
    return next((id for id in made if id not in taken), None)


def _as_ours(saved: SavedStep) -> OurStep:
    message = compose(saved.verbs, saved.lines)
    return OurStep(saved.id, message, saved.time, Proof.RECORDED, saved.commit, saved, is_in_history=False)
