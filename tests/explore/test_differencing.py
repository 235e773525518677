import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

import lagwise as lw
from lagwise import _core


@given(st.integers(0, 3), st.integers(0, 2), st.integers(2, 13), st.integers(1, 60))
def test_diff_is_plain_differencing_and_undiff_its_inverse(d, D, period, extra):
    used = d + D * period
    y = np.random.default_rng(extra).integers(-99, 99, used + extra).astype(float)
    expected = np.diff(y, d)
    for _ in range(D):
        expected = expected[period:] - expected[:-period]
    assert_array_equal(lw.diff(y, d, D=D, period=period), expected)
    assert_array_equal(lw.undiff(expected, y[:used], d, D=D, period=period), y)
    assert_array_equal(lw.undiff(expected, y[:used], d, D=D), y)


def test_a_gap_spoils_only_the_differences_that_use_it():
    assert_allclose(lw.diff([1, 2, np.nan, 7, 11]), [1, np.nan, np.nan, 4])


def test_refusals_name_the_cause():
    with pytest.raises(lw.InputError, match="use up 13 values"):
        lw.diff(np.arange(13), D=1, period=12)
    with pytest.raises(lw.InputError, match="d must be at least 0"):
        lw.diff(np.arange(13), -1)
    with pytest.raises(lw.InputError, match="head must hold"):
        lw.undiff([1, 2], [1], 2)
    with pytest.raises(lw.InputError, match="period of at least 2"):
        lw.diff(np.arange(13), D=1, period=1)


def test_labels_and_the_calendars_period_carry_through():
    y = lw.datasets.load("airline")
    w = lw.diff(y, D=1)
    assert w.index.equals(y.index[13:])
    assert lw.undiff(w, y[:13], D=1).equals(y)
    assert lw.undiff(w, y.to_numpy()[:13], D=1).equals(y)
    assert lw.acf(lw.diff(y), 1)[1] == pytest.approx(0.303, abs=5e-4)
    assert lw.acf(w, 1)[1] == pytest.approx(-0.310, abs=5e-4)


def test_a_seasonal_difference_asks_for_a_period_that_is_not_clear():
    with pytest.raises(lw.InputError, match="give the period"):
        lw.diff(np.random.default_rng(0).normal(size=100), D=1)


@pytest.mark.parametrize("d", [0, 1, 2])
def test_ndiffs_counts_the_integrations(d):
    series = signal.lfilter([1], [1, -0.5], np.random.default_rng(d).normal(size=(200, 400)))
    for _ in range(d):
        series = series.cumsum(axis=1)
    assert np.mean([lw.ndiffs(y) == d for y in series]) > 0.9


@pytest.mark.parametrize(("factor", "shift"), [(1, 0), (1e-9, 0), (1e9, 0), (0.1, 1e9)])
def test_exact_patterns_are_not_judged_by_their_rounding(factor, shift):
    t = np.arange(100.0)
    assert [lw.ndiffs(y * factor + shift) for y in (0 * t + 4, t, t**2)] == [0, 1, 2]
    assert [lw.nsdiffs(y * factor + shift, 12) for y in (0 * t + 4, t, t % 12)] == [0, 0, 1]


@pytest.mark.parametrize("n", [24, 36, 120])
def test_nsdiffs_sees_a_strong_season_and_seldom_one_in_noise(n):
    noise = 2 * np.random.default_rng(n).normal(size=(300, n))
    season = 20 * np.sin(2 * np.pi * np.arange(n) / 12)
    assert all(lw.nsdiffs(y + season, 12) for y in noise)
    assert np.mean([lw.nsdiffs(y, 12) for y in noise]) < 0.08


@pytest.mark.parametrize("n", [120, 300])
def test_a_cycle_gets_no_seasonal_difference(n):
    cycle = lw.Process([1.9 * np.cos(np.pi / 5), -0.9025])
    assert np.mean([lw.nsdiffs(cycle.simulate(n, seed=seed), 10) for seed in range(200)]) <= 0.06
    assert lw.nsdiffs(lw.datasets.load("sunspots").to_numpy()) == 0


@pytest.mark.parametrize(("n", "period"), [(105, 52), (130, 52), (36, 12)])
def test_a_wandering_level_seldom_passes_for_a_season(n, period):
    noise, moves = np.random.default_rng(0).normal(size=(2, 200, n))
    series = noise + 0.5 * moves.cumsum(axis=1)
    assert np.mean([lw.nsdiffs(y, period) for y in series]) <= 0.05


def test_the_ocsb_statistic_is_that_of_plain_least_squares():
    y = lw.Process([0.6], d=1, seasonal_ar=[0.5], period=4).simulate(400, seed=1)
    seasonal, plain = y[4:] - y[:-4], np.diff(y)
    w = np.diff(seasonal)
    phi = w[1:] @ w[:-1] / (w[:-1] @ w[:-1])
    design = np.column_stack([w[:-1], seasonal[1:-1], plain[1:-4] - phi * plain[:-5]])
    beta, (squares,), *_ = np.linalg.lstsq(design, w[1:])
    error = np.sqrt(np.linalg.inv(design.T @ design)[2, 2] * squares / (len(design) - 3))
    assert _core.ocsb(1e9 + y, 4) == pytest.approx(beta[2] / error, rel=1e-6)


@pytest.mark.parametrize("missing", [0, 0.03])
@pytest.mark.parametrize("period", [4, 12])
@pytest.mark.parametrize("D", [0, 1])
def test_ocsb_tells_a_seasonal_unit_root(D, period, missing):
    process = lw.Process([0.4], d=1, D=D, period=period)
    series = np.array([process.simulate(200, seed=seed) for seed in range(200)])
    series[np.random.default_rng(0).random(series.shape) < missing] = np.nan
    assert np.mean([lw.nsdiffs(y, period, test="ocsb") == D for y in series]) >= 0.9


def test_ocsb_on_series_that_it_cannot_test():
    t = np.arange(60.0)
    assert [lw.nsdiffs(y, 12, test="ocsb") for y in (0 * t, t, t % 12, t[:13] ** 2)] == [0, 0, 1, 0]
    with pytest.raises(lw.InputError, match="test must be"):
        lw.nsdiffs(t, 12, test="ch")
