"""The option `holidays`, in every interface."""

import datetime
import os
import pickle
import subprocess
import sys
from functools import partial

import dask.dataframe as dd
import holidays
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import lagwise as lw
from calendars import daily, error, holiday_names, noisy, said
from lagwise._calendar.holiday_dates import UNNAMED, Holidays

FLAT = np.ones(7)
USUAL = daily("2019-01-01", "2023-12-31", week=FLAT)
NAMES = holiday_names(USUAL.index)
SIGNAL = USUAL * np.where(NAMES == "", 1, np.where(NAMES == "Thanksgiving Day", 0.25, 0.6))
Y = noisy(SIGNAL, share=0.03)


def by_ensemble(y, steps, **options):
    return lw.forecast(y, steps, **options)


def by_fit(y, steps, **options):
    return lw.fit(y, (1, 0, 0), **options).forecast(steps)


def by_search(y, steps, **options):
    return lw.auto_arima(y, period=1, max_order=1, **options).forecast(steps)


each_model = pytest.mark.parametrize("ahead", [by_ensemble, by_fit, by_search])


def close_to(signal, forecast, rel=0.12):
    return forecast.point.tolist() == approx(signal[forecast.index].tolist(), rel=rel)


@each_model
def test_each_holiday_has_its_own_effect(ahead):
    assert close_to(SIGNAL, ahead(Y[:"2023-08-20"], 130, holidays="US"))


@each_model
@pytest.mark.parametrize(("code", "options"), [("US", {}), ("es-md", {"subdiv": "MD"})])
def test_a_holiday_that_the_history_lacks_borrows_from_the_others(ahead, code, options):
    usual = USUAL["2021-12-10":]
    signal = usual * np.where(holiday_names(usual.index, code[:2].upper(), **options) == "", 1, 0.5)
    assert close_to(signal, ahead(noisy(signal, 1, 0.03)[:"2022-08-01"], 150, holidays=code))


@each_model
def test_days_before_and_after_and_bridges(ahead):
    off = holiday_names(USUAL.index, "FR") != ""
    before, after, weekday = (
        off.shift(-1, fill_value=False),
        off.shift(1, fill_value=False),
        off.index.day_of_week,
    )
    bridge = (before & (weekday == 0)) | (after & (weekday == 4))
    signal = USUAL + np.where(off, -100, 40 * before + 30 * after - 80 * bridge)
    forecast = ahead(noisy(signal, 2, 0.02)[:"2023-03-31"], 260, holidays="FR")
    assert bridge[forecast.index].any()
    assert close_to(signal, forecast, 0.15)


def test_a_holiday_makes_a_working_day_like_a_sunday():
    times = pd.date_range("2022-01-01", "2022-11-30", freq="h", tz="America/Chicago")
    working = (times.day_of_week < 5) & (holiday_names(times) == "")
    signal = 30 + 70.0 * (working & (times.hour >= 8) & (times.hour < 18))
    forecast = lw.forecast(noisy(signal)[:"2022-11-22"], 72, holidays="US")
    assert error(forecast, signal) < 0.06


@each_model
@pytest.mark.parametrize("label", ["left", "right", "period"])
def test_weeks_get_their_share(ahead, label):
    usual = daily("2016-01-04", "2023-12-31", week=FLAT)
    days = usual * (1 + 3 * (holiday_names(usual.index, "DE") == "Ascension Day"))
    weeks = days.resample("W").sum()
    weeks = {"left": weeks.shift(-6, "D"), "right": weeks, "period": weeks.to_period()}[label]
    assert close_to(weeks, ahead(noisy(weeks, 3, 0.02)[:-45], 30, holidays="DE"), 0.1)


@each_model
@pytest.mark.parametrize("step", ["MS", "ME"])
def test_months_get_their_share(ahead, step):
    usual = daily("2010-01-01", "2024-12-31", week=FLAT)
    days = usual * (1 + 10 * (holiday_names(usual.index, "GB") == "Good Friday"))
    months = days.resample(step).sum() / usual.resample(step).count()
    assert close_to(months, ahead(noisy(months, 4, 0.02)[:"2022"], 24, holidays="GB"), 0.08)


TRADED = (200 + Y.diff().cumsum().fillna(0) / 50)[(NAMES == "") & (Y.index.day_of_week < 5)]


