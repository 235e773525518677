"""Intervals that allow for estimated parameters, and the textbook's."""

import pickle

import numpy as np
import pytest
from hypothesis import assume, given
from pytest import approx
from scipy import linalg, signal, stats

import dense
import lagwise as lw
from lagwise import _core

AIRLINE = lw.datasets.load("airline")


@pytest.mark.parametrize("p", [1e-9, 0.001, 0.025, 0.3, 0.5, 0.5001, 0.9, 0.995])
def test_student_quantiles(p):
    freedom = np.array([1, 1.5, 2, 3.7, 5, 6.5, 9, 20, 100, 1e4, 1e7])
    assert _core.student_quantiles(p, freedom) == approx(stats.t.ppf(p, freedom), rel=1e-4)


@pytest.mark.parametrize("n", [4, 12, 600])
def test_a_regression_on_independent_errors_has_the_exact_t_interval(isa, n):
    y, x = np.random.default_rng(n).normal(size=(2, n))
    design, future = np.column_stack([np.ones(n), x]), np.array([[1, 0.5], [1, 6]])
    beta, (squares,), *_ = np.linalg.lstsq(design, y)
    leverage = np.diag(future @ np.linalg.solve(design.T @ design, future.T))
    expected = stats.t.interval(
        0.95, n - 2, future @ beta, np.sqrt(squares / (n - 2) * (1 + leverage))
    )
    forecast = lw.fit(y, (0, 0, 0), exog=x).forecast(2, future_exog=future[:, 1])
    np.testing.assert_allclose(forecast.interval(95), expected, rtol=1e-5)


@pytest.mark.parametrize("d", [0, 1])
def test_the_interval_follows_its_formula(isa, d):
    """Every derivative is a difference of dense calculations."""
    n, steps = 80, 6
    y = lw.Process([0.6], [0.3], d=d, mean=1).simulate(n, seed=3)
    pulse = np.eye(1, n + steps, 72)[0]
    y += signal.lfilter([6], [1, -0.8], pulse)[:n]
    events = {"e": lw.pulse(72, transfer=lw.Transfer(denominator=1))}
    model = lw.fit(y, (1, d, 1), constant=True, events=events)

    def parts(v):
        """The innovations, their log variances, the forecasts and their log variances."""
        process = lw.Process(v[:1], v[1:2], d=d, sigma2=np.exp(v[5]))
        level = v[2] * np.arange(n + steps) ** d + signal.lfilter([v[3]], [1, -v[4]], pulse)
        root = linalg.cholesky(linalg.toeplitz(dense.autocovariances(process, n - d)), lower=True)
        errors = linalg.solve_triangular(root, np.diff(y - level[:n], d), lower=True) * np.diag(
            root
        )
        mean, spread = dense.missing(process, np.append(y, [np.nan] * steps) - level)
        return errors, 2 * np.log(np.diag(root)), mean + level[n:], 2 * np.log(spread)

    at = np.array([*model.params.values(), np.log(model.sigma2)])
    pairs = [zip(parts(at + h), parts(at - h), strict=True) for h in 1e-5 * np.eye(6)]
    slopes = [[(up - down) / 2e-5 for up, down in pair] for pair in pairs]
    dv, df, g, s = map(np.array, zip(*slopes, strict=True))
    _, log_f, centre, log_v = parts(at)
    V = np.linalg.inv(dv / np.exp(log_f) @ dv.T + df @ df.T / 2 + np.diag([1, 1, 0, 0, 0, 0]))
    b, left = np.diag(s.T @ V @ s) - 2 / (n - d), n - d - 5
    scale = np.sqrt((np.exp(log_v) + np.diag(g.T @ V @ g)) * (n - d) / left * np.exp(3 * b))
    forecast = model.forecast(steps)
    assert forecast.point == approx(centre)
    assert forecast.quantile(0.975) - centre == approx(
        scale * stats.t.ppf(0.975, 2 / (2 / left + b)), rel=1e-4
    )


