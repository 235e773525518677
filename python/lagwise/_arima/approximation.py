"""Cheaper ways to compare many candidates, where gaps or regressors make each exact fit costly."""

import numpy as np

from lagwise import _core
from lagwise._arima.checks import gap_cost, unfit
from lagwise._arima.estimation import estimate, estimates_at
from lagwise._arima.fits import Fits, Problems
from lagwise._arima.optimiser import minimise
from lagwise._arima.order import Order, Orders
from lagwise._arima.starts import Starts
from lagwise._batch.batch import Batch
from lagwise._types import Bools, Floats, Ints

#: Comparing and averaging forgive rough estimates, which end this much log-likelihood short.
_TOLERANCE = 1e-3
#: Gaps are imputed where a pass of the filter would take more multiplications than this.
_GAP_COST = 2e5
#: Regressors are solved for in a stage of their own if there are at least this many,
_MANY_REGRESSORS = 6
#: and the series has at least this many values.
_LONG = 300


def rough_estimate(
    data: Batch, problems: Problems, width: int = 1, effort: Starts = Starts.BURG
) -> Fits:
    """As `estimate`. With many regressors, the ARMA part is fitted to what they leave at the
    starting point, and they are solved for once more at the end."""
    width = max(int(problems.orders.coefficients.max()), width)
    staged = data.seen[problems.series] >= _LONG
    if data.regressors.shape[1] < _MANY_REGRESSORS or not staged.any():
        return estimate(data, problems, effort=effort, tolerance=_TOLERANCE, width=width)
    if not staged.all():
        parts = [
            rough_estimate(data, problems.take(rows), width, effort) for rows in (staged, ~staged)
        ]
        return Fits.join(parts).take(np.argsort(np.argsort(~staged, kind="stable")))
    likelihood, rows = _core.Likelihood(*data, *problems.arrays), np.arange(len(staged))
    beta = likelihood.solve(rows, likelihood.burg_starts(width), False)[3]
    noise = Batch.of(
        [
            regression_errors(data.take(problems.series[[i]]), problems.lambdas[[i]], beta[[i]])
            for i in rows
        ]
    )
    bare = rough_estimate(
        noise, Problems(rows, problems.orders, np.full(len(rows), np.nan)), width, effort
    )
    return estimates_at(likelihood, data, problems, bare.points, bare.converged)


def refined(data: Batch, rough: Fits) -> Fits:
    """The optimum nearest to each rough fit, where a search from several starts is too costly."""
    likelihood, rows = _core.Likelihood(*data, *rough.problems.arrays), np.arange(len(rough.series))
    minima = minimise(likelihood, rows, rough.points, np.full(len(rows), _TOLERANCE**2))
    return estimates_at(likelihood, data, rough.problems, minima.points, minima.converged)


def regression_errors(data: Batch, lambdas: Floats, beta: Floats) -> Floats:
    """Each series on its scale, less its regressors times its row of β."""
    values = _core.transform(data.values, data.offsets, lambdas)
    slopes = np.nan_to_num(beta[:, 1:]).repeat(data.lengths, axis=0)
    values -= np.vecdot(data.regressors, slopes)
    return values


def pilot_orders(plain: Order, seasons: Ints) -> Orders:
    """This order for each series, with a seasonal difference and MA term where it has a season."""
    orders = Orders.repeating(plain, len(seasons))
    orders.D = orders.Q = seasons > 1
    orders.s = seasons
    return orders


def imputed(data: Batch, seasons: Ints, memory: Ints) -> Batch:
    """The batch with the gaps interpolated by one simple model, in those series where they would
    slow down models that reach `memory` steps back."""
    costly = np.flatnonzero(gap_cost(data, memory) > _GAP_COST)
    if not len(costly):
        return data
    orders = pilot_orders(Order(p=1, q=1, constant=1), seasons[costly])
    problems = Problems(costly, orders, np.full(len(costly), np.nan))
    # As in the EM algorithm, the model is estimated without gaps: first on straight lines across
    # them, then on its own interpolations.
    filled = data._replace(values=data.values.copy())
    for i in costly.tolist():
        y, known = filled.series(i), np.flatnonzero(~np.isnan(data.series(i)))
        gaps = np.flatnonzero(_inner_gaps(data, i))
        y[gaps] = np.interp(gaps, known, y[known])
    for _ in range(2):
        filled = _interpolated(data, rough_estimate(filled, problems, 3))
    return filled


def _interpolated(data: Batch, pilots: Fits) -> Batch:
    values = data.values.copy()
    for row in np.flatnonzero(~unfit(pilots)).tolist():
        i = int(pilots.series[row])
        rows, gaps = slice(*data.offsets[i : i + 2]), _inner_gaps(data, i)
        y = values[rows]
        centre, _ = pilots.tracker(row).interpolate(y, data.regressors[rows])
        y[gaps] = centre[gaps].clip(np.nanmin(y), np.nanmax(y))
    return data._replace(values=values)


def _inner_gaps(data: Batch, i: int) -> Bools:
    """The missing values between a series' first and last, in rows that have their regressors."""
    gaps = np.isnan(data.series(i))
    gaps[: gaps.argmin()] = gaps[len(gaps) - gaps[::-1].argmin() :] = False
    gaps &= ~np.isnan(data.regressors[slice(*data.offsets[i : i + 2])]).any(axis=1)
    return gaps
