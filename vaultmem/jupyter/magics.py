"""The magics. Each parses its line, calls the vault and returns the result, which IPython then displays."""

import os
import re
from collections.abc import Callable
from inspect import getdoc
from pathlib import Path
from typing import Any

from click import unstyle
from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import HelpEnd
from IPython.core.magic import no_var_expand
from IPython.utils.capture import capture_output

from vaultmem import Entity, Finding, Hit, Layer, Memory, Report, Vault, VaultError
from vaultmem.errors import printable
from vaultmem.jupyter import pictures
from vaultmem.jupyter.arguments import parse, unquoted
from vaultmem.settings import find_vault
from vaultmem.text.secrets import redact

MOST_OUTPUT = 1000  # characters
_FILTERS = "kind layer tags about folder since until"
OPTIONS = {
    "vault": "scope",
    "recall": f"k as-of known-at history {_FILTERS}",
    "remember": "kind layer about tags source why supersedes valid-from expires pinned private run",
    "about": "",
    "review": "kind source",
    "timeline": f"k {_FILTERS}",
}


class Magics:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self._chosen: Vault | None = None

    def vault(self, folder: str, scope: str | None = None) -> Vault:
        """Choose the vault for the other magics, and return it. With no folder, the one in use.

        Example: vault = %vault ~/notes --scope me/thesis
        """
        if folder or scope is not None or not self._chosen:
            vault = Vault(self._chosen.path if self._chosen and not folder else find_vault(unquoted(folder)))
            self._chosen = vault if scope is None else vault.scoped(scope)
        return self._chosen

    def recall(self, query: str, **options: Any) -> list[Hit]:
        """Find the best passages among notes and memories.

        Example: %recall where does Ana like to sit? -k 3
        """
        if not query:
            raise VaultError("Give some words to search for.")
        return _or_say(self.vault("").recall(query, **options), "Nothing was found.")

    def remember(self, text: str, cell: str | None = None, run: bool = False, **properties: Any) -> Memory:
        """Save the line, or with %%remember the cell. --run runs the cell, and keeps its code and short output.

        Example: %remember Ana prefers window seats --about "Ana Reis"
        """
        vault = self.vault("")
        if run and not cell:
            raise VaultError("--run needs a cell of code. Start one with %%remember --run.")
        body = self._run(cell) if run and cell else cell
        properties.setdefault("source", self._source(vault))
        return vault.remember("\n\n".join(filter(None, (text, body))), **properties)

    def about(self, name: str) -> Entity:
        """Show the card of a person, project or concept, with the graph around it.

        Example: %about Ana Reis
        """
        return self.vault("").about(unquoted(name))

    def review(self, decision: str, **options: Any) -> list[Finding] | Report:
        """List what waits for your decision, or settle findings with one of their choices.

        Example: %review a503037a confirm
        """
        if not decision:
            return _or_say(self.vault("").review(**options), "Nothing waits for review.")
        *ids, choice = decision.split()
        if not ids:
            raise VaultError("Give a finding's id and then a choice. %review alone lists them.")
        return self.vault("").resolve(ids, choice.lower())

    def timeline(self, query: str, k: int = 6, **filters: Any) -> pictures.Picture:
        """Draw when each fact held and what replaced it: the best matches for some words, or all memories.

        Example: %timeline where do I live?
        """
        vault, filters = self.vault(""), {"layer": list(Layer)} | filters
        found = vault.recall(query, k, history=True, **filters) if query else vault.memories(**filters)
        return pictures.timeline(found, vault.store.clock())

    def _run(self, code: str) -> str:
        """Run a cell and show its output. Gives both as Markdown."""
        outer = self.shell.displayhook.exec_result  # which the inner cell resets
        with capture_output() as captured:
            outcome = self.shell.run_cell(code)
        self.shell.displayhook.exec_result = outer
        captured.show()  # type: ignore[no-untyped-call]
        if not outcome.success:
            raise VaultError("Not saved, because the cell failed.")
        shown = [each.data for each in captured.outputs if not any(kind.startswith("image/") for kind in each.data)]
        texts = [captured.stdout, *(data.get("text/plain", "") for data in shown)]
        # Redacted first: a key that is cut in half would no longer be recognised.
        output = redact(unstyle("\n".join(text.rstrip() for text in texts if text.strip()))[: 20 * MOST_OUTPUT])
        output = output if len(output) <= MOST_OUTPUT else f"{output[:MOST_OUTPUT]}…"
        fence = "`" * max([2, *map(len, re.findall("`+", code + output))]) + "`"
        blocks = {"python": code.strip("\n"), "text": output}
        return "\n\n".join(f"{fence}{language}\n{text}\n{fence}" for language, text in blocks.items() if text)

    def _source(self, vault: Vault) -> str | None:
        """This notebook, where VS Code or Jupyter's server names it. The name of a folder outside stays private."""
        name = self.shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
        if not name.endswith(".ipynb"):
            return None
        file = (Path(name) if Path(name).is_absolute() else Path(self.shell.starting_dir, Path(name).name)).resolve()
        if file.is_relative_to(vault.path):
            return f"[[{file.relative_to(vault.path).as_posix()}]]"
        return f"Notebook {file.name}"


class _HelpUnlessOurs(HelpEnd):
    """IPython takes any line that ends in "?" as a call for help, and a query often does."""

    @classmethod
    def find(cls, tokens_by_line: list[list[Any]]) -> Any:
        ours = rf"[^%]*%(?:{'|'.join(OPTIONS)})\s+[^\s?]"
        others = [line for line in tokens_by_line if not (line[1:] and re.match(ours, line[-2].line))]
        return super().find(others)  # type: ignore[no-untyped-call]


def register(shell: Any) -> None:
    magics = Magics(shell)
    for name in OPTIONS:
        kind = "line_cell" if name == "remember" else "line"
        shell.register_magic_function(_as_magic(getattr(magics, name), OPTIONS[name]), kind, name)
    steps = shell.input_transformer_manager.token_transformers
    steps[:] = [_HelpUnlessOurs if step is HelpEnd else step for step in steps]


def _or_say(found: list[Any], if_empty: str) -> list[Any]:
    if not found:
        print(if_empty)
    return found


def _as_magic(method: Callable[..., Any], names: str) -> Any:
    def magic(line: str, *cell: str) -> Any:
        try:
            text, options = parse(line, names)
            return method(text, *cell, **options)
        except VaultError as error:
            raise UsageError(printable(str(error)).replace("--vault DIR", "%vault DIR")) from None

    magic.__doc__ = f"{getdoc(method)}\n\nOptions: {' '.join(f'--{name}' for name in names.split()) or 'none'}"
    return no_var_expand(magic)
