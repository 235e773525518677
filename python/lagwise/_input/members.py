"""The series of a panel by position: their values, calendars and failures, all in arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import Batch, distinct_columns, offsets_of, ranges
from lagwise._calendar import grid as g
from lagwise._calendar import stored
from lagwise._calendar.axis import Axis
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.grid import Grid
from lagwise._calendar.placing import ABSENT
from lagwise._input.series import Observed
from lagwise._types import Floats, Ints

UNLABELLED = Axis("position")
#: Rows worked on at a time, so that temporary arrays stay in the processor's cache.
CHUNK = 1 << 16


class Members(NamedTuple):
    """Many series, each on its own grid."""

    batch: Batch
    #: The kinds of label that occur, and which each series has.
    axes: tuple[Axis, ...]
    axis_of: Ints
    #: The fields of `Grid` by series.
    grids: Ints
    #: Each value's time; empty if the grids alone give them all.
    stamps: Ints
    #: What placing counted, by series.
    tally: Ints
    failures: dict[int, str]

    @classmethod
    def unlabelled(cls, batch: Batch) -> Members:
        grids = np.stack(np.broadcast_arrays(*Grid(g.COUNT, 1, batch.lengths - 1)))
        zeros = np.zeros((4, batch.size), dtype=np.int64)
        return cls(batch, (UNLABELLED,), zeros[0], grids, zeros[0, :0], zeros, {})

    @classmethod
    def of(cls, series: Sequence[Observed]) -> Members:
        """Series that were checked one by one. Labels that are not times become positions."""
        members = cls.unlabelled(Batch.of([one.values for one in series]))
        axes: list[Axis] = []
        fields: list[int] = []
        axis_of, labelled, listed = [0] * len(series), [], []
        for i, one in enumerate(series):
            axis, calendar = UNLABELLED, one.calendar
            if calendar is not None and calendar.axis.kind != "other":
                axis, n = calendar.axis, calendar.length
                labelled.append(i)
                fields += calendar.grid + one.tally
                if calendar.stamps:
                    listed.append((i, calendar.times(n - len(one.values), n)))
            if len(one.values):
                if axis not in axes:
                    axes.append(axis)
                axis_of[i] = axes.index(axis)
        if labelled:
            table = np.array(fields).reshape(len(labelled), -1).T
            members.grids[:, labelled], members.tally[:, labelled] = table[:-4], table[-4:]
        members = members._replace(axes=tuple(axes) or members.axes, axis_of=np.array(axis_of))
        stamps = members.all_times() if listed else members.stamps
        for i, times in listed:
            stamps[members.batch.offsets[i] : members.batch.offsets[i + 1]] = times
        return members._replace(stamps=stamps)

    @classmethod
    def joined(cls, parts: Sequence[Members]) -> Members:
        """A copy of the series of all `parts`."""
        batch = Batch(
            np.concatenate([part.batch.values for part in parts]),
            offsets_of(np.concatenate([part.batch.lengths for part in parts])),
            np.concatenate([part.batch.regressors for part in parts]),
        )
        axes: list[Axis] = []
        for part in parts:
            axes += [axis for axis in part.axes if axis not in axes]
        stamped = any(len(part.stamps) for part in parts)
        firsts = offsets_of([part.batch.size for part in parts]).tolist()
        return cls(
            batch,
            tuple(axes),
            np.concatenate([np.array([*map(axes.index, p.axes)])[p.axis_of] for p in parts]),
            np.hstack([part.grids for part in parts]),
            np.concatenate([part.all_times() if stamped else part.stamps for part in parts]),
            np.hstack([part.tally for part in parts]),
            {
                firsts[k] + i: why
                for k, part in enumerate(parts)
                for i, why in part.failures.items()
            },
        )

    def take(self, series: Ints, lengths: Ints | None = None) -> Members:
        """The chosen series; whole, or with `lengths` of 0 for those to leave empty."""
        batch, stamps = self.batch.take(series, stop=lengths), self.stamps
        if len(stamps):
            stamps = stamps[ranges(self.batch.offsets[series], batch.lengths)]
        failed = np.flatnonzero(np.isin(series, list(self.failures))).tolist()
        failures = {i: self.failures[series[i]] for i in failed}
        grids, tally = self.grids[:, series], self.tally[:, series]
        return Members(batch, self.axes, self.axis_of[series], grids, stamps, tally, failures)

    def failing(self, failures: dict[int, str]) -> Members:
        """With these series failed and emptied. A reason given here replaces an earlier one."""
        if not failures:
            return self
        lengths = self.batch.lengths
        lengths[list(failures)] = 0
        emptied = self.take(np.arange(self.batch.size), lengths)
        return emptied._replace(failures=dict(sorted((self.failures | failures).items())))

    def replacing(self, series: Ints, others: Members) -> Members:
        """With `others` at the positions `series`, which may run on past the end."""
        size = self.batch.size
        chosen = np.arange(max(size, series.max(initial=-1) + 1))
        chosen[series] = size + np.arange(len(series))
        return Members.joined([self, others]).take(chosen)

    def continued(self, series: Ints, new: Members) -> Members:
        """With the rows of `new` after those of `series`. Where `new` failed, it only says why."""
        size, pool = self.batch.size, Members.joined([self, new])
        pairs = np.repeat(np.arange(size)[:, None], 2, axis=1)
        grown = np.flatnonzero(new.batch.lengths)
        pairs[series[grown], 1] = size + grown
        lengths = pool.batch.lengths[pairs]
        lengths[pairs[:, 0] == pairs[:, 1], 1] = 0
        halves = pool.take(pairs.ravel(), lengths.ravel())
        tally = self.tally.copy()
        tally[:, series[grown]] += new.tally[:, grown]
        return self._replace(
            batch=halves.batch._replace(offsets=halves.batch.offsets[::2].copy()),
            grids=pool.grids[:, pairs[:, 1]],
            stamps=halves.stamps,
            tally=tally,
            failures=self.failures | {int(series[i]): why for i, why in new.failures.items()},
        )

    def with_zeros(self, counts: Ints) -> Members:
        """With so many absent rows after each series, which are 0."""
        series = np.flatnonzero(counts)
        counts, grid, zeros = counts[series], self.grid(series), np.zeros(counts.sum())
        new = Members.unlabelled(Batch(zeros, offsets_of(counts), np.empty((len(zeros), 0))))
        grids = np.stack(grid._replace(last=grid.last + counts * grid.stride))
        tally = np.outer(np.arange(4) == ABSENT, counts)
        new = new._replace(axes=self.axes, axis_of=self.axis_of[series], grids=grids, tally=tally)
        return self.continued(series, new)

    def skipping(self, counts: Ints) -> Members:
        """With so many absent rows after each series, which only move its future on."""
        grid, tally = Grid(*self.grids.copy()), self.tally.copy()
        grid.last[:] += counts * grid.stride
        grid.fit[(counts > 0) & (grid.fit == g.EXACT)] = g.SKIPPING
        tally[ABSENT] += counts
        return self._replace(grids=np.stack(grid), stamps=self.all_times(), tally=tally)

    def grid(self, series: Any) -> Grid:
        return Grid(*self.grids[:, series])

    def calendar(self, i: int) -> Calendar | None:
        axis, grid = self.axes[self.axis_of[i]], Grid(*self.grids[:, i].tolist())
        if axis == UNLABELLED:
            return None
        start, stop = self.batch.offsets[i : i + 2].tolist()
        stamps = () if grid.fit == g.EXACT else (self.stamps[start:stop],)
        return Calendar(axis, grid, stop - start, stamps)

    def by_axis(self, series: Ints) -> Iterator[tuple[Axis, Any]]:
        """Each axis among `series`, with a selector of those that have it."""
        if len(self.axes) == 1:
            yield self.axes[0], slice(None)
            return
        for k in np.unique(self.axis_of[series]).tolist():
            yield self.axes[k], self.axis_of[series] == k

    def times(self, series: Ints, positions: Ints) -> Ints:
        """The time of one position of each of `series`. Past its end is its future."""
        times = np.empty(len(series), dtype=np.int64)
        steps = positions + 1 - self.batch.lengths[series]
        grids = Grid(*self.grids).shared()
        for start in range(0, len(series), CHUNK):
            chunk = slice(start, start + CHUNK)
            for axis, these in self.by_axis(series[chunk]):
                grid = grids.take(series[chunk][these])
                times[chunk][these] = grid.times(axis, steps[chunk][these])
        if len(self.stamps):
            past = (steps <= 0) & (positions >= 0)
            times[past] = self.stamps[self.batch.offsets[series[past]] + positions[past]]
        return times

    def all_times(self) -> Ints:
        if len(self.stamps):
            return self.stamps
        batch = self.batch
        return self.times(np.arange(batch.size).repeat(batch.lengths), batch.positions)

    def periods(self) -> Floats:
        examples, kind_of = kinds_of_step(self.grids)
        periods = np.full((len(examples), 2), np.nan)
        for k, fields in enumerate(self.grids[:, examples].T.tolist()):
            if (found := g.seasonal_periods(Grid(*fields))) is not None:
                periods[k] = (*found, 0, 0)[:2]
        periods = periods.take(kind_of, axis=0)
        if len(self.stamps):
            used, offsets = np.flatnonzero(self.batch.lengths), self.batch.offsets
            span = self.stamps[offsets[used + 1] - 1] - self.stamps[offsets[used]]
            year = g.trading_year(self.grid(used), self.batch.lengths[used], span)
            periods[used[year > 0], 1] = year[year > 0]
        return periods

    def to_json(self) -> dict[str, Any]:
        arrays = ("axis_of", "grids", "stamps", "tally")
        return {name: stored.pack(getattr(self, name)) for name in arrays} | {
            "axes": [stored.axis_to_json(axis) for axis in self.axes],
            "failures": {str(i): why for i, why in self.failures.items()},
        }

    @classmethod
    def from_json(cls, saved: Any, batch: Batch) -> Members:
        size = batch.size
        axes = tuple(map(stored.axis_from_json, saved["axes"]))
        axis_of = stored.unpack(saved["axis_of"], size)
        stored.require((axis_of >= 0) & (axis_of < len(axes)), "labels")
        grids = stored.unpack(saved["grids"], len(Grid._fields) * size).reshape(-1, size)
        stamped = Grid(*grids).fit[batch.lengths > 0].any()
        stamps = stored.unpack(saved["stamps"], len(batch.values)) if stamped else axis_of[:0]
        tally = stored.unpack(saved["tally"], 4 * size).reshape(4, size)
        failures = {int(i): str(why) for i, why in saved["failures"].items()}
        stored.require([0 <= i < size for i in failures], "failures")
        members = cls(batch, axes, axis_of, grids, stamps, tally, failures)
        used = np.flatnonzero(batch.lengths)
        for axis, these in members.by_axis(used):
            stored.check_grid(axis, members.grid(used[these]))
        return members


def kinds_of_step(grids: Ints) -> tuple[Ints, Ints]:
    """One series for each distinct kind of step, and which kind every series has."""
    grid = Grid(*grids)
    kinds = np.stack([*grid._replace(last=grid.scale, clock=grid.clock * (grid.slots > 1))])
    return distinct_columns(kinds)
