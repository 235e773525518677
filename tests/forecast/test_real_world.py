"""Series as they come: with typing errors, fast growth, weekends, counts and young histories."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import lagwise as lw
from shapes import SEASON, T, dated, load, noise


@pytest.mark.parametrize("wrong", [0, 250, 99_999, -999])
@pytest.mark.parametrize("position", [0, 40, 60, 70, 71])
@pytest.mark.parametrize("dress", [dated, np.asarray])
def test_one_outlier_does_not_take_over(dress, position, wrong):
    y = SEASON[:72] + 2 * noise(72)
    y[position] = wrong
    forecast = lw.forecast(dress(y), 12, period=12 if wrong == 0 else "auto")
    assert_allclose(forecast.point, SEASON[72:84], atol=5)
    assert ("may be an outlier" if position == 71 else "Outliers were replaced") in forecast.notes[
        0
    ]
    width = np.ptp(forecast.interval(), axis=0)
    assert width[0] > 50 if position == 71 else width.max() < 20


def test_replaced_outliers_travel_with_the_ensemble(tmp_path):
    rows = SEASON[:72] + 2 * noise((3, 72))
    rows[1, [20, 45]], rows[2, 30] = 900, -500
    forecasts = lw.panel.forecast(rows, 3, period=12)
    forecasts.model.save(tmp_path / "panel.json")
    assert_allclose(lw.load(tmp_path / "panel.json").forecast(3).point, forecasts.point)
    for y, point in zip(rows, forecasts.point, strict=True):
        ensemble = lw.forecast(y, 3, period=12).model
        ensemble.save(tmp_path / "one.json")
        assert_allclose(lw.load(tmp_path / "one.json").forecast(3).point, point)


@pytest.mark.parametrize(
    "y",
    [
        100 + noise(72) + 80 * (T[:72] % 12 == 11),
        100 + noise(30) + 80 * (T[:30] % 12 == 11),
        100 + noise(72) + 50 * (T[:72] >= 70),
        100 + noise(72).cumsum() + 50 * (T[:72] == 71),
        np.random.default_rng(0).poisson(0.05, 200) * 9.0,
        T[:500] * 1.0,
        100 + noise(36) + np.where(T[:36] == 23, np.nan, 80 * (T[:36] % 12 == 11)),
        100 + noise(170) + 80 * np.isin(T[:170], [30, 58, 89, 119, 150]),
        (100 + noise(36)) * (T[:36] % 12 != 7),
    ],
    ids=[
        "Decembers",
        "two Decembers",
        "new level",
        "walk that jumps",
        "rare sales",
        "line",
        "a December missing",
        "month ends",
        "closed in August",
    ],
)
def test_what_is_no_outlier_stays(y):
    assert not any("Outliers" in note for note in lw.forecast(dated(y), 1).notes)


@pytest.mark.parametrize(
    ("signal", "wrong", "at"),
    [
        (100 + 5 * T, 0, [59]),
        (100 + 5 * T, 1e4, [59]),
        (100 + 0 * T, 1e4, [5, 20, 33, 50]),
        (100 + 0 * T, 1e4, [38, 50]),
        (100 * (T % 12 < 8), 1e5, [55]),
    ],
    ids=["trend ends in 0", "trend ends in a typo", "code", "code a year apart", "closed season"],
)
def test_outliers_in_other_shapes_of_series(signal, wrong, at):
    y = signal[:60] + noise(60) * (signal[:60] > 0)
    y[at] = wrong
    forecast = lw.forecast(dated(y), 12)
    assert_allclose(forecast.point, signal[60:72], atol=6)
    assert len(re.findall(r"\d{4}-", forecast.notes[0])) == len(at)


@pytest.mark.parametrize("level", [0.0, 100.0])
def test_a_constant_with_one_spike_is_continued(level):
    forecast = lw.forecast(np.where(T[:60] == 57, 1e4, level), 3)
    assert forecast.point == approx([level] * 3)


def test_a_promotion_with_its_regressor_is_no_outlier():
    x = np.isin(T[:62], [10, 25, 40, 52, 61]) * 1.0
    y = (100 + 3 * noise(62, 1)) * np.exp(0.04 * T[:62]) * (1 + 2 * x)
    forecast = lw.forecast(dated(y[:60]), 2, exog=x[:60], future_exog=x[60:])
    assert_allclose(forecast.point, y[60:], 0.15)
    assert not forecast.notes


def test_an_appended_outlier_does_not_take_over():
    y, new = 100 + noise(60), [1e4, 100, 101]
    panel = lw.panel.forecast({"a": y}, 1).model.append({"a": new})
    for model in (lw.forecast(y, 1).model.append(new), panel["a"]):
        assert_allclose(model.forecast(3).point, 100, atol=2)


def test_backtests_treat_outliers_as_forecasts_do():
    y = SEASON[:90] + noise(90) + 300 * (T[:90] == 71)
    assert_allclose(lw.backtest(y, 6, folds=3).forecasts["point"][:6], lw.forecast(y[:72], 6))
    shifted = 100 + noise(90) + 100 * (T[:90] >= 71)
    assert lw.backtest(shifted, 6, folds=3, refit=False).forecasts["point"][6:].min() > 180


@pytest.mark.parametrize("end", [[150], [150, np.nan]])
def test_a_doubted_last_value_is_judged_again(end):
    ensemble = lw.forecast(np.append(100 + noise(60), end), 1).model
    assert ensemble.forecast(1).point == approx(100, abs=1)
    assert ensemble.append([100]).forecast(1).interval()[1] < 105
    assert ensemble.append([151, 149]).forecast(1).point == approx(150, abs=10)


@pytest.mark.parametrize("first", [[0.0] * 40, [4.0] * 40, [20.0], [18.0, 30.0, 19.0]])
def test_a_history_without_noise_or_length_does_not_freeze_the_model(first):
    later = 20 + noise(100)
    panel = lw.panel.forecast({"a": first}, 1).model.append({"a": later})
    for model in (lw.forecast(first, 1).model.append(later), panel["a"]):
        assert model.forecast(1).point == approx(20, abs=2)
        assert 2 < np.ptp(model.forecast(1).interval()) < 12


def test_an_exact_model_is_estimated_again_when_it_grows():
    model = lw.fit([4.0] * 40, (0, 1, 1))
    assert model.append([4, 4]).forecast(1).point == approx(4)
    assert model.append([9, 12]).params == lw.fit([4] * 40 + [9, 12], (0, 1, 1)).params


def test_refit_keeps_the_options(tmp_path):
    y = 30 - 0.5 * T[:60] + 3 * (T[:60] % 5) + noise(60) / 9
    options = {"period": 5, "nonnegative": False}
    lw.forecast(dated(y)[:40], 1, **options).model.save(tmp_path / "ensemble.json")
    again = lw.load(tmp_path / "ensemble.json").append(y[40:]).refit()
    assert again.forecast(20).to_frame().equals(lw.forecast(dated(y), 20, **options).to_frame())


@pytest.mark.parametrize(("growth", "n", "steps"), [(1.3, 30, 12), (1.15, 36, 24), (2, 20, 12)])
def test_fast_growth_stays_within_the_bounds(growth, n, steps):
    lower, upper = lw.forecast(growth ** T[:n] * np.exp(0.02 * noise(n)), steps).interval()
    horizon = min(steps, int(np.log(1000) / np.log(growth)))
    truth = growth ** T[n : n + horizon]
    assert ((lower[:horizon] < truth) & (truth < upper[:horizon])).all()


@pytest.mark.parametrize("n", [40, 100])
def test_a_straight_effect_is_extrapolated_straight(n):
    x = np.append(np.random.default_rng(0).uniform(1, 10, n), [20, 50])
    y = 5 + 10 * x + 5 * noise(n + 2)
    assert_allclose(lw.forecast(y[:n], 2, exog=x[:n], future_exog=x[n:]).point, y[n:], 0.1)


def test_a_constant_that_is_asked_for_is_fitted():
    y = lw.datasets.load("airline")
    for options in ({}, {"d": 1}, {"D": 1}, {"period": 1}):
        assert "drift" in lw.auto_arima(y, constant=True, **options).params


def test_writing_into_a_forecast_does_not_change_it():
    forecast = lw.forecast(SEASON[:72], 3)
    forecast.point[0] = forecast.mean[0] = -1
    assert forecast.point[0] == forecast.mean[0] == approx(SEASON[72])


def test_auto_arima_takes_the_week_where_weekends_differ():
    model = lw.auto_arima(dated(load(840, 24) + 2 * noise(840), "h"))
    assert lw.metrics.rmse(load(1008, 24)[840:], model.forecast(168)) < 2
    daily = dated(np.sin(T[:840] * np.pi / 12) + noise(840) / 9, "h")
    assert lw.auto_arima(daily).seasonal_order[3] == 24


def test_five_minute_data_have_a_week():
    signal = load(2016 * 3 + 1600, 288)[1300:]
    y = dated(signal[:-288] + 2 * noise(len(signal) - 288), "5min")
    assert lw.metrics.rmse(signal[-288:], lw.forecast(y, 288)) < 3


def test_a_regressor_that_moved_only_at_two_odd_moments_is_not_extrapolated():
    errors = []
    for seed in range(8):
        y = 100 + 3 * noise(140, seed)
        y[[40, 41, 92]] += [14, 16, 15]
        rate = np.cumsum(np.isin(np.arange(140), [40, 92]) * 0.1 + (np.arange(140) >= 104) * 0.1)
        forecast = lw.forecast(y[:104], 36, period=1, exog=rate[:104], future_exog=rate[104:])
        errors.append(np.abs(forecast.point - 100).max())
    assert max(errors) < 10
