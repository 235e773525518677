"""The input error, and checks of single options."""

import math
import numbers
import sys
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

_LARGEST = sys.float_info.max


class InputError(ValueError):
    """An argument cannot be used. The message names it, its value and the remedy."""

    __module__ = "lagwise"


def shown(value: Any) -> str:
    """A value for a message: its `repr`, with 1 for ``np.int64(1)``."""
    with np.printoptions(legacy="1.25"):
        return repr(value)


def listed(names: Iterable[Any]) -> str:
    """The first few names, for a message."""
    names = list(names)
    more = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
    return ", ".join(f"{name!r:.80}" for name in names[:12]) + more


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def integer(name: str, value: Any, minimum: int = 0, maximum: int | None = None) -> int:
    """Return `value` as a whole number within the limits."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise InputError(f"{name} must be a whole number, not {shown(value)}")
    whole = int(value)
    if whole < minimum:
        raise InputError(f"{name} must be at least {minimum}, not {whole}")
    if maximum is not None and whole > maximum:
        raise InputError(f"{name} must be at most {maximum:,}, not {whole:,}")
    return whole


def real(name: str, value: Any, above: float = -math.inf, below: float = math.inf) -> float:
    """Return `value` as a finite number strictly between the limits."""
    numeric = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not numeric or not abs(value if isinstance(value, int) else float(value)) <= _LARGEST:
        raise InputError(f"{name} must be a finite number, not {shown(value):.60}")
    number = float(value)
    if number <= above:
        raise InputError(f"{name} must be above {above:g}, not {number:g}")
    if number >= below:
        raise InputError(f"{name} must be below {below:g}, not {number:g}")
    return number


def percentage(name: str, value: Any) -> float:
    """Return a confidence level, given in percent."""
    level = real(name, value, 0, 100)
    if level < 1:
        raise InputError(f"{name} is in percent: write {100 * level:g}, not {level:g}")
    return level


def choice[T](name: str, value: T, options: Collection[T]) -> T:
    """Return `value` if it is one of `options`."""
    if not isinstance(value, str | int | None) or value not in options:
        raise InputError(f"{name} must be one of {listed(options)}, not {shown(value)}")
    return value
