"""What is ordinary for a model. No two agree on the scale of a cosine, so every threshold is set against these."""

from functools import cache

import numpy as np

from vaultmem.arrays import unit
from vaultmem.models.static.model import Model


def chance(model: Model, deviations: float) -> float:
    """The cosine that unrelated words reach, so many standard deviations above their mean."""
    mean, spread = _unrelated_cosines(model)
    return mean + deviations * spread


@cache
def usual_norm(model: Model) -> float:
    return float(np.sort(model.token_norms[::64])[len(model.token_norms) // 128])


@cache
def _unrelated_cosines(model: Model) -> tuple[float, float]:
    first, second = (unit(model.table[len(model.table) * eighth // 8 :][:64]) for eighth in (2, 3))
    cosines = first @ second.T
    return float(cosines.mean()), float(cosines.std())
