"""A seasonal ARIMA process whose parameters are known."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from lagwise import _core
from lagwise._arima.order import POLYNOMIALS, Order
from lagwise._arima.predictive import ArimaForecast, Marginals
from lagwise._checks import InputError, integer, real
from lagwise._explore.correlation import Correlogram
from lagwise._explore.spectrum import Spectrum
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._input.values import floats
from lagwise._models.distribution import MOST_SIMULATED, Seed, generator
from lagwise._models.forecast import Forecast
from lagwise._models.sample import MOST_STEPS, sample_of
from lagwise._types import Floats, Freq, Gaps, SeriesLike

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_LAGS = 100_000
_IMPULSE = np.ones(1)
_MEAN_ALONE = np.array([0.0, 1.0])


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
    >>> lw.Process(ar=[0.5], mean=10).forecast([9, 14], 2).point
    array([12., 11.])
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
    #: Its forecasts assume nothing that they should mention.
    notes: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "mean": real("mean", self.mean),
            "sigma2": real("sigma2", self.sigma2, 0),
        }
        for name in ("ar", "ma", "seasonal_ar", "seasonal_ma"):
            checked[name] = _coefficients(name, getattr(self, name))
        for name, least in (("period", 1), ("d", 0), ("D", 0)):
            checked[name] = integer(name, getattr(self, name), least)
        vars(self).update(checked)
        if self.period == 1 and (self.seasonal_ar or self.seasonal_ma or self.D):
            raise InputError("period must be at least 2 for seasonal terms: give it, as period=12")
        if not self._tracker.autocovariances(0)[0] > 0:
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

    def loglik(self, y: SeriesLike, *, gaps: Gaps = None, freq: Freq = None) -> float:
        """The exact log-likelihood of the differences of `y`, which may have missing values."""
        return self._after(observe(y, gaps=gaps, freq=freq), 0)[0].loglik

    def forecast(
        self,
        y: SeriesLike,
        steps: int,
        *,
        level: Levels = (80, 95),
        gaps: Gaps = None,
        freq: Freq = None,
    ) -> Forecast[Process]:
        """The `steps` values after `y`, given all of it: exact means, and normal intervals."""
        steps, levels = integer("steps", steps, 1, MOST_STEPS), checked_levels(level)
        sample = sample_of(observe(y, gaps=gaps, freq=freq), None)
        tracker, future = self._after(sample, steps)
        ahead = tracker.advance(np.full(steps, np.nan), future, True)[1]
        marginals = Marginals(ahead[:1], ahead[1:2], np.array([np.nan]))
        filtered = partial(self._filtered, sample)
        distribution = ArimaForecast(marginals, filtered, future[None], np.zeros(1, np.int64))
        return Forecast(self, steps, levels, distribution, sample, np.empty((steps, 0)))

    def simulate(self, n: int, *, seed: Seed = None, shocks: SeriesLike = None) -> Floats:
        """`n` values, summed from zero if there are differences.

        Random values start in the stationary state. Given `shocks`, the process starts at rest,
        and any shocks beyond those given are zero.
        """
        n, order = integer("n", n, 1, MOST_SIMULATED), self._order
        if shocks is None:
            normal = generator(seed).standard_normal(n + order.q + order.s * order.Q)
            return self._tracker.realise(normal, self.mean)
        given = _finite("shocks", shocks)
        if len(given) > n:
            raise InputError(f"shocks has {len(given):,} values, more than n={n:,}")
        return self._tracker.respond(given, self.mean, n)

    def impulse_response(self, steps: int) -> Floats:
        """The weights ψ₀ = 1, ψ₁, …: the effect on y of one unit shock, over `steps` values."""
        return self._tracker.respond(_IMPULSE, 0.0, integer("steps", steps, 1, MOST_SIMULATED))

    def acovf(self, lags: int) -> Floats:
        """The autocovariances at lags 0 to `lags`."""
        return self.sigma2 * self._tracker.autocovariances(integer("lags", lags, 0, _MOST_LAGS))

    def acf(self, lags: int) -> Correlogram:
        """The autocorrelations at lags 0 to `lags`."""
        covariances = self.acovf(lags)
        return Correlogram.exact(covariances / covariances[0])

    def pacf(self, lags: int) -> Correlogram:
        """The partial autocorrelations at lags 0 to `lags`."""
        return Correlogram.exact(_core.durbin_levinson(self.acf(lags).values), "PACF")

    def spectrum(self, points: int = 513) -> Spectrum:
        """The one-sided spectral density at `points` frequencies from 0 to 1/2 cycle a step."""
        points = integer("points", points, 2, _MOST_LAGS)
        frequency = np.arange(points) / (2 * points - 2)
        return Spectrum(frequency, 2 * self.sigma2 * self._tracker.spectrum(points))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @cached_property
    def _order(self) -> Order:
        seasonal = len(self.seasonal_ar), self.D, len(self.seasonal_ma), self.period
        return Order.checked((len(self.ar), self.d, len(self.ma)), seasonal, False, POLYNOMIALS)

    @cached_property
    def _tracker(self) -> _core.Tracker:
        """The filter of the process. Its one regressor is the course of the mean."""
        coefficients = np.array(self.ar + self.ma + self.seasonal_ar + self.seasonal_ma)
        order, sigma = np.array(self._order), math.sqrt(self.sigma2)
        return _core.Tracker(order, math.nan, coefficients, _MEAN_ALONE, sigma)

    def _after(self, y: Observed, steps: int) -> tuple[_core.Tracker, Floats]:
        """The filter after a series, and its regressor at the next steps."""
        values, lost = y.values, self._order.lost
        if (n := len(values)) <= lost - bool(steps):
            raise InputError(f"y needs {lost + (not steps):,} values to difference, not {n}")
        mean = (
            self._tracker.respond(values[:0], self.mean, n + steps)
            if self.mean
            else np.zeros(n + steps)
        )
        return self._tracker.advance(values, mean[:n, None], False)[0], mean[n:, None]

    def _filtered(self, y: Observed, _row: int) -> _core.Tracker:
        return self._after(y, 1)[0]

    def _roots(self, plain: Any, seasonal: Any) -> NDArray[np.complex128]:
        roots = np.roots([*plain[::-1], 1.0]).astype(complex)
        if not len(seasonal):
            return roots
        turns = np.exp(2j * np.pi * np.arange(self.period) / self.period)
        outer = self._roots(seasonal, ()) ** (1 / self.period)
        return np.concatenate([roots, np.outer(outer, turns).ravel()])


def _coefficients(name: str, values: Any) -> tuple[float, ...]:
    if type(values) in (list, tuple) and all(type(v) is float and v - v == 0 for v in values):
        return tuple(values)
    return tuple(_finite(name, values).tolist())


def _finite(name: str, values: Any) -> Floats:
    array = np.atleast_1d(floats(values, name)) if np.size(values) else np.empty(0)
    if array.ndim != 1 or not np.isfinite(array).all():
        raise InputError(f"{name} must be a list of finite numbers, not {values!r:.200}")
    return array
