"""Each exploratory call beside the calls of other libraries that do its job."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import nifty_ls
import numpy as np
import pandas as pd
import pmdarima_rs
import tsecon
from coreforecast import differences
from coreforecast.seasonal import find_season_length
from scipy import signal, stats
from statsmodels.stats import diagnostic
from statsmodels.stats.stattools import jarque_bera
from statsmodels.tsa import seasonal, stattools

import lagwise as lw
from timing import TUNED, Call, close

PERIOD = 12
# Past this, the peers' lag regressions hold gigabytes.
LONGEST_REGRESSION = 100_000


class Case(NamedTuple):
    """Our call, and the peers' with the established library first."""

    name: str
    ours: Call
    peers: dict[str, Call]
    agree: Callable[[Any, Any], bool] = close


def series(n):
    """A trend, a season and AR(1) noise, all positive."""
    t = np.arange(n)
    noise = signal.lfilter([1], [1, -0.6], np.random.default_rng(n).normal(size=n))
    return 50 + 10 * t / n + 3 * np.sin(2 * np.pi * t / PERIOD) + noise


def array(y):
    return y if type(y) is np.ndarray else y.to_numpy()


def cases(y, period=PERIOD, lags=None):
    """Every call on `y`. A peer that takes only arrays pays for making one."""
    yield from differencing(y, period)
    yield from correlations(y, lags or int(10 * np.log10(len(y))))
    yield from spectra(y)
    yield from decompositions(y, period)
    yield from tests(y, lags or 10)
    yield from decisions(y, period)


def differencing(y, period):
    unlabelled = {
        "NumPy": lambda: np.diff(array(y)),
        "coreforecast": lambda: differences.diff(array(y), 1),
    }
    peers = {"pandas": y.diff} if isinstance(y, pd.Series) else unlabelled
    yield Case("diff", lambda: lw.diff(y), peers, same_ending)
    add_up = y.cum_sum if hasattr(y, "cum_sum") else y.cumsum
    yield Case("undiff", lambda: lw.undiff(y, 0.0), {"NumPy": add_up}, same_ending)


def correlations(y, lags):
    yield Case("acovf", lambda: lw.acovf(y, lags), {
        "statsmodels": lambda: stattools.acovf(y, nlag=lags),
        f"statsmodels {TUNED}": lambda: stattools.acovf(y, nlag=lags, fft=False),
    })  # fmt: skip
    yield Case("acf", lambda: lw.acf(y, lags).values, {
        "statsmodels": lambda: stattools.acf(y, nlags=lags),
        "tsecon": lambda: tsecon.acf(array(y), lags)["acf"],
    })  # fmt: skip

    def pearson():
        x = array(y)
        return [np.corrcoef(x[k:], x[:-k])[0, 1] for k in range(1, lags + 1)]

    yield Case("acf, pearson", lambda: lw.acf(y, lags, method="pearson").values[1:], {
        "NumPy": pearson,
    })  # fmt: skip
    yield Case("pacf", lambda: lw.pacf(y, lags).values, {
        "statsmodels": lambda: stattools.pacf(y, lags, "ywm"),
        "tsecon": lambda: tsecon.pacf(array(y), lags),
    })  # fmt: skip
    yield Case("pacf, ols", lambda: lw.pacf(y, lags, method="ols").values, {
        "statsmodels": lambda: stattools.pacf(y, lags, "ols"),
        "tsecon": lambda: tsecon.pacf(array(y), lags, "ols"),
    } if len(y) <= LONGEST_REGRESSION else {})  # fmt: skip
    yield Case("ccf", lambda: lw.ccf(y, y, lags).values[lags:], {
        "statsmodels": lambda: stattools.ccf(y, y, adjusted=False, nlags=lags + 1),
    })  # fmt: skip
    yield Case("ccf, prewhitened", lambda: lw.ccf(y, y, lags, prewhiten=True), {})
    yield Case("mutual_information", lambda: lw.mutual_information(y, lags), {})


def spectra(y):
    yield Case("periodogram", lambda: lw.periodogram(y).power, {
        "scipy": lambda: signal.periodogram(array(y))[1],
        "tsecon": lambda: tsecon.periodogram(array(y))["psd"],
    })  # fmt: skip
    segment = min(len(y), 256)
    yield Case("welch", lambda: lw.welch(y).power, {
        "scipy": lambda: signal.welch(array(y), nperseg=segment)[1],
        "tsecon": lambda: tsecon.welch(array(y), segment)["psd"],
    })  # fmt: skip
    t = np.arange(len(y)) + np.random.default_rng(0).random(len(y))
    f = lw.lomb_scargle(t, y).frequency
    grid = {"fmin": f[0], "fmax": f[-1], "Nf": len(f), "nthreads": 1}
    yield Case("lomb_scargle", lambda: lw.lomb_scargle(t, y).power, {
        "nifty-ls": lambda: nifty_ls.lombscargle(t, array(y), **grid).power,
    }, proportional)  # fmt: skip


