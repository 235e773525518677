"""Batches of models, as arrays with one row a model."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.order import Orders
from lagwise._arima.predictive import ArimaForecast, Marginals
from lagwise._batch.batch import Batch, offsets_of, ranges
from lagwise._calendar.stored import require
from lagwise._storage.arrays import array_from_json, array_to_json
from lagwise._types import Bools, Floats, Ints

#: Rough seconds to filter one value, for each state.
_FILTER_COST = 1.5e-9
#: The type of each field of `Fits` that is saved as an array, where it is not float.
_TYPES = dict.fromkeys(("series", "nobs", "length", "free", "held"), "i8")
_TYPES |= dict.fromkeys(("converged", "exact"), "?")


class Problems(NamedTuple):
    """What to estimate. Neighbours that differ only in p, q, P and Q share their preparation."""

    #: Positions in a `Batch`.
    series: Ints
    orders: Orders
    #: The Box-Cox power; NaN for no transform.
    lambdas: Floats

    @classmethod
    def crossing(cls, count: int, orders: Orders, lambdas: Floats) -> Problems:
        """Each of these models for each of `count` series."""
        series = np.arange(count).repeat(len(orders))
        rows = np.tile(np.arange(len(orders)), count)
        return cls(series, orders[rows], lambdas[rows])

    @property
    def arrays(self) -> tuple[Ints, Ints, Floats]:
        """As the core takes them."""
        return self.series, self.orders.table, self.lambdas

    def take(self, rows: Any) -> Problems:
        return Problems(self.series[rows], self.orders[rows], self.lambdas[rows])


class Fits(NamedTuple):
    """Problems and their estimates. One that could not be solved has a NaN `sigma`."""

    series: Ints
    orders: Orders
    lambdas: Floats
    #: φ, θ, Φ and Θ, padded with zeros, then any denominators; and the optimiser's point.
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
    #: The number of coefficients that were estimated, and of elements of β that were given.
    free: Ints
    held: Ints

    @classmethod
    def none(cls) -> Fits:
        """No rows."""
        floats, ints, flags = np.empty(0), np.empty(0, np.int64), np.empty(0, np.bool_)
        table = floats[:, None]
        problems = ints, Orders.of([]), floats
        return cls(
            *problems, table, table, table, floats, floats, ints, ints, flags, flags, ints, ints
        )

    @classmethod
    def join(cls, parts: Sequence[Fits]) -> Fits:
        """The rows of all parts, padded to the widest."""
        columns = zip(cls._fields, zip(*parts, strict=True), strict=True)
        return cls(*(_stacked(c, np.nan if name == "beta" else 0) for name, c in columns))

    @property
    def problems(self) -> Problems:
        return Problems(self.series, self.orders, self.lambdas)

    @property
    def provisional(self) -> Bools:
        """The fits to estimate again after any new value: an exact one has no variance to keep."""
        return self.exact

    @property
    def size(self) -> Ints:
        """The number of estimated parameters, the variance included."""
        size: Ints = self.free - self.held + (self.beta == self.beta).sum(axis=1) + 1
        return size

    @property
    def aicc(self) -> Floats:
        """Infinite where there are too few observations, or no solution."""
        aicc = corrected_aic(self.loglik, self.size, self.nobs)
        comparable: Floats = np.where(np.isnan(aicc), np.inf, aicc)
        return comparable

    def root_margins(self) -> Floats:
        """Rows × (plain, seasonal) × (AR, MA, between them): how far the inverse roots lie from
        the unit circle, and from each other."""
        degrees = np.column_stack([self.orders.p, self.orders.q, self.orders.P, self.orders.Q])
        return _core.root_margins(self.coefficients, degrees).reshape(-1, 2, 3)

    def take(self, rows: Any) -> Fits:
        return Fits._make([column[rows] for column in self])

    def of_series(self, series: Ints) -> tuple[Ints, Fits]:
        """The rows of these series, and their fits numbered anew. `self.series` must be sorted."""
        first, stop = (np.searchsorted(self.series, series, side) for side in ("left", "right"))
        rows = ranges(first, stop - first)
        return rows, self.take(rows)._replace(series=np.arange(len(series)).repeat(stop - first))

    def tracker(self, row: int) -> _core.Tracker:
        """One model's filter, before it has seen a value."""
        parameters = self.coefficients[row], self.beta[row], self.sigma[row]
        return _core.Tracker(self.orders.table[row], self.lambdas[row], *parameters)

    def filtered(self, data: Batch, row: int) -> _core.Tracker:
        """One model's filter, after the last value of its series."""
        own = data.take(self.series[[row]])
        return self.tracker(row).advance(own.values, own.regressors, False)[0]

    def one_step(self, data: Batch, row: int) -> Floats:
        """One model's median for each row of its series, and each error in standard deviations."""
        values, _, columns = data.take(self.series[[row]])
        centre, spread, error = self.tracker(row).advance(values, columns, True)[1]
        known = np.where(np.isinf(spread), np.nan, centre)
        return np.vstack([_core.untransform(known[None], self.lambdas[[row]]), error / spread])

    def forecast(self, data: Batch, future: Floats) -> ArimaForecast:
        """Each row's forecast from the end of its series. `future` is series × steps × columns."""
        count, steps, columns = future.shape
        mean, spread, _ = self._filter(data, steps, future.reshape(count * steps, columns))
        marginals = Marginals(mean, spread, self.lambdas)
        return ArimaForecast(marginals, partial(self.filtered, data), future, self.series)

    def loglik_of(self, data: Batch) -> Floats:
        """The log-likelihood of other data, at these parameters."""
        return self._filter(data, 0, data.regressors[:0])[2]

    def costs(self, lengths: Ints, steps: int) -> Floats:
        """Rough seconds to filter and forecast each of the series, which have these lengths."""
        rows = _FILTER_COST * (self.length + 4 * steps + 40) * (10 + self.orders.s)
        return np.bincount(self.series, rows, len(lengths)).astype(np.float64)

    def to_json(self) -> dict[str, Any]:
        arrays = {name: array_to_json(getattr(self, name)) for name in _ARRAYS}
        return {"orders": self.orders.to_json(), **arrays}

    @classmethod
    def from_json(cls, saved: Any, series: int, regressors: int | None) -> Fits:
        """Fits of a batch with so many series and, if they are to forecast, regressors."""
        arrays = {name: array_from_json(saved[name], _TYPES.get(name, "f8")) for name in _ARRAYS}
        fits = cls(orders=Orders.from_json(saved["orders"]), **arrays)
        width, coordinates = fits.coefficients.shape[1], fits.points.shape[1]
        columns = fits.beta.shape[1] if regressors is None else 1 + regressors
        shapes = {"coefficients": (width,), "points": (coordinates,), "beta": (columns,)}
        for name, array in arrays.items():
            require(array.shape == (len(fits.orders), *shapes.get(name, ())), name)
        require((fits.series >= 0) & (fits.series < series), "series")
        require(fits.orders.coefficients <= width, "coefficients")
        require((fits.free >= 0) & (fits.free <= coordinates) & (fits.held >= 0), "parameters")
        return fits

    def check_lengths(self, lengths: Ints) -> None:
        """Refuse saved fits that cannot have come from series of these lengths."""
        require((self.length > self.orders.lost) & (self.length <= lengths[self.series]), "lengths")
        require((self.nobs > 0) & (self.sigma > 0), "estimates")

    def _filter(self, data: Batch, steps: int, future: Floats) -> tuple[Floats, Floats, Floats]:
        estimates = self.coefficients, self.beta, self.sigma
        return _core.forecast(*data, *self.problems.arrays, *estimates, steps, future)


_ARRAYS = [name for name in Fits._fields if name != "orders"]


def _stacked(arrays: Sequence[Any], padding: float) -> Any:
    if isinstance(arrays[0], Orders):
        return Orders.join(arrays)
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
