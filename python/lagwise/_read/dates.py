"""A column of written times as int64 times, with the order of day and month settled."""

import datetime
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise._calendar import grid as g
from lagwise._calendar.alignment import align
from lagwise._calendar.axis import DAY, NO_TIME, SECOND, Axis, read_labels
from lagwise._calendar.calendar import ABSENT
from lagwise._calendar.frequency import parse_frequency
from lagwise._calendar.inference import are_years
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError
from lagwise._read.date_text import STEPS, WrittenDate, clock_of, date_of, is_span, split_clock
from lagwise._read.numerals import numeral, text_of
from lagwise._read.table import Options, Table
from lagwise._types import Freq, Ints

_TWO_YEARS = re.compile(r"[0-9]{4}[-/]([0-9]{2}){1,2}")
_NO_DATE = WrittenDate("day", ((0, 0, 0),) * 3)
#: The serial day of 1 January 1970, in each of a spreadsheet's date systems.
_SERIAL_1970 = {1900: 25569, 1904: 24107}


class Times(NamedTuple):
    """A time for each row: `NO_TIME` where it has none."""

    #: Microseconds on the local clock if `dated`; else plain numbers.
    values: Any
    dated: bool = True
    #: Each row's index in `STEPS`, if the rows are written in several ways.
    steps: Ints | None = None
    #: Each row's offset from UTC, or `NO_TIME`, if the file gives offsets.
    offsets: Ints | None = None
    #: The time zone that the file names.
    zone: Any = None

    def take(self, rows: Any) -> Times:
        steps, offsets = (x if x is None else x[rows] for x in (self.steps, self.offsets))
        return Times(self.values[rows], self.dated, steps, offsets, self.zone)


def native_times(cells: Any) -> Times:
    """The times in a pandas column of dates."""
    index = pd.DatetimeIndex(cells)
    wall = read_labels(index.tz_localize(None) if index.tz else index)[1]
    return Times(wall, offsets=wall - read_labels(index)[1] if index.tz else None, zone=index.tz)


def formatted_times(texts: Any, date_format: str) -> Times:
    """The times in a pandas column of text that the user says how to read."""
    if (digits := texts.str.isdecimal()).any():  # a column of numbers loses leading zeros
        texts = texts.mask(digits, texts.str.zfill(texts[digits].str.len().max()))
    try:
        zoned = "%z" in date_format.lower()
        return native_times(pd.to_datetime(texts, format=date_format, errors="coerce", utc=zoned))
    except (ValueError, AttributeError, re.error) as error:
        raise InputError(f"date_format={date_format!r} cannot be used: {error}") from None


def written_times(cells: Any, told: Options, notes: list[str]) -> Times:
    """The times in a pandas column of text."""
    pairs = [split_clock(cell if isinstance(cell, str) else text_of(cell)) for cell in cells]
    date_codes, dates = pd.factorize(np.array([date for date, _ in pairs], dtype=object))
    clock_codes, clocks = pd.factorize(np.array([clock for _, clock in pairs], dtype=object))
    texts = [text_of(date) for date in dates]
    spans = [text for text in texts if _TWO_YEARS.fullmatch(text)]
    if len(spans) > 1 and all(map(is_span, spans)):
        notes.append(f"Read {spans[0]!r} as the year {spans[0][:4]}.")
        texts = [text[:4] if text in spans else text for text in texts]
    written = [date_of(text) or _NO_DATE for text in texts]
    days = _settle_order(texts, written, told, notes)[date_codes]
    read = [clock_of(text_of(text).strip('"')) if text else (0, NO_TIME) for text in clocks]
    clock, offsets = np.array([x or (NO_TIME, NO_TIME) for x in read]).T
    if _are_ranges(*(x[offsets != NO_TIME] for x in (clock, -offsets))):
        offsets[:] = NO_TIME
    clock, offsets = np.where(offsets == -DAY, NO_TIME, clock)[clock_codes], offsets[clock_codes]
    values = np.where((days == NO_TIME) | (clock == NO_TIME), NO_TIME, days * DAY + clock)
    steps = np.array([STEPS.index(date.step) for date in written])[date_codes]
    return Times(values, True, steps, offsets if (offsets != NO_TIME).any() else None)


