"""One branch of a git remote. Talking to it never asks for a password and never waits for long."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from vaultmem.errors import VaultError, nearest
from vaultmem.git import config
from vaultmem.git.failures import GitError, RemoteError, remote_failure
from vaultmem.git.git_locks import owning_locks
from vaultmem.git.journal import SyncCommand
from vaultmem.git.runner import Git
from vaultmem.text.secrets import redact

SILENT_SECONDS = 30
_USUAL_BRANCHES = ("main", "master")
_RUNS_A_PROGRAM = r"(?i)(ext|fd)::"


@dataclass
class Remote:
    git: Git
    name: str
    branch: str
    is_upstream: bool
    variables: dict[str, str]  # that keep git from asking anything

    @classmethod
    def of(cls, git: Git, name: str | None = None) -> "Remote":
        """The one named, else the branch's upstream, else origin or the only one."""
        settings = config.everything(git)
        branch = _own_branch(git)
        upstream = settings.get(f"branch.{branch}.remote")
        name = _chosen_name(settings, name, upstream)
        if name == upstream:
            branch = settings.get(f"branch.{branch}.merge", branch).removeprefix("refs/heads/")
        return cls(git, name, branch, name == upstream, _variables(settings.get("core.sshcommand")))

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    def last_seen(self) -> str | None:
        """The remote's commit at the last fetch or push."""
        return self.git.resolve(self.tracking)

    def fetch(self) -> str | None:
        """Gives the remote's newest commit, or None if it lacks the branch."""
        if not self.is_upstream:
            self.branch = self._branch_there()
        options = ("--no-tags", "--no-recurse-submodules", "--no-auto-gc")
        try:
            self._transfer("fetch", *options, refspec=f"+{self._ref}:{self.tracking}")
        except RemoteError as error:
            if not error.lacks_branch:
                raise
            if not self.is_upstream:
                return None
            self.is_upstream = False
            return self.fetch()
        return self.last_seen()

    def push(self, commit: str, *, replacing: str | None = None) -> None:
        options = ["--no-follow-tags", "--recurse-submodules=no"]
        if replacing:
            options.append(f"--force-with-lease={self._ref}:{replacing}")
        self._transfer("push", *options, refspec=f"{commit}:{self._ref}")

    def push_large_files(self, commit: str) -> None:
        """Git LFS does this in a hook, and our commands run none."""
        _talk(self.git, self.name, self.variables | {"GIT_LFS_FORCE_PROGRESS": "1"}, "lfs", "push", self.name, commit)

    def push_url(self) -> str:
        return self.git.text("remote", "get-url", "--push", "--", self.name)

    def newest(self) -> str | None:
        """The remote's newest commit, which is not fetched."""
        return self._refs(self._ref).get(self._ref)

    def other_refs(self) -> list[str]:
        return [ref for ref in self._refs() if ref != self._ref]

    def track(self, commit: str) -> None:
        """Let this be the commit that was last seen there."""
        with owning_locks(self.git, SyncCommand()):
            self.git.run("update-ref", self.tracking, commit)

    def become_upstream(self) -> None:
        """Unless the branch has another."""
        if self.is_upstream:
            return
        section = f"branch.{_own_branch(self.git)}"
        if config.get(self.git, f"{section}.remote") in (None, self.name):
            with owning_locks(self.git, SyncCommand()):
                self.git.run("config", f"{section}.merge", self._ref)
                self.git.run("config", "--", f"{section}.remote", self.name)

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.branch}"

    def _transfer(self, command: str, *options: str, refspec: str) -> None:
        arguments = (command, *options, "--progress", "--", self.name, refspec)
        try:
            with owning_locks(self.git, SyncCommand()):
                self.git.run(*arguments, env=self.variables, timeout=SILENT_SECONDS)
        except GitError as error:
            raise remote_failure(self.name, error) from error

    def _refs(self, *patterns: str) -> dict[str, str]:
        """The commit of each ref there."""
        listed = _talk(self.git, self.name, self.variables, "ls-remote", "--refs", "--", self.name, *patterns)
        return {ref: commit for commit, ref in map(str.split, listed.splitlines())}

    def _branch_there(self) -> str:
        """Devices differ in what they call their first branch, and must still meet on one."""
        arguments = ("ls-remote", "--symref", "--", self.name, "HEAD", "refs/heads/*")
        listed = _talk(self.git, self.name, self.variables, *arguments)
        branches: list[str] = re.findall(r"\trefs/heads/(\S+)", listed)
        if self.branch in branches or not branches:
            return self.branch
        usual = [each for each in _USUAL_BRANCHES if each in branches]
        if not self.git.head():
            default: list[str] = re.findall(r"ref: refs/heads/(\S+)", listed)
            return next(each for each in [*default, *usual, *branches] if each in branches)
        if usual and self.branch in _USUAL_BRANCHES:
            return usual[0]
        return self.branch


