import numpy as np
import pytest

import lagwise as lw

CALLS = {
    name: getattr(lw, name)
    for name in (
        "diff", "acovf", "acf", "pacf", "mutual_information", "periodogram", "welch",
        "decompose", "adf", "kpss", "jarque_bera", "heteroscedasticity", "ndiffs", "nsdiffs",
        "find_periods", "find_breaks", "identify",
    )
} | {
    "pearson": lambda y: lw.acf(y, method="pearson"),
    "ols": lambda y: lw.pacf(y, method="ols"),
    "ccf": lambda y: lw.ccf(y, y[::-1]),
    "ljung_box": lambda y: lw.ljung_box(y, 3),
    "lomb_scargle": lambda y: lw.lomb_scargle(np.arange(len(y)) ** 1.1, y),
    "robust": lambda y: lw.decompose(y, (3, 4), robust=True, model="multiplicative"),
    "classical": lambda y: lw.decompose(y, 4, method="classical"),
    "regression": lambda y: lw.decompose(y, 4, method="regression"),
    "seasonal": lambda y: lw.identify(y, period=4),
}  # fmt: skip


def awkward_series(count):
    """Short, spiky, flat in stretches, huge, tiny and full of gaps."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        t = np.arange(rng.choice([1, 2, 3, 5, 8, 11, 16, 25, 60, 170]))
        noise = rng.normal(size=len(t))
        shapes = [
            noise,
            noise.cumsum(),
            noise > 1,
            t,
            t % 4,
            t // 7,
            t == 2,
            0 * t,
            np.exp(5 * noise),
        ]
        y = (shapes[rng.integers(len(shapes))] + rng.choice([0, 10, 1e9])) * rng.choice(
            [1e-90, 1, 1e90]
        )
        y[rng.random(len(t)) < rng.choice([0, 0, 0.2, 0.7])] = np.nan
        y[:: rng.choice([2, 4])] += rng.choice([0, 0, 0, np.nan])
        yield y


@pytest.mark.parametrize("name", CALLS)
def test_any_series_gives_a_result_or_an_input_error(name):
    answered = 0
    for y in awkward_series(400):
        try:
            result = CALLS[name](y)
        except lw.InputError:
            continue
        answered += bool(repr(result))
        assert 0 <= getattr(result, "pvalue", 0) <= 1
    assert answered > 10