def _are_ranges(starts: Ints, ends: Ints) -> bool:
    """Whether 08:00-09:00 ends at nine. An offset from UTC does not change with each clock time."""
    paired = len(set(starts)) == len(set(ends)) == len(set(zip(starts, ends, strict=True))) > 1
    return paired and int(ends.min()) >= 0 and (len(ends) > 2 or not np.ptp((ends - starts) % DAY))


def _settle_order(
    texts: list[str], written: list[WrittenDate], told: Options, notes: list[str]
) -> Ints:
    """The day of each distinct date, in the order in which all exist or form a regular calendar."""
    parts = np.array([date.readings for date in written], dtype=np.int64)
    readings = [_days(*parts[:, k].T) for k in range(3)]
    unclear = np.flatnonzero(readings[0] != readings[1])
    order = int(told.dayfirst is not None and not told.dayfirst)
    if told.dayfirst is None and (doubtful := [*unclear, *np.nonzero(np.ptp(parts, axis=1))[0]]):
        order = _likely_order(readings, texts[doubtful[0]], told.freq)
    days, weekly = readings[order], np.array([date.step == "week" for date in written])
    if weekly.any():
        days[weekly] = _weeks(parts[weekly, 0, 0], parts[weekly, 0, 1], notes)
    if len(unclear) and _half_converted(parts[:, order], days, unclear):
        raise InputError(
            f"dates after the 12th are written like {texts[unclear[0]]!r} and the others are not: "
            "a spreadsheet has swapped day and month in those, so use the file that it opened"
        )
    short = np.flatnonzero((parts[:, order, 0] < 100) & (days != NO_TIME))
    months = [days[i] for i in short[:3] if written[i].step == "month"]
    if len(months) == 3 and (np.abs(np.diff(months)) > 360).all():  # 01-Jan, 02-Jan, 03-Jan
        raise InputError(f"dates like {texts[short[0]]!r} lack a year: write it in the file")
    shown = [i for i in (*unclear[:1], *short[:1]) if days[i] != NO_TIME]
    notes += [f"Read {texts[i]!r} as {np.datetime64(int(days[i]), 'D')}." for i in shown[:1]]
    return days


def _half_converted(parts: Ints, days: Ints, unclear: Ints) -> bool:
    """Whether a spreadsheet took each date that it could the wrong way round, and left the rest."""
    converted, moves = np.delete(parts, unclear, axis=0), np.diff(days[days != NO_TIME])
    split = (parts[unclear, 2] > 12).all() and (converted[:, 2] <= 12).all()
    swapped = (converted[:, 1] != converted[:, 2]).any() and (moves > 0).any() and (moves < 0).any()
    return bool(split and swapped)


def _likely_order(readings: list[Ints], example: str, freq: Freq) -> int:
    bad = [int((days == NO_TIME).sum()) for days in readings]
    distinct = {readings[k].tobytes(): k for k in (2, 1, 0) if bad[k] == min(bad)}
    if len(possible := sorted(distinct.values())) == 1:
        return possible[0]
    filled = {k: _share_filled(readings[k], freq) for k in possible}
    regular = [k for k in possible if filled[k] >= (0.7 if freq is None else max(filled.values()))]
    remedy = "give dayfirst=True or dayfirst=False"
    if 2 in regular and _is_usual(readings[2]) and not _is_usual(readings[regular[0]]):
        spelling = re.sub(r"\d+", "%{}", example).format(*"ymd")
        raise InputError(
            f"dates like {example!r} may have the year first or last: give a date_format=... "
            f'such as "{spelling}" if it is first, and else {remedy}'
        )
    orders = [k for k in regular if k < 2] or regular or [k for k in possible if k < 2]
    if len(orders) == 1 or example.count(".") == 2:
        return orders[0]
    raise InputError(f"dates like {example!r} may have the day or the month first: {remedy}")


