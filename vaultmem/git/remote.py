"""One branch of a git remote. Talking to it never asks for a password and never waits for long."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from vaultmem.errors import VaultError, nearest
from vaultmem.git.commit import WITHOUT_LOCK, owning_locks
from vaultmem.git.runner import Git, GitError
from vaultmem.text.secrets import redact

SILENT_SECONDS = 30
_USUAL_BRANCHES = ("main", "master")
_REFUSED = r"(?i)authentication|permission denied|could not read (?:username|password)|host key|\b40[13]\b|denied"


@dataclass
class Remote:
    git: Git
    name: str
    branch: str
    is_upstream: bool
    ssh: dict[str, str]

    @classmethod
    def of(cls, git: Git, name: str | None = None) -> "Remote":
        """The one named, else the branch's upstream, else origin or the only one."""
        config = dict(item.partition("\n")[::2] for item in git.items("config", "-z", "--list"))
        names = [key[7:-4] for key in config if re.fullmatch(r"remote\..+\.url", key)]
        own = (git.branch or "").removeprefix("refs/heads/")
        upstream = config.get(f"branch.{own}.remote")
        if not names:
            raise VaultError("This vault has no remote. Add a private one with `git remote add origin URL`.")
        name = name or (upstream if upstream in names else names[0] if len(names) == 1 else "origin")
        if name not in names:
            raise VaultError(f"This vault has no remote {name!r:.60}. {nearest(name, names)}")
        branch = config.get(f"branch.{own}.merge", own).removeprefix("refs/heads/") if name == upstream else own
        return cls(git, name, branch, name == upstream, _ssh(config.get("core.sshcommand")))

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    def fetch(self) -> str | None:
        """Gives the remote's newest commit, or None if it lacks the branch."""
        if not self.is_upstream:
            self.branch = self._branch_there()
        options = ("--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--progress", "--", self.name)
        try:
            with owning_locks(self.git, WITHOUT_LOCK):
                _talk(self.git, self.name, self.ssh, "fetch", *options, f"+refs/heads/{self.branch}:{self.tracking}")
        except GitError as error:
            if "couldn't find remote ref" not in error.stderr:
                raise
            was_upstream, self.is_upstream = self.is_upstream, False
            return self.fetch() if was_upstream else None
        return self.git.text("rev-parse", "--verify", self.tracking)

    def push(self, commit: str, *, replacing: str | None = None) -> None:
        lease = [f"--force-with-lease=refs/heads/{self.branch}:{replacing}"] if replacing else []
        options = (*lease, "--no-follow-tags", "--recurse-submodules=no", "--progress", "--", self.name)
        with owning_locks(self.git, WITHOUT_LOCK):
            _talk(self.git, self.name, self.ssh, "push", *options, f"{commit}:refs/heads/{self.branch}")

    def push_large_files(self, commit: str) -> None:
        """Git LFS does this in a hook, and our commands run none."""
        _talk(self.git, self.name, self.ssh | {"GIT_LFS_FORCE_PROGRESS": "1"}, "lfs", "push", self.name, commit)

    def newest(self) -> str | None:
        """The remote's newest commit, which is not fetched."""
        ref = f"refs/heads/{self.branch}"
        listed = _talk(self.git, self.name, self.ssh, "ls-remote", "--", self.name, ref).splitlines()
        return next((commit for commit, name in map(str.split, listed) if name == ref), None)

    def track(self, commit: str) -> None:
        with owning_locks(self.git, WITHOUT_LOCK):
            self.git.run("update-ref", self.tracking, commit)

    def other_refs(self) -> list[str]:
        listed = _talk(self.git, self.name, self.ssh, "ls-remote", "--refs", "--", self.name).split()[1::2]
        return [ref for ref in listed if ref != f"refs/heads/{self.branch}"]

    def become_upstream(self) -> None:
        key = f"branch.{(self.git.branch or '').removeprefix('refs/heads/')}"
        if not self.is_upstream and self.git.text("config", f"{key}.remote", check=False) in ("", self.name):
            with owning_locks(self.git, WITHOUT_LOCK):
                self.git.run("config", f"{key}.merge", f"refs/heads/{self.branch}")
                self.git.run("config", "--", f"{key}.remote", self.name)

    def _branch_there(self) -> str:
        """Devices differ in what they call their first branch, and must still meet on one."""
        listed = _talk(self.git, self.name, self.ssh, "ls-remote", "--symref", "--", self.name, "HEAD", "refs/heads/*")
        branches = re.findall(r"\trefs/heads/(\S+)", listed)
        if self.branch in branches or not branches:
            return self.branch
        usual = [each for each in _USUAL_BRANCHES if each in branches]
        if not self.git.head():
            default = [each for each in re.findall(r"ref: refs/heads/(\S+)", listed) if each in branches]
            return str([*default, *usual, *branches][0])
        return usual[0] if usual and self.branch in _USUAL_BRANCHES else self.branch


def reachable_url(url: str) -> str:
    """`url` as it works from any folder, once it has answered."""
    if not url.strip() or url.startswith("-") or re.match(r"(?i)(ext|fd)::", url):
        raise VaultError(f"{redact(url)!r:.80} is not the address of a git repository. Give its URL or path.")
    url = os.path.abspath(local) if os.path.exists(local := os.path.expanduser(url)) else url
    git = Git(Path.cwd())
    _talk(git, url, _ssh(git.text("config", "core.sshCommand", check=False)), "ls-remote", "--", url, "HEAD")
    return url


def _ssh(configured: str | None) -> dict[str, str]:
    is_chosen = configured or os.environ.get("GIT_SSH_COMMAND") or os.environ.get("GIT_SSH")
    return {} if is_chosen else {"GIT_SSH_COMMAND": "ssh -o BatchMode=yes -o ConnectTimeout=15"}


def _talk(git: Git, name: str, ssh: dict[str, str], *arguments: str) -> str:
    env = ssh | {"LC_ALL": "C", "GCM_INTERACTIVE": "never"}
    try:
        return os.fsdecode(git.run(*arguments, env=env, timeout=SILENT_SECONDS))
    except GitError as error:
        telling = r"(?m)^(?:remote: (?:error|fatal)|ssh:|fatal:|error:| ! |.*Permission denied|Host key).*"
        cause = next(iter(re.findall(telling, error.stderr.replace("\r", "\n"))), str(error))
        cause = " ".join(re.sub(r"^(?:fatal|error):|^ ! |\b[0-9a-f]{40,} -> ", "", cause).split()).rstrip(".:")
        if re.search(_REFUSED, cause):
            outcome, fix = "refused you", "Check that `git push` works without a prompt"
        elif "[remote rejected]" in error.stderr:
            outcome, fix = "declined the push", "Check its rules for this branch"
        else:
            outcome, fix = "failed", "Check the address and the network"
        said = f"The remote {name} {outcome} ({cause[:200]}). {fix}; nothing is lost."
        raise GitError(re.sub(r"(?<=://)[^/\s]*@", "", said), error.stderr) from error
