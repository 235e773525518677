"""How the forecasts of an ensemble's members make one."""

from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.optimiser import leaders
from lagwise._arima.predictive import ArimaForecast, Marginals
from lagwise._batch.batch import Batch
from lagwise._batch.traits import least, most
from lagwise._models.distribution import Distribution, Seed, generator
from lagwise._models.sums import Simulated, Sums, Windows
from lagwise._types import Bools, Floats, Ints

#: The members' disagreement counts this many times in the variance. They have all seen the same
#: data, so they agree more than they should.
_DISAGREEMENT = 3.0
#: A log model can explode. With h steps ahead of n values, its median is held below
#: _LOG_CEILING · max(y) · max((1 + h/n)², min((last / first)^(h/n), _MOST_GROWTH)).
_LOG_CEILING, _MOST_GROWTH = 4.0, 100.0
#: Its bounds and mean are held below this multiple of that.
_HEADROOM = 3.0


class Mixture(NamedTuple):
    """A `Distribution`: weighted means of the members' quantiles, widened by their disagreement."""

    members: Marginals
    weights: Floats
    #: Each member's series, and each series' first member.
    series: Ints
    firsts: Ints
    inflation: Floats
    #: For each member and step.
    ceilings: Floats
    floored: Bools

    #: The forecasts before any ceiling, and the row there of each series' heaviest member.
    source: ArimaForecast
    heaviest: Ints

    @classmethod
    def of(
        cls,
        source: ArimaForecast,
        weights: Floats,
        inflation: Floats,
        nonnegative: bool | None,
        data: Batch,
    ) -> Mixture:
        members, series = source.marginals, source.series
        heaviest = leaders(series, -weights)
        used = weights > 0
        members, weights, series = members.take(used), weights[used], series[used]
        floored = np.full(data.size, nonnegative)
        if nonnegative is None:
            floored = least(data) >= 0
        ceilings = np.full(members.centre.shape, np.inf)
        if (logs := members.lambdas == 0).any():
            ceilings[logs] = _ceilings(data, members.centre.shape[1])[series[logs]]
            # The further a member is held down, the less sure it is.
            held = np.maximum(members.centre[logs] - np.log(ceilings[logs]), 0)
            members.centre[logs] -= held
            members.spread[logs] = np.hypot(members.spread[logs], np.minimum(held, 1))
        firsts = np.searchsorted(series, np.arange(data.size))
        ceilings *= _HEADROOM
        column = weights[:, None]
        return cls(members, column, series, firsts, inflation, ceilings, floored, source, heaviest)

    def quantile(self, p: float) -> Floats:
        z = _core.normal_quantile(p)
        if z == 0:
            return self._floored(self._average(self.members.at(0)))
        return self._at(np.full((len(self.firsts), 1), z))

    def mean(self) -> Floats:
        """The weighted mean of the members' means. The widening does not move it."""
        return self._floored(self._average(np.minimum(self.members.mean(), self.ceilings)))

    def sample(self, n: int, seed: Seed) -> Floats:
        """The steps depend on each other as the heaviest member's do (a Gaussian copula)."""
        random, (centre, spread, _) = generator(seed), self.source.marginals
        paths = np.stack([self.source.paths(row, n, random) for row in self.heaviest.tolist()], 1)
        scores = (paths - centre[self.heaviest]) / spread[self.heaviest]
        return np.array([self._at(z) for z in scores])

    def sums(self, windows: Windows) -> Distribution:
        knots = np.stack([self.quantile(p) for p in _core.QUANTILE_LEVELS], axis=-1)
        centre, spread, _ = self.source.marginals

        def draw(i: int, n: int) -> Floats:
            row, support = (
                self.heaviest[i],
                (self.floored[[i]], np.zeros(1, bool), np.full(1, np.nan)),
            )
            paths = self.source.paths(row, n, np.random.default_rng(0))
            scores = (paths - centre[row]) / spread[row]
            return _core.knot_values(knots[[i]], *support, scores).reshape(paths.shape)

        return Sums(self, windows, Simulated.of(self, windows, draw))

    def _at(self, z: Floats) -> Floats:
        """The quantiles with these standard normal scores, which are series × steps."""
        centre, spread, lambdas = self.members
        medians = self.members.at(0)
        point = self._average(medians)
        wide = spread * self.inflation[self.series, None]
        quantiles = _core.untransform(centre + z[self.series] * wide, lambdas)
        within = self._average(np.minimum(quantiles, self.ceilings) - medians)
        apart = np.abs(medians - point[self.series]) * np.sqrt(self.weights)
        between = np.hypot.reduceat(apart, self.firsts) * np.sqrt(_DISAGREEMENT)
        return self._floored(point + np.sign(z) * np.hypot(within, z * between))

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
