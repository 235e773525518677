"""What narwhals leaves to each data-frame library: coding text, and columns of an exact type.

narwhals has one type for several of pyarrow's, and pyarrow joins only columns of equal types.
"""

from __future__ import annotations

import importlib
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from lagwise._calendar.stored import zone_name
from lagwise._input.values import is_a
from lagwise._types import Ints

#: The saved types that labels do not bring back by themselves.
_RESTORED = ("Int", "UInt", "Float", "Categorical")


def readable(table: Any, needed: list[Any]) -> Any:
    """A table that narwhals reads: no record batch, nor string views, which pyarrow cannot take."""
    if not is_a(table, "pyarrow", "Table", "RecordBatch"):
        return table
    import pyarrow as pa  # type: ignore[import-untyped]

    table = pa.table(table)
    for j, field in enumerate(table.schema):
        if field.name in needed and field.type == pa.string_view():
            table = table.set_column(j, field.name, table[j].cast(pa.large_string()))
    return table


def factorized(column: Any) -> tuple[Ints, Any]:
    """Which distinct value each row of a narwhals series has (-1 if missing), and those values.

    Text is coded by its own library, so that only the distinct values become Python objects.
    """
    native = column.to_native()
    if isinstance(native, pd.Series):
        codes, found = pd.factorize(native)
        return codes, np.asarray(found)
    if column.dtype not in (nw.String, nw.Categorical, nw.Enum):
        return pd.factorize(column.to_numpy())
    if is_a(native, "polars", "Series"):
        import polars as pl

        distinct = native.unique(maintain_order=True).drop_nulls().cast(str)
        numbers = native.cast(str).cast(pl.Enum(distinct)).to_physical().cast(int)
    else:
        plain = native.cast(getattr(native.type, "value_type", native.type))
        coded = plain.dictionary_encode().combine_chunks()
        numbers, distinct = coded.indices, coded.dictionary
    return np.asarray(numbers.fill_null(-1), dtype=np.int64), np.asarray(distinct, dtype=object)


def native_type(column: Any) -> Any:
    return column.dtype if hasattr(column, "dtype") else column.type


def type_name(dtype: Any, library: str) -> str | None:
    """A type as JSON can hold it, admitting new categories: pandas' name, or else narwhals'."""
    if dtype is None or isinstance(dtype, str) or library == "pandas":
        return None if dtype is None else str(dtype)
    empty = _BUILDERS[library](np.empty(0, dtype=object), dtype)
    name = type(nw.from_native(empty, series_only=True).dtype).__name__
    return name.replace("Enum", "Categorical")


def coded_column(library: str, labels: Any, dtype: Any, codes: Ints) -> Any:
    """``labels[codes]`` with the type `dtype`, or one that `type_name` gave, if that holds them."""
    if _too_narrow(dtype, labels):
        dtype = None
    if library == "pandas":
        column = pd.Series(labels) if dtype is None else pd.Series(labels).astype(dtype)
        return pd.Series(column.array.take(codes), dtype=column.dtype, copy=False)
    named = isinstance(dtype, str)
    built = nw.from_native(_BUILDERS[library](labels, None if named else dtype), series_only=True)
    if named and dtype.startswith(_RESTORED):
        built = built.cast(getattr(nw, dtype))
    return built[codes].to_native()


def table_of(library: str, built: dict[Any, Any], arrays: dict[str, Any]) -> Any:
    """The columns that `coded_column` built, then those of plain arrays."""
    if library == "pandas":
        return pd.DataFrame(built | arrays)
    rest = {name: list(x) if np.asarray(x).dtype.kind in "OU" else x for name, x in arrays.items()}
    module = importlib.import_module(library)
    return (module.DataFrame if library == "polars" else module.table)(built | rest)


def _too_narrow(dtype: Any, labels: Any) -> bool:
    """Whether `dtype` is of integers that these labels have outgrown, as future times can."""
    name = str(dtype).lower().removesuffix("[pyarrow]")
    if name not in ("int8", "int16", "int32", "uint8", "uint16", "uint32") or not len(labels):
        return False
    return bool(labels.dtype.kind == "i" and labels.max() > np.iinfo(name).max)


def _plain(labels: Any) -> tuple[Any, str | None]:
    """Labels as a NumPy array or a list, in UTC if they have a time zone; and its name."""
    if zone := zone_name(getattr(labels, "tz", None)):
        labels = labels.tz_convert(None)
    array = np.asarray(labels)
    return array.tolist() if array.dtype.kind in "OU" else array, zone


def _polars(labels: Any, dtype: Any) -> Any:
    import polars as pl

    values, zone = _plain(labels)
    column = pl.Series(values)
    if zone:
        column = column.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    return column if dtype is None else column.cast(dtype)


def _pyarrow(labels: Any, dtype: Any) -> Any:
    import pyarrow as pa

    values, zone = _plain(labels)
    column = pa.array(values)
    if zone:
        column = column.cast(pa.timestamp(column.type.unit, zone))
    if dtype is not None and pa.types.is_dictionary(dtype):
        column = column.cast(dtype.value_type).dictionary_encode()
    return pa.chunked_array([column if dtype is None else column.cast(dtype)])


_BUILDERS = {"polars": _polars, "pyarrow": _pyarrow}
