"""Maximum likelihood for a batch of problems."""

from __future__ import annotations

import numpy as np

from lagwise._arima.fits import Fits, Problems
from lagwise._arima.optimiser import leaders, minimise
from lagwise._arima.starts import Starts, starting_points
from lagwise._batch.batch import Batch
from lagwise._core import Likelihood
from lagwise._types import Bools, Floats, Ints

#: How far short of its maximum the log-likelihood may end. Coefficients are then within 0.0002
#: of their standard errors.
TOLERANCE = 1e-8
#: The log-likelihood's rounding error grows by this much a value, and no search can beat it.
_ROUNDING = 1e-12
#: Starts are compared on this many last values, plus ten seasons, of a series twice as long.
_STRETCH = 2000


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
    tolerances = np.maximum(_ROUNDING * data.lengths[problems.series], tolerance)
    minima = minimise(likelihood, which, starts, tolerances)
    best = leaders(which, minima.values)
    return estimates_at(likelihood, data, problems, minima.points[best], minima.converged[best])


def estimates_at(
    likelihood: Likelihood, data: Batch, problems: Problems, points: Floats, converged: Bools
) -> Fits:
    """The fits with these ARMA coefficients, made invertible, and all else solved for."""
    rows, lengths = np.arange(len(points)), data.lengths[problems.series]
    likelihood.reflect(rows, points, 1.0)
    loglik, sigma, coefficients, beta, _ = likelihood.solve(rows, points, False)
    nobs, exact = likelihood.describe()
    return Fits(
        *problems, coefficients, points, beta, sigma, loglik, nobs, lengths, converged, exact
    )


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
