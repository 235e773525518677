"""Rows to append that a series has already: equal ones are ignored, and changed ones restate it."""

from typing import Any

import numpy as np

from lagwise._batch.batch import Batch, offsets_of
from lagwise._calendar.alignment import align, differs, time_order
from lagwise._calendar.axis import NO_TIME
from lagwise._calendar.calendar import ABSENT, RESTATED, Calendar
from lagwise._calendar.grid import SKIP, SKIPPING
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError
from lagwise._input.observed import Observed
from lagwise._input.regressors import with_regressors
from lagwise._input.rows import from_rows, resettled
from lagwise._input.series import filled, later_rows
from lagwise._types import Floats, Ints, SeriesLike


def restated(observed: Observed, series: Ints, rows: Timeline) -> tuple[Observed, Timeline]:
    """With the old ones of `rows` in place in `series`; and the rest, of which some may have none.

    A missing value replaces nothing. A series whose old rows cannot all be placed is left as it
    is, with all its rows, so that aligning them refuses them with the reason.
    """
    calendar, owner = observed.calendar, np.arange(rows.size).repeat(rows.counts)
    ends = calendar.times(calendar.lengths[series] - 1, series)
    old = np.flatnonzero((rows.times <= ends[owner]) & (rows.times != NO_TIME))
    if not len(old):
        return observed, rows
    order, repeated = time_order(owner[old], rows.times[old])
    old = old[order]
    given = np.column_stack([column[old] for column in rows.columns])
    where, times = series[owner[old]], rows.times[old]
    positions = positions_at(calendar, where, times)
    found, grid = calendar.times(positions, where) == times, calendar.grid.take(where)
    on_grid = grid.times(rows.axis, grid.steps(rows.axis, times)) == times
    skipped = ~found & on_grid & (positions > 0) & (grid.fit == SKIPPING)
    clash = repeated & differs(given, np.roll(given, 1, axis=0)).any(axis=1)
    placed = ~np.isin(where, where[~(found | skipped) | clash | np.isinf(given).any(axis=1)])
    used = placed & ~repeated & (found | ~np.isnan(given[:, 0]))
    if (late := used & skipped).any():
        observed = _opened(observed, where[late], positions[late], times[late])
        positions = positions_at(observed.calendar, where, times)
    observed = _overwritten(observed, where[used], positions[used], given[used])
    rest = np.delete(np.arange(len(owner)), old[placed])
    offsets = offsets_of(np.bincount(owner[rest], minlength=rows.size))
    return observed, Timeline(rows.axis, rows.times[rest], offsets, [x[rest] for x in rows.columns])


def positions_at(calendar: Calendar, series: Ints, times: Ints) -> Ints:
    """The first position of its series that is not before each time, by bisection."""
    low, high = np.zeros_like(series), calendar.lengths[series] - 1
    while (low < high).any():
        middle = (low + high) // 2
        before = calendar.times(middle, series) < times
        low, high = (
            np.where(before, np.minimum(middle + 1, high), low),
            np.where(before, high, middle),
        )
    return low


def _opened(observed: Observed, series: Ints, positions: Ints, times: Ints) -> Observed:
    """With missing values at times that were skipped, as a business day whose row is late is."""
    calendar, (values, offsets, regressors) = observed.calendar, observed.batch
    at, added = offsets[series] + positions, np.bincount(series, minlength=calendar.size)
    tally, lengths = calendar.tally.copy(), calendar.lengths + added
    tally[ABSENT] = np.maximum(tally[ABSENT] - added, 0)
    stamps = np.insert(calendar.stamps, at, times)
    values, regressors = (np.insert(x, at, np.nan, axis=0) for x in (values, regressors))
    calendar = calendar._replace(lengths=lengths, stamps=stamps, tally=tally)
    batch = Batch(values, offsets_of(lengths), regressors)
    return observed._replace(pieces=(batch,), calendar=calendar)


def _overwritten(observed: Observed, series: Ints, positions: Ints, given: Floats) -> Observed:
    values, offsets, regressors = observed.batch
    at = offsets[series] + positions
    before = np.column_stack([values[at], regressors[at]])
    after = np.where(np.isnan(given), before, given)
    changed = differs(before, after).any(axis=1)
    if not changed.any():
        return observed
    values, regressors, tally = values.copy(), regressors.copy(), observed.calendar.tally.copy()
    values[at], regressors[at] = after[:, 0], after[:, 1:]
    tally[RESTATED] += np.bincount(series[changed], minlength=observed.calendar.size)
    calendar = observed.calendar._replace(tally=tally)
    return observed._replace(pieces=(Batch(values, offsets, regressors),), calendar=calendar)


def split_overlap(past: Observed, y_new: SeriesLike, exog: Any) -> tuple[Observed, Observed] | None:
    """One series as restated, and the rows after it; None unless `y_new` reaches back into it."""
    axis, first = past.calendar.axis, np.array([0])
    values, _, times = later_rows(axis, y_new, "y_new")
    if times is None or times.min() > past.calendar.ends[0]:
        return None
    found = align(Timeline.single(axis, times, values), SKIP)
    given = filled(found, values, "y_new", past.name)
    given = with_regressors(given, exog, past.regressor_names, whole=False)
    past = past.renamed(given.regressor_names)
    rows = Timeline.single(
        axis, given.calendar.all_times(), given.values, *given.batch.regressors.T
    )
    changed, rest = restated(past, first, rows)
    if axis.kind == "row" and changed is not past:  # row numbers that differ are of another table
        return None
    count = changed.calendar.tally[RESTATED] - past.calendar.tally[RESTATED]
    if len(rest.times):
        changed = resettled(changed, first, rest)
        new = from_rows(changed._replace(name="y_new"), rest, after=changed.calendar)
    else:
        none = Batch.single(values[:0], given.batch.regressors[:0])
        new = changed.holding(none, changed.calendar.following(0 * first))
    if new.failures:
        raise InputError(new.failures[0])
    if changed is not past:  # the new rows carry the count, as they do all that they have to note
        new.calendar.tally[RESTATED] = count
        changed.calendar.tally[RESTATED] = past.calendar.tally[RESTATED]
    return changed, new._replace(name=past.name)
