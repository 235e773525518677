"""Plain dense references for ARIMA models: slow, and easy to check by eye."""

import numpy as np
from hypothesis import strategies as st
from scipy import linalg, signal

import lagwise as lw


def polynomial(plain, seasonal, period, sign):
    outer = np.zeros(len(seasonal) * period + 1)
    outer[0], outer[period::period] = 1, sign * np.array(seasonal)
    return np.convolve([1, *(sign * np.array(plain))], outer)


def autocovariances(process, n):
    """From the ψ weights, which must have died out after 20,000 lags."""
    ar = polynomial(process.ar, process.seasonal_ar, process.period, -1)
    ma = polynomial(process.ma, process.seasonal_ma, process.period, 1)
    psi = signal.lfilter(ma, ar, np.eye(1, 20_000 + n)[0])
    return process.sigma2 * np.array([psi[k:] @ psi[: len(psi) - k] for k in range(n)])


def differencing(process, n):
    matrix = np.diff(np.eye(n), process.d, axis=0)
    for _ in range(process.D):
        matrix = matrix[process.period :] - matrix[: -process.period]
    return matrix


def whitened(process, y):
    """The differences with zeros at the gaps, the pulses, and log |Σ|, all whitened by Σ."""
    delta = differencing(process, len(y))
    root = linalg.cholesky(linalg.toeplitz(autocovariances(process, len(delta))), lower=True)
    columns = np.column_stack([delta @ np.nan_to_num(y) - process.mean, delta[:, np.isnan(y)]])
    white = linalg.solve_triangular(root, columns, lower=True)
    return white[:, 0], white[:, 1:], 2 * np.log(np.diag(root)).sum()


def loglik(process, y):
    """The density of the differences with the gaps integrated out, dependent pulses dropped."""
    w, pulses, logdet = whitened(process, y)
    kept = []
    for j in range(pulses.shape[1]):
        if np.linalg.matrix_rank(pulses[:, [*kept, j]], 1e-8) > len(kept):
            kept.append(j)
    q, r = np.linalg.qr(pulses[:, kept])
    w = w - q @ (q.T @ w)
    logdet += 2 * np.log(np.abs(np.diag(r))).sum()
    return -0.5 * ((len(w) - len(kept)) * np.log(2 * np.pi) + logdet + w @ w)


def missing(process, y):
    """The mean and standard deviation of each NaN given the rest. Forecasts are NaNs at the end."""
    w, pulses, _ = whitened(process, y)
    inverse = np.linalg.pinv(pulses)
    return -inverse @ w, np.linalg.norm(inverse, axis=1)


def identified(process, y):
    pulses = differencing(process, len(y))[:, np.isnan(y)]
    return not pulses.size or np.linalg.matrix_rank(pulses) == pulses.shape[1]


def from_partials(partials):
    phi = np.empty(0)
    for kappa in partials:
        phi = np.append(phi - kappa * phi[::-1], kappa)
    return phi


@st.composite
def processes(draw):
    """Seasonal processes whose MA roots may lie on or inside the unit circle."""

    def numbers(limit, most):
        hundredths = st.integers(-limit, limit).map(lambda value: value / 100)
        return draw(st.lists(hundredths, max_size=most))

    return lw.Process(
        from_partials(numbers(80, 3)),
        numbers(120, 3),
        seasonal_ar=from_partials(numbers(70, 2)),
        seasonal_ma=numbers(100, 1),
        period=draw(st.sampled_from([2, 4, 7])),
        d=draw(st.integers(0, 2)),
        D=draw(st.integers(0, 1)),
        sigma2=draw(st.sampled_from([1.0, 0.01, 50.0])),
    )


@st.composite
def samples(draw, most_gaps=8):
    """A process and a series from it, with gaps anywhere."""
    process, n = draw(processes()), draw(st.integers(45, 70))
    y = process.simulate(n, seed=draw(st.integers(0, 1000)))
    y[draw(st.lists(st.integers(0, n - 1), max_size=most_gaps))] = np.nan
    return process, y


def fit_like(process, y, **options):
    """Fit the orders of this process."""
    seasonal = len(process.seasonal_ar), process.D, len(process.seasonal_ma), process.period
    return lw.fit(y, (len(process.ar), process.d, len(process.ma)), seasonal, **options)


def profile(process, y, columns):
    """The log-likelihood with β and σ² at their best, and β. Gaps are integrated out."""
    w, pulses, logdet = whitened(process, y)
    white = [whitened(process, np.where(np.isnan(y), np.nan, x))[0] for x in columns]
    design = np.column_stack([*white, pulses])
    beta = np.linalg.lstsq(design, w)[0]
    n, squares = len(w) - pulses.shape[1], np.sum((w - design @ beta) ** 2)
    logdet += np.linalg.slogdet(pulses.T @ pulses)[1]
    return -0.5 * (n * np.log(2 * np.pi * squares / n) + n + logdet), beta[: len(white)]


def hessian(function, at, step=1e-3):
    steps = step * np.eye(len(at))
    return np.array(
        [
            [
                sum(i * j * function(at + i * a + j * b) for i in (1, -1) for j in (1, -1))
                for a in steps
            ]
            for b in steps
        ]
    ) / (4 * step**2)
