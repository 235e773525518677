"""Calendars, through every way in that carries dates."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw
from hard_cases.ways import CALLS, DATED, through
from shapes import noise

DAYS = pd.date_range("2024-01-01", periods=63)
# Each has 63 steps, of which the last three are forecast, and the rows that the data hold.
EVERY, ALL_BUT_ONE = np.arange(60), np.delete(np.arange(60), 20)
CALENDARS = {
    "absent-day": (DAYS, ALL_BUT_ONE),
    "trading-days": (pd.bdate_range("2024-01-01", periods=65).delete([10, 35]), EVERY),
    "fifteenths": (
        pd.date_range("2019-01-01", periods=63, freq="MS") + pd.Timedelta(days=14),
        EVERY,
    ),
    "month-ends": (pd.date_range("2019-01-31", periods=63, freq="ME"), ALL_BUT_ONE),
    "newest-first": (DAYS, EVERY[::-1]),
    "repeated-row": (DAYS, np.r_[EVERY, 30]),
    "hours-at-clock-change": (
        pd.date_range("2024-10-25", periods=63, freq="h", tz="Europe/Paris"),
        EVERY,
    ),
    "days-at-clock-change": (pd.date_range("2024-01-30", periods=63, tz="Europe/Paris"), EVERY),
}
EACH_CALENDAR = pytest.mark.parametrize(("grid", "rows"), CALENDARS.values(), ids=CALENDARS)


@through(DATED)
@EACH_CALENDAR
def test_a_line_is_continued_on_the_right_dates(way, grid, rows, tmp_path):
    for call, options in [
        ("fit", {"order": (0, 1, 0), "constant": True}),
        ("auto_arima", {}),
        ("forecast", {}),
    ]:
        way.model(call, 1.0 * rows, times=grid[rows], **options).save(tmp_path / "model.json")
        model = lw.load(tmp_path / "model.json")
        forecast = way.one(model.forecast(3))
        assert list(forecast.index) == list(grid[60:])
        assert_allclose(forecast.point, [60, 61, 62])
    later = way.one(way.append(model, [60.0], times=grid[60:61]).forecast(2))
    assert list(later.index) == list(grid[61:])


@through(DATED)
@EACH_CALENDAR
def test_backtests_and_anomalies_name_the_right_dates(way, grid, rows):
    y = noise(60) + 12 * (np.arange(60) == 40)
    assert list(way("find_anomalies", y[rows], times=grid[rows]).index) == [grid[40]]
    table = way("backtest", y[rows], 3, folds=2, times=grid[rows]).forecasts
    assert list(table["time"]) == list(grid[54:60])
    assert_allclose(table["actual"], y[54:])


@through(DATED)
@pytest.mark.parametrize("gaps", ["missing", "zero", "skip"])
def test_an_absent_day_is_what_gaps_says(way, gaps):
    y = 10 + noise(60)
    meant = (
        y[ALL_BUT_ONE]
        if gaps == "skip"
        else np.where(EVERY == 20, {"missing": np.nan, "zero": 0}[gaps], y)
    )
    given = {"times": DAYS[ALL_BUT_ONE], "gaps": gaps}
    assert way("fit", y[ALL_BUT_ONE], (1, 0, 0), **given).loglik == lw.fit(meant, (1, 0, 0)).loglik
    assert_allclose(way("acf", y[ALL_BUT_ONE], 5, **given).values, lw.acf(meant, 5).values)
    forecast = way("forecast", y[ALL_BUT_ONE], 3, period=7, **given)
    assert_allclose(forecast.point, lw.forecast(meant, 3, period=7).point)
    assert list(forecast.index) == list(DAYS[60:])


@through(DATED)
@pytest.mark.parametrize(
    ("times", "option"),
    [
        (DAYS[np.r_[:59, 30]], "duplicates="),
        (
            DAYS[0]
            + pd.to_timedelta(np.random.default_rng(0).integers(1, 10**6, 60).cumsum(), "s"),
            "gaps=",
        ),
    ],
    ids=["conflict", "no-grid"],
)
def test_dates_without_a_grid_are_refused_with_the_option_to_use(way, times, option):
    for call, *args in CALLS:
        with pytest.raises(lw.InputError, match=option):
            way(call, noise(60), *args, times=times)
