"""Tests of whether a series wanders, or keeps to a level or a line."""

import math
from typing import Literal

from lagwise import _core
from lagwise._checks import InputError, choice, integer, plural
from lagwise._explore.common import checked_lags, require_variation
from lagwise._explore.hypotheses import Hypotheses, TestResult
from lagwise._input.series import observe
from lagwise._types import Freq, Gaps, SeriesLike

_TREND_TERMS = {"n": 0, "c": 1, "ct": 2}
_MOST_ADF_LAGS = 2000
_FEWEST_VALUES = 4
_UNIT_ROOT = "the series has a unit root"
_STATIONARY = {
    "n": "the series is stationary about zero",
    "c": "the series is stationary",
    "ct": "the series is stationary about a line",
}
_ADF, _PHILLIPS_PERRON = (
    {trend: Hypotheses(name, _UNIT_ROOT, stationary) for trend, stationary in _STATIONARY.items()}
    for name in ("Augmented Dickey-Fuller", "Phillips-Perron")
)
_KPSS = {
    trend: Hypotheses("KPSS", _STATIONARY[trend], f"the series wanders from its {centre}")
    for trend, centre in (("c", "mean"), ("ct", "line"))
}
# MacKinnon (1994): the p-value is Φ of a polynomial in the statistic. Each entry has the least
# statistic that the fit covers, the one where the second polynomial takes over, and the greatest.
_MACKINNON = {
    "n": (
        (-19.04, -1.04, math.inf),
        (0.6344, 1.2378, 0.032496),
        (0.4797, 0.93557, -0.06999, 0.033066),
    ),
    "c": (
        (-18.83, -1.61, 2.74),
        (2.1659, 1.4412, 0.038269),
        (1.7339, 0.93202, -0.12745, -0.010368),
    ),
    "ct": (
        (-16.18, -2.89, 0.7),
        (3.2512, 1.6047, 0.049588),
        (2.5261, 0.61654, -0.37956, -0.060285),
    ),
}


def adf(
    y: SeriesLike,
    *,
    trend: Literal["n", "c", "ct"] = "c",
    lags: int | None = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> TestResult:
    """The augmented Dickey-Fuller test. A small p-value says that `y` is stationary.

    Parameters
    ----------
    y : series
        Rows of the regression that would use a missing value are left out.
    trend : {"c", "ct", "n"}
        What the series would be stationary about: a constant, a line, or zero.
    lags : int, optional
        Lagged differences in the regression. By default AIC chooses, up to 12·(n/100)^¼.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> lw.adf(lw.datasets.load("airline"))
    Augmented Dickey-Fuller test: statistic 0.8154, p = 0.992, 13 lags, 130 observations
    Null: the series has a unit root.
    Not rejected at 5%: no evidence that the series is stationary.
    """
    terms = _TREND_TERMS[choice("trend", trend, _ADF)]
    observed = observe(y, gaps=gaps, freq=freq)
    if lags is not None:
        lags = integer("lags", checked_lags(lags, len(observed.values)), 0, _MOST_ADF_LAGS)
    statistic, used, rows = _core.dickey_fuller(observed.values, terms, lags)
    if math.isnan(statistic):
        require_variation(observed.values, _FEWEST_VALUES, "the ADF test")
        if rows <= used + terms + 1:
            raise InputError(
                f"the ADF test with {plural(used, 'lag')} needs {used + terms + 2:,} complete "
                f"rows, and y gives {rows:,}; ask for fewer lags, or pass a longer series"
            )
        raise _exact_pattern_error("the ADF test")
    pvalue = _mackinnon_pvalue(statistic, trend)
    return TestResult(_ADF[trend], statistic, pvalue, used, rows, None, observed.notes)


def phillips_perron(
    y: SeriesLike,
    *,
    trend: Literal["n", "c", "ct"] = "c",
    lags: int | None = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> TestResult:
    """The Phillips-Perron test. A small p-value says that `y` is stationary.

    Where `adf` adds lagged differences to the regression, this corrects the t-ratio for the
    errors' autocorrelation. The statistic is Z(τ).

    Parameters
    ----------
    y : series
    trend, gaps, freq
        As for `adf`.
    lags : int, optional
        Autocovariances in the long-run variance. By default 4·(n/100)^¼.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> result = lw.phillips_perron(lw.datasets.load("airline"), trend="ct")
    >>> round(result.statistic, 3), result.lags, result.rejected
    (-5.049, 4, True)
    """
    terms = _TREND_TERMS[choice("trend", trend, _PHILLIPS_PERRON)]
    observed, purpose = observe(y, gaps=gaps, freq=freq), "the Phillips-Perron test"
    if lags is not None:
        lags = checked_lags(lags, len(observed.values))
    statistic, used, rows = _core.phillips_perron(observed.values, terms, lags)
    if math.isnan(statistic):
        require_variation(observed.values, _FEWEST_VALUES, purpose)
        if rows <= terms + 1:
            raise InputError(
                f"{purpose} needs {terms + 2} pairs of consecutive values, and y has {rows}; "
                "pass a longer series"
            )
        raise _exact_pattern_error(purpose)
    pvalue = _mackinnon_pvalue(statistic, trend)
    return TestResult(_PHILLIPS_PERRON[trend], statistic, pvalue, used, rows, None, observed.notes)


def kpss(
    y: SeriesLike,
    *,
    trend: Literal["c", "ct"] = "c",
    lags: int | None = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> TestResult:
    """The Kwiatkowski-Phillips-Schmidt-Shin test. A small p-value says that `y` is not stationary.

    The p-value comes from the limiting distribution itself, not from a table, so it is never
    clipped.

    Parameters
    ----------
    y : series
    trend : {"c", "ct"}
        What the series would be stationary about: a constant, or a line.
    lags : int, optional
        Autocovariances in the long-run variance. By default the data choose.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> result = lw.kpss(lw.datasets.load("airline"))
    >>> round(result.statistic, 3), f"{result.pvalue:.1e}"
    (1.651, '7.8e-05')
    """
    terms = _TREND_TERMS[choice("trend", trend, _KPSS)]
    observed = observe(y, gaps=gaps, freq=freq)
    if lags is not None:
        lags = checked_lags(lags, len(observed.values))
    statistic, used, count = _core.kpss(observed.values, terms, lags)
    if math.isnan(statistic) or count < _FEWEST_VALUES:
        require_variation(observed.values, _FEWEST_VALUES, "the KPSS test")
        raise _exact_pattern_error("the KPSS test")
    pvalue = _core.kpss_tail(statistic, trend == "ct")
    return TestResult(_KPSS[trend], statistic, pvalue, used, count, None, observed.notes)


def _mackinnon_pvalue(statistic: float, trend: str) -> float:
    (least, switch, greatest), left, right = _MACKINNON[trend]
    if not least <= statistic <= greatest:
        return float(statistic > greatest)
    z = sum(a * statistic**k for k, a in enumerate(left if statistic <= switch else right))
    return math.erfc(-z / math.sqrt(2)) / 2


def _exact_pattern_error(purpose: str) -> InputError:
    return InputError(
        f"{purpose} is undefined, because y follows an exact pattern, such as a line or a "
        "repeating season, and has no random part to test; describe the pattern instead"
    )
