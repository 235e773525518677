"""The commands' option ``--holidays``: codes, dates, or files of dates."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lagwise._calendar.holiday_dates import Holidays
from lagwise._checks import InputError
from lagwise._read.numerals import text_of
from lagwise._read.rows import Rows
from lagwise._read.table import WORDS, Options


def holidays_named(words: Sequence[str], dayfirst: bool | None) -> Holidays | None:
    """A word with a dot or a slash is a file. Any other lists codes or dates between commas."""
    items: list[Any] = []
    for word in words:
        is_file = Path(word).suffix or Path(word).name != word
        items += _dates_in(word, dayfirst) if is_file else word.split(",")
    return Holidays.checked(items)


def _dates_in(path: str, dayfirst: bool | None) -> Iterator[tuple[Any, str]]:
    """Each row's date, and its text in the first column of words, if there is one."""
    try:
        rows = Rows.of(Options(path=path, dayfirst=dayfirst))
        if not rows.times.dated:
            raise InputError("the file has no column of dates")
    except InputError as error:
        raise InputError(f"--holidays {path}: {error}") from None
    table, dates = rows.table, np.asarray(rows.times.values).view("M8[us]")
    words = [x for x in table.names if x not in rows.time_columns and table.share(x, WORDS) > 0.5]
    names = map(text_of, table.cells[words[0]]) if words else [""] * len(dates)
    return zip(dates, names, strict=True)
