"""Measures of forecast error. A missing actual value is skipped.

Values are paired by position, or by label for pandas Series that have the same labels.
"""

import math

import numpy as np

from lagwise._checks import InputError, integer, percentage, real
from lagwise._core import Measure, mean_loss, naive_scales
from lagwise._input.series import observe
from lagwise._input.values import floats, is_a
from lagwise._types import SeriesLike

__all__ = ["bias", "coverage", "mae", "mase", "msis", "pinball", "rmse", "smape", "wape"]


def rmse(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The root mean squared error.

    Examples
    --------
    >>> round(lw.metrics.rmse([1, 2], [2, 9]), 9)
    5.0
    """
    return _mean(Measure.rmse, actual, {"predicted": predicted})


def mae(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The mean absolute error.

    Examples
    --------
    >>> lw.metrics.mae([1, 2], [2, 9])
    4.0
    """
    return _mean(Measure.mae, actual, {"predicted": predicted})


def smape(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The mean of 200 |error| / (|actual| + |predicted|): a percentage, from 0 to 200.

    Examples
    --------
    >>> lw.metrics.smape([90, 0], [110, 0])
    10.0
    """
    return _mean(Measure.smape, actual, {"predicted": predicted})


def wape(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The sum of the absolute errors, as a percentage of the sum of the absolute values.

    Examples
    --------
    >>> lw.metrics.wape([0, 30, 10], [2, 27, 5])
    25.0
    """
    error = mae(actual, predicted)
    size = float(np.nanmean(np.abs(floats(actual, "actual"))))
    if not size:
        raise InputError("actual is zero throughout, so an error is no percentage of it: use mae")
    return 100 * error / size


def bias(actual: SeriesLike, predicted: SeriesLike) -> float:
    """The mean of predicted - actual: positive if the forecasts are too high.

    Examples
    --------
    >>> lw.metrics.bias([1, 2], [0, 9])
    3.0
    """
    return _mean(Measure.bias, actual, {"predicted": predicted})


def pinball(actual: SeriesLike, predicted: SeriesLike, q: float = 0.5) -> float:
    """The mean loss of a forecast of the quantile `q`: q a unit too low, 1 - q a unit too high.

    Examples
    --------
    >>> lw.metrics.pinball([10, 10], [6, 14], 0.75)
    2.0
    """
    return _mean(Measure.pinball, actual, {"predicted": predicted}, real("q", q, 0, 1))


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
    return _mean(Measure.coverage, actual, {"lower": lower, "upper": upper})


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
    bounds, level = {"lower": lower, "upper": upper}, percentage("level", level)
    return _mean(Measure.interval, actual, bounds, level) / _scale(train, period)


def _mean(
    measure: Measure, actual: SeriesLike, forecasts: dict[str, SeriesLike], level: float = 0
) -> float:
    """`forecasts` is a point or two bounds, by the names of their arguments."""
    truth, arrays = floats(actual, "actual").squeeze(), []
    for name, forecast in forecasts.items():
        arrays.append(values := floats(_aligned(forecast, actual), name).squeeze())
        if values.shape != truth.shape:
            ours, theirs = (" × ".join(map(str, a.shape)) or "1" for a in (values, truth))
            raise InputError(f"{name} has {ours} values, but actual has {theirs}")
    mean = mean_loss(measure, truth, arrays[0], arrays[-1], level)
    if not math.isnan(mean):
        return mean
    for name, values in zip(forecasts, arrays, strict=True):
        if (np.isnan(values) & ~np.isnan(truth)).any():
            raise InputError(f"{name} is missing where actual is not: drop those rows from both")
    raise InputError("actual must have at least one value, and none infinite")


def _aligned(forecast: SeriesLike, actual: SeriesLike) -> SeriesLike:
    if type(actual) is np.ndarray or not all(
        is_a(y, "pandas", "Series") for y in (forecast, actual)
    ):
        return forecast
    ours, theirs = forecast.index, actual.index
    if ours.equals(theirs) or (ours.name is None and ours.dtype.kind == "i" and ours.min() == 0):
        return forecast  # labels from 0 on are row numbers, which sorting leaves in any order
    same = len(ours) == len(theirs) and theirs.is_unique and theirs.isin(ours).all()
    return forecast.loc[theirs] if same else forecast


def _scale(train: SeriesLike, period: int) -> float:
    values, lag = observe(train, name="train").values, integer("period", period, 1, 10**9)
    scale: float = naive_scales(values, np.array([0, len(values)]), np.array([lag])).item()
    if math.isnan(scale):
        raise InputError(f"train never changes across period={lag} steps, so it gives no scale")
    return scale
