"""The ensemble's candidates. One rule serves all data.

A group is one scale with one differencing. AICc can compare the models of a group, but not the
groups, so each group has a prior weight instead.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np

from lagwise._arima.order import Order, Orders
from lagwise._arima.seasons import WINDOW, affordable, carried_season
from lagwise._batch.batch import Batch
from lagwise._batch.traits import intermittent, least
from lagwise._models.terms.fourier import Fourier
from lagwise._types import Bools, Floats, Ints

_PLAIN, _ROOT, _LOG = math.nan, 0.5, 0.0
#: What the signs of a series allow.
SIGNED, NONNEGATIVE, POSITIVE = range(3)
#: (λ, d, D, prior). The square root, which lies between additive and multiplicative, does best.
_GROUPS = (
    (_PLAIN, 0, 0, 0.12),
    (_PLAIN, 1, 0, 0.08),
    (_PLAIN, 0, 1, 0.03),
    (_ROOT, 1, 0, 0.48),
    (_ROOT, 0, 1, 0.23),
    (_LOG, 0, 1, 0.03),
    (_LOG, 1, 1, 0.03),
)
#: The prior of each of the two groups that span a second, longer season.
_LONG_PRIOR = 0.5
_PAIRS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0))
_RICH_PAIRS = (*_PAIRS, (2, 1))
_RICH = 150
#: Seasonal terms at this lag or more make each fit dear, so fewer are tried.
_LEAN_PAIRS, _COSTLY_SEASON = ((0, 1), (1, 1), (2, 1)), 24
#: From this lag on, seasonal AR and MA terms are not tried together.
_VERY_COSTLY_SEASON = 60
#: Numbers of Fourier harmonics, and the (p, q) tried with them.
_HARMONICS = ((3, ((1, 0), (0, 1), (1, 1))), (10, ((1, 1),)))
_LONGEST_SEASON, _LONGEST_SECOND_SEASON = 400, 2100
#: Beyond this lag a second season is reached only by differencing at it, which is cheaper.
_LONGEST_AUTOREGRESSION = 700
#: The multiplications that a pass with the second season may take.
_SECOND_SEASON_COST = 5e7


class Plan(NamedTuple):
    """All that decides a series' candidates."""

    #: The lag of the seasonal terms, a multiple of it that is a season too, and a period for
    #: Fourier terms; 1, 0 and 0 where there is none.
    season: int
    second_season: int
    fourier: float
    signs: int
    rich: bool
    #: A period that is left out, or 0.
    dropped: float

    @classmethod
    def of(cls, row: list[float]) -> Plan:
        return cls(int(row[0]), int(row[1]), row[2], int(row[3]), bool(row[4]), row[5])

    @property
    def terms(self) -> tuple[Fourier, ...]:
        return (Fourier(self.fourier, self.harmonics(_HARMONICS[-1][0])),) if self.fourier else ()

    @property
    def window(self) -> int:
        return max(WINDOW, 8 * self.season, 8 * self.second_season, int(4 * self.fourier))

    def harmonics(self, wanted: int) -> int:
        return min(wanted, math.ceil(self.fourier / 2) - 1)


class Candidates(NamedTuple):
    """One row a candidate, group by group, the simplest first; and one prior a group."""

    orders: Orders
    lambdas: Floats
    harmonics: Ints
    groups: Ints
    priors: Floats

    @property
    def firsts(self) -> Ints:
        """Each group's first row."""
        return np.searchsorted(self.groups, np.arange(len(self.priors)))

    @property
    def differencing(self) -> Ints:
        """Each group's d, and its seasonal difference as the lag that it spans."""
        orders = self.orders[self.firsts]
        return np.column_stack([orders.d, orders.D * orders.s])

    @property
    def same_differences(self) -> Bools:
        """Groups × groups: whether two have the same differences."""
        same: Bools = (self.differencing[:, None] == self.differencing).all(axis=2)
        return same


