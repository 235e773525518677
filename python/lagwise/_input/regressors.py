"""Regressors: columns matched by name, rows matched to the series."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._calendar.alignment import differs
from lagwise._calendar.axis import NO_TIME, read_labels
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.grid import LOOSE, YEARS
from lagwise._calendar.order import spelt_dates
from lagwise._checks import InputError, plural
from lagwise._input.categories import (
    Regressor,
    categories_of,
    holds_categories,
    is_optional,
    read_regressor,
)
from lagwise._input.incomplete import (
    missing_note,
    unseen_notes,
    unusable_cells,
    without_leading_gaps,
)
from lagwise._input.observed import Observed
from lagwise._input.series import is_default, matched_times
from lagwise._input.values import (
    collected,
    columns_of,
    floats,
    is_a,
    unusable,
    vector,
)
from lagwise._types import Bools, Floats, Ints

#: In one model, over all its terms.
MOST_COLUMNS = 1000


class _Table(NamedTuple):
    matrix: Floats
    names: tuple[str, ...]
    #: The pandas index of the rows, if they have one.
    labels: Any
    #: The (name, column) pairs that are not regressors.
    others: Sequence[tuple[Any, Any]] = ()


def with_regressors(
    observed: Observed,
    exog: Any,
    names: Sequence[str] | None = None,
    *,
    optional: bool = False,
    whole: bool = True,
) -> Observed:
    """One series with `exog` matched to it; with `names`, these are the columns wanted.

    New regressors may be `optional`. `whole` is False for rows that continue a series.
    """
    if exog is None and not names:
        return observed
    table = _table(exog, names, "exog", observed.length)
    if not table.names:
        return observed
    names = tuple(Regressor(x, categories_of(x), True) if optional else x for x in table.names)
    matrix = _by_label(table._replace(names=names), observed.calendar, 0, observed.length, "exog")
    if matrix is None:
        matrix = _by_position(table.matrix, observed)
    batch = Batch.single(observed.values, matrix.copy())
    batch = without_leading_gaps(batch, names) if whole else batch
    for row, j in np.argwhere(unusable_cells(matrix, names, batch.values))[:1].tolist():
        where = observed.labels(row, row + 1)[0]
        raise InputError(f"exog {unusable(table.names[j], matrix[row, j], where)}")
    return observed._replace(pieces=(batch,), regressor_names=names)


def future_regressors(
    observed: Observed, future_exog: Any, steps: int, delays: Mapping[str, int] | None = None
) -> Floats:
    """The regressors of the `steps` positions that follow one series.

    One that acts after a delay is not needed in so many last rows, and is 0 there.
    """
    name, calendar, n = "future_exog", observed.calendar, observed.length
    if future_exog is None and not observed.regressor_names:
        return np.empty((steps, 0))
    needed = needed_cells(observed.regressor_names, delays, steps)
    used, rows = needed[0], int(needed.any(axis=1).sum())
    future, names = np.zeros(needed.shape), observed.regressor_names
    if names and not rows:
        return future
    if not used.all() and _named_columns(collected(future_exog), names) is not None:
        names = tuple(compress(names, used))
    table = _table(future_exog, names, name, rows)
    matrix = _by_label(table, calendar, n, n + rows, name)
    matrix = table.matrix if matrix is None else matrix
    if not rows <= len(matrix) <= steps:
        raise InputError(f"{name} has {plural(len(matrix), 'row')}: it needs {rows:,}, one a step")
    future[:rows, used if len(names) < len(used) else slice(None)] = matrix[:rows]
    future[~needed] = 0
    for row, j in np.argwhere(unusable_cells(future, observed.regressor_names))[:1].tolist():
        where = calendar.show(n + row) if calendar.axis.dated else f"step {row + 1}"
        raise InputError(f"{name} {unusable(observed.regressor_names[j], future[row, j], where)}")
    return future


def needed_cells(names: Sequence[str], delays: Mapping[str, int] | None, steps: int) -> Bools:
    """Steps × regressors: the future values that reach a forecast, given the regressors' delays."""
    return np.arange(steps)[:, None] < [steps - (delays or {}).get(name, 0) for name in names]


def future_notes(observed: Observed, future: Floats, future_exog: Any) -> tuple[str, ...]:
    """What was assumed about `future`, which `future_regressors` read from `future_exog`."""
    if not (names := observed.regressor_names):
        return ()
    if any(
        x is not None and (future[:, j] >= len(x)).any()
        for j, x in enumerate(map(categories_of, names))
    ):
        names = _table(future_exog, names, "future_exog", len(future)).names
    return (
        *missing_note(names, future, "steps ahead"),
        *unseen_notes(names, observed.batch, future),
    )


