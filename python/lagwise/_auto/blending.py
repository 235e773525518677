"""Fitting ensembles: estimate the candidates, then weigh them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lagwise._arima.fits import COUNTS, Fits, Problems
from lagwise._auto.cohorts import Cohort, alike, last_resort, waved
from lagwise._auto.mixture import Blend
from lagwise._auto.recipes import Plan, Recipe, plans, recipe
from lagwise._auto.seasons import dropped_season
from lagwise._auto.shortcuts import filled, on_real_data, rough_estimate
from lagwise._auto.spikes import Calmed, calmed
from lagwise._auto.weighing import weigh
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, shown
from lagwise._types import Floats, Ints

#: Candidates with more coefficients than this are estimated apart, so the others are not padded.
_NARROW = 5


class Blending(NamedTuple):
    """The method of `forecast`."""

    nonnegative: bool | None = None

    @classmethod
    def checked(cls, nonnegative: bool | None) -> Blending:
        if not isinstance(nonnegative, bool | np.bool_ | None):
            raise InputError(f"nonnegative must be True, False or None, not {shown(nonnegative)}")
        return cls(None if nonnegative is None else bool(nonnegative))

    @property
    def transform(self) -> None:
        return None

    @property
    def work(self) -> float:
        return 120.0

    def fit(self, data: Batch, periods: Floats) -> list[Cohort]:
        calm, cohorts = calmed(data, periods), []
        for key, series in alike(plans(calm.data, calm.periods, self.nonnegative)):
            cohorts += self._fit_alike(calm, series, Plan.of(key))
        return cohorts

    def _fit_alike(self, calm: Calmed, series: Ints, plan: Plan) -> list[Cohort]:
        whole, _, spikes, doubt = calm
        data, candidates, given = whole.take(series), recipe(plan), whole.regressors.shape[1]
        start, seasons = data.observed_from_end(plan.window), np.full(data.size, plan.season)
        recent = waved(data, plan.waves, start)
        complete, patched = filled(data.since(start), seasons, seasons + plan.second_season + 2)
        complete = recent._replace(values=complete.values)
        fits = _estimate(complete, candidates, given)
        weights, inflation = weigh(complete, fits, candidates, plan, given > 0)
        # A spike at the end may yet prove to be a new level, so the intervals reach it.
        inflation = np.hypot(inflation, doubt[series])
        rows = np.flatnonzero(weights)
        members = on_real_data(recent, fits.take(rows), patched)
        solved, places = np.unique(members.series, return_inverse=True)
        members = members._replace(series=places)
        notes = (dropped_season(plan.dropped),) if plan.dropped else ()
        blend = Blend(weights.ravel(), inflation, start, self.nonnegative, spikes.take(series))
        cohorts = [
            Cohort(series[solved], members, plan.waves, None, notes, blend.take(rows, solved))
        ]
        if len(solved) < len(series):
            rest = last_resort(whole, np.delete(series, solved), ())
            ones, starts = np.ones(len(rest.series)), np.zeros_like(rest.series)
            blend = Blend(ones, ones, starts, self.nonnegative, spikes.take(rest.series))
            cohorts.append(rest._replace(blend=blend))
        return [cohort for cohort in cohorts if len(cohort.series)]


def _estimate(data: Batch, candidates: Recipe, given: int) -> Fits:
    """Every candidate for every series, series by series. `given` regressors precede the waves."""
    widths = np.maximum(candidates.orders @ COUNTS, _NARROW)
    parts, places = [], []
    for (harmonics, _), rows in alike(np.column_stack([candidates.harmonics, widths])):
        narrow = data._replace(regressors=data.regressors[:, : given + 2 * harmonics])
        problems = Problems.crossing(data.size, candidates.orders[rows], candidates.lambdas[rows])
        parts.append(rough_estimate(narrow, problems))
        places.append((np.arange(data.size)[:, None] * len(widths) + rows).ravel())
    if len(parts) == 1:
        return parts[0]
    return Fits.join(parts).take(np.argsort(np.concatenate(places)))
