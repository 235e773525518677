"""From dated rows to checked series, and the rule for short ones.

A series is short until it has 15 rows, or 4 that are evenly spaced a week or more apart. A short
series takes its panel's calendar if its dates lie on it, and `append` settles its calendar again.
"""

from collections import Counter
from itertools import pairwise

import numpy as np

from lagwise._batch.batch import Batch, offsets_of
from lagwise._calendar import grid as g
from lagwise._calendar.alignment import align, first_of_each
from lagwise._calendar.axis import DAY, Axis
from lagwise._calendar.calendar import ABSENT, Calendar
from lagwise._calendar.frequency import Frequency
from lagwise._calendar.timeline import Timeline
from lagwise._input.incomplete import unusable_cells, without_leading_gaps
from lagwise._input.observed import Observed
from lagwise._input.values import ALL_MISSING, infinite_at, unusable
from lagwise._types import Bools, Floats, Ints

#: So many rows show which days of the week are closed.
SHORT = 15
#: So many rows are seldom evenly spaced by chance.
_SHORT_IF_EVEN = 4
#: Rows aligned at a time, so that temporary arrays stay in the processor's cache.
CHUNK = 1 << 16


def from_rows(
    like: Observed, line: Timeline, freq: Frequency | None = None, after: Calendar | None = None
) -> Observed:
    """Series `like` others, from rows with their values and regressors; aligned as by `align`."""
    cuts = np.unique([*np.searchsorted(line.offsets, range(0, line.offsets[-1], CHUNK)), line.size])

    def aligned(series: Ints) -> Observed:
        rows, step = line[series], freq and freq.take(series)
        found = align(rows, like.gaps, step, after and after.take(series))
        values = found.fill(rows.columns[0], zero=True)
        regressors = np.empty((len(values), len(like.regressor_names)))
        for j, column in enumerate(rows.columns[1:]):
            regressors[:, j] = found.fill(column)
        batch = Batch(values, offsets_of(found.calendar.lengths), regressors)
        batch = without_leading_gaps(batch, like.regressor_names) if after is None else batch
        failures = {i: f"{like.name} {why}" for i, why in found.failures.items()}
        part = like.holding(batch, found.calendar, failures)
        bad = bad_values(rows.columns[0], rows.offsets, like.name, after is None)
        return part.failing(_bad_regressors(part) | bad)

    return like.concatenated(aligned(np.arange(*ends)) for ends in pairwise(cuts))


def bad_values(values: Floats, offsets: Ints, name: str, whole: bool) -> dict[int, str]:
    """The series with an infinite value or, if these are `whole` series, with no value."""
    finite = np.isfinite(values)
    if finite.all():
        return {}
    empty = np.flatnonzero(~np.logical_or.reduceat(finite, offsets[:-1]) & whole)
    return dict.fromkeys(empty.tolist(), f"{name} {ALL_MISSING}") | {
        i: f"{name} {infinite_at(f'position {row - offsets[i]}')}"
        for i, row in first_of_each(offsets, np.isinf(values))
    }


def _bad_regressors(observed: Observed) -> dict[int, str]:
    """The series with a regressor that cannot be used."""
    (values, offsets, regressors), calendar = observed.batch, observed.calendar
    bad, failures = unusable_cells(regressors, observed.regressor_names, values), {}
    for i, row in first_of_each(offsets, np.asarray(bad.any(axis=1))):
        j, where = bad[row].argmax(), calendar.show(row - offsets[i], i)
        failures[i] = f"exog {unusable(observed.regressor_names[j], regressors[row, j], where)}"
    return failures


def is_short(calendar: Calendar) -> Bools:
    """Which series have too few rows to settle their calendars. A stated step settles it."""
    grid, rows = calendar.grid, calendar.rows
    short: Bools = (rows < SHORT) & (grid.stated == 0)
    if short.any():
        even = (calendar.tally[ABSENT] == 0) & (grid.fit == g.EXACT) & (rows >= _SHORT_IF_EVEN)
        short &= ~even | (g.duration(grid) < 7 * DAY)
    return short


