import json
import pickle
import uuid

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from lagwise import InputError
from lagwise._calendar.stored import undamaged
from lagwise._input import rows as rows_module
from lagwise._input.panel import observe_panel
from lagwise._input.series import observe
from lagwise._storage.series import panel_from_json, panel_to_json

LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "pyarrow": pa.Table.from_pandas}
MONTHS = pd.date_range("2020-01-01", periods=40, freq="MS", name="ds")


def long(series):
    parts = [
        pd.DataFrame({"unique_id": k, "ds": y.index, "y": y.values}) for k, y in series.items()
    ]
    return pd.concat(parts, ignore_index=True)


def counting(index):
    return pd.Series(np.arange(len(index), dtype=float), index)


def assorted(tz=None):
    """Series of many steps, with absent rows, repeats, stray times and bad values."""
    rng, series = np.random.default_rng(0), {}
    for i, freq in enumerate(
        ["YS", "QE", "MS", "ME", "BME", "SME", "W", "D", "B", "bh", "6h", "h", "15min"] * 6
    ):
        start = pd.Timestamp("2020-01-01") + pd.Timedelta(days=int(rng.integers(400)))
        index = pd.date_range(start, periods=rng.integers(14, 70), freq=freq, tz=tz, name="ds")
        y = counting(index)[rng.random(len(index)) > rng.choice([0, 0.05, 0.15])]
        if i % 7 == 0:
            y = pd.concat([y, y[2:3] + i % 2])
        if i % 11 == 0:
            y.index += pd.to_timedelta(rng.integers(0, 5000, len(y)), "s")
        series[f"s{i:02}"] = y * {5: np.nan}.get(i, 1) + {6: np.inf}.get(i, 0)
    return series


def assert_same_series(one, other):
    assert_array_equal(one.values, other.values)
    assert (one.periods, one.notes) == (other.periods, other.notes)
    n = len(one.values) + 4
    assert list(one.labels(0, n)) == list(other.labels(0, n))


def reloaded(panel):
    return panel_from_json(json.loads(json.dumps(panel_to_json(panel))))


@pytest.mark.parametrize(
    ("gaps", "tz", "chunk"),
    [(None, None, 10**6), (None, "Europe/Berlin", 300), ("skip", None, 300), ("missing", None, 1)],
)
def test_each_series_equals_its_single_series_result(gaps, tz, chunk, monkeypatch):
    monkeypatch.setattr(rows_module, "CHUNK", chunk)
    series = assorted(tz)
    for data in (long(series), series):
        panel = observe_panel(data, gaps=gaps)
        saved = pickle.loads(pickle.dumps(reloaded(panel)))
        assert 3 < len(panel.observed.failures) < 20
        for i, (key, y) in enumerate(series.items()):
            assert saved.position(key) == i
            try:
                single = observe(y, gaps=gaps)
            except InputError as error:
                single = str(error)
            if isinstance(single, str):
                assert panel.observed.failures[i][:25] == single[:25]
                assert panel.batch.lengths[i] == 0
                continue
            assert_same_series(panel.series(i), single)
            assert_same_series(saved.series(i), single)
            periods = [np.nan] * 2 if single.periods is None else (*single.periods, 0, 0)[:2]
            assert_array_equal(panel.periods[i], periods)


