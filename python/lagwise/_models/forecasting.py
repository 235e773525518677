"""Forecasting the groups of a batch, in chunks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._batch.running import Runner
from lagwise._models.distribution import Distribution, Seed, generator
from lagwise._models.history import History
from lagwise._models.protocols import Fitted, Group
from lagwise._models.sums import Windows
from lagwise._types import Floats, Ints

#: From the series of a part of a batch to a picklable function of their distribution.
type Summaries[T] = Callable[[Ints], Callable[[Distribution], T]]

#: Whole distributions are kept for so many forecasts, which take up to about 500 MB.
_MOST_KEPT = 4_000_000
#: Rough seconds to simulate one step of one series.
_SUM_COST = 5e-5


class Horizon(NamedTuple):
    """The steps to forecast for each series of a batch."""

    #: The regressors there: series × steps × columns.
    future: Floats
    #: The steps that are skipped, as missing values, between each series' end and the first one.
    lead: Ints


class _InParts(ABC):
    """A `Distribution` of all series of a batch, in parts; NaN for those that are in none.

    The parts are kept while they are small. Beyond that only the mean and the quantiles at
    `probabilities` are, and anything else is computed again.
    """

    def __init__(
        self, shape: tuple[int, ...], probabilities: Sequence[float], runner: Runner
    ) -> None:
        self._shape, self._probabilities, self._runner = shape, probabilities, runner
        self._parts: list[tuple[Ints, Distribution]] | None = None
        wanted: list[float | None] = [*probabilities, None]
        if self._is_small():
            self._parts, wanted = list(self._computed(lambda _: _whole)), wanted[:-1]
        self._known = dict(zip(wanted, self._evaluated(wanted), strict=True))
        # An executor may be closed by the time that more is asked for.
        self._runner = runner if runner.executor is None else Runner(1)

    def quantile(self, p: float) -> Floats:
        return self._known[p].copy() if p in self._known else self._evaluated([p])[0]

    def mean(self) -> Floats:
        return self._known[None].copy() if None in self._known else self._evaluated([None])[0]

    def sample(self, n: int, seed: Seed) -> Floats:
        paths, random = np.full((n, *self._shape), np.nan), generator(seed)
        for series, part in self.summarise(lambda _: _whole):
            paths[:, series] = part.sample(n, random)
        return paths

    def sums(self, windows: Windows) -> Distribution:
        return BatchSums(self, windows)

    def summarise[T](self, summary_for: Summaries[T]) -> Iterator[tuple[Ints, T]]:
        """The series of each part of the batch, and a summary of their distribution."""
        if self._parts is None:
            return self._computed(summary_for)
        return ((series, summary_for(series)(part)) for series, part in self._parts)

    def _is_small(self) -> bool:
        return self._shape[0] * self._shape[1] <= _MOST_KEPT

    @abstractmethod
    def _computed[T](self, summary_for: Summaries[T]) -> Iterator[tuple[Ints, T]]: ...

    def _evaluated(self, wanted: Sequence[float | None]) -> list[Floats]:
        values = np.full((len(wanted), *self._shape), np.nan)
        for series, rows in self.summarise(lambda _: partial(_evaluate, wanted)):
            values[:, series] = rows
        return list(values)


class BatchForecast(_InParts):
    """The forecasts of the groups of a batch."""

    def __init__(
        self,
        groups: Sequence[Group],
        history: History,
        horizon: Horizon,
        probabilities: Sequence[float],
        runner: Runner,
    ) -> None:
        self._groups, self._history, self._horizon = groups, history, horizon
        super().__init__(horizon.future.shape[:2], probabilities, runner)

    def _computed[T](self, summary_for: Summaries[T]) -> Iterator[tuple[Ints, T]]:
        def job(group: Group) -> Callable[[], T]:
            history, (future, lead) = self._history.take(group.series), self._horizon
            padded = history._replace(data=history.data.padded(lead[group.series]))
            summary = summary_for(group.series)
            return partial(_summarised, group.fitted, padded, future[group.series], summary)

        return in_chunks(self._runner, self._groups, self._history, self._shape[1], job)


class BatchSums(_InParts):
    """Sums of the steps of a batch. Only one series' paths are held at a time by each thread."""

    def __init__(self, source: _InParts, windows: Windows) -> None:
        self._source, self._windows = source, windows
        super().__init__(windows.known.shape, source._probabilities, source._runner)

    def _is_small(self) -> bool:
        return self._source._parts is not None and 2 * self._windows.known.size <= _MOST_KEPT

    def _computed[T](self, summary_for: Summaries[T]) -> Iterator[tuple[Ints, T]]:
        def summed(series: Ints) -> Callable[[Distribution], T]:
            return partial(_of_sums, self._windows.take(series), summary_for(series))

        if (parts := self._source._parts) is None:
            yield from self._source.summarise(summed)
            return

        def task(chunk: slice) -> Callable[[], list[tuple[Ints, T]]]:
            return partial(_call_all, [(x, partial(summed(x), part)) for x, part in parts[chunk]])

        costs = np.array([len(series) for series, _ in parts]) * self._source._shape[1] * _SUM_COST
        for _, results in self._runner.map(task, costs, "Adding up"):
            yield from results


def _of_sums[T](
    windows: Windows, summary: Callable[[Distribution], T], forecast: Distribution
) -> T:
    return summary(forecast.sums(windows))


def _summarised[T](
    fitted: Fitted, history: History, future: Floats, summary: Callable[[Distribution], T]
) -> T:
    return summary(fitted.forecast(history, future))


def _whole(forecast: Distribution) -> Distribution:
    return forecast


def _evaluate(wanted: Sequence[float | None], forecast: Distribution) -> Floats:
    """The quantile at each probability, or the mean for None."""
    return np.array([forecast.mean() if p is None else forecast.quantile(p) for p in wanted])


def in_chunks[T](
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
