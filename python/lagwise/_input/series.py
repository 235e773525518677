"""One series, checked and aligned with its calendar."""

import contextlib
import numbers
from typing import Any

import numpy as np

from lagwise import _core
from lagwise._calendar import grid as g
from lagwise._calendar.alignment import Aligned, align
from lagwise._calendar.axis import LIMIT, UNLABELLED, Axis, read_labels, times_on
from lagwise._calendar.calendar import ABSENT, Calendar
from lagwise._calendar.frequency import Frequency, parse_frequency
from lagwise._calendar.inference import are_years
from lagwise._calendar.order import check_order
from lagwise._calendar.regular import common_grid
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, choice, shown
from lagwise._input.observed import Observed
from lagwise._input.rows import SHORT, resettled
from lagwise._input.values import ALL_MISSING, collected, columns_of, infinite_at, is_a, vector
from lagwise._types import Floats, Freq, Gaps, Ints, SeriesLike


def observe(y: SeriesLike, *, gaps: Gaps = None, freq: Freq = None, name: str = "y") -> Observed:
    """Check a series. The values may share memory with `y`."""
    return checked_series(y, gap_rule(gaps), None if freq is None else parse_frequency(freq), name)


def checked_series(y: SeriesLike, gaps: int | None, freq: Frequency | None, name: str) -> Observed:
    """As `observe`, with options that have been checked."""
    values, index, title = parts_of(y, name)
    if not _all_finite(values, index, name) and np.isnan(values).all():
        raise InputError(f"{name} {ALL_MISSING}")
    if index is None and freq is None:
        return Observed.of(values, None, title)
    axis, times = (UNLABELLED, np.arange(len(values))) if index is None else read_labels(index)
    if freq is not None:
        freq = freq.suited(axis, name)
        found = align(Timeline.single(axis, times, values), gaps, freq)
    elif axis.kind == "other" or _leftover_row_numbers(axis, times):
        check_order(index, name)
        found = Aligned(Calendar.listing(axis, times), None, {})
    else:
        found = _inferred(index, axis, times, values, gaps)
    return filled(found, values, name, title)._replace(gaps=gaps)


def _inferred(index: Any, axis: Axis, times: Ints, values: Floats, gaps: int | None) -> Aligned:
    """The calendar that an index's times show or, where they show too little, its `freq`."""
    declared, stated = getattr(index, "freq", None), int(states_step(index))
    grid, absent = common_grid(axis, times) or (None, 0)
    if grid is not None and (not absent or gaps in (None, g.SKIP)):
        grid = grid._replace(gaps=grid.gaps if gaps is None else gaps, stated=stated)
        calendar = Calendar.of(axis, grid, np.array([len(times)]), times.copy() if absent else None)
        calendar.tally[ABSENT] = absent
        return Aligned(calendar, None, {})
    line = Timeline.single(axis, times, values)
    if declared is not None and (len(times) < SHORT or type(declared).__name__ == "BusinessDay"):
        with contextlib.suppress(InputError):
            freq = parse_frequency(declared).suited(axis, "y")
            found = align(line, gaps, freq._replace(grid=freq.grid._replace(stated=stated)))
            if found.rows is None:
                return found
    found = align(line, gaps)
    if found.rows is not None and _even_nanoseconds(index):
        return Aligned(Calendar.listing(axis, np.asarray(index, dtype=object)), None, {})
    # An index that declares its frequency lacks no rows, however odd that frequency is.
    complete = gaps is None and axis.kind == "datetime" and declared is not None
    if (found.rows is not None and complete) or (found.failures and _unnamed_count(axis, times)):
        return align(line, g.SKIP)
    return found


def states_step(index: Any) -> bool:
    """Slicing gives an index a multiple of its frequency, which states nothing."""
    return (freq := getattr(index, "freq", None)) is not None and 1 in (freq.n, len(index))


def filled(found: Aligned, values: Floats, name: str, title: Any) -> Observed:
    if found.failures:
        raise InputError(f"{name} {found.failures[0]}")
    observed = Observed.of(found.fill(values, zero=True), found.calendar, title)
    return observed if found.rows is None else observed._replace(source=(found.rows, len(values)))


def continuation(past: Observed, y_new: SeriesLike) -> tuple[Observed, Observed]:
    """`past`, whose calendar may change if it is short, and the values that follow it."""
    axis = past.calendar.axis
    values, index, times = later_rows(axis, y_new, "y_new")
    if times is None:
        calendar = past.calendar.following(np.array([len(values)]))
        if index is not None and axis.kind == "other":
            calendar = calendar._replace(stamps=np.asarray(index, dtype=object))
        return past, Observed.of(values, calendar, past.name)
    line = Timeline.single(axis, times, values)
    past = resettled(past, np.array([0]), line)
    return past, filled(align(line, None, after=past.calendar), values, "y_new", past.name)


def later_rows(axis: Axis, y: SeriesLike, name: str) -> tuple[Floats, Any, Ints | None]:
    """The values, the index and, unless they go by position, the times of rows to append."""
    single = isinstance(y, numbers.Number | None) or getattr(y, "ndim", 1) == 0
    values, index, _ = parts_of([y] if single else y, name)
    _all_finite(values, index, name)
    by_position = index is None or is_default(index)
    return values, index, None if by_position else matched_times(axis, index, name)


def matched_times(axis: Axis, index: Any, name: str) -> Ints | None:
    """The times of further rows on an axis; None if they can only go by position."""
    if axis != UNLABELLED and (times := times_on(axis, index, name)) is not None:
        return times
    if axis.dated and read_labels(index)[0].kind == "other":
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


def parts_of(y: SeriesLike, name: str) -> tuple[Floats, Any, Any]:
    """The values of a series, its pandas index if any, and its own name."""
    if type(y) is np.ndarray:
        return vector(y, name), None, None
    if is_a(y, "pandas", "Series"):
        return vector(y, name), y.index, y.name
    if is_a(y, "polars", "Series"):
        return vector(y, name), None, y.name or None
    if (whole := collected(y)) is not y:
        return parts_of(whole, name)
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
    return *parts_of(column, name)[:2], title


def _all_finite(values: Floats, index: Any, name: str) -> bool:
    """Whether nothing is missing. Infinity is refused."""
    if _core.all_finite(values):
        return True
    infinite = np.flatnonzero(np.isinf(values))
    if len(infinite):
        label = "" if index is None or is_default(index) else f" ({index[infinite[0]]})"
        raise InputError(f"{name} {infinite_at(f'position {infinite[0]}{label}')}")
    return False


def _unnamed_count(axis: Axis, times: Ints) -> bool:
    """Whether these integers may be no more than the row numbers of some larger table."""
    counted = axis.kind in ("integer", "row") and axis.name is None
    return counted and not are_years(times.min(), times.max())


def _leftover_row_numbers(axis: Axis, times: Ints) -> bool:
    """Sorting or joining tables leaves row numbers out of order; the rows themselves are not."""
    return _unnamed_count(axis, times) and bool(times[0] < -LIMIT or (np.diff(times) <= 0).any())


def _even_nanoseconds(index: Any) -> bool:
    """Whether an index has a regular step that microseconds cannot express."""
    if getattr(index, "unit", None) != "ns":
        return False
    moves = np.diff(times := np.asarray(index.astype(np.int64)))
    return bool((times % 1000).any() and len(moves) and moves.min() > 0 and np.ptp(moves) <= 2)
