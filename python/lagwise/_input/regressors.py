"""Regressors: columns matched by name, rows matched to the series."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lagwise._calendar.axis import read_labels
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.grid import YEARS
from lagwise._calendar.order import spelt_dates
from lagwise._checks import InputError, plural
from lagwise._input.series import Observed, is_default, matched_times
from lagwise._input.values import collected, columns_of, floats, is_a, vector
from lagwise._types import Floats, Ints


class _Table(NamedTuple):
    matrix: Floats
    names: tuple[str, ...]
    #: The pandas index of the rows, if they have one.
    labels: Any
    #: The (name, column) pairs that are not regressors.
    others: Sequence[tuple[Any, Any]] = ()


def past_regressors(
    exog: Any, observed: Observed, *, name: str = "exog", names: Sequence[str] | None = None
) -> tuple[Floats, tuple[str, ...]]:
    """One row for each value of `observed`, and the names of the columns.

    With `names`, these are the columns wanted. A regressor may be NaN only where the series is.
    """
    n = len(observed.values)
    table = _table(exog, names, name, n)
    if not table.names:
        return np.empty((n, 0)), ()
    end = 0 if observed.calendar is None else observed.calendar.length
    matrix = _by_label(table, observed.calendar, end - n, end, name)
    if matrix is None:
        matrix = _by_position(table.matrix, observed, name)
    if (bad := _first_unusable(matrix, observed.values)) is not None:
        where = observed.labels(bad[0], bad[0] + 1)[0]
        raise InputError(f"{name} {unusable(table.names[bad[1]], matrix[bad], where)}")
    return matrix, table.names


def future_regressors(
    future_exog: Any, names: Sequence[str], calendar: Calendar | None, n: int, steps: int
) -> Floats:
    """The columns `names` for the `steps` positions that follow a series of length `n`."""
    name = "future_exog"
    table = _table(future_exog, names, name, steps)
    if not names:
        return np.empty((steps, 0))
    matrix = _by_label(table, calendar, n, n + steps, name)
    if matrix is None:
        matrix = table.matrix
        if len(matrix) != steps:
            raise InputError(
                f"{name} has {plural(len(matrix), 'row')}: it needs {steps:,}, one a step"
            )
    if (bad := _first_unusable(matrix, np.zeros(steps))) is not None:
        where = f"step {bad[0] + 1}"
        if calendar is not None and calendar.axis.dated:
            where = calendar.axis.show(calendar.times(n, n + steps)[bad[0]])
        raise InputError(f"{name} {unusable(names[bad[1]], matrix[bad], where)}")
    return matrix


def unusable_cells(matrix: Floats, values: Floats) -> Any:
    """Where regressors are infinite, or missing although the series is not."""
    return np.isinf(matrix) | (np.isnan(matrix) & ~np.isnan(values)[:, None])


def _first_unusable(matrix: Floats, values: Floats) -> tuple[int, int] | None:
    if np.isfinite(matrix).all():
        return None
    rows, columns = np.nonzero(unusable_cells(matrix, values))
    return (int(rows[0]), int(columns[0])) if len(rows) else None


def unusable(column: str, value: float, where: Any) -> str:
    """Why a regressor is refused; follows the name of the argument."""
    fault = "an infinite value" if np.isinf(value) else "no value"
    return f"has {fault} for {column!r} at {where}: a regressor needs a finite number there"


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
        matrix = _unnamed_columns(floats(exog, name), names, name, rows)
        numbered = (f"x{i + 1}" for i in range(matrix.shape[1]))
        return _Table(matrix, tuple(names or numbered), labels)
    titles = [str(title) for title, _ in columns]
    for title in names or titles:
        if titles.count(title) != 1:
            fault = "more than one" if title in titles else "no"
            raise InputError(f"{name} has {fault} column {title!r}: its columns are {titles}")
    names = tuple(names or titles)
    chosen = [columns[titles.index(title)][1] for title in names]
    if isinstance(exog, Mapping):
        labels = _shared_labels(chosen, name)
        chosen = [[column] if np.isscalar(column) else column for column in chosen]
    vectors = [vector(x, f"{name}[{title!r}]") for title, x in zip(names, chosen, strict=True)]
    if len(lengths := {len(x) for x in vectors}) > 1:
        raise InputError(f"{name} has columns of different lengths: {sorted(lengths)}")
    matrix = np.column_stack(vectors) if vectors else np.empty((rows, 0))
    return _Table(matrix, names, labels, [pair for pair in columns if str(pair[0]) not in names])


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


def _by_label(
    table: _Table, calendar: Calendar | None, start: int, stop: int, name: str
) -> Floats | None:
    """The rows labelled as these positions, NaN where there is none; None if labels cannot tell."""
    labels = _row_labels(table, calendar, name)
    if labels is None or not len(labels):
        return None
    if calendar and (rows := _by_other_label(labels, calendar, start, stop)) is not None:
        return _rows(table.matrix, rows)
    times = matched_times(calendar, labels, name)
    if times is None or calendar is None:
        return None
    wanted = calendar.times(start, stop)
    if np.array_equal(times, wanted):
        return table.matrix
    order = np.argsort(times, kind="stable")
    times, matrix = times[order], table.matrix[order]
    rows = np.searchsorted(times, wanted).clip(max=len(times) - 1)
    found = times[rows] == wanted
    if not calendar.axis.dated and not found.all():
        counted = calendar.grid.scale != YEARS and len(times) == len(wanted) and not found.any()
        if counted or is_default(labels):
            return None
    repeats = np.flatnonzero((times[1:] == times[:-1]) & np.isin(times[1:], wanted))
    clash = ~np.isclose(matrix[repeats], matrix[repeats + 1], 0, 0, equal_nan=True).all(axis=1)
    if clash.any():
        where = calendar.axis.show(times[repeats[clash][0]])
        raise InputError(f"{name} has duplicate rows at {where} that differ: keep one of them")
    return _rows(matrix, np.where(found, rows, -1))


def _row_labels(table: _Table, calendar: Calendar | None, name: str) -> Any:
    """The index, or where that has only row numbers, a column of distinct times."""
    index = table.labels
    if index is not None and (index.dtype.kind != "i" or index.name is not None):
        return index
    found, own = {}, calendar and calendar.axis.name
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
    if calendar.axis.kind != "other" or stop > calendar.length or is_default(labels):
        return None
    if not labels.is_unique:
        return None
    rows: Ints = labels.get_indexer(calendar.labels(start, stop))
    shared = (rows >= 0).all() if labels.dtype.kind == "i" else (rows >= 0).any()
    return rows if shared else None


def _by_position(matrix: Floats, observed: Observed, name: str) -> Floats:
    """Rows that go with the rows of the series as it was given, or else with its positions."""
    n = len(observed.values)
    rows, given = observed.source or (None, n)
    if rows is not None and len(matrix) == given:
        return _rows(matrix, rows)
    if len(matrix) != n:
        raise InputError(
            f"{name} has {plural(len(matrix), 'row')}, but the series has {given:,}: "
            "give one row for each, and pass rows for the future as future_exog"
        )
    return matrix


def _rows(matrix: Floats, rows: Ints) -> Floats:
    return np.where((rows >= 0)[:, None], matrix[rows], np.nan)
