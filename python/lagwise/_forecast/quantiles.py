"""Forecast distributions that are given by their quantiles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._models.distribution import Seed, generator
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
        return self._at(np.array([_core.normal_quantile(p)])).reshape(self.time.shape)

    def mean(self) -> Floats:
        return _core.knot_means(*self[:4]).reshape(self.time.shape)

    def sample(self, n: int, seed: Seed) -> Floats:
        random, (count, steps) = generator(seed), self.time.shape
        kept = np.exp(-np.abs(np.diff(self.time, axis=1, prepend=-np.inf)))
        scores, shared = np.empty((n, count, steps)), np.zeros((n, count))
        for step in range(steps):
            lasting, passing = random.standard_normal((2, n, count))
            shared = kept[:, step] * shared + np.sqrt(1 - kept[:, step] ** 2) * lasting
            loading = self.loading[:, step]
            scores[..., step] = loading * shared + np.sqrt(1 - loading**2) * passing
        return self._at(scores).reshape(scores.shape)

    def moved_to(self, medians: Floats) -> Quantiles:
        """The same spread about other medians, which are on the knots' scale."""
        middle = self.knots[..., len(_core.QUANTILE_LEVELS) // 2]
        return self._replace(knots=self.knots + (medians - middle)[..., None])

    def _at(self, scores: Floats) -> Floats:
        return _core.knot_values(*self[:4], scores)
