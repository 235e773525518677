"""Estimates, regressors, transforms and updates, through every way in."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import lagwise as lw
from hard_cases.ways import (
    AIRLINE,
    AIRLINE_ORDERS,
    DATED,
    PANELS,
    SINGLE,
    WAYS,
    WITH_REGRESSORS,
    assert_sound,
    bounds,
    months,
    through,
)
from shapes import noise

A, B = noise(86, 1), noise(86, 2)
Y = 20 + 3 * A - 2 * B + 0.1 * noise(86, 3)
PAST = {"a": A[:80], "b": B[:80]}
MODELLERS = pytest.mark.parametrize("call", ["fit", "auto_arima", "forecast"])


@through(WAYS)
def test_the_pacf_of_a_sine_stays_within_one(way):
    values = way("pacf", np.sin(np.arange(200) / 3) + 0.01 * noise(200), 40).values
    assert np.abs(values).max() <= 1
    assert values[1] == pytest.approx(np.cos(1 / 3), abs=0.01)


@through(WAYS)
def test_residuals_start_after_the_differences(way):
    model = way("fit", AIRLINE + 300, *AIRLINE_ORDERS)
    for each in [model, model.refit(), model.apply(AIRLINE + 300)]:
        assert_array_equal(np.isnan(each.residuals), np.arange(144) < 13)
        assert np.nanmax(np.abs(each.residuals)) < 50
        test = each.diagnose(24).ljung_box
        assert (test.nobs, test.df) == (131, 22)
        assert test.pvalue == pytest.approx(stats.chi2.sf(test.statistic, 22))


AWKWARD = {
    "arma22": (lw.Process([1.2, -0.6], [-0.5, 0.4]), 100, [(2, 0, 2)]),
    "seasonal-root": (
        lw.Process(seasonal_ar=[0.9999997], period=12),
        96,
        [(0, 0, 0), (1, 0, 0, 12)],
    ),
    "ma-root": (lw.Process(ma=[-1.0], d=1), 100, [(0, 1, 1)]),
}


@through(WAYS)
@pytest.mark.parametrize(("process", "n", "orders"), AWKWARD.values(), ids=AWKWARD)
def test_awkward_models_beat_the_truth_and_forecast(way, process, n, orders):
    y = process.simulate(n, seed=0)
    model = way("fit", y, *orders)
    assert model.loglik >= process.loglik(y)
    assert (np.abs(model.process.ma_roots) > 1 - 1e-9).all()
    assert_sound(model.forecast(24))
    assert np.isfinite(model.simulate(24, paths=2, seed=0)).all()


@through({name: WAYS[name] for name in ["pandas", "long-polars"]})
def test_a_very_high_order_beats_one_that_it_contains(way):
    model = way("fit", AIRLINE, (25, 1, 21))
    assert model.loglik > lw.fit(AIRLINE, (13, 1, 1)).loglik
    assert (np.abs(model.process.ma_roots) > 1 - 1e-6).all()
    assert_sound(model.forecast(24))


def regressed(way, call, past, future):
    """The forecast of the last six values of Y from the others."""
    ahead = {"future_exog": way.regressors(future, months(6, 80))}
    if call == "forecast":
        return way(call, Y[:80], 6, exog=past, **ahead)
    model = way.run(call, Y[:80], *[(1, 0, 0)] * (call == "fit"), exog=past)
    return way.one(model.forecast(6, **ahead))


@through(WITH_REGRESSORS)
@MODELLERS
def test_future_regressors_are_matched_by_name(way, call):
    future = {"extra": np.arange(6.0), "b": B[80:], "a": A[80:]}
    assert_allclose(regressed(way, call, PAST, future).point, Y[80:], atol=0.4)
    with pytest.raises(lw.InputError, match="'b'"):
        regressed(way, call, PAST, {"a": A[80:], "c": B[80:]})


@through(WITH_REGRESSORS)
@MODELLERS
def test_redundant_regressors_are_dropped_and_named(way, call):
    past = PAST | {"copy": A[:80], "zero": np.zeros(80), "flat": np.full(80, 5.0)}
    forecast = regressed(way, call, past, {name: np.ones(6) for name in past})
    assert_allclose(forecast.point, 20 + 3 - 2, atol=0.15)
    for name in ["copy", "zero", "flat"]:
        assert name in " ".join(forecast.notes)


@through(WITH_REGRESSORS)
def test_backtests_use_regressors_and_drop_copies(way):
    table = way("backtest", Y, 3, folds=2, exog={"a": A, "copy": A, "b": B}).forecasts
    assert_allclose(table["point"], Y[80:], atol=0.4)


@through(SINGLE)
def test_new_rows_match_regressors_by_name(way):
    model = way("fit", Y[:80], (1, 0, 0), exog=PAST)
    times = way.times(6, 80)
    new, swapped = way.data(Y[80:], times), way.regressors({"b": B[80:], "a": A[80:]}, times)
    assert np.abs(model.score(new, exog=swapped)).max() < 3
    assert_allclose(np.asarray(model.append(new, exog=swapped).fitted)[80:], Y[80:], atol=0.4)
    assert_allclose(model.apply(new, exog=swapped).fitted, Y[80:], atol=0.4)
    assert_allclose(model.simulate(6, seed=0, future_exog=swapped)[0], Y[80:], atol=0.6)


@through(WAYS)
@pytest.mark.parametrize("power", [0.3, 0.5, -0.7])
def test_box_cox_bounds_are_ordered_and_clamped(way, power, tmp_path):
    y = np.exp(0.5 * noise(60).cumsum())
    way.model("fit", y, (0, 1, 0), transform=power).save(tmp_path / "model.json")
    model = lw.load(tmp_path / "model.json")
    table = bounds(way.one(model.forecast(200)))
    assert (table[0] >= 0).all()
    assert (table[1:] >= table[:-1]).all()
    assert_allclose(table[2], y[-1])
    assert table[0, -1] == 0 if power > 0 else table[-1, -1] == np.inf
    assert (way.one(model).simulate(200, paths=20, seed=0) >= 0).all()


@through(WAYS)
def test_the_log_of_a_zero_is_refused_with_its_place(way):
    y = np.where(np.arange(144) == 17, 0, AIRLINE)
    for call, *args in [("fit", (0, 1, 1)), ("auto_arima",)]:
        with pytest.raises(lw.InputError, match=r"17|2001-06"):
            way(call, y, *args, transform="log")


@through(WAYS)
def test_the_mean_is_the_level_and_the_intercept_is_derived(way):
    y = lw.Process([0.6], mean=10).simulate(300, seed=0)
    for model in [way("fit", y, (1, 0, 0)), way("auto_arima", y, max_p=1, max_q=0, period=1)]:
        assert dict(model.params) == pytest.approx({"ar1": 0.6, "mean": 10}, abs=0.15)
        assert model.intercept == pytest.approx(model.params["mean"] * (1 - model.params["ar1"]))


@through(WAYS)
@pytest.mark.parametrize("period", [52, 168, 365])
def test_long_periods_save_as_the_data_and_little_more(way, period, tmp_path):
    season = 10 * noise(period, 1)
    y = np.tile(season, 4) + noise(4 * period)
    model = way("fit", y, (1, 0, 0), (0, 1, 1, period))
    model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").stat().st_size < y.nbytes * 4 / 3 + 4000
    assert len(pickle.dumps(model)) < y.nbytes * 4 / 3 + 8000
    assert_allclose(lw.load(tmp_path / "model.json").forecast(period).point, season, atol=2.5)


@through(WAYS)
@MODELLERS
def test_appending_keeps_parameters_and_continues_the_labels(way, call, tmp_path):
    model = way.model(call, AIRLINE[:120], *AIRLINE_ORDERS * (call == "fit"))
    model.save(tmp_path / "model.json")
    longer = way.append(lw.load(tmp_path / "model.json"), AIRLINE[120:], 120)
    forecast = way.one(longer.forecast(6))
    assert list(forecast.index) == list(way.labels(6, 144))
    old, new = way.one(model), way.one(longer)
    if call == "forecast":  # an ensemble has no parameters of its own
        assert_allclose(bounds(forecast), bounds(way.one(way.model(call, AIRLINE).forecast(6))))
    else:
        assert new.params == old.params
        assert_allclose(bounds(new.forecast(6)), bounds(old.apply(AIRLINE).forecast(6)), 1e-7)


@through(DATED)
def test_appending_old_dates_restates_them(way):
    model = way.model("fit", AIRLINE[:120], (0, 1, 0))
    restated = way.append(model, AIRLINE[120:122], 118)
    assert_allclose(np.ravel(restated.forecast(1).point)[0], AIRLINE[121])


@through(DATED)
def test_appending_dates_before_the_start_is_refused(way):
    early = pd.date_range("1999-12", periods=24, freq="MS")
    model = way.model("fit", AIRLINE[:120], (0, 1, 1))
    if way in SINGLE.values():
        with pytest.raises(lw.InputError, match="after"):
            way.append(model, AIRLINE[120:], times=early)
    else:
        kept = way.append(model, AIRLINE[120:], times=early)
        assert "after" in np.asarray(kept.status["reason"])[0]
        assert_array_equal(kept.forecast(3).point, model.forecast(3).point)


@through(PANELS)
@pytest.mark.parametrize(
    ("call", "args"),
    [
        ("fit", [(0, 1, 1)]),
        ("auto_arima", []),
        ("forecast", [3]),
        ("backtest", [3]),
        ("find_anomalies", []),
        ("acf", [5]),
    ],
)
def test_a_bad_series_is_named_and_stops_no_other(way, call, args):
    y = AIRLINE[:48]
    result = way.run(call, y, *args, neighbour=np.full(48, np.inf))
    assert np.asarray(result.status["ok"]).tolist() == [True, False]
    assert "infinit" in np.asarray(result.status["reason"])[1]
    alone = SINGLE["pandas" if way.dated else "array"](call, y, *args)
    assert_array_equal(result[0].to_frame(), alone.to_frame())


@through(WAYS)
def test_a_clear_season_is_found(way):
    season = 20 * np.sin(np.arange(132) * np.pi / 6)
    y = 100 + season[:120] + 2 * noise(120)
    assert way("auto_arima", y).seasonal_order[1::2] == (1, 12)
    assert_allclose(way("forecast", y, 12).point, 100 + season[120:], atol=2.5)
    assert len(way("find_anomalies", y)) == 0
    if way in SINGLE.values():
        assert (list(way("find_periods", y)), way("nsdiffs", y), way("identify", y).D) == (
            [12],
            1,
            1,
        )


@through(SINGLE)
def test_kpss_p_values_are_not_clipped(way):
    assert 0 < way("kpss", np.arange(300) + noise(300)).pvalue < 1e-4
    assert 0.5 < way("kpss", np.diff(noise(300))).pvalue < 1


@through(WAYS)
def test_the_winner_is_the_best_of_comparable_candidates(way):
    model = way("auto_arima", AIRLINE, transform="log")
    table = model.candidates
    assert {order[1] for order in [*table["order"], *table["seasonal_order"]]} == {1}
    assert model.aicc == pytest.approx(table["aicc"].min(), abs=1e-3)
    assert model.aicc <= lw.fit(AIRLINE, *AIRLINE_ORDERS, transform="log").aicc + 1e-6


@through(WITH_REGRESSORS)
def test_thirty_thousand_rows_with_regressors(way):
    x = noise(30_000, 1)
    y = lw.Process([0.7]).simulate(30_000, seed=0) + 2 * x
    hours = pd.date_range("2020-01-01", periods=30_000, freq="h")
    model = way("fit", y, (1, 0, 0), times=hours, exog={"x": x})
    assert dict(model.params) == pytest.approx({"ar1": 0.7, "mean": 0, "x": 2}, abs=0.05)


@through({name: WAYS[name] for name in ["array", "pandas", "polars", "matrix", "long-arrow"]})
def test_a_million_values(way):
    y = lw.Process([0.7]).simulate(1_000_000, seed=0)
    minutes = pd.date_range("2020-01-01", periods=len(y), freq="min")
    assert_allclose(way("pacf", y, 3, times=minutes).values, [1, 0.7, 0, 0], atol=0.005)
    assert way("fit", y, (1, 0, 0), times=minutes).params["ar1"] == pytest.approx(0.7, abs=0.005)
