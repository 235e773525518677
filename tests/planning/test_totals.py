import pickle
import tracemalloc
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import lagwise as lw
from lagwise._models import forecasting

AIRLINE = lw.datasets.load("airline")
NOISE = np.random.default_rng(0).normal(size=500)
DAILY = pd.Series(100 + 5 * NOISE, pd.date_range("2023-01-01", periods=500), name="y")
COUNTS = np.random.default_rng(1).poisson(0.4, 80)
FORECASTS = {
    "ensemble": lambda: lw.forecast(AIRLINE, 12),
    "counts": lambda: lw.forecast(COUNTS, 12),
    "model": lambda: lw.fit(AIRLINE[:60], (1, 1, 1), (0, 1, 0, 12)).forecast(12),
    "log": lambda: lw.fit(AIRLINE, (0, 1, 1), (0, 1, 1, 12), transform="log").forecast(12),
    "format 1": lambda: lw.load(Path(__file__).parents[1] / "fixtures/ensemble-1.json").forecast(
        12
    ),
}


def long(**series):
    return pd.concat(series, names=["unique_id", "ds"]).rename("y").reset_index()


@pytest.mark.parametrize("steps", [5, 1500])
def test_the_total_of_a_model_is_exact(steps):
    model = lw.fit(NOISE.cumsum(), (0, 1, 1), fixed={"ma1": 0.5})
    forecast = model.forecast(steps, parameters="known")
    # The sum of k steps weighs the innovation j steps before its end by 1 + 1.5 j.
    spread = np.sqrt(model.sigma2 * np.cumsum((1 + 1.5 * np.arange(steps)) ** 2))
    expected = forecast.point.cumsum() + stats.norm.ppf(0.9) * spread
    assert_allclose(forecast.cumulative().quantile(0.9), expected, 1e-9)
    assert forecast.total().quantile(0.9) == approx(expected[-1:], rel=1e-9)


def test_the_total_of_white_noise_allows_for_the_estimated_mean():
    y = NOISE[:20]
    half = stats.t.ppf(0.975, 19) * y.std(ddof=1) * np.sqrt(10 + 10**2 / 20)
    total = lw.fit(y, (0, 0, 0)).forecast(10).total()
    assert np.ravel(total.interval()) == approx(10 * y.mean() + np.array([-half, half]))


@pytest.mark.parametrize("make", FORECASTS.values(), ids=FORECASTS)
def test_totals_agree_with_paths(make):
    forecast = make()
    running, paths = forecast.cumulative(), forecast.simulate(8000, seed=0).cumsum(axis=1)
    assert_allclose(running.mean, np.cumsum(forecast.mean))
    assert_allclose(running.simulate(8000, seed=0), paths)
    for q in (0.03, 0.5, 0.9):
        bound = np.asarray(running.quantile(q))
        assert (paths < bound).mean(axis=0).max() < q + 0.035
        assert (paths <= bound).mean(axis=0).min() > q - 0.035
    for lone, first in zip(forecast.interval(), running.interval(), strict=True):
        assert np.asarray(first)[0] == approx(np.asarray(lone)[0])
    assert_allclose(forecast.total().to_frame(), running.to_frame()[-1:])
    assert_allclose(forecast.total(3).total().to_frame(), running.to_frame()[-1:])
    assert pickle.loads(pickle.dumps(running)).to_frame().equals(make().cumulative().to_frame())


@pytest.mark.parametrize("transform", [None, "log"])
def test_a_month_that_was_never_seen_leaves_the_total_unbounded(transform):
    y = AIRLINE.where(AIRLINE.index.month != 2)
    running = lw.fit(y, (0, 1, 1), (0, 1, 1, 12), transform=transform).forecast(3).cumulative()
    assert np.isposinf(running.interval()[1]).tolist() == [False, True, True]
    assert not running.to_frame().isna().any(axis=None)


def test_totals_of_counts_are_counts():
    bounds = [lw.forecast(COUNTS, 6).total().quantile(q)[0] for q in (1e-4, 0.33, 0.93)]
    assert bounds == np.round(bounds).tolist()
    assert bounds[0] == 0 < bounds[2]


@pytest.mark.parametrize(
    "by", ["MS", "ME", "W", "W-TUE", "QS", "QE", "QS-FEB", "YS", "YE-JUN", "D"]
)
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_calendar_periods_are_those_of_pandas(by, zone):
    y = DAILY.tz_localize(zone)
    forecast = lw.fit(y, (1, 0, 0)).forecast(200)
    total = forecast.total(by)
    expected = pd.concat([y, forecast.mean]).resample(by).sum()[-len(total) :]
    pd.testing.assert_series_equal(total.mean, expected, check_freq=False, check_index_type=False)
    assert total.mean.sum() - total.observed.sum() == approx(forecast.mean.sum())
    assert total.cumulative().point.tolist() == approx(expected.cumsum().tolist())
    assert forecast.total("D").total(by).point.tolist() == approx(expected.tolist())


