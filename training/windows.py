"""Training windows: a history, what the combiner sees of it, and the values that followed."""

import warnings
from typing import Any

import numpy as np

import calendars as c
from drills import drill
from lagwise import _core
from lagwise._types import Floats
from shocks import shocks_for, with_gaps
from simulators import SIMULATORS, Random, log_uniform, pick
from sources import Collection

#: The steps of each window's horizon that are scored.
STEPS = 8
_SIMULATED = 0.45
_SHOCKED_SIMULATED, _SHOCKED_REAL, _GAPPY = 0.3, 0.13, 0.1
_CALENDARS: dict[c.Calendar | None, float] = {
    c.YEARLY: 0.04,
    c.QUARTERLY: 0.06,
    c.MONTHLY: 0.21,
    c.WEEKLY: 0.11,
    c.DAILY: 0.21,
    c.WEEKDAYS: 0.02,
    c.HOURLY: 0.15,
    c.UNDATED: 0.04,
    c.A_YEAR_OF_DAYS: 0.06,
    c.YEARS_OF_HOURS: 0.018,
    c.within_day(48): 0.02,
    c.within_day(96): 0.04,
    c.within_day(288): 0.02,
    c.BY_THE_MINUTE: 0.012,
    c.BY_TEN_SECONDS: 0.012,
    None: 0.02,
}

Window = dict[str, Any]


def simulated(rng: Random) -> tuple[Floats, int, c.Calendar]:
    """A series, its origin and its calendar."""
    calendar = pick(rng, _CALENDARS)
    if calendar is None:
        period = round(log_uniform(rng, 2.5, 400), rng.choice([0, 0, 2]))
        calendar = c.Calendar(
            (period,), (int(2 * period) + 4, int(30 * period)), (24, int(2 * period) + 8)
        )
    # The longer of two draws, since most series that matter have some history.
    origin = int(max(log_uniform(rng, *calendar.lengths) for _ in range(2)))
    if rng.random() < 0.03:
        origin = int(rng.integers(4, 16))
    n = origin + min(int(rng.choice(calendar.horizons)), max(origin, 12))
    return pick(rng, SIMULATORS)(rng, calendar.periods, n), origin, calendar


def real(rng: Random, collection: Collection) -> tuple[Floats, int, c.Calendar]:
    """The same from a real series, sometimes shortened, disguised, or added to another."""
    y = collection.series[rng.integers(len(collection.series))]
    horizon = min(int(rng.choice(collection.calendar.horizons)), len(y) // 3)
    # Short horizons may be scored from nearer the end.
    last = len(y) - rng.integers(horizon // 3 + 1, horizon + 1)
    origin = int(last - (last - max(len(y) // 5, 6)) * rng.random() ** 1.5)
    first = max(origin - 30_000, 0)
    if rng.random() < 0.3:
        first = origin - int(
            log_uniform(rng, min(max(2 * horizon, 12), origin - first), origin - first)
        )
    y = y[first : origin + horizon].copy()
    other = collection.series[rng.integers(len(collection.series))][first : origin + horizon]
    if rng.random() < 0.12 and len(other) == len(y):
        y += other * log_uniform(rng, 0.2, 1) * (np.nanstd(y) + 1e-9) / (np.nanstd(other) + 1e-9)
    if collection.calendar.periods[-1:] >= (300,):
        y = disguised(rng, y)
    return y, origin - first, collection.calendar


def disguised(rng: Random, y: Floats) -> Floats:
    """Daily and finer series are few, so some are turned over, skewed, reversed or made counts."""
    kind = rng.random()
    if kind > 0.2 or np.isnan(y).any() or np.ptp(y) == 0:
        return y
    if kind < 0.05:
        return -y
    if kind < 0.1:
        return y[::-1].copy()
    skewed: Floats = np.exp(((y - y.mean()) / y.std()).clip(-5, 5) * rng.uniform(0.3, 1.2))
    return skewed if kind < 0.15 else rng.poisson(skewed * log_uniform(rng, 0.1, 50)).astype(float)


def draw(rng: Random, collections: list[Collection], drills: bool) -> Window | None:
    """One window; None if the draw has nothing to learn from."""
    made_up = drills or not collections or rng.random() < _SIMULATED
    kind = -1 if made_up else pick(rng, {i: each.share for i, each in enumerate(collections)})
    simulate = drill if drills else simulated
    y, origin, calendar = simulate(rng) if made_up else real(rng, collections[kind])
    if np.isfinite(y[:origin]).sum() < 4:
        return None
    if not drills and rng.random() < (_SHOCKED_SIMULATED if made_up else _SHOCKED_REAL):
        pick(rng, shocks_for(calendar))(rng, y, origin)
    past = with_gaps(rng, y[:origin]) if rng.random() < _GAPPY else y[:origin]
    seen = past[np.isfinite(past)]
    if len(seen) < 4 or np.ptp(seen) == 0 or np.isinf(y).any():
        return None
    steps = _steps(rng, len(y) - origin)
    window: Window = _core.combiner_inputs(past, np.array(calendar.periods, float), steps)
    actual = np.append(y[origin:], np.full(STEPS, np.nan))[steps - 1]
    if np.isnan(actual).all():
        return None
    centre, unit = window.pop("centre"), window.pop("unit")
    # A count stands for the unit interval around it, so the quantiles need only be rounded.
    counts, nonnegative = window.pop("counts"), seen.min() >= 0
    sold = counts * actual
    actual = actual + counts * rng.uniform(-0.5, 0.5, STEPS)
    floor = (-0.5 * counts - centre) / unit if nonnegative else np.full(STEPS, -1e4)
    # After a doubted last value, quantiles are scored only where it proved to be an outlier.
    jump = window.pop("jump")
    lasted = (actual - centre) / jump > 0.5 if jump else np.zeros(STEPS, bool)
    return window | {
        "lasted": np.where(np.isnan(actual) | (jump == 0), np.nan, lasted),
        "actual": np.where(lasted, np.nan, (actual - centre) / unit).clip(-1e4, 1e4),
        "naive": ((window["naive"] - centre) / unit).clip(-1e4, 1e4),
        "floor": floor.clip(-1e4),
        "count": counts / unit,
        "sold": sold,
        "weight": np.sqrt(unit / unit.mean()),
        "kind": np.array(kind),
    }


def _steps(rng: Random, horizon: int) -> Any:
    """Distinct steps, spread evenly over the horizon but for two that lie early in it."""
    if horizon <= STEPS:
        return np.arange(1, STEPS + 1)
    spread = (np.arange(STEPS - 2) + rng.random(STEPS - 2)) / (STEPS - 2) * horizon
    steps = np.sort(np.append(spread, horizon ** rng.random(2) - 1)).astype(np.int64)
    return np.maximum.accumulate(steps - np.arange(STEPS)) + np.arange(STEPS) + 1


def draw_many(
    seed: list[int], count: int, collections: list[Collection], drills: bool = False
) -> Window:
    """So many windows, stacked. The large fields take half precision."""
    rng, windows = np.random.default_rng(seed), list[Window]()
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        while len(windows) < count:
            if window := draw(rng, collections, drills):
                windows.append(window)
    large = ("inputs", "members", "patterns", "traits")
    return {
        name: np.array([w[name] for w in windows], np.float16 if name in large else np.float32)
        for name in windows[0]
    }
