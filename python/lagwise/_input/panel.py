"""Many series with their ids, and the tables in which they come and go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lagwise._batch.batch import Batch, offsets_of
from lagwise._calendar import grid as g
from lagwise._calendar import stored
from lagwise._calendar.axis import NO_TIME, UNLABELLED, Axis, times_on
from lagwise._calendar.calendar import ABSENT, Calendar
from lagwise._calendar.closures import open_steps
from lagwise._calendar.frequency import Frequency, parse_frequency
from lagwise._calendar.timeline import Timeline
from lagwise._checks import InputError, shown
from lagwise._input.categories import Regressor
from lagwise._input.incomplete import unusable_cells
from lagwise._input.long import Layout, is_table, read_long, with_categories
from lagwise._input.observed import Observed
from lagwise._input.overlap import restated
from lagwise._input.regressors import joined, needed_cells
from lagwise._input.rows import bad_values, from_rows, new_series, resettled
from lagwise._input.separate import by_axis, from_separate, key_array, keys_and_series
from lagwise._input.series import gap_rule, later_rows
from lagwise._input.values import ALL_MISSING, collected, unusable
from lagwise._types import Floats, Freq, Gaps, Ints


class UnknownKeyError(InputError, KeyError):
    """No series has this key."""

    __str__ = ValueError.__str__


@dataclass(frozen=True, eq=False)
class Panel:
    """Checked series, with their ids and the layout of the caller's table."""

    observed: Observed
    keys: Any
    layout: Layout
    #: The stated step, for series to come.
    freq: Frequency | None = None

    @property
    def batch(self) -> Batch:
        return self.observed.batch

    @property
    def calendar(self) -> Calendar:
        return self.observed.calendar

    @cached_property
    def periods(self) -> Floats:
        return self.calendar.all_periods()

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def position(self, key: Any) -> int:
        try:
            known = self._positions
            return known[key] if key in known else known[stored.plain(key)]
        except KeyError, TypeError:
            examples = self.keys[:3].tolist()
            raise UnknownKeyError(
                f"no series has the id {shown(key)}; ids are like {examples}"
            ) from None

    def shown(self, i: int) -> str:
        """One series' id, for a message."""
        return repr(stored.plain(self.keys[i]))

    def find(self, keys: Any) -> Ints:
        """The positions of these keys; -1 for an unknown one.

        An id that JSON cannot hold, such as a date or a UUID, is text once it has been saved.
        """
        known, sought = (pd.Index(x, tupleize_cols=False) for x in (self.keys, keys))
        positions = np.array(known.get_indexer(sought), dtype=np.int64)
        if self.keys.dtype.kind == "O" and (unknown := positions < 0).any():
            saved = map(stored.plain, keys[unknown])
            positions[unknown] = [self._positions.get(key, -1) for key in saved]
        return positions

    def series(self, i: int) -> Observed:
        """One series. If it failed, this raises the reason."""
        if not self.calendar.lengths[i]:
            raise InputError(f"series {self.shown(i)}: {self.observed.failures.get(i)}")
        one = self.observed.take(np.array([i]))
        return one._replace(name=self.layout.value if one.labelled else None, failures={})

    def table(self, series: Ints, positions: Ints | None, columns: dict[str, Any]) -> Any:
        """A long table in the caller's library: id, time (given `positions`), then `columns`."""
        times = None if positions is None else self.calendar.times(positions, series)
        return self.table_at(series, times, columns)

    def table_at(self, series: Ints, times: Ints | None, columns: dict[str, Any]) -> Any:
        """As `table`, at any times."""
        coded = self.layout.coded_ids(self.keys, series)
        if times is not None:
            labels: list[Any] = []
            codes, axis_of = times.copy(), self.calendar.axis_of[series]
            for k, axis in enumerate(self.calendar.axes):  # each distinct time is labelled once
                found, distinct = pd.factorize(codes[axis_of == k])
                codes[axis_of == k] = found + sum(map(len, labels))
                labels.append(axis.labels(distinct))
            coded[self.layout.time] = labels[0].append(labels[1:]), codes
        return self.layout.frame(coded, columns)

    def _axis(self, name: str) -> Axis:
        """The one kind of label, to which the argument `name` is to be matched."""
        first, *others = self.calendar.axes
        if any((axis.kind, axis.tz) != (first.kind, first.tz) for axis in others):
            raise InputError(f"{name} cannot be matched: the series differ in their kind of label")
        return first

    def steps_until(self, origin: Any) -> Ints:
        """The steps from each series' end to `origin`, a last observed time that all share."""
        axis, lengths = self._axis("origin"), self.calendar.lengths
        times = times_on(axis, pd.Index([origin]), "origin") if np.ndim(origin) == 0 else None
        if times is None or times[0] == NO_TIME:
            raise InputError(f"origin must be a time like {axis.show(0)}, not {shown(origin)}")
        used = np.flatnonzero(lengths)
        grid, steps = self.calendar.grid.take(used), 0 * lengths
        steps[used] = (grid.ticks(axis, times.repeat(len(used))) - grid.last) // grid.stride
        if steps[late := int(steps.argmin())] < 0:
            end = self.calendar.show(lengths[late] - 1, late)
            raise InputError(
                f"origin {origin} is before the end of series {self.shown(late)}: "
                f"give {end} or later, or drop the later rows"
            )
        return open_steps(self.calendar, steps, np.arange(len(steps)))

    def knowing(self, table: Any, name: str) -> Panel:
        """With codes for the further categories in a table; itself if there are none."""
        names = with_categories(table, self.layout, self.observed.regressor_names, name, True)
        observed = self.observed.renamed(names)
        return self if observed is self.observed else replace(self, observed=observed)

    def up_to_origin(self, lead: Ints) -> tuple[Panel, Ints, dict[int, str]]:
        """With `lead` absent rows after each series, as `gaps` says.

        Also the steps that are left as missing values, and why any series cannot go on.
        """
        observed, calendar, absent = self.observed, self.calendar, lead.copy()
        absent[list(observed.failures)] = 0  # rows that were refused are not absent
        if observed.gaps == g.SKIP:
            absent *= calendar.grid.gaps == g.SKIP  # arrays have no labels to move
        if observed.gaps in (None, g.MISSING) or not absent.any():
            return self, lead, {}
        if observed.gaps == g.ZERO and observed.regressor_names:
            why = (
                f'{observed.name} ends before origin, and with gaps="zero" the absent rows '
                "need regressors too: add those rows to the data"
            )
            return self, lead, dict.fromkeys(np.flatnonzero(absent).tolist(), why)
        steps = calendar.following(absent)
        steps.tally[ABSENT] = absent
        if observed.gaps == g.SKIP:  # the steps take no positions, and only move the future on
            grid = steps.grid._replace(fit=np.maximum(steps.grid.fit, g.SKIPPING * (absent > 0)))
            steps = steps._replace(grid=grid.shared(), lengths=0 * absent, stamps=absent[:0])
        zeros = np.zeros((steps.lengths.sum(), 1 + len(observed.regressor_names)))
        new = observed.holding(Batch(zeros[:, 0], offsets_of(steps.lengths), zeros[:, 1:]), steps)
        longer = observed.followed_by(new, np.arange(len(lead)))
        return replace(self, observed=longer), lead - absent, {}

    def future_regressors(
        self, future_exog: Any, steps: int, lead: Ints, delays: Mapping[str, int] | None = None
    ) -> tuple[Floats, dict[int, str]]:
        """Regressors as series × steps × columns, and reasons for the series that lack some.

        They begin `lead` steps after each series' end. Those of a failure are 0, and so are those
        that a delay makes needless.
        """
        names, calendar, name = self.observed.regressor_names, self.calendar, "future_exog"
        if not names:
            if future_exog is not None:
                raise InputError(f"{name} was given, but there are no regressors: pass exog=")
            return np.empty((calendar.size, steps, 0)), {}
        needed = needed_cells(names, delays, steps)
        future, used = np.zeros((calendar.size, *needed.shape)), needed[0]
        if not (wanted := list(compress(names, used))):
            return future, {}
        if future_exog is None:
            raise InputError(f"{name} is needed for the regressors {wanted}")
        keys, line, _ = read_long(future_exog, self.layout, wanted, name, self._axis(name))
        series, first = self.find(keys).repeat(line.counts), calendar.lengths + lead
        times = np.where((series >= 0) & (calendar.lengths[series] > 0), line.times, NO_TIME)
        matrix = np.column_stack(line.columns)
        future[:, :, used], _, clashes = joined(calendar, series, times, matrix, first, steps)
        conflict = f"{name} has duplicate rows that differ: keep one"
        failures = dict.fromkeys(series[clashes].tolist(), conflict)
        future[calendar.lengths == 0] = future[:, ~needed] = 0
        bad = unusable_cells(future, names)
        if np.isnan(future).any():  # even an optional regressor needs its row
            rows, _, _ = joined(calendar, series, times, np.zeros((len(times), 1)), first, steps)
            bad |= np.isnan(rows) & np.isnan(future)
        for i in np.flatnonzero(bad.any(axis=(1, 2))).tolist():
            k, j = np.argwhere(bad[i])[0]
            where = calendar.show(first[i] + k, i)
            failures[i] = f"{name} {unusable(names[j], future[i, k, j], where)}"
        future[list(failures)] = 0
        return future, failures

    def extended(self, new_data: Any) -> Panel:
        """With later rows added and earlier ones restated. New series follow the old ones.

        A series whose new rows cannot be used keeps its old ones and is named in `failures`.
        """
        lengths, data = self.calendar.lengths, collected(new_data)
        observed = self.knowing(data, "new_data").observed
        if is_table(data) or observed.regressor_names:
            columns, axis = [self.layout.value, *observed.regressor_names], self._axis("new_data")
            keys, rows, _ = read_long(data, self.layout, columns, "new_data", axis)
        else:
            keys, rows = keys_and_series(data, "new_data")
        lasting = {i: why for i, why in observed.failures.items() if not lengths[i]}
        # A series that failed stays failed, unless it was only waiting for its first value.
        waiting = [i for i, why in lasting.items() if why.endswith(ALL_MISSING)]
        positions, observed = self.find(keys), observed._replace(failures=lasting)
        unknown = positions < 0
        positions[unknown] = len(self.keys) + np.arange(unknown.sum())
        if len(old := np.flatnonzero(np.isin(positions, np.flatnonzero(lengths)))):
            observed = _appended(observed, positions[old], rows[old])
        if len(fresh := np.flatnonzero(unknown | np.isin(positions, waiting))):
            read = new_series if isinstance(rows, Timeline) else from_separate
            holidays = observed.calendar.holidays
            others = observed.calendar.observing(holidays if read is new_series else None)
            new = read(observed, rows[fresh], self.freq, others)
            observed = observed.replacing(positions[fresh], new).observing(holidays)
        if not unknown.any():
            return replace(self, observed=observed)
        if self.layout.numeric_ids(self.keys) != self.layout.numeric_ids(keys):
            example = stored.plain(keys[0])
            raise InputError(f"the new ids are like {example!r}, but the old like {self.shown(0)}")
        if self.layout.library != "pandas" and isinstance(self.keys[0], str):  # as once saved
            keys = key_array(map(stored.plain, keys))
        keys, layout = np.concatenate([self.keys, keys[unknown]]), self.layout.with_type_names()
        if keys.dtype != self.keys.dtype:
            layout = layout._replace(id_type=None)
        return Panel(observed, keys, layout, self.freq)