def plans(data: Batch, periods: Floats, nonnegative: bool | None) -> Floats:
    """One row a series, for `Plan.of`."""
    seen, second = data.seen, periods[:, 1] > 0
    short = np.where(second, periods.min(axis=1), periods[:, 0])
    long = np.where(second, periods.max(axis=1), 0.0)
    season = carried_season(short, data, _LONGEST_SEASON)
    nested = (
        (season > 1)
        & (long % season == 0)
        & (long <= np.minimum(12 * season, _LONGEST_SECOND_SEASON))
    )
    nested &= seen >= 2 * long
    nested &= affordable(data, (long * nested).astype(np.int64), _SECOND_SEASON_COST)
    fourier = np.where((short != season) & (short > 2) & (seen >= 2 * short), short, 0.0)
    fourier = np.where((season > 1) & second & ~nested & (seen >= 1.5 * long), long, fourier)
    dropped = np.where(
        (season == 1) & (fourier == 0), short, np.where(nested | (fourier == long), 0, long)
    )
    # Where zeros are common, a root's median would lie far below the mean that users add up.
    signed = (least(data) < 0) | intermittent(data) | (nonnegative is False)
    signs = np.where(signed, SIGNED, np.where(least(data) == 0, NONNEGATIVE, POSITIVE))
    return np.column_stack([season, long * nested, fourier, signs, seen >= _RICH, dropped])


@functools.lru_cache(maxsize=256)
def candidates_of(plan: Plan) -> Candidates:
    """Groups that a series' signs or season rule out hand their prior to the nearest one."""
    scales = {_ROOT: _ROOT if plan.signs > SIGNED else _PLAIN, _PLAIN: _PLAIN}
    scales[_LOG] = _LOG if plan.signs == POSITIVE else scales[_ROOT]
    priors: dict[tuple[float, int, int], float] = {}
    for power, d, D, prior in _GROUPS:
        key = (scales[power], d, D) if plan.season > 1 else (scales[power], max(d, D), 0)
        priors[key] = priors.get(key, 0.0) + prior
    groups = [(power, prior, _orders(plan, d, D)) for (power, d, D), prior in priors.items()]
    if plan.second_season:
        groups += [(scales[_ROOT], _LONG_PRIOR, group) for group in _two_seasons(plan)]
    rows = [(*row, power, i) for i, (power, _, group) in enumerate(groups) for row in group]
    orders, *columns = zip(*rows, strict=True)
    harmonics, lambdas, numbers = map(np.array, columns)
    return Candidates(
        Orders.of(orders), lambdas, harmonics, numbers, np.array([prior for _, prior, _ in groups])
    )


def _orders(plan: Plan, d: int, D: int) -> list[tuple[Order, int]]:
    """Orders, each with its number of harmonics."""
    seasonal = [(0, 1), (1, 1)] if D else [(0, 0), (1, 0), (1, 1)] if plan.season > 1 else [(0, 0)]
    if plan.season >= _VERY_COSTLY_SEASON:
        seasonal.pop()
    rows = []
    for constant in {0: [1], 1: [0, 1], 2: [0]}[d + D]:
        for P, Q in seasonal:
            s = plan.season if P + D + Q else 1
            pairs = _LEAN_PAIRS if s >= _COSTLY_SEASON else _RICH_PAIRS if plan.rich else _PAIRS
            rows += [(Order(p, d, q, P, D, Q, s, constant), 0) for p, q in pairs]
        same_season = round(plan.fourier) == plan.season
        if plan.fourier and not (same_season and D):
            base = Order(d=d, constant=constant)
            if plan.season > 1 and not same_season:
                P, Q = seasonal[0 if D else -1]
                base = base._replace(P=P, D=D, Q=Q, s=plan.season)
            sizes = {plan.harmonics(harmonics): pairs for harmonics, pairs in reversed(_HARMONICS)}
            rows += [(base._replace(p=p, q=q), size) for size in sizes for p, q in sizes[size]]
    return rows


def _two_seasons(plan: Plan) -> list[list[tuple[Order, int]]]:
    """Difference at either season, and reach the other with autoregressive terms."""
    s, long = plan.season, plan.second_season
    outward = [Order(p, 0, q, long // s, 1, 1, s) for p, q in ((1, 0), (1, 1), (2, 0))]
    inward = [Order(p, 0, q, 0, 1, 1, long) for p, q in [(3, 1)] + [(s + 2, 0)] * (s <= 24)]
    groups = [inward] if long > _LONGEST_AUTOREGRESSION else [outward, inward]
    return [[(order, 0) for order in group] for group in groups]
