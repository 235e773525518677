"""The order of one seasonal ARIMA model, and those of many."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lagwise._batch.batch import distinct_columns
from lagwise._calendar.stored import require
from lagwise._checks import InputError, integer, shown
from lagwise._storage.arrays import array_from_json, array_to_json
from lagwise._types import Ints

#: The filter keeps a square matrix of this side.
LONGEST_MEMORY = 4500
#: In one polynomial.
MOST_LAGS = 100
_LIMITS = {"p": MOST_LAGS, "d": 4, "q": MOST_LAGS, "P": 12, "D": 2, "Q": 12, "s": LONGEST_MEMORY}
#: The polynomials, in the order of their coefficients, and the letters of their degrees.
POLYNOMIALS = {"ar": "p", "ma": "q", "sar": "P", "sma": "Q"}

type Lags = Mapping[str, Sequence[int]]


class Order(NamedTuple):
    """ARIMA(p, d, q)(P, D, Q)[s], and 1 if it has a mean or a drift."""

    p: int = 0
    d: int = 0
    q: int = 0
    P: int = 0
    D: int = 0
    Q: int = 0
    s: int = 1
    constant: int = 0

    @classmethod
    def checked(
        cls,
        order: Any,
        seasonal_order: Any = None,
        constant: bool | None = None,
        sparse: Collection[str] = (),
    ) -> Order:
        """The polynomials named in `sparse` may lack lags, and so may be of a higher degree."""
        limits = _LIMITS | {POLYNOMIALS[x]: LONGEST_MEMORY for x in sparse} if sparse else _LIMITS
        p, d, q = _whole_numbers("order", order, "pdq", limits)
        P, D, Q, s = 0, 0, 0, 1
        if seasonal_order is not None:
            P, D, Q, s = _whole_numbers("seasonal_order", seasonal_order, "PDQs", limits)
        if P + D + Q and s < 2:
            raise InputError(f"seasonal_order's period s must be at least 2, not {s}")
        if not isinstance(constant, bool | np.bool_ | None):
            raise InputError(f"constant must be True, False or None, not {shown(constant)}")
        if constant and d + D > 1:
            raise InputError(
                f"constant=True with d + D = {d + D} would make the trend a polynomial of degree "
                f"{d + D}: drop the constant, or difference less"
            )
        fitted = d + D == 0 if constant is None else constant
        checked = cls(p, d, q, P, D, Q, s if P + D + Q else 1, int(fitted))
        if checked.memory > LONGEST_MEMORY:
            raise InputError(
                f"{checked} reaches {checked.memory:,} steps back; the limit is "
                f"{LONGEST_MEMORY:,}. Describe a long season with fourier={{{s}: harmonics}}"
            )
        return checked

    @classmethod
    def from_json(cls, saved: Any) -> Order:
        named = cls(**saved)
        order = cls.checked(named.nonseasonal, named.seasonal, bool(named.constant), POLYNOMIALS)
        require(order == named, "order")
        return order

    @property
    def nonseasonal(self) -> tuple[int, int, int]:
        return self.p, self.d, self.q

    @property
    def seasonal(self) -> tuple[int, int, int, int]:
        return self.P, self.D, self.Q, self.s

    @property
    def lost(self) -> int:
        """The number of values that differencing consumes."""
        return self.d + self.s * self.D

    @property
    def memory(self) -> int:
        """How many steps back the model reaches."""
        return max(self.p + self.s * self.P + self.lost, self.q + self.s * self.Q)

    @property
    def lags(self) -> dict[str, Sequence[int]]:
        """The lags that have a coefficient, in each polynomial; seasonal ones count seasons.

        Coefficients are listed in this order everywhere.
        """
        degrees = {"ar": self.p, "ma": self.q, "sar": self.P, "sma": self.Q}
        return {polynomial: range(1, degree + 1) for polynomial, degree in degrees.items()}

    @property
    def names(self) -> list[str]:
        """Those of the ARMA coefficients."""
        return [f"{polynomial}{lag}" for polynomial, lags in self.lags.items() for lag in lags]

    @property
    def constant_name(self) -> str:
        return "drift" if self.lost else "mean"

    def with_lags(self, subsets: Lags) -> tuple[tuple[Any, int, Any], tuple[Any, int, Any, int]]:
        """`nonseasonal` and `seasonal`, with a list in place of the degree of each subset."""
        p, q, P, Q = (
            list(subsets[name]) if name in subsets else getattr(self, letter)
            for name, letter in POLYNOMIALS.items()
        )
        return (p, self.d, q), (P, self.D, Q, self.s)

    def describe(self, subsets: Lags) -> str:
        plain, seasonal = self.with_lags(subsets)
        parts = f"{plain}" + f"{seasonal[:3]}[{self.s}]" * bool(self.P + self.D + self.Q)
        return f"ARIMA{parts.replace(' ', '')}" + f" with {self.constant_name}" * self.constant

    def __str__(self) -> str:
        return self.describe({})


class _Field:
    """One field of all `Orders`, as an array that can be read and assigned to."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._column = slice(None), Order._fields.index(name)

    def __get__(self, orders: Orders, owner: type) -> Ints:
        return orders.table[self._column]

    def __set__(self, orders: Orders, values: Any) -> None:
        orders.table[self._column] = values


