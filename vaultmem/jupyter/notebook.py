"""What `%remember` takes from the notebook that it runs in: a cell with its output, and the notebook's name."""

import os
import re
from pathlib import Path
from typing import Any

from click import unstyle
from IPython.utils.capture import CapturedIO, capture_output

from vaultmem.errors import VaultError
from vaultmem.text.secrets import redact

MOST_OUTPUT = 1000  # characters


def run_cell(shell: Any, code: str) -> str:
    """Run a cell and show its output. Gives both as Markdown."""
    outer_result = shell.displayhook.exec_result  # which the inner cell resets
    with capture_output() as captured:
        outcome = shell.run_cell(code)
    shell.displayhook.exec_result = outer_result
    captured.show()  # type: ignore[no-untyped-call]
    if not outcome.success:
        raise VaultError("Not saved, because the cell failed.")
    output = _short_output(captured)
    fence = _fence_around(code + output)
    blocks = {"python": code.strip("\n"), "text": output}
    return "\n\n".join(f"{fence}{language}\n{text}\n{fence}" for language, text in blocks.items() if text)


def _short_output(captured: CapturedIO) -> str:
    """The start of what a cell printed and displayed, without images and secrets."""
    texts = [captured.stdout]
    for shown in captured.outputs:
        is_image = any(kind.startswith("image/") for kind in shown.data)
        if not is_image:
            texts.append(shown.data.get("text/plain", ""))
    output = unstyle("\n".join(text.rstrip() for text in texts if text.strip()))
    # Redacted before it is shortened: a key that is cut in half would no longer be recognised.
    output = redact(output[: 20 * MOST_OUTPUT])
    if len(output) > MOST_OUTPUT:
        return f"{output[:MOST_OUTPUT]}…"
    return output


def _fence_around(text: str) -> str:
    """At least three backticks, and more than `text` has in a row."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(3, longest + 1)


def as_source(shell: Any, vault: Path) -> str | None:
    """This notebook, where VS Code or Jupyter's server names it. The name of a folder outside stays private."""
    name = shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    if not name.endswith(".ipynb"):
        return None
    file = Path(name)
    if not file.is_absolute():
        file = Path(shell.starting_dir, file.name)
    file = file.resolve()
    if file.is_relative_to(vault):
        return f"[[{file.relative_to(vault).as_posix()}]]"
    return f"Notebook {file.name}"
