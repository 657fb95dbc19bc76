"""The commands that manage the git hooks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultmem.cli.common import open_vault, show
from vaultmem.cli.options import json_option
from vaultmem.display import terminal

if TYPE_CHECKING:
    from vaultmem.setup.git_hooks import Standing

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
    from vaultmem.setup import git_hooks

    if name and not repo:
        raise click.UsageError("--name names a code repository, so it needs --repo.")
    show(git_hooks.install(open_vault().path, repo, name), _standing)


@hooks.command()
@repo_option
@json_option
def uninstall(repo: Path | None) -> None:
    """Remove the hooks, and put your own back. With --repo, unlink that repository.

    \b
    Example:
      vaultmem hooks uninstall
    """
    from vaultmem.setup import git_hooks

    standing = git_hooks.uninstall(repo or open_vault().path)
    show(standing, lambda _: [terminal.styled(f"vaultmem's hooks no longer run in {standing.repository}.")])


@hooks.command()
@repo_option
@json_option
def status(repo: Path | None) -> None:
    """Say which hooks are installed, and what keeps any from working.

    \b
    Example:
      vaultmem hooks status
    """
    from vaultmem.setup import git_hooks

    show(git_hooks.status(repo or open_vault().path), _standing)


def _standing(standing: Standing) -> Iterator[str]:
    facts: list[tuple[str, object]] = [("Repository", standing.repository)]
    if standing.vault != standing.repository:
        facts.append(("Vault", standing.vault))
    if standing.name:
        facts.append(("Cite as", f"--source {standing.name}:PATH#L10-L20"))
    facts.append(("Folder", standing.folder))
    facts.append(("Hooks", ", ".join(standing.installed) or "none"))
    facts.append(("Yours run first", ", ".join(standing.kept)))
    facts += [("Problem", problem) for problem in standing.problems]
    return terminal.facts(facts)
