"""The commands that bring devices together, and that erase for good."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from vaultmem.cli.common import ask_first, open_vault, show, text_of, wants_json
from vaultmem.cli.options import json_option, yes_option
from vaultmem.display import terminal

if TYPE_CHECKING:
    from collections.abc import Iterator

    from vaultmem import Report

_MOST_SHOWN = 20


@click.command()
@click.argument("remote", required=False)
@yes_option
@json_option
def sync(remote: str | None, yes: bool) -> None:
    """Commit your edits, merge those of other devices, dream and push.

    It asks before a mass deletion, and before it replaces the remote's history after an erasure.

    \b
    Example:
      vaultmem sync
    """
    show(open_vault().sync(remote, ask=lambda question: ask_first(question, yes)), _briefly)


def _briefly(done: Report) -> Iterator[str]:
    """The report with only its first changes."""
    more = len(done.changes) - _MOST_SHOWN
    if more > 0:
        notices = [f"And {more:,} more, which --json lists.", *done.notices]
        done = replace(done, changes=done.changes[:_MOST_SHOWN], notices=notices)
    return terminal.report(done)


@click.command()
@click.argument("id", required=False)
@click.option("--text", help='Erase these whole words from the notes. "-" reads them from standard input.')
@click.option("--scope", metavar="NAME", help="Erase all of one person, project or task.")
@click.option("--path", metavar="FILE", help="Erase this file or folder, counted from the top of the vault.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@yes_option
@json_option
def erase(id: str | None, text: str | None, scope: str | None, path: str | None, dry_run: bool, yes: bool) -> None:
    """Remove a memory, words, a scope or a file, with all its history.

    It shows what will go and asks first. It cannot be undone.

    \b
    Example:
      vaultmem erase k8pc5dv7 --dry-run
    """
    shown: list[str] = []  # the preview's notices, with which the outcome's begin

    def ask(preview: Report) -> None:
        click.echo("\n".join(terminal.report(preview)), err=wants_json())
        ask_first("Erase this for good?", yes)
        shown.extend(preview.notices)

    def outcome(done: Report) -> Iterator[str]:
        if shown:
            done = replace(done, changes=[], notices=done.notices[len(shown) :])
        return terminal.report(done, if_nothing="Erased.")

    if text:
        text = text_of([text])
    done = open_vault().erase(id, text=text, scope=scope, path=path, dry_run=dry_run, ask=None if yes else ask)
    if dry_run:
        done.notices.append("This was a dry run; nothing is erased.")
    show(done, outcome)
