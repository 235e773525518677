"""Tables of many series or with time across the top: making them long, and finding their ids."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise._checks import InputError, listed, plural
from lagwise._read.date_text import SUMMARY, folded, part_of_year
from lagwise._read.numerals import text_of
from lagwise._read.table import NUMBER, TIME, WORDS, Table, kind_of
from lagwise._read.time_columns import part_in
from lagwise._read.values import is_bookkeeping
from lagwise._types import Ints

_ID_WORD = re.compile(r"(\b|_)(id|sku|store|shop|item|product|series|station|code|key)(\b|_)")
_STEP = re.compile(r"([dfmptvwx]|day|wk|week|month|year|period|step|time|column|)[ _.]?\d{1,5}")


def melted(table: Table) -> Table:
    """With one row for each time, if times, months, quarters or steps run across the header."""
    steps = [x for x in table.names[1:] if _STEP.fullmatch(folded(x)) and not table.across]
    if len(steps) > 1 and table.options.time in (None, False) and _is_row_a_series(table, steps):
        return _melted_columns(table, steps, "step")
    if table.options.time is False:
        return table
    if table.across:
        return _melted_columns(table, table.across, "time")
    parts = [x for x in table.names if part_of_year(x)]
    whole_year = len(parts) >= 12 or [*map(part_of_year, parts)] == ["Q1", "Q2", "Q3", "Q4"]
    if not whole_year or table.find(table.options.value):
        return table
    months = [x for x in parts if str(part_of_year(x)).startswith("M")]
    return _melted_columns(table, months or parts, "month" if months else "quarter")


def _is_row_a_series(table: Table, steps: list[str]) -> bool:
    """Whether the columns beside these hold names, such as S1, and nothing like a time."""
    others = [x for x in table.names if x not in steps]
    if not others or any(table.share(x, TIME) or part_in(table, x) for x in others):
        return False
    if ids := table.named("id", table.options.id):
        return not table.cells[ids].duplicated().any()
    unique = [x for x in others if table.cells[x].is_unique and not is_bookkeeping(table, x)]
    keys = [x for x in unique if _ID_WORD.search(folded(x))]
    texts = [text for x in others if x not in keys for text in table.sample(x)]
    return len(steps) > 5 and all(re.fullmatch(r"[^\W\d][^\s:/]*|\D+", text) for text in texts)


def _melted_columns(table: Table, columns: Sequence[str], role: str) -> Table:
    cells = table.cells.astype(object)
    before = table.names[: table.names.index(columns[0])]
    others = [x for x in table.names if x not in columns]
    labels = [x for x in others if x in before or table.share(x, WORDS) > 0.5 or table.part(x)]
    kinds = cells.map(lambda cell: kind_of(text_of(cell)))
    filled = (kinds[list(columns)] > 0).any(axis=1) | ((kinds[labels] > 0).sum(axis=1) > 1)
    if not filled.any():
        raise InputError(f"the columns {listed(columns)} hold no values: check the file")
    is_data = (cells.index <= filled[::-1].idxmax()) & kinds.any(axis=1)
    is_data &= (cells[columns[0]].map(text_of) != columns[0]) | (role in ("time", "step"))
    notes = [*table.notes, f"Read the columns {columns[0]!r} to {columns[-1]!r} as times."]
    if rest := [x for x in others if x not in labels]:
        notes.append(f"Left out {listed(rest)}.")
    if skipped := int((kinds.any(axis=1) & ~is_data).sum()):
        notes.append(f"Skipped {plural(skipped, 'line')} of text.")
    cells = cells[is_data]
    if role == "time" and labels and SUMMARY.match(last := text_of(cells[labels[0]].iloc[-1])):
        notes.append(f"The last row, {last!r}, is a series like the others.")
    long = cells[labels].iloc[np.repeat(np.arange(len(cells)), len(columns))]
    long = long.rename(columns=lambda x: f"{x} (label)" if folded(x) in (role, "value") else x)
    times = np.arange(len(columns)) if role == "step" else np.array(columns, dtype=object)
    values = cells[list(columns)].to_numpy().ravel()
    long = long.assign(**{role: np.tile(times, len(cells)), "value": values})
    if role == "time" and any(part_in(table, x) in ("month", "quarter", "week") for x in labels):
        long = long.iloc[np.arange(len(long)).reshape(len(cells), -1).T.ravel()]  # times run down
    return replace(table, cells=long, notes=notes, aliases={}, across=tuple(columns))


def label_columns(table: Table, taken: Collection[str]) -> list[str]:
    """The columns that might name a series: text, or numbers under a name such as "store"."""
    filled = [x for x in table.names if x not in taken and table.sample(x)]
    return [x for x in filled if table.share(x, NUMBER) < 0.3 or _ID_WORD.search(folded(x))]


def id_columns(table: Table, times: Any, taken: Collection[str]) -> list[str]:
    """The column, or columns, that tell apart the rows of one time; none if nothing does.

    Without `times`, it is a column whose names each have one block of rows.
    """
    if named := table.named("id", table.options.id or table.find("unique_id")):
        return named
    candidates, n = label_columns(table, taken), len(table.cells)
    if times is None or not candidates:
        few = [x for x in candidates if 1 < len(names := table.texts(x)[1]) <= n / 3 and all(names)]
        return [x for x in few if np.diff(table.texts(x)[0]).min() >= 0][:1]
    keys, distinct = pd.factorize(times, size_hint=4096)  # by default, room for every row
    repeats: Any = n - len(distinct)
    if repeats < 0.1 * n:
        return []
    # A remark that differs on nearly every row tells rows apart too, but names no series.
    codes = {x: found[0] for x in candidates if len((found := table.texts(x))[1]) <= n / 2}
    chosen: list[str] = []
    while codes and repeats:
        left = {}
        for x in codes:
            (pairs := codes[x] * n + keys).sort(kind="stable")
            left[x] = np.count_nonzero(pairs[1:] == pairs[:-1])
        best = min(left, key=left.__getitem__)
        if left[best] > repeats - 0.05 * n:
            break
        chosen, repeats = [*chosen, best], left[best]
        keys = pd.factorize(codes[best] * n + keys)[0] if repeats else keys
    return sorted(chosen, key=table.names.index)


def _names(table: Table, columns: list[str]) -> tuple[Ints, Any]:
    """A code for each row, and the distinct texts of `columns` joined by "/"."""
    codes, names = table.texts(columns[0])
    for column in columns[1:]:
        more, texts = table.texts(column)
        codes, pairs = pd.factorize(codes * len(texts) + more)
        names = names[pairs // len(texts)] + "/" + texts[pairs % len(texts)]
    if len(set(names)) < len(names):
        raise InputError(f'the names in {listed(columns)} clash when joined by "/": rename them')
    return codes, names


def ids_of(table: Table, columns: list[str]) -> tuple[Ints, Any]:
    """A code for each row, and the ids: whole numbers if all are, else text."""
    codes, ids = _names(table, columns)
    for line in table.cells.index[(ids == "")[codes]] if "" in ids else ():
        raise InputError(f"line {line} has nothing in {listed(columns)}: fill it, or check id=...")
    if len({folded(key).rstrip(".") for key in ids}) < len(ids):
        table.notes.append("Some names differ only in case, accents or a point, and stay apart.")
    whole = all(re.fullmatch(r"0|[1-9][0-9]{0,17}", key) for key in ids)
    return codes, ids.astype(np.int64) if whole else ids


def id_parts(table: Table, columns: list[str], codes: Ints, ids: Any) -> Any:
    """One row for each of `ids`, with its text in each of the columns."""
    (rows := np.empty(len(ids), np.int64))[codes] = np.arange(len(codes)) % len(table.cells)
    return table.cells[columns].iloc[rows].astype(object).map(text_of).set_axis(ids)


def rows_of_series(table: Table, ids: list[str], labels: list[str], name: Any, option: str) -> Any:
    """Which rows have this name in the `ids` columns, or in any one of `labels`."""
    groups = [_names(table, group) for group in (ids, *([x] for x in labels)) if group]
    for spelling in (str, folded):
        for codes, texts in groups:
            matches = np.array([spelling(text) == spelling(text_of(name)) for text in texts])
            if matches.any():
                return matches[codes]
    known = f"the series {listed(groups[0][1])}" if groups else f"the columns {listed(table.names)}"
    raise InputError(f"{option}={name!r} is not among {known}: check it, and id=...")