def test_the_order_of_rows_does_not_matter():
    frame = long(assorted())
    panel, shuffled = observe_panel(frame), observe_panel(frame.sample(frac=1, random_state=1))
    assert_array_equal(shuffled.keys, panel.keys)
    assert_array_equal(shuffled.batch.values, panel.batch.values)
    assert shuffled.observed.failures.keys() == panel.observed.failures.keys()


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("ids", ["object", "category", "int32"])
@pytest.mark.parametrize(
    "times",
    [
        MONTHS,
        MONTHS.as_unit("ms").tz_localize("Asia/Tokyo"),
        pd.Index(MONTHS.date),
        pd.Index(MONTHS.strftime("%Y-%m-%d")),
        pd.Index(np.arange(40, dtype=np.int32)),
    ],
)
def test_tables_come_back_in_the_callers_library_and_types(library, ids, times):
    keys = [7, 3] if ids == "int32" else ["b", "a"]
    whole = long({keys[0]: counting(times[:13]), keys[1]: counting(times[5:28])})
    whole = whole.astype({"unique_id": ids}).set_axis(["shop", "when", "sold"], axis=1)
    convert = LIBRARIES[library]
    known = convert(whole.drop([10, 11, 12, 35]).reset_index(drop=True))
    panel = observe_panel(known, id="shop", time="when", value="sold")
    series, positions = np.repeat([0, 1], [13, 23]), np.r_[0:13, 0:23]
    for source in (panel, reloaded(panel)):
        table = source.table(series, positions, {"sold": positions.astype(float)})
        assert type(table) is type(known)
        found, expected = nw.from_native(table), nw.from_native(convert(whole))
        assert found.schema == expected.schema
        assert found.rows() == expected.rows()
    status = panel.table(np.arange(2), None, {"why": np.array(["x", None])})
    assert nw.from_native(status).rows(named=True)[0] == {"shop": keys[0], "why": "x"}


def test_a_matrix_is_one_series_a_row():
    matrix = np.arange(12.0).reshape(4, 3)
    matrix[1], matrix[2, 1] = np.nan, np.inf
    panel = observe_panel(matrix)
    assert panel.batch.lengths.tolist() == [3, 0, 0, 3]
    assert "only missing" in panel.observed.failures[1]
    assert "infinite at position 1" in panel.observed.failures[2]
    assert np.isnan(panel.periods).all()
    assert not panel.series(3).labelled
    for new in (np.ones((5, 2)), [[1, 1]] * 5):
        grown = panel.extended(new)
        assert grown.batch.lengths.tolist() == [5, 2, 0, 5, 2]
        assert grown.table(np.array([3]), np.array([5]), {}).values.tolist() == [[3, 5]]


def test_separate_series_may_differ_in_their_labels():
    panel = observe_panel({"a": counting(MONTHS[:9]), ("b", 1): [1, 2], "c": "text"})
    table = reloaded(panel).table(np.array([0, 1]), np.array([9, 2]), {})
    assert table.values.tolist() == [["a", MONTHS[9]], [("b", 1), 2]]
    with pytest.raises(InputError, match="series 'c'"):
        panel.series(2)
    with pytest.raises(KeyError, match="no series has the id 'd'"):
        panel.position("d")


def test_a_series_with_too_few_rows_takes_the_usual_step():
    days = pd.date_range("2021-01-01", periods=60)
    frame = long(
        {"a": counting(days), "new": counting(days[31:32]), "rare": counting(days[3:50:20]) + 1}
    )
    panel = observe_panel(frame, gaps="zero")
    assert panel.series(1).labels(1, 2)[0] == days[32]
    assert np.flatnonzero(panel.series(2).values).tolist() == [0, 20, 40]
    assert panel.steps_until("2021-03-01").tolist() == [0, 28, 16]
    with pytest.raises(InputError, match="before the end of series 'a'"):
        panel.steps_until(days[40])


DAYS = pd.date_range("2024-01-01", periods=130)
WEEKDAYS = DAYS[DAYS.day_of_week < 5]
OPEN_HOURS = pd.date_range("2024-01-01 09:00", periods=130, freq="bh")


@pytest.mark.parametrize("form", [long, dict])
@pytest.mark.parametrize(
    ("index", "short", "gaps"),
    [
        (DAYS, [80, 82], None),
        (DAYS, [70, 73, 75, 80, 82], None),
        (DAYS, [70, 71, 72, 73, 74, 77], None),
        (DAYS, np.flatnonzero(DAYS.day_of_week < 5)[45:58], "zero"),
        (WEEKDAYS, [77, 78, 79], None),
        (WEEKDAYS, [75, 76, 77, 78, 79], None),
        (WEEKDAYS, [74, 75], None),
        (OPEN_HOURS, range(72, 80), None),
    ],
)
def test_a_short_series_takes_the_panels_calendar(index, short, gaps, form):
    y = counting(pd.DatetimeIndex(index, freq=None)) + 1
    old, new = {"old": y[:85]}, {"new": y.iloc[list(short)]}
    expected = index[short[0] :]
    together = observe_panel(form(old | new), gaps=gaps)
    for panel in (together, observe_panel(form(old), gaps=gaps).extended(form(new))):
        assert panel.series(1).labels(0, len(expected)).tolist() == expected.tolist()
        grown = reloaded(panel).extended(form({"new": y[short[-1] + 1 :]}))
        assert grown.observed.failures == {}
        assert_array_equal(grown.series(1).values[-5:], y[-5:])


