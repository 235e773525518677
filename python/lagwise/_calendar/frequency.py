"""pandas frequencies: the grid that one states, and the one that a grid has."""

import contextlib
import functools
import re
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, HOUR, MINUTE, SECOND, Axis, read_labels
from lagwise._calendar.grid import Grid
from lagwise._calendar.inference import ANY, infer
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, shown
from lagwise._types import Ints

_CLOCK_UNITS = {"h": HOUR, "min": MINUTE, "s": SECOND, "ms": 1000, "us": 1}
_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
#: The alias for each day of the month, around the letter of a month, a quarter or a year.
_ANCHORS = {1: "{}S", g.LAST_DAY: "{}E", g.FIRST_WEEKDAY: "B{}S", g.LAST_WEEKDAY: "B{}E"}
#: Aliases that name no day of the month; then the other spellings of older pandas and of polars.
_ANY_DAY = {"M": "MS", "MO": "MS", "Q": "QS", "Y": "YS", "A": "YS"}
_ALIASES = {"H": "h", "T": "min", "MIN": "min", "S": "s", "L": "ms", "U": "us", "US": "us"}
_ALIASES |= {"AS": "YS", "BM": "BME", "BQ": "BQE", "BY": "BYE", "BA": "BYE", "BAS": "BYS"}
_ALIASES |= {"SM": "SME", "BH": "bh", "CBH": "cbh"} | _ANY_DAY


class Frequency(NamedTuple):
    """A grid to put series on, each from its own first row."""

    grid: Grid
    #: A first row's tick must be the grid's last, modulo this: 7 for Mondays, 1 for any day.
    cycle: Any = 1
    #: What the user called it.
    name: str = ""

    @classmethod
    def like(cls, grid: Grid, cycle: int = 1, name: str = "") -> Frequency:
        """The step of `grid`, at any time of day unless it has opening hours."""
        free = grid.scale == g.MONTHS or (grid.scale == g.DAYS and grid.slots == 1)
        return cls(grid._replace(clock=ANY) if free else grid, cycle, name)

    def take(self, series: Ints) -> Frequency:
        cycle = self.cycle[series] if np.ndim(self.cycle) else self.cycle
        return Frequency(self.grid.take(series), cycle, self.name)

    def suited(self, axis: Axis, name: str) -> Frequency:
        """This frequency for labels on `axis`, which belong to the argument `name`."""
        grid, step = self.grid, int(g.duration(self.grid))
        if axis.kind in ("integer", "row") and grid.scale == g.MONTHS and grid.stride % 12 == 0:
            return Frequency(Grid(g.YEARS, grid.stride // 12, 0, stated=1), 1, self.name)
        if axis.kind == "timedelta" and grid.scale < g.MONTHS and grid.days == g.EVERY_DAY:
            grid = Grid(g.ELAPSED, step, 0, stated=grid.stated)
        elif not axis.dated:
            season = round((g.seasonal_periods(grid) or (1,))[0])
            raise InputError(
                f'freq="{self.name}" needs dates, and {name} has none: label its rows with them, '
                f"or drop freq=... and give the season as period={season}"
            )
        if step < axis.resolution or (grid.scale != g.MONTHS and step % axis.resolution):
            raise InputError(
                f'freq="{self.name}" falls between the labels of {name}, which are like '
                f"{axis.show(0)}: give a longer step, or convert them with pandas.to_datetime"
            )
        if axis.resolution > DAY and grid.scale == g.MONTHS:  # a label is a whole period
            grid = grid._replace(days=1)
        anchored = axis.dated and axis.resolution <= DAY
        return Frequency(grid, self.cycle if anchored else 1, self.name)


def parse_frequency(freq: Any) -> Frequency:
    """What the option `freq`, or an index's, states."""
    import pandas as pd

    parts = re.fullmatch(r"(\d*) ?([A-Za-z]+)(-\w+)?", freq.strip()) if type(freq) is str else None
    count, unit, anchor = parts.groups("") if parts else ("", "", "")
    code = unit if unit in ("ms", "ns") else _ALIASES.get(unit.upper(), unit.upper())
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        offset = pd.tseries.frequencies.to_offset(count + code + anchor.upper() if parts else freq)
        grid = _grid_of(offset)._replace(stated=1)
        name = freq if isinstance(freq, str) else offset.freqstr
        if grid.scale == g.MONTHS and (unit.upper() in _ANY_DAY or type(offset) is pd.DateOffset):
            grid, cycle = grid._replace(days=ANY), 1
        else:
            cycle = grid.stride // offset.n if "-" in name else 1
        if unit != "m" and grid.stride > 0 and grid.fit != g.IRREGULAR:  # "m": minute or month?
            return Frequency.like(grid, cycle, name)
    raise InputError(
        f'freq must be a pandas frequency such as "15min", "h", "D", "B", "W", "MS", "QS" or "YS", '
        f"of whole microseconds, not {shown(freq):.60}; the length of a season is period=..."
    )


def _grid_of(offset: Any) -> Grid:
    import pandas as pd

    if isinstance(offset, pd.offsets.Day):
        return Grid(g.DAYS, offset.n, 0)
    if isinstance(offset, pd.offsets.Week):
        return Grid(g.DAYS, 7 * offset.n, offset.kwds.get("weekday") or 0)
    if isinstance(offset, pd.offsets.Tick):
        return Grid(g.ELAPSED, 0 if offset.nanos % 1000 else offset.nanos // 1000, 0)
    if type(offset) is pd.offsets.BusinessDay and offset.n % 5:
        return Grid(g.DAYS, offset.n, 0, days=g.MONDAY_TO_FRIDAY)
    # Any other frequency is what its own dates show. Opening hours take weeks to do so.
    count = 500 if isinstance(offset, pd.offsets.BusinessHour) else 48
    axis, times = read_labels(pd.date_range("2001-01-01", periods=count, freq=offset, unit="us"))
    if (np.diff(times) <= 0).any():
        raise ValueError("the dates do not rise")
    return infer(Timeline.single(axis, times), None)[0].shared()


def labels_on_grid(axis: Axis, grid: Grid, steps: range) -> Any:
    """The pandas index of these steps after a grid's last, with its `freq` if pandas has one."""
    # pandas takes as long to check a `freq` as a small fit does, and results share their labels.
    remember = len(steps) <= 10_000 and isinstance(axis.tz, Hashable)
    index = (_labels if remember else _labels.__wrapped__)(axis, grid, steps)[:]
    index.name = axis.name
    return index


@functools.lru_cache(maxsize=64)
def _labels(axis: Axis, grid: Grid, steps: range) -> Any:
    index = axis.labels(times := grid.times(axis, np.arange(steps.start, steps.stop)))
    alias = axis.kind in ("datetime", "timedelta") and _alias(axis, grid)
    # A clock change can move a label from the grid's time of day.
    if alias and (grid.scale < g.DAYS or (axis.wall(times) % DAY == grid.clock).all()):
        with contextlib.suppress(Exception):  # pandas or pytz refuses a time that occurs twice
            index.freq = alias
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
