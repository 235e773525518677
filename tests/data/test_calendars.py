"""The calendar that the labels of one series show."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest

from labelled import DAYS, MONTHS, appended, reloaded, same, series, trading_days
from lagwise import InputError
from lagwise._calendar.stored import calendar_from_json, calendar_to_json, undamaged
from lagwise._input.series import continuation, observe

REGULAR = {
    "YS": ("year", ()),
    "YE-JUN": ("year", ()),
    "QS": ("quarter", (4,)),
    "QE": ("quarter", (4,)),
    "BQE": ("quarter", (4,)),
    "MS": ("month", (12,)),
    "ME": ("month", (12,)),
    "BME": ("month", (12,)),
    "BMS": ("month", (12,)),
    "2MS": ("2 months", (6,)),
    "SMS": ("half month", (24,)),
    "SME": ("half month", (24,)),
    "4W": ("4 weeks", (13.044375,)),
    "2W": ("2 weeks", (26.08875,)),
    "W-WED": ("week", (52.1775,)),
    "D": ("day", (7, 365.25)),
    "B": ("business day", (5, 260.8875)),
    "bh": ("hour", (8, 40)),
    "6h": ("6 hours", (4, 28)),
    "h": ("hour", (24, 168)),
    "15min": ("15 minutes", (96, 672)),
    "min": ("minute", (60, 1440)),
    "s": ("second", (60, 3600)),
}


@pytest.mark.parametrize("tz", [None, "Europe/Berlin"])
@pytest.mark.parametrize("freq", REGULAR)
def test_regular_dates_continue_as_pandas_continues_them(freq, tz):
    index = pd.date_range("2021-03-01", periods=100, freq=freq, tz=tz, name="when")
    observed = observe(series(pd.DatetimeIndex(index[:60], freq=None)))
    assert (observed.calendar.step, observed.periods) == REGULAR[freq]
    assert observed.notes == ()
    same(observed.labels(0, 100), index)
    same(observed.cut(5, 30).labels(0, 40), index[5:45])
    assert list(reloaded(observed).labels(0, 100)) == list(index)
    same(pickle.loads(pickle.dumps(observed)).labels(0, 100), index)


@pytest.mark.parametrize("freq", REGULAR)
def test_absent_rows_in_shuffled_dates_become_missing(freq):
    y = series(pd.date_range("2021-03-01", periods=100, freq=freq))
    given = y[:80].drop(y.index[[7, 30, 31]]).sample(frac=1, random_state=0)
    observed = observe(given, gaps="missing")
    np.testing.assert_array_equal(observed.values, given.reindex(y.index[:80]))
    same(observed.labels(0, 100), y.index)
    assert "sorted" in observed.notes[0]
    assert "3 absent rows" in observed.notes[1]


@pytest.mark.parametrize("freq", REGULAR)
def test_a_short_index_follows_its_declared_frequency(freq):
    index = pd.date_range("2021-03-01", periods=20, freq=freq)
    for n in (1, 3):
        same(observe(series(index[:n])).labels(0, 20), index)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_the_time_unit_is_kept(unit):
    index = pd.date_range("1700-01-01", periods=330, freq="YS", unit=unit)
    same(observe(series(index[:320])).labels(320, 330), index[320:])


def test_the_future_may_pass_the_last_nanosecond_date():
    y = series(pd.date_range("2200-01-01", periods=50, freq="YS", unit="ns"))
    assert observe(y).labels(99, 100)[0].year == 2299


@pytest.mark.parametrize("freq", ["Y", "Y-JUN", "Q", "Q-NOV", "M", "2M", "W", "D", "h", "15min"])
def test_period_indexes(freq):
    index = pd.period_range("2001-01-01", periods=40, freq=freq, name="p")
    observed = observe(series(index[:30]).drop(index[4]))
    assert np.isnan(observed.values[4])
    same(observed.labels(0, 40), index)
    same(reloaded(observed).labels(0, 40), index)
    same(observe(series(index[:1])).labels(0, 40), index)


@pytest.mark.parametrize(
    ("index", "periods"),
    [
        (MONTHS + pd.Timedelta(days=14, hours=9), (12,)),
        (
            pd.DatetimeIndex(
                [pd.Timestamp("2019-01-30") + pd.DateOffset(months=i) for i in range(30)]
            ),
            (12,),
        ),
        (pd.Index(MONTHS.date), (12,)),
        (pd.Index(map(str, range(1990, 2020))), ()),
        (pd.Index(MONTHS.strftime("%Y-%m")), (12,)),
        (pd.Index(DAYS.strftime("%Y-%m-%d")), (7, 365.25)),
        (pd.Index(DAYS.strftime("%Y-%m-%d 08:30")), (7, 365.25)),
        (pd.Index(MONTHS.strftime("%Y%m").astype(int)), (12,)),
        (pd.Index(DAYS.strftime("%Y%m%d").astype(int)), (7, 365.25)),
        (pd.Index(np.arange(1990, 2020)), ()),
        (pd.Index(np.arange(5, 155, 5), name="t"), None),
        (pd.timedelta_range("0h", periods=30, freq="h"), (24, 168)),
    ],
)
def test_other_kinds_of_time_label(index, periods):
    observed = observe(series(index[:24]).drop(index[9]))
    assert observed.periods == periods
    assert np.flatnonzero(np.isnan(observed.values)).tolist() == [9]
    same(observed.labels(0, 30), index)
    same(reloaded(observed).labels(0, 30), index)


@pytest.mark.parametrize("labels", [list("abcd"), [0.5, 1.5, 2.5, 3.5], [3, 2, 1, 0], [0, 1, 0, 1]])
def test_labels_that_are_not_times_keep_their_order(labels):
    observed = observe(series(labels))
    assert observed.values.tolist() == [1, 2, 3, 4]
    assert observed.periods is None
    assert list(observed.labels(0, 6)) == list(reloaded(observed).labels(0, 6)) == [*labels, 4, 5]


@pytest.mark.parametrize("freq", ["ME", "W", "B", "h", "QS", "WOM-1FRI"])
def test_later_rows_replace_a_step_guessed_from_one(freq):
    y = series(pd.DatetimeIndex(pd.date_range("2020-01-01", periods=20, freq=freq), freq=None))
    first = observe(y[:1])
    whole = appended(first, y[1:])
    assert whole.values.tolist() == y.tolist()
    assert whole.labels(0, 23).equals(observe(y).labels(0, 23))
    with pytest.raises(InputError, match="overlaps"):
        continuation(first, y)


def test_a_step_declared_for_one_row_is_kept():
    y = series(pd.date_range("2020-01-05", periods=3, freq="W"))
    assert len(appended(observe(y[:1]), y[2:]).values) == 3


def test_first_fridays_say_what_their_future_dates_mean():
    y = series(pd.date_range("2020-01-01", periods=48, freq="WOM-1FRI"))
    assert "2024-01-03 stands for its month" in observe(y).notes[1]


def test_row_numbers_left_by_a_filter_are_consecutive():
    assert observe(series([3, 17, 19, 40, 77])).values.tolist() == [1, 2, 3, 4, 5]


def test_years_newest_first_are_sorted():
    assert observe(series(range(2020, 2016, -1))).values.tolist() == [4, 3, 2, 1]


def test_week_codes_are_not_a_count_with_gaps():
    weeks = pd.Index([*range(202001, 202053), *range(202101, 202153)], name="week")
    with pytest.raises(InputError, match="202052 is followed by 202101"):
        observe(series(weeks))


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2021-01-04", periods=40, freq="2B"),
        pd.date_range("2021-01-04", periods=40, freq="10ns"),
        pd.date_range("2021-01-04", periods=40, freq="1500ns"),
        pd.period_range("2021-01-04", periods=40, freq="ns"),
        pd.to_timedelta(np.arange(40) * 1500, "ns"),
        pd.to_timedelta(np.arange(40) / 3, "s"),
    ],
)
def test_odd_but_regular_steps_keep_their_rows(index):
    observed = observe(series(index))
    assert observed.wrap(observed.values).to_dict() == series(index).to_dict()


@pytest.mark.parametrize("n", [1, 3, 30])
def test_every_second_business_day(n):
    index = pd.date_range("2021-01-04 09:00", periods=40, freq="2B", tz="Europe/Berlin")
    observed = observe(series(index[:n]))
    assert (observed.calendar.step, observed.periods, observed.notes) == ("2 business days", (), ())
    assert list(reloaded(observed).labels(0, 40)) == list(index)
    pd.testing.assert_index_equal(observed.labels(0, 40), index)
    assert observed.labels(0, 40).freq == "2B"


HOURS = pd.timedelta_range("0h", periods=30, freq="h")
OLD = np.arange("1659-01", "1661-07", dtype="M8[M]").astype("M8[D]")


@pytest.mark.parametrize(
    ("index", "step"),
    [
        (pd.Index(HOURS, dtype="duration[s][pyarrow]"), "hour"),
        (pd.Index(list(HOURS), dtype=object), "hour"),
        (pd.Index(list(MONTHS.to_period()), dtype=object), "month"),
        (pd.Index(MONTHS, dtype="timestamp[ms][pyarrow]"), "month"),
        (pd.Index(MONTHS.date, dtype="date64[pyarrow]"), "month"),
        (pd.Index(MONTHS.strftime("%Y-%m"), dtype="string"), "month"),
        (pd.MultiIndex.from_arrays([MONTHS]), "month"),
        (pd.Index(OLD.tolist()), "month"),
        (pd.Index(OLD.astype(str)), "month"),
    ],
)
def test_times_in_any_container_show_their_gaps(index, step):
    observed = observe(series(index[:24].delete(9)))
    assert observed.calendar.step == step
    assert np.flatnonzero(np.isnan(observed.values)).tolist() == [9]
    assert list(observed.labels(0, 30)) == list(index.get_level_values(0))


def test_far_dates_are_kept_or_refused_but_never_wrapped():
    def years(first):
        return pd.DatetimeIndex(np.arange(first, first + 12).astype("M8[Y]").astype("M8[s]"))

    same(reloaded(observe(series(years(100_000)[:10]))).labels(0, 12), years(100_000))
    for index in (years(500_000), years(-500_000), years(500_000) - years(0)):
        with pytest.raises(InputError, match="146,000 years"):
            observe(series(index))


def test_a_count_that_comes_to_look_like_months_is_still_a_count():
    y = series(pd.Index(range(199_980, 200_005), name="t"))
    _, new = continuation(observe(y[:20]), y[22:])
    np.testing.assert_array_equal(new.values, [np.nan, np.nan, 23, 24, 25])


def test_row_numbers_are_not_years():
    assert observe(pd.Series(np.ones(3000))[1900:2000]).periods is None


def test_one_row_a_month_is_monthly_whatever_its_day():
    index = MONTHS + pd.to_timedelta(np.random.default_rng(0).integers(0, 28, 30), "D")
    observed = observe(series(index).drop(index[3]))
    assert observed.periods == (12,)
    assert list(observed.labels(0, 30).delete(3)) == list(index.delete(3))
    assert list(observed.labels(0, 32).to_period("M")) == list(
        pd.period_range("2019-01", "2021-08", freq="M")
    )


def test_weeks_that_end_early_before_a_holiday():
    fridays = pd.date_range("2021-01-01", periods=40, freq="W-FRI")
    index = fridays[:30] - pd.to_timedelta(np.isin(np.arange(30), [0, 13, 29]).astype(int), "D")
    observed = observe(series(index))
    assert observed.calendar.step == "week"
    assert list(observed.labels(0, 40)) == [*index, *fridays[30:]]


def test_holidays_are_skipped_unless_told_otherwise():
    y = series(trading_days())
    observed = observe(y)
    assert (observed.calendar.step, observed.periods) == ("trading day", (5, 260.8875))
    assert "Skipped 4 absent rows" in observed.notes[0]
    pd.testing.assert_series_equal(observed.wrap(observed.values), y)
    same(reloaded(observed).labels(0, 116), y.index)
    same(observed.labels(116, 119), pd.bdate_range("2021-06-21", periods=3))
    assert np.isnan(observe(y, gaps="missing").values).sum() == 4
    assert (observe(y, gaps="zero").values == 0).sum() == 4


def test_a_stray_weekend_row_among_trading_days_is_kept():
    index = pd.bdate_range("2021-01-04", periods=200).union([pd.Timestamp("2021-02-06")])
    observed = observe(series(index))
    assert observed.periods == (5, 260.8875)
    same(observed.labels(0, 201), index)


def test_a_long_closure_is_missing():
    index = pd.bdate_range("2021-01-04", periods=200).delete(range(50, 80))
    assert np.isnan(observe(series(index)).values).sum() == 30


def test_a_shop_closed_on_sundays():
    index = pd.bdate_range("2021-01-04", periods=70, freq="C", weekmask="1111110")
    observed = observe(series(index[:60]))
    assert observed.periods == (6, 313.065)
    same(observed.labels(0, 70), index)


def test_sparse_sales_need_a_gap_rule():
    y = series(pd.Timestamp("2021-01-02") + pd.to_timedelta([0, 3, 8, 10, 21, 25, 32], "D"))
    with pytest.raises(InputError, match=r'no regular step.*gaps="skip"'):
        observe(y)
    assert np.flatnonzero(observe(y, gaps="zero").values).tolist() == [0, 3, 8, 10, 21, 25, 32]
    skipped = observe(y, gaps="skip")
    assert skipped.periods is None
    assert list(skipped.labels(0, 8)) == [*y.index, pd.Timestamp("2021-02-08")]


@pytest.mark.parametrize("freq", ["h", "30min", "D", "24h"])
@pytest.mark.parametrize("start", ["2021-03-13", "2021-11-06"])
def test_clock_changes(start, freq):
    index = pd.date_range(start, periods=120, freq=freq, tz="America/New_York")
    observed = observe(series(index[:100]).drop(index[70]))
    assert len(observed.values) == 100
    same(observed.labels(0, 120), index)


def test_readings_by_the_local_clock_through_a_clock_change():
    index = pd.date_range("2021-03-20", periods=80, freq="6h").tz_localize("Europe/London")
    observed = observe(series(index[:60]))
    assert observed.periods == (4, 28)
    same(observed.labels(0, 80), index)


@pytest.mark.parametrize(
    "tz", ["Asia/Tokyo", "UTC", datetime.timezone(datetime.timedelta(hours=-5.5))]
)
def test_any_time_zone_can_be_saved(tz):
    index = pd.date_range("2021-01-01", periods=12, tz=tz)
    labels = reloaded(observe(series(index[:10]))).labels(0, 12)
    assert list(map(str, labels)) == list(map(str, index))


def test_duplicates():
    y = series(DAYS)
    observed = observe(pd.concat([y, y[3:5]]))
    np.testing.assert_array_equal(observed.values, y)
    assert "2 duplicate rows" in observed.notes[1]
    with pytest.raises(InputError, match=r"2019-12-23 with different values, 4 and 5.*duplicates="):
        observe(pd.concat([y, y[3:4] + 1]))


@pytest.mark.parametrize("gaps", [None, "missing", "zero"])
def test_an_absurd_grid_is_refused(gaps):
    index = pd.date_range("2020-01-01", periods=50, freq="s").union([pd.Timestamp("2200-01-01")])
    with pytest.raises(InputError, match=r"too few rows.*followed by 2200-01-01"):
        observe(series(index), gaps=gaps)


def test_a_row_without_a_date_is_refused():
    with pytest.raises(InputError, match="no time at position 2"):
        observe(series(DAYS.insert(2, pd.NaT)))


@pytest.mark.parametrize("index", [MONTHS, trading_days(), pd.Index(list("abc"))])
def test_a_damaged_calendar_is_refused_or_still_works(index):
    good, refused = calendar_to_json(observe(series(index)).calendar), 0
    for bad in (None, "x", -1, 0, 10**30, 1.5, [], {}):
        damaged = [good | {part: bad} for part in good]
        damaged += [good | {"grid": good["grid"] | {key: bad}} for key in good["grid"]]
        damaged += [good | {"axes": [good["axes"][0] | {key: bad}]} for key in good["axes"][0]]
        for saved in damaged:
            try:
                with undamaged("calendar"):
                    calendar = calendar_from_json(saved, np.array([len(index)]))
            except InputError:
                refused += 1
            else:
                assert len(calendar.labels(0, 200)) == 200
    assert refused > (20 if isinstance(index[0], str) else 70)  # listed labels need no grid
