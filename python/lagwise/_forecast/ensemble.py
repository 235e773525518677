"""Several models that forecast one series together."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from lagwise._arima.summary import Summary
from lagwise._checks import InputError, integer
from lagwise._explore.periods import Period
from lagwise._forecast.summary import EnsembleSummary
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.observed import Observed
from lagwise._input.regressors import future_notes
from lagwise._models.distribution import Seed, checked_paths
from lagwise._models.forecast import Forecast
from lagwise._models.history import History
from lagwise._models.periods import period_to_json
from lagwise._models.protocols import Fitted, Method
from lagwise._models.sample import MOST_STEPS, future_rows, new_rows
from lagwise._storage.series import observed_to_json
from lagwise._types import Floats, Labelled, SeriesLike

if TYPE_CHECKING:
    import pandas as pd

    from lagwise._input.files import PathLike


class Member(NamedTuple):
    """A model and its share of the ensemble's point forecast."""

    #: Its `str` is its name, and it has `forecast`.
    model: Any
    weight: float


class Overview(NamedTuple):
    """What an ensemble shows of its fit."""

    #: In any order.
    members: list[Member]
    #: What follows "an ensemble of".
    description: str
    notes: tuple[str, ...]


class EnsembleFit(Fitted, Protocol):
    """A `Fitted` that an `Ensemble` can show. These are asked of a fit of one series."""

    def overview(self, sample: Observed, history: History, /) -> Overview: ...

    def components(
        self, sample: Observed, history: History, future: Floats, /
    ) -> dict[str, Floats]:
        """Those of its forecast but the baseline. `future` is steps × regressors."""


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """Small models of one series, whose forecasts are combined with weights that suit each step.

    Examples
    --------
    >>> ensemble = lw.forecast(lw.datasets.load("airline"), 12).model
    >>> round(sum(member.weight for member in ensemble.members), 6)
    1.0
    >>> str(ensemble.append([445, 420]).forecast(1).index[0])[:7]
    '1961-03'
    """

    _fitted: EnsembleFit
    _sample: Observed
    _notes: tuple[str, ...]
    #: What `refit` uses.
    _method: Method
    _period: Period

    @classmethod
    def _estimated(
        cls, sample: Observed, notes: tuple[str, ...], method: Method, period: Period
    ) -> Ensemble:
        """The ensemble of a series that has been checked."""
        groups, failures = method.fit(History.of_sample(sample, period))
        if failures:
            raise InputError(f"y {failures[0]}")
        ensemble: Ensemble = groups[0].fitted.single(sample, notes, method, period)
        return ensemble

    @cached_property
    def members(self) -> tuple[Member, ...]:
        """The models with their mean weights over the next twelve steps, heaviest first."""
        return tuple(sorted(self._overview.members, key=lambda member: -member.weight))

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or given up."""
        return (*self._notes, *self._overview.notes)

    @property
    def fitted(self) -> Labelled:
        """One-step forecasts, each made from the rows before it alone; NaN for the first."""
        return self._sample.wrap(self._one_step.copy())

    @property
    def residuals(self) -> Labelled:
        """The values less `fitted`, in the data's units."""
        return self._sample.wrap(self._sample.values - self._one_step)

    def summary(self) -> Summary:
        """The members and the one-step errors as a table, for `print` or a notebook."""
        return EnsembleSummary(self)

    def forecast(
        self, steps: int, *, level: Levels = (80, 95), future_exog: Any = None
    ) -> Forecast[Ensemble]:
        """Forecast the `steps` values after the last row."""
        future, levels = future_rows(self._sample, steps, future_exog), checked_levels(level)
        distribution = self._fitted.forecast(self._history, future[None])
        notes = future_notes(self._sample, future, future_exog)
        return Forecast(self, len(future), levels, distribution, self._sample, future, notes)

    def simulate(
        self, steps: int, *, paths: int = 1, seed: Seed = None, future_exog: Any = None
    ) -> Floats:
        """Futures with the distribution of `forecast`: `paths` rows and `steps` columns."""
        checked_paths(paths, integer("steps", steps, 1, MOST_STEPS))  # before the work
        return self.forecast(steps, future_exog=future_exog).simulate(paths, seed=seed)

    def score(self, y_new: SeriesLike, *, exog: Any = None) -> Labelled:
        """How surprising each new value is: its one-step error, in standard deviations.

        That is the normal score of its place in the distribution that was forecast for it.
        """
        past, new = new_rows(self._sample, y_new, exog)
        history = History.of_sample(past.followed_by(new), self._period)
        return new.wrap(self._fitted.one_step(history, np.array([past.length]))[1])

    def append(self, y_new: SeriesLike, *, exog: Any = None) -> Ensemble:
        """With further rows. The members and their weights follow them, as after `refit`."""
        past, new = new_rows(self._sample, y_new, exog)
        longer = replace(self, _sample=past.followed_by(new), _notes=self._notes + new.notes)
        moved = past is not self._sample  # to another calendar, as a short series may
        return longer.refit() if moved or self._fitted.needs_refit(longer._history)[0] else longer

    def refit(self) -> Ensemble:
        """Choose and estimate the members again, on all the rows that the ensemble now has."""
        return self._estimated(self._sample, self._notes, self._method, self._period)

    def save(self, path: PathLike) -> None:
        """Write the ensemble and its data as versioned JSON, for `lagwise.load`."""
        from lagwise._storage.document import save_document

        content = {
            "description": str(self),
            "method": self._method.to_json(),
            "period": period_to_json(self._period),
            "notes": self._notes,
            "fitted": self._fitted.to_json(),
            "sample": observed_to_json(self._sample),
        }
        save_document(path, "ensemble", content)

    def to_frame(self) -> pd.DataFrame:
        """One row a member: its ``model`` in words and its ``weight``."""
        import pandas as pd

        rows = [(str(model), weight) for model, weight in self.members]
        return pd.DataFrame(rows, columns=["model", "weight"])

    def __str__(self) -> str:
        return f"an ensemble of {self._overview.description}"

    def __repr__(self) -> str:
        lines = [f"{weight:6.1%}  {model}" for model, weight in self.members[:8]]
        more = ["   ..."] * (len(self.members) > 8)
        return "\n".join([f"A{str(self)[1:]}", *lines, *more, *self.notes])

    def __reduce__(self) -> tuple[Any, ...]:
        return Ensemble, tuple(getattr(self, field.name) for field in fields(self))

    def _components(self, future: Floats) -> dict[str, Floats]:
        return self._fitted.components(self._sample, self._history, future)

    @cached_property
    def _overview(self) -> Overview:
        return self._fitted.overview(self._sample, self._history)

    @cached_property
    def _one_step(self) -> Floats:
        return self._fitted.one_step(self._history, np.zeros(1, np.int64))[0]  # type: ignore[no-any-return]

    @cached_property
    def _history(self) -> History:
        return History.of_sample(self._sample, self._period)
