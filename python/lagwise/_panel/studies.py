"""Backtests, anomalies and correlograms of a panel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lagwise._arima.sample import Sample
from lagwise._auto import anomalies
from lagwise._auto.seasons import given_periods
from lagwise._auto.vetting import costs, out_of_range
from lagwise._batch.batch import ranges
from lagwise._batch.running import Runner
from lagwise._checks import InputError, integer, plural
from lagwise._evaluate.backtesting import calling
from lagwise._evaluate.folds import Folds, Outcome, method_of, run_folds
from lagwise._evaluate.results import Backtest, Scored
from lagwise._explore.correlation import Correlogram
from lagwise._explore.periods import Period
from lagwise._input.frames import ObservedPanel
from lagwise._input.levels import bound_names
from lagwise._panel.result import PanelResult, about, read_only, sample_of, unreadable, without
from lagwise._types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class PanelBacktest(Scored, PanelResult[Backtest]):
    """Backtests of many series. `scores` are means over all of them.

    Examples
    --------
    >>> y = lw.datasets.load("airline")
    >>> lw.panel.backtest({"early": y[:100], "late": y[44:]}, 6).to_frame().shape
    (60, 10)
    """

    @classmethod
    def _run(
        cls, panel: ObservedPanel, folds: Folds, model: Any, period: Period, runner: Runner
    ) -> PanelBacktest:
        data, method, periods = panel.batch, method_of(model), given_periods(period, panel.periods)
        failures = about(panel, folds.faults(data)) | unreadable(panel)
        series = np.flatnonzero(without(data.size, failures))
        estimates = folds.number * costs(data, periods, method.work if method else 100)[series]

        def task(chunk: slice) -> Callable[[], tuple[Outcome, dict[int, str]]]:
            some = series[chunk]
            if method:
                return partial(run_folds, data.take(some), periods[some], folds, method, Runner(1))
            samples = [sample_of(panel, i) for i in some.tolist()]
            return partial(_one_by_one, samples, periods[some], folds, model)

        names = ["actual", "scale", "point", "naive", "seasonal naive", "drift"]
        names += [name for level in folds.levels for name in bound_names(level)]
        outcome = {name: np.full((data.size, folds.number, folds.steps), np.nan) for name in names}
        for chunk, (found, reasons) in runner.map(task, estimates, "Backtesting"):
            for name, values in found.items():
                outcome[name][series[chunk]] = values
            failures |= about(panel, {int(series[chunk][i]): why for i, why in reasons.items()})
        good = without(data.size, failures)
        return cls(panel, failures, folds, {name: values[good] for name, values in outcome.items()})

    @property
    def forecasts(self) -> Any:
        """One row a forecast: id, time, fold, step, ``actual``, ``point`` and the bounds."""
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
        return Backtest(self._folds, outcome, self._panel.observed(position))


def _one_by_one(
    samples: list[Sample], periods: Floats, folds: Folds, function: Callable[..., Any]
) -> tuple[Outcome, dict[int, str]]:
    """`run_folds` for the user's own function, which takes one series at a time."""
    outcome: Outcome = {}
    failures = {}
    for i, sample in enumerate(samples):
        try:
            method = calling(function, sample, folds)
            found, _ = run_folds(sample.batch(), periods[i : i + 1], folds, method, Runner(1))
        except InputError as error:
            failures[i] = f"could not be backtested: {error}"
            continue
        for name, values in found.items():
            outcome.setdefault(name, np.empty((len(samples), *values.shape[1:])))[i] = values[0]
    return outcome, failures


