"""A fitted model."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise import _core
from lagwise._arima.checks import check_columns, check_domain, too_costly, unfit_reason
from lagwise._arima.estimation import estimate
from lagwise._arima.fits import Fits, corrected_aic
from lagwise._arima.notes import model_notes
from lagwise._arima.predictive import ArimaForecast, Marginals
from lagwise._arima.specification import Specification
from lagwise._calendar.calendar import RESTATED
from lagwise._checks import InputError, integer, plural
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._models.distribution import MOST_SIMULATED, Seed
from lagwise._models.forecast import Forecast
from lagwise._models.sample import (
    design,
    design_columns,
    future_rows,
    new_rows,
    sample_of,
    start_within,
)
from lagwise._models.terms.term import Terms, regression, term_names
from lagwise._storage.arrays import array_to_json
from lagwise._storage.series import observed_to_json
from lagwise._types import Floats, Freq, Gaps, Labelled, SeriesLike

if TYPE_CHECKING:
    import pandas as pd

    from lagwise._arima.diagnostics import Diagnosis
    from lagwise._arima.interpolation import Interpolation
    from lagwise._arima.process import Process
    from lagwise._arima.summary import Summary


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A seasonal ARIMA model fitted to a series. It never changes: methods return new models.

    Examples
    --------
    >>> model = lw.fit(lw.datasets.load("nile"), (0, 1, 1))
    >>> model
    <Model ARIMA(0,1,1): ma1 = -0.7329, log-likelihood -632.55, 99 observations>
    >>> model.append([800, 850]).forecast(1).point.round(1).to_dict()
    {1973: 812.5}
    """

    _specification: Specification
    _fit: Fits  # one row
    _sample: Observed
    _notes: tuple[str, ...] = ()
    #: The standard errors, where the sample is not the one that they come from.
    _errors: Floats | None = None
    #: The fits that an automatic search compared.
    _candidates: Fits | None = None

    @classmethod
    def _estimated(
        cls, specification: Specification, sample: Observed, notes: tuple[str, ...]
    ) -> Model:
        """`fit`, on input that has been checked."""
        terms = regression(sample.regressor_names, specification.terms)
        check_columns(term_names(terms))
        data, periods = design(sample, terms), None
        if specification.transform == "auto" and sample.periods:
            periods = np.array([round(sample.periods[0])])
        problems = specification.problems(data, periods)
        check_domain(sample, problems.lambdas[0])
        for cause in too_costly(data, specification.order).values():
            raise InputError(f"y {cause}")
        fit = estimate(data, problems)
        if reason := unfit_reason(data.values, fit):
            raise InputError(f"y {reason}")
        return cls(specification, fit, sample, notes)

    @property
    def order(self) -> tuple[int, int, int]:
        """(p, d, q)."""
        return self._specification.order.nonseasonal

    @property
    def seasonal_order(self) -> tuple[int, int, int, int]:
        """(P, D, Q, s); (0, 0, 0, 1) without a seasonal part."""
        return self._specification.order.seasonal

    @property
    def transform(self) -> float | None:
        """The Box-Cox λ: 0 for the log, None for no transform."""
        power = float(self._fit.lambdas[0])
        return None if math.isnan(power) else power

    @property
    def params(self) -> Mapping[str, float]:
        """``ar1``, ``ma1``, ``sar1``, ``sma1``…, ``mean`` or ``drift``, and the regressors."""
        beta = self._fit.beta[0].copy()
        if not self._specification.order.lost:
            beta[0] -= _core.transform_origin(self._fit.lambdas[0])
        return self._named(self._fit.coefficients[0], beta)

    @property
    def stderr(self) -> Mapping[str, float]:
        """The standard errors of `params`; NaN for one that the data do not determine."""
        errors = self._standard_errors
        return self._named(errors, errors[-self._fit.beta.shape[1] :])

    @property
    def intercept(self) -> float:
        """The constant c in φ(B) Φ(Bˢ) w = c + θ(B) Θ(Bˢ) ε, where w is the differenced series."""
        return self.process.intercept

    @property
    def sigma2(self) -> float:
        """The maximum-likelihood variance of the innovations."""
        return float(self._fit.sigma[0]) * float(self._fit.sigma[0])

    @property
    def loglik(self) -> float:
        """The exact log-likelihood of the differenced series, in the data's units."""
        return float(self._fit.loglik[0]) if self._on_own_data else self._tracker.loglik

    @property
    def nobs(self) -> int:
        """The number of observed values less those that differencing consumes."""
        return int(self._fit.nobs[0]) if self._on_own_data else self._tracker.nobs

    @property
    def aic(self) -> float:
        """Akaike's criterion. It compares only models with the same differencing."""
        return 2 * int(self._fit.size[0]) - 2 * self.loglik

    @property
    def aicc(self) -> float:
        """AIC corrected for small samples."""
        return float(corrected_aic(self.loglik, self._fit.size[0], self.nobs))

    @property
    def bic(self) -> float:
        """Schwarz's criterion."""
        return math.log(self.nobs) * int(self._fit.size[0]) - 2 * self.loglik

    @property
    def converged(self) -> bool:
        """Whether the optimiser stopped because no step could raise the likelihood."""
        return bool(self._fit.converged[0])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed, dropped or left undetermined."""
        return (*self._notes, *model_notes(self))

    @cached_property
    def process(self) -> Process:
        """The fitted process, on the model's scale and without the regressors."""
        from lagwise._arima.process import Process

        order, params = self._specification.order, self.params
        ends = np.cumsum([len(lags) for lags in order.lags.values()])
        ar, ma, sar, sma, _ = np.split(self._fit.coefficients[0], ends)
        mean = params.get(order.constant_name, 0.0) * order.s**order.D if order.constant else 0.0
        sigma2 = min(max(self.sigma2, 1e-300), 1e300)
        seasonal: dict[str, Any] = {"seasonal_ar": sar, "seasonal_ma": sma, "period": order.s}
        return Process(ar, ma, **seasonal, d=order.d, D=order.D, mean=mean, sigma2=sigma2)

    @property
    def fitted(self) -> Labelled:
        """One-step forecasts in the data's units; NaN for the first d + D·s values."""
        centre, spread, _ = self._predictions
        known = np.where(np.isinf(spread), np.nan, centre)
        return self._sample.wrap(_core.untransform(known[None], self._fit.lambdas)[0])

    @property
    def residuals(self) -> Labelled:
        """One-step errors on the model's scale; NaN at gaps and for the first d + D·s values."""
        return self._sample.wrap(self._predictions[2].copy())

    @property
    def candidates(self) -> pd.DataFrame:
        """The models that `auto_arima` compared, best first; else this one alone."""
        from lagwise._arima.summary import table_of_fits

        compared = self._fit if self._candidates is None else self._candidates
        return table_of_fits(compared).sort_values("aicc", kind="stable", ignore_index=True)

    def summary(self) -> Summary:
        """The estimates and criteria as a table, for `print` or a notebook."""
        from lagwise._arima.summary import Summary

        return Summary(self)

    def to_frame(self) -> pd.DataFrame:
        """One row a parameter: ``estimate``, ``stderr``, ``z`` and ``pvalue``."""
        return self.summary().to_frame()

    def diagnose(self, lags: int | None = None) -> Diagnosis:
        """Test the residuals for autocorrelation up to `lags`, normality and constant variance."""
        from lagwise._arima.diagnostics import diagnose

        return diagnose(self, lags)

    def interpolate(self) -> Interpolation:
        """Fill each gap from the observations on both sides of it, with standard errors."""
        from lagwise._arima.interpolation import Interpolation

        data = design(self._sample, self._terms)
        centre, spread = self._fit.tracker(0).interpolate(data.values, data.regressors)
        return Interpolation(self._sample, Marginals(centre[None], spread[None], self._fit.lambdas))

    def forecast(
        self, steps: int, *, level: Levels = (80, 95), future_exog: Any = None
    ) -> Forecast[Model]:
        """Forecast the `steps` values after the last row, with exact variances.

        `future_exog` has the regressors' values at those steps, matched by name.
        """
        sample = self._sample
        future = design_columns(
            sample, self._terms, sample.length, future_rows(sample, steps, future_exog)
        )
        levels = checked_levels(level)
        _, ahead = self._tracker.advance(np.full(len(future), np.nan), future, True)
        marginals = Marginals(ahead[:1], ahead[1:2], self._fit.lambdas)
        distribution = ArimaForecast(marginals, self._filtered, future[None], self._fit.series)
        return Forecast(self, len(future), levels, distribution, sample)

    def simulate(
        self, steps: int, *, paths: int = 1, seed: Seed = None, future_exog: Any = None
    ) -> Floats:
        """Possible futures in the data's units: an array of `paths` rows and `steps` columns."""
        forecast = self.forecast(steps, future_exog=future_exog)
        paths = integer("paths", paths, 1, MOST_SIMULATED // forecast.steps)
        return forecast._distribution.sample(paths, seed)[:, 0]

    def score(self, y_new: SeriesLike, *, exog: Any = None) -> Labelled:
        """How surprising each new value is: its one-step error, in standard deviations."""
        model, new, columns = self._before(y_new, exog)
        _, (_, spread, error) = model._tracker.advance(new.values, columns, True)
        return new.wrap(error / spread)

    def append(self, y_new: SeriesLike, *, exog: Any = None) -> Model:
        """The same parameters, with further rows. Only those are filtered.

        A model that fitted without any error has no variance to keep, and is estimated again.
        """
        past, new, columns = self._before(y_new, exog)
        sample, notes = past._sample.followed_by(new), self._notes + new.notes
        model = Model(self._specification, self._fit, sample, notes, past._errors, self._candidates)
        if self._fit.provisional[0] and not np.isnan(new.values).all():
            with suppress(InputError):  # there may still be too few values
                return model.refit()
        vars(model)["_tracker"] = past._tracker.advance(new.values, columns, False)[0]
        return model

    def apply(
        self, y: SeriesLike, *, exog: Any = None, gaps: Gaps = None, freq: Freq = None
    ) -> Model:
        """The same parameters, on another series."""
        observed = observe(y, gaps=gaps, freq=freq)
        check_domain(observed, self._fit.lambdas[0])
        seen, order = int(np.sum(~np.isnan(observed.values))), self._specification.order
        if seen < (needed := order.lost + 1):
            raise InputError(f"y has {plural(seen, 'observed value')}, but {order} needs {needed}")
        sample = sample_of(observed, exog, self._sample.regressor_names)
        specification = self._specification
        if specification.terms:
            start = start_within(sample, self._sample)
            terms = tuple(term.shifted(start) for term in specification.terms)
            specification = specification._replace(terms=terms)
        errors = self._standard_errors
        return Model(specification, self._fit, sample, observed.notes, errors, self._candidates)

    def refit(self) -> Model:
        """Estimate the same specification again, on all the rows that the model now has."""
        return self._estimated(self._specification, self._sample, self._notes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and its data as versioned JSON, for `lagwise.load`."""
        from lagwise._storage.document import save_document

        content = {
            "description": str(self),
            "specification": self._specification.to_json(),
            "notes": self._notes,
            "fit": self._fit.to_json(),
            "stderr": None if self._errors is None else array_to_json(self._errors),
            "candidates": None if self._candidates is None else self._candidates.to_json(),
            "sample": observed_to_json(self._sample),
        }
        save_document(path, "model", content)

    def __str__(self) -> str:
        if self.transform is None:
            return str(self._specification.order)
        scale = f"Box-Cox scale λ = {self.transform:g}" if self.transform else "log scale"
        return f"{self._specification.order} on the {scale}"

    def __repr__(self) -> str:
        params = [f"{name} = {value:.4g}" for name, value in self.params.items()]
        facts = [*params[:8], *["..."] * (len(params) > 8), f"log-likelihood {self.loglik:.2f}"]
        return f"<Model {self}: {', '.join(facts)}, {plural(self.nobs, 'observation')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def _terms(self) -> Terms:
        return regression(self._sample.regressor_names, self._specification.terms)

    @property
    def _on_own_data(self) -> bool:
        same = self._sample.length == self._fit.length[0]
        return self._errors is None and same and not self._sample.calendar.tally[RESTATED, 0]

    @cached_property
    def _tracker(self) -> _core.Tracker:
        """The filter after the last row."""
        data = design(self._sample, self._terms)
        return self._fit.tracker(0).advance(data.values, data.regressors, False)[0]

    @cached_property
    def _predictions(self) -> Floats:
        """Each row's one-step mean, standard deviation and error."""
        data = design(self._sample, self._terms)
        return self._fit.tracker(0).advance(data.values, data.regressors, True)[1]

    @cached_property
    def _standard_errors(self) -> Floats:
        if self._errors is not None:
            return self._errors
        from lagwise._arima.uncertainty import standard_errors

        data = design(self._sample, self._terms)
        fit = self._fit
        return standard_errors(data.take(fit.series, 0, fit.length), fit)

    def _named(self, arma: Floats, regression: Floats) -> dict[str, float]:
        order = self._specification.order
        named = dict(zip(order.names, arma.tolist(), strict=False))
        columns = [order.constant_name, *term_names(self._terms)]
        used = ~np.isnan(self._fit.beta[0])
        return named | {columns[j]: float(regression[j]) for j in np.flatnonzero(used)}

    def _filtered(self, _row: int) -> _core.Tracker:
        return self._tracker

    def _before(self, y_new: SeriesLike, exog: Any) -> tuple[Model, Observed, Floats]:
        """The model that new rows continue, those rows, and their columns of the regression.

        It is this one, unless they move a short series to another calendar.
        """
        past, new = new_rows(self._sample, y_new, exog)
        check_domain(new, self._fit.lambdas[0], "y_new")
        model = self
        if past is not self._sample:
            check_domain(past, self._fit.lambdas[0], "y_new")
            model = replace(self, _sample=past, _errors=self._standard_errors)
        if not (terms := self._terms):
            return model, new, new.batch.regressors
        longer = past.followed_by(new)
        return model, new, design_columns(longer, terms, past.length, new.batch.regressors)
