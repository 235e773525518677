"""The weights of an ensemble's candidates, and the calibration of its intervals."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagwise import _core
from lagwise._arima.faults import unfit
from lagwise._arima.fits import Fits
from lagwise._auto.differences import choose_differences
from lagwise._auto.recipes import Plan, Recipe
from lagwise._data.batch import Batch
from lagwise._data.types import Bools, Floats, Ints
from lagwise._explore.batched import box_cox_lambdas

#: Akaike weights are flattened by this power, because they trust small samples too much.
_TEMPER = 0.5
#: Within a group, members with less than this share of the best one's weight are dropped.
_RUNNER_UP = 0.3
#: Factors on the prior of no differences, where the tests ask for none; and on that of a seasonal
#: difference, where they do not ask for one.
_STATIONARY, _WEAK_SEASON = 4.0, 0.4
#: Groups are tested by forecasting from this many past origins.
_ORIGINS = 12
#: Members with less than this share of the leader's weight are dropped.
_NEGLIGIBLE = 0.05


def weigh(data: Batch, fits: Fits, candidates: Recipe, plan: Plan) -> tuple[Floats, Floats]:
    """Weights as series × candidates, all zero where none will do; and each series' inflation."""
    shape, groups, seen = (data.size, -1), candidates.groups, data.seen
    firsts = np.searchsorted(groups, np.arange(len(candidates.priors)))
    sound = ~unfit(fits) & (fits.nobs == seen[fits.series] - fits.lost)
    aicc = np.where(sound, fits.aicc, np.inf).reshape(shape)
    best = np.minimum.reduceat(aicc, firsts, axis=1)
    usable = np.isfinite(best)
    weights = np.exp(-_TEMPER / 2 * (aicc - np.where(usable, best, 0)[:, groups]))
    weights[weights < _RUNNER_UP] = 0
    weights /= np.maximum(np.add.reduceat(weights, firsts, axis=1), 1)[:, groups]

    rows = np.arange(aicc.size).reshape(shape)
    leaders = np.minimum.reduceat(
        np.where(aicc == best[:, groups], rows, aicc.size), firsts, axis=1
    )
    errors, spreads = _trials(data, fits.take(leaders.ravel()), plan, int(fits.lost.max()))
    shares = np.where(usable, _priors(data, candidates, firsts, plan.season), 0)
    shares *= _merit(np.where(usable, np.abs(errors).sum(axis=2), np.inf), seen)
    weights *= shares[:, groups]

    exact = (sound & fits.exact).reshape(shape)
    is_exact = exact.any(axis=1)
    weights[is_exact] = (1e-20 * weights + (exact & (exact.cumsum(axis=1) == 1)))[is_exact]
    inflation = np.where(is_exact, 1.0, _inflation(errors, spreads, shares, seen))
    return _pruned(weights, np.isnan(candidates.lambdas)), inflation


