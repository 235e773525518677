"""The JSON forms of axes, grids and times. Reading checks everything that it is given."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import numpy as np

from lagwise._calendar import grid as g
from lagwise._calendar.axis import DAY, KINDS, LIMIT, Axis
from lagwise._calendar.grid import Grid
from lagwise._checks import InputError
from lagwise._types import Ints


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


def axis_to_json(axis: Axis) -> dict[str, Any]:
    return {
        "kind": axis.kind,
        "name": plain(axis.name),
        "unit": axis.unit,
        "tz": zone_name(axis.tz),
    }


def axis_from_json(saved: Any) -> Axis:
    import pandas as pd

    axis = Axis(**saved | {"name": plain(saved["name"])})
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
    for attribute in ("key", "zone", "_filename"):
        if name := getattr(tz, attribute, None):
            return str(name).rpartition("zoneinfo/")[2]
    offset = datetime(2000, 1, 1, tzinfo=tz).isoformat()[19:]
    return "UTC" if offset == "+00:00" else offset


def check_grid(axis: Axis, grid: Grid) -> None:
    """Refuse a grid (of arrays) on which the arithmetic would not be safe."""
    monthly = grid.scale == g.MONTHS
    limits = Grid(
        scale=(g.COUNT, g.MONTHS if axis.dated else g.ELAPSED),
        stride=(1, np.where(grid.scale < g.DAYS, LIMIT, 10**6)),
        last=(-LIMIT, LIMIT),
        clock=(0, DAY - 1),
        days=(1, np.where(monthly, g.LAST_WEEKDAY, g.EVERY_DAY)),
        slots=(1, np.where(monthly, 2, 86_400)),
        spacing=(1, DAY),
        fit=(g.EXACT, g.IRREGULAR),
        gaps=(g.MISSING, g.SKIP),
    )
    for name, field, (low, high) in zip(Grid._fields, grid, limits, strict=True):
        require((field >= low) & (field <= high), name)
    cycles = LIMIT // DAY // np.where(monthly, 30, 1)
    require((grid.scale < g.DAYS) | (abs(grid.last // grid.slots) <= cycles), "end")