def _is_usual(days: Ints) -> bool:
    """Whether dates are closer than months, or else on the first or the last day of theirs."""
    days = np.unique(days[days != NO_TIME])
    return bool((np.diff(days) < 28).any() or (days <= g.first_day(g.month_of(days + 1))).all())


def _share_filled(days: Ints, freq: Freq) -> float:
    """The share of their calendar's steps that these days fill; 0 if they have none."""
    times = np.unique(days[days != NO_TIME]) * DAY
    line, step = Timeline.single(Axis("datetime", unit="us"), times), freq and parse_frequency(freq)
    calendar = align(line, g.SKIP if step else None, step or None).calendar
    return float(bool(calendar.lengths[0]) * len(times) / (len(times) + calendar.tally[ABSENT, 0]))


def _days(year: Ints, month: Ints, day: Ints) -> Ints:
    """Days since 1970; `NO_TIME` for a date that does not exist."""
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = (_with_century(year, exists) - 1970) * 12 + month - 1
    days = g.first_day(months) + day - 1
    return np.where(exists & (g.month_of(days) == months), days, NO_TIME)


def _weeks(year: Ints, week: Ints, notes: list[str]) -> Ints:
    """Week 1 holds 4 January. Weeks start on Monday, unless they only run on from Sunday."""
    fourth = g.first_day((np.add.outer([0, 1], _with_century(year, True)) - 1970) * 12) + 3
    first, following = np.stack([fourth - g.weekday(fourth + k) for k in (0, 1)], axis=1)
    days = first + 7 * (week - 1)
    days[(week < 1) | (days >= following)] = NO_TIME
    iso, sundays = (((x == NO_TIME).sum(), (np.diff(np.unique(x)) != 7).sum()) for x in days)
    notes += ["Read the weeks as epidemiological ones, from Sunday."] * bool(sundays < iso)
    return np.asarray(days[int(sundays < iso)])


def _with_century(year: Ints, exists: Any) -> Ints:
    """Two-digit years as the shortest span that holds them all, ending at most 15 years ahead."""
    if not len(known := np.unique(year[short := exists & (year < 100)])):
        return year
    latest = int(known[np.diff(known, append=known[0] + 100).argmax()])
    limit = datetime.date.today().year + 15
    return np.where(short, limit - (limit - latest) % 100 - (latest - year) % 100, year)


def counted_times(cells: Any, role: str | None, table: Table) -> Times:
    """The times in a column of numbers: years, 20240131, serial days, Unix times, or a count."""
    numbers = cells.to_numpy()
    if cells.dtype.kind not in "fiu":
        codes, distinct = cells.factorize(use_na_sentinel=False)
        found = [(numeral(text_of(cell)) or (np.nan, np.nan))[:2] for cell in distinct]
        numbers = np.fmin.reduce(found, axis=1)[codes]
    known = np.isfinite(numbers := numbers.astype(np.float64))
    if not known.any() or (times := _numbers_as_dates(numbers[known], role, table)) is None:
        if not (numbers < 1000).any() and read_labels(pd.Index(numbers[numbers > 9999]))[0].dated:
            return written_times(cells, table.options, table.notes)  # 2024 among 202401 and such
        return Times(np.where(known, numbers, NO_TIME), dated=False)
    return Times(np.where(known, times[known.cumsum() - 1], NO_TIME))


