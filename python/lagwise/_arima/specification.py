"""What the user asks `fit` for, checked."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from lagwise._arima.equation import Equation
from lagwise._arima.fits import Problems
from lagwise._arima.order import Order, Orders
from lagwise._arima.regression import Regression
from lagwise._arima.structure import PLAIN, Structure, order_with_lags
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, real, shown
from lagwise._models.terms.events import named_events
from lagwise._models.terms.fourier import fourier_terms
from lagwise._models.terms.kinds import terms_from_json, terms_to_json
from lagwise._models.terms.term import Terms, regression
from lagwise._types import Floats, Ints

type Transform = Literal["log", "auto"] | float | None


class Specification(NamedTuple):
    """A model before it has seen data."""

    order: Order
    transform: Transform = None
    #: Those besides the regressors, which come with the data.
    terms: Terms = ()
    structure: Structure = PLAIN

    @classmethod
    def checked(
        cls,
        order: Any,
        seasonal_order: Any,
        constant: bool | None,
        transform: Any,
        fourier: Any,
        fixed: Any = None,
        method: Any = "ml",
        transfer: Any = None,
        events: Any = None,
    ) -> Specification:
        shape, subsets = order_with_lags(order, seasonal_order, constant)
        terms, structure = fourier_terms(fourier), PLAIN
        for event in [] if events is None else named_events(events):
            terms += (replace(event, transfer=None),)
            if event.transfer and isinstance(transfer, Mapping | None):
                if event.name in (transfer or ()):
                    raise InputError(f"the event {event.name!r} is given two transfers: keep one")
                transfer = {**(transfer or {}), event.name: event.transfer}
        if subsets or fixed is not None or transfer is not None or str(method) != "ml":
            structure = Structure.checked(shape, subsets, fixed, transfer, method)
        return cls(shape, checked_transform(transform), terms, structure)

    def equation(self, regressor_names: tuple[str, ...]) -> Equation:
        terms = regression(regressor_names, self.terms)
        return Equation(self.order, self.structure, Regression(terms, self.structure.transfers))

    def problems(self, data: Batch, periods: Ints | None = None) -> Problems:
        """This model for every series. `periods` help an automatic transform."""
        orders = Orders.repeating(self.order, data.size)
        if self.order.s > 1 or periods is None:
            periods = orders.s
        return Problems(np.arange(data.size), orders, powers(self.transform, data, periods))

    def to_json(self) -> dict[str, Any]:
        order, terms = self.order._asdict(), terms_to_json(self.terms)
        return {
            "order": order,
            "transform": self.transform,
            "terms": terms,
        } | self.structure.to_json()

    @classmethod
    def from_json(cls, saved: Any) -> Specification:
        order, terms = Order.from_json(saved["order"]), terms_from_json(saved["terms"])
        transform = checked_transform(saved["transform"])
        return cls(order, transform, terms, Structure.from_json(saved, order))


def checked_transform(transform: Any) -> Transform:
    if transform is None or (isinstance(transform, str) and transform in ("log", "auto")):
        return transform  # type: ignore[return-value]
    if isinstance(transform, str | bool):
        raise InputError(
            f"transform must be 'log', 'auto', a Box-Cox power or None, not {shown(transform)}"
        )
    return real("transform", transform, -5.001, 5.001)


def powers(transform: Transform, data: Batch, periods: Ints) -> Floats:
    """Each series' Box-Cox λ; NaN for none.

    An automatic one is never negative, because then the forecast would have no finite mean.
    """
    if transform == "auto":
        from lagwise._explore.batched import box_cox_lambdas

        return np.maximum(box_cox_lambdas(data, periods).round(3), 0.0)
    power = math.nan if transform is None else 0.0 if transform == "log" else transform
    return np.full(data.size, power)
