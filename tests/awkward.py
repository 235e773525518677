"""Seeded series that are hard to model, and what must hold for their forecasts all the same."""

import numpy as np


def awkward_series(seed):
    """A series and a period: short, spiky, flat in stretches, trending, huge, tiny or gappy."""
    rng = np.random.default_rng(seed)
    n, period = int(np.exp(rng.uniform(0, 6))), int(rng.choice([1, 1, 4, 7, 12]))
    t, noise = np.arange(n), rng.standard_t(rng.choice([1.5, 4, 50]), n)
    shapes = [
        noise,
        noise.cumsum(),
        noise.cumsum().cumsum(),
        t + noise * rng.choice([0, 1e-9, 1]),
        np.exp(t * rng.uniform(-6, 6) / n + 0.1 * noise.clip(-20, 20)),
        rng.poisson(rng.choice([0.05, 0.5, 5]), n) * 1.0,
        np.repeat(rng.normal(size=n), rng.integers(1, 40))[:n],
        np.resize(rng.normal(size=period), n) + noise * rng.choice([0, 1e-6, 0.1]),
        np.exp(3 * rng.normal(size=n)),
    ]
    y = shapes[rng.integers(len(shapes))]
    if rng.random() < 0.3:
        y[rng.integers(n)] += 100 * np.ptp(y)
    if rng.random() < 0.3:
        y = y - y.min() + rng.choice([0, 1e-9, 1, 1e9])
    y = y * 10.0 ** rng.choice([0, 0, 0, -9, 9, -100, 100])
    keep, first = rng.integers(n), rng.integers(n)
    gaps = rng.random(n) < rng.choice([0, 0, 0.05, 0.5, 0.9])
    gaps[first : first + rng.choice([0, 0, n // 2])] = True
    return np.where(gaps & (t != keep), np.nan, y), period


def check_forecast(forecast, size):
    """Finite, with ordered bounds, and not exploding beyond the `size` of the data."""
    (low, high), (lower, upper) = forecast.interval(80), forecast.interval(95)
    table = np.array([lower, low, forecast.point, high, upper])
    assert np.isfinite(table).all()
    assert np.isfinite(forecast.mean).all()
    assert (np.diff(table, axis=0) >= 0).all()
    assert np.abs(table[2]).max() <= 1000 * size
