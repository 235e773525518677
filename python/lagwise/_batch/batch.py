"""Ragged batches: many series in one buffer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lagwise._types import Bools, Floats, Ints


class Batch(NamedTuple):
    """Series ``i`` is ``values[offsets[i]:offsets[i + 1]]``; NaN is a missing value.

    `regressors` has one row per value, and no columns when there are none.
    """

    values: Floats
    offsets: Ints
    regressors: Floats

    @classmethod
    def single(cls, values: Floats, regressors: Floats | None = None) -> Batch:
        """A batch of one."""
        if regressors is None:
            regressors = np.empty((len(values), 0))
        return cls(values, np.array([0, len(values)]), regressors)

    @classmethod
    def of(cls, series: Sequence[Floats]) -> Batch:
        """A batch of the given series, without regressors."""
        values = np.concatenate(series)
        return cls(values, offsets_of([len(y) for y in series]), np.empty((len(values), 0)))

    @classmethod
    def joined(cls, parts: Sequence[Batch]) -> Batch:
        """A copy of the rows of all `parts`, as one series."""
        values, _, regressors = zip(*parts, strict=True)
        return cls.single(np.concatenate(values), np.concatenate(regressors))

    @classmethod
    def of_matrix(cls, matrix: Floats) -> Batch:
        """A copy of the matrix, with one series a row."""
        offsets = np.arange(len(matrix) + 1) * matrix.shape[1]
        return cls(matrix.flatten(), offsets, np.empty((matrix.size, 0)))

    @property
    def size(self) -> int:
        """The number of series."""
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def positions(self) -> Ints:
        """Each value's position in its own series."""
        return ranges(np.zeros(self.size, dtype=np.int64), self.lengths)

    @property
    def seen(self) -> Ints:
        """The number of observed values in each series."""
        return self.tally(self.values == self.values)

    def tally(self, marked: Bools) -> Ints:
        """The number of marked values in each series."""
        return np.diff(np.searchsorted(np.flatnonzero(marked), self.offsets))

    def observed_from_end(self, back: Ints | int) -> Ints:
        """The position of each series' `back`-th last observed value; 0 if it has fewer."""
        observed = np.flatnonzero(self.values == self.values)
        ends = np.searchsorted(observed, self.offsets)
        place = ends[1:] - back
        found = observed[np.maximum(place, 0)] - self.offsets[:-1]
        return np.where(place >= ends[:-1], found, 0)

    def since(self, starts: Ints) -> Batch:
        """Each series from its own position on."""
        return self.take(np.arange(self.size), starts) if starts.any() else self

    def differenced(self, lags: Ints) -> Batch:
        """Each series at its own lag, or as it is for lag 0. The values lost become NaN."""
        if not lags.any():
            return self
        lag = lags.repeat(self.lengths)
        earlier = self.values[np.maximum(np.arange(len(lag)) - lag, 0)]
        values = np.where(self.positions < lag, np.nan, self.values - earlier)
        return self._replace(values=np.where(lag > 0, values, self.values))

    def padded(self, extra: Ints) -> Batch:
        """With so many missing values after each series."""
        if not extra.any():
            return self
        offsets = offsets_of(self.lengths + extra)
        rows = ranges(offsets[:-1], self.lengths)
        values = np.full(offsets[-1], np.nan)
        regressors = np.full((offsets[-1], self.regressors.shape[1]), np.nan)
        values[rows], regressors[rows] = self.values, self.regressors
        return Batch(values, offsets, regressors)

    def series(self, i: int) -> Floats:
        return self.values[self.offsets[i] : self.offsets[i + 1]]

    def take(self, series: Ints, start: Ints | int = 0, stop: Ints | None = None) -> Batch:
        """The chosen series, each cut to ``[start:stop]``. A series may be chosen twice."""
        firsts = self.offsets[series]
        lengths = (self.offsets[1:][series] - firsts if stop is None else stop) - start
        rows = ranges(firsts + start, lengths)
        return Batch(self.values[rows], offsets_of(lengths), self.regressors.take(rows, axis=0))


def offsets_of(lengths: Sequence[int] | Ints) -> Ints:
    """The offsets of series with these lengths."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """``arange(start, start + length)`` for each pair, joined."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def distinct_columns(table: Ints) -> tuple[Ints, Ints]:
    """One example of each distinct column, and which of them every column equals.

    ``np.unique(axis=1)`` sorts records, which takes many times as long.
    """
    order = np.lexsort(table)
    differs = np.ones(len(order), dtype=bool)
    differs[1:] = np.diff(table[:, order]).any(axis=0)
    which = np.empty_like(order)
    which[order] = differs.cumsum() - 1
    return order[differs], which
