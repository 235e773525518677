"""Interventions: a step, a pulse or a ramp at a known time."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, Axis, times_on
from lagwise._calendar.calendar import Calendar
from lagwise._checks import InputError, choice, integer, shown
from lagwise._input.values import is_a
from lagwise._models.calendars import Calendars
from lagwise._models.terms.term import Rows
from lagwise._models.terms.transfer import Transfer
from lagwise._types import Floats, Ints

SHAPES = ("step", "pulse", "ramp")
#: The position of a label that a series lacks.
_NEVER = 2**40


@dataclass(frozen=True)
class Event:
    """A regressor that is zero before the time `at`, and needs no future values."""

    kind: ClassVar[str] = "event"
    shape: str
    #: A date as text, a label, or a position in an array.
    at: str | int
    #: Its key in `events`.
    name: str = ""
    transfer: Transfer | None = None

    @classmethod
    def checked(cls, shape: Any, at: Any, name: Any = "", transfer: Any = None) -> Self:
        if is_a(at, "pandas", "Period"):
            at = at.start_time
        if isinstance(at, datetime.date | np.datetime64):
            at = str(at).removesuffix(" 00:00:00")
        if not isinstance(at, str | int | np.integer) or isinstance(at, bool):
            raise InputError(f"a {shape} needs a date, a label or a position, not {shown(at)}")
        if not isinstance(transfer, Transfer | None):
            raise InputError(f"transfer must be a lagwise.Transfer, not {shown(transfer)}")
        time = at if isinstance(at, str) else integer(f"a {shape}'s time", at, -(2**62), 2**62)
        return cls(choice("an event's shape", shape, SHAPES), time, str(name), transfer)

    @property
    def names(self) -> list[str]:
        return [self.name]

    def columns(self, rows: Rows) -> Floats:
        since = rows.positions - self.positions(rows.calendars).repeat(rows.lengths)
        column = {"step": since >= 0, "pulse": since == 0, "ramp": np.maximum(since + 1, 0)}
        return np.asarray(column[self.shape], dtype=np.float64)[:, None]

    def shifted(self, steps: int) -> Self:
        return self

    def positions(self, calendars: Calendars) -> Ints:
        """Where it falls on each series' calendar; perhaps before the start or past the end."""
        calendar, series = calendars.calendar, calendars.series
        positions = np.full(len(series), _NEVER)
        for k in np.unique(calendar.axis_of[series]).tolist():
            axis, own = calendar.axes[k], calendar.axis_of[series] == k
            if axis.kind != "other":
                positions[own] = _row_of(_time(self, axis), axis, calendar, series[own])
            elif str(self.at) in (labels := list(map(str, calendar.stamps))):
                positions[own] = labels.index(str(self.at))
        return positions

    def outside(self, calendars: Calendars) -> dict[int, str]:
        """The series that do not include it, with the reason."""
        calendar, series, positions = (
            calendars.calendar,
            calendars.series,
            self.positions(calendars),
        )
        lengths = calendar.lengths[series]
        return {
            i: f"runs from {calendar.show(0, series[i])} to "
            f"{calendar.show(lengths[i] - 1, series[i])}, so the event {self.name!r} at {self.at} "
            "is outside it: correct the time, or drop the event"
            for i in np.flatnonzero((positions < 0) | (positions >= lengths)).tolist()
        }


def step(at: Any, *, transfer: Transfer | None = None) -> Event:
    """A lasting shift, for the `events` of `fit`: 0 before `at`, and 1 from then on.

    Parameters
    ----------
    at : date, label or int
        A date such as ``"1983-02"``, a label of the series' index, or a position in an array. With
        months, quarters or years it means the row whose period holds the date; otherwise the
        first row at or after it.
    transfer : Transfer, optional
        The same as listing the event in the `transfer` of `fit`.

    Examples
    --------
    >>> model = lw.fit(lw.datasets.load("nile"), (0, 0, 0), events={"dam": lw.step(1899)})
    >>> round(model.params["dam"])
    -248
    """
    return Event.checked("step", at, transfer=transfer)


