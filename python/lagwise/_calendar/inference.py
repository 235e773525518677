"""Step inference: the grid on which each series of a batch lies.

The rules are tried in order, each on all the series that no earlier rule accepted.
"""

from typing import Any, NamedTuple

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, HOUR, MINUTE, SECOND, Axis
from lagwise._calendar.grid import Grid
from lagwise._calendar.timeline import Timeline
from lagwise._types import Bools, Ints

#: Unless told what an absent row is, believe a grid only if this share of moves is one step.
_REGULAR = 1 / 3
#: The share needed where rows are only near the grid's points.
_NEARLY_ALL = 0.7
#: A logger's step is likely to be a whole number of one of these.
_ROUND_STEPS = (HOUR, MINUTE, SECOND, 100_000, 10_000, 1000, 1)
#: In a grid to `impose`: the time of day, or the day of the month, is whichever the rows have.
ANY = -1


class Proposal(NamedTuple):
    """A rule's grid for each series, its points from first row to last, and whether it holds."""

    grid: Grid
    points: Ints
    holds: Bools


def infer(line: Timeline, gaps: int | None) -> tuple[Grid, Ints]:
    """Each series' grid, and the number of its points from first row to last."""
    found = np.zeros((len(Grid._fields) + 1, line.size), dtype=np.int64)
    pending: Any = slice(None)
    for rule in _DATED if line.axis.dated else _UNDATED:
        proposal = rule(line, gaps)
        if proposal is None:
            continue
        for row, field in enumerate((*proposal.grid, proposal.points)):
            found[row, pending] = field
        if proposal.holds.all():
            break
        if proposal.holds.any():
            pending = np.arange(found.shape[1])[pending][~proposal.holds]
            line = line[~proposal.holds]
    grid = Grid(*found[:-1])
    return grid if gaps is None else grid._replace(gaps=gaps), found[-1]


def own_scale(axis: Axis, first: Any, last: Any) -> Any:
    """The scale on which a time is its own tick, for series with these ends."""
    if axis.kind != "integer":
        return g.ELAPSED if axis.unit else g.COUNT
    return np.where(are_years(first, last), g.YEARS, g.COUNT)


def are_years(least: Any, most: Any) -> Any:
    """Whether whole numbers within these limits are taken for years."""
    return (least >= 1500) & (most <= 2200)


def _one_row(line: Timeline, gaps: int | None) -> Proposal | None:
    """One row shows no step: take a month from the first of a month, else a day."""
    holds = line.counts < 2
    if not np.count_nonzero(holds):
        return None
    times = line.times[line.ends]
    if not line.axis.dated:
        stride = DAY if line.axis.kind == "timedelta" else 1
        return Proposal(Grid(own_scale(line.axis, times, times), stride, times), line.counts, holds)
    day, clock = line.day[line.ends], line.clock[line.ends]
    monthly = (g.first_day(g.month_of(day)) == day) & (clock == 0)
    scale, days = np.where(monthly, g.MONTHS, g.DAYS), np.where(monthly, 1, g.EVERY_DAY)
    last = np.where(monthly, g.month_of(day), g.open_day(day, g.EVERY_DAY))
    return Proposal(Grid(scale, 1, last, clock, days), line.counts, holds)


def _even(line: Timeline, gaps: int | None) -> Proposal | None:
    """Equal moves, unless they may be months, or local days that a clock change will alter."""
    stride = line.least(line.elapsed)
    holds = stride == line.most(line.elapsed)
    if not np.count_nonzero(holds):
        return None
    if line.axis.dated:
        holds &= stride < 28 * DAY
    if line.axis.tz is not None:
        holds &= ~line.constant(line.clock)
    first, last = line.times[line.starts], line.times[line.ends]
    return Proposal(Grid(own_scale(line.axis, first, last), stride, last), line.counts, holds)


