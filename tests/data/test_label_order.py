"""Labels that are not read as times must still be in order, and of one series."""

import numpy as np
import pandas as pd
import pytest

from labelled import DAYS, MONTHS, series
from lagwise import InputError
from lagwise._input.series import continuation, observe

SPELLINGS = ["%Y/%m/%d", "%m/%d/%Y", "%d.%m.%y", "%b %Y", "%b-%y", "%YM%m", "%y/%m/%d"]
HOURS = pd.date_range("2023-01-01 20:00", periods=60, freq="h")
AUTUMN = pd.date_range("2023-10-29", periods=40, freq="15min", tz="Europe/Berlin")


@pytest.mark.parametrize(
    "index",
    [
        *map(MONTHS.strftime, SPELLINGS),
        DAYS.strftime("%d/%m/%Y"),
        DAYS[12:].strftime("%m/%d/%Y"),
        pd.period_range("2000", periods=4, freq="Q").astype(str),
        pd.Index(2000 + np.arange(30) / 12),
        pd.MultiIndex.from_arrays([MONTHS.year, MONTHS.month]),
        pd.MultiIndex.from_arrays([MONTHS.year, MONTHS.month_name()]),
        pd.MultiIndex.from_arrays([MONTHS.year, MONTHS]),
        pd.MultiIndex.from_product([DAYS, range(24)]),
        pd.MultiIndex.from_product([["a"], MONTHS]),
        pd.date_range("2023-12-20", periods=40).strftime("%y-%m-%d"),
        pd.date_range("1960", "1999", freq="QS").strftime("%b-%y"),
        AUTUMN.strftime("%d.%m.%Y %H:%M"),
        pd.MultiIndex.from_arrays([HOURS.date, HOURS.time]),
        pd.MultiIndex.from_arrays([HOURS.date, HOURS.strftime("%H:%M")]),
        pd.MultiIndex.from_arrays([HOURS.normalize(), HOURS - HOURS.normalize()])[:9],
        pd.MultiIndex.from_arrays([HOURS.day, HOURS.hour]),
        pd.MultiIndex.from_product([DAYS, ["am", "pm"]]),
        pd.MultiIndex.from_arrays([MONTHS.month, MONTHS.year]),
        pd.MultiIndex.from_arrays([MONTHS.year + (MONTHS.month > 6), MONTHS.month]),
        pd.MultiIndex.from_arrays([np.where(MONTHS.year < 2020, "train", "test"), MONTHS]),
    ],
)
def test_labels_that_are_not_read_as_times_must_not_go_back(index):
    y = series(index)
    observed = observe(y)
    assert observed.values.tolist() == y.tolist()
    with pytest.raises(InputError, match=r"^y is not in time order.*oldest row first"):
        observe(y[::-1])
    with pytest.raises(InputError, match=r"^y_new is not in time order"):
        continuation(observed, y[::-1])


@pytest.mark.parametrize(
    ("ids", "times"),
    [("ab", MONTHS), ([1, 2], MONTHS), ([1, 2], range(1990, 2020)), ("ab", range(30))],
)
def test_stacked_series_are_refused(ids, times):
    with pytest.raises(InputError, match=r"several series.*lagwise\.panel"):
        observe(pd.concat(dict.fromkeys(ids, series(times))))


def test_stacked_columns_are_refused():
    with pytest.raises(InputError, match=r"several series.*lagwise\.panel"):
        observe(pd.DataFrame({"north": 1.0, "shop 2": 2.0}, MONTHS).stack())


@pytest.mark.parametrize(
    "levels",
    [(["train"] * 30 + ["test"] * 10, range(40)), (HOURS.day_name(), HOURS.hour)],
)
def test_levels_that_show_no_fault_are_consecutive_rows(levels):
    y = series(pd.MultiIndex.from_arrays(levels))
    assert observe(y).values.tolist() == y.tolist()