def _with_panel_calendar(observed: Observed, line: Timeline, others: Calendar | None) -> Observed:
    """With each short series on the calendar of half or more of the rest and the `others`."""
    own = observed.calendar
    if not is_short(own).any():
        return observed
    panel = own if others is None else Calendar.concatenated([own, others])
    rows = panel.rows * (panel.grid.fit != g.IRREGULAR)
    # In a panel that has only just begun, the longest series stand for it.
    short = is_short(panel) & (rows < max(rows.max(), 2))
    if not len(voters := np.flatnonzero(~short & (rows > 0))):
        return observed
    panel, series = panel.take(voters), np.flatnonzero(short[: own.size])
    freq = _usual_frequency(panel)
    if freq is None or not len(series) or panel.axis != line.axis:
        return observed
    moved = from_rows(observed, line[series], freq)
    fits = np.flatnonzero((moved.calendar.lengths > 0) & (line.counts[series] < SHORT))
    return observed.replacing(series[fits], moved.take(fits))


def _usual_frequency(calendar: Calendar) -> Frequency | None:
    grids, which = calendar.steps()
    grids = [x._replace(fit=x.fit * (x.fit == g.LOOSE), stated=0) for x in grids]
    # Grids that differ can mean one calendar, as 24 hours and a day do.
    meanings = [(g.step_in_words(x), g.seasonal_periods(x)) for x in grids]
    ((winner, votes),) = Counter(meanings[k] for k in which.tolist()).most_common(1)
    if 2 * votes < calendar.size or len(calendar.axes) > 1:
        return None
    return Frequency.like(grids[np.argmax(np.bincount(which) * [x == winner for x in meanings])])


def new_series(
    like: Observed, line: Timeline, freq: Frequency | None, others: Calendar | None
) -> Observed:
    """Whole series, each on `freq`, its own calendar or, if it is short, the panel's."""
    if freq is not None:
        return from_rows(like, line, freq.suited(line.axis, like.name))
    return _with_panel_calendar(from_rows(like, line), line, others)


def resettled(observed: Observed, series: Ints, later: Timeline) -> Observed:
    """With the short ones of `series` on the calendars that they get with their `later` rows."""
    calendar = observed.calendar
    if not later.axis.dated or not (short := is_short(calendar)[series]).any():
        return observed
    chosen = np.flatnonzero(short & (later.least(later.times) > calendar.take(series).ends))
    if not len(chosen):
        return observed
    series, later = series[chosen], later[chosen]
    old = observed.take(series)
    past = _given_rows(old, later.axis)
    times = np.insert(past.times, past.offsets[1:].repeat(later.counts), later.times)
    whole = Timeline(later.axis, times, past.offsets + later.offsets, [np.zeros(len(times))])
    others = np.delete(np.arange(calendar.size), series)
    bare = old._replace(regressor_names=())
    found = new_series(bare, whole, None, calendar.take(others) if len(others) else None).calendar
    moved = from_rows(old, past, Frequency(found.grid, found.grid.stride))
    absent = moved.calendar.tally[ABSENT]
    absent -= old.calendar.rows - past.counts  # given rows that looked absent need a place too
    usable = (found.lengths > 0) & (moved.calendar.lengths > 0) & (absent >= 0)
    changed = np.flatnonzero(usable & ~old.calendar.same_steps(moved.calendar))
    return observed.replacing(series[changed], moved.take(changed))


def _given_rows(observed: Observed, axis: Axis) -> Timeline:
    """The rows that series were given. Where some are absent, those are known by their value."""
    batch, calendar = observed.batch, observed.calendar
    given = batch.values != 0 if observed.gaps == g.ZERO else ~np.isnan(batch.values)
    given |= (calendar.rows == batch.lengths).repeat(batch.lengths)
    given[batch.offsets[:-1]] = given[batch.offsets[1:] - 1] = True
    columns = [batch.values[given], *batch.regressors[given].T]
    return Timeline(axis, calendar.all_times()[given], offsets_of(batch.tally(given)), columns)
