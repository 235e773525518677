"""What the exploratory functions ask of a series, and how they word their results."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lagwise import _core
from lagwise._checks import InputError, integer, plural
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._types import Floats, Freq, Gaps, SeriesLike

#: The sizes that leave room for sums of values, and for sums of their squares.
SUMMABLE, SQUARABLE = 1e290, 1e120


def observe_copy(y: SeriesLike, gaps: Gaps, freq: Freq) -> Observed:
    """As `observe`, for a result that keeps the series: later changes to `y` must not reach it."""
    observed = observe(y, gaps=gaps, freq=freq)
    return observed.with_values(np.array(within_range(observed.values, SUMMABLE)))


def within_range(values: Floats, limit: float, name: str = "y") -> Floats:
    """Return `values` if they are no larger than `limit`, and vary by its reciprocal or more."""
    _, mean, spread = _core.summarise(values)
    if abs(mean) + 2 * spread > limit and (largest := np.nanmax(np.abs(values))) > limit:
        raise InputError(
            f"{name} reaches a size of {largest:.3g}, and the limit here is {limit:g}; "
            "divide it by a power of ten"
        )
    if 0 < spread < 1 / limit:
        raise InputError(
            f"{name} varies by only {spread:.3g}, and the limit here is {1 / limit:g}; "
            "multiply it by a power of ten"
        )
    return values


def count_observed(values: Floats, minimum: int, purpose: str, name: str = "y") -> int:
    """The number of values that are not missing, which `purpose` needs to reach `minimum`."""
    count = _core.summarise(values)[0]
    if count < minimum:
        raise InputError(
            f"{purpose} needs at least {plural(minimum, 'observed value')}, and {name} has "
            f"{count:,}; pass a longer series"
        )
    return count


def require_variation(values: Floats, minimum: int, purpose: str, name: str = "y") -> int:
    """As `count_observed`, for a statistic that divides by the variance."""
    count, mean, spread = _core.summarise(values)
    if count < minimum:
        count_observed(values, minimum, purpose, name)
    if not spread:
        raise InputError(
            f"{purpose} is undefined, because {name} is constant at {mean:g} and has no "
            "variance to divide by; pass a series that varies"
        )
    return count


def checked_lags(lags: Any, length: int, minimum: int = 0) -> int:
    """Return `lags` if a series of this length has pairs so far apart."""
    last = integer("lags", lags, minimum)
    if last >= length:
        raise InputError(
            f"lags must be below the length of the series, {length:,}, not {last:,}; "
            "ask for fewer lags"
        )
    return last


def in_words(numbers: Iterable[float], most: int = 8) -> str:
    """``1, 2 and 12``"""
    words = [f"{number:.6g}" for number in numbers]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
