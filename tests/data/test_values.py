import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lagwise import InputError
from lagwise._input.series import observe

HOLED = [1, None, 3]


@pytest.mark.parametrize(
    "y",
    [
        HOLED,
        (1, np.nan, 3),
        [Decimal(1), pd.NA, Decimal(3)],
        np.array([1, np.nan, 3], dtype=np.float32),
        np.array([1, np.nan, 3], dtype=">f8"),
        np.array([3, 0, np.nan, 0, 1])[::-2],
        np.array([[1], [np.nan], [3]]),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        np.ma.masked_invalid([1, np.inf, 3]),
        pd.array(HOLED, dtype="Int64"),
        pd.Series(HOLED, dtype="Int8"),
        pd.Series(HOLED, dtype="float64[pyarrow]"),
        pd.Series(HOLED, dtype=object),
        pd.Series(HOLED, dtype="category"),
        pd.DataFrame({"a": HOLED}),
        pl.Series(HOLED),
        pl.Series(HOLED, dtype=pl.Decimal(5, 1)),
        pl.DataFrame({"a": HOLED}),
        pl.Series(HOLED, dtype=pl.Int128),
        pl.LazyFrame({"a": HOLED}),
        pa.chunked_array([pa.array(HOLED).dictionary_encode()]),
        pa.array(HOLED),
        pa.chunked_array([[1], [None, 3]]),
        pa.table({"a": HOLED}),
    ],
    ids=lambda y: type(y).__name__,
)
def test_every_container_gives_the_same_values(y):
    values = observe(y).values
    np.testing.assert_array_equal(values, [1, np.nan, 3])
    assert values.dtype == np.float64
    assert values.flags.c_contiguous


@pytest.mark.parametrize("y", [[False, True], range(2), np.arange(2, dtype=np.uint8)])
def test_booleans_and_integers_are_numbers(y):
    assert observe(y).values.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([1, 2, -np.inf], "infinite at position 2"),
        (pd.Series([1, np.inf], ["a", "b"]), r"infinite at position 1 \(b\)"),
        ([1, "two"], "text 'two' at position 1"),
        (pd.Series(["1", "2"]), "text '1'"),
        (pl.Series(["a"]), "text 'a'"),
        ("sales.csv", "lagwise.read"),
        ([1j, 2], "complex"),
        ([1j, None], "complex"),
        ([10**400], "real number"),
        (pd.date_range("2020", periods=3), "dates"),
        ([], "empty"),
        (pd.Series([], dtype=float), "empty"),
        (3.0, "single value"),
        (None, "NoneType"),
        ({"a": 1}, "dict"),
        (np.ones((3, 2)), r"shape \(3, 2\)"),
        ([[1, 2], [3]], "different lengths"),
        (pd.DataFrame({"a": [1], "b": [2]}), r"columns \['a', 'b'\]"),
        ([np.nan, None], "only missing"),
    ],
)
def test_bad_input_is_named(y, cause):
    with pytest.raises(InputError, match=f"^x .*{cause}"):
        observe(y, name="x")


def test_an_unknown_gap_rule_is_refused():
    with pytest.raises(InputError, match="gaps must be one of"):
        observe([1, 2], gaps="drop")


def test_arrays_import_no_data_frame_library():
    code = (
        "import sys; from lagwise._input import series, regressors;"
        "regressors.with_regressors(series.observe([1, None]), {'a': [1, 2]});"
        "print(sorted({'pandas', 'narwhals'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
