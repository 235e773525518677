"""Why a model cannot be fitted to a series, in words."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lagwise import _core
from lagwise._arima.fits import Fits
from lagwise._arima.order import Order, Orders
from lagwise._arima.structure import Structure
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, plural
from lagwise._input.observed import Observed
from lagwise._input.regressors import MOST_COLUMNS
from lagwise._types import Bools, Floats, Ints

if TYPE_CHECKING:
    from lagwise._arima.specification import Transform

#: Multiplications in one pass: a few seconds, and a fit takes dozens of passes.
_MOST_COST = 5e9


def check_columns(columns: Sequence[str]) -> None:
    """Refuse too many regressors, and names that could hide another parameter."""
    if not columns:
        return
    if len(columns) > MOST_COLUMNS:
        raise InputError(
            f"exog and the other terms give {len(columns):,} regressors; "
            f"the limit is {MOST_COLUMNS:,}"
        )
    for name in columns:
        if re.fullmatch(r"s?(ar|ma)\d+|mean|drift", name) or columns.count(name) > 1:
            raise InputError(f"the regressor {name!r} has the name of another parameter: rename it")


def outside_domain(values: Floats, power: Floats | float) -> Bools:
    """Where a Box-Cox power cannot be taken. A positive one allows zeros."""
    outside: Bools = ((values < 0) & (power == power)) | ((values == 0) & (power <= 0))
    return outside


def domain_reason(observed: Observed, power: float) -> str | None:
    if math.isnan(power) or not (outside := outside_domain(observed.values, power)).any():
        return None
    i = int(outside.argmax())
    label = "" if not observed.labelled else f" ({observed.labels(i, i + 1)[0]})"
    what = "the log" if power == 0 else f"the Box-Cox power {power:g}"
    return (
        f"is {observed.values[i]:g} at position {i}{label}, where {what} is undefined: drop the "
        "transform, or use a positive power such as transform=0.5 for data with zeros"
    )


def check_domain(observed: Observed, power: float, name: str = "y") -> None:
    if reason := domain_reason(observed, power):
        raise InputError(f"{name} {reason}")


def domain_failures(data: Batch, transform: Transform) -> dict[int, str]:
    """The series that a given transform cannot take, with the reason."""
    if transform is None or transform == "auto":
        return {}
    power = 0.0 if transform == "log" else transform
    outside = np.flatnonzero(data.tally(outside_domain(data.values, power))).tolist()
    return {i: str(domain_reason(Observed.of(data.series(i)), power)) for i in outside}


def gap_cost(data: Batch, memory: Ints | int, window: Ints | int | None = None) -> Floats:
    """The multiplications in one pass over each series' last `window` observations, for a model
    that reaches `memory` steps back; zero without gaps, where the cost is never the obstacle."""
    seen = data.seen
    if seen.sum() == len(data.values):
        return np.zeros(data.size)
    used = seen if window is None else np.minimum(seen, window)
    span = data.observed_from_end(1) + 1 - data.observed_from_end(used)
    return np.where(span > used, span * _core.step_cost(memory, span - used), 0.0)


def too_costly(data: Batch, order: Order) -> dict[int, str]:
    """The series whose gaps would make this model take hours, with the reason."""
    reason = (
        f"has too many gaps for a model that reaches {order.memory:,} steps back: describe the "
        "season with fourier=, or fit a shorter stretch"
    )
    if order.memory**2 * len(data.values) < _MOST_COST:
        return {}
    return dict.fromkeys(np.flatnonzero(gap_cost(data, order.memory) > _MOST_COST).tolist(), reason)


def identifiable(orders: Orders, nobs: Ints, columns: Ints | int = 0) -> Bools:
    """Whether `nobs` differenced observations determine each model, with so many regressors."""
    enough: Bools = nobs >= _fewest(orders, columns)
    return enough


def _fewest(orders: Orders, columns: Ints | int) -> Ints:
    """The differenced observations that it takes to identify each model.

    An MA lag needs a pair of values that far apart. An AR part explains nothing of its first
    p + sP values; if its coefficients and the regression can match all the rest, the likelihood
    grows without bound as a root nears 1 and the variance 0.
    """
    reach = np.maximum(orders.q, orders.s * orders.Q)
    weights = orders.p + orders.P + orders.constant + columns
    fewest: Ints = 1 + np.maximum(reach, orders.p + orders.s * orders.P + weights)
    return fewest


def unfit(fits: Fits) -> Bools:
    """The rows without a solution, or with more parameters than observations."""
    return np.isnan(fits.loglik) | (fits.nobs < fits.size)


def estimation_failures(
    design: Batch, fits: Fits, order: Order, structure: Structure, free: Bools | None
) -> dict[int, str]:
    """Why fits of one order are of no use; each reason follows the name of the series.

    `free` marks the coefficients that were estimated, if not all were.
    """
    ample = 2 * (order.memory + fits.coefficients.shape[1]) + fits.beta.shape[1]
    if min(fits.nobs.tolist()) > ample and not math.isnan(sum(fits.loglik.tolist())):
        return {}
    estimated, absent = _estimated_lags(order, free)
    slopes = fits.size - fits.free - 1
    slopes[np.isnan(fits.sigma)] += order.constant + fits.beta.shape[1] - 1
    counting, name = fits.free + slopes + 1, order.describe(dict(structure.subsets))
    fewest = _fewest(Orders.repeating(estimated, len(slopes)), slopes - absent)
    failed, reasons = unfit(fits) | ((fits.nobs < fewest) & ~fits.exact), {}
    for i in np.flatnonzero(failed).tolist():
        seen = int(np.count_nonzero(~np.isnan(design.series(i))))
        has = f"has {plural(seen, 'observed value')}"
        has += " that the lags of its inputs leave" * bool(structure.transfers)
        identify = f"{order.lost + fewest[i]:,} to identify its longest lags"
        if seen < order.lost + counting[i]:
            reasons[i] = (
                f"{has}, but {name} needs at least {order.lost + counting[i]:,}: {order.lost:,} "
                f"for differencing and {counting[i]:,} for its parameters and variance"
                f"{f'; and {identify}' * int(fewest[i] > counting[i])}. Use a smaller order"
            )
        elif fits.nobs[i] < fewest[i]:
            reasons[i] = (
                f"{has}, but {name} needs at least {identify}: the {fits.nobs[i]:,} left after "
                f"differencing are too few to reach {plural(estimated.memory, 'step')} back. Drop "
                f"{'a seasonal term' if estimated.P + estimated.Q else 'a lag'}"
                f"{' or a regressor' * int(slopes[i] > order.constant)}"
            )
        elif structure.method == "css":
            reasons[i] = "has too few stretches without a gap for method='css': use method='ml'"
        else:
            reasons[i] = (
                "has values too large to compute with on this scale: divide them by a constant"
            )
    return reasons


def runaway_constants(fits: Fits) -> dict[int, str]:
    """The conditional fits whose constant means nothing, as an MA root cancels a unit root."""
    ar, ma, _ = fits.root_margins().min(axis=1).T
    return dict.fromkeys(
        np.flatnonzero((ar < 1e-3) & (ma < 0.1) & (fits.orders.constant > 0)).tolist(),
        "takes method='css' to AR and MA roots on the unit circle, where the constant has no "
        "estimate: use a smaller order, or method='ml'",
    )


def _estimated_lags(order: Order, free: Bools | None) -> tuple[Order, int]:
    """The order that reaches as far as the estimated part does, and its AR lags that are not."""
    if free is None:
        return Order(order.p, 0, order.q, order.P, 0, order.Q, order.s), 0
    ar, ma, sar, sma, _ = np.split(free, np.cumsum([order.p, order.q, order.P, order.Q]))
    q, Q = (len(np.trim_zeros(part, "b")) for part in (ma, sma))
    count = int(ar.sum() + sar.sum())
    p, P = (order.p, order.P) if count else (0, 0)
    return Order(p, 0, q, P, 0, Q, order.s), p + P - count
