"""The option `holidays`: codes of the `holidays` package, and the user's own dates."""

import copy
import datetime
import difflib
import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from lagwise._checks import InputError, shown
from lagwise._types import Ints

#: The name that dates without one share.
UNNAMED = "a given holiday"
_EPOCH = datetime.date(1970, 1, 1)
#: The package knows no holidays outside these years.
_FIRST_YEAR, _LAST_YEAR = 1700, 2100
#: The years that are taken from an object of the package, which adds them on demand.
_EXPANDED_YEARS = range(1970, 2071)
#: What the package adds to a name in some years only.
_REMARK = re.compile(r" \((estimated|substituted from [^)]*)\)|, estimated(?=\))")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")


class Holidays(NamedTuple):
    """Named days. They are counted from 1970, on the local calendar."""

    #: Such as "US", "ES-MD" or "NYSE".
    codes: tuple[str, ...] = ()
    #: The user's own, in order, with a name for each.
    days: tuple[int, ...] = ()
    names: tuple[str, ...] = ()

    @classmethod
    def checked(cls, given: Any) -> Holidays | None:
        """From the option. None if it names no day."""
        if given is None or isinstance(given, Holidays):
            return given
        codes, own = [], []
        for item, name in _items(given):
            if isinstance(item, str) and not item.strip()[:1].isdigit() and name is None:
                codes.append(_checked_code(item))
            else:
                named = isinstance(name, str) and name.strip()
                own.append((_day(item), named or UNNAMED))
        days = dict(sorted(own, reverse=True))  # one name a day, whatever the order given
        found = cls(tuple(codes), tuple(reversed(days)), tuple(reversed(days.values())))
        return found if any(found) else None

    @classmethod
    def from_json(cls, saved: Any) -> Holidays | None:
        if saved is None:
            return None
        codes, days, names = saved
        dates = [_EPOCH + datetime.timedelta(day) for day in days]
        return cls.checked([*codes, *zip(dates, names, strict=True)])

    def between(self, first: int, last: int) -> tuple[Ints, Any]:
        """The days from `first` to `last` in order, and an array of their names."""
        years = (
            min(max(1970 + int(day // 365.2425), _FIRST_YEAR), _LAST_YEAR) for day in (first, last)
        )
        days, names = _table(self, *years)
        start, stop = days.searchsorted([first, last + 1])
        return days[start:stop], names[start:stop]


@functools.lru_cache(maxsize=256)
def _table(holidays: Holidays, first_year: int, last_year: int) -> tuple[Ints, Any]:
    """Those years and their neighbours. The user's name for a day replaces the package's."""
    named: dict[int, str] = {}
    for code in reversed(holidays.codes):
        for year in range(first_year - 1, last_year + 2):
            named |= _public(code, year)
    named |= zip(holidays.days, holidays.names, strict=True)
    days = sorted(named)
    return np.array(days, np.int64), np.array([named[day] for day in days], object)


@functools.lru_cache(maxsize=4096)
def _public(code: str, year: int) -> dict[int, str]:
    return {(day - _EPOCH).days: _plain(name) for day, name in _entity(code, year).items()}


def _plain(name: str) -> str:
    """The name that a holiday has in every year; the first, if several share the day."""
    return _REMARK.sub("", name.partition("; ")[0])


def _entity(code: str, years: Any = None) -> Any:
    """The package's holidays, in a stated language: it would otherwise follow the locale."""
    import holidays

    place, _, part = code.partition("-")
    kind = getattr(holidays, place)
    languages = kind.supported_languages
    language = "en_US" if "en_US" in languages else kind.default_language
    return kind(subdiv=part or None, years=years, language=language)


@functools.lru_cache(maxsize=64)
def _checked_code(text: str) -> str:
    """A code as the package spells it."""
    from holidays.registry import COUNTRIES, FINANCIAL

    entries = [*COUNTRIES.values(), *FINANCIAL.values()]
    place, _, part = text.strip().replace("_", "-").partition("-")
    if not any(place.upper() in codes for _, *codes in entries):
        places = {word: f"{x[1]!r} ({x[0]})" for x in entries for word in x}
        raise _unknown(text, place, places, "a country or market")
    place = place.upper()
    if not part:
        return place
    entity = _entity(place)
    parts = {x: x for x in entity.subdivisions} | entity.subdivisions_aliases
    for word, subdivision in parts.items():
        if word.upper() == part.upper():
            return f"{place}-{subdivision}"
    offers = {word: repr(f"{place}-{subdivision}") for word, subdivision in parts.items()}
    raise _unknown(text, part, offers or {part: repr(place)}, f"a subdivision of {place}")


def _unknown(text: str, word: str, offers: dict[str, str], what: str) -> InputError:
    """`offers` has the code to suggest for each spelling."""
    upper = {spelling.upper(): offer for spelling, offer in offers.items()}
    near = difflib.get_close_matches(word.upper(), upper, 12, 0)
    listed = ", ".join([*dict.fromkeys(upper[spelling] for spelling in near)][:6])
    return InputError(f"holidays={text!r:.60} is not the code of {what}: near ones are {listed}")


def _items(given: Any) -> Iterator[tuple[Any, Any]]:
    """Each code or date, with its name or None."""
    if hasattr(given, "subdivisions"):
        yield from _expanded(given)
    elif hasattr(given, "columns"):
        yield from _rows(given)
    elif isinstance(given, Mapping) or _is_labelled(given):
        for key, value in given.items():
            if _is_day(key):
                yield key, value
            else:
                yield from ((day, str(key)) for day, _ in _items(value))
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
        for item in given.to_pylist() if hasattr(given, "to_pylist") else given:
            pair = isinstance(item, tuple | list) and len(item) == 2
            yield from _items(dict([item])) if pair else [(item, None)]
    else:
        yield given, None


def _is_labelled(given: Any) -> bool:
    """Whether it is a pandas Series whose labels are dates or names."""
    return hasattr(given, "items") and given.index.dtype.kind not in "iu"


def _expanded(entity: Any) -> Iterator[tuple[Any, str]]:
    """The days of an object of the `holidays` package."""
    entity = copy.deepcopy(entity)
    for year in _EXPANDED_YEARS:
        entity.get(datetime.date(year, 1, 1))
    return ((day, _plain(name)) for day, name in entity.items())


def _rows(table: Any) -> Iterator[tuple[Any, Any]]:
    """Those of a table with a column of dates, and perhaps one of names."""
    import narwhals.stable.v2 as nw

    frame = nw.from_native(table.reset_index() if _is_labelled_table(table) else table)
    columns = [column.to_list() for column in frame.iter_columns()]
    dates = [x for x in columns if any(map(_is_day, x))]
    names = [x for x in columns if x not in dates and any(isinstance(cell, str) for cell in x)]
    if len(frame) and (len(dates) != 1 or len(names) > 1):
        raise InputError(
            f"holidays has the columns {frame.columns!r:.200}: "
            "keep one of dates and at most one of names"
        )
    for day, *name in zip(*dates, *names, strict=True):
        yield day, name[0] if name else UNNAMED


def _is_labelled_table(table: Any) -> bool:
    return hasattr(table, "index") and _is_labelled(table)


def _is_day(item: Any) -> bool:
    spelt = isinstance(item, str) and _ISO_DAY.fullmatch(item.strip())
    return (
        bool(spelt) or isinstance(item, datetime.date | np.datetime64) or hasattr(item, "end_time")
    )


def _day(item: Any) -> int:
    """The date that it shows, whatever its time of day and zone."""
    try:
        if _is_day(item):
            return (datetime.date.fromisoformat(str(item).strip()[:10]) - _EPOCH).days
    except ValueError:
        pass
    raise InputError(
        f'holidays holds {shown(item):.60}, which is not a date: give a code such as "US" or '
        '"ES-MD", or dates such as "2024-12-25"'
    )
