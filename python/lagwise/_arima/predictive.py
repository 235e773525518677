"""Normal predictions on a model's scale, and what they mean in the data's units."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._models.distribution import Seed, generator
from lagwise._types import Bools, Floats, Ints

#: A negative power sends the far upper tail to infinity, so its mean ignores what lies beyond this
#: many standard deviations: a chance of 3 in 10 million.
_FAR_TAIL = 5.0


class Marginals(NamedTuple):
    """Values that are normal on a Box-Cox scale. One row a model, one column a step."""

    centre: Floats
    #: The standard deviation; infinite where the data say nothing.
    spread: Floats
    lambdas: Floats

    def take(self, rows: Bools) -> Marginals:
        return Marginals(*(field[rows] for field in self))

    def quantile(self, p: float) -> Floats:
        return self.at(_core.normal_quantile(p))

    def at(self, z: float) -> Floats:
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
            total += weight * self.at(z)
        return total


class ArimaForecast(NamedTuple):
    """The `Distribution` of the forecasts of ARIMA models, one a row."""

    marginals: Marginals
    #: A row's filter after its last value. Only simulation needs it.
    filtered: Callable[[int], _core.Tracker]
    #: The regression's columns as series × steps × columns, and each row's series.
    future: Floats
    series: Ints

    def quantile(self, p: float) -> Floats:
        return self.marginals.quantile(p)

    def mean(self) -> Floats:
        return self.marginals.mean()

    def sample(self, n: int, seed: Seed) -> Floats:
        random = generator(seed)
        paths = [
            _core.untransform(self.paths(row, n, random), np.full(n, power))[:, None]
            for row, power in enumerate(self.marginals.lambdas.tolist())
        ]
        return paths[0] if len(paths) == 1 else np.concatenate(paths, axis=1)

    def paths(self, row: int, n: int, random: np.random.Generator) -> Floats:
        """n × steps: futures of one row, on its model's scale."""
        future = self.future[self.series[row]]
        return self.filtered(row).simulate(random.standard_normal((n, len(future))), future)