@pytest.mark.parametrize("n", [30, 60, 100])
@pytest.mark.parametrize(
    "process",
    [
        lw.Process([0.7], mean=5),
        lw.Process([0.9]),
        lw.Process([1.2, -0.5]),
        lw.Process([0.6], [0.3]),
        lw.Process(ma=[-0.5], d=1),
        lw.Process([0.6], [0.3], d=1),
        lw.Process(ma=[-0.4], seasonal_ma=[-0.6], d=1, D=1, period=12),
    ],
)
def test_intervals_of_the_true_order_hold_in_short_series(process, n):
    series = np.array([process.simulate(n + 12, seed=seed) for seed in range(1500)])
    seasonal = 0, process.D, len(process.seasonal_ma), process.period
    models = lw.panel.fit(series[:, :n], (len(process.ar), process.d, len(process.ma)), seasonal)
    estimated, known = (
        lw.metrics.coverage(series[:, n:].ravel(), *np.reshape(bounds, (2, -1)))
        for bounds in (
            models.forecast(12, parameters=x).interval(95) for x in ("estimated", "known")
        )
    )
    assert 0.93 <= estimated <= 0.97
    assert known < estimated


@pytest.mark.parametrize(
    "process", [lw.Process(d=1), lw.Process(ma=[-0.5], d=1), lw.Process([0.6], [0.3], d=1)]
)
def test_intervals_of_a_chosen_order_hold_in_short_series(process):
    series = np.array([process.simulate(42, seed=seed) for seed in range(600)])
    lower, upper = lw.panel.auto_arima(series[:, :30], period=1).forecast(12).interval(95)
    assert 0.92 <= np.mean((lower < series[:, 30:]) & (series[:, 30:] < upper)) <= 0.97


def test_a_chosen_model_allows_for_its_last_errors_by_the_formula():
    y = np.cumsum(np.random.default_rng(1).normal(size=41) * np.linspace(1, 3, 41))
    options = {"period": 1, "d": 1, "max_order": 0, "constant": False}
    chosen, e, h = lw.auto_arima(y, **options), np.diff(y), np.arange(1, 7)
    w = np.exp(np.arange(40) / 10)
    w /= w.sum()
    variance, bias = w @ e**2, (w @ e) ** 2 / np.mean(e**2) + w @ w
    assert variance > 1.2 * chosen.sigma2
    t, forecast = stats.t.ppf(0.9, 40), chosen.forecast(6)
    assert forecast.quantile(0.9) - y[-1] == approx(t * np.sqrt(variance * (h + bias * h**2)), 1e-5)
    total = t * np.sqrt(variance * (h @ h + bias * h.sum() ** 2))
    assert forecast.total().quantile(0.9) - 6 * y[-1] == approx(total, 1e-5)
    below = chosen.simulate(6, paths=40_000, seed=0).sum(axis=1) < 6 * y[-1] + total
    assert below.mean() == approx(0.9, abs=0.006)
    given = lw.fit(y, (0, 1, 0))
    known = [model.forecast(6, parameters="known").to_frame() for model in (chosen, given)]
    assert known[0].equals(known[1])


def test_the_allowance_for_a_choice_is_kept(tmp_path):
    y = AIRLINE.to_numpy()[:60].copy()
    y[[20, 55]] = np.nan
    model, panel = lw.auto_arima(y, period=12), lw.panel.auto_arima([y[:9], y], period=12)
    for name, each in {"model": model, "panel": panel}.items():
        each.save(tmp_path / name)
    same = [model.refit(), model.apply(y), lw.load(tmp_path / "model"), panel[1]]
    expected = model.forecast(5).quantile(0.9)
    for each in [*same, pickle.loads(pickle.dumps(model))]:
        assert each.forecast(5).quantile(0.9) == approx(expected, 1e-5)
    assert lw.load(tmp_path / "panel").forecast(5).quantile(0.9)[1] == approx(expected, 1e-9)
    longer = panel.append([[130.0], [200.0]]).forecast(5).quantile(0.9)[1]
    assert longer == approx(model.append([200]).forecast(5).quantile(0.9), 1e-9)


def test_intervals_hold_with_a_transfer_function_and_gaps():
    rng, inside = np.random.default_rng(0), []
    for _ in range(400):
        x = rng.normal(size=76)
        y = signal.lfilter([0, 2], [1, -0.6], x)[20:] + lw.Process([0.4]).simulate(56, seed=rng)
        past = np.where(rng.random(50) < 0.2, np.nan, y[:50])
        model = lw.fit(past, (1, 0, 0), exog=x[20:70], transfer={"x1": lw.Transfer(1, 0, 1)})
        lower, upper = model.forecast(6, future_exog=x[70:]).interval(95)
        inside.append((lower < y[50:]) & (y[50:] < upper))
    assert 0.93 <= np.mean(inside) <= 0.97


