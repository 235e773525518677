import numpy as np
import pytest
from hypothesis import assume, given
from pytest import approx
from scipy import integrate, special, stats

import dense
import lagwise as lw

AIRLINE = lw.datasets.load("airline")


def airline_model(y=AIRLINE, **options):
    return lw.fit(y, (0, 1, 1), (0, 1, 1, 12), **options)


def spread(forecast):
    return np.asarray(forecast.quantile(stats.norm.cdf(1)) - forecast.point)


@given(dense.samples())
def test_forecasts_and_interpolations_match_dense_conditioning(isa, sample):
    process, y = sample
    assume(dense.identified(process, y))
    model = dense.fit_like(process, y, constant=process.d + process.D == 1)
    assume((np.abs(model.process.ar_roots) > 1.002).all())
    mean, deviation = dense.missing(model.process, np.append(y, [np.nan] * 9))
    forecast, filled, gaps = model.forecast(9, parameters="known"), model.interpolate(), np.isnan(y)
    np.testing.assert_allclose([*filled.stderr[gaps], *spread(forecast)], deviation, rtol=1e-5)
    errors = np.array([*filled.values[gaps], *forecast.point]) - mean
    np.testing.assert_allclose(errors / deviation, 0, atol=1e-5)
    np.testing.assert_array_equal(filled.values[~gaps], y[~gaps])


def test_intervals_cover_95_percent():
    process, inside = lw.Process([0.5], seasonal_ma=[-0.6], D=1, period=4), []
    for seed in range(400):
        y = process.simulate(308, seed=seed)
        past = np.where(np.isin(np.arange(300), [7, 150, 298, 299]), np.nan, y[:300])
        lower, upper = lw.fit(past, (1, 0, 0), (0, 1, 1, 4)).forecast(8).interval(95)
        inside.append((lower < y[300:]) & (y[300:] < upper))
    assert np.mean(inside) == approx(0.95, abs=0.015)


@pytest.mark.parametrize("gaps", [[10, 20, 30, 40], [0, 1], [58, 59], list(range(24, 36))])
def test_gaps_leave_the_mean_alone(gaps):
    y = lw.Process([0.3], mean=10, sigma2=0.1).simulate(60, seed=0)
    y[gaps] = np.nan
    model = lw.fit(y, (1, 0, 0))
    assert model.nobs == 60 - len(gaps)
    assert model.forecast(3).index.tolist() == [60, 61, 62]
    assert model.forecast(3).point == approx(10, abs=0.4)
    assert np.flatnonzero(np.isnan(model.residuals)).tolist() == gaps


def test_a_month_that_is_never_seen_is_reported():
    model = airline_model(AIRLINE.where(AIRLINE.index.month != 3))
    assert "unidentifiable" in model.notes[-1]
    assert "1961-03" in model.notes[-1]
    forecast = model.forecast(12)
    assert np.isfinite(forecast.point).all()
    assert np.flatnonzero(np.isinf(forecast.interval()[1])).tolist() == [2]
    assert model.interpolate().values.isna().tolist() == (AIRLINE.index.month == 3).tolist()
    assert np.isnan(model.simulate(15, seed=0)).nonzero()[1].tolist() == [2, 14]


def test_residuals_start_after_the_differences():
    model = airline_model(AIRLINE + 500)
    assert model.residuals.isna().tolist() == [True] * 13 + [False] * 131
    assert (model.fitted + model.residuals - AIRLINE)[13:].tolist() == approx([500] * 131)
    test = model.diagnose(24).ljung_box
    assert (test.df, test.nobs) == (22, 131)
    assert test.pvalue == approx(stats.chi2.sf(test.statistic, 22))
    assert test.statistic == approx(lw.ljung_box(model.residuals[13:], 24).statistic, rel=0.02)


def test_diagnosis_speaks():
    assert "white noise" in airline_model(transform="log").diagnose().verdict
    assert "variance changes" in airline_model().diagnose().verdict
    poor = lw.fit(AIRLINE, (0, 1, 0)).diagnose()
    assert not poor.passed
    assert "autocorrelated" in repr(poor)
    assert len(poor.to_frame()) == 3
    assert len(poor.plot().axes) == 4


