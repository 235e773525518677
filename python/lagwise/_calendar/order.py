"""Labels that are not read as times can still show that the rows are out of time order."""

import re
import warnings
from itertools import takewhile
from typing import Any

import numpy as np

from lagwise._calendar.axis import DAY, HOUR, read_labels
from lagwise._calendar.inference import are_years
from lagwise._checks import InputError, shown

_YEAR = re.compile(r"(?<!\d)(1[5-9]|2[01])\d\d(?!\d)")
_SHORT_YEAR = re.compile(r"(\d\d?([-/.])\w{1,3}\2|[A-Z]\w\w-)\d\d\b")
_CALENDAR_WORD = re.compile(
    r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
    r"|(fy|q|h|w|week|day) ?\d|[ap]m$|\d+(:\d\d|$)"
)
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


def spelt_dates(index: Any, **order: Any) -> Any:
    """pandas' reading of some of the labels, if they are dates in text; else None."""
    import pandas as pd

    first = index[0]
    if not isinstance(first, str) or not (_YEAR.search(first) or _SHORT_YEAR.match(first)):
        return None
    spelling = "%b-%y" if len(first) == 6 and first[3] == "-" else "mixed"  # Jan-24 is no day
    with warnings.catch_warnings(action="ignore"):  # of time zones that pandas does not know
        dates = pd.to_datetime(_sample(index), errors="coerce", utc=True, format=spelling, **order)
    return None if dates.hasnans else dates


def _sample(index: Any) -> list[str]:
    return [str(label) for label in index[:: 1 + len(index) // _SAMPLE].dropna()]


def _rises(index: Any) -> bool:
    """False if the labels are times, or fractions such as decimal years, that go back."""
    import pandas as pd

    axis, times = read_labels(index)
    if axis.kind != "other":
        timed = axis.kind == "timedelta" or _is_time(index)
        return not timed or bool((times[1:] >= times[:-1]).all())
    if pd.api.types.infer_dtype(times) in ("floating", "decimal", "period"):
        # Rows that were appended without labels have their positions.
        return bool(index[times != np.arange(len(times))].dropna().is_monotonic_increasing)
    if spelt_dates(index) is not None:
        orders = ((False, False), (True, False), (False, True))
        readings = (spelt_dates(index, dayfirst=day, yearfirst=year) for day, year in orders)
        return any(dates is not None and _dates_rise(dates) for dates in readings)
    years = [found[0] if (found := _YEAR.search(label)) else "" for label in _sample(index)]
    return not all(years) or years == sorted(years)


def _dates_rise(dates: Any) -> bool:
    """Text may go back once: by an hour with the clocks, or by a century that it leaves out."""
    moves = np.diff(read_labels(dates)[1])
    back = -moves[moves < 0]
    return len(back) <= 1 and bool(((back < HOUR) | (back > 90 * 365 * DAY)).all())


def _is_time(level: Any) -> bool:
    axis, times = read_labels(level)
    if axis.kind == "integer":
        return bool(are_years(times.min(), times.max()))
    return axis.dated or spelt_dates(level) is not None


def _levels_rise(index: Any, name: str) -> bool:
    """Times may start again only within other times, and numbers must mostly rise."""
    levels = [x for x in map(index.get_level_values, range(index.nlevels)) if x.nunique() > 1]
    if len(levels) < 2:
        return all(map(_rises, levels))
    timed = [*map(_is_time, levels)]
    outermost = [x for k, x in enumerate(levels) if timed[k] and not (k and timed[k - 1])]
    back = [level for level in outermost if not _rises(level)]
    repeated = any(level is not levels[0] and not _rises(level[::-1]) for level in back)
    stacked = _is_name(levels[-1]) if timed[0] else _counts_again(*levels[:2])
    if repeated or stacked:
        raise InputError(
            f"{name} holds several series, with labels from {shown(index[0])} to "
            f"{shown(index[-1])}: choose one, or pass {name}.reset_index() to lagwise.panel. If "
            "the rows are one series after all, drop the labels with reset_index(drop=True)"
        )
    numbers = [x.factorize(sort=True)[0] for x in takewhile(_is_number, levels)]
    falling = bool(numbers) and (np.diff(np.lexsort(numbers[::-1])) < 0).mean() > 0.5
    return not (back or falling)


def _is_number(level: Any) -> bool:
    return level.dtype.kind in "iufmM"


def _is_name(level: Any) -> bool:
    """Whether the labels are text that names no part of a calendar or a clock."""
    timely = (_CALENDAR_WORD.match(key) or _YEAR.search(key) for key in _sample(level))
    return isinstance(level[0], str) and not all(timely)


def _counts_again(keys: Any, steps: Any) -> bool:
    """Whether a count of steps starts again under each name, other than one such as "March"."""
    if _is_number(keys) or not _is_number(steps) or steps.is_unique:
        return False
    moves = np.diff(steps.factorize(sort=True)[0])[np.diff(keys.factorize()[0]) != 0]
    return _is_name(keys) and bool((moves < 0).all())
