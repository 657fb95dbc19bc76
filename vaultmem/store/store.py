"""One vault as the rules see it: its settings, its clock, its index, and its memories by key."""

import os
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from vaultmem.erase import returned
from vaultmem.errors import VaultError, warn
from vaultmem.git.past import FirstCommits
from vaultmem.git.runner import Git
from vaultmem.git.writer import Writer
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory import ledger
from vaultmem.memory.model import Memory, When, as_time
from vaultmem.memory.names import is_named_by_us
from vaultmem.models.finding import find_model
from vaultmem.notes.exclusions import hidden_names, settings_files
from vaultmem.settings import CONFIG, Machine, Patterns, Settings, refuse_part_of_vault
from vaultmem.store import lost_settings
from vaultmem.store.catalogue import Catalogue, CorrectedIndex, audience_by_sources, corrected
from vaultmem.store.facets import Describer, memory_keys


class Store:
    """Shared by a vault's scoped handles. Hold `lock` while using it, and `refresh` it first."""

    settings: Settings
    machine: Machine
    describer: Describer
    index: CorrectedIndex

    def __init__(self, root: Path, now: When | None, download: bool) -> None:
        refuse_part_of_vault(root)
        self.root, self._download = root, download
        fixed = now or os.environ.get("VAULTMEM_NOW")
        self._fixed_time = as_time(fixed, "now") if fixed else None
        self.now = self.clock()
        # Set only where the clock is in another zone than the machine; a bare day then means a day there.
        self.zone = None if self.now.utcoffset() == self.now.astimezone().utcoffset() else self.now.tzinfo
        self.lock = threading.RLock()
        self.writer = Writer(root, self.clock)
        self.snapshot = Catalogue(Snapshot([], None))
        self._corrected_for: tuple[Snapshot, frozenset[str], list[str] | None] | None = None
        self._obsidian_files: list[str] = []
        self._has_lost_settings = self._had_settings = False
        self.ledger: frozenset[str] = frozenset()
        self.is_outdated = True
        self._versions: dict[str, object] = {}
        self.unwritable: set[str] = set()  # memories whose bytes or properties are broken
        self._timelines: dict[str, list[tuple[float, int, int]]] = {}
        self._rows_by_key: dict[str, list[int]] = {}
        self._by_row: dict[int, Memory] = {}
        # Memories written since the index was refreshed, by path, so that a batch need not refresh it each time.
        self._written: dict[str, Memory | None] = {}
        self._written_paths: dict[str, dict[str, None]] = defaultdict(dict)
        self._written_keys: dict[str, list[str]] = {}

    @property
    def git(self) -> Git:
        return self.writer.git

    @property
    def is_paused(self) -> bool:
        """Lost settings pause memory too: agents get nothing, and nothing is saved with too wide an audience."""
        return self.has_lost_settings or (self.writer.local / "paused").exists()

    @property
    def why_paused(self) -> str:
        if self.has_lost_settings:
            return f"{lost_settings.LOST} Memory is paused until `vaultmem init` has settled that."
        return "Memory is paused, so nothing is saved and agents get nothing. `vaultmem resume` switches it on."

    @property
    def has_lost_settings(self) -> bool:
        version = [self._version(CONFIG)]
        if version != self._versions.get(CONFIG):
            self._versions[CONFIG] = version
            is_gone = self._had_settings and version == [None]
            self._has_lost_settings = is_gone or lost_settings.are_lost(self.root)
            self._had_settings = self._had_settings or version != [None]
        return self._has_lost_settings

    def clock(self) -> datetime:
        return self._fixed_time or datetime.now().astimezone().replace(microsecond=0)

    def refresh(self) -> Snapshot:
        """Catch up with the files, whoever changed them."""
        if not self.root.is_dir():
            raise VaultError(f"{self.root} is not a folder. Name one, or make it with `vaultmem init`.")
        self.now = self.clock()
        if self._settings_version() != self._versions.get("settings"):
            self.configure()
        if (ledger_version := self._version(ledger.PATH)) != self._versions.get("ledger") or self.is_outdated:
            self.ledger = ledger.parse(self.writer.read(ledger.PATH))
            self._versions["ledger"] = ledger_version
        indexed = self.index.refresh()
        hidden = returned.hidden_paths(self.root)
        if (indexed, self.ledger, hidden) != self._corrected_for:
            self.snapshot = corrected(self, indexed) if hidden is None else self._without(indexed, hidden)
            self._corrected_for = indexed, self.ledger, hidden
        self.unwritable = set(map(self.snapshot.path, self.snapshot.notes_with("unwritable").tolist()))
        found = (self._timelines, self._rows_by_key, self._by_row)
        for cache in (*found, self._written, self._written_paths, self._written_keys):
            cache.clear()
        self.is_outdated = False
        return self.snapshot

    def find(self, key: str) -> list[Memory]:
        """The memories that have a key of `facets`, whoever may see them."""
        if key not in self._rows_by_key:
            self._rows_by_key[key] = self.snapshot.notes_with(key).tolist()
        return self.at_rows(self._rows_by_key[key]) + self._last_written(key)

    def find_near(self, key: str, memory: Memory, reach: int, few: int) -> list[Memory]:
        """Those with a key that have not ended: all if they are `few`, else `reach` on each side of a memory."""
        if key not in self._timelines:
            snapshot = self.snapshot
            rows = snapshot.notes_with(key)
            rows = rows[snapshot["note.ends"][rows] > self.now.timestamp()]
            starts, checksums = snapshot["note.starts"][rows].tolist(), snapshot["note.checksum"][rows].tolist()
            self._timelines[key] = sorted(zip(starts, checksums, rows.tolist(), strict=True))
        line = self._timelines[key]
        reach = few if max(len(line), len(self._written_paths.get(key, ()))) <= few else reach
        at = bisect_left(line, (memory.date.timestamp(), memory.checksum))
        near = (self.at_row(row) for _, _, row in line[max(at - reach, 0) : at + reach + 1])
        return [each for found in near if found and (each := self.latest(found))] + self._last_written(key, reach)

    def _last_written(self, key: str, most: int | None = None) -> list[Memory]:
        paths = islice(reversed(self._written_paths.get(key, {})), most)
        return [memory for path in paths if (memory := self._written[path])]

    def at_rows(self, rows: Iterable[int]) -> list[Memory]:
        return [memory for row in rows if (memory := self.at_row(row)) and memory.path not in self._written]

    def at_row(self, row: int) -> Memory | None:
        if row not in self._by_row and (memory := self.read_row(self.snapshot, row, self.now)):
            self._by_row[row] = memory
        return self._by_row.get(row)

    def read_row(self, snapshot: Snapshot, row: int, at: datetime) -> Memory | None:
        record = snapshot.record(row)
        if "memory" not in record:
            return None
        properties, text, line = record["memory"]
        memory = self.describer.memory_from(
            snapshot.path(row), properties, text, line, datetime.fromisoformat(record["date"]), at
        )
        memory.checksum = int(snapshot["note.checksum"][row])
        if isinstance(snapshot, Catalogue) and row in snapshot.narrowed:
            memory.private, memory.scope = snapshot.narrowed[row]
        return memory

    def by_id(self, id: str) -> Memory | None:
        """The memory that has this id, or else the one into which it was merged."""
        return min(self.find(f"id={id}"), key=lambda each: (each.id != id, len(each.path), each.path), default=None)

    def latest(self, memory: Memory) -> Memory | None:
        """A memory after what has been written since it was found."""
        if memory.path not in self._written:
            return memory
        return self._written[memory.path] or self.by_id(memory.id)

    def written(self) -> dict[str, Memory]:
        """The memories that were written since the last refresh, by path."""
        return {path: memory for path, memory in self._written.items() if memory}

    def note_written(self, path: str, memory: Memory | None) -> None:
        for key in self._written_keys.pop(path, ()):
            self._written_paths[key].pop(path, None)
        if memory and memory.sources and not is_named_by_us(path, memory.id):
            memory.private, memory.scope = audience_by_sources(self, self.snapshot, memory)
        self._written[path] = memory
        self._written_keys[path] = memory_keys(memory) if memory else []
        for key in self._written_keys[path]:
            self._written_paths[key][path] = None

    def configure(self, *, retry_model: bool = False) -> None:
        version = self._settings_version()
        self.settings, self.machine = Settings.load(self.root), Machine.load()
        self.describer = Describer(self.settings)
        if self.has_lost_settings:
            warn(self.why_paused)
        elif self.settings.private:
            lost_settings.witness(self.root)
        model = find_model(self.machine.models, download=self._download, retry=retry_model)
        excluded = Patterns(self.settings.exclude)
        first_commits = FirstCommits(self.git)
        self.index = CorrectedIndex(self.root, excluded, model, self.describer, self.describer.rules, first_commits)
        self.index.correct = partial(corrected, self)
        self._versions["settings"] = version

    def _without(self, indexed: Snapshot, returned_paths: list[str]) -> Catalogue:
        warn(returned.NOTICE)
        others = indexed.live & ~indexed.mask(*(f"path={path}" for path in returned_paths))
        return self.index.with_versions(indexed, others, {}, self.now)

    def _settings_version(self) -> object:
        if (top := self._version("")) != self._versions.get("top"):
            self._obsidian_files = settings_files(hidden_names(self.root))
            self._versions["top"] = top
        versions = {path: self._version(path) for path in (CONFIG, *self._obsidian_files)}
        return {path: version for path, version in versions.items() if version}

    def _version(self, path: str) -> tuple[int, int, int] | None:
        try:
            status = os.stat(f"{self.root}/{path}")
        except OSError:
            return None
        return status.st_size, status.st_ctime_ns, status.st_mtime_ns
