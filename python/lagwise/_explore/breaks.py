"""Lasting shifts in the level or the variance of a series."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._explore.common import observe_copy
from lagwise._explore.periods import LONGEST_SHORT_PERIOD, Period, evident_periods, without_seasons
from lagwise._explore.sinusoids import sinusoids
from lagwise._input.observed import Observed
from lagwise._types import Floats, Freq, Gaps, Ints, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_FEWEST_VALUES = 10
_MOST_ROUNDS = 8
_ROUNDING = 1e-13  # of the size of the values
#: A season is taken out only to within this share of its swing. What is smaller may be left of it.
_RESOLUTION = 0.002
#: A series that differences bring below this share of its range is a smooth curve without noise.
_SMOOTH = 1e-9
#: A change of so many standard deviations belongs to a spike, not to the noise.
_SPIKE = 4
#: Breaks that are fewer steps apart than this agree on a date.
_BESIDE = 5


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


def find_breaks(
    y: SeriesLike, *, period: Period = "auto", gaps: Gaps = None, freq: Freq = None
) -> Breaks:
    """Find sudden, lasting shifts in the level and in the variance.

    A season, a straight trend and autocorrelation up to a random walk's are allowed for, and a
    lone spike is no break. At most 100 of each kind are found, at least five values apart.

    Parameters
    ----------
    y : series
    period : int, tuple of int, or "auto"
        Seasons to take out first. ``"auto"`` takes those that the values bear out.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    Breaks

    Examples
    --------
    >>> lw.find_breaks(lw.datasets.load("nile")).index.tolist()
    [1899]
    """
    return breaks_of(observe_copy(y, gaps, freq), period)


def breaks_of(observed: Observed, period: Period) -> Breaks:
    """As `find_breaks`, for a series that is already checked."""
    # A step can hide a season, or leak into it and echo in the other cycles. So the largest steps
    # are taken out and the seasons are judged again, until no step is left.
    levels = _staircase(observed, period)
    for _ in range(_MOST_ROUNDS):
        rest = observed.values - levels
        periods = _periods(observed.with_values(rest), period)
        season = _season(
            rest, periods, estimated=isinstance(period, str) and observed.periods is None
        )
        rest = rest - season
        adjusted, resolution = rest + levels, _RESOLUTION * _core.summarise(season)[2]
        if not (_varies(rest, observed) and (shifts := _level_breaks(rest, resolution))):
            break
        # An echo can be nearly as large as its step.
        least = (0.95 if periods else 0.5) * max(abs(each.size) for each in shifts)
        levels += _levels([each for each in shifts if abs(each.size) >= least], len(rest))
    found = _level_breaks(adjusted, 2 * resolution) if levels.any() else []
    # Weak signs of the two kinds vouch for each other where they agree on a date.
    if _varies(rest, observed) and (signs := _variance_breaks(adjusted, found, resolution, None)):
        vouched = _level_breaks(adjusted, 2 * resolution, signs)
        if changed := _variance_breaks(adjusted, found, resolution, vouched):
            found = sorted(changed + _level_breaks(adjusted, 2 * resolution, changed))
    return Breaks(
        np.array([each.position for each in found], dtype=np.int64),
        tuple(each.kind for each in found),
        np.array([each.size for each in found]),
        np.array([each.score for each in found]),
        observed,
    )


def double_breaks(values: Floats, periods: tuple[float, ...]) -> list[int]:
    """The positions of the level breaks that have a variance break beside them."""
    found = breaks_of(Observed.of(values), periods or 1)
    level = np.array([kind == "level" for kind in found.kind], dtype=bool)
    others = found.positions[~level]
    return [at for at in found.positions[level].tolist() if (abs(others - at) < _BESIDE).any()]


def _periods(observed: Observed, period: Period) -> list[float]:
    """Those with enough cycles: a few evenly spaced shifts also make a pattern that repeats."""
    longest = len(observed.values) / (3 if observed.periods else 6)
    longest = max(longest, min(len(observed.values) / 3, LONGEST_SHORT_PERIOD))
    return [each for each in evident_periods(observed, period) if each <= longest]


def _season(values: Floats, periods: list[float], estimated: bool) -> Floats:
    """The seasons' part of the values, in the way that leaves the smoothest rest.

    STL needs a whole period, and leaves jumps in a wave whose period is not quite that. Such a wave
    is better fitted as a sinusoid first or, if it is smooth and has no noise, left in.
    """
    rests = [without_seasons(values, periods)]
    if periods and (estimated or any(each % 1 for each in periods)):
        rests.append(without_seasons(values - sinusoids(values, periods), periods))
        rests.sort(key=lambda rest: _size((np.diff(rest) / _core.summarise(values)[2]) ** 2))
        if 2 * _size(_innovations(np.diff(values))) < _size(_innovations(np.diff(rests[0]))):
            return np.zeros(len(values))
    return np.nan_to_num(values - rests[0])


def _staircase(observed: Observed, period: Period) -> Floats:
    """The steps that pass for a line and a sawtooth season, if any do; else zeros.

    A season's own steps cancel over a cycle. These make up most of a typical cycle's change, and
    the season goes with them.
    """
    values = observed.values
    if periods := _periods(observed, period):
        levels = _levels(_level_breaks(values), len(values))
        rest = values - levels
        for lag in map(round, periods):
            before, after = (np.abs(x[lag:] - x[:-lag]) for x in (values, rest))
            if np.sum(2 * after < before) > np.sum(2 * after >= before) and lag not in map(
                round, _periods(observed.with_values(rest), period)
            ):
                return levels
    return np.zeros(len(values))


def _varies(rest: Floats, observed: Observed) -> bool:
    """Whether more than a line and rounding error is left of the series."""
    _, mean, spread = _core.summarise(observed.values)
    return _core.summarise(rest - _core.line_trend(rest)[0])[2] > _ROUNDING * (abs(mean) + spread)


def _levels(shifts: list[_Break], length: int) -> Floats:
    jumps = np.zeros(length)
    jumps[[each.position for each in shifts]] = [each.size for each in shifts]
    return jumps.cumsum()


def _level_breaks(values: Floats, least: float = 0, others: Sequence[_Break] = ()) -> list[_Break]:
    """Shifts larger than `least`. One beside any of the `others` needs less evidence."""
    times = np.flatnonzero(~np.isnan(values))
    if len(times) < _FEWEST_VALUES:
        return []
    shifts = _shifts(values[times], times, True, others)
    return [
        _Break(times.item(at), "level", size, score)
        for at, size, score in shifts
        if abs(size) > least
    ]


def _shifts(
    values: Floats, times: Ints, trend: bool, others: Sequence[_Break] | None
) -> list[tuple[int, float, float]]:
    """Those beside the `others` are suspected; with None, all are."""
    suspected = times.searchsorted([each.position for each in others or ()]).tolist()
    return _core.find_shifts(values, times.astype(np.float64), trend, suspected, others is None)


def _variance_breaks(
    values: Floats, steps: list[_Break], resolution: float, others: Sequence[_Break] | None
) -> list[_Break]:
    """A shift in variance is one in the level of the sizes of the changes between values.

    Changes are blind to any slow movement. Their ranks, squared as in Mood's test, make no demand
    on the distribution.
    """
    times = np.flatnonzero(~np.isnan(values))
    if len(times) < _FEWEST_VALUES:
        return []
    spread = _core.summarise(values)[2]
    changes = np.diff(values[times]) / spread
    changes[times.searchsorted([each.position for each in steps]) - 1] = np.nan
    changes = _innovations(changes)
    # Noise about a level makes changes that alternate, and so blur their own sizes.
    if (r1 := _core.autocorrelation(changes, 1, 0)[1][1]) < 0:
        changes = changes[1:] - r1 * changes[:-1]
    known = changes**2 <= _SPIKE**2 * _size(changes**2)
    sizes, times = np.abs(changes[known]), times[-len(changes) :][known]
    if len(sizes) < _FEWEST_VALUES or sizes.mean() < max(resolution / spread, _SMOOTH):
        return []
    _, which, ties = np.unique(sizes.round(12), return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[which]
    shifts = _shifts(ranks**2, times, False, others)
    if not shifts:
        return []
    parts = np.split(sizes, [at for at, _, _ in shifts])
    spreads = itertools.pairwise(math.sqrt(part @ part / len(part)) for part in parts)
    return [
        _Break(times.item(at), "variance", after / before if before else np.inf, score)
        for (at, _, score), (before, after) in zip(shifts, spreads, strict=True)
    ]


def _innovations(changes: Floats) -> Floats:
    """The changes about their mean, differenced again for as long as that makes them smaller."""
    changes = changes - _core.summarise(changes)[1]
    while len(changes) > _FEWEST_VALUES and _size(bends := np.diff(changes)) < _size(changes):
        changes = bends
    return changes


def _size(changes: Floats) -> float:
    """Their mean absolute value; infinite if none is known."""
    count, mean, _ = _core.summarise(np.abs(changes))
    return mean if count else math.inf
