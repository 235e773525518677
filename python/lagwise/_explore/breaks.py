"""Lasting shifts in the level or the variance of a series."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._data.series import Observed
from lagwise._data.types import Floats, Gaps, Ints, SeriesLike
from lagwise._explore.common import observe_copy
from lagwise._explore.periods import Period, seasonal_periods

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_FEWEST_VALUES = 10
_ROUNDING = 1e-13  # of the size of the values


class _Break(NamedTuple):
    position: int
    kind: str
    size: float
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Breaks:
    """The breaks of a series, in time order. Its length is their number.

    Attributes
    ----------
    positions : ndarray
        Of the first value after each break.
    kind : tuple of {"level", "variance"}
    size : ndarray
        The change in level, or the factor by which the noise's standard deviation changes.
    score : ndarray
        Twice the log-likelihood that the break gains.

    Examples
    --------
    >>> lw.find_breaks(lw.datasets.load("nile"))
    At 1899 the level falls by 249.
    """

    positions: Ints
    kind: tuple[str, ...]
    size: Floats
    score: Floats
    _series: Observed

    @property
    def index(self) -> Any:
        """The label of the first value after each break; its position, for a plain array."""
        return self._labels[self.positions]

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed about the dates."""
        return self._series.notes

    def describe(self) -> list[str]:
        """One sentence a break."""
        return [
            f"At {str(label).removesuffix(' 00:00:00')} "
            + (
                f"the level {'rises' if size > 0 else 'falls'} by {float(f'{abs(size):.3g}'):g}."
                if kind == "level"
                else f"the noise becomes {size:.3g} times as large."
            )
            for label, kind, size in zip(self.index, self.kind, self.size, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return "\n".join([*(self.describe() or ["No breaks."]), *self.notes])

    def to_frame(self) -> pd.DataFrame:
        """One row a break, by label: ``kind``, ``size`` and ``score``."""
        import pandas as pd

        columns = {"kind": list(self.kind), "size": self.size, "score": self.score}
        return pd.DataFrame(columns, index=self.index)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the series with a line at each break."""
        from lagwise._draw.series import draw_breaks

        series = self._series
        return draw_breaks(
            self._labels, series.values, self.positions, self.kind, name=series.name, ax=ax
        )

    @property
    def _labels(self) -> Any:
        return self._series.labels(0, len(self._series.values))


def find_breaks(y: SeriesLike, *, period: Period = "auto", gaps: Gaps = None) -> Breaks:
    """Find sudden, lasting shifts in the level and in the variance.

    A season, a straight trend and autocorrelation up to a random walk's are allowed for, and a
    lone spike is no break. At most 100 of each kind are found, at least five values apart.

    Parameters
    ----------
    y : series
    period : int, tuple of int, or "auto"
        Seasons to take out first.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.

    Returns
    -------
    Breaks

    Examples
    --------
    >>> lw.find_breaks(lw.datasets.load("nile")).index.tolist()
    [1899]
    """
    observed = observe_copy(y, gaps)
    return breaks_of(observed, seasonal_periods(observed, period))


def breaks_of(observed: Observed, periods: tuple[float, ...]) -> Breaks:
    """As `find_breaks`, for a series that is already checked."""
    adjusted = observed.values
    for period in sorted(periods):
        # A few evenly spaced shifts also make a pattern that repeats.
        if len(adjusted) >= (3 if period <= 24 or observed.periods else 6) * period:
            adjusted = adjusted - _core.stiff_season(adjusted, round(period))[0]
    _, mean, spread = _core.summarise(observed.values)
    off_line = _core.summarise(adjusted - _core.line_trend(adjusted)[0])[2]
    found = sorted(_search(adjusted)) if off_line > _ROUNDING * (abs(mean) + spread) else []
    return Breaks(
        np.array([each.position for each in found], dtype=np.int64),
        tuple(each.kind for each in found),
        np.array([each.size for each in found]),
        np.array([each.score for each in found]),
        observed,
    )


def _search(values: Floats) -> list[_Break]:
    times = np.flatnonzero(~np.isnan(values))
    if len(times) < _FEWEST_VALUES:
        return []
    x = values[times]
    shifts = _core.find_shifts(x, times.astype(np.float64), True)
    levels = [_Break(times[at], "level", size, score) for at, size, score in shifts]
    return levels + _variance_breaks(x, times, [at for at, _, _ in shifts])


def _variance_breaks(x: Floats, times: Ints, steps: list[int]) -> list[_Break]:
    """A shift in variance is one in the level of the sizes of the changes between values.

    Changes are blind to any slow movement. Their ranks, squared as in Mood's test, make no demand
    on the distribution.
    """
    x = _core.standardise(x)
    changes = x[1:] - x[:-1]
    if steps:
        across = np.array(steps) - 1
        changes, times = np.delete(changes, across), np.delete(times, across + 1)
    sizes = np.abs(changes - changes.sum() / len(changes))
    # In a series smoother than a random walk, the changes wander too.
    if (bends := np.abs(changes[1:] - changes[:-1])).sum() < sizes[1:].sum():
        sizes = bends
    times = times[-len(sizes) :]
    if len(sizes) < _FEWEST_VALUES:
        return []
    _, which, ties = np.unique(sizes.round(12), return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[which]
    shifts = _core.find_shifts(ranks**2, times.astype(np.float64), False)
    if not shifts:
        return []
    parts = np.split(sizes, [at for at, _, _ in shifts])
    spreads = itertools.pairwise(math.sqrt(part @ part / len(part)) for part in parts)
    return [
        _Break(times[at], "variance", after / before if before else np.inf, score)
        for (at, _, score), (before, after) in zip(shifts, spreads, strict=True)
    ]
