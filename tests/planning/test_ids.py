"""Panels whose series are named by several columns."""

import dask.dataframe as dd
import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lagwise as lw

KEYS = [("north", 1), ("north", 2), ("south", 1)]
SALES = pd.DataFrame(
    [(*key, t, 10.0 * i + t) for i, key in enumerate(KEYS) for t in range(2000, 2020)],
    columns=["region", "shop", "ds", "y"],
).astype({"shop": "int16"})
IDS = {"id": ["region", "shop"]}


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_each_id_column_comes_back_with_its_type(form, tmp_path):
    table = form(SALES.sample(frac=1, random_state=0).reset_index(drop=True))
    lw.panel.fit(table, (0, 1, 0), **IDS).save(tmp_path / "models.json")
    models = lw.load(tmp_path / "models.json").append(form(SALES[-1:].assign(shop=np.int16(2))))
    forecasts = lw.panel.fit(table, (0, 1, 0), **IDS).forecast(1)
    assert list(forecasts) == KEYS == models.ids[:3].tolist()
    assert forecasts["south", 1].point.tolist() == [2039]
    given = nw.from_native(table).schema
    for result in (forecasts.to_frame(), models.status):
        assert nw.from_native(result).select("region", "shop").schema == {
            x: given[x] for x in IDS["id"]
        }
    assert nw.from_native(forecasts.to_frame()).select("region", "shop").rows() == KEYS


def test_dask_keeps_the_rows_of_each_series_together():
    lazy = lw.panel.acf(dd.from_pandas(SALES, npartitions=4), 1, **IDS).compute()
    expected = lw.panel.acf(SALES, 1, **IDS).to_frame()
    assert sorted(lazy.to_numpy().tolist()) == expected.to_numpy().tolist()


@pytest.mark.parametrize(
    ("change", "id", "message"),
    [
        ({}, [], "id must name"),
        ({}, ["region", "store"], "no column 'store'"),
        ({}, ["shop", "shop"], "must differ"),
        ({"shop": np.nan}, ["region", "shop"], r"data\['shop'\] is missing in row 0"),
    ],
)
def test_bad_ids(change, id, message):
    with pytest.raises(lw.InputError, match=message):
        lw.panel.acf(SALES.assign(**change), 1, id=id)
