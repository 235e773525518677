"""What the user asks `fit` for, checked."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from lagwise._arima.fits import Problems
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, integer, real, shown
from lagwise._types import Floats, Ints

Transform: TypeAlias = Literal["log", "auto"] | float | None
#: (period, harmonics) pairs.
Waves: TypeAlias = tuple[tuple[float, int], ...]

#: The filter keeps a square matrix of this side.
LONGEST_MEMORY = 4500
MOST_REGRESSORS = 1000
_LIMITS = {"p": 100, "d": 4, "q": 100, "P": 12, "D": 2, "Q": 12, "s": LONGEST_MEMORY}


class Order(NamedTuple):
    """A row of `Problems.orders`."""

    p: int = 0
    d: int = 0
    q: int = 0
    P: int = 0
    D: int = 0
    Q: int = 0
    s: int = 1
    constant: int = 0

    @classmethod
    def checked(cls, order: Any, seasonal_order: Any = None, constant: bool | None = None) -> Order:
        p, d, q = _whole_numbers("order", order, "pdq")
        P, D, Q, s = 0, 0, 0, 1
        if seasonal_order is not None:
            P, D, Q, s = _whole_numbers("seasonal_order", seasonal_order, "PDQs")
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

    @property
    def lost(self) -> int:
        """The number of values that differencing consumes."""
        return self.d + self.s * self.D

    @property
    def memory(self) -> int:
        return max(self.p + self.s * self.P + self.lost, self.q + self.s * self.Q)

    @property
    def names(self) -> list[str]:
        """Those of the ARMA coefficients."""
        kinds = {"ar": self.p, "ma": self.q, "sar": self.P, "sma": self.Q}
        return [f"{kind}{i + 1}" for kind, count in kinds.items() for i in range(count)]

    @property
    def constant_name(self) -> str:
        return "drift" if self.lost else "mean"

    def __str__(self) -> str:
        seasonal = f"({self.P},{self.D},{self.Q})[{self.s}]" if self.P + self.D + self.Q else ""
        constant = f" with {self.constant_name}" * self.constant
        return f"ARIMA({self.p},{self.d},{self.q}){seasonal}{constant}"


class Specification(NamedTuple):
    """A model before it has seen data."""

    order: Order
    transform: Transform = None
    waves: Waves = ()

    @classmethod
    def checked(
        cls, order: Any, seasonal_order: Any, constant: bool | None, transform: Any, fourier: Any
    ) -> Specification:
        shape = Order.checked(order, seasonal_order, constant)
        return cls(shape, checked_transform(transform), checked_waves(fourier))

    def problems(self, data: Batch, periods: Ints | None = None) -> Problems:
        """This model for every series. `periods` help an automatic transform."""
        orders = np.array(self.order)[None].repeat(data.size, axis=0)
        if self.order.s > 1 or periods is None:
            periods = orders[:, 6]
        return Problems(np.arange(data.size), orders, powers(self.transform, data, periods))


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


def checked_waves(fourier: Any) -> Waves:
    if fourier is None:
        return ()
    if not isinstance(fourier, Mapping):
        raise InputError(
            f"fourier must map periods to harmonics, as {{365.25: 4}}, not {fourier!r}"
        )
    waves = []
    for key, harmonics in fourier.items():
        period = real("fourier's period", key, 1.999)
        most = min(int(period / 2), MOST_REGRESSORS // 2)
        waves.append((period, integer(f"fourier's harmonics for period {key}", harmonics, 1, most)))
    return tuple(waves)


def wave_names(waves: Waves) -> list[str]:
    return [
        f"{kind}{k}_{period:.10g}"
        for period, harmonics in waves
        for k in range(1, harmonics + 1)
        for kind in ("cos", "sin")
        if kind == "cos" or 2 * k != period
    ]


def with_waves(regressors: Floats, waves: Waves, positions: Ints) -> Floats:
    """The regressors, followed on their last axis by the Fourier terms at these positions."""
    columns = [regressors]
    for period, harmonics in waves:
        cycles = positions[..., None] * np.arange(1.0, harmonics + 1) % period / period
        pairs = np.exp(2j * np.pi * cycles).view(np.float64)
        columns.append(pairs[..., : 2 * harmonics - (2 * harmonics == period)])
    return np.concatenate(columns, axis=-1)


def _whole_numbers(name: str, values: Any, letters: str) -> list[int]:
    listed = isinstance(values, tuple | list | Sequence) or np.ndim(values) == 1
    if not listed or isinstance(values, str) or len(values) != len(letters):
        raise InputError(f"{name} must be ({', '.join(letters)}), not {shown(values)}")
    return [
        value
        if type(value) is int and 0 <= value <= _LIMITS[letter]
        else integer(f"{name}'s {letter}", value, 0, _LIMITS[letter])
        for letter, value in zip(letters, values, strict=True)
    ]
