"""A table's rows once their times are known: choosing columns, ordering and merging repeats."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise._calendar.alignment import time_order
from lagwise._calendar.axis import DAY, MONTH, NO_TIME, Axis
from lagwise._checks import InputError, choice, listed, plural
from lagwise._read import long_format
from lagwise._read.dates import Times, in_zone
from lagwise._read.formats import load_table
from lagwise._read.numerals import text_of
from lagwise._read.row_times import row_times, timed_rows
from lagwise._read.table import Options, Table, blank
from lagwise._read.time_columns import time_columns
from lagwise._read.values import categories_in, not_a_number, numbers_in
from lagwise._types import Floats, Ints

_COMBINATIONS = ("first", "last", "mean", "sum")
#: Each cycle's length, by how much that varies, and how to say which one a row belongs to.
_CYCLES = {
    "year": (12 * MONTH, 8 * DAY, "write calendar years, or fiscal ones like 2020/21"),
    "day": (DAY, 0, "give each row its own date, and write the end of a day as 24:00"),
}


@dataclass(frozen=True)
class Rows:
    """A long table whose every row has a time."""

    table: Table
    time_columns: list[str]
    times: Times
    #: Why each series that was skipped cannot be read, by its code.
    failures: dict[int, InputError] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Options) -> Rows:
        choice("duplicates", options.duplicates, (*_COMBINATIONS, None))
        choice("decimal", options.decimal, (".", ",", None))
        choice("dayfirst", options.dayfirst, (True, False, None))
        table = long_format.melted(given := replace(load_table(options), options=options))
        timed = options.time is not False or table is not given
        named = table.named("time", None if options.time is False else options.time)
        columns = named or (time_columns(table) if timed else [])
        if columns:
            times = row_times(table, columns)
            return cls(table, columns, times).take(timed_rows(table, columns, times))
        if len(table.names) > 1:  # in a lone column, an empty line is a missing value
            table.cells = table.cells[~table.cells.apply(blank).all(axis=1)]
        return cls(replace(table), columns, Times(np.arange(len(table.cells)), False))

    def take(self, rows: Any) -> Rows:
        if rows.all():
            return self
        table = replace(self.table, cells=self.table.cells[rows])
        return replace(self, table=table, times=self.times.take(rows))

    def ordered(self, columns: list[str], series: Ints, regressors: list[str]) -> tuple[Ints, Any]:
        """The rows of each of `columns` in turn, which belong to `series`, by series and time.

        They come as each row's series, and a frame of the values and then the regressors.
        """
        table, length = self.table, len(self.table.cells)
        found = pd.DataFrame({0: self._numbers(columns, series)}, copy=False)
        for j, name in enumerate(regressors, 1):
            if (words := categories_in(table, name)) is not None:
                found[j] = words[found.index % length]
            else:
                found[j] = self._numbers([name] * len(columns), series)
        if found[0].isna().all():
            raise InputError(f"{listed(columns)} has no values: check the file, and value=...")
        times, zone = in_zone(self.times, series[:length], table)
        times = np.tile(times, len(columns)) if len(columns) > 1 else times
        if (skipped := times == NO_TIME).any():
            for line in table.cells.index[found.index[skipped & found[0].notna()] % length]:
                raise InputError(f"line {line}: the clocks skipped this time: check or drop tz=...")
            table.notes.append("Left out the empty rows for times that the clocks skipped.")
            series, times, found = series[~skipped], times[~skipped], found[~skipped]
        later = (series[1:] == series[:-1]) & (times[1:] > times[:-1])
        if not (later | (series[1:] > series[:-1])).all():
            series, times, found = self._sorted(series, times, found.set_axis(found.index % length))
        found.index = self._index(times, zone)
        if (table.across or self.time_columns[1:]) and not regressors:
            # Such a form has a place for each part of a year or a day before its value is known.
            values = found[0].groupby(series)
            ahead = (values.bfill().isna() & values.ffill().notna()).to_numpy()
            if ahead.any() and (np.diff(np.unique(times)) < 360 * DAY).any():
                table.notes.append("Left out the blanks after the last value.")
                return series[~ahead], found[~ahead]
        return series, found

    def _sorted(self, series: Ints, times: Any, found: Any) -> Any:
        """The same, in order and without repeats. The index of `found` has the table's rows."""
        order, repeated = time_order(series, times)
        if (np.diff(order)[np.diff(series[order]) == 0] < 0).any():
            if self.times.dated and repeated.mean() < 0.25:
                self._check_sequence(found.index[np.argsort(series, kind="stable")], series[order])
            self.table.notes.append("Sorted the rows into time order.")
        series, times, found = series[order], times[order], found.iloc[order]
        found = self._merged(found, repeated, series) if repeated.any() else found
        return series[~repeated], times[~repeated], found

    def _check_sequence(self, rows: Ints, series: Ints) -> None:
        """Refuse rows that run steadily past the end of a year or a day, yet fall back by one."""
        alike = np.diff(series) == 0
        moves, rows = np.diff(self.times.values[rows])[alike], rows[1:][alike]
        step = np.median(moves)
        for name, (cycle, slack, remedy) in _CYCLES.items():
            steady = abs((moves - step + cycle / 2) % cycle - cycle / 2) <= slack
            back = abs(moves - step + np.sign(step) * cycle) <= slack
            if 0 < abs(step) < cycle / 3 and steady.mean() > 0.9 and back.any():
                raise InputError(
                    f"line {self.table.cells.index[rows[back][0]]}: the times run on into another "
                    f"{name}, but the {name} in {listed(self.time_columns)} does not change with "
                    f"them: {remedy}; or put the rows in time order if their dates are right"
                )

    def _numbers(self, columns: list[str], series: Ints) -> Floats:
        """The numbers in each of `columns` in turn."""
        table, n = self.table, len(self.table.cells)
        found = {x: numbers_in(table, x) for x in dict.fromkeys(columns)}
        values = np.concatenate([found[x] for x in columns])
        bad = np.isinf(values)
        self._refuse(bad, series, lambda i: not_a_number(table, columns[i // n], i % n))
        return values

    def _refuse(self, bad: Any, series: Ints, error_at: Callable[[int], InputError]) -> None:
        """Raise the error of the first `bad` row, or record that of each series that has one."""
        if not len(rows := np.flatnonzero(bad)):
            return
        codes, first = np.unique(series[rows], return_index=True)
        if not self.table.options.skip_bad_series or 2 * len(codes) > series.max() + 1:
            raise error_at(rows.item(0))
        self.failures.update(zip(codes, map(error_at, rows[first].tolist()), strict=True))

    def _merged(self, found: Any, repeated: Any, series: Ints) -> Any:
        """One row for each run of rows that share a time."""
        if (rule := self.table.options.duplicates) is not None:
            count, groups = plural(int(repeated.sum()), "row"), found.groupby((~repeated).cumsum())
            self.table.notes.append(f'Combined {count} of repeated times by duplicates="{rule}".')
            merged = groups.last() if rule == "last" else groups.first()
            if rule in ("mean", "sum"):  # a price does not add up, nor has a category a mean
                merged.update(groups.mean(numeric_only=True))
            if rule == "sum":
                merged[0] = groups[0].sum(min_count=1)
            return merged
        same = (found.eq(above := found.shift()) | (found.isna() & above.isna())).all(axis=1)
        clashes = repeated & ~same.to_numpy()
        total = int(clashes.sum())
        self._refuse(clashes, series, lambda i: self._conflict(found.index[i - 1 : i + 1], total))
        if copies := int(repeated.sum()) - total:
            self.table.notes.append(f"Dropped {plural(copies, 'row')} that repeated another.")
        return found[~repeated]

    def _conflict(self, pair: Ints, count: int) -> InputError:
        cells = self.table.cells.iloc[pair]
        time = " ".join(text_of(cells[column].iloc[0]) for column in self.time_columns)
        time = time.removesuffix(" 00:00:00")
        remedy = "give one of " + ", ".join(f'duplicates="{rule}"' for rule in _COMBINATIONS)
        if count > len(self.table.cells) / 4:
            doubt = "if a column of times or of names was missed, give time=... or id=..."
            remedy = f"{doubt}; only if the rows do repeat, {remedy}"
        elif ":" in time:
            remedy += "; or tz=... if the clocks went back"
        return InputError(
            f"lines {cells.index[0]} and {cells.index[1]} have different values for the same time, "
            f"{time} ({plural(count, 'such duplicate')}): {remedy}"
        )

    def _index(self, times: Any, zone: Any) -> Any:
        name = "date" if len(self.time_columns) > 1 else next(iter(self.time_columns), None)
        if self.times.dated:
            return Axis("datetime", name, pd.date_range("2000", periods=1).unit, zone).labels(times)
        whole = not (times % 1).any() and np.abs(times).max() < 2**53
        return pd.Index(times.astype(np.int64) if whole else times, name=name)

    def attributes(self, what: str, found: Any, used: list[str]) -> dict[Any, Any]:
        """A result's ``attrs``: the notes on what was read and assumed, and the file if named."""
        ends = (str(x).removesuffix(" 00:00:00") for x in (found.index.min(), found.index.max()))
        span = f"from {' to '.join(ends)}, by {listed(self.time_columns)}"
        span = span if self.time_columns else "in the file's order"
        notes = [f"Read {plural(len(found), 'row')} of {what} {span}.", *self.table.notes]
        if rest := [x for x in self.table.names if x not in used]:
            notes.append(f"Left out {listed(rest)}.")
        if missing := int(found[0].isna().sum()):
            notes.append(f"The value is missing in {plural(missing, 'row')}.")
        named = isinstance(path := self.table.options.path, str | os.PathLike)
        file = os.path.abspath(os.path.expanduser(path)) if named else None
        return {"notes": tuple(dict.fromkeys(notes)), "file": file}
