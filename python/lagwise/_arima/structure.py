"""What `fit` can be told beyond an order: absent lags, fixed values, transfers and the method."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from lagwise._arima.order import LONGEST_MEMORY, MOST_LAGS, Lags, Order
from lagwise._arima.regression import Regression, Transfers
from lagwise._checks import InputError, choice, integer, real, shown
from lagwise._models.terms.transfer import Transfer

type Estimator = Literal["ml", "css", "yule-walker", "burg"]
ESTIMATORS = {
    "ml": "exact maximum likelihood",
    "css": "conditional least squares",
    "yule-walker": "the Yule-Walker equations",
    "burg": "Burg's method",
}
_LISTS = tuple, list, range, set, np.ndarray


class Structure(NamedTuple):
    """The default is a plain model, by maximum likelihood."""

    #: The lags of those polynomials that lack some.
    subsets: tuple[tuple[str, tuple[int, ...]], ...] = ()
    fixed: tuple[tuple[str, float], ...] = ()
    transfers: Transfers = ()
    method: Estimator = "ml"

    @classmethod
    def checked(
        cls, order: Order, subsets: Lags, fixed: Any, transfers: Any, method: Any
    ) -> Structure:
        values = _mapping("fixed", fixed, "parameters to values, as {'ar1': 0.5}")
        shapes = _mapping("transfer", transfers, "inputs to transfers, as {'x': Transfer(delay=3)}")
        for name, shape in shapes.items():
            if not isinstance(shape, Transfer):
                raise InputError(
                    f"transfer[{name!r}] must be a lagwise.Transfer, not {shown(shape)}"
                )
        structure = cls(
            tuple((name, tuple(lags)) for name, lags in subsets.items() if len(lags) < max(lags)),
            tuple((name, real(f"fixed[{name!r}]", x, -1e250, 1e250)) for name, x in values.items()),
            tuple(shapes.items()),
            choice("method", method, get_args(Estimator.__value__)),
        )
        if method in ("yule-walker", "burg"):
            rational = any(shape.denominator for shape in shapes.values())
            held = set(values) & set(order.names)
            if order.q + order.P + order.Q or structure.subsets or held or rational:
                raise InputError(
                    f"method={method!r} is for a plain autoregression, without MA or seasonal "
                    "terms, absent or fixed lags, or denominators: use method='css' or 'ml'"
                )
        return structure

    def lags(self, order: Order) -> Lags:
        """Those that have a coefficient, in each polynomial."""
        return {**order.lags, **dict(self.subsets)}

    def places(self, order: Order, regression: Regression) -> list[tuple[str, int]]:
        """Each parameter's name, and its place among the coefficients followed by β."""
        named, first = [], 0
        for polynomial, lags in self.lags(order).items():
            named += [(f"{polynomial}{lag}", first + lag - 1) for lag in lags]
            first += max(lags, default=0)
        constant = first + regression.degree
        named += [(order.constant_name, constant)] * order.constant
        return named + regression.parameters(first, constant + 1)

    def to_json(self) -> dict[str, Any]:
        """A plain one takes no room."""
        if self == PLAIN:
            return {}
        return {
            "lags": dict(self.subsets),
            "fixed": dict(self.fixed),
            "transfers": {name: vars(transfer) for name, transfer in self.transfers},
            "method": self.method,
        }

    @classmethod
    def from_json(cls, saved: Any, order: Order) -> Structure:
        if "method" not in saved:
            return PLAIN
        subsets = {name: _lags(name, lags) for name, lags in saved["lags"].items()}
        if any(max(lags) != len(order.lags[name]) for name, lags in subsets.items()):
            raise ValueError("lags")
        transfers = {name: Transfer(**fields) for name, fields in saved["transfers"].items()}
        return cls.checked(order, subsets, saved["fixed"], transfers, saved["method"])


PLAIN = Structure()


def order_with_lags(order: Any, seasonal_order: Any, constant: Any) -> tuple[Order, Lags]:
    """An order in which any of p, q, P and Q may be a list of lags; and those lists."""
    subsets: dict[str, Sequence[int]] = {}

    def degrees(name: str, values: Any, letters: str, prefix: str) -> Any:
        if (
            not isinstance(values, _LISTS[:2])
            or len(values) < 3
            or type(values[0]) is type(values[2]) is int
        ):
            return values
        whole = list(values)
        for i, letter, polynomial in zip((0, 2), letters, ("ar", "ma"), strict=True):
            if isinstance(values[i], _LISTS):
                lags = _lags(f"{name}'s {letter}", values[i])
                whole[i] = max(lags, default=0)
                subsets.update({prefix + polynomial: lags} if lags else {})
        return tuple(whole)

    plain = degrees("order", order, "pq", "")
    seasonal = degrees("seasonal_order", seasonal_order, "PQ", "s")
    return Order.checked(plain, seasonal, constant, subsets), subsets


def _lags(name: str, values: Any) -> list[int]:
    listed = np.atleast_1d(values) if isinstance(values, np.ndarray) else values
    if len(listed) > MOST_LAGS:
        raise InputError(f"{name} lists {len(listed):,} lags; the limit is {MOST_LAGS}")
    lags = [integer(f"a lag in {name}", lag, 1, LONGEST_MEMORY) for lag in listed]
    if len(set(lags)) < len(lags):
        raise InputError(
            f"{name} has lag {Counter(lags).most_common(1)[0][0]} twice: list each lag once, by "
            "its number, as [1, 4]"
        )
    return sorted(lags)


def _mapping(name: str, given: Any, example: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{name} must map {example}, not {given!r:.200}")
    return {str(key): value for key, value in (given or {}).items()}
