import threading

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster

import lagwise as lw

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "unique_id": np.repeat([f"s{i:03}" for i in range(300)], 63),
        "ds": np.tile(pd.date_range("2015-01-01", periods=63, freq="MS"), 300),
        "y": 100 + RNG.normal(size=(300, 63)).cumsum(axis=1).ravel(),
        "x": RNG.normal(size=300 * 63),
    }
).sample(frac=1, random_state=0)
DATA, FUTURE = ROWS[ROWS["ds"] < "2020"], ROWS[ROWS["ds"] >= "2020"].drop(columns="y")
FEW = DATA[DATA["unique_id"] < "s003"].reset_index(drop=True)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def check(table, expected):
    table = table.sort_values("unique_id", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, check_exact=True)


def test_parquet_goes_from_disk_to_disk(client, tmp_path):
    dd.from_pandas(DATA.reset_index(drop=True), npartitions=4).to_parquet(tmp_path / "in")
    options = {"exog": "x", "future_exog": FUTURE}
    lazy = lw.panel.forecast(dd.read_parquet(tmp_path / "in"), 3, **options)
    assert isinstance(lazy.to_frame(), dd.DataFrame)
    _, status = dask.compute(
        lazy.to_frame().to_parquet(tmp_path / "out", compute=False), lazy.status
    )
    assert status["ok"].sum() == 300
    check(pd.read_parquet(tmp_path / "out"), lw.panel.forecast(DATA, 3, **options).to_frame())


@pytest.mark.parametrize(
    "study",
    [
        lambda data: lw.panel.fit(data, (1, 1, 0)),
        lambda data: lw.panel.backtest(data, 2, folds=2, model=lw.auto_arima),
        lambda data: lw.panel.find_anomalies(data, threshold=2),
        lambda data: lw.panel.acf(data, 3),
    ],
)
def test_other_studies_with_empty_partitions(client, study):
    check(study(dd.from_pandas(FEW, npartitions=6)).compute(), study(FEW).to_frame())


@pytest.mark.parametrize(
    ("times", "origin"),
    [
        (FEW["ds"].dt.to_period("M"), "2020-03"),
        (FEW["ds"].dt.strftime("%Y%m").astype(int), 202003),
        (FEW["ds"].astype("date32[pyarrow]"), "2020-03-01"),
        (FEW["ds"].dt.tz_localize("Asia/Tokyo"), "2020-03-01"),
        (pd.to_timedelta(FEW["ds"].rank(method="dense"), "h"), pd.Timedelta(hours=63)),
    ],
)
def test_every_type_of_time(client, times, origin):
    data = FEW.assign(ds=times)
    lazy = lw.panel.forecast(dd.from_pandas(data, npartitions=2), 2, origin=origin)
    check(lazy.compute(), lw.panel.forecast(data, 2, origin=origin).to_frame())


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.set_index("unique_id"),
        lambda data: data.astype({"unique_id": "category"}),
        lambda data: data.categorize(["unique_id"]),
    ],
)
def test_ids_of_any_form_meet_a_future_that_lacks_some(client, change):
    future = FUTURE[FUTURE["unique_id"].isin(["s001", "s299"])]
    data = change(dd.from_pandas(FEW, npartitions=6))
    lazy = lw.panel.forecast(data, 2, exog="x", future_exog=pl.from_pandas(future))
    eager = lw.panel.forecast(FEW, 2, exog="x", future_exog=dd.from_pandas(future, npartitions=2))
    for table, expected in (
        (lazy.compute(), eager.to_frame()),
        (lazy.status.compute(), eager.status),
    ):
        check(table.astype({"unique_id": str}), expected)


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_the_future_is_matched_as_it_is_without_dask(client, zone):
    def numbered(rows):
        return rows.assign(unique_id=rows["unique_id"].str[1:].astype(int))

    data = numbered(FEW).astype({"unique_id": "int8"}).assign(ds=FEW["ds"].dt.tz_localize(zone))
    options = {"exog": "x", "future_exog": numbered(FUTURE)}  # naive times, and ids up to 299
    lazy = lw.panel.forecast(dd.from_pandas(data, npartitions=2), 2, **options)
    expected = lw.panel.forecast(data, 2, **options).to_frame()
    assert len(expected) == 6
    check(lazy.compute(), expected)


def test_a_dask_series_keeps_its_dates(client):
    y = FEW[FEW["unique_id"] == "s000"].set_index("ds")["y"].sort_index()
    pd.testing.assert_series_equal(lw.diff(dd.from_pandas(y, npartitions=2)), lw.diff(y))


def test_mistakes_are_reported_before_any_work():
    data = dd.from_pandas(DATA, npartitions=2)
    with pytest.raises(lw.InputError, match="steps"):
        lw.panel.forecast(data, 0)
    with pytest.raises(lw.InputError, match="no column 'sold'"):
        lw.panel.forecast(data, 1, value="sold")


def test_the_executor_finishes_when_a_worker_is_stopped(client):
    executor, victim = client.get_executor(), next(iter(client.nthreads()))
    submit, stopped = executor.submit, threading.Lock()
    restart = threading.Thread(target=client.restart_workers, args=([victim],))

    def stop_a_worker(_):
        if stopped.acquire(blocking=False):
            restart.start()

    def submit_and_watch(task):
        future = submit(task)
        future.add_done_callback(stop_a_worker)
        return future

    executor.submit = submit_and_watch
    remote = lw.panel.forecast(DATA, 3, executor=executor)
    restart.join()
    assert victim not in client.nthreads()
    check(remote.to_frame(), lw.panel.forecast(DATA, 3).to_frame())
    client.wait_for_workers(2, timeout=120)
