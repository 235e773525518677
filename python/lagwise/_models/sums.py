"""The distribution of sums of a forecast's steps."""

import functools
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from lagwise import _core
from lagwise._models.distribution import Distribution, Seed
from lagwise._types import Bools, Floats, Ints

#: Time and memory for one series grow with the steps, and for an exact total with their square.
MOST_SUMMED = 20_000
#: With so many paths, a 95% interval is within about a third of a point of its coverage.
_PATHS = 2000
#: A long horizon gets fewer, so that the paths of one series stay within so many values.
_MOST_CELLS = 10_000_000
#: Shocks for up to so many values are kept for the next series.
_MOST_CACHED = 1_000_000
#: The quantiles that are kept of a simulated sum.
_TAIL = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)
_LEVELS = np.array([*_TAIL, 0.5, *(1 - p for p in reversed(_TAIL))])


class Windows(NamedTuple):
    """Runs of consecutive steps to add up. Together they cover the horizon."""

    #: Series × steps: each step's window, counted from 0.
    of_step: Ints
    #: Series × windows: what is known of each before the forecast; NaN beyond a series' last.
    known: Floats
    #: Whether each sum includes the windows before it.
    running: bool = False
    #: Series × steps: what each step is multiplied by, if anything.
    factors: Floats | None = None

    def take(self, series: Ints) -> Windows:
        factors = None if self.factors is None else self.factors[series]
        return Windows(self.of_step[series], self.known[series], self.running, factors)

    def add(self, values: Floats) -> Floats:
        """From series × steps to series × windows, without `known` and `factors`."""
        count, width = self.known.shape
        cells = self.of_step + width * np.arange(count)[:, None]
        sums = np.bincount(cells.ravel(), values.ravel(), count * width).reshape(count, width)
        return sums.cumsum(axis=1) if self.running else sums.astype(np.float64)

    def total(self, values: Floats) -> Floats:
        """As `add`, with them."""
        return self.add(values if self.factors is None else values * self.factors) + self.before

    def add_paths(self, row: int, paths: Floats) -> Floats:
        """From n × steps of one series to n × windows, with `factors` but without `known`."""
        firsts = np.flatnonzero(np.diff(self.of_step[row], prepend=-1))
        scaled = paths if self.factors is None else paths * self.factors[row]
        sums = np.zeros((len(paths), self.known.shape[1]))
        sums[:, : len(firsts)] = np.add.reduceat(scaled, firsts, axis=1)
        return sums.cumsum(axis=1) if self.running else sums

    @property
    def before(self) -> Floats:
        """The known part of each sum."""
        return self.known.cumsum(axis=1) if self.running else self.known


class Quantiler(Protocol):
    def quantile(self, p: float, /) -> Floats: ...


class Sums(NamedTuple):
    """A `Distribution` with one column a window."""

    source: Distribution
    windows: Windows
    #: That of the sums without their known parts.
    unknown: Quantiler

    def quantile(self, p: float) -> Floats:
        return self.unknown.quantile(p) + self.windows.before

    def mean(self) -> Floats:
        return self.windows.total(self.source.mean())

    def sample(self, n: int, seed: Seed) -> Floats:
        paths = self.source.sample(n, seed)
        sums = [self.windows.add_paths(row, paths[:, row]) for row in range(paths.shape[1])]
        return np.stack(sums, axis=1) + self.windows.before

    def sums(self, windows: Windows) -> Distribution:
        """Sums of these, which must not be running ones."""
        own = self.windows
        known = windows._replace(running=False).add(np.nan_to_num(own.known)) + windows.known
        of_step = np.take_along_axis(windows.of_step, own.of_step, axis=1)
        return self.source.sums(Windows(of_step, known, windows.running, own.factors))


class Simulated(NamedTuple):
    """Quantiles that are linear in the normal score, between and beyond those at `_LEVELS`."""

    #: Series × windows × levels.
    knots: Floats
    #: For each series: whether every path is whole, and whether none is negative.
    whole: Bools
    nonnegative: Bools

    @classmethod
    def of(
        cls, source: Distribution, windows: Windows, draw: Callable[[int, int], Floats]
    ) -> Simulated:
        """``draw(row, n)`` gives n × steps, the same in any batch. One row is held at a time."""
        count, steps = windows.of_step.shape
        n = min(_PATHS, _MOST_CELLS // steps) // 2 * 2
        ranks = np.ceil(_LEVELS * n - 1e-9).astype(np.int64) - 1
        knots = np.empty((*windows.known.shape, len(_LEVELS)))
        whole, nonnegative = np.empty((2, count), dtype=bool)
        for row in range(count):
            sums = np.ascontiguousarray(windows.add_paths(row, draw(row, n)).T)
            sums.sort()
            knots[row], nonnegative[row] = sums[:, ranks], sums[:, 0].min() >= 0
            whole[row] = (knots[row] == knots[row].round()).all()
        # The quantiles add up if there is one step, or one of which the data say nothing.
        alone = (windows.add(np.ones((count, steps))) == 1) | np.isnan(knots[..., -1])
        if alone.any():
            bare = windows._replace(known=np.zeros_like(windows.known))
            for level, p in enumerate(_LEVELS.tolist()):
                knots[alone, level] = bare.total(source.quantile(p))[alone]
        return cls(knots, whole, nonnegative)

    def quantile(self, p: float) -> Floats:
        i = int(np.searchsorted(_LEVELS, p - 1e-12).clip(1, len(_LEVELS) - 1))
        low, high, z = (_core.normal_quantile(x) for x in (_LEVELS[i - 1], _LEVELS[i], p))
        below, above = self.knots[..., i - 1], self.knots[..., i]
        with np.errstate(invalid="ignore"):
            values = above + (z - high) / (high - low) * (above - below)
        values = np.where(np.isnan(values), below if p < _LEVELS[i] else above, values)
        values = np.where(self.whole[:, None], values.round(), values)
        return np.where(self.nonnegative[:, None], np.maximum(values, 0.0), values)


def fixed_shocks(n: int, steps: int, kinds: int) -> Floats:
    """Steps × kinds × n standard normal values, in opposite pairs, and the same at every call."""
    draw = _cached_shocks if n * steps <= _MOST_CACHED else _shocks
    return draw(n, steps, kinds)


def _shocks(n: int, steps: int, kinds: int) -> Floats:
    half = np.random.default_rng(0).standard_normal((steps, kinds, n // 2))
    half /= np.sqrt(np.mean(half**2, axis=2, keepdims=True))
    return np.concatenate([half, -half], axis=2)


_cached_shocks = functools.lru_cache(maxsize=2)(_shocks)
