"""Gross outliers, found by medians and replaced, so that one value cannot take a model over."""

from typing import Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.differences import without_regressors
from lagwise._batch.batch import Batch
from lagwise._batch.traits import least, most
from lagwise._calendar.stored import require
from lagwise._models.periods import with_detected
from lagwise._storage.arrays import array_from_json, array_to_json
from lagwise._types import Floats, Ints

#: A series with more outliers than this keeps them all.
_MOST = 100
#: An outlier stays if the regressors explain this share of it, as their effect may be curved.
_EXPLAINED = 0.2


class Outliers(NamedTuple):
    """One row a series."""

    #: Padded with -1.
    positions: Ints
    replacements: Floats

    @classmethod
    def none(cls, count: int) -> Outliers:
        return cls(np.empty((count, 0), np.int64), np.empty((count, 0)))

    def take(self, series: Ints) -> Outliers:
        return Outliers(self.positions[series], self.replacements[series])

    def replaced(self, data: Batch) -> Batch:
        if not self.positions.size:
            return data
        values, used = data.values.copy(), self.positions >= 0
        values[(data.offsets[:-1, None] + self.positions)[used]] = self.replacements[used]
        return data._replace(values=values)

    def to_json(self) -> dict[str, Any]:
        return {name: array_to_json(array) for name, array in self._asdict().items()}

    @classmethod
    def from_json(cls, saved: Any, lengths: Ints) -> Outliers:
        """Those of series with these lengths."""
        positions = array_from_json(saved["positions"], "i8")
        values = array_from_json(saved["replacements"])
        require(positions.shape == values.shape == (len(lengths), values.shape[1]), "outliers")
        require((positions < lengths[:, None]) & np.isfinite(values), "outliers")
        return cls(positions, values)


class Cleaned(NamedTuple):
    """A batch without its outliers."""

    data: Batch
    #: With those that were unknown found from the values.
    periods: Floats
    outliers: Outliers
    #: The height of an outlier at each series' end, or zero.
    last_height: Floats


def without_outliers(data: Batch, periods: Floats) -> Cleaned:
    """Outliers hide periods, and one at the end can be told only once the season is known."""
    known = periods
    if np.isnan(periods).any():
        earlier = np.maximum(data.observed_from_end(1), 1)
        known = with_detected(data.take(np.arange(data.size), 0, earlier), periods)
    outliers, last_height = find_outliers(data, known[:, 0].round().astype(np.int64))
    data = outliers.replaced(data)
    return Cleaned(data, with_detected(data, periods), outliers, last_height)


def find_outliers(data: Batch, seasons: Ints) -> tuple[Outliers, Floats]:
    """Each series' outliers, and the height of one at its end.

    A series that is never negative is judged by its square roots, as its noise grows with it.
    """
    lambdas = np.where((least(data) < 0) | bool(data.regressors.shape[1]), np.nan, 0.5)
    values = without_regressors(data, lambdas)
    excess, last_height = _core.find_spikes(values, data.offsets, seasons)
    if not excess.any():
        return Outliers.none(data.size), last_height
    if data.regressors.shape[1]:
        effect = np.nan_to_num(data.values - values)
        effect -= (np.add.reduceat(effect, data.offsets[:-1]) / data.seen).repeat(data.lengths)
        excess[np.abs(effect) > _EXPLAINED * np.abs(excess)] = 0
    counts = data.tally(excess != 0)
    counts[counts > _MOST] = 0
    at = np.flatnonzero(excess * counts.repeat(data.lengths))
    used = np.arange(counts.max()) < counts[:, None]
    positions, scaled = np.full(used.shape, -1), np.zeros(used.shape)
    positions[used] = data.positions[at]
    scaled[used] = _core.transform(data.values, data.offsets, lambdas)[at] - excess[at]
    # A replacement stays within the range of the other values.
    others = data._replace(values=data.values.copy())
    others.values[at] = np.nan
    limits = least(others)[:, None], most(others)[:, None]
    replacements = _core.untransform(scaled, lambdas).clip(*limits)
    at_end = (positions == data.observed_from_end(1)[:, None]).any(axis=1)
    return Outliers(positions, replacements), last_height * at_end
