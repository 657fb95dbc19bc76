"""The commands that give the vault to agents and apps."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultmem import display
from vaultmem.cli.common import json_option, open_vault, show
from vaultmem.errors import VaultError

if TYPE_CHECKING:
    from vaultmem import Vault

USER_SCOPE = "me"
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_read_only_option = click.option("--read-only", is_flag=True, help="The agent can search and read, but not save.")


@click.command()
@click.option("--scope", metavar="NAME", help="See and write as one person, project or task.")
@click.option("--project", type=_FOLDER, metavar="DIR", help="Use this project's scope, below --scope or `me`.")
@_read_only_option
def mcp(scope: str | None, project: Path | None, read_only: bool) -> None:
    """Serve the vault to an agent, over MCP on standard input and output.

    `vaultmem connect` sets a client up to run this.

    \b
    Example:
      vaultmem mcp --scope me --read-only
    """
    _require_sdk()
    from vaultmem.agents.server import Server

    vault = open_vault() if scope is None else open_vault().scoped(scope)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # clients stop it so, and the SDK would wait for more input
    Server(vault.scoped(_agent_scope(vault, project)) if project else vault, read_only=read_only).run()


@click.command()
@click.argument(
    "client",
    type=click.Choice(["claude-code", "claude-desktop", "cursor", "codex", "obsidian"], case_sensitive=False),
)
@click.option("--project", type=_FOLDER, metavar="DIR", help="For this project alone. Default: for all.")
@_read_only_option
@click.option("--remove", is_flag=True, help="Take it out of the client's settings again.")
@json_option
def connect(client: str, project: Path | None, read_only: bool, remove: bool) -> None:
    """Give an agent this vault as its memory, or install the Obsidian plugin.

    The client's other settings are kept. The agent gets the scope `me`, unless --scope names another.

    \b
    Example:
      vaultmem connect claude-code
      vaultmem connect cursor --project ~/code/sombra
    """
    from vaultmem.agents import clients
    from vaultmem.setup.setup import restore_settings

    if client == "obsidian":
        from vaultmem.obsidian import install

        if project or read_only:
            raise click.UsageError("--project and --read-only are for agents, not for Obsidian.")
        lines = install.connect(open_vault().path, remove)
    elif remove:
        lines = clients.connect(client, project, None)
    else:
        _require_sdk()
        vault = open_vault()
        lines = restore_settings(vault.store)
        vault.index()  # hooks never download the model, and have no time for a first indexing
        lines += clients.connect(client, project, clients.Grant(vault.path, vault.scope or USER_SCOPE, read_only))
        lines += _reach(vault, client, project, read_only)
    show(lines, lambda lines: map(display.styled, lines))


def _agent_scope(vault: Vault, project: Path | None) -> str:
    from vaultmem.agents.projects import project_name

    return (vault.scope or USER_SCOPE) + (f"/{project_name(project)}" if project else "")


def _reach(vault: Vault, client: str, project: Path | None, read_only: bool) -> Iterator[str]:
    scope = _agent_scope(vault, project)
    saved_to = f"{scope}/<project>" if client == "claude-code" and not project else scope
    yield f"The agent can search the notes, chats and memories in {vault.path}. What it finds goes to its provider."
    yield "It never sees private notes or other people's scopes. `private` in .vaultmem/config.toml hides folders."
    yield "It can save nothing." if read_only else f"It can save and change memories in the scope {saved_to}."
    if client == "claude-code":
        yield "Unasked, it is given memories only: a briefing at the start, and those that fit each prompt."
        if not read_only:
            yield "What will last is saved as a conversation ends, and stays in that project."
    if project:
        yield "The settings name paths of this machine, so keep them out of the project's commits."
    yield f"Restart {client} to use it."


def _require_sdk() -> None:
    if not find_spec("mcp"):
        raise VaultError("Agents need the MCP SDK, which is not installed. Run: pip install 'mcp>=2.4,<3'")
