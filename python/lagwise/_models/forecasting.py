"""Forecasting the groups of a batch, in chunks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._batch.running import Runner
from lagwise._models.distribution import Distribution, Seed, generator
from lagwise._models.history import History
from lagwise._models.protocols import Fitted, Group
from lagwise._types import Floats, Ints

T = TypeVar("T")

#: Whole distributions are kept for so many forecasts, which take up to about 500 MB.
_MOST_KEPT = 4_000_000


class Horizon(NamedTuple):
    """The steps to forecast for each series of a batch."""

    #: The regressors there: series × steps × columns.
    future: Floats
    #: The steps that are skipped, as missing values, between each series' end and the first one.
    lead: Ints


class BatchForecast:
    """The `Distribution` of all series of a batch; NaN for those that are in no group.

    The groups' own distributions are kept while they are small. Beyond that only the quantiles at
    `probabilities` are, and anything else is computed again.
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
        self._shape, self._runner = horizon.future.shape[:2], runner
        self._parts: list[tuple[Ints, Distribution]] | None = None
        if self._shape[0] * self._shape[1] <= _MOST_KEPT:
            self._parts = list(self._forecast(_whole))
        self._known = dict(zip(probabilities, self._compute(probabilities), strict=True))
        # An executor may be closed by the time that more is asked for.
        self._runner = runner if runner.executor is None else Runner(1)

    def quantile(self, p: float) -> Floats:
        return self._known[p].copy() if p in self._known else self._compute([p])[0]

    def mean(self) -> Floats:
        return self._compute([None])[0]

    def sample(self, n: int, seed: Seed) -> Floats:
        paths, random = np.full((n, *self._shape), np.nan), generator(seed)
        for series, part in self.summarise(_whole):
            paths[:, series] = part.sample(n, random)
        return paths

    def summarise(self, summary: Callable[[Distribution], T]) -> Iterator[tuple[Ints, T]]:
        """The series of each part of the batch, and a picklable `summary` of their distribution."""
        if self._parts is None:
            return self._forecast(summary)
        return ((series, summary(part)) for series, part in self._parts)

    def _forecast(self, summary: Callable[[Distribution], T]) -> Iterator[tuple[Ints, T]]:
        def job(group: Group) -> Callable[[], T]:
            history, (future, lead) = self._history.take(group.series), self._horizon
            padded = history._replace(data=history.data.padded(lead[group.series]))
            return partial(_summarised, group.fitted, padded, future[group.series], summary)

        return _in_chunks(self._runner, self._groups, self._history, self._shape[1], job)

    def _compute(self, wanted: Sequence[float | None]) -> list[Floats]:
        values = np.full((len(wanted), *self._shape), np.nan)
        for series, rows in self.summarise(partial(_evaluate, wanted)):
            values[:, series] = rows
        return list(values)


def _summarised(
    fitted: Fitted, history: History, future: Floats, summary: Callable[[Distribution], T]
) -> T:
    return summary(fitted.forecast(history, future))


def _whole(forecast: Distribution) -> Distribution:
    return forecast


def _evaluate(wanted: Sequence[float | None], forecast: Distribution) -> Floats:
    """The quantile at each probability, or the mean for None."""
    return np.array([forecast.mean() if p is None else forecast.quantile(p) for p in wanted])


def _in_chunks(
    runner: Runner,
    groups: Sequence[Group],
    history: History,
    steps: int,
    job: Callable[[Group], Callable[[], T]],
) -> Iterator[tuple[Ints, T]]:
    """Cut the groups into parts, and give each part's series and ``job(part)()``.

    Chunks have equal costs, so one may hold many small groups, or a part of a large one.
    """
    lengths, offsets = history.data.lengths, offsets_of([len(group.series) for group in groups])
    costs = [group.fitted.costs(lengths[group.series], steps) for group in groups]

    def task(chunk: slice) -> Callable[[], list[tuple[Ints, T]]]:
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
