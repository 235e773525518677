import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.stattools import breakvar_heteroskedasticity_test

import lagwise as lw

TESTS = [lambda y: lw.ljung_box(y, 10), lw.jarque_bera, lw.heteroscedasticity]


def figures(result):
    return pytest.approx((result.statistic, result.pvalue))


def test_figures_match_statsmodels_and_scipy(isa):
    y = np.random.default_rng(0).standard_t(8, 200)
    box = acorr_ljungbox(y, [12], model_df=2).iloc[0]
    assert tuple(box) == figures(lw.ljung_box(y, 12, fitted_params=2))
    assert tuple(stats.jarque_bera(y)) == figures(lw.jarque_bera(y))
    variance = breakvar_heteroskedasticity_test(y - y.mean())
    assert tuple(variance)[:2] == figures(lw.heteroscedasticity(y))


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("missing", [0, 0.25])
def test_false_alarms_are_near_five_percent(test, missing):
    rng = np.random.default_rng(1)
    series = np.where(rng.random((1500, 300)) < missing, np.nan, rng.normal(size=(1500, 300)))
    assert 0.03 < np.mean([test(y).rejected for y in series]) < 0.07


@pytest.mark.parametrize("test", TESTS)
def test_leading_gaps_and_units_change_nothing(test):
    y = np.random.default_rng(2).normal(size=120)
    for other in (np.r_[[np.nan] * 13, y], y * 1e-9, y * 1e150, y + 1e9):
        assert test(other).statistic == pytest.approx(test(y).statistic, rel=1e-5)
        assert test(other).nobs == 120


@pytest.mark.parametrize("test", [lw.jarque_bera, lw.heteroscedasticity])
def test_gaps_are_skipped(test):
    y = np.random.default_rng(3).normal(size=200)
    y[:90:2] = y[-7:] = np.nan
    assert test(y).statistic == pytest.approx(test(y[~np.isnan(y)]).statistic)


@pytest.mark.parametrize("test", TESTS)
def test_a_constant_is_refused_with_the_reason(test):
    with pytest.raises(lw.InputError, match="undefined, because y is constant"):
        test([0.1] * 40)


def test_ljung_box_needs_a_degree_of_freedom():
    with pytest.raises(lw.InputError, match="no degree of freedom"):
        lw.ljung_box(np.arange(30), 2, fitted_params=2)
