"""One series, checked and placed on a regular grid."""

from __future__ import annotations

import numbers
from typing import Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._calendar import grid as g
from lagwise._calendar import regular
from lagwise._calendar.axis import DAY, LIMIT, Axis, read_labels, times_on
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.frequency import with_frequency
from lagwise._calendar.grid import Grid
from lagwise._calendar.order import check_order
from lagwise._calendar.placing import Ends, Placed, notes_of, place
from lagwise._calendar.steps import are_years
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, choice, shown
from lagwise._input.values import ALL_MISSING, collected, columns_of, infinite_at, is_a, vector
from lagwise._types import Floats, Freq, Gaps, Ints, Labelled, SeriesLike


class Observed(NamedTuple):
    """A series in time order, one value per step. NaN is missing; nothing is infinite.

    The values are the last ones of the calendar: all of it, except in a `continuation`.
    """

    values: Floats
    calendar: Calendar | None = None
    name: Any = None
    notes: tuple[str, ...] = ()
    #: Each value's row in the input (-1 if absent) and the input's length; None if none moved.
    source: tuple[Ints, int] | None = None
    #: The counts behind the notes.
    tally: tuple[int, ...] = (0, 0, 0, 0)
    #: The input's index, if it is the whole calendar already: a slice is quicker than a new one.
    given: Any = None

    @property
    def periods(self) -> tuple[float, ...] | None:
        """The calendar's seasonal periods, the usual one first; None without dates."""
        return None if self.calendar is None else self.calendar.periods

    def labels(self, start: int, stop: int) -> Any:
        """The labels of these positions. Positions past the end are the future."""
        if self.calendar is None:
            return np.arange(start, stop)
        first = self.calendar.length - len(self.values)
        start, stop = first + start, first + stop
        if self.given is None or not 0 <= start <= stop <= self.calendar.length:
            return self.calendar.labels(start, stop)
        return with_frequency(self.given[start:stop], self.calendar.axis, self.calendar.grid)

    def wrap(self, values: Floats, start: int = 0) -> Labelled:
        """Label `values`, the first of which belongs to position `start`."""
        if self.calendar is None:
            return values
        import pandas as pd

        return pd.Series(values, self.labels(start, start + len(values)), name=self.name)

    def cut(self, start: int, stop: int) -> Observed:
        """Positions `start` to `stop` as a series of their own."""
        if self.calendar is None:
            return Observed(self.values[start:stop], None, self.name)
        first = self.calendar.length - len(self.values)
        calendar = self.calendar.cut(first + start, first + stop)
        return Observed(self.values[start:stop], calendar, self.name)


def observe(y: SeriesLike, *, gaps: Gaps = None, freq: Freq = None, name: str = "y") -> Observed:
    """Check a series. The values may share memory with `y`."""
    rule = gap_rule(gaps)
    values, index, title = _parts(y, name)
    if not _all_finite(values, index, name) and np.isnan(values).all():
        raise InputError(f"{name} {ALL_MISSING}")
    if index is None:
        return Observed(values, None, title)
    if found := regular.of_index(index):
        return Observed(values, _calendar(*found, rule, len(values)), title, given=index)
    axis, times = read_labels(index)
    if axis.kind == "other" or _leftover_row_numbers(axis, times):
        check_order(index, name)
        return Observed(values, Calendar.listing(axis, times), title)
    if grid := regular.of_times(axis, times):
        return Observed(values, _calendar(axis, grid, rule, len(values)), title)
    if rule in (None, g.SKIP) and (trading := regular.of_trading_days(axis, times)):
        grid, tally = trading[0], (0, 0, trading[1], 0)
        calendar = Calendar(axis, grid, len(values), (times.copy(),))
        return Observed(values, calendar, title, notes_of(axis, grid, tally), None, tally)
    if declared := _declared_calendar(index, axis, times, gaps):
        return Observed(values, declared, title)
    return _inferred(values, index, axis, times, rule, name)._replace(name=title)


def _calendar(axis: Axis, grid: Grid, rule: int | None, n: int) -> Calendar:
    return Calendar(axis, grid if rule is None else grid._replace(gaps=rule), n)


