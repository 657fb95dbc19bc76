"""Where a text names notes, by their titles and aliases and by the words that links to them show."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vaultmem.arrays import Array, Ragged, edges_of, locate, members
from vaultmem.index.columns import PHRASE_FACTOR, word_term
from vaultmem.index.snapshot import Snapshot
from vaultmem.text.words import STOP_WORDS, is_unspaced, units

LONGEST_NAME = 16  # words, or CJK characters


class Naming(NamedTuple):
    note: int
    words: tuple[str, ...]
    times: int
    links: int  # notes that link this note with these words
    is_own_name: bool  # as against words that only links use for it


def namings(snapshot: Snapshot, text: str, visible: Array) -> list[Naming]:
    words = units(text)
    terms = np.array([word_term(word) for word in words], np.uint64)
    phrases, rolling = [], terms
    for size in range(1, min(LONGEST_NAME, len(words)) + 1):
        phrases.append(rolling)
        rolling = rolling[:-1] * np.uint64(PHRASE_FACTOR) + terms[size:]
    if not phrases:
        return []
    sizes = edges_of([len(each) for each in phrases])
    all_phrases = np.concatenate(phrases)
    order = all_phrases.argsort(kind="stable")
    ordered = all_phrases[order]

    links: dict[tuple[int, int], set[int]] = {}  # (phrase, note) -> the notes that link it so
    names, anchors, targets = (_joined(snapshot, f"note.{name}") for name in ("names", "anchors", "targets"))
    own = {(phrase, note) for phrase, note, _ in _among(names, ordered, visible)}
    linking = _among(anchors, ordered, visible)
    wanted = targets.values[[position for _, _, position in linking]]
    bearers: dict[int, list[int]] = {}
    for name, note, _ in _among(names, np.sort(wanted), visible):
        bearers.setdefault(name, []).append(note)
    for (phrase, origin, _), target in zip(linking, wanted.tolist(), strict=True):
        for note in bearers.get(target, ()):
            links.setdefault((phrase, note), set()).add(origin)

    found = []
    for phrase, note in sorted(own | links.keys()):
        spots = order[ordered.searchsorted(np.uint64(phrase)) : ordered.searchsorted(np.uint64(phrase), "right")]
        size = int(sizes.searchsorted(spots[0], "right"))
        named = tuple(words[spots[0] - sizes[size - 1] :][:size])
        if not STOP_WORDS.issuperset(named) and (size > 1 or not is_unspaced(named[0])):
            found.append(Naming(note, named, len(spots), len(links.get((phrase, note), ())), (phrase, note) in own))
    return found


def passages_with_all(snapshot: Snapshot, words: Sequence[str]) -> Array:
    """The live passages that hold each of some words, in any order. For CJK, each pair of characters."""
    pairs = [a + b for a, b in pairwise(words) if is_unspaced(a) and is_unspaced(b)]
    needed = {*pairs, *(word for word in words if word not in STOP_WORDS and not (pairs and is_unspaced(word)))} or set(
        words
    )
    rows, *others = sorted((snapshot.postings("passage", word_term(word))[0] for word in needed), key=len)
    for other in others:
        rows = rows[locate(rows, other)[1]]
    return rows


def _joined(snapshot: Snapshot, name: str) -> Ragged:
    return Ragged.join([segment.ragged(name) for segment in snapshot.segments])


def _among(column: Ragged, ordered: Array, visible: Array) -> list[tuple[int, int, int]]:
    """(value, note, position) for each value of a visible note that is also in `ordered`."""
    positions = members(column.values, ordered)
    notes = column.rows_of(positions)
    positions, notes = positions[visible[notes]], notes[visible[notes]]
    return list(zip(column.values[positions].tolist(), notes.tolist(), positions.tolist(), strict=True))
