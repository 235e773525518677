"""Every refusal of the reader, with the remedies that it offers applied."""

import ast
import io
import re
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
import pandas as pd
import pytest

import lagwise as lw
from lagwise import _read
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
    fiscal_year,
    parquet,
    span,
)


class Case(NamedTuple):
    """A file, and what its refusal says. A remedy is more options, or the mended file.

    It gives the values 0, 1, 2… at `times`, or at those that it is paired with.
    """

    content: object
    cause: str
    times: object
    remedies: tuple
    options: dict


def case(content, cause, times, *remedies, **options):
    return Case(content, cause, times, remedies, options)


def read(content, reader=lw.read, **options):
    found = reader(file(content) if isinstance(content, str | bytes) else content, **options)
    return (found if reader is lw.read else found.set_index("ds").y).dropna()


def days(spelling, header="Date,v", times=DAYS):
    return counting(header, times, lambda t: t.strftime(spelling))


def spoilt(old, new, cause, *remedies, text=CLEAN, times=DAYS, **options):
    """A fault whose remedy is to undo it."""
    assert old in text
    return case(text.replace(old, new), cause, times, text, *remedies, **options)


def wrong(cause, **option):
    """An option whose remedy is to leave it out."""
    return case(CLEAN, cause, DAYS, dict.fromkeys(option), **option)


def workbook(*names, far_cell=None):
    book = openpyxl.Workbook()
    for sheet in map(book.create_sheet, names):
        for row in [["Date", "v"], *zip(DAYS.date, range(31), strict=True)]:
            sheet.append(row)
        if far_cell:
            sheet[far_cell] = 1
    book.save(content := io.BytesIO())
    return content.getvalue()


def months(year, times=FISCAL):
    return counting("Year,Month,v", times, lambda t: f"{year(t)},{t:%b}")


def months_across(*years):
    return across(["Year", *FISCAL[:12].strftime("%b")], years, 12)


def months_down(years):
    return f"Month,{years}\n" + "".join(f"{FISCAL[k]:%b},{k},{k + 12}\n" for k in range(12))


YEARS, PAIR = MONTHS[::12], DAYS[:2]
ANNUAL = "year,v\n2020,0\n2021,1\n2022,2"
AUTUMN = pd.date_range("2021-10-31", periods=6, freq="h", tz="Europe/Berlin")
SPRING = pd.date_range("2021-03-28", periods=6, freq="h")
YEARLY = pd.date_range("2001-01-24", periods=31, freq=pd.DateOffset(years=1))
MANY = pd.date_range("2000", periods=2000)
ZONED = pd.date_range("2024", periods=400, freq="h", tz="UTC")
CODES = days("%Y%m", ",Rate", MONTHS)
PARQUET = parquet(DAYS, np.arange(31)).getvalue()
FAR_DOWN = {"text": days("%F", times=MANY), "times": MANY}
SHIFTS = "Date,Shift,OBS_VALUE\n2024-01-01,0,0\n2024-01-01,12,1\n2024-01-02,0,2\n2024-01-02,12,3"

