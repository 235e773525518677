"""Fitting a batch in which some series may not suit the method. The others carry on."""

from __future__ import annotations

import numpy as np

from lagwise._arima.faults import domain_reason, outside_domain, unfit, unfit_reason
from lagwise._arima.specification import powers
from lagwise._auto.cohorts import Cohort, Fixed, Method
from lagwise._data.batch import Batch
from lagwise._data.series import Observed
from lagwise._data.types import Floats, Ints


def fit_vetted(method: Method, data: Batch, periods: Floats) -> tuple[list[Cohort], dict[int, str]]:
    """The cohorts of the series that could be fitted, and the others' reasons by position."""
    failures, usable = {}, np.arange(data.size)
    if method.transform not in (None, "auto"):
        failures = _outside(data, usable, powers(method.transform, data, usable))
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
