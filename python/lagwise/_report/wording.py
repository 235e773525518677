"""Text on its way out: safe for a terminal or a spreadsheet, and in the command line's terms."""

import re

# Control codes other than the line feed, marks that reorder text, and halves of characters.
_UNPRINTABLE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
# Where a formula would start. In many countries a spreadsheet also ends a cell at a semicolon.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@])')
_FLAGS = (
    "value|time|id|series|sheet|step|duplicates|tz|decimal|missing|separator|encoding|exog|gaps|"
    "steps|period|order|seasonal_order|transform|level|folds|stride|window|threshold|threads|"
    "date_format|freq|fixed|method|hierarchy"
)
_OPTION = re.compile(
    r"(?<!\w)'[^']*'"  # quoted text is the user's, and stays as it is
    rf"|^(?P<subject>{_FLAGS})(?= must | is |'s )"
    rf'|\b(?P<name>{_FLAGS})=(?:(?P<open>\.\.\.)|"(?P<word>[a-z]+)")?'
)
_PHRASES = {
    "by must be": "--total must be",
    "by=": "--total ",
    "dayfirst=...": "--dayfirst",
    "dayfirst=True": "--dayfirst",
    "dayfirst=False": "--monthfirst",
    "time=False": "--no-time",
    "constant=True": "--constant",
    "constant=False": "--no-constant",
    "use read_panel": "take them all with --panel",
}


def printable(text: str) -> str:
    """The text with each control character spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def inert(cell: object) -> str:
    """A CSV cell that a spreadsheet shows as text, instead of running it as a formula."""
    text = printable(str(cell)).replace("\n", " ")
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)


def with_flags(message: str) -> str:
    """A message of the library, with its options spelt as the command line spells them."""
    for phrase, respelt in _PHRASES.items():
        message = message.replace(phrase, respelt)
    return re.sub(r"^y ", "the series ", _OPTION.sub(_as_flag, message))


def _as_flag(found: re.Match[str]) -> str:
    if name := found["subject"]:
        return "--" + name.replace("_", "-")
    if name := found["name"]:
        value = "" if found["open"] else f" {found['word'] or ''}"
        return "--" + name.replace("_", "-") + value
    return found[0]
