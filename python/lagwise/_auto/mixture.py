"""How the forecasts of an ensemble's members make one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lagwise._arima.faults import outside_domain
from lagwise._arima.predictive import Predictive
from lagwise._auto.spikes import Spikes
from lagwise._batch.batch import Batch
from lagwise._batch.traits import least, most
from lagwise._types import Bools, Floats, Ints

#: The members' disagreement counts this many times in the variance. They have all seen the same
#: data, so they agree more than they should.
_DISAGREEMENT = 3.0
#: A log model can explode. Its median is held below this multiple of the largest value, grown by
#: the square of the horizon over the history or, up to the second limit, as the history grew.
_LOG_CEILING, _MOST_GROWTH = 4.0, 100.0
#: Its bounds and mean are held below this multiple of that.
_HEADROOM = 3.0


class Blend(NamedTuple):
    #: One a member; those of a series add up to 1.
    weights: Floats
    #: One a series: the factor on its members' standard deviations.
    inflation: Floats
    #: One a series: the position at which its members begin.
    starts: Ints
    #: Whether to stay at or above zero; None if the data are to say.
    nonnegative: bool | None
    spikes: Spikes

    def take(self, rows: Ints, series: Ints) -> Blend:
        own = self.inflation[series], self.starts[series]
        return Blend(self.weights[rows], *own, self.nonnegative, self.spikes.take(series))

    def usable_weights(self, series: Ints, lambdas: Floats, data: Batch) -> Floats:
        """The weights without those members whose transform later values have ruled out."""
        lowest = least(data.since(self.starts))
        weights = np.where(outside_domain(lowest[series], lambdas), 0.0, self.weights)
        return weights / np.bincount(series, weights)[series]


class Mixture(NamedTuple):
    """Weighted means of the members' quantiles, widened by their disagreement."""

    members: Predictive
    weights: Floats
    #: Each member's series, and each series' first member.
    series: Ints
    firsts: Ints
    inflation: Floats
    #: For each member and step.
    ceilings: Floats
    floored: Bools

    @classmethod
    def of(cls, members: Predictive, series: Ints, blend: Blend, data: Batch) -> Mixture:
        weights = blend.usable_weights(series, members.lambdas, data)
        if not weights.all():
            used = weights > 0
            members, weights, series = members.take(used), weights[used], series[used]
        floored = np.full(data.size, blend.nonnegative)
        if blend.nonnegative is None:
            floored = least(data) >= 0
        ceilings = np.full(members.centre.shape, np.inf)
        if (logs := members.lambdas == 0).any():
            ceilings[logs] = _ceilings(data, members.centre.shape[1])[series[logs]]
            # The further a member is held down, the less sure it is.
            held = np.maximum(members.centre[logs] - np.log(ceilings[logs]), 0)
            members.centre[logs] -= held
            members.spread[logs] = np.hypot(members.spread[logs], np.minimum(held, 1))
        firsts = np.searchsorted(series, np.arange(data.size))
        return cls(
            members,
            weights[:, None],
            series,
            firsts,
            blend.inflation,
            _HEADROOM * ceilings,
            floored,
        )

    def quantile(self, z: float) -> Floats:
        medians = self.members.quantile(0.0)
        point = self._average(medians)
        if z == 0:
            return self._floored(point)
        wide = self.members._replace(spread=self.members.spread * self.inflation[self.series, None])
        within = self._average(np.minimum(wide.quantile(z), self.ceilings) - medians)
        apart = np.abs(medians - point[self.series]) * np.sqrt(self.weights)
        between = np.hypot.reduceat(apart, self.firsts) * np.sqrt(_DISAGREEMENT)
        return self._floored(point + np.sign(z) * np.hypot(within, z * between))

    def mean(self) -> Floats:
        return self._floored(self._average(np.minimum(self.members.mean(), self.ceilings)))

    def _average(self, values: Floats) -> Floats:
        return np.add.reduceat(self.weights * values, self.firsts)

    def _floored(self, values: Floats) -> Floats:
        return np.where(self.floored[:, None], np.maximum(values, 0.0), values)


def _ceilings(data: Batch, steps: int) -> Floats:
    """Series × steps; they mean something only for positive series."""
    starts, seen = data.offsets[:-1], data.seen
    first, last = (data.values[starts + data.observed_from_end(back)] for back in (seen, 1))
    ahead = np.arange(1, steps + 1) / seen[:, None]
    with np.errstate(all="ignore"):
        growth = np.fmin((last / first)[:, None] ** ahead, _MOST_GROWTH)
    ceilings: Floats = _LOG_CEILING * most(data)[:, None] * np.maximum((1 + ahead) ** 2, growth)
    return ceilings
