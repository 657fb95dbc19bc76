"""What the commands share: opening the vault, printing, asking, and options."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from vaultmem.errors import VaultError, printable
from vaultmem.results import as_data

if TYPE_CHECKING:
    from vaultmem.vault import Vault

MOST_TEXT_BYTES = 20_000_000  # as for a note; each command has a lower limit of its own, in characters

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


def open_vault() -> "Vault":
    from vaultmem.settings import find_vault
    from vaultmem.vault import Vault

    options = click.get_current_context().find_root().params
    vault = Vault(find_vault(options["vault"]))
    return vault if options["scope"] is None else vault.scoped(options["scope"])


def show(result: T, as_lines: Callable[[T], Iterable[str]]) -> None:
    """Print a result as JSON if --json was given, and otherwise for people. Colour is dropped when piped."""
    if wants_json():
        text = json.dumps(as_data(result), ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
        click.echo(
            re.sub("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", lambda code: f"\\u{ord(code[0]):04x}", text)
        )
    elif text := "\n".join(as_lines(result)).rstrip():
        click.echo(_wrapped(text) if sys.stdout.isatty() else text)


def _wrapped(text: str) -> str:
    """Indented lines, which hold the notes' text, break between words."""
    width = shutil.get_terminal_size().columns - 1
    lines = text.split("\n")
    return "\n".join(
        click.wrap_text(each, width, subsequent_indent="  ") if each.startswith("  ") else each for each in lines
    )


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask_first(question: str, yes: bool) -> None:
    """Before what cannot be undone."""
    if not yes:
        if not has_terminal():
            raise VaultError(f"{question} There is no terminal to ask on, so give --yes.")
        click.confirm(question, abort=True)


def text_of(words: Iterable[str]) -> str:
    """Words on the command line need no quotes, and "-" stands for standard input."""
    text = " ".join(words)
    return read_text("-") if text == "-" else text


def read_text(path: str, most_bytes: int = MOST_TEXT_BYTES) -> str:
    """A file, or with "-" standard input. One that is too large is refused before it can fill the memory."""
    import webencodings

    data = bytearray()
    with click.open_file(path, "rb") as file:
        while chunk := file.read(1 << 20):
            data += chunk
            if len(data) > most_bytes:
                name = "Standard input" if path == "-" else printable(path)
                raise VaultError(f"{name} is over the limit of {most_bytes // 10**6} MB. Give a part of it.")
    return str(webencodings.decode(bytes(data), "utf-8")[0])


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=lambda ctx, _, value: ctx.meta.update(json=value),
    help="Print the result as JSON.",
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
KIND = click.Choice(["working", "episodic", "semantic", "procedural"], case_sensitive=False)
LAYER = click.Choice(["short", "medium", "long"], case_sensitive=False)
