"""Layouts that invite a misreading. Each is read rightly."""

import datetime
import io
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import lagwise as lw
from lagwise._input.series import observe
from samples import (
    CLEAN,
    DAYS,
    FISCAL,
    HOUR,
    HOURS,
    LONG,
    MONTHS,
    TWO,
    across,
    check,
    counting,
    file,
    parquet,
    span,
    until,
)

pytestmark = pytest.mark.usefixtures("any_size")

RANGES = [f"{h:02}:00-{h + 1:02}:00" for h in range(24)]
SUNDAYS = pd.date_range("2014-09-28", periods=28, freq="7D")
WINTER = pd.date_range("2015-12-20", periods=4, freq="7D")
READ = {
    "fiscal spans": (counting("Year,Month,v", FISCAL, lambda t: f"{span(t)},{t:%b}"), FISCAL),
    "fiscal spans across": (
        across(["Year", *FISCAL[:12].strftime("%b")], ["2020/21", "2021/22"], 12),
        FISCAL,
    ),
    "fiscal spans over months": (
        "Month,2020/21,2021/22\n" + "".join(f"{FISCAL[k]:%b},{k},{k + 12}\n" for k in range(12)),
        FISCAL,
    ),
    "unfinished years over months": (
        "Month,2020,2021,2022\n"
        + "".join(f"{MONTHS[k]:%b},{k},{k + 12},{k + 24 if k < 2 else ''}\n" for k in range(12)),
        MONTHS,
    ),
    "ends first": (
        counting("DateTo,DateFrom,v", DAYS, lambda t: f"{t + 24 * HOUR:%F},{t:%F}"),
        DAYS,
    ),
    **{
        f"a wordy title, and {word} on every line": (
            "Site 450900E 207200N, Lat 51.761 Lon -1.262\n"
            + counting("yyyy mm v", MONTHS, lambda t: f"{t:%Y %m}", " ")
            .replace("\n", f" {word}\n")
            .replace(f"v {word}", "v"),
            MONTHS,
        )
        for word in ("Provisional", "*")
    },
    "a month of days": (counting("d,v", DAYS, lambda t: f"{t:%d/%m/%y}"), DAYS),
    "from and until": (counting("From;At;Until;To;v", HOURS, until, ";"), HOURS),
    "ends in another language": (counting("Alku;A;Loppu;B;v", HOURS, until, ";"), HOURS),
    **{
        f"ranges with {dash!r}": (
            counting("Date,Time,v", HOURS, lambda t, x=dash: f"{t:%F,%H:%M}{x}{t + HOUR:%H:%M}"),
            HOURS,
        )
        for dash in ("-", " - ", "–", " to ")
    },
    "ranges across": (
        across(["Day", *RANGES], DAYS[:2].date, 24),
        HOURS - (HOURS[0] - DAYS[0]),
    ),
    "a trailing word": (
        counting("yyyy mm v\n degC", MONTHS, lambda t: f"{t:%Y %m}", " ")[:-1] + " Provisional",
        MONTHS,
    ),
    "a remark on counted rows": ("t,v\n1,0\n2,1\n3,2,revised", [1, 2, 3]),
    "a breakdown below": (CLEAN + "\nChannel,Visits,Events\nMail,5,9\nWeb,7,11", DAYS),
    "pages": (CLEAN.replace("2024-01-20", "\nPage 2\nDate,v\n2024-01-20"), DAYS),
    "an unfinished year": (
        across(["Year", *MONTHS[:12].strftime("%b")], [2020, 2021], 12) + "2022,24,25" + "," * 10,
        MONTHS,
    ),
    "an unfinished year down": (
        counting("Year,Month,v", MONTHS, lambda t: f"{t:%Y,%m}") + "2022,3,\n2022,4,",
        MONTHS,
    ),
    "week 53": (
        counting("YEAR,WEEK,v", range(40, 68), lambda k: f"{2014 + k // 54},{k % 53 or 53}"),
        SUNDAYS,
    ),
    "no week 53": ("week,v\n201551,0\n201552,1\n201601,2\n201602,3", WINTER),
    "flags": ("geo\t2020\t2021\t2022\nA\t0 b\t1 \t2 ep", MONTHS[::12]),
    "other flags": ("year,v\n2020,0 E\n2021,1†\n2022,2 i", MONTHS[::12]),
    "starred": ("year,v\n2020,0\n2021,1*\n2022,2 (p)", MONTHS[::12]),
    **{
        f"units {units}": (CLEAN.replace("v\n", f"v\n{units}\n"), DAYS)
        for units in ("yyyy-mm-dd,mm", "UTC,°C", "Unit,1000", "[-],[1]", "-,%")
    },
    "no header": (counting("", MONTHS, lambda t: f"{t.year},{t.month}")[1:], MONTHS),
    "no header on days": (counting("", DAYS, lambda t: f"{t:%Y,%m,%d}")[1:], DAYS),
    "no header on quarters": (
        counting("", MONTHS[::3], lambda t: f"{t.year},{t.quarter}")[1:],
        MONTHS[::3],
    ),
    **{f"named {x}": (CLEAN.replace("Date,v", x), DAYS) for x in (",101", "day,7", "ds,0.5")},
}


