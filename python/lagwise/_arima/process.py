"""A seasonal ARIMA process whose parameters are known."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from lagwise import _core
from lagwise._arima.specification import Order
from lagwise._data.checks import InputError, integer, real
from lagwise._data.series import observe
from lagwise._data.types import Floats, Gaps, SeriesLike
from lagwise._data.values import floats
from lagwise._explore.correlation import Correlogram
from lagwise._explore.spectrum import Spectrum

if TYPE_CHECKING:
    from numpy.typing import NDArray

Seed: TypeAlias = "int | np.random.Generator | None"

_MOST_VALUES = 200_000_000
_MOST_LAGS = 100_000


@dataclass(frozen=True)
class Process:
    """The process φ(B) Φ(Bˢ) (w - mean) = θ(B) Θ(Bˢ) ε, where w = (1 - B)ᵈ (1 - Bˢ)ᴰ y.

    `acf`, `pacf` and `spectrum` describe the stationary w.

    Parameters
    ----------
    ar, ma, seasonal_ar, seasonal_ma : sequence of float
        With the signs of φ(B) = 1 - Σ φᵢBⁱ and θ(B) = 1 + Σ θᵢBⁱ. The AR parts must be stationary.
    period, d, D : int
    mean : float
        Of w: the level without differences, the change per step with d = 1.
    sigma2 : float
        The variance of ε.

    Examples
    --------
    >>> lw.Process(ma=[0.5], mean=10).simulate(3, shocks=[5, 0, 0])
    array([15. , 12.5, 10. ])
    >>> lw.Process(ar=[0.5]).acf(2).values
    array([1.  , 0.5 , 0.25])
    """

    ar: Any = ()
    ma: Any = ()
    _: KW_ONLY
    seasonal_ar: Any = ()
    seasonal_ma: Any = ()
    period: int = 1
    d: int = 0
    D: int = 0
    mean: float = 0.0
    sigma2: float = 1.0

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "mean": real("mean", self.mean),
            "sigma2": real("sigma2", self.sigma2, 0),
        }
        for name in ("ar", "ma", "seasonal_ar", "seasonal_ma"):
            checked[name] = tuple(_finite(name, getattr(self, name)).tolist())
        for name, least in (("period", 1), ("d", 0), ("D", 0)):
            checked[name] = integer(name, getattr(self, name), least)
        vars(self).update(checked)
        if self.period == 1 and (self.seasonal_ar or self.seasonal_ma or self.D):
            raise InputError("period must be at least 2 for seasonal terms: give it, as period=12")
        if not self._tracker().autocovariances(0)[0] > 0:
            raise InputError(
                f"ar={list(self.ar)} with seasonal_ar={list(self.seasonal_ar)} is not stationary: "
                "every root must lie outside the unit circle. For a unit root use d=1 or D=1"
            )

    @property
    def intercept(self) -> float:
        """The constant c in φ(B) Φ(Bˢ) w = c + θ(B) Θ(Bˢ) ε."""
        return self.mean * (1 - math.fsum(self.ar)) * (1 - math.fsum(self.seasonal_ar))

    @property
    def ar_roots(self) -> NDArray[np.complex128]:
        """The roots of φ(z) Φ(zˢ), all outside the unit circle."""
        return self._roots(np.negative(self.ar), np.negative(self.seasonal_ar))

    @property
    def ma_roots(self) -> NDArray[np.complex128]:
        """The roots of θ(z) Θ(zˢ)."""
        return self._roots(self.ma, self.seasonal_ma)

    @property
    def invertible(self) -> bool:
        """Whether no MA root lies inside the unit circle."""
        return bool((np.abs(self.ma_roots) > 1 - 1e-7).all())

    def loglik(self, y: SeriesLike, *, gaps: Gaps = None) -> float:
        """The exact log-likelihood of the differences of `y`, which may have missing values."""
        values, lost = observe(y, gaps=gaps).values, self._order.lost
        if len(values) <= lost:
            raise InputError(f"y has {len(values)} values, but differencing needs {lost + 1}")
        return self._tracker().advance(values, self._trend(len(values)), False)[0].loglik

    def simulate(self, n: int, *, seed: Seed = None, shocks: SeriesLike = None) -> Floats:
        """`n` values, summed from zero if there are differences.

        Random values start in the stationary state. Given `shocks`, the process starts at rest,
        and any shocks beyond those given are zero.
        """
        n, lost = integer("n", n, 1, _MOST_VALUES), self._order.lost
        trend = self._trend(n)
        if shocks is None:
            tracker, _ = self._tracker().advance(np.zeros(lost), np.zeros((lost, 1)), False)
            return tracker.simulate(normal_shocks(1, n, seed), trend).ravel()
        given = _finite("shocks", shocks)
        if len(given) > n:
            raise InputError(f"shocks has {len(given):,} values, more than n={n:,}")
        return self._tracker().respond(np.pad(given, (0, n - len(given)))) + self.mean * trend[:, 0]

    def impulse_response(self, steps: int) -> Floats:
        """The weights ψ₀ = 1, ψ₁, …: the effect on y of one unit shock, over `steps` values."""
        return self._tracker().respond(np.eye(1, integer("steps", steps, 1, _MOST_VALUES))[0])

    def acovf(self, lags: int) -> Floats:
        """The autocovariances at lags 0 to `lags`."""
        return self.sigma2 * self._tracker().autocovariances(integer("lags", lags, 0, _MOST_LAGS))

    def acf(self, lags: int) -> Correlogram:
        """The autocorrelations at lags 0 to `lags`."""
        covariances = self.acovf(lags)
        return Correlogram.exact(covariances / covariances[0])

    def pacf(self, lags: int) -> Correlogram:
        """The partial autocorrelations at lags 0 to `lags`."""
        return Correlogram.exact(_core.durbin_levinson(self.acf(lags).values), "PACF")

    def spectrum(self, points: int = 513) -> Spectrum:
        """The one-sided spectral density at `points` frequencies from 0 to 1/2 cycle a step."""
        frequency = np.linspace(0, 0.5, integer("points", points, 2, _MOST_LAGS))

        def gain(coefficients: Any, lag: int) -> Any:
            z = np.exp(2j * np.pi * lag * frequency)
            return np.abs(np.polyval([*coefficients[::-1], 1.0], z)) ** 2

        moving = gain(self.ma, 1) * gain(self.seasonal_ma, self.period)
        feedback = gain(np.negative(self.ar), 1) * gain(np.negative(self.seasonal_ar), self.period)
        return Spectrum(frequency, 2 * self.sigma2 * moving / feedback)

    @property
    def _order(self) -> Order:
        seasonal = len(self.seasonal_ar), self.D, len(self.seasonal_ma), self.period
        return Order.checked((len(self.ar), self.d, len(self.ma)), seasonal, False)

    def _tracker(self) -> _core.Tracker:
        """The filter, with the mean as the coefficient of `_trend`."""
        coefficients = np.array([*self.ar, *self.ma, *self.seasonal_ar, *self.seasonal_ma])
        beta = np.array([0.0, self.mean])
        return _core.Tracker(np.array(self._order), math.nan, coefficients, beta, self.sigma2**0.5)

    def _trend(self, n: int) -> Floats:
        """The column whose differences are 1."""
        order = self._order._replace(p=0, q=0, P=0, Q=0)
        summing = _core.Tracker(np.array(order), math.nan, np.empty(0), np.zeros(1), 1.0)
        return summing.respond(np.ones(n))[:, None]

    def _roots(self, plain: Any, seasonal: Any) -> NDArray[np.complex128]:
        turns = np.exp(2j * np.pi * np.arange(self.period) / self.period)
        outer = np.roots([*seasonal[::-1], 1.0]).astype(complex) ** (1 / self.period)
        return np.concatenate([np.roots([*plain[::-1], 1.0]), np.outer(outer, turns).ravel()])


def normal_shocks(paths: int, steps: int, seed: Seed) -> Floats:
    paths = integer("paths", paths, 1, _MOST_VALUES // steps)
    if not isinstance(seed, np.random.Generator | None):
        seed = integer("seed", seed)
    return np.random.default_rng(seed).standard_normal((paths, steps))


def _finite(name: str, values: Any) -> Floats:
    array = np.atleast_1d(floats(values, name)) if np.size(values) else np.empty(0)
    if array.ndim != 1 or not np.isfinite(array).all():
        raise InputError(f"{name} must be a list of finite numbers, not {values!r:.200}")
    return array
