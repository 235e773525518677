"""Sinusoids of roughly known periods, fitted by least squares."""

from collections.abc import Sequence

import numpy as np

from lagwise._types import Floats

_ROUNDS = 3
_HARMONICS = 4


def sinusoids(values: Floats, periods: Sequence[float]) -> Floats:
    """The first harmonics of each period, fitted beside a line, with the frequencies refined.

    A wave a cos kωt + b sin kωt has the derivative kt (b cos kωt - a sin kωt) in ω. Summed over a
    period's harmonics, that is a column whose coefficient is Gauss and Newton's step for its ω.
    """
    seen, t = ~np.isnan(values), np.linspace(-0.5, 0.5, len(values))[:, None]
    omega = 2 * np.pi * (len(values) - 1) / np.array(periods)
    # One row a wave, with its number k in the column of its period.
    numbers = np.kron(np.eye(len(periods)), np.arange(1, _HARMONICS + 1)[:, None])
    numbers = numbers[numbers @ np.reciprocal(periods, dtype=float) <= 0.5]
    slopes = np.zeros((len(values), len(periods)))
    for _ in range(1 + _ROUNDS):
        cos, sin = np.cos(t * (numbers @ omega)), np.sin(t * (numbers @ omega))
        design = np.hstack([cos, sin, slopes, t, np.ones_like(t)])[seen]
        beta = np.linalg.lstsq(design.T @ design, design.T @ values[seen])[0]
        a, b, step, _ = np.split(beta, np.cumsum([len(numbers), len(numbers), len(periods)]))
        waves: Floats = cos @ a + sin @ b + slopes @ step
        size = np.hypot(a, b) @ numbers + 1e-300
        if slopes.any():
            omega = omega + (step / size).clip(-1, 1)
        angles = t * (numbers @ omega)
        slopes = t * (b * np.cos(angles) - a * np.sin(angles)) @ numbers / size
    return waves
