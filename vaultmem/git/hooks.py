"""Putting the hook scripts in a repository, taking them out, and saying how they stand.

The scripts are the same everywhere. A repository's own git config names the interpreter, the vault and, for a code
repository, its name there. So its worktrees share them, and no clone inherits them.
"""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from vaultmem.errors import VaultError
from vaultmem.git import autostash
from vaultmem.git.runner import Git
from vaultmem.notes.paths import replace_file
from vaultmem.settings import Machine

CODE_HOOKS = ("pre-commit", "post-commit")
VAULT_HOOKS = (*CODE_HOOKS, "post-merge", "post-checkout", "pre-push")
_SHARED = "vaultmem.sh"
_USERS = "vaultmem.users"  # the repositories that use a folder which others may share


@dataclass
class Standing:
    repository: str
    folder: str  # where git looks for hooks
    vault: str | None  # None where vaultmem is not set up
    name: str | None  # a linked code repository's
    installed: list[str]
    kept: list[str]  # the user's own hooks, which run before ours
    problems: list[str] = field(default_factory=list)  # each with its fix; none if all is well


def standing(folder: Path) -> Standing:
    """How the hooks stand in the repository that holds `folder`."""
    site = _Site(folder)
    python, vault, name = (site.setting(key) for key in ("python", "vault", "name"))
    wanted = CODE_HOOKS if name and os.path.isabs(vault) else VAULT_HOOKS
    installed = [hook for hook in wanted if python and site.runs_ours(hook)]
    kept = [hook for hook in installed if os.path.lexists(site.kept / hook)]
    place = os.path.normpath(site.top / vault) if vault else None
    found = Standing(str(site.top), str(site.folder), place, name or None, installed, kept)
    fix = "Run `vaultmem hooks install" + (f" --repo {site.top}`." if name else "`.")
    if missing := [hook for hook in wanted if hook not in installed]:
        found.problems.append(f"Not installed: {', '.join(missing)}. {site.objection(is_code=bool(name)) or fix}")
    if python and not os.access(python, os.X_OK):
        found.problems.append(f"The hooks run {python}, which is gone. {fix}")
    if found.vault and not os.path.isdir(found.vault):
        found.problems.append(f"The vault {found.vault} is gone. {fix}")
    return found


def install(vault: Path, *, asked: bool = True) -> Standing:
    """Unless `asked`, a hooks folder that the user set for all their repositories is left alone."""
    site = _Site(vault)
    if not asked and site.is_global and not site.is_default:
        raise VaultError(
            f"core.hooksPath gives all your repositories the hooks in {site.folder}. "
            "`vaultmem hooks install` adds ours there, and they act only in this vault."
        )
    site.install(VAULT_HOOKS, vault=vault.relative_to(site.top).as_posix())
    return standing(vault)


def link(vault: Path, repository: Path, name: str | None = None) -> Standing:
    """Give a code repository the vault's memory. Sources then cite it as "name:path#L10-L20"."""
    site = _Site(repository)
    if site.top == vault or site.main == vault:
        raise VaultError(f"{repository} is the vault's own repository. Leave out --repo.")
    if (site.top / ".vaultmem/config.toml").exists():
        raise VaultError(f"{site.top} is a vault itself, and has its own hooks. Name a code repository.")
    linked = {known: folder for known, folder in Machine.load().repositories.items() if folder != str(site.main)}
    name = name or site.setting("name") or re.sub(r"[^\w.-]+", "-", site.main.name)
    if not re.fullmatch(r"[\w.-]+", name):
        raise VaultError(f"{name!r} cannot name a repository. Use letters, digits, dots and dashes.")
    if name in linked and os.path.isdir(linked[name]):
        raise VaultError(f"The name {name} is taken by {linked[name]}. Give this one another with --name.")
    Machine.save(repositories=linked | {name: str(site.main)})
    is_inside = vault.is_relative_to(site.top)
    place = vault.relative_to(site.top).as_posix() if is_inside else str(vault)
    site.install(VAULT_HOOKS if is_inside else CODE_HOOKS, vault=place, name=name)
    return standing(repository)


def uninstall(folder: Path) -> None:
    """Put the user's own hooks back, and unlink a code repository."""
    site = _Site(folder)
    if name := site.setting("name"):
        linked = Machine.load().repositories.items()
        Machine.save(repositories={known: at for known, at in linked if (known, at) != (name, str(site.main))})
    for key in ("python", "vault", "name"):
        site.git.run("config", "--local", "--unset", f"vaultmem.{key}", check=False)
    try:
        autostash.turn_off(site.git)
        site.remove_scripts()
    except OSError as error:
        raise VaultError(f"The hooks are off, but {error.filename} cannot be removed ({error.strerror}).") from error


