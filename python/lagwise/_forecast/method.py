"""The method of `forecast`, for one series, a panel or a backtest."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._arima.checks import domain_failures
from lagwise._arima.specification import Transform, checked_transform, powers
from lagwise._checks import InputError, plural, shown
from lagwise._explore.periods import Period
from lagwise._forecast.combination import Explanation, combine
from lagwise._forecast.components import ensemble_components
from lagwise._forecast.ensemble import Ensemble, Member, Overview
from lagwise._forecast.local_time import LocalSeries
from lagwise._forecast.notes import notes_on
from lagwise._forecast.one_step import one_step
from lagwise._forecast.quantiles import Quantiles
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.observed import Observed
from lagwise._models.fitting import Fit
from lagwise._models.forecast import Forecast
from lagwise._models.history import History
from lagwise._models.protocols import Group, Method, Table
from lagwise._models.sample import future_rows
from lagwise._types import Bools, Floats, Ints

#: Weights change with the horizon. Those that are shown are means over so many steps.
_SHOWN_STEPS = 12


@dataclass(frozen=True)
class Automatic:
    """Both a `Method` and what it fits, an `EnsembleFit`.

    It keeps no estimates. Members and weights follow from the data in milliseconds, so every
    forecast is as good as one after a refit.
    """

    kind: ClassVar[str] = "forecast"
    #: Whether to stay at or above zero; None if the data are to say.
    nonnegative: bool | None = None
    #: The one scale to work on; None to mix several.
    transform: Transform = None
    #: Whether to set outliers aside.
    outliers: bool = True

    @classmethod
    def checked(
        cls, nonnegative: bool | None = None, transform: Any = None, outliers: bool = True
    ) -> Self:
        if not isinstance(nonnegative, bool | np.bool_ | None):
            raise InputError(f"nonnegative must be True, False or None, not {shown(nonnegative)}")
        if not isinstance(outliers, bool | np.bool_):
            raise InputError(f"outliers must be True or False, not {shown(outliers)}")
        floored = None if nonnegative is None else bool(nonnegative)
        return cls(floored, checked_transform(transform), bool(outliers))

    @property
    def work(self) -> float:
        return 0.01

    def fit(self, history: History) -> Fit:
        failures = domain_failures(history.data, self.transform)
        series = np.delete(np.arange(history.size), list(failures))
        return [Group(series, self)] if len(series) else [], failures

    def columns(self, regressor_names: tuple[str, ...]) -> Table:
        return {"model": np.empty(0, object), "transform": np.empty(0), "weight": np.empty(0)}

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **vars(self)}

    @classmethod
    def from_json(cls, saved: Any, history: History | None = None) -> Self:
        return cls.checked(**{name: value for name, value in saved.items() if name != "kind"})

    def take(self, series: Ints) -> Self:
        return self

    def forecast(self, history: History, future: Floats) -> Quantiles:
        parts = []
        for i, power in enumerate(self._powers(history).tolist()):
            series = LocalSeries.of(history, i, future[i])
            parts.append(combine(series, power, self.nonnegative, self.outliers, False)[0])
        return Quantiles.joined(parts)

    def explain(
        self, history: History, future: Floats | None = None
    ) -> tuple[LocalSeries, Quantiles, Explanation]:
        """The forecast of a history of one series, and what it rests on.

        `future` is steps × regressors; by default a few steps at which they are unknown.
        """
        if future is None:
            future = np.full((_SHOWN_STEPS, len(history.regressor_names)), np.nan)
        series, power = LocalSeries.of(history, 0, future), float(self._powers(history)[0])
        return series, *combine(series, power, self.nonnegative, self.outliers, True)

    def one_step(self, history: History, firsts: Ints) -> Floats:
        each = (history.take(np.array([i])) for i in range(history.size))
        return np.hstack(
            [*map(partial(one_step, self.forecast), each, firsts.tolist(), strict=True)]
        )

    def components(self, sample: Observed, history: History, future: Floats) -> dict[str, Floats]:
        names, likely = history.regressor_names, history.periods[0]
        return ensemble_components(lambda x: self.explain(history, x)[1:], future, names, likely)

    def needs_refit(self, history: History) -> Bools:
        """Only the series that the transform can no longer take, which will then be refused."""
        return np.isin(np.arange(history.size), list(domain_failures(history.data, self.transform)))

    def costs(self, lengths: Ints, steps: int) -> Floats:
        seconds: Floats = 5e-4 + 3e-6 * lengths.clip(max=1500) + 5e-6 * steps
        return seconds

    def loglik(self, history: History) -> Floats:
        return np.full(history.size, np.nan)

    def table(self, history: History) -> tuple[Ints, Table]:
        each = [_weights(self.explain(history.take(np.array([i])))[2]) for i in range(history.size)]
        series = np.arange(history.size).repeat([len(weights) for weights in each])
        return series, {
            "model": np.array([name for weights in each for name in weights], object),
            "transform": self._powers(history)[series],
            "weight": np.array([weight for weights in each for weight in weights.values()]),
        }

    def single(
        self, sample: Observed, notes: tuple[str, ...], method: Method, period: Period
    ) -> Ensemble:
        return Ensemble(self, sample, notes, method, period)

    def overview(self, sample: Observed, history: History) -> Overview:
        series, _, told = self.explain(history)
        members = [
            Member(MemberModel(name, self, sample, history), weight)
            for name, weight in _weights(told).items()
        ]
        return Overview(members, plural(len(members), "model"), (*notes_on(sample, series, told),))

    def _powers(self, history: History) -> Floats:
        seasons = np.fmax(history.periods[:, 0], 1).round().astype(np.int64)
        return powers(self.transform, history.data, seasons)


def _weights(told: Explanation) -> dict[str, float]:
    """By name, heaviest first. Members that are the same for this series are added up."""
    if not told.names:
        return {"last value" if told.few_values else "exact pattern": 1.0}
    weights = dict.fromkeys(told.names, 0.0)
    for name, weight in zip(told.names, told.weights.mean(axis=0).tolist(), strict=True):
        weights[name] += weight
    return dict(sorted(weights.items(), key=lambda pair: -pair[1]))


@dataclass(frozen=True, eq=False, repr=False)
class MemberModel:
    """One member of an ensemble. Its `str` is its name."""

    name: str
    _method: Automatic
    _sample: Observed
    _history: History

    @property
    def notes(self) -> tuple[str, ...]:
        return ("A member gives the point; the intervals about it are the ensemble's.",)

    def forecast(
        self, steps: int, *, level: Levels = (80, 95), future_exog: Any = None
    ) -> Forecast[MemberModel]:
        """Its own forecast of the `steps` values after the last row."""
        future = future_rows(self._sample, steps, future_exog)
        _, distribution, told = self._method.explain(self._history, future)
        if self.name in told.names:
            distribution = distribution.moved_to(told.forecasts[:, told.names.index(self.name)])
        return Forecast(
            self, len(future), checked_levels(level), distribution, self._sample, future
        )

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Member {self.name}>"
