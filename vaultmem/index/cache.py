"""The cache folder. The index is whatever segment files lie in it; there is no manifest to go wrong."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from vaultmem.errors import warn
from vaultmem.index.segment import CHECKED_BYTES, Damaged, Segment
from vaultmem.locks import locked
from vaultmem.notes.paths import inside, own_folder, replace_file

ENDING = ".segment"
# Each file is given this time. One that has another was written to since, and is checked byte by byte.
_SEALED_NS = 1_600_000_000 * 10**9


class Shelf:
    """Where the folder cannot be written, new segments stay in memory."""

    def __init__(self, root: Path, recipe: str) -> None:
        self._root, self._recipe = root, recipe
        self.folder = inside(root, ".vaultmem/cache")
        self._opened: dict[str, tuple[tuple[int, int], Segment | None]] = {}
        self._unsaved: list[Segment] = []

    def segments(self) -> list[Segment]:
        """Oldest first. The same file gives the same object, until it is changed or damaged."""
        opened = {}
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                if entry.name.endswith(ENDING) and entry.is_file(follow_symlinks=False):
                    with suppress(OSError):  # a writer merged it away
                        version = (entry.stat().st_size, entry.stat().st_mtime_ns)
                        known = self._opened.get(entry.name)
                        if not known or known[0] != version:
                            known = version, self._open(entry.name, thorough=version[1] != _SEALED_NS)
                        opened[entry.name] = known
        self._opened = dict(sorted(opened.items()))
        found = [*(segment for _, segment in self._opened.values()), *self._unsaved]
        return [segment for segment in found if segment]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps two processes from doing the same work."""
        with ExitStack() as stack:
            with suppress(OSError):
                stack.enter_context(locked(own_folder(self._root, "cache") / "lock"))
            yield

    def add(self, segment: Segment) -> Segment:
        """Gives the segment to go on with: for a large one, its file mapped into memory in place of its arrays."""
        file = self.folder / f"{time.time_ns():020}{ENDING}"
        try:
            replace_file(file, *segment.chunks())
            with suppress(PermissionError):  # some shared drives keep their own times
                os.utime(file, ns=(time.time_ns(), _SEALED_NS))
            status = file.stat()
            if status.st_size > CHECKED_BYTES:
                segment = self._open(file.name) or segment
            self._opened[file.name] = ((status.st_size, status.st_mtime_ns), segment)
        except OSError:
            self._unsaved.append(segment)
        return segment

    def keep_only(self, segments: list[Segment]) -> None:
        """Delete the others, unless what replaces them could not be saved."""
        self._unsaved = [segment for segment in self._unsaved if segment in segments]
        if self._unsaved:
            return
        kept = {name for name, (_, segment) in self._opened.items() if segment in segments}
        for file in [*self.folder.glob(f"*{ENDING}"), *self.folder.glob(".segment.*.tmp")]:
            if file.name not in kept:
                with suppress(OSError):  # Windows keeps a mapped file; it is dead, and goes later
                    file.unlink()

    def is_sound(self) -> bool:
        """Reads every byte, where opening a large segment checks only its frame."""
        self.segments()
        with suppress(FileNotFoundError):  # a writer merged it away
            return all(self._open(name, thorough=True) for name, (_, segment) in self._opened.items() if segment)
        return True

    def _open(self, name: str, *, thorough: bool = False) -> Segment | None:
        try:
            return Segment.open(self.folder / name, self._recipe, thorough=thorough)
        except Damaged:
            warn("The index is damaged, and is being rebuilt from the notes.")
            with suppress(OSError):
                (self.folder / name).unlink()
            return None
