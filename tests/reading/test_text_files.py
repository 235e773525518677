import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import lagwise as lw

pytestmark = pytest.mark.usefixtures("any_size")

MONTHS = pd.date_range("2019-01-01", periods=26, freq="MS")
VALUES = np.arange(26) * 410.25 - 1500.5
ROWS = [f"{date:%Y-%m-%d},{value}" for date, value in zip(MONTHS, VALUES, strict=True)]
CLEAN = "\n".join(["Date,Umsätze €", *ROWS, ""])


def read(text, **options):
    return lw.read(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def dated(times, separator=";"):
    return "\n".join([f"when{separator}v", *(f"{t}{separator}{i}" for i, t in enumerate(times))])


SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-32": CLEAN.encode("utf-32"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "spaces after": CLEAN.replace(",", ", "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,\n"),
    "titles": "Report 2024\nExported,2024-05-01\n2024\n\n" + CLEAN,
    "description": "latitude,longitude\n52.5,13.4\n\n" + CLEAN,
    "units": CLEAN.replace("€\n", "€\n,thousands\n"),
    "footer": CLEAN + "Total,94318.25\n\n1) Source: a, b, c, d\n",
    "repeated header": CLEAN.replace(ROWS[1], "Date,Umsätze €\n# checked\n" + ROWS[1]),
    "newest first": "\n".join(["Date,Umsätze €", *ROWS[::-1]]),
    "repeated row": CLEAN + ROWS[3],
    "row numbers": ",Date,Umsätze €\n" + "".join(f"{i},{x}\n" for i, x in enumerate(ROWS)),
    "row names": "Date,Umsätze €\n" + "".join(f'"{i}",{x}\n' for i, x in enumerate(ROWS, 1)),
    "remarks": "Date,Umsätze €,Note\n" + "".join(f'{x},"a; b,\nc"\n' for x in ROWS),
}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved(form):
    y = read(SAVED[form])
    pd.testing.assert_series_equal(
        y, pd.Series(VALUES, MONTHS.rename("Date"), name="Umsätze €"), check_freq=False
    )
    assert y.attrs["notes"][0].startswith("Read 26 rows of 'Umsätze €' from 2019-01-01")


def test_what_is_skipped_is_noted():
    assert "line 28: 'Total'" in " ".join(read(SAVED["footer"]).attrs["notes"])
    assert "3 lines above" in " ".join(read(SAVED["titles"]).attrs["notes"])


@pytest.mark.parametrize(
    "form",
    [
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%Y/%m/%d", "%y-%m-%d", "%Y%m%d"),
        *("%Y-%m", "%m/%Y", "%m.%Y", "%Y%m", "%YM%m", "%b-%y", "%B %Y", "%Y %b", "%d-%b-%Y"),
        *("%b %d, %Y", "%A, %B %dst %Y", "%Y-%m-%dT00:00", "%m/%d/%Y 12:00:00 AM", "%Y年%m月"),
    ],
)
def test_spellings_of_months(form):
    text = dated(month.to_pydatetime().strftime(form) for month in MONTHS)
    assert list(read(text.replace("when", "period")).index) == list(MONTHS)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["2019 Q4", "2020Q1", "Q2 2020", "3Q20"], ["2019-10", "2020-01", "2020-04", "2020-07"]),
        (["2020-W53", "2021-W01"], ["2020-12-28", "2021-01-04"]),
        (["2020H1", "2020H2"], ["2020-01", "2020-07"]),
        (["Dez 2020", "janv. 2021", "März 2021"], ["2020-12", "2021-01", "2021-03"]),
        (["Nov-49", "Dec-49", "Jan-50"], ["1949-11", "1949-12", "1950-01"]),
        (["Dec-99", "Jan-00", "Feb-00"], ["1999-12", "2000-01", "2000-02"]),
        (["1-11", "1-12", "2-01", "2-02"], ["2001-11", "2001-12", "2002-01", "2002-02"]),
        (["1600", "1601", "1602"], ["1600", "1601", "1602"]),
        (["2010-11", "2011-12", "2012-13"], ["2010", "2011", "2012"]),
        (["FY2020", "FY2021"], ["2020", "2021"]),
        (["2019", "2020*", "2021 (p)"], ["2019", "2020", "2021"]),
        (["FY20 Q1", "2nd quarter 2020"], ["2020-01", "2020-04"]),
        (["2020010623", "2020010700"], ["2020-01-06 23:00", "2020-01-07"]),
        (["202001061030", "20200106T103015"], ["2020-01-06 10:30", "2020-01-06 10:30:15"]),
        (["2020-01-05 - 2020-01-11", "2020-01-12/2020-01-18"], ["2020-01-05", "2020-01-12"]),
        (["13.01.2020 00:00 - 13.01.2020 01:00"], ["2020-01-13"]),
        (["13.01.2020 - 01:00:30.5"], ["2020-01-13 01:00:30.5"]),
        (["1577836800000000000"], ["2020-01-01"]),
        (["1958.2027", "1958.2877", "1958.3699"], ["1958-03", "1958-04", "1958-05"]),
        (["43831", "43832.5"], ["2020-01-01", "2020-01-02 12:00"]),
        (["1577836800000", "1577840400000"], ["2020-01-01", "2020-01-01 01:00"]),
        (["13.01.2020 23:00", "13.01.2020 24:00"], ["2020-01-13 23:00", "2020-01-14"]),
        (["1/13/2020 9:30 am", "1/13/2020 1:30 PM"], ["2020-01-13 09:30", "2020-01-13 13:30"]),
        (["2020-01-01 00:00+05:30"], ["2020-01-01 00:00+05:30"]),
        (["2020-01-01T00:00:00Z"], ["2020-01-01 00:00Z"]),
        (
            ["2020-03-29 01:00+01:00", "2020-03-29 03:00+02:00"],
            ["2020-03-29 00:00Z", "2020-03-29 01:00Z"],
        ),
        (["2020-03-29 00:00+01:00", "2020-03-30 00:00+02:00"], ["2020-03-29", "2020-03-30"]),
    ],
)
def test_other_spellings_of_time(times, expected):
    y = read(dated(times).replace("when", "date"))
    assert list(map(str, y.index)) == [str(pd.Timestamp(x)) for x in expected]


