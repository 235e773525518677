"""How far an effect must stand out before it is an anomaly."""

from __future__ import annotations

import numpy as np

from lagwise import _core
from lagwise._data.batch import Batch
from lagwise._data.traits import by_place, intermittent, least, most
from lagwise._data.types import Floats, Ints

#: For each kind, the chance of any alarm in a clean series, were its model known. A lasting effect
#: gets less, because a model chosen without it makes it look clearer than it is.
_FALSE_ALARMS = (0.025, 0.003, 0.003)
#: Over the number of cycles: twice the variance that chance gives the relative noise at one place.
_CHANCE = 2.0


def default_thresholds(seen: Ints) -> Floats:
    """Bonferroni's bound for each series and kind, widened as Student's t is."""
    counts, which = np.unique(seen, return_inverse=True)
    z = -np.vectorize(_core.normal_quantile)(np.divide(_FALSE_ALARMS, 2 * counts[:, None]))
    freedom = np.maximum(0.8 * counts[:, None] - 3, 1)
    widened: Floats = z * (1 + (z * z + 1) / (4 * freedom))
    return widened[which]


def unevenness(data: Batch, lambdas: Floats, seasons: Ints) -> Floats:
    """The noise at the noisiest place in each series' season, over the pooled noise; at least 1."""
    scaled = data._replace(values=_core.transform(data.values, data.offsets, lambdas))
    noise = np.abs(scaled.differenced(seasons).differenced(np.ones_like(seasons)).values)
    sums, counts, firsts = by_place(data._replace(values=noise), seasons)
    cycles = np.maximum(counts, 1)
    total = np.add.reduceat(sums / cycles, firsts)
    relative = sums / cycles * (seasons / np.where(total > 0, total, 1)).repeat(seasons)
    spread, chance = (np.add.reduceat(a, firsts) for a in ((relative - 1) ** 2, _CHANCE / cycles))
    # Only the share of the differences that chance does not explain counts (James and Stein).
    real = np.maximum(spread - chance, 0) / np.maximum(spread, chance)
    noisiest = 1 + real * (np.maximum.reduceat(relative, firsts) - 1)
    ratios: Floats = np.maximum(noisiest / np.sqrt(1 + real * spread / seasons), 1)
    return ratios


def least_sigmas(data: Batch) -> Floats:
    """In intermittent data an ordinary sale is no anomaly, however rare. So on the scale 2√y
    the noise is at least half of one: the smallest, or the mean one where sales are rare."""
    sales, starts = data.values > 0, data.offsets[:-1]
    counts = data.tally(sales)
    smallest = np.minimum.reduceat(np.where(sales, data.values, np.inf), starts)
    total = np.add.reduceat(np.where(sales, data.values, 0), starts)
    mean = (total - most(data)) / np.maximum(counts - 1, 1)  # the largest may be the anomaly
    sale = np.where(4 * counts < data.seen, mean, smallest)
    applies = intermittent(data) & (counts > 1) & (least(data) == 0)
    return np.sqrt(np.where(applies, sale, 0))