@pytest.mark.parametrize("form", [long, dict])
@pytest.mark.parametrize(
    ("index", "own"),
    [
        (DAYS, DAYS[:28:7]),
        (DAYS, WEEKDAYS[:15]),
        (DAYS, MONTHS[:3]),
        (WEEKDAYS, DAYS[4:7]),
        (WEEKDAYS, DAYS[:70:7]),
    ],
)
def test_rows_that_settle_a_calendar_or_misfit_the_panels_keep_their_own(index, own, form):
    y = counting(pd.DatetimeIndex(own, freq=None).rename(None))
    panel = observe_panel(form({"old": counting(index), "new": y}))
    assert_same_series(panel.series(1), observe(y))


@pytest.mark.parametrize("form", [long, dict])
@pytest.mark.parametrize("gaps", [None, "zero", "skip"])
@pytest.mark.parametrize("size", [1, 30])
@pytest.mark.parametrize(
    ("index", "own", "first"),
    [
        (DAYS, DAYS[::7], 2),
        (DAYS, pd.date_range("2020-01-31", periods=20, freq="ME"), 1),
        (DAYS, pd.date_range("2024-01-01", periods=30, freq="h"), 1),
        (WEEKDAYS, DAYS[:25], 3),
        (MONTHS, DAYS[:25], 1),
    ],
)
def test_later_rows_settle_a_short_calendar(index, own, first, size, gaps, form):
    y, old = counting(pd.DatetimeIndex(own, freq=None)) + 1, counting(index.rename(None))
    panel = start = observe_panel(form({"old": old, "new": y[:first]}), gaps=gaps)
    for k in range(first, len(y), size):
        panel = reloaded(panel).extended(form({"new": y[k : k + size]}))
        assert panel.observed.failures == {}
    assert_same_series(panel.series(1), observe(y, gaps=gaps))
    assert start.calendar.same_steps(panel.calendar).tolist() == [True, False]
    assert_same_series(start.extended(form({"new": y})).series(1), observe(y, gaps=gaps))


def test_a_step_that_came_by_chance_gives_way_to_the_panels():
    y = counting(DAYS[[0, 2, 4, 6, 8, 9]])
    panel = observe_panel(long({"old": counting(DAYS), "new": y[:1]}))
    for k in range(1, len(y)):
        panel = panel.extended(long({"new": y[k : k + 1]}))
    assert_array_equal(panel.series(1).values, y.reindex(DAYS[:10]))


def test_a_new_calendar_keeps_regressors_and_missing_values():
    y = counting(DAYS[::7]).replace(1.0, np.nan)
    frame = long({"old": counting(DAYS), "new": y}).assign(x=lambda x: x.index * 1.0)
    panel = observe_panel(frame[:133], exog="x").extended(frame[133:])
    assert_same_series(panel.series(1), observe(y))
    assert_array_equal(panel.batch.regressors[132:, 0], frame.x[132:])


def test_a_panel_of_many_calendars_lends_none():
    y = counting(DAYS[[80, 82]])
    others = {k: counting(index) for k, index in enumerate([DAYS, WEEKDAYS, MONTHS])}
    assert_same_series(observe_panel(long(others | {3: y})).series(3), observe(y))


def test_trading_days_are_counted_for_their_year():
    days = pd.bdate_range("2019-01-01", periods=1305)
    series = {k: counting(days.delete(np.s_[7::k])) for k in (29, 20)} | {0: counting(days)}
    expected = [(5, 252), (5, 248), (5, 260.8875)]
    assert [observe(y).periods for y in series.values()] == expected
    assert_array_equal(observe_panel(long(series)).periods, expected)


