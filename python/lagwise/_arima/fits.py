"""Batches of models, as arrays with one row a model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.predictive import Predictive
from lagwise._batch.batch import Batch, offsets_of
from lagwise._types import Bools, Floats, Ints

#: The columns of an order that count ARMA coefficients: p, q, P and Q.
COUNTS = np.array([1, 0, 1, 1, 0, 1, 0, 0])


class Problems(NamedTuple):
    """What to estimate. Neighbours that differ only in p, q, P and Q share their preparation."""

    #: Positions in a `Batch`.
    series: Ints
    #: p, d, q, P, D, Q, s and whether there is a constant.
    orders: Ints
    #: The Box-Cox power; NaN for no transform.
    lambdas: Floats

    @classmethod
    def crossing(cls, count: int, orders: Ints, lambdas: Floats) -> Problems:
        """Each of these models for each of `count` series."""
        series = np.arange(count).repeat(len(orders))
        return cls(series, np.tile(orders, (count, 1)), np.tile(lambdas, count))

    def take(self, rows: Any) -> Problems:
        return Problems(*(column[rows] for column in self))


class Fits(NamedTuple):
    """Problems and their estimates. One that could not be solved has a NaN `sigma`."""

    series: Ints
    orders: Ints
    lambdas: Floats
    #: φ, θ, Φ and Θ, padded with zeros; and the same as the optimiser sees them.
    coefficients: Floats
    points: Floats
    #: The mean or drift, then the regressors; NaN for those left out.
    beta: Floats
    sigma: Floats
    loglik: Floats
    nobs: Ints
    #: The length of the series when it was fitted.
    length: Ints
    converged: Bools
    #: The differences and regressors left no error for ARMA terms to describe.
    exact: Bools

    @classmethod
    def none(cls) -> Fits:
        """No rows."""
        floats, ints, flags = np.empty(0), np.empty(0, np.int64), np.empty(0, np.bool_)
        table = floats[:, None]
        problems = ints, ints.reshape(0, 8), floats
        return cls(*problems, table, table, table, floats, floats, ints, ints, flags, flags)

    @classmethod
    def join(cls, parts: Sequence[Fits]) -> Fits:
        """The rows of all parts, padded to the widest."""
        columns = zip(cls._fields, zip(*parts, strict=True), strict=True)
        return cls(*(_stacked(c, np.nan if name == "beta" else 0) for name, c in columns))

    @property
    def problems(self) -> Problems:
        return Problems(self.series, self.orders, self.lambdas)

    @property
    def lost(self) -> Ints:
        """The number of values that differencing consumes."""
        return self.orders[:, 1] + self.orders[:, 4] * self.orders[:, 6]

    @property
    def size(self) -> Ints:
        """The number of estimated parameters, the variance included."""
        size: Ints = self.orders @ COUNTS + (self.beta == self.beta).sum(axis=1) + 1
        return size

    @property
    def aicc(self) -> Floats:
        """Infinite where there are too few observations, or no solution."""
        aicc = corrected_aic(self.loglik, self.size, self.nobs)
        return np.where(np.isnan(aicc), np.inf, aicc)

    def take(self, rows: Any) -> Fits:
        return Fits(*(column[rows] for column in self))

    def tracker(self, row: int) -> _core.Tracker:
        """One model's filter, before it has seen a value."""
        parameters = self.coefficients[row], self.beta[row], self.sigma[row]
        return _core.Tracker(self.orders[row], self.lambdas[row], *parameters)

    def forecast(self, data: Batch, future: Floats) -> Predictive:
        """Forecasts from the ends of `data`. `future` is series × steps × regressors."""
        count, steps, columns = future.shape
        mean, spread, _ = self._filter(data, steps, future.reshape(count * steps, columns))
        return Predictive(mean, spread, self.lambdas)

    def loglik_of(self, data: Batch) -> Floats:
        """The log-likelihood of other data, at these parameters."""
        return self._filter(data, 0, data.regressors[:0])[2]

    def _filter(self, data: Batch, steps: int, future: Floats) -> tuple[Floats, Floats, Floats]:
        return _core.forecast(
            *data, *self.problems, self.coefficients, self.beta, self.sigma, steps, future
        )


def _stacked(arrays: Sequence[Any], padding: float) -> Any:
    if len({a.shape[1:] for a in arrays}) == 1:
        return np.concatenate(arrays)
    offsets = offsets_of([len(a) for a in arrays])
    stack = np.full((offsets[-1], max(a.shape[1] for a in arrays)), padding, dtype=np.float64)
    for first, a in zip(offsets, arrays, strict=False):
        stack[first : first + len(a), : a.shape[1]] = a
    return stack


def corrected_aic(loglik: Any, size: Any, nobs: Any) -> Any:
    """AICc, with 2k·n / (n - k - 1) as the penalty."""
    spare = nobs - size - 1
    return np.where(spare > 0, 2 * size * nobs / np.maximum(spare, 1) - 2 * loglik, np.inf)
