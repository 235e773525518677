"""The data that a model has seen."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._batch.pieces import appended, joined
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.stored import plain, require
from lagwise._checks import InputError, integer
from lagwise._explore.common import within_range
from lagwise._input.regressors import future_regressors, past_regressors
from lagwise._input.series import Observed, continuation
from lagwise._models.calendars import Calendars
from lagwise._models.terms.term import Rows, Terms, term_columns
from lagwise._storage.arrays import array_from_json, array_to_json
from lagwise._types import Floats, SeriesLike

MOST_STEPS = 100_000
#: Values up to this size, that vary by its reciprocal or more, leave room for forecasts and bounds.
LARGEST = 1e250


class Sample(NamedTuple):
    """A series with its regressors and labels. Adding rows copies little, however long it is."""

    value_pieces: tuple[Floats, ...]
    regressor_pieces: tuple[Floats, ...]
    length: int
    calendar: Calendar | None = None
    name: Any = None
    regressor_names: tuple[str, ...] = ()

    @classmethod
    def of(cls, observed: Observed, exog: Any, names: tuple[str, ...] | None = None) -> Sample:
        """A private copy of the series, with `exog` matched to it."""
        regressors, names = past_regressors(exog, observed, names=names)
        pieces = (within_range(observed.values, LARGEST).copy(),), (regressors.copy(),)
        return cls(*pieces, len(observed.values), observed.calendar, observed.name, names)

    @property
    def values(self) -> Floats:
        values: Floats = joined(self.value_pieces)
        return values

    @property
    def observed(self) -> Observed:
        return Observed(self.values, self.calendar, self.name)

    def batch(self) -> Batch:
        """A batch of one."""
        return Batch.single(self.values, joined(self.regressor_pieces))

    def design(self, terms: Terms) -> Batch:
        """A batch of one, with the columns of a regression on `terms`."""
        return Batch.single(self.values, self.columns(terms, 0, joined(self.regressor_pieces)))

    def columns(self, terms: Terms, start: int, regressors: Floats) -> Floats:
        """The terms' columns in the rows from position `start` on, which have these regressors."""
        if not terms:
            return regressors
        calendars = Calendars.single(self.calendar, start)
        return term_columns(terms, Rows(calendars, np.array([len(regressors)]), regressors))

    def future(self, steps: int, future_exog: Any) -> Floats:
        """The regressors of the next `steps` positions."""
        steps = integer("steps", steps, 1, MOST_STEPS)
        return future_regressors(
            future_exog, self.regressor_names, self.calendar, self.length, steps
        )

    def extended(self, y_new: SeriesLike, exog: Any) -> tuple[Sample, Observed, Floats]:
        """The longer sample, and the new values and their regressors."""
        new = continuation(self.calendar, self.length, y_new)
        within_range(new.values, LARGEST, "y_new")
        regressors, names = past_regressors(exog, new, names=self.regressor_names)
        values = appended(self.value_pieces, new.values)
        rows = appended(self.regressor_pieces, regressors)
        longer = Sample(values, rows, self.length + len(new.values), new.calendar, self.name, names)
        return longer, new._replace(name=self.name), regressors

    def since(self, start: int, values: Floats) -> Sample:
        """The rows from this position on, with `values` in place of the series."""
        pieces = (values[start:],), (joined(self.regressor_pieces)[start:],)
        calendar = self.calendar
        if start and calendar is not None:
            calendar = calendar.cut(start, self.length)
        return Sample(*pieces, self.length - start, calendar, self.name, self.regressor_names)

    def start_within(self, other: Sample) -> int:
        """The position that this sample's first date has in `other`; 0 unless both have dates."""
        ours, theirs = self.calendar, other.calendar
        if ours is None or theirs is None or not (ours.axis.dated and theirs.axis.dated):
            return 0
        if ours.step != theirs.step:
            raise InputError(f"y has a step of {ours.step}, but the model's is {theirs.step}")
        start = ours.times(0, 1)
        if theirs.stamps and start[0] <= theirs.end[0]:
            times = theirs.times(0, other.length)
            if start[0] >= times[0]:
                return int(np.searchsorted(times, start[0]))
        return other.length - 1 + int(theirs.grid.steps(theirs.axis, start)[0])

    def to_json(self) -> dict[str, Any]:
        data = self.batch()
        return {
            "name": plain(self.name),
            "calendar": None if self.calendar is None else self.calendar.to_json(),
            "regressor_names": self.regressor_names,
            "values": array_to_json(data.values),
            "regressors": array_to_json(data.regressors),
        }

    @classmethod
    def from_json(cls, saved: Any) -> Sample:
        values, regressors = array_from_json(saved["values"]), array_from_json(saved["regressors"])
        n, names = len(values), tuple(map(str, saved["regressor_names"]))
        require(values.shape == (n,) and regressors.shape == (n, len(names)), "data")
        calendar = None if saved["calendar"] is None else Calendar.from_json(saved["calendar"], n)
        return cls((values,), (regressors,), n, calendar, plain(saved["name"]), names)
