"""Differencing, its inverse, and how much of it a series needs."""

import math
from typing import Any, Literal

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, choice, integer, plural
from lagwise._explore import batched
from lagwise._explore.common import SUMMABLE, within_range
from lagwise._explore.periods import Period, one_period, seasonal_periods
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._input.values import is_a
from lagwise._types import Floats, Freq, Gaps, Labelled, SeriesLike

_MOST_DIFFERENCES = 50
_OVERFLOW = "pass 1.8e308, the largest float; divide the series by a power of ten"


def diff(
    y: SeriesLike,
    d: int = 1,
    *,
    D: int = 0,
    period: Period = "auto",
    gaps: Gaps = None,
    freq: Freq = None,
) -> Labelled:
    """Difference a series: (1 - B)ᵈ (1 - Bˢ)ᴰ y, where B steps back by one.

    Parameters
    ----------
    y : series
    d, D : int
        The numbers of plain and of seasonal differences.
    period : int or "auto"
        The season's length s. Used only if `D` is above zero.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    series
        The n - d - D·s differences, each labelled as the later of its values.

    Examples
    --------
    >>> lw.diff([1, 4, 9, 16])
    array([3., 5., 7.])
    >>> len(lw.diff(lw.datasets.load("airline"), D=1))
    131
    """
    observed = observe(y, gaps=gaps, freq=freq)
    d, D = _orders(d, D)
    season = _season(observed, period) if D else 1
    used = d + D * season
    if used >= len(observed.values):
        raise InputError(
            f"d={d} and D={D} use up {plural(used, 'value')}, and y has "
            f"{len(observed.values):,}; take fewer differences"
        )
    try:
        differences = _core.difference_series(observed.values, d, D, season)
    except OverflowError:
        raise InputError(f"the differences of y {_OVERFLOW}") from None
    return observed.wrap(differences, used)


def undiff(
    w: SeriesLike,
    head: SeriesLike,
    d: int = 1,
    *,
    D: int = 0,
    period: Period = "auto",
    gaps: Gaps = None,
    freq: Freq = None,
) -> Labelled:
    """Undo `diff`: rebuild a series from its differences and its first values.

    Parameters
    ----------
    w : series
        The differences. Every value that depends on a missing one is missing.
    head : series
        The d + D·s values before the first difference.
    d, D : int
        The numbers of plain and of seasonal differences.
    period : int or "auto"
        The season's length s. By default the length of `head` gives it.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    series
        `head`, then one value for each difference.

    Examples
    --------
    >>> lw.undiff([3, 5, 7], [1])
    array([ 1.,  4.,  9., 16.])
    """
    observed = observe(w, gaps=gaps, freq=freq, name="w")
    d, D = _orders(d, D)
    first = _head_values(head)
    season = 1
    if D and isinstance(period, str) and period == "auto":
        season = max((len(first) - d) // D, 2)
    elif D:
        season = _season(observed, period)
    used = d + D * season
    if len(first) != used:
        raise InputError(
            f"head must hold the first d + D·period = {plural(used, 'value')}, not {len(first):,}"
        )
    try:
        values = _core.integrate_series(observed.values, first, d, D, season)
    except OverflowError:
        raise InputError(f"the sums of w {_OVERFLOW}") from None
    if not observed.labelled or not is_a(head, "pandas", "Series"):
        return observed.wrap(values, -used)
    import pandas as pd

    labels = pd.Series(head).index.append(observed.labels(0, len(observed.values)))
    return pd.Series(values, labels, name=observed.name)


def ndiffs(y: SeriesLike, *, max_d: int = 2, gaps: Gaps = None, freq: Freq = None) -> int:
    """The number of differences after which a series keeps to a level.

    The KPSS statistic and the first autocorrelation decide together, by the rule that `identify`
    and `auto_arima` use. Take any seasonal difference first: it often removes the trend as well.

    Parameters
    ----------
    y : series
    max_d : int
        The most to suggest.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    int

    Examples
    --------
    >>> lw.ndiffs(lw.datasets.load("airline"))
    1
    """
    batch = Batch.single(within_range(observe(y, gaps=gaps, freq=freq).values, SUMMABLE))
    most = integer("max_d", max_d, 0, _MOST_DIFFERENCES)
    return int(batched.differences(batch, np.array([0]), np.array([1]), most)[0])


def nsdiffs(
    y: SeriesLike,
    period: Period = "auto",
    *,
    test: Literal["seas", "ocsb"] = "seas",
    gaps: Gaps = None,
    freq: Freq = None,
) -> int:
    """1 if the season calls for a seasonal difference, else 0.

    Parameters
    ----------
    y : series
    period : int or "auto"
    test : {"seas", "ocsb"}
        By default the season must be strong, and keep its phase as a cycle does not. The test of
        Osborn, Chui, Smith and Birchenhall gives 1 unless it rejects a seasonal unit root at 5%.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    int

    Examples
    --------
    >>> lw.nsdiffs(lw.datasets.load("airline"), 12)
    1
    """
    observed = observe(y, gaps=gaps, freq=freq)
    batch = Batch.single(within_range(observed.values, SUMMABLE))
    periods = seasonal_periods(observed, period)
    season = round(periods[0]) if periods else 1
    if choice("test", test, ("seas", "ocsb")) == "ocsb":
        statistic = _core.ocsb(observed.values, season)
        if not math.isnan(statistic):  # else y is too short, or has no random part to test
            return int(statistic > _ocsb_bound(season))
    return int(batched.seasonal_differences(batch, np.array([season]))[0])


def _ocsb_bound(season: int) -> float:
    """The 5% point, by the curve that R's forecast package fitted to simulations."""
    x = math.log(season) - 0.7656451
    return -0.2937411 * math.exp(-0.2850853 * x - 0.05983644 * x * x) - 1.652202


def _orders(d: int, D: int) -> tuple[int, int]:
    return integer("d", d, 0, _MOST_DIFFERENCES), integer("D", D, 0, _MOST_DIFFERENCES)


def _season(observed: Observed, period: Period) -> int:
    season = one_period(observed, period)
    if season == 1:
        raise InputError("a seasonal difference needs a period of at least 2, not 1; or set D=0")
    return season


def _head_values(head: Any) -> Floats:
    """The values of `head`, which may be one number or none, and too few to show a calendar."""
    values = np.atleast_1d(head)
    return observe(values, name="head").values if values.size else np.empty(0)