@each_model
@pytest.mark.parametrize("start", ["2021-01-01", "2022-11-14"])
def test_business_days_leave_out_their_holidays(ahead, start):
    forecast = ahead(TRADED[start:"2022-11-22"], 200, holidays="US")
    assert forecast.index.tolist() == TRADED["2022-11-23":].index[:200].tolist()
    longer = forecast.model.append(TRADED["2022-11-23":].to_numpy()[:30])
    assert longer.forecast(9).index.tolist() == forecast.index[30:39].tolist()


def test_business_days_that_have_rows_on_holidays_keep_them():
    forecast = lw.forecast(Y[Y.index.day_of_week < 5][:"2023-11-20"], 5, holidays="US")
    assert forecast.point["2023-11-23"] == approx(50, rel=0.15)


def test_weekdays_and_regressors_stay_in_step_across_a_holiday_ahead():
    x = pd.Series(np.random.default_rng(0).normal(size=len(Y)), Y.index, name="x")
    signal = (200 - 30 * x.index.day_of_week + 10 * x)[TRADED.index]
    past = noisy(signal, share=0.02)[:"2023-06-30"]
    assert close_to(signal, lw.forecast(past, 10, exog=x, future_exog=x, holidays="US"))


def long(series):
    return pd.concat(series, names=["unique_id", "ds"]).rename("y").reset_index()


PANEL = {
    "old": Y[:"2023-11-20"],
    "new": Y["2023-05-01":"2023-11-20"],
    "traded": TRADED[:"2023-11-17"],
}


@pytest.mark.parametrize("table", [dict, long, lambda x: pl.from_pandas(long(x))])
def test_each_series_of_a_panel_gets_what_it_gets_alone(table):
    forecasts = lw.panel.forecast(table(PANEL), 9, holidays="US")
    models = lw.panel.fit(table(PANEL), (1, 0, 0), holidays="US")
    assert "Thanksgiving Day" in models.to_frame().columns
    for result, ahead in [(forecasts, by_ensemble), (models.forecast(9), by_fit)]:
        alone = [ahead(y, 9, holidays="US").point for y in PANEL.values()]
        assert result.point.tolist() == [point.tolist() for point in alone]
        assert list(result.to_frame()["ds"]) == pd.concat(alone).index.tolist()


def test_a_shared_origin_counts_open_days():
    early = {"a": TRADED[:"2023-11-21"], "b": TRADED[:"2023-11-24"]}
    table = lw.panel.forecast(early, 2, holidays="US", origin="2023-11-24").to_frame()
    assert table["ds"].dt.day.tolist() == [27, 28, 27, 28]


def test_dask():
    lazy = dd.from_pandas(long(PANEL), npartitions=2)
    table = lw.panel.forecast(lazy, 9, holidays="US").compute(scheduler="sync")
    right = lw.panel.forecast(PANEL, 9, holidays="US").point
    assert sorted(table["point"]) == sorted(right.ravel())
    assert len(lw.panel.fit(lazy, (1, 0, 0), holidays="US").compute(scheduler="sync")) == 3


@pytest.mark.parametrize("given", ["US", {"Off": list(NAMES.index[NAMES != ""])}])
def test_saved_and_appended_models_keep_their_holidays(given, tmp_path):
    past, new, path = Y[:"2023-10-31"], Y["2023-11-01":"2023-11-20"], tmp_path / "model.json"
    for model in (
        lw.forecast(past, 1, holidays=given).model,
        lw.fit(past, (1, 0, 0), holidays=given),
    ):
        model.save(path)
        point = model.append(new).forecast(5).point
        assert point["2023-11-23"] < 140
        for copy in (lw.load(path), pickle.loads(pickle.dumps(model))):
            assert copy.append(new).forecast(5).point.equals(point)
    assert model.apply(Y["2023":"2023-11-20"]).forecast(3).point.iloc[-1] < 140
    lw.panel.fit({"a": past}, (1, 0, 0), holidays=given).save(path)
    panel = lw.load(path).append({"a": new, "b": Y["2023":"2023-11-20"]})
    assert (panel.forecast(3).point[:, -1] < 140).all()


def test_backtests():
    y, plan = Y["2022-11-01":"2023-07-10"], {"steps": 20, "folds": 3}
    search = partial(lw.auto_arima, period=1, max_order=1)
    for model in (None, lw.fit(y, (1, 0, 0)), search):
        worst = lw.backtest(y, model=model, holidays="US", **plan).forecasts
        assert (worst["point"] / worst["actual"] - 1).abs().max() < 0.15
    own = lw.backtest(y, model=lw.fit(y, (1, 0, 0), holidays="US"), **plan).forecasts
    assert (own["point"] / own["actual"] - 1).abs().max() < 0.15
    many = lw.panel.backtest({"a": y}, holidays="US", **plan)["a"]
    assert many.forecasts.equals(lw.backtest(y, holidays="US", **plan).forecasts)


