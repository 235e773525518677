"""Correlograms and lag scatter plots."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lagwise._draw import style
from lagwise._draw.lines import extremes, whole_numbers
from lagwise._types import Floats, Ints

_MOST_DOTS = 5000
_MOST_TICKS = 12


def draw_correlogram(
    lags: Ints,
    values: Floats,
    band: Floats,
    *,
    kind: str,
    level: float | None = None,
    period: float = 1,
    delay: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Stems over the band, those inside it in grey. A leading lag 0 is left out."""
    ax = style.axes(ax, 3.2)
    if lags[0] == 0 and len(lags) > 1:
        lags, values, band = lags[1:], values[1:], band[1:]
    kept = extremes(values)
    lags, values, band = lags[kept], values[kept], band[kept]
    if band.any():
        edges = np.concatenate([lags[:1] - 0.5, lags, lags[-1:] + 0.5])
        top = np.pad(band, 1, mode="edge")
        bottom = 0 * top if kind == "Mutual information" else -top
        name = "band of chance" if level is None else f"{level:g}% band of chance"
        ax.fill_between(edges, bottom, top, color=style.BLUE, alpha=0.12, linewidth=0, label=name)
    outside = np.abs(values) > band
    for rows, colour in ((~outside, style.GREY), (outside, style.BLUE)):
        # One broken line is far quicker to draw than a line for each stem.
        stems = lags[rows].repeat(3), np.outer(values[rows], [0, 1, np.nan]).ravel()
        width = 1.6 if len(lags) <= 100 else 0.8
        ax.plot(*stems, color=colour, linewidth=width, solid_capstyle="butt")
    if len(lags) <= 100:
        ax.scatter(lags, values, s=14, c=np.where(outside, style.BLUE, style.GREY), zorder=3)
    ax.axhline(0, color=style.GREY, linewidth=0.8)
    if delay is not None:
        ax.axvline(delay, color=style.RED, linestyle=":", linewidth=1, label=f"delay {delay}")
    _tick_seasons(ax, lags, period)
    style.caption(ax, kind, "lag (positive: x leads y)" if kind == "CCF" else "lag")
    style.legend(ax)
    return ax


def _tick_seasons(ax: Axes, lags: Ints, period: float) -> None:
    """Ticks and grid lines at whole seasons, if the lags reach one."""
    if not 2 <= period <= lags[-1] + 0.5:
        whole_numbers(ax)
        return
    step = period * math.ceil((lags[-1] - lags[0] + 1) / (_MOST_TICKS * period))
    seasons = np.arange(math.ceil(min(lags[0], 0) / step), (lags[-1] + 0.5) // step + 1)
    ax.set_xticks(np.round(step * seasons))
    if len(lags) <= 100:
        ax.set_xticks(lags, minor=True)
        ax.tick_params(which="minor", color=style.GREY)
    ax.grid(axis="x", color=style.GRID, linewidth=0.8)


def draw_lags(values: Floats, correlations: dict[int, float], *, name: object) -> Figure:
    """One panel a lag: each value against the one that many steps before."""
    columns = min(len(correlations), 4 if len(correlations) in (4, 7, 8) else 3)
    rows = -(-len(correlations) // columns)
    height = rows * min(style.WIDTH / columns, 4.5) + 0.3
    figure, grid = style.panels(rows, columns, height, sharex=True, sharey=True)
    symbol = "y" if name is None else name
    for i, (ax, (lag, correlation)) in enumerate(zip(grid, correlations.items(), strict=False)):
        earlier, later = values[:-lag], values[lag:]
        if len(later) > _MOST_DOTS:
            _density(ax, earlier, later)
        else:
            ax.plot(earlier, later, ".", color=style.BLUE, markersize=5, alpha=0.6, mew=0)
        ax.axline((float(np.nanmean(values)),) * 2, slope=1, color=style.GREY, linewidth=0.8)
        ax.locator_params(nbins=5)
        ax.tick_params(labelbottom=True)
        side = f"{symbol} at t" if i % columns == 0 else None
        title = f"Lag {lag}" if np.isnan(correlation) else f"Lag {lag}: r = {correlation:.2f}"
        style.caption(ax, title, f"{symbol} at t − {lag}", side)
    for ax in grid[len(correlations) :]:
        ax.remove()
    return figure


def _density(ax: Axes, x: Floats, y: Floats, cells: int = 120) -> None:
    both = ~np.isnan(x + y)
    if not both.any():
        return
    x, y = x[both], y[both]
    low, high = min(x.min(), y.min()), max(x.max(), y.max())
    column, row = (((v - low) / (high - low) * (cells - 1e-9)).astype(np.int64) for v in (x, y))
    counts = np.bincount(row * cells + column, minlength=cells**2).reshape(cells, cells)
    shade = np.ma.masked_equal(np.log1p(counts), 0)
    extent = (low, high, low, high)
    ax.imshow(
        shade,
        "Blues",
        vmin=-shade.max() / 3,
        origin="lower",
        extent=extent,
        aspect="auto",
        zorder=1,
    )
