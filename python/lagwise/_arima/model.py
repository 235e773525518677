"""A fitted model: checking it, forecasting with it and giving it further rows."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._arima.checks import check_domain, too_costly
from lagwise._arima.components import model_components
from lagwise._arima.estimates import Estimates
from lagwise._arima.misfit import Misfit
from lagwise._arima.notes import model_notes
from lagwise._arima.predictive import (
    ArimaForecast,
    EstimatedForecast,
    Marginals,
    Parameters,
    checked_parameters,
)
from lagwise._arima.specification import Specification
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, integer, plural
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.observed import Observed
from lagwise._input.regressors import future_notes
from lagwise._input.series import observe
from lagwise._models.calendars import Calendars
from lagwise._models.distribution import MOST_SIMULATED, Distribution, Seed
from lagwise._models.drivers import terms_for
from lagwise._models.forecast import Forecast
from lagwise._models.sample import (
    design_columns,
    future_rows,
    new_rows,
    sample_of,
    start_within,
)
from lagwise._storage.series import observed_to_json
from lagwise._types import Floats, Freq, Gaps, Labelled, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from lagwise._arima.diagnostics import Diagnosis
    from lagwise._arima.interpolation import Interpolation
    from lagwise._arima.summary import Summary


@dataclass(frozen=True, eq=False, repr=False)
class Model(Estimates):
    """A seasonal ARIMA model fitted to a series. It never changes: methods return new models.

    Examples
    --------
    >>> model = lw.fit(lw.datasets.load("nile"), (0, 1, 1))
    >>> model
    <Model ARIMA(0,1,1): ma1 = -0.7329, log-likelihood -632.55, 99 observations>
    >>> model.append([800, 850]).forecast(1).point.round(1).to_dict()
    {1973: 812.5}
    """

    @classmethod
    def _estimated(
        cls, specification: Specification, sample: Observed, notes: tuple[str, ...]
    ) -> Model:
        """`fit`, on input that has been checked."""
        specification = specification._replace(terms=terms_for(sample, specification.terms))
        equation, data, periods = specification.equation(sample.regressor_names), sample.batch, None
        equation.check()
        refused = too_costly(data, specification.order)
        if equation.regression.terms:
            calendars = Calendars.of(sample.calendar)
            refused |= equation.events_outside(calendars)
            data = equation.regression.design(data, calendars)
        if specification.transform == "auto" and sample.periods:
            periods = np.array([round(sample.periods[0])])
        problems = specification.problems(sample.batch, periods)
        check_domain(sample, problems.lambdas[0])
        if not refused:
            fit, refused = equation.estimate(data, problems)
        if refused:
            raise InputError(f"y {refused[0]}")
        model = cls(specification, fit, sample, notes)
        vars(model)["_equation"] = equation
        if not specification.structure.transfers:
            vars(model)["_design"] = data
        return model

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed, dropped or left undetermined."""
        return (*self._notes, *model_notes(self))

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

    def plot_roots(self, ax: Axes | None = None) -> Axes:
        """Draw the inverse AR and MA roots in the unit circle.

        An AR root near 1 asks for a difference, an MA root at 1 undoes one, and an AR and an MA
        root that lie together cancel.
        """
        from lagwise._draw.roots import draw_roots

        return draw_roots(self.process.ar_roots, self.process.ma_roots, ax)

    def interpolate(self) -> Interpolation:
        """Fill each gap from the observations on both sides of it, with standard errors."""
        from lagwise._arima.interpolation import Interpolation

        values, _, columns = self._design
        filled = self._fit.tracker(0).interpolate(values, columns)
        filled[:, ~np.isnan(self._sample.values)] = 0  # a transfer function leaves some rows out
        return Interpolation(self._sample, Marginals(filled[:1], filled[1:], self._fit.lambdas))

    def forecast(
        self,
        steps: int,
        *,
        level: Levels = (80, 95),
        future_exog: Any = None,
        parameters: Parameters = "estimated",
    ) -> Forecast[Model]:
        """Forecast the `steps` values after the last row.

        `future_exog` has the regressors' values at those steps, matched by name. One with a delay
        needs that many fewer. The intervals allow for the errors of the estimates, and for what
        `auto_arima` may have missed, unless ``parameters="known"``, which gives the textbook's.
        """
        sample, fit, (terms, transfers) = self._sample, self._fit, self._equation.regression
        delays = {name: transfer.delay for name, transfer in transfers}
        regressors = future_rows(sample, steps, future_exog, delays)[None]
        if transfers:
            future = self._equation.with_future(*self._data, fit, regressors)[1]
        else:
            future = design_columns(sample, terms, sample.length, regressors[0])[None]
        levels, steps = checked_levels(level), future.shape[1]
        _, ahead = self._tracker.advance(np.full(steps, np.nan), future[0], True)
        marginals = Marginals(ahead[:1], ahead[1:2], fit.lambdas)
        known = ArimaForecast(marginals, self._filtered, future, fit.series)
        distribution: Distribution = known
        if checked_parameters(parameters) == "estimated":
            estimated = EstimatedForecast(known, fit.sigma, partial(self._errors, regressors))
            distribution = self._misfit.allowed_for(estimated) if self._misfit else estimated
        notes = future_notes(sample, regressors[0], future_exog)
        return Forecast(self, steps, levels, distribution, sample, regressors[0], notes)

    def simulate(
        self,
        steps: int,
        *,
        paths: int = 1,
        seed: Seed = None,
        future_exog: Any = None,
        parameters: Parameters = "estimated",
    ) -> Floats:
        """Futures with the distribution of `forecast`: `paths` rows and `steps` columns."""
        forecast = self.forecast(steps, future_exog=future_exog, parameters=parameters)
        paths = integer("paths", paths, 1, MOST_SIMULATED // forecast.steps)
        return forecast._distribution.sample(paths, seed)[:, 0]

    def score(self, y_new: SeriesLike, *, exog: Any = None) -> Labelled:
        """How surprising each new value is: its one-step error, in standard deviations."""
        past, longer, new = self._extended(y_new, exog)
        _, (_, spread, error) = past._tracker.advance(*longer._rows_after(past, new), True)
        return new.wrap(error / spread)

    def append(self, y_new: SeriesLike, *, exog: Any = None) -> Model:
        """The same parameters, with further rows. Only those are filtered.

        A model that fitted without any error has no variance to keep, and is estimated again.
        """
        past, longer, new = self._extended(y_new, exog)
        if self._fit.provisional[0] and not np.isnan(new.values).all():
            with suppress(InputError):  # there may still be too few values
                return longer.refit()
        vars(longer)["_tracker"] = past._tracker.advance(*longer._rows_after(past, new), False)[0]
        if "_sources" in vars(past):
            vars(longer)["_sources"] = past._sources
        return longer

    def apply(
        self, y: SeriesLike, *, exog: Any = None, gaps: Gaps = None, freq: Freq = None
    ) -> Model:
        """The same parameters, on another series."""
        observed = observe(y, gaps=gaps, freq=freq).observing(self._sample.calendar.holidays)
        check_domain(observed, self._fit.lambdas[0])
        sample = sample_of(observed, exog, self._sample.regressor_names)
        specification = self._specification
        if specification.terms:
            start = start_within(sample, self._sample)
            terms = tuple(term.shifted(start) for term in specification.terms)
            specification = specification._replace(terms=terms)
        equation, fit = specification.equation(sample.regressor_names), self._fit
        data = sample.batch, Calendars.single(sample.calendar)
        seen, order = int(equation.regression.design(*data).seen[0]), specification.order
        if seen < (needed := order.lost + 1):
            usable = " that the lags of its inputs leave" * bool(equation.regression.transfers)
            raise InputError(
                f"y has {plural(seen, 'observed value')}{usable}, but {order} needs {needed}"
            )
        rest = observed.notes, self._misfit, self._kept(), self._candidates
        return Model(specification, equation.restarted(*data, fit), sample, *rest)

    def refit(self) -> Model:
        """Estimate the same specification again, on all the rows that the model now has."""
        model = self._estimated(self._specification, self._sample, self._notes)
        if self._misfit is None:
            return model
        return replace(
            model, _misfit=Misfit.of(Batch.single(model._fit.one_step(model._design, 0)[1]))
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and its data as versioned JSON, for `lagwise.load`."""
        from lagwise._storage.document import save_document

        content = {
            "description": str(self),
            "specification": self._specification.to_json(),
            "notes": self._notes,
            "fit": self._fit.to_json(),
            "misfit": self._misfit and self._misfit.to_json(),
            "uncertainty": self._uncertainty and self._uncertainty.to_json(),
            "candidates": None if self._candidates is None else self._candidates.to_json(),
            "sample": observed_to_json(self._sample),
        }
        save_document(path, "model", content)

    def __repr__(self) -> str:
        params = [f"{name} = {value:.4g}" for name, value in self.params.items()]
        facts = [*params[:8], *["..."] * (len(params) > 8), f"log-likelihood {self.loglik:.2f}"]
        return f"<Model {self}: {', '.join(facts)}, {plural(self.nobs, 'observation')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, tuple(getattr(self, field.name) for field in fields(self))

    def _components(self, future: Floats) -> dict[str, Floats]:
        return model_components(self, future)

    def _extended(self, y_new: SeriesLike, exog: Any) -> tuple[Model, Model, Observed]:
        """The model that new rows continue, the model with them, and those rows.

        The first is this one, unless they restate its rows or move it to another calendar.
        """
        sample, new = new_rows(self._sample, y_new, exog)
        check_domain(new, self._fit.lambdas[0], "y_new")
        past = self
        if sample is not self._sample:
            check_domain(sample, self._fit.lambdas[0], "y_new")
            past = replace(self, _sample=sample, _uncertainty=self._kept())
        rest = self._notes + new.notes, self._misfit, past._uncertainty, self._candidates
        return past, Model(self._specification, self._fit, sample.followed_by(new), *rest), new

    def _rows_after(self, past: Model, new: Observed) -> tuple[Floats, Floats]:
        """The values and columns of the `new` rows, which this model has more than `past`."""
        start, (terms, transfers) = past._sample.length, past._equation.regression
        if transfers:
            return self._design.values[start:], self._design.regressors[start:]
        return new.values, design_columns(self._sample, terms, start, new.batch.regressors)
