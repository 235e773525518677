"""The types of ids and times in each data-frame library."""

import uuid

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lagwise import InputError
from lagwise._input.panel import observe_panel
from lagwise._input.series import observe
from long_tables import LIBRARIES, MONTHS, counting, long, reloaded

PAIR = long(dict.fromkeys("ba", counting(MONTHS[:5]))).sort_values("ds", ignore_index=True)


def whole_table(panel):
    series = np.arange(panel.batch.size).repeat(panel.batch.lengths)
    return panel.table(series, panel.batch.positions, {"y": panel.batch.values})


@pytest.mark.parametrize(
    "ids", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.utf8())]
)
@pytest.mark.parametrize("times", [pa.date32(), pa.date64(), pa.timestamp("s", "+01:00")])
def test_pyarrow_types_come_back_exactly(ids, times):
    schema = pa.schema({"unique_id": ids, "ds": times, "y": pa.float64()})
    table = pa.Table.from_pandas(PAIR)
    chunked = pa.concat_tables(part.cast(schema) for part in (table[:3], table[3:3], table[3:]))
    for data in (chunked, chunked.combine_chunks().to_batches()[0]):
        found = whole_table(observe_panel(data))
        assert found.schema == schema
        assert found.to_pylist() == sorted(data.to_pylist(), key=lambda row: row["unique_id"])


def test_pyarrow_string_views_are_ids():
    pytest.importorskip("pyarrow", "18", reason="earlier versions cannot convert string views")
    table = pa.Table.from_pandas(PAIR)
    ids = pa.array(PAIR["unique_id"].tolist(), pa.string_view())
    assert observe_panel(table.set_column(0, "unique_id", ids)).keys.tolist() == ["a", "b"]


def test_a_duckdb_relation_is_a_table():
    relation = pytest.importorskip("duckdb").from_df(PAIR.astype({"unique_id": object}))
    assert observe_panel(relation).batch.lengths.tolist() == [5, 5]
    assert observe(relation.select("y")).length == 10


def test_a_polars_enum_comes_back():
    data = pl.from_pandas(PAIR).cast({"unique_id": pl.Enum(["b", "a", "c"])})
    assert whole_table(observe_panel(data)).schema == data.schema


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
@pytest.mark.parametrize(
    ("ids", "cause"),
    [([1.0, np.nan], "missing in row 1"), (["a", None], "missing in row 1"), ([[1], [2]], "List")],
)
def test_ids_that_name_no_series_are_refused(library, ids, cause):
    table = {"polars": pl.DataFrame, "pyarrow": pa.table}[library]
    with pytest.raises(InputError, match=cause):
        observe_panel(table({"unique_id": ids, "ds": [1, 2], "y": [1, 2]}))


@pytest.mark.parametrize("library", LIBRARIES)
def test_future_times_outgrow_a_narrow_type(library):
    data = LIBRARIES[library](long({"a": counting(pd.Index([254, 255], dtype="uint8"))}))
    for panel in (observe_panel(data), reloaded(observe_panel(data))):
        assert nw.from_native(panel.table(np.array([0]), np.array([2]), {})).row(0) == ("a", 256)


@pytest.mark.parametrize("key", [uuid.UUID(int=7), MONTHS[0].date()])
def test_ids_saved_as_text_are_still_found(key):
    panel = reloaded(observe_panel(long({key: counting(MONTHS[:5])})))
    assert panel.position(key) == 0
    assert panel.extended(long({key: counting(MONTHS[5:7])})).batch.lengths.tolist() == [7]
