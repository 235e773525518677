"""Numbers from any container, as float64 with NaN for missing."""

import math
import sys
from typing import Any

import numpy as np

from lagwise._checks import InputError, shown
from lagwise._types import Floats

_FLOAT = np.dtype(np.float64)
_NOT_NUMBERS = {
    "c": "complex numbers: take the real part or the magnitude",
    "M": "dates, not numbers: dates belong in the index of a pandas Series",
    "m": "durations, not numbers: divide them by a unit of time",
    "V": "records: choose one field",
}


def is_a(thing: Any, library: str, *classes: str) -> bool:
    """Whether `thing` belongs to one of a library's classes, without importing the library."""
    module = sys.modules.get(library)
    if module is not None:
        for name in classes:
            if isinstance(thing, getattr(module, name, ())):
                return True
    return False


def is_dask(data: Any) -> bool:
    """Whether `data` is a Dask DataFrame or Series."""
    return is_a(data, "dask.dataframe", "DataFrame", "Series")


def collected(data: Any) -> Any:
    """`data` in memory, if it is a lazy polars, DuckDB or Dask table."""
    if is_a(data, "polars", "LazyFrame"):
        return data.collect()
    if is_a(data, "duckdb", "DuckDBPyRelation"):
        return data.df()
    return data.compute() if is_dask(data) else data


def columns_of(frame: Any) -> list[tuple[Any, Any]] | None:
    """The (name, column) pairs of a pandas, polars or pyarrow table; None for anything else."""
    if is_a(frame, "pandas", "DataFrame"):
        return list(frame.items())
    if is_a(frame, "polars", "DataFrame"):
        return list(zip(frame.columns, frame.get_columns(), strict=True))
    if is_a(frame, "pyarrow", "Table", "RecordBatch"):
        return list(zip(frame.column_names, frame.columns, strict=True))
    return None


def floats(data: Any, name: str) -> Floats:
    """The numbers in `data`, in its own shape. They may share memory with it."""
    array = data if type(data) is np.ndarray else _array(data, name)
    kind = array.dtype.kind
    if kind in "fiub":
        return np.asarray(array, dtype=np.float64, order="C")
    if kind in _NOT_NUMBERS:
        raise InputError(f"{name} holds {_NOT_NUMBERS[kind]}")
    numbers = [_number(item, name, i) for i, item in enumerate(array.ravel().tolist())]
    return np.array(numbers, dtype=np.float64).reshape(array.shape)


def vector(data: Any, name: str) -> Floats:
    """The numbers in `data`, which must be one series with at least one row."""
    if type(data) is np.ndarray and data.dtype is _FLOAT and data.ndim == 1 and len(data):
        return np.ascontiguousarray(data)
    values = floats(data, name)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim == 0:
        raise InputError(f"{name} must be a series of numbers, not the single value {shown(data)}")
    if values.ndim != 1:
        raise InputError(
            f"{name} must be 1-D, not of shape {values.shape}: "
            "choose one series, or use lagwise.panel for many"
        )
    if not len(values):
        raise InputError(f"{name} is empty: it needs at least one value")
    return values


def infinite_at(where: Any) -> str:
    """Why a series with an infinite value is refused; follows the series' name."""
    return f"is infinite at {where}: replace the value, with NaN if it is unknown"


def unusable(column: str, value: float, where: Any) -> str:
    """Why a regressor is refused; follows the name of the argument."""
    fault = "an infinite value" if np.isinf(value) else "no value"
    return f"has {fault} for {column!r} at {where}: a regressor needs a finite number there"


ALL_MISSING = "has only missing values: it needs at least one number"


def _array(data: Any, name: str) -> np.ndarray[Any, Any]:
    if is_a(data, "pandas", "Series", "Index"):
        if isinstance(data.dtype, np.dtype):
            return np.asarray(data.values)
        if data.dtype.kind in "fiub":
            return np.asarray(data.to_numpy(dtype=np.float64, na_value=np.nan))
    elif is_a(data, "polars", "Series"):
        wide = data.dtype.is_decimal() or type(data.dtype).__name__.endswith("Int128")
        return np.asarray((data.cast(float) if wide else data).to_numpy())
    elif is_a(data, "numpy.ma", "MaskedArray"):
        return np.where(data.mask, np.nan, floats(data.filled(0), name))
    elif is_a(data, "pyarrow", "Array", "ChunkedArray"):
        if hasattr(data.type, "index_type"):  # in chunks, a dictionary's nulls would become values
            data = data.cast(data.type.value_type)
        return np.asarray(data.to_numpy(zero_copy_only=False))
    elif data is None or isinstance(data, str | bytes | dict | set) or hasattr(data, "__next__"):
        remedy = "lagwise.read reads a file" if isinstance(data, str) else "pass a list or array"
        raise InputError(f"{name} must hold numbers in order, not {type(data).__name__}: {remedy}")
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError(
            f"{name} has rows of different lengths: use lagwise.panel for many series"
        ) from None
    # NumPy turns every number of a list into text if one item is text.
    return np.asarray(data, dtype=object) if array.dtype.kind in "US" else array


def _number(item: Any, name: str, position: int) -> float:
    if item is None or type(item).__name__ in ("NAType", "NaTType"):
        return math.nan
    if isinstance(item, str | bytes):
        raise InputError(
            f"{name} holds the text {shown(item):.40} at position {position}: "
            "convert it to numbers, with NaN for missing values"
        )
    try:
        if not isinstance(item, np.complexfloating):
            return float(item)
    except TypeError, ValueError, OverflowError:
        pass
    raise InputError(
        f"{name} holds {shown(item):.40} ({type(item).__name__}) at position {position}: "
        "it must be a real number, or NaN if missing"
    )
