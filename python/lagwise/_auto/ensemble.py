"""Several ARIMA models that forecast one series together."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from lagwise._arima.forecast import Forecast
from lagwise._arima.model import Model
from lagwise._arima.remarks import EXACT, missing_values
from lagwise._arima.sample import Sample
from lagwise._auto.blending import Blending
from lagwise._auto.cohorts import Cohort
from lagwise._auto.mixture import Blend
from lagwise._auto.seasons import periods_of
from lagwise._checks import plural
from lagwise._explore.periods import Period
from lagwise._input.levels import Levels, checked_levels
from lagwise._types import Floats, Ints, SeriesLike

if TYPE_CHECKING:
    import pandas as pd

    from lagwise._input.files import PathLike


class Member(NamedTuple):
    """A model and its share of the ensemble's point forecast."""

    model: Model
    weight: float


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """A weighted average of ARIMA models over scales, differences, orders and seasons.

    Examples
    --------
    >>> ensemble = lw.forecast(lw.datasets.load("airline"), 12).model
    >>> round(sum(member.weight for member in ensemble.members), 6)
    1.0
    >>> str(ensemble.append([445, 420]).forecast(1).index[0])[:7]
    '1961-03'
    """

    _cohort: Cohort  # of one series
    _sample: Sample
    _notes: tuple[str, ...]
    _period: Period

    @cached_property
    def members(self) -> tuple[Member, ...]:
        """The models with their weights, heaviest first."""
        weights = self._weights
        rows = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist()
        return tuple(
            Member(self._cohort.model(row, self._sample, ()), float(weights[row])) for row in rows
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or given up."""
        fits, weights, values = self._cohort.fits, self._weights, self._sample.values
        notes = [*self._notes, *self._cohort.notes, *missing_values(values)]
        if fits.exact[weights.argmax()]:
            notes.append(EXACT)
        if (spikes := self._blend.spikes.positions[0]).max(initial=-1) >= 0:
            notes.append(_outliers(self._sample, spikes[spikes >= 0]))
        if start := self._blend.starts[0]:
            notes.append(f"The models leave out the first {start:,} rows, as too old to matter.")
        names = self._sample.regressor_names
        unused = np.isnan(fits.beta[:, 1 : 1 + len(names)]).all(axis=0)
        if unused.any():
            listed = ", ".join(repr(names[j]) for j in np.flatnonzero(unused))
            notes.append(f"Dropped {listed}: the data cannot tell their effect from the others'.")
        if not weights.all():
            notes.append("Members whose transform cannot take the appended values are left out.")
        return tuple(notes)

    def forecast(
        self, steps: int, *, level: Levels = (80, 95), future_exog: Any = None
    ) -> Forecast[Ensemble]:
        """Forecast the `steps` values after the last row."""
        future, levels = self._sample.future(steps, future_exog), checked_levels(level)
        mixture = self._cohort.forecast(self._sample.batch(), future[None])
        return Forecast(self, len(future), levels, mixture, self._sample)

    def append(self, y_new: SeriesLike, *, exog: Any = None) -> Ensemble:
        """The same members and weights, with further rows.

        They are chosen anew only if they came from under twelve values or a pattern without any
        error, or if the old last value or a new one looks like an outlier.
        """
        sample, new, _ = self._sample.extended(y_new, exog)
        longer = Ensemble(self._cohort, sample, self._notes + new.notes, self._period)
        return longer.refit() if self._cohort.provisional(sample.batch())[0] else longer

    def refit(self) -> Ensemble:
        """Choose and estimate the members again, on all the rows that the ensemble now has."""
        return ensemble_of(
            self._sample, Blending(self._blend.nonnegative), self._period, self._notes
        )

    def save(self, path: PathLike) -> None:
        """Write the ensemble and its data as versioned JSON, for `lagwise.load`."""
        from lagwise._auto.storage import ensemble_to_json
        from lagwise._input.files import save_document

        save_document(path, "ensemble", ensemble_to_json(self))

    def to_frame(self) -> pd.DataFrame:
        """One row a member: its ``model`` in words and its ``weight``."""
        import pandas as pd

        rows = [(str(model), weight) for model, weight in self.members]
        return pd.DataFrame(rows, columns=["model", "weight"])

    def __str__(self) -> str:
        count = int(np.count_nonzero(self._weights))
        return f"an ensemble of {plural(count, 'ARIMA model')}"

    def __repr__(self) -> str:
        lines = [f"{weight:6.1%}  {model}" for model, weight in self.members[:8]]
        more = ["   ..."] * (len(self.members) > 8)
        return "\n".join([f"A{str(self)[1:]}", *lines, *more, *self.notes])

    def __reduce__(self) -> tuple[Any, ...]:
        return Ensemble, (self._cohort, self._sample, self._notes, self._period)

    @property
    def _blend(self) -> Blend:
        return cast(Blend, self._cohort.blend)

    @cached_property
    def _weights(self) -> Floats:
        fits, data = self._cohort.fits, self._blend.spikes.removed(self._sample.batch())
        return self._blend.usable_weights(fits.series, fits.lambdas, data)


def ensemble_of(
    sample: Sample, method: Blending, period: Period, notes: tuple[str, ...]
) -> Ensemble:
    """The ensemble of a series that has been checked."""
    (cohort,) = method.fit(sample.batch(), periods_of(sample.observed, period))
    return Ensemble(cohort, sample, notes, period)


def _outliers(sample: Sample, positions: Ints) -> str:
    labels = sample.observed.labels(0, sample.length)[positions[-5:]].astype(str)
    earlier = f" and {len(positions) - 5} earlier" * (len(positions) > 5)
    return (
        f"Outliers were replaced by values in line with their neighbours: at {', '.join(labels)}"
        f"{earlier}. If they are events that will come again, give them a regressor."
    )
