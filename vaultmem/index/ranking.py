"""One linear formula over the signals of each candidate."""

from datetime import date
from typing import NamedTuple

import numpy as np

from vaultmem.arrays import Array, locate, runs
from vaultmem.index.candidates import choose, keyword_scores
from vaultmem.index.query import understand
from vaultmem.index.signals import Candidates, Signals
from vaultmem.index.snapshot import Snapshot
from vaultmem.index.weights import WEIGHTS

POOL = 120
# Not fitted, since no public set has memories or links.
BY_DESIGN = {"memory": 0.75, "linked": 0.8, "only links": -3, "same note again": -0.5}
_WEIGHTS = WEIGHTS | BY_DESIGN


class Ranking(NamedTuple):
    """Scores and signals stand in the order of `candidates.rows`."""

    candidates: Candidates
    signals: Signals
    scores: Array
    order: Array  # best first, without the candidates that have nothing to do with the query

    def shares(self, at: int) -> dict[str, float]:
        """What each signal added to one score."""
        shares = {name: round(_WEIGHTS[name] * values.item(at), 3) for name, values in self.signals.items()}
        return {name: share for name, share in shares.items() if share}


def rank(snapshot: Snapshot, text: str, allowed: Array, today: date, count: int) -> Ranking | None:
    """Scores at least `count` of the allowed passages. None if the text has no word, or no passage comes near it."""
    if not allowed.any() or not (query := understand(snapshot, text, allowed, today)).terms:
        return None
    keywords = keyword_scores(snapshot, query)
    rows = choose(snapshot, query, keywords, allowed, max(POOL, count))
    if not len(rows):
        return None
    candidates = Candidates(snapshot, query, keywords, rows)
    signals = candidates.signals()
    scores = (np.array([_WEIGHTS[name] for name in signals]) @ np.array(list(signals.values()), float)).round(3)
    # A link counts only for a note that the query also names, at least in part.
    signals["linked"] = _linked(candidates, scores) * signals["title"] ** 0.25
    signals["same note again"] = _repeats(candidates, scores)
    scores += sum(_WEIGHTS[name] * signals[name] for name in ("linked", "same note again"))
    scores = scores.round(3)
    order = _best_first(candidates, scores)
    return Ranking(candidates, signals, scores, order[candidates.are_related()[order]])


def _best_first(candidates: Candidates, scores: Array) -> Array:
    return np.lexsort((candidates.snapshot["passage.tie"][candidates.rows], -scores))


def _linked(candidates: Candidates, scores: Array) -> Array:
    """How far each lies below the best hit, if that hit's note links it. So it may draw near, and never pass."""
    snapshot, first = candidates.snapshot, int(_best_first(candidates, scores)[0])
    targets = np.sort(snapshot.take_ragged("note.targets", candidates.notes[first : first + 1]).values)
    names = snapshot.take_ragged("note.names", candidates.notes)
    gaps = np.zeros(len(scores))
    linked = names.rows_of(locate(names.values, targets)[1].nonzero()[0])
    gaps[linked] = np.minimum(scores[first] - scores[linked], 5)
    return gaps


def _repeats(candidates: Candidates, scores: Array) -> Array:
    """How many passages of its note stand higher, up to three. A chat's turns each stand alone."""
    snapshot, rows = candidates.snapshot, candidates.rows
    order = np.lexsort((rows, -scores, candidates.notes))
    notes, starts = runs(candidates.notes)
    repeats = np.zeros(len(rows))
    repeats[order] = np.arange(len(rows)) - starts[notes.searchsorted(candidates.notes)]
    found: Array = np.minimum(repeats, 3) * (snapshot["passage.speaker"][rows] == 0)
    return found
