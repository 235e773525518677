"""Made-up series of the kinds that people forecast. Each simulator gives n values."""

import numpy as np
from scipy.signal import lfilter

from lagwise._types import Floats

Random = np.random.Generator
Periods = tuple[float, ...]


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def pick[T](rng: Random, shares: dict[T, float]) -> T:
    cumulative = np.cumsum(list(shares.values()))
    return list(shares)[cumulative.searchsorted(rng.random() * cumulative[-1])]


def innovations(rng: Random, n: int) -> Floats:
    """Noise of about unit size: normal, heavy-tailed, skewed, or with a variance that wanders."""
    noise, kind = rng.standard_normal(n), rng.random()
    if kind < 0.2:
        return noise * np.exp(0.5 * rng.standard_normal(n) - 0.15)
    if kind < 0.3:
        return rng.choice([-1, 1, 1]) * (rng.standard_exponential(n) - 1)
    if kind < 0.5:
        return noise * np.exp(rng.uniform(0.2, 0.7) * wandering(rng, n, log_uniform(rng, 5, 300)))
    return noise


def wandering(rng: Random, n: int, memory: float, noise: Floats | None = None) -> Floats:
    """A stationary AR(1) of unit variance, whose correlation falls to 1/e in `memory` steps."""
    phi = np.exp(-1 / memory)
    shocks = (rng.standard_normal(n) if noise is None else noise) * np.sqrt(1 - phi**2)
    shocks[0] = rng.standard_normal()
    path: Floats = lfilter([1], [1, -phi], shocks)
    return path


def smooth(rng: Random, n: int, memory: float) -> Floats:
    """Like `wandering`, but with a slope that persists."""
    return np.sqrt(2) * wandering(
        rng, n, memory, wandering(rng, n, memory) / np.sqrt(2 * memory + 1)
    )


def steps(rng: Random, n: int, duration: float) -> Floats:
    """A level that jumps to a new standard normal value every `duration` steps on average."""
    regime = np.cumsum(rng.random(n) < 1 / duration)
    return rng.standard_normal(regime[-1] + 1)[regime]


def trend(rng: Random, n: int) -> Floats:
    """A slow course, with a range of about one."""
    t, kind = np.arange(n) / n, rng.random()
    if kind < 0.15:
        return t * rng.choice([-1, 1, 1, 1])
    if kind < 0.45:
        return np.cumsum(innovations(rng, n) / np.sqrt(n)) / 2 + t * rng.normal(0.2, 0.5)
    if kind < 0.7:
        slope = wandering(rng, n, log_uniform(rng, 3, n + 4)) + rng.normal(0.4, 0.7)
        return np.cumsum(slope) / n
    if kind < 0.8:
        return np.cumsum(steps(rng, n, n / rng.uniform(1, 5)) + 0.3) / n
    if kind < 0.9:
        return rng.choice([-1, 1, 1]) / (1 + np.exp(-rng.uniform(6, 30) * (t - rng.uniform(0, 1))))
    return steps(rng, n, n / rng.uniform(1, 8)) / 2


