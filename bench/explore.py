"""Times the exploratory functions beside other libraries, and beside plain NumPy."""

from functools import partial

import numpy as np

from explore_peers import PERIOD, cases, series
from timing import Table, best_time, one_core, print_table

SIZES = (10_000, 1_000_000)


def numpy_acf(y):
    x, lags = y - y.mean(), int(10 * np.log10(len(y)))
    products = np.array([x[k:] @ x[: len(x) - k] for k in range(lags + 1)])
    return products / products[0]


def numpy_pacf(y):
    r = numpy_acf(y)
    lags = len(r) - 1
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
    np.fft.rfftfreq(len(y))  # which every spectrum comes with
    return power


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


def numpy_classical(y):
    weights = np.r_[0.5, np.ones(PERIOD - 1), 0.5] / PERIOD
    trend = np.full(len(y), np.nan)
    trend[PERIOD // 2 : -(PERIOD // 2)] = np.convolve(y, weights, "valid")
    detrended = y - trend
    seen = ~np.isnan(detrended)
    phase = np.arange(len(y)) % PERIOD
    means = np.bincount(phase, np.where(seen, detrended, 0)) / np.bincount(phase, seen)
    return detrended - (means - means.mean())[phase]


BY_HAND = {
    "acf": numpy_acf,
    "pacf": numpy_pacf,
    "periodogram": numpy_periodogram,
    "adf": numpy_adf,
    "kpss": numpy_kpss,
    "decompose, classical": numpy_classical,
}


def main():
    """Print one table for each size. `ways_in` has the short series."""
    for n in SIZES:
        y, alone = series(n), []
        table = Table(f"Explore, n = {n:,}", 0.15, None if n < 10**5 else 8)
        for name, ours, peers, agree in cases(y):
            if name in BY_HAND:
                peers["NumPy"] = partial(BY_HAND[name], y)
            if peers:
                table.add(name, ours, peers, agree=agree)
            else:
                with one_core():
                    alone.append([name, str(best_time(ours, 0.15))])
        table.print()
        print_table(f"Explore without a peer, n = {n:,}", ["Case", "lagwise"], alone)
