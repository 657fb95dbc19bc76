"""The second stage: what can be measured of each candidate, as one named number each."""

from itertools import pairwise

import numpy as np

from vaultmem.arrays import Array, distinct, locate, members, runs, unit
from vaultmem.index.background import chance, usual_norm
from vaultmem.index.candidates import Keywords, nearness, neighbours, scaled
from vaultmem.index.columns import Trait
from vaultmem.index.matching import term_matches
from vaultmem.index.query import Query
from vaultmem.index.snapshot import Snapshot
from vaultmem.text.words import STOP_WORDS

Signals = dict[str, Array]

_WINDOW = {0: 1.0, -1: 0.85, 1: 0.7, -2: 0.7}  # how much a word counts, by how many passages away it stands
_HEAD = 0.8  # and in the note's properties or headings


class Candidates:
    def __init__(self, snapshot: Snapshot, query: Query, keywords: Keywords, rows: Array) -> None:
        self.snapshot, self.query, self.keywords, self.rows = snapshot, query, keywords, rows
        self.notes, self.traits = snapshot.note_of[rows], snapshot["passage.traits"][rows]
        self.is_memory = locate(self.notes, snapshot.notes_with("memory"))[1]
        self.weights = keywords.weights / keywords.weights.sum()
        self.around = {step: neighbours(snapshot, rows, step) for step in _WINDOW}
        nearby = distinct(*self.around.values())
        matches = term_matches(snapshot, query, nearby)
        # A row for each candidate and a column for each term, by step.
        self.matches = {step: matches[nearby.searchsorted(others)] for step, others in self.around.items()}
        in_head = np.array([locate(self.notes, term.notes)[1] for term in query.terms]).T
        shares = [share * self.matches[step] for step, share in _WINDOW.items()]
        self.window: Array = np.max([*shares, _HEAD * in_head], axis=0)

    def signals(self) -> Signals:
        found = self._wording() | self._meaning() | self._speakers() | self._time() | self._details()
        # A first guess at the leaders, which the last signals build on.
        guess = 4 * found["close words"] + 3 * found["note keywords"] + 1.5 * found["keywords"] + 5 * found["meaning"]
        guess = (
            guess
            + 3 * found["note meaning"]
            - 3 * (found["other speaker"] | found["assistant"])
            - 8 * found["only links"]
        )
        return found | self._against_leaders(guess + 1e-6 * self.snapshot["passage.tie"][self.rows])

    def are_related(self) -> Array:
        """Whether each shares a word or a date with the query, or something closer to one than chance would give."""
        model, query = self.snapshot.model, self.query
        related: Array = self.keywords.notes[self.notes] > 0
        if model:
            related |= self.window.max(axis=1) > chance(model, 3.5)
        if query.days:
            related |= nearness(self.snapshot, query.days, self.rows).max(axis=0) > 0.5
        return related

    def _wording(self) -> Signals:
        before = self.around[-1]
        is_reply = (before != self.rows) & (self.snapshot["passage.traits"][before] & Trait.QUESTION > 0)
        return {
            "keywords": scaled(self.keywords.passages[self.rows]),
            "note keywords": scaled(self.keywords.notes[self.notes]),
            "word order": self._shared_pairs(),
            "close words": scaled(self.window @ self.weights),
            "answers it": is_reply * (self.matches[-1] @ self.weights),
            "keywords before": scaled(self.keywords.passages[before]),
        }

    def _shared_pairs(self) -> Array:
        """How many of the query's pairs of tokens each holds, up to three. A pair of common ones does not count."""
        model, asked = self.snapshot.model, self.query.tokens
        if not model or asked is None:
            return np.zeros(len(self.rows))
        held = self.snapshot.take_ragged("passage.tokens", self.rows)
        is_rare = model.token_norms[asked] > 0.6 * usual_norm(model)
        wanted, pairs = (tokens[:-1].astype(np.int64) * 1_000_003 + tokens[1:] for tokens in (asked, held.values))
        places = members(pairs, np.sort(wanted[is_rare[:-1] | is_rare[1:]]))
        places = places[held.rows_of(places) == held.rows_of(places + 1)]
        return np.minimum(np.bincount(held.rows_of(places), minlength=len(self.rows)), 3) / 3

    def _meaning(self) -> Signals:
        """Cosines after what all candidates share is taken away, which also evens out the scales of models."""
        cosines = np.zeros(len(self.rows))
        if self.query.vector is not None:
            vectors = unit(self.snapshot.take("passage.vector", self.rows)).astype(float)
            shared = vectors.sum(axis=0) / (len(vectors) + 10)  # a few candidates share nothing but the answer
            cosines = (unit(vectors - shared) @ unit(self.query.vector - shared)).astype(float).round(4)
        return {"meaning": cosines, "note meaning": self._best_in_note(cosines)}

    def _speakers(self) -> Signals:
        query, is_other = self.query, np.zeros(len(self.rows), bool)
        if query.speaking_notes is not None:
            is_named = locate(self.snapshot["passage.speaker"][self.rows], np.array(query.speakers, np.uint64))[1]
            is_other = query.speaking_notes[self.notes] & ~is_named
        is_assistant = self._has(Trait.ASSISTANT) & ~is_other
        return {
            "other speaker": is_other,
            "assistant": is_assistant & query.is_about_user,
        }

    def _time(self) -> Signals:
        snapshot, query = self.snapshot, self.query
        written, named = nearness(snapshot, query.days, self.rows) if query.days else np.zeros((2, len(self.rows)))
        days = snapshot["passage.day"][self.rows]
        recency = (days - days.min()) / max(int(np.ptp(days)), 1)
        asks_when = query.says(
            "when", "how long", "ago", "how many days", "how many weeks", "how many months", "which year", "which month"
        )
        return {
            "written then": written,
            "speaks of then": named,
            "says when": (snapshot["passage.named_first"][self.rows] > 0) & asks_when,
            "newer": recency * (1 if query.says("now", "current", "currently", "latest", "recent", "still") else 0.05),
        }

    def _details(self) -> Signals:
        """What tells a chat's substance from its chatter counts both ways, so that a chat gains nothing on a note."""
        asks_for_name = self.query.says("where", "who", "which", "name", "names") or self._asks_for_several()
        is_turn = self.snapshot["passage.speaker"][self.rows] > 0
        substance = {
            "early in chat": 1 / (1 + (self.rows - self.snapshot.first_passage[self.notes]) / 3),
            "has a number": self._has(Trait.NUMBER),
            "own experience": self._has(Trait.EXPERIENCE),
        }
        return {name: is_turn * (values - 0.5) for name, values in substance.items()} | {
            "has a name": self._has(Trait.NAME) & asks_for_name,
            "only links": self._has(Trait.STUB) & ~self.is_memory,
            "only asks": self._has(Trait.QUESTION),
        }

    def _against_leaders(self, guess: Array) -> Signals:
        """A note's title lifts only its best passage, so that one note does not fill the list."""
        lead = np.exp(guess - guess.max())
        lacking = self.weights * (1.05 - lead @ self.window / lead.sum())
        title = self.keywords.titles[self.notes] / self.keywords.weights.sum()
        # Asked for by name, a note is best shown by its opening.
        guess = guess + 4 * title**2 / (1 + (self.rows - self.snapshot.first_passage[self.notes]) / 2)
        is_best = guess == self._best_in_note(guess)
        title = np.where(self.is_memory, (self.matches[0] == 1) @ self.weights, title) * is_best  # it is its own title
        return {
            "what others lack": self.matches[0] @ lacking / lacking.sum(),
            "title": title**2,
            "whole title": title > 0.999,
            "memory": self.is_memory,
        }

    def _asks_for_several(self) -> bool:
        words = self.query.words
        return any(
            before == "what" and word.endswith("s") and word not in STOP_WORDS for before, word in pairwise(words)
        )

    def _has(self, trait: int) -> Array:
        return self.traits & trait > 0

    def _best_in_note(self, values: Array) -> Array:
        notes, starts = runs(self.notes)
        spread: Array = np.maximum.reduceat(values, starts)[notes.searchsorted(self.notes)]
        return spread
