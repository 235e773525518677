import numpy as np
import pytest

from lagwise import _core


@pytest.fixture(params=[1, 2, 7])
def problem(request):
    """Inverse Hessians and gradients."""
    rng, k = np.random.default_rng(0), request.param
    root = rng.normal(size=(50, k, k + 1))
    return root @ root.mT, rng.normal(size=(50, k))


def test_the_damped_inverse(problem):
    hessian, _ = problem
    identity = np.eye(hessian.shape[1])
    expected = np.linalg.inv(hessian * (1 + 0.01 * identity) + identity)
    _core.invert_damped(hessian, 0.01)
    np.testing.assert_allclose(hessian, expected, atol=1e-13)


def test_steps_are_newtons_within_the_radius(problem):
    inverse, g = problem
    newton = -np.vecdot(inverse, g[:, None])
    whole = np.linalg.norm(newton, axis=1)
    step, length, promise = _core.newton_steps(inverse, g, np.full(50, 2.0))
    np.testing.assert_allclose(length, np.minimum(whole, 2))
    np.testing.assert_allclose(step, newton * (length / whole)[:, None])
    np.testing.assert_allclose(promise, -np.vecdot(newton, g))


def test_the_update_is_powells_damped_bfgs(problem):
    inverse, g = problem
    s, _, promise = _core.newton_steps(inverse, g, np.full(50, 2.0))
    y, hessian = np.random.default_rng(1).normal(size=g.shape), np.linalg.inv(inverse)
    _core.bfgs_update(inverse, s, g, g + y, promise)
    for B, step, change, updated in zip(hessian, s, y, inverse, strict=True):
        Bs = B @ step
        share = 0.8 * step @ Bs / max(step @ (Bs - change), 0.8 * step @ Bs)
        r = share * change + (1 - share) * Bs
        expected = B - np.outer(Bs, Bs) / (step @ Bs) + np.outer(r, r) / (step @ r)
        np.testing.assert_allclose(updated @ expected, np.eye(len(B)), atol=1e-8)
