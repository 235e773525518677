"""The rows of many series in one buffer, with the per-series sums that step inference needs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lagwise._batch.batch import offsets_of, ranges
from lagwise._calendar.axis import DAY, Axis
from lagwise._types import Bools, Floats, Ints


class Timeline:
    """Series ``i`` has the rows ``offsets[i]:offsets[i + 1]`` of `times` and of each column.

    A move is the change from one row of a series to its next. What concerns moves needs rising
    times, and at least two rows in every series.
    """

    def __init__(
        self,
        axis: Axis,
        times: Ints,
        offsets: Ints,
        columns: Sequence[Floats] = (),
        order: Ints | None = None,
    ) -> None:
        """With an `order`, rows are gathered only as they are needed, which saves a copy."""
        self.axis, self.offsets, self._given, self._order = axis, offsets, (times, columns), order
        if order is None:
            self.times, self.columns = times, columns
        self.size = len(offsets) - 1
        self.starts = offsets[:-1]
        self.ends = offsets[1:] - 1
        self.counts = offsets[1:] - self.starts

    @classmethod
    def single(cls, axis: Axis, times: Ints, *columns: Floats) -> Timeline:
        return cls(axis, times, np.array([0, len(times)]), columns)

    def __getitem__(self, series: Any) -> Timeline:
        rows, (times, columns) = ranges(self.starts[series], self.counts[series]), self._given
        rows = rows if self._order is None else self._order[rows].astype(np.int64)
        offsets = offsets_of(self.counts[series])
        return Timeline(self.axis, times[rows], offsets, [column[rows] for column in columns])

    @cached_property
    def times(self) -> Ints:
        return self._given[0][self._order]

    @cached_property
    def columns(self) -> Sequence[Floats]:
        return [column[self._order] for column in self._given[1]]

    @cached_property
    def wall(self) -> Ints:
        return self.axis.wall(self.times)

    @cached_property
    def day(self) -> Ints:
        return self.wall // DAY

    @cached_property
    def clock(self) -> Ints:
        return self.wall - self.day * DAY

    @cached_property
    def elapsed(self) -> Ints:
        return self.moves(self.times)

    @cached_property
    def pace(self) -> Ints:
        """Each series' mean move."""
        return self.span(self.times) // (self.counts - 1)

    def spread(self, x: Any) -> Any:
        """One value a series as one a row, or as something that broadcasts to that."""
        return x if self.size == 1 else np.repeat(x, self.counts)

    def span(self, x: Ints) -> Ints:
        return x[self.ends] - x[self.starts]

    def moves(self, x: Ints) -> Ints:
        moves = x[1:] - x[:-1]
        return moves if self.size == 1 else np.delete(moves, self.ends[:-1])

    # These reduce either one value a row or one a move to one a series.

    def least(self, x: Ints) -> Ints:
        return self._reduce(np.minimum, x)

    def most(self, x: Ints) -> Ints:
        return self._reduce(np.maximum, x)

    def count(self, x: Bools) -> Ints:
        return self._reduce(np.add, x)

    def constant(self, x: Ints) -> Bools:
        return np.equal(self.least(x), self.most(x))

    def divisor(self, moves: Ints) -> Ints:
        """The greatest common divisor, and at least 1."""
        least = self.least(moves)
        if np.count_nonzero((least != 1) & (least != self.most(moves))):
            least = self._reduce(np.gcd, moves)
        return np.maximum(least, 1)

    def share(self, moves: Ints, step: Ints | int = 1) -> Any:
        """The share of moves that are exactly `step`."""
        each = step if isinstance(step, int) else np.repeat(step, self.counts - 1)
        return self.count(moves == each) / (self.counts - 1)

    def _reduce(self, ufunc: np.ufunc, x: Any) -> Ints:
        return ufunc.reduceat(x, self.starts - np.arange(self.size) * (len(x) < len(self.times)))
