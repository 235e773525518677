"""What a hierarchy adds to a panel's forecast: regressors for its sums, and means that add up."""

from typing import Any

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._batch.traits import least
from lagwise._models.moved import Move
from lagwise._panel.aggregation import typical
from lagwise._panel.reconciliation import reconcile
from lagwise._types import Bools, Floats

#: A series' usual change is taken from so many last rows.
_RECENT = 60
#: A series without a forecast takes up what its aggregates leave: it has this much more weight.
_UNKNOWN = 100.0


def summed_future(sums: Any, future: Floats, usable: Bools, names: tuple[str, ...]) -> Floats:
    """Series × steps × regressors, with the aggregates' taken from their `usable` members."""
    count, future = sums.shape[0], future.copy()
    for j, name in enumerate(names):
        members = np.where(usable[count:, None], future[count:, :, j], np.nan)
        future[:count, :, j] = typical(sums, members, name)
    future[np.flatnonzero(sums @ usable[count:] == 0)] = 0
    return future


def coherent(sums: Any, data: Batch, means: Floats, ended: Bools, floored: bool | None) -> Move:
    """From the `means` of all series, NaN for those that have none, to means that add up.

    A series gives way in proportion to its usual change from step to step, over its number of
    members. So small series keep their size, and an aggregate, whose trend and seasons are clearer,
    is trusted more than the sum of its members. One that has `ended` is zero.
    """
    count, used = sums.shape[0], np.flatnonzero(data.lengths)
    known, nonnegative = np.isfinite(means.sum(axis=1)), np.full(data.size, bool(floored))
    before, weights = _zeroed(means, ~known), _usual_changes(data)
    if floored is None and len(own := used[used >= count]):
        nonnegative[used] = True  # an aggregate follows its members
        nonnegative[own] = ~(least(data._replace(offsets=data.offsets[np.append(own, -1)])) < 0)
    nonnegative[:count] &= sums @ (~nonnegative[count:] & (data.lengths[count:] > 0)) == 0
    weights = np.where(nonnegative, np.minimum(weights, np.abs(before).mean(axis=1)), weights)
    weights[~known & (data.lengths > 0)] = _UNKNOWN * weights.max()
    weights[:count] /= np.diff(sums.indptr)
    weights[ended], base = 0, _zeroed(before, ended)
    trusted = np.where(known[:count] & ~ended[:count], weights[:count], np.nan)
    bottom = reconcile(
        sums, base[count:], base[:count], weights[count:], trusted, nonnegative[count:]
    )
    move = Move.between(before, np.vstack([sums @ bottom, bottom]), nonnegative)
    gone = np.append(sums @ ~ended[count:] == 0, ended[count:])
    move.factor[gone], move.shift[gone], move.means[~known] = 0, 0, np.nan
    return move


def _zeroed(means: Floats, rows: Bools) -> Floats:
    return np.where(rows[:, None], 0, means) if rows.any() else means


def _usual_changes(data: Batch) -> Floats:
    """The mean absolute change of each series' recent values; 0 if there is none."""
    # Each series is cut in two without a copy. A lag beyond its length skips the older part.
    stops, older = data.offsets[1:], np.maximum(data.lengths - _RECENT - 1, 0)
    offsets = np.append(0, np.column_stack([data.offsets[:-1] + older, stops]))
    lags = np.column_stack([older + 1, np.ones_like(older)]).ravel()
    return np.nan_to_num(_core.naive_scales(data.values, offsets, lags)[1::2])
