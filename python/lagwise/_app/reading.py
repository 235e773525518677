"""Series from files, as people really save them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from lagwise._app import shapes
from lagwise._app.formats import load_table
from lagwise._app.numerals import text_of
from lagwise._app.rows import Options, Rows
from lagwise._app.table import listed
from lagwise._data.checks import InputError

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | IO[bytes]"
Columns: TypeAlias = str | Sequence[str] | None
Marks: TypeAlias = str | float | Sequence[str | float] | None
Duplicates: TypeAlias = Literal["first", "last", "mean", "sum"] | None


def read(
    path: Source,
    *,
    value: str | None = None,
    time: Columns | Literal[False] = None,
    series: str | int | None = None,
    id: Columns = None,
    sheet: str | int | None = None,
    step: str | None = None,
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
    path : str, path or binary file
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
        and assumed.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("sales.csv").write_text("Month;Sales\\nFeb 2024;1.310,5\\nJan 2024;1.250,0\\n")
    >>> sales = lw.read("sales.csv")
    >>> sales.tolist(), str(sales.index[0].date())
    ([1250.0, 1310.5], '2024-01-01')
    """
    import pandas as pd

    options = Options(step, dayfirst, duplicates, tz, decimal, missing)
    rows = Rows.of(load_table(path, sheet, separator, encoding), value, time, options)
    rows, value, name, ids = _one_series(rows, value, series, id)
    columns = rows.value_columns(value, ids, several=False)
    found = rows.ordered(columns, np.zeros(len(rows.table.cells), dtype=np.int64))
    result = pd.Series(found.columns[0], found.labels, name=name or columns[0], copy=False)
    result.attrs["notes"] = rows.notes(repr(result.name), found)
    return result


def read_panel(
    path: Source,
    *,
    id: Columns = None,
    time: Columns | Literal[False] = None,
    value: Columns = None,
    exog: Columns = None,
    sheet: str | int | None = None,
    step: str | None = None,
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
    series with the times across the header.

    Parameters
    ----------
    path, time, sheet, step, dayfirst, duplicates, tz, decimal, missing, separator, encoding
        As for `read`.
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
    import pandas as pd

    options = Options(step, dayfirst, duplicates, tz, decimal, missing)
    rows = Rows.of(load_table(path, sheet, separator, encoding), value, time, options)
    table = rows.table
    regressors = table.named("exog", exog) if exog else []
    ids = rows.id_columns(id, [*regressors, *(table.named("value", value) if value else [])])
    columns = rows.value_columns(value, [*ids, *regressors], several=not ids)
    if ids:
        codes, keys = shapes.ids_of(table, ids)
        table.notes.append(f"Took the series' names from {listed(ids)}.")
    else:
        codes, keys = (
            np.repeat(np.arange(len(columns)), len(table.cells)),
            np.array(columns, object),
        )
    found = rows.ordered(columns, codes, regressors)
    ids_by_row = pd.Index(keys).take(found.series)
    long = {"unique_id": ids_by_row, "ds": found.labels, "y": found.columns[0]}
    frame = pd.DataFrame(long, copy=False)
    for name, column in zip(regressors, found.columns[1:], strict=True):
        frame[f"{name} (exog)" if name in frame else name] = column
    frame.attrs["notes"] = rows.notes(f"{len(keys):,} series", found)
    return frame


def _one_series(
    rows: Rows, value: Any, series: Any, id: Columns
) -> tuple[Rows, Any, str | None, list[str]]:
    """The rows of the chosen series, its value column if named, its name, and the id columns."""
    table, option = rows.table, "series"
    taken = [table.find(value) or ""]
    ids = rows.id_columns(id, taken)
    labels = ids if id else shapes.label_columns(table, [*rows.clock, *taken])
    # In a file of many series, either option may name a column or a series.
    if series is None and value is not None and ids and not table.find(value):
        series, value, option = value, None, "value"
    elif series is not None and value is None and not ids and table.find(series):
        series, value = None, series
    if series is not None:
        rows = rows.take(shapes.rows_of_series(table, ids, labels, series, option))
    summed = rows.options.duplicates == "sum"
    if ids and not summed and len(keys := shapes.ids_of(rows.table, ids)[1]) > 1:
        raise InputError(
            f"the file holds {len(keys):,} series in {listed(ids)} ({listed(keys[:4].tolist())}): "
            'choose one with series=..., add them up with duplicates="sum", or use read_panel'
        )
    return rows, value, None if series is None else text_of(series), ids
