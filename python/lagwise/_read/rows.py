"""A table's rows once their times are known: choosing columns, ordering and merging repeats."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise._calendar.alignment import differs, time_order
from lagwise._calendar.axis import Axis
from lagwise._checks import InputError, choice, plural
from lagwise._read import long_format
from lagwise._read.dates import DayOrder, Times, in_zone
from lagwise._read.formats import load_table
from lagwise._read.numerals import text_of
from lagwise._read.row_times import row_times, timed_rows
from lagwise._read.table import Table, listed
from lagwise._read.time_columns import time_columns
from lagwise._read.values import not_a_number, numbers_in, value_columns
from lagwise._types import Floats, Ints

_COMBINATIONS = ("first", "last", "mean", "sum")


@dataclass(frozen=True)
class Options:
    """What to read and how; see `lagwise.read` and `lagwise.read_panel`."""

    path: Any
    value: Any = None
    time: Any = None
    series: Any = None
    id: Any = None
    exog: Any = None
    sheet: Any = None
    step: str | None = None
    freq: Any = None
    date_format: str | None = None
    dayfirst: bool | None = None
    duplicates: str | None = None
    tz: Any = None
    decimal: str | None = None
    missing: Any = None
    separator: str | None = None
    encoding: str | None = None
    #: Whether a bad number or a conflict costs only its own series, if most series are sound.
    skip_bad_series: bool = False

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
    time_columns: list[str]
    times: Times
    options: Options
    #: Why each series that was skipped cannot be read, by its code.
    failures: dict[int, InputError] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Options) -> Rows:
        table = load_table(options.path, options.sheet, options.separator, options.encoding)
        columns: list[str] = []
        if options.time is not False:
            table = long_format.melted(table, options.value)
            columns = table.named("time", options.time) or time_columns(table, options.date_format)
        if not columns:
            if len(table.names) > 1:  # in a lone column, an empty line is a missing value
                empty = (table.cells.isna() | (table.cells == "")).all(axis=1)
                table = replace(table, cells=table.cells[~empty])
            return cls(table, columns, Times(np.arange(len(table.cells)), False), options)
        times = row_times(
            table, columns, DayOrder(options.dayfirst, options.freq), options.date_format
        )
        return cls(table, columns, times, options).take(
            timed_rows(table, columns, times, options.step)
        )

    def take(self, rows: Any) -> Rows:
        if rows.all():
            return self
        table = replace(self.table, cells=self.table.cells[rows])
        return replace(self, table=table, times=self.times.take(rows))

    def id_columns(self, taken: Sequence[str]) -> list[str]:
        times = self.times.values if self.time_columns else None
        return self.table.named("id", self.options.id) or long_format.id_columns(
            self.table, times, taken
        )

    def value_columns(self, value: Any, taken: Sequence[str], several: bool) -> list[str]:
        columns = self.table.named("value", value) or value_columns(self.table, taken)
        if len(columns) > 1 and not several:
            raise InputError(
                f"the columns {listed(columns)} hold numbers: choose one with value=..."
            )
        return columns

    def ordered(self, columns: list[str], series: Ints, regressors: Sequence[str] = ()) -> Ordered:
        """The rows of each of `columns` in turn, which belong to `series`, put in order."""
        options, table, length = self.options, self.table, len(self.table.cells)
        numbers = [self._numbers(columns, series)]
        numbers += [self._numbers([x] * len(columns), series) for x in regressors]
        if np.isnan(numbers[0]).all():
            raise InputError(f"{listed(columns)} has no values: check the file, and value=...")
        times, zone = self.times.values, None
        if self.times.dated:
            lines = table.cells.index
            times, zone = in_zone(self.times, options.tz, series[:length], lines, table.notes)
        elif options.tz is not None:
            raise InputError(f"tz={options.tz!r} needs dates, and the file has none")
        times = np.tile(times, len(columns)) if len(columns) > 1 else times
        later = (series[1:] == series[:-1]) & (times[1:] > times[:-1])
        if not (later | (series[1:] > series[:-1])).all():
            order, repeated = time_order(series, times)
            if (np.diff(order)[np.diff(series[order]) == 0] < 0).any():
                table.notes.append("Sorted the rows into time order.")
            series, times, numbers = series[order], times[order], [x[order] for x in numbers]
            if repeated.any():
                numbers = self._merged(numbers, ~repeated, series, order % length)
                series, times = series[~repeated], times[~repeated]
        return Ordered(series, self._index(times, zone), numbers)

    def _numbers(self, columns: list[str], series: Ints) -> Floats:
        """The numbers in each of `columns` in turn."""
        table, length = self.table, len(self.table.cells)
        decimal, missing = self.options.decimal, self.options.missing
        found = {x: numbers_in(table, x, decimal, missing) for x in dict.fromkeys(columns)}
        values = np.concatenate([found[x] for x in columns])
        self._refuse(
            np.isinf(values),
            series,
            lambda i: not_a_number(table, columns[i // length], i % length),
        )
        return values

    def _refuse(self, bad: Any, series: Ints, error_at: Callable[[int], InputError]) -> None:
        """Raise the error of the first `bad` row, or record that of each series that has one."""
        if not len(rows := np.flatnonzero(bad)):
            return
        codes, first = np.unique(series[rows], return_index=True)
        if not self.options.skip_bad_series or 2 * len(codes) > series.max() + 1:
            raise error_at(rows[0])
        self.failures.update(zip(codes, map(error_at, rows[first]), strict=True))

    def _merged(self, numbers: list[Floats], first: Any, series: Ints, rows: Ints) -> list[Floats]:
        """One value for each run of rows that share a time."""
        if (rule := self.options.duplicates) is not None:
            count = plural(int((~first).sum()), "row")
            groups = pd.DataFrame(dict(enumerate(numbers))).groupby(first.cumsum())
            self.table.notes.append(f'Combined {count} of repeated times by duplicates="{rule}".')
            merged = groups.sum(min_count=1) if rule == "sum" else groups.agg(rule)
            if rule == "sum":  # a price does not add up as sales do
                merged.iloc[:, 1:] = groups.mean().iloc[:, 1:]
            return list(merged.to_numpy().T)
        same = ~np.any([differs(x[1:], x[:-1]) for x in numbers], axis=0)
        clashes = ~first[1:] & ~same
        total = int(clashes.sum())
        self._refuse(clashes, series, lambda i: self._conflict(rows[i : i + 2], total))
        if copies := int((~first[1:] & same).sum()):
            self.table.notes.append(f"Dropped {plural(copies, 'row')} that repeated another.")
        return [x[first] for x in numbers]

    def _conflict(self, pair: Ints, count: int) -> InputError:
        cells = self.table.cells.iloc[pair]
        time = " ".join(text_of(cells[column].iloc[0]) for column in self.time_columns)
        time = time.removesuffix(" 00:00:00")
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
        name = (
            None
            if not self.time_columns
            else self.time_columns[0]
            if len(self.time_columns) == 1
            else "date"
        )
        if self.times.dated:
            return Axis("datetime", name, pd.date_range("2000", periods=1).unit, zone).labels(times)
        whole = not (times % 1).any() and np.abs(times).max() < 2**53
        return pd.Index(times.astype(np.int64) if whole else times, name=name)

    def attributes(self, what: str, found: Ordered) -> dict[Any, Any]:
        """A result's ``attrs``: the notes on what was read and assumed, and the file if named."""
        first, last = (
            str(x).removesuffix(" 00:00:00") for x in (found.labels.min(), found.labels.max())
        )
        span = f"from {first} to {last}, by {listed(self.time_columns)}"
        read = f"Read {plural(len(found.labels), 'row')} of {what} "
        notes = [
            read + (span if self.time_columns else "in the file's order") + ".",
            *self.table.notes,
        ]
        if missing := int(np.isnan(found.columns[0]).sum()):
            notes.append(f"The value is missing in {plural(missing, 'row')}.")
        path = self.options.path
        file = (
            os.path.abspath(os.path.expanduser(path))
            if isinstance(path, str | os.PathLike)
            else None
        )
        return {"notes": tuple(dict.fromkeys(notes)), "file": file}
