import numpy as np
import pandas as pd
import pytest
from scipy import signal

import lagwise as lw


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
