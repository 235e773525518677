"""The table among a file's rows: where its data start and end, and what its columns are called."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise._calendar.inference import are_years
from lagwise._checks import InputError, plural
from lagwise._read.date_text import date_of, part_of_year, role_of
from lagwise._read.numerals import FLAG, text_of
from lagwise._read.table import LARGEST, NUMBER, TIME, WORDS, Table, blank, counts_rows, kind_of

NO_DATA = "the file has no rows of numbers: check that it is the right file, and complete"
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|\S*[%°/²³$€£]\S*|deg ?.|[kmcgh]?(m|g|wh?|pa)|eur|usd|utc|units?|yyyy-\S+"
)


class Head(NamedTuple):
    """What the first rows of a file say."""

    #: The first row of data.
    start: int
    names: list[str]
    aliases: dict[str, int]
    across: list[int]
    #: Rows above the data, other than the header, that hold something.
    skipped: int


def find_head(rows: list[list[Any]]) -> Head | None:
    """Find the header and the first data among a file's first rows; None if there are no data."""
    width = max(map(len, rows), default=0)
    texts = [[*map(text_of, row), *[""] * (width - len(row))] for row in rows]
    kinds = np.array([[*map(kind_of, row)] for row in texts]).reshape(len(rows), width)
    if not (counts := (kinds >= NUMBER).sum(axis=0)).any():
        return None
    if (found := _times_across(texts, kinds)) is not None:
        header, across = found
        return Head(header + 1, texts[header], {}, across, sum(map(any, texts[:header])))
    if len(rows) > 1 and width > 1 and _are_names(*texts[:2], *kinds[:2]):
        kinds[0, kinds[0] == NUMBER] = WORDS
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
        cells = [FLAG.sub("", texts[i][j]) for j in columns]
        dates = [date.readings[0] for x in cells if x.isdigit() and (date := date_of(x))]
        years = [year for year, month, _ in dates if month <= 12 and are_years(year, year)]
        moves = np.diff([int(text[:8]) for text in cells if text.isdecimal()])
        counted = (moves > 0).all() or (moves < 0).all()
        return columns if counted and len(years) == (kinds[i] == NUMBER).sum() else []

    least = 2 if part_of_year(texts[len(texts) // 2][0]) else 3  # months may run down the side
    full = np.flatnonzero((kinds >= NUMBER).sum(axis=1) >= least).tolist()
    if not full or not (columns := times_in(full[0])):
        return None
    below = kinds[full[0] + 1 :, columns]
    if (below[:, 0] == TIME).sum() > (below[:, 0] == NUMBER).sum() or not (below == NUMBER).any():
        return None
    dated = (kinds[full[0] + 1 :, 0] == TIME).all() and TIME not in kinds[full[0]]
    data = len(full) > 2 and times_in(full[1]) and times_in(full[2])
    headed = full[0] and (kinds[full[0] - 1, columns] == WORDS).all()
    return None if dated or data or headed else (full[0], columns)


def _are_names(top: list[str], below: list[str], kinds: Any, under: Any) -> bool:
    """Whether numbers in the first row name their columns, as they do beside a name for times."""
    if top == [*map(str, range(len(top)))]:
        return below[0] != "1"
    corner = not top[0] or bool(role_of(top[0])) or (kinds[0] == WORDS and under[0] == NUMBER)
    labelled = (corner and bool(below[0])) or TIME in under[kinds == WORDS]
    return labelled and TIME not in kinds and NUMBER in under and all(top[1:])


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
        units = kinds[i, 0] < NUMBER and any(map(_UNIT.fullmatch, texts[i]))
        if any(texts[i]) and (kinds[i, 0] != WORDS or numbers) and (data[i] or under_header):
            return i + int(units)
    return start


def _header_row(above: list[list[str]], kinds: Any, columns: Any) -> int | None:
    """The row that names most `columns` of data; of equals, one with a time, or without units."""
    used = np.flatnonzero(kinds[len(above) :].any(axis=0))

    def rank(i: int) -> tuple[int, bool, bool, int]:
        data, names = ({above[i][j] for j in x if kinds[i, j] != TIME} for x in (columns, used))
        plain = not any(map(_UNIT.fullmatch, names))
        return len(data - {""}), any(map(role_of, names)), plain, len(names - {""})

    near = range(max(len(above) - 12, 0), len(above))
    rows = [i for i in near if any(above[i][1:] if len(used) > 1 else above[i])]
    best = max(map(rank, rows), default=None)
    if not (rows := [i for i in rows if rank(i) == best]):
        return None
    described = (kinds[rows[-1] + 1 : len(above), columns] == TIME).any()
    return rows[0] if described else rows[-1]  # a block of descriptions opens with the title


def tabulate(head: Head, body: Any, separator: str = "") -> Table:
    """Name the columns of the data rows, and drop those that have neither name nor content."""
    notes = [f"Skipped {plural(head.skipped, 'line')} above the data."] * (head.skipped > 0)
    body = _first_table(body, head.names, notes)
    names = [*(head.names or _date_parts(body)), *[""] * body.shape[1]][: body.shape[1]]
    void = [j for j, name in enumerate(names) if not (name or any(map(text_of, body[j].unique())))]
    if separator and head.names:
        names = _lined_up(names, body.drop(columns=void) if void else body, separator)
    for j, name in enumerate(names):
        name = name or f"column {j + 1}"
        names[j] = f"{name} (column {j + 1})" if name in names[:j] else name
    body.columns = names
    cells = body.drop(columns=[names[j] for j in void]) if void else body
    aliases = {alias: names[j] for alias, j in head.aliases.items() if alias}
    return Table(cells, notes, separator, aliases, tuple(names[j] for j in head.across))


def _first_table(body: Any, names: list[str], notes: list[str]) -> Any:
    """The rows down to a header after an empty row. Another table of times is refused."""
    top = [kind_of(text_of(cell)) for cell in body.iloc[0]]
    empty = np.flatnonzero(blank(body[0]) & blank(body.get(1, body[0])))[:1000]
    for i in sorted({k + j for k in empty for j in (1, 2, 3) if k + j + 2 < len(body)}):
        above, header, *rows = ([*map(text_of, x)] for x in body.iloc[i - 1 : i + 3].to_numpy())
        kinds = np.array([top, *([*map(kind_of, row)] for row in (header, *rows))]).T
        if kinds[:, 1].max() > WORDS or [NUMBER, WORDS, NUMBER, NUMBER] not in kinds.tolist():
            continue
        if kinds[0, 2] == WORDS != top[0]:
            notes.append(f"Left out the table that starts on line {body.index[i]}.")
            return body.iloc[:i]
        # The same header may start a page, on which the times go on.
        earlier = [text_of(cell) for cell in body[0].iloc[:i]]
        restarts = rows[0][0] in earlier or len(rows[0][0]) not in map(len, earlier)
        if header[: len(names)] != names[: len(header)] or (any(above) and restarts):
            raise InputError(f"line {body.index[i]} heads another table: give each its own file")
    return body


def _date_parts(body: Any) -> list[str]:
    """Names for leading columns without a header that count as a year and its parts do."""
    first = body.iloc[:20_000, :-1].iloc[:, :5].apply(pd.to_numeric, errors="coerce")
    depths = [k for k in range(1, first.shape[1] + 1) if not first.iloc[:, :k].duplicated().any()]
    if not depths or depths[0] < 2 or not are_years(first[0].min(), first[0].max()):
        return []
    names = ["year", "month", "day", "hour", "minute"][: depths[0]]
    if len(names) == 2 and first[0].nunique() > 1:
        names[1] = {4: "quarter", 12: "month", 52: "week", 53: "week"}.get(first[1].max(), "")
    return names * all(first[j].max() <= LARGEST.get(name, 0) for j, name in enumerate(names))


def _lined_up(names: list[str], body: Any, separator: str) -> list[str]:
    """The names over their cells. A line whose numbers may stand under others is refused."""
    last = max((j for j, name in enumerate(names) if name), default=0)
    extra = [j for j in body if j > last]
    if extra == [last + 1] and all(first := [*map(text_of, body[extra[0]].iloc[:5])]):
        unnamed = separator == " " and min(filter(None, map(kind_of, first)), default=0) >= NUMBER
        if unnamed or counts_rows(body.iloc[:, 0]):  # R gives the labels of the rows no name
            return ["", *names[:-1]]
    for line in body.index[body[extra].map(lambda x: kind_of(text_of(x))).eq(NUMBER).any(axis=1)]:
        remedy = f"put the cells that contain {separator!r} in quotes"
        raise InputError(f"line {line} has more fields than the header: {remedy}")
    if separator == " " and last in body and (short := blank(body[last])).mean() < 0.5:
        last_ones = short[::-1].cummin()[::-1]  # which may be unfinished
        kinds = body[short & ~last_ones].astype(object).map(lambda x: kind_of(text_of(x)))
        for line in kinds.index[((kinds >= NUMBER).sum(axis=1) > 1) & (kinds != WORDS).all(axis=1)]:
            raise InputError(f"line {line} has too few fields: write NA in each empty cell")
    return names
