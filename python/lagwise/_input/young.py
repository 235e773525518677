"""A series whose own rows do not settle its calendar takes the panel's, until they do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.grid import Grid
from lagwise._calendar.placing import ABSENT, GUESSED
from lagwise._input.members import Members, kinds_of_step
from lagwise._types import Bools, Ints

#: The rows that settle a plain step, and a week with closed days or hours. Sales need more, since
#: they lie on a coarser grid by chance: one run of 60 in 10,000 misses a given day of the week.
_ENOUGH, _ENOUGH_SALES = (4, 15), (12, 60)
#: Series of this many rows say what the panel's calendar is.
_WITNESS = 20


def settled(
    members: Members,
    rows: Ints,
    gaps: int | None,
    peers: Members | None,
    place: Callable[[Ints, Grid], tuple[Ints, Members]],
) -> Members:
    """With the young series on the usual grid of the others and of `peers`.

    Each series was given so many `rows`. `place` puts those that it can of some series on a grid.
    """
    own = Grid(*members.grids)
    few = rows < _enough(own, gaps, members.batch.lengths == 0)
    if peers is None and not (few.any() or _closes(own).any()):
        return members
    usual, longest = _usual_grid(members, rows, peers)
    if usual is None:
        return members
    unaware = rows < _three_weeks(usual)
    series = np.flatnonzero((few | unaware) & (rows < longest))
    if not len(series):
        return members
    series, borrowed = place(series, usual)
    absent = borrowed.tally[ABSENT]
    dense = gaps is not None or absent <= 9 * rows[series] + 10
    better = np.where(few[series], dense, absent <= members.tally[ABSENT, series])
    borrowed.tally[GUESSED] = members.tally[GUESSED, series]
    fits = np.flatnonzero((borrowed.batch.lengths > 0) & (better | (rows[series] == 1)))
    return members.replacing(series[fits], borrowed.take(fits)) if len(fits) else members


def given_rows(members: Members) -> Ints:
    """How many positions of each series are not absent rows."""
    filled = Grid(*members.grids).gaps != g.SKIP
    rows: Ints = members.batch.lengths - members.tally[ABSENT] * filled
    return rows


def unsettled(members: Members, gaps: int | None) -> Bools:
    """The series whose calendars may be borrowed, guessed or chance, and so open to later rows."""
    grid, rows = Grid(*members.grids), given_rows(members)
    usual, doubted = _usual_grid(members, rows, None)[0], members.tally[ABSENT] > 0
    if usual is not None:
        doubted |= (grid.scale != usual.scale) | (grid.stride != usual.stride)
    return np.less(rows, np.maximum(_enough(grid, gaps, doubted), _three_weeks(grid)))


def _enough(grid: Grid, gaps: int | None, doubted: Bools) -> Ints:
    plain, doubtful = _ENOUGH_SALES if gaps == g.ZERO else _ENOUGH
    return np.where(doubted | _closes(grid) | (grid.fit >= g.LOOSE), doubtful, plain)


def _three_weeks(grid: Grid) -> Ints:
    """Any number of rows can fall between two closures, or in a week that shows only some."""
    return np.where(_closes(grid), 3 * grid.slots * g.DAYS_A_WEEK[grid.days], 0)


def _closes(grid: Grid) -> Bools:
    """Whether a grid leaves out days of the week or hours of the day."""
    closes: Bools = (grid.scale == g.DAYS) & ((grid.days != g.EVERY_DAY) | (grid.slots > 1))
    return closes


def _usual_grid(members: Members, rows: Ints, peers: Members | None) -> tuple[Grid | None, int]:
    """The grid of at least half of the longer series, if there is one; and the most rows."""
    grids, rows = members.grids, rows * _shows_grid(members)
    if peers is not None:
        grids = np.hstack([grids, peers.grids])
        rows = np.append(rows, peers.batch.lengths * _shows_grid(peers))
    if not (longest := int(rows.max())):
        return None, 0
    grids = grids[:, rows >= min(_WITNESS, longest)]
    examples, kind_of = kinds_of_step(grids)
    # Grids that differ can mean one calendar, as 24 hours and a day do.
    votes: Counter[object] = Counter()
    commonest: dict[object, Grid] = {}
    for kind, count in sorted(enumerate(np.bincount(kind_of).tolist()), key=lambda pair: pair[1]):
        grid = Grid(*grids[:, examples[kind]].tolist())._replace(fit=g.EXACT)
        meaning = g.step_in_words(grid), g.seasonal_periods(grid)
        votes[meaning] += count
        commonest[meaning] = grid
    winner, count = votes.most_common(1)[0]
    return commonest[winner] if 2 * count >= len(kind_of) else None, longest


def _shows_grid(members: Members) -> Bools:
    exact = Grid(*members.grids).fit < g.LOOSE
    shows: Bools = exact & (members.batch.lengths > 0) & (members.tally[GUESSED] == 0)
    return shows
