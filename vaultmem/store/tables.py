"""A cache of rows of numbers, each under a digest. It is one file that only grows, until it is cleared."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from vaultmem.arrays import Array
from vaultmem.errors import VaultError
from vaultmem.notes.paths import inside, own_folder, replace_file


class Table:
    """Rows that are added are written by `save`, which needs the vault's lock."""

    def __init__(self, root: Path, name: str, width: int) -> None:
        self._root = root
        self._name = name
        self._type = np.dtype([("key", np.uint64), ("row", np.float16, width)])
        self._saved = self._read()
        self._places = {key: at for at, key in enumerate(self._saved["key"].tolist())}
        self._added: dict[int, Array] = {}
        self._unsaved: list[int] = []

    def __contains__(self, key: int) -> bool:
        return key in self._places or key in self._added

    def __len__(self) -> int:
        return len(self._saved) + len(self._added)

    def rows(self, keys: list[int]) -> Array:
        """Zeros for a key that is not here."""
        places = np.array([self._places.get(key, -1) for key in keys], np.int64)
        rows = np.zeros((len(keys), *self._type["row"].shape), np.float32)
        rows[places >= 0] = self._saved["row"][places[places >= 0]]
        for at in (places < 0).nonzero()[0].tolist():
            rows[at] = self._added.get(keys[at], 0)
        return np.nan_to_num(rows, copy=False)

    def add(self, keys: list[int], rows: Array) -> None:
        for key, row in zip(keys, rows.astype(np.float16), strict=True):
            self._added[key] = row
            self._unsaved.append(key)

    def save(self) -> None:
        records = np.array([(key, self._added[key]) for key in self._unsaved], self._type)
        self._unsaved = []
        if not len(records):
            return
        with suppress(OSError, VaultError):  # a vault that cannot be written works without the cache
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)
            with open(os.open(own_folder(self._root, "cache") / self._name, flags, 0o600), "ab") as file:
                file.truncate(file.tell() - file.tell() % self._type.itemsize)  # what a killed process left
                file.write(records.tobytes())

    def clear(self) -> None:
        with suppress(OSError, VaultError):
            replace_file(own_folder(self._root, "cache") / self._name, b"")
        self._saved = np.zeros(0, self._type)
        self._places = {}
        self._added = {}
        self._unsaved = []

    def _read(self) -> Array:
        try:
            data = inside(self._root, f".vaultmem/cache/{self._name}").read_bytes()
        except (OSError, VaultError):
            data = b""
        return np.frombuffer(data, self._type, len(data) // self._type.itemsize)
