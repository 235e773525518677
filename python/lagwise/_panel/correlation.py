"""Correlograms of a panel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lagwise._batch.running import Runner
from lagwise._checks import integer, plural
from lagwise._explore.correlation import Correlogram
from lagwise._input.panel import Panel
from lagwise._panel.result import (
    PanelResult,
    named_failures,
    read_only,
    unreadable,
)
from lagwise._types import Floats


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
        cls, panel: Panel, lags: int | None, kernel: Any, one: Any, runner: Runner
    ) -> PanelCorrelogram:
        data, lengths = panel.batch, panel.batch.lengths
        shortest = int(lengths[lengths > 1].min(initial=lengths.max(initial=1)))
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
        return cls(
            panel, named_failures(panel, reasons) | unreadable(panel), read_only(values), one
        )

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
