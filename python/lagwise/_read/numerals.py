"""Numbers as people write them: 1,234.5 or 1.234,5, $12, (3), 4.5%, 27K, and marks for none."""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np

# What stands for a missing value, in lower case.
_MISSING = re.compile(
    r"[-–—.…*?:_/x\s]*|#?n[./]?[ad]\.?|na[nt]|<na>|null|none|nil|missing|\\n|k\.a\.|#nv|#[\w/]+[!?]"
)
#: Marks of quality that statistical offices put after a number, such as "p" for provisional.
FLAG = re.compile(r"(?<=[\d:])( (?!bn)[bcdefinprsuz]{1,3}| [AEPR]| ?([*†#]+|[(\[][A-Za-z][)\]]))$")
_UNIT = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺%]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|zł|Kč"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]?)\s*(?P<prefix>{_UNIT})?\s*(?P<sign>[-+(]?)"
    r"(?P<digits>\d[\d.,]*(?:[ '’]\d{3}[\d.,]*)*|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?"
    rf"\s*(?P<scale>[kKMB]?)\s*(?P<close>\)?)\s*(?P<suffix>{_UNIT})?(?P<after>[-)]?)"
)
# Most numbers: at most one mark, which cannot be a thousands mark.
_SIMPLE = re.compile(r"-?[0-9]{1,30}(?:([.,])(?:[0-9]{1,2}|[0-9]{4,}))?")
# Dashes for the minus sign, and the full-width forms of East Asian keyboards.
_TO_ASCII = str.maketrans("−–", "--") | {0xFEE0 + code: code for code in range(0x21, 0x7F)}
_SCALES = {"": 0, "k": 3, "K": 3, "M": 6, "B": 9}
# The digits of a number, for each decimal mark. Groups of two are Indian.
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{others} '’]\d\d\d?)*[{others} '’]\d{{3}})(\{mark}\d*)?"
    )
    for mark, others in ((".", ","), (",", "."))
}


class Numeral(NamedTuple):
    """A written number, with its value for each decimal mark; NaN where that cannot be."""

    with_point: float
    with_comma: float
    unit: str = ""


def text_of(cell: Any) -> str:
    """A cell as trimmed text, without a whole number's ".0" or a spreadsheet's quoting."""
    if isinstance(cell, str):
        if not cell.isascii():
            cell = unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "")
        text = " ".join(cell.split())
        if text.endswith(".0") and text[:-2].isdecimal():
            return text[:-2]
        return text[2:-1] if text.startswith('="') else text.removeprefix("'")
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return "" if cell is None or type(cell).__name__ == "NaTType" else str(cell)


def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(FLAG.sub("", text).lower()) is not None


def numeral(text: str) -> Numeral | None:
    """The number that `text` spells, if it spells one."""
    if simple := _SIMPLE.fullmatch(text):
        value = float(text.replace(",", "."))
        return Numeral(np.nan if simple[1] == "," else value, np.nan if simple[1] == "." else value)
    if (found := _NUMBER.fullmatch(FLAG.sub("", text).translate(_TO_ASCII))) is None:
        return None
    signs = "".join(found.group("before", "sign", "close", "after"))
    if signs not in ("", "+", "-", "()") or (found["exponent"] and found["scale"]):
        return None
    exponent = found["exponent"] or f"e{_SCALES[found['scale']]}"
    values = [np.nan, np.nan]
    for i, (mark, pattern) in enumerate(_DIGITS.items()):
        if pattern.fullmatch(found["digits"]):
            plain = re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".")
            values[i] = float(plain + exponent) * (-1 if signs in ("-", "()") else 1)
    if not any(map(np.isfinite, values)):
        return None
    return Numeral(values[0], values[1], found["prefix"] or found["suffix"] or "")
