"""Shocks and shapes that have misled forecasters, each at several sizes and dates."""

import numpy as np
import pytest

import lagwise as lw
from shapes import dated, noise

SEEDS = pytest.mark.parametrize("seed", range(5))


def seasonal(n, seed, period=12, size=0.2):
    """A level of 100 with a season and 4.5% noise; and the same without the noise."""
    signal = 100 * (1 + size * np.sin(2 * np.pi * np.arange(n) / period + seed))
    return signal * (1 + 0.045 * noise(n, seed)), signal


def error(forecast, actual):
    return lw.metrics.mae(np.asarray(actual), np.asarray(forecast)) / np.mean(actual)


def width(forecast):
    return np.ptp(forecast.interval(), axis=0).mean()


FAULTS = {
    "two values ×10": lambda y, at: ([at, at + 17], 10 * y[[at, at + 17]]),
    "a run of three ×1000": lambda y, at: (at + np.arange(3), 1000 * y[at : at + 3]),
    "three codes": lambda y, at: ([at - 9, at + 3, at + 11], 99_999),
    "a dip of three months": lambda y, at: (at + 14 + np.arange(3), 0.05 * y[at : at + 3]),
}


@SEEDS
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_old_faults_are_set_aside_and_named(fault, seed):
    y, _ = seasonal(96, seed)
    spoilt = dated(y[:84].copy())
    rows, spoilt.iloc[rows] = fault(y, 14 + 12 * seed)
    clean, forecast = lw.forecast(dated(y[:84]), 12), lw.forecast(spoilt, 12)
    assert error(forecast, y[84:]) < 1.5 * error(clean, y[84:])
    assert width(forecast) < 2.5 * width(clean)
    assert all(str(day.date()) in forecast.notes[0] for day in spoilt.index[rows])


@SEEDS
def test_a_spike_at_the_end_does_not_grow(seed):
    y, _ = seasonal(100 + 150 * seed, seed, 7)
    y[-3:] *= [2, 4, 8]
    assert lw.forecast(dated(y, "D"), 90).point.max() < 1.5 * y.max()


@pytest.mark.parametrize("sales", [[20_000.0], [14_000.0, 31_000.0], [9e3, 30e3, 31e3]])
def test_the_first_sales_after_nothing_but_zeros_are_within_the_interval(sales):
    lower, upper = lw.forecast(np.r_[np.zeros(30), sales], 3, period=12).interval(95)
    assert lower[0] <= sales[-1] <= upper[0]


@SEEDS
@pytest.mark.parametrize(("period", "n"), [(12, 84), (7, 300), (24, 1000)])
@pytest.mark.parametrize("since", [1, 2, 3])
def test_the_end_of_a_stock_out_brings_back_the_usual_level(period, n, since, seed):
    y, signal = seasonal(n + period, seed, period)
    y[n - since - 5 - seed : n - since] = 0
    assert error(lw.forecast(y[:n], period, period=period), signal[n:]) < 0.2


@pytest.mark.parametrize("factor", [2, 3, 5, 10])
@pytest.mark.parametrize("seed", range(3))
def test_one_spike_in_a_smooth_series_is_not_taken_for_a_new_level(factor, seed):
    random, hours = np.random.default_rng(seed), np.arange(2000 + 7 * seed)
    weather = np.convolve(random.normal(size=len(hours) + 47), np.hanning(48), "valid")
    y = 100 + 20 * np.sin(2 * np.pi * hours / 24) + 2 * weather
    usual = y.max()
    y[-1] *= factor
    assert lw.forecast(y, 48, period=24).point.max() < 1.1 * usual


