"""A forecast and its components."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lagwise._draw import style
from lagwise._draw.lines import line, times
from lagwise._types import Floats

_MOST_PANELS = 7


def draw_components(labels: Any, parts: Mapping[str, Floats], *, name: object = None) -> Figure:
    """The sum beside the first part, then each further part that is not zero, on one scale."""
    (first, baseline), *rest = parts.items()
    shown = {title: part for title, part in rest if part.any()}
    if len(shown) > _MOST_PANELS:
        small = sorted(shown, key=lambda title: -np.abs(shown[title]).sum())[_MOST_PANELS - 1 :]
        shown[f"{len(small)} others"] = np.sum([shown.pop(title) for title in small], axis=0)
    ratios = [2] + [1] * len(shown)
    figure, (top, *below) = style.panels(
        len(ratios), 1, 1.2 * sum(ratios) + 0.6, sharex=True, height_ratios=ratios
    )
    x, marker = times(top, labels), "o" * (len(baseline) <= 30)
    total = np.sum(list(parts.values()), axis=0)
    line(top, x, total, style.BLUE, 1.8, label="forecast", marker=marker, ms=3)
    line(top, x, baseline, style.INK, label=first, marker=marker, ms=3)
    style.caption(top, "Components", y=name)
    style.legend(top)
    for i, (ax, (title, part)) in enumerate(zip(below, shown.items(), strict=True)):
        if i:
            ax.sharey(below[0])
        ax.axhline(0, color=style.GREY, linewidth=0.8)
        colour = style.CYCLE[1 + i % (len(style.CYCLE) - 1)]
        line(ax, times(ax, labels), part, colour, 1.5, marker=marker, ms=3)
        style.caption(ax, title)
    return figure
