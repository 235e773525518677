"""Autocovariance, autocorrelation and partial autocorrelation."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from lagwise import _core
from lagwise._checks import InputError, choice, percentage
from lagwise._explore.common import (
    SQUARABLE,
    checked_lags,
    in_words,
    require_variation,
    within_range,
)
from lagwise._input.levels import normal_bound
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._types import Floats, Freq, Gaps, Ints, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# The recursion costs lags², and the regressions lags⁴.
_MOST_PARTIAL_LAGS = {"durbin-levinson": 100_000, "ols": 500}


@dataclass(frozen=True, eq=False, repr=False)
class Correlogram:
    """A measure of dependence, lag by lag. It converts to its values with ``np.asarray``.

    Attributes
    ----------
    lags, values : ndarray
    band : ndarray
        How far from zero chance alone takes each value, at the confidence `level`. It is zero
        where there is no sampling error: at lag 0, and for a known process.
    kind : str
        What is measured, such as ``"ACF"``.
    level : float or None
        In percent. None for a known process.
    notes : tuple of str
    period : float
        The season, at whose multiples `plot` puts its ticks; 1 if none is known.
    delay : int or None
        For a prewhitened `ccf`, the first lag at which x acts on y; None if it shows no effect.

    Examples
    --------
    >>> lw.acf(lw.datasets.load("nile"), 5)
    ACF at lags 0 to 5: 1.000, 0.498, 0.385, 0.328, 0.239, 0.228
    Outside the 95% band at lags 1, 2 and 3.
    """

    lags: Ints
    values: Floats
    band: Floats
    kind: str = "ACF"
    level: float | None = None
    notes: tuple[str, ...] = ()
    period: float = 1
    delay: int | None = None

    @classmethod
    def exact(cls, values: Floats, kind: str = "ACF") -> Correlogram:
        """The correlogram of a known process, from lag 0."""
        return cls(np.arange(len(values)), values, np.zeros(len(values)), kind)

    @property
    def significant(self) -> Ints:
        """The lags whose values lie outside the band."""
        return self.lags[(np.abs(self.values) > self.band) & (self.band > 0)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, position: Any) -> Any:
        return self.values[position]

    def __repr__(self) -> str:
        shown = [f"{value:.3f}" for value in self.values[:8]] + ["..."] * (len(self) > 8)
        span = f"lags {self.lags[0]} to {self.lags[-1]}" if len(self) > 1 else "lag 0"
        lines = [f"{self.kind} at {span}: {', '.join(shown)}"]
        if self.level is not None:
            outside = self.significant
            where = f"lag{'s' * (len(outside) > 1)} {in_words(outside)}"
            lines.append(
                f"Outside the {self.level:g}% band at {where if len(outside) else 'no lag'}."
            )
        return "\n".join([*lines, *self.notes])

    def to_frame(self) -> pd.DataFrame:
        """One row a lag: ``value``, ``band`` and ``significant``."""
        import pandas as pd

        outside = np.isin(self.lags, self.significant)
        columns = {"value": self.values, "band": self.band, "significant": outside}
        return pd.DataFrame(columns, index=pd.Index(self.lags, name="lag"))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the values as stems over the band, with ticks at the seasons."""
        from lagwise._draw.correlation import draw_correlogram

        return draw_correlogram(
            self.lags,
            self.values,
            self.band,
            kind=self.kind,
            level=self.level,
            period=self.period,
            delay=self.delay,
            ax=ax,
        )


def acovf(
    y: SeriesLike, lags: int | None = None, *, gaps: Gaps = None, freq: Freq = None
) -> Floats:
    """Sample autocovariances at lags 0 to `lags`.

    Every sum is divided by the number of observed values, so that the sequence is one that a
    real process can have.

    Parameters
    ----------
    y : series
    lags : int, optional
        By default 10·log₁₀ n, or two of the calendar's seasons if that is more.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> lw.acovf([1, 2, 3, 4], 2)
    array([ 1.25  ,  0.3125, -0.375 ])
    """
    observed = observe(y, gaps=gaps, freq=freq)
    values = within_range(observed.values, SQUARABLE)
    return _core.sample_autocovariance(values, last_lag(observed, lags))


