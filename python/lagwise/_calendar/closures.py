"""Business days that leave out their holidays: from positions ahead to steps of the grid, and back.

A series is closed on holidays if it skips absent days, and has rows on at most half of them so far.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY
from lagwise._types import Bools, Ints

if TYPE_CHECKING:
    from lagwise._calendar.calendar import Calendar

#: Holidays are sought so many days beyond twice a horizon, which a long closure could fill.
_MARGIN = 400


def may_close(calendar: Calendar) -> Any:
    """Whether each series has holidays, and business days of which absent ones are skipped."""
    if calendar.holidays is None:
        return False
    grid = calendar.grid
    daily = (grid.scale == g.DAYS) & (grid.stride == 1) & (grid.fit <= g.SKIPPING)
    return daily & (grid.gaps == g.SKIP) & (grid.days != g.EVERY_DAY)


def grid_steps(calendar: Calendar, ahead: Ints, series: Any) -> Ints:
    """The steps of the grid to positions that lie so far `ahead` of their series' ends."""
    for these, last, closed in _closed_ticks(calendar, ahead, series):
        rank = last - closed.searchsorted(last, "right") + ahead[these]
        ahead = ahead.copy()
        ahead[these] = rank + (closed - np.arange(len(closed))).searchsorted(rank, "right") - last
    return ahead


def open_steps(calendar: Calendar, steps: Ints, series: Any) -> Ints:
    """The inverse of `grid_steps`. A holiday counts as the position before it."""
    for these, last, closed in _closed_ticks(calendar, steps, series):
        ends = closed.searchsorted([last, last + steps[these]], "right")
        steps = steps.copy()
        steps[these] -= ends[1] - ends[0]
    return steps


def _closed_ticks(
    calendar: Calendar, steps: Ints, series: Any
) -> Iterator[tuple[Bools, Ints, Ints]]:
    """For each kind of week: closed series' future `steps`, their last ticks, and the holidays'."""
    holidays, eligible = calendar.holidays, may_close(calendar)
    if holidays is None or not np.any(eligible):
        return
    series = np.broadcast_to(series, steps.shape)
    wanted = (steps > 0) & (eligible & (calendar.lengths > 0))[series]
    if not len(chosen := np.unique(series[wanted])):
        return
    own = calendar.take(chosen)
    owner = np.arange(own.size).repeat(own.lengths)
    positions = np.arange(len(owner)) - (own.lengths.cumsum() - own.lengths)[owner]
    past = own.local_times(positions, owner) // DAY
    first, last = past[positions == 0], past[own.lengths.cumsum() - 1]
    grids, kind = own.steps()
    for k, grid in enumerate(grids):
        reach = 14 * int(steps.max()) // int(g.DAYS_A_WEEK[grid.days]) + _MARGIN
        days, _ = holidays.between(int(first.min()), int(last.max()) + reach)
        days = days[grid.days >> g.weekday(days) & 1 == 1]
        passed = days.searchsorted(last, "right") - days.searchsorted(first)
        worked = np.bincount(owner[np.isin(past, days)], minlength=own.size)
        these = wanted & np.isin(series, chosen[(kind == k) & (2 * worked <= passed * grid.slots)])
        ticks = g.open_day(days, grid.days)[:, None] * grid.slots + np.arange(grid.slots)
        yield (
            these,
            np.broadcast_to(calendar.grid.last, calendar.size)[series[these]],
            ticks.ravel(),
        )
