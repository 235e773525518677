"""The models of a panel as columns. Which columns there are depends on the options alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lagwise import _core
from lagwise._arima.fits import Fits
from lagwise._arima.specification import Order, wave_names
from lagwise._auto.cohorts import Cohort, Fixed, Method
from lagwise._auto.search import Search
from lagwise._batch.batch import distinct_columns
from lagwise._types import Floats, Ints

_KINDS = {"ar": 0, "ma": 2, "sar": 3, "sma": 5}


def model_columns(
    cohorts: Sequence[Cohort], method: Method, regressors: Sequence[str]
) -> tuple[Ints, dict[str, Any]]:
    """Each row's series, in order, and the columns."""
    fits = Fits.join(
        [Fits.none(), *(c.fits._replace(series=c.series[c.fits.series]) for c in cohorts)]
    )
    rows = np.argsort(fits.series, kind="stable")
    fits = fits.take(rows)
    examples, which = distinct_columns(fits.orders.T)
    names = np.array([str(Order(*row)) for row in fits.orders[examples].tolist()], dtype=object)
    columns: dict[str, Any] = {"model": names[which], "transform": fits.lambdas}
    if isinstance(method, Fixed):
        largest, _, waves = method.specification
        constants = [largest.constant_name] * largest.constant
    elif isinstance(method, Search):
        largest = Order(p=method.max_p, q=method.max_q, P=method.max_P, Q=method.max_Q)
        constants, waves = ["mean", "drift"], method.waves
    else:
        weights = np.concatenate([np.empty(0), *(c.blend.weights for c in cohorts if c.blend)])
        return fits.series, columns | {"weight": weights[rows]}
    columns |= {"nobs": fits.nobs, "loglik": fits.loglik, "aicc": fits.aicc}
    with np.errstate(over="ignore"):
        columns |= {"sigma2": fits.sigma**2, "converged": fits.converged}
    columns |= _coefficients(fits, largest) | {name: _constant(fits, name) for name in constants}
    for j, name in enumerate([*regressors, *wave_names(waves)], 1):
        title = f"{name}_coefficient" if name in columns else name
        columns[title] = fits.beta[:, j : j + 1].ravel()  # a slice, since no fits have no columns
    return fits.series, columns


def _coefficients(fits: Fits, largest: Order) -> dict[str, Floats]:
    columns, first = {}, np.zeros(len(fits.series), dtype=np.int64)
    for kind, place in _KINDS.items():
        for lag in range(largest[place]):
            rows = np.flatnonzero(fits.orders[:, place] > lag)
            columns[f"{kind}{lag + 1}"] = column = np.full(len(first), np.nan)
            column[rows] = fits.coefficients[rows, first[rows] + lag]
        first += fits.orders[:, place]
    return columns


def _constant(fits: Fits, name: str) -> Floats:
    if name == "drift":
        return np.where(fits.lost > 0, fits.beta[:, 0], np.nan)
    powers, which = np.unique(fits.lambdas, return_inverse=True)
    origins = np.array([_core.transform_origin(power) for power in powers.tolist()])
    return np.where(fits.lost == 0, fits.beta[:, 0] - origins[which], np.nan)
