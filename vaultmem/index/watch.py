"""Lets a long-lived process ask what changed, instead of scanning every note."""

import os
import sys
from pathlib import Path

from vaultmem.index.scan import ENDINGS

MOST_EVENTS = 1000  # past this the kernel's queue may have overflowed
# Only these report every change. A network or virtual machine's file system does not.
_LOCAL_FILE_SYSTEMS = {"btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}


class Watcher:
    """Exact, because it writes a cookie file and waits for that event, and Linux delivers events in order."""

    def __init__(self, root: Path, folders: list[str], cache: Path) -> None:
        import watchfiles

        self._root, self._cache, self._folders, self._process = root, cache, set(folders), os.getpid()
        self._events = watchfiles.watch(
            cache,
            *(root / folder for folder in folders),
            watch_filter=None,
            recursive=False,
            force_polling=False,
            debounce=1,
            step=0,
            rust_timeout=1,
            yield_on_timeout=True,
        )
        next(self._events)

    @classmethod
    def start(cls, root: Path, folders: list[str], cache: Path) -> "Watcher | None":
        try:
            return cls(root, folders, cache) if sys.platform == "linux" and _is_local(root) else None
        except (OSError, RuntimeError, UnicodeError):  # out of watches, or a folder went away
            return None

    def covers(self, folders: list[str]) -> bool:
        return self._folders == set(folders)

    def changes(self) -> set[str] | None:
        """The notes touched since the last call, or None if only a scan can tell. The watcher is then spent."""
        if self._process != os.getpid():
            return None
        cookie = self._cache / f"{os.urandom(6).hex()}.cookie"
        touched: set[str] = set()
        try:
            cookie.touch()
            cookie.unlink()
            for _ in range(500):
                touched.update(path for _, path in next(self._events))
                if str(cookie) in touched:
                    return self._notes_among(touched)
        except (OSError, RuntimeError, StopIteration):
            pass
        return None

    def _notes_among(self, touched: set[str]) -> set[str] | None:
        paths = {path[len(str(self._root)) + 1 :] for path in touched}
        paths = {path for path in paths if "/." not in f"/{path}"}
        if len(touched) > MOST_EVENTS or any(f"{p}/" in self._folders or (self._root / p).is_dir() for p in paths):
            return None
        return {path for path in paths if path.lower().endswith(ENDINGS)}


def _is_local(root: Path) -> bool:
    mounts = [line.split()[1:3] for line in Path("/proc/mounts").read_text(errors="replace").splitlines()]
    places = {Path(place.replace("\\040", " ")): kind for place, kind in mounts}
    own = max(filter(root.is_relative_to, places), key=lambda place: len(place.parts), default=None)
    return own is not None and all(k in _LOCAL_FILE_SYSTEMS for p, k in places.items() if p == own or root in p.parents)
