"""Every model call on all of M3 and Tourism and on awkward series: nothing may go wrong.

`python bench/soundness.py 500` tries that many of the awkward series alone.
"""

import multiprocessing
import sys
import tempfile
import time
import warnings
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import lagwise as lw
from competitions import load
from timing import duration, print_table

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from awkward import awkward_series, check_forecast

STEPS = 18
FREQUENCIES = {1: "YS", 4: "QS", 7: "D", 12: "MS"}


class Trial:
    """The calls on one series. Each asserts what must hold, or returns False if it was refused."""

    def __init__(self, y, period, seed):
        self.y, self.period, self.rng = y, period, np.random.default_rng(seed)
        self.size = np.nanmax(np.abs(y)) or 1.0  # zeros alone are taken for counts

    @cached_property
    def ensemble(self):
        return lw.forecast(self.y, STEPS, period=self.period)

    @cached_property
    def model(self):
        return lw.auto_arima(self.y, period=self.period).forecast(STEPS)

    def _fit(self, *orders, future=None, **options):
        """`fit` may refuse, or say that part of the season was never seen."""
        try:
            model = lw.fit(self.y, *orders, **options)
        except lw.InputError:
            return False
        if "unidentifiable" in " ".join(model.notes):
            return False
        return check_forecast(model.forecast(STEPS, future_exog=future), self.size)

    def _regressor(self):
        x = self.rng.normal(size=len(self.y) + STEPS)
        return {"x": x[:-STEPS]}, {"x": x[-STEPS:]}

    def fit(self):
        seasonal = (*self.rng.integers(0, 2, 3), self.period) if self.period > 1 else None
        return self._fit(self.rng.integers(0, 3, 3), seasonal)

    def listed_and_fixed_lags(self):
        lags = [[1, int(k)] for k in self.rng.integers(2, 6, 2)]
        fixed = {"ma1": 0.3} if self.rng.random() < 0.5 else None
        return self._fit((lags[0], self.rng.integers(2), lags[1]), fixed=fixed)

    def other_estimators(self):
        method = str(self.rng.choice(["css", "yule-walker", "burg"]))
        return self._fit((2, self.rng.integers(2), int(method == "css")), method=method)

    def transfer_and_event(self):
        (past, future), event = self._regressor(), lw.step(len(self.y) // 2)
        terms = {"events": {"e": event}, "transfer": {"x": lw.Transfer(1, 0, 1)}}
        return self._fit((0, 1, 1), exog=past, future=future, **terms)

    def auto_arima(self):
        check_forecast(self.model, self.size)

    def forecast(self):
        check_forecast(self.ensemble, self.size)

    def total_and_cumulative(self):
        for forecast in (self.ensemble, self.model):
            sums = forecast.total(6).cumulative()
            check_forecast(sums, STEPS * self.size)
            self._agree(sums.mean, forecast.mean.cumsum()[5::6])

    def simulate(self):
        for forecast in (self.ensemble, self.model):
            assert np.isfinite(forecast.simulate(20, seed=0)).all()

    def components(self):
        for forecast in (self.ensemble, self.model):
            self._agree(forecast.components().to_numpy().sum(axis=1), forecast.point)

    def transform_and_outliers(self):
        power = 0.5 if np.nanmin(self.y) >= 0 else None
        found = lw.forecast(self.y, STEPS, period=self.period, transform=power, outliers=False)
        check_forecast(found, self.size)

    def holidays_and_regressor(self):
        (past, future), days = self._regressor(), pd.date_range("2023-11-01", periods=len(self.y))
        y = pd.Series(self.y, days)
        found = lw.forecast(y, STEPS, holidays="US", exog=past, future_exog=future)
        check_forecast(found, self.size)

    def fitted_and_score(self):
        model = self.ensemble.model
        assert not np.isinf(model.fitted).any()
        assert np.isfinite(model.score(self.ensemble.point[:2])).all()

    def hierarchy(self):
        times = pd.date_range(end="2200", periods=len(self.y), freq=FREQUENCIES[self.period])
        shops = {"a": pd.Series(self.y, times), "b": pd.Series(self.y[::-1], times)}
        table = pd.concat(shops, names=["unique_id", "ds"]).rename("y").reset_index()
        found = lw.panel.forecast(table, STEPS, hierarchy=[], threads=1)
        for _, forecast in found.items():
            check_forecast(forecast, 2 * self.size)
        self._agree(found[None].mean, found["a"].mean + found["b"].mean)

    def save_and_load(self):
        with tempfile.TemporaryDirectory() as folder:
            self.ensemble.model.save(path := Path(folder) / "model.json")
            self._agree(lw.load(path).forecast(STEPS).point, self.ensemble.point)

    def _agree(self, ours, expected):
        slack = 1e-8 * max(self.size, np.abs(expected).max())
        np.testing.assert_allclose(ours, expected, 0, slack)


CALLS = [name for name, x in vars(Trial).items() if callable(x) and not name.startswith("_")]
#: These cost more than all the others, and get one series in ten.
COSTLY = {"fitted_and_score", "hierarchy", "save_and_load"}


def outcomes(calls, seed, y, period):
    """For each call that was not refused: whether it failed, and its seconds."""
    trial, found = Trial(y, period, seed), {}
    for name in (name for name in calls if name not in COSTLY or seed % 10 == 0):
        start, failed = time.process_time(), False
        try:
            with warnings.catch_warnings(action="error"):
                if getattr(trial, name)() is False:
                    continue
        except Exception as error:
            failed = True
            print(f"series {seed}, {name}: {error!r:.150}", file=sys.stderr)
        found[name] = failed, time.process_time() - start
    return found


def table(title, calls, data, processes=None):
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        found = pool.starmap(outcomes, [(calls, i, *each) for i, each in enumerate(data)], 50)
    rows = []
    for name in calls:
        own = {i: each[name] for i, each in enumerate(found) if name in each}
        failed = [i for i, (fault, _) in own.items() if fault]
        failures = f"{len(failed)}, as {failed[:5]}" if failed else "none"
        slowest = duration(max(seconds for _, seconds in own.values()))
        rows.append([name.replace("_", " "), f"{len(own):,}", failures, slowest])
    print_table(title, ["Calls", "Series", "Failures", "Slowest"], rows)


def awkward(count, processes=None):
    table(f"{count:,} awkward series", CALLS, map(awkward_series, range(count)), processes)


def main():
    real = [(s.train, s.period) for s in load("M3") + load("Tourism")]
    table("M3 and Tourism", ["fit", "auto_arima", "forecast"], real)
    awkward(20_000)


if __name__ == "__main__":
    awkward(int(sys.argv[1]), processes=1)
