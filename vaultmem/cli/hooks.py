"""The commands that manage the git hooks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultmem import display
from vaultmem.cli.common import json_option, open_vault, show

if TYPE_CHECKING:
    from vaultmem.git.hooks import Standing

repo_option = click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="A code repository, in place of the vault's own.",
)


@click.group()
def hooks() -> None:
    """Manage the git hooks of the vault, or of a code repository.

    \b
    Example:
      vaultmem hooks status
    """


@hooks.command()
@repo_option
@click.option("--name", help="What sources call that repository. Default: its folder's name.")
@json_option
def install(repo: Path | None, name: str | None) -> None:
    """Install the hooks, and keep your own. With --repo, link that repository to the vault.

    \b
    Example:
      vaultmem hooks install
    """
    from vaultmem.git import hooks

    if name and not repo:
        raise click.UsageError("--name names a code repository, so it needs --repo.")
    vault = open_vault().path
    show(hooks.link(vault, repo, name) if repo else hooks.install(vault), _standing)


@hooks.command()
@repo_option
@json_option
def uninstall(repo: Path | None) -> None:
    """Remove the hooks, and put your own back. With --repo, unlink that repository.

    \b
    Example:
      vaultmem hooks uninstall
    """
    from vaultmem.git import hooks

    folder = repo or open_vault().path
    hooks.uninstall(folder)
    show(hooks.standing(folder), lambda now: [display.styled(f"vaultmem's hooks no longer run in {now.repository}.")])


@hooks.command()
@repo_option
@json_option
def status(repo: Path | None) -> None:
    """Say which hooks are installed, and what keeps any from working.

    \b
    Example:
      vaultmem hooks status
    """
    from vaultmem.git import hooks

    show(hooks.standing(repo or open_vault().path), _standing)


def _standing(hooks: Standing) -> Iterator[str]:
    return display.facts(
        [
            ("Repository", hooks.repository),
            ("Vault", hooks.vault if hooks.vault != hooks.repository else None),
            ("Cite as", f"--source {hooks.name}:PATH#L10-L20" if hooks.name else None),
            ("Folder", hooks.folder),
            ("Hooks", ", ".join(hooks.installed) or "none"),
            ("Yours run first", ", ".join(hooks.kept) or None),
            *(("Problem", problem) for problem in hooks.problems),
        ]
    )
