"""The ways in which git fails, as types. Git tells them apart only in its prose, which is read here alone."""

import re

from vaultmem.errors import VaultError

_UNKNOWN_AUTHOR = r"user\.email|ident"
_NO_SUCH_BRANCH = "couldn't find remote ref"
_REFUSED_LOGIN = r"(?i)authentication|denied|could not read (?:username|password)|host key|\b40[13]\b"
_ABOUT_SIZE = r"(?i)too (?:large|big)|large files?|file size|size limit|exceeds|maximum allowed size|\b413\b"
_TELLING_LINE = r"(?m)^(?:remote: (?:error|fatal)|ssh:|fatal:|error:| ! |.*Permission denied|Host key).*"
_LINE_PREFIXES = r"^(?:fatal|error):|^ ! |\b[0-9a-f]{40,} -> "
_LOGIN_IN_URL = r"(?<=://)[^/\s]*@"


class GitError(VaultError):
    """Git failed. `stderr` has all that it said."""

    def __init__(self, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.stderr = stderr


class Killed(GitError):
    """Git was ended from outside, so its lock files may still be there."""


class UnknownAuthor(GitError):
    """Git has no name or address to put in a commit."""


class RemoteError(GitError):
    """Talking to a remote failed."""

    @property
    def lacks_branch(self) -> bool:
        return _NO_SUCH_BRANCH in self.stderr

    @property
    def was_rejected(self) -> bool:
        """Whether the remote answered and did not take the push, perhaps because another device was quicker."""
        return "rejected]" in self.stderr

    @property
    def is_about_size(self) -> bool:
        return re.search(_ABOUT_SIZE, self.stderr) is not None


def failure(command: str, errors: bytes) -> GitError:
    """The error for a command that ended badly and said this."""
    stderr = errors.decode(errors="replace").strip()
    if command == "commit-tree" and re.search(_UNKNOWN_AUTHOR, stderr):
        return UnknownAuthor("git does not know who you are; set user.name and user.email with `git config`", stderr)
    cause = " ".join(_first_complaint(stderr).split())
    return GitError(f"git {command} failed: {cause}", stderr)


def killed(command: str) -> Killed:
    return Killed(f"git {command} was killed. Check the disk and memory, then try again.")


def remote_failure(remote: str, error: GitError) -> RemoteError:
    """The same failure in the words of a person who syncs, without any password from the address."""
    telling = re.search(_TELLING_LINE, error.stderr.replace("\r", "\n"))
    line = telling[0] if telling else str(error)
    cause = " ".join(re.sub(_LINE_PREFIXES, "", line).split()).rstrip(".:")
    if re.search(_REFUSED_LOGIN, cause):
        advice = f"refused you ({cause:.200}). Check that `git push` works without a prompt"
    elif "[remote rejected]" in error.stderr:
        advice = f"declined the push ({cause:.200}). Check its rules for this branch"
    else:
        advice = f"failed ({cause:.200}). Check the address and the network"
    message = f"The remote {remote} {advice}; nothing is lost."
    return RemoteError(re.sub(_LOGIN_IN_URL, "", message), error.stderr)


def _first_complaint(stderr: str) -> str:
    for line in stderr.split("\n"):
        if line.startswith(("fatal:", "error:")):
            return line.partition(":")[2]
    return stderr
