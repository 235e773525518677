"""Checking many series at once."""

import pickle

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from lagwise import InputError
from lagwise._calendar.stored import undamaged
from lagwise._input import rows as rows_module
from lagwise._input.panel import observe_panel
from lagwise._input.series import observe
from lagwise._storage.series import panel_from_json, panel_to_json
from long_tables import LIBRARIES, MONTHS, assert_same_series, assorted, counting, long, reloaded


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
