import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from pytest import approx

import dense
import lagwise as lw

AIRLINE = lw.datasets.load("airline")
FIXTURES = Path(__file__).parents[1] / "fixtures"


def airline_model(y=AIRLINE[:120], **options):
    return lw.fit(y, (0, 1, 1), (0, 1, 1, 12), transform="log", **options)


@given(dense.samples())
def test_appending_equals_applying_to_the_whole(sample):
    process, y = sample
    model = dense.fit_like(process, y[:38], constant=process.d + process.D == 1)
    longer, whole = model.append(y[38]).append(y[39:]), model.apply(y)
    assert longer.params == model.params
    assert longer.nobs == whole.nobs
    assert longer.loglik == approx(whole.loglik, rel=1e-6)
    np.testing.assert_allclose(longer.forecast(5).interval(), whole.forecast(5).interval(), 1e-6)


def test_append_continues_dates_and_refuses_others():
    model = airline_model()
    longer = model.append(AIRLINE[120:121]).append(AIRLINE[123:])
    assert longer.forecast(1).index.equals(airline_model(AIRLINE).forecast(1).index)
    assert longer.residuals[119:125].isna().tolist() == [False, False, True, True, False, False]
    assert longer.stderr == model.stderr
    assert model.nobs == 107
    with pytest.raises(lw.InputError, match="y_new"):
        model.append(AIRLINE[119:].shift(1, "D"))
    with pytest.raises(lw.InputError, match="log is undefined"):
        model.append([0])


def test_many_appends_keep_every_row():
    y = np.random.default_rng(0).normal(size=2500)
    model = lw.fit(y[:100], (1, 0, 0))
    for value in y[100:]:
        model = model.append(value)
    assert model.refit().params == lw.fit(y, (1, 0, 0)).params


def test_scores_are_standardised_one_step_errors():
    model = airline_model()
    scores = model.score(AIRLINE[120:123] * [1, 1, 2])
    assert scores.index.equals(AIRLINE.index[120:123])
    forecast = model.forecast(1, parameters="known")
    median, high = (np.log(forecast.quantile(q).item()) for q in (0.5, 0.8413447460685429))
    assert scores.iloc[0] == approx((np.log(AIRLINE.iloc[120]) - median) / (high - median))
    assert scores.iloc[2] > 15


def test_saving_and_pickling_change_nothing(tmp_path):
    x = pd.DataFrame({"strike": np.arange(150) % 17 == 0})
    y = AIRLINE.mask(AIRLINE == 204)
    fitted = lw.fit(y[:140], (1, 1, 1), exog=x[:140], fourier={12: 3}, transform="auto")
    for model in (fitted, fitted.append(y[140:], exog=x[140:144]), fitted.apply(y, exog=x[:144])):
        model.save(tmp_path / "model.json")
        expected = model.forecast(6, future_exog=x[144:]).to_frame()
        for copy in (lw.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
            actual = copy.forecast(6, future_exog=x[144:]).to_frame()
            pd.testing.assert_frame_equal(actual, expected, check_exact=True)
            assert str(copy.summary()) == str(model.summary())
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]", "not saved by lagwise"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer"),
        (lambda text: text.replace('"phase": 0', '"phase": 1'), "damaged"),
        (lambda text: text.replace('"model"', '"other"'), "damaged"),
    ],
)
def test_bad_files_are_refused(tmp_path, change, message):
    path = tmp_path / "model.json"
    path.write_text(change((FIXTURES / "model-1.json").read_text()))
    with pytest.raises(lw.InputError, match=message):
        lw.load(path)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    airline_model().save(path)

    def full_disk(_descriptor):
        raise OSError("no space")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        airline_model(AIRLINE).save(path)
    assert lw.load(path).nobs == 107
    assert json.loads(path.read_text())["version"] == 2
    assert list(tmp_path.iterdir()) == [path]
