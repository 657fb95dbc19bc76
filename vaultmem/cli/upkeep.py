"""The commands that consolidate, review, explain and take back."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from vaultmem import display
from vaultmem.cli.common import has_terminal, json_option, open_vault, show, wants_json

if TYPE_CHECKING:
    from vaultmem import Finding, Vault


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@json_option
def dream(dry_run: bool) -> None:
    """Expire, merge, promote, supersede and revise, in one commit.

    \b
    Example:
      vaultmem dream --dry-run
    """
    show(
        open_vault().dream(dry_run),
        lambda done: [*display.report(done), "", *display.diff(done.diff if dry_run else "")],
    )


@click.command()
@click.option("--kind", help="Only one kind: clash, copy, conflict, duplicate, stale, proposed or source.")
@click.option("--source", help="Only memories from this source, note or folder.")
@click.option("--all", "choice", metavar="CHOICE", help="Settle all of that kind or source with this choice.")
@json_option
def review(kind: str | None, source: str | None, choice: str | None) -> None:
    """Walk through what waits for your decision, one key each.

    Without a terminal it only lists the findings.

    \b
    Example:
      vaultmem review
      vaultmem review --kind stale --all confirm
    """
    if choice and not (kind or source):
        raise click.UsageError("--all needs --kind or --source.")
    vault = open_vault()
    findings = vault.review(kind=kind, source=source)
    if choice:
        fitting = [finding for finding in findings if choice in finding.choices] or findings
        show(vault.resolve([finding.id for finding in fitting], choice), display.report)
    elif findings and has_terminal() and not wants_json():
        _walk_through(vault, findings)
    else:
        show(findings, lambda found: display.findings(found) if found else ["Nothing waits for review."])


def _walk_through(vault: Vault, findings: list[Finding]) -> None:
    touched: set[str] = set()
    for number, finding in enumerate(findings, 1):
        if touched.intersection(finding.ids) and finding.id not in {
            each.id for each in vault.review(kind=finding.kind)
        }:
            continue
        click.echo(
            f"\n{number}/{len(findings)}  " + "\n".join(display.findings([replace(finding, choices=[])])).rstrip()
        )
        choices = {choice[0]: choice for choice in (*finding.choices, "skip", "quit")}
        click.echo("  ".join(f"({key}){choice[1:]}" for key, choice in choices.items()) + " ", nl=False)
        while (key := click.getchar().lower()) not in choices:
            continue
        click.echo(display.styled(choices[key], bold=True))
        if key == "q":
            return
        if key != "s":
            vault.resolve(finding.id, choices[key])
            touched.update(finding.ids)


@click.command()
@click.argument("finding_id")
@click.argument("choice")
@json_option
def resolve(finding_id: str, choice: str) -> None:
    """Settle one finding of `review`.

    \b
    Example:
      vaultmem resolve FINDING confirm
    """
    show(open_vault().resolve(finding_id, choice), display.report)


@click.command()
@click.argument("id")
@json_option
def why(id: str) -> None:
    """Say where a memory came from, why it is kept and when it ends.

    \b
    Example:
      vaultmem why k8pc5dv7
    """
    show(open_vault().why(id), display.why)


@click.command()
@click.argument("id", required=False)
@json_option
def history(id: str | None) -> None:
    """Show the audit trail of one memory, or of all.

    \b
    Example:
      vaultmem history k8pc5dv7
    """
    show(open_vault().history(id), display.events)


@click.command()
@click.argument("commit", required=False)
@click.option("--source", help="Take back all that came from this source, note or folder instead.")
@json_option
def undo(commit: str | None, source: str | None) -> None:
    """Take back one of vaultmem's commits, by default the last.

    \b
    Example:
      vaultmem undo --source "[[Singapore trip]]"
    """
    show(open_vault().undo(commit, source=source), display.report)
