"""One-step forecasts of rows that an ensemble has, each from the rows before it alone.

A forecast from every row would cost the square of the length. So origins grow apart, and between
them each forecast is updated by the values since its origin: through its own copula, and by how
that copula has erred so far.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from lagwise import _core
from lagwise._forecast.quantiles import Quantiles
from lagwise._models.history import History
from lagwise._types import Floats

#: An origin serves one row for each so many before it, and at least one.
_SPACING = 32
#: A value further out than this many standard deviations moves the next forecast no further.
_MOST_TRUSTED = 3.0
#: The copula counts as much as so many rows.
_PRIOR_ROWS = 20.0
_SCORES = np.array([_core.normal_quantile(p) for p in _core.QUANTILE_LEVELS])


def one_step(
    forecast: Callable[[History, Floats], Quantiles], history: History, first: int
) -> Floats:
    """The median and the normal score of each row of one series, from position `first` on."""
    values, _, regressors = history.data
    found = np.full((2, len(values)), np.nan)
    earliest = max(first, int(np.argmax(values == values)) + 1)
    correction = _Correction()
    for origin, stop in pairwise(_origins(earliest, len(values))):
        past = history.take(np.array([0]), 0, np.array([origin]))
        ahead = forecast(past, regressors[None, origin:stop])
        scores = normal_scores(ahead, values[origin:stop])
        trusted = scores.clip(-_MOST_TRUSTED, _MOST_TRUSTED)
        mean, spread = _filtered(trusted, ahead.loading[0], ahead.time[0])
        lags = (np.append(np.zeros(k), trusted)[: len(trusted)] for k in (1, 2))
        mean, spread = correction(np.column_stack([mean, *lags]), trusted, spread)
        found[:, origin:stop] = ahead.at(mean), (scores - mean) / spread
    return found[:, first:]


class _Correction:
    """A regression of each score on the copula's mean and the two scores before it.

    It has seen only earlier origins, and starts from the copula's mean alone.
    """

    def __init__(self) -> None:
        self.gram, self.moments = _PRIOR_ROWS * np.eye(3), _PRIOR_ROWS * np.eye(3)[0]
        self.squares = self.count = _PRIOR_ROWS

    def __call__(self, columns: Floats, scores: Floats, spread: Floats) -> tuple[Floats, Floats]:
        """The means and deviations of one origin's scores. Its first row needs no update."""
        columns = np.nan_to_num(columns)
        mean, factor = columns @ np.linalg.solve(self.gram, self.moments), self.squares / self.count
        used = np.flatnonzero(scores[1:] == scores[1:]) + 1
        self.gram = self.gram + columns[used].T @ columns[used]
        self.moments = self.moments + columns[used].T @ scores[used]
        self.squares += float(np.sum(((scores - mean) / spread)[used] ** 2))
        self.count += len(used)
        return mean, np.append(spread[0], spread[1:] * np.sqrt(factor))


def _origins(first: int, stop: int) -> Iterator[int]:
    origin = first
    while origin < stop:
        yield origin
        origin += max((origin - first) // _SPACING, 1)
    yield stop


def normal_scores(forecast: Quantiles, values: Floats) -> Floats:
    """Where each value lies in its step's distribution, as a standard normal score.

    A value that has a probability of its own, as a count does, gets the middle of that.
    """
    half = 0.5 * forecast.whole[0]
    low, high = (_inverse(forecast, values + shift) for shift in (-half, half))
    low[(values - half <= 0) & forecast.nonnegative[0] & (values >= 0)] = -np.inf
    normal = NormalDist()
    for t in np.flatnonzero(low < high).tolist():
        side = 1 if low[t] > 0 else -1  # a tail's probability keeps its digits
        tail = (normal.cdf(-side * low[t]) + normal.cdf(-side * high[t])) / 2
        high[t] = -side * normal.inv_cdf(tail) if 0 < tail < 1 else high[t]
    return high


def _inverse(forecast: Quantiles, values: Floats) -> Floats:
    knots = forecast.knots[0]
    if not np.isnan(forecast.powers[0]):
        values = _core.transform(values, np.array([0, len(values)]), forecast.powers)
    i = (knots < values[:, None]).sum(axis=1).clip(1, len(_SCORES) - 1)
    below, above = (knots[np.arange(len(i)), j] for j in (i - 1, i))
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = _SCORES[i - 1] + (values - below) / (above - below) * np.diff(_SCORES)[i - 1]
    # A pattern without any error has no spread. Rounding does not break it.
    exact = (knots[:, 0] == knots[:, -1]) & np.isclose(values, below, 1e-9, 0)
    found: Floats = np.where(exact, 0, scores)
    return found


def _filtered(scores: Floats, loading: Floats, time: Floats) -> tuple[Floats, Floats]:
    """The Kalman filter of the copula: each score's mean and deviation, given those before it."""
    kept = np.exp(-np.abs(np.diff(time, prepend=-np.inf)))
    shared, variance, rows = 0.0, 1.0, []
    for score, a, phi in zip(scores.tolist(), loading.tolist(), kept.tolist(), strict=True):
        shared, variance = phi * shared, 1 - phi * phi * (1 - variance)
        total = max(1 - a * a * (1 - variance), 1e-12)
        rows.append((a * shared, total))
        if score == score:
            gain = a * variance / total
            shared, variance = shared + gain * (score - a * shared), variance * (1 - gain * a)
    mean, totals = np.array(rows).T
    return np.ascontiguousarray(mean), np.sqrt(totals)
