"""The automatic calls beside statsforecast's AutoARIMA, and the cost of starting up."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoARIMA

import lagwise as lw
from competitions import monthly
from timing import Table, best_time, duration, one_core


def no_worse(series):
    """Automatic methods choose different models, so answers are compared by their mean error."""

    def error(points):
        return np.mean(
            [lw.metrics.mase(s.test, p, s.train, 12) for s, p in zip(series, points, strict=True)]
        )

    return lambda ours, theirs: error(ours) < 1.1 * error(theirs)


def per_series():
    sample = monthly()[::48]
    AutoARIMA(season_length=12).forecast(sample[0].train, 18)
    with one_core():
        peer = best_time(
            lambda: [
                AutoARIMA(season_length=12).forecast(s.train, 18, level=[95])["mean"]
                for s in sample
            ]
        )
    table = Table(f"{len(sample)} monthly M3 series, one call a series")
    calls = {
        "`auto_arima`": (30, lambda y: lw.auto_arima(y, period=12).forecast(18)),
        "`forecast`": (20, lambda y: lw.forecast(y, 18, period=12)),
    }

    def points(call):
        forecasts = [call(s.train) for s in sample]
        return [(forecast.point, *forecast.interval(95))[0] for forecast in forecasts]

    for name, (target, call) in calls.items():
        table.add(
            name,
            partial(points, call),
            {"statsforecast": peer},
            target=target,
            agree=no_worse(sample),
        )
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
        target=2,
        agree=lambda ours, theirs: (
            lw.metrics.mae(y[-60:], ours) < 1.1 * lw.metrics.mae(y[-60:], theirs)
        ),
    )
    table.print()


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
        f"{ours / numpy:.2f} times importing NumPy (target 1.6)."
    )


def main():
    per_series()
    backtesting()
    starting_up()
