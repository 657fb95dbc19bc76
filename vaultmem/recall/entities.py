"""The card of a person, project or concept, gathered from its own note, from links to it and from plain mentions."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from vaultmem.arrays import Array, distinct, ranges
from vaultmem.display import Readable
from vaultmem.errors import VaultError
from vaultmem.index.columns import Trait
from vaultmem.memory.model import Kind
from vaultmem.notes.links import as_read, file_title, links_in, name_of
from vaultmem.recall.hits import Hit, View, check_query
from vaultmem.recall.naming import Bearer, bearers, mentioning, spellings
from vaultmem.store import keys
from vaultmem.text.words import is_unspaced, stem, units

MOST_PASSAGES = 400  # the newest are read
_DECISION = r"(?i)\b(?:(?:decided|agreed) (?:to|that|on|against|not)|decision:|(?:we|I) (?:chose|settled on))|决定"
_DECISION_HEADING = r"(?i)decisions?\b"
_QUESTION_HEADING = r"(?i)\b(?:open|unresolved)\b|^questions?$|问题"
_ATTACHMENT = r"\.(?!md$)[a-z0-9]{2,5}$"
_OPEN_TASK = r"\s*[-*+] \[ \] "
_ITEM = r"\s*(?:[-*+]|\d+\.) "


@dataclass
class Neighbour:
    name: str
    path: str | None  # None where it has no note yet
    shared: int  # notes that link both, or that one of the two writes about the other
    via: str  # one of those notes


@dataclass(repr=False)
class Entity(Readable):
    """Where the name is ambiguous, only `candidates` is filled."""

    name: str
    path: str | None = None
    aliases: list[str] = field(default_factory=list)
    summary: Hit | None = None
    facts: list[Hit] = field(default_factory=list)
    decisions: list[Hit] = field(default_factory=list)
    mentions: list[Hit] = field(default_factory=list)  # one for each note, newest first
    promises: list[Hit] = field(default_factory=list)
    questions: list[Hit] = field(default_factory=list)
    neighbours: list[Neighbour] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)


def about(view: View, name: str) -> Entity:
    check_query(name, 1, 300)
    snapshot = view.snapshot
    asked = as_read(name).strip()
    if not units(asked):
        raise VaultError("Give the name of a person, project or concept.")
    found = bearers(view, name) or [Bearer(asked)]
    if len(found) > 1:
        names = [each.name if each.note is None else file_title(snapshot.path(each.note)) for each in found]
        paths = [each.name if each.note is None else snapshot.path(each.note) for each in found]
        return Entity(asked, candidates=sorted(names if len(set(names)) == len(names) else paths))
    entity = Entity(found[0].name)
    names = spellings(view, found[0])
    homes = [] if found[0].note is None else [found[0].note]
    for home in homes:
        entity.path = snapshot.path(home)
        entity.aliases = [each for each in snapshot.record(home)["names"] if each != entity.name]
    own = _passages(view, np.array(homes, int))
    linking = snapshot.notes_with_any(keys.link(each) for each in {*names, entity.path or entity.name})
    rows = distinct(_passages(view, linking), mentioning(view, names))
    rows = rows[np.argsort(-snapshot["passage.day"][rows], kind="stable")[:MOST_PASSAGES]]
    _gather(view, entity, names, distinct(own, rows), set(linking.tolist()))
    entity.neighbours = _neighbours(view, entity, [*homes, *distinct(snapshot.note_of[rows]).tolist()])
    return entity


def _gather(view: View, entity: Entity, names: list[str], rows: Array, linking: set[int]) -> None:
    """Sorts the passages into the parts of the card, newest note first."""
    wanted = [_phrase(name) for name in names]
    targets = {name_of(name) for name in (*names, entity.path or entity.name)}

    def names_it(text: str) -> bool:
        is_linked = any(name_of(link.target) in targets for link in links_in(text))
        return is_linked or any(phrase in _phrase(as_read(text)) for phrase in wanted)

    by_note: dict[int, list[Hit]] = {}
    for row in rows.tolist():
        by_note.setdefault(int(view.snapshot.note_of[row]), []).append(view.hit(row))
    for note, hits in sorted(by_note.items(), key=lambda item: (item[1][0].date, item[1][0].path), reverse=True):
        naming = [hit for hit in hits if names_it(hit.text)]
        is_home = hits[0].path == entity.path
        # A note that names it only in its properties, such as a meeting's attendees, is about it as a whole.
        is_whole = is_home or (
            note in linking and (not naming or bool(targets & set(view.snapshot.record(note)["subjects"])))
        )
        if not (naming or is_whole):
            continue
        if is_home:
            entity.summary = next((hit for hit in hits if _is_prose(view, hit)), None)
        elif hits[0].kind in (Kind.SEMANTIC, Kind.PROCEDURAL) and not re.search(_DECISION, hits[0].text):
            entity.facts += naming[:1] or hits[:1]
        elif not (hits[0].kind and re.search(_DECISION, hits[0].text)):
            entity.mentions.append(min(naming or hits, key=lambda hit: not _is_prose(view, hit)))
        for hit in hits if is_whole else naming:
            for item in _items(hit):
                if re.match(_OPEN_TASK, item.text):
                    if is_whole or names_it(item.text):
                        entity.promises.append(item)
                elif re.search(_DECISION, item.text) or re.match(_DECISION_HEADING, item.heading):
                    if is_whole or names_it(item.text):
                        entity.decisions.append(item)
                elif _is_open_question(view, item):
                    is_listed = is_whole and re.search(_QUESTION_HEADING, item.heading)
                    if is_home or is_listed or names_it(item.text):
                        entity.questions.append(item)


def _is_prose(view: View, hit: Hit) -> bool:
    return not view.snapshot["passage.traits"][hit.row] & Trait.STUB and not re.match(r"[a-z _-]{1,20}:\s", hit.text)


def _items(hit: Hit) -> list[Hit]:
    """A list as one hit for each of its items."""
    items: list[Hit] = []
    for below, line in enumerate(hit.text.split("\n")):
        if not items or re.match(_ITEM, line):
            items.append(replace(hit, text=line.strip(), line=hit.line + below))
        else:
            items[-1].text += f"\n{line}"
    return items


def _is_open_question(view: View, item: Hit) -> bool:
    """A question in a chat was answered in the next turn, and one that is ticked off is closed."""
    is_closed = view.snapshot["passage.speaker"][item.row] or re.match(r"\s*[-*+] \[[xX]\]", item.text)
    return item.text.rstrip("*_ ").endswith(("?", "？")) and not is_closed


def _passages(view: View, notes: Array) -> Array:
    rows = ranges(view.snapshot.first_passage[notes], view.snapshot["note.passages"][notes])
    found: Array = rows[view.passages[rows]]
    return found


def _phrase(text: str) -> str:
    return "".join(word if is_unspaced(word) else f" {stem(word)} " for word in units(text))


def _neighbours(view: View, entity: Entity, notes: list[int]) -> list[Neighbour]:
    snapshot = view.snapshot
    cited = {entity.path, *(hit.path for hits in (entity.facts, entity.mentions, entity.decisions) for hit in hits)}
    own = {name_of(name) for name in (entity.name, entity.path or "", *entity.aliases)}
    shared: Counter[str] = Counter()
    first_seen: dict[str, tuple[str, str]] = {}
    for note in dict.fromkeys(notes):
        path = snapshot.path(note)
        if path not in cited:
            continue
        for target in snapshot.record(note)["links"]:
            key = name_of(target)
            if key not in own and not re.search(_ATTACHMENT, key):
                shared[key] += 1
                first_seen.setdefault(key, (target, path))
    found = []
    for key in sorted(shared, key=lambda each: (-shared[each], each))[:20]:
        target, via = first_seen[key]
        named = snapshot.notes_with(keys.name(target))
        visible = named[view.notes[named]].tolist()
        if visible:
            found.append(Neighbour(target, snapshot.path(visible[0]), shared[key], via))
        elif not len(named):
            found.append(Neighbour(target, None, shared[key], via))
    return found[:12]