def pulse(at: Any, *, transfer: Transfer | None = None) -> Event:
    """A passing event: 1 at `at`, and 0 elsewhere. The parameters are those of `step`.

    Examples
    --------
    >>> model = lw.fit([5, 6, 5, 4, 25, 5], (0, 0, 0), events={"sale": lw.pulse(4)})
    >>> round(model.params["sale"], 6)
    20.0
    """
    return Event.checked("pulse", at, transfer=transfer)


def ramp(at: Any, *, transfer: Transfer | None = None) -> Event:
    """A change of slope: 0 before `at`, then 1, 2, 3, …. The parameters are those of `step`.

    Examples
    --------
    >>> model = lw.fit([5, 5, 5, 7, 9, 11], (0, 0, 0), events={"launch": lw.ramp(3)})
    >>> model.forecast(2).point.round(6)
    array([13., 15.])
    """
    return Event.checked("ramp", at, transfer=transfer)


def named_events(events: Any) -> list[Event]:
    """The terms that the option ``events={name: event}`` asks for."""
    if not isinstance(events, Mapping) or not all(isinstance(x, Event) for x in events.values()):
        raise InputError(
            "events must map names to a step, pulse or ramp, as "
            f"{{'law': lagwise.step('1983-02')}}, not {events!r:.200}"
        )
    return [replace(event, name=str(name)) for name, event in events.items()]


def _time(event: Event, axis: Axis) -> int:
    """An event's time on an axis."""
    text, about = str(event.at), f"the event {event.name!r}"
    if axis.dated:
        return _date(text, about, axis)
    if not re.fullmatch(r"-?\d{1,18}", text) or axis.kind == "timedelta":
        raise InputError(
            f"{about} is at {text!r}, but the series has no dates: give a whole number, which is a "
            "label of its index or a position in an array"
        )
    return int(text)


def _date(text: str, about: str, axis: Axis) -> int:
    import pandas as pd

    try:
        if not re.fullmatch(r"\d{4}(\d\d|\d{4}|-?Q\d|-\d\d?(-\d\d?([T ].+)?)?)?", text):
            raise ValueError(text)
        spelt = f"{text[:4]}-{text[4:]}" if len(text) == 6 and text.isdigit() else text
        date = pd.Period(text).start_time if "Q" in text else pd.Timestamp(spelt)
    except ValueError:
        raise InputError(
            f"{about} is at {text!r}, but the series has dates: give one with the year first, "
            "such as '1983-02' or '1983-02-01'"
        ) from None
    times: Any = times_on(axis, pd.DatetimeIndex([date]), about)
    return int(times[0])


def _row_of(time: int, axis: Axis, calendar: Calendar, series: Ints) -> Ints:
    """The first position at or after a time; among months or longer, the period that holds it."""
    grid, times = calendar.grid.take(series), np.full(len(series), time)
    monthly = (grid.scale == g.MONTHS) & (grid.slots == 1)
    if np.any(monthly):
        month = g.month_of(axis.wall(times) // DAY)
        times = np.where(monthly, axis.instants(g.first_day(month) * DAY), times)
    positions = calendar.positions(times, series)
    positions += calendar.times(positions, series) < times
    positions -= calendar.times(positions - 1, series) >= times
    if calendar.stamps is not None:
        offsets = offsets_of(calendar.lengths)
        for row, i in enumerate(series.tolist()):
            stamps = calendar.stamps[offsets[i] : offsets[i + 1]]
            if len(stamps) and stamps[0] <= times[row] <= stamps[-1]:
                positions[row] = np.searchsorted(stamps, times[row])
    if np.any(monthly):  # a quarter or a year that is labelled by its start began earlier
        by_start = monthly & np.isin(grid.days, (1, g.FIRST_WEEKDAY))
        positions -= by_start & (g.month_of(calendar.local_times(positions, series) // DAY) > month)
    return positions