def _inferred(
    values: Floats, index: Any, axis: Axis, times: Ints, rule: int | None, name: str
) -> Observed:
    """The series on the grid that its times suggest."""
    placed = place(_timeline(axis, times), [values], rule)
    uneven = placed.failures or placed.rows is not None
    if uneven and _even_nanoseconds(index):
        return Observed(values, Calendar.listing(axis, np.asarray(index, dtype=object)))
    # An index that declares its frequency lacks no rows, however odd that frequency is.
    declared = rule is None and axis.kind == "datetime" and getattr(index, "freq", None)
    if (uneven and declared) or (placed.failures and _unnamed_count(axis, times)):
        placed = place(_timeline(axis, times), [values], g.SKIP)
    grid, observed = _only_series(placed, axis, values, None, name)
    stamps = (placed.stamps,) if grid.fit != g.EXACT else ()
    return observed._replace(calendar=Calendar(axis, grid, len(observed.values), stamps))


def continuation(
    calendar: Calendar | None,
    n: int,
    y_new: SeriesLike,
    *,
    name: str = "y_new",
    settle: bool = True,
) -> Observed:
    """The values that follow a series of length `n`, with the calendar of the joined series.

    With `settle`, their times replace a step that was guessed from one row.
    """
    single = isinstance(y_new, numbers.Number | None) or getattr(y_new, "ndim", 1) == 0
    values, index, title = _parts([y_new] if single else y_new, name)
    _all_finite(values, index, name)
    times = None if index is None or is_default(index) else matched_times(calendar, index, name)
    if calendar is None:
        return Observed(values, None, title)
    axis, grid, count = calendar.axis, calendar.grid, len(values)
    if times is None:
        stamps = calendar.times(n, n + count) if calendar.stamps else None
        if index is not None and axis.kind == "other":
            stamps = np.asarray(index, dtype=object)
        grid = grid._replace(last=grid.last + count * grid.stride)
        return Observed(values, calendar.continued(grid, count, stamps), title)
    if settle and calendar.length == 1 and axis.dated:
        calendar = _settled(calendar, times)
    after = Ends(Grid(*np.array(calendar.grid)[:, None]), calendar.end)
    placed = place(_timeline(axis, times), [values], None, after)
    grid, observed = _only_series(placed, axis, values, title, name)
    return observed._replace(calendar=calendar.continued(grid, len(observed.values), placed.stamps))


def _settled(calendar: Calendar, later: Ints) -> Calendar:
    """The calendar of one row, with the step that `later` times show if its own is a guess."""
    axis, first, rule = calendar.axis, calendar.end, calendar.grid.gaps or None
    guess, whole = (place(_timeline(axis, x), [], rule) for x in (first, np.append(first, later)))
    if whole.failures or later.min() <= first[0] or (guess.grids[:, 0] != calendar.grid).any():
        return calendar
    grid = Grid(*whole.grids[:, 0].tolist())
    stamps = (whole.stamps,) if grid.fit != g.EXACT else ()
    return Calendar(axis, grid, int(whole.offsets[1]), stamps).cut(0, 1)


def matched_times(calendar: Calendar | None, index: Any, name: str) -> Ints | None:
    """The times of further rows on a calendar; None if they can only go by position."""
    times = None if calendar is None else times_on(calendar.axis, index, name)
    if times is not None:
        return times
    if calendar is not None and calendar.axis.dated and read_labels(index)[0].kind == "other":
        raise InputError(
            f"{name} has the label {shown(index[0])}, but the series has dates: "
            "make the labels dates with pandas.to_datetime, or drop them"
        )
    check_order(index, name)
    return None


def gap_rule(gaps: Gaps) -> int | None:
    """The code of the `gaps` option."""
    return None if gaps is None else g.GAP_RULES.index(choice("gaps", gaps, g.GAP_RULES))


def is_default(index: Any) -> bool:
    """Whether a pandas index is the 0, 1, 2… that rows get when nobody labels them."""
    if index.name is not None or index.dtype.kind != "i":
        return False
    return bool(np.array_equal(index, np.arange(len(index))))


