"""Series that come as a matrix, a list or a dict, and not as a long table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._calendar.axis import UNLABELLED, Axis
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.frequency import Frequency
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, shown
from lagwise._input.observed import Observed
from lagwise._input.rows import bad_values, with_panel_calendar
from lagwise._input.series import checked_series, later_rows
from lagwise._input.values import floats
from lagwise._types import Ints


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
    whole = all(type(key) is int and abs(key) < 2**63 for key in objects)
    return objects.astype(np.int64) if whole else objects


def from_separate(
    like: Observed, data: Any, freq: Frequency | None, others: Calendar | None
) -> Observed:
    """As `new_series`, for what `keys_and_series` gave."""
    if data.ndim == 2:
        if freq is not None:
            freq.suited(UNLABELLED, "data")
        batch = Batch.of_matrix(data)
        failures = bad_values(batch.values, batch.offsets, like.name, whole=True)
        return like.holding(batch, Calendar.unlabelled(batch.lengths)).failing(failures)
    parts, failures = [], {}
    for i, y in enumerate(data):
        try:
            one = checked_series(y, like.gaps, freq, like.name)
        except InputError as error:
            one, failures[i] = Observed.of(np.empty(0)), str(error)
        parts.append(Observed.of(one.values) if one.calendar.axis.kind == "other" else one)

    def rows_of(series: Ints, axis: Axis) -> tuple[Ints, Timeline] | None:
        alike = [i for i in series.tolist() if i in failures or parts[i].calendar.axis == axis]
        groups, _ = by_axis({i: (axis, data[i]) for i in alike if axis.dated}, like.name)
        return next((x for x in groups if isinstance(x[1], Timeline)), None)

    observed = like.concatenated(parts).failing(failures)
    return observed if freq else with_panel_calendar(observed, rows_of, others)


def by_axis(
    series: dict[int, tuple[Axis, Any]], name: str
) -> tuple[list[tuple[Ints, Any]], dict[int, str]]:
    """Series in groups: a `Timeline` for each axis, and a `Batch` of those without times.

    Also why the others cannot be read.
    """
    found: dict[int | None, list[Any]] = defaultdict(list)
    failures, groups = {}, []
    for i, (axis, y) in series.items():
        try:
            values, _, times = later_rows(axis, y, name)
            found[None if times is None else id(axis)].append((i, axis, times, values))
        except InputError as error:
            failures[i] = str(error)
    for key, group in found.items():
        positions, axes, stamps, columns = zip(*group, strict=True)
        rows: Any = Batch.of(columns)
        if key is not None:
            rows = Timeline(axes[0], np.concatenate(stamps), rows.offsets, [rows.values])
        groups.append((np.array(positions), rows))
    return groups, failures
