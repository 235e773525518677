"""Times lagwise beside its peers on one core, checks the answers, and prints a Markdown table.

table = Table("Autocorrelation")
table.add("n = 144", lambda: lw.acf(y).values, {"statsmodels": lambda: acf(y)})
table.print()
"""

import contextlib
import math
import multiprocessing
import os
import resource
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

Call = Callable[[], Any]
#: Ends the name of a peer that is not on its default options. Its ratio is given apart.
TUNED = "(tuned)"


class Timing(NamedTuple):
    """The best time of a call, and its answer. A capped call took longer and gave none."""

    seconds: float
    answer: Any = None
    capped: bool = False

    def __str__(self) -> str:
        return ("over " if self.capped else "") + duration(self.seconds)


def duration(seconds: float) -> str:
    """Three digits, in the unit that suits."""
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s" if seconds < 999.5 else f"{seconds:,.0f} s"


@contextlib.contextmanager
def one_core():
    """Keep this thread, whatever it starts, and the linear-algebra libraries on one core."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    if cores:
        os.sched_setaffinity(0, {max(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        if cores:
            os.sched_setaffinity(0, cores)


def best_time(call: Call, budget: float = 0.3, least: int = 2) -> Timing:
    """The best of as many runs as fit in `budget` seconds, and of `least` within five."""
    best, runs, began = math.inf, 0, time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        while time.perf_counter() - began < (budget if runs >= least else max(budget, 5)):
            start = time.perf_counter()
            answer = call()
            best = min(best, time.perf_counter() - start)
            runs += 1
    return Timing(best, answer)


def capped_time(call: Call, cap: float, budget: float = 0.3) -> Timing | None:
    """As `best_time`, in a forked process that is stopped if one run outlasts `cap` seconds.

    The answer must be picklable. A call that fails gives None.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work():
        warnings.simplefilter("ignore")
        start = time.perf_counter()
        try:
            with contextlib.redirect_stderr(None):
                answer = call()
        except Exception:
            return
        first = time.perf_counter() - start
        sender.send(None)
        with contextlib.redirect_stderr(None):
            sender.send(best_time(call, budget) if first < 2.5 else Timing(first, answer))

    worker = context.Process(target=work)
    worker.start()
    sender.close()
    try:
        if not receiver.poll(cap):
            return Timing(cap, capped=True)
        receiver.recv()
        return receiver.recv()
    except EOFError:
        return None
    finally:
        worker.kill()
        worker.join()


def peak_memory(call: Call) -> tuple[float, int]:
    """The seconds that one call takes in a forked process, and the bytes that it adds at most."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def resident():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
            1 if sys.platform == "darwin" else 1024
        )

    def work():
        before, start = resident(), time.perf_counter()
        call()
        sender.send((time.perf_counter() - start, resident() - before))

    worker = context.Process(target=work)
    worker.start()
    sender.close()
    result = receiver.recv()
    worker.join()
    return result


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    """As Markdown."""
    lines = [f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows)]
    print(f"\n### {title}\n", *lines, sep="\n", flush=True)


def close(ours: Any, theirs: Any, tolerance: float = 1e-7) -> bool:
    """Whether two answers agree, relative to the largest of ours."""
    ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    slack = tolerance * np.nanmax(np.abs(ours))
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 0, slack, equal_nan=True)


class Row(NamedTuple):
    case: str
    ours: Timing
    peers: dict[str, Timing]
    differing: tuple[str, ...]
    remark: str
    #: The peers that the ratio is taken against.
    rivals: tuple[Timing, ...]

    @property
    def ratio(self) -> float:
        """How many times faster lagwise is than the fastest peer."""
        return self.fastest.seconds / self.ours.seconds

    @property
    def fastest(self) -> Timing:
        return min(self.rivals or self.peers.values(), key=lambda peer: peer.seconds)


@dataclass
class Table:
    """Cases, each timed for lagwise and its peers. With a `cap`, no peer runs longer than that."""

    title: str
    budget: float = 0.3
    cap: float | None = None
    rows: list[Row] = field(default_factory=list)

    def add(
        self,
        case: str,
        ours: Call,
        peers: dict[str, Call | Timing],
        *,
        agree: Callable[[Any, Any], bool] = close,
        remark: str = "",
        right_only: bool = False,
    ) -> Row:
        """Time one case. A peer that was timed elsewhere, such as R, is given as its `Timing`.

        A peer that refuses the case is left out. With `right_only`, so is one that disagrees.
        """
        with one_core():
            mine = best_time(ours, self.budget)
            theirs = {name: took for name, peer in peers.items() if (took := self._time(peer))}
        differing = tuple(
            name
            for name, peer in theirs.items()
            if not peer.capped and not agree(mine.answer, peer.answer)
        )
        kept = {name: peer._replace(answer=None) for name, peer in theirs.items()}
        counted = [name for name in kept if not (right_only and name in differing)]
        rivals = tuple(kept[name] for name in counted if not name.endswith(TUNED))
        self.rows.append(Row(case, mine._replace(answer=None), kept, differing, remark, rivals))
        if sys.stderr.isatty():
            print(f"{case}: {self.rows[-1].ratio:,.1f} times faster", file=sys.stderr)
        return self.rows[-1]

    def print(self) -> None:
        """Print the table, with a column for every peer."""
        names = list(dict.fromkeys(name for row in self.rows for name in row.peers))
        header = ["Case", "lagwise", *names, "Times faster", "Answers"]
        lines = []
        for row in self.rows:
            times = [str(row.peers.get(name, "")) for name in names]
            over = "over " * row.fastest.capped
            answers = f"differ: {', '.join(row.differing)}" if row.differing else "agree"
            case = f"{row.case} ({row.remark})" if row.remark else row.case
            tuned = [t for name, t in row.peers.items() if name.endswith(TUNED) and not t.capped]
            ratio = f"{over}{row.ratio:,.1f}"
            ratio += "".join(f" ({t.seconds / row.ours.seconds:,.1f})" for t in tuned)
            lines.append([case, str(row.ours), *times, ratio, answers])
        print_table(self.title, header, lines)

    def _time(self, peer: Call | Timing | None) -> Timing | None:
        if not callable(peer):
            return peer
        return (
            capped_time(peer, self.cap, self.budget) if self.cap else best_time(peer, self.budget)
        )
