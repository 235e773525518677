"""The batch code, run over the chunks of a panel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from lagwise._auto.cohorts import Cohort, Method
from lagwise._auto.vetting import fit_vetted
from lagwise._data.batch import Batch
from lagwise._data.running import Runner
from lagwise._data.types import Floats, Ints

#: Rough seconds for one value and one state of one model.
_UNIT = 1.2e-8


def costs(data: Batch, periods: Floats, work: float) -> Floats:
    """Rough seconds to fit `work` models to each series."""
    states = 10 + np.nan_to_num(periods[:, 0], nan=12).clip(max=400) + 4 * data.regressors.shape[1]
    seconds: Floats = _UNIT * work * (data.lengths + 40) * states
    return seconds


def fit_series(
    runner: Runner, method: Method, data: Batch, periods: Floats, series: Ints
) -> tuple[list[Cohort], dict[int, str]]:
    """Cohorts of the chosen series, and the reasons of those that failed."""

    def task(chunk: slice) -> Callable[[], tuple[list[Cohort], dict[int, str]]]:
        return partial(fit_vetted, method, data.take(series[chunk]), periods[series[chunk]])

    cohorts: list[Cohort] = []
    failures: dict[int, str] = {}
    estimates = costs(data, periods, method.work)[series]
    for chunk, (found, reasons) in runner.map(task, estimates, "Fitting"):
        cohorts += [cohort._replace(series=series[chunk][cohort.series]) for cohort in found]
        failures |= {int(series[chunk][i]): reason for i, reason in reasons.items()}
    return cohorts, failures


def over_cohorts(
    runner: Runner,
    cohorts: Sequence[Cohort],
    job: Callable[[Cohort], Callable[[], Any]],
    steps: int,
) -> list[Any]:
    """``job(cohort)()`` for each cohort; the job filters its series and looks `steps` ahead."""
    estimates = [
        _UNIT / 8 * float((fits.length + 4 * steps + 40) @ (10 + fits.orders[:, 6]))
        for fits in (cohort.fits for cohort in cohorts)
    ]

    def task(chunk: slice) -> Callable[[], list[Any]]:
        return partial(_call_all, [job(cohort) for cohort in cohorts[chunk]])

    return [
        each for _, some in runner.map(task, np.array(estimates), "Forecasting") for each in some
    ]


def _call_all(calls: list[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]
