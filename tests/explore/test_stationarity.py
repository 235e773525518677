import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from statsmodels.tsa import stattools

import lagwise as lw
from lagwise import _core

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:The test statistic")
seeds = st.integers(0, 2**32 - 1)


def autoregression(seed, n, phi):
    return 3 + signal.lfilter([1, 0.4], [1, -phi], np.random.default_rng(seed).normal(size=n))


@given(
    seeds, st.integers(30, 400), st.floats(0, 1), st.sampled_from(["n", "c", "ct"]), st.booleans()
)
def test_adf_matches_statsmodels(isa, seed, n, phi, trend, automatic):
    y = autoregression(seed, n, phi)
    ours = lw.adf(y, trend=trend, lags=None if automatic else 3)
    theirs = stattools.adfuller(y, None if automatic else 3, trend, "AIC" if automatic else None)
    assert (ours.statistic, ours.pvalue, ours.lags, ours.nobs) == pytest.approx(
        theirs[:4], abs=1e-7
    )


def test_adf_leaves_out_the_rows_that_touch_a_gap():
    y = autoregression(0, 200, 0.8)
    y[[0, 50, 53, 120]] = np.nan
    w = np.diff(y)
    rows = np.column_stack([w[2:], y[2:-1], w[1:-1], w[:-2], np.ones(197)])
    rows = rows[np.isfinite(rows).all(axis=1)]
    beta, squares = np.linalg.lstsq(rows[:, 1:], rows[:, 0])[:2]
    variance = squares[0] / (len(rows) - 4) * np.linalg.inv(rows[:, 1:].T @ rows[:, 1:])[0, 0]
    result = lw.adf(y, lags=2)
    assert (result.statistic, result.nobs) == pytest.approx(
        (beta[0] / np.sqrt(variance), len(rows))
    )


@given(seeds, st.integers(20, 400), st.floats(0, 1), st.sampled_from(["c", "ct"]), st.booleans())
def test_kpss_matches_statsmodels(isa, seed, n, phi, trend, automatic):
    y = autoregression(seed, n, phi)
    ours = lw.kpss(y, trend=trend, lags=None if automatic else 7)
    statistic, _, lags = stattools.kpss(y, trend, "auto" if automatic else 7)[:3]
    assert (ours.statistic, ours.lags) == pytest.approx((statistic, lags))


@pytest.mark.parametrize("about_line", [False, True])
def test_kpss_tail_has_the_mean_of_its_distribution(about_line):
    x = np.linspace(0, 6, 12001)
    tail = [_core.kpss_tail(each, about_line) for each in x]
    assert np.trapezoid(tail, x) == pytest.approx(1 / 15 if about_line else 1 / 6, abs=1e-7)


def test_kpss_tail_meets_the_cramer_von_mises_table():
    tails = [_core.kpss_tail(x, False) for x in (0.34730, 0.46136, 0.74346, 1.16786)]
    assert tails == pytest.approx([0.1, 0.05, 0.01, 0.001], rel=1e-4)


def test_kpss_pvalues_are_not_clipped():
    noise = np.random.default_rng(0).normal(size=2000)
    assert 0 < lw.kpss(noise.cumsum()).pvalue < 1e-4
    assert lw.kpss(np.diff(noise), lags=5).pvalue > 0.99


@pytest.mark.parametrize("trend", ["c", "ct"])
@pytest.mark.parametrize("missing", [0, 0.05])
def test_false_alarms_are_near_five_percent(trend, missing):
    rng = np.random.default_rng(1)
    noise = rng.normal(size=(2000, 400))
    gaps = np.where(rng.random(noise.shape) < missing, np.nan, 0)
    assert 0.03 < np.mean([lw.kpss(y, trend=trend).rejected for y in noise + gaps]) < 0.07
    assert 0.03 < np.mean([lw.adf(y, trend=trend).rejected for y in noise.cumsum(1) + gaps]) < 0.07


@pytest.mark.parametrize("test", [lw.adf, lw.kpss])
def test_units_do_not_matter(test):
    y = autoregression(2, 200, 0.9)
    for other in (y * 1e-9, y * 1e9, y + 1e9):
        assert test(other).statistic == pytest.approx(test(y).statistic, rel=1e-5)


def test_series_with_no_random_part_are_refused_with_the_reason():
    line = 0.1 * np.arange(100)
    for test in (lw.adf, lw.kpss):
        with pytest.raises(lw.InputError, match="constant at 4"):
            test([4] * 40)
        with pytest.raises(lw.InputError, match="exact pattern"):
            test(line, trend="ct")
        with pytest.raises(lw.InputError, match="at least 4"):
            test([1, 3, 2])
    for y in (line, line + 1e9, np.tile([1.0, 5, 2, 7], 25)):
        with pytest.raises(lw.InputError, match="exact pattern"):
            lw.adf(y)
    with pytest.raises(lw.InputError, match="fewer lags"):
        lw.adf(autoregression(0, 20, 0.5), lags=12)


@pytest.mark.parametrize("missing", [[], [0, 17, 18, 60]])
@pytest.mark.parametrize("lags", [0, 3, 40])
@pytest.mark.parametrize(("trend", "terms"), [("n", 0), ("c", 1), ("ct", 2)])
def test_phillips_perron_is_the_corrected_t_ratio(isa, trend, terms, lags, missing):
    y = 3 + lw.Process(ma=[0.5], d=1).simulate(120, seed=0)
    y[missing] = np.nan
    rows = ~np.isnan(np.diff(y))
    design, n = np.column_stack([np.vander(np.arange(119), terms), y[:-1]])[rows], rows.sum()
    beta, errors = np.linalg.lstsq(design, np.diff(y)[rows])[0], np.zeros(119)
    errors[rows] = np.diff(y)[rows] - design @ beta
    gamma = np.correlate(errors, errors, "full")[118 : 119 + lags] / n
    long_run = 2 * gamma @ (1 - np.arange(lags + 1) / (lags + 1)) - gamma[0]
    unit = np.sqrt(np.linalg.inv(design.T @ design)[-1, -1])
    t = beta[-1] / unit / np.sqrt(errors @ errors / (n - terms - 1))
    z = t * np.sqrt(gamma[0] / long_run) - n * unit * (long_run - gamma[0]) / 2 / np.sqrt(long_run)
    for factor in (1, 1e-200, 1e200):
        assert lw.phillips_perron(y * factor, trend=trend, lags=lags).statistic == pytest.approx(z)


def test_phillips_perron_agrees_with_r(classics):
    result = lw.phillips_perron(np.log10(classics["lynx"]["y"]), trend="ct")
    assert (result.statistic, result.lags) == (pytest.approx(-4.4305, abs=1e-4), 4)


@pytest.mark.parametrize(
    ("y", "cause"),
    [([4] * 30, "constant"), (range(30), "exact pattern"), ([1, np.nan, 3, np.nan] * 9, "pairs")],
)
def test_phillips_perron_says_why_it_is_undefined(y, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.phillips_perron(y)
