"""Anomalies of a panel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lagwise._anomalies import detection
from lagwise._batch.batch import ranges
from lagwise._batch.running import Runner
from lagwise._evaluate.anomalies import unexplained
from lagwise._explore.periods import Period
from lagwise._input.panel import Panel
from lagwise._models.fitting import fitting_costs, out_of_range
from lagwise._models.history import History
from lagwise._panel.result import (
    PanelResult,
    named_failures,
    unreadable,
    without,
)
from lagwise._types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class PanelAnomalies(PanelResult[detection.Anomalies]):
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
        cls, panel: Panel, period: Period, threshold: float | None, runner: Runner
    ) -> PanelAnomalies:
        history = History.of_panel(panel, period)
        data = history.data
        failures = unreadable(panel) | named_failures(panel, out_of_range(data))
        series = np.flatnonzero(without(data.size, failures))

        def task(chunk: slice) -> Callable[[], Floats]:
            return partial(unexplained, history.take(series[chunk]), threshold)

        findings = np.zeros((4, len(data.values)))
        findings[3] = data.values
        estimates = fitting_costs(history, detection.SEARCH.work)[series]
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
        table = detection.columns(data.values, self._findings)
        return self._panel.table(series, at - data.offsets[series], table)

    def _single(self, position: int) -> detection.Anomalies:
        first, stop = self._panel.batch.offsets[position : position + 2]
        return detection.Anomalies(self._panel.series(position), self._findings[:, first:stop])
