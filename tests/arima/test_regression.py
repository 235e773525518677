import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import dense
import lagwise as lw

DATES = pd.date_range("2020-01-01", periods=205)
X = pd.DataFrame(np.random.default_rng(0).normal(size=(205, 2)), DATES, ["price", "heat"])
PAST, FUTURE = X[:200], X[200:]
Y = PAST @ [2.0, -1.0] + lw.Process([0.6], mean=10).simulate(200, seed=1)


@pytest.mark.parametrize("gaps", [0, 1, 30])
@pytest.mark.parametrize("d", [0, 1])
def test_coefficients_are_generalised_least_squares(isa, d, gaps):
    y = Y.to_numpy().copy()
    y[3 : 3 + 4 * gaps : 4] = np.nan
    model = lw.fit(y, (1, d, 1), exog=PAST)
    beta = np.array([model.params["price"], model.params["heat"]])
    best = dense.loglik(model.process, y - PAST.to_numpy() @ beta)
    assert model.loglik == approx(best, abs=1e-7)
    for step in (*1e-3 * np.eye(2), *-1e-3 * np.eye(2)):
        assert dense.loglik(model.process, y - PAST.to_numpy() @ (beta + step)) < best


def test_future_columns_are_matched_by_name():
    model = lw.fit(Y, (1, 0, 0), exog=PAST)
    expected = model.forecast(5, future_exog=FUTURE).point
    shuffled = FUTURE.assign(note="text")[["note", "heat", "price"]]
    for future in (shuffled, pl.DataFrame(shuffled.to_dict("list")), X, FUTURE.to_numpy()):
        assert model.forecast(5, future_exog=future).point.equals(expected)
    with pytest.raises(lw.InputError, match="future_exog is needed"):
        model.forecast(5)


@pytest.mark.parametrize("d", [0, 1])
def test_redundant_columns_are_dropped_and_named(d):
    def padded(x):
        return x.assign(twin=x["price"] * 3 - x["heat"], zero=0.0, flat=7.0)

    plain, model = lw.fit(Y, (1, d, 0), exog=PAST), lw.fit(Y, (1, d, 0), exog=padded(PAST))
    assert model.params == approx(plain.params)
    assert model.stderr == approx(plain.stderr, rel=1e-5)
    assert model.aic == approx(plain.aic)
    assert "'twin', 'zero', 'flat'" in model.notes[0]
    one_row = model.forecast(1, future_exog=padded(FUTURE[:1])).point
    assert one_row.item() == approx(plain.forecast(1, future_exog=FUTURE[:1]).point.item())


@pytest.mark.parametrize("gaps", [[2], list(range(2, 200, 3))])
def test_a_column_that_seasonal_differencing_removes_is_dropped_despite_gaps(gaps):
    y = Y.copy()
    y.iloc[gaps] = np.nan
    model = lw.fit(y, (1, 0, 0), (0, 1, 1, 7), exog=PAST.assign(friday=PAST.index.day_of_week == 4))
    assert "friday" not in model.params
    assert model.loglik == approx(lw.fit(y, (1, 0, 0), (0, 1, 1, 7), exog=PAST).loglik)


def test_fourier_terms_follow_fractional_and_several_periods():
    t = np.arange(1130)
    signal = 5 * np.sin(2 * np.pi * t / 365.25) + 2 * np.cos(2 * np.pi * t / 7) + (-1.0) ** t
    y = pd.Series(signal, pd.date_range("2020-01-01", periods=1130))
    y += lw.Process([0.5], sigma2=0.01).simulate(1130, seed=0)
    model = lw.fit(y[:1100], (1, 0, 0), fourier={365.25: 2, 7: 1, 2: 1})
    assert model.params["sin1_365.25"] == approx(5, abs=0.05)
    np.testing.assert_allclose(model.forecast(30).point, signal[1100:], atol=0.25)
    later = model.append(y[1100:1110]).forecast(5).point
    np.testing.assert_allclose(model.apply(y[401:1110]).forecast(5).point, later)
