"""Extra windows of the kinds that a broad mixture teaches too faintly."""

from collections.abc import Callable

import numpy as np

import calendars as c
from lagwise._types import Floats
from shocks import death, launch, lockdown, recently, shocks_for
from simulators import (
    Periods,
    Random,
    log_uniform,
    noise,
    pick,
    plateau,
    seasonal_goods,
    shape,
    shop,
    steady,
    structural,
    wandering,
)

#: A series, its origin and its calendar.
Case = tuple[Floats, int, c.Calendar]
Simulator = Callable[[Random, Periods, int], Floats]

_ANY = {c.YEARLY: 1.0, c.QUARTERLY: 1, c.MONTHLY: 6, c.WEEKLY: 1, c.DAILY: 1, c.UNDATED: 2}
_SHAKEN = {c.MONTHLY: 1.0, c.WEEKLY: 1, c.DAILY: 1, c.HOURLY: 0.5}


def textbook(rng: Random, periods: Periods, n: int) -> Floats:
    """White noise, an AR(1) or a random walk, perhaps with a line and a season; all normal."""
    x, kind = rng.standard_normal(n), rng.random()
    if kind < 0.4:
        x = wandering(rng, n, log_uniform(rng, 0.5, 10))
    elif kind < 0.52:
        x = np.cumsum(x)
    if rng.random() < 0.35:
        x += np.arange(n) * rng.choice([-1, 1, 1]) * log_uniform(rng, 1 / n, 10)
    if periods and rng.random() < 0.5:
        x += log_uniform(rng, 0.7, 30) * shape(rng, periods[0], n)
    return x + (rng.random() < 0.75) * (np.ptp(x) * log_uniform(rng, 0.3, 20) - x.min())


def ramp(rng: Random, periods: Periods, n: int) -> Floats:
    """Growth from nothing that goes on, lest every such start seem due to level off."""
    t = np.arange(n) + rng.choice([0, 0, 1, log_uniform(rng, 1, n)])
    x = t ** rng.choice([1, 1, 1, rng.uniform(0.7, 1.5)])
    x = np.maximum(x + log_uniform(rng, 0.02, 2) * x[-1] / n * noise(rng, (), n), 0)
    return np.rint(x * rng.integers(1, 20)) if rng.random() < 0.3 else x


def young(rng: Random) -> Case:
    """Such growth, in a short history."""
    calendar = pick(rng, _ANY | {c.HOURLY: 0.5})
    origin = int(log_uniform(rng, 8, 120))
    return ramp(rng, calendar.periods, origin + min(calendar.horizons)), origin, calendar


def spare_part(rng: Random, periods: Periods, n: int) -> Floats:
    """Demand in bouts and lumps, for an item that comes into use and slowly goes out of it."""
    age = np.arange(n) - rng.uniform(-1, 0.7) * n
    life = np.where(age < 0, 0, np.exp(-np.abs(age) / (n * log_uniform(rng, 0.25, 3))))
    rate = life * np.exp(rng.uniform(0, 1) * wandering(rng, n, log_uniform(rng, 1, 8)))
    orders = rng.poisson(rate * log_uniform(rng, 0.08, 1.5))
    sizes = np.ceil(rng.lognormal(rng.uniform(-1, 0.7), rng.uniform(0.1, 1.1), n))
    bulk = (rng.random(n) < rng.choice([0, 0.05, 0.15])) * rng.integers(2, 15, n)
    return (orders * sizes * np.maximum(bulk, 1) * rng.choice([1, 1, 1, 1, 2, 5])).astype(float)


