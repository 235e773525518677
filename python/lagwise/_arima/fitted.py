"""One ARIMA model for each of several series."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._arima.checks import outside_domain
from lagwise._arima.equation import Equation
from lagwise._arima.fits import Fits
from lagwise._arima.misfit import Misfit
from lagwise._arima.model import Model
from lagwise._arima.predictive import EstimatedForecast, Parameters
from lagwise._arima.specification import Specification, Transform, checked_transform
from lagwise._arima.structure import PLAIN, Structure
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
    #: Unless it is plain, all rows have one order.
    structure: Structure = PLAIN
    #: Of models that a search chose.
    misfit: Misfit | None = None
    #: How forecasts take the parameters. It belongs to a request, and is not saved.
    parameters: Parameters = "estimated"

    def take(self, series: Ints) -> Self:
        misfit = self.misfit and self.misfit.take(series)
        return replace(self, fits=self.fits.of_series(series)[1], misfit=misfit)

    def as_chosen(self, history: History) -> Self:
        """With intervals that allow for a search having chosen these models from this history."""
        errors = self.one_step(history, np.zeros(history.size, np.int64))[1]
        return replace(self, misfit=Misfit.of(history.data._replace(values=errors)))

    def forecast(self, history: History, future: Floats) -> Distribution:
        fits, equation = self.fits, self._equation(history)
        rows = history.data, history.calendars, fits, future
        known = fits.forecast(*equation.with_future(*rows))
        if self.parameters == "known":
            return known
        estimated = EstimatedForecast(known, fits.sigma, partial(_errors, equation, rows))
        return self.misfit.allowed_for(estimated) if self.misfit else estimated

    def one_step(self, history: History, firsts: Ints) -> Floats:
        design = self._equation(history).design(history.data, history.calendars, self.fits)
        return np.hstack([self.fits.one_step(design, i)[:, x:] for i, x in enumerate(firsts)])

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
        design = self._equation(history).design(history.data, history.calendars, self.fits)
        return self.fits.loglik_of(design)

    def table(self, history: History) -> tuple[Ints, Table]:
        fits, table = self.fits, _criteria(self.fits, self.structure)
        equation, taken = self._equation(history), set(table)
        orders, which = fits.orders.distinct()
        for k, order in enumerate(orders):
            rows = np.flatnonzero(which == k)
            own = equation._replace(order=order)
            values = own.values(fits.take(rows))
            for name, place in own.places.items():
                column = table.setdefault(_title(name, taken), np.full(len(which), np.nan))
                column[rows] = values[:, place]
        return fits.series, table

    def single(
        self, sample: Observed, notes: tuple[str, ...], method: Method, period: Period
    ) -> Model:
        return Model(self._specification, self.fits, sample, notes + self.notes, self.misfit)

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "fits": self.fits.to_json(),
            "terms": terms_to_json(self.terms),
            "transform": self.transform,
            "notes": self.notes,
            "misfit": self.misfit and self.misfit.to_json(),
            **self.structure.to_json(),
        }

    @classmethod
    def from_json(cls, saved: Any, history: History) -> Self:
        fits, terms = (
            Fits.from_json(saved["fits"], history.size, None),
            terms_from_json(saved["terms"]),
        )
        require(np.array_equal(fits.series, np.arange(history.size)), "models")
        fits.check_lengths(history.data.lengths)
        notes, transform = tuple(map(str, saved["notes"])), checked_transform(saved["transform"])
        if not history.size:
            return cls(fits, terms, transform, notes)
        structure = Structure.from_json(saved, fits.orders.one(0))
        misfit = Misfit.from_json(saved.get("misfit"), history.size)
        models = cls(fits, terms, transform, notes, structure, misfit)
        models._equation(history).check_saved(fits)
        return models

    @property
    def _specification(self) -> Specification:
        """That of the first series."""
        return Specification(self.fits.orders.one(0), self.transform, self.terms, self.structure)

    def _equation(self, history: History) -> Equation:
        return self._specification.equation(history.regressor_names)


def blank_table(parameters: Sequence[str], regressor_names: tuple[str, ...], terms: Terms) -> Table:
    """The table of models that can have these parameters and slopes, without rows."""
    table, slopes = _criteria(Fits.none()), term_names(regression(regressor_names, terms))
    return table | {_title(name, table): np.empty(0) for name in [*parameters, *slopes]}


def model_columns(fits: Fits, structure: Structure = PLAIN) -> Table:
    """Each row's order in words, and its Box-Cox power."""
    orders, which = fits.orders.distinct()
    names = np.array([order.describe(dict(structure.subsets)) for order in orders], dtype=object)
    return {"model": names[which], "transform": fits.lambdas}


def _errors(equation: Equation, rows: Any, with_effects: bool) -> tuple[Floats, Floats]:
    data, calendars, fits, future = rows
    return equation.forecast_errors(data, calendars, fits, future, None, with_effects)[1:]


def _criteria(fits: Fits, structure: Structure = PLAIN) -> Table:
    table = model_columns(fits, structure)
    table |= {"nobs": fits.nobs, "loglik": fits.loglik, "aicc": fits.aicc}
    with np.errstate(over="ignore"):
        return table | {"sigma2": fits.sigma**2, "converged": fits.converged}


def _title(parameter: str, taken: Container[str]) -> str:
    """A name for its column that no other column has."""
    return f"{parameter}_coefficient" if parameter in taken else parameter
