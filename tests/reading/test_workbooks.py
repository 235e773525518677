"""The workbook formats that openpyxl does not write, each built here at its simplest."""

import datetime
import io
import struct
import zipfile

import pandas as pd
import pytest

import lagwise as lw

Y = pd.Series([1.125, -2e-9, 3e9], pd.date_range("2020-01-30", periods=3, name="Tag"), name="Größe")
ROWS = [["Tag", "Größe"], *([day.to_pydatetime(), value] for day, value in Y.items())]


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def ods(rows, far_cell=""):
    def cell(x):
        if isinstance(x, str):
            text = f"<text:p>{x}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        if isinstance(x, float):
            return f'<table:table-cell office:value-type="float" office:value="{x}"/>'
        return f'<table:table-cell office:value-type="date" office:date-value="{x:%Y-%m-%d}"/>'

    # LibreOffice fills the rest of the sheet with repeated empty cells.
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    lines = [f"<table:table-row>{''.join(map(cell, row))}{rest}</table:table-row>" for row in rows]
    lines += [f'<table:table-row table:number-rows-repeated="1000000">{rest}</table:table-row>']
    lines += [f"<table:table-row>{rest}{cell(far_cell)}</table:table-row>"] * bool(far_cell)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="Data">{"".join(lines)}</table:table>',
        }
    )


def xlsb(rows, far_cell=""):
    def record(kind, data=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(data)])
            + data
        )

    def text(x):
        return struct.pack("<I", len(x)) + x.encode("utf-16-le")

    def cell(column, x):
        if isinstance(x, str):
            return record(6, struct.pack("<II", column, 0) + text(x))
        if isinstance(x, float):
            return record(5, struct.pack("<IId", column, 0, x))
        return record(5, struct.pack("<IId", column, 1, (x - datetime.datetime(1899, 12, 30)).days))

    def line(number, cells):
        return record(0, struct.pack("<I13x", number)) + b"".join(cell(*x) for x in cells)

    lines = [line(i, enumerate(row)) for i, row in enumerate(rows)]
    lines += [line(1_000_000, [(16_000, far_cell)])] * bool(far_cell)
    styles = (record(47, struct.pack("<HH12x", 0, number_format)) for number_format in (0, 14))
    sheet = record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Data"))
    link = '<Relationships><Relationship Id="rId1" Target="{}" Type="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    return zipped(
        {
            "_rels/.rels": link.format("xl/workbook.bin", kinds + "officeDocument"),
            "xl/_rels/workbook.bin.rels": link.format("worksheets/1.bin", kinds + "worksheet"),
            "xl/workbook.bin": sheet + record(144) + record(132),
            "xl/styles.bin": record(617, struct.pack("<I", 2)) + b"".join(styles),
            "xl/worksheets/1.bin": b"".join(
                [record(148, bytes(16)), record(145), *lines, record(146)]
            ),
        }
    )


def xls(rows):
    xlwt = pytest.importorskip("xlwt")
    book, date = xlwt.Workbook(), xlwt.easyxf(num_format_str="DD.MM.YYYY")
    sheet = book.add_sheet("Data")
    for i, (day, value) in enumerate(rows):
        sheet.write(i, 0, day, date)
        sheet.write(i, 1, value)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("written", [ods, xlsb, xls])
def test_dates_numbers_and_names_survive(written):
    content = written(ROWS)
    pd.testing.assert_series_equal(lw.read(io.BytesIO(content)), Y, check_freq=False, atol=0)
    with pytest.raises(lw.InputError, match="not a readable workbook"):
        lw.read(io.BytesIO(content[: len(content) // 4]))


@pytest.mark.parametrize("written", [ods, xlsb])
def test_a_far_off_cell_is_refused(written):
    with pytest.raises(lw.InputError, match="far-off cells"):
        lw.read(io.BytesIO(written(ROWS, far_cell="x")))
