"""Many series: beside the peers, across threads, and at scale."""

import multiprocessing
import subprocess
import tempfile
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import rustima
from statsforecast import StatsForecast
from statsforecast.models import AutoARIMA

import lagwise as lw
from automatic import no_worse
from competitions import monthly
from fitting import MONTHLY
from peers import PEERS, Job
from timing import Table, Timing, best_time, duration, one_core, peak_memory, print_table

ORDER = (0, 1, 1), (0, 1, 1, 12)


def simulated(count):
    rng = np.random.default_rng(0)
    return 500 + np.array([MONTHLY.simulate(120, seed=rng) for _ in range(count)])


def long_frame(series):
    lengths = [len(y) for y in series]
    dates = pd.date_range("2000", periods=max(lengths), freq="MS").to_numpy()
    ids, times = (
        np.arange(len(series)).repeat(lengths),
        np.concatenate([dates[:n] for n in lengths]),
    )
    return pd.DataFrame({"unique_id": ids, "ds": times, "y": np.concatenate(series)})


def scaled(call, factor):
    """A peer's time on a sample, scaled up to the whole."""
    took = best_time(call)
    return Timing(took.seconds * factor, took.answer)


def rustima_batch(sample, **options):
    fits = rustima.sarimax_batch_fit(list(sample), *ORDER, **options)
    params = [np.array(fit["params"]) for fit in fits]
    return [
        f["mean"]
        for f in rustima.sarimax_batch_forecast(list(sample), *ORDER, params, 12, **options)
    ]


def fits(data):
    sample = data[:50]
    calls = {
        name: lambda peer=PEERS[name]: [peer(Job(y, *ORDER)) for y in sample]
        for name in ("statsforecast", "pmdarima-rs")
    }
    calls["rustima's batch"] = partial(rustima_batch, sample)
    calls["rustima's batch (tuned)"] = partial(
        rustima_batch, sample, concentrate_scale=True, simple_differencing=True
    )
    with one_core():
        peers = {name: scaled(call, len(data) / len(sample)) for name, call in calls.items()}
    table = Table(
        f"Airline-model fits and forecasts, n = 120, one core; peers timed on {len(sample)}"
    )
    for name, panel in (("array", data), ("data frame", long_frame(data))):
        table.add(
            f"{len(data):,} series, {name}",
            lambda panel=panel: lw.panel.fit(panel, *ORDER).forecast(12).point,
            peers,
            agree=lambda ours, theirs: np.median(np.abs(ours[: len(sample)] - theirs)) < 0.1,
        )
    table.print()


def ways_in(data):
    frame = long_frame(data)
    named = frame.assign(unique_id="item " + frame["unique_id"].astype(str).str.zfill(6))
    shuffled = named.sample(frac=1, random_state=0, ignore_index=True)
    months = pd.DatetimeIndex(frame["ds"][: data.shape[1]])
    inputs = {
        "2-D array": data,
        "List of arrays": list(data),
        "Dict of dated Series": {i: pd.Series(y, months) for i, y in enumerate(data)},
    }
    libraries = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "pyarrow": pa.table}
    for library, convert in libraries.items():
        inputs[f"{library}, text ids"] = convert(named)
        inputs[f"{library}, text ids, shuffled rows"] = convert(shuffled)
    expected, rows = lw.panel.acf(data, 24).values, []
    for name, panel in inputs.items():
        took = best_time(partial(lw.panel.acf, panel, 24, threads=1))
        np.testing.assert_array_equal(took.answer.values, expected)
        table = best_time(took.answer.to_frame)
        rows.append([name, duration(took.seconds), duration(table.seconds)])
    title = f"`panel.acf` of {len(data):,} series of 120 by the kind of input, one thread"
    print_table(title, ["Input", "The call", "`to_frame`"], rows)


def competition():
    series, every = monthly(), 36
    frame, part = (long_frame([s.train for s in some]) for some in (series, series[::every]))
    peer = StatsForecast([AutoARIMA(season_length=12)], "MS")
    with one_core():
        took = scaled(
            lambda: peer.forecast(18, part, level=[80, 95]), len(series) / len(series[::every])
        )
    check = no_worse(series[::every])
    table = Table(
        f"`panel.forecast` from a data frame, one core; the peer timed on one series in {every}"
    )
    table.add(
        f"{len(series):,} monthly M3 series",
        lambda: lw.panel.forecast(frame, 18).to_frame(),
        {"statsforecast": took},
        agree=lambda a, b: check(
            a["point"].to_numpy().reshape(-1, 18)[::every],
            b["AutoARIMA"].to_numpy().reshape(-1, 18),
        ),
    )
    table.print()


def lock_share(call):
    """The share of a one-thread run that holds the GIL, as py-spy samples it from outside."""
    context = multiprocessing.get_context("fork")

    def repeat():
        while True:
            call()

    worker, samples = context.Process(target=repeat), []
    worker.start()
    try:
        for only in (["--gil"], ["--idle"]):
            command = ["py-spy", "record", "--nonblocking", "-d5", "-r500", "-fraw"]
            with tempfile.NamedTemporaryFile("r") as file:
                arguments = [*only, "-o", file.name, "-p", str(worker.pid)]
                subprocess.run([*command, *arguments], check=True, capture_output=True)
                samples.append(sum(int(line.split()[-1]) for line in file))
    finally:
        worker.kill()
    return samples[0] / samples[1]


def threads(data):
    jobs = {
        f"`fit`, {len(data):,} series": lambda n: lw.panel.fit(data, *ORDER, threads=n),
        "`forecast`, 500 series": lambda n: lw.panel.forecast(data[:500], 12, period=12, threads=n),
    }
    rows = []
    for name, job in jobs.items():
        one, two = (best_time(partial(job, n), 4).seconds for n in (1, 2))
        share = lock_share(partial(job, 1))
        ceiling = min(32, 1 / max(share, 1e-9))
        rows.append(
            [
                name,
                duration(one),
                duration(two),
                f"{one / two:.2f}",
                f"{share:.1%}",
                f"{ceiling:.0f}",
            ]
        )
    header = [
        "Call",
        "One thread",
        "Two",
        "Speed-up",
        "GIL held",
        "Ceiling on 32 cores",
    ]
    print_table("Threads", header, rows)


def growth(data):
    jobs = {
        "`fit`": (lambda frame: lw.panel.fit(frame, *ORDER).forecast(12).to_frame(), data),
        "`forecast`": (lambda frame: lw.panel.forecast(frame, 12).to_frame(), data[:2000]),
    }
    rows = []
    for name, (job, some) in jobs.items():
        frames = long_frame(some), long_frame(np.tile(some, (10, 1)))
        (small, _), (large, memory) = (peak_memory(partial(job, frame)) for frame in frames)
        each = [duration(small / len(some)), duration(large / len(some) / 10)]
        ratio = f"{large / small / 10:.2f}"
        rows.append([name, f"{len(some):,}", *each, ratio, f"{memory / 1e6:,.0f} MB"])
    header = [
        "Call",
        "Series",
        "Each",
        "Each of ten times as many",
        "Ratio",
        "Their peak memory above the input",
    ]
    print_table("Growth, from a data frame to a data frame, on all cores", header, rows)


def main():
    data = simulated(10_000)
    fits(data)
    ways_in(data)
    competition()
    threads(data)
    growth(data)
