"""Regular grids of time: the arithmetic between steps and times, and what a step means.

Each scale numbers its own points in time with consecutive integers, the ticks.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lagwise._calendar.axis import DAY, HOUR, MINUTE, MONTH, SECOND, Axis
from lagwise._types import Ints

# Scales. On the first three, a time is its own tick.
COUNT, YEARS, ELAPSED, DAYS, MONTHS = range(5)
# How rows lie on their grid: on each point, on some of them, near them, or anywhere.
EXACT, SKIPPING, LOOSE, IRREGULAR = range(4)
# What an absent row is.
GAP_RULES = ("missing", "zero", "skip")
MISSING, ZERO, SKIP = range(3)
# Sets of days of the week, with Monday as the lowest bit.
EVERY_DAY, MONDAY_TO_FRIDAY, SUNDAY_TO_THURSDAY = 0b1111111, 0b0011111, 0b1001111
# Days of the month that move.
LAST_DAY, FIRST_WEEKDAY, LAST_WEEKDAY = 31, 32, 33

_IS_OPEN = np.arange(128)[:, None] >> np.arange(7) & 1
_OPEN_SO_FAR = _IS_OPEN.cumsum(axis=1)
_NTH_OPEN = np.argsort(1 - _IS_OPEN, axis=1, kind="stable")
DAYS_A_WEEK = _OPEN_SO_FAR[:, 6]
_WEEKS_A_YEAR = 52.1775


class Grid(NamedTuple):
    """The grids of series. A field is an array by series, or one integer that all share."""

    scale: Any
    #: Ticks in a step.
    stride: Any
    #: The tick of the series' last position.
    last: Any
    #: The local time of day of a day's first point.
    clock: Any = 0
    #: The open days of the week, or the day of the month.
    days: Any = EVERY_DAY
    #: Points in a day or month, and the microseconds or days between them.
    slots: Any = 1
    spacing: Any = DAY
    fit: Any = EXACT
    gaps: Any = MISSING
    #: 1 if the step was stated, and not inferred.
    stated: Any = 0

    def table(self, size: int) -> Ints:
        """Fields × series."""
        table = np.empty((len(self), size), dtype=np.int64)
        for row, field in enumerate(self):
            table[row] = field
        return table

    def take(self, which: Any) -> Grid:
        return self.each(lambda field: field[which])

    def each(self, change: Callable[[Ints], Any]) -> Grid:
        """With `change` made to the fields that are arrays."""
        return Grid(*[field if isinstance(field, int) else change(field) for field in self])

    def shared(self) -> Grid:
        """With one integer for each field on which all series agree, which is quicker to use."""
        return self.each(
            lambda x: x.item(0) if x.size == 1 or (x.size and (x == x[0]).all()) else x
        )

    def times(self, axis: Axis, steps: Ints) -> Ints:
        """The times this many steps after the last position."""
        return self._by_scale(_times, axis, self.last + steps * self.stride)

    def ticks(self, axis: Axis, times: Ints) -> Ints:
        return self._by_scale(_ticks, axis, times)

    def steps(self, axis: Axis, times: Ints) -> Ints:
        """The nearest whole number of steps from the last position to these times."""
        steps: Ints = (self.ticks(axis, times) - self.last + self.stride // 2) // self.stride
        return steps

    def _by_scale(self, convert: Callable[..., Ints], axis: Axis, x: Ints) -> Ints:
        if isinstance(self.scale, int):
            return convert(self, self.scale, axis, x)
        result = np.empty_like(x)
        for scale in np.flatnonzero(np.bincount(self.scale)).tolist():
            these = self.scale == scale
            result[these] = convert(self.take(these), scale, axis, x[these])
        return result


def _times(grid: Grid, scale: int, axis: Axis, ticks: Ints) -> Ints:
    if scale < DAYS:
        return ticks
    cycle, slot = _divmod(ticks, grid.slots)
    if scale == MONTHS:
        return axis.instants(day_in(cycle, grid.days + slot * grid.spacing) * DAY + grid.clock)
    week, nth = _divmod(cycle, DAYS_A_WEEK[grid.days])
    day = week * 7 + _NTH_OPEN[grid.days, nth] - 3
    return axis.instants(day * DAY + grid.clock + slot * grid.spacing)


def _ticks(grid: Grid, scale: int, axis: Axis, times: Ints) -> Ints:
    if scale < DAYS:
        return times
    day, clock = _divmod(axis.wall(times), DAY)
    if scale == MONTHS:
        cycle = month_of(day)
        slot = np.minimum(day > day_in(cycle, grid.days), grid.slots - 1)
    else:
        cycle = open_day(day, grid.days)
        slot = np.clip((clock - grid.clock) // grid.spacing, 0, grid.slots - 1)
    ticks: Ints = cycle * grid.slots + slot
    return ticks


def _divmod(x: Ints, divisor: Any) -> tuple[Ints, Ints]:
    """NumPy vectorises division by one number, but not `np.divmod` or the remainder."""
    quotient = x // divisor
    return quotient, x - quotient * divisor


def weekday(day: Ints) -> Ints:
    """Monday is 0. Days count from 1 January 1970, a Thursday."""
    return _divmod(day + 3, 7)[1]


def open_day(day: Ints, days: Any) -> Ints:
    """Number the open `days` of the week consecutively; a closed day has the number before it."""
    week, within = _divmod(day + 3, 7)
    number: Ints = week * DAYS_A_WEEK[days] + _OPEN_SO_FAR[days, within] - 1
    return number


def month_of(day: Ints) -> Ints:
    return _convert(day, "M8[D]", "M8[M]")


def first_day(month: Ints) -> Ints:
    return _convert(month, "M8[M]", "M8[D]")


def day_in(month: Ints, which: Any) -> Ints:
    """Day `which` of each month, or its last if the month is too short."""
    first = first_day(month)
    latest = which if isinstance(which, int) else which.max(initial=0)
    day: Ints = first + (which - 1)
    if latest > 28:
        day = np.minimum(day, first_day(month + 1) - 1)
    if latest > LAST_DAY:
        opening = first + np.array([0, 0, 0, 0, 0, 2, 1])[weekday(first)]
        closing = day - np.array([0, 0, 0, 0, 0, 1, 2])[weekday(day)]
        day = np.where(which == FIRST_WEEKDAY, opening, np.where(which > LAST_DAY, closing, day))
    return day


def _convert(x: Ints, source: str, target: str) -> Ints:
    """Change NumPy's date unit; through a table where values repeat, as they do in a panel."""
    if len(x) > 4096 and (high := x.max()) - (low := x.min()) < len(x) // 2:
        found: Ints = _convert(np.arange(low, high + 1), source, target)[x - low]
        return found
    return x.view(source).astype(target).view(np.int64)


