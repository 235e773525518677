"""Fitting ensembles: replace outliers, estimate the candidates, then weigh them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from lagwise import _core
from lagwise._anomalies.outliers import Cleaned, without_outliers
from lagwise._arima.approximation import imputed, rough_estimate
from lagwise._arima.estimation import estimates_at
from lagwise._arima.fits import Fits, Problems
from lagwise._arima.naive import NAIVE_NOTE, naive_fits
from lagwise._arima.seasons import dropped_season
from lagwise._batch.batch import Batch
from lagwise._forecast.arima_selection.candidates import Candidates, Plan, candidates_of, plans
from lagwise._forecast.arima_selection.weights import weigh
from lagwise._forecast.weighted import WeightedEnsemble
from lagwise._models.history import History
from lagwise._models.protocols import Group
from lagwise._types import Floats, Ints

#: Candidates with more coefficients than this are estimated apart, so the others are not padded.
_NARROW = 5


def fit_ensembles(history: History, nonnegative: bool | None) -> list[Group]:
    cleaned = without_outliers(history.data, history.periods)
    history = history._replace(data=cleaned.data)
    return [
        group
        for key, series in _equal_rows(plans(cleaned.data, cleaned.periods, nonnegative))
        for group in _fit_plan(history.take(series), series, cleaned, Plan.of(key), nonnegative)
    ]


def _fit_plan(
    history: History, series: Ints, cleaned: Cleaned, plan: Plan, nonnegative: bool | None
) -> Iterator[Group]:
    """The ensembles of the `series` of `cleaned` that share a plan; `history` has only those."""
    data, candidates, given = history.data, candidates_of(plan), len(history.regressor_names)
    starts, seasons = data.observed_from_end(plan.window), np.full(data.size, plan.season)
    recent = history.since(starts).design(plan.terms)
    complete, patched = imputed(data.since(starts), seasons, seasons + plan.second_season + 2)
    complete = recent._replace(values=complete.values)
    fits = _estimate(complete, candidates, given)
    weights, inflation = weigh(complete, fits, candidates, plan, given > 0)
    rows, solved = np.flatnonzero(weights), weights.any(axis=1)
    if solved.any():
        members = _on_observed_values(recent, fits.take(rows), patched)
        ensemble = WeightedEnsemble(
            fits=members._replace(series=np.cumsum(solved)[members.series] - 1),
            harmonics=candidates.harmonics[rows % weights.shape[1]],
            weights=weights.ravel()[rows],
            # An outlier at the end may yet prove to be a new level, so the intervals reach it.
            inflation=np.hypot(inflation, cleaned.last_height[series])[solved],
            starts=starts[solved],
            outliers=cleaned.outliers.take(series[solved]),
            nonnegative=nonnegative,
            terms=plan.terms,
            notes=(dropped_season(plan.dropped),) if plan.dropped else (),
        )
        yield Group(series[solved], ensemble)
    if len(short := series[~solved]):
        naive, outliers = naive_fits(cleaned.data.take(short)), cleaned.outliers.take(short)
        ones, zeros = np.ones(len(short)), np.zeros_like(short)
        ensemble = WeightedEnsemble(
            naive, zeros, ones, ones, zeros, outliers, nonnegative, notes=(NAIVE_NOTE,)
        )
        yield Group(short, ensemble)


def _estimate(data: Batch, candidates: Candidates, given: int) -> Fits:
    """Every candidate for every series, in turn. `given` regressors precede the Fourier terms."""
    widths = np.maximum(candidates.orders.coefficients, _NARROW)
    parts, places = [], []
    for (harmonics, _), rows in _equal_rows(np.column_stack([candidates.harmonics, widths])):
        narrow = data._replace(regressors=data.regressors[:, : given + 2 * harmonics])
        problems = Problems.crossing(data.size, candidates.orders[rows], candidates.lambdas[rows])
        parts.append(rough_estimate(narrow, problems))
        places.append((np.arange(data.size)[:, None] * len(widths) + rows).ravel())
    if len(parts) == 1:
        return parts[0]
    return Fits.join(parts).take(np.argsort(np.concatenate(places)))


def _equal_rows(keys: Floats) -> Iterator[tuple[list[Any], Ints]]:
    """Each distinct row of `keys`, and the rows that equal it."""
    if (keys == keys[0]).all():
        yield keys[0].tolist(), np.arange(len(keys))
        return
    distinct, kinds = np.unique(keys, axis=0, return_inverse=True)
    for kind, key in enumerate(distinct.tolist()):
        yield key, np.flatnonzero(kinds.ravel() == kind)


def _on_observed_values(data: Batch, fits: Fits, series: Ints) -> Fits:
    """The fits with β, the variance and the likelihood of these imputed series solved again."""
    rows = np.flatnonzero(np.isin(fits.series, series))
    for row in rows.tolist():
        used = ~np.isnan(fits.beta[row, 1:])
        own = data.take(fits.series[[row]])
        own, problem = own._replace(regressors=own.regressors[:, used]), fits.problems.take([row])
        problem = problem._replace(series=np.zeros(1, np.int64))
        real = estimates_at(
            _core.Likelihood(*own, *problem.arrays),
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
