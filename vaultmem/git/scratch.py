"""Room for files that git needs for a moment."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vaultmem.git.steps import LOCAL
from vaultmem.notes.paths import inside, own_folder


@contextmanager
def scratch(root: Path, name: str) -> Iterator[Path]:
    """An empty folder within the vault, so that no words are left elsewhere if we are killed."""
    own_folder(root, "local")
    folder = inside(root, f"{LOCAL}/scratch/{name}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
