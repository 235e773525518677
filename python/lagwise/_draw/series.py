"""A series against time: alone, in parts, by season, and with its breaks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lagwise._draw import style
from lagwise._draw.lines import extremes, isolated, line, times, whole_numbers
from lagwise._types import Floats, Ints

_MOST_SEASONS = 150
_MOST_NAMES = 12


def draw_series(
    labels: Any, values: Floats, *, name: object = None, ax: Axes | None = None
) -> Axes:
    """The time plot."""
    ax = style.axes(ax)
    line(ax, times(ax, labels), values, style.INK)
    style.caption(ax, name)
    return ax


def draw_decomposition(
    labels: Any,
    values: Floats,
    trend: Floats,
    seasonals: Mapping[int, Floats],
    remainder: Floats,
    *,
    neutral: float,
    name: object = None,
) -> Figure:
    """The series over its parts. Seasons and remainder swing about `neutral`."""
    parts = {"Observed" if name is None else f"Observed: {name}": values, "Trend": trend}
    parts |= {f"Season, period {period}": part for period, part in seasonals.items()}
    parts["Remainder"] = remainder
    figure, rows = style.panels(len(parts), 1, 1.7 * len(parts) + 0.3, sharex=True)
    x = times(rows[-1], labels)
    for i, (ax, (title, part)) in enumerate(zip(rows, parts.items(), strict=True)):
        if i > 1:
            ax.axhline(neutral, color=style.GREY, linewidth=0.8)
        line(ax, x, part, style.BLUE if i else style.INK)
        style.caption(ax, title)
    return figure


def draw_breaks(
    labels: Any,
    values: Floats,
    positions: Ints,
    kinds: Sequence[str],
    *,
    name: object = None,
    ax: Axes | None = None,
) -> Axes:
    """The series, with a vertical line between the two values on either side of each break."""
    ax = style.axes(ax)
    x = times(ax, labels)
    line(ax, x, values, style.INK)
    for kind, colour in (("level", style.RED), ("variance", style.GREEN)):
        if len(at := positions[[each == kind for each in kinds]]):
            full_height: dict[str, Any] = {"transform": ax.get_xaxis_transform()}
            ax.vlines(
                (x[at - 1] + x[at]) / 2,
                0,
                1,
                colour,
                "dashed",
                label=f"{kind} shift",
                **full_height,
            )
    style.caption(ax, "Breaks" if len(positions) else "No breaks", y=name)
    style.legend(ax)
    return ax


def draw_identification(
    labels: Any,
    values: Floats,
    stationary: Floats,
    correlograms: Sequence[Callable[[Axes], object]],
    *,
    treatment: str,
    name: object = None,
) -> Figure:
    """The series beside its stationary form, over that one's correlograms."""
    rows = 2 if correlograms else 1
    figure, (raw, treated, *below) = style.panels(rows, 2, 3.1 * rows)
    draw_series(labels, values, name="Observed" if name is None else name, ax=raw)
    title = f"Made stationary: {treatment}"
    draw_series(labels[len(values) - len(stationary) :], stationary, name=title, ax=treated)
    for ax, draw in zip(below, correlograms, strict=True):
        draw(ax)
    return figure


def draw_seasons(
    table: Floats,
    phases: Sequence[str] | None,
    seasons: Sequence[str] | None,
    *,
    name: object = None,
    ax: Axes | None = None,
) -> Axes:
    """Each row of `table` as a line across the season, later ones darker, under their mean.

    `phases` names the columns and `seasons` the rows. Without names they are numbered.
    """
    ax = style.axes(ax, 4.4)
    count, period = table.shape
    x = np.arange(1.0, period + 1)
    shown = np.unique(np.linspace(0, count - 1, _MOST_SEASONS).round().astype(np.int64))
    curves = [np.column_stack([x, row])[extremes(row)] for row in table[shown]]
    lines = LineCollection(curves, array=shown + 1, cmap="viridis_r", linewidths=1, alpha=0.75)
    lines.autoscale()
    ax.add_collection(lines)
    dots = [curve[isolated(curve[:, 1])] for curve in curves]
    colours = lines.to_rgba(np.repeat(shown + 1, [len(each) for each in dots]))
    across, heights = np.concatenate(dots).T
    ax.scatter(across, heights, s=6, c=colours, linewidths=0)
    seen = np.isfinite(table).sum(axis=0)
    mean = np.nansum(table, axis=0) / np.where(seen, seen, np.nan)
    line(ax, x, mean, style.RED, 2.4, label="mean")
    bar = ax.figure.colorbar(lines, ax=ax, pad=0.01, aspect=30)
    named = np.unique(np.linspace(0, count - 1, _MOST_NAMES).round().astype(np.int64)).tolist()
    bar.set_ticks(
        [i + 1 for i in named], labels=[seasons[i] if seasons else f"{i + 1}" for i in named]
    )
    bar.set_label("" if seasons else "season number", fontsize=9)
    bar.ax.tick_params(labelsize=9, color=style.GREY)
    bar.ax.spines[:].set_visible(False)
    if phases is None:
        whole_numbers(ax)
    else:
        ticks = np.sort(np.unique(phases, return_index=True)[1])  # where each name first occurs
        if len(ticks) > _MOST_NAMES:
            ticks = np.arange(0, period, 24 if period == 168 else period // 8)
        ax.set_xticks(x[ticks], [phases[i] for i in ticks.tolist()])
    style.caption(ax, f"Seasons of period {period}", None if phases else "step in the season", name)
    style.legend(ax)
    return ax
