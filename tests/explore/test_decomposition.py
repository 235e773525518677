import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.tsa.seasonal import MSTL, STL, seasonal_decompose

import lagwise as lw

METHODS = ["stl", "classical", "regression"]


def seasonal_series(n, period, noise=1.0):
    t = np.arange(n)
    errors = noise * np.random.default_rng(n).normal(size=n)
    return 50 + 0.1 * t + 5 * np.sin(2 * np.pi * t / period + 1) + errors


@given(st.integers(2, 30), st.integers(0, 300), st.sampled_from([7, 13, 35]))
def test_stl_matches_statsmodels(isa, period, extra, window):
    y = seasonal_series(2 * period + extra, period)
    ours, theirs = lw.decompose(y, period, window=window), STL(y, period, seasonal=window).fit()
    assert_allclose(ours.trend, theirs.trend, atol=1e-8)
    assert_allclose(ours.seasonal, theirs.seasonal, atol=1e-8)


def test_robust_stl_matches_statsmodels_and_ignores_a_spike(isa):
    y = seasonal_series(240, 12)
    y[100] += 60
    ours = lw.decompose(y, 12, robust=True, window=13)
    assert_allclose(ours.remainder, STL(y, 12, seasonal=13, robust=True).fit().resid, atol=1e-6)
    assert ours.remainder[100] == pytest.approx(60, abs=3)


def test_several_periods_match_mstl():
    y = seasonal_series(600, 7) + seasonal_series(600, 30)
    ours, theirs = lw.decompose(y, (30, 7)), MSTL(y, periods=(7, 30)).fit()
    assert_allclose(np.column_stack(list(ours.seasonals.values())), theirs.seasonal, atol=1e-8)
    assert_allclose(ours.trend + ours.seasonal + ours.remainder, y)
    assert "seasonal_30" in ours.to_frame()


@given(st.integers(2, 90), st.integers(0, 200), st.sampled_from(["additive", "multiplicative"]))
def test_classical_matches_statsmodels(period, extra, model):
    y = seasonal_series(2 * period + extra, period)
    ours = lw.decompose(y, period, method="classical", model=model)
    theirs = seasonal_decompose(y, model, period=period)
    for part, expected in [("trend",) * 2, ("seasonal",) * 2, ("remainder", "resid")]:
        assert_allclose(getattr(ours, part), getattr(theirs, expected), atol=1e-10)


def test_regression_on_the_airline_data():
    y = lw.datasets.load("airline")
    parts = lw.decompose(y, method="regression")
    assert parts.slope == pytest.approx(2.657, abs=5e-4)
    assert parts.level == pytest.approx(y.mean())
    assert_allclose(parts.seasonal[:12], parts.detrended.groupby(y.index.month).mean())
    assert parts.adjusted.index.equals(y.index)
    assert_allclose(lw.decompose(y, 1, method="regression").remainder, parts.detrended)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", ["additive", "multiplicative"])
def test_gaps_keep_their_positions_and_change_little(method, model):
    y = seasonal_series(240, 12, 0.2)
    holed = y.copy()
    holed[[0, 7, 239, *range(100, 112)]] = np.nan
    whole, parts = (lw.decompose(each, 12, method=method, model=model) for each in (y, holed))
    assert_allclose(parts.trend, whole.trend, atol=0.4)
    assert_allclose(parts.seasonal, whole.seasonal, atol=0.4 if model == "additive" else 0.01)
    assert np.isnan(parts.remainder[np.isnan(holed)]).all()
    assert min(parts.seasonal_strength, parts.trend_strength) > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_a_phase_that_is_never_observed(method):
    y = seasonal_series(120, 12, 0.2)
    y[3::12] = np.nan
    parts = lw.decompose(y, 12, method=method)
    assert np.isfinite(parts.seasonal).all()
    assert np.nanstd(parts.remainder) < 0.5


