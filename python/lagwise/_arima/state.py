"""What one fitted model holds, and what is worked out from that on first use."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lagwise import _core
from lagwise._arima.equation import Equation
from lagwise._arima.fits import Fits
from lagwise._arima.misfit import Misfit
from lagwise._arima.specification import Specification
from lagwise._arima.transfer_function import TransferFunction
from lagwise._arima.uncertainty import Covariance, Uncertainty, covariance_of
from lagwise._batch.batch import Batch
from lagwise._calendar.calendar import RESTATED
from lagwise._input.observed import Observed
from lagwise._models.calendars import Calendars
from lagwise._types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class ModelState:
    """The private part of a `Model`."""

    _specification: Specification
    _fit: Fits  # one row
    _sample: Observed
    _notes: tuple[str, ...] = ()
    #: Of a model that a search chose.
    _misfit: Misfit | None = None
    #: Kept only where the sample is not the one that the estimates come from.
    _uncertainty: Uncertainty | None = None
    #: The fits that an automatic search compared.
    _candidates: Fits | None = None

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

    def _kept(self) -> Uncertainty:
        return Uncertainty(self._covariance, self._sources)

    def _transfer_function(self, name: str) -> TransferFunction:
        return TransferFunction.of(name, self._equation, self._values)

    def _filtered(self, _row: int) -> _core.Tracker:
        return self._tracker
