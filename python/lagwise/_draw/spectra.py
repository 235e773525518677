"""Spectra."""

import numpy as np
from matplotlib.axes import Axes

from lagwise._draw import style
from lagwise._draw.lines import line
from lagwise._types import Floats

_DECADES = 12  # whatever lies further below the highest peak is rounding


def draw_spectrum(
    frequency: Floats,
    values: Floats,
    peaks: tuple[Floats, Floats],
    *,
    title: str,
    quantity: str,
    log: bool,
    per_step: bool,
    ax: Axes | None = None,
) -> Axes:
    """`values` against frequency, with each of the `peaks` labelled; in steps, also by period."""
    ax = style.axes(ax)
    shown = (frequency > 0) & np.isfinite(values)
    frequency, values = frequency[shown], values[shown]
    if log and values.any():
        values = values.clip(values.max() * 10.0**-_DECADES)
        ax.set_yscale("log")
    line(ax, frequency, values, style.BLUE)
    ax.margins(x=0.01, y=0.15)
    labelled: list[float] = []
    for at, height in zip(*peaks, strict=True):
        if np.isfinite(height) and all(
            abs(at - other) > (0.08 if per_step else 0.04) * frequency[-1] for other in labelled
        ):
            labelled.append(at)
            ax.plot(at, height, "o", color=style.RED, markersize=4)
            text = f"{at:.4g}" + f"\nperiod {1 / at:.4g}" * per_step
            ax.annotate(text, (at, height), (5, 0), textcoords="offset points", fontsize=9)
    style.caption(
        ax, title, f"frequency (cycles per {'step' if per_step else 'unit of time'})", quantity
    )
    return ax
