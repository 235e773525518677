import numpy as np
import pandas as pd
import pytest
from scipy import signal

import lagwise as lw
from lagwise._batch.batch import Batch
from lagwise._explore.batched import detect_periods

T = np.arange(1500)


def wave(period):
    return np.sin(2 * np.pi * T / period + 1)


@pytest.mark.parametrize("phi", [-0.7, 0, 0.5, 0.9, 1])
@pytest.mark.parametrize("n", [20, 60, 200, 1000])
def test_autoregressions_and_random_walks_seldom_have_a_period(phi, n):
    series = signal.lfilter([1], [1, -phi], np.random.default_rng(n).normal(size=(1000, n)))
    assert np.isfinite(detect_periods(Batch.of(list(series)))[:, 0]).mean() <= 0.05


def test_bundled_series(isa):
    found = {name: lw.find_periods(lw.datasets.load(name)) for name in lw.datasets.NAMES}
    assert (found["airline"], found["nile"]) == ((12,), ())
    assert found["sunspots"] == pytest.approx((11,), abs=0.3)
    assert found["co2"] == pytest.approx((52.18,), abs=0.02)


def test_hourly_load_has_a_day_and_a_week(shared):
    table = pd.read_csv(shared / "files/pjm_AEP_hourly_2015.csv", index_col=0, parse_dates=True)
    assert lw.find_periods(table.iloc[:, 0].groupby(level=0).mean()) == (24, 168)


@pytest.mark.parametrize(
    ("pattern", "periods"),
    [
        (3 * wave(11), (11,)),
        (3 * wave(12.5), (12.5,)),
        (wave(12) + 3 * wave(6) + 2 * wave(4), (12,)),
        (T % 30 / 3, (30,)),
        (15 * (T % 20 == 0), (20,)),
        (3 * wave(24) + 2 * wave(168), (24, 168)),
        (2 * wave(24) + 5 * wave(168), (168, 24)),
        (4 * wave(24) + wave(84) + wave(56), (24, 168)),
        (2 * wave(7) + 5 * wave(365), (365, 7)),
    ],
)
@pytest.mark.parametrize("missing", [0, 0.1])
def test_fundamentals_come_strongest_first(pattern, periods, missing):
    rng = np.random.default_rng(0)
    series = pattern + 0.02 * T + rng.normal(size=(30, len(T)))
    series[rng.random(series.shape) < missing] = np.nan
    right = [lw.find_periods(y) == pytest.approx(periods, rel=1e-3) for y in series]
    assert np.mean(right) >= 0.9


@pytest.mark.parametrize(("period", "n"), [(4, 16), (12, 36), (12, 50), (7, 28)])
def test_short_trending_series_give_whole_periods(period, n):
    rng = np.random.default_rng(0)
    series = 10 * wave(period)[:n] + 3 * T[:n] + rng.normal(size=(100, n)).cumsum(axis=1)
    assert np.mean([lw.find_periods(y)[:1] == (period,) for y in series]) >= 0.95


def test_exact_patterns():
    assert lw.find_periods([4] * 40) == lw.find_periods(0.1 * T) == lw.find_periods([1]) == ()
    assert [lw.find_periods(T[:200] % period) for period in (2, 12, 17)] == [(2,), (12,), (17,)]
