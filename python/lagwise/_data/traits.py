"""Plain facts about each series of a batch. None of them is empty."""

from __future__ import annotations

import numpy as np

from lagwise._data.batch import Batch, offsets_of
from lagwise._data.types import Bools, Floats, Ints


def least(data: Batch) -> Floats:
    return np.fmin.reduceat(data.values, data.offsets[:-1])


def most(data: Batch) -> Floats:
    return np.fmax.reduceat(data.values, data.offsets[:-1])


def intermittent(data: Batch) -> Bools:
    """Whether over a quarter of the values are zero."""
    return 4 * data.tally(data.values == 0) > data.seen


def by_place(data: Batch, seasons: Ints) -> tuple[Floats, Ints, Ints]:
    """The sum and the number of the values at each place in each series' season, in one run; and
    where each series begins in it."""
    firsts, known = offsets_of(seasons), data.values == data.values
    places = firsts[:-1].repeat(data.lengths) + data.positions % seasons.repeat(data.lengths)
    sums = np.bincount(places[known], data.values[known], firsts[-1]).astype(np.float64)
    return sums, np.bincount(places[known], minlength=firsts[-1]), firsts[:-1]
