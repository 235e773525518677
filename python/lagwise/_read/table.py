"""The table among a file's rows: where its data start, and what its columns are called."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise._calendar.inference import are_years
from lagwise._checks import InputError, plural
from lagwise._read.date_text import date_of, folded, is_time, role_of
from lagwise._read.numerals import is_missing, numeral, text_of

#: Rows that are looked at to judge a file or a column.
SAMPLE = 300
NO_DATA = "the file has no rows of numbers: check that it is the right file, and complete"
EMPTY, WORDS, NUMBER, TIME = range(4)
#: Bytes count both as saved and once unpacked.
LIMITS = {"bytes": 500_000_000, "cells": 50_000_000, "columns": 20_000}
_LARGEST = dict(year=9999, quarter=4, month=12, week=53, day=31, hour=24, minute=59)  # noqa: C408


class Options(SimpleNamespace):
    """The arguments of `read` or `read_panel`; None where one was not given.

    With `skip_bad_series`, a bad number or a conflict costs only its own series, if most are sound.
    """

    def __getattr__(self, name: str) -> Any:
        return None


def within(amount: int, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(
            f"the file holds over {LIMITS[unit]:,} {unit}, which is the limit: cut it down to the "
            "data, or load it with pandas, polars or Dask and pass the data frame"
        )


@dataclass
class Table:
    """Named columns of cells, in a pandas frame whose index is each row's line in the file."""

    cells: Any
    notes: list[str] = field(default_factory=list)
    #: The separator of a text file.
    separator: str = ""
    #: Other names of columns, from further header rows.
    aliases: dict[str, str] = field(default_factory=dict)
    #: The columns that are, or were before stacking, headed by a time.
    across: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    _samples: dict[str, list[str]] = field(default_factory=dict, init=False)
    _texts: dict[str, tuple[Any, Any]] = field(default_factory=dict, init=False)

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def find(self, name: Any) -> str | None:
        """The column of this name, in any letter case."""
        if (text := text_of(name)) in self.names:
            return text
        known = self.aliases | {column: column for column in self.names}
        return {folded(k): v for k, v in known.items() if v in self.names}.get(folded(text))

    def named(self, option: str, names: Any) -> list[str]:
        """The columns that an option names; none if it is not given."""
        names = [] if names is None else names if isinstance(names, list | tuple) else [names]
        for name in (name for name in names if self.find(name) is None):
            raise InputError(f"{option}={name!r} is not among the columns: {listed(self.names)}")
        return [str(self.find(name)) for name in names]

    def sample(self, column: str) -> list[str]:
        """Cells from all along a column, other than the missing ones."""
        if column not in self._samples:
            cells = self.cells[column]
            spread = [*filter(kind_of, map(text_of, cells.iloc[:: len(cells) // SAMPLE + 1]))]
            sparse = () if spread else filter(kind_of, map(text_of, cells.unique()))
            self._samples[column] = spread or [*islice(sparse, SAMPLE)]
        return self._samples[column]

    def texts(self, column: str) -> tuple[Any, Any]:
        """A code for each row, and the distinct texts that the codes stand for."""
        if column not in self._texts:
            codes, distinct = self.cells[column].factorize(use_na_sentinel=False)
            same, texts = pd.factorize(np.array([*map(text_of, distinct)], dtype=object))
            self._texts[column] = codes if len(texts) == len(distinct) else same[codes], texts
        return self._texts[column]

    def part(self, column: str) -> str | None:
        """The part of a date, such as "month", that a column of whole numbers is named for."""
        role = role_of(column)
        if role not in _LARGEST or not (texts := self.sample(column)):
            return None
        fitting = [x.isdecimal() and int(x) <= _LARGEST[role] for x in texts]
        return role if np.mean(fitting) > 0.7 else None

    def share(self, column: str, kind: int) -> float:
        """The share of a column's cells that are of this kind."""
        if self.cells[column].dtype.kind == "M":
            return float(kind == TIME)
        texts = self.sample(column)
        return sum(kind_of(text) == kind for text in texts) / max(len(texts), 1)


class Head(NamedTuple):
    """What the first rows of a file say."""

    #: The first row of data.
    start: int
    names: list[str]
    aliases: dict[str, int]
    across: list[int]
    #: Rows above the data, other than the header, that hold something.
    skipped: int


@lru_cache(maxsize=4096)
def kind_of(text: str) -> int:
    if len(text) > 100:
        return WORDS
    if is_missing(text):
        return EMPTY
    return NUMBER if numeral(text) else TIME if is_time(text) else WORDS


def listed(names: Any) -> str:
    names = list(names)
    more = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
    return ", ".join(f"{name!r:.80}" for name in names[:12]) + more


def find_head(rows: list[list[Any]]) -> Head | None:
    """Find the header and the first data among a file's first rows; None if there are no data."""
    width = max(map(len, rows), default=0)
    texts = [[*map(text_of, row), *[""] * (width - len(row))] for row in rows]
    kinds = np.array([[*map(kind_of, row)] for row in texts]).reshape(len(rows), width)
    if width > 1 and texts[0] == ["", *map(str, range(width - 1))]:  # pandas numbers its columns
        kinds[0, 1:] = WORDS
    counts = (kinds >= NUMBER).sum(axis=0)
    if not counts.any():
        return None
    if (found := _times_across(texts, kinds)) is not None:
        header, across = found
        return Head(header + 1, texts[header], {}, across, sum(map(any, texts[:header])))
    columns = np.flatnonzero(counts >= counts.max() / 2)
    start = _first_data_row(texts, kinds[:, columns])
    header_row = _header_row(texts[:start], kinds, columns)
    skipped = sum(map(any, texts[:start])) - (header_row is not None)
    if header_row is None:
        return Head(start, [], {}, [], skipped)
    aliases = {row[j]: j for j in range(width) for row in texts[max(start - 12, 0) : start]}
    # Where a lower header row calls a column "Date", that is its name.
    lower = zip(*texts[header_row:start], strict=True)
    names = [next((x for x in cells if role_of(x) == "date"), cells[0]) for cells in lower]
    return Head(start, names, aliases, [], skipped)


def _times_across(texts: list[list[str]], kinds: Any) -> tuple[int, list[int]] | None:
    """The header row and its columns, if years or dates run across the top."""

    def times_in(i: int) -> list[int]:
        columns: list[int] = np.flatnonzero(kinds[i] >= NUMBER).tolist()
        cells = [texts[i][j] for j in columns]
        dates = [date.readings[0] for x in cells if x.isdigit() and (date := date_of(x))]
        years = [year for year, month, _ in dates if month <= 12 and are_years(year, year)]
        moves = np.diff([int(text[:8]) for text in cells if text.isdecimal()])
        counted = (moves > 0).all() or (moves < 0).all()
        return columns if counted and len(years) == (kinds[i] == NUMBER).sum() else []

    full = np.flatnonzero((kinds >= NUMBER).sum(axis=1) >= 3).tolist()
    if not full or not (columns := times_in(full[0])):
        return None
    below = kinds[full[0] + 1 :, columns]
    if (below[:, 0] == TIME).sum() > (below[:, 0] == NUMBER).sum() or not (below == NUMBER).any():
        return None
    if len(full) > 2 and times_in(full[1]) and times_in(full[2]):
        return None
    headed = full[0] and (kinds[full[0] - 1, columns] == WORDS).all()
    return None if headed else (full[0], columns)


def _first_data_row(texts: list[list[str]], kinds: Any) -> int:
    """`kinds` has only the columns that hold numbers or times."""
    data = (kinds >= NUMBER).sum(axis=1)
    words = (kinds == WORDS).sum(axis=1)
    full = (kinds[:, 0] != WORDS) & (data >= min(2, kinds.shape[1]))
    # A lone row of numbers, then a blank line and a header, describes the file.
    full[:-2] &= ~((data + words == 0)[1:-1] & (words >= 2)[2:])
    start = int(full.argmax() if full.any() else (data > 0).argmax())
    # Rows just above may be data with a bad or missing cell, which must not pass for a title.
    headers = np.flatnonzero((words[:start] > 0) & (data[:start] == 0))
    for i in range(headers[-1] + 1 if len(headers) else 0, start):
        under_header = len(headers) and words[headers[-1]] >= kinds.shape[1] - 1
        numbers = under_header and NUMBER in kinds[i] and not any(map(role_of, texts[i]))
        if any(texts[i]) and (kinds[i, 0] != WORDS or numbers) and (data[i] or under_header):
            return i
    return start


def _header_row(above: list[list[str]], kinds: Any, columns: Any) -> int | None:
    """The row that gives the most columns distinct names; of equals, one that names a time."""
    used = np.flatnonzero(kinds[len(above) :].any(axis=0))

    def rank(i: int) -> tuple[int, bool]:
        names = {above[i][j] for j in used if kinds[i, j] != TIME} - {""}
        return len(names), any(role_of(name) for name in names)

    near = range(max(len(above) - 12, 0), len(above))
    rows = [i for i in near if any(above[i][1:] if len(used) > 1 else above[i])]
    best = max(map(rank, rows), default=None)
    rows = [i for i in rows if rank(i) == best]
    if not rows:
        return None
    described = (kinds[rows[-1] + 1 : len(above), columns] == TIME).any()
    return rows[0] if described else rows[-1]  # a block of descriptions opens with the title


def tabulate(head: Head, body: Any, separator: str = "") -> Table:
    """Name the columns of the data rows, and drop those that have neither name nor content."""
    names = [*head.names, *[""] * body.shape[1]][: body.shape[1]]
    unnamed = [j for j, name in enumerate(names) if not name]
    void = [j for j in unnamed if not any(map(text_of, body[j].unique()))]
    last = max((j for j, name in enumerate(names) if name), default=len(names))
    extra = [j for j in unnamed if j > last and j not in void]
    # R gives the labels of the rows no name.
    if separator and extra == [last + 1] and (separator == " " or counts_rows(body[0])):
        names, extra = ["", *names[:-1]], []
    for j in extra if separator else ():
        cells = body.loc[[kind_of(text_of(cell)) == NUMBER for cell in body[j]]]
        if len(cells):
            raise InputError(
                f"line {cells.index[0]} has more fields than the header: put numbers that contain "
                f"{separator!r} in quotes, or give the right separator=..."
            )
    for j, name in enumerate(names):
        name = name or f"column {j + 1}"
        names[j] = f"{name} (column {j + 1})" if name in names[:j] else name
    body.columns = names
    cells = body.drop(columns=[names[j] for j in void]) if void else body
    aliases = {alias: names[j] for alias, j in head.aliases.items() if alias}
    notes = [f"Skipped {plural(head.skipped, 'line')} above the data."] * (head.skipped > 0)
    return Table(cells, notes, separator, aliases, tuple(names[j] for j in head.across))


def counts_rows(cells: Any) -> bool:
    """Whether a column starts 0, 1, 2… or 1, 2, 3…"""
    first = [text_of(cell) for cell in cells.iloc[:10]]
    return any(first == [str(start + i) for i in range(len(first))] for start in (0, 1))
