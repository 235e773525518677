"""How often to difference each series of a batch."""

from __future__ import annotations

import numpy as np

from lagwise import _core
from lagwise._arima.approximation import regression_errors, rough_estimate
from lagwise._arima.fits import Problems
from lagwise._arima.order import Order, Orders
from lagwise._batch.batch import Batch
from lagwise._batch.traits import by_place
from lagwise._explore.batched import autocorrelations, differences, seasonal_differences
from lagwise._types import Bools, Floats, Ints

#: The 5% point of n (1 - ρ) for a random walk (Dickey and Fuller).
_UNIT_ROOT_BOUND = 14.0
#: A second difference needs the first ones' autocorrelations to average this much over six lags.
_PERSISTENT = 0.4


def choose_differences(
    data: Batch, lambdas: Floats, seasons: Ints, d: int | None, D: int | None, max_d: int
) -> Orders:
    """One order a series, with only d, D and s filled in.

    The tests see the series on the model's scale, and without what the regressors explain.
    """
    orders = Orders.repeating(Order(), data.size)
    orders.s = seasons
    series = data._replace(values=without_regressors(data, lambdas))
    if D is None:
        orders.D = seasonal_differences(series, seasons) * _whole_seasons(series, seasons)
    else:
        orders.D = D * (seasons > 1)
    if d is not None:
        orders.d = d
        return orders
    for count in (1, 2):
        series = series.differenced(np.where(count <= orders.D, seasons, 0))
    zeros = np.zeros(data.size, dtype=np.int64)
    rejected = differences(series, zeros, seasons, 2)
    # KPSS has little power in a short series, where forecasts that return to the mean do harm. So
    # a series is left as it is only if a unit root is rejected too.
    rho_statistic = series.seen * (1 - autocorrelations(series, 1)[:, 1])
    first = (rejected > 0) | ((orders.D == 0) & (rho_statistic < _UNIT_ROOT_BOUND))
    persistence = autocorrelations(series.differenced(zeros + 1), 6)[:, 1:].mean(axis=1)
    second = (rejected > 1) & (persistence > _PERSISTENT)
    orders.d = np.minimum(first.astype(np.int64) + second, max_d)
    return orders


def _whole_seasons(data: Batch, seasons: Ints) -> Bools:
    """Whether every place in the season has been observed, as a seasonal difference needs."""
    if not np.isnan(data.values).any():
        return np.ones(data.size, dtype=bool)
    _, counts, firsts = by_place(data, seasons)
    return np.minimum.reduceat(counts, firsts) > 0


def without_regressors(data: Batch, lambdas: Floats) -> Floats:
    """Each series on its scale, less what its regressors explain."""
    if not data.regressors.shape[1]:
        return _core.transform(data.values, data.offsets, lambdas)
    # The slopes come from a regression with AR(1) errors, which a trend does not mislead.
    orders = Orders.repeating(Order(p=1, constant=1), data.size)
    return regression_errors(
        data, lambdas, rough_estimate(data, Problems(np.arange(data.size), orders, lambdas)).beta
    )
