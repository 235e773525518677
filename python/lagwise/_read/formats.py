"""From a file's bytes to its table: delimited text, workbooks and Parquet."""

import datetime
import gzip
import importlib
import io
import os
import re
import zipfile
import zlib
from itertools import islice
from typing import Any

import pandas as pd

from lagwise._calendar.inference import are_years
from lagwise._checks import InputError, listed
from lagwise._read.delimited import read_text
from lagwise._read.header import NO_DATA, Head, find_head, tabulate
from lagwise._read.numerals import text_of
from lagwise._read.table import LIMITS, NUMBER, SAMPLE, Options, Table, kind_of, within

_MARKUP = re.compile(
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{]|\[\s*-?\d[^\]]*\]\s*$|<(!doctype|html|table|\?xml))',
    re.IGNORECASE,
)
_RECORDS = re.compile(rb"(?m)^@(data|DATA)\s*$|^200,[^,]*[A-Z].*\n300,\d{8},")
#: The flag of the 1904 date system in XLSX, ODS, XLS and XLSB, which calamine does not show.
_FROM_1904 = re.compile(
    rb'date1904="[1t]|null-date [^>]*"1904|"\x00\x02\x00\x01\x00\x0e\x00\x02\x00'
    rb"|(?s:\A\x83\x01.{,200}?\x99\x01.[\x01!#])"
)


def load_table(options: Options) -> Table:
    """The table in a file, given as a path or opened for reading. Its content tells its format."""
    content, sheet = _content(options.path), options.sheet
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(content, sheet)
    if sheet is not None:
        raise InputError(f"sheet={sheet!r} is for workbooks, and this file is none: leave it out")
    if content.startswith(b"PAR1"):
        return _parquet(content)
    if _MARKUP.match(content):
        raise InputError("the file is JSON, HTML or XML: save its table as CSV or as a workbook")
    if _RECORDS.search(content[:20_000]):
        raise InputError("this layout (TSF, ARFF or NEM12) is not supported: save it as a table")
    decoded = isinstance(options.path, io.TextIOBase)
    return read_text(content, options, "utf-8" if decoded else options.encoding)


def _content(source: Any) -> bytes:
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise InputError(f"path must be a file name or an open file, not {source!r:.60}")
    try:
        if isinstance(source, str | os.PathLike):
            within(size := os.stat(path := os.path.expanduser(source)).st_size, "bytes")
            with open(path, "rb") as file:  # a pipe has no size
                content = file.read(size or LIMITS["bytes"] + 1)
        else:
            content = source.read(LIMITS["bytes"] + 1)
        content = content.encode() if isinstance(content, str) else content
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LIMITS["bytes"] + 1)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {getattr(source, 'name', source)!s:.200}: {cause}") from None
    within(len(content), "bytes")
    return content


def _workbook(content: bytes, sheet: Any) -> Table:
    sheets, settings = _sheets(content, sheet)
    heads = {name: head for name, rows in sheets.items() if (head := find_head(rows[:SAMPLE]))}
    heads = {x: head for x, head in heads.items() if _mostly_data(sheets[x], head)} or heads
    if not heads:
        raise InputError(NO_DATA)
    if len(heads) > 1:
        raise InputError(f"the sheets {listed(heads)} all hold data: choose one with sheet=...")
    name, head = heads.popitem()
    lines = pd.RangeIndex(head.start + 1, len(sheets[name]) + 1)
    table = tabulate(head, pd.DataFrame(sheets[name][head.start :], lines, dtype=object))
    table.notes[:0] = [f"Used the sheet {name!r}."] * (len(sheets) > 1)
    table.date_system = 1904 if _FROM_1904.search(settings) else 1900
    return table


def _mostly_data(rows: list[list[Any]], head: Head) -> bool:
    """A sheet of notes may hold a date or two."""
    counts = [sum(kind_of(text_of(x)) >= NUMBER for x in row) for row in rows[:SAMPLE]]
    return sum(count >= min(2, len(rows[0])) for count in counts) >= max(3, head.skipped)


