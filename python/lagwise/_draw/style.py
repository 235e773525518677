"""The one look of every plot, applied to each axes so that global settings stay as they are."""

from contextvars import ContextVar
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lagwise._checks import InputError

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
INK, GREY, GRID = "#262626", "#7F7F7F", "#E6E6E6"
CYCLE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)
WIDTH = 9.0  # inches
_PLAIN: dict[str, Any] = {"color": INK, "parse_math": False, "usetex": False}
TITLE: dict[str, Any] = _PLAIN | {"fontsize": 11}
#: While this is set, figures are made for a file: pyplot never sees them, so no window opens.
OFF_SCREEN = ContextVar("OFF_SCREEN", default=False)


class _ShownOnce(Figure):
    def _repr_mimebundle_(self, **_: Any) -> None:
        """A notebook shows a cell's value and then every open figure, so the first closes it."""
        import matplotlib.pyplot as plt

        if "inline" in plt.get_backend():
            plt.close(self)


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """An empty figure."""
    if OFF_SCREEN.get():
        return Figure((width, height), layout="constrained")
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained", FigureClass=_ShownOnce)


def axes(ax: Axes | None, height: float = 3.8, width: float = WIDTH) -> Axes:
    """`ax`, or the axes of a new figure, in the house style."""
    if ax is None:
        ax = new_figure(height, width).subplots()
    elif not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes or None, not {type(ax).__name__}")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelcolor=INK, labelsize=9)
    ax.grid(axis="y", color=GRID, linewidth=0.8)
    ax.set_axisbelow(True)
    return ax


def panels(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, list[Axes]]:
    """A new figure and its grid of styled axes, row by row."""
    figure = new_figure(height)
    grid = figure.subplots(rows, columns, squeeze=False, **options)
    return figure, [axes(ax) for ax in grid.flat]


def caption(ax: Axes, title: object = None, x: object = None, y: object = None) -> None:
    """Set those of the title and the axis labels that are given. They are never read as maths."""
    if title is not None:
        ax.set_title(str(title), loc="left", **TITLE)
    if x is not None:
        ax.set_xlabel(str(x), fontsize=9, **_PLAIN)
    if y is not None:
        ax.set_ylabel(str(y), fontsize=9, **_PLAIN)


def legend(ax: Axes, columns: int = 5) -> None:
    """Name the labelled artists in a row above the axes, where it hides no data."""
    handles, names = ax.get_legend_handles_labels()
    if not handles:
        return
    box = ax.legend(
        handles,
        names,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=min(len(names), columns),
        frameon=False,
        fontsize=9,
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=1.5,
    )
    for text in box.get_texts():
        text.set(parse_math=False, usetex=False)
