"""Choosing one model a series: differences by tests, then orders by AICc, all series in step."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np

from lagwise._arima.estimation import estimate
from lagwise._arima.faults import unfit
from lagwise._arima.fits import COUNTS, Fits, Problems
from lagwise._arima.optimiser import leaders
from lagwise._arima.specification import (
    LONGEST_MEMORY,
    Order,
    Transform,
    Waves,
    checked_transform,
    checked_waves,
    powers,
)
from lagwise._arima.starts import Starts
from lagwise._auto.cohorts import Cohort, alike, last_resort, waved
from lagwise._auto.differences import choose_differences
from lagwise._auto.seasons import carried_season, dropped_season, main_period, with_detected
from lagwise._auto.shortcuts import filled, rough_estimate
from lagwise._batch.batch import Batch
from lagwise._checks import integer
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
#: A choice is (p, q, P, Q, constant), and sits in these columns of an order.
_COLUMNS = [0, 2, 3, 5, 7]
_SQUARE = [(0, 0), (1, 0), (0, 1), (1, 1)]
_FIRST = np.array(
    [(*a, *b, c) for c in (0, 1) for b in _SQUARE for a in [*_SQUARE, (2, 0), (0, 2), (2, 2)]]
)
_AROUND = [step for step in itertools.product((-1, 0, 1), repeat=2) if any(step)]
_MOVES = np.array(
    [(*step, 0, 0, 0) for step in _AROUND]
    + [(0, 0, *step, 0) for step in _AROUND]
    + [(0, 0, 0, 0, -1), (0, 0, 0, 0, 1)]
)


class Search(NamedTuple):
    """The method of `auto_arima`."""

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
    waves: Waves = ()

    def checked(self, transform: Any, fourier: Any) -> Search:
        """With the limits checked, and with these options."""
        limits: dict[str, Any] = {
            name: integer(name, getattr(self, name), 0, most)
            for name, most in _LIMITS.items()
            if getattr(self, name) is not None or name.startswith("max")
        }
        Order.checked((0, self.d or 0, 0), (0, self.D or 0, 0, 2), self.constant)
        limits["constant"] = None if self.constant is None else bool(self.constant)
        return Search(
            **limits, transform=checked_transform(transform), waves=checked_waves(fourier)
        )

    @property
    def work(self) -> float:
        return 60.0

    def fit(self, data: Batch, periods: Floats) -> list[Cohort]:
        period = main_period(data, with_detected(data, periods))
        seasons = carried_season(period, data, LONGEST_SEASON)
        whole = waved(data, self.waves)
        window = recent(whole, seasons)
        lambdas = powers(self.transform, data, seasons)
        base = choose_differences(window, lambdas, seasons, self.d, self.D, self.max_d)
        if self.constant:  # It allows one difference in all. One that was asked for comes first.
            base[:, 4] *= not self.d
            base[:, 1] = np.minimum(base[:, 1], 1 - base[:, 4])
        window, _ = filled(window, seasons, 2 * seasons)
        tried = self._explore(window, Problems(np.arange(data.size), base, lambdas))
        self._reconsider(window, tried)
        best = leaders(tried.series, _scores(tried))
        winners = estimate(whole, tried.problems.take(best), width=self.max_order)
        solved = np.flatnonzero((_scores(tried)[best] < np.inf) & ~unfit(winners))
        cohorts = []
        if len(solved):
            _update(tried, best, winners)
            found = Cohort(
                np.arange(data.size), winners, self.waves, self.transform, (), None, tried
            )
            for (dropped,), some in alike(np.where(seasons == 1, period, 0)[solved, None]):
                notes = (dropped_season(dropped),) if dropped else ()
                cohorts.append(found.take(solved[some])._replace(notes=notes))
        if len(solved) < data.size:
            cohorts.append(last_resort(data, np.delete(np.arange(data.size), solved), self.waves))
        return cohorts

    def _explore(self, data: Batch, base: Problems) -> Fits:
        """A grid of small models, then the neighbours of each series' best until it stays."""
        series, choices = base.series, np.broadcast_to(_FIRST, (data.size, *_FIRST.shape))
        tried: Fits | None = None
        known = np.empty(0, dtype=np.int64)
        while True:
            which, choices = series.repeat(choices.shape[1]), choices.reshape(-1, len(_COLUMNS))
            codes = which << 32 | (choices + 1) @ 64 ** np.arange(len(_COLUMNS))
            new = self._allowed(base.orders[which], choices) & ~np.isin(codes, known)
            if tried is not None and not new.any():
                return tried
            problems = base.take(which[new])
            problems.orders[:, _COLUMNS] = choices[new]
            problems.orders[~problems.orders[:, 3:6].any(axis=1), 6] = 1
            fits = rough_estimate(data, problems, self.max_order)
            tried = fits if tried is None else Fits.join([tried, fits])
            tried = tried.take(np.argsort(tried.series, kind="stable"))
            known = np.concatenate([known, codes[new]])
            best = tried.take(leaders(tried.series, _scores(tried)))
            series = np.flatnonzero(np.isfinite(_scores(best)))
            choices = best.orders[series][:, None, _COLUMNS] + _MOVES

    def _reconsider(self, data: Batch, tried: Fits) -> None:
        """Give more starts to the models one term smaller than the best, in place.

        One start can leave such a model at a local optimum, and a needless term would then win.
        """
        best = tried.orders[leaders(tried.series, _scores(tried))][tried.series]
        fewer = (best - tried.orders)[:, _COLUMNS]
        mixed = tried.orders[:, [0, 2]].all(axis=1)
        rows = np.flatnonzero((fewer >= 0).all(axis=1) & (fewer.sum(axis=1) == 1) & mixed)
        if len(rows):
            again = rough_estimate(
                data, tried.problems.take(rows), self.max_order, Starts.REAL_PAIRS
            )
            _update(tried, rows, again)

    def _allowed(self, base: Ints, choices: Ints) -> Bools:
        differences, s = base[:, 1] + base[:, 4], base[:, 6]
        seasonal = np.where(s == 1, 0, np.where(s > _LONG_SEASON, 1, 12))[:, None]
        limits = [self.max_p, self.max_q, self.max_P, self.max_Q, 1]
        within = np.asarray(((choices >= 0) & (choices <= limits)).all(axis=1))
        within &= (choices[:, 2:4] <= seasonal).all(axis=1)
        within &= choices[:, :4].sum(axis=1) <= self.max_order
        if self.constant is None:
            within &= (differences == 1) | (choices[:, 4] == (differences == 0))
        else:
            within &= choices[:, 4] == self.constant
        return within


DEFAULT = Search()


def recent(data: Batch, seasons: Ints) -> Batch:
    """The stretch of each series on which orders are compared."""
    return data.since(data.observed_from_end(_WINDOW + 6 * seasons))


def _scores(fits: Fits) -> Floats:
    """AICc, except that a model which leaves no error beats all, the smaller the better."""
    scores = np.where(fits.exact & (fits.orders @ COUNTS == 0), -1e300 / fits.size, fits.aicc)
    return np.where(unfit(fits), np.inf, scores)


def _update(tried: Fits, rows: Ints, winners: Fits) -> None:
    """Replace rows of the table by more thorough fits, where those are on the same observations."""
    same = tried.nobs[rows] == winners.nobs
    for column, final in zip(tried, winners, strict=True):
        column[rows[same]] = final[same]
