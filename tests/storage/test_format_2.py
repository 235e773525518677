"""Files of format 2. Each was saved from the call beside its name, and must stay its equal."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lagwise as lw

FIXTURES = Path(__file__).parents[1] / "fixtures"
T = np.arange(60)
DAYS = pd.date_range("2023-11-01", periods=63, tz="Europe/Berlin", unit="us", name="ds")
X = pd.DataFrame({"price": np.cos(np.arange(63) ** 2), "sky": ["sun", "rain", "sun"] * 21}, DAYS)
Y = 50 + 5 * np.sin(T * 2 * np.pi / 7) + np.sin(T**3) - 4 * X["price"][:60].rename("y")
SHOPS = pd.concat(
    (Y * (1 + k) + np.sin(k * T**2)).reset_index().assign(region=k // 2, shop=name)
    for k, name in enumerate("abcd")
)
CALLS = {
    "model": lambda: lw.fit(
        Y,
        ([2], 0, 1),
        fixed={"ma1": 0.2},
        fourier={7: 1},
        exog=X[["price"]],
        transfer={"price": lw.Transfer(0, 0, 1)},
    ),
    "model-search": lambda: lw.auto_arima(Y, transform="log", max_order=1),
    "ensemble": lambda: lw.forecast(Y, 3, exog=X, future_exog=X, holidays="DE").model,
    "panel-fit": lambda: lw.panel.fit(SHOPS, (0, 1, 1), id="shop"),
    "panel-hierarchy": lambda: (
        lw.panel.forecast(SHOPS, 3, id=["region", "shop"], hierarchy=[["region"]]).model
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_saved_file_forecasts_as_its_call_does(name):
    path = FIXTURES / f"{name}-2.json"
    assert json.loads(path.read_text())["version"] == 2
    future = {"model": X[["price"]], "ensemble": X}.get(name)
    saved, new = (x.forecast(3, future_exog=future) for x in (lw.load(path), CALLS[name]()))
    pd.testing.assert_frame_equal(saved.to_frame(), new.to_frame(), rtol=1e-3, check_dtype=False)