@pytest.mark.parametrize(
    ("step", "spell"),
    [
        *(("QS", lambda t, x=x: f"{t.year}{x}{t.quarter}") for x in ("", ".", ":", "-")),
        ("MS", lambda t: t.year + t.month / 100),
        ("W-MON", lambda t: f"{t:%G%V}"),
        ("W-MON", lambda t: f"{t:%G-%V}"),
    ],
)
def test_codes_that_only_the_whole_column_explains(step, spell):
    times = pd.date_range("2020-04", periods=45, freq=step)
    assert list(read(dated(map(spell, times))).index) == list(times)


@pytest.mark.parametrize(
    "form", ["%d%m%Y", "%y%m%d", "%a %b %d %H:%M:%S %Y", "%Y-%m-%d %I %p", "%Y-%j", "%x %X EST"]
)
def test_any_other_spelling_takes_a_format(form):
    days = pd.date_range("2020-01-25", periods=12)
    text = dated((x.lstrip("0") for x in days.strftime(form)), ",").replace("when", "date")
    with pytest.raises(lw.InputError, match="date_format="):
        read(text)
    assert list(read(text, date_format=form).index) == list(days)


def test_a_format_for_several_columns():
    y = read("year,doy,v\n2020,366,3\n2021,1,4", time=["year", "doy"], date_format="%Y %j")
    assert list(y.index) == list(pd.date_range("2020-12-31", periods=2))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Year,Month,v\n2020,12,1\n2021,1,2", ["2020-12", "2021-01"]),
        ("Jahr;Monat;v\n2020;Nov;1\n;Dez;2\n2021;Januar;3", ["2020-11", "2020-12", "2021-01"]),
        ("v,Quarter,Year\n1,Q4,2020\n2,Q1,2021", ["2020-10", "2021-01"]),
        ("year,month,day,hour,v\n2020,1,31,23,1\n2020,2,1,0,2", ["2020-01-31 23:00", "2020-02"]),
        (
            "Date,Time,v\n13/01/2020,9:00,1\n13/01/2020,9:30,2",
            ["2020-01-13 9:00", "2020-01-13 9:30"],
        ),
        ("Date,Hour,v\n20200113,23,1\n20200113,24,2", ["2020-01-13 23:00", "2020-01-14"]),
        ("Year,Q1,Q2,Q3,Q4,Total\n2020,1,2,3,4,10", ["2020-01", "2020-04", "2020-07", "2020-10"]),
        (",2020,2021,2022\nJan,1,3,5\nFeb,2,4,6", [f"202{y}-0{m}" for y in "012" for m in "12"]),
        (
            "Item,Jan-20,Feb-20,Mar-20,Total\nTea,1,2,3,6\nSource: us",
            ["2020-01", "2020-02", "2020-03"],
        ),
        (
            "to,from,v\n2020-01-02,2020-01-01,1\n2020-01-03,2020-01-02,2",
            ["2020-01-01", "2020-01-02"],
        ),
        ("# year  value\n 2020   1\n 2021   2\n 2022   3", ["2020", "2021", "2022"]),
        ("Year,Month,v\n2020.0,12.0,1\n2021.0,1.0,2", ["2020-12", "2021-01"]),
        ("2020,1\n2021,2\n2022,3", ["2020", "2021", "2022"]),
        ("Year,v\n2020,1\n2021,2\nTotal,3", ["2020", "2021"]),
        ("Year,v\n2020,1\n2021,2\n\x1a", ["2020", "2021"]),
        ("Month,v\nDec 2020,1\n2020 Total,1\nJan 2021,2", ["2020-12", "2021-01"]),
        ("     Qtr1 Qtr2 Qtr3 Qtr4\n2020 1 2 3 4", ["2020-01", "2020-04", "2020-07", "2020-10"]),
        ("date,hr\n2020-01-01,1\n2020-01-02,2", ["2020-01-01", "2020-01-02"]),
    ],
)
def test_layouts_of_time(text, expected):
    assert read(text).to_dict() == {pd.Timestamp(x): i for i, x in enumerate(expected, 1)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5\n7\n6", {0: 5, 1: 7, 2: 6}),
        ("Sales\n12,5\n7\n6,25", {0: 12.5, 1: 7, 2: 6.25}),
        ("T,v\n3,6\n2,7\n1,5", {1: 5, 2: 7, 3: 6}),
        ("time,v\n0.5,6\n1.0,7", {0.5: 6, 1: 7}),
        ("step,loss\n10500,6\n11000,7", {10500: 6, 11000: 7}),
        ("year,v\n2020.019,6\n2020.038,7", {2020.019: 6, 2020.038: 7}),
    ],
)
def test_files_without_dates(text, expected):
    assert read(text).to_dict() == expected


