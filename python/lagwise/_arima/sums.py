"""Sums of the forecasts of ARIMA models: exact, unless there is a transform."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._models.distribution import Distribution
from lagwise._models.sums import Simulated, Sums, Windows
from lagwise._types import Bools, Floats

#: The values of the responses to shocks that are held at a time.
_BLOCK = 1_000_000


class StudentSums(NamedTuple):
    """Series × windows of centre + scale × Student's t; or simulated, where `transformed`."""

    centre: Floats
    scale: Floats
    freedom: Floats | None
    transformed: Bools
    simulated: Simulated | None

    def quantile(self, p: float) -> Floats:
        z: Floats | float = _core.normal_quantile(p)
        if self.freedom is not None:
            z = _core.student_quantiles(p, self.freedom)
        exact = self.centre + (z * self.scale if p != 0.5 else 0)
        if self.simulated is None:
            return exact
        return np.where(self.transformed[:, None], self.simulated.quantile(p), exact)


def arima_sums(
    source: Distribution,
    windows: Windows,
    lambdas: Floats,
    draw: Callable[[int, int, np.random.Generator], Floats],
    effects: Callable[[int], Iterator[Floats]],
    freedom: Floats | None = None,
) -> Sums:
    """`draw` gives paths on a row's own scale, and `effects` blocks of shocks × steps.

    A row's errors are Σ shock × effect, with independent shocks of variance 1. So the variance of a
    sum is Σ (summed effect)². Its degrees of `freedom` are the harmonic mean of the steps'.
    """

    def paths(row: int, n: int) -> Floats:
        return _core.untransform(draw(row, n, np.random.default_rng(0)), np.full(n, lambdas[row]))

    transformed, scale = ~np.isnan(lambdas), np.zeros(windows.known.shape)
    for row in np.flatnonzero(~transformed).tolist():
        for block in effects(row):
            scale[row] = np.hypot(scale[row], np.hypot.reduce(windows.add_paths(row, block)))
    if freedom is not None:
        counts = np.maximum(windows.add(np.ones(freedom.shape)), 1)
        freedom = counts / np.maximum(windows.add(1 / freedom), 1e-9)
    bare = windows._replace(known=np.zeros(windows.known.shape))
    simulated = Simulated.of(source, windows, paths) if transformed.any() else None
    centre, scale = bare.total(source.quantile(0.5)), np.where(np.isnan(scale), np.inf, scale)
    return Sums(source, windows, StudentSums(centre, scale, freedom, transformed, simulated))


def innovation_effects(tracker: _core.Tracker, future: Floats) -> Iterator[Floats]:
    """What one standard deviation of each step's innovation does to that and the later steps."""
    steps = len(future)
    size = min(max(_BLOCK // steps, 1), steps)
    for first in range(0, steps, size):
        paths = tracker.simulate(np.vstack([np.zeros(steps), np.eye(size, steps, first)]), future)
        yield paths[1:] - paths[0]
