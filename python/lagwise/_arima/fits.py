"""Batches of models, as arrays with one row a model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.predictive import Predictive
from lagwise._data.batch import Batch
from lagwise._data.types import Bools, Floats, Ints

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
    def join(cls, parts: Sequence[Fits]) -> Fits:
        width = max(part.points.shape[1] for part in parts)

        def padded(a: Floats) -> Floats:
            return a if a.shape[1] == width else np.pad(a, ((0, 0), (0, width - a.shape[1])))

        wide = (
            f._replace(coefficients=padded(f.coefficients), points=padded(f.points)) for f in parts
        )
        return cls(*map(np.concatenate, zip(*wide, strict=True)))

    @property
    def problems(self) -> Problems:
        return Problems(self.series, self.orders, self.lambdas)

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


def corrected_aic(loglik: Any, size: Any, nobs: Any) -> Any:
    """AICc, with 2k·n / (n - k - 1) as the penalty."""
    spare = nobs - size - 1
    return np.where(spare > 0, 2 * size * nobs / np.maximum(spare, 1) - 2 * loglik, np.inf)