@SEEDS
@pytest.mark.parametrize(("period", "n"), [(12, 190), (7, 1200)])
def test_one_spike_long_after_a_collapse_is_not_taken_for_the_recovery(period, n, seed):
    y, _ = seasonal(n, seed, period, 0.1)
    y[-n // 7 : -1] /= 8
    assert lw.forecast(y, 2 * period, period=period).point.max() < 50


@pytest.mark.parametrize("factor", [0.1, 2, 3, 5, 10])
@pytest.mark.parametrize(("freq", "period", "n"), [("MS", 12, 84), ("D", 7, 300), ("h", 24, 700)])
def test_the_first_interval_holds_the_old_level_and_a_doubted_last_value(freq, period, n, factor):
    y, signal = seasonal(n + 1, n, period, 0.1)
    y[n - 1] *= factor
    lower, upper = np.array(lw.forecast(dated(y[:n], freq), 1).interval())[:, 0]
    assert lower < min(signal[n], y[n - 1])
    assert max(signal[n], y[n - 1]) < upper


@pytest.mark.parametrize(
    "pattern", [np.full(40, 5.5), np.arange(40.5), np.tile([1.5, 4, 2, 9], 10)]
)
@pytest.mark.parametrize("gap", [4, 9])
def test_a_pattern_that_moved_during_a_gap_is_not_exact(pattern, gap):
    y = pattern.copy()
    y[25 - gap : 25] = np.nan
    assert width(lw.forecast(y, 4, period=4)) == 0
    y[25:] += 1.25
    assert width(lw.forecast(y, 4, period=4)) > 0


@SEEDS
@pytest.mark.parametrize("n", [15, 30])
def test_steady_growth_from_nothing_goes_on(n, seed):
    y = np.maximum(2.5 * np.arange(n) + 0.3 * noise(n, seed), 0)
    gain = lw.forecast(dated(y), 6).point.iloc[-1] - y[-1]
    assert gain == pytest.approx(15, rel=0.25)


@SEEDS
def test_a_plateau_holds(seed):
    t = np.linspace(-5, 3.5, 48 + 6 * seed)
    logistic = 100 / (1 + np.exp(-t)) * (1 + 0.02 * noise(len(t), seed))
    assert np.abs(lw.forecast(dated(logistic), 24).point / 100 - 1).max() < 0.12
    launch = np.append(np.linspace(2, 100, 20 + 10 * seed), np.full(14, 100))
    launch *= 1 + 0.04 * noise(len(launch), seed)
    assert np.abs(lw.forecast(dated(launch, "D"), 28).point / 100 - 1).max() < 0.12


@SEEDS
def test_an_item_that_has_ended_stays_at_zero(seed):
    forecast = lw.forecast(dated(np.append(700 * seasonal(40 + 20 * seed, seed)[0], [0] * 24)), 12)
    assert forecast.point.max() == 0
    assert forecast.mean.max() < 1


def test_an_item_that_sells_only_in_summer_comes_back():
    y = 100 * np.isin(np.arange(77) % 12, [5, 6, 7]) * (1 + 0.05 * noise(77))
    assert lw.forecast(dated(y), 3).point.min() > 80


def test_sparse_counts_get_whole_quantiles_and_their_own_mean():
    sales = np.random.default_rng(0).poisson(0.3, (200, 100))
    forecasts = lw.panel.forecast(sales, 3, period=12)
    quantiles = np.array([forecasts.quantile(p) for p in np.arange(0.001, 1, 0.002)])
    assert (quantiles % 1 == 0).all()
    assert (forecasts.point == 0).mean() > 0.95
    np.testing.assert_allclose(quantiles.mean(axis=0), forecasts.mean, rtol=0.06)
    assert forecasts.mean.mean() == pytest.approx(0.3, rel=0.2)


@pytest.mark.parametrize("n", range(8, 16))
def test_a_gross_outlier_among_a_few_values_is_set_aside(n):
    for at in range(n):
        y = 100 + 4 * noise(n, at)
        y[at] *= 30
        forecast = lw.forecast(dated(y), 3)
        assert np.abs(forecast.point - 100).max() < 25
        assert str(dated(y).index[at].date()) in " ".join(forecast.notes)


def test_an_hour_of_the_week_that_is_never_seen_borrows_from_its_neighbours():
    y, signal = seasonal(168 * 6, 0, 24)
    forecast = lw.forecast(dated(np.where(np.arange(840) % 168 == 30, np.nan, y[:840]), "h"), 168)
    assert forecast.point.iloc[30] == pytest.approx(signal[870], rel=0.07)
    assert np.ptp(forecast.interval(), axis=0)[30] < 2 * width(forecast)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("freq", "period", "n", "steps"),
    [
        ("10s", 8640, 26_000, 8640),
        ("min", 10_080, 31_000, 10_080),
        ("h", 8766, 26_300, 4000),
        ("D", 365.25, 400, 180),
        ("D", 365.25, 550, 365),
    ],
)
def test_long_seasons_are_used(freq, period, n, steps, seed):
    y, _ = seasonal(n + steps, seed, period, 0.3)
    assert error(lw.forecast(dated(y[:n], freq), steps), y[n:]) < 0.07


def test_a_given_period_leaves_the_longer_seasons_on_and_period_1_turns_them_off():
    y = dated(seasonal(168 * 5, 0, 24)[0], "h")
    y[y.index.day_of_week > 4] *= 0.5
    assert error(lw.forecast(y[:-168], 168, period=24), y[-168:]) < 0.06
    assert error(lw.forecast(y[:-168], 168, period=1), y[-168:]) > 0.15


def test_the_only_december_may_come_again():
    y, _ = seasonal(23, 0)
    y[11] *= 3
    lower, upper = np.array(lw.forecast(dated(y), 1).interval())[:, 0]
    assert lower < 100
    assert upper > y[11]
