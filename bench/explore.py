"""Times the exploratory functions beside statsmodels, scipy, tsecon and plain NumPy."""

import numpy as np
import tsecon
from scipy import signal
from statsmodels.tsa import seasonal, stattools

import lagwise as lw
from timing import Table, best_time, close, one_core

SIZES = (144, 10_000, 1_000_000)
SMALL = 144  # here the target is against statsmodels or scipy alone
PERIOD, PERIODS = 12, (12, 36)
# The peers' lag search holds n × 122 matrices, one for each of its fits: gigabytes past this.
LONGEST_PEER_ADF = 100_000


def series(n):
    """A trend, a season and AR(1) noise, all positive."""
    t = np.arange(n)
    noise = signal.lfilter([1], [1, -0.6], np.random.default_rng(n).normal(size=n))
    return 50 + 10 * t / n + 3 * np.sin(2 * np.pi * t / PERIOD) + noise


def numpy_acf(y, lags):
    x = y - y.mean()
    products = np.array([x[k:] @ x[: len(x) - k] for k in range(lags + 1)])
    return products / products[0]


def numpy_pacf(y, lags):
    r = numpy_acf(y, lags)
    partial, phi, variance = np.ones(lags + 1), np.zeros(lags), 1.0
    for k in range(lags):
        partial[k + 1] = last = (r[k + 1] - phi[:k] @ r[k:0:-1]) / variance
        phi[:k] -= last * phi[:k][::-1]
        phi[k] = last
        variance *= 1 - last * last
    return partial


def numpy_periodogram(y):
    transform = np.fft.rfft(y - y.mean())
    power = (transform.real**2 + transform.imag**2) * (2 / len(y))
    power[-1] /= 2 - len(y) % 2
    return np.fft.rfftfreq(len(y)), power


def numpy_adf(y):
    """One Cholesky factorisation of the cross-products serves every lag."""

    def factor(lags, order):
        rows = np.lib.stride_tricks.sliding_window_view(np.diff(y), lags + 1)[:, ::-1]
        products = np.zeros((lags + 3, lags + 3))
        for start in range(0, len(rows), 8192):
            block = rows[start : start + 8192]
            level = y[lags + start :][: len(block)] - y[0]
            design = np.column_stack([block, np.ones(len(block)), level])
            products += design.T @ design
        return np.linalg.cholesky(products[np.ix_(order, order)])[-1], len(rows)

    most = int(np.ceil(12 * (len(y) / 100) ** 0.25))
    last, n = factor(most, [-2, -1, *range(1, most + 1), 0])
    squares = np.cumsum(last[::-1] ** 2)[::-1][2:]
    lags = int(np.argmin(n * np.log(squares) + 2 * np.arange(most + 1)))
    last, n = factor(lags, [-2, *range(1, lags + 1), -1, 0])
    return last[-2] / last[-1] * np.sqrt(n - lags - 2)


def numpy_kpss(y):
    n, x = len(y), y - y.mean()
    pilot = np.arange(1, int(n ** (2 / 9)) + 1)
    variance, products = x @ x, np.array([x[k:] @ x[:-k] for k in pilot])
    ratio = 2 * (pilot @ products) / (variance + 2 * products.sum())
    lags = min(int(1.1447 * np.cbrt(n * ratio**2)), n - 1)
    variance += 2 * sum((1 - k / (lags + 1)) * (x[k:] @ x[:-k]) for k in range(1, lags + 1))
    sums = x.cumsum()
    return sums @ sums / (n * variance)


def numpy_remainder(y, trend):
    detrended = y - trend
    seen = ~np.isnan(detrended)
    phase = np.arange(len(y)) % PERIOD
    means = np.bincount(phase, np.where(seen, detrended, 0)) / np.bincount(phase, seen)
    return detrended - (means - means.mean())[phase]


