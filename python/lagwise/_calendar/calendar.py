"""The calendars of one or many series: the time of every position, past or future."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import distinct_columns, offsets_of, ranges
from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, UNLABELLED, Axis
from lagwise._calendar.closures import grid_steps, may_close, open_steps
from lagwise._calendar.frequency import labels_on_grid
from lagwise._calendar.grid import Grid
from lagwise._calendar.holiday_dates import Holidays
from lagwise._types import Bools, Floats, Ints

#: The rows of `Calendar.tally`: whether a series was sorted, and counts of its rows.
SORTED, DUPLICATES, ABSENT, RESTATED = range(4)


class Calendar(NamedTuple):
    """Series ``i`` has ``lengths[i]`` positions, labelled as ``axes[axis_of[i]]`` says.

    A calendar of one series has one axis, and a grid of plain integers.
    """

    axes: tuple[Axis, ...]
    axis_of: Ints
    grid: Grid
    lengths: Ints
    #: Every position's time, unless the grids give them all.
    stamps: Any
    tally: Ints

    @classmethod
    def of(cls, axis: Axis, grid: Grid, lengths: Ints, stamps: Any = None) -> Calendar:
        zeros = np.zeros((5, len(lengths)), dtype=np.int64)
        return cls((axis,), zeros[0], grid.shared(), lengths, stamps, zeros[1:])

    @classmethod
    def unlabelled(cls, lengths: Ints) -> Calendar:
        return cls.of(UNLABELLED, Grid(g.COUNT, 1, lengths - 1), lengths)

    @classmethod
    def listing(cls, axis: Axis, labels: Any) -> Calendar:
        """One series whose labels are not times. Its future is labelled by position."""
        grid, n = Grid(g.COUNT, 1, len(labels) - 1, fit=g.SKIPPING, gaps=g.SKIP), len(labels)
        return cls.of(axis._replace(kind="other"), grid, np.array([n]), labels.astype(object))

    @classmethod
    def concatenated(cls, parts: Sequence[Calendar]) -> Calendar:
        """The series of all `parts`."""
        axes: list[Axis] = []
        for part in parts:
            axes += [axis for axis in part.axes if axis not in axes]
        stamped = any(part.stamps is not None for part in parts)
        return cls(
            tuple(axes),
            np.concatenate([np.array([*map(axes.index, p.axes)])[p.axis_of] for p in parts]),
            Grid(*np.hstack([part.grid.table(part.size) for part in parts])).shared(),
            np.concatenate([part.lengths for part in parts]),
            np.concatenate([part.all_times() for part in parts]) if stamped else None,
            np.hstack([part.tally for part in parts]),
        )

    @property
    def size(self) -> int:
        """The number of series."""
        return len(self.lengths)

    @property
    def rows(self) -> Ints:
        """How many positions of each series were given as rows."""
        rows: Ints = self.lengths - self.tally[ABSENT] * (self.grid.gaps != g.SKIP)
        return rows

    @property
    def holidays(self) -> Holidays | None:
        """Those that were given. All series with dates share them."""
        return next((axis.holidays for axis in self.axes if axis.dated), None)

    def observing(self, holidays: Holidays | None) -> Calendar:
        """With these holidays for the series that have dates."""
        axes = [axis._replace(holidays=holidays) if axis.dated else axis for axis in self.axes]
        distinct = [axis for k, axis in enumerate(axes) if axis not in axes[:k]]
        axis_of = np.array([*map(distinct.index, axes)])[self.axis_of]
        return self._replace(axes=tuple(distinct), axis_of=axis_of)

    @property
    def ends(self) -> Ints:
        """The time of each series' last position."""
        return self.times(self.lengths - 1, np.arange(self.size))

    def times(self, positions: Ints, series: Any = 0) -> Ints:
        """The times of `positions` in `series`, pair by pair. Past a series' end is its future."""
        steps = positions + 1 - self.lengths[series]
        times = self._by_axis(Grid.times, grid_steps(self, steps, series), series)
        if self.stamps is None or not len(self.stamps):
            return times
        known = self.stamps.take(offsets_of(self.lengths)[series] + positions, mode="clip")
        return np.where((steps <= 0) & (positions >= 0), known, times)

    def local_times(self, positions: Ints, series: Any = 0) -> Ints:
        """As `times`, on each series' own wall clock."""
        return self._by_axis(lambda _, axis, x: axis.wall(x), self.times(positions, series), series)

    def local_days(self, positions: Ints, series: Any = 0) -> Ints:
        """As `local_times`, in days since 1970. A weekly period has its first day."""
        times = self.local_times(positions, series)
        return self._by_axis(lambda _, axis, x: x // DAY - axis.days_late, times, series)

    def all_times(self) -> Any:
        if self.stamps is not None:
            return self.stamps
        series = np.arange(self.size).repeat(self.lengths)
        return self.times(ranges(0 * self.lengths, self.lengths), series)

    def positions(self, times: Ints, series: Any = 0) -> Ints:
        """The positions nearest to `times`. Among many series, only future ones are sure."""
        steps = open_steps(self, self._by_axis(Grid.steps, times, series), series)
        positions: Ints = self.lengths[series] - 1 + steps
        if self.stamps is None or self.size > 1 or not len(self.stamps):
            return positions
        past = (times >= self.stamps[0]) & (times <= self.stamps[-1])
        return np.where(past, np.searchsorted(self.stamps, times), positions)

    def show(self, position: int, series: int = 0) -> str:
        """The label of one position, for a message."""
        time = self.times(np.array([position]), np.array([series]))[0]
        return self.axes[self.axis_of.item(series)].show(time)

    def _by_axis(self, convert: Callable[[Grid, Axis, Ints], Ints], x: Ints, series: Any) -> Ints:
        if len(self.axes) == 1:
            return convert(self.grid.take(series), self.axis, x)
        result = np.empty_like(x)
        for k, axis in enumerate(self.axes):
            these = self.axis_of[series] == k
            result[these] = convert(self.grid.take(series[these]), axis, x[these])
        return result

    def steps(self) -> tuple[list[Grid], Ints]:
        """A grid for each distinct step, and which of them every series has."""
        table = self.grid.table(self.size)
        kinds = self.grid._replace(last=0, clock=self.grid.clock * (self.grid.slots > 1))
        examples, which = distinct_columns(kinds.table(self.size))
        return [Grid(*fields) for fields in table[:, examples].T.tolist()], which

    def all_periods(self) -> Floats:
        """Two seasonal periods a series, padded with 0; NaN where its labels imply none."""
        grids, which = self.steps()
        found = map(g.seasonal_periods, grids)
        pairs = [(np.nan, np.nan) if x is None else (*x, 0, 0)[:2] for x in found]
        periods = np.array(pairs, dtype=np.float64)[which]
        if self.stamps is not None and any(axis.dated for axis in self.axes):
            used = np.flatnonzero(self.lengths)
            span = self.times(self.lengths[used] - 1, used) - self.times(0 * used, used)
            year = g.trading_year(self.grid.take(used), self.lengths[used], span)
            periods[used[year > 0], 1] = year[year > 0]
        return periods

    def take(self, series: Ints, lengths: Ints | None = None) -> Calendar:
        """The chosen series; whole, or with `lengths` of 0 for those to leave empty."""
        lengths = self.lengths[series] if lengths is None else lengths
        grid, stamps = self.grid.take(series).shared(), None
        if self.stamps is not None and np.any(grid.fit):
            stamps = self.stamps[ranges(offsets_of(self.lengths)[series], lengths)]
        used = np.unique(self.axis_of[series[lengths > 0]]).tolist() or [0]
        axis_of = np.searchsorted(used, self.axis_of[series]) * (lengths > 0)
        axes = tuple(self.axes[k] for k in used)
        return Calendar(axes, axis_of, grid, lengths, stamps, self.tally[:, series])

    def following(self, counts: Ints) -> Calendar:
        """The calendar of the next `counts` positions of each series."""
        steps = grid_steps(self, counts, np.arange(self.size))
        grid, stamps = self.grid._replace(last=self.grid.last + steps * self.grid.stride), None
        if closed := steps is not counts and (steps > counts).any():
            grid = grid._replace(fit=np.where(steps > counts, g.SKIPPING, grid.fit))
        if closed or self.stamps is not None:
            stamps = self.times(ranges(self.lengths, counts), np.arange(self.size).repeat(counts))
        return Calendar(self.axes, self.axis_of, grid.shared(), counts, stamps, 0 * self.tally)

    def followed_by(self, new: Calendar, series: Ints) -> Calendar:
        """With the positions of `new` after those of `series`."""
        stamps = None
        if self.stamps is not None or new.stamps is not None:
            ends = self.lengths.cumsum()[series].repeat(new.lengths)
            stamps = np.insert(self.all_times(), ends, new.all_times())
        if self.size == 1:
            grid, lengths, tally = new.grid, self.lengths + new.lengths, self.tally + new.tally
        else:
            table = self.grid.table(self.size)
            table[:, series] = new.grid.table(new.size)
            grid, lengths, tally = Grid(*table).shared(), self.lengths.copy(), self.tally.copy()
            lengths[series] += new.lengths
            tally[:, series] += new.tally
        return Calendar(self.axes, self.axis_of, grid, lengths, stamps, tally)

    def same_steps(self, other: Calendar) -> Bools:
        """Which series have the same step and gap rule in `other`, which may have more series."""
        ours, theirs = (x.grid._replace(last=0, fit=0).table(x.size) for x in (self, other))
        return np.asarray((ours == theirs[:, : self.size]).all(axis=0))

    # The rest is for a calendar of one series.

    @property
    def axis(self) -> Axis:
        return self.axes[0]

    @property
    def step(self) -> str:
        """The step in words, such as "month" or "15 minutes"."""
        return g.step_in_words(self.grid)

    @property
    def periods(self) -> tuple[float, ...] | None:
        """The seasonal periods, the usual one first; None if the labels are not times."""
        periods = g.seasonal_periods(self.grid)
        if periods and self.stamps is not None:
            year = g.trading_year(self.grid, len(self.stamps), self.stamps[-1] - self.stamps[0])
            return (periods[0], int(year)) if year else periods
        return periods

    def labels(self, start: int, stop: int) -> Any:
        """The pandas index of these positions; plain numbers for a series without labels."""
        if self.axis == UNLABELLED:
            return np.arange(start, stop)
        last = self.lengths.item() - 1
        if (self.stamps is None or start > last) and not may_close(self):
            return labels_on_grid(self.axis, self.grid, range(start - last, stop - last))
        times = self.times(positions := np.arange(start, stop))
        if start < 0:  # count back from the first row, since later ones may skip steps
            times[:-start] = self.cut(0, 1).times(positions[:-start])
        return self.axis.labels(times)

    def cut(self, start: int, stop: int) -> Calendar:
        """Positions `start` to `stop`, of which there is at least one. They keep the step."""
        if self.axis == UNLABELLED:
            return unlabelled_series(stop - start)
        grid, stamps, steps = self.grid, self.stamps, stop - int(self.lengths[0])
        if stamps is not None:
            stamps = self.times(np.arange(start, stop))
            if self.axis.kind == "other":
                return Calendar.listing(self.axis, stamps)
            steps = int(grid.steps(self.axis, stamps[-1:])[0])
        free = grid.fit == g.IRREGULAR or g.drifts(grid)
        last = int(stamps[-1]) if free else grid.last + steps * grid.stride
        grid = grid._replace(last=last, stated=1)
        return Calendar.of(self.axis, grid, np.array([stop - start]), stamps)


@functools.lru_cache(maxsize=1024)
def unlabelled_series(length: int) -> Calendar:
    """The calendar of one array."""
    return Calendar.unlabelled(np.array([length]))
