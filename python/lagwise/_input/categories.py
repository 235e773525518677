"""Regressors of text or categories, which are held as codes."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from lagwise._checks import InputError
from lagwise._input.values import floats, is_a
from lagwise._types import Floats, Ints

MOST_CATEGORIES = 1000
#: Text with more distinct numerals than this is a column of amounts; and in more rows than this,
#: text that never repeats labels the rows.
_FEW = 12
_NUMERAL = re.compile(r"\W{0,2}\d[\d.,' ]*\W?")


class Regressor(str):
    """The name of a column of regressors, which also says how to read it."""

    #: The category that each code 0, 1, 2… stands for; None for a column of numbers.
    categories: tuple[str, ...] | None
    #: Whether a value may be missing where the series is observed, or in the future.
    optional: bool

    def __new__(
        cls, name: str, categories: Sequence[str] | None = None, optional: bool = False
    ) -> Self:
        self = super().__new__(cls, name)
        self.categories = None if categories is None else tuple(categories)
        self.optional = optional
        return self


def categories_of(name: str) -> tuple[str, ...] | None:
    return name.categories if isinstance(name, Regressor) else None


def is_optional(name: str) -> bool:
    return isinstance(name, Regressor) and name.optional


def read_regressor(name: str, column: Any, where: str, known: bool) -> tuple[str, Floats]:
    """A column as numbers or codes, and its name with any further categories.

    A regressor that is `known` from earlier rows keeps its kind and its codes.
    """
    old = categories_of(name)
    if old is None and (known or not holds_categories(column)):
        return name, floats(column, where)
    codes, texts = _factorized(column)
    if not known:
        _check_new(column, codes, texts, where)
    categories = (*(old or ()), *sorted(set(texts).difference(old or (), [""])))
    if len(categories) > MOST_CATEGORIES:
        raise InputError(
            f"{where} has {len(categories):,} categories; the limit is {MOST_CATEGORIES:,}: "
            "merge the rare ones"
        )
    number = {category: float(code) for code, category in enumerate(categories)}
    values = np.array([number.get(text, np.nan) for text in (*texts, "")])[codes]
    return name if categories == old else Regressor(name, categories, is_optional(name)), values


def decoded(names: Sequence[str], matrix: Floats) -> dict[str, Any]:
    """Rows of regressors as a table that `exog` takes."""
    table: dict[str, Any] = {}
    for name, column in zip(names, matrix.T.copy(), strict=True):
        if (categories := categories_of(name)) is not None:
            import pandas as pd

            codes = np.nan_to_num(column, nan=-1).astype(np.int64)
            column = pd.Categorical.from_codes(codes, pd.Index(categories, dtype=object))
        table[str(name)] = column
    return table


def _declared(column: Any) -> bool:
    """Whether a column has its library's categorical type."""
    kind = str(getattr(column, "dtype", None) or getattr(column, "type", "")).lower()
    return kind.startswith(("categor", "enum", "dictionary"))


def holds_categories(column: Any) -> bool:
    dtype = column.dtype if hasattr(column, "dtype") else getattr(column, "type", None)
    if getattr(dtype, "kind", "O") in "fiub":
        return False
    if _declared(column) or "str" in str(dtype).lower():
        return True
    listed = dtype is None and isinstance(column, list | tuple)
    objects = listed or getattr(dtype, "kind", "") in ("O", "U", "T")
    return objects and any(isinstance(cell, str) for cell in column)


def _factorized(column: Any) -> tuple[Ints, list[str]]:
    """Each row's place among the distinct values, or -1 if it is missing; and those, as text."""
    import pandas as pd

    if is_a(column, "polars", "Series") or is_a(column, "pyarrow", "Array", "ChunkedArray"):
        column = column.to_list() if hasattr(column, "to_list") else column.to_pylist()
    if not is_a(column, "pandas", "Series", "Index", "Categorical"):
        column = np.asarray(column, dtype=object).ravel()
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise InputError("a regressor must hold numbers or text, not lists") from None
    return codes, [_text(value) for value in distinct]


def _text(value: Any) -> str:
    """0, 0.0 and "0" are one category, as a file's reader may give any of them."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def _check_new(column: Any, codes: Ints, texts: list[str], where: str) -> None:
    """Refuse text that is hardly meant as categories."""
    if _declared(column):
        return
    numerals = [text for text in texts if _NUMERAL.fullmatch(text)]
    amounts = len(numerals) > _FEW or not all(text.isdecimal() for text in numerals)
    if amounts and 2 * len(numerals) > len(texts):
        example = next((text for text in texts if text not in numerals), numerals[0])
        raise InputError(
            f"{where} holds numbers as or among text, such as {example!r:.40}: convert it to "
            "numbers, with NaN for missing values, or else to a categorical type"
        )
    if len(texts) == len(codes) > _FEW:
        raise InputError(
            f"{where} holds a different text in every row, such as {texts[0]!r:.40}, so it can "
            "explain nothing: drop it, or make it the index if it labels the rows"
        )
