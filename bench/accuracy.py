"""Forecast accuracy on whole competitions, and the power of the anomaly search."""

import numpy as np

import lagwise as lw
from competitions import load
from timing import print_table

TARGETS = {
    "M3": "12.5, 1.37, 0.92, 12.5",
    "Tourism": "19.0, 2.07, 0.91, 18.5",
    "M4 Hourly": "9.33, 0.893, 0.93, 7.5",
    "M4 Weekly": "7.82, 2.35, 0.93, 19.5",
}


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
    rows = [
        [f"{name}, `forecast`", *scores(data, lw.panel.forecast), target]
        for name, target in TARGETS.items()
        if (data := load(name))
    ]
    rows += [
        [f"{name}, `forecast`, period not given", *scores(data, undated), ""]
        for name in TARGETS
        if (data := load(name))
    ]
    rows.append(["M3, `auto_arima`", *scores(load("M3"), one_model), "MASE 1.42"])
    header = ["Data", "sMAPE", "MASE", "95% coverage", "MSIS", "80% coverage", "Targets"]
    print_table("Competitions", header, rows)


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
    header = ["Series", "Spikes of 6σ found (target 95%)", "Clean series with an alarm (target 5%)"]
    print_table(f"Anomalies, in {count:,} simulated series each", header, rows)


def main():
    competitions()
    anomalies()