class _Site:
    """One repository, and the folder in which git looks for its hooks."""

    def __init__(self, inside: Path) -> None:
        if not inside.is_dir() or not (top := Git(inside.resolve()).top):
            raise VaultError(f"{inside} is not in a git repository. Name one, or make one with `vaultmem init`.")
        self.top, self.git = top, Git(top)
        self.common = (top / self.git.text("rev-parse", "--git-common-dir")).resolve()
        # The last value is the one with which `Git` switches hooks off for our own commands.
        values = self.git.text("config", "--show-scope", "--type=path", "--get-all", "core.hooksPath").split("\n")[:-1]
        scope, _, folder = values[-1].partition("\t") if values else ("", "", self.common / "hooks")
        self.folder, self.is_global = (top / folder).resolve(), scope in ("global", "system")
        self.main = self.common.parent if self.common.name == ".git" else top  # the first of its worktrees
        self.is_default = self.folder.parent == self.common
        # Beside the hooks and under their own names, since a hook may go by its name or its depth.
        self.kept = Path(f"{self.folder}.before-vaultmem")
        in_tree = any(map(self.folder.is_relative_to, (top, self.main)))
        self.is_in_tree = in_tree and not self.folder.is_relative_to(self.common)

    def setting(self, key: str) -> str:
        return self.git.text("config", "--local", f"vaultmem.{key}", check=False)

    def slot(self, hook: str) -> Path:
        """The pre-commit framework rewrites its own script at will, and runs whatever is in .legacy."""
        is_frameworks = b"File generated by pre-commit" in _read(self.folder / hook)
        return self.folder / (f"{hook}.legacy" if is_frameworks else hook)

    def runs_ours(self, hook: str) -> bool:
        slot = self.slot(hook)
        is_script = _is_ours(slot) and (self.folder / _SHARED).is_file()
        return os.access(slot, os.X_OK) and (is_script or f"vaultmem-hook {hook}".encode() in _read(slot))

    def objection(self, *, is_code: bool) -> str | None:
        """Why it is not safe to write to the folder."""
        if self.folder.exists() and not self.folder.is_dir():
            return f"core.hooksPath is {self.folder}, which switches hooks off. Unset it."
        holder = Git(self.folder)
        is_tracked = self.folder.is_dir() and not self.is_default and holder.text("ls-files", check=False)
        if is_tracked or (self.is_in_tree and is_code):
            return (
                f"Git takes hooks from {self.folder}, which is among a repository's own files, so nothing is written "
                "there. Call `vaultmem-hook pre-commit` from its pre-commit hook, and likewise from the others."
            )
        return None

    def install(self, hooks: tuple[str, ...], **settings: str) -> None:
        for key, value in (settings | {"python": sys.executable}).items():
            self.git.run("config", "--local", f"vaultmem.{key}", value)
        if objection := self.objection(is_code=settings["vault"] != "."):
            if all(map(self.runs_ours, hooks)):
                return
            raise VaultError(objection)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            _copy(_SHARED, self.folder / _SHARED)
            for hook in hooks:
                if not self.runs_ours(hook):
                    self._add(hook)
            if not self.is_default:
                add_lines(self.folder / _USERS, [str(self.common)])
            if self.is_in_tree:
                ours = [self.kept, *(self.folder / name for name in (*hooks, _SHARED, _USERS))]
                add_lines(self.common / "info/exclude", [f"/{os.path.relpath(file, self.top)}" for file in ours])
        except OSError as error:
            raise VaultError(f"{self.folder} cannot be written ({error.strerror}). Check its permissions.") from error

    def _add(self, hook: str) -> None:
        slot = self.slot(hook)
        if _is_ours(slot):
            slot.chmod(0o755)
            return
        if os.path.lexists(slot):
            if os.path.lexists(self.kept / hook) and _read(self.kept / hook) != _read(slot):
                raise VaultError(f"{slot} and {self.kept / hook} are both hooks of yours. Join them in one of the two.")
            self.kept.mkdir(exist_ok=True)
            slot.replace(self.kept / hook)
            for helper in self.folder.iterdir():  # that the hook may look for beside itself
                if not helper.name.startswith("vaultmem.") and helper.name.removesuffix(".legacy") not in VAULT_HOOKS:
                    with suppress(OSError):
                        (self.kept / helper.name).symlink_to(Path("..", self.folder.name, helper.name))
        _copy(hook, slot)

    def remove_scripts(self) -> None:
        """They stay while another repository uses them, or the user has added lines to one."""
        users = self.folder / _USERS
        if others := [line for line in _read(users).splitlines() if line != os.fsencode(self.common)]:
            replace_file(users, b"\n".join(others) + b"\n")
            return
        ours = {hook: slot for hook in VAULT_HOOKS if _is_ours(slot := self.slot(hook))}
        if not ours or not all(_read(slot).endswith(b'"$@" || exit\n') for slot in ours.values()):
            return
        for hook, slot in ours.items():
            slot.unlink()
            if os.path.lexists(self.kept / hook):
                (self.kept / hook).replace(slot)
        helpers = [file for file in self.kept.glob("*") if file.is_symlink() and file.name not in VAULT_HOOKS]
        for file in (users, self.folder / _SHARED, *helpers):
            file.unlink(missing_ok=True)
        with suppress(OSError):
            self.kept.rmdir()


def _is_ours(script: Path) -> bool:
    return b"\nvaultmem_hook " in _read(script)


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _copy(script: str, target: Path) -> None:
    """A wheel has the scripts inside the package, and a checkout at its top."""
    package = Path(__file__).parent.parent
    folder = package / "hooks/scripts" if (package / "hooks/scripts").is_dir() else package.parent / "hooks"
    replace_file(target, (folder / script).read_bytes())
    target.chmod(0o755)


def add_lines(file: Path, lines: Iterable[str]) -> None:
    file.parent.mkdir(exist_ok=True)
    replace_file(file, with_lines(_read(file), lines))


def with_lines(data: bytes | None, lines: Iterable[str]) -> bytes:
    """A file of git's, with the lines that it lacks added at its end."""
    data = data or b""
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    present = set(map(bytes.strip, data.splitlines()))
    missing = [line + newline for line in map(os.fsencode, lines) if line not in present]
    return data + (newline if missing and data and not data.endswith(b"\n") else b"") + b"".join(missing)
