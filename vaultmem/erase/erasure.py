"""What one erasure does to each file. Its preview is drawn from this, and nothing else is ever changed."""

from collections import defaultdict
from dataclasses import dataclass, field

from vaultmem.erase.versions import Version
from vaultmem.erase.words import Words
from vaultmem.git.history import File


@dataclass
class Erasure:
    paths: set[str] = field(default_factory=set)  # at which every version goes
    files: set[File] = field(default_factory=set)  # other stored files that go, and that were not read
    removed: list[Version] = field(default_factory=list)  # newest first
    changed: dict[Version, bytes] = field(default_factory=dict)  # with their new bytes
    names: dict[str, str] = field(default_factory=dict)  # new paths of memories whose names held the words
    words: Words = field(default_factory=lambda: Words([]))  # for the messages of commits and tags
    ledger_entries: set[str] = field(default_factory=set)

    @property
    def ids(self) -> set[str]:
        return {id for version in self.removed for id in version.ids}

    @property
    def changes_files(self) -> bool:
        return bool(self.paths or self.files or self.removed or self.changed or self.names)

    def changed_by_path(self) -> dict[str, list[Version]]:
        found = defaultdict(list)
        for version in self.changed:
            found[version.path].append(version)
        return dict(found)
