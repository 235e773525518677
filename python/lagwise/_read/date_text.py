"""What one piece of text says about time: a date, a time of day, or the name of a column."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from lagwise._calendar.axis import HOUR, MINUTE, NO_TIME, SECOND

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_FILLERS = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|mo|di|mi|do|fr|sa|so"
    r"|(mon|diens|donners|frei|sams|sonn)tag|mittwoch|st|nd|rd|th|er|of|de|at|fy|yr?|x|[年月日]+"
)
STEPS = ("year", "quarter", "half year", "month", "week", "day")
_MARKERS = dict.fromkeys(("q", "qtr", "quarter", "quartal", "t", "k"), "quarter") | {"m": "month"}
_MARKERS |= dict.fromkeys("hs", "half year") | dict.fromkeys(("w", "wk", "week", "kw"), "week")
_CLOCK = re.compile(
    r"t?(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?|uhr)? ?"
    r"(z|utc|gmt)?(?:([+-]\d\d?):?(\d\d)?(?::00)?)?(?:(?:- |– ?|to )[\d:]+(?: ?[ap]m)?)?"
)
_RANGE = re.compile(r"(.{8,}?)(?: [-–] | to |/(?=\d{4}-))(?=.*\d{4})")
#: What a line of totals has in place of a time or a name.
SUMMARY = re.compile(
    r"(\S+ )?((sub-?)?total(e|es|s)?|sum(me)?|(ins)?gesamt\w*|mean|average)\b", re.IGNORECASE
)
_ROLES = {
    "year": "year yr yyyy jahr ano anno annee jaar",
    "quarter": "quarter qtr quartal trimestre kwartaal",
    "month": "month mon mo mm monat mes mese mois maand",
    "week": "week wk kw woche semana semaine",
    "day": "day dd tag dia giorno jour dag",
    "hour": "hour hr hh stunde hora heure",
    "minute": "minute",
    "date": "date dates datetime timestamp ds datum fecha yyyymm yyyymmdd yearmonth",
    "time": "time t period zeit uhrzeit zeitraum periode periodo step epoch",
    "row": "index row rownames obs no nr n # id",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}


class WrittenDate(NamedTuple):
    """A date as it is written. A year may lack its century, and a week stands as its month."""

    step: str
    #: (year, month, day) if the day comes first, if the month does, and if the year does.
    readings: tuple[tuple[int, int, int], ...]


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """In lower case, without accents."""
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))


def part_of_year(text: str) -> str | None:
    """The code of a month's or quarter's name: M3 for March, Q1 for "Qtr 1"."""
    word = folded(text).rstrip(".")
    if quarter := re.fullmatch(r"(?:q|qtr|quarter) ?([1-4])", word):
        return f"Q{quarter[1]}"
    if re.fullmatch(r"m(0[1-9]|1[0-2])", word):
        return f"M{int(word[1:])}"
    return f"M{_MONTHS[word]}" if word in _MONTHS else None


def is_span(text: str) -> bool:
    """Whether a text such as 2019/20 names one year and the next."""
    found = re.fullmatch(r"([0-9]{4})[-/]([0-9]{2}){1,2}", text)
    return found is not None and (int(found[1]) + 1) % 100 == int(found[2])


def role_of(name: str) -> str | None:
    """What a column's name says that it holds: "year", "date", "row"…"""
    words = re.findall(r"[^\W_]+|#", folded(re.sub(r"[(\[].*", "", name)))
    if len(words) == 1:
        return _ROLE_OF.get(words[0])
    if {"date", "datum", "timestamp"} & set(words):
        return "date"
    return "year" if words in (["fiscal", "year"], ["calendar", "year"]) else None


def split_clock(text: str) -> tuple[str, str]:
    """The date and the time of day in a text; either may be empty. A range gives its start."""
    if len(text) > 20 and (start := _RANGE.match(text)):
        text = start[1]
    colon = text.find(":")
    if colon < 0 or text[:colon].isdigit() & (colon == 4):
        return text, ""
    return text[: max(colon - 2, 0)], text[max(colon - 2, 0) :]


