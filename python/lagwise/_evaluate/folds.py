"""Forward chaining for a batch: every fold of every series is one more row."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lagwise._arima.automatic import auto_arima
from lagwise._arima.fixed import Fixed
from lagwise._arima.model import Model
from lagwise._arima.selection import Search
from lagwise._batch.batch import Batch
from lagwise._batch.running import Runner
from lagwise._checks import InputError, integer, plural, shown
from lagwise._core import naive_scales
from lagwise._evaluate.baselines import baselines, step_sizes
from lagwise._forecast.automatic import forecast
from lagwise._forecast.ensemble import Ensemble
from lagwise._forecast.method import Automatic
from lagwise._input.levels import Levels, checked_levels
from lagwise._models.distribution import columns, probabilities
from lagwise._models.fitting import fit_series
from lagwise._models.forecasting import BatchForecast, Horizon
from lagwise._models.history import History
from lagwise._models.periods import with_detected
from lagwise._models.protocols import Group, Method
from lagwise._models.sample import MOST_STEPS
from lagwise._types import Floats, Ints

#: Arrays of series × folds × steps, by name.
type Outcome = dict[str, Floats]
#: From the training rows and the future regressors to columns of forecasts, and reasons by row.
type Predict = Callable[[Batch, Floats], tuple[Outcome, dict[int, str]]]

_MOST_FOLDS = 10_000
#: In all of a series' folds together, regressors included.
_MOST_CELLS = 100_000_000


class Folds(NamedTuple):
    """Where to cut. The last fold ends with the series."""

    steps: int
    number: int
    stride: int
    window: int | None
    refit: bool
    levels: tuple[float, ...]

    @classmethod
    def checked(
        cls,
        steps: int,
        folds: int,
        stride: int | None,
        window: int | None,
        refit: bool,
        level: Levels,
    ) -> Folds:
        steps = integer("steps", steps, 1, MOST_STEPS)
        if not isinstance(refit, bool | np.bool_):
            raise InputError(f"refit must be True or False, not {shown(refit)}")
        return cls(
            steps,
            integer("folds", folds, 1, _MOST_FOLDS),
            steps if stride is None else integer("stride", stride, 1, 10**9),
            None if window is None else integer("window", window, 1, 10**9),
            bool(refit),
            checked_levels(level),
        )

    def __str__(self) -> str:
        return f"{plural(self.number, 'fold')} of {plural(self.steps, 'step')}"

    @property
    def span(self) -> int:
        """The rows from the first origin to the end."""
        return self.steps + self.stride * (self.number - 1)

    def origins(self, lengths: Ints) -> Ints:
        """The first position that each fold forecasts: series × folds."""
        return lengths[:, None] - self.span + self.stride * np.arange(self.number)

    def starts(self, origins: Ints) -> Ints:
        """The first position that each fold trains on. Without refitting, rows are only added."""
        starts = np.maximum(origins - (self.window or origins), 0)
        firsts: Ints = starts if self.refit else starts[:, :1].repeat(self.number, axis=1)
        return firsts

    def faults(self, data: Batch) -> dict[int, str]:
        """Why a series cannot be cut this way."""
        origins = np.maximum(self.origins(data.lengths), 0)
        seen = np.concatenate([[0], np.cumsum(~np.isnan(data.values))])
        first = data.offsets[:-1, None]
        empty = (seen[first + origins] == seen[first + self.starts(origins)]).any(axis=1)
        rows = (origins - self.starts(origins) + self.steps).sum(axis=1)
        cells = rows * (1 + data.regressors.shape[1])
        return {
            i: f"needs {cells[i]:,} values for its folds; the limit is {_MOST_CELLS:,}. Use "
            "fewer folds, or a window"
            for i in np.flatnonzero(cells > _MOST_CELLS).tolist()
        } | {
            i: f"has {plural(int(data.lengths[i]), 'row')}, which leaves a fold nothing to train "
            f"on: {self}, {self.stride} apart, would test on the last {self.span:,}. Use fewer "
            "folds or steps, or a smaller stride"
            for i in np.flatnonzero(empty).tolist()
        }


def method_of(model: Any) -> Method | None:
    """The batch form of `model`; None for a callable that has none."""
    if model is None or model is forecast:
        return Automatic()
    if isinstance(model, Ensemble):
        return model._method
    if isinstance(model, Model):
        return Fixed(model._specification)
    if model is auto_arima:
        return Search()
    if not callable(model):
        raise InputError(
            f"model must be None, a Model or a function of the series, not {model!r:.80}"
        )
    return None


def holidays_for(model: Any, given: Any) -> Any:
    """The holidays that were given, or else those of `model`."""
    own = given is None and isinstance(model, Model | Ensemble)
    return model._sample.calendar.holidays if own else given


def takes_missing(method: Method | None) -> bool:
    """Whether regressors may lack values. A user's own function is left to say."""
    return method is None or isinstance(method, Automatic)


def run_folds(
    history: History, folds: Folds, method: Method | Predict, runner: Runner
) -> tuple[Outcome, dict[int, str]]:
    """Forecasts, baselines and actual values, and reasons for the series that failed.

    All that is chosen for a fold, its periods included, comes from that fold's past.
    """
    data, origins = history.data, folds.origins(history.data.lengths)
    owner = np.arange(data.size).repeat(folds.number)
    past = history.take(owner, folds.starts(origins).ravel(), origins.ravel())
    ahead = (data.offsets[:-1, None] + origins).reshape(-1, 1) + np.arange(folds.steps)
    train, future = past.data, data.regressors[ahead]
    if callable(method):
        outcome, failures = method(train, future)
    else:
        outcome, failures = _predict(method, past, future, folds, runner)
    seasons = np.maximum(with_detected(train, past.periods)[:, 0].round(), 1).astype(np.int64)
    scales = naive_scales(
        train.values, train.offsets, np.where(train.lengths > seasons, seasons, 1)
    )
    outcome |= baselines(train, seasons, folds.steps)
    outcome |= {"actual": data.values[ahead], "scale": scales.repeat(folds.steps)}
    outcome["step size"] = step_sizes(train).repeat(folds.steps)
    reasons = {
        row // folds.number: f"in fold {row % folds.number + 1} {reason}"
        for row, reason in sorted(failures.items(), reverse=True)
    }
    return {name: a.reshape(data.size, folds.number, -1) for name, a in outcome.items()}, reasons


def _predict(
    method: Method, past: History, future: Floats, folds: Folds, runner: Runner
) -> tuple[Outcome, dict[int, str]]:
    rows = np.arange(past.size)
    groups, failures = fit_series(method, past, rows[:: 1 if folds.refit else folds.number], runner)
    if not folds.refit and groups:  # later folds are the first one with rows appended
        earlier = [_for_all_folds(group, folds.number) for group in groups]
        rows = np.concatenate([group.series for group in earlier])
        groups, reasons = fit_series(method, past, rows, runner, earlier)
        failures |= reasons
    horizon = Horizon(future, np.zeros(past.size, np.int64))
    forecasts = BatchForecast(groups, past, horizon, probabilities(folds.levels), runner)
    return columns(forecasts, folds.levels) | {"mean": forecasts.mean().ravel()}, failures


def _for_all_folds(firsts: Group, number: int) -> Group:
    """The fits of first folds, repeated for the rows of their series' other folds."""
    rows = (firsts.series[:, None] + np.arange(number)).ravel()
    return Group(rows, firsts.fitted.take(np.arange(len(firsts.series)).repeat(number)))
