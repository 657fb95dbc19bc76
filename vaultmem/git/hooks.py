"""Putting the hook scripts in a repository, taking them out, and saying how they stand.

The scripts are the same everywhere. A repository's own git config names the interpreter, the vault and, for a code
repository, its name there. So its worktrees share them, and no clone inherits them.
"""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from vaultmem.errors import VaultError
from vaultmem.git import autostash
from vaultmem.git.hook_folder import CODE_HOOKS, VAULT_HOOKS, HookFolder
from vaultmem.settings import Machine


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
    hooks = HookFolder(folder)
    python = hooks.setting("python")
    vault = hooks.setting("vault")
    name = hooks.setting("name")
    wanted = CODE_HOOKS if name and os.path.isabs(vault) else VAULT_HOOKS
    installed = [hook for hook in wanted if python and hooks.runs_ours(hook)]
    kept = [hook for hook in installed if os.path.lexists(hooks.kept / hook)]
    place = os.path.normpath(hooks.top / vault) if vault else None
    found = Standing(str(hooks.top), str(hooks.folder), place, name or None, installed, kept)
    fix = f"Run `vaultmem hooks install --repo {hooks.top}`." if name else "Run `vaultmem hooks install`."
    missing = [hook for hook in wanted if hook not in installed]
    if missing:
        found.problems.append(f"Not installed: {', '.join(missing)}. {hooks.objection(is_code=bool(name)) or fix}")
    if python and not os.access(python, os.X_OK):
        found.problems.append(f"The hooks run {python}, which is gone. {fix}")
    if found.vault and not os.path.isdir(found.vault):
        found.problems.append(f"The vault {found.vault} is gone. {fix}")
    return found


def install(vault: Path, *, asked: bool = True) -> Standing:
    """Unless `asked`, a hooks folder that the user set for all their repositories is left alone."""
    hooks = HookFolder(vault)
    if not asked and hooks.is_global and not hooks.is_default:
        raise VaultError(
            f"core.hooksPath gives all your repositories the hooks in {hooks.folder}. "
            "`vaultmem hooks install` adds ours there, and they act only in this vault."
        )
    hooks.install(VAULT_HOOKS, vault=vault.relative_to(hooks.top).as_posix())
    return standing(vault)


def link(vault: Path, repository: Path, name: str | None = None) -> Standing:
    """Give a code repository the vault's memory. Sources then cite it as "name:path#L10-L20"."""
    hooks = HookFolder(repository)
    if vault in (hooks.top, hooks.main):
        raise VaultError(f"{repository} is the vault's own repository. Leave out --repo.")
    if (hooks.top / ".vaultmem/config.toml").exists():
        raise VaultError(f"{hooks.top} is a vault itself, and has its own hooks. Name a code repository.")
    linked = {known: folder for known, folder in Machine.load().repositories.items() if folder != str(hooks.main)}
    name = name or hooks.setting("name") or re.sub(r"[^\w.-]+", "-", hooks.main.name)
    if not re.fullmatch(r"[\w.-]+", name):
        raise VaultError(f"{name!r} cannot name a repository. Use letters, digits, dots and dashes.")
    if name in linked and os.path.isdir(linked[name]):
        raise VaultError(f"The name {name} is taken by {linked[name]}. Give this one another with --name.")
    Machine.save(repositories=linked | {name: str(hooks.main)})
    if vault.is_relative_to(hooks.top):
        hooks.install(VAULT_HOOKS, vault=vault.relative_to(hooks.top).as_posix(), name=name)
    else:
        hooks.install(CODE_HOOKS, vault=str(vault), name=name)
    return standing(repository)


def uninstall(folder: Path) -> None:
    """Put the user's own hooks back, and unlink a code repository."""
    hooks = HookFolder(folder)
    name = hooks.setting("name")
    if name:
        linked = dict(Machine.load().repositories)
        if linked.get(name) == str(hooks.main):
            del linked[name]
        Machine.save(repositories=linked)
    for key in ("python", "vault", "name"):
        hooks.git.run("config", "--local", "--unset", f"vaultmem.{key}", check=False)
    try:
        autostash.turn_off(hooks.git)
        hooks.remove_scripts()
    except OSError as error:
        raise VaultError(f"The hooks are off, but {error.filename} cannot be removed ({error.strerror}).") from error
