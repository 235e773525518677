"""Backtests of a panel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lagwise._batch.running import Runner
from lagwise._checks import InputError
from lagwise._evaluate.backtesting import calling
from lagwise._evaluate.folds import Folds, Outcome, method_of, run_folds
from lagwise._evaluate.results import Backtest, Scored
from lagwise._explore.periods import Period
from lagwise._input.levels import bound_names
from lagwise._input.observed import Observed
from lagwise._input.panel import Panel
from lagwise._models.fitting import fitting_costs
from lagwise._models.history import History
from lagwise._panel.aggregation import ended
from lagwise._panel.coherence import coherent
from lagwise._panel.hierarchy import Hierarchy, with_common_end
from lagwise._panel.result import (
    PanelResult,
    named_failures,
    unreadable,
    without,
)


@dataclass(frozen=True, eq=False, repr=False)
class PanelBacktest(Scored, PanelResult[Backtest]):
    """Backtests of many series. `scores` are means over all of them.

    Examples
    --------
    >>> y = lw.datasets.load("airline")
    >>> lw.panel.backtest({"early": y[:100], "late": y[44:]}, 6).to_frame().shape
    (60, 11)
    """

    @classmethod
    def _run(
        cls, panel: Panel, folds: Folds, model: Any, period: Period, runner: Runner
    ) -> PanelBacktest:
        if panel.layout.hierarchy is not None:
            panel = with_common_end(panel)
        data, method, history = panel.batch, method_of(model), History.of_panel(panel, period)
        failures = named_failures(panel, folds.faults(data)) | unreadable(panel)
        series = np.flatnonzero(without(data.size, failures))
        estimates = folds.number * fitting_costs(history, method.work if method else 100)[series]

        def task(chunk: slice) -> Callable[[], tuple[Outcome, dict[int, str]]]:
            some = series[chunk]
            if method:
                return partial(run_folds, history.take(some), folds, method, Runner(1))
            samples = [panel.series(i) for i in some.tolist()]
            return partial(_one_by_one, samples, period, folds, model)

        names = ["actual", "scale", "step size", "point", "mean"]
        names += ["naive", "seasonal naive", "drift", "average"]
        names += [name for level in folds.levels for name in bound_names(level)]
        outcome = {name: np.full((data.size, folds.number, folds.steps), np.nan) for name in names}
        for chunk, (found, reasons) in runner.map(task, estimates, "Backtesting"):
            for name, values in found.items():
                outcome[name][series[chunk]] = values
            failures |= named_failures(
                panel, {int(series[chunk][i]): why for i, why in reasons.items()}
            )
        if panel.layout.hierarchy is not None:
            _reconcile_folds(panel, folds, outcome, getattr(method, "nonnegative", None))
        good = without(data.size, failures)
        return cls(panel, failures, folds, {name: values[good] for name, values in outcome.items()})

    @property
    def forecasts(self) -> Any:
        """One row a forecast: id, time, fold, step, ``actual``, ``point``, bounds, ``mean``."""
        series = self._solved
        positions = self._positions(self._panel.batch.lengths[series])
        owners = series.repeat(self._folds.number * self._folds.steps)
        return self._panel.table(owners, positions.ravel(), self._columns())

    def to_frame(self) -> Any:
        """The table of `forecasts`."""
        return self.forecasts

    def __repr__(self) -> str:
        return f"{PanelResult.__repr__(self)}\n{self._report()}"

    def _single(self, position: int) -> Backtest:
        row = np.searchsorted(self._solved, [position])
        outcome = {name: values[row] for name, values in self._outcome.items()}
        return Backtest(self._folds, outcome, self._panel.series(position))


def _reconcile_folds(panel: Panel, folds: Folds, outcome: Outcome, floored: bool | None) -> None:
    """Move each fold's forecasts so that their means add up."""
    sums, data = Hierarchy.of(panel).sums, panel.batch
    names = ["point", *(name for level in folds.levels for name in bound_names(level))]
    for fold, origins in enumerate(folds.origins(data.lengths).T):
        past = data.take(np.arange(data.size), 0, np.maximum(origins, 0))
        past = past.take(np.arange(data.size), 0, past.lengths * (past.seen > 0))
        gone = ended(panel.observed._replace(pieces=(past,)), 0 * origins)
        move = coherent(sums, past, outcome["mean"][:, fold], gone, floored)
        outcome["mean"][:, fold] = move.means
        for name in names:
            outcome[name][:, fold] = move(outcome[name][:, fold])


def _one_by_one(
    samples: list[Observed], period: Period, folds: Folds, function: Callable[..., Any]
) -> tuple[Outcome, dict[int, str]]:
    """`run_folds` for the user's own function, which takes one series at a time."""
    outcome: Outcome = {}
    failures = {}
    for i, sample in enumerate(samples):
        try:
            method = calling(function, sample, folds)
            found, _ = run_folds(History.of_sample(sample, period), folds, method, Runner(1))
        except InputError as error:
            failures[i] = f"could not be backtested: {error}"
            continue
        for name, values in found.items():
            outcome.setdefault(name, np.empty((len(samples), *values.shape[1:])))[i] = values[0]
    return outcome, failures
