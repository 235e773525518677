"""What a report says first: the total ahead, the same period a year before, and the reasons."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import lagwise as lw
from lagwise._calendar.axis import DAY
from lagwise._checks import plural
from lagwise._input.observed import Observed
from lagwise._models.components import BASELINE, CALENDAR
from lagwise._models.sums import MOST_SUMMED
from lagwise._report.pages import Chart, Figure, Section, Table, cells, time_cells

#: A component is named among the reasons if it moves some step by this share of the forecast.
_NOTABLE = 0.005
_MOST_REASONS = 3
_DRAWABLE = re.compile("[ -~\xa1-\u017f“”]{1,60}")
_SEASONS = {"hourly": DAY / 24, "daily": DAY, "weekly": 7 * DAY, "yearly": 365.25 * DAY}


class Earlier(NamedTuple):
    """The stretch of a series that its first `steps` ahead are compared with."""

    total: float
    steps: int
    name: str

    @classmethod
    def of(cls, observed: Observed, steps: int) -> Earlier | None:
        """The same period a year before or else the last steps; None if they have gaps."""
        calendar, n = observed.calendar, observed.length
        starts = {"the period just ended": n - steps}
        if calendar.axis.dated:
            ahead = pd.DatetimeIndex(calendar.local_times(np.array([n])).view("M8[us]"))
            before = (ahead - pd.DateOffset(years=1)).as_unit("us").to_numpy().view(np.int64)
            start = int(calendar.positions(calendar.axis.instants(before))[0])
            starts = {"the same period a year before": start} | starts
        for name, start in starts.items():
            values = observed.values[max(start, 0) : start + steps]
            if 0 <= start < n and not np.isnan(values).any():
                return cls(float(values.sum()), len(values), name)
        return None


def change(now: float, before: float) -> str:
    """As a share, where that has a meaning."""
    if before > 0 and now >= 0:
        size = f"{abs(now / before - 1):,.{0 if abs(now - before) >= 0.1 * before else 1}%}"
    else:
        (size,) = cells([abs(now - before)])
    same = np.isclose(now, before, 5e-4, 0)
    return "about the same as" if same else f"{size} {'more' if now > before else 'less'} than"


def horizon(forecast: lw.Forecast[Any]) -> list[str]:
    """The first and the last time ahead."""
    observed = forecast._sample
    if observed.periods is None and forecast.index[0] == len(observed.values):  # only positions
        return [f"step {step:,}" for step in (1, len(forecast))]
    return time_cells(forecast.index[[0, -1]], observed)


def the_total(forecast: lw.Forecast[Any]) -> tuple[list[str], list[Figure]]:
    """The total with its range, and how it compares: in sentences, and as key figures."""
    steps, span = len(forecast), " to ".join(dict.fromkeys(horizon(forecast)))
    if steps > MOST_SUMMED:
        return [], []
    level, running = min(forecast.levels, default=80), forecast.cumulative()
    sums = np.column_stack([running.point, *running.interval(level)])
    (point, lower, upper), (average,) = cells(sums[-1]), cells([sums[-1, 0] / steps])
    each = f", or {average} per {forecast._sample.calendar.step}" * (steps > 1)
    answer = [f"The total for {span} is forecast at {point}{each}."]
    answer.append(f"With {level:g}% probability it lies between {lower} and {upper}.")
    figures = [(f"Total for {span}", point, f"{level:g}% range: {lower} to {upper}")]
    if earlier := Earlier.of(forecast._sample, steps):
        now = sums[earlier.steps - 1, 0]
        (part, before), moved = cells([now, earlier.total]), change(now, earlier.total)
        first = f"the first {plural(earlier.steps, 'step')}"
        subject = "That is" if earlier.steps == steps else f"At {part}, the total for {first} is"
        answer.append(f"{subject} {moved} the {before} of {earlier.name}.")
        subject = "The forecast" if earlier.steps == steps else f"The total for {first}"
        figures.append((earlier.name.capitalize(), before, f"{subject} is {moved} this"))
    return answer, figures


def the_reasons(forecast: lw.Forecast[Any]) -> tuple[str, Section]:
    """What drives the forecast: a sentence for the opening, and its section."""
    from lagwise._draw.components import draw_components

    table = forecast.components()
    table = table.loc[:, table.any() | (table.columns == BASELINE)]
    names = {name: _in_words(name, forecast._sample) for name in table}
    first, last = cells(table[BASELINE].iloc[[0, -1]])
    course = f"stays at {first}" if first == last else f"goes from {first} to {last}"
    reach = table.drop(columns=BASELINE).abs().max().sort_values(ascending=False)
    notable = reach[reach > _NOTABLE * np.abs(np.asarray(forecast.point)).mean()][:_MOST_REASONS]
    moves = [f"{names[name]} {_effect(table[name], reach.max())}" for name in notable.index]
    finding = f"The underlying level {course}"
    finding += f"; {'; '.join(moves)}." if moves else ", and nothing else moves the forecast much."
    rows = pd.DataFrame({"Component": [x[:1].upper() + x[1:] for x in names.values()]})
    for heading, column in {"Sum": table.sum(), "Least": table.min(), "Most": table.max()}.items():
        rows[heading] = column.to_numpy()
    # The plots' font has few scripts, so a name in another gives way to its row in the table.
    titles = [x if _DRAWABLE.fullmatch(x) else f"row {i}" for i, x in enumerate(names.values(), 1)]
    parts = dict(zip(titles, table.to_numpy().T, strict=True))
    chart = Chart.of("The forecast's components", lambda: draw_components(forecast.index, parts))
    note = "They add up to the median of each step, and show association, not cause."
    return finding, Section(finding, [chart], [Table.of(rows)], [note])


def the_trust(result: lw.Backtest) -> tuple[list[str], list[Figure]]:
    """How far past totals were off, and how often the intervals held."""
    rows = result.forecasts.dropna(subset="actual")
    totals = rows.groupby("fold")[["actual", "point", "mean"]].sum()
    if not len(totals):
        return [result.verdict], []
    miss, size = (totals["mean"] - totals["actual"]).abs().mean(), totals["actual"].abs().mean()
    off = f"{miss / size:.1%}" if size and (rows["actual"] >= 0).all() else cells([miss])[0]
    tests = f"{plural(len(totals), 'past test')} of {plural(int(rows['step'].max()), 'step')}"
    held = [
        f"{str(name).removeprefix('coverage_')}% intervals held {share:.0%} of the values"
        for name, share in result.scores.loc["model"].dropna().items()
        if str(name).startswith("coverage_")
    ]
    sentence = f"In {tests}, the total was off by {off} on average"
    sentence += f", and the {held[0]}." if held else "."
    return [sentence, result.verdict], [("Usual miss of a total", off, f"In {tests}")]


def _in_words(name: Any, observed: Observed) -> str:
    if name in (BASELINE, CALENDAR):
        return "the underlying level" if name == BASELINE else "the calendar"
    if name in observed.regressor_names or not name.startswith("season_"):
        return f"“{name}”"
    period, calendar = float(name.removeprefix("season_")), observed.calendar
    if calendar.axis.dated:
        length = np.ptp(calendar.times(observed.length + np.array([0, round(period)])))
        for word, usual in _SEASONS.items():
            if abs(length / usual - 1) < 0.08:
                return f"the {word} season"
    return f"the season of {period:g} steps"


def _effect(part: Any, largest: float) -> str:
    most, least, *_ = cells([max(part.max(), 0), max(-part.min(), 0), largest, largest, largest])
    ways = [f"adds at most {most}"] * bool(part.max() > 0)
    ways += [f"takes off at most {least}"] * bool(part.min() < 0)
    return " and ".join(ways)
