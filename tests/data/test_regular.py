"""The fast path for common calendars against step inference, and the frequencies of results."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lagwise import InputError
from lagwise._calendar.axis import read_labels
from lagwise._calendar.regular import common_grid
from lagwise._calendar.stored import calendar_to_json
from lagwise._input.series import observe

COMMON = ["YS", "YE", "QS", "QE", "MS", "ME", "BMS", "BME", "W", "D", "B", "h", "15min", "s"]
OTHERS = ["YE-JUN", "BYS", "BYE", "BQS", "BQE", "QS-FEB", "QE-NOV", "2MS", "6ME", "2YS", "SMS"]
OTHERS += ["SME", "2W-TUE", "4W", "2D", "7D", "27D", "30D", "2B", "bh", "12h", "24h", "36h", "5ms"]
ZONES = [None, None, "UTC", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe"]


def outcome(index, gaps=None):
    try:
        observed = observe(pd.Series(np.arange(len(index), dtype=float), index), gaps=gaps)
    except InputError as error:
        return str(error)
    labels = observed.labels(0, len(observed.values))
    calendar = calendar_to_json(observed.calendar)
    if isinstance(index, pd.PeriodIndex):  # a few periods take their grid from their frequency
        calendar = observed.calendar.step, observed.labels(0, 40).tolist()
    return calendar, observed.notes, observed.values.tobytes(), labels.tolist()


def assert_as_inferred(index, gaps=None):
    if isinstance(index, pd.DatetimeIndex):
        index = pd.DatetimeIndex(index, freq=None)
    with mock.patch("lagwise._input.series.common_grid", return_value=None):
        expected = outcome(index, gaps)
    assert outcome(index, gaps) == expected


@st.composite
def dates(draw):
    freq, n = draw(st.sampled_from(COMMON + OTHERS)), draw(st.integers(6, 40))
    start = pd.Timestamp("1950") + pd.Timedelta(days=draw(st.integers(0, 30_000)))
    start += pd.Timedelta(minutes=draw(st.sampled_from([0, 0, 150, 1439])))
    unit = draw(st.sampled_from(["ms", "us", "ns"] + ["s"] * (freq != "5ms")))
    index, tz = pd.date_range(start, periods=n, freq=freq, unit=unit), draw(st.sampled_from(ZONES))
    if tz and draw(st.booleans()):
        return index.tz_localize("UTC").tz_convert(tz)
    return index.tz_localize(tz, ambiguous=np.ones(n, bool), nonexistent="shift_forward")


@st.composite
def spoiled(draw, indexes):
    index = draw(indexes)
    k = draw(st.integers(0, len(index) - 2))
    rows = np.arange(len(index))
    choices = [slice(None)] * 3 + [rows, rows[::-1], np.delete(rows, k), rows - (rows == k + 1)]
    return index[draw(st.sampled_from(choices))]


GAPS = st.sampled_from([None, None, "missing", "zero", "skip"])


@settings(max_examples=600)
@given(spoiled(dates()), GAPS, st.sampled_from([0, 0, 0, 1, 14, 27]))
def test_dates_get_the_grid_that_inference_finds(index, gaps, days):
    assert_as_inferred(index + pd.Timedelta(days=days).as_unit("s") if days else index, gaps)


@settings(max_examples=300)
@given(st.data(), st.integers(0, 6), st.sampled_from(ZONES), GAPS)
def test_trading_days_get_the_grid_that_inference_finds(data, start, tz, gaps):
    days = pd.date_range(f"1969-11-0{start + 1} 16:00", periods=70, freq="B", tz=tz)
    closure = data.draw(st.integers(0, 60))
    closed = {*range(closure, closure + data.draw(st.integers(0, 8)))}
    index = days.delete([*closed | data.draw(st.sets(st.integers(0, 69), max_size=4))])
    stray = pd.Timedelta(hours=data.draw(st.sampled_from([0, 0, 1, 24])))
    index = index.where(np.arange(len(index)) != data.draw(st.integers(0, 50)), index + stray)
    assert_as_inferred(data.draw(spoiled(st.just(index))), gaps)


@st.composite
def other_labels(draw):
    start = draw(st.sampled_from([0, -5, 1990, 2190, 202001, 2**62 - 20]))
    step, n = draw(st.integers(1, 3)), draw(st.integers(6, 30))
    counted = pd.RangeIndex(start, start + n * step, step, name=draw(st.sampled_from([None, "t"])))
    freq = draw(st.sampled_from(["Y", "Q-NOV", "M", "2M", "W", "D", "h"]))
    periods = pd.period_range("1965-03-01", periods=n, freq=freq)
    days = periods.to_timestamp()
    kinds = [counted, periods, days - days[0], pd.Index(days.date), days.strftime("%Y-%m-%d")]
    return draw(st.sampled_from(kinds))


@settings(max_examples=200)
@given(spoiled(other_labels()), GAPS)
def test_other_labels_get_the_grid_that_inference_finds(index, gaps):
    assert_as_inferred(index, gaps)


@pytest.mark.parametrize("tz", [None, "America/New_York"])
@pytest.mark.parametrize("freq", COMMON)
def test_common_calendars_need_no_inference(freq, tz):
    index = pd.date_range("2001-02-03", periods=50, freq=freq, tz=tz)
    assert common_grid(*read_labels(pd.DatetimeIndex(index, freq=None))) is not None


@pytest.mark.parametrize("row", [2, 8192, 19_998])
def test_one_misplaced_row_of_many_is_seen(row):
    times = pd.date_range("2001", periods=20_000, freq="h").to_numpy().copy()
    times[row] += np.timedelta64(1, "m")
    assert common_grid(*read_labels(pd.DatetimeIndex(times))) is None


@pytest.mark.parametrize("row", [0, 1, 5, 11])
@pytest.mark.parametrize("freq", ["MS", "B", "h"])
def test_a_row_without_a_time_is_seen(freq, row):
    index = pd.date_range("2001", periods=12, freq=freq)
    assert f"no time at position {row}" in outcome(index.where(np.arange(12) != row))


@pytest.mark.parametrize("tz", [None, "America/New_York"])
@pytest.mark.parametrize("freq", [*COMMON, "YE-JUN", "BQE", "QS-FEB", "2MS", "SMS", "SME", "2W"])
def test_results_carry_the_frequency(freq, tz):
    index = pd.date_range("2001-02-03", periods=50, freq=freq, tz=tz)
    bare = pd.DatetimeIndex(index[:40].tolist())
    for labels in (bare, bare.delete(20)):
        observed = observe(pd.Series(1.0, labels), gaps="missing")
        assert observed.wrap(np.ones(39), 1).index.freq == index.freq
        assert observed.labels(40, 50).freq == index.freq
    assert bare.freq is None


def test_only_the_future_of_trading_days_has_a_frequency():
    observed = observe(pd.Series(1.0, pd.bdate_range("2021-01-04", periods=60).delete(9)))
    assert observed.labels(0, 59).freq is None
    assert observed.labels(59, 70).freq == "B"


@settings(max_examples=300)
@given(dates(), GAPS)
def test_pandas_accepts_every_frequency_given(index, gaps):
    try:
        observed = observe(pd.Series(1.0, pd.DatetimeIndex(index, freq=None)), gaps=gaps)
    except InputError:
        assume(False)
    labels = observed.labels(len(observed.values), len(observed.values) + 14)
    # Reckoned by the local clock, since pandas refuses a time that the clock shows twice.
    if labels.freq is not None and labels.freq.rule_code not in ("h", "min", "s", "ms"):
        wall = labels.tz_localize(None)
        assert wall.equals(pd.date_range(wall[0], periods=14, freq=labels.freq, unit=wall.unit))
    elif labels.freq is not None:
        assert (labels[1:] - labels[:-1] == pd.Timedelta(labels.freq)).all()
