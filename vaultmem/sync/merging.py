"""Joining two versions of one file so that both survive. Run as a module, it is git's merge driver for notes."""

import codecs
import os
import re
import sys
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from vaultmem.erase.masked_lines import with_masks_of
from vaultmem.errors import VaultError
from vaultmem.git.checkout import scratch
from vaultmem.git.erasures import RECORD
from vaultmem.git.runner import Git
from vaultmem.memory import ledger, reasons
from vaultmem.memory.clashes import DELETED, LINES, PROPERTY, Clash
from vaultmem.memory.model import FOLDER, TIMES, flag, id_from, layer_of, longer, moment
from vaultmem.memory.names import path_for
from vaultmem.notes.note import Note
from vaultmem.notes.paths import inside, replace_file
from vaultmem.notes.properties import NewValue, as_list, as_text
from vaultmem.sync.forgetting import vouched_since

_LISTS = {"about", "tags", "aliases", "source", "turn", "merged", "disputed_by"}
_LATEST_WINS = {"confirmed", "said", "modified", "updated"}
# What vaultmem sets by itself. Either device's value will do, and none of it outweighs a `forget`.
_UPKEEP = {"id", "created", "confirmed", "valid_until", "superseded_by", "disputed_by", "original", "merged", "stale"}
_UPKEEP |= {"turn", "source", "source_hash", "days_said", "layer", "why", "retired"}

Files = dict[str, bytes]


def merged(git: Git, path: str, base: bytes, ours: bytes, theirs: bytes, *, splits: bool = True) -> Files | None:
    """The file, and any that go with it. None if it is of a kind in which two versions cannot stand side by side.

    With `splits`, a memory that has two wordings becomes two memories, one disputing the other.
    """
    if path in (ledger.PATH, RECORD):
        first, last = ledger.parse(ours), ledger.parse(theirs)
        taken_back = ledger.parse(base) - (first & last) if path == ledger.PATH else frozenset()  # an erasure never is
        return {path: ledger.render((first | last) - taken_back) or b""}
    # Sorted, so that both devices come to the same bytes.
    notes = [Note(path, data) for data in (base, *sorted((ours, theirs)))]
    if any(b"\0" in note.data or (note.problem and "\ufffd" in note.text) for note in notes):
        return None
    is_note = path.lower().endswith(".md")
    if is_note and not any(note.problem for note in notes):
        with suppress(VaultError):  # its properties cannot be edited one by one
            return _merged_note(git, *notes, splits=splits)
    text, clashes = _merged_lines(git, path, *(note.text for note in notes))
    if path.endswith((".gitignore", ".gitattributes")):
        return {path: _like(notes[1], text)}
    return dict([(path, _like(notes[1], text)), *map(Clash.as_file, clashes)]) if is_note or clashes == [] else None


def is_upkeep(path: str, base: bytes, changed: bytes) -> bool:
    """Whether a memory differs only by what a dream or a repeat does to it."""
    old, new = Note(path, base), Note(path, changed)
    keys = {key for key in old.properties | new.properties if old.properties.get(key) != new.properties.get(key)}
    return bool(layer_of(old.properties)) and keys <= _UPKEEP and not _is_reworded(old, new)


def _is_reworded(base: Note, note: Note) -> bool:
    """By a person, and not by a dream that put a plan into the past or took that back."""
    original = note.properties.get("original")
    is_revised = original and not base.properties.get("original") and original == base.body.strip()
    is_restored = note.body.strip() == base.properties.get("original")
    return note.body.strip() != base.body.strip() and not (is_revised or is_restored)


def _merged_note(git: Git, base: Note, first: Note, last: Note, *, splits: bool) -> Files:
    path, is_memory = base.path, layer_of(first.properties) and layer_of(last.properties)
    if is_memory:
        first, last = sorted((first, last), key=lambda note: _seconds(note, "confirmed"))
    note, clashes = _with_properties(base, first, last)
    reworded = [each for each in (first, last) if _is_reworded(base, each)]
    if is_memory and len(reworded) < 2 and first.body != base.body != last.body:
        chosen = (reworded or [last])[0]
        note, body = note.edited({"original": chosen.typed_property("original")}), chosen.body
    else:
        body, in_body = _merged_lines(git, path, base.body, first.body, last.body, is_memory=bool(is_memory))
        if in_body and is_memory and splits and path.startswith(f"{FOLDER}/"):
            id = id_from(int.from_bytes(os.urandom(8)))
            twin = note.edited({"id": id, "merged": None, "disputed_by": None})
            note = note.edited({"disputed_by": sorted({id, *as_list(note.properties.get("disputed_by"))})})
            name = path_for(path.rpartition("/")[0], id, last.body, is_private=flag(note.properties, "private"))
            pair = [(path, _like(note, _head(note) + first.body)), (name, _like(twin, _head(twin) + last.body))]
            return dict([*pair, *map(Clash.as_file, clashes)])
        clashes += in_body
    revived = [*reworded, *(each for each in (first, last) if _is_said_since_forgotten(each, base, note))]
    if flag(note.properties, "forgotten") and any(not flag(each.properties, "forgotten") for each in revived):
        note, clashes = note.edited({"forgotten": None}), [*clashes, Clash(path, DELETED)]
    return dict([(path, _like(note, _head(note) + body)), *map(Clash.as_file, clashes)])


def _is_said_since_forgotten(note: Note, base: Note, joined: Note) -> bool:
    """`forgotten` holds only a day, so on that day itself a person decides."""
    forgotten = moment(joined.properties, "forgotten")
    said = vouched_since(base, note)
    return bool(forgotten and said and said.date() >= forgotten.date())


