"""What the forecast learns from the calendar without being asked."""

import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter
from pytest import approx

import lagwise as lw
from calendars import daily, error, noisy, said


def from_easter(days):
    return np.array([(day - easter(day.year)).days for day in days.date])


def black_friday(days):
    return (days.month == 11) & (days.day_of_week == 4) & (days.day >= 23) & (days.day <= 29)


EVENTS = {
    "25 December": (lambda d: (d.month == 12) & (d.day == 25), 0.0),
    "14 February": (lambda d: (d.month == 2) & (d.day == 14), 2.0),
    "11 November": (lambda d: (d.month == 11) & (d.day == 11), 4.0),
    "of November": (black_friday, 3.0),
    "Easter": (lambda d: np.isin(from_easter(d), [-2, 1]), 0.3),
    "39 days after Easter": (lambda d: from_easter(d) == 39, 0.4),
    "Sunday of May": (
        lambda d: (d.month == 5) & (d.day_of_week == 6) & ((d.day - 1) // 7 == 1),
        2.5,
    ),
    "Monday of August": (lambda d: (d.month == 8) & (d.day_of_week == 0) & (d.day > 24), 0.4),
}


@pytest.mark.parametrize("name", EVENTS)
@pytest.mark.parametrize(("years", "year"), [(2, 2019), (3, 2024), (4, 2017), (5, 2023)])
def test_a_yearly_event_is_learnt_and_is_no_outlier(name, years, year):
    rule, factor = EVENTS[name]
    usual = daily(f"{year - years}-01-01", f"{year}-12-31")
    hits = rule(usual.index)
    signal = usual * np.where(hits, factor, 1)
    forecast = lw.forecast(noisy(signal, years)[: f"{year - 1}-12-31"], 365)
    ahead = signal.index[hits & (signal.index.year == year)]
    assert forecast.point[ahead].tolist() == approx(signal[ahead].tolist(), rel=0.2, abs=1)
    assert error(forecast, signal) < 0.04
    assert name in said(forecast)
    assert "Outliers" not in said(forecast)


@pytest.mark.parametrize("first", [2015, 2018, 2020])
def test_a_quiet_week_keeps_its_dates(first):
    signal = daily(f"{first}-02-01", "2023-01-20", 900)
    signal[(signal.index.month == 12) & (signal.index.day >= 24)] *= 0.2
    forecast = lw.forecast(noisy(signal, first)[:"2022-11-15"], 60)
    assert forecast.point.tolist() == approx(signal[forecast.index].tolist(), rel=0.2)


def test_christmas_is_not_taken_for_the_weekday_that_it_fell_on():
    signal = daily("2012-01-01", "2014-12-31")
    y = noisy(signal)
    y[["2012-12-25", "2013-12-24"]] *= 0.1  # both the 4th Tuesday, as 23 December 2014 is
    assert "Tuesday" not in said(lw.forecast(y[:"2014-12-15"], 10))


def week_from_second_monday(days):
    monday = days - pd.to_timedelta(days.day_of_week, "D")
    return (monday.month == 10) & ((monday.day - 1) // 7 == 1)


RUNS = {
    "August": lambda d: d.month == 8,
    "three weeks": lambda d: (d.month == 8) & (d.day <= 21),
    "ten days": lambda d: (d.month == 7) & (d.day >= 5) & (d.day <= 14),
    "a week from a Monday": week_from_second_monday,
}


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize(("years", "year"), [(2, 2020), (2, 2021), (3, 2018), (5, 2023)])
def test_a_shutdown_begins_and_ends_on_its_days(name, years, year):
    usual = daily(f"{year - years}-06-01", f"{year}-12-31")
    signal = usual * np.where(RUNS[name](usual.index), 0.4, 1)
    forecast = lw.forecast(noisy(signal, years)[: f"{year}-06-25"], 130)
    assert forecast.point.tolist() == approx(signal[forecast.index].tolist(), rel=0.2)


MONTHLY = {
    "1st of the month": lambda d: 1 + 2 * (d.day == 1),
    "15th of the month": lambda d: 1 + 0.6 * (d.day == 15),
    "last day of the month": lambda d: 1 + 2 * d.is_month_end,
    "last working day": lambda d: 1 + d.isin(pd.date_range(d[0], d[-1], freq="BME")),
    "within the month": lambda d: 0.4 + 1.2 * d.day / d.days_in_month,
}


@pytest.mark.parametrize("name", MONTHLY)
@pytest.mark.parametrize("start", ["2018-03-11", "2020-07-01", "2021-02-20"])
@pytest.mark.parametrize("weekdays", [7, 5])
def test_days_of_the_month(name, start, weekdays):
    signal = daily(start, "2022-03-31")
    signal = (signal * MONTHLY[name](signal.index))[signal.index.day_of_week < weekdays]
    forecast = lw.forecast(noisy(signal, 1)[:"2021-12-10"], 60)
    assert forecast.point.tolist() == approx(signal[forecast.index].tolist(), rel=0.2)
    assert name in said(forecast)


@pytest.mark.parametrize("seed", range(4))
def test_weekdays_keep_their_pattern_across_absent_holidays(seed):
    signal = daily("2021-01-04", "2023-06-30", 1, [200, 160, 120, 80, 40, np.nan, np.nan]).dropna()
    past = noisy(signal, seed)[: 300 + 90 * seed]
    absent = np.random.default_rng(seed).choice(len(past) - 3, len(past) // 26, replace=False)
    assert error(lw.forecast(past.drop(past.index[absent]), 20), signal) < 0.04


@pytest.mark.parametrize(
    ("zone", "end"),
    [
        ("America/New_York", "2023-11-04"),
        ("Europe/Lisbon", "2022-03-26"),
        ("Australia/Sydney", "2021-10-06"),
    ],
)
@pytest.mark.parametrize("step", ["h", "30min"])
def test_the_day_follows_the_local_clock(zone, end, step):
    stop = pd.Timestamp(end, tz=zone)
    times = pd.date_range(stop - pd.Timedelta(days=40), stop + pd.Timedelta(days=8), freq=step)
    signal = pd.Series(np.where((times.hour >= 9) & (times.hour < 17), 100.0, 20.0), times)
    forecast = lw.forecast(noisy(signal)[:stop], 150)
    assert forecast.point.tolist() == approx(signal[forecast.index].tolist(), rel=0.15)


@pytest.mark.parametrize(
    ("first", "last"), [("2012-07-01", "2016-08-14"), ("2018-01-07", "2021-09-05")]
)
def test_weeks_keep_their_dates_across_week_53(first, last):
    weeks = pd.date_range(first, periods=260, freq="W")
    signal = pd.Series(1000.0, weeks)
    signal[(weeks.month == 12) & (weeks.day >= 18) & (weeks.day <= 24)] = 2000
    signal[black_friday(weeks - pd.Timedelta(days=2))] = 1600
    forecast = lw.forecast(noisy(signal, 2, 0.03)[:last], 25)
    assert forecast.point.tolist() == approx(signal[forecast.index].tolist(), rel=0.15)


def test_a_date_keeps_its_place_across_a_leap_day():
    signal = daily("2020-03-10", "2024-04-30")
    signal[(signal.index.month == 3) & (signal.index.day == 17)] *= 2.5
    point = lw.forecast(noisy(signal)[:"2024-02-01"], 60).point
    assert str((point / daily("2024-02-02", "2024-04-01")).idxmax().date()) == "2024-03-17"


@pytest.mark.parametrize(("month", "months"), [(12, 23), (7, 18), (10, 20)])
def test_the_interval_covers_the_repeat_of_a_peak_seen_once(month, months):
    index = pd.date_range("2021-01-01", periods=months, freq="MS")
    y = noisy(pd.Series(np.where(index.month == month, 300.0, 100.0), index), month)
    upper = lw.forecast(y, 6).interval()[1]
    assert upper[f"2022-{month:02}-01"] >= 0.97 * y.max()


def test_plain_series_seldom_show_a_pattern():
    signal = daily("2019-05-01", "2022-09-30")
    found = ["calendar" in said(lw.forecast(noisy(signal, seed), 1)) for seed in range(40)]
    assert sum(found) <= 4


def test_a_day_that_stood_out_once_does_not_return():
    signal = daily("2020-01-01", "2023-12-31")
    y = noisy(signal)[:"2023-01-31"]
    y["2022-03-09"] *= 4
    assert lw.forecast(y, 60).point.tolist() == approx(signal["2023-02-01":][:60].tolist(), rel=0.1)


@pytest.mark.parametrize(("start", "month"), [("2021-01-10", 12), ("2020-03-01", 8)])
def test_busy_weeks_that_came_last_year_too_are_no_new_level(start, month):
    signal = daily(start, "2023-03-31")
    signal[(signal.index.month == month) & (signal.index.day <= 23)] *= 1.4
    forecast = lw.forecast(noisy(signal, month)[: f"2022-{month}-23"], 48)
    assert error(forecast, signal) < 0.04


@pytest.mark.parametrize("launch", ["2021-05-28", "2021-09-04", "2021-11-22", "2021-12-22"])
@pytest.mark.parametrize("days", [20, 45])
def test_a_launch_around_a_familiar_day_is_no_event(launch, days):
    end = pd.Timestamp(launch) + pd.Timedelta(days=days)
    signal = daily(end - pd.Timedelta(days=379), end + pd.Timedelta(days=14), 9000)
    signal[:launch] = 0
    y = noisy(signal)[:end]
    y.iloc[1:16] = np.nan  # so that the last days have been seen in no other year
    assert error(lw.forecast(y, 14, gaps="missing"), signal) < 0.25


def test_a_noisy_season_makes_no_events():
    signal = daily("2020-01-01", "2022-12-31")
    share = np.where(signal.index.month <= 2, 0.25, 0.03)
    found = ["calendar" in said(lw.forecast(noisy(signal, seed, share), 1)) for seed in range(20)]
    assert sum(found) <= 5
