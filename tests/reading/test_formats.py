import gzip
import io
import random
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

import lagwise as lw
from lagwise._read.table import LIMITS

HOURS = pd.date_range("2020-01-01", periods=30, freq="h", name="When")
Y = pd.Series([1.125 * i for i in range(30)], HOURS, name="Load")
ROWS = [["When", "Load"], *([time.to_pydatetime(), value] for time, value in Y.items())]


def workbook(far_cell=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if name == "Hidden":
            sheet.sheet_state = "hidden"
        if far_cell:
            sheet[far_cell] = 1
    book.save(content := io.BytesIO())
    return content.getvalue()


FILES = {
    "csv": Y.to_csv().encode(),
    "gzip": gzip.compress(Y.to_csv().encode(), mtime=0),
    "workbook": workbook(
        About=[["Updated", ROWS[1][0]]], Data=[["Title"], [], *([None, *row] for row in ROWS)]
    ),
    "parquet": Y.to_frame().to_parquet(),
}


@pytest.mark.parametrize("form", FILES)
def test_the_content_tells_the_format(form, tmp_path):
    path = tmp_path / "data.txt"
    path.write_bytes(FILES[form])
    for source in (path, str(path), io.BytesIO(FILES[form])):
        pd.testing.assert_series_equal(lw.read(source), Y, check_freq=False)


def test_parquet_keeps_zones_and_reads_other_types():
    frame = Y.tz_localize("Asia/Tokyo").reset_index().assign(Shop=pd.Categorical(["a", "b"] * 15))
    assert list(lw.read(io.BytesIO(frame.to_parquet())).index) == list(frame.When)
    frame["When"] = pd.date_range("2020", periods=15).repeat(2).date
    assert lw.read_panel(io.BytesIO(frame.to_parquet())).y.tolist() == [*Y[::2], *Y[1::2]]


def test_parquet_with_years_as_labels_and_with_decimals():
    table = pd.DataFrame({"a": map(Decimal, ["1.234", "2.500", "3.000"])}, [2001, 2002, 2003])
    expected = dict(zip(pd.date_range("2001", periods=3, freq="YS"), [1.234, 2.5, 3], strict=True))
    for frame in (table, table.T.rename(columns=str)):
        assert lw.read(io.BytesIO(frame.to_parquet())).to_dict() == expected


def test_numbers_that_a_workbook_holds_as_text_are_not_guessed():
    content = workbook(Data=[["Year", "v"], [2020, 987], [2021, "1.011"]])
    with pytest.raises(lw.InputError, match="decimal="):
        lw.read(io.BytesIO(content))
    assert lw.read(io.BytesIO(content), decimal=",").tolist() == [987, 1011]


def test_one_of_several_sheets_must_be_chosen():
    content = workbook(North=ROWS, South=ROWS[:9])
    with pytest.raises(lw.InputError, match=r"'North', 'South'.*sheet="):
        lw.read(io.BytesIO(content))
    assert [len(lw.read(io.BytesIO(content), sheet=x)) for x in ("south", 1, "1")] == [8, 30, 30]
    assert len(lw.read(io.BytesIO(workbook(Hidden=ROWS, South=ROWS[:9])))) == 8


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(lw.InputError, match="over 50,000,000 cells"):
        lw.read(io.BytesIO(workbook("XFD1000000", Data=ROWS)))
    monkeypatch.setitem(LIMITS, "bytes", 10_000)
    (tmp_path / "big.csv").write_bytes(FILES["csv"] * 20)
    unpacked = (gzip.compress(FILES["csv"] * 20), FILES["workbook"])
    for source in (tmp_path / "big.csv", *map(io.BytesIO, unpacked)):
        with pytest.raises(lw.InputError, match="over 10,000 bytes"):
            lw.read(source)
    assert lw.read(io.BytesIO(FILES["gzip"])).tolist() == Y.tolist()


SEEDS = [
    *FILES.values(),
    b'Title\nDate;Time;A\n30.01.20;9:00;1.234,5\n30.01.20;10:00;"(7)"\n31.01.20;9:00;-\nTotal;;8',
    b"Name,Code,1990,1991,1992\nAruba,AB,1,2,3\nChad,CH,4,,6\n",
    b"Year,Q1,Q2,Q3,Q4\n2020,1,2,3,4\n2021,5,6,7,8\n",
    b"id,year,month,y\na,2020,Jan,1\nb,2020,Jan,2\na,2020,Feb,3K\nb,2020,Feb,$4\n",
    b"t,v\n1,2\n2,3\n3,5\n",
]
PIECES = [b"", b"\n", b",", b";", b'"', b"-", b":", b".", b" ", b"0", b"9" * 20, b"e", b"\xb2"]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 5)):
        at, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        piece = rng.choice([*PIECES, content[other : other + 9], rng.randbytes(1)])
        content[at : at + rng.choice([0, 1, 1, 2, 9])] = piece
    return bytes(content)


@pytest.mark.usefixtures("any_size")
def test_damaged_files_give_a_result_or_an_input_error():
    rng, results = random.Random(0), 0
    for _ in range(400):
        reader = rng.choice([lw.read, lw.read_panel])
        try:
            results += len(reader(io.BytesIO(damaged(rng.choice(SEEDS), rng)))) > 0
        except lw.InputError:
            continue
    assert 40 < results < 360
