"""Align the rows of many series with their grids: sort them, drop duplicates and open gaps."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._calendar import grid as g
from lagwise._calendar.axis import NO_TIME
from lagwise._calendar.calendar import ABSENT, DUPLICATES, SORTED, Calendar
from lagwise._calendar.frequency import Frequency
from lagwise._calendar.grid import Grid
from lagwise._calendar.inference import follow, impose, infer, whole_steps
from lagwise._calendar.timeline import Timeline
from lagwise._checks import plural
from lagwise._types import Bools, Floats, Ints

#: A series, and why it cannot be used.
Reason = tuple[int, str]


class Aligned(NamedTuple):
    """Series on their grids. One that failed has no positions."""

    calendar: Calendar
    #: Each position's row in the input, or -1 where absent. None if nothing moved.
    rows: Ints | None
    #: Reasons by series, each worded to follow the series' name.
    failures: dict[int, str]

    def fill(self, column: Floats, zero: bool = False) -> Floats:
        """An input column by position; NaN where absent, or with `zero` what the gap rule says."""
        if self.rows is None:
            return column
        zeros = np.broadcast_to(zero & (self.calendar.grid.gaps == g.ZERO), self.calendar.size)
        absent = np.where(zeros, 0, np.nan).repeat(self.calendar.lengths)
        return np.where(self.rows < 0, absent, column[self.rows])


def align(
    line: Timeline, gaps: int | None, freq: Frequency | None = None, after: Calendar | None = None
) -> Aligned:
    """Align rows given in any order: with the steps `after` a calendar, `freq`, or their own."""
    tally = np.zeros((4, line.size), dtype=np.int64)
    failures: dict[int, str] = {}
    line, rows = _distinct_rows(line, tally, failures)
    # A far longer grid than the data means a mistyped date, unless gaps are known to be many.
    limit = ceiling = 100 * line.counts + 10_000
    if after is not None:
        grid, points, moves = follow(line, after.grid)
        failures = dict(_misfits(line, grid, moves, after)) | failures
    elif freq is not None:
        grid, points, moves = impose(line, freq.grid, freq.cycle, gaps)
        failures = dict(_contradictions(line, grid, moves, freq.name)) | failures
    else:
        grid, points = infer(line, gaps)
    if gaps is None and after is None:
        limit = 10 * line.counts + np.where(grid.stated, 400, 10)
    tally[ABSENT] = np.maximum(points - line.counts, 0)
    lengths, stamps = line.counts, None
    if failures or np.count_nonzero(points - lengths) or np.count_nonzero(grid.fit):
        failures = dict(_too_sparse(line, grid, points, limit, ceiling)) | failures
        skips = (grid.gaps == g.SKIP) & (tally[ABSENT] > 0) & (grid.fit == g.EXACT)
        grid = grid._replace(fit=np.where(skips, g.SKIPPING, grid.fit))
        lengths = np.where(grid.gaps == g.SKIP, line.counts, points)
        lengths[list(failures)] = 0
        rows, stamps = _open_gaps(line, grid, lengths, rows)
    calendar = Calendar.of(line.axis, grid, lengths, stamps)._replace(tally=tally)
    return Aligned(calendar, rows, failures)


def time_order(series: Ints, times: Any) -> tuple[Ints, Bools]:
    """The order of rows by series and time, and which of them then repeat the time before."""
    order = np.lexsort((times, series))
    series, times = series[order], times[order]
    return order, np.append(False, (series[1:] == series[:-1]) & (times[1:] == times[:-1]))


def differs(one: Floats, other: Floats) -> Bools:
    """Where two rows of one time conflict. NaN equals NaN."""
    return ~np.isclose(one, other, 0, 0, equal_nan=True)


def first_of_each(offsets: Ints, flagged: Bools) -> Iterator[tuple[int, int]]:
    """(series, row) for the first flagged row of each series that has one."""
    if len(rows := np.flatnonzero(flagged)):
        series, first = np.unique(np.searchsorted(offsets, rows, "right") - 1, return_index=True)
        yield from zip(series.tolist(), rows[first].tolist(), strict=True)


def _distinct_rows(
    line: Timeline, tally: Ints, failures: dict[int, str]
) -> tuple[Timeline, Ints | None]:
    """The times in order without duplicates, and the rows that they came from."""
    times, undated = line.times, line.times == NO_TIME
    unordered = np.append(False, times[1:] <= times[:-1])
    unordered[line.starts] = False
    if not np.count_nonzero(unordered | undated):
        return Timeline(line.axis, times, line.offsets), None
    series = np.arange(line.size).repeat(line.counts)
    for i, row in first_of_each(line.offsets, undated):
        failures[i] = f"has no time at position {row - line.starts[i]}: drop or date that row"
    times = np.where(np.isin(series, list(failures)), 0, times)  # a failed series keeps one row
    rows, repeated = time_order(series, times)
    tally[SORTED, series[rows != np.arange(len(rows))]] = 1
    tally[DUPLICATES] = np.bincount(series[repeated], minlength=line.size)
    later, earlier = rows[repeated], rows[np.roll(repeated, -1)]
    clashes: Any = np.array([differs(column[later], column[earlier]) for column in line.columns])
    for i, k in first_of_each(offsets_of(tally[DUPLICATES]), clashes.any(axis=0)):
        column = line.columns[clashes[:, k].argmax()]
        failures.setdefault(
            i,
            f"has duplicate rows at {line.axis.show(times[later[k]])} with different values, "
            f"{column[earlier[k]]:g} and {column[later[k]]:g}: combine them first, as with "
            'y.groupby(level=0).mean() or lagwise.read(..., duplicates="mean")',
        )
    rows = rows[~repeated]
    return Timeline(line.axis, times[rows], offsets_of(line.counts - tally[DUPLICATES])), rows


def _off_grid(line: Timeline, grid: Grid, moves: Ints) -> Iterator[tuple[int, str, str]]:
    """Each series with a row off `grid`, that row and the step. Uneven rows must not share one."""
    axis, each = line.axis, grid.each(line.spread)
    off = each.times(axis, each.steps(axis, line.times)) != line.times
    off = np.where(each.fit >= g.LOOSE, (moves <= 0) & (each.gaps != g.SKIP), off)
    for i, row in first_of_each(line.offsets, off):
        yield i, axis.show(line.times[row]), g.step_in_words(Grid(*map(int, grid.take(i))))


def _contradictions(line: Timeline, grid: Grid, moves: Ints, freq: str) -> Iterator[Reason]:
    for i, time, _ in _off_grid(line, grid, moves):
        remedy = "mend that row, or change freq=..., or drop it if the times are uneven"
        yield i, f'has a row at {time}, which contradicts freq="{freq}": {remedy}'


def _misfits(line: Timeline, grid: Grid, moves: Ints, after: Calendar) -> Iterator[Reason]:
    show, starts, ends = line.axis.show, line.times[line.starts], after.ends
    for i, time, step in _off_grid(line, grid, moves):
        expected = f"the next is at {after.show(after.lengths[i], i)}"
        yield i, f"has a row at {time}, off the series' grid of one row every {step}: {expected}"
    for i in np.flatnonzero(starts <= ends).tolist():
        cause = f"starts at {show(starts[i])}, and overlaps or precedes the series at other times"
        yield i, f"{cause} than its own: mend them, or give only the rows after {show(ends[i])}"


def _too_sparse(
    line: Timeline, grid: Grid, points: Ints, limit: Ints, ceiling: Ints
) -> Iterator[Reason]:
    """The series with no grid, or with one of over `limit` points."""
    irregular = np.broadcast_to(grid.fit == g.IRREGULAR, line.size)
    for i in np.flatnonzero((irregular | (points > limit)) & (grid.gaps != g.SKIP)).tolist():
        times = line.times[line.offsets[i] : line.offsets[i + 1]]
        moves = np.diff(times, append=times[-1])
        remedy = 'gaps="skip" to take the rows as consecutive'
        if points[i] <= ceiling[i]:
            remedy += ', or gaps="missing" or gaps="zero" if the others are absent'
        cause, row = "has no regular step", np.argmax(moves != moves[0])
        if not irregular[i]:
            cause = f"has too few rows ({len(times):,}) for a grid of {points[i]:,} steps"
            row = moves.argmax()
        where = " is followed by ".join(map(line.axis.show, times[row : row + 2]))
        yield i, f"{cause} ({where}): mend the times, or pass {remedy}"


def _open_gaps(line: Timeline, grid: Grid, lengths: Ints, rows: Ints | None) -> tuple[Ints, Any]:
    """The input row of each position, and its time unless the grids give them all."""
    kept = np.flatnonzero(lengths)
    used = np.repeat(lengths > 0, line.counts)
    rows = np.flatnonzero(used) if rows is None else rows[used]
    line, grid, lengths = line[kept], grid.take(kept).shared(), lengths[kept]
    steps = np.arange(len(rows)) - line.spread(line.ends)
    if (holed := lengths > line.counts).any():
        on_grid = (each := grid.each(line.spread)).steps(line.axis, line.times)
        counted = whole_steps(np.diff(line.times, prepend=0), each.stride).cumsum()
        on_grid = np.where(g.drifts(each), counted - line.spread(counted[line.ends]), on_grid)
        steps = np.where(line.spread(holed), on_grid, steps)
    positions = steps + line.spread(lengths.cumsum() - 1)
    moved, stamps = np.full(lengths.sum(), -1), None
    moved[positions] = rows
    if np.any(grid.fit):
        stamps = Calendar.of(line.axis, grid, lengths).all_times()
        drifting = np.broadcast_to(g.drifts(grid), len(lengths)).repeat(lengths)
        if len(between := np.flatnonzero(drifting & (moved < 0))):
            stamps[between] = np.interp(between, positions, line.times)
        stamps[positions] = line.times
    return moved, stamps


def notes_on(calendar: Calendar) -> tuple[str, ...]:
    """What was assumed in aligning one series."""
    grid, notes = calendar.grid, []
    unsorted, duplicates, absent, restated = calendar.tally[:, 0].tolist()
    if unsorted:
        notes.append("The rows were sorted into time order.")
    if duplicates:
        notes.append(f"Dropped {plural(duplicates, 'duplicate row')} with the same value.")
    if absent:
        treated = ("Treated {} as missing", "Treated {} as zero", "Skipped {}")[grid.gaps]
        rows = plural(absent, "absent row") + f" (step: {calendar.step})" * (grid.scale != g.COUNT)
        notes.append(f'{treated.format(rows)}, as gaps="{g.GAP_RULES[grid.gaps]}" does.')
    if restated:
        notes.append(f"Restated {plural(restated, 'earlier row')}, for which other values came.")
    if grid.fit == g.IRREGULAR:
        notes.append("The times have no regular step; the rows were taken as consecutive.")
    elif grid.fit == g.LOOSE:
        notes.append(f"The times are uneven; taken as one row every {calendar.step}.")
        if grid.scale == g.MONTHS:
            ahead = calendar.show(calendar.lengths[0])
            notes.append(f"A future date such as {ahead} stands for its month, whatever the day.")
    if calendar.lengths[0] == 1 and calendar.axis.dated and not grid.stated:
        notes.append(f"One row shows no step; taken as one row every {calendar.step}.")
    return tuple(notes)
