import mpmath
import numpy as np
import pytest
from hypothesis import given
from scipy import optimize

import dense
import lagwise as lw
from lagwise import _core
from lagwise._batch.batch import Batch


def likelihood_of(y, order):
    orders, none = np.array([order]), np.array([np.nan])
    return _core.Likelihood(*Batch.single(y), np.zeros(1, np.int64), orders, none)


def solve(likelihood, points):
    return likelihood.solve(np.zeros(len(points), np.int64), np.array(points), False)


@given(dense.samples())
def test_a_known_process_matches_dense_cholesky(isa, sample):
    process, y = sample
    assert process.loglik(y) == pytest.approx(dense.loglik(process, y), abs=1e-6)


@given(dense.samples(most_gaps=14))
def test_a_fit_reports_the_dense_likelihood_of_its_estimates(isa, sample):
    process, y = sample
    model = dense.fit_like(process, y, constant=False)
    assert model.loglik >= process.loglik(y) - 1e-6
    assert model.loglik == pytest.approx(model.process.loglik(y), abs=1e-5)
    if (np.abs(model.process.ar_roots) > 1.002).all():
        assert model.loglik == pytest.approx(dense.loglik(model.process, y), abs=1e-5)


@pytest.mark.parametrize("gaps", [0, 2, 40])
@pytest.mark.parametrize("order", [(1, 0, 1, 0, 0, 0, 1, 1), (3, 1, 3, 2, 1, 1, 12, 0)])
def test_gradient_matches_differences_of_the_likelihood(isa, order, gaps):
    rng = np.random.default_rng(gaps)
    y = rng.normal(size=200).cumsum()
    y[rng.choice(200, gaps, replace=False)] = np.nan
    likelihood, k = likelihood_of(y, order), order[0] + order[2] + order[3] + order[5]
    point = rng.uniform(-0.4, 0.4, (1, k))
    _, gradient, hessian = likelihood.evaluate(np.zeros(1, np.int64), point, True)
    step = 1e-5 * np.eye(k)
    slope = (solve(likelihood, point - step)[0] - solve(likelihood, point + step)[0]) / 2e-5
    np.testing.assert_allclose(gradient[0], slope, atol=1e-3)
    assert np.linalg.eigvalsh(hessian[0]).min() > 0


@pytest.mark.parametrize("period", [4, 52])
@pytest.mark.parametrize("gaps", [1, 6, 60])
def test_both_routes_for_gaps_give_the_dense_value(isa, period, gaps):
    y = lw.Process([0.5], seasonal_ma=[-0.6], D=1, period=period).simulate(260, seed=1)
    y[np.random.default_rng(2).choice(260, gaps, replace=False)] = np.nan
    y[3::period] = np.nan
    model = lw.fit(y, (1, 0, 0), (0, 1, 1, period))
    assert model.loglik == pytest.approx(dense.loglik(model.process, y), abs=1e-7)


def exact_loglik(process, y):
    """Durbin-Levinson in 60 digits, for a pure AR or a pure MA process."""
    with mpmath.workdps(60):
        ar, ma = [mpmath.mpf(1)], [mpmath.mpf(1)]
        for target, factor, lag, sign in (
            (ar, process.ar, 1, -1),
            (ar, process.seasonal_ar, process.period, -1),
            (ma, process.ma, 1, 1),
        ):
            terms = np.array([1] + [0] * (lag * len(factor)), dtype=object)
            terms[lag::lag] = [sign * mpmath.mpf(value) for value in factor]
            target[:] = np.convolve(np.array(target, dtype=object), terms)
        p, n = len(ar) - 1, len(y)
        system = mpmath.zeros(p + 1)
        for k in range(p + 1):
            for j in range(p + 1):
                system[k, abs(k - j)] += ar[j]
        gamma = list(mpmath.lu_solve(system, mpmath.eye(p + 1)[:, 0]))
        if not p:
            gamma = [mpmath.fdot(ma[k:], ma) for k in range(len(ma))]
        while len(gamma) <= n:
            gamma.append(-mpmath.fdot(ar[1:], gamma[::-1]))
        phi, variance, total = [], gamma[0], 0
        for t in range(n):
            error = y[t] - mpmath.fdot(phi, y[:t][::-1])
            total += mpmath.log(2 * mpmath.pi * variance) + error**2 / variance
            kappa = (gamma[t + 1] - mpmath.fdot(phi, gamma[t:0:-1])) / variance
            phi = [a - kappa * b for a, b in zip(phi, phi[::-1], strict=True)] + [kappa]
            variance *= 1 - kappa**2
        return float(-total / 2)


