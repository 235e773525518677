"""Which of its seasonal periods a series is long enough to fit seasonal terms for."""

import numpy as np

from lagwise import _core
from lagwise._arima.checks import gap_cost
from lagwise._batch.batch import Batch
from lagwise._types import Bools, Floats, Ints

#: An ensemble is estimated on this many last observations, or more if its seasons need it.
WINDOW = 2500
#: The multiplications that one pass of a seasonal model over a series with gaps may take.
_SEASON_COST = 2e7
#: A longer season has a pattern of its own if the series holds this many cycles of it,
_CYCLES = 3
#: and its `steadiness` is above this.
_CLEARER = 1.25
#: The cap on `steadiness`, which is infinite for a series that repeats exactly.
_MOST_STEADY = 10
#: The longest second period that a single model takes as its season.
_LONGEST_MAIN = 700


def longer_season(data: Batch, periods: Floats) -> Ints:
    """The second period where it is a multiple of the first, with a pattern of its own; else 0."""
    first, second = periods.min(axis=1), periods.max(axis=1)
    nested = (first > 1) & (second > first) & (data.seen >= _CYCLES * second)
    if not nested.any():
        return np.zeros(data.size, dtype=np.int64)
    short, long = (np.where(nested, lags, 1).astype(np.int64) for lags in (first, second))
    clearer = steadiness(data, long, short) > _CLEARER
    return np.where(nested & (second % short == 0) & clearer, long, 0)


def steadiness(data: Batch, long: Ints, short: Ints) -> Floats:
    """mean |y[t] - y[t - short]| / mean |y[t] - y[t - long]|, for each series."""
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
