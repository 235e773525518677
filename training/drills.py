"""Extra windows of the kinds that a broad mixture teaches too faintly."""

import numpy as np

import calendars as c
from lagwise._types import Floats
from shocks import lockdown
from simulators import Periods, Random, log_uniform, plateau, shape, steady, structural, wandering


def textbook(rng: Random, periods: Periods, n: int) -> Floats:
    """White noise, an AR(1) or a random walk, perhaps with a line and a season; all normal."""
    x, kind = rng.standard_normal(n), rng.random()
    if kind < 0.3:
        x = wandering(rng, n, log_uniform(rng, 0.5, 10))
    elif kind < 0.45:
        x = np.cumsum(x)
    if rng.random() < 0.3:
        x += np.arange(n) * rng.choice([-1, 1, 1]) * log_uniform(rng, 1 / n, 6)
    if periods and rng.random() < 0.5:
        x += log_uniform(rng, 0.7, 30) * shape(rng, periods[0], n)
    return x + (rng.random() < 0.75) * (np.ptp(x) * log_uniform(rng, 0.3, 20) - x.min())


def spare_part(rng: Random, periods: Periods, n: int) -> Floats:
    """Demand in bouts and lumps, for an item that comes into use and slowly goes out of it."""
    age = np.arange(n) - rng.uniform(-1, 0.7) * n
    life = np.where(age < 0, 0, np.exp(-np.abs(age) / (n * log_uniform(rng, 0.25, 3))))
    rate = life * np.exp(rng.uniform(0, 1) * wandering(rng, n, log_uniform(rng, 1, 8)))
    orders = rng.poisson(rate * log_uniform(rng, 0.08, 1.5))
    sizes = np.ceil(rng.lognormal(rng.uniform(-1, 0.7), rng.uniform(0.1, 1), n))
    return (orders * sizes).astype(float)


def drill(rng: Random) -> tuple[Floats, int, c.Calendar]:
    """A series, its origin and its calendar."""
    kind = rng.random()
    others = [c.YEARLY, c.QUARTERLY, c.WEEKLY, c.DAILY, c.UNDATED, c.UNDATED]
    calendar = c.MONTHLY if rng.random() < 0.5 else others[rng.integers(len(others))]
    origin = int(log_uniform(rng, 20, min(calendar.lengths[1], 1500)))
    if kind < 0.15:
        calendar, origin = c.MONTHLY, int(rng.integers(50, 300))
    n = origin + min(int(rng.choice(calendar.horizons)), origin)
    if kind >= 0.15:
        simulator = textbook if kind < 0.65 else spare_part if kind < 0.88 else plateau
        return simulator(rng, calendar.periods, n), origin, calendar
    # Within the last two years, a collapse and perhaps a second wave.
    y = (steady if rng.random() < 0.4 else structural)(rng, calendar.periods, n)
    for _ in range(rng.integers(1, 3)):
        lockdown(rng, y[origin - 36 :], 30)
    return y, origin, calendar
