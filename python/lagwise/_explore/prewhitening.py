"""Box and Jenkins' prewhitening, after which cross-correlations trace the impulse response."""

import math

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._checks import InputError
from lagwise._explore import batched
from lagwise._input.levels import normal_bound
from lagwise._types import Floats

#: The autoregression reaches across a season of up to this many steps.
_LONGEST_SEASON = 60


def prewhitened(x: Floats, y: Floats, season: int) -> tuple[Floats, Floats, str]:
    """Both series through the filter that turns `x` into white noise, and that filter's name."""
    batch, seasons = Batch.single(x), np.array([season])
    D = batched.seasonal_differences(batch, seasons)
    d = batched.differences(batch, D, seasons)
    _, level, reach = _core.summarise(x)
    x, y = (_core.difference_series(values, d.item(), D.item(), season) for values in (x, y))
    if _core.summarise(x)[2] <= 1e-13 * (abs(level) + reach):
        raise InputError(
            "x follows an exact pattern, such as a line or a repeating season, so prewhitening "
            "leaves nothing of it; use prewhiten=False"
        )
    phi = _autoregression(x, season)
    x, y = (np.convolve(values, [1, *-phi], "valid") for values in (x, y))
    return x, y, f"ARIMA({len(phi)},{d.item()},0)" + f"(0,1,0)[{season}]" * D.item()


def suggested_delay(correlations: Floats, deviation: float, level: float) -> int | None:
    """The first lag, from 0, of the first run of significant correlations that is not chance.

    One lag in twenty leaves a 95% band, so a run must also reach Bonferroni's bound for all lags.
    """
    scores = np.abs(correlations) / deviation
    clear = np.flatnonzero(scores > normal_bound(100 - (100 - level) / len(scores)))
    if not len(clear):
        return None
    quiet = np.flatnonzero(scores[: clear[0]] <= normal_bound(level))
    return int(quiet.max(initial=-1)) + 1


def _autoregression(x: Floats, season: int) -> Floats:
    """The Yule-Walker coefficients, of the order with the least AIC."""
    count = _core.summarise(x)[0]
    most = max(int(10 * math.log10(count)), (season + 2) * (season <= _LONGEST_SEASON))
    r = batched.autocorrelations(Batch.single(x), min(most, count // 4))[0]
    partial = _core.durbin_levinson(r)[1:]
    aic = np.cumsum([0, *(count * np.log1p(-(partial**2)) + 2)])
    lags = np.arange(np.nanargmin(aic))
    phi: Floats = np.linalg.solve(r[np.abs(lags[:, None] - lags)], r[lags + 1])
    return phi
