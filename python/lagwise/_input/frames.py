"""Many series, checked and each placed on its own regular grid."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._calendar import grid as g
from lagwise._calendar import stored
from lagwise._calendar.axis import NO_TIME, Axis, times_on
from lagwise._calendar.placing import Ends, notes_of
from lagwise._checks import InputError, shown
from lagwise._input import gathering
from lagwise._input.growing import grown
from lagwise._input.long import LIBRARIES, Layout, Long, is_table, read_long
from lagwise._input.members import Members
from lagwise._input.series import Observed, continuation, gap_rule
from lagwise._input.values import ALL_MISSING, collected
from lagwise._types import Bools, Floats, Freq, Gaps, Ints


class UnknownKeyError(InputError, KeyError):
    """No series has this key."""

    __str__ = ValueError.__str__


@dataclass(frozen=True, eq=False)
class ObservedPanel:
    """Many series by position. One that could not be used is empty, and named in `failures`."""

    members: Members
    keys: Any
    layout: Layout
    regressor_names: tuple[str, ...] = ()
    gaps: Gaps = None

    @property
    def batch(self) -> Batch:
        return self.members.batch

    @property
    def failures(self) -> dict[int, str]:
        """Reasons by position."""
        return self.members.failures

    @cached_property
    def periods(self) -> Floats:
        """Two seasonal periods a series, padded with 0; NaN where its labels imply none."""
        return self.members.periods()

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def position(self, key: Any) -> int:
        try:
            known = self._positions
            return known[key] if key in known else known[stored.plain(key)]
        except (KeyError, TypeError):
            examples = self.keys[:3].tolist()
            raise UnknownKeyError(
                f"no series has the id {shown(key)}; ids are like {examples}"
            ) from None

    def shown(self, i: int) -> str:
        """One series' id, for a message."""
        return repr(stored.plain(self.keys[i]))

    def observed(self, i: int) -> Observed:
        """One series. If it failed, this raises the reason."""
        values = self.batch.series(i)
        if not len(values):
            raise InputError(f"series {self.shown(i)}: {self.failures.get(i)}")
        calendar = self.members.calendar(i)
        if calendar is None:
            return Observed(values)
        tally = tuple(self.members.tally[:, i].tolist())
        notes = notes_of(calendar.axis, calendar.grid, tally)
        return Observed(values, calendar, self.layout.value, notes, None, tally)

    def table(self, series: Ints, positions: Ints | None, columns: dict[str, Any]) -> Any:
        """A long table in the caller's library: id, time (given `positions`), then `columns`."""
        coded = {self.layout.id: (self.keys, series)}
        if positions is not None:
            coded[self.layout.time] = self._labels(series, self.members.times(series, positions))
        return self.layout.frame(coded, columns)

    def _labels(self, series: Ints, times: Ints) -> tuple[Any, Ints]:
        """The distinct labels of these times, and which one each has."""
        import pandas as pd

        labels: list[Any] = []
        codes = np.empty_like(times)
        for axis, these in self.members.by_axis(series):
            found, distinct = pd.factorize(times[these])
            codes[these] = found + sum(map(len, labels))
            labels.append(axis.labels(distinct))
        return labels[0].append(labels[1:]) if labels else pd.Index([]), codes

    def steps_until(self, origin: Any) -> Ints:
        """The steps from each series' end to `origin`, a last observed time that all share."""
        import pandas as pd

        axis = self.shared_axis("origin")
        times = times_on(axis, pd.Index([origin]), "origin") if np.ndim(origin) == 0 else None
        if times is None or times[0] == NO_TIME:
            raise InputError(f"origin must be a time like {axis.show(0)}, not {shown(origin)}")
        used = np.flatnonzero(self.batch.lengths)
        grid, steps = self.members.grid(used), np.zeros(self.batch.size, dtype=np.int64)
        steps[used] = (grid.ticks(axis, times.repeat(len(used))) - grid.last) // grid.stride
        if steps.min() < 0:
            late = np.array([steps.argmin()])
            raise InputError(
                f"origin {origin} is before the end of series {self.shown(late[0])}: "
                f"give {axis.show(self._ends(late).times[0])} or later, or drop the later rows"
            )
        return steps

    def closed(self, lead: Ints) -> tuple[ObservedPanel, Ints, dict[int, str]]:
        """With `lead` absent rows after each series, as `gaps` says.

        Also the steps that are left as missing values, and why any series cannot go on.
        """
        absent = lead.copy()
        absent[list(self.failures)] = 0  # rows that were refused are not absent
        if self.gaps == "skip":
            absent *= g.Grid(*self.members.grids).gaps == g.SKIP  # arrays have no labels to move
        if self.gaps in (None, "missing") or not absent.any():
            return self, lead, {}
        if self.gaps == "zero" and self.regressor_names:
            why = (
                f'{self.layout.value} ends before origin, and with gaps="zero" the absent rows '
                "need regressors too: add those rows to the data"
            )
            return self, lead, dict.fromkeys(np.flatnonzero(absent).tolist(), why)
        close = self.members.with_zeros if self.gaps == "zero" else self.members.skipping
        return replace(self, members=close(absent)), lead - absent, {}

    def extended(self, new_data: Any) -> ObservedPanel:
        """With later rows added. Old series keep their positions, and new ones follow.

        A series whose new rows cannot be used keeps its old ones and is named in `failures`.
        What `closed` gave has its rows already.
        """
        if isinstance(new_data, ObservedPanel):
            return new_data
        lengths, new_data = self.batch.lengths, collected(new_data)
        lasting = {i: why for i, why in self.failures.items() if not lengths[i]}
        # A series that failed stays failed, unless it was only waiting for its first value.
        waiting = [i for i, why in lasting.items() if why.endswith(ALL_MISSING)]
        read = self._new_rows if is_table(new_data) or self.regressor_names else self._new_series
        keys, follow, start, rows_of = read(new_data)
        positions = self.find(keys)
        unknown = positions < 0
        positions[unknown] = len(self.keys) + np.arange(unknown.sum())
        old = np.flatnonzero(np.isin(positions, np.flatnonzero(lengths)))
        fresh = np.flatnonzero(unknown | np.isin(positions, waiting))
        members = self.members._replace(failures=lasting)
        if len(old):
            known, names, rule = positions[old], self.regressor_names, gap_rule(self.gaps)
            rows = partial(rows_of, old, known)
            members = grown(members, known, follow(old, known), rows, names, rule)
        if len(fresh):
            members = members.replacing(positions[fresh], start(fresh))
        if not unknown.any():
            return replace(self, members=members)
        if (self.keys.dtype.kind in "iuf") != (keys.dtype.kind in "iuf"):
            new = stored.plain(keys[0])
            raise InputError(f"the new ids are like {new!r}, but the old like {self.shown(0)}")
        keys, layout = np.concatenate([self.keys, keys[unknown]]), self.layout.with_type_names()
        if keys.dtype != self.keys.dtype:
            layout = layout._replace(id_type=None)
        return replace(self, members=members, keys=keys, layout=layout)

    def same_calendars(self, longer: ObservedPanel) -> Bools:
        """Which series still have their calendars in `longer`, which `extended` gave."""
        old, new = (g.Grid(*x.members.grids[:, : len(self.keys)]) for x in (self, longer))
        return np.asarray(np.equal(old._replace(last=new.last, fit=new.fit), new).all(axis=0))

    def _new_rows(self, data: Any) -> tuple[Any, Any, Any, Any]:
        """A table's keys, and functions that check chosen ones as continuations or as new, and
        that give their rows to `grown`."""
        names, rule = self.regressor_names, gap_rule(self.gaps)
        axis = self.shared_axis("new_data")
        long = read_long(data, self.layout, [self.layout.value, *names], "new_data", axis)
        return (
            long.keys,
            lambda chosen, old: gathering.placed(long.take(chosen), names, rule, self._ends(old)),
            lambda chosen: gathering.from_long(long.take(chosen), names, rule, self.members),
            lambda chosen, _, young: [(young, long.take(chosen[young]))],
        )

    def _new_series(self, data: Any) -> tuple[Any, Any, Any, Any]:
        """As `_new_rows`, for a list, a dict or a matrix."""
        keys, series = gathering.separate_series(data, "new_data")
        lengths, name = self.batch.lengths, str(self.layout.value)

        def follow(chosen: Ints, old: Ints) -> Members:
            if isinstance(series, np.ndarray):
                return gathering.from_matrix(series[chosen], name, self.members.take(old))

            def check(k: int) -> Observed:
                calendar, n = self.members.calendar(old[k]), int(lengths[old[k]])
                return continuation(calendar, n, series[chosen[k]], name=name, settle=False)

            new = gathering.from_each(check, len(old))
            bare = np.array([axis.kind == "position" for axis in new.axes])[new.axis_of]
            g.Grid(*new.grids).last[bare] += lengths[old][bare]
            return new

        def start(chosen: Ints) -> Members:
            return _separate(series, chosen, self.gaps, name, self.members)

        def rows_of(chosen: Ints, old: Ints, young: Ints) -> list[tuple[Ints, Long]]:
            longs = (
                gathering.as_long({k: series[chosen[k]] for k in young[these]}, axis, name)
                for axis, these in self.members.by_axis(old[young])
                if axis.dated
            )
            return [(long.keys, long) for long in longs if long]

        return keys, follow, start, rows_of

    def find(self, keys: Any) -> Ints:
        """The positions of these keys; -1 for an unknown one.

        An id that JSON cannot hold, such as a date or a UUID, is text once it has been saved.
        """
        import pandas as pd

        known, sought = (pd.Index(x, tupleize_cols=False) for x in (self.keys, keys))
        positions = np.array(known.get_indexer(sought), dtype=np.int64)
        if self.keys.dtype.kind == "O" and (unknown := positions < 0).any():
            saved = map(stored.plain, keys[unknown])
            positions[unknown] = [self._positions.get(key, -1) for key in saved]
        return positions

    def _ends(self, series: Ints) -> Ends:
        times = self.members.times(series, self.batch.lengths[series] - 1)
        return Ends(self.members.grid(series), times)

    def shared_axis(self, name: str) -> Axis:
        """The one kind of label, to which the argument `name` is to be matched."""
        first, *others = self.members.axes
        if any((axis.kind, axis.tz) != (first.kind, first.tz) for axis in others):
            raise InputError(f"{name} cannot be matched: the series differ in their kind of label")
        return first

    def to_json(self) -> dict[str, Any]:
        """Everything but the batch, as a plain dict for `from_json`."""
        return self.members.to_json() | {
            "keys": [stored.plain(key) for key in self.keys],
            "layout": [stored.plain(field) for field in self.layout.with_type_names()],
            "regressors": list(self.regressor_names),
            "gaps": self.gaps,
        }

    @classmethod
    def from_json(cls, saved: Any, batch: Batch) -> ObservedPanel:
        with stored.undamaged("panel"):
            keys = gathering.key_array(map(stored.plain, saved["keys"]))
            layout = Layout(*map(stored.plain, saved["layout"]))
            names = tuple(map(str, saved["regressors"]))
            stored.require(len(set(keys)) == len(keys) == batch.size, "ids")
            stored.require(len(names) == batch.regressors.shape[1], "regressors")
            stored.require(layout.library in LIBRARIES, "library")
            gap_rule(saved["gaps"])
            panel = cls(Members.from_json(saved, batch), keys, layout, names, saved["gaps"])
            some = np.flatnonzero(batch.lengths)[:1]
            panel.table(some, 0 * some, {})  # refuses column types that do not suit the labels
            return panel


def observe_panel(
    data: Any,
    *,
    id: str = "unique_id",
    time: str = "ds",
    value: str = "y",
    exog: str | Sequence[str] | None = (),
    gaps: Gaps = None,
    freq: Freq = None,
) -> ObservedPanel:
    """Check a long table, a matrix with one series a row, or a list or dict of series."""
    rule, layout = gap_rule(gaps), Layout(id, time, value)
    names = layout.regressors(exog)
    if is_table(data) or names:
        long = read_long(data, layout, [value, *names], "data")
        members = gathering.from_long(long, names, rule, None)
        return ObservedPanel(members, long.keys, long.layout, names, gaps)
    keys, series = gathering.separate_series(data, "data")
    return ObservedPanel(_separate(series, None, gaps, str(value), None), keys, layout, (), gaps)


def _separate(
    series: Any, chosen: Ints | None, gaps: Gaps, name: str, peers: Members | None
) -> Members:
    """The chosen rows of a matrix or items of a list; all of them by default."""
    if isinstance(series, np.ndarray):
        return gathering.from_matrix(series if chosen is None else series[chosen], name)
    series = series if chosen is None else [series[i] for i in chosen]
    return gathering.from_series(series, gaps, name, peers)
