"""Plots as SVG, for a web page."""

import io
import threading
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from matplotlib.transforms import offset_copy

from lagwise._draw import style

_PHONE_WIDTH = 4.4  # inches
# In points: a digit's width and a line's height at the labels' size, and a tick with its pad.
_DIGIT, _LINE, _TICK = 5.8, 14, 8
# Text stays text, which is smaller and quicker; a fixed salt makes equal plots equal files.
_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "lagwise",
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}
_settings_in_use = threading.Lock()


def render(draw: Callable[[], Any]) -> tuple[bytes, bytes]:
    """What `draw` plots, at full width, and laid out again for a phone."""
    look = matplotlib.style.context(["default", _SETTINGS])  # the user's may not suit the page
    with _settings_in_use, look, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # such as ticks that a constant leaves no room
        token = style.OFF_SCREEN.set(True)
        try:
            figure = draw().figure
        finally:
            style.OFF_SCREEN.reset(token)
        figure.set_layout_engine(None)
        for ax in figure.axes:
            _shorten_large_numbers(ax)
            if isinstance(ax.yaxis.get_minor_locator(), LogLocator) and _spans_decades(ax):
                ax.yaxis.set_minor_locator(NullLocator())  # too many to tell apart
        wide = _saved(figure)
        _narrow(figure)
        return wide, _saved(figure)


def _shorten_large_numbers(ax: Axes) -> None:
    """Write 50 bn on the y axis, instead of 5 under a factor of 1e10."""
    largest = max(map(abs, ax.get_ylim()))
    for size, unit in ((1e6, "m"), (1e9, "bn"), (1e12, "tn")):
        if ax.get_yscale() == "linear" and size <= largest < 1000 * size:
            ax.yaxis.set_major_formatter(partial(_in_units, size, unit))


def _spans_decades(ax: Axes) -> bool:
    low, high = ax.get_ylim()
    return high > 100 * low


def _in_units(size: float, unit: str, value: float, _position: int) -> str:
    return f"{value / size:.12g} {unit}"


def _narrow(figure: Figure) -> None:
    """One column of panels, with fewer dates and labels, and legends where the titles were."""
    spec: Any = figure.axes[0].get_subplotspec()
    columns = spec.get_geometry()[1]
    figure.set_size_inches(_PHONE_WIDTH, 0.75 * columns * figure.get_figheight())
    rows = figure.add_gridspec(len(figure.axes))
    for i, ax in enumerate(figure.axes):
        ax.set_subplotspec(rows[i])
        for label in ax.texts[1:]:
            label.remove()
        if ax.get_legend():
            ax.set_title("", loc="left")
            style.legend(ax, columns=3)
        if isinstance(locator := ax.xaxis.get_major_locator(), AutoDateLocator):
            locator.minticks, locator.maxticks = 2, dict.fromkeys(locator.maxticks, 6)


def _lay_out(figure: Figure) -> None:
    """Leave room for the texts, from their lengths. Measuring them takes longer than all else."""
    spec: Any = figure.axes[0].get_subplotspec()
    rows, columns = spec.get_geometry()[:2]
    left = _TICK + _DIGIT * (1 + max(map(_longest_tick, figure.axes)))  # ticks may yet get finer
    for ax in figure.axes:
        beside = offset_copy(ax.transAxes, figure, x=-left - 3, units="points")
        under = offset_copy(ax.transAxes, figure, y=-_TICK - _LINE, units="points")
        ax.yaxis.set_label_coords(0, 0.5, beside)
        ax.xaxis.set_label_coords(0.5, 0, under)
        ax.set_title(ax.get_title("left"), loc="left", y=1, **style.TITLE)
    left += 4 + _LINE * any(ax.get_ylabel() for ax in figure.axes)
    above = 8 + _LINE * max(map(_lines_above, figure.axes))
    below = _TICK + 2 * _LINE  # the second holds a label, or the dates' year
    shared = len(figure.axes[0].get_shared_x_axes().get_siblings(figure.axes[0])) > 1
    between = above + (_TICK if shared else below)
    width, height = 72 * figure.get_size_inches()
    across = (width - columns * (left + _LINE)) / columns
    down = (height - above - below - (rows - 1) * between) / rows
    figure.subplots_adjust(
        left / width,
        below / height,
        1 - _LINE / width,
        1 - above / height,
        (left + _LINE) / across,
        between / down,
    )


def _longest_tick(ax: Axes) -> int:
    """The most characters in a label of the y axis. One in maths is a power, such as 10⁻³."""
    labels = ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks()))
    return max((5 if "$" in text else len(text) for text in labels), default=0)


def _lines_above(ax: Axes) -> int:
    """Those of the legend, which has three names to a line on a phone."""
    box, narrow = ax.get_legend(), not ax.get_title("left")
    return -(-len(box.get_texts()) // 3) if box and narrow else 1


def _saved(figure: Figure) -> bytes:
    _lay_out(figure)
    file = io.BytesIO()
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return file.getvalue()
