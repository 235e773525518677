"""Running the chunks of a batch on threads, or on any executor."""

import contextlib
import itertools
import math
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lagwise._checks import InputError, integer
from lagwise._types import Floats

#: Costs are rough seconds. A chunk is short enough for Ctrl-C and for memory, and long enough that
#: Python's share of it is small.
_LONGEST_CHUNK, _SHORTEST_CHUNK = 0.15, 0.01
#: Chunks out at once on an executor whose size is unknown.
_IN_FLIGHT = 256
_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
#: The files of a control group's quota and period: in version 2, and under version 1's "cpu".
_QUOTAS = {"": ["cpu.max"], "cpu": ["cpu.cfs_quota_us", "cpu.cfs_period_us"]}


class Runner(NamedTuple):
    threads: int
    executor: Executor | None = None

    @classmethod
    def checked(cls, threads: int | None, executor: Executor | None) -> Runner:
        if executor is not None and not isinstance(executor, Executor):
            raise InputError(
                "executor must be a concurrent.futures.Executor, such as a Dask "
                f"client.get_executor(), not {executor!r:.80}"
            )
        if threads is None:
            return cls(allowed_cpus() if executor is None else _IN_FLIGHT // 2, executor)
        return cls(integer("threads", threads, 1, 1024), executor)

    def map[T](
        self, task: Callable[[slice], Callable[[], T]], costs: Floats, what: str
    ) -> Iterator[tuple[slice, T]]:
        """Cut items with these costs into chunks, and give each chunk's result, in order.

        ``task(chunk)`` is called here and returns the picklable work, so only the chunks in flight
        are in memory.
        """
        chunks = self._chunks(costs)
        results = self._results(map(task, chunks), len(chunks))
        with _progress(float(costs.sum()) if len(chunks) > 1 else 0, what) as advance:
            for chunk, result in zip(chunks, results, strict=True):
                advance(float(costs[chunk].sum()))
                yield chunk, result

    def _chunks(self, costs: Floats) -> list[slice]:
        """Of about equal cost, and as many as keep every thread busy to the end."""
        running = np.cumsum(costs)
        total = float(running[-1]) if len(costs) else 0.0
        rounds = math.ceil(total / _LONGEST_CHUNK / self.threads)
        count = max(1, min(rounds * self.threads, int(total / _SHORTEST_CHUNK)))
        cuts = np.searchsorted(running, total * np.arange(1, count) / count) + 1
        edges = sorted({0, *cuts.tolist(), len(costs)})
        return list(itertools.starmap(slice, itertools.pairwise(edges)))

    def _results[T](self, tasks: Iterator[Callable[[], T]], count: int) -> Iterator[T]:
        if self.executor is None and min(count, self.threads) <= 1:
            yield from (task() for task in tasks)
            return
        executor = self.executor or ThreadPoolExecutor(self.threads, "lagwise")
        pending: deque[tuple[Callable[[], T], Future[T]]] = deque()

        def oldest() -> T:
            task, future = pending.popleft()
            # Dask reports an error for a finished task whose worker stops just then.
            if self.executor is not None and future.exception() is not None:
                future = executor.submit(task)
            return future.result()

        try:
            for task in tasks:
                pending.append((task, executor.submit(task)))
                if len(pending) > 2 * self.threads:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for _, future in pending:
                future.cancel()
            if self.executor is None:
                executor.shutdown(wait=False)


def allowed_cpus() -> int:
    """The processors that this process may use, within the quota of every group that holds it."""
    affinity = getattr(os, "sched_getaffinity", None)
    count, groups = len(affinity(0)) if affinity else os.cpu_count() or 1, {Path("/")}
    with contextlib.suppress(OSError):
        for own in re.findall(r"(?m)^\d+:(?:[^:]*\bcpu\b[^:]*)?:(/.*)", _OWN_GROUPS.read_text()):
            groups |= {Path(own), *Path(own).parents}
    for group, (mount, files) in itertools.product(groups, _QUOTAS.items()):
        with contextlib.suppress(OSError, ValueError):
            folder = _GROUPS / mount / group.relative_to("/")
            quota, period = map(int, " ".join((folder / x).read_text() for x in files).split())
            count = min(count, math.ceil(quota / period)) if quota > 0 else count
    return count


@contextlib.contextmanager
def _progress(total: float, what: str) -> Iterator[Callable[[float], Any]]:
    """A bar that appears after a second's work, and only in a terminal or a notebook."""
    if not total or not ((sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules):
        yield lambda _: None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0001 * total, desc=what, delay=1, leave=False, bar_format=layout) as bar:
        yield bar.update
