"""The weights of an ensemble's candidates, and the calibration of its intervals."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagwise import _core
from lagwise._arima.checks import unfit
from lagwise._arima.differences import choose_differences
from lagwise._arima.fits import Fits
from lagwise._arima.seasons import steadiness
from lagwise._batch.batch import Batch
from lagwise._batch.traits import least, most
from lagwise._explore.batched import box_cox_lambdas
from lagwise._forecast.arima_selection.candidates import Candidates, Plan
from lagwise._types import Bools, Floats, Ints

#: Akaike weights are flattened by this power, because they trust small samples too much.
_TEMPER = 0.5
#: Within a group, members with less than this share of the best one's weight are dropped.
_RUNNER_UP = 0.3
#: Factors on the prior of no differences, where the tests ask for none; and on that of a seasonal
#: difference, where they do not ask for one.
_STATIONARY, _WEAK_SEASON = 4.0, 0.4
#: The evidence for a scale is min(n · range(log y)² / _EVIDENCE_UNIT, _MOST_EVIDENCE).
_EVIDENCE_UNIT, _MOST_EVIDENCE = 50, 8
#: Groups are tested by forecasting from this many past origins.
_ORIGINS = 12
#: A group whose errors there are b times the best one's loses a log b + c log² b of its log weight.
#: Here a = min(n / _TRUSTED_LENGTH, _MOST_TRUST) and c = _CLEARLY_WORSE.
_TRUSTED_LENGTH, _MOST_TRUST, _CLEARLY_WORSE = 200, 6, 3
#: Variances are multiplied by _CALIBRATION · (1 + _ESTIMATION / n) · (1 + _TRIALS_WEIGHT (r - 1)),
#: where r ≤ _MOST_RATIO is the mean ratio of squared error to variance at the past origins.
_CALIBRATION, _ESTIMATION, _TRIALS_WEIGHT, _MOST_RATIO = 0.85, 12, 0.6, 25
#: Members with less than this share of the leader's weight are dropped.
_NEGLIGIBLE = 0.05


def weigh(
    data: Batch, fits: Fits, candidates: Candidates, plan: Plan, regressors: bool
) -> tuple[Floats, Floats]:
    """Weights as series × candidates, all zero where none will do; and each series' inflation.

    `regressors` says whether the user gave any.
    """
    shape, groups, firsts, seen = (data.size, -1), candidates.groups, candidates.firsts, data.seen
    sound = ~unfit(fits) & (fits.nobs == seen[fits.series] - fits.orders.lost)
    aicc = np.where(sound, fits.aicc, np.inf).reshape(shape)
    best = np.minimum.reduceat(aicc, firsts, axis=1)
    usable = np.isfinite(best)
    weights = np.exp(-_TEMPER / 2 * (aicc - np.where(usable, best, 0)[:, groups]))
    weights[weights < _RUNNER_UP] = 0
    weights /= np.maximum(np.add.reduceat(weights, firsts, axis=1), 1)[:, groups]

    rows = np.where(aicc == best[:, groups], np.arange(aicc.size).reshape(shape), aicc.size)
    leaders = fits.take(np.minimum.reduceat(rows, firsts, axis=1).ravel())
    errors, spreads = _trials(data, leaders, plan, int(fits.orders.lost.max()))
    scales = (
        _likely_scales(best, candidates) if regressors else _even_scales(data, candidates, plan)
    )
    shares = np.where(usable, _priors(data, candidates, scales, plan), 0)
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
    predictive = repeated._replace(series=past_of).forecast(pasts, future).marginals
    unit = np.maximum(most(data), -least(data)).clip(1e-290)
    shape, unit = (count, -1, actual.shape[2]), unit[:, None, None]
    with np.errstate(invalid="ignore", over="ignore"):
        low, point, high = (predictive.at(z).reshape(shape) for z in (-1, 0, 1))
        errors, spreads = (point - actual) / unit, (high - low) / 2 / unit
    # Groups are compared where all that were solved have a finite forecast.
    comparable = (np.isfinite(errors) & np.isfinite(spreads)) | np.isnan(spreads)
    known = comparable.all(axis=1, keepdims=True) & ~np.isnan(errors)
    return np.where(known, errors, 0).clip(-1e6, 1e6), np.where(known, spreads, 0).clip(0, 1e6)


def _even_scales(data: Batch, candidates: Candidates, plan: Plan) -> Floats:
    """Each group's prior, moved towards the scale that evens the variance."""
    power = box_cox_lambdas(data, np.full(data.size, plan.season)).clip(0, 1)
    logs = data._replace(values=_core.transform(data.values, data.offsets, np.zeros(data.size)))
    span = most(logs) - least(logs)
    evidence = np.minimum(data.seen * span**2 / _EVIDENCE_UNIT, _MOST_EVIDENCE)
    distance = np.nan_to_num(candidates.lambdas[candidates.firsts], nan=1.0) - power[:, None]
    moved: Floats = candidates.priors * np.exp(-np.nan_to_num(evidence[:, None] * distance**2))
    return moved


