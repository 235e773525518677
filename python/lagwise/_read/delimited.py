"""Delimited text: its encoding, its separator and its rows."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from lagwise._checks import InputError, plural
from lagwise._read.limits import within
from lagwise._read.numerals import text_of
from lagwise._read.table import NO_DATA, NUMBER, SAMPLE, WORDS, Table, find_head, kind_of, tabulate

#: The encodings of text without a byte-order mark. The last takes any bytes, so it means neither.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
#: In files of more bytes than this, pandas converts the columns that leave no doubt.
LARGE = 1_000_000
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00)?)?")
_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?")
# 1.234 may be a thousand, and 10.2020 a month.
_DOUBTFUL = re.compile(r"-?\d{1,3}(\.\d{3})?|\d\d?\.(19|20)\d\d")
_COMMON_MARKS = ["", ".", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"]


def read_text(content: bytes, separator: str | None, encoding: str | None) -> Table:
    content, found = _as_utf8(content, encoding)
    raw = list(islice(io.BytesIO(content), SAMPLE))
    lines = [line.decode("utf-8-sig").rstrip("\r\n") for line in raw] or [""]
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE):
        separator, lines[0] = separator or declared[1], ""
    if separator is None:
        separator = _likely_separator(lines)
    elif not isinstance(separator, str) or not re.fullmatch(r"[\t !#-~]", separator):
        raise InputError(f"separator={separator!r} must be one character, such as ';'")
    rows, line_ends = _split(lines, separator)
    head = find_head(rows)
    if head is None:
        raise InputError(NO_DATA)
    skip = line_ends[head.start - 1] if head.start else 0
    body = _Body(content, sum(map(len, raw[:skip])), skip, separator)
    cells = body.cells(rows[head.start :], max(map(len, rows)))
    table = tabulate(head, cells, separator)
    if inside := body.lines - len(cells):
        table.notes.append(f"Quoted cells hold {plural(inside, 'line break')}.")
    if found == "windows-1252":
        table.notes.append("Read the text as Windows-1252; give encoding=... if names look wrong.")
    return table


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """The text in UTF-8, with a line feed ending each line; and its encoding, if not given."""
    from bs4.dammit import UnicodeDammit

    if not content.strip(b"\0\xef\xbb\xbf\xfe\xff"):  # at most a byte-order mark
        raise InputError(NO_DATA)
    refusal = InputError(
        f"the file is not a workbook, Parquet, or text in {encoding or 'a usual encoding'}: "
        "save it as CSV in UTF-8, or name its encoding=..."
    )
    try:
        text = None if encoding else UnicodeDammit(content, user_encodings=_ENCODINGS)
        found = text.original_encoding if text else None
        content = str(text.unicode_markup if text else content.decode(str(encoding))).encode()
    except (LookupError, ValueError):
        raise refusal from None
    if found == _ENCODINGS[-1] or b"\0" in content:
        raise refusal
    if b"\r" in content and content.count(b"\r") != content.count(b"\r\n"):
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if content.endswith((b"\n\n", b"\n\r\n", b"\x1a")):  # DOS ends a file with Ctrl-Z
        content = content.rstrip(b"\r\n\x1a")
    return content, found


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows in these lines, and the line on which each ends."""
    if separator == " ":
        lines = [line.lstrip("# ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} cannot be split into cells: {error}") from None
    within(max(map(len, rows), default=0), "columns")
    return rows, ends


def _likely_separator(lines: list[str]) -> str:
    """The separator that turns the most text into numbers and dates."""
    lines = [line[:2000] for line in lines if line.strip()]
    some = lines[:: len(lines) // 60 + 1]

    def data_in(rows: Iterable[list[str]]) -> int:
        return sum(len(x) + 1 for row in rows for x in row if kind_of(text_of(x)) >= NUMBER)

    found = {x: data_in(row for row in _split(some, x)[0] if len(row) > 1) for x in ",;\t| "}
    best = max(",;\t|", key=found.__getitem__)
    lone_numbers = all(kind_of(line.strip()) == NUMBER for line in lines[1:])
    # If a header is split as the data under it are, any spaces are inside the cells.
    parted = any(
        above.count(best) == below.count(best) > 0 and best in lines[len(lines) // 2]
        for above, below in pairwise(lines)
        if not re.search(r"\d", above) and re.search(r"\d", below)
    )
    if found[" "] > 5 * found[best] and not lone_numbers and not parted:
        return " "
    # Under a header of one name, 12,5 is one number; but 1,5 and 2020,5 may start with a time.
    headed = len(lines) > 1 and not re.search("[,;\t|]", lines[0]) and kind_of(lines[0]) == WORDS
    if headed and lone_numbers:
        return best if re.match(r"([01]|\d{4}),", lines[1]) else ";"
    return best


class _Body:
    """The lines of data, which start at byte `start` after `skip` other lines."""

    def __init__(self, content: bytes, start: int, skip: int, separator: str) -> None:
        self.content, self.start, self.skip, self.separator = content, start, skip, separator
        self.lines, self.separators = int(not content.endswith(b"\n")), 0
        codes = np.frombuffer(content, dtype=np.uint8, offset=start)
        for block in np.array_split(codes, len(codes) // 2**18 + 1):  # each fits in the cache
            self.lines += int(np.count_nonzero(block == ord("\n")))
            self.separators += int(np.count_nonzero(block == ord(separator)))

    def cells(self, sample: list[list[str]], widest: int) -> Any:
        """A pandas frame of all the rows, indexed by line. `sample` has the first of them."""
        footer = self.content[-2000:].split(b"\n")
        width = max(widest, *(line.count(self.separator.encode()) + 1 for line in footer))
        within(width * self.lines, "cells")
        if len(self.content) > LARGE:
            with contextlib.suppress(ValueError):  # an odd cell needs the careful way
                return self._converted(sample, widest)
        try:
            return self._parsed(width, dtype=object, low_memory=False, skipinitialspace=True)
        except ValueError as error:
            cause = re.sub(r"(line|row) (\d+)", self._line_in_file, str(error))
            raise InputError(
                f"the rows do not form a table ({cause.rpartition('error: ')[2].strip()}): mend "
                "the quotes or fields there, or give the right separator=..."
            ) from None

    def _line_in_file(self, found: re.Match[str]) -> str:
        return f"line {int(found[2]) + self.skip + (found[1] == 'row')}"

    def _converted(self, sample: list[list[str]], width: int) -> Any:
        columns = [[row[j].strip() for row in sample if j < len(row)] for j in range(width)]
        dates = [j for j, x in enumerate(columns) if x and all(map(_ISO.fullmatch, x))]
        types = {j: _type_of(cells) for j, cells in enumerate(columns) if j not in dates}
        return self._parsed(
            width,
            dtype=types,
            parse_dates=dates,
            date_format="ISO8601",
            skipinitialspace=f"{self.separator} ".encode() in self.content[:100_000],
            na_values={j: _COMMON_MARKS for j, kind in types.items() if kind == "float64"},
            # Reading in pieces is faster, but pandas 2 may then overlook a surplus field.
            low_memory=self.separators == self.lines * (width - 1),
        )

    def _parsed(self, width: int, **options: Any) -> Any:
        if pd.__version__.startswith("2."):  # its usual parser crashes on 1e9999999999
            options["float_precision"] = "round_trip"
        file = io.BytesIO(self.content)
        file.seek(self.start)
        cells = pd.read_csv(
            file,
            sep=r"\s+" if self.separator == " " else self.separator,
            names=[*range(width)],
            keep_default_na=False,
            skip_blank_lines=False,
            **options,
        )
        cells.index = pd.RangeIndex(self.skip + 1, self.skip + 1 + len(cells))
        return cells


def _type_of(cells: list[str]) -> str:
    """The pandas type in which to read a column that starts with these cells."""
    known = [cell for cell in cells if cell not in _COMMON_MARKS]
    doubtful = all(map(_DOUBTFUL.fullmatch, known)) and "." in "".join(known)
    if known and all(map(_PLAIN.fullmatch, known)) and not doubtful:
        return "float64"
    return "category" if len(set(cells)) < len(cells) / 2 else "object"
