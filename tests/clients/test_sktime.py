import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw

pytest.importorskip("sktime")

from sktime.utils.estimator_checks import check_estimator

from lagwise.sktime import Forecaster

RANDOM = np.random.default_rng(0)
DAYS = pd.date_range("2024-01-01", periods=105)
X = pd.DataFrame({"offer": RANDOM.choice(["none", "coupon"], 105)}, DAYS)
Y = (50 + 20 * (X["offer"] == "coupon") + RANDOM.normal(size=105))[:100].rename("sales")


def test_the_checks_of_sktime():
    results = check_estimator(Forecaster, verbose=False)
    assert results
    assert {name: result for name, result in results.items() if result != "PASSED"} == {}


@pytest.mark.parametrize("update_params", [True, False])
def test_updates_and_quantiles_are_those_of_lagwise(update_params):
    forecaster = Forecaster().fit(Y[:90] + (np.arange(90) > 85), X[:90])
    forecaster.update(Y[80:], X[80:100], update_params=update_params)
    expected = lw.forecast(Y, 5, exog=X, future_exog=X)
    assert_allclose(forecaster.predict([2, 5], X[100:]), expected.point.iloc[[1, 4]])
    quantiles = forecaster.predict_quantiles([2, 5], X[100:], alpha=[0.1, 0.9])
    assert quantiles.index.equals(DAYS[[101, 104]])
    assert_allclose(quantiles, np.transpose(expected.interval(80))[[1, 4]])


def test_steps_within_the_sample():
    expected = lw.forecast(Y, 1)
    found = Forecaster().fit(Y).predict([-1, 0, 1])
    assert_allclose(found, [*expected.model.fitted[-2:], *expected.point])


def test_a_holiday_among_business_days_is_still_a_step():
    days = pd.bdate_range(end="2024-12-23", periods=60)
    y = pd.Series(100 + 10.0 * days.day_of_week + RANDOM.normal(size=60), days)
    forecaster = Forecaster(holidays=["2024-12-25"]).fit(y)
    assert forecaster.predict([1, 2, 3]).index.equals(forecaster.model_.forecast(3).index)
