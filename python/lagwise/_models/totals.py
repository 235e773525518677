"""Which steps of a forecast fall in each period, and what is known of that period already."""

from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import ranges
from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, HOUR, Axis
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.frequency import parse_frequency
from lagwise._checks import InputError, integer, shown
from lagwise._input.observed import Observed
from lagwise._models.sums import MOST_SUMMED, Windows
from lagwise._types import Bools, Floats, Ints


class Periods(NamedTuple):
    """The rows of a table of totals. Arrays are series × periods."""

    windows: Windows
    #: The time that labels each.
    times: Ints
    #: False where the horizon cuts a period short, or one of its earlier values is missing.
    complete: Bools
    #: The values that each has before the forecast; NaN beyond a series' last period.
    observed: Floats

    @classmethod
    def of_steps(cls, observed: Observed, lead: Ints, steps: int) -> Periods:
        """Each step on its own."""
        integer("the steps of a total", steps, 1, MOST_SUMMED)
        calendar, shape = observed.calendar, (len(lead), steps)
        series = np.arange(calendar.size).repeat(steps)
        times = calendar.times(ranges(calendar.lengths + lead, np.full(shape[0], steps)), series)
        if calendar.axis.kind == "other":  # its future is labelled by position
            times = np.arange(steps) + observed.length
        zeros = np.zeros(shape)
        windows = Windows(np.broadcast_to(np.arange(steps), shape), zeros)
        return cls(windows, times.reshape(shape), zeros == 0, zeros)

    def cumulative(self) -> Periods:
        """Running sums of these periods."""
        self._check_not_running()
        each = np.broadcast_to(np.arange(self.times.shape[1]), self.times.shape)
        complete = np.logical_and.accumulate(self.complete, axis=1)
        windows = Windows(each, 0 * self.observed, True)
        return Periods(windows, self.times, complete, self.observed.cumsum(axis=1))

    def in_blocks(self, by: Any) -> Periods:
        """Sums of so many of these periods, or of all; each is labelled as its last."""
        self._check_not_running()
        used, size = ~np.isnan(self.observed), _block_size(by)
        counts, width = used.sum(axis=1, keepdims=True), used.shape[1]
        firsts = np.arange(0, width, size or width)
        stops = firsts + (size or counts)
        known = np.where(firsts < counts, 0.0, np.nan)
        windows = Windows(np.broadcast_to(np.arange(width) // (size or width), used.shape), known)
        times = np.take_along_axis(self.times, np.minimum(stops, counts) - 1, axis=1)
        complete = (stops <= counts) & (windows.add(np.where(used & ~self.complete, 1.0, 0.0)) == 0)
        return Periods(windows, times, complete, windows.add(np.nan_to_num(self.observed)) + known)

    @classmethod
    def of_calendar(cls, observed: Observed, lead: Ints, steps: int, by: Any) -> Periods:
        """The periods of a pandas frequency. Steps begin `lead` after each series' end."""
        integer("the steps of a total", steps, 1, MOST_SUMMED)
        calendar, period = observed.calendar, CalendarPeriod.checked(by, observed.calendar)
        series, firsts = np.arange(calendar.size), calendar.lengths + lead
        wider = np.full(calendar.size, steps + 1)
        labels = period.labels(calendar, ranges(firsts, wider), series.repeat(wider))
        labels = labels.reshape(calendar.size, steps + 1)
        of_step = np.cumsum(np.diff(labels[:, :-1], prepend=labels[:, :1]) != 0, axis=1)
        last = of_step[:, -1]
        times = np.zeros((calendar.size, last.max() + 1), np.int64)
        np.put_along_axis(times, of_step, labels[:, :-1], axis=1)
        known = np.where(np.arange(times.shape[1]) <= last[:, None], 0.0, np.nan)
        complete = known == 0
        known[:, 0], complete[:, 0] = _begun(observed, firsts, period, labels[:, 0])
        complete[series, last] &= labels[:, -1] != labels[:, -2]
        return cls(Windows(of_step, known), times, complete, known)

    def columns(self, marked: bool) -> dict[str, Any]:
        """For a table. The horizon as a whole, and its running sum, need no marks."""
        if not marked and self.complete.all() and not self.observed.any():
            return {}
        return {"observed": self.observed.ravel(), "complete": self.complete.ravel()}

    def notes(self, axis: Axis, row: int = 0) -> list[str]:
        short = self.times[row, ~self.complete[row] & ~np.isnan(self.observed[row])][:2]
        return [
            f"The sum for {axis.show(time)} is of part of its period: the rest lies beyond the "
            "horizon, or is missing."
            for time in short.tolist()
        ]

    def _check_not_running(self) -> None:
        if self.windows.running:
            raise InputError("running sums cannot be added up again: start from the forecast")


class CalendarPeriod(NamedTuple):
    """A month, a week or the like, bounded and labelled as by pandas' ``resample``."""

    #: Months, days or microseconds; how many a period has; and one with which a period begins.
    scale: int
    length: int
    start: int
    #: Whether a period is labelled by its last day.
    by_end: bool

    @classmethod
    def checked(cls, by: Any, calendar: Calendar) -> CalendarPeriod:
        if not all(axis.dated for axis in calendar.axes):
            raise InputError(
                f"by={shown(by)} needs dates, and the data have none: give a number of steps"
            )
        try:
            grid, _, name = parse_frequency(by)
        except InputError:
            grid = None
        if grid is None or grid.slots > 1 or (grid.scale == g.DAYS and grid.days != g.EVERY_DAY):
            raise InputError(
                'by must be a number of steps, or a pandas frequency such as "D", "W", "MS", "QS" '
                f'or "YS", not {shown(by):.60}'
            )
        steps = np.broadcast_to(g.duration(calendar.grid), calendar.size)[calendar.lengths > 0]
        if len(steps) and g.duration(grid) < 0.9 * steps.max():
            raise InputError(f"by={shown(by)} is shorter than the data's step: give a longer one")
        length, last = int(grid.stride), int(grid.last)
        if grid.scale == g.MONTHS:
            by_end = grid.days in (g.LAST_DAY, g.LAST_WEEKDAY)
            ending = by_end or ("-" in name and "S-" not in name.upper())  # as "Y-JUN" does
            return cls(g.MONTHS, length, last + ending, by_end)
        weekly = grid.scale == g.DAYS and "W" in name.upper()
        # Day 0 is a Thursday, and pandas names a week by its last day, Sunday unless it is told.
        start = ((last if "-" in name else 6) - 2) * weekly
        return cls(int(grid.scale), length, start, weekly)

    def labels(self, calendar: Calendar, positions: Ints, series: Any = 0) -> Ints:
        """The time that labels the period of each position."""
        wall = calendar.local_times(positions, series)
        if self.scale == g.ELAPSED and self.length <= HOUR:  # the clock may show an hour twice
            return calendar.times(positions, series) - wall % self.length
        if self.scale == g.ELAPSED:
            labels = wall - wall % self.length
        else:
            ticks = g.month_of(wall // DAY) if self.scale == g.MONTHS else wall // DAY
            edges = ticks - (ticks - self.start) % self.length + self.length * self.by_end
            labels = ((g.first_day(edges) if self.scale == g.MONTHS else edges) - self.by_end) * DAY
        axis_of = np.broadcast_to(calendar.axis_of[series], len(labels))
        for k, axis in enumerate(calendar.axes):
            if axis.tz is not None:
                labels[axis_of == k] = axis.instants(labels[axis_of == k])
        return labels

    def most_steps(self, calendar: Calendar) -> Any:
        """No period has more steps of each series than this."""
        unit = {g.MONTHS: 31 * DAY, g.DAYS: DAY + HOUR}.get(self.scale, 1)
        steps = unit * self.length / np.maximum(g.duration(calendar.grid), 1) + 2
        return np.where(calendar.grid.fit == g.IRREGULAR, np.inf, steps)


def _begun(
    observed: Observed, firsts: Ints, period: CalendarPeriod, labels: Ints
) -> tuple[Floats, Bools]:
    """The sum of the values before `firsts` in the periods with these labels; and if none lacks."""
    calendar, (values, offsets, _) = observed.calendar, observed.batch
    counts = np.minimum(period.most_steps(calendar), firsts + 1).astype(np.int64)
    positions, series = ranges(firsts - counts, counts), np.arange(calendar.size).repeat(counts)
    inside = period.labels(calendar, positions, series) == labels[series]
    positions, series = positions[inside], series[inside]
    given = (positions >= 0) & (positions < calendar.lengths[series])
    found = np.full(len(series), np.nan)
    found[given] = values[(offsets[series] + positions)[given]]
    lacking = np.bincount(series[np.isnan(found)], minlength=calendar.size)
    return np.bincount(series, np.nan_to_num(found), calendar.size).astype(float), lacking == 0


def is_count(by: Any) -> bool:
    """Whether `by` asks for the whole horizon or for blocks of steps, and not for dates."""
    return by is None or isinstance(by, int | float | np.number)


def _block_size(by: Any) -> int | None:
    return None if by is None else integer("by", by, 1, 10**9)


def past_totals(sample: Observed, by: Any, steps: int) -> tuple[Ints, Floats]:
    """The times and sums of one series' whole periods before its forecast; NaN with a gap."""
    calendar, values, n = sample.calendar, sample.values, sample.length
    if is_count(by):
        size = _block_size(by) or steps
        firsts = np.arange(n % size, n, size)
        sums = values[n % size :].reshape(-1, size).sum(axis=1)
        return calendar.times(firsts + size - 1), sums
    labels = CalendarPeriod.checked(by, calendar).labels(calendar, np.arange(-1, n + 1))
    edges = np.flatnonzero(np.diff(labels))
    return labels[edges[:-1] + 1], np.add.reduceat(np.append(values, 0), edges)[:-1]