def test_the_days_of_a_clock_change_have_their_own_hours():
    hours = pd.date_range("2024-10-20", periods=160, freq="h", tz="Europe/Berlin")
    forecast = lw.forecast(pd.Series(1.0, hours), 57)
    assert forecast.total("D").point.tolist() == approx([24, 25, 24])
    assert forecast.total("h").point.tolist() == approx([1] * 57)


def test_incomplete_periods_are_marked():
    def months(y, steps=60):
        return lw.fit(y, (0, 0, 0)).forecast(steps).total("MS")

    total = months(DAILY[:"2024-01-20"])
    assert total.to_frame()["complete"].tolist() == [True, True, False]
    assert total.observed.tolist() == approx([DAILY["2024-01-01":"2024-01-20"].sum(), 0, 0])
    assert "2024-03-01 is of part" in total.notes[-1]
    assert months(DAILY[:"2024-01-20"], 11).complete.tolist() == [True]
    assert not months(DAILY["2024-01-02":"2024-01-20"]).complete.iloc[0]
    assert not months(DAILY[:"2024-01-20"].drop(pd.Timestamp("2024-01-05"))).complete.iloc[0]
    lines = {line.get_label(): line for line in total.plot(actual=DAILY).lines}
    observed, forecast, sums = lines["observed"], lines["forecast"], DAILY.resample("MS").sum()
    assert lines["actual"].get_ydata()[:2] == approx(sums["2024-01":"2024-02"].to_numpy())
    assert observed.get_ydata() == approx(sums["2023"].to_numpy())
    assert forecast.get_ydata() == approx(total.point.to_numpy())


@pytest.mark.parametrize(
    ("y", "steps", "by", "message"),
    [
        (NOISE, 3, "MS", "needs dates"),
        (AIRLINE, 3, "D", "shorter than"),
        (AIRLINE, 3, "month", "by must be"),
        (AIRLINE, 3, 0, "at least 1"),
        (NOISE, 30_000, None, "at most 20,000"),
    ],
)
def test_bad_totals(y, steps, by, message):
    with pytest.raises(lw.InputError, match=message):
        lw.fit(y, (0, 1, 0)).forecast(steps).total(by)


def test_running_sums_are_not_added_again():
    with pytest.raises(lw.InputError, match="running"):
        lw.forecast(NOISE, 3).cumulative().total()


@pytest.mark.parametrize("kept", [True, False])
@pytest.mark.parametrize("model", ["ensemble", None, "log"])
def test_a_panel_gives_each_series_its_own_totals(model, kept, monkeypatch):
    monkeypatch.setattr(forecasting, "_MOST_KEPT", 10**6 * kept)
    data = long(a=DAILY[:100], b=DAILY[:119], bad=DAILY[:9] * np.nan)
    if model == "ensemble":
        forecasts = lw.panel.forecast(data, 35)
    else:
        forecasts = lw.panel.fit(data, (1, 0, 0), transform=model).forecast(35)
    months = forecasts.total("MS")
    assert np.isnan(months.point).sum(axis=1).tolist() == [1, 0, 3]
    for totals in (
        forecasts.total(),
        forecasts.cumulative(),
        months,
        months.cumulative(),
        months.total(),
    ):
        table = totals.to_frame().set_index("ds")
        for key, own in totals.items():
            ours = table[table["unique_id"] == key].drop(columns="unique_id")
            pd.testing.assert_frame_equal(ours, own.to_frame(), check_freq=False)


def test_totals_come_in_the_callers_library():
    data = long(a=DAILY[:100], b=DAILY[:119])
    expected = lw.panel.forecast(data, 35).total("MS").to_frame()
    polars = lw.panel.forecast(pl.from_pandas(data), 35).total("MS").to_frame()
    lazy = lw.panel.forecast(dd.from_pandas(data, npartitions=2), 35).total("MS").compute()
    for table in (polars.to_pandas(), lazy.sort_values(["unique_id", "ds"], ignore_index=True)):
        pd.testing.assert_frame_equal(table, expected, check_dtype=False)


def test_a_panel_never_holds_all_paths():
    forecasts = lw.panel.forecast(np.random.default_rng(0).poisson(3, (300, 20)), 12, threads=1)
    tracemalloc.start()
    forecasts.total()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 12 * 2000 * 8 / 10
