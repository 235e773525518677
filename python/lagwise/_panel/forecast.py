"""Forecasts of a panel."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from lagwise._arima.forecast import Forecast, bounds, columns, quantile
from lagwise._arima.sample import MOST_STEPS
from lagwise._auto.cohorts import Cohort
from lagwise._batch.batch import Batch, ranges
from lagwise._batch.running import Runner
from lagwise._checks import InputError, integer, plural
from lagwise._input.frames import ObservedPanel
from lagwise._input.future import joined_future
from lagwise._input.levels import Levels, checked_levels, normal_bound
from lagwise._panel.jobs import over_cohorts
from lagwise._panel.model import PanelModel
from lagwise._panel.result import PanelResult, read_only
from lagwise._types import Floats, Ints

_MOST_FORECASTS = 500_000_000


class Request(NamedTuple):
    """What to forecast, checked before any fitting."""

    #: The series, with the absent rows up to the shared origin unless those are missing values.
    panel: ObservedPanel
    steps: int
    levels: tuple[float, ...]
    #: The steps from each series' end to the shared origin.
    lead: Ints
    future: Floats
    failures: dict[int, str]

    @classmethod
    def checked(
        cls, panel: ObservedPanel, steps: int, level: Levels, future_exog: Any, origin: Any
    ) -> Request:
        size, steps = len(panel.keys), integer("steps", steps, 1, MOST_STEPS)
        if size * steps > _MOST_FORECASTS:
            raise InputError(
                f"{plural(steps, 'step')} of {size:,} series would be over {_MOST_FORECASTS:,} "
                "forecasts: ask for fewer, or pass a Dask DataFrame"
            )
        if panel.regressor_names and future_exog is None:
            raise InputError(
                f"future_exog is needed for the regressors {list(panel.regressor_names)}"
            )
        lead = np.zeros(size, dtype=np.int64) if origin is None else panel.steps_until(origin)
        integer("the steps from a series' end to origin", lead.max(initial=0), 0, MOST_STEPS)
        integer("the steps from all series' ends to origin", lead.sum(), 0, _MOST_FORECASTS)
        panel, lead, unclosed = panel.closed(lead)
        future, failures = joined_future(panel, future_exog, steps, lead)
        return cls(panel, steps, checked_levels(level), lead, future, failures | unclosed)

    def answer(self, model: PanelModel, runner: Runner) -> PanelForecast:
        if model._panel is not self.panel:
            model = model.append(self.panel, threads=runner.threads, executor=runner.executor)
        rows = _Rows(model, self, runner)
        return PanelForecast(model._panel, self.failures | model._failures, model, rows)


class _Rows:
    """The forecasts of all series. Quantiles that were not asked for are computed again, because
    keeping every ensemble member's forecast would take many times the memory."""

    def __init__(self, model: PanelModel, request: Request, runner: Runner) -> None:
        self.model, self.request = model, request
        upper = [normal_bound(level) for level in request.levels]
        wanted = [0.0, *upper, *(-z for z in upper)]
        self._known = dict(zip(wanted, self._compute(wanted, runner), strict=True))
        self._threads = runner.threads if runner.executor is None else 1

    def quantile(self, z: float) -> Floats:
        return self._known[z].copy() if z in self._known else self._again(z)

    def mean(self) -> Floats:
        return self._again(None)

    def _again(self, z: float | None) -> Floats:
        return self._compute([z], Runner(self._threads))[0]  # type: ignore[no-any-return]

    def _compute(self, wanted: Any, runner: Runner) -> Floats:
        data, (_, steps, _, lead, future, failures) = self.model._panel.batch, self.request

        def job(cohort: Cohort) -> Any:
            past = data.take(cohort.series).padded(lead[cohort.series])
            return partial(_evaluate, cohort, past, future[cohort.series], wanted)

        values, cohorts = np.full((len(wanted), data.size, steps), np.nan), self.model._cohorts
        for cohort, rows in zip(cohorts, over_cohorts(runner, cohorts, job, steps), strict=True):
            values[:, cohort.series] = rows
        values[:, list(failures)] = np.nan
        return values


def _evaluate(cohort: Cohort, data: Batch, future: Floats, wanted: list[float | None]) -> Floats:
    """The quantile at each z, or the mean for None."""
    distribution = cohort.forecast(data, future)
    return np.array(
        [distribution.mean() if z is None else distribution.quantile(z) for z in wanted]
    )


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
    _rows: _Rows

    @cached_property
    def point(self) -> Floats:
        """The medians."""
        return read_only(self._rows.quantile(0.0))

    @cached_property
    def mean(self) -> Floats:
        """The expected values, the ones to add up across series."""
        return read_only(self._rows.mean())

    def interval(self, level: float = 95) -> tuple[Floats, Floats]:
        """The lower and upper bounds that hold each value with `level` percent probability."""
        return bounds(self._rows, level)

    def quantile(self, q: float) -> Floats:
        """What each value stays below with probability `q`."""
        return quantile(self._rows, q)

    def to_frame(self) -> Any:
        """One row a series and step: id, time, ``point``, then the bounds."""
        _, steps, levels, lead, _, _ = self._rows.request
        series, table = self._solved, columns(self._rows, levels)
        if self._failures:
            table = {name: a.reshape(-1, steps)[series].ravel() for name, a in table.items()}
        positions = ranges((self._panel.batch.lengths + lead)[series], np.full(len(series), steps))
        return self._panel.table(series.repeat(steps), positions, table)

    def _single(self, position: int) -> Forecast[Any]:
        _, steps, levels, lead, future, _ = self._rows.request
        model, names = self.model._single(position), self._panel.regressor_names
        if gap := int(lead[position]):
            unseen = np.zeros((gap, len(names))) if names else None
            model = model.append(np.full(gap, np.nan), exog=unseen)
        return model.forecast(steps, level=levels, future_exog=future[position] if names else None)
