"""Series that count along an index, and what the tests of calendars do to them."""

import json

import numpy as np
import pandas as pd

from lagwise._calendar.stored import calendar_from_json, calendar_to_json
from lagwise._input.series import continuation

MONTHS = pd.date_range("2019-01-01", periods=30, freq="MS")
DAYS = pd.date_range("2019-12-20", periods=30)


def series(index):
    return pd.Series(np.arange(len(index), dtype=float) + 1, index, name="sales")


def same(labels, expected):
    assert type(labels) is type(expected)
    assert labels.dtype == expected.dtype
    assert labels.name == expected.name
    assert list(labels) == list(expected)


def reloaded(observed):
    saved = json.loads(json.dumps(calendar_to_json(observed.calendar)))
    return calendar_from_json(saved, observed.calendar.lengths)


def appended(observed, rows):
    past, new = continuation(observed, rows)
    return past.followed_by(new)


def trading_days():
    return pd.bdate_range("2021-01-04", periods=120).delete([10, 30, 64, 65])
