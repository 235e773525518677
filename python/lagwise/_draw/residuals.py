"""The four views that show whether residuals are plain noise."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lagwise import _core
from lagwise._draw import style
from lagwise._draw.lines import line, times
from lagwise._types import Floats

_TAIL = 500  # quantiles drawn in full at each end, and spread over the middle


def draw_residuals(labels: Any, residuals: Floats, draw_acf: Callable[[Axes], object]) -> Figure:
    """Time plot, ACF, histogram and normal quantile plot of standardised residuals."""
    figure, (course, correlogram, histogram, quantiles) = style.panels(2, 2, 6.2)
    course.axhline(0, color=style.GREY, linewidth=0.8)
    line(course, times(course, labels), residuals, style.INK, 1.0)
    style.caption(course, "Standardised residuals", y="standard deviations")
    draw_acf(correlogram)
    ordered = np.sort(residuals[np.isfinite(residuals)])
    if len(ordered) and ordered.std() > 1e-12 * abs(ordered[0]):
        _histogram(histogram, ordered)
        _quantiles(quantiles, ordered)
    style.caption(histogram, "Histogram and normal curve", "standardised residual", "count")
    style.caption(quantiles, "Normal Q-Q plot", "normal quantile", "standardised residual")
    return figure


def _histogram(ax: Axes, ordered: Floats) -> None:
    bins = min(round(2 * len(ordered) ** (1 / 3)) + 3, 80)
    counts, edges = np.histogram(ordered, bins)
    ax.stairs(counts, edges, fill=True, color=style.BLUE, alpha=0.45)
    mean, deviation = ordered.mean(), ordered.std()
    z = np.linspace(-3.5, 3.5, 141)
    peak = len(ordered) * (edges[1] - edges[0]) / (deviation * np.sqrt(2 * np.pi))
    ax.plot(mean + deviation * z, peak * np.exp(-z * z / 2), color=style.RED, linewidth=1.2)


def _quantiles(ax: Axes, ordered: Floats) -> None:
    n = len(ordered)
    tail = np.arange(min(n, _TAIL))
    ranks = np.unique([*tail, *(n - 1 - tail), *np.linspace(0, n - 1, _TAIL).astype(np.int64)])
    normal = np.array([_core.normal_quantile(share) for share in (ranks + 0.5) / n])
    ends = normal[[0, -1]]
    ax.plot(ends, ordered.mean() + ordered.std() * ends, color=style.RED, linewidth=1.2)
    ax.plot(normal, ordered[ranks], ".", color=style.BLUE, markersize=5)