def test_regressors_past_and_future():
    frame = long({key: counting(MONTHS[:12]) for key in "abcd"})
    frame = frame.assign(price=np.arange(48.0), promo=1, note="text")
    frame.loc[14, "price"] = np.nan
    past = frame[frame.ds < MONTHS[9]].drop(3).sample(frac=1, random_state=0)
    panel = observe_panel(past, exog=["price", "promo"])
    assert_array_equal(panel.batch.regressors[:5, 0], [0, 1, 2, np.nan, 4])
    assert "no value for 'price' at 2020-03-01" in panel.observed.failures[1]
    future = pd.concat([frame.drop(34), frame[-1:].assign(promo=0)])
    values, failures = panel.future_regressors(pl.from_pandas(future[::-1]), 3, np.zeros(4, int))
    assert values[0].tolist() == [[9, 1], [10, 1], [11, 1]]
    assert failures.keys() == {2, 3}
    assert "no value for 'price' at 2020-11-01" in failures[2]
    assert "duplicate" in failures[3]


@pytest.mark.parametrize("gaps", ["missing", "zero", "skip"])
@pytest.mark.parametrize("index", [MONTHS, pd.bdate_range("2021-01-04", periods=40)])
@pytest.mark.parametrize("form", [long, dict])
def test_extending_equals_observing_the_whole(gaps, index, form):
    y = counting(index)
    whole = {"kept": y[:20], "grown": y.drop(index[[20, 30]]), "clash": y[:20], "new": y[10:]}
    panel = observe_panel(form(dict.fromkeys(["kept", "grown", "clash"], y[:20])), gaps=gaps)
    rows = {"new": y[10:], "clash": y[19:25].shift(-1, "h"), "grown": whole["grown"][20:]}
    grown, expected = reloaded(panel).extended(form(rows)), observe_panel(long(whole), gaps=gaps)
    assert grown.keys.tolist() == list(whole)
    assert list(grown.observed.failures) == [2]
    assert "overlaps" in grown.observed.failures[2]
    for i in range(4):
        assert_same_series(reloaded(grown).series(i), expected.series(i))
    assert grown.extended(form({"clash": y[20:21]})).observed.failures == {}


FRAME = long({"a": counting(MONTHS[:5])})


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (FRAME, {"id": "shop"}, "no column 'shop'.*id="),
        (FRAME, {"exog": "price"}, "no column 'price'.*exog="),
        (FRAME, {"id": ["unique_id", "y"]}, "must differ"),
        (FRAME, {"value": ["y"]}, "value must be the name of one column"),
        (FRAME, {"exog": np.int64(1)}, "names of columns of the data, not 1$"),
        (FRAME.assign(ds=0.5), {}, "whole numbers, not 0.5:"),
        (FRAME, {"exog": "y"}, "must differ"),
        (FRAME[:0], {}, "no rows"),
        (FRAME.assign(ds="1/2/2020"), {}, "dates or whole numbers"),
        (FRAME.assign(y="x"), {}, "text 'x'"),
        (FRAME.assign(unique_id=["a", "a", None, "a", pd.NA]), {}, "missing in row 2"),
        (np.ones(5), {}, "2-D array"),
        ([1, 2], {}, "2-D array"),
        ({}, {}, "at least one series"),
        (np.ones((2, 5)), {"exog": ["price"]}, "long pandas"),
    ],
)
def test_bad_data_is_named(data, options, cause):
    with pytest.raises(InputError, match=cause):
        observe_panel(data, **options)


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


def test_a_row_without_a_time_fails_only_its_series():
    frame = long(dict.fromkeys("ab", counting(MONTHS)))
    frame.loc[3, "ds"] = pd.NaT
    panel = observe_panel(frame)
    assert panel.batch.lengths.tolist() == [0, 40]
    assert "no time at position 3" in panel.observed.failures[0]


def test_a_damaged_panel_is_refused():
    panel = observe_panel(FRAME)
    good = panel_to_json(panel)
    damaged = [good | {key: 7} for key in good]
    damaged += [
        good | {"sample": good["sample"] | {k: 7}} for k in good["sample"].keys() - {"name"}
    ]
    for saved in damaged:
        with pytest.raises(InputError, match="damaged"), undamaged("panel"):
            panel_from_json(saved)