@given(dense.samples())
def test_estimation_only_widens_an_interval(isa, sample):
    process, y = sample
    assume(dense.identified(process, y))
    model = dense.fit_like(process, y)
    estimated, known = model.forecast(20), model.forecast(20, parameters="known")
    np.testing.assert_array_equal([estimated.point, estimated.mean], [known.point, known.mean])
    ratio = np.diff(estimated.interval(), axis=0) / np.diff(known.interval(), axis=0)
    assert (ratio > 1).all()
    assert (ratio < 5).all()


def test_long_series_are_barely_widened_and_need_only_their_end():
    y = lw.Process([0.5], d=1, mean=1).simulate(20_000, seed=0)
    model = lw.fit(y, (1, 1, 0), constant=True)
    estimated, known = (
        np.diff(model.forecast(2000, parameters=x).interval(), axis=0)[0]
        for x in ("estimated", "known")
    )
    assert estimated[0] / known[0] == approx(1, abs=1e-3)
    assert estimated[-1] / known[-1] == approx(np.sqrt(1 + 2000 / 20_000), abs=2e-3)


@pytest.mark.parametrize("parameters", ["estimated", "known"])
def test_paths_and_panels_have_the_same_distribution(parameters):
    y = lw.Process([0.8], mean=20).simulate(20, seed=1)
    model = lw.fit(y, (1, 0, 0), transform="log")
    forecast = model.forecast(15, parameters=parameters)
    panel = lw.panel.fit([y, y[:15]], (1, 0, 0), transform="log").forecast(
        15, parameters=parameters
    )
    paths = model.simulate(15, paths=40_000, seed=0, parameters=parameters)
    for p in (0.005, 0.1, 0.5, 0.975):
        assert (paths < forecast.quantile(p)).mean(axis=0) == approx(
            p, abs=0.02 * np.sqrt(p * (1 - p))
        )
        assert panel.quantile(p)[0] == approx(forecast.quantile(p), rel=1e-12)
    assert panel[0].to_frame().equals(forecast.to_frame())
    assert pickle.loads(pickle.dumps(forecast)).to_frame().equals(forecast.to_frame())


@pytest.mark.parametrize("n", [100, 2000])
def test_new_rows_do_not_make_the_estimates_surer(n):
    y = lw.Process([0.7], [0.3], mean=3).simulate(n + 300, seed=0)
    fresh, used = lw.fit(y[:n], (1, 0, 1)), lw.fit(y[:n], (1, 0, 1))
    used.forecast(1).interval()
    expected = fresh.append(y[n:]).forecast(9).to_frame()
    assert used.append(y[n:]).forecast(9).to_frame().equals(expected)
    assert fresh.apply(y).forecast(9).interval()[1] == approx(expected["upper_95"])


def test_the_airline_model_has_the_textbook_s_interval_on_request():
    model = lw.fit(AIRLINE, (0, 1, 1), (0, 1, 1, 12), transform="log")
    bounds = model.forecast(1, parameters="known").interval(95)
    assert np.ravel(bounds) == approx([419.1, 484.0], abs=0.06)
    for forecast in (model.forecast, lw.panel.fit([AIRLINE], (0, 1, 0)).forecast):
        with pytest.raises(lw.InputError, match="parameters must be one of"):
            forecast(1, parameters="fixed")


@given(dense.samples())
def test_a_known_process_forecasts_by_dense_conditioning(sample):
    process, y = sample
    process = lw.Process(**process.__getstate__() | {"mean": 0.7})
    assume(dense.identified(process, y))
    mean, spread = (part[-7:] for part in dense.missing(process, np.append(y, [np.nan] * 7)))
    forecast = process.forecast(y, 7)
    assert (forecast.point - mean) / spread == approx(0, abs=1e-5)
    assert (forecast.quantile(stats.norm.cdf(1)) - mean) / spread == approx(1, abs=1e-5)


def test_a_known_process_keeps_dates():
    forecast = lw.Process(d=1, mean=2, sigma2=4).forecast(AIRLINE, 2, level=95)
    assert forecast.point.to_dict() == approx(dict(zip(forecast.index, [434, 436], strict=True)))
    assert "1961-02" in repr(forecast)
    assert lw.Process(d=1).forecast([5], 1).point == 5
    with pytest.raises(lw.InputError, match="needs 12 values"):
        lw.Process(D=1, period=12).forecast([1, 2], 1)