@pytest.mark.parametrize("root", [0.99, 0.9999, 0.99999])
def test_accurate_with_two_ar_roots_near_the_unit_circle(isa, root):
    process = lw.Process([root], seasonal_ar=[root], period=4)
    y = process.simulate(40, shocks=np.random.default_rng(0).normal(size=40))
    assert process.loglik(y) == pytest.approx(exact_loglik(process, y), abs=1e-7)
    (loglik,), (sigma,), (arma,), *_ = solve(
        likelihood_of(y, (1, 0, 0, 1, 0, 0, 4, 0)), [np.arctanh([root, root])]
    )
    fitted = lw.Process(arma[:1], seasonal_ar=arma[1:], period=4)
    assert loglik == pytest.approx(exact_loglik(fitted, y / sigma) - 40 * np.log(sigma), abs=1e-7)


@pytest.mark.parametrize("n", [300, 3000, 100_000])
def test_accurate_with_a_double_ma_unit_root(isa, n):
    """Second differences of noise have the likelihood of that noise about a fitted line."""
    noise = np.random.default_rng(0).integers(-1000, 1000, n + 2) / 512
    t, m = np.arange(n + 2), n + 2
    squares = np.sum((noise - np.polyval(np.polyfit(t, noise, 1), t)) ** 2)
    expected = -0.5 * (n * np.log(2 * np.pi) + np.log(m**2 * (m**2 - 1) / 12) + squares)
    assert lw.Process(ma=[-2, 1], d=2).loglik(noise) == pytest.approx(expected, abs=1e-5)
    profile = expected + 0.5 * (squares - n - n * np.log(squares / n))
    loglik = solve(likelihood_of(noise, (0, 2, 2, 0, 0, 0, 1, 0)), [[-2.0, 1.0]])[0]
    assert loglik[0] == pytest.approx(profile, abs=1e-5)


@given(dense.samples(most_gaps=0))
def test_reflecting_ma_roots_keeps_the_likelihood(sample):
    process, y = sample
    q = len(process.ma)
    likelihood, point = likelihood_of(y, (0, 1, q, 0, 0, 0, 1, 0)), np.array([[*process.ma, 0]])
    before = solve(likelihood, point)[0]
    likelihood.reflect(np.zeros(1, np.int64), point, 1.0)
    assert lw.Process(ma=point[0, :q]).invertible
    assert solve(likelihood, point)[0] == pytest.approx(before, abs=1e-5)


def test_scipy_cannot_improve_on_the_optimum():
    y = lw.Process([0.5, 0.2], [0.4], mean=3).simulate(150, seed=3)
    model = lw.fit(y, (2, 0, 1))

    def objective(x):
        return -dense.loglik(lw.Process(x[:2], x[2:3], mean=x[3], sigma2=x[4]), y)

    start = [*model.params.values(), model.sigma2]
    assert -optimize.minimize(objective, start).fun == pytest.approx(model.loglik, abs=1e-6)


def test_the_core_refuses_inconsistent_arrays():
    y, order = np.ones(5), (1, 0, 0, 0, 0, 0, 1, 0)
    with pytest.raises(ValueError, match="order out of range"):
        likelihood_of(y, (-1, *order[1:]))
    with pytest.raises(ValueError, match="no such problem"):
        likelihood_of(y, order).evaluate(np.array([1]), np.zeros((1, 1)), False)
    with pytest.raises(ValueError, match="points too short"):
        likelihood_of(y, order).solve(np.array([0]), np.zeros((1, 0)), False)
