"""Quasi-Newton minimisation of many problems in lockstep: one likelihood call a round."""

from typing import Any, NamedTuple

import numpy as np

from lagwise._core import Likelihood, bfgs_update, invert_damped, newton_steps
from lagwise._types import Bools, Floats, Ints

_FIRST_RADIUS = 0.6
_LARGEST_RADIUS = 2.0
_SMALLEST_RADIUS = 1e-7
#: The share of its diagonal that is added to the first, Gauss-Newton Hessian.
_DAMPING = 0.01
#: Rounds between looks at MA roots and at the other starts.
_REVIEW = 3
#: An MA root this far inside the unit circle is reflected out of it.
_STRAYED = 0.8
#: Where the likelihood has no maximum, the inverse Hessian grows until it promises this much, and
#: is then begun anew.
_ABSURD = 1e12
#: A start is given up when it is this near its problem's leader, or when it trails by so many
#: times what its next step promises. Beyond the margin, far fewer times are enough.
_JOINED, _HOPE, _MARGIN, _FAR_HOPE = 0.2, 300.0, 20.0, 8.0
#: So is one that trails from this far away: an MA part that cannot be reflected can grow for ever.
_RUNAWAY = 20.0


class Minima(NamedTuple):
    """Where each start ended."""

    points: Floats
    values: Floats
    converged: Bools


def minimise(likelihood: Likelihood, problems: Ints, starts: Floats, tolerances: Floats) -> Minima:
    """Run BFGS from each start, until a step promises less than its problem's tolerance.

    Row i starts problem ``problems[i]`` at ``starts[i]``; `problems` is sorted. There is no line
    search: a step is cut to a trust radius, and a step that fails shrinks the radius and still
    informs the Hessian.
    """
    x = starts.copy()
    f, g, inverse = _begin(likelihood, problems, x)
    found = Minima(x.copy(), f.copy(), np.zeros(len(x), dtype=bool))
    rows, active, radius = np.arange(len(x)), problems, np.full(len(x), _FIRST_RADIUS)
    enough, last = 2 * tolerances[problems], _REVIEW * min(80 + 10 * x.shape[1], 330)
    for rounds in range(1, last + 1):
        step, length, promise = newton_steps(inverse, g, radius)
        stop = done = promise < enough
        if rounds % _REVIEW == 0:
            anew = (likelihood.reflect(active, x, _STRAYED) | (promise > _ABSURD)).nonzero()[0]
            if len(anew):
                f[anew], g[anew], inverse[anew] = _begin(likelihood, active[anew], x[anew])
                step, length, promise = newton_steps(inverse, g, radius)
            stop = done = (promise < enough) | (radius < _SMALLEST_RADIUS)
            if rounds == last:
                stop = np.ones_like(done)
            elif len(problems) > 1:
                found.points[rows], found.values[rows] = x, f
                stop = done | _outclassed(
                    found, leaders(problems, found.values)[active], x, f, promise
                )
        if stopped := np.count_nonzero(stop):
            found.points[rows], found.values[rows], found.converged[rows] = x, f, done
            if stopped == len(rows):
                break
            keep = (~stop).nonzero()[0]
            state: Any = rows, active, x, f, g, inverse, radius, enough, step, length, promise
            rows, active, x, f, g, inverse, radius, enough, step, length, promise = [
                a.take(keep, 0) for a in state
            ]
        trial = x + step
        f_trial, g_trial, _ = likelihood.evaluate(active, trial, False)
        bfgs_update(inverse, step, g, g_trial, promise)
        radius = np.minimum(np.maximum(radius, length + length), _LARGEST_RADIUS)
        if np.count_nonzero(worse := f_trial >= f):
            np.copyto(trial, x, where=worse[:, None])
            np.copyto(g_trial, g, where=worse[:, None])
            np.copyto(f_trial, f, where=worse)
            np.copyto(radius, 0.4 * length, where=worse)
        x, f, g = trial, f_trial, g_trial
    return found


def _begin(likelihood: Likelihood, problems: Ints, x: Floats) -> tuple[Floats, Floats, Floats]:
    """The value, the gradient and the inverse of a damped Gauss-Newton Hessian."""
    f, g, hessian = likelihood.evaluate(problems, x, True)
    invert_damped(hessian, _DAMPING)
    return f, g, hessian


def _outclassed(found: Minima, leader: Ints, x: Floats, f: Floats, promise: Floats) -> Bools:
    """Starts that have joined their problem's leader, or are too far behind to catch up."""
    apart = x - found.points.take(leader, 0)
    hope = np.minimum(_HOPE * promise, _MARGIN + _FAR_HOPE * promise)
    squares = np.vecdot(apart, apart)
    hope[(squares < _JOINED**2) | (squares > _RUNAWAY**2)] = 0
    return f - hope > found.values[leader]


def leaders(problems: Ints, values: Floats) -> Ints:
    """For each problem, the row with the lowest value; the first of equals."""
    order = np.lexsort((values, problems))[::-1]
    best = np.zeros(problems[-1] + 1, dtype=np.int64)
    best[problems[order]] = order
    return best
