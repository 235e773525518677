"""From a long table, a matrix or separate series to the checked members of a panel."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._calendar.axis import NO_TIME, Axis, times_on
from lagwise._calendar.grid import Grid
from lagwise._calendar.placing import Ends, first_of_each, place
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, shown
from lagwise._input.long import Layout, Long
from lagwise._input.members import CHUNK, Members
from lagwise._input.regressors import unusable, unusable_cells
from lagwise._input.series import Observed, gap_rule, observe
from lagwise._input.values import ALL_MISSING, floats, infinite_at, is_a, vector
from lagwise._input.young import settled
from lagwise._types import Floats, Gaps, Ints


def separate_series(data: Any, name: str) -> tuple[Any, Any]:
    """The keys and the series of a list, a dict or a matrix; a matrix stays one."""
    series: Any
    if isinstance(data, Mapping):
        keys, series = key_array(data), list(data.values())
    elif isinstance(data, list | tuple) or getattr(data, "dtype", None) == np.dtype(object):
        keys, series = np.arange(len(data)), list(data)
    else:
        series = floats(data, name)
        keys = np.arange(len(series) if series.ndim == 2 and series.size else 0)
    if not len(keys) or (not isinstance(data, Mapping) and np.isscalar(series[0])):
        raise InputError(
            f"{name} must hold at least one series: pass a long table, a 2-D array with one "
            f"series a row, or a list or dict of series, not {shown(data):.60}"
        )
    return keys, series


def key_array(keys: Iterable[Any]) -> Any:
    objects = np.fromiter(keys, dtype=object)
    whole = all(type(key) is int and abs(key) < 2**63 for key in objects)
    return objects.astype(np.int64) if whole else objects


def from_each(check: Callable[[int], Observed], count: int) -> Members:
    """The series that `check` gives for each position, or its reason for giving none."""
    series, failures = [], {}
    for i in range(count):
        try:
            series.append(check(i))
        except InputError as error:
            series.append(Observed(np.empty(0)))
            failures[i] = str(error)
    return Members.of(series)._replace(failures=failures)


def from_matrix(matrix: Floats, name: str, before: Members | None = None) -> Members:
    """One series a row; with `before`, the steps that follow those series."""
    count, n = matrix.shape
    batch = Batch(matrix.flatten(), np.arange(count + 1) * n, np.empty((matrix.size, 0)))
    members = Members.unlabelled(batch)
    if before is not None:
        grids = before.grids.copy()
        Grid(*grids).last[:] += n * Grid(*grids).stride
        members = members._replace(axes=before.axes, axis_of=before.axis_of, grids=grids)
        members = members._replace(stamps=members.all_times()) if len(before.stamps) else members
    return members.failing(_bad_values(batch.values, batch.offsets, name, before is None))


def from_long(long: Long, names: Sequence[str], gaps: int | None, peers: Members | None) -> Members:
    """Each series on its own grid, or if it is young, on that of the others and of `peers`."""

    def place(series: Ints, usual: Grid) -> tuple[Ints, Members]:
        return series, _placed_on(usual, long.take(series), names, gaps)

    return settled(placed(long, names, gaps), np.diff(long.offsets), gaps, peers, place)


def from_series(series: Sequence[Any], gaps: Gaps, name: str, peers: Members | None) -> Members:
    """As `from_long`, for separate series. An index that declares a plain `freq` keeps it."""
    members = from_each(lambda i: observe(series[i], gaps=gaps, name=name), len(series))
    if peers and not len(members.batch.values):  # series that all failed bring no labels
        members = members._replace(axes=peers.axes[:1])
    axis, rule = members.axes[0], gap_rule(gaps)
    if not axis.dated or any(other != axis for other in members.axes + (peers or members).axes):
        return members

    def place(young: Ints, usual: Grid) -> tuple[Ints, Members]:
        indexes = {i: getattr(series[i], "index", None) for i in young.tolist()}
        free = [i for i, x in indexes.items() if getattr(getattr(x, "freq", 0), "n", 0) != 1]
        long = as_long({i: series[i] for i in free}, axis, name)
        if long is None:
            return young[:0], members.take(young[:0])
        return long.keys, _placed_on(usual, long, (), rule)

    rows = np.array([len(y) if is_a(y, "pandas", "Series", "DataFrame") else 0 for y in series])
    return settled(members, rows, rule, peers, place)


def as_long(series: dict[int, Any], axis: Axis, name: str) -> Long | None:
    """Those of `series` that are pandas Series with times on `axis`, if any are."""
    found = {}
    for i, y in series.items():
        with contextlib.suppress(InputError):  # it has failed already
            if is_a(y, "pandas", "Series") and (times := times_on(axis, y.index, name)) is not None:
                found[i] = times, vector(y, name)
    if not found:
        return None
    stamps, values = zip(*found.values(), strict=True)
    batch, layout = Batch.of(values), Layout("", "", name)
    keys = np.array([*found])
    return Long(layout, keys, batch.offsets, axis, np.concatenate(stamps), [batch.values])


def _placed_on(usual: Grid, long: Long, names: Sequence[str], gaps: int | None) -> Members:
    """Whole series on the grid `usual`, each from its own first row."""
    first = np.minimum.reduceat(long.times, long.offsets[:-1])
    first[first == NO_TIME] = 0
    grid = Grid(*np.repeat(np.array(usual)[:, None], len(first), axis=1))
    grid.last[:] = grid.ticks(long.axis, first) - grid.stride
    members = placed(long, names, gaps, Ends(grid, first - 1))
    return members.failing(_bad_values(long.columns[0], long.offsets, "", True))


def placed(
    long: Long, names: Sequence[str], gaps: int | None, after: Ends | None = None
) -> Members:
    """The series of a table whose columns are the values and then the regressors `names`."""
    size = len(long.keys)
    cuts = np.unique([*np.searchsorted(long.offsets, range(0, len(long.times), CHUNK)), size])
    parts = []
    for first, stop in pairwise(cuts.tolist()):
        chunk = long.between(first, stop)
        ends = after and Ends(after.grid.take(slice(first, stop)), after.times[first:stop])
        parts.append(_placed_chunk(chunk, names, gaps, ends))
    return Members.joined(parts)


def _placed_chunk(
    long: Long, names: Sequence[str], gaps: int | None, after: Ends | None
) -> Members:
    name = str(long.layout.value)
    found = place(Timeline(long.axis, long.times, long.offsets), long.columns, gaps, after)
    values = found.fill(long.columns[0], zero=True)
    regressors = np.empty((len(values), len(names)))
    for j, column in enumerate(long.columns[1:]):
        regressors[:, j] = found.fill(column)
    members = Members(
        Batch(values, found.offsets, regressors),
        (long.axis,),
        np.zeros(len(long.keys), dtype=np.int64),
        found.grids,
        found.stamps,
        found.tally,
        {i: f"{name} {why}" for i, why in found.failures.items()},
    )
    failures = _bad_regressors(members, names) if names else {}
    return members.failing(
        failures | _bad_values(long.columns[0], long.offsets, name, after is None)
    )


def _bad_values(values: Floats, offsets: Ints, name: str, whole: bool) -> dict[int, str]:
    """The series with an infinite value or, if these are `whole` series, with no value."""
    finite = np.isfinite(values)
    if finite.all():
        return {}
    empty = np.flatnonzero(~np.logical_or.reduceat(finite, offsets[:-1]) & whole)
    return dict.fromkeys(empty.tolist(), f"{name} {ALL_MISSING}") | {
        i: f"{name} {infinite_at(f'position {row - offsets[i]}')}"
        for i, row in first_of_each(offsets, np.isinf(values))
    }


def _bad_regressors(members: Members, names: Sequence[str]) -> dict[int, str]:
    """The series with a regressor that cannot be used."""
    values, offsets, regressors = members.batch
    bad = unusable_cells(regressors, values)
    series, rows = np.array([*first_of_each(offsets, bad.any(axis=1))], np.int64).reshape(-1, 2).T
    times, show = members.times(series, rows - offsets[series]), members.axes[0].show
    return {
        i: f"exog {unusable(names[j], regressors[row, j], show(time))}"
        for i, row, j, time in zip(
            series.tolist(), rows, bad[rows].argmax(axis=1), times, strict=True
        )
    }
