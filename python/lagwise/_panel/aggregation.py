"""The past of a hierarchy's aggregates, from series that start late, end early or have gaps."""

from typing import Any

import numpy as np

from lagwise._batch.batch import Batch, offsets_of, ranges
from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY
from lagwise._calendar.grid import Grid
from lagwise._checks import InputError
from lagwise._input.categories import categories_of
from lagwise._input.observed import Observed
from lagwise._input.panel import Panel
from lagwise._types import Bools, Floats, Ints

#: A series has ended if its silence is longer than both of these, and than any before. Until then
#: its rows are only late.
_LATE_STEPS, _LATE_TIME = 3, 14 * DAY
#: A sum is missing where more than this share of it would be imputed.
_MOST_IMPUTED = 0.5
#: Bottom series × steps from the first start to the last end.
_MOST_CELLS = 500_000_000


def aggregated(bottom: Panel, sums: Any) -> Observed:
    """The sums of the values and the means of the regressors, each up to the panel's last time."""
    observed, (values, _, regressors) = bottom.observed, bottom.batch
    calendar, lengths, count = observed.calendar, bottom.batch.lengths, sums.shape[0]
    if not len(values):
        return observed.take(np.zeros(count, np.int64))
    grid, starts, ends = _common_grid(bottom)
    steps, columns = np.arange(starts.min(), 1), None
    if len(steps) * len(lengths) > _MOST_CELLS:
        raise InputError(
            f"{len(lengths):,} series over {len(steps):,} steps are more than the "
            f"{_MOST_CELLS:,} values that a hierarchy can add up: drop the oldest rows"
        )
    if skipping := ((ends - starts >= lengths) & (lengths > 0)).any():
        steps, columns = np.unique(grid.steps(calendar.axis, calendar.stamps), return_inverse=True)
    starts, stops = steps.searchsorted(starts), steps.searchsorted(ends, "right")
    if not skipping and (lengths != len(steps)).any():
        columns = ranges(starts, lengths)

    def matrix(column: Floats, absent: float) -> Floats:
        if columns is None:
            return column.reshape(len(lengths), len(steps))
        table = np.full((len(lengths), len(steps)), absent)
        table[np.arange(len(lengths)).repeat(lengths), columns] = column
        return table

    late = ~ended(observed, -ends) & (observed.gaps != g.ZERO) & (lengths > 0)
    totals = _totals(sums, matrix(values, 0.0), np.where(late, stops, len(steps)), late)
    firsts = np.minimum.reduceat(
        np.where(lengths > 0, starts, len(steps))[sums.indices], sums.indptr[:-1]
    )
    kept = np.arange(len(steps)) >= firsts[:, None]
    means = np.empty((kept.sum(), regressors.shape[1]))
    for j, name in enumerate(observed.regressor_names):
        means[:, j] = typical(sums, matrix(regressors[:, j], np.nan), name)[kept]
    own, zeros = len(steps) - firsts, np.zeros((1 + len(calendar.tally), count), np.int64)
    stamps = grid.times(calendar.axis, steps)[ranges(firsts, own)] if skipping else None
    grid = grid._replace(fit=g.SKIPPING if skipping else g.EXACT, stated=1)
    calendar = calendar._replace(
        axis_of=zeros[0], grid=grid, lengths=own, stamps=stamps, tally=zeros[1:]
    )
    return observed.holding(Batch(totals[kept], offsets_of(own), means), calendar)


def typical(sums: Any, regressor: Floats, name: str) -> Floats:
    """The mean of the members that have a value; of a categorical regressor, the commonest."""
    known = sums @ (regressor == regressor)
    if categories_of(name) is None:
        usual = (sums @ np.nan_to_num(regressor)) / np.maximum(known, 1)
    else:
        usual, most = np.zeros(known.shape), np.zeros(known.shape)
        for code in np.unique(regressor[regressor == regressor]).tolist():
            count = sums @ (regressor == code)
            usual, most = np.where(count > most, code, usual), np.maximum(count, most)
    filled: Floats = np.where(known > 0, usual, np.nan)
    return filled


