"""Every model call on all of M3 and Tourism and on awkward series: nothing may go wrong."""

import sys
import time
import warnings
from pathlib import Path

import numpy as np

import lagwise as lw
from competitions import load
from timing import duration, print_table

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from awkward import awkward_series, check_forecast

STEPS = 18


def random_order(y, period, rng):
    """None where `fit` refuses, or says that part of the season was never seen."""
    seasonal = (*rng.integers(0, 2, 3), period) if period > 1 else None
    try:
        model = lw.fit(y, rng.integers(0, 3, 3), seasonal)
    except lw.InputError:
        return None
    return None if "unidentifiable" in " ".join(model.notes) else model.forecast(STEPS)


CALLS = {
    "fit": random_order,
    "auto_arima": lambda y, period, _: lw.auto_arima(y, period=period).forecast(STEPS),
    "forecast": lambda y, period, _: lw.forecast(y, STEPS, period=period),
}


def trial(call, data):
    """The number of forecasts checked, the positions that failed, and the longest time."""
    rng, checked, failed, longest = np.random.default_rng(0), 0, [], 0.0
    for i, (y, period) in enumerate(data):
        start = time.process_time()
        try:
            if (forecast := call(y, period, rng)) is not None:
                checked += 1
                check_forecast(forecast, np.nanmax(np.abs(y)))
        except Exception:
            failed.append(i)
        longest = max(longest, time.process_time() - start)
    return [f"{checked:,}", str(failed or "none"), duration(longest)]


def main():
    sets = {
        "M3 and Tourism": [(s.train, s.period) for s in load("M3") + load("Tourism")],
        "20,000 awkward series": [awkward_series(seed) for seed in range(20_000)],
    }
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rows = [
            [name, f"`{how}`", *trial(call, data)]
            for name, data in sets.items()
            for how, call in CALLS.items()
        ]
    print_table("Soundness", ["Series", "Call", "Forecasts", "Failures", "Slowest"], rows)
