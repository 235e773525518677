"""Files that 0.1.0 saved. `expected-1.json` has what 0.1.0 made of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import lagwise as lw
from lagwise._storage.arrays import array_from_json

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPECTED = json.loads((FIXTURES / "expected-1.json").read_text())


def forecast_of(model, expected):
    future = expected.get("future_exog")
    if future and "ds" in future:
        future = pd.DataFrame(future)
        future["ds"] = pd.to_datetime(future["ds"], utc=True).dt.tz_convert("America/New_York")
    return model.forecast(3, future_exog=future)


@pytest.fixture(params=EXPECTED)
def name(request):
    return request.param


@pytest.mark.parametrize("saved_again", [False, True])
def test_forecasts_members_and_weights_are_kept(tmp_path, name, saved_again):
    model, expected = lw.load(FIXTURES / name), EXPECTED[name]
    if saved_again:
        model.save(tmp_path / name)
        model = lw.load(tmp_path / name)
    forecasts, table = forecast_of(model, expected).to_frame(), model.to_frame()
    assert forecasts["point"].tolist() == approx(expected["point"], rel=1e-9)
    assert list(map(str, forecasts.get("ds", forecasts.index))) == expected["times"]
    if "params" in expected:
        assert model.params == approx(expected["params"])
        assert model.nobs == expected["nobs"]
    else:
        assert table["model"].tolist() == expected["models"]
    if "weights" in expected:
        assert table["weight"].tolist() == approx(expected["weights"])
    if "reasons" in expected:
        assert model.status["reason"].tolist() == expected["reasons"]


def test_the_data_are_kept(tmp_path, name):
    lw.load(FIXTURES / name).save(tmp_path / name)
    old, new = (json.loads((folder / name).read_text()) for folder in (FIXTURES, tmp_path))
    assert (old["version"], new["version"]) == (1, 2)
    old, new = old["content"], new["content"]
    if "data" in old:
        kept = [new["panel"]["sample"][part] for part in ("values", "offsets", "regressors")]
        pairs = zip(old["data"], kept, strict=True)
    else:
        pairs = [(old["sample"][part], new["sample"][part]) for part in ("values", "regressors")]
    for before, after in pairs:
        np.testing.assert_array_equal(array_from_json(after), array_from_json(before))


def test_they_can_be_refitted(name):
    refitted = forecast_of(lw.load(FIXTURES / name).refit(), EXPECTED[name]).to_frame()
    assert np.isfinite(refitted["point"]).sum() == len(EXPECTED[name]["point"])


@pytest.mark.parametrize("kind", ["outliers", "fourier", "window", "regressors"])
def test_members_add_up_to_their_ensemble(kind):
    name = f"ensemble-{kind}-1.json"
    members, expected = lw.load(FIXTURES / name).members, EXPECTED[name]
    total = sum(weight * forecast_of(model, expected).point for model, weight in members)
    np.testing.assert_allclose(total, expected["point"], 1e-9)


def test_the_airline_model():
    model = lw.load(FIXTURES / "model-1.json")
    assert model.params == approx({"ma1": -0.4018, "sma1": -0.5569}, abs=5e-5)
    assert model.stderr == approx({"ma1": 0.0896, "sma1": 0.0731}, abs=5e-5)
    point = model.forecast(12).point
    assert (str(point.index[0])[:7], point.iloc[0]) == ("1961-01", approx(450.42, abs=5e-3))


def test_the_airline_ensemble():
    ensemble = lw.load(FIXTURES / "ensemble-1.json")
    assert ensemble.forecast(2).point.tolist() == approx([448.24408, 425.16391])
