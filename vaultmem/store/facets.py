"""What the index keeps about each note so that the rules of memory never have to open one."""

import math
import re
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

from vaultmem.errors import closest, nearest
from vaultmem.index.columns import Facets
from vaultmem.memory import sameness
from vaultmem.memory.audience import Audience, audience_keys, audience_of, prefixes
from vaultmem.memory.model import (
    ARCHIVE,
    FOLDER,
    KINDS,
    LAYERS,
    TIMES,
    Layer,
    Memory,
    aware,
    flag,
    layer_of,
    moment,
    read_memory,
)
from vaultmem.memory.names import id_of_path, is_named_as_copy, is_named_by_us
from vaultmem.memory.sameness import first_plan_ends, sameness_key, topic_keys
from vaultmem.notes.copies import is_sync_copy, possible_originals
from vaultmem.notes.files import SHORT_FOLDER
from vaultmem.notes.links import clean_tags, file_title, name_of
from vaultmem.notes.properties import Properties, as_list, as_text
from vaultmem.notes.sources import code_source
from vaultmem.settings import Patterns, Settings
from vaultmem.text.words import fold

if TYPE_CHECKING:
    from vaultmem.notes.note import Note

COPY = "copy"  # the key of a memory's copy, and where its record has what it says
COPY_KEYS = (COPY, "unseen", "private")
COPY_PROBLEM = "it is the copy of a memory, so it is not recalled; settle it in `vaultmem review`"
MAY_BE_COPY = "may be a copy"
TYPED_WITH_SOURCE = "typed with a source"

_NOT_SEARCHED = {
    *TIMES,
    "turns",
    "export",
    "id",
    "layer",
    "scope",
    "private",
    "cssclasses",
    "date",
    "modified",
    "updated",
    "tags",
    "title",
}
_FOREIGN_ID = "its id is more than one word of letters and digits, so it is never changed; shorten or remove the id"


class Describer:
    def __init__(self, settings: Settings) -> None:
        self._settings, self.private_paths = settings, Patterns(settings.private)
        # Raise the number whenever the same note would be described otherwise.
        self.rules = repr(
            (10, sameness.VERSION, settings.private, settings.short_hours, settings.medium_days, settings.promote_days)
        )

    def __call__(self, note: "Note", dated: datetime) -> Facets:
        properties = note.properties
        folders = fold(note.path).split("/")[:-1]
        keys = [f"folder={folder}" for folder in prefixes(folders)]
        keys += [f"tag={tag}" for whole in note.tags for tag in prefixes(fold(whole).split("/"))]
        keys += [f"link={name_of(name)}" for name in as_list(properties.get("about"))]
        audience = self.audience(note)
        keys += audience_keys(audience)
        if flag(properties, "forgotten") or (layer_of(properties) and flag(properties, "proposed")):
            keys.append("unseen")
        if memory := self.memory_in(note, dated, aware(dated)):
            facets = self._of_memory(note, memory, keys)
        elif layer_of(properties) and not flag(properties, "forgotten"):
            record = {COPY: [properties, note.words or note.title, _first_line(note)]}
            facets = Facets("", [], [], [*keys, *COPY_KEYS], record, problem=COPY_PROBLEM)
        else:
            facets = _of_note(note, dated, keys)
        return facets._replace(record=facets.record | {"audience": audience})

    def audience(self, note: "Note") -> Audience:
        return audience_of(note, self.private_paths)

    def memory_in(self, note: "Note", dated: datetime, now: datetime) -> Memory | None:
        properties = note.properties
        if not layer_of(properties) or flag(properties, "forgotten"):
            return None
        if is_named_as_copy(note.path, as_text(properties.get("id"))):
            return None
        return self.memory_from(note.path, properties, note.words or note.title, _first_line(note), dated, now)

    def memory_from(
        self, path: str, properties: Properties, text: str, line: int, dated: datetime, now: datetime
    ) -> Memory:
        memory = read_memory(path, properties, text, dated, self._settings, now)
        memory.line, memory.tags = line, clean_tags(as_list(properties.get("tags")))
        memory.private = memory.private or self.private_paths.match(path)
        return memory

    def _of_memory(self, note: "Note", memory: Memory, keys: list[str]) -> Facets:
        # Our file names repeat a memory's first wording, which an update may have corrected since.
        title = "" if note.title.endswith(memory.id) else note.title
        is_closed = memory.superseded_by and not memory.valid_until
        keys = [*keys, *memory_keys(memory), *_keys_for_corrections(memory)]
        if note.problem or _has_foreign_id(memory):
            keys.append("unwritable")
        return Facets(
            title,
            [],
            [*memory.about, memory.why or ""],
            keys,
            {"id": memory.id, "memory": [memory.properties, memory.text, memory.line]},
            starts=memory.date.timestamp(),
            ends=-math.inf if is_closed else memory.ends.timestamp() if memory.ends else math.inf,
            due=self._due(memory),
            problem=_FOREIGN_ID if _has_foreign_id(memory) else _problem(note, True),
        )

    def _due(self, memory: Memory) -> float:
        """When time alone next gives a dream something to do here."""
        times = [memory.ends] if memory.ends and not memory.path.startswith(f"{ARCHIVE}/") else []
        if memory.is_ours and (day := first_plan_ends(memory.text, memory.said.date())):
            times.append(datetime.combine(day + timedelta(days=1), time(), memory.said.tzinfo))
        return min(times).timestamp() if times else math.inf


