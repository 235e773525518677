"""The data that a model has seen."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lagwise._arima.specification import Waves, wave_names, with_waves
from lagwise._batch.batch import Batch
from lagwise._batch.pieces import appended, joined
from lagwise._calendar.calendar import Calendar
from lagwise._checks import InputError, integer
from lagwise._explore.common import within_range
from lagwise._input.regressors import future_regressors, past_regressors
from lagwise._input.series import Observed, continuation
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
    #: The position at which Fourier terms take this series to begin.
    phase: int = 0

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

    def batch(self, waves: Waves = ()) -> Batch:
        """A batch of one, with these Fourier terms after the regressors."""
        return Batch.single(self.values, self._with(waves, joined(self.regressor_pieces), 0))

    def columns(self, waves: Waves) -> list[str]:
        """The names of the batch's regressors."""
        return [*self.regressor_names, *wave_names(waves)]

    def future(self, steps: int, future_exog: Any, waves: Waves = ()) -> Floats:
        """The regressors of the next `steps` positions."""
        steps = integer("steps", steps, 1, MOST_STEPS)
        given = future_regressors(
            future_exog, self.regressor_names, self.calendar, self.length, steps
        )
        return self._with(waves, given, self.length)

    def extended(
        self, y_new: SeriesLike, exog: Any, waves: Waves = ()
    ) -> tuple[Sample, Observed, Floats]:
        """The longer sample, and the new values and their regressors."""
        new = continuation(self.calendar, self.length, y_new)
        within_range(new.values, LARGEST, "y_new")
        regressors, _ = past_regressors(exog, new, names=self.regressor_names)
        values = appended(self.value_pieces, new.values)
        rows = appended(self.regressor_pieces, regressors)
        longer = Sample(values, rows, self.length + len(new.values), new.calendar, *self[4:])
        return longer, new._replace(name=self.name), self._with(waves, regressors, self.length)

    def since(self, start: int, values: Floats) -> Sample:
        """The rows from this position on, with `values` in place of the series."""
        pieces, calendar = (
            ((values[start:],), (joined(self.regressor_pieces)[start:],)),
            self.calendar,
        )
        if start and calendar is not None:
            calendar = calendar.cut(start, self.length)
        length, phase = self.length - start, self.phase + start
        return Sample(*pieces, length, calendar, self.name, self.regressor_names, phase)

    def in_step_with(self, other: Sample) -> Sample:
        """This sample, with the phase that puts each date where `other` has it."""
        ours, theirs = self.calendar, other.calendar
        if ours is None or theirs is None or not (ours.axis.dated and theirs.axis.dated):
            return self._replace(phase=other.phase)
        if ours.step != theirs.step:
            raise InputError(f"y has a step of {ours.step}, but the model's is {theirs.step}")
        start = ours.times(0, 1)
        if theirs.stamps and start[0] <= theirs.end[0]:
            times = theirs.times(0, other.length)
            if start[0] >= times[0]:
                return self._replace(phase=other.phase + int(np.searchsorted(times, start[0])))
        steps = int(theirs.grid.steps(theirs.axis, start)[0])
        return self._replace(phase=other.phase + other.length - 1 + steps)

    def _with(self, waves: Waves, regressors: Floats, start: int) -> Floats:
        if not waves:
            return regressors
        return with_waves(regressors, waves, self.phase + start + np.arange(len(regressors)))
