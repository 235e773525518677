"""Panels in Dask DataFrames: each partition is a panel of its own, on whichever worker has it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from lagwise._data.checks import InputError
from lagwise._data.long import Layout

#: From a pandas table and its future regressors to a `PanelResult`.
Study = Callable[[Any, Any], Any]

_FUTURE = "__future__"


@dataclass(frozen=True, eq=False)
class LazyPanel:
    """The result for a Dask DataFrame. Nothing runs until one of its tables is computed.

    Computed together, as by ``dask.compute``, the two tables share their work.

    Attributes
    ----------
    status : dask.dataframe.DataFrame
    """

    _table: Any
    status: Any

    def to_frame(self) -> Any:
        """The table of results, as a lazy Dask DataFrame."""
        return self._table

    def compute(self, **options: Any) -> Any:
        """The table of results, as a pandas DataFrame."""
        return self._table.compute(**options).reset_index(drop=True)


def is_lazy(data: Any) -> bool:
    return type(data).__module__.startswith("dask") and hasattr(data, "npartitions")


def lazily(data: Any, future: Any, layout: Layout, exog: list[str], study: Study) -> LazyPanel:
    """Bring each series' rows into one partition, and study every partition."""
    import dask
    import dask.dataframe as dd

    labels = [layout.id, layout.time]
    rows = _columns(data, [*labels, layout.value, *exog], "data")
    empty = _empty_tables(rows, layout, exog, future is not None, study)
    if future is not None:
        future = future if is_lazy(future) else dd.from_pandas(future, npartitions=1)
        ahead = _columns(future, [*labels, *exog], "future_exog").astype(
            rows.dtypes[labels].to_dict()
        )
        rows = dd.concat([rows.assign(**{_FUTURE: False}), ahead.assign(**{_FUTURE: True})])
    partitions = rows.shuffle(layout.id, ignore_index=True).to_delayed()
    work = dask.delayed(partial(_tables, study, layout, empty), nout=2, pure=False)
    pairs = [work(partition) for partition in partitions]
    return LazyPanel(*(dd.from_delayed([pair[i] for pair in pairs], empty[i]) for i in (0, 1)))


def _columns(table: Any, names: list[Any], argument: str) -> Any:
    if absent := [name for name in names if name not in table.columns]:
        raise InputError(
            f"{argument} has no column {absent[0]!r}: its columns are {list(table.columns)}"
        )
    return table[names]


def _empty_tables(
    rows: Any, layout: Layout, exog: list[str], ahead: bool, study: Study
) -> list[Any]:
    """The columns and types of both tables, learnt from a panel that cannot be used.

    This also checks the options, before any data are read.
    """
    import pandas as pd

    times = (
        pd.RangeIndex(2).astype(rows.dtypes[layout.time])
        if rows.dtypes[layout.time].kind in "iuM"
        else [0, 1]
    )
    blank = pd.DataFrame(
        {layout.id: 0, layout.time: times, layout.value: float("nan")} | dict.fromkeys(exog, 0.0)
    )
    result = study(blank, blank if ahead else None)
    types = rows.dtypes[[layout.id, layout.time]].to_dict()
    if types[layout.time].kind not in "iuM" and not isinstance(types[layout.time], pd.PeriodDtype):
        raise InputError(
            f"a Dask DataFrame's {layout.time!r} must hold dates or whole numbers: parse it first"
        )
    tables = [_with_text(table.iloc[:0], layout) for table in (result.to_frame(), result.status)]
    return [
        table.astype({name: kind for name, kind in types.items() if name in table})
        for table in tables
    ]


def _with_text(table: Any, layout: Layout) -> Any:
    """With one type for text, which pandas would otherwise infer anew for each partition."""
    text = [name for name in table if table[name].dtype.kind == "O" and name not in layout[:2]]
    return table.astype(dict.fromkeys(text, "string"))


def _tables(study: Study, layout: Layout, empty: list[Any], rows: Any) -> list[Any]:
    future = None
    if _FUTURE in rows:
        rows, future = rows[~rows[_FUTURE]], rows[rows[_FUTURE]]
    if rows.empty:
        return empty
    result = study(rows, future)
    return [_with_text(table, layout) for table in (result.to_frame(), result.status)]
