"""A table's rows once their times are known: choosing columns, ordering and merging repeats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lagwise._app import shapes
from lagwise._app.amounts import amounts, value_columns
from lagwise._app.dates import Times, in_zone
from lagwise._app.numerals import text_of
from lagwise._app.table import Table, listed
from lagwise._app.time_columns import row_times, time_columns, timed_rows
from lagwise._data.axis import Axis
from lagwise._data.checks import InputError, choice
from lagwise._data.placing import plural
from lagwise._data.types import Floats, Ints

_COMBINATIONS = ("first", "last", "mean", "sum")


@dataclass(frozen=True)
class Options:
    """How to read cells and rows; see `lagwise.read`."""

    step: str | None
    dayfirst: bool | None
    duplicates: str | None
    tz: Any
    decimal: str | None
    missing: Any

    def __post_init__(self) -> None:
        choice("duplicates", self.duplicates, (*_COMBINATIONS, None))
        choice("decimal", self.decimal, (".", ",", None))
        choice("dayfirst", self.dayfirst, (True, False, None))


class Ordered(NamedTuple):
    """Rows by series and time."""

    series: Ints
    labels: Any
    #: The values, then the regressors.
    columns: list[Floats]


@dataclass(frozen=True)
class Rows:
    """A long table whose every row has a time."""

    table: Table
    #: The columns that gave the times.
    clock: list[str]
    times: Times
    options: Options

    @classmethod
    def of(cls, table: Table, value: Any, time: Any, options: Options) -> Rows:
        if time is not False:
            table = shapes.lengthened(table, value)
        clock = [] if time is False else table.named("time", time) if time else time_columns(table)
        if not clock:
            if len(table.names) > 1:  # in a lone column, an empty line is a missing value
                empty = (table.cells.isna() | (table.cells == "")).all(axis=1)
                table = replace(table, cells=table.cells[~empty])
            return cls(table, clock, Times(np.arange(len(table.cells)), False), options)
        times = row_times(table, clock, options.dayfirst)
        return cls(table, clock, times, options).take(timed_rows(table, clock, times, options.step))

    def take(self, rows: Any) -> Rows:
        if rows.all():
            return self
        table = replace(self.table, cells=self.table.cells[rows])
        return replace(self, table=table, times=self.times.take(rows))

    def id_columns(self, id: Any, taken: Sequence[str]) -> list[str]:
        if id:
            return self.table.named("id", id)
        return shapes.id_columns(self.table, self.times.values, [*self.clock, *taken])

    def value_columns(self, value: Any, taken: Sequence[str], several: bool) -> list[str]:
        if value is None:
            columns = value_columns(self.table, [*self.clock, *taken])
        else:
            columns = self.table.named("value", value)
        if len(columns) > 1 and not several:
            raise InputError(
                f"the columns {listed(columns)} hold numbers: choose one with value=..."
            )
        return columns

    def ordered(self, columns: list[str], series: Ints, regressors: Sequence[str] = ()) -> Ordered:
        """The rows of each of `columns` in turn, which belong to `series`, put in order."""
        options, table, copies = self.options, self.table, len(columns)
        found = [
            amounts(table, x, options.decimal, options.missing) for x in (*columns, *regressors)
        ]
        numbers = [np.concatenate(found[:copies]), *(np.tile(x, copies) for x in found[copies:])]
        if np.isnan(numbers[0]).all():
            raise InputError(f"{listed(columns)} has no values: check the file, and value=...")
        times, zone = self.times.values, None
        if self.times.dated:
            lines = table.cells.index
            times, zone = in_zone(self.times, options.tz, series[: len(times)], lines, table.notes)
        elif options.tz is not None:
            raise InputError(f"tz={options.tz!r} needs dates, and the file has none")
        times = np.tile(times, copies) if copies > 1 else times
        if not (
            (series[1:] > series[:-1]) | ((series[1:] == series[:-1]) & (times[1:] > times[:-1]))
        ).all():
            order = np.lexsort((times, series))
            if (np.diff(order)[np.diff(series[order]) == 0] < 0).any():
                table.notes.append("Sorted the rows into time order.")
            series, times, numbers = series[order], times[order], [x[order] for x in numbers]
            first = np.append(True, (series[1:] != series[:-1]) | (times[1:] != times[:-1]))
            if not first.all():
                numbers = self._merged(numbers, first, order % len(table.cells))
                series, times = series[first], times[first]
        return Ordered(series, self._index(times, zone), numbers)

    def _merged(self, numbers: list[Floats], first: Any, rows: Ints) -> list[Floats]:
        """One value for each run of rows that share a time."""
        import pandas as pd

        rule, count = self.options.duplicates, plural(int((~first).sum()), "row")
        groups = pd.DataFrame(dict(enumerate(numbers))).groupby(first.cumsum())
        if rule is not None:
            self.table.notes.append(f'Combined {count} of repeated times by duplicates="{rule}".')
            merged = groups.sum(min_count=1) if rule == "sum" else groups.agg(rule)
            if rule == "sum":  # a price does not add up as sales do
                merged.iloc[:, 1:] = groups.mean().iloc[:, 1:]
            return list(merged.to_numpy().T)
        matrix = np.column_stack(numbers)
        same = np.isclose(matrix[1:], matrix[:-1], 0, 0, equal_nan=True).all(axis=1)
        if len(clashes := np.flatnonzero(~first[1:] & ~same)):
            raise self._conflict(rows[clashes[0] : clashes[0] + 2], len(clashes))
        self.table.notes.append(f"Dropped {count} that repeated another.")
        return [x[first] for x in numbers]

    def _conflict(self, pair: Ints, count: int) -> InputError:
        cells = self.table.cells.iloc[pair]
        time = " ".join(text_of(cells[column].iloc[0]) for column in self.clock)
        remedy = ", ".join(f'duplicates="{rule}"' for rule in _COMBINATIONS)
        if count > len(self.table.cells) / 4:
            remedy += "; or, if the file holds many series, id=..."
        elif ":" in time:
            remedy += "; or tz=... if the clocks went back"
        return InputError(
            f"lines {cells.index[0]} and {cells.index[1]} have different values for the same time, "
            f"{time} ({plural(count, 'such duplicate')}): give one of {remedy}"
        )

    def _index(self, times: Any, zone: Any) -> Any:
        import pandas as pd

        name = None if not self.clock else self.clock[0] if len(self.clock) == 1 else "date"
        if self.times.dated:
            return Axis("datetime", name, pd.date_range("2000", periods=1).unit, zone).labels(times)
        whole = not (times % 1).any() and np.abs(times).max() < 2**53
        return pd.Index(times.astype(np.int64) if whole else times, name=name)

    def notes(self, what: str, found: Ordered) -> tuple[str, ...]:
        """What was read, then what was assumed."""
        first, last = (
            str(x).removesuffix(" 00:00:00") for x in (found.labels.min(), found.labels.max())
        )
        span = f"from {first} to {last}, by {listed(self.clock)}"
        read = f"Read {plural(len(found.labels), 'row')} of {what} "
        notes = [read + (span if self.clock else "in the file's order") + ".", *self.table.notes]
        if missing := int(np.isnan(found.columns[0]).sum()):
            notes.append(f"The value is missing in {plural(missing, 'row')}.")
        return tuple(dict.fromkeys(notes))
