"""Which columns of a table give the time, and the time of each row."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from lagwise._app.dates import Times, counted_times, native_times, written_times
from lagwise._app.numerals import text_of
from lagwise._app.spellings import MONTHS, STEPS, date_of, folded, role_of, split_clock
from lagwise._app.table import NUMBER, TIME, WORDS, Table, kind_of, listed
from lagwise._data.axis import NO_TIME
from lagwise._data.checks import InputError
from lagwise._data.placing import plural
from lagwise._data.steps import are_years

SUMMARY = re.compile(r"(grand |sub-?)?total|sum|gesamt|mean|average", re.IGNORECASE)
_QUARTER = re.compile(r"(?:q|qtr|quarter) ?([1-4])")


def part_of_year(text: str) -> str | None:
    """The code of a month's or quarter's name: M3 for March, Q1 for "Qtr 1"."""
    word = folded(text).rstrip(".")
    if quarter := _QUARTER.fullmatch(word):
        return f"Q{quarter[1]}"
    if re.fullmatch(r"m(0[1-9]|1[0-2])", word):
        return f"M{int(word[1:])}"
    return f"M{MONTHS[word]}" if word in MONTHS else None


def time_columns(table: Table) -> list[str]:
    """The columns that together give the time; none if the table has only values."""
    parts = _parts(table)
    if dates := [x for x in table.names if _holds_dates(table, x)]:
        best = max(dates, key=lambda x: _merit(table, x))
        if all((date := date_of(text)) and date.step == "year" for text in table.sample(best)):
            return [best, *_within_year(parts)]
        return [best, *_within_day(table, parts, best)]
    if "year" in parts and (finer := _within_year(parts)):
        return [parts["year"], *finer]
    numeric = [x for x in table.names if table.share(x, NUMBER) >= 0.8]
    column = _counting_column(table, numeric) if len(numeric) > 1 else parts.get("year")
    if column is None:
        _refuse_unread_times(table)
        return []
    if _are_years(table, column):
        return [column, *_within_year(parts)]
    return [column, *(_within_day(table, parts, column) if role_of(column) == "date" else [])]


def _merit(table: Table, column: str) -> tuple[int, bool, bool]:
    """Of several date columns the time is the most varied; of equals, the start of a span."""
    ends = re.search(r"(\b|_)(end|to|until|bis|fin)(\b|_)", folded(column))
    return len(set(table.sample(column))), not ends, role_of(column) is not None


def _counting_column(table: Table, numeric: list[str]) -> str | None:
    """The column of numbers that is the time: by its name, or because it counts."""
    named = [x for x in numeric if role_of(x) not in (None, "row") and not _measures(table, x)]
    order = ("date", "year", "time", "day", "week", "month", "quarter", "hour", "minute")
    coded = [x for x in named if (_first_numbers(table, x) > 10_000).all()]
    years = [x for x in numeric[:2] if _are_years(table, x)]
    steady = [x for x in numeric if (x == numeric[0] or role_of(x)) and _is_steady(table, x)]
    named.sort(key=lambda x: (x not in coded, order.index(str(role_of(x)))))
    return next(iter([*named, *years, *steady]), None)


def _holds_dates(table: Table, column: str) -> bool:
    sample = table.sample(column)
    if table.cells[column].dtype.kind == "M":
        return True
    if role_of(column) and sample and all(re.fullmatch(r"\d\d\.\d{4}", x) for x in sample[:12]):
        return True
    dated = sum(kind_of(text) == TIME and bool(split_clock(text)[0]) for text in sample)
    years = sum(len(text) == 4 and text.isdecimal() for text in sample)
    return dated > 0 and dated + years > len(sample) / 2


def _parts(table: Table) -> dict[str, str]:
    """The first column for each part of a time: the year, the month, the time of day…"""
    parts: dict[str, str] = {}
    for column in table.names:
        sample, role = table.sample(column), table.part(column)
        named = [part[0] for text in sample if (part := part_of_year(text))]
        if len(named) > 0.7 * len(sample):
            role = "month" if "M" in named else "quarter"
        elif table.share(column, TIME) > 0.7 and not split_clock(sample[0])[0]:
            role = "clock"
        if role is not None:
            parts.setdefault(role, column)
    return parts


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


def _is_steady(table: Table, column: str) -> bool:
    """Whether the first numbers of a column move in even steps, as a count does."""
    moves = np.diff(_first_numbers(table, column))
    return len(moves) > 1 and moves[0] != 0 and bool(np.isclose(moves, moves[0]).mean() >= 0.8)


def _measures(table: Table, column: str) -> bool:
    """Whether a column has fractions in no order, as a "time" that was measured does."""
    numbers = _first_numbers(table, column)
    if len(numbers) < 3 or not (numbers % 1).any() or numbers.min() > 1500:
        return False
    return bool(0.25 < (np.diff(numbers) > 0).mean() < 0.75)


def _are_years(table: Table, column: str) -> bool:
    numbers = _first_numbers(table, column)
    if len(numbers) < 2 or not are_years(numbers.min(), numbers.max()):
        return False
    return bool((np.abs(np.diff(numbers)) <= 1).mean() >= 0.7) or _is_steady(table, column)


def _refuse_unread_times(table: Table) -> None:
    """Taking rows in file order would be wrong if a column holds times in an unknown form."""
    for column in table.names:
        sample = table.sample(column)
        digits = np.mean([any(map(str.isdigit, text)) for text in sample or [""]]) > 0.5
        textual = table.share(column, WORDS) + table.share(column, TIME) > 0.5
        if not sample and role_of(column) == "date":
            raise InputError(f"{column!r} is empty: fill it, or give time=False to ignore it")
        if textual and (digits or role_of(column) not in (None, "row")):
            raise InputError(
                f"no column of dates was found ({column!r} has {sample[0]!r:.40}): write them "
                "like 2024-01-31, or give time=False to take the rows in the file's order"
            )


def row_times(table: Table, columns: list[str], dayfirst: bool | None) -> Times:
    cells = table.cells[columns[0]]
    if len(columns) > 1:
        return written_times(_joined(table, columns, dayfirst), dayfirst, table.notes)
    if cells.dtype.kind == "M":
        return native_times(cells)
    if _holds_dates(table, columns[0]):
        return written_times(cells, dayfirst, table.notes)
    return counted_times(cells, role_of(columns[0]), table.notes)


def _joined(table: Table, columns: list[str], dayfirst: bool | None) -> Any:
    """The parts of each row's time as one text, such as "2024 M3" or "2024-3-1 9:00"."""
    texts = [table.cells[column].astype(object).map(text_of).astype(object) for column in columns]
    found = {column: role for role, column in _parts(table).items()}
    # Columns whose names say nothing follow one another as year, month, day, hour, minute.
    usual = ("month", "day", "hour", "minute") if _is_year(texts[0]) else ("hour", "minute")
    roles = [found.get(x, role) for x, role in zip(columns[1:], (*usual, *[""] * 9), strict=False)]
    if _is_year(texts[0]):  # a year is often written only on its first row
        given = ((texts[0] != "") | (texts[1] == "")).to_numpy()
        above = np.maximum.accumulate(np.arange(len(given)) * given)
        joined = texts[0].iloc[above].set_axis(texts[0].index)
    elif table.cells[columns[0]].dtype.kind == "M" or not _holds_dates(table, columns[0]):
        days = row_times(table, columns[:1], dayfirst)
        times = days.values if days.dated else np.full(len(texts[0]), NO_TIME)
        joined = texts[0].mask(times != NO_TIME, times.view("M8[us]").astype("M8[D]").astype(str))
    else:
        joined = texts[0].str.removesuffix(" 00:00:00")
    for role, text in zip(roles, texts[1:], strict=False):
        if role in ("month", "quarter", "week"):
            letter = role[0].upper()
            text = text.map(lambda x, letter=letter: part_of_year(x) or letter * x.isdecimal() + x)
            joined += " " + (text.str.removeprefix("M") if "day" in roles else text)
        elif role == "hour":
            joined += " " + text + ("" if "minute" in roles else ":00")
        else:
            joined += ":" + text.str.zfill(2) if role == "minute" else " " + text
    return joined


