"""A panel's tables of surprises and of notes."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import lagwise as lw

DAYS = pd.date_range("2024-01-01", periods=60)
SALES = pd.DataFrame({"unique_id": np.repeat(list("abcd"), 60), "ds": np.tile(DAYS, 4)})
SALES["y"] = np.repeat([10, 1000, 50, 5], 60) * np.random.default_rng(0).normal(1, 0.05, 240)
SALES.loc[[59, 179], "y"] = 14, 0
PAST, FEED = SALES[SALES["ds"] < DAYS[-1]], SALES[SALES["ds"] >= DAYS[-3]]


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(
    "fit", [lambda x: lw.panel.fit(x, (1, 0, 0)), lambda x: lw.panel.forecast(x, 1).model]
)
def test_score_ranks_last_nights_surprises(fit, form):
    models, feed = fit(form(PAST)), pd.concat([FEED, FEED[:1].assign(unique_id="new")])
    table = models.score(form(feed))
    assert list(table.columns) == ["unique_id", "ds", "actual", "point", "score"]
    assert list(table["unique_id"])[:2] == ["c", "a"]
    assert list(table["ds"]) == [DAYS[-1]] * 4
    assert list(table["score"])[1] == approx(models["a"].score(14).iloc[0])
    assert list(table["point"])[1] == approx(models["a"].forecast(1).point.iloc[0])
    later = models.append(form(FEED))
    assert list(later.score()["score"]) == approx(list(table["score"]))
    assert len(later.score(form(FEED))) == 0


def test_notes_are_a_table():
    data = SALES.drop([5, 6])
    forecasts = lw.panel.forecast(data, 2)
    expected = [[key, note] for key, own in forecasts.items() for note in own.notes]
    assert "2 absent rows" in expected[0][1]
    assert forecasts.notes.to_numpy().tolist() == expected
    lazy = lw.panel.forecast(dd.from_pandas(data, npartitions=2), 2).notes.compute()
    lazy = lazy[~lazy["note"].str.contains("sorted")]  # Dask shuffles the rows
    assert sorted(lazy.to_numpy().tolist()) == sorted(expected)
    assert forecasts.to_frame()["mean"].tolist() == forecasts.mean.ravel().tolist()
