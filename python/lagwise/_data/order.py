"""Labels that are not read as times can still show that the rows are out of time order."""

from __future__ import annotations

import re
import warnings
from itertools import takewhile
from typing import Any

import numpy as np

from lagwise._data.axis import read_labels
from lagwise._data.checks import InputError, shown
from lagwise._data.steps import are_years

_YEAR = re.compile(r"(?<!\d)(1[5-9]|2[01])\d\d(?!\d)")
_SHORT_YEAR = re.compile(r"(\d\d?([-/.])\w{1,3}\2|[A-Z]\w\w-)\d\d\b")
#: pandas parses free-form dates one at a time, so only about this many are looked at.
_SAMPLE = 200


def check_order(index: Any, name: str) -> None:
    """Refuse a pandas index whose rows cannot be taken as the consecutive steps of one series."""
    if not (_levels_rise(index, name) if index.nlevels > 1 else _rises(index)):
        raise InputError(
            f"{name} is not in time order (its labels run from {shown(index[0])} to "
            f"{shown(index[-1])}): put the oldest row first, make the labels dates with "
            "pandas.to_datetime, or drop them with reset_index(drop=True) if the order is right"
        )


def spelt_dates(index: Any, dayfirst: bool = False) -> Any:
    """pandas' reading of some of the labels, if they are dates in text; else None."""
    import pandas as pd

    first = index[0]
    if not isinstance(first, str) or not (_YEAR.search(first) or _SHORT_YEAR.match(first)):
        return None
    spelling = "%b-%y" if len(first) == 6 and first[3] == "-" else "mixed"  # Jan-24 is no day
    with warnings.catch_warnings(action="ignore"):  # of time zones that pandas does not know
        dates = pd.to_datetime(
            _sample(index), errors="coerce", dayfirst=dayfirst, utc=True, format=spelling
        )
    return None if dates.hasnans else dates


def _sample(index: Any) -> list[str]:
    return [str(label) for label in index[:: 1 + len(index) // _SAMPLE].dropna()]


def _rises(index: Any) -> bool:
    """False if the labels are times, or fractions such as decimal years, that go back."""
    import pandas as pd

    axis, times = read_labels(index)
    if axis.kind != "other":
        return not _is_time(index) or bool((times[1:] >= times[:-1]).all())
    if pd.api.types.infer_dtype(times) in ("floating", "decimal", "period"):
        # Rows that were appended without labels have their positions.
        return bool(index[times != np.arange(len(times))].dropna().is_monotonic_increasing)
    if spelt_dates(index) is not None:
        readings = (spelt_dates(index, dayfirst) for dayfirst in (False, True))
        return any(dates is not None and dates.is_monotonic_increasing for dates in readings)
    years = [found[0] if (found := _YEAR.search(label)) else "" for label in _sample(index)]
    return not all(years) or years == sorted(years)


def _is_time(level: Any) -> bool:
    axis, times = read_labels(level)
    if axis.kind == "integer":
        return bool(are_years(times.min(), times.max()))
    return axis.dated or axis.kind == "timedelta" or spelt_dates(level) is not None


def _levels_rise(index: Any, name: str) -> bool:
    """One series has a level of distinct times, or counts within times, as (year, month) does."""
    import pandas as pd

    levels = [x for x in map(index.get_level_values, range(index.nlevels)) if x.nunique() > 1]
    timed = [_is_time(level) for level in levels]
    for level, is_time in zip(levels, timed, strict=True):
        if len(levels) == 1 or (is_time and level.is_unique):
            return _rises(level)
    counts = [*takewhile(lambda level: level.dtype.kind in "iuf", levels[1:])]
    if levels and levels[0].dtype.kind in "iuf" and not any(timed[1:]):
        return bool(pd.MultiIndex.from_arrays([levels[0], *counts]).is_monotonic_increasing)
    if levels and (any(timed[1:]) or not timed[0] or len(counts) < len(levels) - 1):
        raise InputError(
            f"{name} holds several series, with labels from {shown(index[0])} to "
            f"{shown(index[-1])}: choose one, or pass {name}.reset_index() to lagwise.panel"
        )
    return not levels or _rises(levels[0])