def acf(
    y: SeriesLike,
    lags: int | None = None,
    *,
    method: Literal["standard", "pearson"] = "standard",
    level: float = 95,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Correlogram:
    """Sample autocorrelations at lags 0 to `lags`, with Bartlett's band.

    A moving average of order q has none beyond lag q.

    Parameters
    ----------
    y : series
    lags : int, optional
        By default 10·log₁₀ n, or two of the calendar's seasons if that is more.
    method : {"standard", "pearson"}
        Autocovariances over the variance, or the correlation of the lagged pairs, each side with
        its own mean and variance.
    level : float
        The band's confidence, in percent.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    Correlogram

    Examples
    --------
    >>> lw.acf(lw.diff(lw.datasets.load("airline")), 12).values[[1, 12]].round(3)
    array([0.303, 0.829])
    """
    standard = choice("method", method, ("standard", "pearson")) == "standard"
    observed = observe(y, gaps=gaps, freq=freq)
    kernel = _core.autocorrelation if standard else _core.pearson_autocorrelation
    level = percentage("level", level)
    numbers, values, band = kernel(observed.values, last_lag(observed, lags), normal_bound(level))
    if math.isnan(values[0]):
        require_variation(observed.values, 2, "the autocorrelation")
    return Correlogram(
        numbers, values, band, "ACF", level, observed.notes, calendar_period(observed)
    )


def pacf(
    y: SeriesLike,
    lags: int | None = None,
    *,
    method: Literal["durbin-levinson", "ols"] = "durbin-levinson",
    level: float = 95,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Correlogram:
    """Sample partial autocorrelations at lags 0 to `lags`.

    Each is the correlation at its lag that the shorter lags do not explain. An autoregression of
    order p has none beyond lag p.

    Parameters
    ----------
    y : series
    lags : int, optional
        By default 10·log₁₀ n, or two of the calendar's seasons if that is more.
    method : {"durbin-levinson", "ols"}
        From the autocorrelations, always within [-1, 1]; or the last coefficient of a regression
        on a constant and that many lags, which is NaN where the data do not determine it.
    level : float
        The band's confidence, in percent.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    Correlogram

    Examples
    --------
    >>> lw.pacf(lw.datasets.load("sunspots"), 2).values.round(3)
    array([ 1.   ,  0.82 , -0.677])
    """
    most = _MOST_PARTIAL_LAGS[choice("method", method, _MOST_PARTIAL_LAGS)]
    observed = observe(y, gaps=gaps, freq=freq)
    kernel = _core.partial_autocorrelation
    if method == "ols":
        kernel = _core.regression_partial_autocorrelation
        most = min(most, (len(observed.values) - 1) // 2)
    last = last_lag(observed, lags)
    if lags is not None and last > most:
        raise InputError(f"lags must be at most {most:,} with method={method!r} here, not {last:,}")
    level = percentage("level", level)
    numbers, values, band = kernel(observed.values, min(last, most), normal_bound(level))
    if math.isnan(values[0]):
        require_variation(observed.values, 2, "the partial autocorrelation")
    return Correlogram(
        numbers, values, band, "PACF", level, observed.notes, calendar_period(observed)
    )


def calendar_period(observed: Observed) -> float:
    """The calendar's main period; 1 if it has none."""
    return (observed.periods or (1,))[0]


def last_lag(observed: Observed, lags: int | None) -> int:
    """The caller's `lags`, checked, or else the default."""
    length = len(observed.values)
    if lags is not None:
        return checked_lags(lags, length)
    last = int(10 * math.log10(length))
    if periods := observed.periods:
        last = max(last, min(math.ceil(2 * periods[0]), length // 2))
    return last if last < length else length - 1
