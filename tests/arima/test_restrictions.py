"""Absent lags, fixed values, the other estimators, and what a sample cannot identify."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import linalg, optimize, signal
from statsmodels.regression.linear_model import burg

import dense
import lagwise as lw
from awkward import awkward_series

AIRLINE = np.log(lw.datasets.load("airline"))
SUNSPOTS = lw.datasets.load("sunspots").to_numpy()


def test_published_subset_models(classics):
    model = lw.fit(np.log10(classics["lynx"]["y"]), ([1, 2, 4, 10, 11], 0, 0))
    expected = {"ar1": 1.1074, "ar2": -0.3507, "ar4": -0.1164, "ar10": 0.3462, "ar11": -0.39}
    assert model.params == approx(expected | {"mean": 2.896}, abs=1e-4)
    assert model.loglik == approx(22.469, abs=5e-4)
    model = lw.fit(np.log(classics["wholesale_prices"]["y"]), (1, 1, [1, 4]), constant=True)
    assert list(model.params.values())[:3] == approx([0.7807, -0.3990, 0.3091], abs=2e-4)
    assert model.loglik == approx(386.0336, abs=1e-4)


def test_published_estimates_of_other_methods(classics):
    lynx = np.log10(classics["lynx"]["y"])
    for method, order, expected in (
        ("yule-walker", (2, 0, 0), [1.3504, -0.7200]),
        ("burg", (2, 0, 0), [1.3831, -0.7461]),
        ("css", (2, 0, 1), [1.4824, -0.8251, -0.2298]),
    ):
        estimates = list(lw.fit(lynx, order, method=method).params.values())
        assert estimates[:-1] == approx(expected, abs=1e-4)


def test_published_optima_of_moving_averages(classics):
    prices = classics["wholesale_prices"]["y"]
    assert lw.fit(prices, (0, 0, 3), exog=np.arange(124)).loglik == approx(-254.3036, abs=1e-4)
    assert lw.fit(prices, (0, 0, 0), (0, 0, 3, 4)).loglik == approx(-407.9579, abs=1e-4)


@st.composite
def restricted_samples(draw):
    """A process with absent lags, a series with gaps, its orders, and some of its true values."""
    lags = st.lists(st.integers(1, 5), max_size=2, unique=True).map(sorted)
    lists = {"ar": draw(lags), "ma": draw(lags), "sar": draw(st.sampled_from([[], [2]]))}
    weights = st.integers(-45, 45).map(lambda value: value / 100)
    values = {f"{part}{lag}": draw(weights) for part in lists for lag in lists[part]}
    ar, ma, sar = (
        [values.get(f"{part}{lag + 1}", 0.0) for lag in range(max(lists[part], default=0))]
        for part in lists
    )
    process = lw.Process(ar, ma, seasonal_ar=sar, period=4, d=draw(st.integers(0, 1)))
    y = process.simulate(70, seed=draw(st.integers(0, 1000)))
    y[draw(st.lists(st.integers(2, 69), max_size=4))] = np.nan
    orders = (lists["ar"], process.d, lists["ma"]), (lists["sar"], 0, 0, 4)
    return process, y, orders, {name: v for name, v in values.items() if draw(st.booleans())}


@given(restricted_samples())
def test_a_restricted_fit_maximises_the_dense_likelihood(isa, sample):
    process, y, orders, fixed = sample
    model = lw.fit(y, *orders, constant=False, fixed=fixed)
    fitted = model.process
    assert fixed.items() <= model.params.items()
    assert np.count_nonzero(fitted.ar + fitted.ma + fitted.seasonal_ar) <= len(model.params)
    assert model.aic == approx(2 * (len(model.params) - len(fixed) + 1) - 2 * model.loglik)
    assert fitted.invertible
    assert model.loglik >= process.loglik(y) - 1e-6
    assume((np.abs(fitted.ar_roots) > 1.002).all())
    assert model.loglik == approx(dense.loglik(fitted, y), abs=1e-5)
    if (np.abs(fitted.ma_roots) > 1.01).all():
        for name in model.params.keys() - fixed:
            for step in (-1e-3, 1e-3):
                moved = model.params | {name: model.params[name] + step}
                assert lw.fit(y, *orders, constant=False, fixed=moved).loglik < model.loglik


@pytest.mark.parametrize("transform", [None, "log", 0.5])
@pytest.mark.parametrize("d", [0, 1])
def test_fixing_a_parameter_at_its_estimate_changes_no_other(transform, d):
    x = np.random.default_rng(0).normal(size=120)
    y = 100 + lw.Process([0.5, 0.2], [0.4], d=d).simulate(120, seed=1) + x
    y[[7, 60]] = np.nan
    options = {"exog": x, "constant": True, "transform": transform}
    free = lw.fit(y, (2, d, 1), **options)
    for names in [*([name] for name in free.params), list(free.params)]:
        held = lw.fit(y, (2, d, 1), fixed={name: free.params[name] for name in names}, **options)
        assert held.params == approx(free.params, rel=2e-3, abs=1e-5)
        assert held.aic == approx(free.aic - 2 * len(names))
        assert held.forecast(1, future_exog=[1]).point == approx(
            free.forecast(1, future_exog=[1]).point, rel=1e-5
        )
        assert not held.covariance[names].to_numpy().any()
        assert str(held.summary()).count("fixed") == len(names)


def test_a_fixed_value_may_need_the_other_lags_to_be_stationary():
    model = lw.fit(SUNSPOTS, (2, 0, 0), fixed={"ar1": 1.9})
    assert -1 < model.params["ar2"] < -0.9
    for step in (-1e-3, 1e-3):
        fixed = {"ar1": 1.9, "ar2": model.params["ar2"] + step}
        assert lw.fit(SUNSPOTS, (2, 0, 0), fixed=fixed).loglik < model.loglik
    assert np.isfinite(lw.fit(SUNSPOTS, (12, 0, 0), fixed={"ar1": 2.5}).loglik)
    assert np.isfinite(lw.fit(SUNSPOTS, ([1, 2, 9], 0, 0), fixed={"ar1": 1.8}).loglik)
    constant = lw.fit(np.full(30, 4.0), (2, 0, 0), fixed={"ar1": 1.9})
    assert constant.forecast(2).point == approx(4)


def test_a_subset_reaches_an_optimum_near_the_unit_circle():
    y = 1000 + lw.Process(d=1).simulate(300, seed=0)
    subset = lw.fit(y, (2, 0, 0), fixed={"ar2": 0}, constant=False)
    assert subset.loglik == approx(lw.fit(y, (1, 0, 0), constant=False).loglik, abs=1e-2)


def test_a_subset_moving_average_ends_at_the_best_invertible_point():
    touched = 0
    for seed in range(16):
        y = np.random.default_rng(seed).normal(size=60)
        model = lw.fit(y, (0, 1, [1, 4]))
        assert model.process.invertible
        touched += np.abs(model.process.ma_roots).min() < 1.001
        edge = optimize.minimize_scalar(
            lambda a, y=y: -lw.fit(y, (0, 1, [1, 4]), fixed={"ma1": -1 - a, "ma4": a}).loglik,
            bounds=(-0.3, 0.3),
        )
        assert model.loglik > -edge.fun - 2e-3
    assert touched > 2
    assert lw.fit(y, (0, 0, 1), fixed={"ma1": 2}).loglik == approx(
        lw.fit(y, (0, 0, 1), fixed={"ma1": 0.5}).loglik
    )


def test_lags_are_named_and_may_be_long():
    y = lw.Process([0.4, *[0.0] * 166, 0.4]).simulate(2000, seed=0)
    model = lw.fit(y, (np.array([168, 1]), 0, []), ([], 0, range(1, 2), 7), constant=False)
    assert model.params == approx({"ar1": 0.4, "ar168": 0.4, "sma1": 0}, abs=0.06)
    assert (model.order, model.seasonal_order) == (([1, 168], 0, 0), (0, 0, 1, 7))
    assert str(model) == "ARIMA([1,168],0,0)(0,0,1)[7]"
    assert "root" not in str(lw.fit(y, (0, 0, [1, 168])).summary())
    assert model.diagnose(20).ljung_box.df == 17
    assert lw.fit(y, ([2, 1], 0, 0)).params == lw.fit(y, (2, 0, 0)).params


@given(st.integers(1, 6), st.integers(0, 1), st.integers(0, 1000))
def test_yule_walker_and_burg_match_their_definitions(p, d, seed):
    y = lw.Process([0.9, -0.4], d=d, mean=1).simulate(60, seed=seed)
    w = np.diff(y, d) - np.diff(y, d).mean()
    gamma = np.correlate(w, w, "full")[len(w) - 1 :]
    expected = {"yule-walker": linalg.solve_toeplitz(gamma[:p], gamma[1 : p + 1])}
    for method, phi in (expected | {"burg": burg(w, p)[0]}).items():
        model = lw.fit(y, (p, d, 0), constant=True, method=method)
        assert model.process.ar == approx(phi, abs=1e-9)
        assert model.loglik == approx(model.process.loglik(y))


@given(dense.samples(most_gaps=0))
def test_conditional_least_squares_minimises_its_sum(isa, sample):
    process, y = sample
    model = dense.fit_like(process, y, constant=False, method="css")
    fitted, w = model.process, dense.differencing(process, len(y)) @ y

    def mean_square(each):
        ar = dense.polynomial(each.ar, each.seasonal_ar, each.period, -1)
        ma = dense.polynomial(each.ma, each.seasonal_ma, each.period, 1)
        return np.mean(signal.lfilter([1], ma, np.convolve(w, ar, "valid")) ** 2)

    assert model.sigma2 == approx(mean_square(fitted))
    assert model.loglik == approx(fitted.loglik(y))
    assert fitted.invertible
    assume((np.abs([*fitted.ar_roots, *fitted.ma_roots]) > 1.01).all())
    for part in ("ar", "ma", "seasonal_ar", "seasonal_ma"):
        for step in 1e-4 * np.kron([[1], [-1]], np.eye(len(getattr(fitted, part)))):
            moved = replace(fitted, **{part: getattr(fitted, part) + step})
            assert mean_square(moved) > model.sigma2 * (1 - 1e-9)


def test_conditional_least_squares_of_an_autoregression_is_a_regression_on_complete_rows():
    y = SUNSPOTS.copy()
    y[[20, 21, 100]] = np.nan
    rows = np.column_stack([y[9:], y[8:-1], y[7:-2], y[:-9], np.ones(len(y) - 9)])
    rows = rows[~np.isnan(np.lib.stride_tricks.sliding_window_view(y, 10)).any(axis=1)]
    model = lw.fit(y, ([1, 2, 9], 0, 0), method="css")
    expected = np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0]
    assert [*list(model.params.values())[:3], model.intercept] == approx(expected, rel=1e-4)


@pytest.mark.parametrize("method", ["yule-walker", "burg", "css"])
def test_gaps_do_not_bias_the_other_methods(method):
    y = lw.Process([0.3, -0.5], mean=10).simulate(4000, seed=0)
    y[np.random.default_rng(1).random(4000) < 0.2] = np.nan
    estimates = lw.fit(y, (2, 0, 0), method=method).params
    assert estimates == approx({"ar1": 0.3, "ar2": -0.5, "mean": 10}, abs=0.05)


def test_the_covariance_inverts_the_whole_hessian():
    x = np.random.default_rng(5).normal(size=60).cumsum()
    y = lw.Process([0.5, 0, 0.2], [0.3], mean=4).simulate(60, seed=2) + 2 * x
    y[[5, 30]] = np.nan
    model = lw.fit(y, ([1, 3], 0, 1), exog=x)

    def loglik(v):
        process = lw.Process([v[0], 0, v[1]], v[2:3], mean=v[3], sigma2=v[5])
        return dense.loglik(process, y - v[4] * x)

    expected = np.linalg.inv(-dense.hessian(loglik, [*model.params.values(), model.sigma2]))
    assert list(model.covariance) == list(model.covariance.index) == list(model.params)
    np.testing.assert_allclose(model.covariance, expected[:5, :5], rtol=5e-3, atol=2e-5)
    assert np.diag(model.covariance) == approx(np.square([*model.stderr.values()]))


@pytest.mark.parametrize(
    ("order", "options"),
    [
        (([1, 12], 1, [3]), {"fixed": {"ar1": -0.2}}),
        ((0, 1, [1, 12]), {"fixed": {"drift": 0.01}, "constant": True, "method": "css"}),
        ((3, 1, 0), {"method": "burg"}),
        ((0, 1, 0), {"method": "yule-walker"}),
        ((1, 1, 0), {"fixed": {"ar1": 0.2}}),
    ],
)
def test_panels_files_and_backtests_agree_with_one_series(tmp_path, order, options):
    series = {"all": AIRLINE, "early": AIRLINE[:132], "short": AIRLINE[:1]}
    model, panel = lw.fit(AIRLINE[:132], order, **options), lw.panel.fit(series, order, **options)
    expected = model.forecast(12).to_frame()
    assert panel.status["ok"].tolist() == [True, True, False]
    row = panel.to_frame().iloc[1]
    assert (row["model"], row[list(model.params)].to_dict()) == (str(model), model.params)
    for name, each in {
        "model": model,
        "applied": model.apply(AIRLINE[:132]),
        "panel": panel,
    }.items():
        each.save(tmp_path / name)
    loaded = lw.load(tmp_path / "panel")
    copies = [lw.load(tmp_path / "model").refit(), lw.load(tmp_path / "applied"), loaded["early"]]
    for copy in [*copies, pickle.loads(pickle.dumps(model))]:
        assert copy.stderr == model.stderr
        assert copy.forecast(12).to_frame().equals(expected)
    assert loaded.forecast(12).interval(95)[1][1] == approx(expected["upper_95"])
    tested = lw.backtest(AIRLINE, 12, model=model, folds=1).forecasts
    np.testing.assert_allclose(tested[list(expected)], expected)


@pytest.mark.parametrize(
    ("n", "order", "seasonal", "regressors", "needed"),
    [
        (24, (0, 0, 0), (1, 1, 0, 12), 0, 26),
        (25, (0, 1, 1), (0, 1, 1, 12), 0, 26),
        (27, (2, 0, 2), (1, 1, 0, 12), 3, 33),
        (12, (0, 0, 0), (2, 1, 0, 4), 0, 15),
        (20, (0, 0, [1, 20]), None, 0, 21),
        (22, ([20], 0, 0), None, 0, 23),
    ],
)
def test_lags_that_the_sample_cannot_identify_are_refused(n, order, seasonal, regressors, needed):
    y, *x = np.random.default_rng(0).normal(size=(1 + regressors, 40))

    def fit(n):
        return lw.fit(y[:n], order, seasonal, exog=np.transpose(x)[:n] if x else None)

    with pytest.raises(lw.InputError, match=f"needs at least {needed} to identify"):
        fit(n)
    assert fit(needed).sigma2 > 1e-4


def test_a_fixed_lag_needs_no_identifying():
    model = lw.fit(AIRLINE[:24], (0, 1, 1), (0, 1, 1, 12), fixed={"sma1": -0.6})
    assert np.isfinite(model.forecast(12).interval()).all()


def test_the_summary_explains_unit_roots_and_open_parameters():
    noise = np.random.default_rng(1).normal(size=120)
    assert "one difference too many. Try d = 0" in str(lw.fit(noise, (0, 1, 1)).summary())
    assert "Try D = 0" in lw.fit(noise, (0, 0, 0), (0, 1, 1, 4)).summary()._repr_html_()
    assert "not invertible" in str(lw.fit(noise, (0, 0, 1), fixed={"ma1": 2}).summary())
    assert "root" not in str(lw.fit(AIRLINE, (0, 1, 1), (0, 1, 1, 12)).summary())
    assert "try d = 1" in str(lw.fit(100 + noise, (1, 0, 0), constant=False).summary())
    noise[1::2] = np.nan
    assert "do not determine ma1" in str(lw.fit(noise, (0, 0, 1)).summary())


@pytest.mark.parametrize(
    ("order", "options", "message"),
    [
        (([1, 4, 4], 0, 0), {}, "order's p has lag 4 twice"),
        ((0, 0, [0, 1]), {}, "a lag in order's q must be at least 1"),
        (([1.5], 0, 0), {}, "whole number"),
        (([10**6], 0, 0), {}, "at most 4,500"),
        ((range(1, 10**9), 0, 0), {}, "limit is 100"),
        ((0, [1], 0), {}, "order's d must be a whole number"),
        (([1, 4], 0, 0), {"fixed": {"ar2": 0}}, "'ar2', which is not a parameter.*ar1, ar4, mean"),
        ((1, 1, 0), {"fixed": {"mean": 0}}, "'mean', which is not a parameter"),
        ((1, 0, 0), {"fixed": {"ar1": 1}}, "'ar1': 1.0} is not stationary"),
        ((2, 0, 0), {"fixed": {"ar1": 2.5}}, "'ar1': 2.5} is not stationary"),
        (([1, 4000], 0, 0), {"fixed": {"ar4000": 1.1}}, "not stationary"),
        ((2, 0, 0), {"fixed": {"ar1": 0.6, "ar2": 0.6}}, "not stationary"),
        ((1, 0, 0), {"fixed": {"ar1": np.nan}}, r"fixed\['ar1'\] must be a finite number"),
        ((1, 0, 0), {"fixed": [0.5]}, "fixed must map"),
        ((1, 0, 0), {"method": "mle"}, "method must be one of"),
        ((1, 0, 1), {"method": "burg"}, "plain autoregression"),
        (([2], 0, 0), {"method": "yule-walker"}, "plain autoregression"),
    ],
)
def test_impossible_requests_are_named(order, options, message):
    for fit, y in ((lw.fit, AIRLINE), (lw.panel.fit, [AIRLINE])):
        with pytest.raises(lw.InputError, match=message):
            fit(y, order, **options)


@pytest.mark.parametrize("seed", [63, 2622])
def test_least_squares_refuses_a_constant_that_cancelling_unit_roots_leave_open(seed):
    with pytest.raises(lw.InputError, match="the constant has no estimate"):
        lw.fit(awkward_series(seed)[0], (2, 0, 1), method="css")
