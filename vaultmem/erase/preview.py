"""An erasure as a person reads it: each file that goes, each line that changes, and what else it costs."""

from vaultmem.erase.cleaning import Cleaner
from vaultmem.erase.erasure import Erasure
from vaultmem.erase.survey import Survey
from vaultmem.erase.versions import Version
from vaultmem.errors import counted
from vaultmem.git.ancestry import count_only_in_reflogs
from vaultmem.memory import clashes, ledger
from vaultmem.memory.report import Change

_MOST_QUOTED = 300  # characters of a file that goes whole


def changes_to_files(survey: Survey, erasure: Erasure) -> list[Change]:
    """Changed lines come first, since they are the surprise."""
    changes = []
    for path, versions in erasure.changed_by_path().items():
        if path == ledger.PATH or clashes.is_question(path):
            changes.append(Change("mask", None, path, "our record of the words"))
        else:
            changes += _changed_lines(survey, erasure, versions)
    for path, new_path in sorted(erasure.names.items()):
        changes.append(Change("rename", None, path, f"to {new_path}"))
    return changes + _removed_files(survey, erasure)


def changes_to_messages(survey: Survey, erasure: Erasure) -> list[Change]:
    revisions = survey.history.revisions.values()
    messages = {f"commit {each.id[:7]}": each.message for each in revisions if not each.is_ours}
    if survey.refs:
        messages |= survey.refs.tag_messages()
    changes = []
    for place, message in messages.items():
        old = Version("", message)
        new = Version("", erasure.words.masked(message))
        for _, line, masked_line in _differing_lines(old, new):
            changes.append(Change("mask", None, place, "its message", line, masked_line))
    return changes


def side_effects(survey: Survey, cleaner: Cleaner) -> list[str]:
    """What is lost with the old history."""
    assert survey.refs
    stray = count_only_in_reflogs(survey.store.git, survey.refs.targets.values())
    notice = "The reflogs are emptied, and git drops all that no branch, tag or stash holds"
    if stray:
        notice += f": {counted(stray, 'commit')} of deleted or amended work"
    notices = [f"{notice}."]
    signed = cleaner.new.count_signed()
    if signed:
        notices.append(f"The signatures of {counted(signed, 'commit')} are lost, with those of tags on rewritten ones.")
    noted = [commit for ref in survey.refs.notes_refs for commit in survey.refs.git_notes(ref)]
    moving = len([commit for commit in noted if cleaner.new.replaces(commit)])
    if moving:
        notices.append(f"The git notes on {counted(moving, 'commit')} move to the new ones, and lose their history.")
    return notices


def _changed_lines(survey: Survey, erasure: Erasure, versions: list[Version]) -> list[Change]:
    changes: dict[tuple[str, str], Change] = {}
    for version in versions:
        is_present = survey.present.get(version.path) == version
        for number, line, masked_line in _differing_lines(version, Version(version.path, erasure.changed[version])):
            known = changes.setdefault((line, masked_line), Change("mask", None, version.path, "", line, masked_line))
            if not known.reason:
                known.reason = f"line {number}" if is_present else "in an earlier version"
            elif is_present:
                known.reason += f", {number}"
    return list(changes.values())


def _differing_lines(old: Version, new: Version) -> list[tuple[int, str, str]]:
    if old.data == new.data:
        return []
    pairs = enumerate(zip(old.note.text.split("\n"), new.note.text.split("\n"), strict=True), 1)
    return [(number, line.strip(), new_line.strip()) for number, (line, new_line) in pairs if line != new_line]


def _removed_files(survey: Survey, erasure: Erasure) -> list[Change]:
    """A memory shows each wording that it had, and another note its opening."""
    changes: dict[tuple[str, str], Change] = {}
    for version in erasure.removed:
        wording = version.wordings[0][:_MOST_QUOTED]
        key = (version.id or version.path, wording if version.is_memory else "")
        changes.setdefault(key, Change("erase", version.id, version.path, _extent(survey, erasure, version), wording))
    shown = {version.path for version in erasure.removed}
    for path in sorted((erasure.paths | {file.path for file in erasure.files}) - shown):
        extent = "every version" if path in erasure.paths else "its earlier name"
        changes[path, ""] = Change("erase", None, path, extent)
    return list(changes.values())


def _extent(survey: Survey, erasure: Erasure, version: Version) -> str:
    is_whole = version.path in erasure.paths or survey.present.get(version.path) == version
    return "every version" if is_whole else "earlier versions"
