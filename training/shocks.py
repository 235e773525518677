"""What goes wrong in real series, laid over simulated and real ones.

Each shock changes y in place. `origin` is the first position to forecast: the combiner learns most
from shocks just before it, so those are drawn more often than they happen.
"""

from collections.abc import Callable

import numpy as np

from calendars import Calendar
from lagwise._types import Floats
from simulators import Random, log_uniform


def recently(rng: Random, origin: int, least: float = 1, most: float = np.inf) -> int:
    """A position before the origin; every tenfold distance is as likely as the next."""
    return origin - int(log_uniform(rng, least, min(origin, most)))


def scaled(rng: Random, y: Floats, rows: slice, factor: float | Floats) -> None:
    """Multiplies a series that is never negative, and shifts any other by as much."""
    if np.nanmin(y) >= 0:
        whole = bool(np.all(y[:50] % 1 == 0))
        y[rows] = np.rint(y[rows] * factor) if whole else y[rows] * factor
    else:
        y[rows] += 4 * np.log(np.maximum(factor, 0.01)) * np.nanstd(y)


def any_factor(rng: Random, least: float, most: float) -> float:
    return float(log_uniform(rng, least, most) ** rng.choice([-1, 1, 1]))


def typos(rng: Random, y: Floats, origin: int) -> None:
    """A few wrong values, or short runs of them."""
    for _ in range(rng.integers(1, 4)):
        places = [origin - 1, recently(rng, origin), int(rng.integers(origin))]
        at = int(rng.choice(places, p=[0.15, 0.35, 0.5]))
        rows = slice(at, min(at + rng.choice([1, 1, 1, 2, 3]), origin))
        scaled(rng, y, rows, rng.choice([0, any_factor(rng, 1.5, 10), any_factor(rng, 2, 1000)]))


def jump(rng: Random, y: Floats, origin: int) -> None:
    """A new level that lasts. It is known from two values or more."""
    at = recently(rng, origin, 2, origin if rng.random() < 0.4 else 60)
    factor = log_uniform(rng, 1.15, rng.choice([3.5, 3.5, 10]))
    scaled(rng, y, slice(at, None), factor ** rng.choice([-1, 1]))


def unfinished(rng: Random, y: Floats, origin: int) -> None:
    """The last value covers only a part of its period."""
    scaled(rng, y, slice(origin - 1, origin), rng.uniform(0.05, 0.8))


def interruption(rng: Random, y: Floats, origin: int) -> None:
    """A sudden fall that is soon made good, at once or by degrees. It may not be over yet."""
    at = recently(rng, origin, 2, 100)
    length = log_uniform(rng, 2, 40)
    depth = 1 - (np.arange(len(y) - at) - length) / (length * log_uniform(rng, 0.05, 1.5))
    scaled(rng, y, slice(at, None), 1 - min(rng.uniform(0.3, 1.2), 1) * depth.clip(0, 1))


def fading_spike(rng: Random, y: Floats, origin: int) -> None:
    """A rise over a few steps, and a fall back."""
    at = recently(rng, origin, 1, origin if rng.random() < 0.5 else 30)
    rise = int(rng.choice([1, 1, 2, 3, 5]))
    t = np.arange(1, len(y) - at + 1)
    height = np.minimum(t / rise, np.exp(-np.maximum(t - rise, 0) / log_uniform(rng, 0.5, 10)))
    scaled(rng, y, slice(at, None), any_factor(rng, 1.5, 20) ** height)


def lockdown(rng: Random, y: Floats, origin: int) -> None:
    """A collapse that lasts a while, and a recovery that may be partial."""
    at = int(rng.integers(origin // 2, origin))
    length = log_uniform(rng, 2, max(origin / 6, 3))
    t = np.arange(len(y) - at)
    depth = np.exp(-np.maximum(t - length, 0) / (length * log_uniform(rng, 0.05, 2)))
    lasting = rng.uniform(0, 0.3) * (rng.random() < 0.3)
    scaled(rng, y, slice(at, None), 1 - rng.uniform(0.3, 0.98) * np.maximum(depth, lasting))


def stock_outs(rng: Random, y: Floats, origin: int) -> None:
    for _ in range(rng.integers(1, 4)):
        stop = recently(rng, origin) if rng.random() < 0.4 else int(rng.integers(len(y) + 1))
        length = int(log_uniform(rng, 1, max(origin / 8, 2)))
        scaled(rng, y, slice(max(stop - length, 0), stop), 0)


def launch(rng: Random, y: Floats, origin: int) -> None:
    """Nothing, then a ramp up to the usual level."""
    at = origin - int(log_uniform(rng, 3, origin + 3))
    ramp = (np.arange(len(y)) - at) / log_uniform(rng, 0.5, origin - at)
    scaled(rng, y, slice(None), ramp.clip(0, 1))


def death(rng: Random, y: Floats, origin: int) -> None:
    """The item is sold no more, or only in a trickle; or the sensor sticks."""
    at = recently(rng, origin)
    if rng.random() < 0.2:
        y[at:] = y[at]
    else:
        ramp = (at - np.arange(len(y))) / log_uniform(rng, 0.5, origin / 3 + 1)
        trickle = log_uniform(rng, 1e-5, 1e-2) * (rng.random() < 0.35)
        scaled(rng, y, slice(None), ramp.clip(trickle, 1))


def shocks_for(calendar: Calendar) -> dict[Callable[[Random, Floats, int], None], float]:
    """Each with its share. A change that is only hours old is more often a fault than a level."""
    within_days = len(calendar.periods) > 1 and calendar.periods[0] >= 24
    return {
        typos: 0.18,
        unfinished: 0.04,
        jump: 0.1 if within_days else 0.24,
        interruption: 0.18 if within_days else 0.04,
        fading_spike: 0.14,
        lockdown: 0.12,
        stock_outs: 0.08,
        launch: 0.08,
        death: 0.08,
    }


def with_gaps(rng: Random, past: Floats) -> Floats:
    """With scattered values missing, or a stretch of them, or both."""
    missing = rng.random(len(past)) < rng.choice([0, 0.02, 0.05, 0.2, 0.5])
    if rng.random() < 0.4 or not missing.any():
        at = rng.integers(len(past))
        missing[at : at + int(log_uniform(rng, 1, len(past) / 3 + 1))] = True
    return np.where(missing, np.nan, past)