def _is_year(texts: Any) -> bool:
    first = date_of(next((text for text in texts if text), ""))
    return first is not None and first.step == "year"


def timed_rows(table: Table, columns: list[str], times: Times, step: str | None) -> Any:
    """Which rows to keep: those with a time, of one step. Data without a time are refused."""
    keep = times.values != NO_TIME
    if not keep.all():
        _explain_untimed(table, columns, keep)
    steps = np.flatnonzero(np.bincount(times.steps[keep])) if times.steps is not None else ()
    names = [STEPS[k] for k in steps]
    if step is None and len(names) > 1:
        raise InputError(
            f"the file mixes rows for a {' and for a '.join(names)}: choose with "
            + " or ".join(f'step="{name}"' for name in names)
        )
    if step is None or not names:
        return keep
    if step not in names:
        raise InputError(f"step={step!r} matches no row: the file has {listed(names)}")
    chosen = keep & (times.steps == STEPS.index(step))
    if others := int(keep.sum() - chosen.sum()):
        table.notes.append(f"Left out {plural(others, 'row')} not for a {step}.")
    return chosen


def _explain_untimed(table: Table, columns: list[str], timed: Any) -> None:
    """Note the rows that are text or totals. Refuse any other that has no time."""
    cells, skipped = table.cells, []
    last = np.flatnonzero(timed)[-1] if timed.any() else len(timed)
    at = [table.names.index(column) for column in columns]
    for row, values in zip(np.flatnonzero(~timed), cells[~timed].to_numpy(object), strict=True):
        texts = [text_of(cell) for cell in values]
        time = " ".join(texts[j] for j in at).strip()
        numbers = any(kind_of(x) == NUMBER for j, x in enumerate(texts) if j not in at)
        footer = last < row and len(timed) - last <= 12 and not re.search(r"\d", time)
        remark = next((text for text in texts if text), "")
        excused = footer or remark.startswith("#") or any(map(SUMMARY.match, (remark, time)))
        if (numbers and not excused) or kind_of(time) == TIME or not timed.any():
            raise InputError(
                f"line {cells.index[row]}: {time!r:.60} in {listed(columns)} is not a time: "
                "mend that line, or check time=... and dayfirst=..."
            )
        if remark:
            skipped.append(f"line {cells.index[row]}: {remark!r:.40}")
    if skipped:
        count = plural(len(skipped), "line")
        table.notes.append(f"Skipped {count} of text or totals ({'; '.join(skipped[:3])}).")
