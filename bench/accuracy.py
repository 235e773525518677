"""Forecast accuracy on whole competitions, and the power of the anomaly search."""

import numpy as np
import pandas as pd

import lagwise as lw
from arena import ARENA, without
from competitions import load
from timing import print_table

SOURCES = {"M3": "m3", "Tourism": "tourism", "M4 Hourly": "m4", "M4 Weekly": "m4"}


def scores(data, forecaster):
    """Means over series of sMAPE, MASE, 95% coverage, MSIS and 80% coverage."""
    rows = []
    for period, steps in {(s.period, len(s.test)) for s in data}:
        alike = [s for s in data if (s.period, len(s.test)) == (period, steps)]
        forecasts = forecaster([s.train for s in alike], steps, period=period)
        columns = forecasts.point, *forecasts.interval(95), *forecasts.interval(80)
        for s, point, lower, upper, low, high in zip(alike, *columns, strict=True):
            rows.append(
                [
                    lw.metrics.smape(s.test, point),
                    lw.metrics.mase(s.test, point, s.train, s.scale_period),
                    lw.metrics.coverage(s.test, lower, upper),
                    lw.metrics.msis(s.test, lower, upper, s.train, s.scale_period),
                    lw.metrics.coverage(s.test, low, high),
                ]
            )
    return [f"{x:.{digits}f}" for x, digits in zip(np.mean(rows, 0), (2, 3, 3, 2, 3), strict=True)]


def one_model(data, steps, period):
    return lw.panel.auto_arima(data, period=period).forecast(steps)


def undated(data, steps, period):
    return lw.panel.forecast(data, steps)


def competitions():
    rows = []
    for name, source in SOURCES.items():
        if not (data := load(name)):
            continue
        rows.append([f"{name}, `forecast`", *scores(data, lw.panel.forecast)])
        rows.append([f"{name}, period not given", *scores(data, undated)])
        context, held_out = without(source)
        if held_out:
            with context:
                rows.append([f"{name}, source held out", *scores(data, lw.panel.forecast)])
    rows.append(["M3, `auto_arima`", *scores(load("M3"), one_model)])
    header = ["Data", "sMAPE", "MASE", "95% coverage", "MSIS", "80% coverage"]
    print_table("Competitions", header, rows)


def sparse_demand():
    """The last 12 of 51 months of the car parts that have no gaps."""
    from statsforecast.models import ADIDA, IMAPA

    if not ARENA.is_dir():
        return
    sales = pd.read_parquet(ARENA / "data/car_parts.parquet")["y"].to_numpy(float).reshape(-1, 51)
    past, actual = np.hsplit(sales[~np.isnan(sales).any(axis=1)], [39])
    with without("car_parts")[0]:
        forecasts = lw.panel.forecast(past, 12, period=12)
    means = {"`forecast`": forecasts.mean}
    means |= {
        type(m).__name__: [m.forecast(y, 12)["mean"] for y in past] for m in (ADIDA(), IMAPA())
    }
    squares = {name: (actual - mean) ** 2 for name, mean in means.items()}
    rows = [
        [name, f"{np.sqrt(s.mean()):.3f}", f"{np.sqrt(s.mean(axis=1)).mean():.3f}"]
        for name, s in squares.items()
    ]
    print_table(
        f"The mean of {len(past):,} car parts", ["Method", "RMSE", "Mean RMSE a series"], rows
    )
    print(
        f"\nThe 99% quantile holds {np.mean(actual <= forecasts.quantile(0.99)):.1%} of the values."
    )


def anomalies(count=2000):
    def wave(n):
        return 100 + 0.2 * np.arange(n) + 20 * np.sin(np.arange(n) * np.pi / 6)

    cases = {
        "Airline model": (144, 0, lw.Process(ma=[-0.4], seasonal_ma=[-0.6], d=1, D=1, period=12)),
        "Seasonal AR": (240, 0, lw.Process([0.5], seasonal_ar=[0.7], period=12)),
        "Trend, sine and AR(1)": (120, 1, lw.Process([0.5])),
        "Trend, sine and white noise": (144, 1, lw.Process()),
        "Trend, sine and white noise ": (60, 1, lw.Process()),
        "White noise, no season": (150, 0, lw.Process()),
        "Random walk, no season": (150, 0, lw.Process(d=1)),
    }
    rows, rng = [], np.random.default_rng(1)
    for name, (n, waves, process) in cases.items():
        clean = np.array([process.simulate(n, seed=rng) for _ in range(count)]) + waves * wave(n)
        at = rng.integers(n, size=count)
        spiked = clean + 6 * np.eye(n)[at] * rng.choice([-1, 1], (count, 1))
        period = 12 if waves else process.period
        alarms, found = (
            lw.panel.find_anomalies(y, period=period).to_frame() for y in (clean, spiked)
        )
        hits = (found["ds"] == at[found["unique_id"]]).sum()
        rows.append(
            [
                f"{name.strip()}, n = {n}",
                f"{hits / count:.1%}",
                f"{alarms['unique_id'].nunique() / count:.1%}",
            ]
        )
    header = ["Series", "Spikes of 6σ found", "Clean series with an alarm"]
    print_table(f"Anomalies, in {count:,} simulated series each", header, rows)


def main():
    competitions()
    sparse_demand()
    anomalies()
