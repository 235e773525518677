import numpy as np
import pandas as pd
import pytest
from pytest import approx

import lagwise as lw

AIRLINE = lw.datasets.load("airline")


def test_the_airline_model_is_found_and_is_the_best_candidate():
    model = lw.auto_arima(AIRLINE, transform="log")
    assert model.params == approx(
        lw.fit(AIRLINE, (0, 1, 1), (0, 1, 1, 12), transform="log").params, abs=1e-5
    )
    table = model.candidates
    assert (table["order"][0], table["aicc"][0]) == (model.order, model.aicc)
    assert table["aicc"].is_monotonic_increasing
    assert {(a[1], b[1]) for a, b in zip(table["order"], table["seasonal_order"], strict=True)} == {
        (1, 1)
    }
    assert not table.duplicated(["order", "seasonal_order", "constant"]).any()


@pytest.mark.parametrize(
    ("process", "d"),
    [
        (lw.Process(), 0),
        (lw.Process([0.6]), 0),
        (lw.Process(d=1), 1),
        (lw.Process(ma=[-0.4], d=2), 2),
    ],
)
def test_differences_follow_the_process(process, d):
    found = [lw.auto_arima(process.simulate(200, seed=seed)).order[1] for seed in range(30)]
    assert found.count(d) >= 26


def test_a_clear_season_is_found_without_dates():
    y = 20 * np.sin(np.arange(132) * np.pi / 6) + np.random.default_rng(0).normal(100, 2, 132)
    model = lw.auto_arima(y[:120])
    assert model.seasonal_order[1::2] == (1, 12)
    assert lw.metrics.rmse(y[120:], model.forecast(12)) < 3


def test_a_local_optimum_does_not_let_a_needless_term_win():
    assert lw.auto_arima(AIRLINE).aicc <= lw.fit(AIRLINE, (2, 1, 1), (0, 1, 0, 12)).aicc + 1e-6


def test_limits_hold():
    table = lw.auto_arima(AIRLINE, d=0, D=1, max_p=1, max_q=0, max_Q=0, constant=True).candidates
    assert set(table["order"]) == {(0, 0, 0), (1, 0, 0)}
    assert {order[1:3] for order in table["seasonal_order"]} == {(1, 0)}
    assert table["constant"].all()
    assert lw.auto_arima(AIRLINE, period=1).seasonal_order == (0, 0, 0, 1)


def test_regressors_are_taken_out_before_testing():
    x = pd.Series(lw.Process(d=1).simulate(300, seed=1), name="driver")
    y = (3 * x + lw.Process([0.5]).simulate(300, seed=2)).mask(x.index % 40 == 7)
    model = lw.auto_arima(y, exog=x)
    assert model.order[1] == 0
    assert model.params["driver"] == approx(3, abs=0.1)


def test_candidates_are_saved(tmp_path):
    model = lw.auto_arima(AIRLINE)
    model.save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(lw.load(tmp_path / "model.json").candidates, model.candidates)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_p": -1}, "max_p"),
        ({"d": 3}, "d must be at most 2"),
        ({"period": "monthly"}, "period"),
        ({"d": 1, "D": 1, "constant": True}, "polynomial"),
        ({"transform": "log"}, "position 0"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(lw.InputError, match=message):
        lw.auto_arima(AIRLINE - 112, **options)
