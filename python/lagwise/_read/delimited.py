"""Delimited text: its encoding, its separator and its rows."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from lagwise._checks import InputError, plural
from lagwise._read.header import NO_DATA, find_head, tabulate
from lagwise._read.numerals import text_of
from lagwise._read.table import NUMBER, SAMPLE, WORDS, Options, Table, kind_of, within

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
#: A table is no prose, so how it looks is not weighed: the first encoding that fits is taken.
_FIRST_FIT: Any = {"steps": 1, "chunk_size": 1, "threshold": 100, "preemptive_behaviour": False}
_NOT_TEXT = "the file is no workbook, Parquet or text in {}: save it as UTF-8, or give encoding=..."
#: In files of more bytes than this, pandas converts the columns that leave no doubt.
LARGE = 1_000_000
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00)?)?")
_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?")
# 1.234 may be a thousand, and 10.2020 a month.
_DOUBTFUL = re.compile(r"-?\d{1,3}(\.\d{3})?|\d\d?\.(19|20)\d\d")
#: It parses dates slowly beside columns of a given type, so they are converted afterwards.
_PANDAS_2 = pd.__version__.startswith("2.")
#: Later versions read long numbers exactly, and words fastest if they are not told their type.
_BEFORE_3_1 = pd.__version__ < "3.1"
_PLACE = re.compile(r"(line|row) (\d+)")
_COMMON_MARKS = ["", ".", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"]


def read_text(content: bytes, options: Options, encoding: str | None) -> Table:
    (content, notes), separator = _as_utf8(content, encoding), options.separator
    raw = list(islice(io.BytesIO(content), SAMPLE))
    lines = [line.decode("utf-8-sig").rstrip("\r\n") for line in raw] or [""]
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE):
        separator, lines[0] = separator or declared[1], ""
    separator = _likely_separator(lines) if separator is None else separator
    if not isinstance(separator, str) or not re.fullmatch(r"[\t !#-~]", separator):
        raise InputError(f"separator={separator!r} must be one character, such as ';'")
    rows, line_ends = _split(lines, separator)
    if (head := find_head(rows)) is None:
        raise InputError(f"{NO_DATA}; or give its separator=...")
    skip = line_ends[head.start - 1] if head.start else 0
    types = _types(rows[head.start :], max(map(len, rows)), not options.date_format)
    cells = _cells(content, raw[:skip], separator, types, notes)
    cells.index += skip + 1
    table = tabulate(head, cells, separator)
    table.notes += notes
    return table


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text in UTF-8, with a line feed ending each line; and what was assumed."""
    try:
        if encoding:
            content = content.decode(encoding).encode()
        else:
            found = from_bytes(content, cp_isolation=_ENCODINGS, **_FIRST_FIT)[0]
            content = content if found.encoding == "utf_8" and not found.bom else found.output()
    except LookupError, ValueError:
        raise InputError(_NOT_TEXT.format(encoding or "a usual encoding")) from None
    if b"\0" in content:
        raise InputError(_NOT_TEXT.format(encoding or "a usual encoding"))
    notes = ["Read the text as Windows-1252; give encoding=... if names look wrong."]
    if b"\r" in content and content.count(b"\r") != content.count(b"\r\n"):
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    ends = (b"\n\n", b"\n\r\n", b"\x1a")  # DOS ends a file with Ctrl-Z
    content = content.rstrip(b"\r\n\x1a") if content.endswith(ends) else content
    return content, notes if not encoding and found.encoding == "cp1252" else []


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows in these lines, and the line on which each ends."""
    if separator == " ":
        lines = [line.lstrip("# ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = [(row, reader.line_num) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} cannot be split ({error}): mend it") from None
    within(max((len(row) for row, _ in rows), default=0), "columns")
    return [row for row, _ in rows], [end for _, end in rows]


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


def _cells(body: bytes, above: Any, separator: str, types: Any, notes: list[str]) -> Any:
    """A pandas frame of the rows under the lines `above`. A large file gets these `types`."""
    mark, start, widest = separator.encode(), sum(map(len, above)), len(types["names"])
    blocks = np.array_split(np.frombuffer(body, np.uint8)[start:], len(body) // 2**18 + 1)
    counts = [[np.count_nonzero(block == c) for c in b"\n" + mark] for block in blocks]
    lines, marks = np.sum(counts, axis=0).tolist()
    lines += not body.endswith(b"\n")
    width = max(widest, *(line.count(mark) + 1 for line in body[-2000:].split(b"\n")))
    within(width * lines, "cells")
    options: Any = {"keep_default_na": False, "skip_blank_lines": False, "low_memory": False}
    options |= {"sep": r"\s+" if separator == " " else separator, "skipinitialspace": True}
    attempts: list[Any] = [{"names": range(width), "dtype": object}]
    if len(body) > LARGE:  # an odd cell fails this attempt, and needs the careful one
        # Reading in pieces is faster, but pandas 2 may then overlook a surplus field.
        even = marks == lines * (widest - 1)
        quick: Any = {"low_memory": even, "skipinitialspace": mark + b" " in body[:100_000]}
        if _BEFORE_3_1:  # inexact past 15 digits, and crashed by 1e9999999999
            shapes = body.translate(bytes.maketrans(b"123456789.E", b"0000000000e"))
            if b"0" * 16 in shapes or b"0e" in shapes:
                quick["float_precision"] = "round_trip"
        attempts.insert(0, types | quick)
    for attempt in attempts:
        try:
            (file := io.BytesIO(body)).seek(start)
            cells = pd.read_csv(file, **options | attempt)
            for j, form in attempt.get("date_format", {}).items() if _PANDAS_2 else ():
                cells[j] = pd.to_datetime(cells[j], format=form)
        except ValueError as error:
            cause = str(error).rpartition("error: ")[2].strip()
            continue
        if attempt is not attempts[-1] and (cells.dtypes.drop([*types["dtype"]]) == "O").any():
            continue  # in some stretch of a column of words, all were taken for numbers
        if inside := lines - len(cells):
            notes.append(f"Quoted cells hold {plural(inside, 'line break')}.")
        return cells
    cause = _PLACE.sub(lambda x: f"line {int(x[2]) + len(above) + (x[1] == 'row')}", cause)
    raise InputError(f"the rows do not form a table ({cause}): mend the quotes or fields there")


def _types(sample: list[list[str]], width: int, dates_too: bool) -> dict[str, Any]:
    """The options with which pandas converts the columns whose first rows leave no doubt."""
    types, formats = {}, {}
    for j in range(width):
        cells = [row[j].strip() for row in sample if j < len(row)]
        known = [cell for cell in cells if cell not in _COMMON_MARKS]
        doubtful = all(map(_DOUBTFUL.fullmatch, known)) and "." in "".join(known)
        if dates_too and cells and all(map(_ISO.fullmatch, cells)):
            # Without an exact format, pandas 2 gives a row that has no offset the one before.
            zoned = cells[0].endswith(("Z", "+00:00"))
            formats[j] = pd.tseries.api.guess_datetime_format(cells[0]) if zoned else "ISO8601"
        elif known and all(map(_PLAIN.fullmatch, known)) and not doubtful:
            types[j] = "float64"
        elif _BEFORE_3_1 or not re.fullmatch(r"(?i)(?!true|false|inf|nan)[a-z].*", "".join(cells)):
            types[j] = "category" if len(set(cells)) < len(cells) / 2 else "object"
    marks = {j: _COMMON_MARKS for j, kind in types.items() if kind == "float64"}
    dates = {"parse_dates": not _PANDAS_2 and list(formats), "date_format": formats}
    return {"names": range(width), "dtype": types, "na_values": marks, **dates}
