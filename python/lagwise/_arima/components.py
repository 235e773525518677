"""A model's forecast as the sum of its parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lagwise._models.components import (
    CALENDAR,
    effect_name,
    in_units,
    season_name,
    seasonal_swing,
    steps_needed,
)
from lagwise._models.terms.fourier import Fourier
from lagwise._models.terms.term import Term
from lagwise._types import Floats

if TYPE_CHECKING:
    from lagwise._arima.model import Model


def model_components(model: Model, future: Floats) -> dict[str, Floats]:
    """All but the baseline. `future` is steps × the data's regressors.

    An input's part is its columns times their coefficients. The season of the ARIMA part is how far
    that swings about its own moving average.
    """
    steps, (P, D, Q, s) = len(future), model.seasonal_order
    periods = [s] * bool(P or D or Q)
    longer = np.pad(future, ((0, steps_needed(steps, periods) - steps), (0, 0)))
    design = model._equation.with_future(*model._data, model._fit, longer[None])[1][0]
    centre = model._tracker.advance(np.full(len(design), np.nan), design, True)[1][0]
    effects, regression = np.nan_to_num(design * model._fit.beta[0, 1:]), model._equation.regression
    names = [_component(term, name) for term in regression.terms for name in term.names]
    parts = [
        (name, effects[:, each.weights.start : each.starting_values.stop].sum(axis=1))
        for name, each in zip(names, regression.inputs, strict=True)
    ]
    seasons = [(season_name(s), seasonal_swing(centre - effects.sum(axis=1), s)) for s in periods]
    seasons += [part for part in parts if part[0] in _seasons(regression.terms)]
    others = [part for part in parts if part[0] not in _seasons(regression.terms)]
    ordered = [*seasons, (CALENDAR, np.zeros(steps)), *others]
    return in_units(centre[:steps], ordered, float(model._fit.lambdas[0]))


def _seasons(terms: tuple[Term, ...]) -> list[str]:
    return [season_name(term.period) for term in terms if isinstance(term, Fourier)]


def _component(term: Term, column: str) -> str:
    """The component that a column of a term belongs to."""
    if isinstance(term, Fourier):
        return season_name(term.period)
    if term.kind == "holidays":
        return CALENDAR
    return effect_name(column.partition("[")[0] if term.kind == "categories" else column)
