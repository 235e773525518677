"""Forecasts of a panel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import methodcaller
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._arima.fitted import ArimaModels
from lagwise._arima.predictive import Parameters, checked_parameters
from lagwise._batch.batch import ranges
from lagwise._batch.running import Runner
from lagwise._checks import InputError, real
from lagwise._input.categories import decoded
from lagwise._models.components import BASELINE
from lagwise._models.distribution import (
    Distribution,
    Seed,
    bounds,
    checked_paths,
    columns,
    probabilities,
)
from lagwise._models.forecast import Forecast
from lagwise._models.forecasting import BatchForecast
from lagwise._models.moved import Move, Moved
from lagwise._models.protocols import Fitted, Group
from lagwise._models.totals import Periods, is_count
from lagwise._panel.coherence import coherent
from lagwise._panel.request import Request
from lagwise._panel.result import PanelResult, read_only, without
from lagwise._types import Bools, Floats, Ints

if TYPE_CHECKING:
    from lagwise._panel.model import PanelModel

_ENDED = "The series stopped long before the others, so it counts as closed, with a forecast of 0."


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
        forecasts: Distribution = BatchForecast(
            groups, model._history, request.horizon, wanted, runner
        )
        if request.sums is not None:
            data, floored = model._panel.batch, getattr(model._method, "nonnegative", None)
            move = coherent(request.sums, data, forecasts.mean(), request.ended, floored)
            forecasts = Moved(forecasts, move)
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

    def total(self, by: Any = None) -> PanelTotal:
        """`Forecast.total` for each series."""
        if is_count(by):
            return self._summed(self._periods().in_blocks(by), methodcaller("total", by), by)
        lead, steps = self._request.horizon.lead, self._request.steps
        periods = Periods.of_calendar(self._panel.observed, lead, steps, by)
        return self._summed(periods, methodcaller("total", by), by)

    def cumulative(self) -> PanelTotal:
        """`Forecast.cumulative` for each series."""
        return self._summed(self._periods().cumulative(), methodcaller("cumulative"), None)

    def components(self) -> Any:
        """`Forecast.components` as a long table. A season that a series lacks is 0."""
        series, times, _ = self._rows()
        each = [self._single(position)._components for position in self._solved.tolist()]
        blanks = [np.zeros(len(parts[BASELINE])) for parts in each]
        table = {
            name: np.concatenate(
                [x.get(name, blank) for x, blank in zip(each, blanks, strict=True)]
            )
            for name in dict.fromkeys(chain(*sorted(each, key=len, reverse=True)))
        }
        return self._panel.table_at(series, times, table)

    def to_frame(self) -> Any:
        """One row a series and step: id, time, ``point``, the bounds, then ``mean``."""
        series, times, shown = self._rows()
        table = {name: column[shown] for name, column in self._columns().items()}
        return self._panel.table_at(series, times, table)

    def _columns(self) -> dict[str, Any]:
        return columns(self._distribution, self._request.levels) | {"mean": self.mean.flatten()}

    def _rows(self) -> tuple[Ints, Ints, Any]:
        """The series and time of each row of a table, and which cells of an array those are."""
        series, steps = self._solved.repeat(self._request.steps), self._request.steps
        firsts = (self._panel.batch.lengths + self._request.horizon.lead)[self._solved]
        times = self._panel.calendar.times(ranges(firsts, np.full(len(firsts), steps)), series)
        solved = without(len(self._panel.keys), self._failures)
        return series, times, solved.repeat(steps) if self._failures else slice(None)

    def _periods(self) -> Periods:
        return Periods.of_steps(
            self._panel.observed, self._request.horizon.lead, self._request.steps
        )

    def _summed(self, periods: Periods, call: Callable[[Any], Any], by: Any) -> PanelTotal:
        shared = self._panel, self._failures, self.model, self._request
        sums = self._distribution.sums(periods.windows)
        return PanelTotal(*shared, sums, _source=self, _own=periods, _call=call, _by=by)

    def _single(self, position: int) -> Forecast[Any]:
        _, steps, levels, (future, lead), *_ = self._request
        model, names = self.model._single(position), self._panel.observed.regressor_names
        if gap := int(lead[position]):
            unseen = decoded(names, np.full((gap, len(names)), np.nan)) if names else None
            model = model.append(np.full(gap, np.nan), exog=unseen)
        options: Any = {"parameters": "known"} if self._parameters == "known" else {}
        regressors = decoded(names, future[position]) if names else None
        forecast = model.forecast(steps, level=levels, future_exog=regressors, **options)
        if not isinstance(self._distribution, Moved):
            return forecast
        move = Move(*(field[[position]] for field in self._distribution.move))
        moved = Moved(forecast._distribution, move)
        closed = (_ENDED,) * bool(self._request.ended[position])
        return replace(forecast, _distribution=moved, _notes=forecast._notes + closed)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PanelTotal(PanelForecast):
    """Sums of the forecasts of many series. Arrays are series × sums, padded with NaN.

    Examples
    --------
    >>> walks = lw.panel.fit({"a": [1, 3, 2, 4], "b": [9, 7, 8, 6]}, (0, 1, 0))
    >>> walks.forecast(2).cumulative().point.tolist()
    [[4.0, 8.0], [6.0, 12.0]]
    """

    #: What is added up; into what; and the call that does so for one series.
    _source: PanelForecast
    _own: Periods
    _call: Callable[[Any], Any]
    _by: Any

    @property
    def complete(self) -> Bools:
        """As `Total.complete`."""
        return self._own.complete.copy()

    @property
    def observed(self) -> Floats:
        """As `Total.observed`."""
        return self._own.observed.copy()

    def total(self, by: Any = None) -> PanelTotal:
        """As `Total.total`."""
        return super().total(by) if is_count(by) else self._source.total(by)

    def _columns(self) -> dict[str, Any]:
        return super()._columns() | self._own.columns(marked=self._by is not None)

    def _rows(self) -> tuple[Ints, Ints, Any]:
        solved = without(len(self._panel.keys), self._failures)
        shown = solved[:, None] & ~np.isnan(self._own.observed)
        return np.nonzero(shown)[0], self._own.times[shown], shown.ravel()

    def _periods(self) -> Periods:
        return self._own

    def _notes(self, position: int) -> tuple[str, ...]:
        axis = self._panel.calendar.axes[self._panel.calendar.axis_of[position]]
        return (*self._source._notes(position), *self._own.notes(axis, position))

    def _single(self, position: int) -> Forecast[Any]:
        return self._call(self._source._single(position))  # type: ignore[no-any-return]


def _with_known_parameters(fitted: Fitted) -> Fitted:
    if not isinstance(fitted, ArimaModels):
        raise InputError(
            'parameters="known" is for the models of fit and auto_arima, not ensembles'
        )
    return replace(fitted, parameters="known")
