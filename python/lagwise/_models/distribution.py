"""The distribution of forecasts, and the intervals and tables that follow from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from lagwise._checks import InputError, integer, percentage
from lagwise._input.levels import bound_names
from lagwise._types import Floats

if TYPE_CHECKING:
    from lagwise._models.sums import Windows

type Seed = int | np.random.Generator | None

#: In one simulation.
MOST_SIMULATED = 200_000_000


class Distribution(Protocol):
    """Forecasts in the data's units: one row a series, one column a step."""

    def quantile(self, p: float, /) -> Floats:
        """What each value stays below with probability p."""

    def mean(self) -> Floats:
        """The expected values."""

    def sample(self, n: int, seed: Seed, /) -> Floats:
        """n × series × steps: possible futures, with these quantiles at each step."""

    def sums(self, windows: Windows, /) -> Distribution:
        """That of sums of steps, with one column a window. It uses no seed."""


def tails(level: float) -> tuple[float, float]:
    """The probabilities of the bounds of the central interval that holds `level` percent."""
    return (100 - level) / 200, (100 + level) / 200


def bounds(quantile: Callable[[float], Floats], level: float) -> tuple[Floats, Floats]:
    lower, upper = tails(percentage("level", level))
    return quantile(lower), quantile(upper)


def probabilities(levels: tuple[float, ...]) -> list[float]:
    """Those of the quantiles that `columns` asks for."""
    return [0.5, *(p for level in levels for p in tails(level))]


def columns(distribution: Distribution, levels: tuple[float, ...]) -> dict[str, Floats]:
    """The columns of a table of forecasts: the point, then the bounds at each level."""
    names = ["point", *(name for level in levels for name in bound_names(level))]
    quantiles = (distribution.quantile(p).ravel() for p in probabilities(levels))
    return dict(zip(names, quantiles, strict=True))


def checked_paths(paths: int, cells: int) -> int:
    """The number of paths, each of which has so many values."""
    if (count := integer("paths", paths, 1)) * cells > MOST_SIMULATED:
        raise InputError(
            f"paths must be at most {MOST_SIMULATED // cells:,}, not {count:,}: one simulation "
            f"holds up to {MOST_SIMULATED:,} values"
        )
    return count


def generator(seed: Seed) -> np.random.Generator:
    if not isinstance(seed, np.random.Generator | None):
        seed = integer("seed", seed)
    return np.random.default_rng(seed)
