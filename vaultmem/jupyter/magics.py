"""The magics. Each parses its line, calls the vault and returns the result, which IPython then displays."""

import re
from collections.abc import Callable
from inspect import getdoc
from typing import Any

from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import HelpEnd
from IPython.core.magic import no_var_expand

from vaultmem import Entity, Finding, Hit, Layer, Memory, Report, Vault, VaultError
from vaultmem.errors import printable
from vaultmem.jupyter import notebook, pictures
from vaultmem.jupyter.arguments import Options, Takes, parse, takes, unquoted
from vaultmem.memory.properties import SET_BY_REMEMBER
from vaultmem.settings import find_vault
from vaultmem.setup.state import now

_FILTERS = {
    "kind": Takes.SEVERAL,
    "layer": Takes.SEVERAL,
    "tags": Takes.SEVERAL,
    "about": Takes.SEVERAL,
    "folder": Takes.TEXT,
    "since": Takes.TEXT,
    "until": Takes.TEXT,
}
_PROPERTIES = {row.option: takes(row) for row in SET_BY_REMEMBER}
# The magics, each with its options.
OPTIONS: dict[str, Options] = {
    "vault": {"scope": Takes.TEXT},
    "recall": {"k": Takes.NUMBER, "as-of": Takes.TEXT, "known-at": Takes.TEXT, "history": Takes.NOTHING, **_FILTERS},
    "remember": {**_PROPERTIES, "supersedes": Takes.SEVERAL, "run": Takes.NOTHING},
    "about": {},
    "review": {"kind": Takes.TEXT, "source": Takes.TEXT},
    "timeline": {"k": Takes.NUMBER, **_FILTERS},
}
_OURS_WITH_TEXT = rf"[^%]*%(?:{'|'.join(OPTIONS)})\s+[^\s?]"


class Magics:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self._chosen: Vault | None = None

    def vault(self, folder: str, scope: str | None = None) -> Vault:
        """Choose the vault for the other magics, and return it. With no folder, the one in use.

        Example: vault = %vault ~/notes --scope me/thesis
        """
        if folder or not self._chosen:
            vault = Vault(find_vault(unquoted(folder)))
        elif scope is not None:
            vault = Vault(self._chosen.path)  # the new scope replaces the old one
        else:
            return self._chosen
        if scope is not None:
            vault = vault.scoped(scope)
        self._chosen = vault
        return vault

    def _in_use(self) -> Vault:
        return self.vault("")

    def recall(self, query: str, **options: Any) -> list[Hit]:
        """Find the best passages among notes and memories.

        Example: %recall where does Ana like to sit? -k 3
        """
        if not query:
            raise VaultError("Give some words to search for.")
        return _or_say(self._in_use().recall(query, **options), "Nothing was found.")

    def remember(self, text: str, cell: str | None = None, run: bool = False, **properties: Any) -> Memory:
        """Save the line, or with %%remember the cell. --run runs the cell, and keeps its code and short output.

        Example: %remember Ana prefers window seats --about "Ana Reis"
        """
        vault = self._in_use()
        if run and not cell:
            raise VaultError("--run needs a cell of code. Start one with %%remember --run.")
        if run and cell:
            cell = notebook.run_cell(self.shell, cell)
        properties.setdefault("source", notebook.as_source(self.shell, vault.path))
        words = "\n\n".join(part for part in (text, cell) if part)
        return vault.remember(words, **properties)

    def about(self, name: str) -> Entity:
        """Show the card of a person, project or concept, with the graph around it.

        Example: %about Ana Reis
        """
        return self._in_use().about(unquoted(name))

    def review(self, decision: str, **options: Any) -> list[Finding] | Report:
        """List what waits for your decision, or settle findings with one of their choices.

        Example: %review a503037a confirm
        """
        if not decision:
            return _or_say(self._in_use().review(**options), "Nothing waits for review.")
        *ids, choice = decision.split()
        if not ids:
            raise VaultError("Give a finding's id and then a choice. %review alone lists them.")
        return self._in_use().resolve(ids, choice.lower())

    def timeline(self, query: str, k: int = 6, **filters: Any) -> pictures.Picture:
        """Draw when each fact held and what replaced it: the best matches for some words, or all memories.

        Example: %timeline where do I live?
        """
        vault = self._in_use()
        filters.setdefault("layer", list(Layer))  # which leaves out ordinary notes
        if query:
            return pictures.timeline(vault.recall(query, k, history=True, **filters), now(vault.store))
        return pictures.timeline(vault.memories(**filters), now(vault.store))


class _HelpUnlessOurs(HelpEnd):
    """IPython takes any line that ends in "?" as a call for help, and a query often does."""

    @classmethod
    def find(cls, tokens_by_line: list[list[Any]]) -> Any:
        others = [tokens for tokens in tokens_by_line if not _is_ours_with_text(tokens)]
        return super().find(others)  # type: ignore[no-untyped-call]


def _is_ours_with_text(tokens: list[Any]) -> bool:
    """Whether a line calls one of our magics with some text. Its last token is the line's end."""
    return len(tokens) > 1 and bool(re.match(_OURS_WITH_TEXT, tokens[-2].line))


def register(shell: Any) -> None:
    magics = Magics(shell)
    for name, options in OPTIONS.items():
        kind = "line_cell" if name == "remember" else "line"
        shell.register_magic_function(_as_magic(getattr(magics, name), options), kind, name)
    steps = shell.input_transformer_manager.token_transformers
    if HelpEnd in steps:
        steps[steps.index(HelpEnd)] = _HelpUnlessOurs


def _or_say(found: list[Any], if_empty: str) -> list[Any]:
    if not found:
        print(if_empty)
    return found


def _as_magic(method: Callable[..., Any], allowed: Options) -> Any:
    def magic(line: str, *cell: str) -> Any:
        try:
            text, options = parse(line, allowed)
            return method(text, *cell, **options)
        except VaultError as error:
            raise UsageError(printable(str(error)).replace("--vault DIR", "%vault DIR")) from None

    names = " ".join(f"--{name}" for name in allowed)
    magic.__doc__ = f"{getdoc(method)}\n\nOptions: {names or 'none'}"
    return no_var_expand(magic)