@pytest.mark.parametrize("case", READ)
def test_the_times_run_as_they_do_in_the_file(case):
    text, times = READ[case]
    check(lw.read(file(text)), times)


def test_rows_out_of_order_are_still_sorted():
    rows = counting("Year,Month,v", MONTHS[:24], lambda t: f"{t:%Y,%b}").splitlines()
    for order in (rows[13:] + rows[1:13], rows[:0:-1], sorted(rows[1:])):
        check(lw.read(file("\n".join([rows[0], *order]))), MONTHS[:24])


def test_an_offset_is_no_range():
    times = HOURS.tz_localize("Etc/GMT+9")
    check(lw.read(file(counting("d,v", times, lambda t: f"{t:%F %H:%M}-09:00"))), times)


@pytest.mark.parametrize("time", [None, False])
@pytest.mark.parametrize("name", ["V{}", "d_{}", "{}"])
def test_a_row_for_each_series(name, time):
    text = across(["id", *map(name.format, range(1, 9))], ["S1", "S2"], 8) + "S3,16,17" + "," * 6
    table = lw.read_panel(file(text), time=time)
    assert table.unique_id.tolist() == ["S1"] * 8 + ["S2"] * 8 + ["S3"] * 2
    assert (table.y.tolist(), table.ds.tolist()) == ([*range(18)], [*range(8)] * 2 + [0, 1])


@pytest.mark.parametrize(
    ("ids", "width", "options"),
    [(["item 1", "item 2"], 8, {}), ([417, 52], 8, {}), (["S1", "S2"], 3, {"id": "store"})],
)
def test_other_names_of_such_rows(ids, width, options):
    text = across(["store", *(f"W{k}" for k in range(width))], ids, width)
    table = lw.read_panel(file(text), **options)
    assert table.unique_id.tolist() == np.repeat(ids, width).tolist()
    assert table.y.tolist() == [*range(2 * width)]


def test_numbered_columns_beside_dates_are_series():
    frame = pd.DataFrame(np.arange(93).reshape(31, 3), DAYS, [2019, 2020, 2021])
    for table in (frame, frame.reindex(columns=range(2019, 2026), fill_value=1).add_prefix("V")):
        assert lw.read_panel(file(table.to_csv())).y.tolist() == [*table.to_numpy().T.flat]


def test_what_is_not_used_is_noted():
    def notes(text, **options):
        return " ".join(lw.read(file(text), **options).attrs["notes"])

    assert "Left out 'b'" in notes(TWO, value="a")
    assert "other series" in notes(LONG, series="a")
    assert "differ only in case" in notes(LONG.replace("b,", "A,"), duplicates="sum")
    assert "Left out 'Total'" in notes("Year,Q1,Q2,Q3,Q4,Total\n2020,1,2,3,4,10")
    assert "table that starts on line 34" in notes(READ["a breakdown below"][0])
    assert "flags of values such as '0 b'" in notes(READ["flags"][0])