def numpy_classical(y):
    weights = np.r_[0.5, np.ones(PERIOD - 1), 0.5] / PERIOD
    trend = np.full(len(y), np.nan)
    trend[PERIOD // 2 : -(PERIOD // 2)] = np.convolve(y, weights, "valid")
    return numpy_remainder(y, trend)


def numpy_regression(y):
    t = np.arange(len(y)) - (len(y) - 1) / 2
    return numpy_remainder(y, y.mean() + (t @ y) / (t @ t) * t)


def close_inside(ours, theirs):
    """In a long series the peers' loess falls back from a line to a constant.

    That changes nothing where the weights are symmetric: away from the ends, unless robust.
    """
    edge = 0 if len(ours) <= 1000 else 2500
    return close(ours[edge : len(ours) - edge], theirs[edge : len(ours) - edge], 1e-5)


def alike(ours, theirs):
    """Robust weights are nowhere symmetric, so in a long series the fits can only be similar."""
    return close_inside(ours, theirs) or (
        len(ours) > 1000 and np.corrcoef(ours, theirs)[0, 1] > 0.95
    )


def cases(y):
    """For each function: our call, and the peers' calls with the established library first."""
    lags = len(lw.acf(y)) - 1
    yield "acf", lambda: lw.acf(y).values, {
        "statsmodels": lambda: stattools.acf(y, nlags=lags),
        "tsecon": lambda: tsecon.acf(y, lags)["acf"],
        "NumPy": lambda: numpy_acf(y, lags),
    }  # fmt: skip
    yield "pacf", lambda: lw.pacf(y).values, {
        "statsmodels": lambda: stattools.pacf(y, lags, "ywm"),
        "tsecon": lambda: tsecon.pacf(y, lags),
        "NumPy": lambda: numpy_pacf(y, lags),
    }  # fmt: skip
    yield "periodogram", lambda: lw.periodogram(y).power, {
        "scipy": lambda: signal.periodogram(y)[1],
        "tsecon": lambda: tsecon.periodogram(y)["psd"],
        "NumPy": lambda: numpy_periodogram(y)[1],
    }  # fmt: skip
    libraries = {
        "statsmodels": lambda: stattools.adfuller(y)[0],
        "tsecon": lambda: tsecon.adf(y)["statistic"],
    }
    libraries = libraries if len(y) <= LONGEST_PEER_ADF else {}
    yield "adf", lambda: lw.adf(y).statistic, libraries | {"NumPy": lambda: numpy_adf(y)}
    yield "kpss", lambda: lw.kpss(y).statistic, {
        "statsmodels": lambda: stattools.kpss(y)[0],
        "tsecon": lambda: tsecon.kpss(y)["statistic"],
        "NumPy": lambda: numpy_kpss(y),
    }  # fmt: skip
    yield from decompositions(y)


def decompositions(y):
    def ours(period=PERIOD, **options):
        return lambda: lw.decompose(y, period, **options).remainder

    yield "classical", ours(method="classical"), {
        "statsmodels": lambda: seasonal.seasonal_decompose(y, period=PERIOD).resid,
        "NumPy": lambda: numpy_classical(y),
    }  # fmt: skip
    yield "regression", ours(method="regression"), {
        "scipy": lambda: numpy_remainder(y, y - signal.detrend(y)),
        "NumPy": lambda: numpy_regression(y),
    }  # fmt: skip
    for name, robust in (("stl", False), ("robust-stl", True)):
        yield name, ours(robust=robust), {
            "statsmodels": lambda robust=robust: seasonal.STL(y, PERIOD, robust=robust).fit().resid,
            "tsecon": lambda robust=robust: tsecon.stl(y, PERIOD, robust=robust)["resid"],
        }  # fmt: skip
    yield "mstl", ours(PERIODS), {
        "statsmodels": lambda: seasonal.MSTL(y, periods=PERIODS).fit().resid,
        "tsecon": lambda: tsecon.mstl(y, list(PERIODS))["resid"],
    }  # fmt: skip


def main():
    """Print one table for each size."""
    for n in SIZES:
        y, small = series(n), n <= SMALL
        rival = "statsmodels or scipy" if small else "the fastest peer"
        table = Table(f"Explore, n = {n:,}, against {rival}", 0.15, None if n < 10**5 else 8)
        for name, ours, peers in cases(y):
            remark = ""
            if name == "periodogram":
                with one_core():
                    remark = f"NumPy's bare FFT: {best_time(lambda y=y: np.fft.rfft(y), 0.15)}"
            table.add(
                name,
                ours,
                dict(list(peers.items())[:1]) if small else peers,
                target=5 if small else 2,
                agree={"stl": close_inside, "mstl": close_inside, "robust-stl": alike}.get(
                    name, close
                ),
                remark=remark,
            )
        table.print()
