import re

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
    "undiff": lambda y: lw.undiff(y, y[:1]),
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
        except lw.InputError as error:
            words = str(error)
        else:
            answered, words = answered + 1, repr(result)
            assert 0 <= getattr(result, "pvalue", 0) <= 1
        assert not re.search(
            r"(?<![\d.,=])(?<!= )\b1 (\w+ )?(values|lags|observations|\w+ies)", words
        )
    assert answered > 10


def figures(result):
    """The numbers in a result."""
    for name in ("statistic", "power", "values", "remainder", "positions", "order"):
        if hasattr(result, name):
            return np.asarray(getattr(result, name), dtype=float)
    return np.asarray(result, dtype=float)


# The power of the data's unit that a result carries.
UNITS = {"diff": 1, "undiff": 1, "decompose": 1, "classical": 1, "regression": 1} | dict.fromkeys(
    ("acovf", "periodogram", "welch", "lomb_scargle"), 2
)
LIMITED = {*UNITS, "robust", "ndiffs", "nsdiffs", "find_breaks", "identify", "seasonal"}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("exponent", [-1030, -1022, -950, -390, 390, 950, 1023])
def test_the_largest_and_smallest_floats_give_the_same_figures_or_a_refusal(name, exponent):
    t = np.arange(200)
    y = np.sin(t * np.pi / 2) + (t > 120) + 0.3 * np.random.default_rng(0).normal(size=200)
    y = np.exp(y) if name == "robust" else y
    y *= 1.99 / np.abs(y).max()
    y[50] = np.nan
    expected = figures(CALLS[name](y))
    try:
        result = CALLS[name](np.ldexp(y, exponent))
    except lw.InputError as error:
        result = error
    if isinstance(result, lw.InputError):
        assert "by a power of ten" in str(result)
        assert name in LIMITED
        assert abs(exponent) > (390 if UNITS.get(name) == 2 else 950)
    else:
        repr(result)
        found = np.ldexp(figures(result), -exponent * UNITS.get(name, 0))
        np.testing.assert_allclose(found, expected, atol=1e-7)
