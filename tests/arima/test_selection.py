import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lagwise as lw
from lagwise import _core
from shapes import SEASON, T, noise

AIRLINE = lw.datasets.load("airline")
#: With the differences that R takes.
TEXTBOOK = {
    "ibm": 1,
    "gnp_growth": 0,
    "egypt_exports": 0,
    "www_usage": 1,
    "lynx": 0,
    "us_population": 2,
}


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


def winners(series, **options):
    panel = lw.panel.auto_arima(series, **options)
    return [panel[i] for i in range(len(series))]


def least_root(model):
    return np.abs([9, *model.process.ar_roots, *model.process.ma_roots]).min()


@given(st.lists(st.integers(0, 6), min_size=4, max_size=4), st.integers(0, 99))
def test_root_margins_are_those_of_numpy(degrees, seed):
    coefficients = np.random.default_rng(seed).uniform(-0.6, 0.6, (1, 24))
    ar, ma, sar, sma, _ = np.split(coefficients[0], np.cumsum(degrees))
    expected = []
    for phi, theta in ((ar, ma), (sar, sma)):
        a, b = np.roots([1, *-phi]), np.roots([1, *theta])
        expected += [1 - np.abs(roots).max(initial=0) for roots in (a, b)]
        expected.append(np.abs(a[:, None] - b).min(initial=2))
    assert _core.root_margins(coefficients, np.array([degrees]))[0] == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("n", "period"), [(24, 12), (25, 12), (27, 12), (12, 4), (15, 7), (48, 24)]
)
def test_two_seasons_give_intervals_with_a_width(n, period):
    y = 100 + 10 * np.sin(2 * np.pi * T[:n] / period) + 0.2 * T[:n] + 3 * noise((100, n))
    lower, upper = lw.panel.auto_arima(y, period=period).forecast(period).interval(95)
    assert (upper - lower).min() > 2


def test_regressors_count_against_a_short_sample():
    for seed in range(20):
        x = pd.DataFrame(noise((29, 3), seed), columns=[*"abc"])
        model = lw.auto_arima(SEASON[:29] + x.sum(axis=1) + noise(29, 99 - seed), exog=x, period=12)
        assert model.sigma2 > 0.1
        assert model.refit().loglik == approx(model.loglik, abs=1e-4)


@pytest.mark.parametrize("phi", [0, 0.5, 0.8])
def test_roots_on_the_unit_circle_do_not_win_by_chance(phi):
    models = winners([lw.Process([phi]).simulate(100, seed=seed) for seed in range(200)], period=1)
    assert sum(least_root(model) < 1.01 for model in models) <= 2


@pytest.mark.parametrize("signal", [5 * np.sin(T[:230] / 1.7), 0.5 * T[:230]], ids=["wave", "line"])
def test_roots_on_the_unit_circle_win_where_they_are_true(signal):
    model = lw.auto_arima(signal[:200] + noise(200), period=1)
    assert least_root(model) < 1.01
    assert lw.metrics.rmse(signal[200:], model.forecast(30)) < 0.7


def test_the_winner_leads_the_table_whatever_was_set_aside():
    models = [lw.auto_arima(y, period=1) for y in noise((30, 60))]
    assert any(np.isinf(model.candidates["aicc"]).any() for model in models)
    for model in models:
        assert (model.candidates["order"][0], model.candidates["aicc"][0]) == (
            model.order,
            model.aicc,
        )


def test_a_short_persistent_autoregression_is_mostly_left_undifferenced():
    series = [lw.Process([0.8]).simulate(30, seed=seed) for seed in range(400)]
    assert np.mean([model.order[1] == 0 for model in winners(series, period=1)]) >= 0.5


@pytest.mark.parametrize("n", [15, 40, 200])
@pytest.mark.parametrize(
    "process",
    [lw.Process([0.8]), lw.Process(d=1), lw.Process(d=2), lw.Process([0.7], D=1, period=4)],
)
def test_three_calls_share_one_rule_for_differences(process, n):
    series, s = [process.simulate(n, seed=seed) - 1e4 for seed in range(15)], process.period
    for y, model in zip(series, winners(series, period=s), strict=True):
        found, D = lw.identify(y, period=s), lw.nsdiffs(y, s)
        d = lw.ndiffs(lw.diff(y, 0, D=D, period=s))
        assert (model.order[1], model.seasonal_order[1]) == (found.d, found.D) == (d, D)


def test_a_pure_model_is_reached_from_a_mixed_one():
    series = [lw.Process([1.15, -0.66, 0.34]).simulate(100, seed=seed) for seed in range(40)]
    pure = [lw.fit(y, (3, 0, 0)).aicc for y in series]
    found = [model.aicc for model in winners(series, period=1, d=0)]
    assert np.mean(np.less(found, np.add(pure, 1e-3))) >= 0.95


def test_textbook_series(classics):
    models = {name: lw.auto_arima(classics[name]["y"]) for name in TEXTBOOK}
    assert all(least_root(model) > 1.05 for model in models.values())
    assert [model.order[1] for model in models.values()] == list(TEXTBOOK.values())
    assert (models["www_usage"].order, models["lynx"].seasonal_order[1]) == ((3, 1, 0), 0)


@pytest.mark.parametrize("missing", [0, 0.002])
def test_a_long_season_gets_its_terms_after_the_plain_ones(missing):
    y = lw.Process([0.7], seasonal_ma=[-0.7], D=1, period=96).simulate(3000, seed=0)
    y += 20 * np.sin(T[:3000] * np.pi / 48)
    y[np.random.default_rng(0).random(3000) < missing] = np.nan
    model = lw.auto_arima(y, period=96)
    assert (model.params["ar1"], model.params["sma1"]) == approx((0.7, -0.7), abs=0.05)
    assert model.loglik == approx(model.refit().loglik, abs=1e-3)
    assert sum(P + Q > 0 for P, _, Q, _ in model.candidates["seasonal_order"]) == 3
    together = lw.panel.auto_arima([y[:300], y], period=96)
    assert (together[1].params, together[0].params) == (
        model.params,
        lw.auto_arima(y[:300], period=96).params,
    )


@pytest.mark.parametrize(
    ("process", "n"),
    [(lw.Process([0.8]), 30), (lw.Process([0.6], [0.3]), 50), (lw.Process(ma=[-0.5], d=1), 100)],
)
def test_intervals_hold_after_a_search(process, n):
    series = np.array([process.simulate(n + 10, seed=seed) for seed in range(300)])
    lower, upper = lw.panel.auto_arima(series[:, :n], period=1).forecast(10).interval(95)
    assert 0.9 <= np.mean((lower < series[:, n:]) & (series[:, n:] < upper)) <= 0.97
