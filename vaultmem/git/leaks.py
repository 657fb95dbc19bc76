"""Secrets in the lines that a commit would add, or in the lines and messages of some commits.

Whole blobs are compared, since an attribute can hide a file from a diff and a private key spans many lines.
"""

from collections.abc import Sequence
from typing import NamedTuple

from vaultmem.git.diffs import FileChange, committed_changes
from vaultmem.git.edits import MOST_BYTES, text_in
from vaultmem.git.runner import Git
from vaultmem.text.secrets import ALLOW_MARK, Secret, find_secrets, redact

HOW_TO_ALLOW = f"If it is a false alarm, add {ALLOW_MARK} to that line."


class Leak(NamedTuple):
    """Where a secret is. It never holds the secret."""

    path: str  # empty for a message
    line: int
    kind: str
    commit: str | None = None
    tag: str | None = None

    def __str__(self) -> str:
        if self.tag:
            return f"the message of the tag {redact(self.tag)} holds {self.kind}"
        if not self.path:
            return f"the commit message of {self.commit!s:.7} holds {self.kind}"
        in_file = f"{redact(self.path)}:{self.line} holds {self.kind}"
        if self.commit:
            return f"{in_file} in {self.commit[:7]}"
        return in_file


def committed_leaks(git: Git, revisions: Sequence[str]) -> list[Leak]:
    """`revisions` are as for `git log`, such as ["HEAD", "--not", "--remotes=origin"]. They may name tags."""
    return leaks_in(git, committed_changes(git, revisions)) + _in_messages(git, revisions)


def leaks_in(git: Git, changes: list[FileChange]) -> list[Leak]:
    """The secrets in new lines. A false alarm that one commit allows is allowed in the others too."""
    by_blob: dict[str, list[FileChange]] = {}
    for change in changes:
        if change.after:
            by_blob.setdefault(change.after.blob, []).append(change)
    found: list[tuple[Leak, str]] = []
    allowed: set[str] = set()
    for blob, data in git.each_blob(by_blob, MOST_BYTES):
        text = text_in(data)
        secrets = find_secrets(text)
        if ALLOW_MARK in text:
            without_allowing = text.replace(ALLOW_MARK, "")
            allowed |= _values(without_allowing, find_secrets(without_allowing)) - _values(text, secrets)
        if secrets:
            for change in by_blob[blob]:
                found += _in_new_lines(git, change, text, secrets)
    return [leak for leak, value in found if not (leak.commit and value in allowed)]


def _in_new_lines(git: Git, change: FileChange, text: str, secrets: list[Secret]) -> list[tuple[Leak, str]]:
    """Each secret, with its value, that lies in a line which no earlier version of the file has."""
    earlier = list(change.merged)
    if change.before:
        earlier.append(change.before.blob)
    old_lines: set[str] = set()
    for _, data in git.each_blob(earlier, MOST_BYTES):
        old_lines.update(line.strip() for line in text_in(data).split("\n"))
    lines = text.split("\n")
    found = []
    for secret in secrets:
        value = text[secret.start : secret.end]
        own_lines = lines[secret.line - 1 : secret.line + value.count("\n")]
        if any(line.strip() not in old_lines for line in own_lines):
            found.append((Leak(change.path, secret.line, secret.kind, change.commit), value))
    return found


def _in_messages(git: Git, revisions: Sequence[str]) -> list[Leak]:
    """The secrets in the messages of the commits, and of every annotated tag on the way to them."""
    listed = git.text("rev-list", "--objects", "--no-object-names", "--filter=tree:0", *revisions, "--")
    leaks = []
    for id, data in git.each_blob(listed.split(), MOST_BYTES):
        header, _, message = data.decode(errors="replace").partition("\n\n")
        leaks += [Leak("", secret.line, secret.kind, id, _tag_name(header)) for secret in find_secrets(message)]
    return leaks


def _tag_name(header: str) -> str | None:
    for line in header.split("\n"):
        if line.startswith("tag "):
            return line.removeprefix("tag ")
    return None


def _values(text: str, secrets: list[Secret]) -> set[str]:
    return {text[secret.start : secret.end] for secret in secrets}
