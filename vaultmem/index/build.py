"""Notes in, the columns of a segment out."""

import json
import re
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import Any, NamedTuple

import numpy as np

from vaultmem.arrays import Array, Ragged, distinct, locate, members, quantized
from vaultmem.index.columns import (
    NOTE_COLUMNS,
    PASSAGE_COLUMNS,
    TITLE,
    Facets,
    Readers,
    Trait,
    key_term,
    phrase_term,
    sign_bits,
    spoken_text,
    word_term,
)
from vaultmem.index.segment import Column, Segment
from vaultmem.models.static.model import Model
from vaultmem.notes.links import file_title, name_of
from vaultmem.notes.note import Note, date_in_name
from vaultmem.notes.passages import ASSISTANT_ROLES, CUT, USER_ROLES, Passage
from vaultmem.notes.withheld import open_note, open_text
from vaultmem.text.dates import mentions
from vaultmem.text.words import digest, units, words

Describe = Callable[[Note, datetime], Facets]

_WORDED_KEYS = ("tag=", "link=", "cites=")
_FIRST_PERSON = frozenset({"I", "I've", "I’ve", "we", "We"})
_EDGES = ".,:;!?()[]*_\"'"
_NUMBERS = frozenset({"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twice"})
_NAME = re.compile(r" (?<=[a-z] )[A-Z][a-z]")
_EXPERIENCE = (
    r"(?:I|[Ww]e)(?:['’]ve| (?:just |recently |also |finally )?(?:\w+ed|went|got|had|took|made|bought|saw|did)\b)"
)


class Source(NamedTuple):
    note: Note
    date: datetime
    stamp: int = 0
    changed: int = 0  # when the file last changed, in nanoseconds
    problem: str | None = None


