"""What must hold for every forecast of the trained combiner, on every instruction set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import lagwise as lw
from awkward import awkward_series
from lagwise import _core
from lagwise._forecast.quantiles import Quantiles
from shapes import SEASON, dated, load, noise

AIRLINE = lw.datasets.load("airline")


@given(st.integers(0, 10**6), st.integers(1, 70))
def test_the_first_steps_do_not_depend_on_the_horizon(isa, seed, steps):
    y, period = awkward_series(seed)
    short, long = (lw.forecast(y, h, period=period).to_frame() for h in (steps, 130))
    assert short.equals(long[:steps])


@pytest.mark.parametrize(("freq", "n"), [("h", 900), ("D", 900), ("W", 200)])
def test_nor_do_they_on_a_calendar(freq, n):
    y = (
        dated(load(n, 24) + noise(n), freq)
        .tz_localize("UTC")
        .tz_convert("Europe/Berlin" if freq == "h" else "UTC")
    )
    assert lw.forecast(y, 5).to_frame().equals(lw.forecast(y, 2000).to_frame()[:5])


def test_instruction_sets_agree(isa):
    found = lw.forecast(AIRLINE, 24).to_frame()
    _core.use_isa(_core.Isa.baseline)
    np.testing.assert_allclose(found, lw.forecast(AIRLINE, 24).to_frame(), rtol=1e-4)


def test_past_origins_do_not_see_their_future():
    """On white noise, a member that had seen the values it is scored on would beat the mean."""
    errors = []
    for seed in range(30):
        inputs = _core.combiner_inputs(noise(120, seed), np.array([12.0]), np.array([3]))
        count = inputs["members"].shape[1]
        errors.append(inputs["inputs"][0, count : 2 * count])
    assert np.mean(errors, axis=0).min() > -0.12  # the log of its error over the ensemble's


def test_the_distribution_of_normal_knots_is_normal():
    knots = 10 + 2 * norm.ppf(_core.QUANTILE_LEVELS)[None, None].repeat(3, axis=1)
    no, time = np.array([False]), np.log([[1.0, 2, 3]]) / 2
    normal = Quantiles(knots, no, no, np.array([np.nan]), np.ones((1, 3)), time)
    for p in (1e-6, 0.013, 0.5, 0.77):
        np.testing.assert_allclose(normal.quantile(p), norm.ppf(p, 10, 2))
    floored = normal._replace(knots=knots - 10, nonnegative=~no)
    np.testing.assert_allclose(floored.mean(), 2 * norm.pdf(0), rtol=0.005)
    lognormal = normal._replace(knots=(knots - 10) / 4, powers=np.zeros(1))
    np.testing.assert_allclose(lognormal.mean(), np.exp(0.125), rtol=1e-4)
    paths = normal.sample(40_000, 0)[:, 0]
    np.testing.assert_allclose(np.corrcoef(paths.T)[0], np.sqrt([1, 1 / 2, 1 / 3]), atol=0.02)


@pytest.mark.parametrize(
    "y", [SEASON[:80] + 3 * noise(80), np.random.default_rng(0).poisson(0.7, 80)]
)
def test_samples_have_the_forecasts_own_quantiles_and_mean(y):
    forecast = lw.forecast(y, 4, period=12)
    paths = forecast._distribution.sample(40_000, 0)[:, 0]
    np.testing.assert_allclose(paths.mean(axis=0), forecast.mean, atol=0.03 * paths.std())
    for p in (0.1, 0.5, 0.95):
        assert ((paths < forecast.quantile(p)).mean(axis=0) < p + 0.01).all()
        assert ((paths <= forecast.quantile(p)).mean(axis=0) > p - 0.01).all()


def test_errors_of_a_random_walk_persist_and_those_of_noise_do_not():
    def correlation(y):
        return np.corrcoef(lw.forecast(y, 10)._distribution.sample(4000, 0)[:, 0].T)[8, 9]

    assert correlation(noise(300).cumsum()) > 0.8
    assert correlation(noise(300)) < 0.25
