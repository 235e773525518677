"""Quasi-Newton minimisation of many problems in lockstep: one call to the core a round."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lagwise._core import Likelihood
from lagwise._data.types import Bools, Floats, Ints

_FIRST_RADIUS = 0.6
_LARGEST_RADIUS = 2.0
_SMALLEST_RADIUS = 1e-7
#: Rounds between looks at MA roots and at rival starts.
_REVIEW = 2
#: An MA root this far inside the unit circle is reflected out of it.
_STRAYED = 0.8
#: Where the likelihood has no maximum, the inverse Hessian grows until it promises this much, and
#: is then begun anew.
_ABSURD = 1e12
#: A start is given up when it is this near its problem's leader, or when it trails by more than
#: the margin plus so many times what its next step promises.
_JOINED = 0.1
_MARGIN, _HOPE = 4.0, 8.0


class Minima(NamedTuple):
    """Where each start ended."""

    points: Floats
    values: Floats
    converged: Bools


def minimise(likelihood: Likelihood, problems: Ints, starts: Floats, tolerance: float) -> Minima:
    """Run BFGS from each start, until a step promises less than `tolerance` of log-likelihood.

    Row i starts problem ``problems[i]`` at ``starts[i]``; `problems` is sorted. There is no line
    search: a step is cut to a trust radius, and a step that fails shrinks the radius and still
    informs the Hessian.
    """
    x = starts.copy()
    f, g, inverse = _begin(likelihood, problems, x)
    found = Minima(x.copy(), f.copy(), np.zeros(len(x), dtype=bool))
    rows, active, radius = np.arange(len(x)), problems, np.full(len(x), _FIRST_RADIUS)
    promise = np.zeros(len(x))
    for rounds_left in range(_REVIEW * min(100 + 15 * x.shape[1], 500), -1, -1):
        review = rounds_left % _REVIEW == 0
        if review:
            anew = (likelihood.reflect(active, x, _STRAYED) | (promise > _ABSURD)).nonzero()[0]
            if len(anew):
                f[anew], g[anew], inverse[anew] = _begin(likelihood, active[anew], x[anew])
        newton = np.vecdot(inverse, g[:, None])
        promise = np.vecdot(newton, g)
        stop = done = promise < 2 * tolerance
        if review:
            done |= radius < _SMALLEST_RADIUS
            found.points[rows], found.values[rows] = x, f
            stop = done | _outclassed(found, problems, rows, promise) | (rounds_left == 0)
        if np.count_nonzero(stop):
            found.points[rows], found.values[rows], found.converged[rows] = x, f, done
            keep = (~stop).nonzero()[0]
            if not len(keep):
                break
            rows, active, x, f, g, inverse, radius, newton, promise = (
                a.take(keep, 0) for a in (rows, active, x, f, g, inverse, radius, newton, promise)
            )
        length = np.sqrt(np.vecdot(newton, newton))
        fraction = np.minimum(radius / length, 1.0)
        step = newton * -fraction[:, None]
        trial = x + step
        f_trial, g_trial, _ = likelihood.evaluate(active, trial, False)
        _update(inverse, step, g_trial - g, g, fraction, promise)
        length *= fraction
        radius = np.minimum(np.maximum(radius, length + length), _LARGEST_RADIUS)
        if len(worse := (f_trial >= f).nonzero()[0]):
            trial[worse], f_trial[worse], g_trial[worse] = x[worse], f[worse], g[worse]
            radius[worse] = 0.4 * length[worse]
        x, f, g = trial, f_trial, g_trial
    return found


def _begin(likelihood: Likelihood, problems: Ints, x: Floats) -> tuple[Floats, Floats, Floats]:
    """The value, the gradient and the inverse of a damped Gauss-Newton Hessian."""
    f, g, hessian = likelihood.evaluate(problems, x, True)
    diagonal = hessian.reshape(len(x), -1)[:, :: x.shape[1] + 1]
    diagonal *= 1.01
    diagonal += 1.0
    return f, g, np.asarray(np.linalg.inv(hessian), np.float64)


def _update(
    inverse: Floats, s: Floats, y: Floats, g: Floats, fraction: Floats, promise: Floats
) -> None:
    """The BFGS update of the inverse Hessian H for step s and change of gradient y.

    Powell's damping keeps H positive definite: y is moved towards H⁻¹s = -fraction · g until the
    curvature sᵀy is at least a fifth of the expected one.
    """
    curvature = np.vecdot(s, y)
    expected = fraction * fraction * promise
    floor = 0.2 * expected
    flat = curvature < floor
    if np.count_nonzero(flat):
        share = np.where(flat, (expected - floor) / (expected - np.minimum(curvature, floor)), 1.0)
        y = share[:, None] * y - ((1 - share) * fraction)[:, None] * g
        curvature = np.maximum(curvature, floor)
    y = y / curvature[:, None]
    hy = np.vecdot(inverse, y[:, None])
    half = (0.5 * (np.vecdot(hy, y) + 1 / curvature))[:, None] * s - hy
    change = half[:, :, None] * s[:, None]
    inverse += change
    inverse += change.mT


def _outclassed(found: Minima, problems: Ints, rows: Ints, promise: Floats) -> Bools:
    """Starts that have joined their problem's leader, or are too far behind to catch up."""
    if len(problems) == 1:
        return np.zeros(1, dtype=bool)
    leader = leaders(problems, found.values)[problems[rows]]
    apart = found.points[rows] - found.points[leader]
    joined = np.vecdot(apart, apart) < _JOINED**2
    behind = found.values[rows] > found.values[leader] + (_MARGIN + _HOPE * promise)
    outclassed: Bools = (joined | behind) & (leader != rows)
    return outclassed


def leaders(problems: Ints, values: Floats) -> Ints:
    """For each problem, the row with the lowest value; the first of equals."""
    order = np.lexsort((values, problems))[::-1]
    best = np.zeros(problems[-1] + 1, dtype=np.int64)
    best[problems[order]] = order
    return best
