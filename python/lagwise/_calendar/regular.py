"""A fast path past step inference, which would add a quarter or more to the time of a small fit.

The first rows suggest a grid, and one comparison checks every row against it. The result is what
`inference.infer` would find; wherever that is in doubt, there is none.
"""

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, NO_TIME, Axis
from lagwise._calendar.grid import Grid
from lagwise._calendar.inference import own_scale
from lagwise._types import Ints

#: Fewer rows can lie on several grids.
_FEWEST = 10


def common_grid(axis: Axis, times: Ints) -> tuple[Grid, int] | None:
    """The grid of even steps, months or business days in order, and its absent rows."""
    if len(times) < _FEWEST or not NO_TIME < times.item(0) < times.item(1):
        return None
    step = times.item(1) - times.item(0)
    # Longer steps may be months, or in a time zone days, which a clock change will alter.
    if (not axis.dated or step < (28 * DAY if axis.tz is None else DAY)) and _even(times, step):
        return Grid(int(own_scale(axis, times.item(0), times.item(-1))), step, times.item(-1)), 0
    if not axis.dated or step < DAY // 2:
        return None
    wall = axis.wall(times)
    (last, clock), step = divmod(wall.item(-1), DAY), wall.item(1) - wall.item(0)
    if step >= 27 * DAY:
        return _months(wall, (step // DAY + 15) // 30, clock)
    if step in (DAY, 7 * DAY) and _even(wall, step):
        return Grid(g.DAYS, step // DAY, last + 3, clock), 0
    return _business_days(wall, clock)


def _even(times: Ints, step: int) -> bool:
    return not np.count_nonzero(times[1:] - times[:-1] != step)


def _months(wall: Ints, stride: int, clock: int) -> tuple[Grid, int] | None:
    first = g.month_of(wall[:1] // DAY)
    months = np.arange(first[0], first[0] + stride * len(wall), stride)
    day = wall.item(0) // DAY - g.first_day(first).item() + 1
    for which in day if day < 28 else g.LAST_DAY, g.LAST_WEEKDAY, g.FIRST_WEEKDAY:
        if stride in (1, 3, 12) and (g.day_in(months, which) * DAY + clock == wall).all():
            return Grid(g.MONTHS, stride, months.item(-1), clock, which), 0
    return None


def _business_days(wall: Ints, clock: int) -> tuple[Grid, int] | None:
    """Monday to Friday, with no holidays or, in 30 rows or more, at most a tenth as many."""
    day, n = wall // DAY, len(wall)
    ticks = g.open_day(day, g.MONDAY_TO_FRIDAY)
    moves, holidays = ticks[1:] - ticks[:-1], ticks.item(-1) - ticks.item(0) + 1 - n
    if holidays > n // 10 * (n >= 30) or not 1 <= moves.min() <= moves.max() <= 7:
        return None
    if g.weekday(day).max() > 4 or (day * DAY + clock != wall).any():
        return None
    grid = Grid(g.DAYS, 1, ticks.item(-1), clock, g.MONDAY_TO_FRIDAY, gaps=g.SKIP)
    return grid._replace(fit=g.SKIPPING if holidays else g.EXACT), holidays
