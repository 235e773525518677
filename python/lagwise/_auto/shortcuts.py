"""Cheaper ways to compare many candidates, where gaps or regressors make each exact fit costly."""

from __future__ import annotations

import numpy as np

from lagwise import _core
from lagwise._arima.estimation import estimate, estimates_at
from lagwise._arima.faults import gap_cost, unfit
from lagwise._arima.fits import COUNTS, Fits, Problems
from lagwise._arima.specification import Order
from lagwise._arima.starts import Starts
from lagwise._batch.batch import Batch
from lagwise._types import Floats, Ints

#: Comparing and averaging forgive rough estimates, which end this much log-likelihood short.
_TOLERANCE = 1e-3
#: Gaps are filled beyond so many multiplications a pass.
_GAP_COST = 2e5
#: Regressors are solved for in a stage of their own from so many, in a series of this length.
_MANY_REGRESSORS, _LONG = 6, 300


def rough_estimate(
    data: Batch, problems: Problems, width: int = 1, effort: Starts = Starts.BURG
) -> Fits:
    """As `estimate`. With many regressors, the ARMA part is fitted to what they leave at the
    starting point, and they are solved for once more at the end."""
    width = max(int((problems.orders @ COUNTS).max()), width)
    staged = data.seen[problems.series] >= _LONG
    if data.regressors.shape[1] < _MANY_REGRESSORS or not staged.any():
        return estimate(data, problems, effort=effort, tolerance=_TOLERANCE, width=width)
    if not staged.all():
        parts = [
            rough_estimate(data, problems.take(rows), width, effort) for rows in (staged, ~staged)
        ]
        return Fits.join(parts).take(np.argsort(np.argsort(~staged, kind="stable")))
    likelihood, rows = _core.Likelihood(*data, *problems), np.arange(len(staged))
    beta = likelihood.solve(rows, likelihood.burg_starts(width), False)[3]
    noise = Batch.of(
        [
            unexplained(data.take(problems.series[[i]]), problems.lambdas[[i]], beta[[i]])
            for i in rows
        ]
    )
    bare = rough_estimate(
        noise, Problems(rows, problems.orders, np.full(len(rows), np.nan)), width, effort
    )
    return estimates_at(likelihood, data, problems, bare.points, bare.converged)


def unexplained(data: Batch, lambdas: Floats, beta: Floats) -> Floats:
    """Each series on its scale, less its regressors times its row of β."""
    values = _core.transform(data.values, data.offsets, lambdas)
    slopes = np.nan_to_num(beta[:, 1:]).repeat(data.lengths, axis=0)
    values -= np.vecdot(data.regressors, slopes)
    return values


def pilot_orders(plain: Order, seasons: Ints) -> Ints:
    """This order for each series, with a seasonal difference and MA term where it has a season."""
    orders = np.tile(plain, (len(seasons), 1))
    orders[:, 4] = orders[:, 5] = seasons > 1
    orders[:, 6] = seasons
    return orders


def filled(data: Batch, seasons: Ints, memory: Ints) -> tuple[Batch, Ints]:
    """The batch with the gaps interpolated by one simple model, in those series where they would
    slow down models that reach `memory` steps back; and which series those are."""
    costly = np.flatnonzero(gap_cost(data, memory) > _GAP_COST)
    if not len(costly):
        return data, costly
    orders = pilot_orders(Order(p=1, q=1, constant=1), seasons[costly])
    pilots = rough_estimate(data, Problems(costly, orders, np.full(len(costly), np.nan)), 3)
    values = data.values.copy()
    for row in np.flatnonzero(~unfit(pilots)).tolist():
        rows = slice(*data.offsets[costly[row] : costly[row] + 2])
        y = values[rows]
        centre, _ = pilots.tracker(row).interpolate(y, data.regressors[rows])
        gaps = np.isnan(y)
        gaps[: gaps.argmin()] = gaps[len(y) - gaps[::-1].argmin() :] = False
        y[gaps] = centre[gaps].clip(np.nanmin(y), np.nanmax(y))
    return data._replace(values=values), costly


def on_real_data(data: Batch, fits: Fits, series: Ints) -> Fits:
    """The fits with β, the variance and the likelihood of these series solved for again."""
    rows = np.flatnonzero(np.isin(fits.series, series))
    for row in rows.tolist():
        used = ~np.isnan(fits.beta[row, 1:])
        own = data.take(fits.series[[row]])
        own, problem = own._replace(regressors=own.regressors[:, used]), fits.problems.take([row])
        problem = problem._replace(series=np.zeros(1, np.int64))
        real = estimates_at(
            _core.Likelihood(*own, *problem),
            own,
            problem,
            fits.points[[row]],
            fits.converged[[row]],
        )
        if np.isfinite(real.loglik[0]):
            fits.beta[row, np.append(True, used)] = real.beta[0]
            fits.sigma[row], fits.loglik[row], fits.nobs[row] = (
                real.sigma[0],
                real.loglik[0],
                real.nobs[0],
            )
    return fits
