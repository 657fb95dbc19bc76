"""Long-term memory for people and their AI agents, kept as plain Markdown in a git vault."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from vaultmem.errors import VaultError

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from vaultmem.history.audit import Event, Why
    from vaultmem.jupyter.frames import to_frame
    from vaultmem.memory.model import Kind, Layer, Memory, Status
    from vaultmem.memory.report import Report
    from vaultmem.memory.review import Finding
    from vaultmem.recall.context import Context
    from vaultmem.recall.entities import Entity
    from vaultmem.recall.hits import Hit
    from vaultmem.vault import Vault

__version__ = "0.1.0"
__all__ = [
    "Context",
    "Entity",
    "Event",
    "Finding",
    "Hit",
    "Kind",
    "Layer",
    "Memory",
    "Report",
    "Status",
    "Vault",
    "VaultError",
    "Why",
    "to_frame",
]

# Loaded on first use, so that `vaultmem --help` and a hook with nothing to do never import numpy.
_HOMES = {
    "vault": ("Vault",),
    "jupyter.frames": ("to_frame",),
    "history.audit": ("Event", "Why"),
    "recall.context": ("Context",),
    "recall.entities": ("Entity",),
    "memory.model": ("Kind", "Layer", "Memory", "Status"),
    "memory.report": ("Report",),
    "recall.hits": ("Hit",),
    "memory.review": ("Finding",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"vaultmem.{module}"), name)
    raise AttributeError(f"module 'vaultmem' has no attribute {name!r}")


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Called by `%load_ext vaultmem`."""
    for part in ("formatters", "magics"):
        import_module(f"vaultmem.jupyter.{part}").register(shell)


# In a notebook, results display well with no `%load_ext`.
if _shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
    import_module("vaultmem.jupyter.formatters").register(_shell)
