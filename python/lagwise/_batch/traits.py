"""Plain facts about each series of a batch. None of them is empty."""

import numpy as np

from lagwise._batch.batch import Batch, offsets_of
from lagwise._types import Bools, Floats, Ints


def least(data: Batch) -> Floats:
    return np.fmin.reduceat(data.values, data.offsets[:-1])


def most(data: Batch) -> Floats:
    return np.fmax.reduceat(data.values, data.offsets[:-1])


def intermittent(data: Batch) -> Bools:
    """Whether over a quarter of the values are zero."""
    return 4 * data.tally(data.values == 0) > data.seen


def places(data: Batch, seasons: Ints, ahead: int = 0) -> Ints:
    """The place in the season of each position, or of a later one, numbered through the batch."""
    within = (data.positions + ahead) % seasons.repeat(data.lengths)
    numbers: Ints = offsets_of(seasons)[:-1].repeat(data.lengths) + within
    return numbers


def by_place(data: Batch, seasons: Ints) -> tuple[Floats, Ints, Ints]:
    """The sum and the number of the values at each of the `places`; and each series' first."""
    firsts, known = offsets_of(seasons), data.values == data.values
    at = places(data, seasons)[known]
    sums = np.bincount(at, data.values[known], firsts[-1]).astype(np.float64)
    return sums, np.bincount(at, minlength=firsts[-1]), firsts[:-1]
