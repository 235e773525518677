"""Forecasts, backtests and anomalies, each against the series' history."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lagwise._draw import style
from lagwise._draw.lines import extremes, line, times, whole_numbers
from lagwise._types import Floats, Ints

_MARKERS = ("o", "s", "^", "D")


def draw_forecast(
    history_labels: Any,
    history: Floats,
    labels: Any,
    point: Floats,
    bands: Mapping[float, tuple[Floats, Floats]],
    *,
    actual: Floats | None = None,
    name: object = None,
    ax: Axes | None = None,
) -> Axes:
    """The history, then the forecast inside its bands. An unbounded band runs off the plot."""
    ax = style.axes(ax, 4.2)
    past, future = times(ax, history_labels), times(ax, labels, len(history))
    line(ax, past, history, style.INK, label="observed")
    line(ax, future, point, style.BLUE, 1.8, label="forecast")
    if len(history):
        ax.plot([past[-1], future[0]], [history[-1], point[0]], ":", color=style.BLUE, linewidth=1)
    lines = [history, point]
    if actual is not None:
        line(ax, future, actual, style.RED, label="actual")
        lines.append(actual)
    low, high = _limits(lines, [bound for band in bands.values() for bound in band])
    kept = extremes(point)
    x = future[kept]
    if len(future) == 1:
        half_step = 0.3 * (future[0] - past[-1]) if len(past) else 0.3
        x, kept = future[0] + np.array([-half_step, half_step]), np.array([0, 0])
    for rank, level in enumerate(sorted(bands)):
        lower, upper = (bound[kept].clip(2 * low - high, 2 * high - low) for bound in bands[level])
        shade = 0.28 / (1 + 0.7 * rank)
        ax.fill_between(x, lower, upper, color=style.BLUE, alpha=shade, lw=0, label=f"{level:g}%")
    ax.set_ylim(low, high)
    style.caption(ax, "Forecast", y=name)
    style.legend(ax)
    return ax


def draw_backtest(
    history_labels: Any,
    history: Floats,
    folds: Sequence[tuple[Any, Floats]],
    errors: Mapping[str, Floats],
    *,
    name: object = None,
) -> Figure:
    """Each fold's forecast over the series, and each method's error by horizon, the first bold."""
    figure, (above, below) = style.panels(2, 1, 6.6, height_ratios=[3, 2])
    past = times(above, history_labels)
    # Against the whole of a long series, the folds would be a smudge at its end.
    tested = np.count_nonzero(past >= times(above, folds[0][0])[0]) if folds else len(past)
    shown = slice(-max(3 * int(tested), 200), None)
    line(above, past[shown], history[shown], style.INK, label="observed")
    if folds:
        # One line with a break after each fold: thousands of folds cost no more than one.
        x = np.concatenate([np.append(times(above, labels), np.nan) for labels, _ in folds])
        y = np.concatenate([np.append(point, np.nan) for _, point in folds])
        starts = np.cumsum([0] + [len(point) + 1 for _, point in folds[:-1]])
        above.plot(x, y, color=style.BLUE, linewidth=1.5, label="forecasts")
        above.plot(x[starts], y[starts], "o", color=style.BLUE, markersize=3.5)
    style.caption(above, "Backtest", y=name)
    for i, (method, error) in enumerate(errors.items()):
        steps = np.arange(1.0, len(error) + 1)
        colour = style.CYCLE[i % len(style.CYCLE)]
        marker = "o" if len(error) <= 30 else ""
        line(below, steps, error, colour, 1.1 if i else 2.2, label=method, marker=marker, ms=3.5)
    whole_numbers(below)
    below.set_ylim(bottom=0)
    style.caption(below, "Error by horizon", "steps ahead", "mean absolute error")
    style.legend(above)
    style.legend(below)
    return figure


def draw_anomalies(
    labels: Any,
    values: Floats,
    cleaned: Floats,
    positions: Ints,
    kinds: Sequence[str],
    *,
    name: object = None,
    ax: Axes | None = None,
) -> Axes:
    """The series over its cleaned version, with a marker of its kind on each anomaly."""
    ax = style.axes(ax, 4.2)
    x = times(ax, labels)
    line(ax, x, values, style.INK, label="observed", zorder=2.5)
    if len(positions):
        line(ax, x, cleaned, style.SKY, label="cleaned")
    colours = (style.RED, style.GREEN, style.ORANGE, style.PURPLE)
    for i, kind in enumerate(dict.fromkeys(kinds)):
        at = positions[np.asarray(kinds) == kind]
        ring: dict[str, Any] = {"color": colours[i % 4], "mfc": "none", "mew": 1.6, "ms": 8}
        ax.plot(x[at], values[at], _MARKERS[i % 4], label=kind, zorder=3, **ring)
    style.caption(ax, "Anomalies" if len(positions) else "No anomalies", y=name)
    style.legend(ax)
    return ax


def _limits(lines: list[Floats], bounds: list[Floats]) -> tuple[float, float]:
    """Room for the lines, and for as much of the bounds as leaves the lines readable."""
    values = np.concatenate(lines)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    reach = 3 * ((high - low) or abs(high) or 1.0)
    edges = np.concatenate([[low, high], *bounds])
    edges = edges[np.isfinite(edges)].clip(low - reach, high + reach)
    margin = 0.05 * (np.ptp(edges) or reach)
    return float(edges.min() - margin), float(edges.max() + margin)
