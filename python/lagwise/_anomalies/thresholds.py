"""How far an effect must stand out before it is an anomaly."""

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._batch.traits import by_place, least, most, places
from lagwise._explore.breaks import double_breaks
from lagwise._types import Floats, Ints

#: For each kind, the chance of any alarm in a clean series, were its model known. A lasting effect
#: gets less, because a model chosen without it makes it look clearer than it is.
_FALSE_ALARMS = (0.025, 0.002, 0.002)
#: Chance alone gives the relative noise at one place a variance of about 1 / cycles. Differences
#: between places count only beyond this multiple of that.
_CHANCE = 2.0
#: The least relative noise that a place is taken to have.
_QUIETEST = 0.1
#: A series with no more changes than two spikes make shows no resolution.
_FEW_CHANGES = 4
#: At a date that is known, this share of a threshold is about the 1% point of a single test.
_KNOWN_DATE = 0.55
#: The model may place a break so many steps from where it was seen.
_AROUND = np.arange(-1, 2)


def default_thresholds(seen: Ints) -> Floats:
    """Bonferroni's bound for each series and kind, widened as Student's t is."""
    counts, which = np.unique(seen, return_inverse=True)
    z = -np.vectorize(_core.normal_quantile)(np.divide(_FALSE_ALARMS, 2 * counts[:, None]))
    freedom = np.maximum(0.8 * counts[:, None] - 3, 1)
    widened: Floats = z * (1 + (z * z + 1) / (4 * freedom))
    return widened[which]


def leniency(data: Batch, periods: Floats) -> Floats:
    """At each position, the share of its threshold that a level shift needs.

    Where `find_breaks` sees both the level and the variance change, the date is not one of many.
    """
    shares = np.ones(len(data.values))
    for i, own in enumerate(periods.tolist()):
        for at in double_breaks(data.series(i), tuple(each for each in own if each > 1)):
            shares[data.offsets[i] + at + _AROUND] = _KNOWN_DATE
    return shares


def relative_noise(data: Batch, lambdas: Floats, seasons: Ints) -> Floats:
    """At each position, the noise of its place in the season over that of all places."""
    scaled = data._replace(values=_core.transform(data.values, data.offsets, lambdas))
    noise = np.abs(scaled.differenced(seasons).differenced(np.ones_like(seasons)).values)
    sums, counts, firsts = by_place(data._replace(values=noise), seasons)
    cycles, measured = np.maximum(counts, 1), counts > 0
    number = np.add.reduceat(measured, firsts)

    def mean(values: Floats) -> Floats:
        """Over the places that have a measure, as under two cycles some lack; 1 if none has."""
        totals = np.add.reduceat(values * measured, firsts)
        return np.where(number > 0, totals / np.maximum(number, 1), 1).repeat(seasons)

    typical = mean(sums / cycles)
    known = measured & (typical > 0)
    apart = np.divide(sums / cycles - typical, typical, where=known, out=np.zeros(len(sums)))
    # Only the share of the differences that chance does not explain counts (James and Stein).
    spread, chance = mean(apart**2), mean(_CHANCE / cycles)
    relative = 1 + apart * np.maximum(spread - chance, 0) / np.maximum(spread, chance)
    relative = np.maximum(relative / np.sqrt(mean(relative**2)), _QUIETEST)
    # A value takes part in the change to it and in the change from it.
    noises: Floats = np.maximum(*(relative[places(data, seasons, ahead)] for ahead in (0, 1)))
    return noises


def resolution(data: Batch) -> Floats:
    """The least change in each series, as 1 is in counts; zero if it seldom changes."""
    changes = np.abs(data.differenced(np.ones(data.size, np.int64)).values)
    smallest = np.minimum.reduceat(np.where(changes > 0, changes, np.inf), data.offsets[:-1])
    return np.where(data.tally(changes > 0) > _FEW_CHANGES, smallest, 0)


def least_sigmas(data: Batch, lambdas: Floats, seasons: Ints) -> Floats:
    """Half of a change that is never an anomaly, on each series' scale.

    That is its resolution; or where sales come at no set times, a sale of the usual size.
    """
    sales = data.tally(data.values > 0)
    repeats = data._replace(values=np.sign(data.values)).differenced(seasons)
    surprising = data.tally(np.abs(repeats.values) > 0) * data.seen > sales * repeats.seen
    sporadic = (least(data) == 0) & surprising & (sales > 1)
    total = np.add.reduceat(np.nan_to_num(data.values), data.offsets[:-1])
    sale = (total - most(data)) / np.maximum(sales - 1, 1)  # the largest may be the anomaly
    level = np.where(sporadic, 0, total / data.seen)
    pairs = np.column_stack([level, level + np.where(sporadic, sale, resolution(data))])
    scaled = _core.transform(pairs.ravel(), 2 * np.arange(data.size + 1), lambdas)
    halves: Floats = np.nan_to_num(scaled[1::2] - scaled[::2]) / 2
    return halves
