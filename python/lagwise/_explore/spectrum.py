"""How the variance of a series is spread over frequencies."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from lagwise import _core
from lagwise._checks import InputError, choice, integer, plural, real
from lagwise._explore.common import SQUARABLE, count_observed, in_words, within_range
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._types import Floats, Freq, Gaps, Ints, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

type Detrend = Literal["constant", "linear", "none", False] | None
type Window = Literal["boxcar", "hann", "hamming", "blackman"] | Floats

_TREND_TERMS: dict[Detrend, int] = {"constant": 1, "linear": 2, "none": 0, None: 0, False: 0}
# w[t] = Σ a[j] cos(2π j t / length)
_COSINE_WINDOWS = {
    "boxcar": (1.0,),
    "hann": (0.5, -0.5),
    "hamming": (0.54, -0.46),
    "blackman": (0.42, -0.5, 0.08),
}
_EQUAL_WEIGHTS = np.empty(0)
_LONGEST_KEPT_WINDOW = 4096
_MOST_TRANSFORMED = 2_000_000_000
#: A density is a square over a rate, so the unit of time has its limits too.
WIDEST_TIME_SCALE = 1e40


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum:
    """A one-sided spectrum.

    Attributes
    ----------
    frequency : ndarray
        In cycles per unit of time.
    power : ndarray
        The density: its integral over `frequency` is the variance.
    bandwidth : float
        The width over which the estimate spreads one sinusoid. NaN for a known process.
    nyquist : float
        The highest frequency that the sampling can show.
    kind : str
    notes : tuple of str

    Examples
    --------
    >>> lw.periodogram(lw.datasets.load("sunspots"))
    Periodogram at 155 frequencies from 0 to 0.498382
    The highest peaks have periods 11.04, 9.968 and 103.
    """

    frequency: Floats
    power: Floats
    bandwidth: float = math.nan
    nyquist: float = 0.5
    kind: str = "Spectrum"
    notes: tuple[str, ...] = ()

    @property
    def period(self) -> Floats:
        """The length of one cycle at each frequency; infinite at zero."""
        with np.errstate(divide="ignore"):
            return 1 / self.frequency

    @property
    def amplitude(self) -> Floats:
        """The amplitude of the sinusoid that would give each power."""
        unpaired = (self.frequency == 0) | np.isclose(self.frequency, self.nyquist, 1e-12, 0)
        return np.sqrt(np.where(unpaired, 1, 2) * self.bandwidth * self.power)

    def peaks(self, k: int = 3) -> Spectrum:
        """The `k` highest local maxima, highest first.

        The lowest frequency above zero is never one: it is where a trend shows.
        """
        tops = self._maxima()
        tops = tops[np.argsort(-self.power[tops], kind="stable")[: integer("k", k, 1)]]
        return _Peaks(self.frequency[tops], self.power[tops], self.bandwidth, self.nyquist, "Peaks")

    def __len__(self) -> int:
        return len(self.frequency)

    def __repr__(self) -> str:
        low, high = self.frequency[[0, -1]]
        lines = [f"{self.kind} at {len(self):,} frequencies from {low:g} to {high:g}"]
        if periods := [float(f"{period:.4g}") for period in self.peaks().period]:
            subject = "peaks have periods" if len(periods) > 1 else "peak has period"
            lines.append(f"The highest {subject} {in_words(periods)}.")
        return "\n".join([*lines, *self.notes])

    def to_frame(self) -> pd.DataFrame:
        """One row a frequency: ``frequency``, ``period``, ``power`` and ``amplitude``."""
        import pandas as pd

        names = ("frequency", "period", "power", "amplitude")
        return pd.DataFrame({name: getattr(self, name) for name in names})

    def plot(self, ax: Axes | None = None, *, log: bool = True, amplitude: bool = False) -> Axes:
        """Draw the power, or the amplitude, and label the highest peaks with their frequencies."""
        from lagwise._draw.spectra import draw_spectrum

        peaks = self.peaks()
        quantity = "amplitude" if amplitude else "power"
        order = np.argsort(self.frequency, kind="stable")
        return draw_spectrum(
            self.frequency[order],
            getattr(self, quantity)[order],
            (peaks.frequency, getattr(peaks, quantity)),
            title=self.kind,
            quantity=quantity,
            log=log,
            per_step=self.nyquist == 0.5,
            ax=ax,
        )

    def _maxima(self) -> Ints:
        padded = np.pad(self.power, 1)
        tops = np.flatnonzero((self.power > padded[:-2]) & (self.power >= padded[2:]))
        return tops[tops > int(self.frequency[0] == 0)]


class _Peaks(Spectrum):
    """Some points of a spectrum, each a maximum of it."""

    def __repr__(self) -> str:
        return self.to_frame().to_string(index=False) if len(self) else "No peaks"

    def _maxima(self) -> Ints:
        return np.arange(len(self))


def periodogram(
    y: SeriesLike,
    *,
    fs: float = 1.0,
    detrend: Detrend = "constant",
    window: Window = "boxcar",
    gaps: Gaps = None,
    freq: Freq = None,
) -> Spectrum:
    """The squared Fourier transform of a series, scaled as a density.

    Parameters
    ----------
    y : series
        Of any length. A missing value counts as lying on the trend.
    fs : float
        Observations per unit of time.
    detrend : {"constant", "linear", "none"}
        What to take out first.
    window : {"boxcar", "hann", "hamming", "blackman"} or array
        A taper keeps a strong peak from leaking into other frequencies.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    Spectrum

    Examples
    --------
    >>> t = np.arange(800) / 800
    >>> y = np.sin(2 * np.pi * 50 * t) + 0.5 * np.sin(2 * np.pi * 80 * t)
    >>> peaks = lw.periodogram(y, fs=800).peaks(2)
    >>> peaks.frequency, peaks.amplitude.round(6)
    (array([50., 80.]), array([1. , 0.5]))
    """
    observed = observe(y, gaps=gaps, freq=freq)
    length = len(observed.values)
    return _estimate("Periodogram", observed, length, length, fs, detrend, window)


def welch(
    y: SeriesLike,
    *,
    segment: int | None = None,
    overlap: int | None = None,
    fs: float = 1.0,
    detrend: Detrend = "constant",
    window: Window = "hann",
    gaps: Gaps = None,
    freq: Freq = None,
) -> Spectrum:
    """The mean periodogram of overlapping segments: less noise, for less resolution.

    Parameters
    ----------
    y : series
    segment : int, optional
        Values in a segment, and so the longest period shown. By default 256, or all if fewer.
    overlap : int, optional
        Values that neighbouring segments share. By default half.
    fs, detrend, window, gaps, freq
        As for `periodogram`. Each segment is detrended and tapered by itself.

    Returns
    -------
    Spectrum

    Examples
    --------
    >>> lw.welch(lw.datasets.load("sunspots"), segment=88).peaks(1).period
    array([11.])
    """
    observed = observe(y, gaps=gaps, freq=freq)
    total = len(observed.values)
    length = min(256, total) if segment is None else integer("segment", segment, 2, total)
    step = length - (length // 2 if overlap is None else integer("overlap", overlap, 0, length - 1))
    if (total - length) // step * length > _MOST_TRANSFORMED:
        raise InputError(f"overlap={overlap} makes too many segments; use {length // 2:,} or less")
    return _estimate("Welch spectrum", observed, length, step, fs, detrend, window)


def _estimate(
    kind: str,
    observed: Observed,
    length: int,
    step: int,
    fs: float,
    detrend: Detrend,
    window: Window,
) -> Spectrum:
    rate = real("fs", fs, 1 / WIDEST_TIME_SCALE, WIDEST_TIME_SCALE)
    terms = _TREND_TERMS[choice("detrend", detrend, _TREND_TERMS)]
    frequency, power, bandwidth = _core.spectral_density(
        within_range(observed.values, SQUARABLE),
        length,
        step,
        _weights(window, length),
        terms,
        rate,
    )
    if length < 2 or math.isnan(bandwidth):
        count_observed(observed.values, 2, "a spectrum")
        raise InputError("window gives no weight to any observed value of y; use 'boxcar'")
    return Spectrum(frequency, power, bandwidth, rate / 2, kind, observed.notes)


def _weights(window: Window, length: int) -> Floats:
    if not isinstance(window, np.ndarray | list):
        if choice("window", window, _COSINE_WINDOWS) == "boxcar":
            return _EQUAL_WEIGHTS
        return (_kept_window if length <= _LONGEST_KEPT_WINDOW else _cosine_window)(window, length)
    weights = observe(window, name="window").values
    if len(weights) != length or np.isnan(weights).any():
        raise InputError(f"window must hold {plural(length, 'weight')} with none missing")
    return np.asarray(weights / (np.abs(weights).max() or 1))


def _cosine_window(name: str, length: int) -> Floats:
    first, *rest = _COSINE_WINDOWS[name]
    angle = np.arange(length) * (2 * np.pi / length)
    return np.asarray(first + sum(a * np.cos(j * angle) for j, a in enumerate(rest, 1)))


_kept_window = functools.lru_cache(maxsize=8)(_cosine_window)
