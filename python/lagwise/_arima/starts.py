"""Starting points that between them reach the likelihood's separate optima.

Local optima arise where an AR root nearly cancels an MA root: such a pair is a narrow peak or
notch in the spectrum, and it can sit at any frequency. So besides Burg's estimate there is a start
with such a pair at each of several frequencies.
"""

import enum
import functools
import math

import numpy as np

from lagwise._arima.order import Order, Orders
from lagwise._arima.restrictions import Restrictions, from_partials
from lagwise._batch.batch import offsets_of, ranges
from lagwise._core import Likelihood
from lagwise._types import Floats, Ints

#: (φ, θ) for pairs at frequencies 0 and π, and (Φ, Θ) for the seasonal ones.
_REAL_PAIRS = ((0.8, -0.95), (-0.6, 0.9))
_SEASONAL_PAIR = (0.9, -0.8)
#: The frequency over π and the moduli of the inverse AR and MA roots.
_COMPLEX_PAIRS = (
    (0.06, 0.9, 0.97),
    (0.17, 0.95, 0.88),
    (0.42, 0.95, 0.88),
    (0.58, 0.95, 0.88),
    (0.75, 0.95, 0.88),
)
#: A pure moving average can have a second optimum where it undoes a difference.
_NEAR_UNIT_MA = -0.9
#: It has another where it smooths, with all its inverse roots negative.
_SMOOTHING_ROOT = -0.5
#: The first coefficients of a denominator that are compared before the search.
_DECAYS = np.array([-0.6, 0.1, 0.6, 0.9, 0.98])


class Starts(enum.IntEnum):
    """How hard to look for the best optimum."""

    BURG = 0
    REAL_PAIRS = 1
    ALL = 2


def starting_points(orders: Orders, burg: Floats, effort: Starts) -> tuple[Ints, Floats]:
    """Each start's problem, in order, and the starts. Burg's is each problem's first."""
    width = burg.shape[1]
    if len(orders) == 1:
        table = _table(orders.one(0), width, effort)
        return np.zeros(len(table), dtype=np.int64), np.where(np.isnan(table), burg, table)
    codes = ((orders.p * 128 + orders.q) * 128 + orders.P) * 128 + orders.Q
    _, first, kind = np.unique(codes, return_index=True, return_inverse=True)
    tables = [_table(order, width, effort) for order in orders[first]]
    counts = np.array([len(table) for table in tables])
    table = np.concatenate(tables)[ranges(offsets_of(counts)[kind], counts[kind])]
    problems = np.repeat(np.arange(len(orders)), counts[kind])
    return problems, np.where(np.isnan(table), burg[problems], table)


def restricted_starts(likelihood: Likelihood, restrictions: Restrictions) -> tuple[Ints, Floats]:
    """As `starting_points`: those of a plain model with as many free coefficients in each part.

    A start that the held values make non-stationary gives way to the restrictions' anchor.
    """
    anchor, polynomials = restrictions.anchor, restrictions.polynomials
    p, q, P, Q = (len(polynomial.coordinates) for polynomial in polynomials[:4])
    width, arma = max(len(anchor), 1), p + q + P + Q
    complete = all(polynomial.complete for polynomial in polynomials[:4])
    first = likelihood.burg_starts(width)
    table = _table(Order(p, 0, q, P, 0, Q), width, Starts.ALL, complete)
    first[:, arma : len(anchor)] = anchor[arma:]
    rows = np.arange(len(first))
    if not all(polynomial.complete for polynomial in polynomials):
        table = np.vstack([table, table[:1]])
        table[-1, :arma] = anchor[:arma]
        for ar in (polynomials[0], polynomials[2]):
            if not ar.complete:
                table[1:-1, ar.coordinates] = from_partials(table[1:-1, ar.coordinates])
        bad = np.isnan(likelihood.solve(rows, first, False)[0])
        first[bad, : len(anchor)] = anchor
        table = table if q + Q else table[:1]
    for denominator in polynomials[4:]:
        if denominator.complete:
            trials, at = first.repeat(len(_DECAYS), axis=0), denominator.coordinates.start
            trials[:, at] = np.tile(np.arctanh(_DECAYS), len(rows))
            logliks = likelihood.solve(rows.repeat(len(_DECAYS)), trials, False)[0]
            logliks = np.nan_to_num(logliks, nan=-np.inf).reshape(len(rows), -1)
            best = (logliks - 1e-6 * np.abs(_DECAYS)).argmax(axis=1)  # the least, among equals
            first[:, at] = np.arctanh(_DECAYS[best])
    starts = np.where(np.isnan(table), first[:, None], table)
    return rows.repeat(len(table)), starts.reshape(-1, width)


@functools.lru_cache(maxsize=1024)
def _table(order: Order, width: int, effort: Starts, every_lag: bool = True) -> Floats:
    """One start a row; NaN keeps Burg's value."""
    p, q, P, Q = order.p, order.q, order.P, order.Q
    starts = [np.full(width, np.nan)]

    def add(first: int, sizes: tuple[int, int], partials: list[float], ma: list[float]) -> None:
        start = starts[0].copy()
        start[first : first + sum(sizes)] = 0
        start[first : first + len(partials)] = np.arctanh(partials)
        start[first + sizes[0] : first + sizes[0] + len(ma)] = ma
        starts.append(start)

    if effort >= Starts.REAL_PAIRS and p and q:
        for phi, theta in _REAL_PAIRS:
            add(0, (p, q), [phi], [theta])
    if effort == Starts.ALL:
        if q and not p:
            add(0, (p, q), [], [_NEAR_UNIT_MA])
        for first, ar_size, ma_size in ((0, p, q), (p + q, P, Q)):
            if ma_size > 1 and not ar_size and every_lag:
                smooth = np.poly(np.full(min(ma_size, 4), _SMOOTHING_ROOT))[1:]
                add(first, (0, ma_size), [], smooth.tolist())
        if P and Q:
            add(p + q, (P, Q), [_SEASONAL_PAIR[0]], [_SEASONAL_PAIR[1]])
        for frequency, ar, ma in _COMPLEX_PAIRS if min(p, q) > 1 else ():
            twice = 2 * math.cos(math.pi * frequency)
            add(0, (p, q), [twice * ar / (1 + ar * ar), -ar * ar], [-twice * ma, ma * ma])
    return np.array(starts)