def clock_of(text: str) -> tuple[int, int] | None:
    """Microseconds since midnight, and the offset from UTC or else `NO_TIME`."""
    if (found := _CLOCK.fullmatch(text.strip().lower())) is None:
        return None
    hour, minute, second, fraction, half, utc, hours, minutes = found.groups("")
    hours_in = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    clock = hours_in * HOUR + int(minute) * MINUTE + int(second or 0) * SECOND
    offset = int(hours or 0) * HOUR + int(hours[:1] + (minutes or "0")) * MINUTE
    if max(int(minute), int(second or 0)) > 59 or max(clock, offset + 1, -offset) > 24 * HOUR:
        return None
    return clock + int(f"{fraction:0<6.6}"), offset if utc or hours else NO_TIME


@lru_cache(maxsize=4096)
def date_of(text: str) -> WrittenDate | None:
    """The date that `text` spells. Whether that day exists is not checked."""
    text = re.sub(r"\[.*\]$|\(\w\)$|\*+$", "", text[:200])  # a footnote's mark
    if len(text) > 60 or re.search(r"^[-+]|[^\w\s.,/:'’-]", text):
        return None
    tokens = re.findall(r"[0-9]+|[^\W0-9_]+", folded(text))
    tokens = [x for x in tokens if x in _MARKERS or not _FILLERS.fullmatch(x)]
    numbers = [token for token in tokens if token[0] in "0123456789"]
    words = [token for token in tokens if token not in numbers]
    if len(numbers) == 2 and len(words) == 1 and words[0] in _MARKERS:
        return _part_of_year(_MARKERS[words[0]], numbers, tokens)
    words = [word for word in words if word != "t"]  # it also stands before a time of day
    if len(numbers) == 1 and len(numbers[0]) in (6, 8) and not words:
        numbers = re.findall(r"^\d{4}|\d\d", numbers[0])
    if any(len(number) not in (1, 2, 4) for number in numbers):
        return None
    if len(words) == 1 and words[0] in _MONTHS and len(numbers) in (1, 2):
        year, *day = map(int, numbers if len(numbers[0]) == 4 else numbers[::-1])
        return _certain("day" if day else "month", year, _MONTHS[words[0]], *day)
    return None if words else _all_numbers(numbers)


def _certain(step: str, year: int, month: int = 1, day: int = 1) -> WrittenDate:
    return WrittenDate(step, ((year, month, day),) * 3)


def _part_of_year(step: str, numbers: list[str], tokens: list[str]) -> WrittenDate | None:
    leads = len(numbers[0]) == 2 and tokens[0] == numbers[0] and len(numbers[1]) < 4  # 24Q1
    year, part = map(int, numbers if leads or len(numbers[0]) == 4 else numbers[::-1])
    size = {"quarter": 3, "half year": 6}.get(step, 1)
    return _certain(step, year, (part - 1) * size + 1) if year <= 9999 and part <= 53 else None


def _all_numbers(numbers: list[str]) -> WrittenDate | None:
    if not 1 <= len(numbers) <= 3:
        return None
    a, b, c = map(int, [*numbers, "1", "1"][:3])
    step = ("year", "month", "day")[len(numbers) - 1]
    if len(numbers[0]) == 4:
        return _certain(step, a, b, c)
    if step == "month":
        either = WrittenDate(step, ((a, b, 1), (b, a, 1), (a, b, 1)))
        return _certain(step, b, a) if len(numbers[1]) == 4 else either
    return WrittenDate(step, ((c, b, a), (c, a, b), (a, b, c))) if step == "day" else None


def is_time(text: str) -> bool:
    """Whether `text` has the form of a date, a time of day, or both."""
    date, clock = split_clock(text)
    valid = not clock or clock_of(clock) is not None
    return valid and (date_of(date) is not None if date else bool(clock))
