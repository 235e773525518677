"""Long tables of series, and what the tests of panels do to them."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from numpy.testing import assert_array_equal

from lagwise._storage.series import panel_from_json, panel_to_json

LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "pyarrow": pa.Table.from_pandas}
MONTHS = pd.date_range("2020-01-01", periods=40, freq="MS", name="ds")


def long(series):
    parts = [
        pd.DataFrame({"unique_id": k, "ds": y.index, "y": y.values}) for k, y in series.items()
    ]
    return pd.concat(parts, ignore_index=True)


def counting(index):
    return pd.Series(np.arange(len(index), dtype=float), index)


def assorted(tz=None):
    """Series of many steps, with absent rows, repeats, stray times and bad values."""
    rng, series = np.random.default_rng(0), {}
    for i, freq in enumerate(
        ["YS", "QE", "MS", "ME", "BME", "SME", "W", "D", "B", "bh", "6h", "h", "15min"] * 6
    ):
        start = pd.Timestamp("2020-01-01") + pd.Timedelta(days=int(rng.integers(400)))
        index = pd.date_range(start, periods=rng.integers(14, 70), freq=freq, tz=tz, name="ds")
        y = counting(index)[rng.random(len(index)) > rng.choice([0, 0.05, 0.15])]
        if i % 7 == 0:
            y = pd.concat([y, y[2:3] + i % 2])
        if i % 11 == 0:
            y.index += pd.to_timedelta(rng.integers(0, 5000, len(y)), "s")
        series[f"s{i:02}"] = y * {5: np.nan}.get(i, 1) + {6: np.inf}.get(i, 0)
    return series


def assert_same_series(one, other):
    assert_array_equal(one.values, other.values)
    assert (one.periods, one.notes) == (other.periods, other.notes)
    n = len(one.values) + 4
    assert list(one.labels(0, n)) == list(other.labels(0, n))


def reloaded(panel):
    return panel_from_json(json.loads(json.dumps(panel_to_json(panel))))
