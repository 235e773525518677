"""Fitting a batch, in chunks, in which some series may not suit the method. The others carry on."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from lagwise._arima.faults import domain_reason, outside_domain, too_costly, unfit, unfit_reason
from lagwise._arima.sample import LARGEST
from lagwise._arima.specification import powers
from lagwise._auto.cohorts import Cohort, Fixed, Method
from lagwise._batch.batch import Batch
from lagwise._batch.running import Runner
from lagwise._checks import InputError
from lagwise._explore.common import within_range
from lagwise._input.series import Observed
from lagwise._types import Floats, Ints

#: Rough seconds for one value and one state of one model.
UNIT_COST = 1.2e-8


def costs(data: Batch, periods: Floats, work: float) -> Floats:
    """Rough seconds to fit `work` models to each series."""
    states = 10 + np.nan_to_num(periods[:, 0], nan=12).clip(max=400) + 4 * data.regressors.shape[1]
    seconds: Floats = UNIT_COST * work * (data.lengths + 40) * states
    return seconds


def fit_series(
    runner: Runner, method: Method, data: Batch, periods: Floats, series: Ints
) -> tuple[list[Cohort], dict[int, str]]:
    """Cohorts of the chosen series, and the reasons of those that failed."""

    def task(chunk: slice) -> Callable[[], tuple[list[Cohort], dict[int, str]]]:
        return partial(_fit_chunk, method, data.take(series[chunk]), periods[series[chunk]])

    cohorts: list[Cohort] = []
    failures: dict[int, str] = {}
    estimates = costs(data, periods, method.work)[series]
    for chunk, (found, reasons) in runner.map(task, estimates, "Fitting"):
        cohorts += [cohort._replace(series=series[chunk][cohort.series]) for cohort in found]
        failures |= {int(series[chunk][i]): reason for i, reason in reasons.items()}
    return cohorts, failures


def _fit_chunk(method: Method, data: Batch, periods: Floats) -> tuple[list[Cohort], dict[int, str]]:
    """The cohorts of the series that could be fitted, and the others' reasons by position."""
    usable = np.arange(data.size)
    failures = too_costly(data, method.specification.order) if isinstance(method, Fixed) else {}
    failures |= out_of_range(data)
    if method.transform not in (None, "auto"):
        failures |= _outside(data, usable, powers(method.transform, data, usable))
    usable = np.delete(usable, list(failures))
    if not len(usable):
        return [], failures
    cohorts = []
    for cohort in method.fit(data.take(usable) if failures else data, periods[usable]):
        cohort = cohort._replace(series=usable[cohort.series], rivals=None)
        if isinstance(method, Fixed) and (bad := unfit(cohort.fits)).any():
            for row, i in zip(
                np.flatnonzero(bad).tolist(), cohort.series[bad].tolist(), strict=True
            ):
                failures[i] = str(unfit_reason(data.series(i), cohort.fits.take([row])))
            cohort = cohort.take(np.flatnonzero(~bad))
        if len(cohort.series):
            cohorts.append(cohort)
    return cohorts, failures


def out_of_range(data: Batch) -> dict[int, str]:
    """The series whose values are too large or too small to model."""
    sizes, reasons = np.abs(data.values), {}
    extreme = (sizes > LARGEST) | ((sizes > 0) & (sizes < LARGEST**-0.9))
    for i in np.flatnonzero(data.tally(extreme)).tolist():
        try:
            within_range(data.series(i), LARGEST, "")
        except InputError as error:
            reasons[i] = str(error).lstrip()
    return reasons


def outgrown(cohort: Cohort, data: Batch) -> dict[int, str]:
    """The series that have gained values which their one model's transform cannot take."""
    if cohort.blend is not None or cohort.transform is None:
        return {}
    return _outside(data.take(cohort.series), cohort.series, cohort.fits.lambdas)


def _outside(data: Batch, positions: Ints, lambdas: Floats) -> dict[int, str]:
    bad = np.flatnonzero(data.tally(outside_domain(data.values, lambdas.repeat(data.lengths))))
    return {
        int(positions[i]): str(domain_reason(Observed(data.series(i)), lambdas[i]))
        for i in bad.tolist()
    }
