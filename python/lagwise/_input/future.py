"""The future regressors of a panel: a long table, joined on id and time."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import NO_TIME, Axis
from lagwise._checks import InputError
from lagwise._input.frames import ObservedPanel
from lagwise._input.long import read_long
from lagwise._input.regressors import unusable
from lagwise._types import Floats, Ints


def joined_future(
    panel: ObservedPanel, future_exog: Any, steps: int, lead: Ints
) -> tuple[Floats, dict[int, str]]:
    """Regressors as series × steps × columns, and reasons for the series that lack some.

    They begin `lead` steps after each series' end. Those of a failure are 0.
    """
    names, size = panel.regressor_names, panel.batch.size
    usable = panel.batch.lengths > 0
    future = np.full((size, steps, len(names)), np.nan)
    if not names:
        if future_exog is not None:
            raise InputError("future_exog was given, but there are no regressors: pass exog=")
        return future, {}
    axis = panel.shared_axis("future_exog")
    long = read_long(future_exog, panel.layout, names, "future_exog", axis)
    series = np.repeat(panel.find(long.keys), np.diff(long.offsets))
    rows = np.flatnonzero((series >= 0) & usable[series] & (long.times != NO_TIME))
    series, times, grid = series[rows], long.times[rows], panel.members.grid(series[rows])
    ahead = grid.steps(axis, times)
    on_grid = (grid.times(axis, ahead) == times) | (grid.fit == g.LOOSE)
    wanted = on_grid & (ahead > lead[series]) & (ahead <= lead[series] + steps)
    cells = series[wanted], (ahead - lead[series])[wanted] - 1
    given = np.column_stack(long.columns)[rows[wanted]]
    future[cells] = given
    clashes = np.unique(cells[0][(future[cells] != given).any(axis=1)]).tolist()
    failures = dict.fromkeys(clashes, "future_exog has duplicate rows that differ: keep one")
    future[~usable] = 0
    failures |= _lacking(panel, future, axis, lead)
    future[list(failures)] = 0
    return future, failures


def _lacking(panel: ObservedPanel, future: Floats, axis: Axis, lead: Ints) -> dict[int, str]:
    """The reasons of the series that lack a finite regressor at some step."""
    bad = ~np.isfinite(future).reshape(len(future), -1)
    series = np.flatnonzero(bad.any(axis=1))
    step, column = np.divmod(bad[series].argmax(axis=1), future.shape[2])
    dates = axis.labels(panel.members.times(series, (panel.batch.lengths + lead)[series] + step))
    return {
        i: f"future_exog {unusable(panel.regressor_names[j], future[i, k, j], date)}"
        for i, k, j, date in zip(series.tolist(), step, column, dates.astype(str), strict=True)
    }
