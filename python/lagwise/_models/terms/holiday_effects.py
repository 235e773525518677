"""The holidays of a calendar as columns: how many days of each a row holds."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._batch.batch import ranges
from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY
from lagwise._calendar.holiday_dates import Holidays
from lagwise._checks import integer
from lagwise._models.terms.term import Rows
from lagwise._types import Floats, Ints

BEFORE, AFTER, BRIDGE = "day before a holiday", "day after a holiday", "bridge day"
WORKING_DAYS = "holidays on working days"
_POOLED = (BEFORE, AFTER, BRIDGE, WORKING_DAYS)
#: A step of this many days or more holds the same dates every year.
_MONTH = 14
#: A month that is labelled by this day or a later one ends a longer step.
_LATE = 26


@dataclass(frozen=True)
class HolidayEffects:
    """A column for each holiday that was observed. Any other gets the mean of their effects.

    Days have three more columns, which all holidays share: the open day before one, the open day
    after, and a bridge to the weekend. Months have the number of holidays on working days, and
    otherwise only the holidays that move from month to month.
    """

    kind: ClassVar[str] = "holidays"
    labels: tuple[str, ...]
    #: The days in a step, roughly; 1 for a day or less.
    span: int
    #: The open days of the week, as a `Grid` has them.
    week: int
    #: Whether a row's label is the last of its days.
    ends: bool

    @classmethod
    def checked(cls, labels: Any, span: Any, week: Any, ends: Any) -> Self:
        sizes = integer("span", span, 1), integer("week", week, 1, g.EVERY_DAY)
        return cls(tuple(map(str, labels)), *sizes, bool(ends))

    @classmethod
    def seen_in(cls, rows: Rows, values: Floats) -> Self:
        """For one series."""
        grid = rows.calendars[0].grid
        span = max(round(float(g.duration(grid)) / DAY), 1)
        term = cls((), span, grid.days if grid.scale == g.DAYS else g.EVERY_DAY, False)
        if grid.scale == g.MONTHS:
            term = replace(term, ends=grid.days >= _LATE and grid.days != g.FIRST_WEEKDAY)
        elif span > 1:
            # A week may be labelled by its first day or by its last. The holidays show which.
            both = term, replace(term, ends=True)
            term = max(both, key=lambda each: each._prominence(rows, values))
        at, days, names = term._events(rows)
        seen = ~np.isnan(values[at])
        labels = sorted(set(names[seen]), key=lambda name: (name in _POOLED, name))
        if span >= _MONTH:
            months = g.month_of(days) % 12
            labels = [x for x in labels if x in _POOLED or np.ptp(months[seen & (names == x)])]
        return replace(term, labels=tuple(labels))

    @property
    def names(self) -> list[str]:
        return list(self.labels)

    def columns(self, rows: Rows) -> Floats:
        at, _, names = self._events(rows)
        counts = np.zeros((int(rows.lengths.sum()), len(self.labels)))
        own = np.array([label not in _POOLED for label in self.labels])
        for name in sorted(set(names)):
            if name in self.labels:
                np.add.at(counts[:, self.labels.index(name)], at[names == name], 1)
            elif name not in _POOLED and self.span < _MONTH and own.any():
                np.add.at(counts, at[names == name], own / own.sum())
        return counts

    def shifted(self, steps: int) -> Self:
        return self

    def _prominence(self, rows: Rows, values: Floats) -> float:
        """How far the rows of holidays lie from their neighbours, in all."""
        bends = np.abs(np.diff(values, 2, prepend=np.nan, append=np.nan))
        return float(np.nansum(bends[self._events(rows)[0]]))

    def _events(self, rows: Rows) -> tuple[Ints, Ints, Any]:
        """For each holiday in each row: the row, the day and the name."""
        first, stop = self._bounds(rows)
        holidays = rows.calendars.calendar.holidays or Holidays()
        days, names = holidays.between(int(first.min()) - _MONTH, int(stop.max()) + _MONTH)
        for name, more in self._pooled_days(days).items():
            days, names = np.append(days, more), np.append(names, np.full(len(more), name, object))
        order = days.argsort(kind="stable")
        starts, stops = days[order].searchsorted([first, stop])
        which = order[ranges(starts, stops - starts)]
        return np.arange(len(first)).repeat(stops - starts), days[which], names[which]

    def _bounds(self, rows: Rows) -> tuple[Ints, Ints]:
        """The first day of each row, and the day after its last."""
        calendars, series = rows.calendars, rows.calendars.series.repeat(rows.lengths)
        days = calendars.calendar.local_days(rows.positions, series)
        if self.span < 2 * _MONTH:
            first = days + (1 - self.span) * self.ends
            return first, first + self.span
        months = round(self.span / 30.44)
        month = g.month_of(days) + (1 - months) * self.ends
        return g.first_day(month), g.first_day(month + months)

    def _pooled_days(self, holidays: Ints) -> dict[str, Ints]:
        weekday = g.weekday(holidays)
        if self.span > 1:
            return {WORKING_DAYS: holidays[weekday < 5]} if self.span >= _MONTH else {}
        bridges = np.setdiff1d((holidays + weekday - 2)[(weekday == 1) | (weekday == 3)], holidays)
        dates, mask = holidays.view("M8[D]"), f"{self.week:07b}"[::-1]
        before = np.busday_offset(dates, 0, "backward", mask, dates).view(np.int64)
        after = np.busday_offset(dates, 0, "forward", mask, dates).view(np.int64)
        return {BEFORE: np.unique(before), AFTER: np.unique(after), BRIDGE: bridges}
