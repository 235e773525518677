"""First looks at a series. Each function returns what it drew on, and none calls ``show``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._checks import InputError
from lagwise._explore.common import checked_lags, observe_copy
from lagwise._explore.correlation import acf
from lagwise._explore.periods import Period, one_period
from lagwise._input.observed import Observed
from lagwise._types import Freq, Gaps, SeriesLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["lags", "seasons", "series"]

_MOST_PANELS = 36
_LONGEST_NAMED_SEASON = 1440


def series(y: SeriesLike, *, ax: Axes | None = None, gaps: Gaps = None, freq: Freq = None) -> Axes:
    """Draw a series against time.

    Parameters
    ----------
    y : series
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> lw.plot.series(lw.datasets.load("airline")).get_title("left")
    'passengers'
    """
    from lagwise._draw.series import draw_series

    observed = observe_copy(y, gaps, freq)
    labels = observed.labels(0, len(observed.values))
    return draw_series(labels, observed.values, name=observed.name, ax=ax)


def lags(
    y: SeriesLike, lags: int | Sequence[int] | None = None, *, gaps: Gaps = None, freq: Freq = None
) -> Figure:
    """Scatter each value against earlier ones, one panel a lag.

    Parameters
    ----------
    y : series
    lags : int or sequence of int, optional
        The last lag, or a list of lags. By default 1 to 6.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> len(lw.plot.lags(lw.datasets.load("airline"), [1, 6, 12]).axes)
    3
    """
    from lagwise._draw.correlation import draw_lags

    observed = observe_copy(y, gaps, freq)
    length = len(observed.values)
    wanted: Any = max(min(6, length - 1), 1) if lags is None else lags
    if np.ndim(wanted) == 0:
        wanted = range(1, checked_lags(wanted, length, 1) + 1)
    if not 1 <= len(wanted) <= _MOST_PANELS:
        raise InputError(f"lags must give from 1 to {_MOST_PANELS} panels, not {len(wanted):,}")
    chosen = [checked_lags(lag, length, 1) for lag in wanted]
    correlations = acf(observed.values, max(chosen), method="pearson")
    return draw_lags(
        observed.values, {lag: correlations[lag] for lag in chosen}, name=observed.name
    )


def seasons(
    y: SeriesLike,
    period: Period = "auto",
    *,
    ax: Axes | None = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Axes:
    """Draw the seasons of a series on top of each other.

    Years start in January, weeks on Monday and days at midnight; the colour bar names them. Of
    more than 150 seasons, an even sample is drawn, with the mean of all.

    Parameters
    ----------
    y : series
    period : int or "auto"
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> lw.plot.seasons(lw.datasets.load("airline")).get_xticklabels()[0].get_text()
    'Jan'
    """
    from lagwise._draw.series import draw_seasons

    observed = observe_copy(y, gaps, freq)
    season, length = one_period(observed, period), len(observed.values)
    if not 2 <= season <= length:
        raise InputError(f"period must be from 2 to the length of y, {length:,}, not {season:,}")
    start, phases, form = _calendar_phases(observed, season)
    # A year of 52.18 weeks begins at the nearest week, so that the seasons do not drift.
    exact = min(observed.periods or (), key=lambda x: abs(x - season)) if form else season
    lead = -start % season
    firsts = np.round(np.arange(0, lead + length - 0.5, exact)).astype(np.int64)
    padded = np.pad(observed.values, (lead, season), constant_values=np.nan)
    table, names = padded[firsts[:, None] + np.arange(season)], None
    if form:  # A year is named from its middle, as its first week may begin in December.
        at = firsts - lead + (season // 2 if form == "%Y" else 0)
        names = _dates(observed, length)[at.clip(0, length - 1)].strftime(form).tolist()
    return draw_seasons(table, phases, names, name=observed.name, ax=ax)


def _calendar_phases(observed: Observed, season: int) -> tuple[int, list[str] | None, str | None]:
    """Where the first whole year, week or day starts, its steps' names, and its own format."""
    if season not in map(round, observed.periods or ()) or season > _LONGEST_NAMED_SEASON:
        return 0, None, None
    if (labels := _dates(observed, season + 1)) is None:
        return 0, None, None
    days, dates = (labels[-1] - labels[0]).total_seconds() / 86_400, labels[:-1]
    clock, own = dates.hour / 24 + dates.minute / 1440, "%Y-%m-%d"
    if 360 < days < 370:
        rank, form, own = dates.day_of_year + clock, "%b", "%Y"
    elif 6.5 < days < 7.5:
        rank, form = dates.day_of_week + clock, "%a" if season in (5, 6, 7, 168) else "%a %H:%M"
    elif 0.9 < days < 1.1:
        rank, form = clock, "%H:%M"
    else:
        return 0, None, None
    start = int(np.argmin(rank))
    return start, np.roll(dates.strftime(form), -start).tolist(), own


def _dates(observed: Observed, count: int) -> Any:
    """The first labels as a DatetimeIndex; None if they are not dates."""
    import pandas as pd

    labels = pd.Index(observed.labels(0, count))
    if isinstance(labels, pd.PeriodIndex):
        labels = labels.to_timestamp()
    return labels if isinstance(labels, pd.DatetimeIndex) else None
