"""A file's table: named columns, the kinds of their cells, and the limits on its size."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from lagwise._checks import InputError, listed
from lagwise._read.date_text import folded, is_time, role_of
from lagwise._read.numerals import is_missing, numeral, text_of

#: Rows that are looked at to judge a file or a column.
SAMPLE = 300
EMPTY, WORDS, NUMBER, TIME = range(4)
#: Bytes count both as saved and once unpacked.
LIMITS = {"bytes": 500_000_000, "cells": 50_000_000, "columns": 20_000}
LARGEST = dict(year=9999, quarter=4, month=12, week=53, day=31, hour=24, minute=59)  # noqa: C408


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
    #: 1900 or 1904 for a workbook: where its serial days start.
    date_system: int | None = None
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
            cells = self.cells[column].array  # a slice of Arrow text would copy all of it
            some = (cells[i] for i in range(0, len(cells), len(cells) // SAMPLE + 1))
            spread = [*filter(kind_of, map(text_of, some))]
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
        if role not in LARGEST or not (texts := self.sample(column)):
            return None
        fitting = [x.isdecimal() and int(x) <= LARGEST[role] for x in texts]
        return role if np.mean(fitting) > 0.7 else None

    def share(self, column: str, kind: int) -> float:
        """The share of a column's cells that are of this kind."""
        if self.cells[column].dtype.kind == "M":
            return float(kind == TIME)
        texts = self.sample(column)
        return sum(kind_of(text) == kind for text in texts) / max(len(texts), 1)


@lru_cache(maxsize=4096)
def kind_of(text: str) -> int:
    if len(text) > 100:
        return WORDS
    if is_missing(text):
        return EMPTY
    return NUMBER if numeral(text) else TIME if is_time(text) else WORDS


def blank(cells: Any) -> Any:
    return cells.isna() | (cells.dtype.kind == "O" and cells == "")


def counts_rows(cells: Any) -> bool:
    """Whether a column starts 0, 1, 2… or 1, 2, 3…"""
    first = [text_of(cell) for cell in cells.iloc[:10]]
    return any(first == [str(start + i) for i in range(len(first))] for start in (0, 1))
