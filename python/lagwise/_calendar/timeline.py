"""The times of many series in one buffer, with the per-series sums that step inference needs."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._calendar.axis import DAY, Axis
from lagwise._types import Bools, Ints


class Timeline:
    """Series ``i`` has the rising times ``times[offsets[i]:offsets[i + 1]]``.

    A move is the change from one row of a series to its next. What concerns moves needs at
    least two rows in every series.
    """

    def __init__(self, axis: Axis, times: Ints, offsets: Ints) -> None:
        self.axis, self.times, self.offsets = axis, times, offsets
        self.size = len(offsets) - 1
        self.starts = offsets[:-1]
        self.ends = offsets[1:] - 1
        self.counts = offsets[1:] - self.starts
        self._move_starts = self.starts - np.arange(self.size) if self.size > 1 else self.starts

    def take(self, chosen: Bools) -> Timeline:
        times = self.times[np.repeat(chosen, self.counts)]
        return Timeline(self.axis, times, offsets_of(self.counts[chosen]))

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
        return moves if self.size == 1 else moves[self._within_series]

    @cached_property
    def _within_series(self) -> Bools:
        within = np.ones(len(self.times) - 1, dtype=bool)
        within[self.ends[:-1]] = False
        return within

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
        if self.size > 1 and not isinstance(step, int):
            step = np.repeat(step, self.counts - 1)
        return self.count(moves == step) / (self.counts - 1)

    def _reduce(self, ufunc: np.ufunc, x: Any) -> Ints:
        return ufunc.reduceat(x, self.starts if len(x) == len(self.times) else self._move_starts)
