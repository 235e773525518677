"""Every way in which a series reaches lagwise from Python, behind one set of methods.

A test gives plain arrays. A way dresses them as its users would, makes the public call, and picks
out the single-series result. Ways that carry dates make row 0 January 2000, and step by months.
"""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lagwise as lw


def months(n, first=0):
    return pd.date_range("2000-01-01", periods=first + n, freq="MS")[first:]


class Single:
    """One series, given to `lw.fit` and its like."""

    calls = lw

    def __init__(self, series, table=dict, dated=False):
        self.series, self.table, self.dated = series, table, dated

    def labels(self, n, first=0):
        """What results call the `n` rows from position `first`."""
        return months(n, first) if self.dated else range(first, first + n)

    def data(self, y, times):
        return self.series(np.asarray(y), times)

    def regressors(self, columns, times):
        return pd.DataFrame(columns, times) if self.dated else self.table(columns)

    def inputs(self, y, times, exog, neighbour):
        """The first argument of a call, and its `exog` option if there are regressors."""
        return self.data(y, times), {"exog": self.regressors(exog, times)} if exog else {}

    def one(self, result):
        return result

    def times(self, n, first=0):
        return months(n, first) if self.dated else None

    def run(self, call, y, *args, times=None, exog=None, neighbour=None, **options):
        """What the call returns: a panel's result, if this way is a panel."""
        times = self.times(len(y)) if times is None else times
        data, named = self.inputs(y, times, exog, neighbour)
        return getattr(self.calls, call)(data, *args, **named, **options)

    def __call__(self, call, y, *args, **options):
        return self.one(self.run(call, y, *args, **options))

    def model(self, call, y, *args, **options):
        """Something to forecast from, append to and save: `forecast` gives its ensemble."""
        if call == "forecast":
            return self.run(call, y, 1, **options).model
        return self.run(call, y, *args, **options)

    def append(self, model, y, first=0, times=None):
        return model.append(self.data(y, self.times(len(y), first) if times is None else times))


class Panel(Single):
    """The series as member 0 of a panel, given to `lw.panel`. Member 1 defaults to its reverse."""

    calls = lw.panel

    def data(self, y, times, exog=None, neighbour=None):
        y = np.asarray(y)
        return self.series(y, y[::-1] if neighbour is None else neighbour, times, exog or {})

    def inputs(self, y, times, exog, neighbour):
        return self.data(y, times, exog, neighbour), {"exog": list(exog)} if exog else {}

    def regressors(self, columns, times):
        return self.table(interleaved(columns, times))

    def one(self, result):
        return result[0]


def interleaved(columns, times):
    """A long table of two series that have the same times and columns."""
    keys = {"unique_id": np.tile([0, 1], len(times)), "ds": times.repeat(2)}
    return pd.DataFrame(keys | {name: np.repeat(x, 2) for name, x in columns.items()})


def long(table):
    def series(y, other, times, exog):
        return table(interleaved(exog, times).assign(y=np.column_stack([y, other]).ravel()))

    return Panel(series, table, dated=True)


SINGLE = {
    "array": Single(lambda y, _: y),
    "list": Single(lambda y, _: y.tolist()),
    "pandas": Single(pd.Series, dated=True),
    "frame": Single(lambda y, times: pd.DataFrame({"y": y}, times), dated=True),
    "polars": Single(lambda y, _: pl.Series(y, nan_to_null=True), pl.DataFrame),
}
PANELS = {
    "matrix": Panel(lambda y, other, *_: np.array([y, other])),
    "dict": Panel(lambda y, other, t, _: {0: pd.Series(y, t), 1: pd.Series(other, t)}, dated=True),
    "long-pandas": long(pd.DataFrame),
    "long-polars": long(pl.from_pandas),
    "long-arrow": long(pa.Table.from_pandas),
}
WAYS = SINGLE | PANELS
DATED = {name: way for name, way in WAYS.items() if way.dated}
WITH_REGRESSORS = {name: way for name, way in WAYS.items() if name not in ["matrix", "dict"]}


def through(ways):
    """Run a test once for each of these ways, given to it as `way`."""
    return pytest.mark.parametrize("way", ways.values(), ids=ways)


def bounds(forecast):
    """Rows of the 95% and 80% lower bounds, the point, and the upper bounds."""
    (lower, upper), (low, high) = forecast.interval(95), forecast.interval(80)
    return np.array([lower, low, forecast.point, high, upper])


def assert_sound(forecast):
    table = bounds(forecast)
    assert np.isfinite(table).all()
    assert (np.diff(table, axis=0) >= 0).all()


AIRLINE = lw.datasets.load("airline").to_numpy(float)
AIRLINE_ORDERS = (0, 1, 1), (0, 1, 1, 12)
#: Each call that every way has, with its arguments.
CALLS = [
    ("fit", (1, 0, 0)),
    ("auto_arima",),
    ("forecast", 3),
    ("backtest", 3),
    ("find_anomalies",),
    ("acf",),
    ("pacf",),
]
