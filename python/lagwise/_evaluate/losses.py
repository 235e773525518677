"""The error of each forecast, by each measure. Scores are their means."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagwise._data.batch import Batch
from lagwise._data.types import Floats, Ints


def symmetric_percentage(actual: Floats, point: Floats) -> Floats:
    size = np.abs(actual) + np.abs(point)
    percentage: Floats = 200 * np.abs(actual - point) / np.where(size == 0, 1, size)
    return percentage


def inside(actual: Floats, lower: Floats, upper: Floats) -> Floats:
    return np.where(
        np.isnan(actual + np.sign(lower)), np.nan, (lower <= actual) & (actual <= upper)
    )


def interval_score(actual: Floats, lower: Floats, upper: Floats, level: float) -> Floats:
    """The width, plus 2/α times the distance outside (Gneiting and Raftery 2007)."""
    outside = np.maximum(lower - actual, 0) + np.maximum(actual - upper, 0)
    score: Floats = upper - lower + 200 / (100 - level) * outside
    return score


def naive_scales(train: Batch, seasons: Ints) -> Floats:
    """Each series' mean absolute seasonal difference, which MASE and MSIS divide by.

    It is NaN where it would be zero, or where no two values lie a season apart.
    """
    changes = np.abs(train.differenced(seasons).values)
    counts = train.tally(~np.isnan(changes))
    totals = np.add.reduceat(np.nan_to_num(changes), train.offsets[:-1])
    return np.where(totals > 0, totals / np.maximum(counts, 1), np.nan)


def average(losses: Floats, axis: Any = None) -> Any:
    """The mean of what is not NaN; NaN if nothing is left."""
    known = ~np.isnan(losses)
    counts = known.sum(axis=axis)
    return np.where(counts > 0, np.where(known, losses, 0).sum(axis=axis), np.nan) / np.maximum(
        counts, 1
    )
