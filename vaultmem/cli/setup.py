"""The commands that set a vault up and say how it stands."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaultmem import display
from vaultmem.cli.common import has_terminal, json_option, open_vault, show, wants_json
from vaultmem.errors import counted

if TYPE_CHECKING:
    from vaultmem.setup.doctor import Check
    from vaultmem.setup.setup import Indexed, Overview


@click.command()
@click.argument("path", type=click.Path(file_okay=False), required=False)
@click.option("--from", "url", metavar="URL", help="Set up this device with the vault in a git repository.")
@click.option(
    "--default/--no-default", default=None, help="Use this vault when no other is named. Without it, you are asked."
)
@click.option("--new-settings", is_flag=True, help="Start with default settings, if the vault's are lost for good.")
@json_option
@click.pass_context
def init(ctx: click.Context, path: str | None, url: str | None, default: bool | None, new_settings: bool) -> None:
    """Create a vault, or adopt a folder without touching a note.

    \b
    Example:
      vaultmem init ~/notes
      vaultmem init ~/notes --from git@example.org:you/notes.git
    """
    from vaultmem import Vault
    from vaultmem.settings import CONFIG, Machine
    from vaultmem.setup.setup import renew_settings
    from vaultmem.store.lost_settings import LOST, SettingsLost

    path = path or ctx.find_root().params["vault"] or os.environ.get("VAULTMEM_VAULT")
    if url and not path and os.listdir():
        raise click.UsageError("--from needs the folder for the vault, as in `vaultmem init ~/notes --from URL`.")
    try:
        vault = Vault.init(path or ".", from_url=url)
    except SettingsLost:
        may_ask = has_terminal() and not wants_json()
        if not (new_settings or (may_ask and click.confirm(f"{LOST} Start with new settings, in which none is?"))):
            raise
        renew_settings(Vault(path or ".").store)
        vault = Vault.init(path or ".", from_url=url)
        vault.notices.append(f"No folder is private now. Name yours under `private` in {CONFIG}.")
    indexed = vault.index()
    lines = [f"The vault {vault.path} is ready.", *_indexed(indexed), *vault.notices]
    show({"path": vault.path, "notices": vault.notices}, lambda _: map(display.styled, lines))
    current = Machine.load().vault
    if default is None and current != str(vault.path) and not wants_json():
        if has_terminal():
            default = click.confirm("Make it your default vault?", default=not current)
        else:
            click.echo("`vaultmem init --default` would make it your default vault.")
    if default:
        Machine.save(vault=str(vault.path))


@click.command()
@click.option("--rebuild", is_flag=True, help="Throw the index away first.")
@json_option
def index(rebuild: bool) -> None:
    """Bring the index up to date, and fetch the model if it is missing.

    Every query updates the index anyway.

    \b
    Example:
      vaultmem index
    """
    show(open_vault().index(rebuild=rebuild), lambda done: map(display.styled, _indexed(done)))


def _indexed(done: Indexed) -> Iterator[str]:
    work = f"{counted(done.read, 'note')} read, {counted(done.embedded, 'passage')} embedded"
    yield f"Indexed {counted(done.notes, 'note')} in {counted(done.passages, 'passage')} ({work})."
    yield f"Model: {done.model or 'none, so recall runs on keywords'}"


@click.command()
@json_option
def status() -> None:
    """Say what the vault holds and how it stands.

    \b
    Example:
      vaultmem status
    """
    show(open_vault().status(), _overview)


def _overview(vault: Overview) -> Iterator[str]:
    return display.facts(
        [
            ("Vault", vault.path),
            ("Notes", f"{vault.notes:,} in {vault.passages:,} passages"),
            ("Memories", ", ".join(f"{count:,} {status}" for status, count in vault.memories.items()) or "none"),
            ("Model", vault.model or "none, so recall runs on keywords"),
            ("Git", vault.git),
            ("Uncommitted", f"{vault.uncommitted} writes, which the next one commits" if vault.uncommitted else None),
            ("Paused", "yes; `vaultmem resume` switches memory on" if vault.paused else None),
            *(("Problem", problem) for problem in vault.problems[:20]),
        ]
    )


@click.command()
@json_option
def doctor() -> None:
    """Check the whole set-up, and give the fix for each fault.

    It looks at git, the hooks, the model, the index, the settings, ids, properties and connected agents.
    The exit code is 1 if anything needs mending.

    \b
    Example:
      vaultmem doctor
    """
    from vaultmem.agents.clients import check_connections

    checks = [*open_vault().doctor(), check_connections()]
    show(checks, _checks)
    sys.exit(1 if any(check.problems for check in checks) else 0)


def _checks(checks: list[Check]) -> Iterator[str]:
    for check in checks:
        verdict = display.styled("fix", fg="red", bold=True) if check.problems else display.styled("ok ", fg="green")
        yield display.row(verdict, f"{check.name:10}", display.styled(check.summary))
        yield from (f"     - {display.row(display.styled(problem))}" for problem in check.problems)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    Example:
      eval "$(vaultmem completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(ctx.find_root().command, {}, "vaultmem", "_VAULTMEM_COMPLETE", f"{shell}_source")
