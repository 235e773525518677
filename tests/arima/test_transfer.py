"""Transfer functions and interventions."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import signal

import dense
import lagwise as lw

DATES = pd.date_range("2000-01", periods=200, freq="MS")
X = pd.Series(5 + lw.Process([0.6]).simulate(200, seed=1), DATES, name="x")
NOISE = pd.Series(lw.Process([0.5], sigma2=0.04).simulate(200, seed=2), DATES)
SHIFT = signal.lfilter([3], [1, -0.5], DATES >= "2006-03")
Y = 20 + signal.lfilter([0, 0, 2, -0.5], [1, -0.7], X) + SHIFT + NOISE
OPTIONS = {
    "events": {"law": lw.step("2006-03", transfer=lw.Transfer(denominator=1))},
    "transfer": {"x": lw.Transfer(delay=2, numerator=1, denominator=1)},
}


def fit(rows=slice(20, 190), x=X):
    return lw.fit(Y[rows], (1, 0, 0), exog=x, **OPTIONS)


def long(**series):
    parts = [pd.DataFrame({"y": y, "x": X[y.index], "unique_id": key}) for key, y in series.items()]
    return pd.concat(parts).rename_axis("ds").reset_index()


def test_the_gas_furnace(classics):
    x, y = (classics["gas_furnace"][name] for name in "xy")
    model = lw.fit(y, (2, 0, 0), exog={"x": x}, transfer={"x": lw.Transfer(3, 2, 1)})
    expected = {
        "ar1": 1.53,
        "ar2": -0.63,
        "x_w0": -0.53,
        "x_w1": -0.38,
        "x_w2": -0.52,
        "x_d1": 0.55,
    }
    assert {name: model.params[name] for name in expected} == approx(expected, abs=0.005)


def test_air_miles_after_september_2001(classics):
    y = pd.Series(
        np.log(classics["air_miles"]["y"]), pd.period_range("1996", periods=113, freq="M")
    )
    events = {date: lw.pulse(date) for date in ("1996-12", "1997-01", "2002-12", "2001-09")}
    events["fading"] = lw.pulse("2001-09")
    transfer = {"fading": lw.Transfer(denominator=1)}
    model = lw.fit(y, (0, 1, 1), (0, 1, 1, 12), events=events, transfer=transfer)
    assert list(model.params.values())[-3:] == approx([-0.095, -0.272, 0.814], abs=6e-4)
    assert model.loglik == approx(219.98, abs=5e-3)


@given(*[st.integers(0, 2)] * 3, st.integers(0, 1), st.integers(0, 1000), st.integers(0, 3))
def test_a_fit_maximises_the_dense_likelihood(isa, delay, s, r, d, seed, gaps):
    rng, n = np.random.default_rng(seed), 70
    x, true = rng.normal(3, 1, n), dense.from_partials(rng.uniform(-0.8, 0.8, r))
    y = signal.lfilter([0] * delay + [2, 1, -1][: s + 1], [1, *-true], x)
    y += lw.Process([0.4], d=d, sigma2=0.2).simulate(n, seed=rng)
    y[rng.integers(10, n - 1, gaps)] = np.nan
    model = lw.fit(y, (1, d, 0), exog={"x": x}, transfer={"x": lw.Transfer(delay, s, r)})
    first = delay + s

    def profile(phi, *delta):
        lagged = [x[s - j : n - delay - j] for j in range(s + 1)]
        columns = signal.lfilter([1], [1, *np.negative(delta)], [*lagged, *np.eye(r, n - first)])
        constant = [np.ones(n - first)] * (d == 0)
        return dense.profile(lw.Process([phi], d=d), y[first:], [*columns, *constant])

    at = np.array([value for name, value in model.params.items() if name[:3] in ("ar1", "x_d")])
    loglik, beta = profile(*at)
    assert model.loglik == approx(loglik, abs=1e-6)
    assert [model.params[f"x_w{j}"] for j in range(s + 1)] == approx(beta[: s + 1], abs=1e-6)
    assert loglik >= profile(0.4, *true)[0] - 1e-6
    assert all(
        profile(*at + step)[0] < loglik for step in np.kron([[1e-3], [-1e-3]], np.eye(r + 1))
    )


def test_the_effect_is_recovered_from_any_start_and_level():
    model = fit()
    expected = {"x_w0": 2, "x_w1": -0.5, "x_d1": 0.7, "law_w0": 3, "law_d1": 0.5, "ar1": 0.5}
    for name, value in expected.items():
        assert abs(model.params[name] - value) < 3 * model.stderr[name] < 0.5
    moved = fit(x=1e6 * (X + 1000))
    assert moved.loglik == approx(model.loglik, abs=1e-5)
    assert moved.gain("x") * 1e6 == approx(model.gain("x"), rel=1e-4)
    assert (model.nobs, model.residuals.isna().sum()) == (167, 3)
    assert model.notes == ("Left out 3 rows whose lagged inputs are not known.",)
    assert not model.interpolate().stderr.any()


@pytest.mark.parametrize(("unit", "x_unit"), [(1e240, 1), (1e-200, 1), (1, 1e-100)])
def test_units_change_no_error(unit, x_unit):
    model, scaled = fit(), lw.fit(Y[20:190] * unit, (1, 0, 0), exog=X * x_unit, **OPTIONS)
    assert scaled.stderr["x_w0"] / unit * x_unit == approx(model.stderr["x_w0"], rel=1e-3)
    assert "stderr inf" not in str(scaled.summary())
    np.testing.assert_allclose(
        scaled.forecast(2).to_frame() / unit, model.forecast(2).to_frame(), 1e-5
    )


def test_impulse_response_and_gain():
    model = fit()
    w0, w1, d1 = (model.params[name] for name in ("x_w0", "x_w1", "x_d1"))
    response = model.impulse_response("x", 200)
    assert response == approx(signal.lfilter([0, 0, w0, w1], [1, -d1], np.eye(1, 200)[0]))
    assert model.gain("x") == approx(response.sum())
    ahead = [model.forecast(6, future_exog=X + (X.index == DATES[190]) * k).point for k in (0, 1)]
    assert (ahead[1] - ahead[0]).tolist() == approx(response[:6])
    slopes = pd.Series({"x_w0": 1, "x_w1": 1, "x_d1": model.gain("x")}) / (1 - d1)
    error = np.sqrt(slopes @ model.covariance.loc[slopes.index, slopes.index] @ slopes)
    assert f"gain of x {model.gain('x'):.4f}, stderr {error:.4f}" in str(model.summary())
    plain = lw.fit(Y, (1, 0, 0), exog=X)
    assert plain.impulse_response("x", 2).tolist() == [plain.gain("x"), 0] == [plain.params["x"], 0]
    with pytest.raises(lw.InputError, match="'z' is not a regressor or event"):
        model.gain("z")


def test_a_delay_makes_so_many_future_values_needless():
    model, z = fit(), np.arange(200.0) % 3
    expected = model.forecast(5, future_exog=X).to_frame()
    assert model.forecast(2).to_frame().equals(expected[:2])
    for future in (X[190:193], X.to_numpy()[190:193], [*X[190:193], np.nan, np.nan]):
        assert model.forecast(5, future_exog=future).to_frame().equals(expected)
    for future, message in ((None, "is needed"), (X[:192], "2016-01"), ([1, 2], "needs 3")):
        with pytest.raises(lw.InputError, match=message):
            model.forecast(5, future_exog=future)
    both = lw.fit(Y, (1, 0, 0), exog={"x": X.to_numpy(), "z": z}, **OPTIONS)
    whole = both.forecast(2, future_exog={"x": [9, 9], "z": [2, 0]}).point
    assert both.forecast(2, future_exog={"z": [2, 0]}).point.equals(whole)


def test_new_rows_and_other_series_keep_the_input_s_past(tmp_path):
    model = fit(slice(20, 150))
    longer = model.append(Y[150:170], exog=X).append(Y[170:190], exog=X)
    expected = longer.forecast(8, future_exog=X).to_frame()
    assert np.abs(expected["point"] - Y[190:198]).max() < 1
    assert model.score(Y[150:190], exog=X).tolist() == approx(
        (longer.residuals[-40:] / np.sqrt(model.sigma2)).tolist()
    )
    for start in (20, 76, 180):  # before the event, while it builds up, and long after
        applied = model.apply(Y[start:190], exog=X)
        applied.save(tmp_path / "model.json")
        assert lw.load(tmp_path / "model.json").params == model.params
        point = lw.load(tmp_path / "model.json").forecast(8, future_exog=X).point
        assert point.tolist() == approx(expected["point"].tolist(), abs=0.1)
        assert applied.residuals.abs().max() < 1
    with pytest.raises(lw.InputError, match="lags of its inputs"):
        model.apply(Y[:3], exog=X)


def test_absent_dates_leave_out_the_rows_that_need_their_input():
    absent = DATES[[50, 120]]
    model = lw.fit(Y.drop(absent)[20:], (1, 0, 0), exog=X.drop(absent), **OPTIONS)
    assert model.nobs == 180 - 3 - 2 * 3
    assert model.gain("x") == approx(5, abs=0.2)
    assert "last known value" in model.notes[-1]


def test_a_fixed_denominator_is_a_filtered_regressor():
    events, decay = {"fire": lw.pulse("2003-01")}, 0.8 ** np.arange(-36.0, 164) * (DATES >= "2003")
    options = {"transfer": {"fire": lw.Transfer(denominator=1)}, "fixed": {"fire_d1": 0.8}}
    for method in ("ml", "css"):
        model = lw.fit(NOISE + decay, (1, 0, 0), events=events, method=method, **options)
        plain = lw.fit(NOISE + decay, (1, 0, 0), exog=decay, method=method)
        assert (model.params["fire_w0"], model.aic) == approx((plain.params["x1"], plain.aic), 1e-5)


def test_panels_and_backtests_agree_with_one_series(tmp_path):
    data = long(a=Y[20:190], b=Y[:150], late=Y[100:190])
    lw.panel.fit(data, (1, 0, 0), exog="x", **OPTIONS).save(tmp_path / "panel.json")
    panel, model = lw.load(tmp_path / "panel.json"), fit()
    assert "event 'law' at 2006-03 is outside" in panel.status["reason"][2]
    assert panel.to_frame().iloc[0][list(model.params)].to_dict() == model.params
    expected = model.forecast(5, future_exog=X).to_frame()
    future = long(a=Y[190:193], b=Y[150:152])
    forecasts = panel.forecast(5, future_exog=future)
    assert forecasts.status["ok"].tolist() == [True, False, False]
    np.testing.assert_allclose(forecasts.to_frame()[list(expected)], expected)
    assert forecasts["a"].to_frame().equals(expected)
    assert panel.forecast(2).point[0] == approx(expected["point"][:2])
    assert "ends before origin" in panel.forecast(2, origin=DATES[189]).status["reason"][1]
    grown = panel.append(long(a=Y[190:195]))
    alone = model.append(Y[190:195], exog=X)
    assert grown.loglik[0] == approx(alone.loglik)
    assert grown.forecast(2).interval()[1][0] == approx(alone.forecast(2).interval()[1])
    tested = lw.backtest(Y[20:195], 5, model=model, exog=X, folds=1).forecasts
    np.testing.assert_allclose(tested[list(expected)], expected)


@pytest.mark.parametrize("refit", [True, False])
def test_folds_before_and_after_an_event_are_forecast(refit):
    options = {"model": fit(), "exog": X, "stride": 25, "folds": 6, "window": 50, "refit": refit}
    errors = lw.backtest(Y, 4, **options).forecasts.eval("abs(point - actual)")
    assert errors[:3].max() < 1
    assert errors[3] == approx(3, abs=0.5)  # the event, which the first fold has not seen
    assert (errors[4:].max() < 1) == refit


@pytest.mark.parametrize("shape", ["step", "pulse", "ramp"])
def test_an_event_is_its_column_and_continues(shape):
    since = np.arange(212) - 150
    column = {"step": since >= 0, "pulse": since == 0, "ramp": np.maximum(since + 1, 0)}[shape]
    y = NOISE + column[:200]
    model = lw.fit(y, (1, 1, 0), events={"x1": getattr(lw, shape)(DATES[150])})
    plain = lw.fit(y, (1, 1, 0), exog=column[:200])
    assert model.params == plain.params
    assert (
        model.forecast(12)
        .to_frame()
        .equals(plain.forecast(12, future_exog=column[200:]).to_frame())
    )


@pytest.mark.parametrize(
    ("index", "at", "position"),
    [
        (pd.date_range("2020-01", periods=30, freq="MS"), "2020-03-15", 2),
        (pd.date_range("2020-01", periods=30, freq="ME"), "2020-03", 2),
        (pd.date_range("2020-01", periods=30, freq="MS"), 2021, 12),
        (pd.date_range("2020-01", periods=30, freq="QS"), "2020-06", 1),
        (pd.date_range("2020-01", periods=30, freq="QE"), "2020Q2", 1),
        (pd.date_range("2000-01", periods=30, freq="YS"), "2003-11", 3),
        (pd.date_range("2000-01", periods=30, freq="YE"), 2003, 3),
        (pd.period_range("2020-01", periods=30, freq="Q"), pd.Period("2020-08"), 2),
        (pd.period_range("2024-01-01", periods=30, freq="W"), "2024-01-10", 1),
        (pd.bdate_range("2024-01-01", periods=30), datetime.date(2024, 1, 6), 5),
        (pd.bdate_range("2024-01-01", periods=31).delete(7), np.datetime64("2024-01-12"), 8),
        (
            pd.date_range("2024-03-30", periods=50, freq="h", tz="Europe/Berlin"),
            "2024-03-31 04:00",
            27,
        ),
        (
            pd.date_range("2024-01-01", periods=30, freq="h", tz="Asia/Tokyo"),
            "2024-01-01 00:00Z",
            9,
        ),
        (pd.Index([202001 + 100 * (i // 12) + i % 12 for i in range(30)]), 202103, 14),
        (pd.Index(range(1990, 2020), name="year"), "1995", 5),
        (pd.RangeIndex(30), np.int64(7), 7),
    ],
)
def test_an_event_finds_its_row(index, at, position):
    y = pd.Series(np.arange(len(index)) ** 2.0, index)
    expected = y.iloc[position] - np.delete(y, position).mean()
    options = {"events": {"e": lw.pulse(at)}}
    assert lw.fit(y, (0, 0, 0), **options).params["e"] == approx(expected)
    assert lw.panel.fit([y[1:], y], (0, 0, 0), **options)[1].params["e"] == approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            lambda: {"events": {"law": lw.step("1983-02")}},
            "2000-01-01 to 2016-08-01.*'law' at 1983-02",
        ),
        (lambda: {"events": {"law": lw.pulse("2016-09")}}, "'law' at 2016-09 is outside"),
        (lambda: {"events": {"law": lw.step("01/02/2003")}}, "'law'.*year first"),
        (lambda: {"events": {"law": lw.step("2003-13")}}, "'law'.*year first"),
        (lambda: {"events": {"law": lw.step(12)}}, "the series has dates"),
        (lambda: {"events": {"law": lw.step(None)}}, "needs a date"),
        (lambda: {"events": {"law": "2003-01"}}, "events must map"),
        (lambda: {"events": {"x": lw.step("2003")}}, "rename"),
        (lambda: {"events": {"x_w0": lw.step("2003")}, "transfer": {"x": lw.Transfer()}}, "rename"),
        (lambda: {"transfer": {"z": lw.Transfer()}}, "'z', which is neither"),
        (lambda: {"transfer": {"x": (3, 2, 1)}}, "must be a lagwise.Transfer"),
        (lambda: {"transfer": {"x": lw.Transfer(delay=-1)}}, "delay must be at least 0"),
        (lambda: {"transfer": {"x": lw.Transfer(delay=500)}}, "lags of its inputs"),
        (lambda: OPTIONS | {"transfer": {"law": lw.Transfer()}}, "two transfers"),
        (lambda: OPTIONS | {"fixed": {"x_d1": 1}}, "'x_d1': 1.0} is not stationary"),
    ],
)
def test_impossible_requests_are_named(options, message):
    with pytest.raises(lw.InputError, match=message):
        lw.fit(Y, (1, 0, 0), exog=X, **options())


def test_an_event_may_be_at_a_label_that_is_no_time():
    y = pd.Series([1, 2, 9, 3], ["north", "east", "south", "west"])
    assert lw.fit(y, (0, 0, 0), events={"e": lw.pulse("south")}).params["e"] == approx(7)


def test_an_array_has_positions_and_no_dates():
    with pytest.raises(lw.InputError, match="has no dates"):
        lw.fit(Y.to_numpy(), (0, 0, 0), events={"law": lw.step("2006-03")})
    with pytest.raises(lw.InputError, match=r"from 0 to 199.*'law' at 200 is outside"):
        lw.fit(Y.to_numpy(), (0, 0, 0), events={"law": lw.step(200)})
