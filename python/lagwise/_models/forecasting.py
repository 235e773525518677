"""Forecasting the groups of a batch, in chunks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._batch.running import Runner
from lagwise._models.distribution import Distribution, Seed, generator
from lagwise._models.history import History
from lagwise._models.protocols import Fitted, Group
from lagwise._types import Floats, Ints


class Horizon(NamedTuple):
    """The steps to forecast for each series of a batch."""

    #: The regressors there: series × steps × columns.
    future: Floats
    #: The steps that are skipped, as missing values, between each series' end and the first one.
    lead: Ints


class BatchForecast:
    """The `Distribution` of all series of a batch; NaN for those that are in no group.

    The quantiles at `probabilities` are kept. Anything else is computed again, because keeping
    the forecast of every member of every ensemble would take many times the memory.
    """

    def __init__(
        self,
        groups: Sequence[Group],
        history: History,
        horizon: Horizon,
        probabilities: Sequence[float],
        runner: Runner,
    ) -> None:
        self._groups, self._history, self._horizon = groups, history, horizon
        self._known = dict(zip(probabilities, self._compute(probabilities, runner), strict=True))
        # An executor may be closed by the time that more is asked for.
        self._runner = runner if runner.executor is None else Runner(1)

    def quantile(self, p: float) -> Floats:
        return self._known[p].copy() if p in self._known else self._compute([p], self._runner)[0]

    def mean(self) -> Floats:
        return self._compute([None], self._runner)[0]

    def sample(self, n: int, seed: Seed) -> Floats:
        paths, random = np.full((n, *self._horizon.future.shape[:2]), np.nan), generator(seed)
        for group in self._groups:
            paths[:, group.series] = group.fitted.forecast(*self._input(group)).sample(n, random)
        return paths

    def _input(self, group: Group) -> tuple[History, Floats]:
        history, (future, lead) = self._history.take(group.series), self._horizon
        padded = history._replace(data=history.data.padded(lead[group.series]))
        return padded, future[group.series]

    def _compute(self, wanted: Sequence[float | None], runner: Runner) -> list[Floats]:
        def job(group: Group) -> Callable[[], Floats]:
            return partial(_evaluate, group.fitted, *self._input(group), wanted)

        size, steps, _ = self._horizon.future.shape
        values = np.full((len(wanted), size, steps), np.nan)
        for series, rows in _in_chunks(runner, self._groups, self._history, steps, job):
            values[:, series] = rows
        return list(values)


def _evaluate(
    fitted: Fitted, history: History, future: Floats, wanted: Sequence[float | None]
) -> Floats:
    """The quantile at each probability, or the mean for None."""
    forecast: Distribution = fitted.forecast(history, future)
    return np.array([forecast.mean() if p is None else forecast.quantile(p) for p in wanted])


def _in_chunks(
    runner: Runner,
    groups: Sequence[Group],
    history: History,
    steps: int,
    job: Callable[[Group], Callable[[], Floats]],
) -> Iterator[tuple[Ints, Floats]]:
    """Cut the groups into parts, and give each part's series and ``job(part)()``.

    Chunks have equal costs, so one may hold many small groups, or a part of a large one.
    """
    lengths, offsets = history.data.lengths, offsets_of([len(group.series) for group in groups])
    costs = [group.fitted.costs(lengths[group.series], steps) for group in groups]

    def task(chunk: slice) -> Callable[[], list[tuple[Ints, Floats]]]:
        cuts = offsets.clip(chunk.start, chunk.stop)
        parts = [
            groups[k].take(np.arange(cuts[k], cuts[k + 1]) - offsets[k])
            for k in np.flatnonzero(np.diff(cuts)).tolist()
        ]
        return partial(_call_all, [(part.series, job(part)) for part in parts])

    for _, results in runner.map(task, np.concatenate([np.empty(0), *costs]), "Forecasting"):
        yield from results


def _call_all(calls: list[tuple[Ints, Callable[[], Any]]]) -> list[tuple[Ints, Any]]:
    return [(series, call()) for series, call in calls]