def ended(observed: Observed, absent: Ints) -> Bools:
    """Which series have stopped for good, given the steps from their last rows to the panel's."""
    data, usable = observed.batch, observed.batch.lengths > 0
    if observed.gaps in (g.MISSING, g.ZERO) or not usable.any():
        return np.zeros(data.size, dtype=bool)
    silence = absent.copy()
    if len(blank := np.flatnonzero(usable & np.isnan(data.values[data.offsets[1:] - 1]))):
        silence[blank] += data.lengths[blank] - 1 - data.take(blank).observed_from_end(1)
    silence -= silence[usable].min()
    time = silence * g.duration(observed.calendar.grid)
    long: Bools = usable & (silence > _LATE_STEPS) & ((time > _LATE_TIME) | (time == 0))
    for i in np.flatnonzero(long).tolist():
        seen = np.flatnonzero(~np.isnan(data.series(i)))
        long[i] = silence[i] >= np.diff(seen).max(initial=0)
    return long


def _common_grid(bottom: Panel) -> tuple[Grid, Ints, Ints]:
    """A grid that ends with the panel; and each series' first and last step on it, at most 0."""
    calendar, used = bottom.calendar, np.flatnonzero(bottom.batch.lengths)
    own, longest = calendar.take(used), int(calendar.lengths.argmax())
    usual = calendar.take(np.array([longest]))
    axis, grid, times = usual.axis, usual.grid, (own.times(0 * used, np.arange(own.size)), own.ends)
    first, last = (grid.steps(axis, x) for x in times)
    spare = last - first + 1 - own.lengths
    fits = (spare == 0) | ((spare > 0) & (own.grid.gaps == g.SKIP))
    fits &= (grid.times(axis, last) == own.ends) | (np.maximum(own.grid.fit, grid.fit) == g.LOOSE)
    fits &= np.isclose(g.duration(own.grid), g.duration(grid)) & (own.grid.fit != g.IRREGULAR)
    if not fits.all():
        i = int(used[fits.argmin()])
        raise InputError(
            f"the series of a hierarchy must share a regular calendar, but {bottom.shown(i)} has a "
            f"row every {calendar.take(np.array([i])).step} up to "
            f"{calendar.show(calendar.lengths[i] - 1, i)}, and {bottom.shown(longest)} every "
            f"{usual.step} up to {usual.show(usual.lengths[0] - 1)}: mend the times, or give freq="
        )
    starts, ends = np.zeros((2, calendar.size), np.int64)
    starts[used], ends[used] = first - last.max(), last - last.max()
    return grid._replace(last=grid.last + int(last.max()) * grid.stride), starts, ends


def _totals(sums: Any, values: Floats, awaited: Ints, alive: Bools) -> Floats:
    """The sums, with a missing value interpolated. Rows from `awaited` on are missing too.

    Before its first value a series counts as zero; and after its last, unless it is `alive`.
    """
    width = values.shape[1]
    holed = np.flatnonzero(np.isnan(values).any(axis=1) | (awaited < width))
    if not len(holed):
        return sums @ values  # type: ignore[no-any-return]
    values, imputed = values.copy(), np.zeros((len(holed), width))
    for row, i in zip(imputed, holed.tolist(), strict=True):
        values[i, awaited[i] :] = np.nan
        missing = np.isnan(values[i])
        gaps, seen = np.flatnonzero(missing), np.flatnonzero(~missing)
        values[i, gaps] = np.interp(gaps, seen, values[i, seen], 0, None if alive[i] else 0)
        row[gaps] = np.abs(values[i, gaps])
    doubtful = sums[:, holed] @ imputed > _MOST_IMPUTED * (sums @ np.abs(values))
    totals: Floats = np.where(doubtful, np.nan, sums @ values)
    return totals
