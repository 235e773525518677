"""The columns that hold a table's values, and the numbers in them."""

from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from lagwise._checks import InputError, listed, plural
from lagwise._read.date_text import folded, role_of
from lagwise._read.numerals import FLAG, Numeral, is_missing, numeral, text_of
from lagwise._read.table import NUMBER, WORDS, Table, counts_rows, kind_of
from lagwise._types import Floats

#: Other marks of a missing number, such as "none" and "-", may well name a category.
_NO_CATEGORY = ("na", "n/a", "#n/a", "nan", "null")
_NOTHING = Numeral(np.nan, np.nan)
#: Numbers that many agencies write where they have no value.
_SENTINELS = (-99.9, -99.99, -999, -999.9, -999.99, -9999, -99999)


def value_columns(table: Table, value: Any, taken: Collection[str], several: bool) -> list[str]:
    """The columns that `value` names, or else those of numbers not `taken` for time and id."""
    free = [x for x in table.names if x not in taken and value is None]
    numeric = [x for x in free if table.share(x, NUMBER) >= 0.3]
    # The names that stacking, the long format of panels and statistical offices give to values.
    usual = {"value": table.across, "y": table.find("ds"), "obs_value": True}
    obvious = [x for x in numeric if usual.get(folded(x))]
    measures = [x for x in numeric if not is_bookkeeping(table, x)]
    if not (columns := table.named("value", value) or obvious or measures or numeric):
        raise InputError(
            f"no column of numbers was found among {listed(table.names)}: "
            "check the file, or name the columns with time=... and value=..."
        )
    if len(columns) > 1 and not several:
        raise InputError(f"the columns {listed(columns)} hold numbers: choose one with value=...")
    return columns


def is_bookkeeping(table: Table, column: str) -> bool:
    """Whether a column only numbers the rows, or repeats a part of the date."""
    role, unnamed = role_of(column), column.startswith(("column ", "Unnamed"))
    counts = bool(role or unnamed) and counts_rows(table.cells[column])
    return role == "date" or bool(table.part(column)) or counts


def numbers_in(table: Table, column: str) -> Floats:
    """A column's numbers: NaN for the usual marks and `missing`, infinity for other text."""
    missing, cells = table.options.missing, table.cells[column]
    marks = _marks(missing)
    numeric = cells.dtype.kind in "fiu"
    values: Floats = cells.to_numpy(np.float64) if numeric else _written(table, column, marks)
    # A code is as exact as its column: in 32 bits, -999.9 is -999.900024.
    precision = "f4" if cells.dtype == "f4" else "f8"
    if missing is None:
        _refuse_sentinel(table, column, values, np.array(_SENTINELS, precision))
        return values
    codes = [x.with_point for mark in marks if (x := numeral(mark)) and not FLAG.search(mark)]
    if cells.dtype.kind == "f":
        codes += [float(mark) for mark in marks & {"inf", "-inf"}]
    return np.where(np.isin(values, np.array(codes, precision)), np.nan, values)


def categories_in(table: Table, column: str) -> Any:
    """A column as a pandas Categorical; None if most of its distinct cells are numbers."""
    if table.cells[column].dtype.kind in "fiubM":
        return None
    (codes, texts), marks = table.texts(column), _marks(table.options.missing)
    kinds = [kind_of(text) for text in texts if text not in marks]
    if WORDS not in kinds or kinds.count(WORDS) < kinds.count(NUMBER):
        return None
    known = np.array([text not in marks and folded(text) not in _NO_CATEGORY for text in texts])
    return pd.Categorical.from_codes(np.where(known, known.cumsum() - 1, -1)[codes], texts[known])


def _marks(missing: Any) -> set[str]:
    several = isinstance(missing, list | tuple | set)
    return {text_of(mark) for mark in (missing if several else [missing])}


def _written(table: Table, column: str, marks: set[str]) -> Floats:
    codes, distinct = table.cells[column].factorize(use_na_sentinel=False)
    texts = ["" if text in marks else text for text in map(text_of, distinct)]
    for text in islice(filter(FLAG.search, texts), 1):
        table.notes.append(f"Dropped the flags of values such as {text!r}.")
    numerals = [
        Numeral(cell, cell) if isinstance(cell, float) else numeral(text) or _NOTHING
        for cell, text in zip(distinct, texts, strict=True)
    ]
    unread = [x is _NOTHING and not is_missing(t) for x, t in zip(numerals, texts, strict=True)]
    if len(units := {x.unit for x in numerals} - {""}) > 1:
        raise InputError(f"{column!r} mixes the units {listed(sorted(units))}: convert them to one")
    table.notes += [f"Dropped the unit {unit!r} from the numbers." for unit in units]
    both = np.array([x[:2] for x in numerals], dtype=np.float64)
    mark = table.options.decimal or _decimal_mark(table, column, both, texts)
    values = both[:, ".,".index(mark)]
    for row in np.flatnonzero((np.isnan(values) & ~np.isnan(both).all(axis=1))[codes]):
        raise InputError(
            f"line {table.cells.index[row]}: {texts[codes[row]]!r} in {column!r} is not a number "
            f"with decimal={mark!r}: write all the numbers alike, or give the right decimal=..."
        )
    if mark == "," or any("," in text for text in texts):
        role = "decimal" if mark == "," else "thousands"
        table.notes.append(f"Read the comma as the {role} mark.")
    return np.asarray(np.where(unread, np.inf, values)[codes])


def _decimal_mark(table: Table, column: str, both: Floats, texts: list[str]) -> str:
    """The mark that the column shows, or else the rest of the file, or else its separator."""
    commas, points = _votes(both)
    unclear = [text for text, (a, b) in zip(texts, both, strict=True) if a < b or a > b]
    if unclear and not points and not commas:
        others = [x for x in table.names if table.share(x, NUMBER) > 0.9 and not role_of(x)]
        seen = [(numeral(text) or _NOTHING)[:2] for x in others for text in table.sample(x)]
        commas, points = _votes(np.reshape(seen, (-1, 2)))
    if points or commas or not unclear:
        return "," if commas > points else "."
    # Beside numbers without a mark, a comma parts thousands; a point on every number, decimals.
    whole = any(text.lstrip("-").isdecimal() for text in texts)
    if table.separator == "," or (table.separator != ";" and whole == ("," in unclear[0])):
        return "."
    raise InputError(
        f"{unclear[0]!r} in {column!r} may have a decimal or a thousands mark: "
        'give decimal="." or decimal=","'
    )


def _votes(both: Floats) -> Any:
    """How many numbers can be read only with a decimal comma, and only with a decimal point."""
    return (np.isnan(both) & ~np.isnan(both[:, ::-1])).sum(axis=0)


def not_a_number(table: Table, column: str, row: int) -> InputError:
    text = text_of(table.cells[column].iloc[row])
    return InputError(
        f"line {table.cells.index[row]}: {text!r:.60} in {column!r} is not a finite number: "
        f"mend it, or give missing={text!r:.60} if it marks a missing value"
    )


def _refuse_sentinel(table: Table, column: str, values: Floats, codes: Any) -> None:
    lowest = np.fmin.reduce(values)
    if lowest not in codes or not len(rest := values[values > lowest]):
        return
    if rest.min() >= 0 or rest.min() - lowest > np.ptp(rest):
        raise InputError(
            f"{column!r} has {lowest:g} in {plural(int((values == lowest).sum()), 'row')}, far "
            f"below its other values: give missing={lowest:g} if that marks a missing value, "
            'or missing="" if it is real'
        )
