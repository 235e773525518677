"""A distribution that has been moved to other means."""

from typing import NamedTuple

import numpy as np

from lagwise._models.distribution import Distribution, Seed
from lagwise._models.sums import Windows
from lagwise._types import Bools, Floats


class Move(NamedTuple):
    """value → factor × value + shift. Arrays are series × steps."""

    factor: Floats
    shift: Floats
    #: Where that takes the means.
    means: Floats

    @classmethod
    def between(cls, before: Floats, means: Floats, scalable: Bools) -> Move:
        """A series that cannot be negative is `scalable`, which keeps its chance of zero."""
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            factor, shift = means / before, np.zeros(means.shape)
        shifted = ~(scalable[:, None] & (factor >= 0) & (factor < np.inf))
        factor[shifted] = 1
        return cls(factor, np.subtract(means, before, out=shift, where=shifted), means)

    def __call__(self, values: Floats) -> Floats:
        """Counts that are scaled stay whole, and possible: a bound of 0.97 would miss every 1."""
        moved = self.factor * values + self.shift
        counts = (self.shift == 0) & (moved > 0) & (values == values.round())
        return np.where(counts, np.maximum(moved.round(), 1), moved)


class Moved(NamedTuple):
    """A `Distribution`."""

    source: Distribution
    move: Move

    def quantile(self, p: float) -> Floats:
        return self.move(self.source.quantile(p))

    def mean(self) -> Floats:
        return self.move.means.copy()

    def sample(self, n: int, seed: Seed) -> Floats:
        return self.move(self.source.sample(n, seed))

    def sums(self, windows: Windows) -> Distribution:
        known = windows.known + windows._replace(running=False).add(self.move.shift)
        return self.source.sums(windows._replace(known=known, factors=self.move.factor))
