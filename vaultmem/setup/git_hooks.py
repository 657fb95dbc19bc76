"""Installs and removes the git hooks of a vault or of a code repository. Each call gives how they stand afterwards."""

from pathlib import Path

from vaultmem.git import hooks
from vaultmem.git.hooks import Standing

__all__ = ["Standing", "install", "status", "uninstall"]


def install(vault: Path, repository: Path | None, name: str | None) -> Standing:
    """In the vault, or in a code repository, which is then linked to the vault under `name`."""
    if repository:
        return hooks.link(vault, repository, name)
    return hooks.install(vault)


def uninstall(repository: Path) -> Standing:
    hooks.uninstall(repository)
    return status(repository)


def status(repository: Path) -> Standing:
    return hooks.standing(repository)
