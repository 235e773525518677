"""Units, exact patterns, short series, gaps and bad values, through every way in."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw
from hard_cases.ways import (
    AIRLINE,
    AIRLINE_ORDERS,
    CALLS,
    SINGLE,
    WAYS,
    WITH_REGRESSORS,
    assert_sound,
    bounds,
    through,
)
from shapes import noise

ARMA = lw.Process([0.5], [0.4]).simulate(80, seed=1)
UNITS = pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
AUTOMATIC = pytest.mark.parametrize("call", ["auto_arima", "forecast"])


@through(WAYS)
@UNITS
def test_units_move_the_results_and_not_the_models(way, factor, shift):
    y = ARMA * factor + shift
    plain, moved = lw.fit(ARMA, (1, 0, 1)), way("fit", y, (1, 0, 1))
    for name in ["ar1", "ma1"]:
        assert moved.params[name] == pytest.approx(plain.params[name], abs=1e-4)
        assert moved.stderr[name] == pytest.approx(plain.stderr[name], rel=1e-3)
    assert_allclose(
        (bounds(moved.forecast(3)) - shift) / factor, bounds(plain.forecast(3)), atol=1e-3
    )
    assert way("auto_arima", y, period=1).order == lw.auto_arima(ARMA, period=1).order
    assert_allclose(
        (bounds(way("forecast", y, 3, period=1)) - shift) / factor,
        bounds(lw.forecast(ARMA, 3, period=1)),
        atol=0.15 if shift else 1e-4,  # positive data may be transformed
    )
    tested = way("backtest", y, 3, model=plain, period=1).scores["mase"]
    assert_allclose(tested, lw.backtest(ARMA, 3, model=plain, period=1).scores["mase"], 1e-4)
    found = way("find_anomalies", y + 9 * factor * (np.arange(80) == 30), period=1)
    assert list(found.index) == list(way.labels(1, 30))
    assert_allclose(found.size, 9 * factor, 0.2)
    for call in ["acf", "pacf"]:
        assert_allclose(way(call, y, 5).values, getattr(lw, call)(ARMA, 5).values, atol=1e-6)


@through(SINGLE)
@UNITS
def test_units_change_no_description(way, factor, shift):
    plain = AIRLINE - 300
    y = plain * factor + shift
    for call in ["adf", "kpss", "jarque_bera"]:
        assert way(call, y).statistic == pytest.approx(getattr(lw, call)(plain).statistic, rel=1e-5)
    assert list(way("find_periods", y)) == [12]
    assert (way("ndiffs", y), way("nsdiffs", y)) == (1, 1)
    assert_allclose(way("decompose", y).seasonal / factor, lw.decompose(plain).seasonal, atol=1e-4)
    assert_allclose(way("find_breaks", y).positions, lw.find_breaks(plain).positions)


@through(WITH_REGRESSORS)
@pytest.mark.parametrize(("call", "args"), [("fit", [(1, 0, 1)]), ("auto_arima", [])])
def test_a_regressors_units_move_only_its_coefficient(way, call, args):
    x = noise(80)
    plain, scaled = (way(call, ARMA + 2 * x, *args, exog={"x": x * k}) for k in [1, 1e6])
    assert dict(scaled.params) == pytest.approx(
        {**plain.params, "x": plain.params["x"] / 1e6}, rel=1e-4
    )
    assert plain.params["x"] == pytest.approx(2, abs=0.2)


PATTERNS = {
    "constant": ([4.0] * 40, [4, 4, 4]),
    "single": ([7.5], [7.5, 7.5, 7.5]),
    "line": (np.arange(1.0, 101), [101, 102, 103]),
    "season": (np.tile([3.0, 9, 4, 1, 7, 7, 2, 8, 5, 6, 1, 4], 5), [3, 9, 4]),
}


@through(WAYS)
@AUTOMATIC
@pytest.mark.parametrize(("y", "expected"), PATTERNS.values(), ids=PATTERNS)
def test_patterns_are_continued_with_a_note(way, call, y, expected):
    forecast = way.one(way.model(call, y).forecast(3))
    assert_allclose(forecast.point, expected, atol=1e-7)
    if call == "forecast" and len(y) == 1:  # one value says nothing of the noise
        assert (np.ptp(bounds(forecast), axis=0) > y[0] / 2).all()
    else:
        assert_allclose(bounds(forecast), [expected] * 5, atol=1e-7)
    assert forecast.notes


@through(WAYS)
def test_patterns_have_no_anomaly_and_no_backtest_error(way):
    for name in ["constant", "line", "season"]:
        y, _ = PATTERNS[name]
        assert len(way("find_anomalies", y)) == 0
        table = way("backtest", y, 3, folds=2).forecasts
        assert_allclose(table["point"], y[-6:], atol=1e-7)


@through(WAYS)
def test_zeros_with_one_spike(way):
    y = 100.0 * (np.arange(60) == 30)
    for call in ["auto_arima", "forecast"]:
        forecast = way.one(way.model(call, y).forecast(12))
        assert_allclose(forecast.point, 0, atol=4)  # the mean is 1.7
        assert_sound(forecast)
    found = way("find_anomalies", y)
    assert (list(found.positions), list(found.kind)) == ([30], ["spike"])
    assert_allclose(found.cleaned, 0, atol=1e-6)


@through(WAYS)
def test_statistics_of_a_constant_say_why_they_are_undefined(way):
    tests = ["adf", "kpss", "jarque_bera", "heteroscedasticity"] if way in SINGLE.values() else []
    for call in ["acf", "pacf", *tests]:
        with pytest.raises(lw.InputError, match="constant"):
            way(call, [4.0] * 40)


@through(WAYS)
@pytest.mark.parametrize("n", [10, 14, 20, 24])
def test_short_series_give_up_the_season_and_say_so(way, n):
    for call in ["auto_arima", "forecast"]:
        forecast = way.one(way.model(call, AIRLINE[:n], period=12).forecast(12))
        assert ((forecast.point > 90) & (forecast.point < 230)).all()
        assert list(forecast.index) == list(way.labels(12, n))
        assert any("season" in note for note in forecast.notes) == (n < 24)
    assert len(way("find_anomalies", AIRLINE[:n], period=12)) == 0
    with pytest.raises(lw.InputError, match=r"at least \d+"):
        way("fit", AIRLINE[:n], (5, 1, 5), (1, 1, 1, 12))


GAPS = {"four": [10, 20, 30, 40], "first": [0, 1], "last": [58, 59], "season": range(24, 36)}


@pytest.fixture(params=GAPS.values(), ids=GAPS)
def gappy(request):
    y = 10 + 0.3 * noise(60)
    y[list(request.param)] = np.nan
    return y


@through(WAYS)
def test_gaps_are_left_out_of_models(way, gappy):
    seen = gappy[~np.isnan(gappy)]
    model = way("fit", gappy, (0, 0, 0))
    assert model.nobs == len(seen)
    assert model.loglik == pytest.approx(-len(seen) / 2 * (np.log(2 * np.pi * seen.var()) + 1))
    assert_allclose(model.interpolate().values, np.nan_to_num(gappy, nan=seen.mean()))
    for call in ["auto_arima", "forecast"]:
        forecast = way.one(way.model(call, gappy).forecast(3))
        assert_allclose(forecast.point, 10, atol=0.35)
        assert list(forecast.index) == list(way.labels(3, 60))
    errors = way("backtest", gappy, 4, folds=2).forecasts
    assert_allclose(errors["point"], 10, atol=0.35)


@through(WAYS)
def test_gaps_keep_their_positions(way, gappy):
    centred = np.nan_to_num(gappy - np.nanmean(gappy))
    expected = np.correlate(centred, centred, "full")[59:63] / (centred @ centred)
    assert_allclose(way("acf", gappy, 3).values, expected)
    assert way("pacf", gappy, 3).values[1] == pytest.approx(expected[1])
    assert list(way("find_anomalies", gappy + 5 * (np.arange(60) == 50)).positions) == [50]


@through(SINGLE)
def test_decomposition_and_tests_count_observed_values(way, gappy):
    season = 5 * np.sin(np.arange(60) * np.pi / 6)
    parts = way("decompose", gappy + season, 12)
    assert_allclose(parts.seasonal, season, atol=0.7)
    assert (np.isnan(parts.remainder) == np.isnan(gappy)).all()
    for call, *args in [("kpss",), ("jarque_bera",), ("ljung_box", 5)]:
        assert way(call, gappy, *args).nobs == np.isfinite(gappy).sum()


DESCRIPTIONS = "diff acovf mutual_information periodogram welch find_periods decompose adf kpss"
DESCRIPTIONS += " jarque_bera heteroscedasticity ndiffs nsdiffs find_breaks identify"


@through(WAYS)
def test_infinity_is_refused_by_every_call(way):
    y = np.where(np.arange(80) == 7, np.inf, ARMA)
    others = [(name,) for name in DESCRIPTIONS.split() if hasattr(way.calls, name)]
    for call, *args in CALLS + others:
        with pytest.raises(lw.InputError, match="infinit"):
            way(call, y, *args)
    model = way.model("fit", ARMA, (1, 0, 0))
    if way in SINGLE.values():
        for method in [model.append, model.score, model.apply]:
            with pytest.raises(lw.InputError, match="infinit"):
                method(way.data(y, way.times(80, 80)))


@through(WAYS)
@pytest.mark.parametrize(
    ("y", "cause"),
    [(["a", "b"] * 20, "text|number"), ([], "empty|no rows|at least one")],
    ids=["text", "empty"],
)
def test_what_is_not_numbers_is_refused(way, y, cause):
    for call, *args in CALLS:
        with pytest.raises(lw.InputError, match=cause):
            way(call, np.array(y), *args)


@through(
    {
        name: WAYS[name]
        for name in ["array", "list", "pandas", "frame", "matrix", "dict", "long-pandas"]
    }
)
def test_complex_values_are_refused(way):
    for call, *args in CALLS:
        with pytest.raises(lw.InputError, match="complex"):
            way(call, ARMA + 1j, *args)


@through(WAYS)
def test_bad_options_are_named(way):
    for cause, call, *args in [
        ("lags", "acf", 80),
        ("lags", "pacf", 80),
        ("order", "fit", (-1, 0, 0)),
        ("steps", "forecast", 0),
        ("steps", "backtest", -1),
    ]:
        with pytest.raises(lw.InputError, match=cause):
            way(call, ARMA, *args)
    with pytest.raises(lw.InputError, match="steps"):
        way.model("fit", ARMA, (1, 0, 0)).forecast(0)


@through(WAYS)
@pytest.mark.parametrize("dtype", ["uint16", "int64", "float32"])
def test_any_type_of_number_gives_the_same_model(way, dtype):
    y = AIRLINE.astype(dtype).repeat(2)[::2]  # strided, too
    y.flags.writeable = False
    assert way("fit", y, *AIRLINE_ORDERS).params == lw.fit(AIRLINE, *AIRLINE_ORDERS).params


def test_masks_and_nulls_are_missing_values_in_a_panel():
    hidden = np.arange(144) == 50
    masked = np.ma.array(np.where(hidden, 1e6, AIRLINE), mask=hidden)
    nullable = pd.Series(AIRLINE).astype("Int64").mask(hidden)
    long = pd.DataFrame({"unique_id": 0, "ds": range(144), "y": nullable})
    expected = lw.fit(masked.filled(np.nan), *AIRLINE_ORDERS).loglik
    for data in [masked[None], [masked], {0: nullable}, long]:
        assert lw.panel.fit(data, *AIRLINE_ORDERS)[0].loglik == expected
