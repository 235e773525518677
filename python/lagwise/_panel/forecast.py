"""Forecasts of a panel."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lagwise._arima.fitted import ArimaModels
from lagwise._arima.predictive import Parameters, checked_parameters
from lagwise._arima.regression import Transfers
from lagwise._batch.batch import ranges
from lagwise._batch.running import Runner
from lagwise._checks import InputError, integer, plural, real
from lagwise._input.categories import decoded
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.panel import Panel
from lagwise._models.distribution import (
    Distribution,
    Seed,
    bounds,
    checked_paths,
    columns,
    probabilities,
)
from lagwise._models.forecast import Forecast
from lagwise._models.forecasting import BatchForecast, Horizon
from lagwise._models.protocols import Fitted, Group
from lagwise._models.sample import MOST_STEPS
from lagwise._panel.result import PanelResult, read_only, without
from lagwise._types import Floats

if TYPE_CHECKING:
    from lagwise._panel.model import PanelModel

_MOST_FORECASTS = 500_000_000
_ENDS_EARLY = (
    "ends before origin, and a transfer function needs its input in between: add rows that have "
    "the regressors but no value"
)


class Request(NamedTuple):
    """What to forecast, checked before any fitting."""

    #: The series, with the absent rows up to the shared origin unless those are missing values.
    panel: Panel
    steps: int
    levels: tuple[float, ...]
    horizon: Horizon
    failures: dict[int, str]

    @classmethod
    def checked(
        cls,
        panel: Panel,
        steps: int,
        level: Levels,
        future_exog: Any,
        origin: Any,
        transfers: Transfers = (),
    ) -> Request:
        size, steps = len(panel.keys), integer("steps", steps, 1, MOST_STEPS)
        if size * steps > _MOST_FORECASTS:
            raise InputError(
                f"{plural(steps, 'step')} of {size:,} series would be over {_MOST_FORECASTS:,} "
                "forecasts: ask for fewer, or pass a Dask DataFrame"
            )
        lead = np.zeros(size, dtype=np.int64) if origin is None else panel.steps_until(origin)
        integer("the steps from a series' end to origin", lead.max(initial=0), 0, MOST_STEPS)
        integer("the steps from all series' ends to origin", lead.sum(), 0, _MOST_FORECASTS)
        delays = {name: x.delay for name, x in transfers if name in panel.observed.regressor_names}
        early = dict.fromkeys(np.flatnonzero(lead).tolist(), _ENDS_EARLY) if delays else {}
        panel, lead, stuck = panel.knowing(future_exog, "future_exog").up_to_origin(lead)
        future, failures = panel.future_regressors(future_exog, steps, lead, delays)
        failures |= early
        return cls(panel, steps, checked_levels(level), Horizon(future, lead), failures | stuck)


@dataclass(frozen=True, eq=False, repr=False)
class PanelForecast(PanelResult[Forecast[Any]]):
    """Forecasts of many series. Arrays are series × steps, in the order of `ids`; NaN if failed.

    Attributes
    ----------
    model : PanelModel

    Examples
    --------
    >>> forecasts = lw.panel.forecast({"a": [1, 2, 3, 4, 5], "b": [7, 7, 7]}, 2)
    >>> forecasts.point.round(6).tolist(), forecasts["b"].point.round(6).tolist()
    ([[6.0, 7.0], [7.0, 7.0]], [7.0, 7.0])
    """

    model: PanelModel
    _request: Request
    _distribution: Distribution
    _parameters: Parameters = "estimated"

    @classmethod
    def _of(
        cls,
        model: PanelModel,
        request: Request,
        runner: Runner,
        parameters: Parameters = "estimated",
    ) -> PanelForecast:
        """Forecast with the models of the request's panel."""
        failures = request.failures | model._failures
        good = without(len(model._panel.keys), failures)
        groups = [group.take(np.flatnonzero(good[group.series])) for group in model._groups]
        if checked_parameters(parameters) == "known":
            groups = [Group(series, _with_known_parameters(fitted)) for series, fitted in groups]
        wanted = probabilities(request.levels)
        forecasts = BatchForecast(groups, model._history, request.horizon, wanted, runner)
        return cls(model._panel, failures, model, request, forecasts, parameters)

    @cached_property
    def point(self) -> Floats:
        """The medians."""
        return read_only(self._distribution.quantile(0.5))

    @cached_property
    def mean(self) -> Floats:
        """The expected values, the ones to add up across series."""
        return read_only(self._distribution.mean())

    def interval(self, level: float = 95) -> tuple[Floats, Floats]:
        """The lower and upper bounds that hold each value with `level` percent probability."""
        return bounds(self._distribution.quantile, level)

    def quantile(self, q: float) -> Floats:
        """What each value stays below with probability `q`."""
        return self._distribution.quantile(real("q", q, 0, 1))

    def simulate(self, paths: int = 1, *, seed: Seed = None) -> Floats:
        """Possible futures: `paths` × series × steps. The series are drawn independently."""
        cells = len(self._panel.keys) * self._request.steps
        return self._distribution.sample(checked_paths(paths, cells), seed)

    def to_frame(self) -> Any:
        """One row a series and step: id, time, ``point``, then the bounds."""
        _, steps, levels, (_, lead), _ = self._request
        series, table = self._solved, columns(self._distribution, levels)
        if self._failures:
            table = {name: a.reshape(-1, steps)[series].ravel() for name, a in table.items()}
        positions = ranges((self._panel.batch.lengths + lead)[series], np.full(len(series), steps))
        return self._panel.table(series.repeat(steps), positions, table)

    def _single(self, position: int) -> Forecast[Any]:
        _, steps, levels, (future, lead), _ = self._request
        model, names = self.model._single(position), self._panel.observed.regressor_names
        if gap := int(lead[position]):
            unseen = decoded(names, np.full((gap, len(names)), np.nan)) if names else None
            model = model.append(np.full(gap, np.nan), exog=unseen)
        options: Any = {"parameters": "known"} if self._parameters == "known" else {}
        regressors = decoded(names, future[position]) if names else None
        return model.forecast(steps, level=levels, future_exog=regressors, **options)


def _with_known_parameters(fitted: Fitted) -> Fitted:
    if not isinstance(fitted, ArimaModels):
        raise InputError(
            'parameters="known" is for the models of fit and auto_arima, not ensembles'
        )
    return replace(fitted, parameters="known")
