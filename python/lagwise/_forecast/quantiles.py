"""Forecast distributions that are given by their quantiles."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._models.distribution import Distribution, Seed, generator
from lagwise._models.sums import Simulated, Sums, Windows, fixed_shocks
from lagwise._types import Bools, Floats


class Quantiles(NamedTuple):
    """A `Distribution` whose quantile function is linear in the normal score between some knots.

    Steps depend on each other through a Gaussian copula. The normal score of a step is
    loading × w + √(1 - loading²) × noise, where w has the correlation exp(-|Δ time|).
    """

    #: Series × steps × `_core.QUANTILE_LEVELS`, before the three fields that follow are applied.
    knots: Floats
    #: For each series: whether values are floored at zero; whether they are rounded; and the
    #: Box-Cox power of the knots' scale, or NaN.
    nonnegative: Bools
    whole: Bools
    powers: Floats
    #: Series × steps.
    loading: Floats
    time: Floats

    @classmethod
    def joined(cls, parts: Sequence[Quantiles]) -> Quantiles:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def quantile(self, p: float) -> Floats:
        return self.at(np.array([_core.normal_quantile(p)])).reshape(self.time.shape)

    def mean(self) -> Floats:
        return _core.knot_means(*self[:4]).reshape(self.time.shape)

    def sample(self, n: int, seed: Seed) -> Floats:
        random, (count, steps) = generator(seed), self.time.shape
        return self._paths(random.standard_normal((2, n, count)) for _ in range(steps))

    def sums(self, windows: Windows) -> Distribution:
        def draw(row: int, n: int) -> Floats:
            one = Quantiles._make(field[row : row + 1] for field in self)
            return one._paths(fixed_shocks(n, self.time.shape[1], 2)[..., None])[:, 0]

        return Sums(self, windows, Simulated.of(self, windows, draw))

    def moved_to(self, medians: Floats) -> Quantiles:
        """The same spread about other medians, which are on the knots' scale."""
        middle = self.knots[..., len(_core.QUANTILE_LEVELS) // 2]
        return self._replace(knots=self.knots + (medians - middle)[..., None])

    def _paths(self, shocks: Iterable[Floats]) -> Floats:
        """n × series × steps, from 2 × n × series standard normal values for each step."""
        kept = np.exp(-np.abs(np.diff(self.time, axis=1, prepend=-np.inf))).T
        loading, renewed = self.loading.T, np.sqrt(1 - kept**2)
        noise, shared, scores = np.sqrt(1 - loading**2), np.zeros(1), []
        for step, (lasting, passing) in enumerate(shocks):
            shared = kept[step] * shared + renewed[step] * lasting
            scores.append(loading[step] * shared + noise[step] * passing)
        stacked = np.stack(scores, axis=-1)
        scores.clear()
        return self.at(stacked).reshape(stacked.shape)

    def at(self, scores: Floats) -> Floats:
        return _core.knot_values(*self[:4], scores)
