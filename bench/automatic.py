"""The automatic calls beside the peers' searches, and the cost of starting up."""

import itertools
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pmdarima_rs
import rustima
from statsforecast import StatsForecast
from statsforecast.models import AutoARIMA

import lagwise as lw
from competitions import load, monthly
from timing import Table, best_time, duration, one_core, print_table


def no_worse(series):
    """Automatic methods choose different models, so answers are compared by their mean error."""

    def error(points):
        pairs = zip(series, points, strict=True)
        return np.mean([lw.metrics.mase(s.test, p, s.train, s.period) for s, p in pairs])

    return lambda ours, theirs: error(ours) < 1.1 * error(theirs)


def with_statsforecast(y, steps, period):
    return AutoARIMA(season_length=period).forecast(y, steps, level=[95])["mean"]


def with_rustima(y, steps, period):
    return rustima.auto_arima(y, s=period * (period > 1)).result.forecast(steps).predicted_mean


def with_pmdarima_rs(y, steps, period):
    return pmdarima_rs.auto_arima(y, m=period).predict(steps, return_conf_int=True)[0]


def with_auto_arima(y, steps, period):
    forecast = lw.auto_arima(y, period=period).forecast(steps)
    return (forecast.point, forecast.interval(95))[0]


def with_forecast(y, steps, period):
    forecast = lw.forecast(y, steps, period=period)
    return (forecast.point, forecast.interval(95))[0]


def each(call, sample):
    return [call(s.train, len(s.test), s.period) for s in sample]


def per_series():
    table = Table("M3 series, one call a series")
    searches = {
        "statsforecast": with_statsforecast,
        "rustima": with_rustima,
        "pmdarima-rs": with_pmdarima_rs,
    }
    yearly = [s for s in load("M3") if s.period == 1 and len(s.test) == 6]
    for kind, sample in (("monthly", monthly()[::48]), ("yearly", yearly[::10])):
        with one_core():
            peers = {
                name: best_time(partial(each, peer, sample)) for name, peer in searches.items()
            }
        calls = {"auto_arima": with_auto_arima, "forecast": with_forecast}
        for name, call in calls.items():
            case, ours = f"`{name}`, {len(sample)} {kind}", partial(each, call, sample)
            table.add(case, ours, peers, agree=no_worse(sample))
            if (name, kind) == ("auto_arima", "monthly"):
                alone = {"statsforecast": peers["statsforecast"]}
                table.add(case, ours, alone, agree=no_worse(sample))
    table.print()


def backtesting():
    y = lw.datasets.load("airline")
    frame = pd.DataFrame({"unique_id": 0, "ds": y.index, "y": y.to_numpy()})
    peer = StatsForecast([AutoARIMA(season_length=12)], "MS")
    table = Table("Backtest of the airline series, 5 folds of 12 steps")
    table.add(
        "`backtest`",
        lambda: lw.backtest(y, 12).forecasts["point"],
        {"statsforecast": lambda: peer.cross_validation(12, frame, 5, 12)["AutoARIMA"]},
        agree=lambda ours, theirs: (
            lw.metrics.mae(y[-60:], ours) < 1.1 * lw.metrics.mae(y[-60:], theirs)
        ),
    )
    table.print()


def quarter_hours(weekends, missing):
    """Two months of load with a daily shape and AR(1) noise, and this share of values missing."""
    t = np.arange(61 * 96)
    quiet = weekends * (t // 96 % 7 > 4)
    y = 100 + 30 * np.sin(2 * np.pi * t / 96) * (1 - 0.7 * quiet) - 20 * quiet
    y += 2 * lw.Process([0.7]).simulate(len(t), seed=0)
    y[[1000, 3000]] += 25
    y[np.random.default_rng(0).random(len(t)) < missing] = np.nan
    return pd.Series(y, pd.date_range("2024-01-01", periods=len(t), freq="15min"))


def long_seasons():
    """Each search as a multiple of one fit to the same series."""
    airline, rows = partial(lw.fit, order=(0, 1, 1), seasonal_order=(0, 1, 1, 96)), []
    for weekends, missing in itertools.product((False, True), (0, 0.002, 0.02)):
        y = quarter_hours(weekends, missing)
        with one_core():
            fit, *searches = (
                best_time(partial(call, y)) for call in (airline, lw.auto_arima, lw.find_anomalies)
            )
        name = f"{'A day and a week' if weekends else 'A day'}, {missing:.1%} missing"
        rows.append([name, str(fit), *(f"{t} ({t.seconds / fit.seconds:.0f})" for t in searches)])
    header = ["Seasons and gaps", "Airline model at period 96", "`auto_arima`", "`find_anomalies`"]
    print_table("Two months of 15-minute data (in brackets, fits)", header, rows)


def starting_up():
    """Timed inside fresh processes, so the interpreter's own start counts for neither."""
    work = (
        "import lagwise as lw; y = [i * i % 17 for i in range(144)]; "
        "lw.fit(y, (0, 1, 1), (0, 1, 1, 12)).forecast(12).point"
    )

    def seconds(code):
        program = f"import time; t = time.perf_counter(); {code}; print(time.perf_counter() - t)"
        with one_core():
            return min(
                float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(15)
            )

    numpy, ours = seconds("import numpy"), seconds(work)
    print(
        f"\nImporting lagwise and making a first fit and forecast takes {duration(ours)}: "
        f"{ours / numpy:.2f} times importing NumPy."
    )


def main():
    per_series()
    backtesting()
    long_seasons()
    starting_up()
