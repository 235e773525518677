"""Measures of forecast error. Values are paired by position; a missing actual value is skipped."""

from __future__ import annotations

import numpy as np

from lagwise._data.batch import Batch
from lagwise._data.checks import InputError, integer, percentage
from lagwise._data.series import observe
from lagwise._data.types import Floats, SeriesLike
from lagwise._data.values import floats
from lagwise._evaluate import losses

__all__ = ["coverage", "mae", "mase", "msis", "rmse", "smape"]


def rmse(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The root mean squared error.

    Examples
    --------
    >>> round(lw.metrics.rmse([1, 2], [2, 9]), 9)
    5.0
    """
    actual, predicted = _paired(actual, predicted=predicted)
    return float(np.hypot.reduce(actual - predicted, initial=0) / np.sqrt(len(actual)))


def mae(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The mean absolute error.

    Examples
    --------
    >>> lw.metrics.mae([1, 2], [2, 9])
    4.0
    """
    actual, predicted = _paired(actual, predicted=predicted)
    return float(np.mean(np.abs(actual - predicted)))


def smape(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The mean of 200 |error| / (|actual| + |predicted|): a percentage, from 0 to 200.

    Examples
    --------
    >>> lw.metrics.smape([90, 0], [110, 0])
    10.0
    """
    return float(np.mean(losses.symmetric_percentage(*_paired(actual, predicted=predicted))))


def mase(actual: SeriesLike, predicted: SeriesLike, train: SeriesLike, period: int = 1) -> float:
    """The mean absolute error over the mean absolute change of `train` across `period` steps.

    Examples
    --------
    >>> lw.metrics.mase([7, 9], [8, 10], train=[1, 3, 5])
    0.5
    """
    return mae(actual, predicted) / _scale(train, period)


def coverage(actual: SeriesLike, lower: SeriesLike, upper: SeriesLike) -> float:
    """The share of values within their bounds, from 0 to 1.

    Examples
    --------
    >>> lw.metrics.coverage([1, 5], [0, 0], [2, 2])
    0.5
    """
    return float(np.mean(losses.inside(*_paired(actual, lower=lower, upper=upper))))


def msis(
    actual: SeriesLike,
    lower: SeriesLike,
    upper: SeriesLike,
    train: SeriesLike,
    period: int = 1,
    *,
    level: float = 95,
) -> float:
    """The mean interval score, scaled as `mase` is: the width, plus a penalty for each miss.

    Examples
    --------
    >>> lw.metrics.msis([1, 3], [0, 0], [2, 2], train=[1, 3, 5])
    11.0
    """
    actual, lower, upper = _paired(actual, lower=lower, upper=upper)
    scores = losses.interval_score(actual, lower, upper, percentage("level", level))
    return float(np.mean(scores)) / _scale(train, period)


def _paired(actual: SeriesLike, **others: SeriesLike) -> list[Floats]:
    """All as flat arrays, without the positions where the actual value is missing."""
    truth = np.squeeze(floats(actual, "actual"))
    known = ~np.isnan(truth)
    if not known.any() or np.isinf(truth).any():
        raise InputError("actual must have at least one value, and none infinite")
    arrays = [truth[known]]
    for name, other in others.items():
        values = np.squeeze(floats(other, name))
        if values.shape != truth.shape:
            raise InputError(f"{name} has {values.size:,} values, but actual has {truth.size:,}")
        if np.isnan(values[known]).any():
            raise InputError(f"{name} is missing where actual is not: drop those rows from both")
        arrays.append(values[known])
    return arrays


def _scale(train: SeriesLike, period: int) -> float:
    batch, lag = (
        Batch.single(observe(train, name="train").values),
        integer("period", period, 1, 10**9),
    )
    scale = float(losses.naive_scales(batch, np.array([lag]))[0])
    if np.isnan(scale):
        raise InputError(f"train never changes across period={lag} steps, so it gives no scale")
    return scale
