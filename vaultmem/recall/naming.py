"""Who or what a name means: a note's name, an alias, a first name, a link that has no note yet, or a slip of these."""

import re
from typing import NamedTuple

from vaultmem.arrays import Array, distinct
from vaultmem.index.columns import word_term
from vaultmem.index.names import passages_with_all
from vaultmem.index.query import close_words
from vaultmem.index.snapshot import NO_ROWS
from vaultmem.notes.links import as_read, file_title, name_of
from vaultmem.recall.hits import View
from vaultmem.store import keys
from vaultmem.text.words import units

_MOST_READ = 200  # notes, when looking for the full names that a word is part of


class Bearer(NamedTuple):
    name: str
    note: int | None = None  # None where it is only linked to


def bearers(view: View, typed: str) -> list[Bearer]:
    """More than one where the name is ambiguous; none where it is at most a word of the text."""
    found = _named(view, typed)
    if found:
        return found
    words = units(as_read(typed))
    if len(mentioning(view, [typed])) or len(words) > 4:
        return []
    for slip in _slips(view, words, 3):
        found += _named(view, slip)
    return list(dict.fromkeys(found))


def spellings(view: View, bearer: Bearer) -> list[str]:
    """What stands for it in a text. A name that others share, as a first name may be, says too little on its own."""
    own = [bearer.name] if bearer.note is None else view.snapshot.record(bearer.note)["names"]
    names = [name for name in [*own, *_first_name(view, bearer.name)] if _means(view, name, bearer)] or [bearer.name]
    slips = (slip for words in map(units, names) if 2 <= len(words) <= 4 for slip in _slips(view, words, 5))
    return names + [slip for slip in slips if len(mentioning(view, [slip])) and not _exactly(view, slip)]


def mentioning(view: View, names: list[str]) -> Array:
    """The passages in view that hold all the words of one of the names."""
    rows = distinct(NO_ROWS, *(passages_with_all(view.snapshot, words) for words in map(units, names) if words))
    found: Array = rows[view.passages[rows]]
    return found


def _named(view: View, name: str) -> list[Bearer]:
    return _exactly(view, name) or _in_part(view, name)


def _means(view: View, name: str, bearer: Bearer) -> bool:
    found = _named(view, name)
    return len(found) == 1 and (found[0].note, name_of(found[0].name)) == (bearer.note, name_of(bearer.name))


def _exactly(view: View, name: str) -> list[Bearer]:
    """By path, else by file name, else by title or alias, else by the links that lead to no note."""
    snapshot = view.snapshot
    key = name_of(name)
    named = [note for note in snapshot.notes_with(keys.name(name)).tolist() if view.notes[note]]
    by_file = [note for note in named if name_of(snapshot.path(note)) == key]
    by_path = [
        note for note in by_file if "/" in name and snapshot.path(note).lower().startswith(name.lower().strip("[]"))
    ]
    if named:
        return [Bearer(snapshot.record(note)["title"] or name, note) for note in by_path or by_file or named]
    linking = [note for note in snapshot.notes_with(keys.link(name)).tolist() if view.notes[note]]
    as_linked = (target for note in linking[:1] for target in snapshot.record(note)["links"] if name_of(target) == key)
    return [Bearer(next(as_linked, file_title(as_read(name))))] if linking else []


def _in_part(view: View, word: str) -> list[Bearer]:
    """Those whose first or last name it is."""
    snapshot = view.snapshot
    key = name_of(word)
    if len(units(key)) != 1:
        return []
    notes = distinct(
        snapshot.postings("note", word_term(key))[0], snapshot.note_of[mentioning(view, [key])][:_MOST_READ]
    )
    records = map(snapshot.record, notes[view.notes[notes]][: 2 * _MOST_READ].tolist())
    full_names = {name for record in records for name in (record["title"], *record["links"]) if _is_part(key, name)}
    return list(dict.fromkeys(each for name in sorted(full_names) for each in _exactly(view, name)))


def _is_part(word: str, name: str) -> bool:
    """As "ana" and "reis" are of "Ana Reis", and "call" is not of "Travel call"."""
    parts = name.split()
    is_personal = 2 <= len(parts) <= 3 and all(part[0].isupper() for part in parts)
    return is_personal and word in (name_of(parts[0]), name_of(parts[-1]))


def _first_name(view: View, name: str) -> list[str]:
    """A person is mostly called by it. A word that the vault also writes in lower case is no name."""
    first = next(iter(name.split()), "")
    if not _is_part(name_of(first), name):
        return []
    in_lower_case = re.compile(rf"(?<![\w/.@-]){re.escape(first.lower())}(?![\w@.-])")
    texts = (view.snapshot.text("passage.text", row) for row in mentioning(view, [first])[:50].tolist())
    return [] if any(map(in_lower_case.search, texts)) else [first]


def _slips(view: View, words: list[str], shortest: int) -> list[str]:
    """The name with one word replaced by a word of the vault that is a slip of the finger away."""
    slips = []
    for at, word in enumerate(words):
        if len(word) < shortest:
            continue
        for _, close in close_words(view.snapshot, word):
            if close != word:
                slips.append(" ".join([*words[:at], close, *words[at + 1 :]]))
    return slips
