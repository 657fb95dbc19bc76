"""The reader's answers about one vault's memories, each worked out once. It is the `Judge` of the rules."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vaultmem.arrays import Array
from vaultmem.memory.protocols import Reading
from vaultmem.memory.sameness import without_link_signs
from vaultmem.store.tables import Table
from vaultmem.text.words import digest

if TYPE_CHECKING:
    from vaultmem.models.reader.reader import Reader

_MEANING_WIDTH = 384
_MOST_READINGS = 200_000  # that are kept


class CachedJudge:
    def __init__(self, root: Path, reader: "Reader") -> None:
        self._root = root
        self._reader = reader
        self.effort = 0

    @cached_property
    def meanings(self) -> Table:
        """Contextual vectors, by the digest of their text."""
        return Table(self._root, f"meanings-{self._reader.fingerprint}", _MEANING_WIDTH)

    @cached_property
    def _readings(self) -> Table:
        return Table(self._root, f"readings-{self._reader.fingerprint}", 2)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        keys = [digest(f"{older}\0{newer}") for older, newer in pairs]
        unread = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._readings}
        if unread:
            texts = [(without_link_signs(older), without_link_signs(newer)) for older, newer in unread.values()]
            self._readings.add(list(unread), np.array(self._reader.read_pairs(texts)))
            self.effort += len(unread)
        readings = []
        for pair, (replaces, replaces_part) in zip(pairs, self._readings.rows(keys).tolist(), strict=True):
            older, newer = self.vectors(list(pair))
            readings.append(Reading(replaces, replaces_part, likeness=float(older @ newer)))
        return readings

    def chances_of_change(self, texts: Sequence[str]) -> list[float]:
        return self._reader.chances_of_change(self.vectors(texts))

    def vectors(self, texts: Sequence[str]) -> Array:
        keys = list(map(digest, texts))
        self.learn(dict(zip(keys, texts, strict=True)))
        return self.meanings.rows(keys)

    def learn(self, texts: dict[int, str]) -> None:
        """Work out the vectors that are missing, of texts by their keys."""
        missing = {key: without_link_signs(text) for key, text in texts.items() if key not in self.meanings}
        if missing:
            self.meanings.add(list(missing), self._reader.vectors(list(missing.values())))
            self.effort += len(missing) // 2

    def save(self) -> None:
        """Call with the vault's lock held."""
        if "_readings" in vars(self):
            if len(self._readings) > _MOST_READINGS:
                self._readings.clear()
            self._readings.save()
        if "meanings" in vars(self):
            self.meanings.save()
