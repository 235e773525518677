import _thread
import pickle
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import lagwise as lw
from awkward import awkward_series
from lagwise._batch import running

AIRLINE = lw.datasets.load("airline")
SERIES = {
    "whole": AIRLINE,
    "early": AIRLINE[:70],
    "gappy": AIRLINE.drop(AIRLINE.index[[20, 21, 90]]),
    "signed": AIRLINE[30:] - 300,
}
ORDER = (1, 1, 1), (0, 1, 1, 12)


def long(series):
    parts = [
        pd.DataFrame({"unique_id": key, "ds": y.index, "y": y.to_numpy()})
        for key, y in series.items()
    ]
    return pd.concat(parts).sample(frac=1, random_state=0)


def same(forecasts, key, single):
    table = (
        forecasts.to_frame().query("unique_id == @key").set_index("ds").drop(columns="unique_id")
    )
    assert table.index.tolist() == single.index.tolist()
    np.testing.assert_array_equal(table.pop("mean"), single.mean)
    np.testing.assert_array_equal(table, single.to_frame())
    np.testing.assert_array_equal(forecasts[key].to_frame(), table)
    row = forecasts.ids.tolist().index(key)
    np.testing.assert_array_equal(forecasts.mean[row], single.mean)
    np.testing.assert_array_equal(forecasts.quantile(0.3)[row], single.quantile(0.3))


@pytest.fixture(params=[1, 3])
def threads(request, monkeypatch):
    """With several threads, each series is a chunk of its own."""
    if request.param > 1:
        monkeypatch.setattr(running, "_SHORTEST_CHUNK", 1e-6)
        monkeypatch.setattr(running, "_LONGEST_CHUNK", 1e-5)
    return request.param


def test_each_series_gets_its_single_result(threads):
    data = long(SERIES)
    fits, autos = (
        lw.panel.fit(data, *ORDER, threads=threads),
        lw.panel.auto_arima(data, threads=threads),
    )
    blends = lw.panel.forecast(data, 6, threads=threads)
    backtests, found = (
        lw.panel.backtest(data, 6, folds=2, threads=threads),
        lw.panel.find_anomalies(data, threads=threads),
    )
    for key, y in SERIES.items():
        same(fits.forecast(6), key, lw.fit(y, *ORDER).forecast(6))
        same(autos.forecast(6), key, lw.auto_arima(y).forecast(6))
        same(blends, key, lw.forecast(y, 6))
        assert fits[key].stderr == lw.fit(y, *ORDER).stderr
        assert backtests[key].scores.equals(lw.backtest(y, 6, folds=2).scores)
        np.testing.assert_array_equal(found[key].cleaned, lw.find_anomalies(y).cleaned)
    assert fits.loglik.tolist() == [fits[key].loglik for key in fits]
    assert len(backtests.forecasts) == 48
    assert len(found.cleaned) == 144 * 2 + 70 + 114


def test_awkward_neighbours_change_nothing():
    series = [awkward_series(seed)[0] for seed in range(120)]
    blends, autos = lw.panel.forecast(series, 1), lw.panel.auto_arima(series).forecast(1)
    np.testing.assert_array_equal(blends.point, [lw.forecast(y, 1).point for y in series])
    np.testing.assert_array_equal(autos.point, [lw.auto_arima(y).forecast(1).point for y in series])


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_tables_come_in_the_callers_library(convert):
    data = (
        long(SERIES)
        .reset_index(drop=True)
        .rename(columns={"unique_id": "shop", "ds": "month", "y": "sold"})
    )
    names = {"id": "shop", "time": "month", "value": "sold"}
    result, expected = (lw.panel.forecast(table, 3, **names) for table in (convert(data), data))
    for table in (result.to_frame(), result.status, result.model.to_frame()):
        assert type(table) is type(convert(data))
    pd.testing.assert_frame_equal(
        result.to_frame().to_pandas(), expected.to_frame(), check_dtype=False
    )


def test_bad_series_stop_no_other():
    bad = {"inf": AIRLINE.replace(112, np.inf), "empty": AIRLINE * np.nan, "short": AIRLINE[:5]}
    result = lw.panel.fit(long(SERIES | bad), *ORDER, transform="log")
    reasons = result.status.set_index("unique_id").query("not ok")["reason"].to_dict()
    words = {"inf": "infinite", "empty": "missing", "short": "needs at least 17", "signed": "log"}
    assert {key: word for key, word in words.items() if word in reasons[key]} == words
    assert sorted(result) == ["early", "gappy", "whole"]
    assert (
        np.isnan(result.forecast(2).point).any(axis=1).tolist() == (~result.status["ok"]).tolist()
    )
    same(result.forecast(2), "whole", lw.fit(AIRLINE, *ORDER, transform="log").forecast(2))
    with pytest.raises(lw.InputError, match="'short' failed"):
        result["short"]
    with pytest.raises(KeyError):
        result["absent"]


