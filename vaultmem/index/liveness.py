"""Which rows still stand for a file. A row is live while a file has its stamp."""

import zlib

import numpy as np

from vaultmem.arrays import Array, locate
from vaultmem.index.reading import NoteReader
from vaultmem.index.scan import Scan
from vaultmem.index.segment import Part, Segment

# How long a file system's clock may stand still, in nanoseconds. A coarse one counts in whole seconds, or in twos.
_SECOND = 10**9
_COARSE_TICK = 2 * _SECOND
_FINE_TICK = 20_000_000


def match_rows(segments: list[Segment], found: Scan, reader: NoteReader) -> tuple[list[Part], list[str]]:
    """Each segment with its live rows, and the files that have none. Of two rows for a file, the newer is live."""
    stamps = np.fromiter(found.stamps.values(), np.int64, len(found.stamps))
    order = stamps.argsort()
    ordered = stamps[order]
    has_row = np.zeros(len(stamps), bool)
    parts: list[Part] = []
    for segment in reversed(segments):
        places, live = locate(segment.array("note.stamp"), ordered)
        live[live] = ~has_row[places[live]]
        for row in _read_within_a_tick(segment, live):
            live[row] = _has_same_bytes(segment, row, found, reader)
        has_row[places[live]] = True
        parts.insert(0, Part(segment, live))
    if has_row.all():
        return parts, []
    paths = list(found.stamps)
    return parts, sorted(paths[position] for position in order[~has_row])


def unlisted_rows(segment: Segment, found: Scan) -> Array:
    """A mask of the notes that were last seen where the scan could not look."""
    is_unlisted = np.zeros(segment.note_count, bool)
    if not found.unlisted:
        return is_unlisted
    places = tuple(found.unlisted)
    paths = segment.ragged("note.path")
    for row in range(segment.note_count):
        path = paths.text(row)
        is_unlisted[row] = path.startswith(places) and path not in found.stamps
    return is_unlisted


def unlisted_paths(parts: list[Part], found: Scan) -> list[str]:
    paths = []
    for segment, _ in parts:
        for row in unlisted_rows(segment, found).nonzero()[0].tolist():
            paths.append(segment.ragged("note.path").text(row))
    return paths


def _read_within_a_tick(segment: Segment, live: Array) -> list[int]:
    """The live rows whose files were read so soon after a write that another write could get the same stamp."""
    changed = segment.array("note.changed")
    recent = (live & (changed > segment.read_at - _COARSE_TICK)).nonzero()[0]
    has_coarse_clock = changed[recent] % _SECOND == 0
    is_within_fine_tick = changed[recent] > segment.read_at - _FINE_TICK
    rows: list[int] = recent[has_coarse_clock | is_within_fine_tick].tolist()
    return rows


def _has_same_bytes(segment: Segment, row: int, found: Scan, reader: NoteReader) -> bool:
    path = segment.ragged("note.path").text(row)
    data = b""
    if path in found.stamps:  # a path that only a segment names is never opened
        data = reader.contents(path).data
    return bool(zlib.crc32(data) == segment.array("note.checksum")[row])
