"""The memories that are nearest to one in meaning. Only they are read to see whether it replaces them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vaultmem.arrays import Array, unit
from vaultmem.index.snapshot import Snapshot
from vaultmem.memory.model import Memory
from vaultmem.store.judge import CachedJudge

MOST_RIVALS = 5
LEAST_LIKENESS = 0.1  # a cosine of contextual vectors
_MOST_NEW_VECTORS = 64  # for one search; a vault that is new on this machine catches up over several
_SPARE = 20  # of the nearest, some have been changed or are the memory itself


class Field(NamedTuple):
    """The indexed memories of one audience that have not ended."""

    rows: list[int]
    keys: list[int]  # the digests of their texts
    vectors: Array  # zeros where one is still missing


def field_of(snapshot: Snapshot, judge: CachedJudge, rows: Array) -> Field:
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(snapshot["passage.digest"])])
    keys = (sums[snapshot.first_passage[rows + 1]] - sums[snapshot.first_passage[rows]]).tolist()
    return Field(rows.tolist(), keys, judge.meanings.rows(keys))


def nearest_rows(
    snapshot: Snapshot, judge: CachedJudge, field: Field, text: str, at_row: Callable[[int], Memory | None]
) -> list[int]:
    missing = [at for at, key in enumerate(field.keys) if key not in judge.meanings]
    texts = {}
    for at in _most_promising(snapshot, field, missing, text):
        memory = at_row(field.rows[at])
        texts[field.keys[at]] = memory.text if memory else ""
    judge.learn(texts)
    unfilled = np.flatnonzero(np.count_nonzero(field.vectors[:, :8], axis=1) == 0).tolist()
    field.vectors[unfilled] = judge.meanings.rows([field.keys[at] for at in unfilled])
    likeness = field.vectors @ judge.vectors([text])[0]
    nearest = np.argsort(-likeness, kind="stable")[: MOST_RIVALS + _SPARE]
    return [field.rows[at] for at in nearest.tolist()]


def nearest(judge: CachedJudge, memory: Memory, others: list[Memory]) -> list[Memory]:
    """The nearest comes first, and of equals the newest."""
    if not others:
        return []
    others = sorted(others, key=lambda other: (other.date, other.id), reverse=True)
    own, *theirs = judge.vectors([memory.text, *(other.text for other in others)])
    likeness = np.stack(theirs) @ own
    order = np.argsort(-likeness, kind="stable")[:MOST_RIVALS]
    return [others[at] for at in order.tolist() if likeness[at] >= LEAST_LIKENESS]


def _most_promising(snapshot: Snapshot, field: Field, places: list[int], text: str) -> list[int]:
    """As many of some places in a field as one search can afford, chosen by static vectors."""
    if len(places) <= _MOST_NEW_VECTORS or not snapshot.model:
        return places[-_MOST_NEW_VECTORS:]
    passages = snapshot.first_passage[[field.rows[at] for at in places]].tolist()
    texts = [snapshot.text("passage.text", passage) for passage in passages]
    vectors = unit(snapshot.model.embed([text, *texts])[0])
    order = np.argsort(-(vectors[1:] @ vectors[0]), kind="stable")[:_MOST_NEW_VECTORS]
    return [places[at] for at in order.tolist()]
