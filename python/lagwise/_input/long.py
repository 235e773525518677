"""Long tables of any data-frame library, in and out: one row for each series and time."""

import contextlib
import sys
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from lagwise._calendar.axis import NO_TIME, Axis, microseconds, read_labels, times_on
from lagwise._calendar.stored import zone_name
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, shown
from lagwise._input.categories import categories_of, read_regressor
from lagwise._input.grouping import TEXT, factorized, group
from lagwise._input.values import collected, is_a
from lagwise._types import Ints

LIBRARIES = ("pandas", "polars", "pyarrow")
#: The saved types that labels do not bring back by themselves.
_RESTORED = ("Int", "UInt", "Float", "Categorical")


class Layout(NamedTuple):
    """The caller's column names, library, and types (or names of types) for id and time."""

    #: One name or a tuple of several. So is `id_type`, and so is each series' id.
    id: Any
    time: Any
    value: Any
    library: str = "pandas"
    id_type: Any = None
    time_type: Any = None
    #: The id columns of each level of sums, other than the grand total; None without sums.
    hierarchy: tuple[tuple[Any, ...], ...] | None = None

    @classmethod
    def of(cls, id: Any, time: Any, value: Any) -> Layout:
        """From the options. `id` may be a list of columns."""
        ids = tuple(id) if isinstance(id, list | tuple) else (id,)
        if not ids or not all(isinstance(x, Hashable) and type(x) is not tuple for x in ids):
            raise InputError(f"id must name a column, or a list of them, not {shown(id):.60}")
        return cls(ids if len(ids) > 1 else ids[0], time, value)

    @property
    def ids(self) -> tuple[Any, ...]:
        return self.id if isinstance(self.id, tuple) else (self.id,)

    def key_columns(self, keys: Any) -> list[Any]:
        """The ids of series as an array for each of `ids`."""
        if len(self.ids) == 1:
            return [keys]
        return list(np.fromiter(chain.from_iterable(keys), object).reshape(-1, len(self.ids)).T)

    def numeric_ids(self, keys: Any) -> list[bool]:
        parts = self.key_columns(keys[:1])
        return [x.dtype.kind in "iuf" or (len(parts) > 1 and type(x[0]) is int) for x in parts]

    def coded_ids(self, keys: Any, series: Ints) -> dict[Any, tuple[Any, Ints]]:
        """The id columns of rows of these series, for `frame`."""
        if len(self.ids) == 1:
            return {self.id: (keys, series)}
        coded = {}
        for name, column in zip(self.ids, self.key_columns(keys), strict=True):
            codes, found = pd.factorize(column)
            labels = np.fromiter([*found, None], object) if codes.min() < 0 else pd.Index([*found])
            coded[name] = labels, codes[series] % len(labels)
        return coded

    @property
    def _id_types(self) -> tuple[Any, ...]:
        return self.id_type if isinstance(self.id_type, tuple) else (self.id_type,) * len(self.ids)

    def regressors(self, exog: Any) -> tuple[str, ...]:
        """The columns that `exog` names. All names of columns are checked here."""
        for option, column in zip(("id", "time", "value"), self, strict=False):
            if not isinstance(column, Hashable):
                remedy = "make a call for each" if option == "value" else "join several into one"
                raise InputError(
                    f"{option} must be the name of one column, not {shown(column):.60}: {remedy}"
                )
        several = isinstance(exog, Iterable) and not isinstance(exog, str)
        names = tuple(exog) if several else () if exog is None else (exog,)
        if not all(isinstance(name, str) for name in names):
            raise InputError(f"exog must be names of columns of the data, not {shown(exog):.60}")
        return names

    def with_type_names(self) -> Layout:
        """With types that JSON can hold, and that admit new categories."""
        names = tuple(map(self._name, self._id_types))
        id_type = names if len(names) > 1 else names[0]
        return self._replace(id_type=id_type, time_type=self._name(self.time_type))

    def _name(self, dtype: Any) -> str | None:
        """pandas' name of a type, or else narwhals'."""
        if dtype is None or isinstance(dtype, str) or self.library == "pandas":
            return None if dtype is None else str(dtype)
        name = type(_column(self.library, np.empty(0, dtype=object), dtype).dtype).__name__
        return name.replace("Enum", "Categorical")

    def frame(self, coded: dict[Any, tuple[Any, Ints]], columns: dict[str, Any]) -> Any:
        """A table of the id and time columns, each given as (labels, codes), then `columns`."""
        if clash := set(coded) & set(columns):
            raise InputError(f"the column name {clash.pop()!r} is needed for a result: rename it")
        types = dict(zip(self.ids, self._id_types, strict=True)) | {self.time: self.time_type}
        if self.library == "pandas":
            first = {k: _pandas_column(x, types[k], codes) for k, (x, codes) in coded.items()}
            return pd.DataFrame(first | columns)
        first = {k: _column(self.library, x, types[k])[codes] for k, (x, codes) in coded.items()}
        rest = {k: _column(self.library, np.asarray(x), None) for k, x in columns.items()}
        return nw.from_dict(first | rest).to_native()


