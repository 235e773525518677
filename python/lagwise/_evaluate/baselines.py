"""The forecasts that any model should beat."""

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._types import Floats, Ints


def baselines(train: Batch, seasons: Ints, steps: int) -> dict[str, Floats]:
    """Each is series × steps. Every series has an observed value."""
    starts, ahead = train.offsets[:-1, None], train.lengths[:, None] + np.arange(steps)
    first, last = (train.observed_from_end(back)[:, None] for back in (train.seen, 1))
    naive = train.values[starts + last].repeat(steps, axis=1)
    slope = (naive - train.values[starts + first]) / np.maximum(last - first, 1)
    shares = np.nan_to_num(train.values) / train.seen.repeat(train.lengths)  # a sum could overflow
    average = np.add.reduceat(shares, train.offsets[:-1])
    return {
        "naive": naive,
        "seasonal naive": _last_season(train, ahead, last, seasons[:, None], naive),
        "drift": naive + slope * (ahead - last),
        "average": average[:, None].repeat(steps, axis=1),
    }


def step_sizes(train: Batch) -> Floats:
    """The root mean square of each series' changes, which RMSSE divides by; NaN if it is 0."""
    changes = np.abs(train.differenced(np.ones(train.size, np.int64)).values)
    sizes = np.hypot.reduceat(np.nan_to_num(changes), train.offsets[:-1])
    pairs = np.maximum(train.tally(changes == changes), 1)
    return np.where(sizes > 0, sizes / np.sqrt(pairs), np.nan)


def _last_season(train: Batch, ahead: Ints, last: Ints, seasons: Ints, fallback: Floats) -> Floats:
    """The latest observed value at the same place in the season."""
    places = last - (last - ahead) % seasons
    found = np.full(ahead.shape, np.nan)
    while (wanted := np.isnan(found) & (places >= 0)).any():
        found[wanted] = train.values[(train.offsets[:-1, None] + places)[wanted]]
        places = places - seasons
    return np.where(np.isnan(found), fallback, found)
