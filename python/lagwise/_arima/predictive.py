"""Predictions on a model's scale, and what they mean in the data's units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.sums import arima_sums, innovation_effects
from lagwise._checks import choice
from lagwise._models.distribution import Distribution, Seed, generator
from lagwise._models.sums import Windows
from lagwise._types import Bools, Floats, Ints

#: A negative power sends the far upper tail to infinity, so its mean ignores what lies beyond this
#: many standard deviations: a chance of 3 in 10 million.
_FAR_TAIL = 5.0

type Parameters = Literal["estimated", "known"]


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
        return _untransformed(self.paths, self.marginals.lambdas, n, seed)

    def sums(self, windows: Windows) -> Distribution:
        return arima_sums(self, windows, self.marginals.lambdas, self.paths, self.effects)

    def effects(self, row: int) -> Iterator[Floats]:
        return innovation_effects(self.filtered(row), self.future[self.series[row]])

    def bias_effect(self, row: int) -> Floats:
        """What one standard deviation in every innovation does to each step."""
        future = self.future[self.series[row]]
        plain, biased = self.filtered(row).simulate(np.outer([0, 1], np.ones(len(future))), future)
        moves: Floats = np.where(np.isnan(plain), 0, biased - plain)
        return moves

    def paths(self, row: int, n: int, random: np.random.Generator) -> Floats:
        """n × steps: futures of one row, on its model's scale."""
        future = self.future[self.series[row]]
        return self.filtered(row).simulate(random.standard_normal((n, len(future))), future)


@dataclass(frozen=True, eq=False)
class EstimatedForecast:
    """The `Distribution` that allows for the parameters having been estimated.

    Each value is Student's t on its model's scale. Its scale and its degrees of freedom are worked
    out on first use, so a point forecast does not pay for them.
    """

    known: ArimaForecast
    sigma: Floats
    #: The t distributions and, if asked for, the effects from `Equation.forecast_errors`.
    errors: Callable[[bool], tuple[Floats, Floats]]

    def quantile(self, p: float) -> Floats:
        if p == 0.5:
            return self.known.quantile(p)
        (centre, _, lambdas), (scale, freedom) = self.known.marginals, self._student
        return _core.untransform(centre + scale * _core.student_quantiles(p, freedom), lambdas)

    def mean(self) -> Floats:
        """That at known parameters: under the log or a negative power, a t has no finite mean."""
        return self.known.mean()

    def sample(self, n: int, seed: Seed) -> Floats:
        paths = partial(self._paths, self.errors(True)[1])
        return _untransformed(paths, self.known.marginals.lambdas, n, seed)

    def sums(self, windows: Windows) -> Distribution:
        estimates, (scale, freedom) = self.errors(True)[1], self._student

        def effects(row: int) -> Iterator[Floats]:
            widening = scale[row] / self._spread(estimates, row)
            for block in chain(self.known.effects(row), [self.sigma[row] * estimates[row]]):
                yield block * widening

        paths, lambdas = partial(self._paths, estimates), self.known.marginals.lambdas
        with np.errstate(invalid="ignore"):  # an infinite spread gives an infinite one
            return arima_sums(self, windows, lambdas, paths, effects, freedom)

    def _paths(self, effects: Floats, row: int, n: int, random: np.random.Generator) -> Floats:
        """Each has errors of its own in the parameters and in the variance."""
        centre, (scale, freedom) = self.known.marginals.centre[row], self._student
        errors = self.known.paths(row, n, random) - centre
        errors += self.sigma[row] * (random.standard_normal((n, len(effects[row]))) @ effects[row])
        errors *= np.sqrt(freedom[row] / _chi_squared(freedom[row], n, random))
        return errors / self._spread(effects, row) * scale[row] + centre  # type: ignore[no-any-return]

    def _spread(self, effects: Floats, row: int) -> Floats:
        """That of the innovations and the estimates together."""
        own = self.sigma[row] * np.hypot.reduce(effects[row], axis=0)
        return np.hypot(self.known.marginals.spread[row], own)  # type: ignore[no-any-return]

    @cached_property
    def _student(self) -> tuple[Floats, Floats]:
        """The scale and the degrees of freedom."""
        spread, factor, freedom = self.errors(False)[0]
        return np.hypot(self.known.marginals.spread, spread) * factor, freedom


def _chi_squared(freedom: Floats, n: int, random: np.random.Generator) -> Floats:
    """n × steps. Each step's value is part of those with more freedom, so they move together."""
    order, values = np.argsort(freedom), np.empty((n, len(freedom)))
    added = np.diff(freedom[order], prepend=0)
    values[:, order] = 2 * random.standard_gamma(added / 2, values.shape).cumsum(axis=1)
    return values


def _untransformed(
    draw: Callable[[int, int, np.random.Generator], Floats], lambdas: Floats, n: int, seed: Seed
) -> Floats:
    """n × rows × steps, from n × steps that are drawn for each row on its model's scale."""
    random = generator(seed)
    paths = [
        _core.untransform(draw(row, n, random), np.full(n, power))[:, None]
        for row, power in enumerate(lambdas.tolist())
    ]
    return paths[0] if len(paths) == 1 else np.concatenate(paths, axis=1)


def checked_parameters(parameters: Parameters) -> Parameters:
    return choice("parameters", parameters, ("estimated", "known"))
