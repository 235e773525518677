"""How the forecasts of an ensemble's members make one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lagwise._arima.faults import outside_domain
from lagwise._arima.predictive import Predictive
from lagwise._data.batch import Batch
from lagwise._data.types import Bools, Floats, Ints

#: The members' disagreement counts this many times in the variance. They have all seen the same
#: data, so they agree more than they should.
_DISAGREEMENT = 3.0
#: A log model can explode. It is held below this multiple of the largest value, grown by the
#: square of the horizon over the history.
_LOG_CEILING = 4.0


class Blend(NamedTuple):
    #: One a member; those of a series add up to 1.
    weights: Floats
    #: One a series: the factor on its members' standard deviations.
    inflation: Floats
    #: One a series: the position at which its members begin.
    starts: Ints
    #: Whether to stay at or above zero; None if the data are to say.
    nonnegative: bool | None

    def take(self, rows: Ints, series: Ints) -> Blend:
        return Blend(
            self.weights[rows], self.inflation[series], self.starts[series], self.nonnegative
        )

    def usable_weights(self, series: Ints, lambdas: Floats, data: Batch) -> Floats:
        """The weights without those members whose transform later values have ruled out."""
        data = data.since(self.starts)
        least = np.fmin.reduceat(data.values, data.offsets[:-1])
        weights = np.where(outside_domain(least[series], lambdas), 0.0, self.weights)
        return weights / np.bincount(series, weights)[series]


class Mixture(NamedTuple):
    """Weighted means of the members' quantiles, widened by their disagreement."""

    members: Predictive
    weights: Floats
    #: Each member's series, and each series' first member.
    series: Ints
    firsts: Ints
    inflation: Floats
    ceilings: Floats
    floored: Bools

    @classmethod
    def of(cls, members: Predictive, series: Ints, blend: Blend, data: Batch) -> Mixture:
        weights = blend.usable_weights(series, members.lambdas, data)
        if not weights.all():
            used = weights > 0
            members, weights, series = members.take(used), weights[used], series[used]
        reach = 1 + np.arange(1, members.centre.shape[1] + 1) / data.seen[:, None]
        largest = np.fmax.reduceat(data.values, data.offsets[:-1])
        floored = np.full(data.size, blend.nonnegative)
        if blend.nonnegative is None:
            floored = data.tally(data.values < 0) == 0
        firsts = np.searchsorted(series, np.arange(data.size))
        ceilings = _LOG_CEILING * largest[:, None] * reach**2
        return cls(members, weights[:, None], series, firsts, blend.inflation, ceilings, floored)

    def quantile(self, z: float) -> Floats:
        medians = self._held(self.members.quantile(0.0))
        point = self._average(medians)
        if z == 0:
            return self._floored(point)
        wide = self.members._replace(spread=self.members.spread * self.inflation[self.series, None])
        within = self._average(self._held(wide.quantile(z)) - medians)
        apart = np.abs(medians - point[self.series]) * np.sqrt(self.weights)
        between = np.hypot.reduceat(apart, self.firsts) * np.sqrt(_DISAGREEMENT)
        return self._floored(point + np.sign(z) * np.hypot(within, z * between))

    def mean(self) -> Floats:
        return self._floored(self._average(self._held(self.members.mean())))

    def _held(self, values: Floats) -> Floats:
        logs = self.members.lambdas == 0
        values[logs] = np.minimum(values[logs], self.ceilings[self.series[logs]])
        return values

    def _average(self, values: Floats) -> Floats:
        return np.add.reduceat(self.weights * values, self.firsts)

    def _floored(self, values: Floats) -> Floats:
        return np.where(self.floored[:, None], np.maximum(values, 0.0), values)
