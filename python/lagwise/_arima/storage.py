"""Models as plain data. Reading checks what it is given."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagwise._arima.fits import COUNTS, Fits
from lagwise._arima.model import Model
from lagwise._arima.sample import Sample
from lagwise._arima.specification import (
    Order,
    Specification,
    Waves,
    checked_transform,
    checked_waves,
)
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.stored import plain, require
from lagwise._input.files import array_from_json, array_to_json
from lagwise._types import Ints

_TYPES = {
    "series": "i8",
    "orders": "i8",
    "nobs": "i8",
    "length": "i8",
    "converged": "?",
    "exact": "?",
}


def fits_to_json(fits: Fits) -> dict[str, Any]:
    return {name: array_to_json(column) for name, column in fits._asdict().items()}


def fits_from_json(saved: Any, series: int, regressors: int | None) -> Fits:
    """Fits of a batch with so many series and, if they are to forecast, regressors."""
    fits = Fits(*(array_from_json(saved[name], _TYPES.get(name, "f8")) for name in Fits._fields))
    rows, width = fits.points.shape
    columns = fits.beta.shape[1] if regressors is None else 1 + regressors
    shapes = {"orders": (8,), "coefficients": (width,), "points": (width,), "beta": (columns,)}
    for name, column in fits._asdict().items():
        require(column.shape == (rows, *shapes.get(name, ())), name)
    for row in np.unique(fits.orders, axis=0).tolist():
        require(order_from_json(row) == tuple(row), "order")
    require((fits.series >= 0) & (fits.series < series) & (fits.orders @ COUNTS <= width), "fits")
    return fits


def check_lengths(fits: Fits, lengths: Ints) -> None:
    """Refuse fits that cannot have come from series of these lengths."""
    require((fits.length > fits.lost) & (fits.length <= lengths[fits.series]), "lengths")
    require((fits.nobs > 0) & (fits.sigma > 0), "estimates")


def order_from_json(saved: Any) -> Order:
    return Order.checked(saved[:3], saved[3:7], bool(saved[7]))


def waves_from_json(saved: Any) -> Waves:
    return checked_waves(dict(saved))


def specification_from_json(saved: Any) -> Specification:
    order, transform, waves = saved
    return Specification(
        order_from_json(order), checked_transform(transform), waves_from_json(waves)
    )


def sample_to_json(sample: Sample) -> dict[str, Any]:
    data = sample.batch()
    return {
        "name": plain(sample.name),
        "calendar": None if sample.calendar is None else sample.calendar.to_json(),
        "phase": sample.phase,
        "regressor_names": sample.regressor_names,
        "values": array_to_json(data.values),
        "regressors": array_to_json(data.regressors),
    }


def sample_from_json(saved: Any) -> Sample:
    values, regressors = array_from_json(saved["values"]), array_from_json(saved["regressors"])
    n, names = len(values), tuple(map(str, saved["regressor_names"]))
    require(values.shape == (n,) and regressors.shape == (n, len(names)), "data")
    calendar = None if saved["calendar"] is None else Calendar.from_json(saved["calendar"], n)
    return Sample(
        (values,), (regressors,), n, calendar, plain(saved["name"]), names, int(saved["phase"])
    )


def model_to_json(model: Model) -> dict[str, Any]:
    return {
        "description": str(model),
        "specification": model._specification,
        "notes": model._notes,
        "fit": fits_to_json(model._fit),
        "stderr": None if model._errors is None else array_to_json(model._errors),
        "candidates": None if model._rivals is None else fits_to_json(model._rivals),
        "sample": sample_to_json(model._sample),
    }


def model_from_json(saved: Any) -> Model:
    specification = specification_from_json(saved["specification"])
    sample = sample_from_json(saved["sample"])
    fit = fits_from_json(saved["fit"], 1, len(sample.columns(specification.waves)))
    require(fit.orders.tolist() == [list(specification.order)] and fit.sigma[0] > 0, "fit")
    errors = None if saved["stderr"] is None else array_from_json(saved["stderr"])
    if errors is None:
        check_lengths(fit, np.array([sample.length]))
    else:
        require(errors.shape == (len(specification.order.names) + fit.beta.shape[1],), "errors")
        require(specification.order.lost < sample.length, "length")
    rivals = None if saved["candidates"] is None else fits_from_json(saved["candidates"], 1, None)
    return Model(specification, fit, sample, tuple(map(str, saved["notes"])), errors, rivals)
