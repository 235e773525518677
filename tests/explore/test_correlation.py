import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats
from statsmodels.tsa import stattools

import lagwise as lw
from lagwise._batch.batch import Batch
from lagwise._explore import batched
from shapes import dated, noise

seeds = st.integers(0, 2**32 - 1)


def noisy(seed, n, missing=0.0):
    rng = np.random.default_rng(seed)
    y = 3 + rng.normal(size=n) + 0.1 * rng.normal(size=n).cumsum()
    y[2:][rng.random(n - 2) < missing] = np.nan
    return y


def plain_acovf(y, lags):
    x = np.nan_to_num(y - np.nanmean(y))
    return np.correlate(x, x, "full")[len(x) - 1 :][: lags + 1] / np.isfinite(y).sum()


@given(seeds, st.integers(2, 3000), st.floats(0, 1), st.sampled_from([0, 0.3]))
def test_autocovariance_is_the_plain_sum(isa, seed, n, share, missing):
    y, lags = noisy(seed, n, missing), int(share * (n - 1))
    assert_allclose(lw.acovf(y, lags), plain_acovf(y, lags), atol=1e-11)


@given(seeds, st.integers(12, 300), st.sampled_from([0, 0.2]))
def test_pacf_is_the_last_yule_walker_coefficient(seed, n, missing):
    y = noisy(seed, n, missing)
    gamma = plain_acovf(y, 10)
    toeplitz = gamma[abs(np.subtract.outer(range(10), range(10)))]
    expected = [np.linalg.solve(toeplitz[:k, :k], gamma[1 : k + 1])[-1] for k in range(1, 11)]
    assert_allclose(lw.pacf(y, 10)[1:], expected, atol=1e-10)


def test_nist_autocorrelations(isa, shared):
    for name, case in json.loads((shared / "reference/nist.json").read_text()).items():
        assert lw.acf(case["values"], 1)[1] == pytest.approx(float(case["r1"]), abs=1e-9), name


def test_ccf_matches_markets_with_different_holidays():
    days = pd.bdate_range("2020", periods=600)
    y = pd.Series(np.random.default_rng(0).normal(size=600), days)
    assert lw.ccf(y.drop(days[5::30]), y.drop(days[9::50]), 0).values == pytest.approx(1)


def test_amtrak_figures(shared):
    y = (
        pd.read_excel(shared / "course/Amtrak.xlsx", engine="calamine")
        .filter(like="Ridership")
        .iloc[:, 0]
        .to_numpy()
    )
    assert_allclose(lw.acf(y, 24)[[1, 12, 24]], [0.4387, 0.6980, 0.5433], atol=5e-5)
    assert lw.pacf(y, 2)[2] == pytest.approx(-0.0224, abs=5e-5)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_band_is_bartletts():
    y = noisy(0, 200)
    values, bounds = stattools.acf(y, nlags=20, alpha=0.1)[:2]
    result = lw.acf(y, 20, level=90)
    assert_allclose(np.asarray(result), values)
    assert_allclose(result.band, bounds[:, 1] - values, atol=1e-12)
    assert_array_equal(result.significant, np.flatnonzero(np.prod(bounds, axis=1) > 0)[1:])
    assert result.to_frame()["significant"].sum() == len(result.significant)


@pytest.mark.parametrize(
    ("factor", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9), (1e200, 0), (1e-200, 0)]
)
@pytest.mark.parametrize("function", [lw.acf, lw.pacf])
def test_units_do_not_matter(function, factor, shift):
    y = noisy(1, 150, 0.1)
    assert_allclose(function(y * factor + shift), function(y), atol=1e-6)


@pytest.mark.parametrize("noise", [0, 0.01])
def test_pacf_of_a_sine_stays_within_one(noise):
    y = np.sin(np.arange(200) / 3) + noise * np.random.default_rng(0).normal(size=200)
    assert np.abs(lw.pacf(y, 40)).max() <= 1


@pytest.mark.parametrize("function", [lw.acf, lw.pacf])
def test_refusals_name_the_cause(function):
    with pytest.raises(lw.InputError, match="constant at 4"):
        function([4] * 40)
    with pytest.raises(lw.InputError, match="lags must be below"):
        function(np.arange(10), 10)
    with pytest.raises(lw.InputError, match="method"):
        function(np.arange(10), method="burg")
    with pytest.raises(lw.InputError):
        function([np.nan] * 5)


def test_a_row_of_a_batch_equals_the_single_result():
    y = noisy(2, 90, 0.1)
    batch = Batch.of([np.empty(0), np.ones(9), y, np.full(4, np.nan), np.array([1.0, 2.0])])
    for many, one in [
        (batched.autocorrelations, lw.acf),
        (batched.partial_autocorrelations, lw.pacf),
    ]:
        rows = many(batch, 7)
        assert_array_equal(rows[2], one(y, 7).values)
        assert np.isnan(rows[[0, 1, 3]]).all()


