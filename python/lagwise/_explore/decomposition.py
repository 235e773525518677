"""Splitting a series into trend, season and remainder."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._checks import InputError, choice, integer, plural
from lagwise._explore.common import count_observed, in_words, observe_copy
from lagwise._explore.periods import Period, evident_periods, seasonal_periods
from lagwise._input.observed import Observed
from lagwise._types import Floats, Freq, Gaps, Labelled, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_METHODS = ("stl", "classical", "regression")
_MODELS = ("additive", "multiplicative")


class _Parts(NamedTuple):
    trend: Floats
    seasonals: Floats  # one row a period
    remainder: Floats
    slope: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition:
    """A series as trend + seasonal + remainder, or as their product.

    Attributes
    ----------
    periods : tuple of int
        Shortest first.
    method, model : str
    notes : tuple of str

    Examples
    --------
    >>> lw.decompose(lw.datasets.load("airline"), method="regression")
    Additive decomposition (regression) of 144 values with period 12
    Level 280.3, slope 2.657 a step, trend strength 0.95, seasonal strength 0.70
    """

    periods: tuple[int, ...]
    method: str
    model: str
    notes: tuple[str, ...]
    _series: Observed
    _parts: _Parts

    @property
    def observed(self) -> Labelled:
        """The series itself."""
        return self._series.wrap(self._series.values)

    @property
    def trend(self) -> Labelled:
        """The slow movement, level included. The classical one lacks half a season at each end."""
        return self._series.wrap(self._parts.trend)

    @property
    def seasonal(self) -> Labelled:
        """All the seasons together."""
        return self._series.wrap(self._seasonal)

    @property
    def seasonals(self) -> dict[int, Labelled]:
        """Each period's own season."""
        return dict(zip(self.periods, map(self._series.wrap, self._parts.seasonals), strict=True))

    @property
    def remainder(self) -> Labelled:
        """What the trend and the seasons leave. It is missing where the series is."""
        return self._series.wrap(self._parts.remainder)

    @property
    def detrended(self) -> Labelled:
        """The series without its trend."""
        return self._without(self._parts.trend)

    @property
    def adjusted(self) -> Labelled:
        """The series without its seasons."""
        return self._without(self._seasonal)

    @property
    def level(self) -> float:
        """The mean of the series."""
        return _core.summarise(self._series.values)[1]

    @property
    def slope(self) -> float | None:
        """The line's rise in one step, for ``method="regression"``; else None."""
        return self._parts.slope

    @property
    def trend_strength(self) -> float:
        """1 - var(remainder) / var(trend + remainder): 0 for no trend, near 1 for a clear one."""
        return self._strength(self._parts.trend)

    @property
    def seasonal_strength(self) -> float:
        """1 - var(remainder) / var(seasonal + remainder)."""
        return self._strength(self._seasonal)

    def __repr__(self) -> str:
        season = f"period{'s' * (len(self.periods) > 1)} {in_words(self.periods)}"
        season = season if self.periods else "no season"
        slope = "" if self.slope is None else f"slope {self.slope:.4g} a step, "
        lines = [
            f"{self.model.capitalize()} decomposition ({self.method}) of "
            f"{plural(len(self._series.values), 'value')} with {season}",
            f"Level {self.level:.4g}, {slope}trend strength {self.trend_strength:.2f}, "
            f"seasonal strength {self.seasonal_strength:.2f}",
        ]
        return "\n".join([*lines, *self.notes])

    def to_frame(self) -> pd.DataFrame:
        """``observed``, ``trend``, ``seasonal`` and ``remainder``, and each season of several."""
        import pandas as pd

        columns = {name: getattr(self, name) for name in ("observed", "trend", "seasonal")}
        if len(self.periods) > 1:
            columns |= {f"seasonal_{period}": part for period, part in self.seasonals.items()}
        return pd.DataFrame(columns | {"remainder": self.remainder})

    def plot(self) -> Figure:
        """Draw the series and each of its parts, one above the other."""
        from lagwise._draw.series import draw_decomposition

        series, parts = self._series, self._parts
        return draw_decomposition(
            series.labels(0, len(series.values)),
            series.values,
            parts.trend,
            dict(zip(self.periods, parts.seasonals, strict=True)),
            parts.remainder,
            neutral=float(self._multiplicative),
            name=series.name,
        )

    @property
    def _multiplicative(self) -> bool:
        return self.model == "multiplicative"

    @property
    def _seasonal(self) -> Floats:
        combine = np.multiply if self._multiplicative else np.add
        rows = self._parts.seasonals
        return np.asarray(rows[0] if len(rows) == 1 else combine.reduce(rows))

    def _without(self, part: Floats) -> Labelled:
        values = self._series.values
        return self._series.wrap(values / part if self._multiplicative else values - part)

    def _strength(self, part: Floats) -> float:
        values, remainder = self._series.values, self._parts.remainder
        if self._multiplicative:
            return _core.strength(1 + np.abs(np.log(values)), np.log(part), np.log(remainder))
        return _core.strength(values, part, remainder)


