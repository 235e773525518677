"""The spectrum of values observed at uneven times."""

import math
from typing import Any

import numpy as np

from lagwise._checks import InputError, plural, real
from lagwise._explore.common import SQUARABLE, count_observed, require_variation, within_range
from lagwise._explore.spectrum import WIDEST_TIME_SCALE, Spectrum
from lagwise._input.series import observe
from lagwise._types import Floats, SeriesLike

_MOST_FREQUENCIES = 20_000_000


def lomb_scargle(
    t: Any, y: SeriesLike, *, max_frequency: float | None = None, oversampling: float = 5
) -> Spectrum:
    """Fit a sinusoid and a mean at each frequency, by least squares.

    This needs the ``uneven`` extra. On even times it gives the periodogram.

    Parameters
    ----------
    t : array-like
        The times, in any order: numbers, or dates, which are counted in days.
    y : series
        One value for each time, matched by position. Missing values are left out.
    max_frequency : float, optional
        In cycles per unit of `t`. By default half the mean rate of observation. Uneven times can
        show higher ones.
    oversampling : float
        Frequencies across the width of a peak.

    Returns
    -------
    Spectrum

    Examples
    --------
    >>> t = np.random.default_rng(0).uniform(0, 700, 400)
    >>> lw.lomb_scargle(t, np.sin(2 * np.pi * t / 7)).peaks(1).period.round(1)
    array([7.])
    """
    times, notes = _times(t)
    values = observe(y.reset_index(drop=True) if hasattr(y, "reset_index") else y).values
    if len(times) != len(values):
        raise InputError(
            f"t has {plural(len(times), 'time')} and y has {plural(len(values), 'value')}; "
            "pair them"
        )
    both = within_range(times, WIDEST_TIME_SCALE, "t") + within_range(values, SQUARABLE)
    count = count_observed(both, 4, "the Lomb-Scargle spectrum")
    times, values = times[~np.isnan(both)], values[~np.isnan(both)]
    require_variation(times, 2, "the Lomb-Scargle spectrum", "t")
    duration = float(np.ptp(times)) * count / (count - 1)
    step = 1 / (duration * real("oversampling", oversampling, 0))
    highest = (count - 1) / (2 * duration)
    if max_frequency is not None:
        highest = real("max_frequency", max_frequency, 0)
    if not 2 <= highest / step <= _MOST_FREQUENCIES:
        raise InputError(
            f"max_frequency={highest:g} and oversampling={oversampling:g} give "
            f"{highest / step:.3g} frequencies; choose them to give from 2 to {_MOST_FREQUENCIES:,}"
        )
    frequency = step * np.arange(1, math.floor(highest / step + 1e-9) + 1, dtype=np.float64)
    explained = _explained_share(times - times.min(), values - values.mean(), frequency)
    power = explained * values.var() * duration
    return Spectrum(frequency, power, 1 / duration, math.inf, "Lomb-Scargle spectrum", notes)


def _times(t: Any) -> tuple[Floats, tuple[str, ...]]:
    if isinstance(t, np.ndarray) and t.dtype.kind in "fiu":
        return observe(t, name="t").values, ()
    import pandas as pd

    if np.ndim(t) != 1:
        raise InputError(f"t must be one list of times, not an array with {np.ndim(t)} dimensions")
    index: Any = pd.Index(t if isinstance(t, pd.Index | pd.Series) else np.asarray(t))
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    elif index.inferred_type in ("date", "datetime"):
        index = pd.to_datetime(index, utc=True)
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        elapsed: Any = index - index.min()
        days = elapsed / pd.Timedelta(days=1)
        return np.asarray(days, dtype=np.float64), ("Time is counted in days.",)
    return observe(index.to_numpy(), name="t").values, ()


def _explained_share(times: Floats, deviations: Floats, frequency: Floats) -> Floats:
    """The share of the variance that each frequency's sinusoid explains."""
    try:
        import nifty_ls  # type: ignore[import-untyped]
    except ImportError as error:
        raise ImportError("lomb_scargle needs nifty-ls: pip install 'lagwise[uneven]'") from error
    if np.ptp(deviations) == 0:
        return np.zeros(len(frequency))
    grid = {"fmin": frequency[0], "fmax": frequency[-1], "Nf": len(frequency)}
    scaled = deviations / np.abs(deviations).max()
    result = nifty_ls.lombscargle(
        times, scaled, **grid, assume_sorted_t=False, backend="finufft", nthreads=1
    )
    # Where the times alias a frequency to zero, its sinusoid is the mean again: 0 / 0.
    return np.asarray(np.nan_to_num(result.power, posinf=0, neginf=0).clip(0, 1))