def test_forecasts_carry_dates_and_names():
    forecast = airline_model().forecast(14, level=[95, 50])
    assert forecast.point.name == AIRLINE.name
    assert [str(label)[:7] for label in forecast.index[[0, -1]]] == ["1961-01", "1962-02"]
    assert list(forecast.to_frame()) == ["point", "lower_50", "upper_50", "lower_95", "upper_95"]
    assert forecast.quantile(0.975).tolist() == approx(forecast.interval(95)[1].tolist())
    assert forecast.mean.equals(forecast.point)
    assert forecast.plot().lines
    assert airline_model(AIRLINE.mask(AIRLINE == 204)).interpolate().plot().lines


def test_summary_escapes_names():
    model = lw.fit(AIRLINE.rename("<b>"), (1, 0, 0), exog={"<i>": np.arange(144)})
    page = model.summary()._repr_html_()
    assert "&lt;b&gt;" in page
    assert "&lt;i&gt;" in page
    assert f"{model.params['ar1']:.4f}" in str(model.summary())
    assert model.to_frame()["stderr"].to_dict() == model.stderr


@pytest.mark.parametrize("power", [0, 0.01, 0.3, 0.5, 1.5, -0.7])
def test_a_transform_is_the_model_of_the_transformed_series(power):
    y = AIRLINE.to_numpy() + 200
    for order in ((1, 0, 0), (1, 1, 0)):
        model, plain = lw.fit(y, order, transform=power), lw.fit(special.boxcox(y, power), order)
        assert model.params == approx(plain.params, rel=1e-5)
        jacobian = (power - 1) * np.log(y[order[1] :]).sum()
        assert model.loglik == approx(plain.loglik + jacobian)
        assert model.fitted[1:] == approx(special.inv_boxcox(plain.fitted[1:], power), rel=1e-5)
    forecast, inner = (each.forecast(3, parameters="known") for each in (model, plain))
    assert forecast.point == approx(special.inv_boxcox(inner.point, power), rel=1e-6)
    centre, width = inner.point[2], spread(inner)[2]
    mean, _ = integrate.quad(
        lambda z: special.inv_boxcox(centre + width * z, power) * stats.norm.pdf(z), -5.5, 5
    )
    assert forecast.mean[2] == approx(mean, rel=1e-4)


@pytest.mark.parametrize("power", [0.3, 0.5, -0.7])
def test_far_bounds_are_ordered_and_clamped(power):
    y = np.exp(lw.Process(d=1, sigma2=0.3).simulate(60, seed=4))
    forecast = lw.fit(y, (0, 1, 0), transform=power).forecast(200)
    table = forecast.to_frame()[
        ["lower_95", "lower_80", "point", "upper_80", "upper_95"]
    ].to_numpy()
    assert (table[:, :-1] <= table[:, 1:]).all()
    assert (table[-1, 0] == 0) if power > 0 else np.isinf(table[-1, -1])
    assert (forecast.mean >= forecast.point).all()


@pytest.mark.parametrize("power", [2, -1])
@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_a_power_keeps_its_digits_in_any_units(power, factor):
    expected = airline_model(transform=power).forecast(6).point
    scaled = airline_model(AIRLINE * factor, transform=power).forecast(6).point
    np.testing.assert_allclose(scaled / factor, expected, rtol=1e-7)


def test_automatic_transform():
    assert airline_model(transform="auto").transform == approx(0, abs=0.2)
    signed = airline_model(AIRLINE - 200, transform="auto")
    assert signed.transform is None
    assert "not all values are positive" in signed.notes[0]
    assert (
        lw.fit(lw.datasets.load("sunspots"), (2, 0, 0), transform=0.5).forecast(1).point.item() > 0
    )


def test_simulated_paths_have_the_forecast_distribution(isa):
    model = airline_model(AIRLINE[:40].mask(AIRLINE > 195), transform="log")
    paths, forecast = model.simulate(14, paths=20_000, seed=1), model.forecast(14)
    np.testing.assert_allclose(paths.mean(axis=0), forecast.mean, rtol=4e-3)
    np.testing.assert_allclose(np.quantile(paths, 0.9, axis=0), forecast.quantile(0.9), rtol=6e-3)
    np.testing.assert_array_equal(model.simulate(3, seed=2), model.simulate(3, seed=2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 0}, "steps must be at least 1"),
        ({"steps": 10**12}, "steps must be at most"),
        ({"steps": 3, "level": 0.95}, "in percent"),
        ({"steps": 3, "level": (80, 100)}, "below 100"),
        ({"steps": 3, "future_exog": np.ones(3)}, "no regressors"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(lw.InputError, match=message):
        airline_model().forecast(**options)
