"""Put the rows of many series on their grids: sort them, merge repeats and open gaps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._calendar import grid as g
from lagwise._calendar.axis import NO_TIME, Axis
from lagwise._calendar.grid import Grid
from lagwise._calendar.steps import follow, infer
from lagwise._calendar.timeline import Timeline
from lagwise._checks import plural
from lagwise._types import Bools, Floats, Ints

#: A tally counts, for each series: whether it was sorted, repeats dropped, absent rows, and
#: whether its step is a guess.
SORTED, REPEATS, ABSENT, GUESSED = range(4)
_FIT = Grid._fields.index("fit")


class Placed(NamedTuple):
    """Series on their grids. One that failed has no positions."""

    #: Each position's row in the input, or -1 where absent. None if nothing moved.
    rows: Ints | None
    offsets: Ints
    #: The fields of `Grid` by series.
    grids: Ints
    #: Each position's time; empty if the grids alone give them all.
    stamps: Ints
    tally: Ints
    #: Reasons by series, each worded to follow the series' name.
    failures: dict[int, str]

    def fill(self, column: Floats, zero: bool = False) -> Floats:
        """An input column by position; NaN where absent, or with `zero` what the gap rule says."""
        if self.rows is None:
            return column
        filled = column[self.rows]
        absent = np.flatnonzero(self.rows < 0)
        filled[absent] = np.nan
        if zero:
            series = np.searchsorted(self.offsets, absent, side="right") - 1
            filled[absent[Grid(*self.grids).gaps[series] == g.ZERO]] = 0
        return filled


class Ends(NamedTuple):
    """Where known series stop: their grids, and the times of their last positions."""

    grid: Grid
    times: Ints


def place(
    line: Timeline, columns: Sequence[Floats], gaps: int | None, after: Ends | None = None
) -> Placed:
    """Place rows given in any order, on grids that are inferred or that continue `after`.

    Rows of one time must agree in all `columns`. To continue, every series needs a row.
    """
    tally = np.zeros((4, line.size), dtype=np.int64)
    failures: dict[int, str] = {}
    line, rows = _in_order(line, columns, tally, failures)
    if after is None:
        found = infer(line, gaps)
        tally[GUESSED] = line.counts == 1
    else:
        found, off = follow(line, after.grid)
        _refuse_misfits(line, after, off, failures)
    grids, points = found[:-1], found[-1]
    absent = points - line.counts
    if not (failures or np.count_nonzero(absent) or np.count_nonzero(grids[_FIT])):
        return Placed(rows, line.offsets, grids, line.times[:0], tally, failures)
    grid = Grid(*grids)
    tally[ABSENT] = np.maximum(absent, 0)
    _refuse_sparse(line, grid, points, gaps is not None or after is not None, failures)
    grid.fit[(grid.gaps == g.SKIP) & (absent > 0) & (grid.fit == g.EXACT)] = g.SKIPPING
    lengths = np.where(grid.gaps == g.SKIP, line.counts, points)
    lengths[list(failures)] = 0
    moved, stamps = _open_gaps(line, grid, lengths, rows)
    return Placed(moved, offsets_of(lengths), grids, stamps, tally, failures)


def first_of_each(offsets: Ints, flagged: Bools) -> Iterator[tuple[int, int]]:
    """(series, row) for the first flagged row of each series that has one."""
    rows = np.flatnonzero(flagged)
    series, first = np.unique(np.searchsorted(offsets, rows, side="right") - 1, return_index=True)
    return zip(series.tolist(), rows[first].tolist(), strict=True)


def _in_order(
    line: Timeline, columns: Sequence[Floats], tally: Ints, failures: dict[int, str]
) -> tuple[Timeline, Ints | None]:
    """The rows in time order without repeats, and where they came from."""
    times = line.times
    unordered = times[1:] <= times[:-1]
    if line.size > 1:
        joins = line.offsets[(line.offsets > 0) & (line.offsets < len(times))]
        unordered[joins - 1] = False
    if not np.count_nonzero(unordered) and not np.count_nonzero(times == NO_TIME):
        return line, None
    for i, row in first_of_each(line.offsets, times == NO_TIME):
        failures[i] = f"has no time at position {row - line.starts[i]}: drop or date that row"
    series = np.repeat(np.arange(line.size), line.counts)
    rows = np.lexsort((times, series))
    tally[SORTED, series[rows != np.arange(len(rows))]] = 1
    times = times[rows]
    repeat = np.append(False, (times[1:] == times[:-1]) & (series[1:] == series[:-1]))
    if not failures and not repeat.any():
        return Timeline(line.axis, times, line.offsets), rows
    for column in columns:
        x, previous = column[rows], column[np.roll(rows, 1)]
        differs = repeat & (x != previous) & ~(np.isnan(x) & np.isnan(previous))
        for i, row in first_of_each(line.offsets, differs):
            failures.setdefault(i, _conflict(line.axis, times[row], previous[row], x[row]))
    tally[REPEATS] = np.bincount(series[repeat], minlength=line.size)
    undated = times == NO_TIME
    if undated.any():  # a failed series keeps one harmless row
        repeat |= np.isin(series, series[undated])
        repeat[line.starts[series[undated]]] = False
        times[undated] = 0
    counts = np.bincount(series[~repeat], minlength=line.size)
    return Timeline(line.axis, times[~repeat], offsets_of(counts)), rows[~repeat]


def _conflict(axis: Axis, time: int, one: float, other: float) -> str:
    return (
        f"has duplicate rows at {axis.show(time)} with different values, {one:g} and {other:g}: "
        "combine them first, as with y.groupby(level=0).mean() or "
        'lagwise.read(..., duplicates="mean")'
    )


def _refuse_misfits(line: Timeline, after: Ends, off: Bools, failures: dict[int, str]) -> None:
    show = line.axis.show
    for i in np.flatnonzero(line.times[line.starts] <= after.times).tolist():
        failures.setdefault(
            i,
            f"starts at {show(line.times[line.starts[i]])}, which overlaps or precedes the "
            f"series: give only the rows after {show(after.times[i])}",
        )
    for i, row in first_of_each(line.offsets, off) if np.count_nonzero(off) else ():
        grid = Grid(*(int(field[i]) for field in after.grid))
        expected = show(grid.times(line.axis, np.array([1]))[0])
        failures.setdefault(
            i,
            f"has a row at {show(line.times[row])}, off the series' grid of one row every "
            f"{g.step_in_words(grid)}: the next is at {expected}",
        )


def _refuse_sparse(
    line: Timeline, grid: Grid, points: Ints, told: bool, failures: dict[int, str]
) -> None:
    """Fail the series with no grid, or with one far larger than their data."""
    ceiling = 100 * line.counts + 10_000
    limit = ceiling if told else 10 * line.counts + 10
    refused = ((grid.fit == g.IRREGULAR) | (points > limit)) & (grid.gaps != g.SKIP)
    for i in np.flatnonzero(refused).tolist():
        times = line.times[line.offsets[i] : line.offsets[i + 1]]
        moves = np.diff(times, append=times[-1])
        remedy = 'gaps="skip" to take the rows as consecutive'
        if points[i] <= ceiling[i]:
            remedy += ', or gaps="missing" or gaps="zero" if the others are absent'
        cause = "has no regular step"
        row = int(np.argmax(moves != moves[0]))
        if grid.fit[i] != g.IRREGULAR:
            cause = f"has too few rows ({len(times):,}) for a grid of {points[i]:,} steps"
            row = int(moves.argmax())
        where = " is followed by ".join(map(line.axis.show, times[row : row + 2]))
        failures.setdefault(i, f"{cause} ({where}): mend the times, or pass {remedy}")


def _open_gaps(line: Timeline, grid: Grid, lengths: Ints, rows: Ints | None) -> tuple[Ints, Ints]:
    """The input row of each position, and its time if that is needed."""
    if rows is None:
        rows = np.arange(len(line.times))
    if not (kept := lengths > 0).all():
        rows = rows[np.repeat(kept, line.counts)]
        line, grid, lengths = line.take(kept), grid.take(kept), lengths[kept]
    offsets, exact, grid = offsets_of(lengths), not grid.fit.any(), grid.shared()
    holed = lengths > line.counts
    if not holed.any():
        return rows, line.times[:0] if exact else line.times.copy()
    positions = grid.each(line.spread).steps(line.axis, line.times)
    if not holed.all():
        consecutive = np.arange(len(rows)) - line.spread(line.ends)
        positions = np.where(line.spread(holed), positions, consecutive)
    positions += line.spread(offsets[1:] - 1)
    moved = np.full(offsets[-1], -1)
    moved[positions] = rows
    if exact:
        return moved, line.times[:0]
    stamps = np.empty_like(moved)
    stamps[positions] = line.times
    holes = np.flatnonzero(moved < 0)
    owners = np.searchsorted(offsets, holes, side="right") - 1
    stamps[holes] = grid.take(owners).times(line.axis, holes + 1 - offsets[owners + 1])
    return moved, stamps


def notes_of(axis: Axis, grid: Grid, tally: Sequence[int]) -> tuple[str, ...]:
    """What was assumed in placing one series."""
    notes = []
    if tally[SORTED]:
        notes.append("The rows were sorted into time order.")
    if tally[REPEATS]:
        notes.append(f"Dropped {plural(tally[REPEATS], 'duplicate row')} with the same value.")
    if tally[ABSENT]:
        treated = ("Treated {} as missing", "Treated {} as zero", "Skipped {}")[grid.gaps]
        absent = plural(tally[ABSENT], "absent row")
        absent += f" (step: {g.step_in_words(grid)})" * (grid.scale != g.COUNT)
        notes.append(f'{treated.format(absent)}, as gaps="{g.GAP_RULES[grid.gaps]}" does.')
    if grid.fit == g.IRREGULAR:
        notes.append("The times have no regular step; the rows were taken as consecutive.")
    elif grid.fit == g.LOOSE:
        notes.append(f"The times are uneven; taken as one row every {g.step_in_words(grid)}.")
        if grid.scale == g.MONTHS:
            ahead = axis.show(grid.times(axis, np.array([1]))[0])
            notes.append(f"A future date such as {ahead} stands for its month, whatever the day.")
    if tally[GUESSED] and axis.dated:
        notes.append(f"One row shows no step; taken as one row every {g.step_in_words(grid)}.")
    return tuple(notes)