FILES = {
    "no path": case(5, "must be a file name", DAYS, CLEAN),
    "no file": case(Path("nothing.csv"), r"cannot read nothing\.csv", DAYS, CLEAN),
    "empty": case("", "no rows of numbers", DAYS, CLEAN),
    "only a header": case("Date,v\n", "no rows of numbers", DAYS, CLEAN),
    "an empty workbook": case(workbook(), "no rows of numbers", DAYS, workbook("Data")),
    "empty Parquet": case(parquet([], []).getvalue(), "no rows of numbers", DAYS, PARQUET),
    "half a Parquet file": case(PARQUET[:200], "damaged.*get it again", DAYS, PARQUET),
    "half a workbook": case(workbook("a")[:900], "not a readable workbook", DAYS, workbook("a")),
    "a far-off cell": case(
        workbook("a", far_cell="XFD1000000"), "over 50,000,000 cells", DAYS, workbook("a")
    ),
    "two sheets": case(workbook("a", "b"), "'a', 'b' all hold data", DAYS, {"sheet": "b"}),
    "no such sheet": case(workbook("a"), "not among 'Sheet', 'a'", DAYS, {"sheet": "a"}, sheet="b"),
    "a sheet of text": wrong("for workbooks", sheet=0),
    "json": case('{"date": "2020-01-01", "v": 1}\n{"v": 2}', "is JSON", DAYS, CLEAN),
    "tsf": case("@relation a\n@data\nT1:2020-01-01 00-00-00:1,2", "not supported", DAYS, CLEAN),
    "nem12": case("200,M0,E1,KWH,30,\n300,20240113,1,2,3\n900", "not supported", DAYS, CLEAN),
    "no byte-order mark": case(
        CLEAN.encode("utf-16-le"), "or text in a usual", DAYS, {"encoding": "utf-16-le"}, CLEAN
    ),
    "no such encoding": wrong("text in klingon", encoding="klingon"),
    "a wrong encoding": case(
        CLEAN.encode("utf-16"), "text in utf-8", DAYS, {"encoding": "utf-16"}, encoding="utf-8"
    ),
    "a long separator": case(CLEAN, "one character", DAYS, {"separator": ","}, separator=",,"),
    "an endless cell": spoilt(",5\n", "," + "5" * 200_000 + "\n", "line 7 cannot be split"),
    "an open quote": spoilt(",5\n", ',"5\n', "do not form a table.*quotes"),
    "a rare separator": case(CLEAN.replace(",", "^"), "no rows", DAYS, {"separator": "^"}),
}
LAYOUTS = {
    "a table below": case(
        CODES + "\nAnnual\n,Rate\n2020,5\n2021,6", "line 30 heads another", MONTHS, CODES
    ),
    "a wider table below": case(
        CLEAN + "\nDate,a,b\n2025-01-01,1,2\n2025-01-02,3,4", "line 34 heads another", DAYS, CLEAN
    ),
    "a table right below": case(
        ANNUAL + "\nyear,w\n2023,30", "line 5 heads another", YEARS, ANNUAL
    ),
    "years right below": case(
        CODES + ",Rate\n2020,5", "for a year and for a month", MONTHS, {"step": "month"}
    ),
    "two steps": case(
        "d,v\n2020,0\n2020 Q1,0\n2020 Q2,1",
        'step="year" or step="quarter"',
        MONTHS[:6:3],
        {"step": "quarter"},
        ({"step": "year"}, YEARS[:1]),
    ),
    "no such step": case(
        days("%Y-%m", times=MONTHS), "has 'month'", MONTHS, {"step": "month"}, step="week"
    ),
    "a short line": spoilt(
        "NA ",
        "",
        "line 3 has too few fields: write NA",
        text="year index v\n2020 5 0\n2021 NA 1\n2022 6 2",
        times=YEARS,
        value="v",
    ),
    "a long line": case(
        "Date,v\n2024-01-01,0\n2024-01-02,1,0",
        "line 3 has more fields.*in quotes",
        PAIR,
        'Date,v\n2024-01-01,0\n2024-01-02,"1,0"',
    ),
    "a long line far down": spoilt(",1500\n", ",1,500\n", "line 1502", **FAR_DOWN),
    "tables side by side": case(
        "day,a,day,y,ds\n2023-01-01,1,2024-01-01,0,x\n2023-01-02,1,2024-01-02,1,x",
        "different dates",
        PAIR,
        {"time": "day (column 3)"},
    ),
    "an empty form": case(
        "Year,Q1,Q2,Q3,Q4\n2020,,,,",
        "hold no values",
        MONTHS[:12:3],
        "Year,Q1,Q2,Q3,Q4\n2020,0,1,2,3",
    ),
    "two columns": case(TWO, "'a', 'b' hold numbers", PAIR, {"value": "a"}),
    "a measured time": case(
        "time,laps\n55.2,0\n51.0,1\n58.1,2", "hold numbers", range(3), {"value": "laps"}
    ),
    "no such column": case(
        CLEAN, "value='Cost' is not among the columns: 'Date'", DAYS, {"value": "v"}, value="Cost"
    ),
    "an empty column": case(
        TWO.replace(",5", ",").replace(",6", ","), "no values", PAIR, {"value": "a"}, value="b"
    ),
    "only words": case("Date,v\n2020,TRUE\n2021,FALSE", "no column of numbers", YEARS, ANNUAL),
    "values called years": case(
        "Year\n0\n1", "no column of numbers", range(2), {"time": False, "value": "Year"}
    ),
}
SERIES = {
    "two series": case(LONG, "2 series in 'Shop'", PAIR, {"series": "a"}, {"duplicates": "sum"}),
    "two blocks": case(
        "shop,v\na,0\na,1\na,2\nb,5\nb,7\nb,4",
        "2 series",
        range(3),
        {"series": "a", "time": False},
        time=False,
    ),
    "no such series": case(
        LONG, "not among the series 'a', 'b'", PAIR, {"series": "a"}, series="x"
    ),
    "names among numbers": case(
        LONG.replace("Shop", "k").replace("a,", "7,").replace("b,", "8,"),
        "series=7 is not among",
        PAIR,
        {"id": "k"},
        series=7,
        value="v",
    ),
    "a row without a name": spoilt(
        "b,2024-01-02",
        ",2024-01-02",
        "line 5 has nothing in 'Shop'",
        text=LONG,
        times=PAIR,
        id="Shop",
        duplicates="sum",
    ),
    "names in another column": case(
        "Note,Date,v\n,2024-01-01,0\nx,2024-01-02,1",
        "line 2 has nothing",
        PAIR,
        {"id": None},
        id="Note",
    ),
    "names that clash": spoilt(
        "a-",
        "a/",
        "clash",
        text="p,q,Date,v\na-b,c,2024-01-01,0\na,b/c,2024-01-02,1",
        times=PAIR,
        id=["p", "q"],
        duplicates="sum",
    ),
    "a conflict": case(
        CLEAN + "2024-01-01,9", "lines 2 and 33 .*duplicates=", DAYS, {"duplicates": "first"}
    ),
    "a missed id": case(
        "k,Date,OBS_VALUE\n1,2024-01-01,0\n2,2024-01-01,5\n1,2024-01-02,1\n2,2024-01-02,6",
        "missed, give time=... or id=",
        PAIR,
        {"id": "k", "series": 1},
    ),
    "a missed hour": case(
        SHIFTS,
        "missed, give time=",
        pd.date_range("2024", periods=4, freq="12h"),
        {"time": ["Date", "Shift"], "date_format": "%Y-%m-%d %H"},
    ),
    "a row for each": case(
        across(["id", "V1", "V2", "V3"], ["S1"], 3),
        "id=... if each row is a series",
        range(3),
        {"id": "id"},
    ),
    "off the step": case(
        CLEAN, "series 'v': .*freq", DAYS, {"freq": "D"}, freq="MS", reader=lw.read_panel
    ),
}
TIMES = {
    "fiscal years": case(
        months(fiscal_year),
        "line 11: .*another year.*like 2020/21",
        FISCAL,
        months(span),
        months(lambda t: t.year),
    ),
    "fiscal years down": case(
        months_across(2020, 2021), "another year", FISCAL, months_across("2020/21", "2021/22")
    ),
    "fiscal years across": case(
        months_down("2020,2021"), "another year", FISCAL, months_down("2020/21,2021/22")
    ),
    "fiscal quarters": case(
        counting("Year,Quarter,v", FISCAL[::3], lambda t: f"{fiscal_year(t)},{t.quarter}"),
        "write calendar years",
        FISCAL[::3],
        counting("Year,Quarter,v", FISCAL[::3], lambda t: f"{t.year},{t.quarter}"),
    ),
    "days from six": case(
        counting("Day,Hour,v", HOURS, lambda t: f"{t - 6 * HOUR:%F},{t:%H:%M}"),
        "another day.*its own date",
        HOURS,
        days("%F,%H:%M", "Day,Hour,v", HOURS),
    ),
    "year first or last": case(
        days("%y-%m-%d"),
        '"%y-%m-%d"',
        DAYS,
        {"date_format": "%y-%m-%d"},
        ({"dayfirst": True}, YEARLY),
    ),
    "day or month first": case(
        days("%d/%m/%Y", times=MONTHS[:12]),
        "dayfirst=True or dayfirst=False",
        MONTHS[:12],
        {"dayfirst": True},
        ({"dayfirst": False}, pd.date_range("2020", periods=12)),
    ),
    "swapped by a spreadsheet": case(
        "d;v\n2020-11-01;0\n2020-12-01;1\n13/01/2020;2\n14/01/2020;3",
        "has swapped",
        pd.date_range("2020-01-11", periods=4),
        "d;v\n11/01/2020;0\n12/01/2020;1\n13/01/2020;2\n14/01/2020;3",
    ),
    "no year": case(days("%d-%b"), "lack a year", DAYS, days("%d-%b-%Y")),
    "days of the year": case(
        days("%Y-%j"),
        "no column of dates",
        DAYS,
        {"date_format": "%Y-%j"},
        ({"time": False}, range(31)),
    ),
    "long digits": case(
        days("%Y%j"), "no known form", DAYS, {"date_format": "%Y%j"}, ({"time": False}, range(31))
    ),
    "no dates": case("when,v\nday 3,0\nday 2,1", "time=False", range(2), {"time": False}),
    "a pivot table": case(
        "Label,v\n2020,0\nJan,1\nFeb,2\nGrand Total,3", "time=False", range(4), {"time": False}
    ),
    "empty dates": case(
        "Date,v\n,0\n,1",
        "'Date' is empty",
        PAIR,
        ({"time": False}, range(2)),
        days("%F", times=PAIR),
        value="v",
    ),
    "half years or quarters": case(
        "date,v\n2020.1,0\n2020.2,1",
        "may number.*2024Q1",
        MONTHS[:6:3],
        ({"time": False}, range(2)),
        "date,v\n2020Q1,0\n2020Q2,1",
    ),
    "months or weeks": case(
        "date,v\n2020.12,0\n2021.01,1", "may number", MONTHS[11:13], "date,v\n2020-12,0\n2021-01,1"
    ),
    "a lost zero": case(
        "month,v\n2020.8,0\n2020.9,1\n2020.1,2\n2020.11,3",
        "may number",
        MONTHS[7:11],
        days("%Y-%m", times=MONTHS[7:11]),
    ),
    "a format that fits nothing": case(
        days("%Y,%j", "y,d,v"), "fits none", DAYS, {"time": ["y", "d"]}, date_format="%Y %j"
    ),
    "another format": case(
        CLEAN, "fits none", DAYS, {"date_format": "%Y-%m-%d"}, date_format="%d%m%Y"
    ),
    "no such format": case(
        CLEAN, "cannot be used", DAYS, {"date_format": "%Y-%m-%d"}, date_format="%Q"
    ),
    **{
        f"{text!r} for a date": spoilt(f"2024-01-{day:02}", text, f"line {day + 1}: .* not a time")
        for day, text in [(1, "??"), (2, "2024-02-31"), (5, ""), (9, "Summer"), (31, "2024-01-3l")]
    },
    "the wrong order": case(
        days("%d/%m/%Y"), "line 14: .* not a time", DAYS, {"dayfirst": True}, dayfirst=False
    ),
    "the wrong column": case(
        days("x,%F", "k,Date,v"), "line 2: .* not a time", DAYS, {"time": "Date"}, time="k"
    ),
    "the wrong format": case(
        days("%d/%m/%Y"),
        "not a time",
        DAYS,
        {"date_format": "%d/%m/%Y"},
        time="Date",
        date_format="%m/%d/%Y",
    ),
    "clocks go back": case(
        days("%F %H:%M", times=AUTUMN), "or tz=", AUTUMN, {"tz": "Europe/Berlin"}
    ),
    "clocks go forward": case(
        days("%F %H:%M", times=SPRING),
        "line 4: the clocks skipped",
        SPRING,
        {"tz": None},
        tz="Europe/Berlin",
    ),
    "no such zone": case(
        CLEAN,
        "not a time zone",
        DAYS.tz_localize("Europe/Paris"),
        {"tz": "Europe/Paris"},
        tz="Mars/Olympus",
    ),
    "a zone without dates": case("v\n0\n1", "needs dates", range(2), {"tz": None}, tz="UTC"),
    "a lost offset": spoilt(
        "Z,350", ",350", "line 352 has no UTC offset", text=days("%FT%TZ", times=ZONED), times=ZONED
    ),
}
NUMBERS = {
    **{
        f"{text!r} for a number": spoilt(
            ",30\n",
            f",{text}\n",
            "line 32: .*not a finite number",
            ({"missing": [text, "inf"]}, DAYS[:30]),
        )
        for text in ("about 5", "inf", "1e9999999999")
    },
    "a typo far down": spoilt(",1500\n", ",15oo\n", "line 1502", **FAR_DOWN),
    "two units": case("year,v\n2020,$0\n2021,€1\n2022,2", "mixes the units", YEARS, ANNUAL),
    "two marks": case('year,v\n2020,0.00\n2021,"1,0"\n2022,2.00', "line 3: '1,0'", YEARS, ANNUAL),
    "the wrong mark": case(
        "year;v\n2020;0,0\n2021;1,0", "line 2: '0,0'", YEARS[:2], {"decimal": ","}, decimal="."
    ),
    "an unclear mark": case(
        "year;v\n2020;0\n2021;1.000", "decimal or a thousands", YEARS[:2], {"decimal": "."}
    ),
    "a code": case(ANNUAL + "\n2023,-999", "missing=-999 ", YEARS, {"missing": -999}),
    "a code in 32 bits": case(
        parquet(DAYS[:3], np.float32([0, 1, -999.9])).getvalue(),
        r"missing=-999\.9 ",
        PAIR,
        {"missing": -999.9},
    ),
}
CASES = FILES | LAYOUTS | SERIES | TIMES | NUMBERS


