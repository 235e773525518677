"""Panels in Dask DataFrames: each partition is a panel of its own, on whichever worker has it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial, wraps
from operator import attrgetter, methodcaller
from typing import Any, Concatenate, Protocol, overload

import numpy as np

from lagwise._calendar.axis import read_labels, times_on
from lagwise._calendar.holiday_dates import Holidays
from lagwise._checks import InputError
from lagwise._input.long import Layout, is_table
from lagwise._input.values import collected, is_a

#: From a pandas table and its future regressors to a table of results and the status.
Analysis = Callable[[Any, Any], tuple[Any, Any]]
#: From a `PanelResult` to one of its tables.
View = Callable[[Any], Any]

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
    #: The same work, with another table taken from each partition's result.
    _viewed: Callable[[View], LazyPanel]

    @property
    def notes(self) -> Any:
        """The table of notes, as a lazy Dask DataFrame."""
        return self._viewed(attrgetter("notes")).to_frame()

    def total(self, by: Any = None) -> LazyPanel:
        """`PanelForecast.total`, for forecasts."""
        return self._viewed(partial(_sums, methodcaller("total", by)))

    def cumulative(self) -> LazyPanel:
        """`PanelForecast.cumulative`, for forecasts."""
        return self._viewed(partial(_sums, methodcaller("cumulative")))

    def to_frame(self) -> Any:
        """The table of results, as a lazy Dask DataFrame."""
        return self._table

    def compute(self, **options: Any) -> Any:
        """The table of results, as a pandas DataFrame."""
        return self._table.compute(**options).reset_index(drop=True)


class DaskFrame(Protocol):
    def __dask_graph__(self) -> Any: ...


class PanelFunction[**Options, Result](Protocol):
    """A function of `lagwise.panel`. For a Dask DataFrame it gives a `LazyPanel`."""

    @overload
    def __call__(
        self, data: DaskFrame, *args: Options.args, **kwargs: Options.kwargs
    ) -> LazyPanel: ...

    @overload
    def __call__(self, data: object, *args: Options.args, **kwargs: Options.kwargs) -> Result: ...


def over_partitions[**Options, Result](
    function: Callable[Concatenate[Any, Options], Result],
) -> PanelFunction[Options, Result]:
    """Let a function of a panel take a Dask DataFrame, on whose partitions it is called later."""

    @wraps(function)
    def call(data: Any, *args: Any, **options: Any) -> Any:
        if not is_lazy(data):
            return function(data, *args, **options)
        bound = inspect.signature(function).bind(data, *args, **options)
        bound.apply_defaults()
        named = dict(bound.arguments)
        named |= named.pop("options")
        del named["data"]
        return _lazily(call, data, named, methodcaller("to_frame"))

    return call


def layout_of(options: Mapping[str, Any]) -> Layout:
    """The columns that a panel function's options name."""
    return Layout.of(
        options.get("id", "unique_id"), options.get("time", "ds"), options.get("value", "y")
    )


def is_lazy(data: Any) -> bool:
    return is_a(data, "dask.dataframe", "DataFrame")


def _lazily(
    function: Callable[..., Any], data: Any, given: dict[str, Any], view: View
) -> LazyPanel:
    """Bring each series' rows into one partition, and call the function on every partition."""
    import dask
    import dask.dataframe as dd

    options, whole = dict(given), given.get("hierarchy") is not None
    if options.get("executor") is not None:
        raise InputError(
            "executor cannot be given with a Dask DataFrame: its own scheduler runs it"
        )
    if options.get("lags", 0) is None:
        raise InputError("lags is needed for a Dask DataFrame, whose lengths are not known yet")
    if options.get("threads") is None and not whole:
        options["threads"] = 1
    layout, future = layout_of(options), options.pop("future_exog", None)
    if "holidays" in options:
        options["holidays"] = Holidays.checked(options["holidays"])
    exog = list(layout.regressors(options.get("exog")))
    labels = [*layout.ids, layout.time]
    rows = _columns(data, [*labels, layout.value, *exog], "data")
    rows = rows.astype({name: _id_type(rows[name]) for name in layout.ids})
    if rows[layout.time].dtype.kind in "iu":  # future times can outgrow a narrow type
        rows = rows.astype({layout.time: "int64"})
    coded = [name for name in exog if rows[name].dtype == "category"]  # these travel as text too
    rows = rows.astype(dict.fromkeys(coded, "string")) if coded else rows
    analysis = partial(_analyse, function, options, view, coded)
    empty = _empty_tables(rows, layout, exog, future is not None, analysis)
    if future is not None:
        ahead = _columns(_as_lazy(future), [*labels, *exog], "future_exog")
        ahead = ahead.astype(dict.fromkeys(coded, "string")) if coded else ahead
        meta = ahead.dtypes.to_dict() | rows.dtypes[labels].to_dict()
        ahead = ahead.map_partitions(_in_types, layout, meta, meta=meta)
        rows = dd.concat([rows.assign(**{_FUTURE: False}), ahead.assign(**{_FUTURE: True})])
    if whole:  # sums need all series, so one task has them, on all its worker's threads
        partitions = rows.repartition(npartitions=1).to_delayed()
        ids = {name: _nullable(rows[name].dtype) for name in layout.ids}
        empty = [table.astype(ids) for table in empty]
    else:
        partitions = rows.shuffle(list(layout.ids), ignore_index=True).to_delayed()
    work = dask.delayed(partial(_tables, analysis, layout, empty), nout=2, pure=False)
    pairs = [work(partition) for partition in partitions]
    table, status = (dd.from_delayed([pair[i] for pair in pairs], empty[i]) for i in (0, 1))
    return LazyPanel(table, status, partial(_lazily, function, data, given))


