"""The whole study of one series, as one HTML file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

import lagwise as lw
from lagwise._checks import plural
from lagwise._explore.periods import Period
from lagwise._input.files import PathLike, check_outputs, checked_path, write_atomically
from lagwise._input.levels import Levels
from lagwise._read.table import listed
from lagwise._report import sections
from lagwise._report.dataset import Dataset, backtest_plan
from lagwise._report.pages import Chart, Page, Section, cells, time_cells
from lagwise._types import Freq, Gaps, SeriesLike


def report(
    y: SeriesLike,
    path: PathLike,
    *,
    steps: int | None = None,
    period: Period = "auto",
    level: Levels = (80, 95),
    exog: Any = None,
    future_exog: Any = None,
    holidays: Any = None,
    gaps: Gaps = None,
    freq: Freq = None,
    title: str | None = None,
) -> Path:
    """Write the whole study of a series as one self-contained HTML file.

    It opens with the forecast and its backtest, and goes on to what was assumed, decomposition,
    stationarity, correlations, spectrum, the best single model, anomalies and the forecast table.
    One finite value is enough: a section that the series cannot carry says why.

    Parameters
    ----------
    y : series
    path : str or path
        Any file but the one from which `read` took the series.
    steps : int, optional
        By default a season or two of the calendar's, and at most half the series' length;
        with regressors, it must match `future_exog`.
    period, level, exog, future_exog, holidays, gaps, freq
        As for `forecast`. The regressors enter the forecast, its backtest and the best model.
    title : str, optional
        By default the series' name.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Examples
    --------
    >>> page = lw.report(lw.datasets.load("airline"), "airline.html")
    >>> "The model beats every baseline" in page.read_text(encoding="utf-8")
    True
    """
    target, file = checked_path(path), getattr(y, "attrs", {}).get("file")
    check_outputs(file, target)
    dataset = Dataset(
        y, {"gaps": gaps, "freq": freq}, Path(file or "").name, exog, holidays=holidays
    )
    page = series_page(dataset, dataset.steps(steps), period, level, future_exog, title)
    write_atomically(target, page.html().encode())
    return target


def series_page(
    dataset: Dataset,
    steps: int,
    period: Period,
    level: Levels,
    future: Any,
    title: str | None = None,
) -> Page:
    observed, source = dataset.typical(), dataset.source
    length, about = len(observed.values), getattr(dataset.data, "attrs", {})
    forecast = dataset.call("forecast", steps, period=period, level=level, future_exog=future)
    study = sections.Study.of(observed, dataset.exog, period, dataset.dates)
    verdict, skill, backtest = _backtest(study, forecast)
    notes = [*about.get("notes", ()), *forecast.notes]
    notes += [f"Source: {about['credit']}."] if "credit" in about else []
    if study.exog:
        notes.append(
            "The forecast, its backtest, the best model and the anomalies use "
            f"{listed(study.exog)}. The other sections study the series alone."
        )
    table = Section(
        f"The median forecast for {plural(len(forecast), 'step')}, from {forecast.model}, and the "
        "bounds that each value should stay within.",
        tables=[sections.time_table(forecast.to_frame(), observed)],
    )
    first, last = time_cells(observed.labels(0, length)[[0, -1]], observed)
    facts = [about.get("description") or source, f"{plural(length, 'value')}, {first} to {last}"]
    name = source or "Time series" if observed.name is None else observed.name
    return Page(
        title=str(name if title is None else title),
        subtitle=" · ".join(map(str, filter(None, facts))),
        answer=[outlook(forecast), verdict],
        figures=[*_figures(forecast), *skill],
        chart=forecast_chart("The series and its forecast", forecast),
        sections={
            "Backtest": backtest,
            "What was read and assumed": sections.data_section(observed, notes),
            **study.sections(),
            "Forecast table": table,
        },
    )


def forecast_chart(description: str, forecast: lw.Forecast[Any]) -> Chart:
    """The forecast after as much history as leaves it easy to see."""
    from lagwise._draw.forecasts import draw_forecast

    observed = forecast._sample
    length = len(observed.values)
    start = max(length - max(8 * len(forecast), 150), 0)
    past = observed.labels(start, length), observed.values[start:]
    bands: Any = {x: tuple(map(np.asarray, forecast.interval(x))) for x in forecast.levels}
    point = np.asarray(forecast.point)
    return Chart.of(description, lambda: draw_forecast(*past, forecast.index, point, bands))


def outlook(forecast: lw.Forecast[Any]) -> str:
    """Where the forecast starts and ends, in words."""
    values, times = cells(np.asarray(forecast.point)[[0, -1]]), _ends(forecast)
    ends = dict.fromkeys(f"{value} for {time}" for value, time in zip(values, times, strict=True))
    return f"The forecast is {' and '.join(ends)}."


def _ends(forecast: lw.Forecast[Any]) -> list[str]:
    """The first and the last time ahead."""
    observed = forecast._sample
    if observed.periods is None and forecast.index[0] == len(observed.values):  # only positions
        return [f"step {step:,}" for step in (1, len(forecast))]
    return time_cells(forecast.index[[0, -1]], observed)


def _figures(forecast: lw.Forecast[Any]) -> list[tuple[str, str, str]]:
    """The first and the last step, each with its widest interval."""
    level, times = max(forecast.levels, default=95), _ends(forecast)
    rows = np.column_stack([forecast.point, *forecast.interval(level)])[[0, -1]]
    return [
        (f"Forecast for {time}", point, f"{level:g}% interval: {lower} to {upper}")
        for time, (point, lower, upper) in dict(zip(times, map(cells, rows), strict=True)).items()
    ]


def _backtest(
    study: sections.Study, forecast: lw.Forecast[Any]
) -> tuple[str, list[tuple[str, str, str]], Section]:
    """The verdict, its key figure and its section."""
    steps, folds = backtest_plan(len(study.y), len(forecast))
    # Estimates hardly move while a series grows by a few percent.
    plan: Any = {"folds": folds, "refit": steps * folds > 0.05 * len(study.y)}
    try:
        result = lw.backtest(study.y, steps, level=forecast.levels, **plan, **study.options)
    except lw.InputError:
        verdict = "There are too few values to test it against naive baselines."
        return verdict, [], Section(verdict.replace(" it ", " the forecast "))
    errors = result.scores["mae"]
    ours, theirs = cells([errors["model"], errors.iloc[1:].min()])
    skill = "Mean absolute error in the backtest", ours, f"Best naive baseline: {theirs}"
    chart = Chart.of("Past forecasts over the series, and their errors", result.plot)
    return result.verdict, [skill], sections.backtest_section(result, folds, steps, [chart])