@pytest.mark.parametrize(
    "study",
    [
        lambda data: lw.panel.fit(data, (1, 0, 0), exog="x"),
        lambda data: lw.panel.auto_arima(data, exog="x"),
        lambda data: lw.panel.forecast(data, 2),
        lambda data: lw.panel.backtest(data, 2),
        lw.panel.find_anomalies,
        lambda data: lw.panel.pacf(data, 3),
    ],
)
def test_a_panel_of_failures_has_the_usual_columns(study):
    data = long({"a": AIRLINE[:60]}).assign(x=np.arange(60.0))
    failed = study(data.assign(y=np.nan))
    assert not failed.status["ok"].any()
    assert failed.to_frame().empty
    assert list(failed.to_frame()) == list(study(data).to_frame())


def test_the_table_of_models():
    result = lw.panel.auto_arima(long(SERIES), fourier={6: 1})
    for key, row in result.to_frame().set_index("unique_id").iterrows():
        assert row["ar1":].dropna().to_dict() == result[key].params
        assert (row["model"], row["aicc"]) == (str(result[key]), result[key].aicc)


def test_regressors_are_joined_and_origins_shared():
    x = pd.Series(np.random.default_rng(0).normal(size=144), AIRLINE.index, name="x")
    data = long({"a": AIRLINE[:120] + 9 * x[:120], "b": AIRLINE[:117], "c": AIRLINE[:120]})
    data = data.assign(x=x[data["ds"]].to_numpy(), note="text")
    future = long({"a": x, "b": x[120:], "c": x[:121]}).rename(columns={"y": "x"})
    result = lw.panel.forecast(data, 3, exog=["x"], future_exog=future, origin=AIRLINE.index[119])
    same(result, "a", lw.forecast(AIRLINE[:120] + 9 * x[:120], 3, exog=x, future_exog=x))
    late = lw.forecast(AIRLINE[:117], 6, exog=x, future_exog=x).point[3:]
    assert result["b"].point.to_dict() == approx(late.to_dict())
    assert result.point[1].tolist() == approx(late.tolist())
    assert "no value for 'x'" in result.status["reason"][2]


SALES = pd.Series(
    np.random.default_rng(0).poisson(25, 200) * 1.0, pd.date_range("2024-01-01", periods=200)
)
STOPPED = {"live": SALES, "stopped": SALES[:100]}


@pytest.mark.parametrize("form", [long, dict])
def test_rows_up_to_the_origin_are_zeros_with_gaps_zero(form, tmp_path):
    model = lw.panel.fit(form(STOPPED), (0, 1, 1), gaps="zero")
    result = model.forecast(2, origin=SALES.index[-1])
    expected = model["stopped"].append(0 * SALES[100:]).forecast(2)
    pd.testing.assert_frame_equal(result["stopped"].to_frame(), expected.to_frame(), rtol=1e-9)
    assert result.point[1] == approx(expected.point.to_numpy())
    assert "100 absent rows" in " ".join(result["stopped"].notes)
    result.model.save(tmp_path / "panel.json")
    np.testing.assert_array_equal(lw.load(tmp_path / "panel.json").forecast(2).point, result.point)


def test_refused_rows_do_not_become_zeros_up_to_the_origin():
    early = SALES[:1].shift(-1, "D")
    model = lw.panel.fit(STOPPED, (0, 1, 0), gaps="zero").append({"live": early})
    result = model.forecast(1, origin="2024-08-01")
    assert result.point.ravel().tolist() == approx([SALES.iloc[-1], 0])
    assert "overlaps" in result.status["reason"][0]


def test_zeros_up_to_the_origin_lack_regressors():
    data = long(STOPPED).assign(x=np.arange(300.0))
    future = pd.DataFrame({"unique_id": list(STOPPED), "ds": pd.Timestamp("2024-07-19"), "x": 1})
    result = lw.panel.forecast(
        data, 1, exog="x", future_exog=future, gaps="zero", origin=SALES.index[-1]
    )
    assert list(result) == ["live"]
    assert "need regressors" in result.status["reason"][1]


def test_skipped_rows_up_to_the_origin_only_move_the_dates():
    model = lw.panel.fit(long(STOPPED), (1, 1, 0), gaps="skip")
    result = model.forecast(2, origin=SALES.index[-1])
    np.testing.assert_array_equal(result.interval(), model.forecast(2).interval())
    assert result["stopped"].index.tolist() == result["live"].index.tolist()
    assert result["stopped"].model.fitted.index.tolist() == SALES.index[:100].tolist()
    same(result, "stopped", result["stopped"])


def test_business_days_have_a_year():
    cycle = 100 + 30 * np.sin(np.arange(1430) * 2 * np.pi / 260.9)
    y = pd.Series(cycle, pd.bdate_range("2019-01-01", periods=1430))[:1300]
    y += np.random.default_rng(0).normal(0, 2, 1300)
    assert lw.panel.forecast([y], 130).point[0] == approx(cycle[1300:], abs=3)


def test_results_never_change():
    result = lw.panel.forecast(SERIES, 2)
    for array in (result.point, result.mean, lw.panel.acf(SERIES).values):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = -1


