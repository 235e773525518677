"""The report on many series: how well they can be forecast, and the largest in view."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise._checks import plural
from lagwise._report.dataset import Dataset, backtest_plan
from lagwise._report.pages import MOST_ROWS, Page, Section, Table
from lagwise._report.report import forecast_chart, outlook
from lagwise._report.sections import backtest_section

_MOST_CHARTS = 8


def overview_page(dataset: Dataset, steps: int, period: Any, level: Any, future: Any) -> Page:
    """A study of the largest series, by the sum of their absolute values."""
    table, ids = dataset.data, dataset.data["unique_id"]
    sizes = table["y"].abs().groupby(ids, sort=False).sum()
    largest = sizes.nlargest(MOST_ROWS).index
    dataset = replace(dataset, data=table[ids.isin(largest)])
    forecasts = dataset.call("forecast", steps, period=period, level=level, future_exog=future)
    failed = dataset.problems(forecasts)
    horizon, folds = backtest_plan(len(dataset.typical().values), steps)
    tested = dataset.call("backtest", horizon, folds=folds, period=period, level=level)
    keys = [key for key in largest if key in forecasts]
    summary = _summary(keys, forecasts, tested, dataset.call("find_anomalies", period=period))
    wins = int((summary["MAE"] < summary["Baseline MAE"]).sum())
    scope = f"the {len(largest):,} largest" if len(largest) < len(sizes) else "all"
    sections = {
        "Backtest": backtest_section(tested, folds, horizon, []),
        "What was read and assumed": Section(
            f"The file holds {len(sizes):,} series, and this report covers {scope} of them. For "
            "the whole study of one, choose it with --series.",
            notes=[*table.attrs["notes"], *failed],
        ),
        "Every series": Section(
            f"For {wins:,} of the {len(tested):,} series tested, the model beat even the baseline "
            "that turned out best for that series.",
            tables=[Table.of(summary, alike=False)],
        ),
    }
    for key in keys[:_MOST_CHARTS]:
        forecast = forecasts[key]
        chart = forecast_chart(f"{key} and its forecast", forecast)
        sections[f"Forecast of {key}"] = Section(outlook(forecast), [chart])
    return Page(
        title=dataset.source,
        subtitle=f"{len(sizes):,} series, {plural(len(table), 'row')}",
        answer=[
            f"{len(keys):,} series are forecast {plural(steps, 'step')} ahead.",
            tested.verdict,
        ],
        figures=[
            ("Series forecast", f"{len(keys):,}", f"{len(failed):,} with problems"),
            ("Beat all three baselines", f"{wins:,}", f"of {len(tested):,} tested"),
            ("Anomalies", f"{summary['Anomalies'].sum():,}", "in these series together"),
        ],
        chart=None,
        sections=sections,
        problems=failed,
    )


def _summary(keys: list[Any], forecasts: Any, tested: Any, anomalies: Any) -> Any:
    """One row a series."""
    points = dict(zip(forecasts.ids, forecasts.point, strict=True))
    rows = []
    for key in keys:
        errors = tested[key].scores["mae"] if key in tested else pd.Series([np.nan] * 2)
        found = len(anomalies[key])
        rows.append((str(key), *points[key][[0, -1]], errors.iloc[0], errors.iloc[1:].min(), found))
    columns = ["Series", "First forecast", "Last forecast", "MAE", "Baseline MAE", "Anomalies"]
    return pd.DataFrame(rows, columns=columns)
