"""Every call on several calendars and kinds of input, and on ten times as much of each."""

import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import lagwise as lw
from timing import best_time, duration, one_core, peak_memory, print_table

STEPS = 12
#: The pandas frequency or other kind of input, its season, and the smaller length.
INPUTS = {
    "10 minutes, zoned": ("10min", 144, 2000),
    "4 hours, gaps": ("4h", 6, 2000),
    "Weekdays": ("B", 5, 1000),
    "Fortnights": ("2W-FRI", 26, 150),
    "Array": (np.asarray, 9, 3000),
    "polars": (pl.Series, 9, 3000),
}
TABLES = {"pandas": pd.DataFrame, "polars": pl.from_pandas}
#: Less than this is the allocator's doing.
LEAST_MEMORY = 4e6
EXPLORING = """diff acovf acf pacf periodogram welch find_periods find_breaks identify adf kpss
phillips_perron jarque_bera heteroscedasticity ndiffs mutual_information"""


def series(name, n):
    kind, period, _ = INPUTS[name]
    rng = np.random.default_rng(0)
    y = 200 + 9 * np.sin(2 * np.pi * np.arange(n) / period) + rng.normal(size=n)
    y += 0.2 * rng.normal(size=n).cumsum()
    if callable(kind):
        return kind(y)
    zone = "America/Chicago" if "zoned" in name else None
    times = pd.date_range(end="2024-05-03", periods=n, freq=kind, tz=zone)
    return pd.Series(y, pd.DatetimeIndex(times, freq=None))[
        rng.random(n) >= 0.02 * ("gaps" in name)
    ]


def series_calls(y, period, folder):
    """What a call works on is made at its first run, and has then computed nothing."""
    dated, x = isinstance(y, pd.Series), np.random.default_rng(1).normal(size=len(y) + STEPS)
    season = {} if dated else {"period": period}
    forecast = partial(lw.forecast, y, STEPS, **season)
    model = cache(lambda: lw.fit(y[:-STEPS], (1, 1, 1), fourier={period: 2}))
    ensemble = cache(lambda: lw.forecast(y[:-STEPS], STEPS, **season).model)
    exog, path = x[: len(y)], folder / "saved.json"
    calls = {name: partial(getattr(lw, name), y) for name in EXPLORING.split()}
    calls |= {
        "ccf, prewhitened": lambda: lw.ccf(y, y * exog, prewhiten=True),
        "nsdiffs, ocsb": lambda: lw.nsdiffs(y, period, test="ocsb"),
        "ljung_box": lambda: lw.ljung_box(y, 10),
        "decompose": lambda: lw.decompose(y, period),
        "fit, seasonal": lambda: lw.fit(y, (1, 0, 1), (0, 1, 1, period)).forecast(STEPS).to_frame(),
        "fit, listed lags": lambda: lw.fit(y, ([1, 4], 1, [2]), fixed={"ar1": 0.1}),
        "fit, css": lambda: lw.fit(y, (2, 1, 1), method="css"),
        "fit, transfer": lambda: lw.fit(
            y, (0, 1, 1), exog={"x": exog}, transfer={"x": lw.Transfer(2, 1, 1)}
        ),
        "Model.diagnose": lambda: model().apply(y).diagnose(),
        "Model.interpolate": lambda: model().apply(y).interpolate(),
        "Model.append": lambda: model().append(y[-STEPS:]).forecast(STEPS).to_frame(),
        "auto_arima": lambda: lw.auto_arima(y, **season).forecast(STEPS).to_frame(),
        "forecast": lambda: forecast().to_frame(),
        "forecast, regressor": lambda: forecast(exog=exog, future_exog=x[len(y) :]).to_frame(),
        "forecast, holidays": dated and (lambda: forecast(holidays="US").to_frame()),
        "Forecast.total": lambda: forecast().total().to_frame(),
        "Forecast.simulate": lambda: forecast().simulate(1000, seed=0),
        "Forecast.components": lambda: forecast().components(),
        "Ensemble.fitted": lambda: forecast().model.fitted,
        "Ensemble.score": lambda: ensemble().score(y[-STEPS:]),
        "save and load": lambda: (ensemble().save(path), lw.load(path)),
        "backtest": lambda: lw.backtest(y, STEPS, **season).scores,
        "find_anomalies": lambda: lw.find_anomalies(y, **season),
    }
    return calls


