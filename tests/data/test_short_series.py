"""Series with too few rows for a calendar of their own take their panel's."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lagwise import InputError
from lagwise._input.panel import observe_panel
from lagwise._input.series import observe
from long_tables import MONTHS, assert_same_series, counting, long, reloaded


def test_a_series_with_too_few_rows_takes_the_usual_step():
    days = pd.date_range("2021-01-01", periods=60)
    frame = long(
        {"a": counting(days), "new": counting(days[31:32]), "rare": counting(days[3:50:20]) + 1}
    )
    panel = observe_panel(frame, gaps="zero")
    assert panel.series(1).labels(1, 2)[0] == days[32]
    assert np.flatnonzero(panel.series(2).values).tolist() == [0, 20, 40]
    assert panel.steps_until("2021-03-01").tolist() == [0, 28, 16]
    with pytest.raises(InputError, match="before the end of series 'a'"):
        panel.steps_until(days[40])


DAYS = pd.date_range("2024-01-01", periods=130)
WEEKDAYS = DAYS[DAYS.day_of_week < 5]
OPEN_HOURS = pd.date_range("2024-01-01 09:00", periods=130, freq="bh")


@pytest.mark.parametrize("form", [long, dict])
@pytest.mark.parametrize(
    ("index", "short", "gaps"),
    [
        (DAYS, [80, 82], None),
        (DAYS, [70, 73, 75, 80, 82], None),
        (DAYS, [70, 71, 72, 73, 74, 77], None),
        (DAYS, np.flatnonzero(DAYS.day_of_week < 5)[45:58], "zero"),
        (WEEKDAYS, [77, 78, 79], None),
        (WEEKDAYS, [75, 76, 77, 78, 79], None),
        (WEEKDAYS, [74, 75], None),
        (OPEN_HOURS, range(72, 80), None),
    ],
)
def test_a_short_series_takes_the_panels_calendar(index, short, gaps, form):
    y = counting(pd.DatetimeIndex(index, freq=None)) + 1
    old, new = {"old": y[:85]}, {"new": y.iloc[list(short)]}
    expected = index[short[0] :]
    together = observe_panel(form(old | new), gaps=gaps)
    for panel in (together, observe_panel(form(old), gaps=gaps).extended(form(new))):
        assert panel.series(1).labels(0, len(expected)).tolist() == expected.tolist()
        grown = reloaded(panel).extended(form({"new": y[short[-1] + 1 :]}))
        assert grown.observed.failures == {}
        assert_array_equal(grown.series(1).values[-5:], y[-5:])


@pytest.mark.parametrize("form", [long, dict])
@pytest.mark.parametrize(
    ("index", "own"),
    [
        (DAYS, DAYS[:28:7]),
        (DAYS, WEEKDAYS[:15]),
        (DAYS, MONTHS[:3]),
        (WEEKDAYS, DAYS[4:7]),
        (WEEKDAYS, DAYS[:70:7]),
    ],
)
def test_rows_that_settle_a_calendar_or_misfit_the_panels_keep_their_own(index, own, form):
    y = counting(pd.DatetimeIndex(own, freq=None).rename(None))
    panel = observe_panel(form({"old": counting(index), "new": y}))
    assert_same_series(panel.series(1), observe(y))


@pytest.mark.parametrize("form", [long, dict])
@pytest.mark.parametrize("gaps", [None, "zero", "skip"])
@pytest.mark.parametrize("size", [1, 30])
@pytest.mark.parametrize(
    ("index", "own", "first"),
    [
        (DAYS, DAYS[::7], 2),
        (DAYS, pd.date_range("2020-01-31", periods=20, freq="ME"), 1),
        (DAYS, pd.date_range("2024-01-01", periods=30, freq="h"), 1),
        (WEEKDAYS, DAYS[:25], 3),
        (MONTHS, DAYS[:25], 1),
    ],
)
def test_later_rows_settle_a_short_calendar(index, own, first, size, gaps, form):
    y, old = counting(pd.DatetimeIndex(own, freq=None)) + 1, counting(index.rename(None))
    panel = start = observe_panel(form({"old": old, "new": y[:first]}), gaps=gaps)
    for k in range(first, len(y), size):
        panel = reloaded(panel).extended(form({"new": y[k : k + size]}))
        assert panel.observed.failures == {}
    assert_same_series(panel.series(1), observe(y, gaps=gaps))
    assert start.calendar.same_steps(panel.calendar).tolist() == [True, False]
    assert_same_series(start.extended(form({"new": y})).series(1), observe(y, gaps=gaps))


def test_a_step_that_came_by_chance_gives_way_to_the_panels():
    y = counting(DAYS[[0, 2, 4, 6, 8, 9]])
    panel = observe_panel(long({"old": counting(DAYS), "new": y[:1]}))
    for k in range(1, len(y)):
        panel = panel.extended(long({"new": y[k : k + 1]}))
    assert_array_equal(panel.series(1).values, y.reindex(DAYS[:10]))


def test_a_new_calendar_keeps_regressors_and_missing_values():
    y = counting(DAYS[::7]).replace(1.0, np.nan)
    frame = long({"old": counting(DAYS), "new": y}).assign(x=lambda x: x.index * 1.0)
    panel = observe_panel(frame[:133], exog="x").extended(frame[133:])
    assert_same_series(panel.series(1), observe(y))
    assert_array_equal(panel.batch.regressors[132:, 0], frame.x[132:])


def test_a_panel_of_many_calendars_lends_none():
    y = counting(DAYS[[80, 82]])
    others = {k: counting(index) for k, index in enumerate([DAYS, WEEKDAYS, MONTHS])}
    assert_same_series(observe_panel(long(others | {3: y})).series(3), observe(y))
