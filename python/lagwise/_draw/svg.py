"""Plots as SVG, for a web page."""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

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


def render(draw: Callable[[], Any], *, phone: bool) -> list[bytes]:
    """What `draw` plots, at full width and then, if asked, laid out again for a phone."""
    with _settings_in_use, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # such as ticks that a constant leaves no room
        token = style.OFF_SCREEN.set(True)
        try:
            figure = draw().figure
        finally:
            style.OFF_SCREEN.reset(token)
        pictures = [_saved(figure)]
        if phone:
            figure.set_size_inches(_PHONE_WIDTH, 0.75 * figure.get_figheight())
            for ax in figure.axes:
                style.narrow(ax)
            pictures.append(_saved(figure))
    return pictures


def _saved(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return file.getvalue()
