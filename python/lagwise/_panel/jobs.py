"""Filtering a panel's cohorts, chunk by chunk."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from lagwise._auto.cohorts import Cohort
from lagwise._auto.vetting import UNIT_COST
from lagwise._batch.running import Runner


def over_cohorts(
    runner: Runner,
    cohorts: Sequence[Cohort],
    job: Callable[[Cohort], Callable[[], Any]],
    steps: int,
) -> list[Any]:
    """``job(cohort)()`` for each cohort; the job filters its series and looks `steps` ahead."""
    estimates = [
        UNIT_COST / 8 * float((fits.length + 4 * steps + 40) @ (10 + fits.orders[:, 6]))
        for fits in (cohort.fits for cohort in cohorts)
    ]

    def task(chunk: slice) -> Callable[[], list[Any]]:
        return partial(_call_all, [job(cohort) for cohort in cohorts[chunk]])

    return [
        each for _, some in runner.map(task, np.array(estimates), "Forecasting") for each in some
    ]


def _call_all(calls: list[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]
