"""One series, checked and placed on a regular grid."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lagwise._data.checks import InputError
from lagwise._data.types import Floats, Gaps, Labelled, SeriesLike


class Observed(NamedTuple):
    """A series in time order, one value per step. NaN is missing; nothing is infinite."""

    values: Floats
    calendar: Any = None
    name: Any = None
    notes: tuple[str, ...] = ()

    @property
    def periods(self) -> tuple[float, ...] | None:
        """The calendar's seasonal periods, the usual one first; None without dates."""
        return None

    def labels(self, start: int, stop: int) -> Any:
        """The labels of these positions. Positions past the end are the future."""
        return np.arange(start, stop)

    def wrap(self, values: Floats, start: int = 0) -> Labelled:
        """Label `values`, the first of which belongs to position `start`."""
        return values


def observe(y: SeriesLike, *, gaps: Gaps = None, name: str = "y") -> Observed:
    """Check a series. The values may share memory with `y`."""
    values = np.ascontiguousarray(y, dtype=np.float64)
    if values.ndim != 1 or np.isinf(values).any():
        raise InputError(f"{name} must be one series of finite numbers")
    return Observed(values)
