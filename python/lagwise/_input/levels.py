"""Confidence levels, which are given in percent."""

import functools
from collections.abc import Iterable
from typing import Any

from lagwise import _core
from lagwise._checks import percentage

type Levels = float | Iterable[float] | None


def checked_levels(level: Any) -> tuple[float, ...]:
    """One level, several or None, in increasing order."""
    if level is None:
        return ()
    several = isinstance(level, Iterable) and not isinstance(level, str)
    return tuple(sorted({percentage("level", each) for each in (level if several else [level])}))


@functools.lru_cache(maxsize=64)
def normal_bound(level: float) -> float:
    """The z for which ±z holds `level` percent of a standard normal distribution."""
    return -_core.normal_quantile((100 - level) / 200)


def bound_names(level: float) -> tuple[str, str]:
    return f"lower_{level:g}", f"upper_{level:g}"
