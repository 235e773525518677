import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy import linalg, signal

import dense
import lagwise as lw


@given(dense.processes())
def test_theory_matches_the_psi_weights(isa, process):
    gamma = dense.autocovariances(process, 21)
    np.testing.assert_allclose(process.acovf(20), gamma, atol=1e-9 * gamma[0])
    last = linalg.solve_toeplitz(gamma[:5], gamma[1:6])[-1]
    assert process.pacf(5).values[5] == approx(last, abs=1e-7)
    spectrum = process.spectrum(8193)
    assert np.trapezoid(spectrum.power, spectrum.frequency) == approx(gamma[0], rel=1e-6)
    ar = dense.polynomial(process.ar, process.seasonal_ar, process.period, -1)
    ar = np.convolve(
        ar, dense.differencing(process, process.d + process.D * process.period + 1)[0, ::-1]
    )
    ma = dense.polynomial(process.ma, process.seasonal_ma, process.period, 1)
    psi = signal.lfilter(ma, ar, np.eye(1, 30)[0])
    np.testing.assert_allclose(process.impulse_response(30), psi, atol=1e-9 * np.abs(psi).max())


def test_given_shocks():
    assert lw.Process(ma=[0.5], mean=10).simulate(3, shocks=[5, 0, 0]).tolist() == [15, 12.5, 10]
    assert lw.Process(d=1, mean=2).simulate(3, shocks=[1]).tolist() == [3, 5, 7]


def test_simulation_starts_stationary():
    process = lw.Process([0.95], [0.5], mean=3)
    starts = np.array([process.simulate(2, seed=seed) for seed in range(3000)])
    np.testing.assert_allclose(np.cov(starts.T)[0], process.acovf(1), rtol=0.08)
    assert starts.mean() == approx(3, abs=0.3)


@given(dense.processes())
def test_simulation_has_the_exact_covariances(isa, process):
    """A draw is linear in its shocks, so unit shocks give a factor of its covariance matrix."""
    stationary = replace(process, d=0, D=0, mean=0.0)
    shocks = np.eye(30 + len(process.ma) + process.period * len(process.seasonal_ma))
    factor = np.array([stationary._tracker.realise(row, 0.0) for row in shocks])
    gamma = dense.autocovariances(process, 30)
    np.testing.assert_allclose(factor.T @ factor, linalg.toeplitz(gamma), atol=1e-9 * gamma[0])


def test_simulation_sums_the_differences_from_zero():
    summed = lw.Process([0.5], seasonal_ma=[0.3], period=4, d=1, D=1, mean=2)
    w = replace(summed, d=0, D=0).simulate(40, seed=1)
    assert summed.simulate(40, seed=1) == approx(lw.undiff(w, np.zeros(5), 1, D=1, period=4)[5:])


def test_a_used_process_pickles():
    process = lw.Process([0.5], mean=1)
    assert pickle.loads(pickle.dumps(process)).loglik([1, 2]) == process.loglik([1, 2])


def test_roots():
    process = lw.Process([0.5], [2.0], seasonal_ar=[1 / 16], period=4)
    np.testing.assert_allclose(np.abs(process.ar_roots), [2] * 5)
    assert process.ma_roots == approx([-0.5])
    assert not process.invertible


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ar": [1.0]}, "not stationary"),
        ({"ar": [0.7, 0.7]}, "not stationary"),
        ({"ma": [np.nan]}, "finite"),
        ({"ma": "abc"}, "ma"),
        ({"seasonal_ma": [0.5]}, "period"),
        ({"sigma2": 0}, "sigma2"),
        ({"d": -1}, "d must be"),
    ],
)
def test_bad_processes(options, message):
    with pytest.raises(lw.InputError, match=message):
        lw.Process(**options)
