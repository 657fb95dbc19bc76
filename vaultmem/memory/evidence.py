"""Whether a memory's source still says what it said when the memory was saved or confirmed.

`source_hash` holds the source file's checksum, which settles most checks at once, and then a digest of each part that
the memory rests on: a heading's section, the sentences that support it, or some lines of code.
"""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from vaultmem.errors import VaultError
from vaultmem.memory.model import Memory, Status
from vaultmem.notes.links import Link, as_read, name_of, resolve
from vaultmem.notes.paths import inside
from vaultmem.notes.properties import as_text
from vaultmem.notes.sources import CodeSource, code_source, note_link
from vaultmem.store.store import Store
from vaultmem.text.words import content_words, fingerprint, stem

if TYPE_CHECKING:
    from vaultmem.notes.note import Note

_MOST_CODE_BYTES = 5_000_000
_FEW_SENTENCES = 8


def source_hash(store: Store, source: str, text: str) -> str | None:
    """None where this machine cannot read the source; such a memory never goes stale by it."""
    link, code = note_link(source), code_source(source)
    if link and (row := find_note(store, link)) is not None and (note := note_at(store, row)):
        whole = digest_of_part(note, link.heading)
        parts = [] if link.heading else _supporting(sentences_of(note), text)
        if not (parts or link.heading) and note.path.lower().endswith(".ipynb"):
            return None  # it rests on code or output, which is not read
        if not (parts or link.heading) and len(sentences_of(note)) <= _FEW_SENTENCES:
            parts = list(sentences_of(note))  # so that the note may at least grow
        return " ".join([f"{crc32(note.data):08x}", *(parts or [whole])]) if whole else None
    if code and (data := _code_bytes(store, code)):
        lines = code_lines(data)
        cited = lines[max(code.lines[0], 1) - 1 : code.lines[1]] if code.lines else lines
        return (
            f"{crc32(data):08x} code-{len(cited) if code.lines else 'all'}-{digest_of_lines(cited)}" if cited else None
        )
    return None


def checked(store: Store, memory: Memory) -> Memory:
    """The memory, marked stale if its source has changed or gone."""
    if memory.status is Status.CURRENT and (change := _change(store, memory)):
        return replace(memory, status=Status.STALE, reason=f"its source {change}")
    return memory


def note_of(store: Store, source: str) -> int | None:
    link = note_link(source)
    return find_note(store, link) if link else None


def find_note(store: Store, link: Link, origin: str = "") -> int | None:
    snapshot = store.snapshot
    rows = {snapshot.path(row): row for row in snapshot.notes_with(f"name={name_of(link.target)}").tolist()}
    return rows.get(resolve(link.target, list(rows), origin) or "")


def is_out_of_sight(store: Store, link: Link) -> bool:
    """Whether the file is there but not indexed: excluded, an attachment, or left in iCloud."""
    folder, _, name = link.target.rpartition("/")
    names = (name, f"{name}.md", f".{name}.md.icloud", f".{name}.icloud")
    try:
        return any(inside(store.root, f"{folder}/{each}".lstrip("/")).is_file() for each in names)
    except (VaultError, OSError, ValueError):
        return True


def _change(store: Store, memory: Memory) -> str | None:
    checksum, *parts = (as_text(memory.properties.get("source_hash")) or "-").split() or ["-"]
    if not parts or not memory.sources:
        return None
    if parts[0].startswith("code-"):
        code = code_source(memory.sources[0])
        return _code_change(store, code, checksum, parts[0]) if code else None
    if not (link := note_link(memory.sources[0])):
        return None
    if (row := find_note(store, link)) is None:
        return None if is_out_of_sight(store, link) else "is gone"
    if f"{store.snapshot['note.checksum'][row]:08x}" == checksum or not (note := note_at(store, row)):
        return None
    if not (whole := digest_of_part(note, link.heading)):
        return "is gone"
    return None if parts == [whole] or set(parts) <= sentences_of(note).keys() else "has changed"


def note_at(store: Store, row: int) -> "Note | None":
    """None for a note that is too large or cannot be read just now, which says nothing of what it holds."""
    snapshot, path = store.snapshot, store.snapshot.path(row)
    if not snapshot["note.checksum"][row] and snapshot.record(row)["problem"]:
        return None
    try:
        data = store.writer.read(path)
    except VaultError:
        return None
    return None if data is None else _parsed(path, data)


@lru_cache(32)
def _parsed(path: str, data: bytes) -> "Note":
    from vaultmem.notes.note import Note

    return Note(path, data)


def digest_of_part(note: "Note", heading: str) -> str | None:
    passages = note.section(heading) if heading else note.passages
    text = "\n".join(passage.text for passage in passages)
    if heading.startswith("^"):  # a passage is a run of list items, and each is a block of its own
        text = next((item for item in re.split(r"\n(?=\s*(?:[-*+]|\d+\.) )", text) if heading in item), text)
    return None if heading and not passages else fingerprint(text)


@lru_cache(32)
def sentences_of(note: "Note") -> dict[str, str]:
    """By digest. Ticking a box or linking a name does not change a sentence."""
    breaks = r"(?<=[.!?。])\s+|(?:^|\n)\s*(?:[-*+|]|\d+\.)\s(?:\[.\] )?"
    found = (part for passage in note.passages for part in re.split(breaks, as_read(passage.text).strip("…")))
    return {fingerprint(sentence): sentence for sentence in found if sentence.strip()}


def _supporting(sentences: dict[str, str], text: str) -> list[str]:
    """The few sentences that between them hold the most of the memory's words."""
    wanted = set(map(stem, content_words(as_read(text))))
    shared = {digest: wanted.intersection(map(stem, content_words(sentence))) for digest, sentence in sentences.items()}
    chosen: list[str] = []
    while shared and len(chosen) < 3:
        digest = max(shared, key=lambda each: len(shared[each] & wanted))
        if len(shared[digest] & wanted) < (2 if chosen else 1):
            break
        chosen.append(digest)
        wanted -= shared[digest]
    return chosen


def _code_change(store: Store, code: CodeSource, checksum: str, part: str) -> str | None:
    if not _repositories(store, code):
        return None
    if (data := _code_bytes(store, code)) is None:
        return "is gone" if code.repository else None  # a bare path may be in a repository that is not linked here
    return None if f"{crc32(data):08x}" == checksum or holds_code(data, part) else "has changed"


def holds_code(data: bytes, part: str) -> bool:
    """Whether the cited lines are still in a file, wherever in it they have moved."""
    _, size, digest = [*part.split("-"), "", ""][:3]
    lines = code_lines(data)
    count = int(size) if size.isdecimal() else len(lines)
    return any(digest_of_lines(lines[at : at + count]) == digest for at in range(len(lines) - count + 1))


def _repositories(store: Store, code: CodeSource) -> list[Path]:
    """Only repositories that this machine's owner linked are read, whatever a note asks for."""
    linked = store.machine.repositories.items()
    return [Path(folder) for name, folder in linked if code.repository in (name, None) and Path(folder).is_dir()]


def _code_bytes(store: Store, code: CodeSource) -> bytes | None:
    for folder in _repositories(store, code):
        try:
            file = inside(folder, code.path)
            if file.is_file() and file.stat().st_size <= _MOST_CODE_BYTES:
                return file.read_bytes()
        except (VaultError, OSError, ValueError):
            continue
    return None


def code_lines(data: bytes) -> list[bytes]:
    return [line.strip() for line in data.splitlines()]


def digest_of_lines(lines: list[bytes]) -> str:
    return f"{crc32(b' '.join(lines)):08x}"
