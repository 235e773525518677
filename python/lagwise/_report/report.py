"""The whole study of one series, as one HTML file."""

from pathlib import Path
from typing import Any

import numpy as np

import lagwise as lw
from lagwise._checks import listed, plural
from lagwise._explore.periods import Period
from lagwise._input.files import PathLike, check_outputs, checked_path, write_atomically
from lagwise._input.levels import Levels
from lagwise._report import sections
from lagwise._report.dataset import Dataset, backtest_plan
from lagwise._report.decision import horizon, the_reasons, the_total, the_trust
from lagwise._report.pages import Chart, Figure, Page, Section, cells, time_cells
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

    It opens with the total over the horizon, the same period a year before, what drives it and how
    far to trust it. Then come the backtest, what was assumed, decomposition, stationarity,
    correlations, spectrum, the best single model, anomalies and the forecast table.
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
    (trust, skill), backtest = _backtest(study, forecast)
    (answer, figures), (reasons, drivers) = the_total(forecast), the_reasons(forecast)
    notes = [*about.get("notes", ()), *forecast.notes]
    notes += [f"Source: {about['credit']}."] if "credit" in about else []
    if study.exog:
        notes.append(
            "The forecast, its backtest, the best model and the anomalies use "
            f"{listed(study.exog)}. The other sections study the series alone."
        )
    table = Section(
        f"{outlook(forecast)} These are the medians for {plural(len(forecast), 'step')}, from "
        f"{forecast.model}, and the bounds that each value should stay within.",
        tables=[sections.time_table(forecast.to_frame(), observed)],
    )
    first, last = time_cells(observed.labels(0, length)[[0, -1]], observed)
    facts = [about.get("description") or source, f"{plural(length, 'value')}, {first} to {last}"]
    name = source or "Time series" if observed.name is None else observed.name
    return Page(
        title=str(name if title is None else title),
        subtitle=" · ".join(map(str, filter(None, facts))),
        answer=answer or [outlook(forecast)],
        figures=[*figures, *skill],
        chart=forecast_chart("The series and its forecast", forecast),
        sections={
            "What drives it": drivers,
            "Backtest": backtest,
            "What was read and assumed": sections.data_section(observed, notes),
            **study.sections(),
            "Forecast table": table,
        },
        remarks={"What drives it": reasons, "How far to trust it": " ".join(trust)},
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
    values, times = cells(np.asarray(forecast.point)[[0, -1]]), horizon(forecast)
    ends = dict.fromkeys(f"{value} for {time}" for value, time in zip(values, times, strict=True))
    return f"The forecast is {' and '.join(ends)}."


def _backtest(
    study: sections.Study, forecast: lw.Forecast[Any]
) -> tuple[tuple[list[str], list[Figure]], Section]:
    """How far to trust the forecast, in sentences and a key figure; and its section."""
    steps, folds = backtest_plan(len(study.y), len(forecast))
    # Estimates hardly move while a series grows by a few percent.
    plan: Any = {"folds": folds, "refit": steps * folds > 0.05 * len(study.y)}
    try:
        result = lw.backtest(study.y, steps, level=forecast.levels, **plan, **study.options)
    except lw.InputError:
        verdict = "There are too few values to test it against naive baselines."
        return ([verdict], []), Section(verdict.replace(" it ", " the forecast "))
    chart = Chart.of("Past forecasts over the series, and their errors", result.plot)
    return the_trust(result), sections.backtest_section(result, folds, steps, [chart])
