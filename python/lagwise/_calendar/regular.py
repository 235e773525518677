"""A shortcut past step inference, for the commonest calendars with their rows in order.

The first rows suggest a grid, and one comparison checks every row against it. The result is
what `steps.infer` would find; wherever that is in doubt, there is none.
"""

from __future__ import annotations

import functools
import sys
from datetime import date
from typing import Any, cast

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, LIMIT, UNITS_A_DAY, Axis
from lagwise._calendar.grid import Grid
from lagwise._calendar.steps import are_years
from lagwise._types import Ints

#: Fewer rows can lie on several grids.
FEWEST = 8
#: The months that every time unit can hold, 1678 to 2261, counted from 1970.
_MONTHS = range(-292 * 12, 292 * 12)
_EPOCH = date(1970, 1, 1).toordinal()
#: Rows compared at a time, so that the differences stay in the processor's cache.
_BLOCK = 8192


def of_index(index: Any) -> tuple[Axis, Grid] | None:
    """The axis and grid of a `DatetimeIndex` or a `RangeIndex`, read without a copy."""
    import pandas as pd

    if type(index) is pd.DatetimeIndex:
        axis = Axis("datetime", index.name, index.unit, index.tz)
        grid = of_times(axis, cast(Any, index).asi8, UNITS_A_DAY[axis.unit], index)
        return grid and (axis, grid)
    if type(index) is pd.RangeIndex and index.step > 0 and len(index) >= FEWEST:
        axis = Axis("row" if index.name is None else "integer", index.name)
        grid = _counted(axis, index.start, index.step, len(index))
        return grid and (axis, grid)
    return None


def of_times(axis: Axis, times: Ints, day: int = DAY, index: Any = None) -> Grid | None:
    """The grid of times in a unit of which `day` make a day, and that `index` may hold."""
    n = len(times)
    if n < FEWEST:
        return None
    first, last = times.item(0), times.item(-1)
    step = times.item(1) - first
    # Times must be whole microseconds, within the range that the arithmetic allows. NaT is not.
    if step <= 0 or first * DAY % day or step * DAY % day or max(-first, last) * DAY >= LIMIT * day:
        return None
    even = last - first == step * (n - 1)
    if not axis.unit:
        return _counted(axis, first, step, n) if even and _repeats(times, 1, step) else None
    if even and (not axis.dated or step < (28 * day if axis.tz is None else day)):
        if not ((n > _BLOCK and _declares_step(index)) or _repeats(times, 1, step)):
            return None
        return Grid(g.ELAPSED, step * DAY // day, last * DAY // day)
    if not axis.dated or step < day // 2:
        return None
    if axis.tz is not None:
        times = axis.wall(times) if index is None else index.array.tz_localize(None).asi8
    return _months(times, day) if step >= 27 * day else _days(times, day, axis.tz is not None)


def of_trading_days(axis: Axis, times: Ints) -> tuple[Grid, int] | None:
    """The grid of weekdays with a few holidays, well within inference's limits, and how many."""
    if not axis.dated or len(times) < 30 or times.item(0) <= -LIMIT:
        return None
    if not len(times) * DAY < times.item(-1) - times.item(0) < 2 * len(times) * DAY:
        return None
    wall = axis.wall(times)
    day, clock = wall // DAY, wall.item(0) % DAY
    weeks = (day + 3) // 7
    ticks = day + 3 - 2 * weeks
    moves = ticks[1:] - ticks[:-1]
    holidays = ticks.item(-1) - ticks.item(0) + 1 - len(times)
    if not 0 < holidays <= len(times) // 10 or not 1 <= moves.min() <= moves.max() <= 7:
        return None
    if (ticks - 5 * weeks).max() > 4 or (day * DAY + clock).tobytes() != wall.tobytes():
        return None
    last = ticks.item(-1)
    return Grid(g.DAYS, 1, last, clock, g.MONDAY_TO_FRIDAY, 1, DAY, g.SKIPPING, g.SKIP), holidays


def _counted(axis: Axis, first: int, step: int, n: int) -> Grid | None:
    last = first + step * (n - 1)
    if max(-first, last) >= LIMIT:
        return None
    years = axis.kind == "integer" and are_years(first, last)
    return Grid(g.YEARS if years else g.COUNT, step, last)


def _declares_step(index: Any) -> bool:
    import pandas as pd

    return isinstance(getattr(index, "freq", None), pd.offsets.Tick)


def _days(wall: Ints, day: int, zoned: bool) -> Grid | None:
    """Monday to Friday; or, in a time zone, every day or week by the local clock."""
    head = wall[:6].tolist()
    last, clock = divmod(wall.item(-1), day)
    step, clock = head[1] - head[0], clock * DAY // day
    if zoned and step in (day, 7 * day) and _repeats(wall, 1, step):
        return Grid(g.DAYS, step // day, last + 3, clock)
    weekday = (head[0] // day + 3) % 7
    expected = [head[0] + ahead * day for ahead in _WEEKDAYS_AHEAD[weekday]]
    if head != expected or not _repeats(wall, 5, 7 * day):
        return None
    week, weekday = divmod(last + 3, 7)
    return Grid(g.DAYS, 1, 5 * week + weekday, clock, g.MONDAY_TO_FRIDAY, 1, DAY, g.EXACT, g.SKIP)


#: From each day of the week, the days to the six working days that begin there.
_WEEKDAYS_AHEAD = [[k for k in range(8) if (start + k) % 7 < 5] for start in range(7)]


def _months(wall: Ints, day: int) -> Grid | None:
    """One day of every month, quarter or year."""
    days, clock = divmod(wall.item(0), day)
    if abs(days) > 365 * 291:
        return None
    start = date.fromordinal(_EPOCH + days)
    month = 12 * (start.year - 1970) + start.month - 1
    stride = ((wall.item(1) - wall.item(0)) // day + 15) // 30
    if stride not in (1, 3, 12):
        return None
    rows = slice(month - _MONTHS.start, month - _MONTHS.start + stride * len(wall), stride)
    given, last = wall.tobytes(), month + stride * (len(wall) - 1)
    for which in start.day if start.day < 28 else g.LAST_DAY, g.LAST_WEEKDAY, g.FIRST_WEEKDAY:
        dates = _monthly(which, day)[rows]
        if (dates + clock if clock else dates).tobytes() == given:
            return Grid(g.MONTHS, stride, last, clock * DAY // day, which)
    return None


@functools.cache
def _monthly(which: int, day: int) -> Ints:
    """The start of day `which` in each of `_MONTHS`."""
    return g.day_in(np.arange(_MONTHS.start, _MONTHS.stop), which) * day


def _repeats(times: Ints, lag: int, move: int) -> bool:
    """Whether every time is `move` after the one `lag` rows before it."""
    pattern = move.to_bytes(8, sys.byteorder) * min(len(times) - lag, _BLOCK)
    for start in range(0, len(times) - lag, _BLOCK):
        block = times[start : start + _BLOCK + lag]
        if not pattern.startswith((block[lag:] - block[:-lag]).data):
            return False
    return True
