"""Commands that learn from conversations."""

import json
from dataclasses import replace
from typing import Any

import click

from vaultmem.cli.common import open_vault, read_text, show, wants_json
from vaultmem.cli.options import json_option
from vaultmem.display import terminal
from vaultmem.errors import VaultError

MOST_MESSAGE_BYTES = 100_000_000  # messages may carry pictures

_dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would be saved, and save nothing.")


@click.command()
@click.argument("file", default="-", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--source", help="Where the conversation took place.")
@click.option("--project", metavar="NAME", help="The scope below yours for all that is not plainly about you.")
@_dry_run_option
@json_option
def capture(file: str, source: str | None, project: str | None, dry_run: bool) -> None:
    """Keep what the user said in a chat that will matter later.

    FILE, or else standard input, is a JSON list of messages, each with a role, content and optional time.

    \b
    Example:
      echo '[{"role": "user", "content": "I live in Ghent."}]' | vaultmem capture
    """
    messages = _messages_in(read_text(file, MOST_MESSAGE_BYTES))
    kept = open_vault().capture(messages, source=source, dry_run=dry_run, project=project)
    if kept:
        show(kept, terminal.memories)
    else:
        show(kept, lambda _: ["Nothing new to keep."])


def _messages_in(text: str) -> Any:
    """The messages in JSON that is a list of them, an object with such a list, or one message."""
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise VaultError(f"The messages are not JSON ({error}). Give a list, or use `import` for an export.") from error
    if isinstance(given, dict):
        return given.get("messages", [given])
    return given


@click.command("import")
@click.argument("path")
@click.option("--private", is_flag=True, help="Keep these chats and their facts from every agent.")
@_dry_run_option
@json_option
def import_chats(path: str, private: bool, dry_run: bool) -> None:
    """Turn a ChatGPT, Claude or Claude Code export into notes.

    PATH is a zip, a folder, a JSON file or a transcript. Its best recent facts wait in `review`.

    \b
    Example:
      vaultmem import ~/Downloads/chatgpt-export.zip --dry-run
    """
    report = open_vault().import_chats(path, dry_run=dry_run, private=private)
    if not wants_json():  # there may be thousands of notes, which the summary counts
        report = replace(report, changes=[change for change in report.changes if change.id])
    show(report, terminal.report)
