"""A series laid out by the clock on the wall, so that its seasons follow the calendar.

The hour that a clock change skips, and a holiday that weekdays leave out, become missing values.
"""

import functools
from typing import NamedTuple

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, HOUR, MINUTE, SECOND, Axis
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.closures import may_close
from lagwise._calendar.grid import Grid
from lagwise._calendar.holiday_dates import Holidays
from lagwise._models.history import History
from lagwise._types import Floats, Ints

_NO_DAYS = np.empty(0, np.int64)
_YEAR = 365.2425 * DAY
#: The core knows the dates between these days from 1970: about the years 50 and 29,000.
_FIRST_DAY, _LAST_DAY = -700_000, 10_000_000
#: Skipped rows become missing values only if that lengthens the series by less than this share.
_MOST_SKIPPED = 0.25
#: No zone changes its clocks twice within this time.
_STEADY_OFFSET = 7 * DAY


class LocalSeries(NamedTuple):
    """One series and its future, with one place for each step of the local clock."""

    values: Floats
    #: For the places of the values and of the future.
    regressors: Floats
    #: Their days since 1970; empty without dates.
    days: Ints
    periods: Floats
    #: How far each step of the forecast lies beyond the last value's place.
    steps: Ints
    #: Each row's place; None if they are the same.
    places: Ints | None = None
    regressor_names: tuple[str, ...] = ()
    holidays: Holidays | None = None

    @classmethod
    def of(cls, history: History, i: int, future: Floats) -> LocalSeries:
        """Series i of a batch. `future` has its regressors, one row a step."""
        first, stop = history.data.offsets[i : i + 2].tolist()
        values, n = history.data.values[first:stop], stop - first
        regressors = np.concatenate([history.data.regressors[first:stop], future])
        given = cls(values, regressors, _NO_DAYS, history.periods[i], np.arange(len(future)) + 1)
        calendar = history.calendars[i]
        given = given._replace(regressor_names=history.regressor_names, holidays=calendar.holidays)
        if calendar.grid.scale < g.ELAPSED or calendar.grid.fit == g.IRREGULAR:
            return given
        periods = _with_longer_seasons(given.periods, calendar.grid._replace(last=0))
        if calendar.grid.fit == g.SKIPPING and not _has_days_off(calendar.grid):
            return given._replace(
                periods=periods
            )  # the user has said that the rows are consecutive
        places, local = _places(calendar, int(history.calendars.starts[i]), len(regressors))
        if places is None:
            days = _days(calendar.axis, local, len(regressors))
            return given._replace(days=days, periods=periods)
        end = int(places[:n].max()) + 1
        if end > (1 + _MOST_SKIPPED) * n + 3:
            return given
        places[n:] = np.maximum(places[n:], end)
        count, seen = int(places.max()) + 1, ~np.isnan(values)
        return cls(
            _scattered(values[seen], places[:n][seen], end),
            _scattered(regressors, places, count),
            _days(calendar.axis, local, count),
            periods,
            places[n:] - end + 1,
            places[:n],
            *given[-2:],
        )

    def rows(self, places: list[int]) -> Ints:
        """The rows of the series at these places."""
        if self.places is None:
            return np.array(places, np.int64)
        return np.maximum.accumulate(self.places).searchsorted(places)


def _has_days_off(grid: Grid) -> bool:
    return bool(grid.scale == g.DAYS and grid.days != g.EVERY_DAY)


def _places(calendar: Calendar, start: int, count: int) -> tuple[Ints | None, Grid]:
    """The places of so many positions, or None if they are consecutive; and a grid without a time
    zone whose step 0 is the first of them."""
    axis, grid = calendar.axis, calendar.grid
    if grid.fit == g.SKIPPING or may_close(calendar):
        steps = grid.steps(axis, calendar.times(np.arange(start, start + count)))
        return steps - steps[0], grid._replace(last=grid.last + int(steps[0]) * grid.stride)
    local = grid._replace(last=grid.last + (start + 1 - int(calendar.lengths[0])) * grid.stride)
    if grid.scale != g.ELAPSED or axis.tz is None:
        return None, local
    offsets = _utc_offsets(axis, local, count)
    local = local._replace(last=local.last + int(offsets[0]))
    moves = (offsets - offsets[0] + grid.stride // 2) // grid.stride
    if grid.stride > HOUR or not moves.any():
        return None, local
    return np.maximum(np.arange(count) + moves, 0), local


def _utc_offsets(axis: Axis, grid: Grid, count: int) -> Ints:
    """Converting all times would take longer than the forecast, so only those near a change are."""
    times = grid.last + np.arange(count) * grid.stride
    stride = min(max(_STEADY_OFFSET // grid.stride, 1), count)
    samples = np.append(times[::stride], times[-1])
    sampled = axis.wall(samples) - samples
    offsets: Ints = sampled[:-1].repeat(stride)[:count]
    changing = (np.diff(sampled) != 0).repeat(stride)[:count]
    if changing.any():
        offsets[changing] = axis.wall(times[changing]) - times[changing]
    return offsets


def _days(axis: Axis, local: Grid, count: int) -> Ints:
    """The day of each place, or none if the core's calendar does not reach them."""
    if not axis.dated:
        return _NO_DAYS
    days = local.times(Axis("datetime"), np.arange(count)) // DAY - axis.days_late
    return days if days[0] > _FIRST_DAY and days[-1] < _LAST_DAY else _NO_DAYS


def _scattered(rows: Floats, places: Ints, count: int) -> Floats:
    spread = np.full((count, *rows.shape[1:]), np.nan)
    spread[places] = rows
    return spread


def _with_longer_seasons(given: Floats, grid: Grid) -> Floats:
    """The periods asked for, and the calendar's longer ones. No season at all stays so."""
    own = _all_periods(grid)
    if not given[0] > 0 or not own:
        return given
    # A year of 52 weeks, or of the trading days counted, means the calendar's year.
    year = own[-1]
    asked = [year if year > 50 and abs(p / year - 1) < 0.08 else p for p in given.tolist() if p > 0]
    return np.array([*asked, *(p for p in own if p > max(asked))], np.float64)


@functools.lru_cache(maxsize=64)
def _all_periods(grid: Grid) -> tuple[float, ...]:
    """Every season of a calendar, from the minute to the year."""
    periods = g.seasonal_periods(grid) or ()
    if grid.scale == g.DAYS and grid.slots > 1:
        week = grid.slots * int(g.DAYS_A_WEEK[grid.days]) / grid.stride
        return (*periods, week * _YEAR / (7 * DAY))
    if grid.scale != g.ELAPSED or not SECOND <= grid.stride < DAY:
        return periods
    cycles = [c // grid.stride for c in (MINUTE, HOUR, DAY, 7 * DAY) if c % grid.stride == 0]
    return (*cycles, _YEAR / grid.stride)
