"""The pandas frequency of a grid, for the indexes that label results."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, HOUR, MINUTE, SECOND, Axis
from lagwise._calendar.grid import Grid

_CLOCK_UNITS = {"h": HOUR, "min": MINUTE, "s": SECOND, "ms": 1000, "us": 1}
_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
#: The alias for each day of the month, around the letter of a month, a quarter or a year.
_ANCHORS = {1: "{}S", g.LAST_DAY: "{}E", g.FIRST_WEEKDAY: "B{}S", g.LAST_WEEKDAY: "B{}E"}


def with_frequency(index: Any, axis: Axis, grid: Grid) -> Any:
    """`index`, a new one of consecutive points of `grid`, with its `freq` if pandas has one."""
    if axis.kind not in ("datetime", "timedelta") or index.freq is not None:
        return index
    alias = _alias(axis, grid)
    if alias is None or (axis.tz is not None and grid.scale >= g.DAYS and _shifted(index, grid)):
        return index
    # The public setter infers the step again, at ten times the cost of making the index.
    # From pandas 3.1 the index holds its frequency; before that, its array.
    # Where neither has that empty slot, or it cannot be written, `freq` stays unset.
    holder = index if hasattr(index, "_freq") else index.array
    with contextlib.suppress(AttributeError, TypeError):
        if holder._freq is None:
            holder._freq = _offset(alias)
    return index


def _alias(axis: Axis, grid: Grid) -> str | None:
    if grid.fit == g.IRREGULAR or grid.scale < g.ELAPSED:
        return None
    if grid.scale == g.MONTHS:
        return _month_alias(grid)
    if grid.scale == g.DAYS:
        if grid.slots > 1 or grid.days not in (g.EVERY_DAY, g.MONDAY_TO_FRIDAY):
            return None
        return _day_alias(grid.stride, grid.last) if grid.days == g.EVERY_DAY else f"{grid.stride}B"
    if grid.stride % DAY == 0 and axis.tz is None:  # in a time zone, "D" follows the local clock
        days = grid.stride // DAY
        return _day_alias(days, grid.last // DAY + 3) if axis.dated else f"{days}D"
    for unit, size in _CLOCK_UNITS.items():
        if grid.stride % size == 0:
            return f"{grid.stride // size}{unit}"
    return None


def _day_alias(days: int, since_monday: int) -> str:
    return f"{days}D" if days % 7 else f"{days // 7}W-{_WEEKDAYS[since_monday % 7]}"


def _month_alias(grid: Grid) -> str | None:
    if grid.slots > 1:
        return {(1, 14): "SMS", (15, g.LAST_DAY - 15): "SME"}.get((grid.days, grid.spacing))
    anchor = _ANCHORS.get(grid.days)
    if anchor is None:
        return None
    if grid.stride % 12 == 0:
        return f"{grid.stride // 12}{anchor.format('Y')}-{_MONTHS[grid.last % 12]}"
    if grid.stride % 3 == 0:  # pandas names quarters by the first that starts or the last that ends
        month = grid.last % 3 + 9 * anchor.endswith("E")
        return f"{grid.stride // 3}{anchor.format('Q')}-{_MONTHS[month]}"
    return f"{grid.stride}{anchor.format('M')}"


def _shifted(index: Any, grid: Grid) -> bool:
    """Whether a clock change has moved a label from the grid's time of day."""
    wall = index.array.tz_localize(None).as_unit("us").asi8
    return bool((wall % DAY != grid.clock).any())


@functools.lru_cache(maxsize=256)
def _offset(alias: str) -> Any:
    from pandas.tseries.frequencies import to_offset

    return to_offset(alias)
