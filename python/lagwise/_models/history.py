"""All that a method knows of the series of a batch."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._calendar.calendar import RESTATED, Calendar
from lagwise._explore.periods import Period
from lagwise._input.observed import Observed
from lagwise._models.calendars import Calendars
from lagwise._models.periods import given_periods, periods_of
from lagwise._models.terms.term import Rows, Terms, regression, term_columns, term_names
from lagwise._types import Bools, Floats, Ints

if TYPE_CHECKING:
    from lagwise._input.panel import Panel


class History(NamedTuple):
    """Values and regressors, with each series' calendar and seasonal periods."""

    data: Batch
    calendars: Calendars
    #: Two a series, the main one first, padded with 0; NaN if they must be found in the values.
    periods: Floats
    regressor_names: tuple[str, ...] = ()

    @classmethod
    def of_sample(cls, sample: Observed, period: Period) -> History:
        calendars, periods = Calendars.of(sample.calendar), periods_of(sample, period)
        return cls(sample.batch, calendars, periods, sample.regressor_names)

    @classmethod
    def of_panel(cls, panel: Panel, period: Period) -> History:
        calendars, periods = Calendars.of(panel.calendar), given_periods(period, panel.periods)
        return cls(panel.batch, calendars, periods, panel.observed.regressor_names)

    @classmethod
    def undated(cls, data: Batch, periods: Floats) -> History:
        """For series without labels or regressors."""
        return cls(data, Calendars.of(Calendar.unlabelled(data.lengths)), periods)

    @property
    def size(self) -> int:
        """The number of series."""
        return self.data.size

    @property
    def restated(self) -> Bools:
        """Which series have had earlier values replaced."""
        return np.asarray(self.calendars.calendar.tally[RESTATED, self.calendars.series] > 0)

    def take(self, series: Ints, start: Ints | int = 0, stop: Ints | None = None) -> History:
        """The chosen series, each cut to ``[start:stop]``. A series may be chosen twice."""
        data, calendars = self.data.take(series, start, stop), self.calendars.take(series)
        return History(data, calendars.advanced(start), self.periods[series], self.regressor_names)

    def since(self, starts: Ints) -> History:
        """Each series from its own position on."""
        return self.take(np.arange(self.size), starts) if starts.any() else self

    def names(self, terms: Terms) -> list[str]:
        """Those of the columns of `design`."""
        return term_names(regression(self.regressor_names, terms))

    def design(self, terms: Terms) -> Batch:
        """The values, with the regressors and these terms as the columns of a regression."""
        rows = Rows(self.calendars, self.data.lengths, self.data.regressors)
        return self.data._replace(regressors=self._columns(terms, rows))

    def future_design(self, terms: Terms, future: Floats) -> Floats:
        """The columns of `design` after each series' end. Both are series × steps × columns."""
        count, steps, width = future.shape
        calendars = self.calendars.advanced(self.data.lengths)
        rows = Rows(calendars, np.full(count, steps), future.reshape(count * steps, width))
        columns = self._columns(terms, rows)
        return columns.reshape(count, steps, columns.shape[1])

    def _columns(self, terms: Terms, rows: Rows) -> Floats:
        return term_columns(regression(self.regressor_names, terms), rows)
