"""Later rows can show that a young series was given the wrong calendar."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from lagwise._batch.batch import offsets_of
from lagwise._calendar import grid as g
from lagwise._calendar.placing import ABSENT, GUESSED
from lagwise._input.gathering import from_long
from lagwise._input.long import Long
from lagwise._input.members import Members
from lagwise._input.young import given_rows, unsettled
from lagwise._types import Ints


def grown(
    before: Members,
    series: Ints,
    new: Members,
    rows_of: Callable[[Ints], list[tuple[Ints, Long]]],
    names: Sequence[str],
    gaps: int | None,
) -> Members:
    """With `new` after `series`, unless all the rows of a young one suit another calendar better.

    Better is without a refusal, or with far fewer absent rows than chance would spare. Of some
    positions in `new`, `rows_of` gives groups of the labelled ones, with their rows as they came.
    """
    members = before.continued(series, new)
    doubts = (new.batch.lengths == 0) | (before.tally[GUESSED, series] > 0)
    young = np.flatnonzero(doubts | (new.tally[ABSENT] > 0))
    if len(young):
        young = young[unsettled(before, gaps)[series[young]]]
    for chosen, later in rows_of(young) if len(young) else ():
        these = series[chosen]
        old, others = before.take(these), np.delete(np.arange(before.batch.size), these)
        whole = _all_rows(old, later)
        peers = members.take(others) if len(members.axes) == 1 else None
        anew = from_long(whole, names, gaps, peers)
        # Given rows that looked absent still need their places.
        anew.tally[ABSENT] -= given_rows(old) + np.diff(later.offsets) - np.diff(whole.offsets)
        absent = anew.tally[ABSENT]
        ends = old.all_times()[old.batch.offsets[1:] - 1]
        follows = np.minimum.reduceat(later.times, later.offsets[:-1]) > ends
        better = doubts[chosen] | (4 * absent < members.tally[ABSENT, these])
        moved = np.flatnonzero(follows & better & (absent >= 0) & (anew.batch.lengths > 0))
        if len(moved):
            members = members.replacing(these[moved], anew.take(moved))
    return members


def _all_rows(old: Members, later: Long) -> Long:
    """The rows that series were given, and then `later`. Absent ones are known by their value."""
    batch = old.batch
    owners = np.arange(batch.size).repeat(batch.lengths)
    zero = g.Grid(*old.grids).gaps[owners] == g.ZERO
    given = np.where(zero, batch.values != 0, ~np.isnan(batch.values))
    given |= (given_rows(old) == batch.lengths)[owners]
    given[batch.offsets[:-1]] = given[batch.offsets[1:] - 1] = True
    owners = np.append(owners[given], np.arange(batch.size).repeat(np.diff(later.offsets)))
    order = np.argsort(owners, kind="stable")
    past = old.all_times(), batch.values, *batch.regressors.T
    times, *columns = (
        np.append(first[given], second)[order]
        for first, second in zip(past, (later.times, *later.columns), strict=True)
    )
    return later._replace(offsets=offsets_of(np.bincount(owners)), times=times, columns=columns)
