"""Merging with a file in which an erasure wrote X. It goes by places in the text, and never searches for a word."""

import os
import re

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from vaultmem.erase.words import LETTER, as_text, as_utf8, encoded_like, masked
from vaultmem.memory.clashes import Clash

DIGEST = rb"\bt?[0-9a-f]{8,16}\b"
_X = ord("X")
_SAME_LINE = 70  # of 100: from this likeness on, a changed line is an edit of the old one, and not a new line


def has_digests(data: bytes) -> bool:
    """A quick look for the properties in which a memory keeps digests of other words."""
    return b"\nturn:" in data or b"\nsource_hash:" in data


def are_alike(one: bytes, other: bytes) -> bool:
    """Whether two files are the same but for what erasures did to either."""
    lines = _lines(one)
    other_lines = _lines(other)
    if len(lines) != len(other_lines):
        return False
    may_differ_in_digests = has_digests(one)
    for line, other_line in zip(lines, other_lines, strict=True):
        if line == other_line or _differ_by_masks(line, other_line):
            continue
        if not (may_differ_in_digests and _differ_by_masks(_blanked(DIGEST, line), _blanked(DIGEST, other_line))):
            return False
    return True


def are_messages_alike(one: bytes, other: bytes) -> bool:
    """The same for the messages of commits, which when rewritten may name the new ids of others."""
    commit_id = rb"\b[0-9a-f]{7,64}\b"
    return _differ_by_masks(_blanked(commit_id, one), _blanked(commit_id, other))


def combined(first: bytes, second: bytes) -> bytes:
    """`first`, also without what was erased from `second`."""
    lines = _lines(first)
    other_lines = _lines(second)
    if len(lines) != len(other_lines):
        return first
    return _joined(first, list(map(_combined_line, lines, other_lines)))


def is_new_name(path: str, new: str) -> bool:
    """Whether an erasure could have renamed one to the other: a memory to its id, or in format 1 any name to X."""
    folder, _, name = new.rpartition("/")
    if path.startswith(f"{folder}/") and path.endswith(f"-{name}"):
        return True
    unnumbered = re.sub(r"~\d+(?=(?:\.\w+)?$)", "", new)
    is_masked = unnumbered.count("X") > path.count("X")
    return is_masked and _differ_by_masks(os.fsencode(path), os.fsencode(unnumbered))


def carried_over(old: bytes, cleaned: bytes, edited: bytes) -> bytes:
    """A three-way merge, word by word. What `edited` inherited from `old` is as in `cleaned`; what it added stays."""
    old_lines = _lines(old)
    cleaned_lines = _lines(cleaned)
    lines = _lines(edited)
    if len(old_lines) != len(cleaned_lines):
        return edited
    old_bare = [line.rstrip(b"\r") for line in old_lines]
    bare = [line.rstrip(b"\r") for line in lines]
    origins = _matches(old_bare, bare)
    kept = set(origins.values())
    new_lines = {at: line for at, line in enumerate(bare) if at not in origins}
    for old_at, old_line in enumerate(old_bare):
        if old_at not in kept and old_lines[old_at] != cleaned_lines[old_at]:
            at = _edited_line(old_line, new_lines)
            if at is not None:
                origins[at] = old_at
                del new_lines[at]
    for at, old_at in origins.items():
        if old_lines[old_at] != cleaned_lines[old_at]:
            lines[at] = _carried_line(old_lines[old_at], cleaned_lines[old_at], lines[at])
    return _joined(edited, lines)


def carried_into_question(old: bytes, cleaned: bytes, clash: Clash) -> Clash:
    """A clash, with the lines that it quotes from its note cleaned likewise."""
    first = carried_over(old, cleaned, as_utf8(clash.first))
    last = carried_over(old, cleaned, as_utf8(clash.last))
    return clash._replace(first=as_text(first), last=as_text(last))


