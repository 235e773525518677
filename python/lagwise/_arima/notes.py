"""What a user should know about a fit, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from lagwise._models.terms.term import term_names
from lagwise._types import Floats

if TYPE_CHECKING:
    from lagwise._arima.model import Model

EXACT = (
    "The series is constant, or follows a line, a season or its regressors exactly. That pattern "
    "is continued, and the intervals have no width."
)


def missing_values(values: Floats) -> Iterator[str]:
    if missing := int(np.isnan(values).sum()):
        yield f"Missing values: {missing:,} of {len(values):,}. The rest are used exactly."


def model_notes(model: Model) -> Iterator[str]:
    order, fit, values = model._specification.order, model._fit, model._sample.values
    missing = int(np.isnan(values).sum())
    yield from missing_values(values)
    if model.nobs > len(values) - missing - order.lost:
        yield _unidentifiable(model)
    columns = [order.constant_name, *term_names(model._terms)]
    dropped = [j for j in np.flatnonzero(np.isnan(fit.beta[0])) if j or order.constant]
    if dropped:
        yield (
            f"Dropped {', '.join(repr(columns[j]) for j in dropped)}: zero or a combination of "
            f"earlier regressors{' after differencing' * bool(order.lost)}."
        )
    if model.transform is None and model._specification.transform == "auto":
        yield "No transform was used, because not all values are positive."
    if model.transform and model.transform != 1 and (values == 0).any():
        yield "Zeros are left out of the transform's Jacobian, where it is not finite."
    if fit.exact[0]:
        yield EXACT
    elif order.P + order.Q and fit.length[0] - order.lost <= order.s:
        yield "The series is too short to tell anything about the seasonal coefficients."
    if not model.converged:
        yield "The optimiser ran out of steps: the likelihood is nearly flat, or has no maximum."


def _unidentifiable(model: Model) -> str:
    """Names the places in the season that nothing pins down."""
    order, sample = model._specification.order, model._sample
    unseen = np.zeros((order.s, model._fit.beta.shape[1] - 1))
    spread = model._tracker.advance(np.full(order.s, np.nan), unseen, True)[1][1]
    steps = np.flatnonzero(np.isinf(spread))
    labels = sample.labels(sample.length, sample.length + order.s)[steps[:3]]
    return (
        f"{len(steps)} of the season's {order.s} positions {'are' if len(steps) > 1 else 'is'} "
        f"unidentifiable for lack of observations (next at {', '.join(labels.astype(str))}): "
        "forecasts there are borrowed from a neighbour, and their intervals are unbounded."
    )
