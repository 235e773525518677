"""A specification together with the names of the data's regressors."""

from typing import Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.checks import check_columns, estimation_failures, runaway_constants
from lagwise._arima.estimation import estimate, estimate_restricted
from lagwise._arima.fits import Fits, Problems
from lagwise._arima.order import Order
from lagwise._arima.regression import Regression, continued, separated
from lagwise._arima.restrictions import ALL_FREE, Restrictions, restrictions_of
from lagwise._arima.structure import PLAIN, Structure
from lagwise._batch.batch import Batch
from lagwise._calendar.stored import require
from lagwise._checks import InputError
from lagwise._models.calendars import Calendars
from lagwise._models.terms.events import Event
from lagwise._models.terms.term import term_names
from lagwise._types import Floats


class Equation(NamedTuple):
    """It names every parameter, and turns data into the design that the core filters."""

    #: Models of a plain structure may differ in their orders, and this is then any one of them.
    order: Order
    structure: Structure
    regression: Regression

    @property
    def places(self) -> dict[str, int]:
        """Each parameter's place among the coefficients followed by β."""
        return dict(self.structure.places(self.order, self.regression))

    @property
    def size(self) -> int:
        """The number of coefficients, with those of absent lags and of denominators."""
        return self.order.p + self.order.q + self.order.P + self.order.Q + self.regression.degree

    @property
    def restrictions(self) -> Restrictions:
        parts: Any = self
        return restrictions_of(*parts)

    def check(self) -> None:
        """Refuse names that are unknown or that clash, and impossible fixed values."""
        inputs = term_names(self.regression.terms)
        check_columns(inputs)
        if self.structure == PLAIN:
            return
        if unknown := [name for name, _ in self.structure.transfers if name not in inputs]:
            raise InputError(
                f"transfer names {unknown[0]!r}, which is neither a column of exog nor an event: "
                f"the inputs are {inputs}"
            )
        if self.structure.transfers:
            check_columns([name for name, _ in self.regression.parameters(0, 0)])
        _ = self.restrictions

    def check_saved(self, fits: Fits) -> None:
        """Refuse saved fits that cannot be of this equation."""
        require(fits.beta.shape[1] == 1 + self.regression.width, "beta")
        if self.structure != PLAIN:
            self.check()
            restrictions = self.restrictions
            require(fits.orders.table == np.array(self.order), "orders")
            require(self.size <= fits.coefficients.shape[1] <= max(self.size, 1), "coefficients")
            require(fits.free == len(restrictions.anchor), "parameters")

    def values(self, fits: Fits) -> Floats:
        """The coefficients followed by β, one row a fit, with the mean on Box and Cox's scale."""
        beta = fits.beta.copy()
        if not self.order.lost:
            beta[:, 0] -= [_core.transform_origin(power) for power in fits.lambdas.tolist()]
        return np.hstack([fits.coefficients[:, : self.size], beta])

    def events_outside(self, calendars: Calendars) -> dict[int, str]:
        """The series that do not include every event, with the reason."""
        events = [term for term in self.regression.terms if isinstance(term, Event)]
        return {i: why for event in events[::-1] for i, why in event.outside(calendars).items()}

    def estimate(self, design: Batch, problems: Problems) -> tuple[Fits, dict[int, str]]:
        """One fit for each series, and the reasons for those that are of no use."""
        if self.structure == PLAIN:
            fits, free = estimate(design, problems), None
        else:
            restrictions = self.restrictions
            fits = estimate_restricted(design, problems, restrictions, self.structure.method)
            free = restrictions.free
        runaway = runaway_constants(fits) if self.structure.method == "css" else {}
        return fits, runaway | estimation_failures(design, fits, self.order, self.structure, free)

    def likelihood(self, design: Batch, fits: Fits) -> _core.Likelihood:
        """The function that these fits maximise, or that stands for it."""
        core = ALL_FREE if self.structure == PLAIN else self.restrictions.core
        conditional = self.structure.method == "css"
        return _core.Likelihood(*design, *fits.problems.arrays, core, conditional)

    def design(self, data: Batch, calendars: Calendars, fits: Fits) -> Batch:
        """The values and the columns that β multiplies, for one fit a series."""
        return self.regression.divided(self.regression.design(data, calendars), self._deltas(fits))

    def with_future(
        self,
        data: Batch,
        calendars: Calendars,
        fits: Fits,
        future: Floats,
        linearised: bool = False,
    ) -> tuple[Batch, Floats]:
        """The design, and its columns at the `future` regressors: series × steps × columns."""
        if not self.regression.terms:
            return data, future
        whole = self.design(continued(data, future), calendars, fits)
        if linearised:
            whole = self.regression.linearised(whole, self._deltas(fits), fits.beta[:, 1:])
        return separated(whole, future.shape[1])

    def forecast_errors(
        self,
        data: Batch,
        calendars: Calendars,
        fits: Fits,
        future: Floats,
        sources: Floats | None,
        with_effects: bool,
    ) -> tuple[Floats, Floats, Floats]:
        """What the errors of the estimates do to forecasts, as in the core's forecasts.hpp.

        Unless their `sources` are given, the data must begin with the rows that were fitted.
        """
        design, ahead = self.with_future(data, calendars, fits, future, True)
        core, beta = ALL_FREE, fits.beta
        if self.structure != PLAIN:
            core = self.restrictions.linearised
            beta = np.hstack([beta, 0 * self._deltas(fits)])
        count, steps, columns = ahead.shape
        arma, rows = fits.coefficients[:, : self._arma(fits)], ahead.reshape(count * steps, columns)
        models: Any = *design, *fits.problems.arrays, arma, beta, fits.sigma, fits.nobs, fits.length
        arguments: Any = *models, core, steps, rows, sources, with_effects
        return _core.forecast_errors(*arguments)

    def count_sources(self, fits: Fits) -> int:
        """How many sources `forecast_errors` has for each fit."""
        arma = self._arma(fits)
        if self.structure != PLAIN and self.size > self.regression.degree:
            arma = int(self.restrictions.free[:arma].sum())
        return int(arma + fits.beta.shape[1] + self.regression.degree)

    def restarted(self, data: Batch, calendars: Calendars, fit: Fits) -> Fits:
        """One fit, with the starting values of its denominators estimated on another series."""
        starts = [1 + j for each in self.regression.inputs for j in each.starting_values]
        if not starts:
            return fit
        values = np.nan_to_num(self.values(fit)[0])
        arma, beta = values[: self._arma(fit)], values[self.size :]
        beta[starts + [0] * (not self.order.constant)] = np.nan
        held = _core.Parametrisation(arma, np.zeros(len(arma), dtype=bool), beta, [])
        design = self.design(data, calendars, fit)
        likelihood = _core.Likelihood(*design, *fit.problems.arrays, held, False)
        _, sigma, _, solved, _ = likelihood.solve(fit.series, np.zeros((1, 1)), False)
        if np.isnan(sigma[0]):
            raise InputError("y has too few observed values to start the transfer functions from")
        restarted = fit.beta.copy()
        restarted[0, starts] = solved[0, starts]
        return fit._replace(beta=restarted)

    def _arma(self, fits: Fits) -> int:
        """The number of columns of the fits' coefficients that come before the denominators'."""
        return int(fits.coefficients.shape[1]) - self.regression.degree

    def _deltas(self, fits: Fits) -> Floats:
        return fits.coefficients[:, self._arma(fits) :]
