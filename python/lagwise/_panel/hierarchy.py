"""The series that a hierarchy adds: the grand total, and the sums at each of its levels.

They come before the bottom series in a panel, with None in the parts of an id that are summed over.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise._batch.batch import offsets_of
from lagwise._checks import InputError, shown
from lagwise._input.grouping import combinations
from lagwise._input.panel import Panel
from lagwise._input.separate import key_array
from lagwise._panel.aggregation import aggregated
from lagwise._types import Ints

Levels = tuple[tuple[Any, ...], ...]


def checked_hierarchy(hierarchy: Any, ids: tuple[Any, ...]) -> Levels | None:
    """The distinct levels between the grand total and the bottom, in the order of `ids`."""
    if hierarchy is None:
        return None
    if not isinstance(hierarchy, list | tuple):
        raise InputError(
            'hierarchy must be a list of levels, such as [["region"], ["region", "shop"]], or [] '
            f"for the grand total alone, not {shown(hierarchy):.60}"
        )
    levels = [level if isinstance(level, list | tuple) else [level] for level in hierarchy]
    for name in (name for level in levels for name in level):
        if name not in ids:
            raise InputError(
                f"hierarchy names {shown(name):.60}, which is not among the id columns "
                f"{list(ids)}: add it to id="
            )
    ordered = (tuple(name for name in ids if name in level) for level in levels)
    return tuple(level for level in dict.fromkeys(ordered) if 0 < len(level) < len(ids))


class Hierarchy(NamedTuple):
    #: Those of the aggregates.
    keys: Any
    #: A sparse matrix of aggregates × bottom series, with 1 for each member.
    sums: Any

    @classmethod
    def of(cls, panel: Panel) -> Hierarchy:
        """From the ids of a panel's bottom series."""
        from scipy.sparse import csr_array

        layout, keys = panel.layout, panel.keys[count_aggregates(panel) :]
        columns = dict(zip(layout.ids, layout.key_columns(keys), strict=True))
        codes = {name: pd.factorize(column)[0] for name, column in columns.items()}
        _check_nesting(columns, codes)
        named: list[Any] = []
        groups = []
        for level in [(), *(layout.hierarchy or ())]:
            group, firsts = combinations([codes[x] for x in level] or [np.zeros(len(keys), int)])
            parts = [columns[x][firsts] if x in level else [None] * len(firsts) for x in columns]
            named += zip(*parts, strict=True) if len(parts) > 1 else parts[0]
            groups.append(group)
        starts = offsets_of([int(group.max()) + 1 for group in groups])
        rows = np.concatenate(groups) + starts[:-1].repeat(len(keys))
        cells = rows, np.tile(np.arange(len(keys)), len(groups))
        return cls(np.fromiter(named, object), csr_array((np.ones(len(rows)), cells)))


def count_aggregates(panel: Panel) -> int:
    if panel.layout.hierarchy is None:
        return 0
    several = len(panel.layout.ids) > 1
    return sum(None in key if several else key is None for key in panel.keys)


def with_aggregates(bottom: Panel) -> Panel:
    """The whole panel of a hierarchy. One without a hierarchy stays as it is."""
    if bottom.layout.hierarchy is None:
        return bottom
    keys, sums = Hierarchy.of(bottom)
    upper = aggregated(bottom, sums)
    upper = upper._replace(failures=dict(_left_out(bottom, sums)))
    observed = bottom.observed.concatenated([upper, bottom.observed])
    return replace(
        bottom, observed=observed, keys=np.concatenate([keys, bottom.keys.astype(object)])
    )


def without_aggregates(panel: Panel) -> Panel:
    if not (count := count_aggregates(panel)):
        return panel
    series = np.arange(count, len(panel.keys))
    return replace(panel, observed=panel.observed.take(series), keys=key_array(panel.keys[count:]))


def last_time(whole: Panel) -> Any:
    """That of the grand total, from which all series are forecast; None if there are no values."""
    length = int(whole.calendar.lengths[0])
    return whole.calendar.take(np.array([0])).labels(length - 1, length)[0] if length else None


def with_common_end(whole: Panel) -> Panel:
    """With absent rows after the series that end before the grand total does."""
    if (end := last_time(whole)) is None:
        return whole
    whole, lead, _ = whole.up_to_origin(whole.steps_until(end))
    observed, series = whole.observed, np.arange(len(lead))
    calendar = observed.calendar.followed_by(observed.calendar.following(lead), series)
    padded = observed.holding(observed.batch.padded(lead), calendar, observed.failures)
    return replace(whole, observed=padded)


def _check_nesting(columns: dict[Any, Any], codes: dict[Any, Ints]) -> None:
    """A column is nested in an earlier one if all but a few of its values lie under one of those.

    The few are then mistakes, which would split a series in two.
    """
    for j, (inner, children) in enumerate(codes.items()):
        for outer, parents in list(codes.items())[:j]:
            pairs = combinations([children, parents])[1]
            counts = np.bincount(children[pairs])
            strays = np.flatnonzero(counts > 1)
            few = 0 < len(strays) <= max(len(counts) / 5, 1) and len(strays) < len(counts)
            if few and len(counts) > parents.max():
                rows = pairs[children[pairs] == strays[0]]
                under = " and ".join(shown(key) for key in columns[outer][rows[:2]])
                raise InputError(
                    f"{inner} {shown(columns[inner][rows[0]])} is under more than one {outer}, "
                    f"{under}: give it one, or a name of its own in each. If any {inner} may occur "
                    f"in any {outer}, put {inner!r} before {outer!r} in id="
                )


def _left_out(bottom: Panel, sums: Any) -> Iterator[tuple[int, str]]:
    """The aggregates that lack a member, because its rows could not be used."""
    failed = np.flatnonzero(bottom.batch.lengths == 0)
    members = sums[:, failed].tocsr()
    for i in np.flatnonzero(np.diff(members.indptr)).tolist():
        first, *others = failed[members.indices[members.indptr[i] : members.indptr[i + 1]]]
        more = f" and {len(others):,} more" * bool(others)
        yield i, f"leaves out the series {bottom.shown(first)}{more}, whose rows cannot be used"