def _appended(observed: Observed, series: Ints, rows: Any) -> Observed:
    """With `rows` after `series`: a timeline, a batch or matrix of next steps, or a list."""
    calendar = observed.calendar
    if isinstance(rows, Timeline):
        observed, rows = restated(observed, series, rows)
        if not len(later := np.flatnonzero(rows.counts)):
            return observed
        series, rows = series[later], rows[later]
        observed = resettled(observed, series, rows)
        new = from_rows(observed, rows, after=observed.calendar.take(series))
    elif isinstance(rows, Batch) or rows.ndim == 2:
        batch = rows if isinstance(rows, Batch) else Batch.of_matrix(rows)
        new = observed.holding(batch, calendar.take(series).following(batch.lengths))
        new = new.failing(bad_values(batch.values, batch.offsets, observed.name, whole=False))
    else:
        found, failures = [], {}
        for i, y in zip(series.tolist(), rows, strict=True):
            axis = calendar.axes[calendar.axis_of[i]]
            try:
                values, _, times = later_rows(axis, y, observed.name)
                found.append((i, UNLABELLED if times is None else axis, times, values))
            except InputError as error:
                failures[i] = str(error)
        for group in by_axis(found):
            observed = _appended(observed, *group)
        return observed._replace(failures=observed.failures | failures)
    return observed.followed_by(new, series)


def observe_panel(
    data: Any,
    *,
    id: Any = "unique_id",
    time: str = "ds",
    value: str = "y",
    exog: str | Sequence[str] | None = (),
    gaps: Gaps = None,
    freq: Freq = None,
    holidays: Any = None,
    optional: bool = False,
) -> Panel:
    """Check a long table, a matrix with one series a row, or a list or dict of series.

    Regressors that are `optional` may lack values.
    """
    layout, step = Layout.of(id, time, value), None if freq is None else parse_frequency(freq)
    names, data = layout.regressors(exog), collected(data)
    names = tuple(Regressor(name, None, optional) for name in names)
    names = with_categories(data, layout, names, "data", False)
    like = Observed.of(np.empty(0))._replace(
        name=str(value), regressor_names=names, gaps=gap_rule(gaps)
    )
    if is_table(data) or names:
        keys, line, layout = read_long(data, layout, [value, *names], "data")
        return Panel(new_series(like, line, step, None).observing(holidays), keys, layout, step)
    keys, series = keys_and_series(data, "data")
    return Panel(from_separate(like, series, step, None).observing(holidays), keys, layout, step)