def _likely_scales(aicc: Floats, candidates: Candidates) -> Floats:
    """With regressors, the scale that matters is the one on which their effect is straight.

    The likelihood shows it, among groups with the same differences: it is in the data's units.
    """
    aicc = np.minimum(aicc, 1e300)
    lowest = np.where(candidates.same_differences, aicc[:, None], np.inf).min(axis=2)
    likely: Floats = np.exp(-np.minimum(aicc - lowest, 100) / 2)
    return likely


def _priors(data: Batch, candidates: Candidates, scales: Floats, plan: Plan) -> Floats:
    """Each differencing's prior, moved towards what tests suggest, and split as `scales` are."""
    peers = candidates.same_differences
    priors: Floats = scales * (peers @ candidates.priors) / (scales[:, None] * peers).sum(axis=2)
    seasons, differencing = np.full(data.size, plan.season), candidates.differencing
    tested = choose_differences(data, np.full(data.size, np.nan), seasons, None, None, 1)
    d, D = tested.d[:, None], tested.D[:, None]
    priors *= np.where((d + D == 0) & ~differencing.any(axis=1), _STATIONARY, 1)
    priors *= np.where((differencing[:, 1] > 0) & (D == 0), _WEAK_SEASON, 1)
    if plan.second_season:
        steadier = steadiness(data, np.full(data.size, plan.second_season), seasons).clip(1)
        priors[:, differencing[:, 1] == plan.second_season] *= steadier[:, None] ** 2
    return priors


def _merit(errors: Floats, seen: Ints) -> Floats:
    """A factor on each group's prior. Trials count for more in a long series, or when clear."""
    errors = (errors + 1e-30).clip(max=1e30)
    behind = np.log(errors / errors.min(axis=1, keepdims=True)).clip(max=5)
    trust = np.minimum(seen / _TRUSTED_LENGTH, _MOST_TRUST)[:, None]
    merit: Floats = np.exp(-trust * behind - _CLEARLY_WORSE * behind**2)
    return merit


def _inflation(errors: Floats, spreads: Floats, shares: Floats, seen: Ints) -> Floats:
    """The factor on each series' standard deviations."""
    error, spread = ((a * shares[..., None]).sum(axis=1) for a in (errors, spreads))
    tried = spread > 0
    squares = (np.divide(error, spread, where=tried, out=np.zeros_like(error)) ** 2).sum(axis=1)
    ratio = np.where(tried.any(axis=1), squares / np.maximum(tried.sum(axis=1), 1), 1.0)
    trials = 1 + _TRIALS_WEIGHT * (np.minimum(ratio, _MOST_RATIO) - 1)
    inflation: Floats = np.sqrt(_CALIBRATION * (1 + _ESTIMATION / seen) * trials)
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