def paired(case):
    return [x if isinstance(x, tuple) else (x, case.times) for x in case.remedies]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("name", CASES)
def test_the_remedies_work(name):
    content, cause, _, _, options = CASES[name]
    with pytest.raises(lw.InputError, match=cause):
        read(content, **options)
    for remedy, times in paired(CASES[name]):
        more = isinstance(remedy, dict)
        check(read(content, **options | remedy) if more else read(remedy, **options), times)


def test_parquet_needs_pyarrow(monkeypatch):
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "pyarrow.parquet", None)
        with pytest.raises(lw.InputError, match=r'pip install "\.\[parquet\]"'):
            read(PARQUET)
    check(read(PARQUET), DAYS)


def test_every_refusal_and_every_option_that_one_names_has_a_case(monkeypatch):
    def remember(error, message):
        error.place = traceback.extract_stack(limit=2)[0][:2]

    monkeypatch.setattr(lw.InputError, "__init__", remember)
    untried = {
        (str(path), node.lineno): ast.unparse(node)
        for path in Path(_read.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "InputError"
    }
    offered, applied = set(), set()
    for each in CASES.values():
        with pytest.raises(lw.InputError) as caught:
            read(each.content, **each.options)
        untried.pop(place := tuple(caught.value.place), None)
        offered |= {(place, name) for name in re.findall(r"(\w+)=", str(caught.value))}
        applied |= {(place, name) for x, _ in paired(each) if isinstance(x, dict) for name in x}
    assert [text for text in untried.values() if "needs pyarrow" not in text] == []
    assert offered - applied == set()