def _sheets(content: bytes, sheet: Any) -> tuple[dict[str, list[list[Any]]], bytes]:
    """The rows of the chosen sheet, or of each that is not hidden; and the book's settings."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    damage = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError
    try:
        settings = content
        if content.startswith(b"PK"):
            _check_expansion(archive := zipfile.ZipFile(io.BytesIO(content)))
            parts = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & {*archive.namelist()}
            settings = b"".join(map(archive.read, parts))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
        if sheet is not None:  # by name in any letter case, or else by number
            known = {str(i): x for i, x in enumerate(book.sheet_names)}
            known |= {x.strip().lower(): x for x in book.sheet_names}
            if not (names := [x for key, x in known.items() if key == str(sheet).strip().lower()]):
                raise InputError(f"sheet={sheet!r} is not among {listed(book.sheet_names)}")
        sheets = {x: book.get_sheet_by_name(x, load_merged_cells=False) for x in names}
    except InputError:
        raise
    except damage as error:
        raise InputError(
            f"the file is not a readable workbook ({error}): if it is an archive, unpack it; "
            "else save it again, without a password or far-off cells"
        ) from None
    for height, width in filter(None, (each.end for each in sheets.values())):
        within((height + 1) * (width + 1), "cells")
    rows = {name: each.to_python(skip_empty_area=False) for name, each in sheets.items()}
    return {name: [[*map(_cell, row)] for row in rows[name]] for name in rows}, settings


def _check_expansion(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can take gigabytes."""
    within(sum(part.file_size for part in archive.infolist()), "bytes")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            cells = re.finditer(rb'[<:]c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name))
            letters, height = b"A", 0
            while some := [cell.groups() for cell in islice(cells, 65536)]:
                letters = max({letters, *(x for x, _ in some)}, key=lambda x: (len(x), x))
                height = int(some[-1][1])
            width = sum((c - 64) * 26**k for k, c in enumerate(reversed(letters)))
            within(width * height, "cells")


def _cell(value: Any) -> str | float:
    if isinstance(value, datetime.timedelta):  # a time of day in a format that allows 24:00
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return float(value) if isinstance(value, int | float) else str(value)


def _parquet(content: bytes) -> Table:
    try:
        pa, pq = map(importlib.import_module, ("pyarrow", "pyarrow.parquet"))
    except ImportError:
        raise InputError('reading Parquet needs pyarrow: pip install ".[parquet]"') from None
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        within(file.metadata.num_rows * file.metadata.num_columns, "cells")
        frame = file.read().to_pandas(integer_object_nulls=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"the Parquet file is damaged ({error!s:.100}): get it again") from None
    if not len(frame):
        raise InputError(NO_DATA)
    numbered = frame.index.names == [None] and frame.index.dtype.kind == "i"
    drop = numbered and not are_years(frame.index.min(), frame.index.max())
    frame = frame.reset_index(drop=drop, allow_duplicates=True)
    names = [*map(text_of, frame.columns)]
    body = pd.DataFrame({j: _parquet_column(x) for j, (_, x) in enumerate(frame.items())})
    head = find_head([names, *body.iloc[:5].to_numpy(object).tolist()])
    across = head.across if head and head.start == 1 else []
    return tabulate(Head(0, names, {}, across, 0), body.set_axis(body.index + 1))


def _parquet_column(column: Any) -> Any:
    """Dates, NumPy numbers or text. Whole numbers that a float would round, as ids, are text."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    sort = pd.api.types.infer_dtype(column)
    if column.dtype.kind == "M" or (column.dtype.kind in "iu" and not column.hasnans):
        return column
    if sort in ("floating", "boolean", "integer", "decimal"):
        numbers = column.astype("f4" if "32" in str(column.dtype) and sort == "floating" else "f8")
        if sort == "floating" or not numbers.abs().max() >= 2**53:
            return numbers
    texts = column.str.decode("utf-8", "backslashreplace") if sort == "bytes" else column.map(str)
    return texts.astype(object).where(column.notna(), "")
