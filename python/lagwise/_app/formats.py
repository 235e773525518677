"""From a file's bytes to its table: delimited text, workbooks and Parquet."""

from __future__ import annotations

import csv
import datetime
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from lagwise._app.numerals import text_of
from lagwise._app.table import (
    NUMBER,
    SAMPLE,
    WORDS,
    Head,
    Table,
    find_head,
    kind_of,
    listed,
    tabulate,
)
from lagwise._data.checks import InputError
from lagwise._data.placing import plural

#: The most bytes in a file, also once it is unpacked, and the most cells and columns in a table.
MAX_BYTES = 500_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 20_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NO_DATA = "the file has no rows of numbers: check that it is the right file, and complete"
# Numbers that the CSV parser may convert; 007, 1.234 and 10.2020 need a closer look.
_PLAIN = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_SUSPECT = re.compile(r"-?\d{1,3}(\.\d{3})?|\d\d?\.(19|20)\d\d|(19|20)\d\d\.[01]\d")
_COMMON_MARKS = ["", ".", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"]


def load_table(source: Any, sheet: Any, separator: str | None, encoding: str | None) -> Table:
    """The table in a file, given as a path or opened for reading. Its content tells its format."""
    content = _content(source)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(content, sheet)
    if sheet is not None:
        raise InputError(f"sheet={sheet!r} is for workbooks, and this file is not one")
    if content.startswith(b"PAR1"):
        return _parquet(content)
    text, found = _decode(content, encoding)
    table = _delimited(text, separator)
    if found == "cp1252" and encoding is None:
        table.notes.append("Read the text as Windows-1252; give encoding=... if names look wrong.")
    return table


def _within(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"the file holds over {limit:,} {unit}, which is the limit: cut it down, or load it "
            "with pandas, polars or Dask and pass the data frame"
        )


def _content(source: Any) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            path = os.path.expanduser(source)
            _within(os.stat(path).st_size, MAX_BYTES, "bytes")
            with open(path, "rb") as file:
                content = file.read(MAX_BYTES + 1)
        elif hasattr(source, "read"):
            content = getattr(source, "buffer", source).read(MAX_BYTES + 1)
        else:
            raise InputError(f"path must be a file name or an open file, not {source!r:.60}")
        content = content.encode() if isinstance(content, str) else content
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {getattr(source, 'name', source)!s:.200}: {cause}") from None
    _within(len(content), MAX_BYTES, "bytes")
    return content


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with Unix line ends, and its encoding."""
    from charset_normalizer import from_bytes

    allowed = _ENCODINGS if encoding is None else [str(encoding)]
    matches = from_bytes(content, cp_isolation=allowed, threshold=9, preemptive_behaviour=False)
    match = min(matches, key=lambda found: found.encoding == "cp1252", default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"the file is not a workbook, Parquet, or text in {encoding or 'a usual encoding'}: "
            "save it as CSV in UTF-8, or name its encoding=..."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, match.encoding


def _delimited(text: str, separator: str | None) -> Table:
    lines = text[:4_000_000].split("\n", SAMPLE)[:SAMPLE]
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE):
        separator, lines[0] = separator or declared[1], ""
    if separator is None:
        separator = _likely_separator(lines)
    elif not isinstance(separator, str) or len(separator) != 1 or separator in '"\n\r':
        raise InputError(f"separator={separator!r} must be one character, such as ';'")
    rows, line_ends = _split(lines, separator)
    head = find_head(rows)
    if head is None:
        raise InputError(_NO_DATA)
    skip = line_ends[head.start - 1] if head.start else 0
    body = text.split("\n", skip)[-1].rstrip("\n")
    cells = _parse(body, separator, rows, head.start, skip)
    table = tabulate(head, cells, separator)
    if inside := body.count("\n") + 1 - len(cells):
        table.notes.append(f"Quoted cells hold {plural(inside, 'line break')}.")
    return table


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
    _within(max(map(len, rows), default=0), MAX_COLUMNS, "columns")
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
    if found[" "] > 5 * found[best] and not lone_numbers:
        return " "
    # Under a header of one name, 12,5 is one number; but 1,5 and 2020,5 may start with a time.
    headed = len(lines) > 1 and not re.search("[,;\t|]", lines[0]) and kind_of(lines[0]) == WORDS
    if headed and lone_numbers:
        return best if re.match(r"([01]|\d{4}),", lines[1]) else ";"
    return best


def _is_plain(cells: list[str]) -> bool:
    cells = [cell for cell in cells if cell not in _COMMON_MARKS]
    suspect = all(map(_SUSPECT.fullmatch, cells)) and "." in "".join(cells)
    return bool(cells) and all(map(_PLAIN.fullmatch, cells)) and not suspect


def _parse(body: str, separator: str, rows: list[list[str]], start: int, skip: int) -> Any:
    """All the data rows; columns of plain numbers as numbers, and the rest as text."""
    import pandas as pd

    footer = body[-2000:].split("\n")
    width = max(*map(len, rows), *(line.count(separator) + 1 for line in footer))
    _within(width * body.count("\n"), MAX_CELLS, "cells")
    columns = [[row[j].strip() for row in rows[start:] if j < len(row)] for j in range(width)]
    plain = [j for j in range(width) if _is_plain(columns[j])]
    try:
        cells: Any = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=[*range(width)],
            dtype={j: object for j in range(width) if j not in plain},
            keep_default_na=False,
            na_values=dict.fromkeys(plain, _COMMON_MARKS),
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            float_precision="round_trip",
        )
    except ValueError as error:
        cause = re.sub(
            r"(line|row) (\d+)", lambda m: f"line {int(m[2]) + skip + (m[1] == 'row')}", str(error)
        )
        raise InputError(
            f"the rows do not form a table ({cause.rpartition('error: ')[2].strip()}): mend the "
            "quotes or fields there, or give the right separator=..."
        ) from None
    return cells.set_axis(pd.RangeIndex(skip + 1, skip + 1 + len(cells)))


def _workbook(content: bytes, sheet: Any) -> Table:
    import pandas as pd

    sheets = _sheets(content, sheet)
    heads = {name: head for name, rows in sheets.items() if (head := find_head(rows[:SAMPLE]))}
    if len(heads) > 1:  # a sheet of notes may hold a date or two
        heads = {x: head for x, head in heads.items() if _mostly_data(sheets[x], head)} or heads
    if not heads:
        raise InputError(_NO_DATA)
    if len(heads) > 1:
        raise InputError(f"the sheets {listed(heads)} all hold data: choose one with sheet=...")
    name, head = heads.popitem()
    lines = pd.RangeIndex(head.start + 1, len(sheets[name]) + 1)
    table = tabulate(head, pd.DataFrame(sheets[name][head.start :], lines, dtype=object))
    table.notes[:0] = [f"Used the sheet {name!r}."] * (len(sheets) > 1)
    return table


def _mostly_data(rows: list[list[Any]], head: Head) -> bool:
    counts = [sum(kind_of(text_of(x)) >= NUMBER for x in row) for row in rows[:SAMPLE]]
    return sum(count >= min(2, len(rows[0])) for count in counts) >= max(3, head.skipped)


def _sheets(content: bytes, sheet: Any) -> dict[str, list[list[Any]]]:
    """The rows of the chosen sheet, or of each sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            _check_expansion(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        if sheet is not None:
            chosen = [x for x in names if x.strip().lower() == str(sheet).strip().lower()]
            if not (names := chosen or (names[sheet:][:1] if isinstance(sheet, int) else [])):
                raise InputError(f"sheet={sheet!r} is not among {listed(book.sheet_names)}")
        sheets = {
            x: book.get_sheet_by_name(x, load_merged_cells=False).to_python(skip_empty_area=False)
            for x in names
        }
    except InputError:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InputError(
            f"the file is not a readable workbook ({error}): if it is an archive, unpack it; "
            "else save it again, without a password"
        ) from None
    return {name: [[*map(_cell, row)] for row in rows] for name, rows in sheets.items()}


def _check_expansion(archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, so one far-off cell can ask for gigabytes."""
    _within(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes unpacked")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            cells = re.finditer(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name))
            letters, height = b"A", 0
            while some := [cell.groups() for cell in islice(cells, 65536)]:
                letters = max({letters, *(x for x, _ in some)}, key=lambda x: (len(x), x))
                height = int(some[-1][1])
            width = sum((c - 64) * 26**k for k, c in enumerate(reversed(letters)))
            _within(width * height, MAX_CELLS, "cells up to its farthest one")


def _cell(value: Any) -> str | float:
    if isinstance(value, datetime.timedelta):
        return str(value)
    if isinstance(value, datetime.datetime):  # serial times are a little off the whole second
        rounded = value + datetime.timedelta(microseconds=500)
        return rounded.isoformat(" ", "milliseconds").removesuffix(".000")
    return float(value) if isinstance(value, int | float) else str(value)


def _parquet(content: bytes) -> Table:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise InputError('reading Parquet needs pyarrow: pip install ".[parquet]"') from None
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        _within(file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS, "cells")
        frame = file.read().to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"the Parquet file is damaged ({error!s:.100}): get it again") from None
    if not len(frame):
        raise InputError(_NO_DATA)
    frame = frame.reset_index(drop=frame.index.names == [None] and frame.index.dtype.kind == "i")
    for name, column in frame.items():
        if column.dtype.kind in "fiub":
            frame[name] = (
                column.astype(float) if column.hasnans or column.dtype.kind == "b" else column
            )
        elif column.dtype.kind != "M":
            frame[name] = column.astype(str).astype(object).where(column.notna(), "")
    return Table(
        frame.set_axis([*map(text_of, frame.columns)], axis=1).set_axis(np.arange(len(frame)) + 1)
    )
