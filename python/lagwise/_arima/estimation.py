"""Estimates for a batch of problems."""

from typing import Any

import numpy as np

from lagwise._arima.fits import Fits, Problems
from lagwise._arima.optimiser import Minima, leaders, minimise
from lagwise._arima.restrictions import Restrictions
from lagwise._arima.starts import Starts, restricted_starts, starting_points
from lagwise._arima.structure import Estimator
from lagwise._batch.batch import Batch
from lagwise._core import Likelihood, divide
from lagwise._types import Bools, Floats, Ints

#: How far short of its maximum the log-likelihood may end. Coefficients are then within 0.0002
#: of their standard errors.
TOLERANCE = 1e-8
#: The log-likelihood's rounding error grows by this much a value, and no search can beat it.
_ROUNDING = 1e-12
#: Starts are compared on this many last values, plus ten seasons, of a series twice as long.
_STRETCH = 2000
#: The weights of the barrier that keeps an MA part invertible. The last is the log-likelihood lost.
_BARRIERS = (0.3, 3e-2, 3e-3, 3e-4)


def estimate(
    data: Batch,
    problems: Problems,
    *,
    effort: Starts = Starts.ALL,
    tolerance: float = TOLERANCE,
    width: int = 1,
) -> Fits:
    """Fit each problem from several starts, and keep its best.

    Points are padded to the widest order, or to `width`. Rounding depends on the padding, so
    callers that mix orders fix it, and a row's result never depends on its neighbours.
    """
    likelihood = Likelihood(*data, *problems.arrays)
    width = max(int(problems.orders.coefficients.max()), width)
    first = likelihood.burg_starts(width)
    which, starts = starting_points(problems.orders, first, effort)
    if len(which) > len(first) and len(data.values) > 2 * _STRETCH:
        which, starts = _screen(data, problems, which, starts)
    best = _best(likelihood, which, starts, _tolerances(data, problems, tolerance))
    return estimates_at(likelihood, data, problems, best.points, best.converged)


def estimate_restricted(
    data: Batch, problems: Problems, restrictions: Restrictions, method: Estimator
) -> Fits:
    """Fit one model to each series by any method, with some lags absent or some values held."""
    likelihood = Likelihood(*data, *problems.arrays, restrictions.core, method == "css")
    order, count = problems.orders.one(0), len(problems.series)
    if method in ("yule-walker", "burg"):
        points = likelihood.autoregressions(order.p, method == "yule-walker")
        converged = np.ones(count, dtype=bool)
    else:
        which, starts = restricted_starts(likelihood, restrictions)
        tolerances = _tolerances(data, problems, TOLERANCE)
        best = _best(likelihood, which, starts, tolerances)
        if order.q + order.Q:
            _keep_invertible(likelihood, best, which, starts, tolerances)
        points, _, converged = best
    free, held = len(restrictions.anchor), np.count_nonzero(restrictions.beta == restrictions.beta)
    fits = estimates_at(likelihood, data, problems, points, converged)
    fits = fits._replace(free=np.full(count, free), held=np.full(count, held))
    if method != "css":
        return fits
    if denominators := restrictions.denominators:
        deltas = fits.coefficients[:, len(order.names) :]
        data = data._replace(regressors=divide(*data, denominators, deltas))
    return fits._replace(loglik=fits.loglik_of(data))


def estimates_at(
    likelihood: Likelihood, data: Batch, problems: Problems, points: Floats, converged: Bools
) -> Fits:
    """The fits with these ARMA coefficients, made invertible, and all else solved for."""
    rows, lengths = np.arange(len(points)), data.lengths[problems.series]
    likelihood.reflect(rows, points, 1.0)
    loglik, sigma, coefficients, beta, _ = likelihood.solve(rows, points, False)
    nobs, exact = likelihood.describe()
    estimates = coefficients, points, beta, sigma, loglik, nobs, lengths, converged, exact
    fields: Any = *problems, *estimates, problems.orders.coefficients, np.zeros_like(rows)
    return Fits._make(fields)


def _tolerances(data: Batch, problems: Problems, tolerance: float) -> Floats:
    tolerances: Floats = np.maximum(_ROUNDING * data.lengths[problems.series], tolerance)
    return tolerances


def _best(likelihood: Likelihood, which: Ints, starts: Floats, tolerances: Floats) -> Minima:
    """The lowest end of each problem's starts."""
    points, values, converged = minimise(likelihood, which, starts, tolerances)
    best = leaders(which, values)
    return Minima(points[best], values[best], converged[best])


def _keep_invertible(
    likelihood: Likelihood, best: Minima, which: Ints, starts: Floats, tolerances: Floats
) -> None:
    """Where an MA part that cannot be reflected has ended with a root inside the unit circle,
    search again behind a barrier that is lowered in stages. Changes `best` in place."""
    likelihood.barrier = _BARRIERS[0]
    strayed = np.isinf(likelihood.evaluate(np.arange(len(best.points)), best.points, False)[0])
    if strayed.any():
        which, starts = which[strayed[which]], starts[strayed[which]]
        for likelihood.barrier in _BARRIERS:
            found = _best(likelihood, which, starts, tolerances)
            which = np.flatnonzero(strayed)
            starts = found.points[which]
        inside = which[np.isfinite(found.values[which])]  # fixed values may allow none
        best.points[inside], best.converged[inside] = found.points[inside], found.converged[inside]
    likelihood.barrier = 0


def _screen(data: Batch, problems: Problems, which: Ints, starts: Floats) -> tuple[Ints, Floats]:
    """For long series, keep only the first start and the best optimum of a stretch of the data."""
    lengths, stretch = data.lengths[problems.series], _STRETCH + 10 * problems.orders.s
    is_long = (lengths > 2 * stretch) & (np.bincount(which) > 1)
    if not is_long.any():
        return which, starts
    long, rows = problems.take(is_long), np.flatnonzero(is_long[which])
    ends = data.take(long.series, (lengths - stretch)[is_long])
    likelihood = Likelihood(*ends, np.arange(ends.size), long.orders.table, long.lambdas)
    local = (np.cumsum(is_long) - 1)[which[rows]]
    minima = minimise(likelihood, local, starts[rows], np.full(ends.size, 1e-2))
    firsts = np.searchsorted(which, np.flatnonzero(is_long))
    starts[firsts + 1] = minima.points[leaders(local, minima.values)]
    keep = ~is_long[which]
    keep[firsts] = keep[firsts + 1] = True
    return which[keep], starts[keep]
