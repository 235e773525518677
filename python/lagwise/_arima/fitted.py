"""One ARIMA model for each of several series."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from lagwise import _core
from lagwise._arima.checks import outside_domain
from lagwise._arima.fits import Fits
from lagwise._arima.model import Model
from lagwise._arima.specification import Specification, Transform, checked_transform
from lagwise._batch.traits import least
from lagwise._calendar.stored import require
from lagwise._explore.periods import Period
from lagwise._input.observed import Observed
from lagwise._models.distribution import Distribution
from lagwise._models.history import History
from lagwise._models.protocols import Method, Table
from lagwise._models.terms.kinds import terms_from_json, terms_to_json
from lagwise._models.terms.term import Terms, regression, term_names
from lagwise._types import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class ArimaModels:
    """The `Fitted` of `fit` and `auto_arima`."""

    kind: ClassVar[str] = "arima"
    #: One row a series.
    fits: Fits
    terms: Terms = ()
    #: As it was asked for; `fits.lambdas` has what it came to.
    transform: Transform = None
    notes: tuple[str, ...] = ()

    def take(self, series: Ints) -> Self:
        return replace(self, fits=self.fits.of_series(series)[1])

    def forecast(self, history: History, future: Floats) -> Distribution:
        ahead = history.future_design(self.terms, future)
        return self.fits.forecast(history.design(self.terms), ahead)

    def needs_refit(self, history: History) -> Bools:
        """After a new value, if the fit was provisional or its transform cannot take the value."""
        grown = history.data.observed_from_end(1) >= self.fits.length
        outside = outside_domain(least(history.data), self.fits.lambdas)
        stale: Bools = outside | (self.fits.provisional & (grown | history.restated))
        return stale

    def costs(self, lengths: Ints, steps: int) -> Floats:
        return self.fits.costs(lengths, steps)

    def loglik(self, history: History) -> Floats:
        if (self.fits.length == history.data.lengths).all() and not history.restated.any():
            return self.fits.loglik
        return self.fits.loglik_of(history.design(self.terms))

    def table(self, history: History) -> tuple[Ints, Table]:
        fits = self.fits
        table = _criteria(fits)
        slopes = zip(_titles(history.names(self.terms), table), fits.beta[:, 1:].T, strict=True)
        return fits.series, table | _coefficients(fits) | _constants(fits) | dict(slopes)

    def single(
        self, sample: Observed, notes: tuple[str, ...], method: Method, period: Period
    ) -> Model:
        specification = Specification(self.fits.orders.one(0), self.transform, self.terms)
        return Model(specification, self.fits, sample, notes + self.notes)

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "fits": self.fits.to_json(),
            "terms": terms_to_json(self.terms),
            "transform": self.transform,
            "notes": self.notes,
        }

    @classmethod
    def from_json(cls, saved: Any, history: History) -> Self:
        terms = terms_from_json(saved["terms"])
        fits = Fits.from_json(saved["fits"], history.size, len(history.names(terms)))
        require(np.array_equal(fits.series, np.arange(history.size)), "models")
        fits.check_lengths(history.data.lengths)
        notes = tuple(map(str, saved["notes"]))
        return cls(fits, terms, checked_transform(saved["transform"]), notes)


def blank_table(parameters: Sequence[str], regressor_names: tuple[str, ...], terms: Terms) -> Table:
    """The table of models that can have these parameters besides their slopes, without rows."""
    table = _criteria(Fits.none())
    slopes = _titles(term_names(regression(regressor_names, terms)), table)
    return table | dict.fromkeys([*parameters, *slopes], np.empty(0))


def model_columns(fits: Fits) -> Table:
    """Each row's order in words, and its Box-Cox power."""
    orders, which = fits.orders.distinct()
    names = np.array([str(order) for order in orders], dtype=object)
    return {"model": names[which], "transform": fits.lambdas}


def _criteria(fits: Fits) -> Table:
    table = model_columns(fits) | {"nobs": fits.nobs, "loglik": fits.loglik, "aicc": fits.aicc}
    with np.errstate(over="ignore"):
        return table | {"sigma2": fits.sigma**2, "converged": fits.converged}


def _titles(regressors: Sequence[str], table: Table) -> list[str]:
    """Names for the slopes that no other column has."""
    return [f"{name}_coefficient" if name in table else name for name in regressors]


def _coefficients(fits: Fits) -> Table:
    """A column for each ARMA coefficient that occurs; NaN in the models that lack it."""
    table: Table = {}
    orders, which = fits.orders.distinct()
    for k, order in enumerate(orders):
        rows = np.flatnonzero(which == k)
        for name, values in zip(order.names, fits.coefficients[rows].T, strict=False):
            table.setdefault(name, np.full(len(which), np.nan))[rows] = values
    return table


def _constants(fits: Fits) -> Table:
    powers, which = np.unique(fits.lambdas, return_inverse=True)
    origins = np.array([_core.transform_origin(power) for power in powers.tolist()])
    constant, differenced = fits.beta[:, 0], fits.orders.lost > 0
    return {
        "mean": np.where(differenced, np.nan, constant - origins[which]),
        "drift": np.where(differenced, constant, np.nan),
    }
