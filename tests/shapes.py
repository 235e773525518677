"""Series with the shapes that real data have."""

import numpy as np
import pandas as pd

T = np.arange(11_000)
SEASON = 100 + 20 * np.sin(T * np.pi / 6)


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def dated(y, freq="MS"):
    return pd.Series(y, pd.date_range("2024-01-01", periods=len(y), freq=freq))


def load(n, day):
    """A daily wave that is lower and flatter at weekends."""
    weekend = T[:n] // day % 7 > 4
    return 100 + 30 * np.sin(2 * np.pi * T[:n] / day) * np.where(weekend, 0.3, 1) - 20 * weekend