def working_week(rng: Random, periods: Periods, n: int) -> Floats:
    """Activity within the day that stops for a day or two each week, at once or by degrees."""
    days = (np.arange(n) + rng.integers(int(periods[1]))) % periods[1] / periods[0]
    opens = rng.uniform(0.6, 2.5)
    rise, fall = (log_uniform(rng, 0.01, 3) for _ in range(2))
    envelope = np.minimum((days - opens) / rise, (7 - days) / fall).clip(0, 1)
    busy = rng.uniform(0, 0.6) * rng.integers(2) * shape(rng, periods[0], n)
    busy += log_uniform(rng, 0.05, 1) * noise(rng, periods, n)
    x = np.maximum(envelope * np.exp(busy) - rng.uniform(0, 0.4) * rng.integers(2), 0)
    x = (x + log_uniform(rng, 0.01, 0.5) * (rng.random() < 0.25)) * log_uniform(rng, 2, 300)
    return rng.poisson(x).astype(float) if rng.random() < 0.25 else x


def weekends_off(rng: Random) -> Case:
    """Such a series, whose quiet days must not pass for its end."""
    calendar = pick(rng, {c.HOURLY: 0.85, c.within_day(48): 0.05, c.within_day(96): 0.1})
    origin = int(calendar.periods[1] * log_uniform(rng, 2.5, 25))
    n = origin + min(int(rng.choice(calendar.horizons)), origin)
    return working_week(rng, calendar.periods, n), origin, calendar


def shaken(rng: Random) -> Case:
    """An ordinary series with a shock in its last few values."""
    shares = {steady: 0.21, structural: 0.33, shop: 0.13, seasonal_goods: 0.12, textbook: 0.21}
    y, origin, calendar = _plain(rng, pick(rng, shares), _SHAKEN)
    first = origin - int(rng.integers(5, 20))
    shocks = {each: x for each, x in shocks_for(calendar).items() if each not in (launch, death)}
    pick(rng, shocks)(rng, y[first:], origin - first)
    return y, origin, calendar


def bulk_order(rng: Random) -> Case:
    """Sparse demand with one order far beyond the others among its last few values."""
    y, origin, calendar = _plain(rng, spare_part, _ANY)
    y[recently(rng, origin, 1, 13)] += np.ceil((y.std() + 1) * log_uniform(rng, 2, 25))
    return y, origin, calendar


def long_textbook(rng: Random) -> Case:
    """So long that its own model is beyond doubt, with the first steps ahead scored."""
    calendar = pick(rng, {c.UNDATED: 0.7, c.MONTHLY: 0.15, c.DAILY: 0.15})
    origin = int(log_uniform(rng, 200, 4000))
    return textbook(rng, calendar.periods, origin + 8), origin, calendar


def collapsed(rng: Random) -> Case:
    """Months with a collapse in their last two years, and perhaps a second wave."""
    origin = int(rng.integers(50, 300))
    n = origin + int(rng.choice(c.MONTHLY.horizons))
    y = (steady if rng.random() < 0.4 else structural)(rng, c.MONTHLY.periods, n)
    for _ in range(rng.integers(1, 3)):
        lockdown(rng, y[origin - 36 :], 30)
    return y, origin, c.MONTHLY


def few_years(rng: Random) -> Case:
    """Steady days or hours whose yearly season has been seen only once or a few times."""
    calendar = pick(rng, {c.A_YEAR_OF_DAYS: 0.8, c.YEARS_OF_HOURS: 0.2})
    origin = int(log_uniform(rng, *calendar.lengths))
    return steady(rng, calendar.periods, origin + rng.choice(calendar.horizons)), origin, calendar


def _plain(rng: Random, simulator: Simulator, calendars: dict[c.Calendar, float]) -> Case:
    calendar = pick(rng, calendars)
    origin = int(log_uniform(rng, max(calendar.lengths[0], 20), min(calendar.lengths[1], 1500)))
    n = origin + min(int(rng.choice(calendar.horizons)), origin)
    return simulator(rng, calendar.periods, n), origin, calendar


def drill(rng: Random) -> Case:
    cases = {shaken: 0.12, collapsed: 0.07, bulk_order: 0.04, few_years: 0.045}
    cases |= {weekends_off: 0.05, long_textbook: 0.15, young: 0.045}
    if rng.random() < sum(cases.values()):
        return pick(rng, cases)(rng)
    return _plain(rng, pick(rng, {textbook: 0.19, spare_part: 0.17, plateau: 0.12}), _ANY)
