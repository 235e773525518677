"""The roots of a model's polynomials."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lagwise._draw import style


def draw_roots(ar: Any, ma: Any, ax: Axes | None = None) -> Axes:
    """The inverse roots in the complex plane, with the unit circle that they must stay inside."""
    ax = style.axes(ax, 5.0, width=5.6)
    ax.grid(False)
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 361))
    ax.plot(circle.real, circle.imag, color=style.GREY, linewidth=1, label="unit circle")
    ax.axhline(0, color=style.GRID, linewidth=0.8, zorder=0)
    ax.axvline(0, color=style.GRID, linewidth=0.8, zorder=0)
    for name, roots, marker, colour in (("AR", ar, "x", style.BLUE), ("MA", ma, "o", style.RED)):
        if len(roots):
            mark: dict[str, Any] = {"color": colour, "mfc": "none", "mew": 1.5, "ms": 7}
            ax.plot((1 / roots).real, (1 / roots).imag, marker, label=name, **mark)
    ax.set_aspect("equal")
    ax.locator_params(nbins=5)
    style.caption(ax, "Inverse roots", "real part", "imaginary part")
    style.legend(ax)
    return ax
