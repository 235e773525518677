import threading

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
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
    few = DATA[DATA["unique_id"] < "s003"].reset_index(drop=True)
    check(study(dd.from_pandas(few, npartitions=6)).compute(), study(few).to_frame())


def test_mistakes_are_reported_before_any_work():
    data = dd.from_pandas(DATA, npartitions=2)
    with pytest.raises(lw.InputError, match="steps"):
        lw.panel.forecast(data, 0)
    with pytest.raises(lw.InputError, match="no column 'sold'"):
        lw.panel.forecast(data, 1, value="sold")


def test_the_executor_finishes_when_a_worker_is_stopped(client):
    executor, victim = client.get_executor(), next(iter(client.nthreads()))
    submit, stopped = executor.submit, threading.Lock()

    def stop_a_worker(_):
        if stopped.acquire(blocking=False):
            threading.Thread(target=client.restart_workers, args=([victim],)).start()

    def submit_and_watch(task):
        future = submit(task)
        future.add_done_callback(stop_a_worker)
        return future

    executor.submit = submit_and_watch
    remote = lw.panel.forecast(DATA, 3, executor=executor)
    assert victim not in client.nthreads()
    check(remote.to_frame(), lw.panel.forecast(DATA, 3).to_frame())
    client.wait_for_workers(2)
