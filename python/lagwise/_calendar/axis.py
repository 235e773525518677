"""Labels as int64 times, and back.

A dated label becomes microseconds since 1970 (UTC if it has a time zone); an integer stays itself.
"""

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from lagwise._calendar.holiday_dates import Holidays
from lagwise._checks import InputError
from lagwise._types import Ints

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
#: The mean month of the Gregorian calendar.
MONTH = 2_629_746 * SECOND
NO_TIME = np.iinfo(np.int64).min
#: Times lie within this distance of zero, so that their differences cannot overflow.
LIMIT = 2**62
UNITS_A_DAY = {"s": DAY // SECOND, "ms": DAY // 1000, "us": DAY, "ns": DAY * 1000}

DATED = ("datetime", "period", "date", "text", "digits")
KINDS = (*DATED, "timedelta", "integer", "row", "position", "other")
# A period's ordinal counts this many of this NumPy unit.
_PERIOD_UNITS = {"Y": (12, "M"), "Q": (3, "M"), "M": (1, "M"), "W": (7, "D"), "min": (1, "m")}
_ISO_DATE = re.compile(r"(1[5-9]|2[01])\d\d|\d{4}-\d\d(-\d\d([T ]\d\d:\d\d.*)?)?")
#: What Arrow-backed labels hold, by the kind of their type.
_SORTS = {"M": "datetime", "m": "timedelta"}
_ISO_UNITS = {4: "Y", 7: "M", 10: "D", 16: "m", 19: "s"}


class Axis(NamedTuple):
    """How a series is labelled.

    The kind "digits" is dates such as 202401 or 20240131, "row" is pandas' row numbers,
    "position" is no labels, and "other" is labels that say nothing about time. `unit` is the
    NumPy time unit, or a period's frequency.
    """

    kind: str
    name: Any = None
    unit: str = ""
    tz: Any = None
    holidays: Holidays | None = None

    @property
    def dated(self) -> bool:
        return self.kind in DATED

    @property
    def resolution(self) -> int:
        """The microseconds that one label covers."""
        count, unit = _period_unit(self.unit) if self.kind == "period" else (1, self.unit.strip())
        return _length(count, unit.replace("B", "D"))

    @property
    def days_late(self) -> int:
        """How far the time of a weekly period, which counts whole weeks, is past its first day."""
        if self.kind != "period" or _period_unit(self.unit)[0] != 7:
            return 0
        return -int(_index_times(self.labels(np.zeros(1, np.int64)).to_timestamp())[0] // DAY)

    def wall(self, times: Ints) -> Ints:
        """What the local clock shows at these times."""
        if self.tz is None:
            return times
        return np.asarray(self._zoned(times.view("M8[us]")).tz_localize(None)).view(np.int64)

    def instants(self, wall: Ints) -> Ints:
        """The times at which the local clock first shows, or passes, these readings."""
        if self.tz is None:
            return wall
        import pandas as pd

        zoned = pd.DatetimeIndex(wall.view("M8[us]")).tz_localize(
            self.tz, ambiguous=np.ones(len(wall), dtype=bool), nonexistent="shift_forward"
        )
        return _index_times(zoned).copy()  # pandas gives a read-only view

    def labels(self, times: Any) -> Any:
        """The pandas index with these times."""
        import pandas as pd

        if self.kind in ("datetime", "timedelta"):
            moments = _in_unit(times, "M8" if self.dated else "m8", self.unit)
            if self.tz is not None:
                return self._zoned(moments)
            build = pd.DatetimeIndex if self.dated else pd.TimedeltaIndex
            return build(moments, name=self.name, copy=False)
        if self.kind == "period":
            ordinals = _ordinals(times, self.unit)
            return pd.PeriodIndex.from_ordinals(ordinals, freq=self.unit, name=self.name)
        if self.dated:
            moments = times.view("M8[us]").astype(f"M8[{self.unit[0]}]")
            times = moments.astype(object) if self.kind == "date" else self._spelled(moments)
        labels = times.tolist() if self.kind == "other" else times
        return pd.Index(labels, name=self.name, tupleize_cols=False)

    def show(self, time: int) -> str:
        """One label, for a message."""
        return str(self.labels(np.array([time]))[0]).removesuffix(" 00:00:00")

    def _zoned(self, moments: Any) -> Any:
        import pandas as pd

        return pd.DatetimeIndex(moments, name=self.name, tz="UTC").tz_convert(self.tz)

    def _spelled(self, moments: Any) -> Any:
        text = np.datetime_as_string(moments)
        if not len(text):
            return text
        if self.kind == "digits":
            return np.strings.replace(text, "-", "").astype(np.int64)
        return np.strings.replace(text, "T", " ") if self.unit.endswith(" ") else text


UNLABELLED = Axis("position")


def read_labels(index: Any) -> tuple[Axis, Any]:
    """The axis of a pandas index, and its times (its labels, if they are not times)."""
    import pandas as pd

    name = index.name
    if isinstance(index, pd.DatetimeIndex):
        return Axis("datetime", name, index.unit, index.tz), _index_times(index)
    if isinstance(index, pd.RangeIndex):
        times = np.arange(index.start, index.stop, index.step)
        return Axis("row" if name is None else "integer", name), times
    if isinstance(index, pd.PeriodIndex) and not index.freqstr.endswith("ns"):
        return Axis("period", name, index.freqstr), _period_times(index)
    if isinstance(index, pd.TimedeltaIndex):
        return Axis("timedelta", name, index.unit), _index_times(index)
    if isinstance(index, pd.CategoricalIndex):
        return read_labels(pd.Index(np.asarray(index), name=name))
    if isinstance(index, pd.MultiIndex) and index.nlevels == 1:
        return read_labels(index.get_level_values(0))
    found = None if isinstance(index, pd.MultiIndex | pd.PeriodIndex) else _read_objects(index)
    return found or (Axis("other", name), np.asarray(index, dtype=object))


def times_on(axis: Axis, index: Any, name: str) -> Ints | None:
    """The times of a second pandas index on `axis`; None if its labels are of another sort."""
    import pandas as pd

    other, times = read_labels(index)
    if other.kind == "digits" and not axis.dated:  # a count that only looks like dates here
        other, times = Axis("integer"), np.asarray(index, dtype=np.int64)
    if not (axis.dated and other.dated):
        counted = {axis.kind, other.kind} <= {"integer", "row", "position"}
        return times if counted or axis.kind == other.kind == "timedelta" else None
    if axis.kind == "period":
        if other.kind != "period":
            index = pd.DatetimeIndex(other.wall(times).view("M8[us]")).to_period(axis.unit)
        if index.freqstr != axis.unit:
            raise InputError(f"{name} has periods of {other.unit}, but the series of {axis.unit}")
        return _period_times(index)
    if other.kind == "period":
        times = _index_times(index.to_timestamp())
    if other.tz is None:
        return axis.instants(times)
    if axis.tz is None:
        raise InputError(
            f"{name} has the time zone {other.tz}, but the series has none: "
            "remove it with tz_localize(None)"
        )
    return np.asarray(times)


def microseconds(moments: Any) -> Ints:
    """NumPy dates as whole microseconds; NaT becomes `NO_TIME`."""
    unit = np.datetime_data(moments.dtype)[0]
    counts: Ints = moments.view(np.int64)
    if unit == "ns":
        times = counts // 1000
        times[np.isnat(moments)] = NO_TIME
        return times
    # NumPy's conversion would wrap round without a word. The absolute value of NaT is negative.
    if np.abs(counts).max(initial=0) >= LIMIT // _length(1, unit):
        raise InputError("times must lie within 146,000 years of 1970: check their unit")
    return np.asarray(moments.astype("M8[us]", copy=False).view(np.int64))


@functools.cache
def _length(count: int, unit: Any) -> int:
    """So many of a NumPy unit of time in microseconds, and at least 1."""
    return max(int(np.timedelta64(count, unit).astype("m8[us]").astype(np.int64)), 1)


def _index_times(index: Any) -> Ints:
    return microseconds(index.array.view(np.int64).view(f"M8[{index.unit}]"))


def _in_unit(times: Ints, kind: str, unit: str) -> Any:
    """Times as NumPy dates or durations in `unit`, or in microseconds beyond its range."""
    if unit != "ns":
        return (times // (DAY // UNITS_A_DAY[unit])).view(f"{kind}[{unit}]")
    if len(times) and np.abs(times).max() >= 2**63 // 1000:
        return times.view(f"{kind}[us]")
    return (times * 1000).view(f"{kind}[ns]")


def _period_unit(frequency: str) -> tuple[int, str]:
    code = frequency.lstrip("0123456789").partition("-")[0]
    return _PERIOD_UNITS.get(code, (1, code))


def _period_times(index: Any) -> Ints:
    count, unit = _period_unit(index.freqstr)
    if unit == "B":
        return _index_times(index.to_timestamp())
    ordinals = np.where(index.isna(), NO_TIME, index.astype(np.int64) * count)
    return microseconds(ordinals.view(f"M8[{unit}]"))


def _ordinals(times: Ints, frequency: str) -> Any:
    count, unit = _period_unit(frequency)
    if unit == "B":
        return np.busday_count("1970-01-01", (times // DAY).view("M8[D]"))
    return times.view("M8[us]").astype(f"M8[{unit}]").view(np.int64) // count


def _read_objects(index: Any) -> tuple[Axis, Ints] | None:
    """Times held as whole numbers, Python objects or ISO text."""
    import pandas as pd

    known = index.dropna() if index.hasnans else index
    if not len(known):
        return None
    sort = _SORTS.get(index.dtype.kind) or pd.api.types.infer_dtype(known)
    if sort in ("timedelta", "timedelta64"):
        return read_labels(pd.TimedeltaIndex(np.asarray(index), name=index.name))
    if sort == "period":
        alike = len({label.freqstr for label in known}) == 1
        return read_labels(pd.PeriodIndex(index)) if alike else None
    if sort in ("integer", "floating"):
        if not -LIMIT < known.min() <= known.max() < LIMIT:
            return None
        if sort == "floating" and (np.asarray(known, dtype=np.float64) % 1).any():
            return None
        times = np.asarray(index.fillna(NO_TIME) if index.hasnans else index, dtype=np.int64)
        return _read_digits(times, index.name) or (Axis("integer", index.name), times)
    return _read_dates(index, known, sort)


def _read_dates(index: Any, known: Any, sort: str) -> tuple[Axis, Ints] | None:
    """Dates of this `sort`, as pandas names it. `known` is the labels that are not missing."""
    import pandas as pd

    spelled = sort == "string" and _ISO_DATE.fullmatch(known[0])
    if not spelled and sort not in ("date", "datetime", "datetime64"):
        return None
    zone = getattr(known[0], "tzinfo", None)
    zoned = bool(zone or (spelled and re.search(r":.*[Z+-]", known[0])))
    try:
        dates = _parsed(index, "ISO8601" if spelled else None, zoned)
    except (ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0].partition(". You might")[0]
        raise InputError(f"the index has a label that is not a date: {cause}") from None
    axis, times = read_labels(pd.DatetimeIndex(dates.tz_convert(zone) if zone else dates))
    if zoned:
        return axis, times
    if sort == "date" or str(index.dtype).startswith(("date32", "date64")):
        return Axis("date", index.name, "D"), times
    if spelled and (unit := _ISO_UNITS.get(max(map(len, known)))):
        return Axis("text", index.name, unit + " " * (" " in known[0])), times
    return axis, times


def _parsed(index: Any, format: str | None, zoned: bool) -> Any:
    import pandas as pd

    try:
        return pd.to_datetime(index, format=format, utc=zoned)
    except pd.errors.OutOfBoundsDatetime:  # pandas 2 takes nanoseconds, which span 1677 to 2262
        return pd.DatetimeIndex(index, dtype="datetime64[us, UTC]" if zoned else "datetime64[us]")


def _read_digits(numbers: Ints, name: Any) -> tuple[Axis, Ints] | None:
    """Whole numbers that all spell a month (202401) or a day (20240131)."""
    if numbers[0] < 1800_01:
        return None
    daily = numbers[0] > 10**7
    stamps = numbers if daily else numbers * 100 + 1
    if stamps.min() < 1800_01_01 or stamps.max() > 2200_12_31:
        return None
    month, day = stamps // 100 % 100 - 1, stamps % 100 - 1
    months = ((stamps // 10_000 - 1970) * 12 + month).view("M8[M]")
    dates = months.astype("M8[D]") + day.astype("m8[D]")
    if month.min() < 0 or month.max() > 11 or (dates.astype("M8[M]") != months).any():
        return None
    return Axis("digits", name, "D" if daily else "M"), microseconds(dates)
