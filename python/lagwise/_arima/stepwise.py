"""Hyndman and Khandakar's local search over orders, for all series of a batch in step."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from lagwise._arima.admissible import estimable, scores
from lagwise._arima.approximation import rough_estimate
from lagwise._arima.fits import Fits, Problems
from lagwise._arima.optimiser import leaders
from lagwise._arima.order import Order, Orders
from lagwise._arima.starts import Starts
from lagwise._batch.batch import Batch
from lagwise._types import Bools, Floats, Ints

#: In a shorter series large models mostly win by chance, so the search must earn its way to them.
_SHORT = 50
_SMALL = [(0, 0), (1, 0), (0, 1), (1, 1)]
#: A search begins with these, added to a series' differences, and then moves from its best model.
_FIRST = Orders.of(
    [
        Order(p=p, q=q, P=P, Q=Q, s=0, constant=constant)
        for constant in (0, 1)
        for P, Q in _SMALL
        for p, q in [*_SMALL, (2, 0), (0, 2), *[(3, 0), (2, 2)] * (P + Q == 0)]
    ]
)
_AROUND = [step for step in itertools.product((-1, 0, 1), repeat=2) if any(step)]
#: Two terms of one kind can stand in for one of the other, and the models between are often worse.
_TRADES = [(2, -1), (-1, 2)]
_MOVES = Orders.of(
    [Order(p=p, q=q, s=0) for p, q in _AROUND + _TRADES]
    + [Order(P=P, Q=Q, s=0) for P, Q in _AROUND]
    + [Order(s=0, constant=change) for change in (-1, 1)]
)
_SEASONAL_TERMS = Orders.of([Order(P=P, Q=Q, s=0) for P, Q in _SMALL[1:]])


class Stepwise:
    """A search among the `allowed` orders that have the differences and season of `base`."""

    def __init__(
        self,
        data: Batch,
        base: Orders,
        lambdas: Floats,
        allowed: Callable[[Orders], Bools],
        most_terms: int,
    ) -> None:
        self._data, self._base, self._lambdas = data, base, lambdas
        self._allowed, self._most_terms = allowed, most_terms
        self._seen, self._known = data.seen, np.empty(0, dtype=np.int64)
        self._tried = Fits.none()

    def run(self, costly: Bools) -> Fits:
        """Rough fits of a grid of small models, then of the neighbours of the best until it stays.

        Lags near a long season hardly bear on the first few. So where seasonal terms are `costly`,
        p and q are chosen without them, and they are added to the best model only.
        """
        series, centres, moves = np.arange(self._data.size), self._base, _FIRST
        while True:
            which, orders = series.repeat(len(moves)), centres.plus_each(moves)
            plain = orders.p + orders.q
            wanted = (plain <= 2) | (self._seen[which] >= _SHORT) | (moves is _MOVES)
            room = (orders.P + orders.Q == 0) & (plain < max(self._most_terms, 2))
            if not self._fit_new(which, orders, wanted & (room | ~costly[which])):
                break
            series, centres, moves = *self._leaders(), _MOVES
        self._restart_smaller()
        if costly.any():
            series, centres = self._leaders()
            which = series.repeat(len(_SEASONAL_TERMS))
            self._fit_new(which, centres.plus_each(_SEASONAL_TERMS), costly[which])
        return self._tried

    def _fit_new(self, series: Ints, orders: Orders, wanted: Bools) -> bool:
        """Fit those of the wanted rows that are admissible and new. False if none is."""
        orders.s, codes = self._base.s[series], series
        for field in searched_fields(orders):
            codes = 64 * codes + field + 1
        new = wanted & self._allowed(orders) & ~np.isin(codes, self._known)
        new &= estimable(orders, self._seen[series], self._data.regressors.shape[1])
        if not new.any():
            return False
        orders.s[orders.P + orders.D + orders.Q == 0] = 1
        problems = Problems(series, orders, self._lambdas[series]).take(new)
        fits = rough_estimate(self._data, problems, self._most_terms)
        if len(self._known):
            fits = Fits.join([self._tried, fits])
        self._tried = fits.take(np.argsort(fits.series, kind="stable"))
        self._known = np.concatenate([self._known, codes[new]])
        return True

    def _leaders(self) -> tuple[Ints, Orders]:
        """The series that have a usable model, and the best order of each."""
        ranks = scores(self._tried)
        best = leaders(self._tried.series, ranks)
        series = np.flatnonzero(np.isfinite(ranks[best]))
        return series, self._tried.orders[best[series]]

    def _restart_smaller(self) -> None:
        """Give more starts to the models one term smaller than the best.

        One start can leave such a model at a local optimum, and a needless term would then win.
        """
        tried, orders = self._tried, self._tried.orders
        fewer = searched_fields(orders[leaders(tried.series, scores(tried))[tried.series]])
        fewer -= searched_fields(orders)
        mixed = (orders.p > 0) & (orders.q > 0)
        rows = np.flatnonzero((fewer >= 0).all(axis=0) & (fewer.sum(axis=0) == 1) & mixed)
        if len(rows):
            problems = tried.problems.take(rows)
            again = rough_estimate(self._data, problems, self._most_terms, Starts.REAL_PAIRS)
            update(tried, rows, again)


def searched_fields(orders: Orders) -> Ints:
    """The fields that a search varies, one a row."""
    return np.array([orders.p, orders.q, orders.P, orders.Q, orders.constant])


def update(tried: Fits, rows: Ints, thorough: Fits) -> None:
    """Replace rows of the table by more thorough fits, where those are on the same observations."""
    same = tried.nobs[rows] == thorough.nobs
    replace_rows(tried, rows[same], thorough if same.all() else thorough.take(same))


def replace_rows(fits: Fits, rows: Ints, others: Fits) -> None:
    pairs: Any = zip(fits, others, strict=True)
    for column, other in pairs:
        column[rows] = other
