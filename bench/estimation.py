"""Subset and fixed models, transfer functions, and the cost and coverage of the intervals.

To compare with another release, install it with `pip install --target FOLDER`, and name that
folder in LAGWISE_BASELINE.
"""

import json
import os
import subprocess
import sys
from functools import partial

import numpy as np

import lagwise as lw
from competitions import SHARED
from timing import Table, best_time, duration, one_core, print_table

AIRLINE = np.log(lw.datasets.load("airline").to_numpy())
SUNSPOTS = lw.datasets.load("sunspots").to_numpy()
ARMA = lw.Process([0.6, 0.2], [0.3], mean=5)
MONTHLY = lw.Process(ma=[-0.4], seasonal_ma=[-0.6], d=1, D=1, period=12)
CLASSICS = SHARED / "reference/classics.json"


def seconds(call):
    with one_core():
        return best_time(call).seconds


def restricted():
    from peers import PEERS, Job, agree, time_r, with_lagwise

    jobs = {
        "Sunspots, AR lags 1, 2, 9": Job(SUNSPOTS, ([1, 2, 9], 0, 0)),
        "Sunspots, AR(2) with ar2 fixed": Job(SUNSPOTS, (2, 0, 0), fixed={"ar2": -0.6}),
        "Airline, MA lags 1, 12, 13": Job(AIRLINE, (0, 1, [1, 12, 13]), (0, 1, 0, 12)),
        "Airline model, ma1 fixed": Job(AIRLINE, (0, 1, 1), (0, 1, 1, 12), fixed={"ma1": -0.3}),
        "([1,3],0,1), n = 1,000": Job(ARMA.simulate(1000, seed=1), ([1, 3], 0, 1)),
    }
    if CLASSICS.exists():
        series = {name: each["y"] for name, each in json.loads(CLASSICS.read_text()).items()}
        jobs["Lynx, AR lags 1, 2, 4, 10, 11"] = Job(
            np.log10(series["lynx"]), ([1, 2, 4, 10, 11], 0, 0)
        )
        jobs["Wholesale prices, (1,1,[1,4])"] = Job(
            np.log(series["wholesale_prices"]), (1, 1, [1, 4])
        )
    table = Table("Subset and fixed models: fit and forecast", cap=6)
    for case, job in jobs.items():
        peers = {name: partial(PEERS[name], job) for name in ("statsmodels", "statsforecast")}
        peers["R"] = time_r(job, 6)
        table.add(case, partial(with_lagwise, job), peers, agree=agree)
    table.print()


def gas_furnace():
    if not CLASSICS.exists():
        return
    x, y = (np.array(json.loads(CLASSICS.read_text())["gas_furnace"][name]) for name in "xy")
    lagged = np.column_stack([x[2:-3], x[1:-4], x[:-5]])
    ours = seconds(
        lambda: lw.fit(y, (2, 0, 0), exog={"x": x}, transfer={"x": lw.Transfer(3, 2, 1)})
    )
    plain = seconds(lambda: lw.fit(y[5:], (2, 0, 0), exog=lagged))
    header = ["Delay 3, numerator 2, denominator 1", "Three plain regressors", "Ratio"]
    row = [duration(ours), duration(plain), f"{ours / plain:.1f}"]
    print_table("The gas furnace, with AR(2) noise", header, [row])


def interval_seconds(**options):
    """The time of a fit, a 12-step forecast and its 95% interval, in each case."""
    week = lw.Process([0.6], [0.3], seasonal_ma=[-0.6], D=1, period=168).simulate(2000, seed=1)
    months = np.array([MONTHLY.simulate(144, seed=seed) for seed in range(500)])
    fits = {
        "(0,1,0), n = 30": partial(lw.fit, AIRLINE[:30], (0, 1, 0)),
        "(1,0,0), n = 30": partial(lw.fit, SUNSPOTS[:30], (1, 0, 0)),
        "(0,0,3), n = 309": partial(lw.fit, SUNSPOTS, (0, 0, 3)),
        "(13,0,0), n = 309": partial(lw.fit, SUNSPOTS, (13, 0, 0)),
        "(0,1,1)(0,1,1)12, n = 144": partial(lw.fit, AIRLINE, (0, 1, 1), (0, 1, 1, 12)),
        "(2,0,1), n = 1,000": partial(lw.fit, ARMA.simulate(1000, seed=1), (2, 0, 1)),
        "(2,0,1), n = 100,000": partial(lw.fit, ARMA.simulate(100_000, seed=1), (2, 0, 1)),
        "(1,0,1)(0,1,1)168, n = 2,000": partial(lw.fit, week, (1, 0, 1), (0, 1, 1, 168)),
        "500 airline models": partial(lw.panel.fit, months, (0, 1, 1), (0, 1, 1, 12)),
    }
    return {
        case: seconds(lambda fit=fit: fit().forecast(12, **options).interval(95))
        for case, fit in fits.items()
    }


def interval_costs():
    ours, others = (
        interval_seconds(),
        {'`parameters="known"`': interval_seconds(parameters="known")},
    )
    if folder := os.environ.get("LAGWISE_BASELINE"):
        output = subprocess.check_output(
            [sys.executable, __file__], env=os.environ | {"PYTHONPATH": folder}
        )
        others["the baseline"] = json.loads(output)
    rows = [
        [case, duration(took), *(f"{took / other[case]:.2f}" for other in others.values())]
        for case, took in ours.items()
    ]
    header = ["Case", "Time", *(f"Ratio to {name}" for name in others)]
    print_table("The cost of allowing for estimated parameters", header, rows)


def coverage():
    processes = {
        "AR(1), φ = 0.5": lw.Process([0.5]),
        "AR(1), φ = 0.8": lw.Process([0.8]),
        "AR(1), φ = 0.9": lw.Process([0.9]),
        "AR(2), 1.2 and -0.5": lw.Process([1.2, -0.5]),
        "ARMA(1,1), 0.6 and 0.3": lw.Process([0.6], [0.3]),
        "(0,1,1), θ = -0.5": lw.Process(ma=[-0.5], d=1),
        "(1,1,1), 0.6 and 0.3": lw.Process([0.6], [0.3], d=1),
        "Airline model, -0.4 and -0.6": MONTHLY,
    }
    lengths, rows = (30, 50, 100), []
    for name, process in processes.items():
        series = np.array([process.simulate(112, seed=seed) for seed in range(4000)])
        order = len(process.ar), process.d, len(process.ma)
        seasonal, cells, searched = (0, process.D, len(process.seasonal_ma), process.period), [], []
        for n in lengths:
            models, actual = lw.panel.fit(series[:, :n], order, seasonal), series[:, n : n + 12]
            bounds = [
                models.forecast(12, parameters=x).interval(95) for x in ("estimated", "known")
            ]
            shares = [100 * np.mean((lower < actual) & (actual < upper)) for lower, upper in bounds]
            cells.append("{:.1f} ({:.1f})".format(*shares))
            chosen = lw.panel.auto_arima(series[:1000, :n], period=process.period).forecast(12)
            lower, upper = chosen.interval(95)
            searched.append(
                f"{100 * np.mean((lower < actual[:1000]) & (actual[:1000] < upper)):.1f}"
            )
        rows.append([name, *cells, *searched])
    header = [f"{kind}, n = {n}" for kind in ("True order", "`auto_arima`") for n in lengths]
    print_table("Coverage", ["Process", *header], rows)


def main():
    for part in (restricted, gas_furnace, interval_costs, coverage):
        part()


if __name__ == "__main__":
    print(json.dumps(interval_seconds()))
