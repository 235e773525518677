"""Times written as digits, such as 2024.1, whose meaning comes from their column."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from lagwise._read.date_text import folded, role_of
from lagwise._read.table import Table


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
_NUMBERED = _YEAR + r"([-:./]?)(\d\d?)$"
_MOST = {"quarter": 4, "month": 12, "week": 53}
#: Unpadded, 2024.10 becomes 2024.1 once it has been a number.
_LOST_TEN = re.compile(r"(\d{4})\.9 \1\.11?\b|(\d{4})\.11? \2\.9\b")


def code_of(table: Table, column: str) -> Code | None:
    """The code, such as 2024.1 for a quarter, in which all of a column's times are written."""
    sample = [text for text in table.sample(column) if text[0].isdigit()]
    if not sample or not all(re.match(_YEAR, text) for text in sample):
        return None
    if all(re.match(_NUMBERED, text) for text in sample) and (named := _named(table, column)):
        return named
    for code in _CODES:
        if all(re.match(code.pattern, text) for text in sample):
            texts = _digits(table, column)
            shown = len(texts) >= code.least and any(re.search(code.evidence, x) for x in texts)
            if shown and all(re.match(code.pattern, text) for text in texts):
                return code
    return None


def _digits(table: Table, column: str) -> list[str]:
    return [text for text in table.texts(column)[1] if text[:1].isdigit()]


def _named(table: Table, column: str) -> Code | None:
    """A year and the number of the quarter, month or week for which the column is named."""
    role = role_of(re.sub(r"year|iso|fiscal|calendar|number|\bn[or]\b", "", folded(column)))
    if role not in _MOST:
        return None
    texts = _digits(table, column)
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
