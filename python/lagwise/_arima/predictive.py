"""Normal predictions on a model's scale, and what they mean in the data's units."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._types import Bools, Floats

#: A negative power sends the far upper tail to infinity, so its mean ignores what lies beyond this
#: many standard deviations: a chance of 3 in 10 million.
_FAR_TAIL = 5.0


class Predictive(NamedTuple):
    """One row a model, one column a step."""

    centre: Floats
    #: The standard deviation; infinite where the data say nothing.
    spread: Floats
    lambdas: Floats

    def take(self, rows: Bools) -> Predictive:
        return Predictive(*(field[rows] for field in self))

    def quantile(self, z: float) -> Floats:
        """The values that lie z standard deviations above the centre."""
        return _core.untransform(self.centre + z * self.spread if z else self.centre, self.lambdas)

    def mean(self) -> Floats:
        """The expected values."""
        mean = self.centre.copy()
        logs = self.lambdas == 0
        with np.errstate(over="ignore"):
            mean[logs] = np.exp(self.centre[logs] + self.spread[logs] ** 2 / 2)
        for rows, top in ((self.lambdas > 0, 10.0), (self.lambdas < 0, _FAR_TAIL)):
            if rows.any():
                mean[rows] = self.take(rows)._integral(top)
        return mean

    def _integral(self, top: float) -> Floats:
        """The mean by the trapezoidal rule, which converges fast under a normal density."""
        nodes = np.arange(-8, top + 0.05, 0.1)
        weights = np.exp(-(nodes**2) / 2)
        total = np.zeros_like(self.centre)
        for z, weight in zip(nodes.tolist(), weights / weights.sum(), strict=True):
            total += weight * self.quantile(z)
        return total
