"""Choosing one model a series: differences by tests, then orders by AICc, all series in step."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from lagwise._arima.admissible import degenerate, scores
from lagwise._arima.approximation import imputed, refined
from lagwise._arima.checks import domain_failures, unfit
from lagwise._arima.differences import choose_differences
from lagwise._arima.estimation import estimate
from lagwise._arima.fits import Fits
from lagwise._arima.fitted import ArimaModels, blank_table
from lagwise._arima.naive import NAIVE_NOTE, naive_fits
from lagwise._arima.optimiser import leaders
from lagwise._arima.order import LONGEST_MEMORY, Order, Orders
from lagwise._arima.seasons import carried_season, dropped_season, main_period
from lagwise._arima.specification import Transform, checked_transform, powers
from lagwise._arima.stepwise import Stepwise, replace_rows, searched_fields, update
from lagwise._batch.batch import Batch
from lagwise._checks import integer
from lagwise._models.drivers import fit_alike
from lagwise._models.fitting import Fit, fit_others
from lagwise._models.history import History
from lagwise._models.periods import with_detected
from lagwise._models.protocols import Group, Table
from lagwise._models.terms.kinds import terms_from_json, terms_to_json
from lagwise._models.terms.term import Terms
from lagwise._types import Bools, Floats, Ints

#: Orders are compared on this many last observations plus six seasons; the winner gets them all.
_WINDOW = 5000
LONGEST_SEASON = LONGEST_MEMORY // 3 - 20
_LIMITS = {
    "max_p": 24,
    "max_q": 24,
    "max_P": 4,
    "max_Q": 4,
    "max_order": 32,
    "d": 2,
    "D": 2,
    "max_d": 2,
}
#: Beyond this period only one seasonal AR and MA term is tried.
_LONG_SEASON = 60
#: A pass of a seasonal model takes length × period multiplications. Above this many it is costly.
_COSTLY = 2e5


class Selection(NamedTuple):
    #: Positions of series in the batch, each with their models.
    winners: list[tuple[Ints, ArimaModels]]
    #: All that were compared, for the series that had enough values.
    candidates: Fits


@dataclass(frozen=True)
class Search:
    """The `Method` of `auto_arima`."""

    kind: ClassVar[str] = "auto_arima"
    max_p: int = 5
    max_q: int = 5
    max_P: int = 2
    max_Q: int = 2
    max_order: int = 5
    d: int | None = None
    D: int | None = None
    max_d: int = 2
    constant: bool | None = None
    transform: Transform = None
    terms: Terms = ()

    def checked(self) -> Self:
        """With the options checked."""
        limits: dict[str, Any] = {
            name: integer(name, getattr(self, name), 0, most)
            for name, most in _LIMITS.items()
            if getattr(self, name) is not None or name.startswith("max")
        }
        Order.checked((0, self.d or 0, 0), (0, self.D or 0, 0, 2), self.constant)
        limits["constant"] = None if self.constant is None else bool(self.constant)
        return replace(self, **limits, transform=checked_transform(self.transform))

    @property
    def work(self) -> float:
        return 60.0

    def fit(self, history: History) -> Fit:
        def winners(usable: History, terms: Terms) -> Fit:
            found = replace(self, terms=terms).select(usable).winners
            return [Group(rows, models.as_chosen(usable.take(rows))) for rows, models in found], {}

        return fit_others(
            partial(fit_alike, self.terms, winners),
            history,
            domain_failures(history.data, self.transform),
        )

    def columns(self, regressor_names: tuple[str, ...]) -> Table:
        largest = Order(p=self.max_p, q=self.max_q, P=self.max_P, Q=self.max_Q)
        return blank_table([*largest.names, "mean", "drift"], regressor_names, self.terms)

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **vars(self), "terms": terms_to_json(self.terms)}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        options = {name: value for name, value in saved.items() if name != "kind"}
        options["terms"] = terms_from_json(saved["terms"])
        return cls(**options).checked()

    def select(self, history: History) -> Selection:
        """A model for every series. The transform must suit them all."""
        data, whole = history.data, history.design(self.terms)
        period = main_period(data, with_detected(data, history.periods))
        seasons = carried_season(period, data, LONGEST_SEASON)
        lambdas, stretch = powers(self.transform, data, seasons), recent(whole, seasons)
        costly = stretch.seen * seasons > _COSTLY
        tried = self._compare(stretch, seasons, lambdas, costly)
        fits, solved = self._winners(whole, tried, costly)
        winners, dropped = [], np.where(seasons == 1, period, 0)
        for season in np.unique(dropped[solved]).tolist():
            series = np.flatnonzero(solved & (dropped == season))
            notes = (dropped_season(season),) if season else ()
            models = ArimaModels(fits.of_series(series)[1], self.terms, self.transform, notes)
            winners.append((series, models))
        if len(short := np.flatnonzero(~solved)):
            naive = naive_fits(whole.take(short))
            winners.append((short, ArimaModels(naive, self.terms, None, (NAIVE_NOTE,))))
        return Selection(winners, tried.take(solved[tried.series]))

    def _compare(self, data: Batch, seasons: Ints, lambdas: Floats, costly: Bools) -> Fits:
        """Rough fits of each series' candidates, which all have the same differences."""
        base = choose_differences(data, lambdas, seasons, self.d, self.D, self.max_d)
        if self.constant:  # It allows one difference in all. One that was asked for comes first.
            base.D *= not self.d
            base.d = np.minimum(base.d, 1 - base.D)
        data = imputed(data, seasons, 2 * seasons)
        return Stepwise(data, base, lambdas, self._allowed, self.max_order).run(costly)

    def _winners(self, data: Batch, tried: Fits, costly: Bools) -> tuple[Fits, Bools]:
        """Each series' best candidate, fitted thoroughly, and whether it has one.

        That fit replaces the rough one in `tried`. If it is degenerate, another may take the lead.
        """
        best = leaders(tried.series, scores(tried))
        fits, series = tried.take(best), np.arange(data.size)
        while len(series):
            for part in (series[costly[series]], series[~costly[series]]):
                if len(part):
                    final = self._thoroughly(data, tried.take(best[part]), costly[part[0]])
                    replace_rows(fits, part, final)
                    update(tried, best[part], final)
            ranks = scores(tried)
            before, best = best, leaders(tried.series, ranks)
            series = np.flatnonzero(best != before)
        losers = degenerate(tried)
        losers[best] = False
        tried.loglik[losers] = np.nan  # so that the winner has the lowest AICc in the table
        return fits, (ranks[best] < np.inf) & ~unfit(fits)

    def _thoroughly(self, data: Batch, rough: Fits, costly: bool) -> Fits:
        if costly:
            return refined(data, rough)
        return estimate(data, rough.problems, width=self.max_order)

    def _allowed(self, orders: Orders) -> Bools:
        """Which orders are within the limits."""
        searched, differences = searched_fields(orders), orders.d + orders.D
        limits = np.array([self.max_p, self.max_q, self.max_P, self.max_Q, 1])[:, None]
        seasonal = np.where(orders.s == 1, 0, np.where(orders.s > _LONG_SEASON, 1, 12))
        within = np.asarray(((searched >= 0) & (searched <= limits)).all(axis=0))
        within &= np.maximum(orders.P, orders.Q) <= seasonal
        within &= orders.coefficients <= self.max_order
        if self.constant is None:
            within &= (differences == 1) | (orders.constant == (differences == 0))
        else:
            within &= orders.constant == self.constant
        return within


DEFAULT = Search()


def recent(data: Batch, seasons: Ints) -> Batch:
    """The stretch of each series on which orders are compared."""
    return data.since(data.observed_from_end(_WINDOW + 6 * seasons))