def test_results_do_not_follow_their_input():
    values = np.arange(10.0)
    table = pd.DataFrame({"unique_id": 0, "ds": np.arange(10), "y": values}, copy=False)
    models = [lw.panel.fit(data, (0, 1, 0)) for data in (values[None], [values], table)]
    values += 100
    assert [model.forecast(1).point.item() for model in models] == approx([9] * 3)


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: lw.panel.fit(data, *ORDER, fourier={5.5: 1}),
        lambda data: lw.panel.auto_arima(data, period=12),
        lambda data: lw.panel.forecast(data, 1).model,
    ],
)
def test_a_nightly_cycle_of_load_append_and_forecast(tmp_path, fit):
    first = fit(
        long({"a": AIRLINE[:120], "b": AIRLINE[:100], "c": AIRLINE[:90], "d": AIRLINE * np.nan})
    )
    first.save(tmp_path / "panel.json")
    new = {"a": AIRLINE[120:], "c": AIRLINE[89:].shift(1, "D"), "new": AIRLINE[50:]}
    for model in (lw.load(tmp_path / "panel.json"), pickle.loads(pickle.dumps(first))):
        longer = model.append(long(new))
        forecasts = longer.forecast(4)
        assert forecasts.point[0] == approx(
            first["a"].append(new["a"]).forecast(4).point.to_numpy()
        )
        same(forecasts, "b", first["b"].forecast(4))
        same(forecasts, "c", first["c"].forecast(4))
        same(forecasts, "new", fit(long({"new": new["new"]}))["new"].forecast(4))
        assert longer.status["ok"].tolist() == [True, True, False, False, True]
        assert longer.loglik[0] == approx(getattr(longer["a"], "loglik", np.nan), nan_ok=True)
    same(longer.refit().forecast(4), "a", fit(long({"a": AIRLINE}))["a"].forecast(4))


@pytest.mark.parametrize("fit", ["fit", "auto_arima", "forecast"])
def test_a_series_that_changes_its_calendar_is_fitted_again(tmp_path, fit):
    def models(data):
        if fit == "forecast":
            return lw.panel.forecast(data, 1).model
        return lw.panel.fit(data, (0, 0, 0)) if fit == "fit" else lw.panel.auto_arima(data)

    days = pd.date_range("2023-01-02", periods=60).to_numpy()
    old = pd.Series(np.random.default_rng(0).normal(100, 1, 60), days)
    weekly = old[::7]
    models({"a": old, "x": weekly[:3]}).append({"x": weekly[3:]}).save(tmp_path / "models.json")
    got = lw.load(tmp_path / "models.json").forecast(2)["x"].point
    pd.testing.assert_series_equal(got, models({"x": weekly}).forecast(2)["x"].point)


def test_format_1_opens():
    panel = lw.load(Path(__file__).parents[1] / "fixtures/panel-1.json")
    assert panel.status["ok"].tolist() == [True, False]
    assert panel.forecast(1).point[0, 0] == approx(450.42, abs=5e-3)
    assert panel["air"].params == approx({"ma1": -0.4018, "sma1": -0.5569}, abs=5e-5)


@pytest.mark.parametrize("name", ["acf", "pacf"])
def test_correlograms(name):
    result = getattr(lw.panel, name)([AIRLINE, [1] * 30, [1, 2, 3], SERIES["gappy"]], 12)
    assert result.status["ok"].tolist() == [True, False, False, True]
    np.testing.assert_array_equal(np.asarray(result)[3], getattr(lw, name)(SERIES["gappy"], 12))
    np.testing.assert_array_equal(result[0].band, getattr(lw, name)(AIRLINE, 12).band)
    assert len(result.to_frame()) == 26


def test_a_function_is_backtested_series_by_series():
    result = lw.panel.backtest(SERIES, 6, model=lambda y: lw.fit(y, *ORDER, transform="log"))
    assert result.status["ok"].tolist() == [True, True, True, False]
    assert "beats every baseline" in repr(result)


def test_any_executor_will_do():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        remote = lw.panel.forecast(SERIES, 3, executor=pool)
    np.testing.assert_array_equal(remote.mean, lw.panel.forecast(SERIES, 3).mean)


def test_an_interrupt_leaves_most_chunks_undone(request):
    # A background job starts with interrupts ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    done = []

    def work():
        done.append(threading.Event().wait(0.01))
        if len(done) == 3:
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        list(running.Runner(2).map(lambda _: work, np.ones(500), "Waiting"))
    assert len(done) < 20


def test_zeros_up_to_the_origin_are_fitted():
    result = lw.panel.forecast(long(STOPPED), 2, gaps="zero", origin=SALES.index[-1])
    same(result, "stopped", lw.forecast(SALES[:100].reindex(SALES.index, fill_value=0), 2))


def test_a_chunk_that_an_executor_loses_is_run_again():
    class Losing(ThreadPoolExecutor):
        lost = False

        def submit(self, task):
            first, self.lost = not self.lost, True
            return super().submit(int, "lost") if first else super().submit(task)

    with Losing() as executor:
        found = lw.panel.fit([[1, 3, 2]], (0, 1, 0), executor=executor)
    assert found.forecast(1).point.tolist() == [[2]]
