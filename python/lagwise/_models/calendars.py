"""The calendars of the series of a batch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lagwise._batch.batch import ranges
from lagwise._calendar.calendar import Calendar
from lagwise._types import Ints

_ZERO = np.zeros(1, np.int64)


@dataclass(frozen=True, eq=False)
class Calendars:
    """Row ``i`` of a batch is series ``series[i]`` of `calendar`, from position ``starts[i]`` on.

    So a row may be any stretch of its series, as a backtest's fold is, and nothing is copied.
    """

    calendar: Calendar
    series: Ints
    starts: Ints

    @classmethod
    def of(cls, calendar: Calendar) -> Calendars:
        return cls(calendar, np.arange(calendar.size), np.zeros(calendar.size, np.int64))

    @classmethod
    def single(cls, calendar: Calendar) -> Calendars:
        """`of`, quickly, for a calendar of one series."""
        return cls(calendar, _ZERO, _ZERO)

    def __getitem__(self, i: int) -> Calendar:
        """The whole calendar of one row's series, with its `step`, `periods` and `labels`."""
        return self.calendar.take(self.series[[i]])

    def take(self, rows: Ints) -> Calendars:
        return Calendars(self.calendar, self.series[rows], self.starts[rows])

    def advanced(self, steps: Ints | int) -> Calendars:
        """With each series beginning so many positions later."""
        return Calendars(self.calendar, self.series, self.starts + steps)

    def local_times(self, lengths: Ints) -> Ints:
        """Microseconds since 1970 on the wall clock, at the first `lengths` positions of each row.

        They are joined as a batch's values are. A series without dates gives its own count.
        """
        return self.calendar.local_times(ranges(self.starts, lengths), self.series.repeat(lengths))

    def __reduce__(self) -> tuple[Any, ...]:
        """A chunk that goes to another process takes only its own calendars along."""
        used, series = np.unique(self.series, return_inverse=True)
        return Calendars, (self.calendar.take(used), series, self.starts)
