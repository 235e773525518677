"""The report on many series: which of them need a look, and how well they can be forecast."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise._checks import plural
from lagwise._report.dataset import Dataset, backtest_plan
from lagwise._report.decision import Earlier, change
from lagwise._report.hierarchy import keys_in, names_of, with_sums
from lagwise._report.pages import MOST_ROWS, Page, Section, Table, cells
from lagwise._report.report import forecast_chart, outlook
from lagwise._report.sections import backtest_section

_MOST_SERIES, _MOST_CHARTS = 2000, 8
#: A series needs a look if its last value is so many standard deviations from its forecast; if its
#: total is so many times, or that part of, the earlier one; or if its error is so many times a
#: baseline's.
_SURPRISE, _CHANGE, _WORSE = 3.0, 1.5, 1.5


def overview_page(dataset: Dataset, steps: int, period: Any, level: Any, future: Any) -> Page:
    """A study of the largest series, by the sum of their absolute values, and of any sums."""
    table, ids = dataset.data, dataset.data["unique_id"]
    sizes = table["y"].abs().groupby(ids, sort=False).sum()
    largest = sizes.nlargest(_MOST_SERIES).index
    whole, dataset = dataset, replace(dataset, data=table[ids.isin(largest)], hierarchy=None)
    source = dataset if whole.hierarchy is None else whole  # sums need all their members
    forecasts = source.call("forecast", steps, period=period, level=level, future_exog=future)
    failed, names = dataset.problems(forecasts), names_of(source, forecasts.keys())
    keys = {name: key for key, name in names.items()}
    horizon, folds = backtest_plan(len(dataset.typical().values), steps)
    tested = dataset.call("backtest", horizon, folds=folds, period=period, level=level)
    every = _facts(forecasts, tested, names)
    facts = every.reindex([name for name in largest if name in keys])
    sums = every[~every.index.isin(sizes.index)]
    doubts = _ranked(facts)
    scope = f"the {len(largest):,} largest" if len(largest) < len(sizes) else "all"
    wins = int((facts["error"] < facts["baseline"]).sum())
    look = f"{len(doubts):,} of them need{'s' * (len(doubts) == 1)} a look"
    look += (
        f"{', above all' if len(doubts) > 1 else ':'} {doubts.index[0]}." if len(doubts) else "."
    )
    sections = {
        "Series that need a look": _doubts_section(doubts, failed),
        "Every series": _series_section(dataset, facts, period),
        "Backtest": backtest_section(tested, folds, horizon, []),
        "What was read and assumed": Section(
            f"The file holds {len(sizes):,} series, and this report covers {scope} of them. For "
            "the whole study of one, choose it with --series.",
            notes=table.attrs["notes"],
        ),
    }
    for name in list(dict.fromkeys([*doubts.index, *facts.index]))[:_MOST_CHARTS]:
        forecast, why = forecasts[keys[name]], doubts.get(name, "")
        chart = forecast_chart(f"{name} and its forecast", forecast)
        sections[f"Forecast of {name}"] = Section(f"{outlook(forecast)} {why}".strip(), [chart])
    page = Page(
        title=dataset.source,
        subtitle=f"{len(sizes):,} series, {plural(len(table), 'row')}",
        answer=[
            f"{len(facts):,} series are forecast {plural(steps, 'step')} ahead. {look}",
            tested.verdict,
        ],
        figures=[
            ("Series forecast", f"{len(facts):,}", f"{len(failed):,} with problems"),
            ("Need a look", f"{len(doubts):,}", "Ranked below"),
            ("Beat every baseline", f"{wins:,}", f"of {len(tested):,} tested"),
        ],
        chart=None,
        sections=sections,
        problems=failed,
    )
    if len(sums):
        page = with_sums(page, forecasts[keys[sums.index[0]]], sums.index[0], _totals(sums))
    return page


def _facts(forecasts: Any, tested: Any, names: dict[Any, Any]) -> Any:
    """One row a series that has a forecast."""
    totals, last, rows = forecasts.total(), forecasts.model.score(), {}
    last.index = [names.get(key) for key in keys_in(last[list(forecasts._panel.layout.ids)])]
    sums = np.hstack([totals.point, *totals.interval(80)])
    for i in forecasts._solved.tolist():
        key, row = (
            names[forecasts._panel.keys[i]],
            dict(zip(("total", "low", "high"), sums[i], strict=True)),
        )
        if earlier := Earlier.of(forecasts._panel.series(i), forecasts.mean.shape[1]):
            ahead = forecasts.mean[i, : earlier.steps].sum()
            row |= {"ahead": ahead, "before": earlier.total, "when": earlier.name}
        if key in tested:
            own = tested[key]
            errors = own.scores[own.measure]
            row |= {"error": errors.iloc[0], "baseline": errors.iloc[1:].min()}
        rows[key] = row
    columns = ["total", "low", "high", "ahead", "before", "when", "error", "baseline"]
    facts = pd.DataFrame(list(rows.values()), list(rows), columns)
    facts = facts.join(last[["actual", "point", "score"]])
    ends = pd.Series(forecasts._panel.calendar.ends[forecasts._solved], facts.index)
    return facts.assign(early=ends < ends.quantile(0.75, "higher"))


def _doubts(row: Any) -> Iterator[tuple[float, str]]:
    """Each reason to look at a series, with how many times its limit it comes to."""
    if abs(row.score) >= _SURPRISE:
        actual, point = cells([row.actual, row.point])
        yield abs(row.score) / _SURPRISE, f"Its last value is {actual}, where {point} was expected."
    # A small count can double by chance, so the change must also exceed the forecast's range.
    if row.before > 0 and abs(row.ahead - row.before) > (row.high - row.low) / 2:
        ratio = max(row.ahead / row.before, row.before / max(row.ahead, 0.1 * row.before))
        if ratio >= _CHANGE:
            yield ratio / _CHANGE, f"Its forecast is {change(row.ahead, row.before)} {row.when}."
    if row.error >= _WORSE * row.baseline > 0:
        ratio = row.error / row.baseline
        yield ratio / _WORSE, f"Its errors in the backtest were {ratio:,.1f} times a baseline's."
    if row.early:
        yield 1.0, "Its rows end before the others'."


def _ranked(facts: Any) -> Any:
    """The reasons of the series that have any, the gravest first. Of equals, the larger is."""
    found = {row.Index: sorted(_doubts(row), reverse=True) for row in facts.itertuples()}
    keys = sorted(filter(found.get, found), key=lambda key: -found[key][0][0])
    return pd.Series([" ".join(why for _, why in found[key]) for key in keys], keys, object)


def _doubts_section(doubts: Any, failed: list[str]) -> Section:
    if not len(doubts):
        return Section("Among the series that were forecast, nothing stands out.", notes=failed)
    table = pd.DataFrame({"Series": doubts.index.map(str), "Why": doubts.to_numpy()})
    finding = "The first is the furthest beyond what is usual."
    return Section(finding, tables=[Table.of(table)], notes=failed)


def _totals(facts: Any) -> dict[str, Any]:
    return {
        "Series": facts.index.map(str),
        "Total": facts["total"],
        "Change": (facts["ahead"] / facts["before"].where(facts["before"] > 0) - 1).map(_percent),
        "Low": facts["low"],
        "High": facts["high"],
    }


def _series_section(dataset: Dataset, facts: Any, period: Any) -> Section:
    shown = facts.index[:MOST_ROWS]
    some = replace(dataset, data=dataset.data[dataset.data["unique_id"].isin(shown)])
    found = some.call("find_anomalies", period=period).to_frame()["unique_id"].value_counts()
    table = _totals(facts) | {
        "Error": (facts["error"] / facts["baseline"].where(facts["baseline"] > 0) - 1).map(
            _percent
        ),
        "Anomalies": found.reindex(facts.index, fill_value=0),
    }
    rows = Table.of(pd.DataFrame(table), alike=False)
    return Section(
        "The total over the horizon, with its 80% range. The change is from the same period a year "
        "before, or else from the period just ended. The error in the backtest is compared with "
        "that of the baseline that turned out best for the series.",
        tables=[rows._replace(numeric=[False] + [True] * (len(table) - 1))],
    )


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:+z,.0%}"