@pytest.mark.parametrize("end", ["2022-11-21", "2022-12-23", "2023-07-02"])
@pytest.mark.parametrize("step", ["D", "W", "MS"])
def test_a_forecast_does_not_depend_on_its_horizon(end, step):
    y = (Y * (1 + 0.2 * (NAMES.shift(-2) == "Christmas Day")))[:end].resample(step).mean()
    whole = lw.forecast(y, 400, holidays="US").to_frame()
    for steps in (1, 3, 40):
        assert lw.forecast(y, steps, holidays="US").to_frame().equals(whole[:steps])


def test_names_do_not_depend_on_the_locale():
    program = (
        "import sys, lagwise as lw; from lagwise._calendar.holiday_dates import Holidays;"
        "lw.forecast([1, 2, 3], 1); assert 'holidays' not in sys.modules;"
        "print(*Holidays.checked('DE').between(19716, 19716)[1])"
    )
    locale = os.environ | {"LANGUAGE": "uk", "LANG": "uk_UA.UTF-8"}
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=locale) == b"Christmas Day\n"
    )


DATES = pd.to_datetime(["2023-12-25", "2024-12-25"])


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (["2024-12-25", "2023-12-25", "2023-12-25"], UNNAMED),
        (DATES, UNNAMED),
        (DATES.tz_localize("Asia/Tokyo"), UNNAMED),
        (DATES.to_numpy(), UNNAMED),
        (DATES.to_period("D"), UNNAMED),
        (set(DATES.date), UNNAMED),
        (pd.Series(DATES), UNNAMED),
        (pl.Series(DATES), UNNAMED),
        (pd.DataFrame({"day": DATES}), UNNAMED),
        (dict.fromkeys(DATES, "Yule"), "Yule"),
        ({"Yule": DATES}, "Yule"),
        ({"Yule": ["2023-12-25", "2024-12-25"]}, "Yule"),
        ([(day, "Yule") for day in DATES], "Yule"),
        (pd.Series("Yule", DATES), "Yule"),
        (pd.DataFrame({"holiday": "Yule", "ds": DATES}), "Yule"),
        (pd.DataFrame({"holiday": "Yule"}, DATES), "Yule"),
        (pl.DataFrame({"ds": DATES, "holiday": "Yule"}), "Yule"),
    ],
)
def test_the_users_own_dates(given, name):
    assert Holidays.checked(given) == ((), (19716, 20082), (name, name))


def test_codes_objects_and_dates_together():
    def names(given):
        return Holidays.checked(given).between(19680, 19720)[1].tolist()

    assert (
        names("USA")
        == names("NYSE")
        == names(holidays.US(language="en_US"))
        == ["Thanksgiving Day", "Christmas Day"]
    )
    assert names(["US", (datetime.date(2023, 11, 24), "Sale")]) == [
        "Thanksgiving Day",
        "Sale",
        "Christmas Day",
    ]
    assert Holidays.checked([]) is None


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("Germany", "near ones are 'DE'"),
        ("USS", "near ones are .*'US'"),
        ("ES-MAD", "subdivision of ES: near ones are .*'ES-MD'"),
        (["25/12/2024"], "not a date"),
        (["2024-02-30"], "not a date"),
        ([pd.NaT], "not a date"),
        (True, "not a date"),
        (pd.DataFrame({"from": DATES, "to": DATES}), "keep one of dates"),
    ],
)
def test_bad_holidays(given, cause):
    with pytest.raises(lw.InputError, match=f"^holidays.*{cause}"):
        lw.forecast(Y[:30], 1, holidays=given)


def test_holidays_need_dates():
    for call in (
        lambda: lw.forecast(np.ones(30), 1, holidays="US"),
        lambda: lw.panel.forecast(np.ones((2, 9)), 1, holidays="US"),
    ):
        with pytest.raises(lw.InputError, match="holidays needs dates"):
            call()


def test_the_notes_name_the_holidays():
    assert "Thanksgiving Day" in said(lw.forecast(Y, 1, holidays="US"))
    assert lw.fit(Y, (1, 0, 0), holidays="US").params["Thanksgiving Day"] == approx(-150, rel=0.05)
