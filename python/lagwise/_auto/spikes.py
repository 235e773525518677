"""Gross outliers, which an ensemble replaces so that one value cannot take it over."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._auto.differences import without_regressors
from lagwise._auto.seasons import with_detected
from lagwise._batch.batch import Batch
from lagwise._batch.traits import least, most
from lagwise._types import Floats, Ints

#: A series with more spikes than this keeps them all.
_MOST = 100
#: A spike stays if the regressors move its row by this share of it: their effect may be curved.
_EXPLAINED = 0.2


class Spikes(NamedTuple):
    """One row a series."""

    #: Padded with -1.
    positions: Ints
    replacements: Floats

    @classmethod
    def none(cls, count: int) -> Spikes:
        return cls(np.empty((count, 0), np.int64), np.empty((count, 0)))

    def take(self, series: Ints) -> Spikes:
        return Spikes(self.positions[series], self.replacements[series])

    def removed(self, data: Batch) -> Batch:
        if not self.positions.size:
            return data
        values, used = data.values.copy(), self.positions >= 0
        values[(data.offsets[:-1, None] + self.positions)[used]] = self.replacements[used]
        return data._replace(values=values)


class Calmed(NamedTuple):
    """A batch without its spikes."""

    data: Batch
    #: With those that were unknown found from the values.
    periods: Floats
    spikes: Spikes
    #: The height of a spike at each series' end, or zero.
    doubt: Floats


def calmed(data: Batch, periods: Floats) -> Calmed:
    """Spikes hide periods, and a spike at the end can be told only once the season is known."""
    known = periods
    if np.isnan(periods).any():
        earlier = np.maximum(data.observed_from_end(1), 1)
        known = with_detected(data.take(np.arange(data.size), 0, earlier), periods)
    spikes, doubt = find_spikes(data, known[:, 0].round().astype(np.int64))
    data = spikes.removed(data)
    return Calmed(data, with_detected(data, periods), spikes, doubt)


def find_spikes(data: Batch, seasons: Ints) -> tuple[Spikes, Floats]:
    """Each series' spikes, and the height of one at its end.

    A series that is never negative is judged by its square roots, as its noise grows with it.
    """
    lambdas = np.where((least(data) < 0) | bool(data.regressors.shape[1]), np.nan, 0.5)
    values = without_regressors(data, lambdas)
    excess, last_height = _core.find_spikes(values, data.offsets, seasons)
    if not excess.any():
        return Spikes.none(data.size), last_height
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
    return Spikes(positions, replacements), last_height * at_end