def _with_properties(base: Note, first: Note, last: Note) -> tuple[Note, list[Clash]]:
    """One of the two notes, with the properties of both."""
    if _head(base) in (_head(first), _head(last)):
        return (last if _head(first) == _head(base) else first), []
    changes: dict[str, NewValue] = {}
    clashes = []
    for key in base.properties | first.properties | last.properties:
        old, one, other = (note.properties.get(key) for note in (base, first, last))
        was, typed, other_typed = (note.typed_property(key) for note in (base, first, last))
        # Nested values are compared as they were typed, since reading them loses their shape.
        is_flat = not re.search(r"\n\s*(?:- )?[\w-]+:|: \{", f"{typed}\n {other_typed}".replace(f"\n {key}:", ""))
        if other_typed in (was, typed) or (is_flat and other in (old, one)):
            continue
        if typed == was or (is_flat and one == old):
            changes[key] = other_typed
        elif is_flat and (key in _LISTS or (isinstance(one, list) and isinstance(other, list))):
            dropped = set(as_list(old)) - set(as_list(one)).intersection(as_list(other))
            kept = [each for each in dict.fromkeys(as_list(one) + as_list(other)) if each not in dropped]
            changes[key] = kept or None
        elif winner := _winner(key, first, last):
            changes[key] = winner.typed_property(key)
        else:
            clashes.append(Clash(base.path, PROPERTY, str(typed), str(other_typed)))
    return first.edited(changes), clashes


def _winner(key: str, *notes: Note) -> Note | None:
    """Whose value stands when both changed a property. None if only a person can say."""
    if key == "private" or any(key not in note.properties for note in notes):
        return max(notes, key=lambda note: (flag(note.properties, key), key in note.properties))
    if key in _LATEST_WINS:
        return max(notes, key=lambda note: _seconds(note, key))
    if not (key in _UPKEEP and all(layers := [layer_of(note.properties) for note in notes])):
        return None
    if key == "layer":
        return next(note for note in notes if layer_of(note.properties) is longer(*filter(None, layers)))
    if key == "why":
        return notes[0] if any(reasons.tells_of_promotion(as_text(note.properties[key])) for note in notes) else None
    return min(notes, key=lambda note: _seconds(note, key) if key in TIMES else 0)


def _merged_lines(git: Git, path: str, *texts: str, is_memory: bool = False) -> tuple[str, list[Clash]]:
    """Where the two differ, the lines of both. Two additions to a note at one place are no clash."""
    base, first, last = texts
    if first == last or base in (first, last):
        return (last if base == first else first), []
    with scratch(git.root, f"merge-{os.getpid()}") as folder:
        for name, text in zip("bfl", texts, strict=True):
            (folder / name).write_bytes((text.removesuffix("\n") + "\n" if text else "").encode())
        options = ("-p", "--marker-size=61", "--diff3" if base else "--no-diff3")
        output = git.run("merge-file", *options, *(str(folder / name) for name in "fbl"), check=False).decode()
    if not output and first.strip() and last.strip():
        # Git gave up, so the whole of both is one conflict.
        output = "".join(["<" * 61, " \n", first.removesuffix("\n"), "\n", "=" * 61, "\n", last, "\n", ">" * 61, " \n"])
    clashes = []

    def both(conflict: re.Match[str]) -> str:
        one, other = (conflict[side].splitlines(keepends=True) for side in ("first", "last"))
        before = _shared_start(one, other)
        after = _shared_start(one[len(before) :][::-1], other[len(before) :][::-1])[::-1]
        clash = Clash(path, LINES, *("".join(each[len(before) : len(each) - len(after)]) for each in (one, other)))
        if conflict["base"] != "" or is_memory or not path.lower().endswith(".md"):
            clashes.append(clash)
        return "".join([*before, clash.first, clash.last, *after])

    pattern = (
        r"(?ms)^<{61} [^\n]*\n(?P<first>.*?)(?:^\|{61} [^\n]*\n(?P<base>.*?))?^={61}\n(?P<last>.*?)^>{61} [^\n]*\n"
    )
    return re.sub(pattern, both, output), clashes


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    return [line for line, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


def _head(note: Note) -> str:
    return note.text.removesuffix(note.body).removesuffix("\n") + "\n" if note.block.body_line else ""


def _like(note: Note, text: str) -> bytes:
    """With a note's byte-order mark and line ends."""
    mark = codecs.BOM_UTF8 if note.data.startswith(codecs.BOM_UTF8) else b""
    return mark + text.replace("\n", "\r\n" if b"\r\n" in note.data else "\n").encode()


def _seconds(note: Note, key: str) -> float:
    when = moment(note.properties, key)
    return when.timestamp() if when else 0


def _drive(base_file: str, our_file: str, their_file: str, path: str) -> None:
    """Git takes back one file only, so both wordings stay in it. A failure leaves the merge to git."""
    root = Path.cwd()
    base, ours, theirs = (Path(name).read_bytes() for name in (base_file, our_file, their_file))
    # After an erasure the two sides share no base, and the masked line must not get the old one as a neighbour.
    ours, theirs = with_masks_of(theirs, ours, base), with_masks_of(ours, theirs, base)
    files = merged(Git(root), path, base, ours, theirs, splits=False)
    if files is None:
        sys.exit(1)
    result = files.pop(path)
    # Only a merge names its other side so. A rebase or a revert would go on, and bury the clash in its commits.
    is_merge = any(name.startswith("GITHEAD_") for name in os.environ)
    if files and not is_merge:
        sys.exit(1)
    for name, data in files.items():
        inside(root, name).parent.mkdir(parents=True, exist_ok=True)
        replace_file(root / name, data)
    if files:
        print(f"vaultmem: both sides changed {path!r}. Both versions are kept; see `vaultmem review`.")
    replace_file(Path(our_file), result)


if __name__ == "__main__":
    _drive(*sys.argv[1:])