@given(seeds, st.integers(30, 200), st.sampled_from([0, 0.1]))
def test_pearson_correlates_the_observed_pairs(isa, seed, n, missing):
    y = pd.Series(noisy(seed, n, missing))
    assert_allclose(lw.acf(y, 8, method="pearson"), [y.autocorr(k) for k in range(9)], atol=1e-10)


@given(seeds, st.integers(80, 200), st.sampled_from([0, 0.05]))
def test_ols_pacf_is_the_last_regression_coefficient(isa, seed, n, missing):
    y = noisy(seed, n, missing)
    result = lw.pacf(y, 6, method="ols")
    for k in range(1, 7):
        rows = np.lib.stride_tricks.sliding_window_view(y, k + 1)
        rows = rows[np.isfinite(rows).all(axis=1)]
        design = np.column_stack([rows[:, :-1], np.ones(len(rows))])
        assert result[k] == pytest.approx(np.linalg.lstsq(design, rows[:, -1])[0][0], abs=1e-9)


def test_default_lags_show_two_of_the_calendars_seasons():
    airline = lw.datasets.load("airline")
    assert (lw.acf(airline).lags[-1], lw.acf(airline.to_numpy()).lags[-1]) == (24, 21)


def test_a_million_values():
    y = np.random.default_rng(0).normal(size=10**6)
    assert np.abs(lw.pacf(y, 2000)[1:]).max() < 0.005


@given(seeds, st.integers(3, 1500), st.floats(0, 1))
def test_ccf_is_the_plain_sum_on_both_sides(isa, seed, n, share):
    x, y, lags = noisy(seed, n), noisy(seed + 1, n), int(share * (n - 1))
    full = np.correlate(y - y.mean(), x - x.mean(), "full") / (n * x.std() * y.std())
    assert_allclose(lw.ccf(x, y, lags), full[n - 1 - lags : n + lags], atol=1e-11)


def test_ccf_matches_dated_series_on_their_dates():
    x = pd.Series(noisy(3, 100), pd.date_range("2020-01-01", periods=100))
    result = lw.ccf(x, x.shift(4, freq="D"), 6)
    assert result.lags[np.argmax(result)] == 4
    with pytest.raises(lw.InputError, match="same stretch"):
        lw.ccf(x.to_numpy(), x.to_numpy()[1:])
    with pytest.raises(lw.InputError, match="share 0 dates"):
        lw.ccf(x, x.shift(400, freq="D"))


@pytest.mark.parametrize("phi", [0, 0.8])
def test_ccf_band_holds_for_unrelated_series(phi):
    pairs = signal.lfilter([1], [1, -phi], np.random.default_rng(0).normal(size=(400, 2, 400)))
    assert 0.03 < np.mean([len(lw.ccf(x, y, 5).significant) / 11 for x, y in pairs]) < 0.07


def test_mutual_information_is_that_of_the_quantile_classes():
    y = noisy(4, 400)
    classes = np.argsort(np.argsort(y)) // 100
    joint = np.histogram2d(classes[2:], classes[:-2], 4)[0] / 398
    expected = stats.entropy(joint.sum(0)) + stats.entropy(joint.sum(1)) - stats.entropy(joint.flat)
    assert_allclose(lw.mutual_information(np.exp(y), 2, bins=4)[[0, 2]], [np.log(4), expected])


def test_mutual_information_band_holds_for_independent_values():
    series = np.random.default_rng(0).normal(size=(200, 400))
    series[:, ::17] = np.nan
    assert (
        0.03 < np.mean([len(lw.mutual_information(y, 10).significant) / 10 for y in series]) < 0.07
    )


@pytest.mark.parametrize("delay", [0, 4])
@pytest.mark.parametrize(
    "process",
    [lw.Process([1.3, -0.4]), lw.Process([0.5], d=1, mean=0.3), lw.Process([0.5], D=1, period=12)],
)
def test_prewhitening_shows_the_delay(process, delay):
    found = []
    for seed in range(40):
        x = process.simulate(400, seed=seed)
        y = np.convolve(x, [0] * delay + [1, 1.5, 0.5])[:400] + noise(400, 99 - seed)
        x[50] = np.nan
        found.append(lw.ccf(dated(x), dated(y), prewhiten=True).delay)
    assert found.count(delay) >= 36


def test_unrelated_series_seldom_have_a_delay():
    walks = noise((200, 2, 150)).cumsum(axis=2)
    assert sum(lw.ccf(x, y, prewhiten=True).delay is not None for x, y in walks) <= 12
    assert lw.ccf(*walks[0]).delay is None


def test_the_gas_furnace_responds_after_three_steps(classics):
    result = lw.ccf(classics["gas_furnace"]["x"], classics["gas_furnace"]["y"], prewhiten=True)
    assert (result.delay, result.significant.tolist()) == (3, [3, 4, 5, 6, 7])


def test_an_exact_input_cannot_be_prewhitened():
    with pytest.raises(lw.InputError, match="exact pattern"):
        lw.ccf(0.1 * np.arange(50), noise(50), prewhiten=True)
