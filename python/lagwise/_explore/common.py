"""What the exploratory functions ask of a series, and how they word their results."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lagwise._data.checks import InputError, integer
from lagwise._data.series import Observed, observe
from lagwise._data.types import Floats, Gaps, SeriesLike


def observe_copy(y: SeriesLike, gaps: Gaps) -> Observed:
    """As `observe`, for a result that keeps the series: later changes to `y` must not reach it."""
    values, *rest = observe(y, gaps=gaps)
    return Observed._make((np.array(values), *rest))


def count_observed(values: Floats, minimum: int, purpose: str, name: str = "y") -> int:
    """The number of values that are not missing, which `purpose` needs to reach `minimum`."""
    count = len(values) - int(np.count_nonzero(np.isnan(values)))
    if count < minimum:
        raise InputError(
            f"{purpose} needs at least {minimum} observed values, and {name} has {count}; "
            "pass a longer series"
        )
    return count


def constant_error(values: Floats, purpose: str, name: str = "y") -> InputError:
    """The error for a statistic that divides by a variance of zero."""
    count_observed(values, 2, purpose, name)
    return InputError(
        f"{purpose} is undefined, because {name} is constant at {np.nanmax(values):g} and has no "
        "variance to divide by; pass a series that varies"
    )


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
