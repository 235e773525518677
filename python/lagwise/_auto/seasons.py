"""Which seasonal periods a series has, and which of them it is long enough to carry."""

from __future__ import annotations

import numpy as np

from lagwise import _core
from lagwise._arima.faults import gap_cost
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, shown
from lagwise._explore.batched import detect_periods
from lagwise._explore.periods import Period, seasonal_periods
from lagwise._input.series import Observed
from lagwise._types import Bools, Floats, Ints

#: An ensemble is estimated on this many last observations, or more if its seasons need it.
WINDOW = 2500
_SEASON_COST = 2e7
#: A longer season has a pattern of its own if there are so many cycles of it, and the series is so
#: many times steadier across it than across the short one.
_CYCLES, _CLEARER, _MOST_STEADY = 3, 1.25, 10
_LONGEST_MAIN = 700


def given_periods(period: Period, calendars: Floats) -> Floats:
    """Two periods a series, padded with 0: the caller's, else `calendars`' (NaN without one)."""
    if isinstance(period, str) and period == "auto":
        return calendars
    periods = seasonal_periods(Observed(np.empty(0)), period)
    if len(periods) > 2:
        raise InputError(f"period may hold two periods, not {shown(period)}: use fit's fourier=")
    return np.tile(np.array([*periods, 0.0, 0.0][:2]), (len(calendars), 1))


def periods_of(observed: Observed, period: Period) -> Floats:
    """`given_periods` for a batch of one."""
    known = observed.periods
    row = [np.nan, np.nan] if known is None else [*known, 0.0, 0.0][:2]
    return given_periods(period, np.array([row], dtype=np.float64))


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


def longer_season(data: Batch, periods: Floats) -> Ints:
    """The second period where it is a multiple of the first, with a pattern of its own; else 0."""
    short, long = periods.min(axis=1), periods.max(axis=1)
    nested = (short > 1) & (long > short) & (data.seen >= _CYCLES * long)
    if not nested.any():
        return np.zeros(data.size, dtype=np.int64)
    short, long = (np.where(nested, lags, 1).astype(np.int64) for lags in (short, long))
    clearer = steadiness(data, long, short) > _CLEARER
    return np.where(nested & (periods.max(axis=1) % short == 0) & clearer, long, 0)


def steadiness(data: Batch, long: Ints, short: Ints) -> Floats:
    """How many times more values differ one short season apart than one long season apart."""
    far, near = (_core.naive_scales(data.values, data.offsets, lags) for lags in (long, short))
    ratios: Floats = np.nan_to_num(near / np.fmax(far, near / _MOST_STEADY))
    return ratios


def main_period(data: Batch, periods: Floats) -> Floats:
    """The one period that serves a single model best."""
    long = longer_season(data, periods)
    return np.where(
        carried_season(long.astype(np.float64), data, _LONGEST_MAIN) > 1, long, periods[:, 0]
    )


def carried_season(period: Floats, data: Batch, longest: int) -> Ints:
    """The lag of seasonal terms for this period; 1 where the data cannot carry them.

    That takes a nearly whole period, two seasons of data or one and twelve values more, and not so
    many gaps in so long a season that trying many models would take minutes.
    """
    lag = period.round()
    whole = (np.abs(period - lag) <= 0.005 * period) & (lag >= 2) & (lag <= longest)
    lags = np.where(whole & (data.seen >= lag + np.minimum(lag, 12)), lag, 1).astype(np.int64)
    return np.where(affordable(data, lags, _SEASON_COST), lags, 1)


def affordable(data: Batch, lags: Ints, limit: float) -> Bools:
    """Whether a pass over a typical window, gaps included, stays within so many multiplications."""
    return gap_cost(data, lags, np.maximum(WINDOW, 8 * lags)) <= limit


def dropped_season(period: float) -> str:
    return (
        f"The season of {period:.6g} steps is left out: the series is too short for it, or it is "
        "too long, too fractional or too full of gaps for seasonal terms."
    )
