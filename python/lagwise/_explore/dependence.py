"""Dependence that the autocorrelation cannot show: between two series, and not linear."""

import math

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, choice, integer, percentage, plural
from lagwise._explore.batched import autocorrelations
from lagwise._explore.common import count_observed, require_variation
from lagwise._explore.correlation import Correlogram, calendar_period, last_lag
from lagwise._explore.prewhitening import prewhitened, suggested_delay
from lagwise._input.levels import normal_bound
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._types import Floats, Freq, Gaps, SeriesLike

_MOST_WORK = 5_000_000_000  # pairs counted, with ten for each cell of each table


def ccf(
    x: SeriesLike,
    y: SeriesLike,
    lags: int | None = None,
    *,
    prewhiten: bool = False,
    level: float = 95,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Correlogram:
    """Cross-correlations at lags -`lags` to `lags`. At a positive lag, `x` leads `y`.

    The value at lag k is the correlation of ``x[t]`` with ``y[t + k]``. The band is for unrelated
    series with the autocorrelations that these two have.

    Parameters
    ----------
    x, y : series
        Of one length. Two series with dates are matched on the dates that they share.
    lags : int, optional
        By default as for `acf`.
    prewhiten : bool
        First pass both series through the differences and autoregression that make `x` white
        noise. The values are then proportional to the response of `y` to an impulse in `x`, and
        the result's ``delay`` suggests where that response begins.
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
    >>> x = np.random.default_rng(0).normal(size=200)
    >>> result = lw.ccf(x, np.roll(x, 3), 5)
    >>> int(result.lags[result.values.argmax()])
    3
    >>> walk = x.cumsum()
    >>> lw.ccf(walk[3:], walk[:-3] + 0.1 * x[:2:-1], prewhiten=True).delay
    3
    """
    first, second = observe(x, gaps=gaps, freq=freq, name="x"), observe(y, gaps=gaps, freq=freq)
    leader, follower = _common_stretch(first, second)
    level, period = percentage("level", level), calendar_period(first)
    notes, delay = ["At a positive lag, x leads y."], None
    if choice("prewhiten", prewhiten, (False, True)):
        require_variation(leader, 4, "prewhitening", "x")
        leader, follower, model = prewhitened(leader, follower, round(period))
        notes.append(f"Both were filtered by the {model} that whitens x.")
    last = last_lag(first.with_values(leader), lags)
    values, deviation = (
        _core.cross_correlation(leader, follower, last),
        _chance_deviation(leader, follower),
    )
    if prewhiten:
        delay = suggested_delay(values[last:], deviation, level)
        notes.append("No effect of x stands out." if delay is None else f"Try a delay of {delay}.")
    band = np.full(2 * last + 1, normal_bound(level) * deviation)
    notes += dict.fromkeys(first.notes + second.notes)
    lag_numbers = np.arange(-last, last + 1)
    return Correlogram(lag_numbers, values, band, "CCF", level, tuple(notes), period, delay)


def _chance_deviation(x: Floats, y: Floats) -> float:
    """Bartlett: for unrelated series the variance is Σ ρx(k) ρy(k) / n, over all k."""
    reach = min(len(x) - 1, int(3 * math.sqrt(len(x))))
    products, counts = 1 - np.arange(reach + 1) / (reach + 1), 1
    for name, values in (("x", x), ("y", y)):
        counts *= require_variation(values, 2, "the cross-correlation", name)
        products *= autocorrelations(Batch.single(values), reach)[0]
    pairs = len(x)
    if counts < pairs**2:
        pairs = count_observed(0 * x + y, 2, "the cross-correlation", "the overlap of x and y")
    return math.sqrt(max(2 * products.sum() - 1, 0) * pairs / counts)


def _common_stretch(first: Observed, second: Observed) -> tuple[Floats, Floats]:
    x, y = first.values, second.values
    if first.periods is None or second.periods is None:
        if len(x) != len(y):
            raise InputError(
                f"x has {plural(len(x), 'value')} and y has {len(y):,}; "
                "cut them to the same stretch"
            )
        return x, y
    ours, theirs = first.calendar, second.calendar
    if ours.stamps is None and (ours.axis, ours.grid, len(x)) == (theirs.axis, theirs.grid, len(y)):
        return x, y
    import pandas as pd

    in_y = pd.Index(second.labels(0, len(y))).get_indexer(pd.Index(first.labels(0, len(x))))
    in_x = np.flatnonzero(in_y >= 0)
    if len(in_x) < 2 or (first.periods or ())[:1] != (second.periods or ())[:1]:
        raise InputError(
            f"x and y must have the same step and overlap, but share "
            f"{plural(len(in_x), 'date')}; put them on one calendar, or pass arrays to match them "
            "by position"
        )
    return x[in_x], y[in_y[in_x]]


def mutual_information(
    y: SeriesLike,
    lags: int | None = None,
    *,
    bins: int | None = None,
    level: float = 95,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Correlogram:
    """What a value tells of the one `k` steps later, in nats, for k from 0 to `lags`.

    Unlike the autocorrelation, it sees dependence of any shape. The values are put in classes of
    equal size, so an increasing transform changes nothing. Lag 0 gives the entropy of the classes.

    Parameters
    ----------
    y : series
    lags : int, optional
        By default as for `acf`.
    bins : int, optional
        The number of classes. By default each pair of classes expects ten values or more.
    level : float
        Independent values stay under the band with this probability, in percent.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    Correlogram

    Examples
    --------
    >>> y = [0.3]
    >>> for _ in range(999):
    ...     y.append(4 * y[-1] * (1 - y[-1]))
    >>> bool(abs(lw.acf(y, 1)[1]) < 0.1), bool(lw.mutual_information(y, 1)[1] > 1)
    (True, True)
    """
    from scipy.special import chdtri

    observed = observe(y, gaps=gaps, freq=freq)
    values = observed.values
    last, level = last_lag(observed, lags), percentage("level", level)
    count = require_variation(values, 8, "the mutual information")
    if bins is None:
        bins = min(max(math.isqrt(count // 10), 2), 32)
    shares = np.linspace(0, 1, integer("bins", bins, 2, 256) + 1)[1:-1]
    if last > (most := _MOST_WORK // (len(values) + 10 * (len(shares) + 1) ** 2)):
        raise InputError(f"lags must be at most {most:,} for this series and bins, not {last:,}")
    ordered = np.sort(values)[:count]
    edges = np.unique(ordered[(shares * (count - 1)).astype(np.int64)])
    edges = edges[edges < ordered[-1]] if edges[0] < ordered[-1] else ordered[:1]
    information = _core.mutual_information(values, edges, last)
    # For independent values, 2 · pairs · information is chi-squared.
    band = chdtri(len(edges) ** 2, 1 - level / 100) / (2 * _core.count_pairs(values, last).clip(1))
    band[0] = 0
    lag_numbers = np.arange(last + 1)
    about = "Mutual information", level, observed.notes, calendar_period(observed)
    return Correlogram(lag_numbers, information, band, *about)