def _trials(data: Batch, leaders: Fits, plan: Plan, lost: int) -> tuple[Floats, Floats]:
    """Errors and standard deviations of forecasts from past origins, in units of the series.

    Both are series × groups × (origins · steps), and zero where there is nothing to compare with.
    """
    count, steps = data.size, min(max(plan.season, 4), 24)
    stop = data.observed_from_end(1)[:, None] + 1
    origins: Any = stop - steps - np.maximum(steps // 2, stop // 50) * np.arange(_ORIGINS)
    valid = origins > lost + 1
    origins = np.where(valid, origins, data.lengths[:, None])
    ahead = data.offsets[:-1, None, None] + (origins * valid)[..., None] + np.arange(steps)
    ahead = np.minimum(ahead, len(data.values) - 1)
    actual = np.where(valid[..., None], data.values[ahead], np.nan).reshape(count, 1, -1)

    pasts = data.take(np.arange(count).repeat(_ORIGINS), 0, origins.ravel())
    past_of = (leaders.series[:, None] * _ORIGINS + np.arange(_ORIGINS)).ravel()
    repeated = leaders.take(np.arange(len(leaders.series)).repeat(_ORIGINS))
    future = data.regressors[ahead.reshape(-1, steps)]
    predictive = repeated._replace(series=past_of).forecast(pasts, future)
    unit = np.maximum(np.fmax.reduceat(np.abs(data.values), data.offsets[:-1]), 1e-290)
    with np.errstate(invalid="ignore", over="ignore"):
        low, point, high = (
            predictive.quantile(z).reshape(count, -1, actual.shape[2]) for z in (-1, 0, 1)
        )
        errors, spreads = ((a / unit[:, None, None]) for a in (point - actual, (high - low) / 2))
    known = (np.isfinite(errors) & np.isfinite(spreads) | np.isnan(spreads)).all(
        axis=1, keepdims=True
    )
    known = known & ~np.isnan(errors)
    return np.where(known, errors, 0).clip(-1e6, 1e6), np.where(known, spreads, 0).clip(0, 1e6)


def _priors(data: Batch, candidates: Recipe, firsts: Ints, season: int) -> Floats:
    """The priors, moved towards the differences that tests suggest and, within each differencing,
    towards the scale that evens the variance.

    The evidence for that scale grows with the number of values and with the range of their logs.
    """
    seasons = np.full(data.size, season)
    power = box_cox_lambdas(data, seasons).clip(0, 1)
    logs, starts = (
        _core.transform(data.values, data.offsets, np.zeros(data.size)),
        data.offsets[:-1],
    )
    span = np.fmax.reduceat(logs, starts) - np.fmin.reduceat(logs, starts)
    evidence = np.minimum(data.seen * span**2 / 50, 8)
    distance = np.nan_to_num(candidates.lambdas[firsts], nan=1.0) - power[:, None]
    moved = candidates.priors * np.exp(-np.nan_to_num(evidence[:, None] * distance**2))
    differencing = candidates.orders[firsts][:, [1, 4]]
    peers = (differencing[:, None] == differencing).all(axis=2)
    priors: Floats = moved * (peers @ candidates.priors) / (moved[:, None] * peers).sum(axis=2)
    tested = choose_differences(data, np.full(data.size, np.nan), seasons, None, None, 1)
    d, D = tested[:, 1:2], tested[:, 4:5]
    priors *= np.where((d + D == 0) & ~differencing.any(axis=1), _STATIONARY, 1)
    priors *= np.where(differencing[:, 1] > D, _WEAK_SEASON, 1)
    return priors


def _merit(errors: Floats, seen: Ints) -> Floats:
    """A factor on each group's prior. Trials count for more in a long series, or when clear."""
    errors = errors + 1e-30
    behind = np.log(np.minimum(errors, 1e30) / np.minimum(errors.min(axis=1, keepdims=True), 1e30))
    behind = np.minimum(behind, 5)
    merit: Floats = np.exp(-np.minimum(seen / 200, 6)[:, None] * behind - 3 * behind**2)
    return merit


def _inflation(errors: Floats, spreads: Floats, shares: Floats, seen: Ints) -> Floats:
    """Allows for estimation in short series, and moves towards the size of the trials' errors."""
    error, spread = ((a * shares[..., None]).sum(axis=1) for a in (errors, spreads))
    tried = spread > 0
    squares = (np.divide(error, spread, where=tried, out=np.zeros_like(error)) ** 2).sum(axis=1)
    ratio = np.where(tried.any(axis=1), squares / np.maximum(tried.sum(axis=1), 1), 1.0)
    inflation: Floats = np.sqrt(0.85 * (1 + 12 / seen) * (0.4 + 0.6 * np.minimum(ratio, 25)))
    return inflation


def _pruned(weights: Floats, plain: Bools) -> Floats:
    """Weights that add up to 1, without the negligible ones.

    The best untransformed member always stays, for the day that a negative value is appended.
    """
    keep = weights >= _NEGLIGIBLE * weights.max(axis=1, keepdims=True)
    keep[np.arange(len(weights)), (weights * plain).argmax(axis=1)] = True
    weights = weights * keep
    total: Floats = weights.sum(axis=1, keepdims=True)
    shares: Floats = weights / np.where(total > 0, total, 1)
    return shares