def joined(
    calendar: Calendar, series: Any, times: Ints, matrix: Floats, first: Ints, count: int
) -> tuple[Floats, Ints, Ints]:
    """Join rows of `series` on time with `count` positions of each series, from its `first`.

    The result is series × positions × columns, with NaN where there is no row. It comes with the
    rows that were used, and those of them that differ from another of their time.
    """
    rows = np.flatnonzero(times != NO_TIME)
    series, times = np.broadcast_to(series, len(times))[rows], times[rows]
    positions = calendar.positions(times, series)
    # In a panel, a row of a series with uneven times stands for its nearest step.
    near = (calendar.grid.take(series).fit == LOOSE) & (calendar.size > 1)
    steps = positions - first[series]
    used = (near | (calendar.times(positions, series) == times)) & (steps >= 0) & (steps < count)
    rows, cells = rows[used], (series[used], steps[used])
    result = np.full((calendar.size, count, matrix.shape[1]), np.nan)
    result[cells] = matrix[rows]
    return result, rows, rows[differs(result[cells], matrix[rows]).any(axis=1)]


def _table(exog: Any, names: Sequence[str] | None, name: str, rows: int) -> _Table:
    if exog is None:
        if names:
            raise InputError(f"{name} is needed: the model has the regressors {list(names)}")
        return _Table(np.empty((rows, 0)), (), None)
    if names is not None and not names:
        raise InputError(f"{name} was given, but the model has no regressors: fit it with exog=")
    exog = collected(exog)
    labels = exog.index if is_a(exog, "pandas", "Series", "DataFrame") else None
    columns = _named_columns(exog, names)
    if columns is None:
        return _unnamed_table(exog, names, name, rows)._replace(labels=labels)
    titles = [str(title) for title, _ in columns]
    _check_width(len(names or titles), name)
    for title in names or titles:
        if titles.count(title) != 1:
            fault = "more than one" if title in titles else "no"
            raise InputError(f"{name} has {fault} column {title!r}: its columns are {titles}")
    known, names = names is not None, tuple(names or titles)
    chosen = [columns[titles.index(title)][1] for title in names]
    if isinstance(exog, Mapping):
        labels = _shared_labels(chosen, name)
        chosen = [[column] if np.isscalar(column) else column for column in chosen]
    places = [f"{name}[{title!r}]" for title in names]
    read = [read_regressor(*each, known) for each in zip(names, chosen, places, strict=True)]
    names = tuple(title for title, _ in read)
    vectors = [vector(x, place) for (_, x), place in zip(read, places, strict=True)]
    if len(lengths := {len(x) for x in vectors}) > 1:
        raise InputError(f"{name} has columns of different lengths: {sorted(lengths)}")
    matrix = np.column_stack(vectors) if vectors else np.empty((rows, 0))
    return _Table(matrix, names, labels, [pair for pair in columns if str(pair[0]) not in names])


def _check_width(count: int, name: str) -> None:
    """Before any column is copied."""
    if count > MOST_COLUMNS:
        raise InputError(f"{name} has {count:,} regressors; the limit is {MOST_COLUMNS:,}")


def _unnamed_table(exog: Any, names: Sequence[str] | None, name: str, rows: int) -> _Table:
    _check_width(math.prod(getattr(exog, "shape", ())[1:]), name)
    coded = any(categories_of(x) is not None for x in names) if names else _holds_text(exog)
    cells = np.asarray(exog, dtype=object) if coded else floats(exog, name)
    matrix = _unnamed_columns(cells, names, name, rows)
    titles = tuple(names or (f"x{i + 1}" for i in range(matrix.shape[1])))
    if not coded:
        return _Table(matrix, titles, None)
    columns = [exog] if cells.shape == (len(matrix),) else matrix.T
    return _table(dict(zip(titles, columns, strict=True)), names, name, rows)


def _holds_text(exog: Any) -> bool:
    if getattr(getattr(exog, "dtype", None), "kind", "O") in "fiub" or isinstance(exog, str):
        return False
    return holds_categories(exog) or holds_categories(np.asarray(exog, dtype=object).ravel())


def _named_columns(exog: Any, names: Sequence[str] | None) -> list[tuple[Any, Any]] | None:
    """The (name, column) pairs of `exog`; None if its columns go by position."""
    if isinstance(exog, Mapping):
        return list(exog.items())
    if is_a(exog, "pandas", "Series") or is_a(exog, "polars", "Series"):
        columns = None if exog.name in (None, "") else [(exog.name, exog)]
    else:
        columns = columns_of(exog)
    if columns is None or [title for title, _ in columns] == list(range(len(columns))):
        return None
    numbered = names is not None and list(names) == [f"x{i + 1}" for i in range(len(columns))]
    strangers = numbered and not any(title in (names or ()) for title, _ in columns)
    return None if strangers else columns