class Builder:
    def __init__(self, describe: Describe) -> None:
        self._describe = describe
        self._rows: dict[str, list[Any]] = defaultdict(list)
        self._terms = _Terms()
        self._to_embed: list[str] = []
        self.embedded = 0
        self.problems: list[str] = []

    def add(self, source: Source) -> None:
        note = source.note
        facets = self._describe(note, source.date)
        if problem := source.problem or note.problem or facets.problem:
            is_private = "private" in facets.keys  # the warning may reach a hook's output
            self.problems.append(
                "A private note has a fault; `vaultmem doctor` names it"
                if is_private
                else open_text(f"{note.path}: {problem}")
            )
        shown = note if "private" in facets.keys else open_note(note, facets.record.get("id"))
        self._add_row(source, note, facets._replace(problem=problem), Readers.ALL if shown is note else Readers.OWNER)
        if shown is not note:
            self._add_row(source, shown, self._facets_for_others(source, shown, facets), Readers.OTHERS)

    def _facets_for_others(self, source: Source, shown: Note, whole: Facets) -> Facets:
        """The words are those that are left. Who sees the note, and when, follows from the whole of it."""
        left = self._describe(shown, source.date)
        keys = [key for key in whole.keys if not key.startswith(_WORDED_KEYS)]
        keys += [key for key in left.keys if key.startswith(_WORDED_KEYS)]
        if "memory" in keys and not shown.passages:
            keys.append("unseen")
        record = whole.record | {"path": shown.path}
        return whole._replace(
            title=left.title, names=left.names, labels=left.labels, keys=keys, record=record, problem=None
        )

    def _add_row(self, source: Source, note: Note, facets: Facets, readers: int) -> None:
        """`note` is the source's own, or the version of it for others."""
        passages = note.passages or [_stand_in(note)]
        unaltered = None
        if readers == Readers.OTHERS:
            passages = _on_lines_of(source.note, passages)
            unaltered = {passage.text for passage in source.note.passages}
        names = list(dict.fromkeys(filter(None, [facets.title, *facets.names, *note.aliases])))
        # An emoji before a name is decoration.
        names += [
            bare
            for name in names
            if (bare := re.sub(r"^[\W_]+", "", name)) and not name[0].isascii() and bare not in names
        ]
        speakers = {unit for passage in passages if passage.speaker for unit in units(passage.speaker)[:1]}
        speakers -= USER_ROLES | ASSISTANT_ROLES  # in a query, "user" is a plain word
        keys = {*facets.keys, *(f"speaker={speaker}" for speaker in speakers), f"path={note.path}"}
        keys |= {"chat"} if speakers else set()
        keys |= {f"link={name_of(link.target)}" for link in note.links}
        keys |= {f"name={name_of(name)}" for name in (file_title(note.path), *names)}
        if facets.problem:
            keys.add("problem")
        name_terms = self._terms.of(" ".join(names))
        terms = name_terms + self._terms.of(" ".join([*facets.labels, *note.tags, *(h.text for h in note.headings)]))
        record: dict[str, Any] = {
            "title": facets.title,
            "names": names,
            "date": source.date.isoformat(),
            "problem": facets.problem,
        }
        record["links"] = list(dict.fromkeys(file_title(link.target) for link in note.links))
        record["subjects"] = [name_of(link.target) for link in note.property_links]
        self._append(
            "note",
            stamp=source.stamp,
            readers=readers,
            changed=source.changed,
            checksum=zlib.crc32(source.note.data),
            passages=len(passages),
            length=len(terms) // 8,
            starts=facets.starts,
            ends=facets.ends,
            due=facets.due,
            path=source.note.path,
            record=json.dumps(record | facets.record, ensure_ascii=False),
            terms=terms + _packed([*{term ^ TITLE for term in array("Q", name_terms)}, *map(key_term, keys)]),
            names=_packed(set(map(phrase_term, names))),
            targets=_packed(phrase_term(file_title(link.target)) for link in note.links),
            anchors=_packed(phrase_term(link.shown or file_title(link.target)) for link in note.links),
        )
        for passage in passages:
            dated_heading = date_in_name(passage.heading) if "20" in passage.heading else None
            is_altered = unaltered is not None and passage.text not in unaltered
            self._add_passage(note.path, passage, (dated_heading or source.date).date(), is_altered)

    def finish(
        self, recipe: str, read_at: int, model: Model | None, reusable: Iterable[tuple[Segment, Array]]
    ) -> Segment:
        """`reusable` has the rows of outdated passages, whose vectors serve where the text is the same."""
        columns: dict[str, Column] = {"words": np.frombuffer(" ".join(self._terms.vocabulary).encode(), np.uint8)}
        for name, kind in (NOTE_COLUMNS | PASSAGE_COLUMNS).items():
            rows = self._column(name)
            columns[name] = (
                Ragged.of_texts(rows)
                if kind is str
                else Ragged.of_bytes(rows, np.uint64)
                if kind is list
                else np.array(rows, kind)
            )
        if model:
            columns |= self._embed(model, list(reusable))
        return Segment(columns, recipe, read_at)

    def _add_passage(self, path: str, passage: Passage, day: date, is_altered: bool) -> None:
        said = spoken_text(passage)
        terms = self._terms.of(f"{passage.said} {passage.heading}")
        dates = [] if passage.is_code else mentions(said, day)
        named = min(dates, key=lambda mention: mention.last - mention.first, default=None)
        self._to_embed.append(said)
        self._append(
            "passage",
            line=passage.line,
            cell=passage.cell,
            day=day.toordinal(),
            named_first=named.first.toordinal() if named else 0,
            named_last=named.last.toordinal() if named else 0,
            traits=_traits(passage, said) | (Trait.ALTERED if is_altered else 0),
            speaker=key_term(f"speaker={''.join(units(passage.speaker)[:1])}") if passage.speaker else 0,
            digest=digest(said),
            tie=zlib.crc32(f"{passage.line} {len(said)} {said[:40]} {path}".encode(errors="replace")) / 2**32,
            length=len(terms) // 8,
            text=passage.text,
            heading=passage.heading,
            terms=terms,
        )

    def _append(self, table: str, **values: object) -> None:
        self._rows[table].append(values)

    def _column(self, name: str) -> list[Any]:
        table, _, key = name.partition(".")
        return [row[key] for row in self._rows[table]]

    def _embed(self, model: Model, reusable: list[tuple[Segment, Array]]) -> dict[str, Column]:
        marks = np.array(self._column("passage.digest"), np.uint64)
        ordered = np.sort(marks)
        reusable = [
            (segment, rows[members(segment.array("passage.digest")[rows], ordered)]) for segment, rows in reusable
        ]
        known = [segment.array("passage.digest")[rows] for segment, rows in reusable]
        vectors = [segment.array("passage.vector")[rows] for segment, rows in reusable]
        tokens = [segment.ragged("passage.tokens").take(rows) for segment, rows in reusable]
        new = (~locate(marks, distinct(marks[:0], *known))[1]).nonzero()[0]
        if Readers.OTHERS in self._column("note.readers"):  # two versions of a note share most of their passages
            new = new[np.sort(np.unique(marks[new], return_index=True)[1])]
        self.embedded = len(new)
        for start in range(0, len(new) or 1, 8192):
            rows = new[start : start + 8192]
            embedded, own_tokens = model.embed([self._to_embed[row] for row in rows])
            known.append(marks[rows])
            vectors.append(quantized(embedded))
            tokens.append(own_tokens._replace(values=own_tokens.values.astype(np.min_scalar_type(len(model.table)))))
        pool = np.concatenate(known)
        order = pool.argsort()
        rows = order[pool[order].searchsorted(marks)]
        vector = np.concatenate(vectors)[rows]
        return {
            "passage.vector": vector,
            "passage.bits": sign_bits(vector),
            "passage.tokens": Ragged.join(tokens).take(rows),
        }