@dataclass(frozen=True, eq=False, repr=False)
class PanelAnomalies(PanelResult[anomalies.Anomalies]):
    """The anomalies of many series.

    Examples
    --------
    >>> found = lw.panel.find_anomalies({"a": [5] * 12, "b": [5] * 7 + [9] + [5] * 4})
    >>> found.to_frame()[["unique_id", "ds", "kind"]].to_numpy().tolist()
    [['b', 7, 'spike']]
    """

    _findings: Floats

    @classmethod
    def _run(
        cls, panel: ObservedPanel, period: Period, threshold: float | None, runner: Runner
    ) -> PanelAnomalies:
        data, periods = panel.batch, given_periods(period, panel.periods)
        failures = unreadable(panel) | about(panel, out_of_range(data))
        series = np.flatnonzero(without(data.size, failures))

        def task(chunk: slice) -> Callable[[], Floats]:
            return partial(
                anomalies.detect, data.take(series[chunk]), periods[series[chunk]], threshold
            )

        findings = np.zeros((4, len(data.values)))
        findings[3] = data.values
        estimates = costs(data, periods, anomalies.SEARCH.work)[series]
        for chunk, found in runner.map(task, estimates, "Searching"):
            findings[:, ranges(data.offsets[series[chunk]], data.lengths[series[chunk]])] = found
        return cls(panel, failures, findings)

    @property
    def cleaned(self) -> Any:
        """A long table of the series without their anomalies."""
        data = self._panel.batch
        table = {self._panel.layout.value: self._findings[3].copy()}
        return self._panel.table(np.arange(data.size).repeat(data.lengths), data.positions, table)

    def to_frame(self) -> Any:
        """One row an anomaly: id, time, ``value``, ``kind``, ``size`` and ``score``."""
        data, at = self._panel.batch, np.flatnonzero(self._findings[0])
        series = np.searchsorted(data.offsets, at, "right") - 1
        table = anomalies.columns(data.values, self._findings)
        return self._panel.table(series, at - data.offsets[series], table)

    def _single(self, position: int) -> anomalies.Anomalies:
        first, stop = self._panel.batch.offsets[position : position + 2]
        return anomalies.Anomalies(self._panel.observed(position), self._findings[:, first:stop])


@dataclass(frozen=True, eq=False, repr=False)
class PanelCorrelogram(PanelResult[Correlogram]):
    """Correlograms of many series. It converts to its values with ``np.asarray``.

    Attributes
    ----------
    values : ndarray
        Series × lags, from lag 0; NaN for a series that failed.

    Examples
    --------
    >>> lw.panel.acf([[1, 2, 3, 4], [1, -1, 1, -1]], 1).values
    array([[ 1.  ,  0.25],
           [ 1.  , -0.75]])
    """

    values: Floats
    _one: Callable[..., Correlogram]

    @classmethod
    def _run(
        cls, panel: ObservedPanel, lags: int | None, kernel: Any, one: Any, runner: Runner
    ) -> PanelCorrelogram:
        data, lengths = panel.batch, panel.batch.lengths
        shortest = int(lengths[lengths > 1].min(initial=max(lengths.max(), 1)))
        if lags is None:
            lags = min(int(10 * np.log10(shortest)), shortest - 1)
        lags = integer("lags", lags, 0, min(100_000, 10**9 // data.size))
        series = np.flatnonzero(lengths > lags)

        def task(chunk: slice) -> Callable[[], Floats]:
            return partial(kernel, data.take(series[chunk]), lags)

        values = np.full((data.size, lags + 1), np.nan)
        estimates = 1e-9 * (lengths[series] + 50) * (10 + lags)
        for chunk, rows in runner.map(task, estimates, "Correlating"):
            values[series[chunk]] = rows
        reasons = {
            i: "is constant, so it has no correlations"
            if lengths[i] > lags
            else f"has {plural(int(lengths[i]), 'row')}, too few for lags={lags}"
            for i in np.flatnonzero(np.isnan(values[:, 0])).tolist()
        }
        return cls(panel, about(panel, reasons) | unreadable(panel), read_only(values), one)

    @property
    def lags(self) -> Any:
        return np.arange(self.values.shape[1])

    def to_frame(self) -> Any:
        """One row a series and lag: id, ``lag`` and ``value``."""
        series = self._solved
        table = {"lag": np.tile(self.lags, len(series)), "value": self.values[series].ravel()}
        return self._panel.table(series.repeat(len(self.lags)), None, table)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def _single(self, position: int) -> Correlogram:
        return self._one(self._panel.batch.series(position), len(self.lags) - 1)
