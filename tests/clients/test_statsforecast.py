import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw
from lagwise.statsforecast import Lagwise

StatsForecast = pytest.importorskip("statsforecast").StatsForecast

RANDOM = np.random.default_rng(0)
TABLE = pd.concat(
    pd.DataFrame({"unique_id": key, "ds": pd.date_range("2015", periods=66, freq="MS")})
    for key in "ab"
).assign(x=RANDOM.normal(size=132))
TABLE.insert(2, "y", 50 + 8 * TABLE["x"] + TABLE["ds"].dt.month + RANDOM.normal(size=132))
PAST, FUTURE = TABLE.query("ds < '2020'"), TABLE.query("ds >= '2020'").drop(columns="y")
Y, X = TABLE["y"].to_numpy()[:66], TABLE[["x"]].to_numpy()[:66]
BOUNDS = ["Lagwise-lo-95", "Lagwise-lo-80", "Lagwise-hi-80", "Lagwise-hi-95"]


def direct(rows):
    return lw.forecast(Y[:rows], 6, period=12, exog=X[:rows], future_exog=X[rows : rows + 6])


def test_both_ways_give_the_forecast_of_lagwise():
    models = StatsForecast([Lagwise(12), Lagwise(12, point="mean", alias="Mean")], freq="MS")
    table = models.forecast(df=PAST, h=6, X_df=FUTURE, level=[95, 80])
    assert table.equals(models.fit(PAST).predict(6, X_df=FUTURE, level=[95, 80]))
    expected = direct(60).to_frame()[["point", "lower_95", "lower_80", "upper_80", "upper_95"]]
    assert_allclose(table[["Lagwise", *BOUNDS]][:6], expected)
    assert_allclose(table["Mean"][:6], direct(60).mean)
    assert np.abs(table["Lagwise"][:6] - Y[60:]).mean() < 3  # the regressor alone moves it by 8


def test_fitted_values():
    models = StatsForecast([Lagwise(12)], freq="MS")
    models.forecast(df=PAST, h=6, X_df=FUTURE, level=[80, 95], fitted=True)
    table = models.forecast_fitted_values()
    assert_allclose(table["Lagwise"][:60], direct(60).model.fitted)
    table = table.dropna()
    assert (np.diff(table[BOUNDS]) > 0).all()
    assert table["y"].between(*table[BOUNDS[1:3]].T.to_numpy()).mean() == pytest.approx(0.8, 0.05)


@pytest.mark.parametrize("refit", [True, False])
def test_cross_validation(refit):
    models = StatsForecast([Lagwise(12)], freq="MS")
    table = models.cross_validation(6, TABLE, n_windows=2, step_size=6, level=[80], refit=refit)
    assert_allclose(table["Lagwise"][:12], np.concatenate([direct(54), direct(60)]))
    assert_allclose(table["Lagwise-hi-80"][6:12], direct(60).quantile(0.9))


def test_bad_options():
    with pytest.raises(lw.InputError, match="point"):
        Lagwise(point="mode")
    with pytest.raises(lw.InputError, match="level"):
        Lagwise().forecast(Y, 2, level=[120])
