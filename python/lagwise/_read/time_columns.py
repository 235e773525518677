"""Which columns of a table give the time, and what the codes in them, such as 2024.1, mean."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise._calendar.axis import NO_TIME
from lagwise._calendar.inference import are_years
from lagwise._checks import InputError, listed
from lagwise._read.date_text import SUMMARY, date_of, is_span, part_of_year, role_of, split_clock
from lagwise._read.dates import formatted_times
from lagwise._read.numerals import text_of
from lagwise._read.table import NUMBER, TIME, WORDS, Table, kind_of


class Code(NamedTuple):
    """Digits that show what time they spell only as a whole column."""

    #: What every cell matches, and a plain spelling in its place.
    pattern: str
    spelt: Any
    #: What some cell has, in a column of at least so many distinct cells.
    evidence: str = ""
    least: int = 1


_YEAR = r"^((?:18|19|20)\d\d)"
_CODES = (
    Code(_YEAR + r"[-:./]?([1-4])$", r"\1 Q\2", "4$", 5),
    Code(_YEAR + r"[-:./]([12])$", r"\1 H\2", "2$", 5),
    Code(_YEAR + r"\.(0[1-9]|1[012]?)$", lambda x: f"{x[1]}-{x[2]:0<2}", r"\.0", 5),  # .1 is .10
    Code(_YEAR + r"-?(0[1-9]|[1-4]\d|5[0-3])$", r"\1-W\2", "52$", 14),
    Code(
        _YEAR + r"(0[1-9]|1[0-2])([0-3]\d)T?([0-2]\d)([0-5]\d)?([0-5]\d)?(Z?)$",
        lambda x: f"{x[1]}-{x[2]}-{x[3]} {x[4]}:{x[5] or '00'}:{x[6] or '00'}{x[7]}",
    ),
)
_END = re.compile(r"(\b|_|(?<=[a-z])(?=[A-Z]))(?i:end|ende|to|until|bis|fin)(?![a-z])")
_NUMBERED = _YEAR + r"([-:./]?)(\d\d?)$"
_MOST = {"quarter": 4, "month": 12, "week": 53}
#: Unpadded, 2024.10 becomes 2024.1 once it has been a number.
_LOST_TEN = re.compile(r"(\d{4})\.9 \1\.11?\b|(\d{4})\.11? \2\.9\b")


def time_columns(table: Table) -> list[str]:
    """The columns that together give the time; none if the table has only values."""
    if table.options.date_format is not None:
        return [_formatted_column(table, table.options.date_format)]
    if dates := [x for x in table.names if holds_dates(table, x)]:
        best = _best_dates(table, dates) if len(dates) > 1 else dates[0]
        parts = time_parts(table, best)
        yearly = parts and holds_years(table, best)
        return [best, *(_within_year(parts) if yearly else _within_day(table, parts, best))]
    parts = time_parts(table, table.names[0])
    if "year" in parts and (finer := _within_year(parts)):
        return [parts["year"], *finer]
    numeric = [x for x in table.names if table.share(x, NUMBER) > 0.5]
    if len(numeric) == 1 and role_of(numeric[0]) not in ("date", "year"):
        numeric = []  # it holds the values
    numeric = [x for x in numeric if x != table.find(table.options.value)]
    if (column := _counting_column(table, numeric)) is None:
        _refuse_unread_times(table)
        return []
    if _are_years(_first_numbers(table, column)):
        return [column, *_within_year(parts)]
    return [column, *(_within_day(table, parts, column) if role_of(column) == "date" else [])]


def _formatted_column(table: Table, date_format: str) -> str:
    for column in sorted(table.names, key=lambda x: role_of(x) is None):
        times = formatted_times(pd.Series(table.sample(column), dtype=object), date_format)
        if 2 * (times.values != NO_TIME).sum() > len(times.values):
            return column
    raise InputError(
        f"date_format={date_format!r} fits none of the columns {listed(table.names)}: "
        "check it, and name its columns with time=..."
    )


def _best_dates(table: Table, dates: list[str]) -> str:
    """Of several date columns the time is among the most varied, and the start of a span."""
    variety = {x: len(set(table.sample(x))) for x in dates}
    varied = [x for x in dates if variety[x] >= max(0.9 * max(variety.values()) - 1, 2)] or dates
    best = min(varied, key=lambda x: (bool(_END.search(x)), role_of(x) is None))
    # Tables side by side repeat the name of their dates, and may not share the dates.
    twins = [x for x in dates if x.partition(" (column ")[0] == best.partition(" (column ")[0]]
    if any(table.sample(x) != table.sample(best) for x in twins):
        raise InputError(f"{listed(twins)} hold different dates: choose one with time=...")
    return best


def _counting_column(table: Table, numeric: list[str]) -> str | None:
    """The column of numbers that is the time: by its name, or because it counts."""
    first = {x: _first_numbers(table, x) for x in numeric if role_of(x) or x in numeric[:2]}
    named = [x for x in first if role_of(x) not in (None, "row") and not _is_measured(first[x])]
    order = ("date", "year", "time", "day", "week", "month", "quarter", "hour", "minute")
    named.sort(key=lambda x: ((first[x] <= 10_000).any(), order.index(str(role_of(x)))))
    years = [x for x in numeric[:2] if _are_years(first[x])]
    steady = [x for x in first if (x == numeric[0] or role_of(x)) and _is_steady(first[x])]
    return next(iter([*named, *years, *steady]), None)


def holds_dates(table: Table, column: str) -> bool:
    if table.cells[column].dtype.kind == "M" or code_of(table, column):
        return True
    sample = table.sample(column)
    if role_of(column) and sample and all(re.fullmatch(r"\d\d\.\d{4}", x) for x in sample[:12]):
        return True
    dated = sum(kind_of(text) == TIME and bool(split_clock(text)[0]) for text in sample)
    years = sum(len(text) == 4 and text.isdecimal() for text in sample)
    return dated > 0 and dated + years > len(sample) / 2


def holds_years(table: Table, column: str) -> bool:
    sample = table.sample(column)
    years = [x for x in sample if is_span(x) or ((date := date_of(x)) and date.step == "year")]
    return 2 * len(years) > len(sample)


def part_in(table: Table, column: str) -> str | None:
    """The part of a time that a column holds: "year", "month", "clock"…"""
    sample = table.sample(column)
    named = [part[0] for text in sample if (part := part_of_year(text))]
    if len(named) > 0.7 * len(sample):
        return "month" if "M" in named else "quarter"
    clocks = table.share(column, TIME) > 0.7 and not split_clock(sample[0])[0]
    return "clock" if clocks else table.part(column)


def time_parts(table: Table, date: str) -> dict[str, str]:
    """For each part of a time, the first column that holds it from the column `date` on."""
    at = table.names.index(date)
    columns = reversed(table.names[at:] + table.names[:at])
    return {part: column for column in columns if (part := part_in(table, column))}


def _within_year(parts: dict[str, str]) -> list[str]:
    if "month" in parts and "day" in parts:
        clock = ["clock"] if "clock" in parts else ["hour", "minute"]
        return [parts[role] for role in ("month", "day", *clock) if role in parts]
    return [parts[role] for role in ("week", "month", "quarter") if role in parts][:1]


def _within_day(table: Table, parts: dict[str, str], date: str) -> list[str]:
    roles = ["clock"] if "clock" in parts else ["hour", "minute"] if "hour" in parts else []
    if not roles or any(text[-8:].strip("0:") and ":" in text for text in table.sample(date)):
        return []
    return [parts[x] for x in roles if x in parts] if table.cells[date].duplicated().any() else []


def _first_numbers(table: Table, column: str) -> Any:
    texts = map(text_of, table.cells[column].iloc[:50])
    return np.array([float(x) for x in texts if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", x)])


def _is_steady(numbers: Any) -> bool:
    """Whether numbers move in even steps, as a count does."""
    moves = np.diff(numbers)
    return len(moves) > 1 and moves[0] != 0 and bool(np.isclose(moves, moves[0]).mean() >= 0.8)


def _is_measured(numbers: Any) -> bool:
    """Whether numbers have fractions in no order, as a "time" that was measured does."""
    fractions = len(numbers) > 2 and (numbers % 1).any() and numbers.min() <= 1500
    return bool(fractions and 0.25 < (np.diff(numbers) > 0).mean() < 0.75)


def _are_years(numbers: Any) -> bool:
    plausible = len(numbers) > 1 and are_years(numbers.min(), numbers.max())
    return bool(plausible and ((abs(np.diff(numbers)) <= 1).mean() >= 0.7 or _is_steady(numbers)))


def _refuse_unread_times(table: Table) -> None:
    """Taking rows in file order would be wrong if a column holds times in an unknown form."""
    for column in table.names:
        sample = table.sample(column)
        digits = np.mean([any(map(str.isdigit, text)) for text in sample or [""]]) > 0.5
        textual = table.share(column, WORDS) + table.share(column, TIME) > 0.5
        if not sample and role_of(column) == "date":
            raise InputError(f"{column!r} is empty: fill it, or give time=False to ignore it")
        timelike = digits or any(SUMMARY.match(text) or part_of_year(text) for text in sample)
        if textual and (timelike or role_of(column) not in (None, "row")):
            raise InputError(
                f"no column of dates was found ({column!r} has {sample[0]!r:.40}): give their "
                "date_format=..., id=... if each row is a series, or time=False if each is a time"
            )


def code_of(table: Table, column: str) -> Code | None:
    """The code, such as 2024.1 for a quarter, in which all of a column's times are written."""
    if not (sample := [text for text in table.sample(column) if text[0].isdigit()]):
        return None
    codes = [code for code in _CODES if all(re.match(code.pattern, text) for text in sample)]
    role = role_of(re.sub(r"year|iso|fiscal|calendar|number|\bn[or]\b", "", column.lower()))
    numbered = role in _MOST and all(re.match(_NUMBERED, text) for text in sample)
    texts = [x for x in table.texts(column)[1] if x[:1].isdigit()] if codes or numbered else []
    if numbered and (named := _numbered(texts, str(role))):
        return named
    for code in codes:
        shown = len(texts) >= code.least and any(re.search(code.evidence, x) for x in texts)
        if shown and all(re.match(code.pattern, text) for text in texts):
            return code
    return None


def _numbered(texts: list[str], role: str) -> Code | None:
    """A year and the number of the quarter, month or week for which the column is named."""
    found = [x for text in texts if (x := re.match(_NUMBERED, text))]
    plain = role == "month" and all(re.fullmatch(r"\d{4}-?\d\d", text) for text in texts)
    if plain or len(found) < len(texts):
        return None

    def part(x: re.Match[str], width: int) -> int:
        return int(x[3].ljust(width, "0") if x[2] == "." else x[3])

    def neighbours(width: int) -> int:
        parts = {(x[1], part(x, width)) for x in found}
        return sum((year, k + 1) in parts for year, k in parts)

    # 2024.1 is the first, or the tenth without its zero: take what makes more of them consecutive.
    widths = [k for k in (1, 2) if all(1 <= part(x, k) <= _MOST[role] for x in found)]
    width = max(widths, key=neighbours, default=0)
    if not width or (width == 1 and _LOST_TEN.search(" ".join(texts))):
        return None
    return Code(_NUMBERED, lambda x: f"{x[1]} {role[0].upper()}{part(x, width)}")