def _pandas_column(labels: Any, dtype: Any, codes: Ints) -> Any:
    """``labels[codes]``, with this type if it holds them. Future times can outgrow one."""
    column = pd.Series(labels)
    if column.dtype == object and column.hasnans and str(dtype).startswith(("int", "uint", "bool")):
        column, dtype = column.convert_dtypes(), None  # NumPy's types have no null
    with contextlib.suppress(TypeError, ValueError, NotImplementedError):
        typed = column if dtype is None else column.astype(dtype)
        column = column if column.dtype.kind == "i" and (typed != column).any() else typed
    return pd.Series(column.array.take(codes), dtype=column.dtype, copy=False)


def _column(library: Any, labels: Any, dtype: Any) -> Any:
    """Labels as a narwhals series, with the library's own type, or a named one, if it holds them.

    narwhals has one type for several of pyarrow's, and pyarrow joins only columns of equal types.
    """
    zone = zone_name(getattr(labels, "tz", None))
    array = np.asarray(labels.tz_convert(None) if zone else labels)
    column = nw.new_series("", list(array) if array.dtype.kind in "OU" else array, backend=library)
    if zone:
        column = column.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    with contextlib.suppress(Exception):  # each library has errors of its own
        if isinstance(dtype, str):
            return column.cast(getattr(nw, dtype)) if dtype.startswith(_RESTORED) else column
        if dtype is not None:
            native = column.to_native()
            if hasattr(dtype, "index_type"):  # an Arrow dictionary
                native = native.cast(dtype.value_type).dictionary_encode()
            return nw.from_native(native.cast(dtype), series_only=True)
    return column


def is_table(data: Any) -> bool:
    frames = ("DataFrame", "LazyFrame", "Table", "RecordBatch")
    return any(is_a(data, library, *frames) for library in LIBRARIES)


def read_long(
    data: Any, layout: Layout, wanted: Sequence[Any], name: str, axis: Axis | None = None
) -> tuple[Any, Timeline, Layout]:
    """A table's ids, its `wanted` columns with times on `axis` if that is known, and its types.

    Series keep the table's order if the rows of each are together; else they are sorted by id.
    """
    frame = _frame(collected(data), layout, wanted, name)
    id_types, ids = zip(*(_readable(frame.get_column(x)) for x in layout.ids), strict=True)
    id_type = id_types if len(ids) > 1 else id_types[0]
    time_type, clock = _readable(frame.get_column(layout.time))
    keys, offsets, rows = group(ids, name)
    axis, times = _times(clock, axis, f"{name}[{layout.time!r}]")
    columns = [
        read_regressor(x, frame.get_column(x).to_native(), f"{name}[{x!r}]", True)[1]
        for x in wanted
    ]
    library = frame.implementation.value
    # pandas labels have their own type already, and categories would not hold future times.
    typed = axis.kind in ("integer", "digits") or "pyarrow" in str(time_type)
    if (library == "pandas" and not typed) or clock.dtype in (nw.Categorical, nw.Enum):
        time_type = None
    layout = layout._replace(library=library, id_type=id_type, time_type=time_type)
    return keys, Timeline(axis, times, offsets, columns, rows), layout