_IS_COEFFICIENT = np.array(Order(p=1, q=1, P=1, Q=1, s=0))


class Orders:
    """Many orders. Each field of `Order` is an array here, and indexing chooses rows."""

    __slots__ = ("table",)

    p, d, q = _Field(), _Field(), _Field()
    P, D, Q = _Field(), _Field(), _Field()
    s, constant = _Field(), _Field()

    def __init__(self, table: Ints) -> None:
        #: One row an order, as the core takes them.
        self.table = table

    @classmethod
    def of(cls, orders: Sequence[Order]) -> Orders:
        return cls(np.array(orders, dtype=np.int64).reshape(-1, len(Order._fields)))

    @classmethod
    def repeating(cls, order: Order, count: int) -> Orders:
        return cls(np.array(order, dtype=np.int64)[None].repeat(count, axis=0))

    @classmethod
    def join(cls, parts: Sequence[Orders]) -> Orders:
        return cls(np.concatenate([part.table for part in parts]))

    @property
    def lost(self) -> Ints:
        """The number of values that differencing consumes."""
        return self.d + self.s * self.D

    @property
    def coefficients(self) -> Ints:
        """The number of ARMA coefficients: p + q + P + Q."""
        counts: Ints = self.table @ _IS_COEFFICIENT
        return counts

    def one(self, row: int) -> Order:
        return Order(*self.table[row].tolist())

    def plus_each(self, changes: Orders) -> Orders:
        """Every order plus every one of the changes, field by field."""
        return Orders((self.table[:, None] + changes.table).reshape(-1, self.table.shape[1]))

    def distinct(self) -> tuple[list[Order], Ints]:
        """The orders that occur, and which of them each row has."""
        examples, which = distinct_columns(self.table.T)
        return list(self[examples]), which

    def to_json(self) -> dict[str, Any]:
        return {name: array_to_json(getattr(self, name)) for name in Order._fields}

    @classmethod
    def from_json(cls, saved: Any) -> Orders:
        orders = cls(np.column_stack([array_from_json(saved[x], "i8") for x in Order._fields]))
        for order in orders.distinct()[0]:
            Order.from_json(order._asdict())
        return orders

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Order]:
        return map(Order._make, self.table.tolist())

    def __getitem__(self, rows: Any) -> Orders:
        return Orders(self.table[rows])

    def __setitem__(self, rows: Any, others: Orders) -> None:
        self.table[rows] = others.table


def _whole_numbers(name: str, values: Any, letters: str, limits: dict[str, int]) -> list[int]:
    listed = isinstance(values, tuple | list | Sequence) or np.ndim(values) == 1
    if not listed or isinstance(values, str) or len(values) != len(letters):
        raise InputError(f"{name} must be ({', '.join(letters)}), not {shown(values)}")
    return [
        value
        if type(value) is int and 0 <= value <= limits[letter]
        else integer(f"{name}'s {letter}", value, 0, limits[letter])
        for letter, value in zip(letters, values, strict=True)
    ]