def _of_note(note: "Note", dated: datetime, keys: list[str]) -> Facets:
    properties, record = note.properties, {}
    if layer_of(properties) and (id := as_text(properties.get("id"))):  # forgotten, and so are its copies
        keys, record = [*keys, f"file of={id}"], {"id": id}
    labels = [text for key, value in properties.items() if key not in _NOT_SEARCHED for text in as_list(value)]
    starts = aware(dated).timestamp()
    return Facets(note.title, [file_title(note.path)], labels, keys, record, starts, problem=_problem(note, False))


def _first_line(note: "Note") -> int:
    return note.block.body_line + 1 + note.body[: len(note.body) - len(note.body.lstrip())].count("\n")


def _keys_for_corrections(memory: Memory) -> list[str]:
    """By these the catalogue finds the few memories that it must compare with other notes."""
    keys = [f"file of={memory.id}"]
    is_named = is_named_by_us(memory.path, memory.id)
    if memory.sources and not is_named:
        keys.append(TYPED_WITH_SOURCE)
    if not memory.properties.get("id"):
        is_usual = not possible_originals(memory.path)
    elif is_named:
        is_usual = memory.path.rpartition("/")[0] in (FOLDER, ARCHIVE, SHORT_FOLDER) and " " not in memory.path
    else:
        is_usual = memory.id == id_of_path(memory.path)
    return keys if is_usual else [*keys, MAY_BE_COPY]


def memory_keys(memory: Memory) -> list[str]:
    properties = memory.properties
    keys = ["memory", f"kind={memory.kind}", f"layer={memory.layer}"]
    keys += [f"id={id}" for id in (memory.id, *as_list(properties.get("merged")))]
    keys += [f"points to={id}" for id in (memory.superseded_by, *memory.disputed_by) if id]
    keys += [f"cites={code.path}" for source in memory.sources if (code := code_source(source))]
    keys += [f"turn={mark}" for mark in as_list(properties.get("turn"))]
    keys += [f"short in={memory.circle}"] if memory.layer is Layer.SHORT else []
    keys += [f"under={above}" for above in prefixes(memory.scope.split("/"))] if memory.scope else []
    keys += ["disputed"] if memory.disputed_by else []
    keys += [name for name in ("pinned", "proposed") if flag(properties, name)]
    if memory.superseded_by:
        return [*keys, "superseded"]
    if memory.path.startswith(f"{ARCHIVE}/") and memory.ends:
        return keys
    # A revised plan is still found by its first wording.
    first = [sameness_key(memory, memory.original)] if memory.original else []
    return [*keys, sameness_key(memory), *first, *topic_keys(memory)]


def _has_foreign_id(memory: Memory) -> bool:
    """Adopting it would overwrite an id that something else relies on."""
    return (memory.properties.get("id") or memory.id) != memory.id


def _problem(note: "Note", is_memory: bool) -> str | None:
    """A mistyped value, named with its fix."""
    typed = {
        key: text
        for key, value in note.properties.items()
        if key in ("layer", "kind", "date", *TIMES) and (text := as_text(value))
    }
    if is_sync_copy(note.path):
        return "it is a sync tool's conflict copy, hidden from agents; compare it with the original, then delete one"
    if mark := next((mark for mark in note.strays if mark.line), None):
        fix = f"write `{mark.key}: {mark.value[:40]}` once, between two lines of `---` at the very top"
        meaning = "private" if flag(note.properties, "private") else f"in the scope {mark.value[:40]!r}"
        return f"it is taken to be {meaning}, though line {mark.line} is no proper property; {fix}"
    if not is_memory and "layer" in typed and not layer_of(note.properties):
        is_slip = closest(typed["layer"].lower(), LAYERS)
        fix = nearest(typed["layer"].lower(), LAYERS)
        return f"layer {typed['layer'][:40]!r} makes no memory. {fix}" if is_slip else None
    if is_memory and typed.get("kind", "semantic").lower() not in KINDS:
        return f"kind {typed['kind'][:40]!r} is read as semantic. {nearest(typed['kind'].lower(), KINDS)}"
    for key in typed.keys() - {"layer", "kind"}:
        if (is_memory or re.match(r"\d\d?[./-]\d\d?[./-]\d\d", typed[key])) and not moment(note.properties, key):
            return f"{key} {typed[key][:40]!r} is not a date, or can be read in two ways; write it as 2026-03-14"
    return None
