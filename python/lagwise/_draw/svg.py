"""Plots as SVG, for a web page."""

from __future__ import annotations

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
from matplotlib.layout_engine import ConstrainedLayoutEngine

from lagwise._draw import style

_PHONE_WIDTH = 4.4  # inches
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
        figure.set_layout_engine(None)  # or saving would draw everything twice
        for ax in figure.axes:
            _shorten_large_numbers(ax)
        wide = _saved(figure)
        _narrow(figure)
        return wide, _saved(figure)


def _shorten_large_numbers(ax: Axes) -> None:
    """Write 50 bn on the y axis, instead of 5 under a factor of 1e10."""
    largest = max(map(abs, ax.get_ylim()))
    for size, unit in ((1e6, "m"), (1e9, "bn"), (1e12, "tn")):
        if ax.get_yscale() == "linear" and size <= largest < 1000 * size:
            ax.yaxis.set_major_formatter(partial(_in_units, size, unit))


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


def _saved(figure: Figure) -> bytes:
    ConstrainedLayoutEngine().execute(figure)
    file = io.BytesIO()
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return file.getvalue()
