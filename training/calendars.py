"""The calendars that training series are drawn on."""

from typing import NamedTuple

YEAR = 365.2425


class Calendar(NamedTuple):
    #: The seasonal periods in steps.
    periods: tuple[float, ...]
    #: The shortest and the longest history to simulate.
    lengths: tuple[int, int]
    #: The horizons that people ask for.
    horizons: tuple[int, ...]


def within_day(steps: int) -> Calendar:
    """The calendar with so many steps a day."""
    lengths = (3 * steps, min(400 * steps, 14_000))
    return Calendar((steps, 7 * steps, YEAR * steps), lengths, (48, steps, 2 * steps, 480, 720))


YEARLY = Calendar((), (8, 120), (8, 8, 12))
QUARTERLY = Calendar((4,), (8, 160), (8, 8, 16))
MONTHLY = Calendar((12,), (10, 360), (12, 12, 18, 24))
WEEKLY = Calendar((YEAR / 7,), (20, 700), (8, 13, 26, 52))
DAILY = Calendar((7, YEAR), (14, 2500), (14, 28, 30, 60, 180, 365))
WEEKDAYS = Calendar((5, YEAR * 5 / 7), (20, 2000), (10, 20, 60))
HOURLY = Calendar(
    (24, 168, 24 * YEAR), (72, 20_000), (24, 24, 48, 48, 48, 168, 168, 480, 720, 720, 3000)
)
UNDATED = Calendar((), (8, 3000), (10, 30, 100, 500))
#: Histories in which a yearly season is only just known, with horizons over which it matters.
A_YEAR_OF_DAYS = Calendar(DAILY.periods, (370, 800), (90, 180, 365))
YEARS_OF_HOURS = Calendar(HOURLY.periods, (9000, 28_000), (720, 3000, 8760))
#: Data so fine that the history may not hold even one day or week, though the horizon feels them.
BY_THE_MINUTE = Calendar((60, 1440, 7 * 1440), (300, 12_000), (60, 240, 720))
BY_TEN_SECONDS = Calendar((6, 360, 8640), (1000, 16_000), (60, 360, 900))