def decompose(
    y: SeriesLike,
    period: Period = "auto",
    *,
    method: Literal["stl", "classical", "regression"] = "stl",
    model: Literal["additive", "multiplicative"] = "additive",
    robust: bool = False,
    window: int | None = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Decomposition:
    """Split a series into trend, season and remainder.

    Parameters
    ----------
    y : series
        The trend and the season are filled in across gaps.
    period : int, tuple of int, or "auto"
        Each needs two whole seasons, and several are for STL only. With 1, or where ``"auto"``
        finds no season, the parts are a straight line and what it leaves.
        ``"auto"`` takes the calendar's second period only if the values bear it out.
    method : {"stl", "classical", "regression"}
        STL lets the season change slowly. The others keep it fixed, about a moving average or
        about a straight line.
    model : {"additive", "multiplicative"}
        Choose the second when the swings grow with the level. It needs positive values.
    robust : bool
        For STL: leave outliers in the remainder, out of the trend and the season.
    window : int, optional
        For STL: the odd number of seasons over which the season is smoothed. More is steadier.
        By default 7, and 11, 15, … for several periods.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    Decomposition

    Examples
    --------
    >>> parts = lw.decompose(lw.datasets.load("airline"), model="multiplicative")
    >>> round(float(parts.seasonal["1960-07-01"]), 2), round(parts.seasonal_strength, 2)
    (1.31, 0.98)
    """
    choice("method", method, _METHODS)
    multiplicative = choice("model", model, _MODELS) == "multiplicative"
    if method != "stl" and (robust or window is not None):
        raise InputError(f"robust and window are for method='stl', not {method!r}; leave them out")
    observed = observe_copy(y, gaps, freq)
    values = observed.values
    periods, notes = _usable_periods(observed, period, method)
    if not periods and method != "regression":
        method, notes = "regression", (*notes, "Without a season, the trend is a straight line.")
    if multiplicative:
        _require_positive(values, "y", "use model='additive'")
    if method == "stl":
        parts = _stl(
            values, periods, multiplicative, choice("robust", robust, (False, True)), window
        )
    else:
        parts = _fixed_season(values, periods, multiplicative, method)
    return Decomposition(periods, method, model, observed.notes + notes, observed, parts)


def _usable_periods(
    observed: Observed, period: Period, method: str
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Whole periods that the series holds twice, and notes on what was changed to get them."""
    asked, automatic = seasonal_periods(observed, period), isinstance(period, str)
    length = len(observed.values)
    if method != "stl" and len(asked) > 1 and not automatic:
        raise InputError(f"method={method!r} takes one period, not {period!r}; use method='stl'")
    kept: list[int] = []
    notes = []
    for each in asked:
        whole = round(each)
        if 2 * whole > length and not automatic:
            raise InputError(
                f"period {whole:,} needs two whole seasons, {2 * whole:,} values, and y has "
                f"{length:,}; pass a shorter period or a longer series"
            )
        if 2 * whole > length:
            notes.append(f"Period {each:g} was left out: the series is shorter than two seasons.")
        elif whole in kept or (kept and method != "stl"):
            notes.append(f"Period {each:g} was left out.")
        elif kept and observed.periods and each not in evident_periods(observed, period):
            notes.append(f"Period {each:g} was left out: the values do not show it.")
        else:
            kept.append(whole)
            if whole != each:
                notes.append(f"Period {each:g} was rounded to {whole}.")
    return tuple(sorted(kept)), tuple(notes)


def _stl(
    values: Floats, periods: tuple[int, ...], multiplicative: bool, robust: bool, window: int | None
) -> _Parts:
    count_observed(values, periods[-1] + 2, f"STL with period {periods[-1]}")
    if window is None:
        windows = [7] if len(periods) == 1 else [11 + 4 * i for i in range(len(periods))]
    elif integer("window", window, 3, 10**9) % 2:
        windows = [int(window)] * len(periods)
    else:
        raise InputError(f"window must be odd, not {window}; use {window + 1}")
    x = np.log(values) if multiplicative else values
    passes, reweightings = (2, 15) if robust else (5, 0)
    trend, seasonals = _core.stl(x, np.array(periods), np.array(windows), passes, reweightings)
    remainder = x - trend
    for seasonal in seasonals:
        remainder -= seasonal
    if multiplicative:
        return _Parts(np.exp(trend), np.exp(seasonals), np.exp(remainder))
    return _Parts(trend, seasonals, remainder)


def _fixed_season(
    values: Floats, periods: tuple[int, ...], multiplicative: bool, method: str
) -> _Parts:
    period, slope = periods[0] if periods else 1, None
    if method == "regression":
        trend, slope = _core.line_trend(values)
        if multiplicative:
            _require_positive(trend, "the fitted line", "use method='classical' or 'stl'")
    elif (missing := np.isnan(values)).any():
        # A moving average that merely skipped a gap would take up part of the season.
        filler = _stl(values, periods, multiplicative, False, None)
        fitted = (np.multiply if multiplicative else np.add)(filler.trend, filler.seasonals[0])
        trend = _core.centred_average(np.where(missing, fitted, values), period)
    else:
        trend = _core.centred_average(values, period)
    seasonal, remainder = _core.seasonal_means(values, trend, period, multiplicative)
    return _Parts(
        trend, seasonal[None] if periods else np.empty((0, len(values))), remainder, slope
    )


def _require_positive(values: Floats, name: str, remedy: str) -> None:
    if (bad := values <= 0).any():
        raise InputError(
            f"model='multiplicative' needs positive values, and {name} is "
            f"{values[bad.argmax()]:g} at position {bad.argmax():,}; {remedy}"
        )
