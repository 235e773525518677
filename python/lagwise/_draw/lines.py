"""Lines against time, for any kind of label and any length."""

from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes

from lagwise._types import Bools, Floats, Ints

# More than a plot has pixels across, so that thinning to the extremes of each changes nothing.
_COLUMNS = 2000


def times(ax: Axes, labels: Any, start: int = 0) -> Floats:
    """The x coordinates of these labels; the axis is set up to show them.

    Labels that are neither numbers nor times are placed by position, counting from `start`.
    """
    values = labels
    if not isinstance(labels, np.ndarray) or labels.dtype == object:
        import pandas as pd

        index = pd.Index(labels)
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        elif index.inferred_type in ("date", "datetime"):
            index = pd.DatetimeIndex(index)
        if getattr(ax, "freq", None) and isinstance(index, pd.DatetimeIndex):
            # pandas has drawn here: in numbered periods of the local clock, and with fixed limits.
            ax.set_autoscalex_on(True)
            numbers = ax.convert_xunits(index.tz_localize(None))  # type: ignore[no-untyped-call]
            return np.asarray(numbers, dtype=np.float64)
        if isinstance(index, pd.DatetimeIndex) and index.tz is not None:
            return _dates(ax, index.tz_convert(None).to_numpy(), index.tz)
        values = index.to_numpy()
    if values.dtype.kind == "M":
        return _dates(ax, values, None)
    if values.dtype.kind == "m":
        ax.xaxis.set_major_formatter(ticker.EngFormatter("s"))
        return np.asarray(values / np.timedelta64(1, "s"), dtype=np.float64)
    if values.dtype.kind != "f":
        whole_numbers(ax)
    if values.dtype.kind in "iuf":
        return np.asarray(values, dtype=np.float64)
    return np.arange(start, start + len(values), dtype=np.float64)


def whole_numbers(ax: Axes) -> None:
    """Put the x ticks on whole numbers."""
    ax.xaxis.set_major_locator(
        ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )


def line(ax: Axes, x: Floats, y: Floats, color: str, width: float = 1.2, **options: Any) -> None:
    """Draw a line that breaks at gaps. A value with no neighbour to join is a dot."""
    kept = extremes(y)
    x, y = x[kept], y[kept]
    ax.plot(x, y, color=color, linewidth=width if len(y) < _COLUMNS else 0.6, **options)
    if (alone := isolated(y)).any():
        ax.plot(x[alone], y[alone], ".", color=color, markersize=3 * width)


def isolated(y: Floats) -> Bools:
    """Which values have no neighbour to be joined to."""
    seen = np.pad(np.isfinite(y), 1)
    return np.asarray(seen[1:-1] & ~seen[:-2] & ~seen[2:])


def extremes(y: Floats) -> Ints:
    """The positions worth drawing: all of a short series, else each column's lowest and highest."""
    width = -(-len(y) // _COLUMNS)
    if width <= 2:
        return np.arange(len(y))
    columns = np.pad(y, (0, -len(y) % width), constant_values=np.nan).reshape(-1, width)
    missing = np.isnan(columns)
    starts = np.arange(0, len(y), width)
    lowest = starts + np.where(missing, np.inf, columns).argmin(axis=1)
    highest = starts + np.where(missing, -np.inf, columns).argmax(axis=1)
    return np.unique(np.concatenate([[0, len(y) - 1], lowest, highest]))


def _dates(ax: Axes, instants: Any, zone: Any) -> Floats:
    ax.xaxis_date(zone)
    locator = dates.AutoDateLocator(tz=zone)  # type: ignore[no-untyped-call]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, tz=zone))  # type: ignore[no-untyped-call]
    return np.asarray(dates.date2num(instants))  # type: ignore[no-untyped-call]
