"""Components, and an ensemble's one-step forecasts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import signal

import lagwise as lw

AIRLINE = lw.datasets.load("airline")
DAYS = pd.date_range("2021-01-01", periods=4 * 365 + 60)
RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"promo": 1.0 * (RANDOM.random(len(DAYS)) < 0.15)}, DAYS)
X["heat"] = RANDOM.normal(size=len(DAYS))
TRUTH = pd.DataFrame(
    {
        "baseline": 200 + 0.01 * np.arange(len(DAYS)),
        "season_7": np.array([-10, -10, -5, 0, 5, 25, -5])[DAYS.day_of_week],
        "season_365.25": 30 * np.cos(2 * np.pi * np.arange(len(DAYS)) / 365.25),
        "promo": 40 * X["promo"],
        "heat": -8 * X["heat"],
    },
    DAYS,
)
Y = TRUTH.sum(axis=1) + RANDOM.normal(0, 3, len(DAYS))
PAST = {"y": Y[:-60], "exog": X[:-60]}


def size(part):
    return np.sqrt(np.mean(np.square(part)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: lw.forecast(steps=1, future_exog=X, **PAST).model,
        lambda: lw.forecast(steps=1, future_exog=X, transform=0.5, **PAST).model,
        lambda: lw.fit(order=(0, 1, 1), fourier={7: 3, 365.25: 1}, **PAST),
        lambda: lw.fit(order=(0, 0, 0), seasonal_order=(0, 1, 1, 7), fourier={365.25: 1}, **PAST),
    ],
)
def test_components_recover_known_effects(make):
    model = make()
    forecast = model.forecast(60, future_exog=X)
    parts = forecast.components()
    assert list(parts) == ["baseline", "season_7", "season_365.25", "calendar", "promo", "heat"]
    assert_allclose(parts.sum(axis=1), forecast.point)
    for name, truth in TRUTH[-60:].items():
        assert size(parts[name] - truth) < 0.2 * size(truth), name
    assert_allclose(model.forecast(3, future_exog=X).components(), parts[:3])
    months = forecast.total("MS")
    assert_allclose(months.components().sum(axis=1), months.point)
    assert months.components()["promo"].sum() == approx(parts["promo"].sum())
    assert len(forecast.plot_components().axes) == 1 + parts.iloc[:, 1:].any().sum()


def test_the_calendar_has_a_component():
    y = 100 + RANDOM.normal(0, 3, len(DAYS)) + pd.Series(60.0 * (DAYS.day == 1), DAYS)
    calendar = lw.forecast(y, 20).components()["calendar"]
    assert calendar["2025-03-01"] == approx(60, rel=0.2)


@pytest.mark.parametrize("order", [None, (0, 0, 0)])
def test_holidays_and_categories(order):
    offer = pd.DataFrame(
        {"offer": np.array(["none", "none", "tv"])[np.arange(len(DAYS)) ** 2 % 11 % 3]}, DAYS
    )
    y = 100 + 30 * (offer["offer"] == "tv") - 50 * (DAYS.strftime("%m%d") == "0101")
    y = (y + RANDOM.normal(size=len(y)))[:-60]
    options = {"exog": offer, "holidays": "US"}
    model = (
        lw.fit(y, order, **options)
        if order
        else lw.forecast(y, 1, future_exog=offer, **options).model
    )
    parts = model.forecast(20, future_exog=offer).components()
    assert parts["calendar"]["2025-01-01"] == approx(-50, rel=0.2)
    assert np.ptp(parts["offer"].drop(pd.Timestamp("2025-01-01"))) == approx(30, rel=0.2)


def test_a_growing_season_leaves_a_smooth_baseline():
    parts = lw.forecast(AIRLINE, 24).components()
    assert parts["baseline"].diff().abs().max() < 0.15 * parts["season_12"].diff().abs().max()


def test_events_and_awkward_names():
    y, x = 10 + RANDOM.normal(0, 0.1, 100), RANDOM.normal(size=102)
    y += 5 * (np.arange(100) >= 50) + 2 * x[:100]
    model = lw.fit(y, (0, 0, 0), exog={"baseline": x[:100]}, events={"law": lw.step(50)})
    parts = model.forecast(2, future_exog=x[100:]).components()
    assert_allclose(parts[["baseline", "law"]], [[10, 5]] * 2, 0.02)
    assert_allclose(parts["baseline (exog)"], 2 * x[100:], 0.02)


@pytest.mark.parametrize("y", [[3.0], [0, 0, 1, 0, 2] * 9, [4] * 30, [1, np.nan, 3, 2, 8, np.nan]])
def test_any_series_has_reasons(y):
    forecast = lw.forecast(y, 3)
    assert_allclose(forecast.components().sum(axis=1), forecast.point, atol=1e-9)
    assert_array_equal(np.isnan(forecast.model.fitted), np.arange(len(y)) == 0)
    assert "weight" in str(forecast.model.summary())


def test_a_panel_has_a_table_of_components():
    forecasts = lw.panel.forecast({"flat": AIRLINE[:5], "air": AIRLINE}, 3)
    table = forecasts.components()
    assert list(table) == ["unique_id", "ds", "baseline", "season_12", "calendar"]
    assert_allclose(table.iloc[:, 2:].sum(axis=1), forecasts.point.ravel())


def test_fitted_values_never_see_their_future():
    changed = AIRLINE.where(np.arange(144) < 130, 5 * AIRLINE[::-1].to_numpy())
    fitted, other = (lw.forecast(y, 1).model.fitted for y in (AIRLINE, changed))
    assert_array_equal(fitted[:131], other[:131])
    assert fitted.iloc[40] == approx(lw.forecast(AIRLINE[:40], 1).point.iloc[0])


def test_residuals_are_near_the_true_innovations():
    shocks = RANDOM.normal(size=700)
    walk = lw.forecast(shocks.cumsum(), 1).model
    assert 0.98 < size(walk.residuals[350:]) / size(shocks[350:]) < 1.25
    shocks = np.random.default_rng(1).normal(size=3000)
    reverting = lw.forecast(signal.lfilter([1], [1, -0.9], shocks), 1).model
    assert 0.98 < size(reverting.residuals[1500:]) / size(shocks[1500:]) < 1.15
    shop = lw.forecast(steps=1, future_exog=X, **PAST).model
    assert 3 < size(shop.residuals[-365:]) < 4.5
    assert "One-step errors of the last 730 values" in shop.summary()._repr_html_()


def test_scores_are_standard_normal_and_find_a_shock():
    model = lw.forecast(steps=1, future_exog=X, **PAST).model
    scores = model.score(Y[-60:], exog=X[-60:])
    assert 0.6 < size(scores) < 1.8
    bound = model.forecast(1, future_exog=X).quantile(0.975)
    assert model.score(bound, exog=X).tolist() == approx([1.959964])
    assert model.score(Y[-63:-59] - [0, 0, 0, 60], exog=X).item() < -5


def test_a_zero_among_sparse_counts_is_no_surprise():
    model = lw.forecast(np.random.default_rng(0).poisson(0.3, 90), 1).model
    assert abs(model.score(0)[0]) < 0.6 < 3 < model.score(9)[0]
    assert lw.forecast([4.0] * 30, 1).model.score([4, 5]).tolist() == [0, np.inf]


def test_an_ensemble_of_format_1_has_reasons():
    model = lw.load(Path(__file__).parents[1] / "fixtures/ensemble-1.json")
    forecast = model.forecast(3)
    assert_allclose(forecast.components().sum(axis=1), forecast.point)
    assert np.nanmean(np.abs(model.residuals / model.fitted)) < 0.05
    assert abs(np.asarray(model.score(forecast.point[:1]))[0]) < 0.1
