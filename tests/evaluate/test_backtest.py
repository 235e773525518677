import numpy as np
import pandas as pd
import pytest
from pytest import approx

import lagwise as lw

AIRLINE = lw.datasets.load("airline")
MODEL = lw.fit(AIRLINE, (0, 1, 1), (0, 1, 1, 12), transform="auto")


def wavy(y):
    return lw.fit(y, (1, 1, 0), fourier={12: 2})


@pytest.mark.parametrize("options", [{}, {"window": 60}, {"refit": False}])
@pytest.mark.parametrize("model", [None, MODEL, lw.auto_arima, wavy], ids=str)
def test_no_fold_sees_its_future(model, options):
    y = AIRLINE.to_numpy()
    changed = np.append(y[:120], np.tile([900, 1, 50, 7], 6))
    a, b = (lw.backtest(x, 12, model=model, folds=3, **options).forecasts for x in (y, changed))
    pd.testing.assert_frame_equal(*(t[t["fold"] <= 2].drop(columns="actual") for t in (a, b)))
    assert not np.allclose(a["point"][24:], b["point"][24:])


@pytest.mark.parametrize(
    "options", [{}, {"window": 61, "stride": 5}, {"refit": False, "window": 70}]
)
@pytest.mark.parametrize(
    ("model", "function"),
    [
        (None, lambda y: lw.forecast(y, 1)),
        (lw.auto_arima, lambda y: lw.auto_arima(y)),
        (wavy(AIRLINE), wavy),
    ],
)
def test_the_batch_equals_one_call_a_fold(model, function, options):
    batch, calls = (
        lw.backtest(AIRLINE, 6, model=m, **options).forecasts for m in (model, function)
    )
    pd.testing.assert_frame_equal(batch, calls, rtol=1e-6)


def test_scores_follow_their_definitions():
    result = lw.backtest(AIRLINE, 29, model=lw.fit(AIRLINE, (1, 2, 1), (1, 1, 0, 12)), folds=1)
    train, test = lw.split(AIRLINE)
    table, scores = result.forecasts, result.scores
    assert table["time"].tolist() == test.index.tolist()
    assert scores.loc["model", "rmse"] == approx(26.39, abs=5e-3)
    for method, point in {
        "model": table["point"],
        "naive": [train.iloc[-1]] * 29,
        "seasonal naive": np.resize(train[-12:], 29),
        "drift": train.iloc[-1] + (train.iloc[-1] - train.iloc[0]) / 114 * np.arange(1, 30),
    }.items():
        assert scores.loc[method, "smape"] == approx(lw.metrics.smape(test, point))
        assert scores.loc[method, "mase"] == approx(lw.metrics.mase(test, point, train, 12))
    bounds = table["lower_95"], table["upper_95"]
    assert scores.loc["model", "msis_95"] == approx(lw.metrics.msis(test, *bounds, train, 12))
    assert scores.loc["model", "coverage_95"] == lw.metrics.coverage(test, *bounds)
    assert result.by_horizon.loc["naive", "mae"].tolist() == abs(test - train.iloc[-1]).tolist()
    assert lw.metrics.rmse(test, AIRLINE.shift(1)[115:]) == approx(52.49, abs=5e-3)
    assert len(result.plot().axes) == 2


def test_a_winning_baseline_is_named():
    verdict = lw.backtest(AIRLINE, 12, model=lw.fit(AIRLINE, (0, 0, 0))).verdict
    assert verdict.startswith("The seasonal naive baseline beats the model")
    assert "ties" in lw.backtest([4.0] * 40, 3).verdict


def test_gaps_and_regressors():
    x = np.random.default_rng(0).normal(size=120)
    y = 10 * x + np.random.default_rng(1).normal(size=120)
    y[[89, 100, 119]] = np.nan
    for model in (None, lambda y, exog: lw.fit(y, (0, 0, 0), exog=exog)):
        scores = lw.backtest(y, 6, exog=x, model=model).scores
        assert scores.loc["model", "rmse"] < 1.3 < 8 < scores.loc["naive", "rmse"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 40}, "fewer folds"),
        ({"steps": 0}, "steps"),
        ({"steps": 3, "model": "arima"}, "model must be"),
        ({"steps": 3, "model": lambda y: 3}, "no .forecast"),
        ({"steps": 3, "model": MODEL, "window": 14}, "in fold 1 has 14 observed values"),
    ],
)
def test_bad_backtests(options, message):
    with pytest.raises(lw.InputError, match=message):
        lw.backtest(AIRLINE, **options)