def test_an_hour_that_the_clocks_skipped_may_be_blank():
    hours = pd.date_range("2024-03-31", periods=4, freq="h", tz="Europe/Berlin")
    text = counting("Time,v", hours, lambda t: f"{t:%d.%m.%Y %H:%M}") + "31.03.2024 02:00,"
    check(lw.read(file(text), tz="Europe/Berlin"), hours)


@pytest.mark.parametrize("absent", [[], [40, 41, 900]])
@pytest.mark.parametrize("late", [0.01, 0.05, -0.05])
def test_a_clock_that_drifts_keeps_its_step(late, absent, tmp_path):
    seconds = np.delete((np.arange(1000) * (15 + late)).round(), absent)
    times = pd.Timestamp("2024-05-01 10:00") + pd.to_timedelta(seconds, "s")
    y = lw.read(file(counting("time,v", times, str)))
    observed = observe(y)
    assert (observed.calendar.step, observed.periods) == ("15 seconds", (4, 240))
    assert np.flatnonzero(np.isnan(observed.values)).tolist() == absent
    lw.fit(y[:-5], (0, 1, 0)).save(tmp_path / "model.json")
    ahead = lw.load(tmp_path / "model.json").append(y[-5:]).forecast(1).index[0]
    assert ahead == times[-1] + pd.Timedelta(seconds=15)


def test_every_bit_of_a_number_is_read():
    y = pd.Series(np.random.default_rng(0).normal(size=2000), name="v")
    for values in (y, y.round(12), y.round(2) * 1e-30):
        assert_array_equal(lw.read(file(values.to_csv())), values)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1251", "utf-16-le", "UTF8"])
def test_a_named_encoding_or_an_open_file_s_is_used(encoding, tmp_path):
    (path := tmp_path / "y.csv").write_text(CLEAN.replace(",v", ",Цена"), encoding)
    with path.open(encoding=encoding) as opened:
        assert lw.read(opened).name == lw.read(path, encoding=encoding).name == "Цена"


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (pa.array([Decimal(10**30), Decimal(10**30 + 1)], pa.decimal128(38, 0)), None),
        (pa.array([b"a", b"\xff"]), ["a", r"\xff"]),
    ],
)
def test_parquet_ids_stay_apart(ids, expected):
    table = lw.read_panel(parquet(ids, DAYS[[0, 0]], [1, 2], names=["id", "t", "v"]), id="id")
    assert table.unique_id.tolist() == (expected or [str(10**30), str(10**30 + 1)])


def test_parquet_periods_and_repeated_names():
    quarters = pd.period_range("2021Q1", periods=8, freq="Q-MAR")
    check(lw.read(file(pd.DataFrame({"v": range(8)}, quarters).to_parquet())), FISCAL[::3])
    twice = parquet(DAYS, np.ones(31), np.arange(31), names="tvv")
    check(lw.read(twice, value="v (column 3)"), DAYS)


def workbook(rows, formats, from_1904=False):
    book = openpyxl.Workbook()
    if from_1904:
        book.epoch = datetime.datetime(1904, 1, 1)
    book.active.append([*["Date", "Time"][: len(formats)], "v"])
    for i, row in enumerate(rows):
        book.active.append([*row, i])
        for j, form in enumerate(formats):
            book.active.cell(i + 2, j + 1).number_format = form
    book.save(content := io.BytesIO())
    return file(content.getvalue())


def test_times_filled_down_a_sheet_do_not_drift():
    serials = 45292 + np.arange(48) * (1 / 24 - 1e-9)
    y = lw.read(workbook(serials[:, None].tolist(), ["yyyy-mm-dd hh:mm"]))
    check(y, pd.date_range("2024", periods=48, freq="h"))


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize("form", ["hh:mm", "[h]:mm"])
def test_a_sheet_s_days_end_at_24(form, from_1904):
    rows = [(45292 - 1462 * from_1904 + k // 24, (k % 24 + 1) / 24) for k in range(48)]
    for date_form in ("yyyy-mm-dd", "General"):
        y = lw.read(workbook(rows, [date_form, form], from_1904))
        check(y, pd.date_range("2024-01-01 01:00", periods=48, freq="h"))
