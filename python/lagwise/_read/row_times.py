"""The time of each row of a table, and the rows that have none."""

import re
from typing import Any

import numpy as np
import pandas as pd

from lagwise._calendar.axis import NO_TIME, SECOND
from lagwise._checks import InputError, listed, plural
from lagwise._read.date_text import STEPS, SUMMARY, is_span, part_of_year, role_of
from lagwise._read.dates import Times, counted_times, formatted_times, native_times, written_times
from lagwise._read.numerals import text_of
from lagwise._read.table import NUMBER, TIME, Table, kind_of
from lagwise._read.time_columns import code_of, holds_dates, holds_years, part_in


def row_times(table: Table, columns: list[str]) -> Times:
    cells, date_format = table.cells[columns[0]], table.options.date_format
    if len(columns) == 1 and cells.dtype.kind == "M":
        return native_times(cells)
    if date_format is not None:
        first, *others = (_texts(table, column) for column in columns)
        return formatted_times(first.str.cat(others, " ") if others else first, date_format)
    if len(columns) > 1:
        cells = _joined(table, columns)
    elif code := code_of(table, columns[0]):
        cells = _texts(table, columns[0]).str.replace(code.pattern, code.spelt, regex=True)
        example = table.sample(columns[0])[0]
        table.notes.append(f"Read {example!r} as {re.sub(code.pattern, code.spelt, example)}.")
    elif not holds_dates(table, columns[0]):
        return counted_times(cells, role_of(columns[0]), table)
    times = written_times(cells, table.options, table.notes)
    if table.date_system:  # times that a formula fills down drift off the whole second
        timed = times.values[known := times.values != NO_TIME]
        whole = (timed + SECOND // 2) // SECOND * SECOND
        if (abs(whole - timed) < SECOND // 5).all() and len(set(whole)) == len(set(timed)):
            times.values[known] = whole
    return times


def _texts(table: Table, column: str) -> Any:
    codes, texts = table.texts(column)
    return pd.Series(texts[codes], dtype=object)


def _joined(table: Table, columns: list[str]) -> Any:
    """The parts of each row's time as one text, such as "2024 M3" or "2024-3-1 9:00"."""
    texts, yearly = [_texts(table, column) for column in columns], holds_years(table, columns[0])
    # Columns whose names say nothing follow one another as year, month, day, hour, minute.
    usual = ("month", "day", "hour", "minute", *[""] * len(columns))[0 if yearly else 2 :]
    roles = [part_in(table, x) or role for x, role in zip(columns[1:], usual, strict=False)]
    if yearly:  # a year is often written only on its first row
        given = ((texts[0] != "") | (texts[1] == "")).to_numpy()
        above = np.maximum.accumulate(np.arange(len(given)) * given)
        joined = texts[0].iloc[above].set_axis(texts[0].index)
    elif table.cells[columns[0]].dtype.kind == "M" or not holds_dates(table, columns[0]):
        days = row_times(table, columns[:1])
        times = days.values if days.dated else np.full(len(texts[0]), NO_TIME)
        joined = texts[0].mask(times != NO_TIME, times.view("M8[us]").astype("M8[D]").astype(str))
    else:
        joined = texts[0].str.removesuffix(" 00:00:00")
    for role, text in zip(roles, texts[1:], strict=False):
        if role in ("month", "quarter", "week"):
            letter = role[0].upper()
            text = text.map(lambda x, letter=letter: part_of_year(x) or letter * x.isdecimal() + x)
            if role != "quarter" and is_span(joined[0]):
                joined = _calendar_years(joined, pd.to_numeric(text.str[1:], errors="coerce"))
            joined += " " + (text.str.removeprefix("M") if "day" in roles else text)
        elif role == "hour":
            joined += " " + text + ("" if "minute" in roles else ":00")
        else:  # a workbook holds 24:00 as the first day of its calendar
            text = text.replace(["1900-01-01", "1904-01-02"], "24:00")
            joined += ":" + text.str.zfill(2) if role == "minute" else " " + text
    return joined


def _calendar_years(spans: Any, parts: Any) -> Any:
    """In a year such as 2019/20, the months or weeks before its first belong to the second year."""
    change = int((spans != spans[0]).argmax())
    first = parts.iloc[change - int(parts.diff().median() < 0)]
    return spans.combine(parts, lambda x, k: str(int(x[:4]) + (k < first)) if is_span(x) else x)


def timed_rows(table: Table, columns: list[str], times: Times) -> Any:
    """Which rows to keep: those with a time, of one step. Data without a time are refused."""
    keep, step = times.values != NO_TIME, table.options.step
    if not keep.all():
        _explain_untimed(table, columns, keep)
    steps = np.flatnonzero(np.bincount(times.steps[keep])) if times.steps is not None else ()
    names = [STEPS[k] for k in steps]
    if step is None and len(names) > 1:
        remedy = " or ".join(f'step="{name}"' for name in names)
        raise InputError(f"the file mixes rows for a {' and for a '.join(names)}: give {remedy}")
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
                "mend that line, or check time=..., dayfirst=... and date_format=..."
            )
        if row < last and table.find(time) and not all(map(table.find, filter(None, texts))):
            raise InputError(f"line {cells.index[row]} heads another table: give each its own file")
        if remark:
            skipped.append(f"line {cells.index[row]}: {remark!r:.40}")
    if skipped:
        count = plural(len(skipped), "line")
        table.notes.append(f"Skipped {count} of text or totals ({'; '.join(skipped[:3])}).")
