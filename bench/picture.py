"""Draws the README's picture: accuracy on the arena, and the time of one forecast.

It reads docs/benchmarks.md, so run it after those figures change: python bench/picture.py
"""

import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from competitions import SHARED

DOCS = Path(__file__).resolve().parents[1] / "docs"
#: Each peer's name among the arena's published scores.
PUBLISHED = {
    "Chronos-2": "chronos_2",
    "TiRex": "tirex",
    "Chronos-Bolt": "chronos_bolt",
    "FLAIR, or a statistical ensemble": "best_statistical",
    "AutoARIMA": "auto_arima",
}
TIMED = ["lagwise", "FLAIR", "Chronos-Bolt-small", "Chronos-2"]


def cells(first):
    """The other cells of the row of a table that begins with this one."""
    text = (DOCS / "benchmarks.md").read_text(encoding="utf-8")
    return re.search(rf"^\| {re.escape(first)} \| (.*) \|$", text, re.M)[1].split(" | ")


def losses():
    scores = [
        task["scores"] for task in json.loads((SHARED.parent / "arena/tasks.json").read_text())
    ]
    found = {"lagwise": float(cells("All")[2])}
    for name, key in PUBLISHED.items():
        found[name] = np.exp(np.mean([np.log(s[key][1] / s["chronos_2"][1]) for s in scores]))
    return found


def milliseconds():
    times = (cell.split(", ")[0].split() for cell in cells("Hours, 17,520 + 48")[: len(TIMED)])
    return {
        name: float(x) * {"ms": 1, "s": 1000}[unit]
        for name, (x, unit) in zip(TIMED, times, strict=True)
    }


if __name__ == "__main__":
    figure, axes = plt.subplots(1, 2, figsize=(9, 2.6), layout="constrained")
    panels = {
        "Quantile loss on 39 tasks, over Chronos-2's": (losses(), "%.2f"),
        "Milliseconds, two years of hours": (milliseconds(), "%.0f"),
    }
    for ax, (title, (values, style)) in zip(axes, panels.items(), strict=True):
        print(title, values)
        names = sorted(values, key=values.get, reverse=True)
        colours = ["C0" if name == "lagwise" else "0.75" for name in names]
        ax.bar_label(
            ax.barh(names, [values[n] for n in names], color=colours), fmt=style, padding=3
        )
        ax.set(xticks=[], xmargin=0.15)
        ax.set_title(title, fontsize=10, loc="left")
        ax.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(DOCS / "images/comparison.png", dpi=110)