def _months(line: Timeline, gaps: int | None) -> Proposal | None:
    """At most one row a calendar month, whatever its day."""
    holds = line.pace >= 20 * DAY
    if not np.count_nonzero(holds):
        return None
    month = g.month_of(line.day)
    moves = line.moves(month)
    stride, last = line.divisor(moves), month[line.ends]
    points = (last - month[line.starts]) // stride + 1
    into_month = line.wall - g.first_day(month) * DAY
    days, clock = np.divmod(into_month[line.ends], DAY)
    exact = line.constant(into_month) & (days < 27)
    days += 1
    if np.count_nonzero(exact) < line.size:
        days, hits = _day_of_month(line, month, into_month // DAY + 1)
        exact = (hits == line.counts) & line.constant(line.clock)
        holds &= line.least(moves) > 0
        if not exact.all():
            apart = line.divisor(line.moves(line.day))
            fixed_days = (apart >= 28) & ((apart % 7 == 0) | (line.most(moves) > 1))
            holds &= exact | (~fixed_days & (line.share(moves, stride) >= _NEARLY_ALL))
    return Proposal(Grid(g.MONTHS, stride, last, clock, days, fit=g.LOOSE * ~exact), points, holds)


def _day_of_month(line: Timeline, month: Ints, dates: Ints) -> tuple[Ints, Ints]:
    """The day of the month on which most of each series' rows fall, and how many do."""
    best, most = np.zeros((2, line.size), dtype=np.int64)
    for day in g.LAST_DAY, dates[line.ends], dates[line.starts], g.LAST_WEEKDAY, g.FIRST_WEEKDAY:
        which = day if isinstance(day, int) else line.spread(day)
        hits = line.count(g.day_in(month, which) == line.day)
        best, most = np.where(hits > most, day, best), np.maximum(hits, most)
        if not np.count_nonzero(most < line.counts):
            break
    return best, most


def _half_months(line: Timeline, gaps: int | None) -> Proposal | None:
    """Two fixed days of each month, such as the 15th and the last."""
    holds = (line.pace >= 14 * DAY) & (line.counts >= 4)
    if not np.count_nonzero(holds):
        return None
    month = g.month_of(line.day)
    dates = line.day - g.first_day(month) + 1
    early, late = line.least(dates), line.most(dates)
    late = np.where((early == 15) & (late >= 28), g.LAST_DAY, late)
    second = line.day == g.day_in(month, line.spread(late))
    ticks = 2 * month + second
    holds &= line.count(second | (dates == line.spread(early))) == line.counts
    holds &= (abs(late - early - 15) <= 1) & line.constant(line.clock)
    grid = Grid(g.MONTHS, 1, ticks[line.ends], line.clock[line.ends], early, 2, late - early)
    return Proposal(grid, line.span(ticks) + 1, holds)


def _weeks(line: Timeline, gaps: int | None) -> Proposal | None:
    """One row a week, mostly on one day: Fridays, say, but Thursdays before a holiday."""
    holds = line.pace >= 6 * DAY
    if not np.count_nonzero(holds):
        return None
    tally = _weekday_tally(line)
    usual = tally.argmax(axis=1)
    week = (line.day + 6 - line.spread(usual)) // 7
    moves = line.moves(week)
    holds &= (line.least(moves) > 0) & (line.share(moves) >= _NEARLY_ALL)
    holds &= (tally.max(axis=1) < line.counts) & (tally.max(axis=1) > line.counts / 2)
    grid = Grid(g.DAYS, 7, week[line.ends] * 7 + usual, line.clock[line.ends], fit=g.LOOSE)
    return Proposal(grid, line.span(week) + 1, holds)


def _weekday_tally(line: Timeline) -> Ints:
    cells = line.spread(7 * np.arange(line.size)) + g.weekday(line.day)
    return np.bincount(cells, minlength=7 * line.size).reshape(-1, 7)


def _open_days(line: Timeline) -> tuple[Ints, Ints]:
    """The days of the week on which each series has rows, and its stray rows on other days."""
    tally = _weekday_tally(line)
    bits = 1 << np.arange(7)
    used = (tally * 20 > tally.max(axis=1, keepdims=True)) @ bits
    first, last = line.day[line.starts], line.day[line.ends]
    dates = line.count(line.moves(line.day) > 0) + 1

    def filled(days: Any) -> Any:
        return dates / np.maximum(g.open_day(last, days) - g.open_day(first - 1, days), 1)

    habit = (last - first >= 21) & (filled(used) >= 0.75) & (g.DAYS_A_WEEK[used] > 1)
    weekdays = (used <= g.MONDAY_TO_FRIDAY) & (g.DAYS_A_WEEK[used] > 1)
    weekdays &= g.weekday(first) + last - first >= 7
    weekdays &= (filled(g.MONDAY_TO_FRIDAY) >= 0.6) | (dates >= 30)
    days = np.where(habit, used, np.where(weekdays, g.MONDAY_TO_FRIDAY, g.EVERY_DAY))
    return days, (tally * (days[:, None] & bits == 0)).sum(axis=1)


def _opening_times(line: Timeline, gaps: int | None) -> Proposal | None:
    """Some days of the week or some hours of the day: business days and business hours."""
    days, strays = _open_days(line)
    daily = line.least(line.moves(line.day)) > 0
    clock = np.where(daily, line.clock[line.ends], line.least(line.clock))
    since = line.clock - line.spread(clock)
    spacing = np.where(daily, DAY, line.divisor(since))
    slots = np.where(daily, 1, line.most(since) // spacing + 1)
    closed = DAY - slots * spacing
    holds = (days != g.EVERY_DAY) | (closed >= 6 * HOUR)
    holds |= (closed > 0) & (line.span(line.day) >= 5)
    if line.axis.tz is not None:  # every few hours by the local clock, through a clock change
        holds |= ~daily & (line.divisor(line.elapsed) < spacing)
    holds &= (closed >= 0) & (line.span(line.day) > 0) & (slots <= 86_400)
    if not np.count_nonzero(holds):
        return None
    slots = np.where(holds, slots, 1)
    ticks = g.open_day(line.day, line.spread(days)) * line.spread(slots)
    ticks += since // line.spread(spacing) * line.spread(~daily)
    moves, points = line.moves(ticks), line.span(ticks) + 1 + strays
    holidays = _only_holidays(line, Grid(g.DAYS, 1, 0, days=days, slots=slots), moves, points)
    skips = holidays if gaps is None else gaps == g.SKIP
    holds &= ((strays == 0) & (line.least(moves) > 0)) | (skips & daily)
    exact = (strays == 0) & (~daily | line.constant(since))
    holds &= line.share(moves) >= np.where(daily & exact, _believable(gaps), _NEARLY_ALL)
    fit, rule = g.LOOSE * ~exact, g.SKIP * holidays
    grid = Grid(g.DAYS, 1, ticks[line.ends], clock, days, slots, spacing, fit, rule)
    return Proposal(grid, points, holds)


def _only_holidays(line: Timeline, grid: Grid, moves: Ints, points: Ints) -> Any:
    """Whether a five-day week lacks only scattered whole days, which are skipped by default."""
    absent, slots = points - line.counts, grid.slots
    five_days = (grid.days == g.MONDAY_TO_FRIDAY) | (grid.days == g.SUNDAY_TO_THURSDAY)
    scattered = (absent <= 0.15 * points + slots) & (line.most(moves) <= 7 * slots)
    whole = (slots == 1) | ((absent > 0) & (line.divisor(np.maximum(moves - 1, 0)) % slots == 0))
    return (grid.scale == g.DAYS) & five_days & scattered & whole


def _believable(gaps: int | None) -> float:
    """The share of moves that must be one step, for rows that lie exactly on a grid."""
    return 0 if gaps in (g.MISSING, g.ZERO) else _REGULAR


def _days(line: Timeline, gaps: int | None) -> Proposal | None:
    """At most one row a calendar day, whatever its hour."""
    moves = line.moves(line.day)
    holds = line.least(moves) > 0
    if not np.count_nonzero(holds):
        return None
    stride, exact = line.divisor(moves), line.constant(line.clock)
    holds &= line.share(moves, stride) >= np.where(exact, _believable(gaps), _NEARLY_ALL)
    if not exact.all():
        holds &= exact | (line.divisor(line.elapsed) < DAY // 2)
    last = g.open_day(line.day[line.ends], g.EVERY_DAY)
    grid = Grid(g.DAYS, stride, last, line.clock[line.ends], fit=g.LOOSE * ~exact)
    return Proposal(grid, line.span(line.day) // stride + 1, holds)


def _drifting(line: Timeline, gaps: int | None) -> Proposal | None:
    """A clock that runs a little off: each move is within a fifth of a step of whole steps."""
    holds = (line.counts >= 10) & (line.pace < DAY) & (line.divisor(line.elapsed) < line.pace / 8)
    stride, points = np.ones((2, line.size), dtype=np.int64)
    for i in np.flatnonzero(holds).tolist():
        moves = np.diff(line.times[line.offsets[i] : line.offsets[i + 1]])
        usual = np.median(moves)
        near = (round(usual / unit) * unit for unit in _ROUND_STEPS)
        stride[i] = next(x for x in near if abs(x - usual) <= 0.02 * usual + 0.5)
        steps = whole_steps(moves, stride[i])
        close = (abs(moves - steps * stride[i]) <= stride[i] / 5).all()
        holds[i], points[i] = close and (steps == 1).mean() >= _NEARLY_ALL, steps.sum() + 1
    grid = Grid(g.ELAPSED, stride, line.times[line.ends], fit=g.LOOSE)
    return Proposal(grid, points, holds) if holds.any() else None


def whole_steps(moves: Ints, stride: Any) -> Ints:
    """The nearest number of steps in each move, and at least 1."""
    return np.asarray(np.maximum((moves + stride // 2) // stride, 1))


def _multiples(line: Timeline, gaps: int | None) -> Proposal:
    """Moves that are multiples of one step. Failing that, there is no grid, only a mean pace."""
    stride = line.divisor(line.elapsed)
    scale = own_scale(line.axis, line.times[line.starts], line.times[line.ends])
    points = line.span(line.times) // stride + 1
    regular = line.share(line.elapsed, stride) >= _believable(gaps)
    if gaps is None:  # codes such as 202052, 202101 must not pass for a count with gaps
        regular &= (scale != g.COUNT) | (points <= 1.4 * line.counts)
    stride = np.where(regular, stride, (line.pace + stride // 2) // stride * stride)
    grid = Grid(scale, stride, line.times[line.ends], fit=g.IRREGULAR * ~regular)
    return Proposal(grid, np.where(regular, points, line.counts), np.ones(line.size, dtype=bool))


_CALENDARS = (_months, _half_months, _weeks, _opening_times, _days)
_DATED = (_one_row, _even, *_CALENDARS, _drifting, _multiples)
_UNDATED = (_one_row, _even, _multiples)


def follow(line: Timeline, before: Grid) -> tuple[Grid, Ints, Ints]:
    """As `infer`, for rows that continue known grids; also each row's steps since the one before.

    Points count from the old last position.
    """
    steps = before.each(line.spread).steps(line.axis, line.times)
    moves = steps - np.roll(steps, 1)
    moves[line.starts] = steps[line.starts]
    irregular = before.fit == g.IRREGULAR
    points = np.where(irregular, line.counts, steps[line.ends])
    free = irregular | g.drifts(before)
    last = np.where(free, line.times[line.ends], before.last + points * before.stride)
    return before._replace(last=last), points, moves


def impose(line: Timeline, grid: Grid, cycle: Any, gaps: int | None) -> tuple[Grid, Ints, Ints]:
    """As `follow`, for whole series. Each starts at the tick of `cycle` nearest its first row."""
    if np.any(grid.clock == ANY):
        grid = grid._replace(clock=line.clock[line.starts])
    if np.any(grid.days == ANY):
        month = g.month_of(line.day)
        grid = grid._replace(days=_day_of_month(line, month, line.day - g.first_day(month) + 1)[0])
    first = grid.ticks(line.axis, line.times[line.starts])
    first = first - (first - grid.last + cycle // 2) % cycle + cycle // 2
    grid, points, moves = follow(line, grid._replace(last=first - grid.stride))
    holidays = _only_holidays(line, grid, moves, points)
    usual = np.where(grid.fit >= g.LOOSE, grid.gaps, g.SKIP * holidays)
    return grid._replace(gaps=usual if gaps is None else gaps), points, moves