def _parts(y: SeriesLike, name: str) -> tuple[Floats, Any, Any]:
    """The values of a series, its pandas index if any, and its own name."""
    if type(y) is np.ndarray:
        return vector(y, name), None, None
    if is_a(y, "pandas", "Series"):
        return vector(y, name), y.index, y.name
    if is_a(y, "polars", "Series"):
        return vector(y, name), None, y.name or None
    if (whole := collected(y)) is not y:
        return _parts(whole, name)
    columns = columns_of(y)
    if columns is None:
        return vector(y, name), None, None
    if len(columns) != 1:
        raise InputError(
            f"{name} must be one series, not a table with the columns "
            f"{[title for title, _ in columns]!r:.200}: choose one, with any dates as its pandas "
            "index, or use lagwise.panel for many series"
        )
    title, column = columns[0]
    return *_parts(column, name)[:2], title


def _all_finite(values: Floats, index: Any, name: str) -> bool:
    """Whether nothing is missing. Infinity is refused."""
    if _core.all_finite(values):
        return True
    infinite = np.flatnonzero(np.isinf(values))
    if len(infinite):
        label = "" if index is None or is_default(index) else f" ({index[infinite[0]]})"
        raise InputError(f"{name} {infinite_at(f'position {infinite[0]}{label}')}")
    return False


def _timeline(axis: Axis, times: Ints) -> Timeline:
    return Timeline(axis, times, np.array([0, len(times)]))


def _unnamed_count(axis: Axis, times: Ints) -> bool:
    """Whether these integers may be no more than the row numbers of some larger table."""
    counted = axis.kind in ("integer", "row") and axis.name is None
    return counted and not are_years(times.min(), times.max())


def _leftover_row_numbers(axis: Axis, times: Ints) -> bool:
    """Sorting or joining tables leaves row numbers out of order; the rows themselves are not."""
    return _unnamed_count(axis, times) and bool(
        (times[1:] <= times[:-1]).any() or times[0] < -LIMIT
    )


def _even_nanoseconds(index: Any) -> bool:
    """Whether an index has a regular step that microseconds cannot express."""
    if getattr(index, "unit", None) != "ns" or not (index.asi8 % 1000).any():
        return False
    moves = np.diff(index.asi8)
    return bool(len(moves) and moves.min() > 0 and np.ptp(moves) <= 2)


def _declared_calendar(index: Any, axis: Axis, times: Ints, gaps: Gaps) -> Calendar | None:
    """The calendar of an index whose rows do not show the frequency that it declares."""
    import pandas as pd

    freq = getattr(index, "freq", None)
    if type(freq) is pd.offsets.BusinessDay and freq.n > 0 and freq.n % 5:
        day, clock = np.divmod(axis.wall(times[-1:]), DAY)
        last = g.open_day(day, g.MONDAY_TO_FRIDAY).item()
        grid = Grid(g.DAYS, freq.n, last, clock.item(), g.MONDAY_TO_FRIDAY, gaps=g.SKIP)
        calendar = _calendar(axis, grid, gap_rule(gaps), len(times))
        if np.array_equal(calendar.times(0, len(times)), times):
            return calendar
    if freq is None or len(times) >= regular.FEWEST:
        return None
    try:
        if isinstance(index, pd.DatetimeIndex):
            longer: Any = pd.date_range(index[0], periods=48, freq=index.freq, unit=index.unit)
        else:
            longer = pd.Index([index[0] + i * index.freq for i in range(48)], dtype=index.dtype)
        whole = observe(pd.Series(0.0, longer.rename(index.name)), gaps=gaps)
    except (ValueError, OverflowError):
        return None
    if whole.notes or not longer[: len(index)].equals(index):
        return None
    return whole.cut(0, len(index)).calendar


def _only_series(
    placed: Placed, axis: Axis, values: Floats, title: Any, name: str
) -> tuple[Grid, Observed]:
    """The grid and, still without a calendar, the series of a batch of one."""
    if placed.failures:
        raise InputError(f"{name} {placed.failures[0]}")
    grid = Grid(*placed.grids[:, 0].tolist())
    tally = tuple(placed.tally[:, 0].tolist())
    notes = notes_of(axis, grid, tally)
    source = None if placed.rows is None else (placed.rows, len(values))
    return grid, Observed(placed.fill(values, zero=True), None, title, notes, source, tally)
