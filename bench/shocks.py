"""Realistic shocks laid over real series: how often is a forecast far worse than seasonal naive?

Each case cuts a series at a random origin. Seasonal naive sees the same shocked past, and both are
scored on the shocked future. `python bench/shocks.py [FORECASTS]`.
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd

import lagwise as lw
from competitions import SHARED
from timing import print_table

#: A forecast has failed if its mean absolute error is over this many times seasonal naive's.
FAILURE = 3


class Source(NamedTuple):
    freq: str
    period: int
    steps: int
    ids: tuple[str, ...] = ()
    value: str = "y"


SOURCES = {
    "bicimad": Source("D", 7, 28),
    "page_views": Source("D", 7, 28),
    "pedestrians": Source("D", 7, 28),
    "petrol": Source("MS", 12, 12),
    "prescriptions": Source("MS", 12, 12, ("unique_id",)),
    "rossmann": Source("D", 7, 28, ("unique_id",)),
    "tourism_regions": Source("QS", 4, 8, ("Region", "Purpose")),
    "victoria_load": Source("h", 168, 48, value="Demand"),
    "walmart_stores": Source("W-FRI", 52, 13, ("unique_id",)),
}

# A shock takes each row's position from the origin (the last known row is -1) and a generator.
# It gives the factor by which each value is multiplied.


def none(t, rng):
    return np.ones(len(t))


def typos(t, rng):
    """One to three earlier values have the decimal point in the wrong place."""
    return np.where(np.isin(t, rng.choice(t[t < -1], rng.integers(1, 4))), rng.choice([10, 100]), 1)


def last_value_spikes(t, rng):
    return np.where(t == -1, rng.uniform(2, 10), 1)


def last_value_incomplete(t, rng):
    return np.where(t == -1, rng.uniform(0.1, 0.6), 1)


def level_rises(t, rng):
    return np.where(t >= -rng.integers(3, 25), rng.uniform(1.3, 3), 1)


def level_falls(t, rng):
    return 1 / level_rises(t, rng)


def fading_spike(t, rng):
    age = t + rng.integers(1, 13)
    return 1 + (age >= 0) * rng.uniform(1, 8) * rng.uniform(0.4, 0.85) ** np.abs(age)


def lockdown(t, rng):
    """A deep fall, then a steady recovery that may be under way at the origin."""
    length = rng.integers(4, 17)
    age = t + rng.integers(3, 3 * length)
    return 1 - (age >= 0) * rng.uniform(0.5, 0.95) * np.clip(2 - age / length, 0, 1)


def stock_out(t, rng):
    """A run of zeros that has ended."""
    return np.where(_run(t, rng), 0, 1)


def outage(t, rng):
    """A run of missing values that has ended."""
    return np.where(_run(t, rng), np.nan, 1)


def launch(t, rng):
    """Nothing, then growth that levels off."""
    age = t + rng.integers(8, min(60, -t[0]))
    return 1 - np.exp(-np.maximum(age, 0) / rng.uniform(2, 8))


def _run(t, rng):
    stop = -rng.integers(1, 13)
    return (t < stop) & (t >= stop - rng.integers(2, 9))


SHOCKS = [
    none,
    typos,
    last_value_spikes,
    last_value_incomplete,
    level_rises,
    level_falls,
    fading_spike,
    lockdown,
    stock_out,
    outage,
    launch,
]


def series_of(name, source):
    """Each on its full grid, so that a season is a fixed number of rows."""
    table = pd.read_parquet(SHARED / "field" / f"{name}.parquet").set_index("ds")
    parts = [rows for _, rows in table.groupby(list(source.ids))] if source.ids else [table]
    return [rows[source.value].astype(float).asfreq(source.freq) for rows in parts]


def seasonal_naive(past, source):
    """The latest known value at each place in the season."""
    latest = past.groupby(np.arange(-len(past), 0) % source.period).last()
    return np.resize(latest.to_numpy(), source.steps)


def error_ratio(series, source, shock, rng):
    """One random case. It is drawn again if seasonal naive has no error to compare with."""
    least = max(2 * source.period, 28)
    while True:
        y = series[rng.integers(len(series))]
        origin = rng.integers(least, len(y) - source.steps + 1)
        y = y.iloc[: origin + source.steps] * shock(np.arange(-origin, source.steps), rng)
        past, actual = y.iloc[:origin], y.iloc[origin:]
        if (naive := (actual - seasonal_naive(past, source)).abs().mean()) > 0:
            point = np.asarray(lw.forecast(past, source.steps, gaps="missing"))
            return (actual - point).abs().mean() / naive


def sweep(count):
    """About `count` cases, shared equally among the sources and the shocks."""
    each, rows = max(round(count / (len(SOURCES) * len(SHOCKS))), 1), []
    for i, (name, source) in enumerate(SOURCES.items()):
        series = series_of(name, source)
        for j, shock in enumerate(SHOCKS):
            rng, kind = np.random.default_rng([i, j]), shock.__name__.replace("_", " ")
            rows += [(kind, name, error_ratio(series, source, shock, rng)) for _ in range(each)]
    return pd.DataFrame(rows, columns=["Shock", "Source", "ratio"])


def summary(name, ratios):
    share = (ratios > FAILURE).mean()
    return [
        name,
        f"{len(ratios):,}",
        f"{share:.2%}",
        *(f"{x:.2f}" for x in ratios.quantile([0.5, 1])),
    ]


def main(count=10_000):
    if not (SHARED / "field").is_dir():
        return
    cases = sweep(count)
    for by in ("Shock", "Source"):
        rows = [summary(*group) for group in cases.groupby(by, sort=False)["ratio"]]
        header = [by, "Forecasts", f"Over {FAILURE} times", "Median ratio", "Worst ratio"]
        title = f"Error against seasonal naive's, by {by.lower()}"
        print_table(title, header, [*rows, summary("All", cases["ratio"])])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