def decompositions(y, period):
    def ours(periods=period, **options):
        return lambda: lw.decompose(y, periods, **options).remainder

    yield Case("decompose, classical", ours(method="classical"), {
        "statsmodels": lambda: seasonal.seasonal_decompose(y, period=period).resid,
    })  # fmt: skip
    yield Case("decompose, regression", ours(1, method="regression"), {
        "scipy": lambda: signal.detrend(array(y)),
    })  # fmt: skip
    for name, robust, agree in (("stl", False, close_inside), ("robust stl", True, alike)):
        yield Case(f"decompose, {name}", ours(robust=robust), {
            "statsmodels": lambda r=robust: seasonal.STL(y, period, robust=r).fit().resid,
            "tsecon": lambda r=robust: tsecon.stl(array(y), period, robust=r)["resid"],
        }, agree)  # fmt: skip
    periods = [period, 3 * period]
    yield Case("decompose, mstl", ours(periods), {
        "statsmodels": lambda: seasonal.MSTL(y, periods=periods).fit().resid,
        "tsecon": lambda: tsecon.mstl(array(y), periods)["resid"],
    }, close_inside)  # fmt: skip


def tests(y, lags):
    yield Case("adf", lambda: lw.adf(y).statistic, {
        "statsmodels": lambda: stattools.adfuller(y)[0],
        "tsecon": lambda: tsecon.adf(array(y))["statistic"],
    } if len(y) <= LONGEST_REGRESSION else {})  # fmt: skip
    yield Case("phillips_perron", lambda: lw.phillips_perron(y, lags=lags).statistic, {
        "tsecon": lambda: tsecon.phillips_perron(array(y), lags=lags)["stat"],
    })  # fmt: skip
    yield Case("kpss", lambda: lw.kpss(y).statistic, {
        "statsmodels": lambda: stattools.kpss(y)[0],
        "tsecon": lambda: tsecon.kpss(array(y))["statistic"],
    })  # fmt: skip
    yield Case("ljung_box", lambda: lw.ljung_box(y, lags).statistic, {
        "statsmodels": lambda: diagnostic.acorr_ljungbox(y, [lags]).iloc[0, 0],
        "tsecon": lambda: tsecon.ljung_box(array(y), lags)["lb_stat"][-1],
    })  # fmt: skip
    yield Case("jarque_bera", lambda: lw.jarque_bera(y).statistic, {
        "scipy": lambda: stats.jarque_bera(array(y))[0],
        "statsmodels": lambda: jarque_bera(y)[0],
        "tsecon": lambda: tsecon.jarque_bera(array(y))["statistic"],
    })  # fmt: skip
    variances = stattools.breakvar_heteroskedasticity_test
    yield Case("heteroscedasticity", lambda: lw.heteroscedasticity(y).statistic, {
        "statsmodels": lambda: variances((x := array(y)) - x.mean())[0],
    })  # fmt: skip


def decisions(y, period):
    yield Case("ndiffs", lambda: lw.ndiffs(y), {
        "pmdarima-rs": lambda: pmdarima_rs.ndiffs(array(y)),
        "tsecon": lambda: tsecon.ndiffs(array(y))["d"],
        "coreforecast": lambda: differences.num_diffs(array(y), 2),
    }, operator.eq)  # fmt: skip
    yield Case("nsdiffs", lambda: lw.nsdiffs(y, period), {
        "tsecon": lambda: tsecon.nsdiffs(array(y), period)["d"],
        "coreforecast": lambda: differences.num_seas_diffs(array(y), period),
    }, operator.eq)  # fmt: skip
    yield Case("nsdiffs, ocsb", lambda: lw.nsdiffs(y, period, test="ocsb"), {
        "pmdarima-rs": lambda: pmdarima_rs.nsdiffs(array(y), period, test="ocsb"),
    }, operator.eq)  # fmt: skip
    yield Case("find_periods", lambda: lw.find_periods(y), {
        "coreforecast": lambda: (find_season_length(array(y), 2 * period - 1),),
    }, operator.eq)  # fmt: skip
    yield Case("find_breaks", lambda: lw.find_breaks(y, period=period), {})
    yield Case("identify", lambda: lw.identify(y, period=period), {})


def same_ending(ours, theirs):
    """The libraries differ in whether they keep a place for the first value."""
    count = min(len(ours), len(theirs))
    return close(np.asarray(ours)[-count:], np.asarray(theirs)[-count:])


def proportional(ours, theirs):
    """A density is the share of the variance explained, times a constant."""
    return close(ours / ours.max(), theirs / theirs.max(), 1e-6)


def close_inside(ours, theirs):
    """In a long series the peers' loess falls back from a line to a constant.

    That changes nothing where the weights are symmetric: away from the ends, unless robust.
    """
    inside = slice(None) if len(ours) <= 1000 else slice(len(ours) // 4, -len(ours) // 4)
    return close(np.asarray(ours)[inside], np.asarray(theirs)[inside], 1e-5)


def alike(ours, theirs):
    """Robust weights are nowhere symmetric, so in a long series the fits can only be similar."""
    return close_inside(ours, theirs) or (
        len(ours) > 1000 and np.corrcoef(ours, theirs)[0, 1] > 0.95
    )