@pytest.mark.parametrize("period", [12, 1500])
def test_stl_recovers_an_exact_line_and_season(period):
    y = seasonal_series(4 * period, period, 0)
    y[5] = np.nan
    assert_allclose(lw.decompose(y, period).trend, 50 + 0.1 * np.arange(len(y)), atol=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_units_and_constants(method):
    y = seasonal_series(100, 12)
    parts = lw.decompose(y, 12, method=method)
    for factor, shift in [(1e-9, 0), (1e9, 0), (1, 1e9)]:
        other = lw.decompose(y * factor + shift, 12, method=method)
        assert_allclose(other.seasonal / factor, parts.seasonal, atol=1e-5)
        assert other.seasonal_strength == pytest.approx(parts.seasonal_strength)
    flat = lw.decompose([0.1] * 40, 4, method=method)
    assert (flat.trend_strength, flat.seasonal_strength) == (0, 0)


def test_the_result_does_not_follow_later_changes_to_the_input():
    y = seasonal_series(48, 12)
    parts, level = lw.decompose(y, 12), y.mean()
    y[:] = 0
    assert parts.level == level


def test_a_fractional_period_is_rounded_with_a_note():
    parts = lw.decompose(lw.datasets.load("co2"))
    assert parts.periods == (52,)
    assert "rounded to 52" in repr(parts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": 40}, "two whole seasons"),
        ({"period": "month"}, "'auto' or a number"),
        ({"period": (4, 12), "method": "classical"}, "one period"),
        ({"period": 12, "model": "multiplicative"}, "position 3"),
        ({"period": 12, "window": 8}, "odd"),
        ({"period": 12, "method": "classical", "robust": True}, "method='stl'"),
    ],
)
def test_refusals_name_the_cause(options, message):
    y = seasonal_series(60, 12)
    y[3] = 0
    with pytest.raises(lw.InputError, match=message):
        lw.decompose(y, **options)


@pytest.mark.parametrize("gap", [slice(0, 3000), slice(1500, 4500), slice(3000, None)])
def test_stl_stays_near_the_data_across_a_long_gap(gap):
    season = np.sin(np.arange(6000) * np.pi / 6)
    y = season + 0.3 * np.random.default_rng(0).normal(size=6000)
    y[gap] = np.nan
    parts = lw.decompose(y, 12)
    assert np.abs(parts.trend).max() < 1
    assert np.abs(parts.seasonal - season).max() < 1.5


@pytest.mark.parametrize(
    ("freq", "n", "short", "long"),
    [("B", 530, 5, 261), ("B", 790, 5, 261), ("D", 1096, 7, 365), ("h", 400, 24, 168)],
)
def test_the_second_calendar_period_must_show_in_the_values(freq, n, short, long):
    t, dates = np.arange(n), pd.date_range("2015-01-01", periods=n, freq=freq)
    noise = np.random.default_rng(0).normal(size=(20, n))
    quick, slow = (5 * np.sin(2 * np.pi * t / period) for period in (short, long))
    for series, periods in [
        (noise.cumsum(axis=1), (short,)),
        (noise + 3 * (t > n / 2), (short,)),
        (noise + quick, (short,)),
        (noise + quick + slow, (short, long)),
        (noise.cumsum(axis=1) + quick + 8 * (t % long % (long // 7 + 1) < 9), (short, long)),
    ]:
        assert (
            np.mean([lw.decompose(pd.Series(y, dates)).periods == periods for y in series]) >= 0.9
        )
    assert lw.decompose(pd.Series(noise[0], dates), (short, long)).periods == (short, long)


@pytest.mark.parametrize("method", ["stl", "classical", "regression"])
@pytest.mark.parametrize("model", ["additive", "multiplicative"])
def test_a_series_without_a_season_is_a_line_and_a_remainder(method, model):
    nile, options = lw.datasets.load("nile"), {"method": method, "model": model}
    for y in (nile, nile.to_numpy(), lw.datasets.load("airline")[:18]):
        line = np.polyval(np.polyfit(np.arange(len(y)), y, 1), np.arange(len(y)))
        for parts in (lw.decompose(y, **options), lw.decompose(y, 1, **options)):
            assert (parts.periods, parts.seasonal_strength) == ((), 0)
            np.testing.assert_allclose([parts.trend, parts.adjusted], [line, y])
            assert "no season" in repr(parts)
