"""Reading git's objects by name: a few through one running process, and many in batches."""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from vaultmem.git.conversation import Conversation

if TYPE_CHECKING:
    from vaultmem.git.runner import Git

NO_OBJECT = "0" * 64  # a name that git answers with "missing"

_FEW = 50  # for more names, one large question is quicker than many small ones
_BATCH_BYTES = 20_000_000


class Object(NamedTuple):
    id: str
    data: bytes | None  # None if it is larger than was allowed


class _Header(NamedTuple):
    id: str
    size: int


class Objects(threading.local):
    """Each thread has a process of its own, since a sync reads while other threads write."""

    def __init__(self, git: "Git") -> None:
        self._git = git
        self._cat_file = git.conversation("cat-file", "--batch")
        self._users = 0

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Within this, one process serves all reads. It sees new objects and refs as they come."""
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                self.let_go()

    def let_go(self) -> None:
        """Call before packs are deleted, since a running git keeps them open."""
        self._cat_file.end()

    def read(self, name: str, most_bytes: float = inf) -> Object | None:
        """The object of a name such as "HEAD:Plan.md", or None if there is none."""
        with self.kept_open():
            try:
                return _asked(self._cat_file, name, most_bytes)
            except BaseException:
                self.let_go()  # the rest of this answer must not pass for the next
                raise

    def contents(self, names: list[str]) -> list[bytes | None]:
        """The contents of each, with None for one that does not exist."""
        if len(names) > _FEW:
            return self._all_at_once(self._with_ids_for_paths(names))
        with self.kept_open():
            found = [self.read(name) for name in names]
        return [each.data if each else None for each in found]

    def each(self, names: Iterable[str], most_bytes: float = inf) -> Iterator[tuple[str, bytes]]:
        """Those that exist and are not too large, each once. They come in batches, since all may not fit in memory."""
        names = list(dict.fromkeys(names))
        if len(names) > _FEW:
            for batch in self._batches(names, most_bytes):
                for name, data in zip(batch, self.contents(batch), strict=True):
                    yield name, data or b""
            return
        with self.kept_open():
            for name in names:
                found = self.read(name, most_bytes)
                if found and found.data is not None:
                    yield name, found.data

    def sizes(self, names: list[str]) -> dict[str, int]:
        """The size of each that exists."""
        if not names:
            return {}
        answers = self._git.text("cat-file", "--batch-check=%(objectsize)", stdin=_question(names)).split("\n")
        return {name: int(size) for name, size in zip(names, answers, strict=True) if size.isdigit()}

    def types(self) -> dict[str, str]:
        """Every object that the repository holds, reachable or not, with its type."""
        options = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objecttype)")
        lines = self._git.text("cat-file", *options).splitlines()
        return dict(line.split() for line in lines)

    def _batches(self, names: list[str], most_bytes: float) -> Iterable[list[str]]:
        batches = defaultdict(list)
        total = 0
        for name, size in self.sizes(names).items():
            if size <= most_bytes:
                total += size
                batches[total // _BATCH_BYTES].append(name)
        return batches.values()

    def _all_at_once(self, names: list[str]) -> list[bytes | None]:
        answers = BytesIO(self._git.run("cat-file", "--batch", stdin=_question(names)))
        found: list[bytes | None] = []
        for _ in names:
            header = _header(answers.readline())
            if header:
                found.append(answers.read(header.size))
                answers.readline()
            else:
                found.append(None)
        return found

    def _with_ids_for_paths(self, names: list[str]) -> list[str]:
        """Git reads a whole folder again for each "REVISION:PATH", so a revision that many name is listed once."""
        counts = Counter(name.partition(":")[0] for name in names if ":" in name)
        listings = {}
        for revision, count in counts.items():
            if revision and count > _FEW:
                listings[revision] = self._git.listing("ls-tree", "-r", revision, check=False)
        return [self._id_from(listings, name) for name in names]

    def _id_from(self, listings: dict[str, dict[str, str]], name: str) -> str:
        revision, colon, path = name.partition(":")
        if not colon or revision not in listings:
            return name
        # ls-tree names paths from the vault, as "./" does; a bare path is from the top of the repository.
        if not (path.startswith("./") or self._git.is_own):
            return name
        details = listings[revision].get(path.removeprefix("./"))
        return details.split()[2] if details else NO_OBJECT


def _asked(cat_file: Conversation, name: str, most_bytes: float) -> Object | None:
    header = _header(cat_file.ask(_question([name])))
    if header is None:
        return None
    if header.size > most_bytes:
        cat_file.end()
        return Object(header.id, None)
    data = cat_file.read(header.size)
    cat_file.read(len(b"\n"))
    return Object(header.id, data)


def _question(names: list[str]) -> bytes:
    return os.fsencode("".join(name.replace("\n", " ") + "\n" for name in names))


def _header(line: bytes) -> _Header | None:
    """Git answers "ID TYPE SIZE", or the name and then a word such as "missing"."""
    words = line.split()
    if not words[-1].isdigit():
        return None
    return _Header(words[0].decode(), int(words[-1]))
