"""Series from files, as people really save them."""

from __future__ import annotations  # pandas.Series takes no subscript when the program runs

import os
from collections.abc import Sequence
from functools import partial
from typing import IO, Any, Literal

import numpy as np
import pandas as pd

from lagwise._checks import InputError, listed
from lagwise._input.series import observe
from lagwise._read import long_format
from lagwise._read.date_text import SUMMARY
from lagwise._read.numerals import text_of
from lagwise._read.rows import Rows
from lagwise._read.table import Options
from lagwise._read.values import value_columns
from lagwise._types import Freq

type Source = str | os.PathLike[str] | IO[Any]
type Columns = str | Sequence[str] | None
type Marks = str | float | Sequence[str | float] | None
type Duplicates = Literal["first", "last", "mean", "sum"] | None


def read(
    path: Source,
    *,
    value: str | None = None,
    time: Columns | Literal[False] = None,
    series: str | int | None = None,
    id: Columns = None,
    sheet: str | int | None = None,
    step: str | None = None,
    freq: Freq = None,
    date_format: str | None = None,
    dayfirst: bool | None = None,
    duplicates: Duplicates = None,
    tz: Any = None,
    decimal: Literal[".", ","] | None = None,
    missing: Marks = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.Series[float]:
    """Read one series from a CSV, TSV, workbook or Parquet file.

    The table, its time column and its value column are found without help. Where the file can
    be read in two ways, the error names the option that settles it.

    Parameters
    ----------
    path : str, path or open file
        At most 500 MB and 50 million cells.
    value : str, optional
        The column of values, if there are several.
    time : str, list of str or False, optional
        The time column, or its parts such as ``["year", "month"]``. False takes the rows in the
        file's order.
    series : str or int, optional
        The series to read from a file that holds many.
    id : str or list of str, optional
        The column that names the series.
    sheet : str or int, optional
        A workbook's sheet, by name or counted from 0.
    step : {"year", "half year", "quarter", "month", "week", "day"}, optional
        The rows to keep where, say, annual and quarterly ones share a column.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". The dates must lie on it, which can settle `dayfirst`.
    date_format : str, optional
        The spelling of dates that are not understood, in `strftime` codes such as ``"%d%m%y"``.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
    duplicates : {"first", "last", "mean", "sum"}, optional
        How to combine the rows of one time. By default they must agree.
    tz : str, optional
        The time zone of local times, or the zone to which times with an offset are converted.
    decimal : {".", ","}, optional
        The decimal mark.
    missing : str, number or list, optional
        Further marks for a missing value, such as -999.
    separator, encoding : str, optional
        Those of a text file.

    Returns
    -------
    pandas.Series
        One value for each time in the file, in time order. ``.attrs["notes"]`` says what was read
        and assumed, and ``.attrs["file"]`` from where.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("sales.csv").write_text("Month;Sales\\nFeb 2024;1.310,5\\nJan 2024;1.250,0\\n")
    >>> sales = lw.read("sales.csv")
    >>> sales.tolist(), str(sales.index[0].date())
    ([1250.0, 1310.5], '2024-01-01')
    """
    y = one_series(Options(**locals()))[0]
    if freq is not None:  # the labels have it as their `freq`, if no row is absent
        y.index = observe(y, gaps="skip", freq=freq, name=repr(y.name)).labels(0, len(y))
    return y


def read_panel(
    path: Source,
    *,
    id: Columns = None,
    time: Columns | Literal[False] = None,
    value: Columns = None,
    exog: Columns = None,
    sheet: str | int | None = None,
    step: str | None = None,
    freq: Freq = None,
    date_format: str | None = None,
    dayfirst: bool | None = None,
    duplicates: Duplicates = None,
    tz: Any = None,
    decimal: Literal[".", ","] | None = None,
    missing: Marks = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read many series from a file, as the long table that `lagwise.panel` takes.

    The file may have a row for each series and time, a column for each series, or a row for each
    series with the times across the header. The options not listed here are those of `read`.

    Parameters
    ----------
    id : str or list of str, optional
        The column that names the series. Several are joined with "/".
    value : str or list of str, optional
        The column of values or, where each column is a series, those to read.
    exog : str or list of str, optional
        Columns of regressors to keep.

    Returns
    -------
    pandas.DataFrame
        The columns ``unique_id``, ``ds`` and ``y``, then `exog`. Each series' rows are together
        and in time order. ``.attrs["notes"]`` says what was read and assumed.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("shops.csv").write_text("Shop,2022,2023,2024\\nNorth,5,6,8\\nSouth,3,,4\\n")
    >>> lw.read_panel("shops.csv").groupby("unique_id")["y"].sum().to_dict()
    {'North': 19.0, 'South': 7.0}
    """
    table = many_series(Options(**locals()))[0]
    if freq is not None:
        from lagwise._input.panel import observe_panel  # slow to import

        panel = observe_panel(table.assign(y=0), gaps="skip", freq=freq)
        for i, why in panel.observed.failures.items():
            raise InputError(f"series {panel.shown(i)}: {why}")
    return table


def one_series(options: Options) -> tuple[pd.Series[float], pd.DataFrame]:
    """The chosen series, and its regressors."""
    rows, value, series, option = Rows.of(options), options.value, options.series, "series"
    table, regressors = rows.table, rows.table.named("exog", options.exog)
    taken = [*rows.time_columns, *regressors, table.find(value) or ""]
    ids = long_format.id_columns(table, rows.times.values if rows.time_columns else None, taken)
    # In a file of many series, either option may name a column or a series.
    if series is None and value is not None and ids and not table.find(value):
        series, value, option = value, None, "value"
    elif series is not None and value is None and not ids and table.find(series):
        series, value = None, series
    if series is not None:
        labels = ids if options.id else long_format.label_columns(table, taken)
        rows = rows.take(long_format.rows_of_series(table, ids, labels, series, option))
        table.notes.append("Left out the rows of any other series.")
    if ids:
        rows = _as_one_series(rows, ids)
    columns = value_columns(rows.table, value, [*taken, *ids], several=False)
    _, found = rows.ordered(columns, np.zeros(len(rows.table.cells), dtype=np.int8), regressors)
    name = columns[0] if series is None else text_of(series)
    y = found[0].rename(name)
    y.attrs = rows.attributes(repr(name), found, taken + ids + columns)
    return y, found.iloc[:, 1:].set_axis(regressors, axis=1)


def _as_one_series(rows: Rows, ids: list[str]) -> Rows:
    """Several series are one only if they are to be added up, and then without their total."""
    codes, keys = long_format.ids_of(rows.table, ids)
    if len(keys) == 1:
        return rows
    if rows.table.options.duplicates != "sum":
        raise InputError(
            f"the file holds {len(keys):,} series in {listed(ids)} ({listed(keys[:4].tolist())}): "
            'choose one with series=..., add them up with duplicates="sum", or use read_panel'
        )
    totals = np.array([any(map(SUMMARY.fullmatch, str(key).split("/"))) for key in keys])
    if not totals.any() or totals.all():
        return rows
    rows.table.notes.append(f"Left {listed(keys[totals])} out of the sum.")
    return rows.take(~totals[codes])


def many_series(options: Options) -> tuple[pd.DataFrame, dict[Any, InputError], Any]:
    """The long table; with `skip_bad_series`, what it lacks and why; and a call for `id_parts`."""
    rows = Rows.of(options)
    table, regressors = rows.table, rows.table.named("exog", options.exog)
    taken = [*rows.time_columns, *regressors, *table.named("value", options.value)]
    ids = long_format.id_columns(table, rows.times.values if rows.time_columns else None, taken)
    columns = value_columns(rows.table, options.value, [*taken, *ids], several=not ids)
    if ids:
        codes, keys = long_format.ids_of(table, ids)
        table.notes.append(f"Took the series' names from {listed(ids)}.")
    else:
        codes, keys = np.arange(len(columns)).repeat(len(table.cells)), np.array(columns, object)
    series, found = rows.ordered(columns, codes, regressors)
    long = {"unique_id": pd.Index(keys).take(series), "ds": found.index, "y": found[0].to_numpy()}
    for j, name in enumerate(regressors, 1):
        long[f"{name} (exog)" if name in long else name] = found[j].to_numpy()
    frame = pd.DataFrame(long, copy=False)
    frame = frame[~np.isin(series, list(rows.failures))] if rows.failures else frame
    frame.attrs = rows.attributes(f"{len(keys):,} series", found, taken + ids + columns)
    unread = dict(zip(keys[list(rows.failures)].tolist(), rows.failures.values(), strict=True))
    return frame, unread, partial(long_format.id_parts, table, ids, codes, keys)