def reachable_url(url: str) -> str:
    """`url` as it works from any folder, once it has answered."""
    if not url.strip() or url.startswith("-") or re.match(_RUNS_A_PROGRAM, url):
        raise VaultError(f"{redact(url)!r:.80} is not the address of a git repository. Give its URL or path.")
    as_path = os.path.expanduser(url)
    if os.path.exists(as_path):
        url = os.path.abspath(as_path)
    git = Git(Path.cwd())
    _talk(git, url, _variables(config.get(git, "core.sshCommand")), "ls-remote", "--", url, "HEAD")
    return url


def make_repository(git: Git) -> None:
    """One that is there already stays as it is."""
    branch = config.get(git, "init.defaultBranch") or "main"
    git.run("-c", f"init.defaultBranch={branch}", "init")


def add_origin(git: Git, url: str) -> None:
    known = config.get(git, "remote.origin.url")
    if not known:
        git.run("remote", "add", "--", "origin", url)
    elif known != url:
        raise VaultError("This folder already has another remote. Use `vaultmem sync`, or choose a new folder.")


def has_remote(git: Git) -> bool:
    return bool(git.text("remote"))


def has_fetched(git: Git) -> bool:
    return bool(git.text("for-each-ref", "refs/remotes"))


def tracking_ref_of(git: Git, branch: str) -> str:
    """The ref that stands for a branch's upstream here. Empty if it has none."""
    return git.text("for-each-ref", "--format=%(upstream)", branch)


def _own_branch(git: Git) -> str:
    return (git.branch or "").removeprefix("refs/heads/")


def _chosen_name(settings: dict[str, str], asked: str | None, upstream: str | None) -> str:
    urls = [key for key in settings if re.fullmatch(r"remote\..+\.url", key)]
    names = [key.removeprefix("remote.").removesuffix(".url") for key in urls]
    if not names:
        raise VaultError("This vault has no remote. Add a private one with `git remote add origin URL`.")
    if not asked and upstream in names:
        return upstream
    if not asked and len(names) == 1:
        return names[0]
    name = asked or "origin"
    if name not in names:
        raise VaultError(f"This vault has no remote {name!r:.60}. {nearest(name, names)}")
    return name


def _variables(ssh_command: str | None) -> dict[str, str]:
    """Git is to speak English, in which its failures are read. An ssh command of the user's stays."""
    variables = {"LC_ALL": "C", "GCM_INTERACTIVE": "never"}
    if not (ssh_command or os.environ.get("GIT_SSH_COMMAND") or os.environ.get("GIT_SSH")):
        variables["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes -o ConnectTimeout=15"
    return variables


def _talk(git: Git, remote: str, variables: dict[str, str], *arguments: str) -> str:
    try:
        return os.fsdecode(git.run(*arguments, env=variables, timeout=SILENT_SECONDS))
    except GitError as error:
        raise remote_failure(remote, error) from error