def _sums(call: Callable[[Any], Any], result: Any) -> Any:
    if not hasattr(result, "total"):
        raise InputError("totals are of forecasts: call lagwise.panel.forecast")
    return call(result).to_frame()


def _nullable(dtype: Any) -> Any:
    import pandas as pd

    return pd.Series([], dtype=dtype).convert_dtypes().dtype if dtype.kind in "iub" else dtype


def _id_type(ids: Any) -> Any:
    """Not categories: a shuffle can change them, and the future may have others."""
    if ids.dtype != "category":
        return ids.dtype
    numbers = ids.cat.known and ids.cat.categories.dtype.kind != "O"
    return ids.cat.categories.dtype if numbers else "string"


def _analyse(
    function: Callable[..., Any],
    options: dict[str, Any],
    view: View,
    coded: list[str],
    rows: Any,
    future: Any,
) -> tuple[Any, Any]:
    rows = rows.astype(dict.fromkeys(coded, "category"))
    result = function(rows, **options, **({} if future is None else {"future_exog": future}))
    return view(result), result.status


def _in_types(future: Any, layout: Layout, types: dict[Any, Any]) -> Any:
    """Future rows in the data's types. Their times are matched as they are without Dask."""
    import pandas as pd

    for name in (name for name in layout.ids if types[name].kind in "iu"):
        # An id that the type cannot hold names no series, and must not wrap round onto one.
        limits = np.iinfo(getattr(types[name], "numpy_dtype", types[name]))
        future = future[pd.to_numeric(future[name].astype(object)).between(limits.min, limits.max)]
    if len(future) and types[layout.time].kind not in "iu":
        axis = read_labels(pd.Index(_two_times(types[layout.time], layout.time)))[0]
        times = times_on(axis, pd.Index(future[layout.time]), "future_exog")
        if times is None:
            raise InputError(f"future_exog[{layout.time!r}] must hold times like {axis.show(0)}")
        future = future.assign(**{layout.time: axis.labels(times)})
    return future.astype(types) if len(future) else pd.DataFrame(columns=[*types]).astype(types)


def _as_lazy(future: Any) -> Any:
    import dask.dataframe as dd
    import narwhals.stable.v2 as nw

    if is_lazy(future):
        return future
    if not is_table(future := collected(future)):
        raise InputError(f"future_exog must be a long table, not {type(future).__name__}")
    return dd.from_pandas(nw.from_native(future).to_pandas(), npartitions=1)


def _columns(table: Any, names: list[Any], argument: str) -> Any:
    if table.index.name in names and table.index.name not in table.columns:
        table = table.reset_index()
    if absent := [name for name in names if name not in table.columns]:
        raise InputError(
            f"{argument} has no column {absent[0]!r}: its columns are {list(table.columns)}"
        )
    return table[names]


def _empty_tables(
    rows: Any, layout: Layout, exog: list[str], ahead: bool, analysis: Analysis
) -> list[Any]:
    """The columns and types of both tables, learnt from a panel that cannot be used.

    This also checks the options, before any data are read.
    """
    import pandas as pd

    types = rows.dtypes[[*layout.ids, layout.time]].to_dict()
    times = _two_times(types[layout.time], layout.time)
    columns = dict.fromkeys(layout.ids, 0) | {layout.time: times, layout.value: float("nan")}
    blank = pd.DataFrame(columns | dict.fromkeys(exog, 0.0))
    tables = [
        _with_text(table.iloc[:0], layout) for table in analysis(blank, blank if ahead else None)
    ]
    return [
        table.astype({name: kind for name, kind in types.items() if name in table})
        for table in tables
    ]


def _two_times(dtype: Any, name: Any) -> Any:
    """Any two times of this type."""
    import pandas as pd

    if isinstance(dtype, pd.PeriodDtype):
        return pd.period_range("2000", periods=2, freq=dtype.freq)
    if dtype.kind == "M":
        zone = getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None)
        return pd.date_range("2000", periods=2, tz=zone)
    if dtype.kind == "m":
        return pd.timedelta_range(0, periods=2)
    if dtype.kind not in "iu":
        raise InputError(
            f"a Dask DataFrame's {name!r} must hold dates or whole numbers: parse it first"
        )
    return [0, 1]


def _with_text(table: Any, layout: Layout) -> Any:
    """With one type for text, which pandas would otherwise infer anew for each partition."""
    labels = (*layout.ids, layout.time)
    text = [name for name in table if table[name].dtype.kind == "O" and name not in labels]
    return table.astype(dict.fromkeys(text, "string"))


def _tables(analysis: Analysis, layout: Layout, empty: list[Any], rows: Any) -> list[Any]:
    future = None
    if _FUTURE in rows:
        rows, future = rows[~rows[_FUTURE]], rows[rows[_FUTURE]]
    if rows.empty:
        return empty
    if future is not None and future.empty:  # every series here then fails for want of a future
        future = rows.iloc[:1]
    pairs = zip(analysis(rows, future), empty, strict=True)
    return [_with_text(table.reindex(columns=like.columns), layout) for table, like in pairs]
