"""What a user should know about a fit, in words."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from lagwise._arima.restrictions import roots_beyond
from lagwise._checks import plural
from lagwise._models.drivers import driver_notes
from lagwise._types import Floats

if TYPE_CHECKING:
    from lagwise._arima.model import Model

#: A root is taken to lie on the unit circle if it is this near it, over the polynomial's degree.
_NEAR = 0.01

EXACT = (
    "The series is constant, or follows a line, a season or its regressors exactly. That pattern "
    "is continued, and the intervals have no width."
)


def missing_values(values: Floats) -> Iterator[str]:
    if missing := int(np.isnan(values).sum()):
        yield f"Missing values: {missing:,} of {len(values):,}. The rest are used exactly."


def model_notes(model: Model) -> Iterator[str]:
    order, fit, values = model._specification.order, model._fit, model._sample.values
    used = int(np.count_nonzero(~np.isnan(model._design.values)))
    yield from missing_values(values)
    yield from driver_notes(model._sample, model._specification.terms)
    yield from _transfer_notes(model, used)
    if model.nobs > used - order.lost:
        yield _unidentifiable(model)
    dropped = [name for name in model._equation.places if name not in model._places]
    if dropped:
        yield (
            f"Dropped {', '.join(map(repr, dropped))}: zero or a combination of "
            f"earlier regressors{' after differencing' * bool(order.lost)}."
        )
    if model.transform is None and model._specification.transform == "auto":
        yield "No transform was used, because not all values are positive."
    if model.transform and model.transform != 1 and (values == 0).any():
        yield "Zeros are left out of the transform's Jacobian, where it is not finite."
    if fit.exact[0]:
        yield EXACT
    if not model.converged:
        yield "The optimiser ran out of steps: the likelihood is nearly flat, or has no maximum."


def estimate_notes(model: Model) -> Iterator[str]:
    """What a root on the unit circle means, and a standard error that is NaN."""
    if model._fit.exact[0]:
        return
    process = model.process
    for part, phi, theta, letter, differences in (
        ("", process.ar, process.ma, "d", process.d),
        ("seasonal ", process.seasonal_ar, process.seasonal_ma, "D", process.D),
    ):
        ma, near = np.negative(theta), _NEAR / max(len(theta), 1)
        if _has_root_at_one(np.array(phi)):
            yield f"The {part}AR part has a root at 1: try {letter} = {differences + 1} instead."
        if _has_root_at_one(ma):
            instead = "a constant or a trend" if letter == "d" else "fourier= for a fixed season"
            yield f"The {part}MA part has a root at 1, which undoes a difference: " + (
                f"probably one difference too many. Try {letter} = {differences - 1}, "
                f"with {instead}."
                if differences
                else "the series may have had one difference too many before it was given."
            )
        elif not roots_beyond(ma, 1 - near):
            yield f"The {part}MA part is not invertible, so sigma2 is below the one-step variance."
        elif not roots_beyond(ma, 1 + near):
            yield (
                f"The {part}MA part has a root on the unit circle, where standard errors mean "
                "little. The model may have too many MA terms, or lack an AR term or a difference."
            )
    if undetermined := [name for name, error in model.stderr.items() if math.isnan(error)]:
        yield (
            f"The data do not determine {', '.join(undetermined)}: the likelihood is flat there, "
            "or highest at a boundary, so the standard error is NaN. Often AR and MA terms cancel, "
            "or a term is needless; try a smaller model."
        )


def _has_root_at_one(phi: Floats) -> bool:
    """Whether Newton's step from 1 towards a root of 1 - Σ φ z is tiny."""
    slope = phi @ np.arange(1, len(phi) + 1)
    return bool(abs(1 - phi.sum()) <= 1e-4 + _NEAR * abs(slope) / max(len(phi), 1))


def _transfer_notes(model: Model, used: int) -> Iterator[str]:
    sample, transfers = model._sample, dict(model._specification.structure.transfers)
    if left_out := int(np.count_nonzero(~np.isnan(sample.values))) - used:
        yield f"Left out {plural(left_out, 'row')} whose lagged inputs are not known."
    for name, x in zip(sample.regressor_names, sample.batch.regressors.T, strict=True):
        if name in transfers and np.isnan(x[np.isnan(x).argmin() :]).any():
            yield f"Where {name!r} is missing, its transfer function takes the last known value."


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
