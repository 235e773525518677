import numpy as np
import pandas as pd
import pytest
from scipy import signal

import lagwise as lw
from shapes import T, dated, noise


def test_the_airline_model_is_read_from_the_airline_data():
    y = lw.datasets.load("airline")
    for series in (y, y.to_numpy() * 1e-9, y.to_numpy() * 1e9):
        result = lw.identify(series)
        assert (result.transform, result.d, result.D, result.periods) == ("log", 1, 1, (12,))
        assert (result.order, result.seasonal_order) == ((0, 1, 1), (0, 1, 1, 12))
        assert result.trend
    assert lw.identify(y).stationary.equals(lw.diff(np.log(y), D=1))
    assert repr(result).startswith("Try ARIMA(0,1,1)(0,1,1)[12] on the logs.")
    assert result.to_frame()["evidence"].str.endswith(".").all()


@pytest.mark.parametrize(
    ("ma", "ar", "order"),
    [
        ([1], [1], (0, 0, 0)),
        ([1], [1, -0.7], (1, 0, 0)),
        ([1], [1, -0.5, -0.3], (2, 0, 0)),
        ([1], [1, -1, 0.4], (2, 0, 0)),
        ([1, 0.8], [1], (0, 0, 1)),
        ([1, 0.9, 0.8], [1], (0, 0, 2)),
        ([1], [1, -1], (0, 1, 0)),
        ([1, -0.6], [1, -1], (0, 1, 1)),
    ],
)
def test_textbook_processes_are_recognised(ma, ar, order):
    series = 100 + signal.lfilter(ma, ar, np.random.default_rng(0).normal(size=(60, 1000)))
    results = [lw.identify(y) for y in series]
    assert np.mean([each.order == order for each in results]) >= 0.8
    assert np.mean([each.transform is None for each in results]) >= 0.95


def test_a_calendar_season_must_show_in_the_values():
    noise = np.random.default_rng(0).normal(size=120)
    y = pd.Series(noise, pd.period_range("2000-01", periods=120, freq="M"))
    assert (lw.identify(y).periods, lw.identify(y).seasonal_order) == ((), None)
    assert lw.identify(y, period=12).seasonal_order == (0, 0, 0, 12)


def test_breaks_and_gaps_are_reported():
    assert "1899" in lw.identify(lw.datasets.load("nile")).findings["breaks"].evidence
    assert lw.identify(lw.datasets.load("co2")).D == 1


@pytest.mark.parametrize(
    ("y", "d", "D"), [([4] * 40, 0, 0), (0.1 * np.arange(100), 1, 0), (np.arange(96) % 12, 0, 1)]
)
def test_exact_patterns_leave_nothing_to_model(y, d, D):
    result = lw.identify(y)
    assert (result.order, result.D, result.acf) == ((0, d, 0), D, None)
    assert "Nothing random" in repr(result)


@pytest.mark.parametrize(("slope", "share"), [(0, 0.06), (0.4, 1), (-0.4, 1)])
def test_a_drift_is_suggested_where_there_is_one(slope, share):
    results = [lw.identify(y) for y in (noise((100, 150)) + slope).cumsum(axis=1) - 500]
    assert np.mean([each.drift for each in results]) == pytest.approx(share, abs=0.06)


def test_the_suggested_model_keeps_rising():
    y = (noise(150) + 0.5).cumsum() - 500
    found = lw.identify(y)
    assert repr(found).startswith("Try ARIMA(0,1,0) with drift.")
    point = lw.fit(y, found.order, found.seasonal_order, constant=found.constant).forecast(21).point
    assert point[-1] - point[0] == pytest.approx(10, abs=2)
    assert (lw.identify(noise(99)).constant, lw.identify(noise(99)).drift) == (True, False)


def test_a_cycle_is_called_a_cycle():
    sunspots = lw.datasets.load("sunspots")
    for y in (sunspots, sunspots.to_numpy()):
        found = lw.identify(y)
        assert (found.periods, found.cycles, found.seasonal_order) == ((), (11,), None)
        assert found.findings["periods"].answer == "No, but a cycle of about 11 steps"
    cycle = lw.Process([1.9 * np.cos(2 * np.pi / 9), -0.9025])
    results = [lw.identify(cycle.simulate(300, seed=seed)) for seed in range(60)]
    assert sum(bool(each.periods) for each in results) <= 3
    assert sum(bool(each.cycles) for each in results) >= 20


@pytest.mark.parametrize("period", [7, 11, 30, 52.18])
def test_a_season_without_dates_is_no_cycle(period):
    for y in 2 * np.sin(2 * np.pi * T[:500] / period) + noise((10, 500)):
        found = lw.identify(y)
        assert found.periods == pytest.approx((period,), rel=0.01)
        assert found.periods[0] not in found.cycles


@pytest.mark.parametrize(("swing", "share"), [(0, 0), (2.5, 1)])
def test_a_year_is_found_under_a_wandering_level_and_weather(swing, share):
    t, found = T[:2200], []
    for seed in range(20):
        y = (
            swing * np.sin(2 * np.pi * t / 365.25)
            + 2 * (t % 7 < 5)
            + 0.08 * noise(2200, seed).cumsum()
        )
        y += 2 * lw.Process([0.5]).simulate(2200, seed=99 - seed)
        found.append(365.25 in lw.identify(dated(y, "D")).periods)
    assert np.mean(found) == pytest.approx(share, abs=0.1)
