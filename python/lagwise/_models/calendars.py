"""The calendars of the series of a batch."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lagwise._calendar.calendar import Calendar
from lagwise._types import Ints


@dataclass(frozen=True, eq=False)
class Calendars:
    """Series ``i`` has the calendar ``self[i]``, and begins at its position ``starts[i]``.

    A series may be any stretch of its calendar, as a backtest's fold is. Calendars are built on
    request, so a method that ignores dates pays nothing for them.
    """

    starts: Ints
    #: Each series' position in the caller's input, and the calendar at such a position.
    _sources: Ints
    _lookup: Callable[[int], Calendar | None]

    @classmethod
    def of(cls, count: int, lookup: Callable[[int], Calendar | None]) -> Calendars:
        return cls(np.zeros(count, np.int64), np.arange(count), lookup)

    @classmethod
    def single(cls, calendar: Calendar | None, start: int = 0) -> Calendars:
        return cls(np.array([start]), np.zeros(1, np.int64), [calendar].__getitem__)

    def __getitem__(self, i: int) -> Calendar | None:
        """None for a series without labels."""
        return self._lookup(int(self._sources[i]))

    def take(self, series: Ints) -> Calendars:
        return Calendars(self.starts[series], self._sources[series], self._lookup)

    def advanced(self, steps: Ints | int) -> Calendars:
        """With each series beginning so many positions later."""
        return Calendars(self.starts + steps, self._sources, self._lookup)

    def __reduce__(self) -> tuple[Any, ...]:
        """A chunk that goes to another process takes only its own calendars along."""
        own = {i: self._lookup(i) for i in np.unique(self._sources).tolist()}
        return Calendars, (self.starts, self._sources, own.__getitem__)
