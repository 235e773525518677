"""The parts of a report, and their HTML."""

import base64
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

import lagwise as lw
from lagwise._input.observed import Observed
from lagwise._report.wording import printable

#: A label, a value and a remark.
Figure = tuple[str, str, str]

MOST_ROWS = 200
_PERIODS = {"year": "Y", "quarter": "Q", "month": "M"}
_CLOCK = re.compile("hour|minute|second")


class Chart(NamedTuple):
    """A plot as data URLs: at full width, and for a phone."""

    description: str
    wide: str
    narrow: str

    @classmethod
    def of(cls, description: str, draw: Callable[[], Any]) -> Chart:
        from lagwise._draw.svg import render

        encoded = (base64.b64encode(svg).decode() for svg in render(draw))
        return cls(description, *(f"data:image/svg+xml;base64,{text}" for text in encoded))


class Table(NamedTuple):
    """A table as text."""

    header: list[str]
    rows: list[tuple[str, ...]]
    #: Which columns hold numbers.
    numeric: list[bool]
    left_out: int

    @classmethod
    def of(cls, frame: Any, *, alike: bool = True) -> Table:
        """The first rows of a pandas table. If they are `alike` in size, they share decimals."""
        columns = [column for _, column in frame.iloc[:MOST_ROWS].items()]
        texts = [cells(x) if alike else [cells([cell])[0] for cell in x] for x in columns]
        return cls(
            [str(name) for name in frame.columns],
            list(zip(*texts, strict=True)),
            [j > 0 and column.dtype.kind in "fi" for j, column in enumerate(columns)],
            max(len(frame) - MOST_ROWS, 0),
        )


class Section(NamedTuple):
    """A sentence on what the section shows for this series, and the evidence."""

    finding: str
    charts: Sequence[Chart] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    """A report. It opens with the `answer`, its key `figures` and its `chart`."""

    title: str
    subtitle: str
    answer: list[str]
    figures: list[Figure]
    chart: Chart | None
    sections: dict[str, Section]
    problems: Sequence[str] = ()
    #: Paragraphs under the figures, by their headings.
    remarks: Mapping[str, str] = field(default_factory=dict)

    def html(self) -> str:
        template = (resources.files("lagwise._report") / "report.html").read_text("utf-8")
        environment = jinja2.Environment(
            autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
        )
        html = environment.from_string(template).render(page=self, version=lw.__version__)
        return printable(html)


def cells(values: Any) -> list[str]:
    """Values as text. Numbers share their decimals, enough to tell them apart."""
    index = pd.Index(values)
    if index.dtype.kind != "f":
        return [str(value) for value in index]
    numbers = index.to_numpy()
    finite = numbers[np.isfinite(numbers)]
    size = float(np.median(np.abs(finite))) or np.abs(finite).max() if len(finite) else 0.0
    if size and not 1e-4 <= size < 1e15:
        form = ".4g"
    else:
        spread = np.ptp(finite) if size else 0.0
        unit = min(size, 100 * spread) if spread > 1e-11 * size else size
        form = f"z,.{max(3 - math.floor(math.log10(unit)), 0) if unit else 0}f"
    return ["–" if math.isnan(x) else format(x, form).replace("inf", "∞") for x in numbers]


def time_cells(labels: Any, observed: Observed) -> list[str]:
    """Labels of this series as text, no finer than its step needs."""
    index = pd.Index(labels)
    if not isinstance(index, pd.DatetimeIndex):
        return [str(label) for label in index]
    local = index.tz_localize(None)
    if unit := _PERIODS.get(observed.calendar.step):
        return [str(period) for period in local.to_period(unit)]
    if (local != local.floor("min")).any():
        return [str(time) for time in local]
    whole_days = (local == local.normalize()).all() and not _CLOCK.search(observed.calendar.step)
    return list(local.strftime("%Y-%m-%d" if whole_days else "%Y-%m-%d %H:%M"))


def sentence(message: object) -> str:
    """An error's message as a sentence about the series."""
    text = re.sub(r"\by(?= [a-z])", "the series", str(message)).partition("; pass ")[0]
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