def shape(rng: Random, period: float, n: int) -> Floats:
    """One fixed seasonal pattern of unit variance: waves, peaks, opening hours or anything."""
    places = round(period) if period <= 400 else 384
    phase, kind = np.arange(places) / places, rng.random()
    if kind < 0.45 or period > 400:
        k = np.arange(1, min(places // 2, int(log_uniform(rng, 1, 16))) + 1)[:, None]
        sizes = rng.standard_normal(k.shape) / k ** rng.uniform(0.8, 2)
        pattern = (sizes * np.cos(2 * np.pi * (k * phase + rng.random(k.shape)))).sum(axis=0)
    elif kind < 0.7:
        away = (phase - rng.random((rng.integers(1, 5), 1)) + 0.5) % 1 - 0.5
        widths = np.exp(rng.uniform(np.log(0.3 / places), np.log(0.17), (len(away), 1)))
        pattern = (rng.normal(1, 0.8, widths.shape) * np.exp(-((away / widths) ** 2))).sum(axis=0)
    elif kind < 0.85:
        wave = np.cos(2 * np.pi * (phase + rng.random())) + rng.uniform(-0.7, 0.7)
        pattern = np.tanh(log_uniform(rng, 2, 30) * wave) + 0.1 * wandering(rng, places, places / 8)
    else:
        pattern = wandering(rng, places, max(places / 24, 0.3))
    pattern = (pattern - pattern.mean()) / (pattern.std() + 1e-9)
    place = (np.arange(n) + rng.integers(places)) * (places / period) % places
    if period <= 400:
        return pattern[np.rint(place).astype(int) % places]
    return np.interp(place, np.arange(places + 1), np.append(pattern, pattern[0]))


def season(rng: Random, period: float, n: int) -> Floats:
    """A pattern whose size and shape may change from cycle to cycle."""
    pattern = shape(rng, period, n)
    if rng.random() < 0.5:
        pattern *= np.exp(
            log_uniform(rng, 0.03, 0.5) * smooth(rng, n, period * log_uniform(rng, 0.5, 20))
        )
    if rng.random() < 0.4:
        change = log_uniform(rng, 0.1, 0.8) * smooth(rng, n, period * log_uniform(rng, 1, 20))
        pattern += change * shape(rng, period, n)
    return pattern


def seasons(rng: Random, periods: Periods, n: int) -> Floats:
    """Some of the calendar's seasons. A week of hours is mostly a day that differs at weekends."""
    total = np.zeros(n)
    for i, period in enumerate(periods):
        if rng.random() > (0.8 if i == 0 else 0.55):
            continue
        size = 1 if i == 0 else log_uniform(rng, 0.15, 2)
        if i > 0 and period == 7 * periods[i - 1] and rng.random() < 0.75:
            day = (np.arange(n) // int(periods[i - 1]) + rng.integers(7)) % 7
            quiet = np.append(rng.normal(0, 0.08, 5), rng.uniform(0.3, 1, 2).round(rng.integers(2)))
            total += quiet[day] * rng.uniform(0.2, 1) * (total.min() - total - rng.uniform(0, 0.5))
        else:
            total += size * season(rng, period, n)
    return total


def noise(rng: Random, periods: Periods, n: int) -> Floats:
    """White noise, or a sum of disturbances that last from one step to many cycles."""
    if rng.random() < 0.25:
        return innovations(rng, n)
    cycle = periods[0] if periods and periods[0] > 20 else 3
    total = log_uniform(rng, 0.02, 1.5) * innovations(rng, n)
    total += wandering(rng, n, cycle * log_uniform(rng, 0.05, 4), innovations(rng, n))
    if rng.random() < 0.5:
        total += log_uniform(rng, 0.3, 5) * smooth(rng, n, cycle * log_uniform(rng, 0.2, 8))
    return total / total.std()


def structural(rng: Random, periods: Periods, n: int) -> Floats:
    """Trend, seasons and noise, added or multiplied."""
    size = log_uniform(rng, 0.03, 1.5)
    course = trend(rng, n) * log_uniform(rng, 0.3, 15) if rng.random() < 0.7 else 0
    x = course + seasons(rng, periods, n) + size * noise(rng, periods, n)
    kind = rng.random()
    if kind < 0.45:
        return np.exp((x - x.mean()) * min(log_uniform(rng, 0.03, 0.7), 6 / np.ptp(x)))
    if kind < 0.8:
        return x - x.min() + np.ptp(x) * log_uniform(rng, 0.05, 10)
    return x - x.mean()


def sarima(rng: Random, periods: Periods, n: int) -> Floats:
    """A seasonal ARIMA process, perhaps with a cycle of its own."""
    lag = int(periods[0]) if periods and periods[0] <= 24 and rng.random() < 0.7 else 0
    ar, ma = np.array([1, -rng.uniform(-0.5, 0.98)]), np.array([1, rng.uniform(-0.9, 0.5)])
    if rng.random() < 0.3:
        radius, angle = rng.uniform(0.7, 0.99), 2 * np.pi / log_uniform(rng, 3, 60)
        ar = np.array([1, -2 * radius * np.cos(angle), radius**2])
    if lag:
        ar = np.convolve(ar, np.r_[1, np.zeros(lag - 1), -rng.choice([1, 1, 0.9, 0.6])])
        ma = np.convolve(ma, np.r_[1, np.zeros(lag - 1), -rng.uniform(0.2, 0.85)])
    x: Floats = lfilter(ma, ar, innovations(rng, n + 200))[200:]
    if rng.random() < 0.5:
        x = np.cumsum(x + rng.normal(0, 0.3) * rng.integers(2))
    return x + (rng.random() < 0.6) * (np.ptp(x) * log_uniform(rng, 0.1, 5) - x.min())


def walk(rng: Random, periods: Periods, n: int) -> Floats:
    """A price, or a noisy reading of one."""
    x = np.cumsum(innovations(rng, n)) + (rng.random() < 0.3) * rng.standard_normal(n)
    return np.exp(x * log_uniform(rng, 0.02, 1.5) / np.sqrt(n))


def counts(rng: Random, periods: Periods, n: int) -> Floats:
    """Sales of an item, from a few a year to dozens a step, singly or in lumps."""
    rate = trend(rng, n) * rng.normal(0, 1) * rng.integers(2)
    rate += rng.uniform(0, 0.5) * rng.integers(2) * seasons(rng, periods, n)
    rate = np.exp((rate - rate.mean()).clip(-8, 4)) * log_uniform(rng, 0.03, 40)
    if rng.random() < 0.6:
        dispersion = log_uniform(rng, 0.5, 30)
        rate *= rng.gamma(dispersion, 1 / dispersion, n)
    sold = rng.poisson(rate).astype(float)
    if rng.random() < 0.2:
        sold *= np.ceil(rng.lognormal(rng.uniform(0, 4), rng.uniform(0.1, 1), n))
    return sold


def clipped(rng: Random, periods: Periods, n: int) -> Floats:
    """Zero for much of the time: rain, sunshine, or the traffic of a place that closes."""
    if periods and rng.random() < 0.7:
        base = shape(rng, periods[0], n) + 0.4 * seasons(rng, periods, n)
        cloud = noise(rng, periods, n) * log_uniform(rng, 0.05, 1.5)
        clear = np.exp(cloud / 2) if rng.random() < 0.5 else 1 / (1 + np.exp(cloud * 2 - 1))
        x = np.maximum(base - np.quantile(base, rng.uniform(0.1, 0.7)), 0) * clear
    else:
        x = np.maximum(noise(rng, periods, n) - rng.uniform(-0.5, 1.7), 0) ** rng.uniform(1, 2)
    return np.rint(x * log_uniform(rng, 3, 100)) if rng.random() < 0.25 else x


def shop(rng: Random, periods: Periods, n: int) -> Floats:
    """Takings or visits, with promotions, odd days, and perhaps hours or days of closing."""
    cycle = round(periods[0]) if periods else 4
    day = cycle if cycle in (24, 48, 96, 144, 288) else 1
    days = np.arange(n) // day
    spacing = int(rng.choice([7, 14, 14, 28, 30, 0, 0, 0]))
    if spacing:  # a routine that now and then slips
        slips = np.cumsum(rng.random(days[-1] + 1) < 1 / (8 * spacing)) * (spacing // 2)
        promoted = (days + slips[days] + rng.integers(spacing)) % spacing < rng.integers(1, 8)
    else:
        spells = steps(rng, int(days[-1]) + 1, log_uniform(rng, 1.5, 12))
        promoted = spells[days] > rng.uniform(0.3, 1.5)
    odd = (rng.random(days[-1] + 1) < log_uniform(rng, 0.003, 0.04)) * rng.normal(
        -0.5, 0.8, days[-1] + 1
    )
    x = np.exp(
        log_uniform(rng, 0.05, 0.6) * seasons(rng, periods, n)
        + rng.uniform(0, 0.6) * trend(rng, n)
        + rng.uniform(0, 0.6) * (rng.random() < 0.6) * promoted
        + log_uniform(rng, 0.03, 0.3) * noise(rng, periods, n)
        + odd[days]
    )
    if (day > 1 or cycle == 7) and rng.random() < 0.4:
        hours = (np.arange(n) + rng.integers(cycle)) % cycle
        x[hours < (rng.uniform(0.25, 0.6) * cycle if day > 1 else rng.choice([1, 1, 2]))] = 0
    sold = x / (x.mean() + 1e-9) * log_uniform(rng, 1, 5000)
    return rng.poisson(sold).astype(float)


def congestion(rng: Random, periods: Periods, n: int) -> Floats:
    """A speed or a free capacity: near its ceiling, but for dips at busy times."""
    load = clipped(rng, periods, n)
    load /= np.quantile(load, 0.97) + load.mean() + 1e-9
    x: Floats = 1 / (1 + log_uniform(rng, 0.2, 3) * load)
    return x + log_uniform(rng, 0.005, 0.08) * noise(rng, periods, n)


def machine(rng: Random, periods: Periods, n: int) -> Floats:
    """A server's load: idle, with jobs that run to their own clock, and spells of hard work."""
    period = int(log_uniform(rng, 3, 100))
    jobs = (np.arange(n) + rng.integers(period)) % period < rng.integers(1, 1 + max(period // 4, 1))
    busy = steps(rng, n, log_uniform(rng, 3, 200)) - rng.uniform(0.3, 2)
    x: Floats = 1 + log_uniform(rng, 0.1, 20) * jobs * rng.integers(2)
    x = x + log_uniform(rng, 0.5, 50) * np.maximum(busy, 0) ** 0.3
    wobble = noise(rng, (), n) + rng.integers(3) * seasons(rng, periods, n)
    return x * np.exp(log_uniform(rng, 0.01, 0.3) * wobble)


def waves(rng: Random, periods: Periods, n: int) -> Floats:
    """An epidemic or a fashion, by new cases or as a running total."""
    t, count = np.arange(n) / n, rng.integers(1, 4)
    away = (t - rng.uniform(0.1, 1.3, (count, 1))) / rng.uniform(0.03, 0.25, (count, 1))
    peaks = np.exp(-np.logaddexp(-2 * away, away * rng.uniform(0.2, 2)))
    rate = (rng.lognormal(0, 1, (count, 1)) * peaks).sum(axis=0) * log_uniform(rng, 0.3, 3000)
    rate *= np.exp(log_uniform(rng, 0.02, 0.4) * (seasons(rng, periods[:1], n) + noise(rng, (), n)))
    cases = rng.poisson(rate.clip(0, 1e9)).astype(float)
    return np.cumsum(cases) if rng.random() < 0.6 else cases


def growth(rng: Random, periods: Periods, n: int) -> Floats:
    """Exponential growth, which may go on or level off."""
    t = np.arange(n) / n
    x = np.exp(
        min(n * log_uniform(rng, 0.02, 0.8), rng.uniform(3, 22)) * (t - rng.uniform(0.2, 0.9))
    )
    x = x / (1 + x) if rng.random() < 0.55 else x
    size = log_uniform(rng, 0.003, 0.15)
    return x * np.exp(size * (rng.integers(3) * seasons(rng, periods, n) + noise(rng, (), n)))


def plateau(rng: Random, periods: Periods, n: int) -> Floats:
    """A launch: a rise that is straight, S-shaped or slowing, and then a level that holds."""
    t = np.arange(1, n + 1) / (n * rng.uniform(0.2, 0.85))
    rises = np.minimum(t, 1), 1 / (1 + np.exp(-rng.uniform(7, 16) * (t - 0.55))), 1 - np.exp(-4 * t)
    size = log_uniform(rng, 0.005, 0.12)
    factors = np.exp(size * (rng.integers(3) * seasons(rng, periods, n) + innovations(rng, n)))
    x: Floats = (rises[rng.integers(3)] + log_uniform(rng, 0.001, 0.5)) * factors
    return x


def steady(rng: Random, periods: Periods, n: int) -> Floats:
    """A level with seasons that never change, and white noise."""
    x = np.zeros(n)
    for period in periods:
        wave = np.sqrt(2) * np.sin(2 * np.pi * (np.arange(n) / period + rng.random()))
        pattern = wave if period > 30 and rng.random() < 0.5 else shape(rng, period, n)
        x += (rng.random() < 0.7) * log_uniform(rng, 0.03, 0.3) * pattern
    return np.exp(x) * (1 + log_uniform(rng, 0.005, 0.15) * rng.standard_normal(n))


def seasonal_goods(rng: Random, periods: Periods, n: int) -> Floats:
    """Vaccines or heating oil: a peak that is many times the trough, and a level that may move."""
    pattern = shape(rng, periods[0], n) if periods else smooth(rng, n, 6)
    x = pattern * min(rng.uniform(0.5, 1.6), 6 / (np.ptp(pattern) + 1e-9))
    x += rng.uniform(0, 0.8) * rng.integers(2) * trend(rng, n)
    # Small sales are the noisier in proportion.
    wobble = log_uniform(rng, 0.02, 0.15) * np.exp(-rng.uniform(0, 0.3) * x)
    sales: Floats = np.exp(x + wobble * noise(rng, (), n))
    return sales


def bursts(rng: Random, periods: Periods, n: int) -> Floats:
    """Page views or faults: a base level with spikes that fade."""
    hits = (rng.random(n) < log_uniform(rng, 0.003, 0.1)) * rng.standard_exponential(n)
    spikes = lfilter([rng.uniform(0.4, 1.5)], [1, -rng.uniform(0, 0.85)], hits)
    base = rng.uniform(0, 0.5) * seasons(rng, periods, n) + rng.uniform(0, 1.5) * trend(rng, n)
    x: Floats = np.exp(base + spikes + log_uniform(rng, 0.03, 0.4) * noise(rng, (), n))
    return x


def switching(rng: Random, periods: Periods, n: int) -> Floats:
    """A setting that holds for a while, or a quantity that builds up and is reset."""
    if periods and rng.random() < 0.4:
        period = int(rng.choice([p for p in periods if p == int(p)] or [52]))
        total = np.cumsum(np.abs(clipped(rng, periods, n + period)))
        reset = np.arange(n + period) // period * period
        first = rng.integers(period)
        return (total - total[reset])[first : first + n]
    x = steps(rng, n, log_uniform(rng, 3, n + 3))
    x = np.sign(x) if rng.random() < 0.3 else x
    x += rng.choice([0, 0.02, 0.2]) * (innovations(rng, n) + seasons(rng, periods, n))
    return x - x.min() * rng.choice([1, 3])


#: Each simulator with its relative share of the simulated series.
SIMULATORS = {
    structural: 0.4,
    steady: 0.08,
    plateau: 0.08,
    sarima: 0.09,
    walk: 0.04,
    counts: 0.11,
    shop: 0.08,
    clipped: 0.11,
    congestion: 0.02,
    machine: 0.02,
    waves: 0.04,
    growth: 0.06,
    seasonal_goods: 0.03,
    bursts: 0.05,
    switching: 0.05,
}