def with_categories(
    data: Any, layout: Layout, names: tuple[str, ...], name: str, known: bool
) -> tuple[str, ...]:
    """The names of regressors, with the categories that a table adds to them."""
    wanted = [x for x in names if not known or categories_of(x) is not None]
    if not wanted or data is None:
        return names
    frame = _frame(collected(data), layout, wanted, name)
    found = {
        x: read_regressor(x, frame.get_column(x).to_native(), f"{name}[{x!r}]", known)[0]
        for x in wanted
    }
    return tuple(found.get(x, x) for x in names)


def _frame(data: Any, layout: Layout, wanted: Sequence[Any], name: str) -> Any:
    if not is_table(data):
        raise InputError(
            f"{name} must be a long pandas, polars or pyarrow table with the columns "
            f"{[*layout.ids, layout.time, *wanted]}, not {type(data).__name__}"
        )
    if is_a(data, "pandas", "DataFrame"):
        if not data.columns.is_unique:
            raise InputError(f"{name} has two columns of one name: {list(data.columns)!r:.200}")
        levels = [x for x in (*layout.ids, layout.time) if x in data.index.names and x not in data]
        data = data.reset_index(levels) if levels else data
    needed = [*layout.ids, layout.time, *wanted]
    if is_a(data, "pyarrow", "RecordBatch"):
        data = sys.modules["pyarrow"].table(data)
    frame = nw.from_native(data)
    options = dict.fromkeys(layout.ids, "id=") | {layout.time: "time=", layout.value: "value="}
    for column in needed:
        if column not in frame.columns:
            raise InputError(
                f"{name} has no column {column!r}, only {list(frame.columns)!r:.200}: "
                f"add it, or name another with {options.get(column, 'exog=')}"
            )
        if needed.count(column) > 1:
            raise InputError(f"id, time, value and exog must differ, but two name {column!r}")
    if not len(frame):
        raise InputError(f"{name} has no rows")
    return frame


def _readable(column: Any) -> tuple[Any, Any]:
    """A column's own type, and the column in a type that its library can compare and gather."""
    native = column.to_native()
    dtype = native.dtype if hasattr(native, "dtype") else native.type
    arrow: Any = getattr(dtype, "pyarrow_dtype", None)
    if hasattr(arrow, "index_type"):
        column = nw.from_native(native.astype(pd.ArrowDtype(arrow.value_type)), series_only=True)
    elif hasattr(dtype, "index_type") or str(dtype) == "string_view":
        plain = native.cast(getattr(dtype, "value_type", "large_string"))
        column = nw.from_native(plain, series_only=True).alias(column.name)
    opaque = column.dtype in (nw.Object, nw.Unknown, nw.Int128, nw.UInt128)  # such as UUIDs
    if opaque and not isinstance(getattr(native, "dtype", None), np.dtype | pd.PeriodDtype):
        objects = pd.Series(column.to_list(), dtype=object, name=column.name)
        column = nw.from_native(objects, series_only=True)
    return dtype, column


def _times(clock: Any, known: Axis | None, name: str) -> tuple[Axis, Ints]:
    index: Any
    native, codes = clock.to_native(), None
    if isinstance(native, pd.Series):
        index = pd.Index(native, copy=False)
    elif clock.dtype == nw.Date:
        index = pd.DatetimeIndex(microseconds(clock.to_numpy()).view("M8[us]"))
    elif clock.dtype in TEXT:
        codes, distinct = factorized(clock)
        index = pd.Index(distinct)
    else:
        index = pd.Index(clock.to_numpy(), copy=False)
        if zone := getattr(clock.dtype, "time_zone", None):
            index = pd.DatetimeIndex(index).tz_localize("UTC").tz_convert(zone)
    plain = isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) or index.dtype.kind in "ifm"
    if codes is None and not plain:
        codes, index = index.factorize()  # read each distinct text or date object once
    axis, times = read_labels(index.rename(clock.name))
    if clock.dtype == nw.Date:
        axis = Axis("date", clock.name, "D")
    if known is not None and axis.kind != "other":
        axis, times = known, times_on(known, index, name)
    if times is None or axis.kind == "other":
        sort = "dates or whole numbers" if known is None else f"times like {known.show(0)}"
        raise InputError(f"{name} must hold {sort}, not {shown(clock[0])}: convert the column")
    return axis, times if codes is None else np.append(times, NO_TIME)[codes]