def test_metrics_pair_the_same_labels():
    assert lw.metrics.mae(AIRLINE[:12], AIRLINE[:12][::-1]) == 0
    assert lw.metrics.mae(AIRLINE[12:14], AIRLINE[:2]) == (3 + 8) / 2
    assert lw.metrics.mae(pd.Series([1, 2], [1, 0]), pd.Series([1, 2])) == 0


def test_bad_metrics_and_splits():
    with pytest.raises(lw.InputError, match="2 values, but actual has 3"):
        lw.metrics.mae([1, 2, 3], [1, 2])
    with pytest.raises(lw.InputError, match="never changes"):
        lw.metrics.mase([1], [1], [2, 2, 2])
    with pytest.raises(lw.InputError, match="empty"):
        lw.split(AIRLINE, 1.0)
    assert lw.metrics.mae([1, np.nan], [3, np.nan]) == 2


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
@pytest.mark.parametrize("n", [2, 7, 8, 101])
def test_metrics_match_numpy_in_any_units(isa, n, unit):
    actual, point, width, train = np.random.default_rng(n).normal(size=(4, n + 3))
    actual[0] = train[0] = np.nan
    actual[1] = point[1] = 0
    lower, upper, error = point - abs(width), point + abs(width), abs(actual - point)
    scale = np.nanmean(abs(train[2:] - train[:-2]))
    score = upper - lower + 10 * ((lower - actual).clip(0) + (actual - upper).clip(0))
    expected = {
        "rmse": np.sqrt(np.nanmean(error**2)),
        "mae": np.nanmean(error),
        "smape": np.nanmean(200 * error / (abs(actual) + abs(point) + 1e-300)),
        "mase": np.nanmean(error) / scale,
        "coverage": np.mean((error <= abs(width))[1:]),
        "msis": np.nanmean(score) / scale,
    }
    actual, point, lower, upper, train = unit * np.array([actual, point, lower, upper, train])
    assert expected == approx(
        {
            "rmse": lw.metrics.rmse(actual, point) / unit,
            "mae": lw.metrics.mae(actual, point) / unit,
            "smape": lw.metrics.smape(actual, point),
            "mase": lw.metrics.mase(actual, point, train, 2),
            "coverage": lw.metrics.coverage(actual, lower, upper),
            "msis": lw.metrics.msis(actual, lower, upper, train, 2, level=80),
        },
        rel=1e-12,
    )


def test_bias_wape_and_pinball(isa):
    actual, point = np.random.default_rng(0).normal(size=(2, 37))
    actual[3] = np.nan
    error = actual - point
    assert lw.metrics.bias(actual, point) == approx(-np.nanmean(error))
    assert lw.metrics.wape(actual, point) == approx(
        100 * np.nansum(abs(error)) / np.nansum(abs(actual))
    )
    assert lw.metrics.pinball(actual, point, 0.9) == approx(np.nanmean(error * (0.9 - (error < 0))))
    with pytest.raises(lw.InputError, match="zero throughout"):
        lw.metrics.wape([0, 0], [1, 2])
    with pytest.raises(lw.InputError, match="q must be below 1"):
        lw.metrics.pinball([1], [1], 90)


class Nothing:
    def __init__(self, y):
        pass

    def forecast(self, steps):
        return np.zeros(steps)


def test_zeros_cannot_win_on_sparse_counts():
    counts = np.random.default_rng(0).poisson(0.4, (20, 120))
    for result in (
        lw.backtest(counts[0], 12, model=Nothing),
        lw.panel.backtest(counts, 12, model=Nothing),
    ):
        assert result.scores["mae"].idxmin() == "model"
        assert result.measure == "rmsse"
        assert result.verdict.startswith("The average baseline beats the model")


@pytest.mark.parametrize("seed", range(8))
def test_the_verdict_agrees_with_the_table(seed):
    walks = np.random.default_rng(seed).standard_t(2, (1 + seed % 2, 60)).cumsum(axis=1)
    result = lw.panel.backtest(walks, 4, model=lw.fit(walks[0], (1, 0, 0)))
    scores, verdict = result.scores, result.verdict
    ratios = scores.loc["model"] / scores.iloc[1:].min()
    ratio, others = ratios[result.measure], ratios[["mae", "mase", "rmse"]]
    assert ("beats every" in verdict, "beats the model" in verdict) == (ratio < 0.99, ratio > 1.01)
    contrary = (ratio < 0.99 and others.max() > 1.01) or (ratio > 1.01 and others.min() < 0.99)
    assert ("another measure" in verdict) == contrary
    assert f"{scores.loc['model', result.measure]:.4g}" in verdict