def coded(header, codes):
    return read("\n".join([f"{header},v", *(f"{x},{i}" for i, x in enumerate(codes.split()))]))


@pytest.mark.parametrize(
    ("header", "codes", "start", "freq"),
    [
        ("week", "2024.08 2024.09 2024.10", "2024-02-19", "7D"),
        ("week", "2024.19 2024.2 2024.21", "2024-05-06", "7D"),
        ("week", "2023.51 2023.52 2024.1 2024.2", "2023-12-18", "7D"),
        ("Week No", "202401 202402 202403", "2024-01-01", "7D"),
        ("year_week", "2024-01 2024-02 2024-03", "2024-01-01", "7D"),
        ("month", " ".join(f"2018.{m}" for m in range(1, 10)), "2018-01", "MS"),
        ("month", "2018.11 2018.12 2019.1", "2018-11", "MS"),
        ("month", "2018.09 2018.1 2018.11", "2018-09", "MS"),
        ("month", "20181 20182 20183", "2018-01", "MS"),
        ("month", "2018.04 2018.13 2018.21", "2018-01", "MS"),
        ("quarter", "202303 202304 202401", "2023-07", "QS"),
        ("quarter", "202303 202306 202309", "2023-03", "3MS"),
        ("date", "2000.1 2000.2 2001.1 2001.2 2002.1", "2000-01", "6MS"),
        ("date", "2000.25 2000.5 2000.75", "2000-04", "QS"),
    ],
)
def test_numbered_parts_of_a_year(header, codes, start, freq):
    y = coded(header, codes)
    assert y.to_dict() == {x: i for i, x in enumerate(pd.date_range(start, None, len(y), freq))}


def numbers(*cells, separator=";", **options):
    rows = (f'{2000 + i}{separator}"{cell}"' for i, cell in enumerate(cells))
    return read("\n".join([f"year{separator}v", *rows]), **options).to_numpy()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "0,125"], [1234.5, 1234, 0.125]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["$5", "-$5", "$-5", "($5.00)", "5-", "−5", "－５．０", "+5"], [5, *[-5] * 6, 5]),
        (["4,5 %", "1,5E+03"], [4.5, 1500]),
        (["27.41K", "1.5M", "-.18"], [27410, 1.5e6, -0.18]),
        (["1", "", ".", "..", "-", "n/a", "#N/A", "***", "NULL"], [1] + [np.nan] * 8),
    ],
)
def test_spellings_of_numbers(cells, expected):
    assert_array_equal(numbers(*cells), expected)


def test_a_mark_before_three_digits():
    assert numbers("1,234", "987", separator=",").tolist() == [1234, 987]
    assert numbers("1.234", "987", separator=",").tolist() == [1.234, 987]
    with pytest.raises(lw.InputError, match="decimal="):
        numbers("1.234", "987")
    assert numbers("1.234", "987", decimal=",").tolist() == [1234, 987]
    assert read("year;a;b\n2020;1.234;0,5\n2021;987;1", value="a").tolist() == [1234, 987]


def test_marks_of_the_users_own():
    with pytest.raises(lw.InputError, match="missing=-999 "):
        numbers("5", "-999", "7")
    assert numbers("5", "-999", missing="")[1] == -999
    assert_array_equal(numbers("5", "-999", "<1", missing=[-999, "<1"]), [5, np.nan, np.nan])


@pytest.mark.parametrize(("rule", "value"), [("first", 1), ("last", 4), ("mean", 2.5), ("sum", 5)])
def test_duplicates(rule, value):
    assert read("year,v\n2021,1\n2020,7\n2021,4", duplicates=rule).tolist() == [7, value]


@pytest.mark.parametrize("order", [1, -1])
def test_local_times_through_a_clock_change(order):
    hours = pd.date_range("2021-10-31", periods=6, freq="h", tz="Europe/Berlin")
    y = read(dated(hours.strftime("%d.%m.%Y %H:%M")[::order]), tz="Europe/Berlin")
    assert y.to_dict() == dict(zip(hours[::order], range(6), strict=True))


def test_a_thousands_mark_far_down_a_long_file_is_read():
    text = dated(pd.date_range("2000-01-01", periods=2000).strftime("%Y-%m-%d"), ",")
    assert read(text.replace(",1500\n", ',"1,500.5"\n')).iloc[1500] == 1500.5
