"""Both automatic calls, on the series that trip other libraries."""

import numpy as np
import pandas as pd
import pytest

import lagwise as lw
from awkward import awkward_series, check_forecast
from shapes import noise

AIRLINE = lw.datasets.load("airline")


@pytest.fixture(params=["auto_arima", "forecast"])
def automatic(request):
    if request.param == "forecast":
        return lw.forecast
    return lambda y, steps, **options: lw.auto_arima(y, **options).forecast(steps)


@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (1e200, 0), (1, 1e9)])
def test_units_change_nothing(automatic, factor, shift):
    y = AIRLINE - 200 if shift else AIRLINE
    plain, scaled = automatic(y, 12), automatic(y * factor + shift, 12)
    expected = plain.to_frame()
    # Far from zero a root is a straight line, and a rounded copy of the untransformed models.
    np.testing.assert_allclose(
        (scaled.to_frame() - shift) / factor, expected, 0.03 if shift else 1e-5
    )


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([4] * 40, [4, 4, 4]),
        ([0] * 40, [0, 0, 0]),
        (range(1, 101), [101, 102, 103]),
        ([1, 5, 3, 2] * 10, [1, 5, 3]),
        (np.tile([1, 5, 3, 2], 10) + np.arange(40), [41, 46, 45]),
    ],
)
def test_patterns_are_continued_with_a_note(automatic, y, expected):
    forecast = automatic(y, 3)
    np.testing.assert_allclose([forecast.point, *forecast.interval()], [expected] * 3, atol=1e-8)
    assert forecast.notes


@pytest.mark.parametrize("y", [[7.5], [np.nan, -3, np.nan], [120, 121], [250, 250, 250], [0]])
def test_a_few_values_are_continued_with_wide_intervals(automatic, y):
    last = np.array(y)[~np.isnan(y)][-1]
    assert automatic(y, 3).notes
    forecast = lw.forecast(y, 3)
    np.testing.assert_allclose(forecast.point, last)
    assert (np.ptp(forecast.interval(), axis=0) > max(abs(last) / 2, 1)).all()


def test_zeros_with_one_spike(automatic):
    forecast = automatic([0] * 30 + [100] + [0] * 29, 6)
    np.testing.assert_allclose(forecast.point, 0, atol=3)
    check_forecast(forecast, 100)


@pytest.mark.parametrize("n", [2, 3, 10, 14, 20, 24])
def test_short_monthly_series_give_up_what_they_must(automatic, n):
    forecast = automatic(AIRLINE[:n], 12)
    assert ((forecast.point > 80) & (forecast.point < 230)).all()
    assert forecast.index[0] == AIRLINE.index[n]
    assert bool(forecast.notes) == (n < 24)


@pytest.mark.parametrize(
    "gaps", [[10, 20, 30, 40], [0, 1], [58, 59], range(24, 36), range(2, 60, 12)]
)
def test_gaps(automatic, gaps):
    y = (complete := np.random.default_rng(0).normal(10, 0.3, 60)).copy()
    y[list(gaps)] = np.nan
    forecast = automatic(y, 12, period=12)
    lower, upper = forecast.interval()
    np.testing.assert_allclose(forecast.point, 10, atol=0.35)
    # The ensemble also allows for a level that may start to move, with or without the gaps.
    whole = np.ptp(lw.forecast(complete, 12, period=12).interval(), axis=0).mean()
    expected = whole if automatic is lw.forecast else 2 * 1.96 * 0.3
    assert np.mean(upper - lower) == pytest.approx(expected, rel=0.25)
    assert whole == pytest.approx(2 * 1.96 * 0.3, rel=0.25)
    assert forecast.index[0] == 60


def test_a_month_that_is_never_seen_still_gets_bounds(automatic):
    check_forecast(automatic(AIRLINE.where(AIRLINE.index.month != 3), 12), 1)


def test_awkward_series_get_sound_forecasts(automatic):
    for seed in [*range(150), 1481, 4330, 19766]:  # the last three have likelihoods without a top
        y, period = awkward_series(seed)
        check_forecast(automatic(y, 18, period=period), np.nanmax(np.abs(y)))


@pytest.mark.parametrize("seed", [97, 924, 13_010])
def test_effects_on_gappy_spiky_days_stay_within_reach_of_the_data(seed):
    values, _ = awkward_series(seed)
    y = pd.Series(values, pd.date_range("2023-11-01", periods=len(values)))
    for draw in range(10):
        x = noise(len(y) + 18, draw)
        forecast = lw.forecast(y, 18, holidays="US", exog=x[:-18], future_exog=x[-18:])
        assert forecast.point.max() < 20 * y.max()
        np.testing.assert_allclose(
            forecast.components().sum(axis=1), forecast.point, 0, 1e-9 * y.max()
        )


@pytest.mark.parametrize("at", [2, 38, 39])
def test_one_tiny_value_among_zeros_sets_the_scale(at):
    assert lw.forecast(1e-100 * (np.arange(40) == at), 3).mean.max() < 1e-100