def added_lines(old: str, edited: str) -> list[str]:
    """The lines that hold new words, with X for the words that they inherited."""
    erased = masked(old, [(0, len(old))])
    merged = carried_over(as_utf8(old), as_utf8(erased), as_utf8(edited))
    inherited = set(old.splitlines())
    pairs = zip(edited.split("\n"), as_text(merged).split("\n"), strict=True)
    return [new for line, new in pairs if line not in inherited and re.search(r"[^\W_X]", new)]


def with_masks_of(other: bytes, data: bytes, base: bytes) -> bytes:
    """`data`, where each line that `other` has masked since their common `base` is masked too."""
    lines = _lines(data)
    shared = set(_lines(other))
    by_length: dict[int, list[bytes]] = {}
    for line in shared.difference(lines, _lines(base)):
        if b"XXX" in line and line.strip(b"X\r"):
            by_length.setdefault(len(line), []).append(line)
    for at, line in enumerate(lines):
        for candidate in by_length.get(len(line), ()):
            if line not in shared and _differ_by_masks(line, candidate):
                lines[at] = _combined_line(lines[at], candidate)
    return _joined(data, lines)


def _edited_line(old_line: bytes, new_lines: dict[int, bytes]) -> int | None:
    """Which of the new lines an old one has become, if any."""
    for scorer in (fuzz.ratio, fuzz.partial_ratio):
        candidates = {at: line for at, line in new_lines.items() if 3 * len(line) >= len(old_line)}
        best = process.extractOne(old_line, candidates, scorer=scorer, score_cutoff=_SAME_LINE)
        if best:
            return int(best[2])
    return None


def _carried_line(old: bytes, cleaned: bytes, edited: bytes) -> bytes:
    if len(old) != len(cleaned):
        return edited
    old_words = _words(old)
    words = _words(edited)
    origins = _matches([old[span] for span in old_words], [edited[span] for span in words])
    merged = bytearray(edited)
    for at, old_at in origins.items():
        merged[words[at]] = cleaned[old_words[old_at]]
        if origins.get(at + 1) == old_at + 1:
            gap = slice(words[at].stop, words[at + 1].start)
            old_gap = slice(old_words[old_at].stop, old_words[old_at + 1].start)
            if edited[gap] == old[old_gap]:
                merged[gap] = cleaned[old_gap]
    return bytes(merged)


def _words(line: bytes) -> list[slice]:
    """Where each word and each sign lies among the line's bytes."""
    spans = []
    start = 0
    for piece in re.findall(rf"{LETTER}+|(?s:.)", line.decode(errors="surrogateescape")):
        end = start + len(as_utf8(piece))
        if not piece.isspace():
            spans.append(slice(start, end))
        start = end
    return spans


def _matches(old: list[bytes], new: list[bytes]) -> dict[int, int]:
    """For each item of `new` that a diff finds unchanged, its place in `old`."""
    places = {}
    for block in Indel.opcodes(old, new).as_matching_blocks():
        for offset in range(block.size):
            places[block.b + offset] = block.a + offset
    return places


def _differ_by_masks(line: bytes, other: bytes) -> bool:
    if len(line) != len(other):
        return False
    return all(one == another or _X in (one, another) for one, another in zip(line, other, strict=True))


def _combined_line(line: bytes, other: bytes) -> bytes:
    if line == other or len(line) != len(other):
        return line
    merged = bytearray(_X if another == _X else one for one, another in zip(line, other, strict=True))
    for digest in re.finditer(DIGEST, line):
        blank = other[digest.start() : digest.end()]
        if not blank.strip(b"t0"):
            merged[digest.start() : digest.end()] = blank
    return bytes(merged)


def _blanked(pattern: bytes, line: bytes) -> bytes:
    return re.sub(pattern, lambda found: b"0" * len(found[0]), line)


def _lines(data: bytes) -> list[bytes]:
    """A file's lines in UTF-8, in which a mask is as long as its words."""
    return as_utf8(as_text(data)).split(b"\n")


def _joined(like: bytes, lines: list[bytes]) -> bytes:
    return encoded_like(like, b"\n".join(lines).decode(errors="surrogateescape"))
