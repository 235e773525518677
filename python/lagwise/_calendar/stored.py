"""The JSON form of calendars. Reading checks everything that it is given."""

import base64
import os
import zlib
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, KINDS, LIMIT, Axis
from lagwise._calendar.calendar import Calendar
from lagwise._calendar.grid import Grid
from lagwise._calendar.holiday_dates import Holidays
from lagwise._checks import InputError
from lagwise._types import Bools, Ints

_COUNTS = ("axis_of", "sorted", "duplicates", "absent", "restated")


@contextmanager
def undamaged(what: str) -> Iterator[None]:
    """Turn whatever a malformed document raises into an `InputError`."""
    try:
        yield
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError, OSError) as error:
        raise InputError(f"the saved {what} is damaged ({error!r:.200}): save it again") from None


def require(condition: Any, what: str) -> None:
    if not np.all(condition):
        raise ValueError(f"bad {what}")


def plain(label: Any) -> Any:
    """A label as JSON can hold it; text if it is no number or tuple."""
    if isinstance(label, np.number | np.bool_ | np.str_):
        label = label.item()
    if isinstance(label, tuple | list):
        return tuple(map(plain, label))
    keep = isinstance(label, str | int | None) or (isinstance(label, float) and np.isfinite(label))
    return label if keep else str(label)


def pack(numbers: Ints) -> str:
    """Integers as short text: their differences, compressed."""
    moves = np.diff(numbers.ravel(), prepend=0).astype("<i8")
    return base64.b64encode(zlib.compress(moves.tobytes())).decode()


def unpack(text: str, count: int) -> Ints:
    try:
        raw = zlib.decompressobj().decompress(base64.b64decode(text), 8 * count + 1)
    except zlib.error as error:
        raise ValueError(error) from None
    require(len(raw) == 8 * count, "number of times")
    return np.frombuffer(raw, dtype="<i8").cumsum()


def calendar_to_json(calendar: Calendar) -> dict[str, Any]:
    """All but the lengths. What differs between series is packed, and the rest is a number."""
    axes = [x._replace(name=plain(x.name), tz=zone_name(x.tz))._asdict() for x in calendar.axes]
    grid = {k: x if isinstance(x, int) else pack(x) for k, x in calendar.grid._asdict().items()}
    counts = map(pack, (calendar.axis_of, *calendar.tally))
    saved = {"axes": axes, "grid": grid, **dict(zip(_COUNTS, counts, strict=True))}
    if calendar.axis.kind == "other":
        return saved | {"labels": [*map(plain, calendar.stamps)]}
    return saved | {"times": None if calendar.stamps is None else pack(calendar.stamps)}


def calendar_from_json(saved: Any, lengths: Ints) -> Calendar:
    axes, size, total = tuple(map(_axis_from_json, saved["axes"])), len(lengths), int(lengths.sum())
    if axes[0].kind == "other":
        labels = np.fromiter(map(plain, saved["labels"]), dtype=object)
        require(len(labels) == lengths.item(), "number of labels")
        return Calendar.listing(axes[0], labels)
    axis_of, *tally = (unpack(saved[name], size) for name in _COUNTS)
    require((axis_of >= 0) & (axis_of < len(axes)), "labels")
    grid = Grid(**{k: x if type(x) is int else unpack(x, size) for k, x in saved["grid"].items()})
    stamps = unpack(saved["times"], total) if np.any(grid.fit * lengths) else None
    calendar = Calendar(axes, axis_of, grid, lengths, stamps, np.array(tally))
    used = np.flatnonzero(lengths)
    _check_grid(Grid(*grid.table(size)[:, used]), np.array([x.dated for x in axes])[axis_of[used]])
    for i in used[:1].tolist():
        positions = np.arange(lengths[i] + 1)
        require(np.diff(calendar.times(positions, 0 * positions + i)) > 0, "order of times")
        calendar.show(0, i), calendar.show(lengths[i], i)
    return calendar.take(np.arange(size))


def _axis_from_json(saved: Any) -> Axis:
    import pandas as pd

    holidays = Holidays.from_json(saved.get("holidays"))
    axis = Axis(**saved | {"name": plain(saved["name"]), "holidays": holidays})
    require(axis.kind in KINDS and isinstance(axis.unit, str), "labels")
    if axis.tz is not None:
        require(axis.kind == "datetime" and not axis.tz.startswith("dateutil"), "time zone")
        axis = axis._replace(tz=pd.DatetimeTZDtype(tz=axis.tz).tz)
    axis.show(0)
    return axis


def zone_name(tz: Any) -> str | None:
    """A time zone's name, whether it comes from zoneinfo, pytz, dateutil or datetime."""
    if tz is None:
        return None
    if (fixed := tz.utcoffset(None)) is not None and not fixed % timedelta(minutes=1):
        name = getattr(tz, "key", None) or datetime(2000, 1, 1, tzinfo=tz).isoformat()[19:]
        return "UTC" if name == "+00:00" else name
    # dateutil knows a zone only by its file, which may be a link such as /etc/localtime.
    path = getattr(tz, "_filename", "")
    path = os.path.realpath(path) if os.path.isabs(path) and "zoneinfo/" not in path else path
    name = getattr(tz, "key", None) or getattr(tz, "zone", None) or path.rpartition("zoneinfo/")[2]
    try:
        return zoneinfo.ZoneInfo(name).key
    except LookupError, ValueError, OSError:
        raise InputError(
            f"the time zone {tz!r:.80} has no name under which it can be saved: convert the "
            'times to one that has, as with tz_convert("Europe/Paris")'
        ) from None


def _check_grid(grid: Grid, dated: Bools) -> None:
    """Refuse a grid (of arrays) on which the arithmetic would not be safe."""
    monthly = grid.scale == g.MONTHS
    limits = Grid(
        scale=(g.COUNT, np.where(dated, g.MONTHS, g.ELAPSED)),
        stride=(1, np.where(grid.scale < g.DAYS, LIMIT, 10**6)),
        last=(-LIMIT, LIMIT),
        clock=(0, DAY - 1),
        days=(1, np.where(monthly, g.LAST_WEEKDAY, g.EVERY_DAY)),
        slots=(1, np.where(monthly, 2, 86_400)),
        spacing=(1, DAY),
        fit=(g.EXACT, g.IRREGULAR),
        gaps=(g.MISSING, g.SKIP),
        stated=(0, 1),
    )
    for name, field, (low, high) in zip(Grid._fields, grid, limits, strict=True):
        require((field >= low) & (field <= high), name)
    cycles = LIMIT // DAY // np.where(monthly, 30, 1)
    require((grid.scale < g.DAYS) | (abs(grid.last // grid.slots) <= cycles), "end")
