"""A model for each series of a panel."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lagwise._arima.checks import check_columns
from lagwise._arima.fixed import Fixed
from lagwise._arima.model import Model
from lagwise._arima.predictive import Parameters
from lagwise._batch.running import Runner
from lagwise._explore.periods import Period
from lagwise._forecast.ensemble import Ensemble
from lagwise._input.files import PathLike
from lagwise._input.levels import Levels
from lagwise._input.overlap import positions_at
from lagwise._input.panel import Panel
from lagwise._models.fitting import fit_series
from lagwise._models.history import History
from lagwise._models.periods import period_to_json
from lagwise._models.protocols import Group, Method
from lagwise._panel.forecast import PanelForecast
from lagwise._panel.hierarchy import with_aggregates, without_aggregates
from lagwise._panel.request import Request
from lagwise._panel.result import PanelResult, named_failures, read_only, unreadable
from lagwise._panel.surprises import surprises
from lagwise._storage.arrays import array_to_json
from lagwise._storage.document import save_document
from lagwise._storage.series import panel_to_json
from lagwise._types import Floats, Ints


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

    _groups: tuple[Group, ...]
    _method: Method
    _period: Period

    @classmethod
    def _fit(
        cls,
        panel: Panel,
        method: Method,
        period: Period,
        runner: Runner,
        earlier: Sequence[Group] = (),
    ) -> PanelModel:
        """Fit every usable series, but keep what fits of `earlier` groups are still good."""
        check_columns(panel.observed.regressor_names)
        history, usable = History.of_panel(panel, period), np.flatnonzero(panel.batch.lengths)
        groups, reasons = fit_series(method, history, usable, runner, earlier)
        failures = unreadable(panel) | named_failures(panel, reasons)
        return cls(panel, failures, tuple(groups), method, period)

    @cached_property
    def loglik(self) -> Floats:
        """One a series, on all its rows; NaN for a failure, and for an ensemble, which has none."""
        history, loglik = self._history, np.full(len(self._panel.keys), np.nan)
        for series, fitted in self._groups:
            loglik[series] = fitted.loglik(history.take(series))
        return read_only(loglik)

    def forecast(
        self,
        steps: int,
        *,
        level: Levels = (80, 95),
        future_exog: Any = None,
        origin: Any = None,
        parameters: Parameters = "estimated",
        threads: int | None = None,
        executor: Executor | None = None,
    ) -> PanelForecast:
        """Forecast each series from its own end, or all from the time `origin`.

        `future_exog` is a long table of the regressors, joined on id and time. `parameters` is as
        for `Model.forecast`.
        """
        method = self._method
        transfers = method.specification.structure.transfers if isinstance(method, Fixed) else ()
        request = Request.checked(self._panel, steps, level, future_exog, origin, transfers)
        runner = Runner.checked(threads, executor)
        model = self if request.panel is self._panel else self._updated(request.panel, runner)
        return PanelForecast._of(model, request, runner, parameters)

    def append(
        self, data: Any, *, threads: int | None = None, executor: Executor | None = None
    ) -> PanelModel:
        """The same parameters, with further rows. Absent series are kept, and new ones fitted.

        Rows that a series has already are ignored if they are equal, and else restate it.
        A series is fitted again if it had failed, if its transform cannot take its new values, if
        those change its calendar, or if its own `append` would estimate it again.
        """
        return self._updated(self._extended(data), Runner.checked(threads, executor))

    def score(
        self, data: Any = None, *, threads: int | None = None, executor: Executor | None = None
    ) -> Any:
        """The new rows of known series, most surprising first; without `data`, their last rows.

        The table has id, time, ``actual``, the ``point`` that was forecast for it, and ``score``:
        the one-step error in standard deviations.
        """
        runner, panel, groups = Runner.checked(threads, executor), self._panel, self._groups
        if data is None:
            return surprises(panel, self._history, groups, panel.batch.lengths - 1, runner)
        longer = self._extended(data)
        known = np.flatnonzero(panel.batch.lengths)
        series, firsts = self._places_in(longer)[known], longer.batch.lengths
        firsts[series] = positions_at(longer.calendar, series, panel.calendar.ends[known]) + 1
        history = History.of_panel(longer, self._period)
        return surprises(longer, history, self._groups_in(longer), firsts, runner)

    def refit(self, *, threads: int | None = None, executor: Executor | None = None) -> PanelModel:
        """Model every series afresh, on all the rows that it now has."""
        return self._fit(self._panel, self._method, self._period, Runner.checked(threads, executor))

    def save(self, path: PathLike) -> None:
        """Write the models and their data as versioned JSON, for `lagwise.load`."""
        content = {
            "method": self._method.to_json(),
            "period": period_to_json(self._period),
            "failures": [{"series": i, "reason": reason} for i, reason in self._failures.items()],
            "panel": panel_to_json(self._panel),
            "groups": [
                {"series": array_to_json(series), "fitted": fitted.to_json()}
                for series, fitted in self._groups
            ],
        }
        save_document(path, "panel", content)

    def to_frame(self) -> Any:
        """One row a model: its order, and its criteria and parameters as they were estimated.

        Ensembles have a row for each member, with its weight.
        """
        history, blank = self._history, self._method.columns(self._panel.observed.regressor_names)
        tables = [(series, *fitted.table(history.take(series))) for series, fitted in self._groups]
        # Categories and holidays have the columns that the data give them.
        own = {x for *_, t in tables for x in t if x not in blank and not np.isnan(t[x]).all()}
        blank |= dict.fromkeys(sorted(own), np.empty(0))
        owners, parts = [np.empty(0, np.int64)], {name: [column] for name, column in blank.items()}
        for series, rows, table in tables:
            owners.append(series[rows])
            for name, pieces in parts.items():
                pieces.append(table[name] if name in table else np.full(len(rows), np.nan))
        owner = np.concatenate(owners)
        order = np.argsort(owner, kind="stable")
        columns = {name: np.concatenate(pieces)[order] for name, pieces in parts.items()}
        return self._panel.table(owner[order], None, columns)

    @property
    def _history(self) -> History:
        return History.of_panel(self._panel, self._period)

    @cached_property
    def _places(self) -> Ints:
        """Each series' group, and its place there."""
        places = np.zeros((len(self._panel.keys), 2), dtype=np.int64)
        for k, (series, _) in enumerate(self._groups):
            places[series, 0], places[series, 1] = k, np.arange(len(series))
        return places

    def _updated(self, longer: Panel, runner: Runner) -> PanelModel:
        """The models of a panel that continues this one."""
        return self._fit(longer, self._method, self._period, runner, self._groups_in(longer))

    def _extended(self, data: Any) -> Panel:
        return with_aggregates(without_aggregates(self._panel).extended(data))

    def _places_in(self, longer: Panel) -> Ints:
        """New series follow the old ones, but the new aggregates of a hierarchy do not."""
        keys = self._panel.keys
        return np.arange(len(keys)) if longer.layout.hierarchy is None else longer.find(keys)

    def _groups_in(self, longer: Panel) -> list[Group]:
        """The fits of the series that keep their calendars."""
        places = self._places_in(longer)
        same = self._panel.calendar.same_steps(longer.calendar.take(places))
        kept = (group.take(np.flatnonzero(same[group.series])) for group in self._groups)
        return [Group(places[series], fitted) for series, fitted in kept]

    def _single(self, position: int) -> Model | Ensemble:
        k, place = self._places[position].tolist()
        fitted = self._groups[k].fitted.take(np.array([place]))
        sample = self._panel.series(position)
        model: Model | Ensemble = fitted.single(sample, sample.notes, self._method, self._period)
        return model
