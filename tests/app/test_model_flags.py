"""The flags for absent lags, fixed values, methods, events and transfer functions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw

AIRLINE = lw.datasets.load("airline")


@pytest.mark.parametrize("parameters", ["estimated", "known"])
def test_flags_give_the_library_s_model(run, parameters):
    flags = "--order [1,12],1,1 --fixed ma1=-0.3 --method css --event strike=pulse:1954-02"
    table = run(f"forecast --example airline {flags} --steps 3 --parameters {parameters}").table
    options = {"fixed": {"ma1": -0.3}, "method": "css", "events": {"strike": lw.pulse("1954-02")}}
    expected = lw.fit(AIRLINE, ([1, 12], 1, 1), **options).forecast(3, parameters=parameters)
    assert_allclose(table.iloc[:, 1:], expected.to_frame())


@pytest.mark.parametrize("layout", ["", "--id shop"])
def test_a_delayed_input_needs_no_rows_ahead(run, layout):
    x, noise = np.random.default_rng(0).normal(size=(2, 144))
    y = 3 * np.roll(x, 2) + noise / 100
    pd.DataFrame({"shop": "a", "y": y, "x": x}, AIRLINE.index).to_csv("y.csv")
    table = run(f"forecast y.csv --exog x --order 0,0,0 --transfer x=2,0,1 {layout}").table
    assert_allclose(table["point"], 3 * x[-2:], atol=0.02)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--fixed ar1=0.5", "--fixed needs --order"),
        ("--order 1,0,0 --fixed ar1", "not like ar1=0.5"),
        ("--order 1,0,0 --fixed ar1=0.1 --fixed ar1=0.2", "'ar1' is given twice"),
        ("--order 1,0,0 --event law=jump:1955", "not like law=step:1983-02"),
        ("--order 1,0,0 --transfer x=-1", "delay must be at least 0"),
        ("--order [1,1],0,0", "lag 1 twice"),
        ("--order [1,0,0", "not numbers"),
    ],
)
def test_bad_flags_are_named(run, flags, message):
    result = run(f"fit --example airline {flags}")
    assert result.status > 0
    assert message in result.err
