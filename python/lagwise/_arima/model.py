"""A fitted model."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise import _core
from lagwise._arima.checks import check_domain, too_costly
from lagwise._arima.components import model_components
from lagwise._arima.equation import Equation
from lagwise._arima.fits import Fits, corrected_aic
from lagwise._arima.notes import model_notes
from lagwise._arima.predictive import (
    ArimaForecast,
    EstimatedForecast,
    Marginals,
    Parameters,
    checked_parameters,
)
from lagwise._arima.specification import Specification
from lagwise._arima.transfer_function import TransferFunction
from lagwise._arima.uncertainty import Covariance, Uncertainty, covariance_of
from lagwise._batch.batch import Batch
from lagwise._calendar.calendar import RESTATED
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
    #: Kept only where the sample is not the one that the estimates come from.
    _uncertainty: Uncertainty | None = None
    #: The fits that an automatic search compared.
    _candidates: Fits | None = None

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

    @property
    def order(self) -> tuple[Any, int, Any]:
        """(p, d, q), with a list of lags in place of p or q if some are absent."""
        return self._specification.order.with_lags(dict(self._specification.structure.subsets))[0]

    @property
    def seasonal_order(self) -> tuple[Any, int, Any, int]:
        """(P, D, Q, s) likewise; (0, 0, 0, 1) without a seasonal part."""
        return self._specification.order.with_lags(dict(self._specification.structure.subsets))[1]

    @property
    def transform(self) -> float | None:
        """The Box-Cox λ: 0 for the log, None for no transform."""
        power = float(self._fit.lambdas[0])
        return None if math.isnan(power) else power

    @property
    def params(self) -> Mapping[str, float]:
        """``ar1``, ``ma1``, ``sar1``, ``sma1``…, ``mean`` or ``drift``, and the regressors."""
        return self._named(self._values)

    @property
    def stderr(self) -> Mapping[str, float]:
        """Those of `params`: 0 for a fixed one, NaN for one that the data do not determine."""
        return self._named(self._covariance.stderr) | dict.fromkeys(self._fixed, 0.0)

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of `params`, labelled with their names."""
        import pandas as pd

        names, places = list(self._places), list(self._places.values())
        table = pd.DataFrame(self._covariance.matrix(places), names, names)
        table.loc[self._fixed] = table[self._fixed] = 0.0
        return table

    @property
    def intercept(self) -> float:
        """The constant c in φ(B) Φ(Bˢ) w = c + θ(B) Θ(Bˢ) ε, where w is the differenced series."""
        return self.process.intercept

    @property
    def sigma2(self) -> float:
        """The variance of the innovations, without a correction for the number of parameters."""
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

    def impulse_response(self, name: str, steps: int) -> Floats:
        """The effect of one unit of a regressor or event, at that step and the following ones.

        Its running sum is the effect of a lasting unit. Both are on the model's scale.
        """
        return self._transfer_function(name).impulse_response(steps)

    def gain(self, name: str) -> float:
        """The long-run effect of a lasting unit of a regressor or event, on the model's scale."""
        return self._transfer_function(name).gain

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
        needs that many fewer. The intervals allow for the errors of the estimates, unless
        ``parameters="known"``, which gives the textbook's.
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
            distribution = EstimatedForecast(known, fit.sigma, partial(self._errors, regressors))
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
        fit, notes = equation.restarted(*data, fit), observed.notes
        return Model(specification, fit, sample, notes, self._kept(), self._candidates)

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
            "uncertainty": self._uncertainty and self._uncertainty.to_json(),
            "candidates": None if self._candidates is None else self._candidates.to_json(),
            "sample": observed_to_json(self._sample),
        }
        save_document(path, "model", content)

    def __str__(self) -> str:
        name = self._specification.order.describe(dict(self._specification.structure.subsets))
        if self.transform is None:
            return name
        scale = f"Box-Cox scale λ = {self.transform:g}" if self.transform else "log scale"
        return f"{name} on the {scale}"

    def __repr__(self) -> str:
        params = [f"{name} = {value:.4g}" for name, value in self.params.items()]
        facts = [*params[:8], *["..."] * (len(params) > 8), f"log-likelihood {self.loglik:.2f}"]
        return f"<Model {self}: {', '.join(facts)}, {plural(self.nobs, 'observation')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def _equation(self) -> Equation:
        return self._specification.equation(self._sample.regressor_names)

    @property
    def _data(self) -> tuple[Batch, Calendars]:
        return self._sample.batch, Calendars.single(self._sample.calendar)

    @cached_property
    def _design(self) -> Batch:
        return self._equation.design(*self._data, self._fit)

    @property
    def _on_own_data(self) -> bool:
        same = self._sample.length == self._fit.length[0]
        return self._uncertainty is None and same and not self._sample.calendar.tally[RESTATED, 0]

    @cached_property
    def _tracker(self) -> _core.Tracker:
        """The filter after the last row."""
        values, _, columns = self._design
        return self._fit.tracker(0).advance(values, columns, False)[0]

    @cached_property
    def _predictions(self) -> Floats:
        """Each row's one-step mean, standard deviation and error."""
        values, _, columns = self._design
        return self._fit.tracker(0).advance(values, columns, True)[1]

    @cached_property
    def _values(self) -> Floats:
        """The coefficients followed by β."""
        values: Floats = self._equation.values(self._fit)[0]
        return values

    @cached_property
    def _places(self) -> dict[str, int]:
        """Those of the parameters that were not dropped."""
        places = self._equation.places.items()
        return {name: place for name, place in places if not math.isnan(self._values[place])}

    @property
    def _fixed(self) -> list[str]:
        return [name for name, _ in self._specification.structure.fixed]

    def _named(self, values: Floats) -> dict[str, float]:
        return {name: values.item(place) for name, place in self._places.items()}

    @cached_property
    def _covariance(self) -> Covariance:
        if self._uncertainty is not None:
            return self._uncertainty.covariance
        fit, equation = self._fit, self._equation
        design = equation.regression.design(*self._data).take(fit.series, 0, fit.length)
        return covariance_of(equation.likelihood(design, fit), fit, equation.size)

    @cached_property
    def _sources(self) -> Floats:
        """The errors of the estimates, as forecasts need them."""
        self._errors(np.zeros((1, 1, len(self._sample.regressor_names))), False)
        sources: Floats = vars(self)["_sources"]
        return sources

    def _errors(self, future: Floats, with_effects: bool) -> tuple[Floats, Floats]:
        """What they do to a forecast. The first call finds `_sources` in the same pass."""
        sources = self._uncertainty.sources if self._uncertainty else vars(self).get("_sources")
        found = self._equation.forecast_errors(
            *self._data, self._fit, future, sources, with_effects
        )
        vars(self)["_sources"] = found[0]
        return found[1:]

    def _components(self, future: Floats) -> dict[str, Floats]:
        return model_components(self, future)

    def _kept(self) -> Uncertainty:
        return Uncertainty(self._covariance, self._sources)

    def _transfer_function(self, name: str) -> TransferFunction:
        return TransferFunction.of(name, self._equation, self._values)

    def _filtered(self, _row: int) -> _core.Tracker:
        return self._tracker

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
        rest = self._notes + new.notes, past._uncertainty, self._candidates
        return past, Model(self._specification, self._fit, sample.followed_by(new), *rest), new

    def _rows_after(self, past: Model, new: Observed) -> tuple[Floats, Floats]:
        """The values and columns of the `new` rows, which this model has more than `past`."""
        start, (terms, transfers) = past._sample.length, past._equation.regression
        if transfers:
            return self._design.values[start:], self._design.regressors[start:]
        return new.values, design_columns(self._sample, terms, start, new.batch.regressors)
