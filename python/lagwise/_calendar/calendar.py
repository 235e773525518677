"""The calendar of one series: the label of every position, past or future."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.pieces import appended, joined
from lagwise._calendar import grid as g
from lagwise._calendar import stored
from lagwise._calendar.axis import Axis
from lagwise._calendar.frequency import with_frequency
from lagwise._calendar.grid import Grid
from lagwise._types import Ints


class Calendar(NamedTuple):
    """The labels of a series of `length` positions."""

    axis: Axis
    grid: Grid
    length: int
    #: Every position's time, in pieces, where the grid alone does not give it.
    stamps: tuple[Any, ...] = ()

    @classmethod
    def listing(cls, axis: Axis, labels: Any) -> Calendar:
        """A calendar of labels that are not times. Its future is labelled by position."""
        grid = Grid(g.COUNT, 1, len(labels) - 1, fit=g.SKIPPING, gaps=g.SKIP)
        return cls(axis._replace(kind="other"), grid, len(labels), (labels.astype(object),))

    @property
    def step(self) -> str:
        """The step in words, such as "month" or "15 minutes"."""
        return g.step_in_words(self.grid)

    @property
    def periods(self) -> tuple[float, ...] | None:
        """The seasonal periods, the usual one first; None if the labels are not times."""
        periods = g.seasonal_periods(self.grid)
        if periods and self.stamps:
            year = g.trading_year(self.grid, self.length, self.stamps[-1][-1] - self.stamps[0][0])
            return (periods[0], int(year)) if year else periods
        return periods

    @property
    def end(self) -> Ints:
        """The time of the last position, as an array of one."""
        return self.stamps[-1][-1:] if self.stamps else self.times(self.length - 1, self.length)

    def times(self, start: int, stop: int) -> Ints:
        """The times of these positions. Those past the end are the future."""
        n = self.length
        if not self.stamps or start >= n:
            return self.grid.times(self.axis, np.arange(start + 1 - n, stop + 1 - n))
        recent = self.stamps[-1]
        known = recent if start >= n - len(recent) else joined(self.stamps)
        past: Ints = known[start + len(known) - n :][: max(stop - start, 0)]
        return past if stop <= n else np.concatenate([past, self.times(n, stop)])

    def labels(self, start: int, stop: int) -> Any:
        """The pandas index of these positions."""
        index = self.axis.labels(self.times(start, stop))
        on_grid = not self.stamps or start >= self.length
        return with_frequency(index, self.axis, self.grid) if on_grid else index

    def cut(self, start: int, stop: int) -> Calendar:
        """The calendar of positions `start` to `stop`, of which there is at least one."""
        grid, steps = self.grid, stop - self.length
        stamps: tuple[Ints, ...] = (self.times(start, stop),) if self.stamps else ()
        if self.axis.kind == "other":
            return Calendar.listing(self.axis, stamps[0])
        if grid.fit == g.IRREGULAR:
            return Calendar(self.axis, grid._replace(last=int(stamps[0][-1])), stop - start, stamps)
        if stamps:
            steps = int(grid.steps(self.axis, stamps[0][-1:])[0])
        grid = grid._replace(last=grid.last + steps * grid.stride)
        return Calendar(self.axis, grid, stop - start, stamps)

    def continued(self, grid: Grid, count: int, stamps: Any) -> Calendar:
        """With `count` more positions, which end on `grid` and have `stamps` if it is inexact."""
        pieces = self.stamps
        if grid.fit != g.EXACT:
            pieces = appended(pieces or (self.times(0, self.length),), stamps)
        return Calendar(self.axis, grid, self.length + count, pieces)

    def to_json(self) -> dict[str, Any]:
        """A small plain dict for `from_json`."""
        saved = {"axis": stored.axis_to_json(self.axis), "grid": self.grid._asdict()}
        if not self.stamps:
            return saved
        stamps = joined(self.stamps)
        if self.axis.kind == "other":
            return saved | {"labels": [stored.plain(label) for label in stamps]}
        return saved | {"times": stored.pack(stamps)}

    @classmethod
    def from_json(cls, saved: Any, n: int) -> Calendar:
        """The calendar that `to_json` described, for a series of length `n`."""
        with stored.undamaged("calendar"):
            axis, grid = stored.axis_from_json(saved["axis"]), Grid(**saved["grid"])
            stored.require([type(field) is int for field in grid], "grid")
            stored.check_grid(axis, Grid(*np.array(grid, dtype=np.int64)[:, None]))
            if axis.kind == "other":
                labels = np.fromiter(map(stored.plain, saved["labels"]), dtype=object)
                stored.require(len(labels) == n, "number of labels")
                return cls.listing(axis, labels)
            stamps = () if grid.fit == g.EXACT else (stored.unpack(saved["times"], n),)
            calendar = cls(axis, grid, n, stamps)
            times = calendar.times(0, n + 1)
            stored.require(times[1:] > times[:-1], "order of times")
            axis.show(times[0]), axis.show(times[-1])
            return calendar