class _Terms(dict[str, bytes]):
    """The terms of each chunk between spaces, worked out once. They are packed, so that a text's are one join."""

    def __init__(self) -> None:
        self.vocabulary: dict[str, None] = {}

    def of(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, text.split()))

    def __missing__(self, chunk: str) -> bytes:
        bare = chunk.strip(_EDGES)
        if bare != chunk and bare.isalnum():
            terms = self[bare]  # most new chunks are a known word with a comma or a capital
        elif chunk.isascii() and chunk.isalpha() and chunk.istitle():
            terms = self[chunk.lower()]
        else:
            found = words(chunk)
            self.vocabulary |= {word: None for word in found if 2 < len(word) < 30 and word.isalpha()}
            terms = _packed(map(word_term, found))
        self[chunk] = terms
        return terms


def _packed(terms: Iterable[int]) -> bytes:
    return array("Q", terms).tobytes()


def _on_lines_of(whole: Note, passages: list[Passage]) -> list[Passage]:
    """A notebook's version for others is written anew, so each passage takes the line on which its cell starts."""
    if not passages[0].cell:
        return passages
    lines = {passage.cell: passage.line for passage in reversed(whole.passages)}
    return [passage._replace(line=lines.get(passage.cell, 1)) for passage in passages]


def _stand_in(note: Note) -> Passage:
    """A note with no body is shown by its properties, or else by its name."""
    block = note.block
    lines = note.text.split("\n")[block.first_line : block.body_line - 1] if block.properties else []
    text = "\n".join(line if len(line) < 120 else f"{line[:119]}{CUT}" for line in lines).rstrip()[:600]
    return Passage(text, block.first_line + 1) if text else Passage(file_title(note.path), 1)


def _is_stub(text: str) -> bool:
    """Whether a passage only points elsewhere: "See [[Tides]]", an embed, an address, an empty heading."""
    if len(text) > 400 or not (text[0] == "#" or "[" in text or "://" in text or ":: " in text):
        return False
    own = re.sub(r"(?m)^#+ .*|^.{1,30}:: .*|!?\[\[.*?\]\]|!?\[[^\]]*\]\(.*?\)|\S+://\S+", " ", text)
    return len(own.encode()) < 0.5 * len(text.encode()) and len(units(own)) < 3


def _traits(passage: Passage, said: str) -> int:
    traits = (
        Trait.QUESTION * said.endswith(("?", "？"))
        | Trait.NAME * ('"' in said or bool(_NAME.search(said)))
        | Trait.STUB * _is_stub(passage.text)
        | Trait.OPEN_TASK * ("- [ ] " in said and not passage.is_code)
    )
    if passage.speaker:
        spoken = said.split()
        traits |= (
            Trait.ASSISTANT * (passage.speaker.lower() in ASSISTANT_ROLES)
            | Trait.NUMBER * (not _NUMBERS.isdisjoint(spoken) or any(digit in said for digit in "0123456789"))
            | Trait.EXPERIENCE * (not _FIRST_PERSON.isdisjoint(spoken) and bool(re.search(_EXPERIENCE, said)))
        )
    return traits
