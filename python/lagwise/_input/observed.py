"""The container of checked data. One series is a panel of one."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import Batch, offsets_of
from lagwise._calendar.alignment import notes_on
from lagwise._calendar.axis import UNLABELLED
from lagwise._calendar.calendar import Calendar, unlabelled_series
from lagwise._calendar.holiday_dates import Holidays
from lagwise._checks import InputError
from lagwise._types import Floats, Ints, Labelled

#: Rows that are appended to one series are copied onto its last piece until that is this long.
_PIECE = 1024


class Observed(NamedTuple):
    """Series in time order, with one value a step, their regressors and their calendars.

    NaN is missing, and nothing is infinite. A series that could not be used is empty.
    """

    #: The data. Only a single series has several pieces, so that appending to it copies little.
    pieces: tuple[Batch, ...]
    calendar: Calendar
    name: Any = None
    regressor_names: tuple[str, ...] = ()
    #: The code of the option `gaps`, for rows to come.
    gaps: int | None = None
    #: Why a series, or its latest rows, could not be used; by position.
    failures: dict[int, str] = {}  # noqa: RUF012 (never changed in place)
    #: Each value's row in the input (-1 if absent) and the input's length; None if none moved.
    source: tuple[Ints, int] | None = None

    @classmethod
    def of(cls, values: Floats, calendar: Calendar | None = None, name: Any = None) -> Observed:
        """One series without regressors."""
        return cls((Batch.single(values),), calendar or unlabelled_series(len(values)), name)

    def holding(
        self, batch: Batch, calendar: Calendar, failures: Mapping[int, str] | None = None
    ) -> Observed:
        """Other series with the same names and gap rule."""
        return Observed((batch,), calendar, *self[2:5], dict(failures or ()))

    @property
    def batch(self) -> Batch:
        return self.pieces[0] if len(self.pieces) == 1 else Batch.joined(self.pieces)

    @property
    def values(self) -> Floats:
        return self.batch.values

    def observing(self, holidays: Any) -> Observed:
        """With the option `holidays` on the calendar."""
        if (given := Holidays.checked(holidays)) is None:
            return self
        if self.calendar.lengths.any() and not any(axis.dated for axis in self.calendar.axes):
            raise InputError("holidays needs dates, and the series has none: label its rows")
        return self._replace(calendar=self.calendar.observing(given))

    def renamed(self, regressors: tuple[str, ...]) -> Observed:
        """With names that may list further categories; itself if they list none."""
        same = all(new is old for new, old in zip(regressors, self.regressor_names, strict=True))
        return self if same else self._replace(regressor_names=regressors)

    def concatenated(self, parts: Iterable[Observed]) -> Observed:
        """A copy of the series of all `parts`, in place of these.

        The buffers grow in place, so parts that are made one at a time are never all in memory.
        """
        values, regressors, calendars, size = bytearray(), bytearray(), [], 0
        failures: dict[int, str] = {}
        for part in parts:
            values += part.batch.values.tobytes()
            regressors += part.batch.regressors.tobytes()
            calendars.append(part.calendar)
            failures |= {size + i: why for i, why in part.failures.items()}
            size += part.calendar.size
        calendar, y = Calendar.concatenated(calendars), np.frombuffer(values)
        x = np.frombuffer(regressors).reshape(len(y), part.batch.regressors.shape[1])
        batch = Batch(y, offsets_of(calendar.lengths), x)
        return self.holding(batch, calendar, failures)

    def take(self, series: Ints, lengths: Ints | None = None) -> Observed:
        """The chosen series; whole, or with `lengths` of 0 for those to leave empty."""
        failed = {k: self.failures[i] for k, i in enumerate(series.tolist()) if i in self.failures}
        batch = self.batch.take(series, stop=lengths)
        return self.holding(batch, self.calendar.take(series, lengths), failed)

    def failing(self, failures: dict[int, str]) -> Observed:
        """With these series failed and emptied. A reason given here replaces an earlier one."""
        if not failures:
            return self
        lengths = self.calendar.lengths.copy()
        lengths[list(failures)] = 0
        emptied = self.take(np.arange(len(lengths)), lengths)
        return emptied._replace(failures=dict(sorted((self.failures | failures).items())))

    def replacing(self, series: Ints, others: Observed) -> Observed:
        """With `others` at the positions `series`, which may run on past the end."""
        if not len(series):
            return self
        size = self.calendar.size
        chosen = np.arange(max(size, int(series.max()) + 1))
        chosen[series] = size + np.arange(len(series))
        return self.concatenated([self, others]).take(chosen)

    def followed_by(self, new: Observed, series: Any = 0) -> Observed:
        """With the rows of `new` after those of `series`. Where `new` failed, it only says why."""
        if new.failures:
            failures = self.failures | {int(series[i]): why for i, why in new.failures.items()}
            good, kept = np.flatnonzero(new.calendar.lengths), self._replace(failures=failures)
            return kept.followed_by(new.take(good), series[good]) if len(good) else kept
        calendar = self.calendar.followed_by(new.calendar, series)
        last, rows = self.pieces[-1], new.batch
        if calendar.size > 1:
            ends = last.offsets[series + 1].repeat(rows.lengths)
            values = np.insert(last.values, ends, rows.values)
            regressors = np.insert(last.regressors, ends, rows.regressors, axis=0)
            pieces = [Batch(values, offsets_of(calendar.lengths), regressors)]
        elif len(last.values) < _PIECE:
            pieces = [Batch.joined([last, rows])]
        else:
            pieces = [last, Batch.joined([rows])]
        return Observed((*self.pieces[:-1], *pieces), calendar, *self[2:6])

    # The rest is for one series.

    @property
    def length(self) -> int:
        return self.calendar.lengths.item()

    @property
    def labelled(self) -> bool:
        return self.calendar.axis != UNLABELLED

    @property
    def periods(self) -> tuple[float, ...] | None:
        """The calendar's seasonal periods, the usual one first; None without dates."""
        return self.calendar.periods

    @property
    def notes(self) -> tuple[str, ...]:
        return notes_on(self.calendar)

    def labels(self, start: int, stop: int) -> Any:
        """The labels of these positions. Positions past the end are the future."""
        return self.calendar.labels(start, stop)

    def wrap(self, values: Floats, start: int = 0) -> Labelled:
        """Label `values`, the first of which belongs to position `start`."""
        if not self.labelled:
            return values
        import pandas as pd

        return pd.Series(values, self.labels(start, start + len(values)), name=self.name)

    def with_values(self, values: Floats) -> Observed:
        """Other values for the same positions."""
        return Observed((Batch.single(values, self.batch.regressors),), *self[1:])

    def cut(self, start: int, stop: int) -> Observed:
        """Positions `start` to `stop` as a series of their own."""
        values, _, regressors = self.batch
        batch = Batch.single(values[start:stop], regressors[start:stop])
        return self.holding(batch, self.calendar.cut(start, stop))
