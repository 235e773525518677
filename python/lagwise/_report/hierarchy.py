"""What a hierarchy adds to the report on many series: the grand total, and a table of sums."""

from dataclasses import replace
from typing import Any

import pandas as pd

import lagwise as lw
from lagwise._report.dataset import Dataset
from lagwise._report.decision import the_total
from lagwise._report.pages import Page, Section, Table
from lagwise._report.report import forecast_chart


def keys_in(ids: Any) -> list[Any]:
    """The key of each row of a table of id columns, as a panel has it."""
    rows = ids.astype(object).where(ids.notna(), None).itertuples(index=False, name=None)
    return [row if len(row) > 1 else row[0] for row in rows]


def names_of(dataset: Dataset, keys: list[Any]) -> dict[Any, Any]:
    """What the page calls each key: a series by its ``unique_id``, and a sum by what it covers."""
    if dataset.hierarchy is None:
        return {key: key for key in keys}
    names = dict(zip(keys_in(dataset.parts), dataset.parts.index, strict=True))
    taken = set(dataset.parts.index)

    def described(key: Any) -> str:
        parts = zip(dataset.parts, key if isinstance(key, tuple) else [key], strict=True)
        name = ", ".join(f"{column} {x}" for column, x in parts if x is not None)
        name = name or "All series together"
        return f"{name} (sum)" if name in taken else name

    return {key: names[key] if key in names else described(key) for key in keys}


def with_sums(page: Page, grand: lw.Forecast[Any], name: str, totals: dict[str, Any]) -> Page:
    """`totals` has the columns of the table of sums, whose first is the `grand` total."""
    answer, figures = the_total(grand)
    answer[:1] = [f"{name}: {first[0].lower()}{first[1:]}" for first in answer[:1]]
    table = Table.of(pd.DataFrame(totals), alike=False)
    section = Section(
        "The total over the horizon for each sum, with its 80% range.",
        tables=[table._replace(numeric=[False] + [True] * (len(totals) - 1))],
        notes=[
            "All forecasts are reconciled, so that their means add up. The totals shown are "
            "medians, which need not. The backtest takes each series alone."
        ],
    )
    return replace(
        page,
        answer=[*answer, *page.answer],
        figures=[*figures, *page.figures],
        chart=forecast_chart(f"{name}, and the forecast", grand),
        sections={"The sums": section, **page.sections},
    )
