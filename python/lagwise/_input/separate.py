"""Series that come as a matrix, a list or a dict, and not as a long table."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._calendar.axis import UNLABELLED, Axis, read_labels
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.frequency import Frequency
from lagwise._calendar.grid import EXACT
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, shown
from lagwise._input.observed import Observed
from lagwise._input.rows import SHORT, bad_values, new_series
from lagwise._input.series import checked_series, parts_of, states_step
from lagwise._input.values import floats
from lagwise._types import Floats, Ints


def keys_and_series(data: Any, name: str) -> tuple[Any, Any]:
    """The keys, and the series as a matrix or as a 1-D array of objects."""
    listed = isinstance(data, list | tuple) or getattr(data, "dtype", None) == np.dtype(object)
    if isinstance(data, Mapping) and len(data):
        return key_array(data), np.fromiter(data.values(), dtype=object)
    if listed and len(data) and not np.isscalar(data[0]):
        return np.arange(len(data)), np.fromiter(data, dtype=object)
    if not (listed or isinstance(data, Mapping)) and (x := floats(data, name)).ndim == 2 and x.size:
        return np.arange(len(x)), x
    raise InputError(
        f"{name} must hold at least one series: pass a long table, a 2-D array with one "
        f"series a row, or a list or dict of series, not {shown(data):.60}"
    )


def key_array(keys: Iterable[Any]) -> Any:
    objects = np.fromiter(keys, dtype=object)
    if all(type(key) is int for key in objects):
        for dtype in np.int64, np.uint64:
            with contextlib.suppress(OverflowError):
                return objects.astype(dtype)
    return objects


def from_separate(
    like: Observed, data: Any, freq: Frequency | None, others: Calendar | None
) -> Observed:
    """As `new_series`, for what `keys_and_series` gave."""
    if data.ndim == 2:
        return _together(like, Batch.of_matrix(data), freq, others)
    found, stated = [], np.zeros(len(data), dtype=bool)
    for i, y in enumerate(data):
        with contextlib.suppress(InputError):  # it fails again, alone
            values, index, _ = parts_of(y, like.name)
            axis, times = (UNLABELLED, None) if index is None else read_labels(index)
            stated[i] = len(values) < SHORT and states_step(index)
            found += [(i, axis, times, values)] * (index is None or axis.dated)
    done, parts, failures = [], [], {}
    for series, rows in by_axis(found):
        with contextlib.suppress(InputError):
            calendar = (part := _together(like, rows, freq, others)).calendar
            # Where dates alone leave a doubt, a series' own index may settle it.
            doubt = calendar.tally.any(axis=0) | (calendar.grid.fit != EXACT)
            doubt = (doubt & (calendar.rows >= SHORT)) | stated[series] | (calendar.lengths == 0)
            settled = np.flatnonzero(~doubt)
            done += series[settled].tolist()
            parts.append(part.take(settled) if doubt.any() else part)
    for i in (alone := np.delete(np.arange(len(data)), done).tolist()):
        try:
            one = checked_series(data[i], like.gaps, freq, like.name)
        except InputError as error:
            one, failures[i] = Observed.of(np.empty(0)), str(error)
        one = Observed.of(one.values) if one.calendar.axis.kind == "other" else one
        parts.append(like.holding(one.batch, one.calendar))
    whole = like.concatenated(parts).take(np.argsort(done + alone)) if parts[1:] else parts[0]
    return whole.failing(failures)


def _together(like: Observed, rows: Any, freq: Frequency | None, others: Any) -> Observed:
    if isinstance(rows, Timeline):
        return new_series(like, rows, freq, others)
    if freq is not None:
        freq.suited(UNLABELLED, "data")
    failures = bad_values(rows.values, rows.offsets, like.name, whole=True)
    return like.holding(rows, Calendar.unlabelled(rows.lengths)).failing(failures)


def by_axis(series: list[tuple[int, Axis, Any, Floats]]) -> Iterator[tuple[Ints, Any]]:
    """Group (position, axis, times, values): a `Timeline` an axis, and a `Batch` without labels."""
    groups = defaultdict(list)
    for each in series:  # some time zones have no hash
        groups[each[1][:3], repr(each[1].tz)].append(each)
    for group in groups.values():
        positions, (axis, *_), times, values = zip(*group, strict=True)
        rows: Any = Batch.of(values)
        if axis != UNLABELLED:
            rows = Timeline(axis, np.concatenate(times), rows.offsets, [rows.values])
        yield np.array(positions), rows