def long_table(name, count):
    """Shops of 26 fortnights a year for three years, in ten regions."""
    shops, times = np.arange(count), pd.date_range("2021", periods=78, freq="2W-FRI")
    means = np.outer(20 + shops % 50, 1 + 0.3 * np.sin(2 * np.pi * np.arange(78) / 26))
    columns = {"region": (shops % 10).repeat(78), "shop": shops.astype(str).repeat(78)}
    columns |= {"ds": np.tile(times, count), "y": np.random.default_rng(0).poisson(means).ravel()}
    return TABLES[name](pd.DataFrame(columns))


def panel_calls(table, folder):
    def call(name, *arguments, **options):
        return getattr(lw.panel, name)(table, *arguments, id=["region", "shop"], **options)

    forecast, path = partial(call, "forecast", STEPS), folder / "saved.json"
    model = cache(lambda: forecast().model)
    return {
        "acf": lambda: call("acf").to_frame(),
        "fit": lambda: call("fit", (1, 1, 1)).forecast(STEPS).to_frame(),
        "auto_arima": lambda: call("auto_arima").to_frame(),
        "forecast": lambda: forecast().to_frame(),
        "forecast, holidays": lambda: forecast(holidays="US").to_frame(),
        "forecast, hierarchy": lambda: forecast(hierarchy=[["region"]]).to_frame(),
        "total by month": lambda: forecast().total("MS").to_frame(),
        "simulate": lambda: forecast().simulate(100, seed=0),
        "components": lambda: forecast().components(),
        "append, restating all": lambda: model().append(table),
        "save and load": lambda: (model().save(path), lw.load(path)),
        "backtest": lambda: call("backtest", STEPS, folds=2).scores,
        "find_anomalies": lambda: call("find_anomalies").to_frame(),
    }


def cell(small, large, forks):
    """The larger input's time; and how many times the time and memory of the smaller it takes."""
    try:
        small()
    except lw.InputError:
        return "refused"
    seconds = [best_time(call, 0.05, 1).seconds for call in (small, large)]
    if seconds[1] > 12 * seconds[0]:  # the first run may have prepared something
        seconds[1] = min(seconds[1], best_time(large, 0.05, 1).seconds)
    ratios = [seconds[1] / seconds[0]]
    if forks:
        memory = [max(peak_memory(call)[1], LEAST_MEMORY) for call in (small, large)]
        ratios.append(memory[1] / memory[0])
    return f"{duration(seconds[1])} ({', '.join(f'{x:.0f}' for x in ratios)})"


def table(title, columns):
    """Each column has the calls on the smaller input and on the larger."""
    rows = {}
    for column, (small, large) in columns.items():
        forks = not column.startswith("polars")  # it hangs in a forked process
        for name, call in small.items():
            rows.setdefault(name, [name]).append(cell(call, large[name], forks) if call else "")
    title += ": time, and in brackets the time and memory as multiples of a tenth's"
    print_table(title, ["Call", *columns], list(rows.values()))


def main():
    with tempfile.TemporaryDirectory() as name, one_core():
        folder = Path(name)
        columns = {
            f"{name}, {10 * n:,}": [
                series_calls(series(name, k), period, folder) for k in (n, 10 * n)
            ]
            for name, (_, period, n) in INPUTS.items()
        }
        table("One series", columns)
        columns = {
            f"{name}, 400 series": [panel_calls(long_table(name, k), folder) for k in (40, 400)]
            for name in TABLES
        }
        table("Panels", columns)
