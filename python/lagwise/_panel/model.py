"""A model for each series of a panel."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._arima.faults import check_columns
from lagwise._arima.model import Model
from lagwise._auto.cohorts import Cohort, Method, waved
from lagwise._auto.ensemble import Ensemble
from lagwise._auto.seasons import given_periods
from lagwise._auto.vetting import fit_series, out_of_range, outgrown
from lagwise._batch.running import Runner
from lagwise._explore.periods import Period
from lagwise._input.frames import ObservedPanel
from lagwise._input.levels import Levels
from lagwise._panel.jobs import over_cohorts
from lagwise._panel.result import PanelResult, about, read_only, sample_of, unreadable, without
from lagwise._types import Floats, Ints

if TYPE_CHECKING:
    from lagwise._input.files import PathLike
    from lagwise._panel.forecast import PanelForecast


@dataclass(frozen=True, eq=False, repr=False)
class PanelModel(PanelResult["Model | Ensemble"]):
    """A `Model` or an `Ensemble` for each series: ``panel[key]``.

    `threads` and `executor` are as for `lagwise.panel.fit`.

    Examples
    --------
    >>> panel = lw.panel.fit({"a": [1, 3, 2, 4], "b": [9, 7, 8, 6]}, (0, 1, 0))
    >>> panel.append({"a": [5]}).forecast(1).point.tolist()
    [[5.0], [6.0]]
    """

    _cohorts: tuple[Cohort, ...]
    _method: Method
    _period: Period

    @classmethod
    def _fit(
        cls,
        panel: ObservedPanel,
        method: Method,
        period: Period,
        runner: Runner,
        kept: tuple[Cohort, ...] = (),
    ) -> PanelModel:
        """Fit every usable series that is not in one of the `kept` cohorts."""
        check_columns(panel.regressor_names)
        wanted = panel.batch.lengths > 0
        for cohort in kept:
            wanted[cohort.series] = False
        periods = given_periods(period, panel.periods)
        cohorts, failures = fit_series(runner, method, panel.batch, periods, np.flatnonzero(wanted))
        return cls(
            panel, unreadable(panel) | about(panel, failures), (*kept, *cohorts), method, period
        )

    @cached_property
    def loglik(self) -> Floats:
        """One a series, on all its rows; NaN for a failure, and for an ensemble, which has none."""
        data, loglik = self._panel.batch, np.full(len(self._panel.keys), np.nan)
        lengths, stale = data.lengths, []
        for cohort in self._cohorts:
            if cohort.blend is None:
                loglik[cohort.series] = cohort.fits.loglik
                if (cohort.fits.length != lengths[cohort.series]).any():
                    stale.append(cohort)

        def job(cohort: Cohort) -> Any:
            return partial(cohort.fits.loglik_of, waved(data.take(cohort.series), cohort.waves))

        for cohort, values in zip(stale, over_cohorts(Runner(1), stale, job, 0), strict=True):
            loglik[cohort.series] = values
        return read_only(loglik)

    def forecast(
        self,
        steps: int,
        *,
        level: Levels = (80, 95),
        future_exog: Any = None,
        origin: Any = None,
        threads: int | None = None,
        executor: Executor | None = None,
    ) -> PanelForecast:
        """Forecast each series from its own end, or all from the time `origin`.

        `future_exog` is a long table of the regressors, joined on id and time.
        """
        from lagwise._panel.forecast import Request

        request = Request.checked(self._panel, steps, level, future_exog, origin)
        return request.answer(self, Runner.checked(threads, executor))

    def append(
        self, data: Any, *, threads: int | None = None, executor: Executor | None = None
    ) -> PanelModel:
        """The same parameters, with further rows. Absent series are kept, and new ones fitted.

        So is one that had failed, one whose transform cannot take its new values, one whose
        new rows change its calendar, and one that its own `append` would estimate again.
        """
        panel, kept = self._panel.extended(data), []
        usable = without(len(panel.keys), out_of_range(panel.batch))
        usable[: len(self._panel.keys)] &= self._panel.same_calendars(panel)
        for cohort in self._cohorts:
            usable[list(outgrown(cohort, panel.batch))] = False
            if len(good := np.flatnonzero(usable[cohort.series])):
                some = cohort.take(good)
                kept.append(some.take(np.flatnonzero(~some.provisional(panel.batch))))
        runner = Runner.checked(threads, executor)
        return self._fit(
            panel, self._method, self._period, runner, tuple(c for c in kept if len(c.series))
        )

    def refit(self, *, threads: int | None = None, executor: Executor | None = None) -> PanelModel:
        """Model every series afresh, on all the rows that it now has."""
        return self._fit(self._panel, self._method, self._period, Runner.checked(threads, executor))

    def save(self, path: PathLike) -> None:
        """Write the models and their data as versioned JSON, for `lagwise.load`."""
        from lagwise._input.files import save_document
        from lagwise._panel.storage import panel_to_json

        save_document(path, "panel", panel_to_json(self))

    def to_frame(self) -> Any:
        """One row a model: its order, and its criteria and parameters as they were estimated.

        Ensembles have a row for each member, with its weight.
        """
        from lagwise._panel.tables import model_columns

        series, columns = model_columns(self._cohorts, self._method, self._panel.regressor_names)
        return self._panel.table(series, None, columns)

    @cached_property
    def _homes(self) -> Ints:
        """Each series' cohort."""
        homes = np.zeros(len(self._panel.keys), dtype=np.int64)
        for i, cohort in enumerate(self._cohorts):
            homes[cohort.series] = i
        return homes

    def _single(self, position: int) -> Model | Ensemble:
        home = self._cohorts[int(self._homes[position])]
        cohort = home.take(np.flatnonzero(home.series == position))
        cohort = cohort._replace(series=np.zeros(1, np.int64))
        sample, notes = sample_of(self._panel, position), self._panel.observed(position).notes
        if cohort.blend is None:
            return cohort.model(0, sample, notes + cohort.notes)
        return Ensemble(cohort, sample, notes, self._period)
