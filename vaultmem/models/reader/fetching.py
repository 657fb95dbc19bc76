"""Where this machine keeps the reader, and the one download that gets it."""

import shutil
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vaultmem.models.fetching import fetch, is_worth_trying, published_folder
from vaultmem.settings import user_folder

if TYPE_CHECKING:
    from vaultmem.models.reader.reader import Reader

JUDGE_BASE = "cross-encoder/nli-deberta-v3-xsmall"
MEANING_BASE = "sentence-transformers/all-MiniLM-L6-v2"
ADAPTERS = Path(__file__).with_name("adapters")
_BASE_FILES = ["config.json", "tokenizer.json", "model.safetensors"]
_FORMAT = 1  # of a prepared folder
_SIZES = "sizes"  # the file that is written last, and lists the sizes of the others


def find_reader(*, download: bool, retry: bool = False) -> "Reader | None":
    """None if it is not on this machine, and cannot or may not be downloaded. Its models load when first used."""
    folder = prepared_folder()
    if not _is_whole(folder) and download and is_worth_trying(folder, has_no_model=True, retry=retry):
        fetch("The reader", folder, _is_whole, _prepare)
    return _open(folder) if _is_whole(folder) else None


def is_prepared() -> bool:
    return _is_whole(prepared_folder())


def prepared_folder() -> Path:
    """Newly trained adapters get a new one."""
    version = (ADAPTERS / "version").read_text().strip()
    return user_folder("cache") / "models" / f"reader-{_FORMAT}-{version}"


def base_folder(name: str) -> Path:
    """The folder of a base model's published files, which are downloaded if they are not here."""
    return published_folder(name, _BASE_FILES)


@cache
def _open(folder: Path) -> "Reader":
    from vaultmem.models.reader.reader import Reader

    return Reader(folder)


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _SIZES).read_text() == _sizes_in(folder)
    except (OSError, ValueError):
        return False


def _sizes_in(folder: Path) -> str:
    files = [file for file in sorted(folder.iterdir()) if file.suffix]
    return "".join(f"{file.name} {file.stat().st_size}\n" for file in files)


def _prepare(folder: Path) -> None:
    from tqdm import tqdm

    from vaultmem.models.reader import preparing

    judge_base = base_folder(JUDGE_BASE)
    meaning_base = base_folder(MEANING_BASE)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with tqdm(desc="Preparing the reader", total=preparing.STEPS, leave=False, disable=None) as bar:
        preparing.prepare_judges(judge_base, ADAPTERS, folder, bar.update)
        preparing.prepare_meaning(meaning_base, folder)
        shutil.copyfile(ADAPTERS / "ageing.npy", folder / "ageing.npy")
        bar.update()
    (folder / _SIZES).write_text(_sizes_in(folder))
