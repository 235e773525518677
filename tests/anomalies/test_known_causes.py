"""What regressors and holidays explain is no anomaly."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import lagwise as lw
from calendars import daily, holiday_names, noisy

USUAL = daily("2021-03-01", "2023-02-28")
RNG = np.random.default_rng(1)
X = pd.DataFrame({"state": RNG.choice(["open", "sale", "shut"], len(USUAL), p=[0.86, 0.1, 0.04])})
X = X.set_axis(USUAL.index)
SIGNAL = USUAL * X["state"].map({"open": 1, "sale": 1.5, "shut": 0})
SIGNAL *= np.where(holiday_names(USUAL.index) == "", 1, 0.3)
FAULTS = [X.index[X["state"] == state][k] for state, k in [("open", 100), ("sale", 50)]]
Y = noisy(SIGNAL, 2) * np.where(USUAL.index.isin(FAULTS), 1.7, 1)


def test_only_the_faults_are_found():
    found = lw.find_anomalies(Y, exog=X, holidays="US")
    assert found.index.tolist() == FAULTS
    assert found.cleaned[FAULTS].tolist() == approx(SIGNAL[FAULTS].tolist(), rel=0.1)
    assert found.size.tolist() == approx((Y - found.cleaned)[FAULTS].tolist())
    assert found.cleaned.drop(FAULTS).equals(Y.drop(FAULTS))
    assert (Y[lw.find_anomalies(Y).index] == 0).any()


@pytest.mark.parametrize("closed", [0, 0.5])
def test_the_users_own_dates(closed):
    days = USUAL.index[np.random.default_rng(3).choice(len(USUAL), 26, replace=False)]
    y = noisy(USUAL, 4) * np.where(USUAL.index.isin(days), closed, 1)
    y.iloc[300] *= 2
    assert lw.find_anomalies(y, holidays=days).positions.tolist() == [300]


def test_across_a_clock_change():
    hours = pd.date_range("2023-10-01", "2023-11-12", freq="h", tz="Europe/Berlin")
    x = pd.Series(np.random.default_rng(5).normal(size=len(hours)), hours, name="x")
    y = noisy(100 + 20 * x, 6, 0.01)
    y.iloc[900] += 15
    assert lw.find_anomalies(y, exog=x).positions.tolist() == [900]


def test_panels():
    table = pd.concat({"a": X.assign(y=Y), "b": X.assign(y=Y)[:400]}, names=["unique_id", "ds"])
    table, options = table.reset_index(), {"exog": "state", "holidays": "US"}
    found = lw.panel.find_anomalies(table, **options)
    assert (
        found["a"]
        .to_frame()
        .equals(lw.find_anomalies(Y.rename_axis("ds"), exog=X, holidays="US").to_frame())
    )
    lazy = lw.panel.find_anomalies(dd.from_pandas(table, npartitions=2), **options)
    assert sorted(lazy.compute(scheduler="sync")["size"]) == sorted(found.to_frame()["size"])