def _numbers_as_dates(numbers: Any, role: str | None, table: Table) -> Ints | None:
    low, high, notes = numbers.min(), numbers.max(), table.notes
    if are_years(low, high) or (role == "year" and low >= 1000 and high <= 9999):
        return _decimal_years(numbers, notes)
    if (labels := read_labels(pd.Index(numbers)))[0].dated:
        return np.asarray(labels[1])
    least_day = 366 if role == "date" else 10_000
    # No calendar moves only in fives; a count of steps or of milliseconds does.
    counted = role in (None, "row", "year") or (role == "time" and not (numbers % 5).any())
    if not counted and least_day < low and high < 80_000:
        notes.append("Read the times as a spreadsheet's serial days.")
        seconds = np.round((numbers - _SERIAL_1970[table.date_system or 1900]) * 86_400)
        return np.asarray(seconds.astype(np.int64) * SECOND)
    for unit, size in (("", 1), ("milli", 1e3), ("micro", 1e6), ("nano", 1e9)):
        if role in ("date", "time") and low >= 1e8 * size and high < 1e10 * size:
            notes.append(f"Read the times as {unit}seconds since 1970, in UTC.")
            return np.asarray(np.round(numbers * (SECOND / size)).astype(np.int64))
    if role == "date" and low >= 10_000:
        raise InputError(
            f"dates like {text_of(numbers[0])} are in no known form: give their date_format=..., "
            "or time=False to take the rows in the file's order"
        )
    return None


def _decimal_years(years: Any, notes: list[str]) -> Ints | None:
    """The months in which years with fractions fall; None if they do not stand for months."""
    # 0.07 of a month allows for rounding, as of February to 0.08.
    months, within = np.divmod((years - 1970) * 12 + 0.07, 1)
    # A few fractions may be codes, as 2024.1 and 2024.2 are, unless they mark one point of a month.
    fractions = np.ptp(within) < 0.17 or len(np.unique(months % 12)) > 9
    if fractions and len(np.unique(months)) == len(np.unique(years)):
        notes += ["Read fractions of a year as months."] * bool((years % 1).any())
        return g.first_day(months.astype(np.int64)) * DAY
    if (years % 1).all() and (years.round(2) == years).all():
        raise InputError(
            f"times like {text_of(years[0])} may number half years, quarters, months or weeks: "
            "write them like 2024H1, 2024Q1, 2024-01 or 2024-W01, or give time=False to take the "
            "rows in the file's order"
        )
    return None


def in_zone(times: Times, series: Ints, table: Table) -> tuple[Any, Any]:
    """Instants, or `NO_TIME` where the clocks skipped one, and the zone of the file or `tz`."""
    tz, notes = table.options.tz, table.notes
    if tz is not None and not times.dated:
        raise InputError(f"tz={tz!r} needs dates, and the file has none: leave it out")
    try:
        zone = times.zone if tz is None else pd.DatetimeTZDtype(tz=tz).tz
    except LookupError, TypeError, ValueError, OSError:
        raise InputError(f"tz={tz!r} is not a time zone: give a name like 'Europe/Paris'") from None
    wall, offsets = times.values, times.offsets
    if offsets is None:
        return (wall if zone is None else _localized(wall, zone, series)), zone
    for line in table.cells.index[offsets == NO_TIME]:
        raise InputError(f"line {line} has no UTC offset, though other lines have: add it")
    if zone is None and (offsets == offsets[0]).all():
        zone = datetime.timezone(datetime.timedelta(microseconds=int(offsets[0])))
    elif zone is None and not np.ptp(wall % DAY):
        notes.append("The UTC offsets vary; kept the local dates without them.")
        return wall, None
    elif zone is None:
        notes.append("The UTC offsets vary, so the times are in UTC; give tz=... for local time.")
        zone = datetime.UTC
    return wall - offsets, zone


def _localized(wall: Ints, zone: Any, series: Ints) -> Ints:
    """When the clocks go back, the earlier row of a repeated time is the summer one."""
    newest_first = (np.diff(wall) < 0).mean() > 0.5 if len(wall) > 1 else False
    keep: Any = "last" if newest_first else "first"
    again = pd.MultiIndex.from_arrays([series, wall]).duplicated(keep)
    local = pd.DatetimeIndex(wall.view("M8[us]"))
    return np.asarray(read_labels(local.tz_localize(zone, ambiguous=~again, nonexistent="NaT"))[1])
