"""Rows that are added to a series."""

import numpy as np
import pandas as pd
import pytest

from labelled import DAYS, MONTHS, appended, same, series, trading_days
from lagwise import InputError
from lagwise._input.series import continuation, observe


@pytest.mark.parametrize("gaps", [None, "missing", "zero", "skip"])
@pytest.mark.parametrize("index", [MONTHS.delete([5, 20, 24]), DAYS.delete([20]), trading_days()])
def test_continuing_equals_observing_the_whole(index, gaps):
    y = series(index)
    whole, joined = observe(y, gaps=gaps), observe(y[:19], gaps=gaps)
    for rows in (y[19:20], y[20:][::-1]):
        joined = appended(joined, rows)
    np.testing.assert_array_equal(joined.values, whole.values)
    same(joined.labels(0, whole.length + 5), whole.labels(0, whole.length + 5))


@pytest.mark.parametrize("new", [7, np.float32(7), [7], np.array([7.0]), pd.Series([7])])
def test_unlabelled_values_take_the_next_steps(new):
    for index, expected in [(MONTHS, "2021-07-01"), (trading_days(), "2021-06-21")]:
        _, result = continuation(observe(series(index)), new)
        assert result.wrap(result.values).to_dict() == {pd.Timestamp(expected): 7}
    assert continuation(observe(np.ones(5)), new)[1].values.tolist() == [7]


@pytest.mark.parametrize(
    ("date", "cause"),
    [
        ("2021-06-01", "overlaps"),
        ("2010-01-01", "overlaps or precedes"),
        ("2021-07-15", "off the series' grid.*next is at 2021-07-01"),
        ("2021-07-01 00:00+01:00", "time zone"),
    ],
)
def test_new_rows_must_come_later_and_on_the_grid(date, cause):
    with pytest.raises(InputError, match=f"y_new.*{cause}"):
        continuation(observe(series(MONTHS)), series(pd.DatetimeIndex([date])))
