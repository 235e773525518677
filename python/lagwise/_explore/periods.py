"""Seasonal periods: given, taken from the calendar, or found in the data."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, real
from lagwise._explore.batched import detect_periods, seasonal_differences
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._types import Floats, Freq, Gaps, SeriesLike

#: ``"auto"``, one period or several. 1 is not seasonal.
type Period = Literal["auto"] | float | Sequence[float]

_LONGEST_PERIOD = 10**9
_MOST_PERIODS = 8
_NORMAL_BOUND = 2.0
#: A few cycles of a longer period are easily mimicked by a step or a wandering level.
LONGEST_SHORT_PERIOD = 24
_USUAL_PERIODS = (4, 5, 7, 12, 24, 52, 168, 365)
#: The levels of the test for a season: at one of those periods, and at any that a search turned up.
_USUAL_LEVEL, _SEARCHED_LEVEL = 0.05, 0.002
#: And its level for a long season of the calendar's that the spectrum missed.
_SMOOTH_LEVEL = 0.01


def find_periods(y: SeriesLike, *, gaps: Gaps = None, freq: Freq = None) -> tuple[float, ...]:
    """Find the seasonal periods of a series from its values alone.

    A period must stand out from the spectrum around it, so noise, autoregressions of order one
    and random walks seldom give any. Harmonics count towards their fundamental.

    Parameters
    ----------
    y : series
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    tuple
        Up to three periods, in steps, strongest first. Each is an ``int`` unless the data tell it
        from the nearest whole number.

    Examples
    --------
    >>> lw.find_periods(lw.datasets.load("airline"))
    (12,)
    >>> lw.find_periods(np.random.default_rng(0).normal(size=500).cumsum())
    ()
    """
    return _detected(observe(y, gaps=gaps, freq=freq))


def seasonal_periods(observed: Observed, period: Period) -> tuple[float, ...]:
    """The periods that `period` stands for, the main one first; none if not seasonal."""
    if isinstance(period, str):
        if period != "auto":
            raise InputError(f"period must be 'auto' or a number of steps, not {period!r}")
        return _detected(observed) if observed.periods is None else observed.periods
    if not isinstance(period, tuple | list | np.ndarray) or getattr(period, "ndim", 1) == 0:
        return () if (steps := _checked(period)) == 1 else (steps,)
    given = [_checked(each) for each in period]
    if len(given) > _MOST_PERIODS:
        raise InputError(f"period may hold at most {_MOST_PERIODS} periods, not {len(given)}")
    return tuple(dict.fromkeys(each for each in given if each != 1))


def evident_periods(observed: Observed, period: Period) -> tuple[float, ...]:
    """As `seasonal_periods`, but the calendar's count only if the values bear them out."""
    periods = seasonal_periods(observed, period)
    if not isinstance(period, str) or not observed.periods:
        return periods
    values, found = observed.values, _detected(observed)
    kept: list[float] = []
    for each in periods:
        if any(math.isclose(each, other, rel_tol=0.02) for other in found) or _shows(
            without_seasons(values, kept), each
        ):
            kept.append(each)
    return tuple(kept)


def seasons_and_cycles(
    observed: Observed, period: Period
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The evident seasons, and the periods in the spectrum that are none of them.

    With dates, a season is the calendar's. Without, it is a period that keeps its phase.
    """
    seasons, found = evident_periods(observed, period), _detected(observed)
    if isinstance(period, str) and observed.periods is None:
        seasons = tuple(each for each in found if _keeps_phase(observed.values, each))

    def explained(each: float) -> bool:  # as a season or a harmonic of one
        return any(math.isclose(s / each, round(s / each), rel_tol=0.02) for s in seasons)

    return seasons, tuple(each for each in found if not explained(each))


def without_seasons(values: Floats, periods: Sequence[float]) -> Floats:
    """The values less a steady season of each period."""
    for period in sorted(periods):
        values = values - _core.stiff_season(values, round(period))[0]
    return values


def one_period(observed: Observed, period: Period) -> int:
    """The main period, to the nearest step. It is 1 only if the caller says so."""
    periods = seasonal_periods(observed, period)
    if isinstance(period, str) and not periods:
        raise no_period_error(observed)
    if not isinstance(period, str) and len(periods) > 1:
        raise InputError(f"period must be one number here, not {period!r}")
    return round(periods[0]) if periods else 1


def no_period_error(observed: Observed) -> InputError:
    """The error for ``period="auto"`` where a season is needed and none is known."""
    cause = "y shows no clear season" if observed.periods is None else "y's calendar has no season"
    return InputError(f"period='auto' found nothing: {cause}; give the period, as in period=12")


def _detected(observed: Observed) -> tuple[float, ...]:
    found = detect_periods(Batch.single(observed.values))[0]
    return tuple(_tidy(period) for period in found[~np.isnan(found)].tolist())


def _keeps_phase(values: Floats, period: float) -> bool:
    """Whether a period that the spectrum shows is a season, where a cycle would drift."""
    level = _USUAL_LEVEL if round(period) in _USUAL_PERIODS else _SEARCHED_LEVEL
    views = [(values, int(period))] * float(period).is_integer()
    if period > LONGEST_SHORT_PERIOD:
        views.append((_twelfths(values, period), 12))
    return any(
        _core.season_log_pvalue(x, season) < math.log(level)
        or seasonal_differences(Batch.single(x), np.array([season]))[0]
        for x, season in views
    )


def _twelfths(values: Floats, period: float) -> Floats:
    """The mean of each twelfth of a period, in which a long, smooth season stands out."""
    twelfth, seen = (np.arange(len(values)) * 12 / period).astype(np.int64), ~np.isnan(values)
    counts = np.bincount(twelfth, seen)
    return np.bincount(twelfth, _core.standardise(values)) / np.where(counts, counts, np.nan)


def _shows(values: Floats, period: float) -> bool:
    """Whether a season that the spectrum missed is there all the same."""
    batch, season = Batch.single(values), round(period)
    if LONGEST_SHORT_PERIOD < season <= len(values) // 2:
        # A sharp season shows in the changes, however the level wanders.
        _, correlations, band = _core.autocorrelation(np.diff(values), season, _NORMAL_BOUND)
        if correlations[-1] > band[-1]:
            return True
        if _core.season_log_pvalue(_twelfths(values, period), 12) < math.log(_SMOOTH_LEVEL):
            return True
        # A smooth one comes back after a cycle, where a wandering level has only moved further.
        cycle, part = (
            _core.naive_scales(batch.values, batch.offsets, np.array([lag]))[0]
            for lag in (season, season // 8)
        )
        if not cycle < part:
            return False
    return bool(seasonal_differences(batch, np.array([season]))[0])


def _checked(period: object) -> float:
    steps = real("period", period, 0, _LONGEST_PERIOD)
    if steps < 2 and steps != 1:
        raise InputError(f"period must be at least 2, or 1 for no season, not {steps:g}")
    return _tidy(steps)


def _tidy(period: float) -> float:
    return int(period) if period.is_integer() else period
