"""The seasonal periods of each series of a batch: the caller's, the calendar's or the values'."""

from typing import Any

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._checks import InputError, shown
from lagwise._explore.batched import detect_periods
from lagwise._explore.periods import Period, seasonal_periods
from lagwise._input.observed import Observed
from lagwise._types import Floats


def given_periods(period: Period, calendars: Floats) -> Floats:
    """Two periods a series, padded with 0: the caller's, else `calendars`' (NaN without one)."""
    if isinstance(period, str) and period == "auto":
        return calendars
    periods = seasonal_periods(Observed.of(np.empty(0)), period)
    if len(periods) > 2:
        raise InputError(f"period may hold two periods, not {shown(period)}: use fit's fourier=")
    return np.tile(np.array([*periods, 0.0, 0.0][:2]), (len(calendars), 1))


def periods_of(observed: Observed, period: Period) -> Floats:
    """`given_periods` for a batch of one."""
    known = observed.periods
    row = [np.nan, np.nan] if known is None else [*known, 0.0, 0.0][:2]
    return given_periods(period, np.array([row], dtype=np.float64))


def period_to_json(period: Period) -> Any:
    return np.asarray(period).tolist()


def with_detected(data: Batch, periods: Floats) -> Floats:
    """The periods, with those that are unknown found from the values."""
    unknown = np.flatnonzero(np.isnan(periods[:, 0]))
    if not len(unknown):
        return periods
    periods = periods.copy()
    found = np.nan_to_num(detect_periods(data.take(unknown))[:, :2])
    # A day of 60, 30, 15 or 5 minutes a step comes with a week, which is seldom long enough
    # to show in the spectrum.
    day = np.where(np.isin(found, (24, 48, 96, 288)), found, 0).max(axis=1, keepdims=True)
    periods[unknown] = np.where(day > 0, day * [1, 7], found)
    return periods
