"""How often to difference each series of a batch."""

import numpy as np

from lagwise import _core
from lagwise._arima.approximation import regression_errors, rough_estimate
from lagwise._arima.fits import Problems
from lagwise._arima.order import Order, Orders
from lagwise._batch.batch import Batch
from lagwise._batch.traits import by_place
from lagwise._explore.batched import differences, seasonal_differences
from lagwise._types import Bools, Floats, Ints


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
    orders.d = differences(series, orders.D, seasons, max_d) if d is None else d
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
