"""The one series that a model has seen, and the columns of its regression."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lagwise._checks import InputError, integer
from lagwise._explore.common import within_range
from lagwise._input.observed import Observed
from lagwise._input.overlap import split_overlap
from lagwise._input.regressors import future_regressors, with_regressors
from lagwise._input.series import continuation
from lagwise._models.calendars import Calendars
from lagwise._models.terms.term import Rows, Terms, term_columns
from lagwise._types import Floats, SeriesLike

MOST_STEPS = 100_000
#: Values up to this size, that vary by its reciprocal or more, leave room for forecasts and bounds.
LARGEST = 1e250


def sample_of(
    observed: Observed, exog: Any, names: tuple[str, ...] | None = None, optional: bool = False
) -> Observed:
    """A private copy of the series, with `exog` matched to it as by `with_regressors`."""
    matched = with_regressors(observed, exog, names, optional=optional)
    return matched.with_values(within_range(matched.values, LARGEST).copy())


def new_rows(sample: Observed, y_new: SeriesLike, exog: Any) -> tuple[Observed, Observed]:
    """The sample, as restated or on another calendar if it needs one; and the rows after it."""
    if overlap := split_overlap(sample, y_new, exog):
        within_range(np.concatenate([part.values for part in overlap]), LARGEST, "y_new")
        return overlap
    sample, new = continuation(sample, y_new)
    within_range(new.values, LARGEST, "y_new")
    new = with_regressors(new, exog, sample.regressor_names, whole=False)
    return sample.renamed(new.regressor_names), new


def future_rows(
    sample: Observed, steps: int, future_exog: Any, delays: Mapping[str, int] | None = None
) -> Floats:
    """The regressors of the next `steps` positions; 0 where a delay makes one needless."""
    return future_regressors(sample, future_exog, integer("steps", steps, 1, MOST_STEPS), delays)


def design_columns(sample: Observed, terms: Terms, start: int, regressors: Floats) -> Floats:
    """The terms' columns in the rows from position `start` on, which have these regressors."""
    if not terms:
        return regressors
    calendars = Calendars.of(sample.calendar).advanced(start)
    return term_columns(terms, Rows(calendars, np.array([len(regressors)]), regressors))


def start_within(sample: Observed, other: Observed) -> int:
    """The position that a sample's first date has in `other`; 0 unless both have dates."""
    ours, theirs = sample.calendar, other.calendar
    if not (ours.axis.dated and theirs.axis.dated):
        return 0
    if ours.step != theirs.step:
        raise InputError(f"y has a step of {ours.step}, but the model's is {theirs.step}")
    return int(theirs.positions(ours.times(np.array([0])))[0])