def drifts(grid: Grid) -> Any:
    """Whether each row is about a step after the one before, so that errors may add up."""
    return (grid.scale == ELAPSED) & (grid.fit == LOOSE)


def duration(grid: Grid) -> Any:
    """The mean length of a step in microseconds, leaving out closures; 0 for a count."""
    ticks = [0, 12 * MONTH, 1, grid.spacing, MONTH // grid.slots]
    return np.choose(grid.scale, ticks) * np.asarray(grid.stride, dtype=np.float64)


def seasonal_periods(grid: Grid) -> tuple[float, ...] | None:
    """The seasons of one grid in steps, the usual one first; None if its times imply none."""
    if grid.scale == COUNT or grid.fit == IRREGULAR:
        return None
    if grid.scale == YEARS:
        return ()
    if grid.scale == MONTHS:
        return _whole_ratios(grid.stride, 12 * grid.slots)
    if grid.scale == DAYS and (grid.days != EVERY_DAY or grid.slots > 1):
        week = grid.slots * int(DAYS_A_WEEK[grid.days])
        if grid.slots == grid.stride == 1:
            return week, round(_WEEKS_A_YEAR * week, 6)
        return _whole_ratios(grid.stride, grid.slots, week)
    step = grid.stride * (DAY if grid.scale == DAYS else 1)
    if step >= DAY:
        year = _WEEKS_A_YEAR * 7 * DAY if step % (7 * DAY) == 0 else 365.25 * DAY
        yearly = round(year / step, 6)
        return _whole_ratios(step, 7 * DAY) + ((yearly,) if yearly >= 2 else ())
    if step >= 5 * MINUTE:
        return _whole_ratios(step, DAY, 7 * DAY)
    if step >= MINUTE:
        return _whole_ratios(step, HOUR, DAY)
    return _whole_ratios(step, MINUTE, HOUR) if step >= SECOND else None


def trading_year(grid: Grid, rows: Any, span: Any) -> Any:
    """The rows in a year, where business days skip holidays over a `span` that long; else 0.

    Markets differ in their holidays, so they are counted. A whole number lets many series share it.
    """
    years = span / (_WEEKS_A_YEAR * 7 * DAY)
    business = (grid.scale == DAYS) & (grid.days != EVERY_DAY) & (grid.slots * grid.stride == 1)
    counted = business & (grid.gaps == SKIP) & (grid.fit != EXACT) & (years >= 1)
    return counted * np.rint((rows - 1) / np.maximum(years, 1))


def _whole_ratios(step: int, *cycles: int) -> tuple[float, ...]:
    return tuple(cycle // step for cycle in cycles if cycle > step and cycle % step == 0)


def step_in_words(grid: Grid) -> str:
    """One grid's step, such as "month" or "15 minutes"."""
    if grid.scale == COUNT or grid.fit == IRREGULAR:
        return "step"
    if grid.scale == YEARS:
        return _counted(grid.stride, {"year": 1})
    if grid.scale == MONTHS:
        words = _counted(grid.stride, {"year": 12, "quarter": 3, "month": 1})
        return words if grid.slots == 1 else "half month"
    units = {"week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
    units |= {"millisecond": 1000, "microsecond": 1}
    if grid.scale == ELAPSED:
        return _counted(grid.stride, units)
    if grid.slots > 1 or grid.days == EVERY_DAY:
        return _counted(grid.stride * grid.spacing, units)
    return _counted(grid.stride, {"business day" if grid.fit == EXACT else "trading day": 1})


def _counted(amount: int, units: dict[str, int]) -> str:
    unit = next(unit for unit, size in units.items() if amount % size == 0)
    count = amount // units[unit]
    return unit if count == 1 else f"{count} {unit}s"