def _unnamed_columns(matrix: Floats, names: Sequence[str] | None, name: str, rows: int) -> Floats:
    if matrix.ndim < 2:
        one_row = rows == 1 and names is not None and matrix.size == len(names)
        matrix = matrix.reshape((1, -1) if one_row else (-1, 1))
    if matrix.ndim != 2:
        raise InputError(f"{name} must have one column a regressor, not the shape {matrix.shape}")
    if names is not None and matrix.shape[1] != len(names):
        raise InputError(
            f"{name} has {plural(matrix.shape[1], 'column')}: "
            f"it needs {len(names)}, for {list(names)}"
        )
    return matrix


def _shared_labels(columns: list[Any], name: str) -> Any:
    indexes = [column.index for column in columns if is_a(column, "pandas", "Series")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError(f"{name} holds Series with different labels: join them in one DataFrame")
    return indexes[0] if indexes else None


def _by_label(table: _Table, calendar: Calendar, start: int, stop: int, name: str) -> Floats | None:
    """The rows labelled as these positions, NaN where there is none; None if labels cannot tell."""
    labels, axis, count = _row_labels(table, calendar.axis.name, name), calendar.axis, stop - start
    if labels is None or not len(labels):
        return None
    if (rows := _by_other_label(labels, calendar, start, stop)) is not None:
        return _rows(table.matrix, rows)
    if (times := matched_times(axis, labels, name)) is None:
        return None
    wanted = calendar.times(np.arange(start, stop))
    first = int(times.searchsorted(wanted[0]))
    if np.array_equal(times[first : first + count], wanted) and (times[1:] > times[:-1]).all():
        return table.matrix[first : first + count]
    matrix, used, clashes = joined(calendar, 0, times, table.matrix, np.array([start]), count)
    if not axis.dated and len(np.unique(times[used])) < count:
        counted = calendar.grid.scale != YEARS and len(times) == count and not len(used)
        if counted or is_default(labels):
            return None
    if len(clashes):
        where = axis.show(int(times[clashes].min()))
        raise InputError(f"{name} has duplicate rows at {where} that differ: keep one of them")
    # A table that misses a step ahead, or the whole past, was not meant for this series.
    absent = np.flatnonzero(~np.isin(wanted, times[used]))
    if len(absent) >= (1 if start else count) and any(map(is_optional, table.names)):
        where = calendar.show(start + absent.item(0))
        raise InputError(f"{name} {unusable(table.names[0], np.nan, where)}")
    return np.asarray(matrix[0])


def _row_labels(table: _Table, own: Any, name: str) -> Any:
    """The index or, in place of row numbers, the column named `own` or one of distinct dates."""
    index = table.labels
    if index is not None and (index.dtype.kind != "i" or index.name is not None):
        return index
    found = {}
    for title, column in table.others:
        with contextlib.suppress(ValueError):  # ragged, or text that only begins like dates
            if np.asarray(column).dtype.kind not in "MOU" and title != own:
                continue
            import pandas as pd

            cells = column.to_pylist() if hasattr(column, "to_pylist") else column
            labels = pd.Index(list(cells) if np.ndim(cells) else [cells], name=str(title))
            if not 0 < len(labels) == len(table.matrix):
                continue
            if title == own:
                return labels
            dated = read_labels(labels)[0].dated or spelt_dates(labels) is not None
            if dated and labels.is_unique:
                found[title] = labels
    if len(found) > 1:
        raise InputError(
            f"{name} has the columns of dates {list(found)}: keep the one for its rows"
        )
    return next(iter(found.values()), index)


def _by_other_label(labels: Any, calendar: Calendar, start: int, stop: int) -> Ints | None:
    """The row of each position, or -1, where both have the same labels that are not times."""
    if calendar.axis.kind != "other" or stop > calendar.lengths[0]:
        return None
    if is_default(labels) or not labels.is_unique:
        return None
    rows: Ints = labels.get_indexer(calendar.labels(start, stop))
    shared = (rows >= 0).all() if labels.dtype.kind == "i" else (rows >= 0).any()
    return rows if shared else None


def _by_position(matrix: Floats, observed: Observed) -> Floats:
    """Rows that go with the rows of the series as it was given, or else with its positions."""
    n = len(observed.values)
    rows, given = observed.source or (None, n)
    if rows is not None and len(matrix) == given:
        return _rows(matrix, rows)
    if len(matrix) != n:
        raise InputError(
            f"exog has {plural(len(matrix), 'row')}, but the series has {given:,}: "
            "give one row for each, and pass rows for the future as future_exog"
        )
    return matrix


def _rows(matrix: Floats, rows: Ints) -> Floats:
    return np.where((rows >= 0)[:, None], matrix[rows], np.nan)
