"""How far the latest values of a panel lie from what was forecast for them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from lagwise._batch.batch import ranges
from lagwise._batch.running import Runner
from lagwise._input.panel import Panel
from lagwise._models.forecasting import in_chunks
from lagwise._models.history import History
from lagwise._models.protocols import Group
from lagwise._types import Floats, Ints


def surprises(
    panel: Panel, history: History, groups: Sequence[Group], firsts: Ints, runner: Runner
) -> Any:
    """A table of each series' observed rows from its first on, the largest score first."""
    data = history.data
    counts = data.lengths - firsts
    groups = [group.take(np.flatnonzero(counts[group.series] > 0)) for group in groups]

    def job(group: Group) -> Callable[[], Floats]:
        return partial(group.fitted.one_step, history.take(group.series), firsts[group.series])

    parts = list(in_chunks(runner, groups, history, 1, job))
    owners = np.concatenate([firsts[:0], *(series for series, _ in parts)])
    point, score = np.hstack([np.empty((2, 0)), *(found for _, found in parts)])
    series, positions = owners.repeat(counts[owners]), ranges(firsts[owners], counts[owners])
    actual = data.values[data.offsets[series] + positions]
    order = np.lexsort((series, -np.abs(score)))
    order = order[~np.isnan(actual[order])]
    table = {"actual": actual[order], "point": point[order], "score": score[order]}
    return panel.table(series[order], positions[order], table)
