"""Small files whose values count their rows."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FISCAL = pd.date_range("2020-04", periods=24, freq="MS")
MONTHS = pd.date_range("2020-01", periods=26, freq="MS")
DAYS = pd.date_range("2024-01-01", periods=31)
HOURS = pd.date_range("2024-01-18 06:00", periods=48, freq="h")
HOUR = pd.Timedelta(hours=1)


def file(text):
    return io.BytesIO(text if isinstance(text, bytes) else text.encode())


def counting(header, times, spell, separator=","):
    """A file whose values count its rows."""
    return "\n".join([header, *(f"{spell(t)}{separator}{i}" for i, t in enumerate(times))]) + "\n"


def across(header, labels, width):
    rows = [[x, *range(k * width, (k + 1) * width)] for k, x in enumerate(labels)]
    return "\n".join(",".join(map(str, row)) for row in [header, *rows]) + "\n"


def check(y, times):
    assert y.to_dict() == dict(zip(times, range(len(times)), strict=True))


def fiscal_year(t):
    return t.year - (t.month < 4)


def span(t):
    return f"{fiscal_year(t)}/{fiscal_year(t) % 100 + 1}"


def until(t):
    return f"{t:%d/%m/%Y;%H:%M};{t + HOUR:%d/%m/%Y;%H:%M}"


def parquet(*columns, names=("t", "v")):
    pq.write_table(pa.table(list(columns), names=list(names)), content := io.BytesIO())
    return file(content.getvalue())


CLEAN = counting("Date,v", DAYS, lambda t: f"{t:%Y-%m-%d}")
TWO = "Date,a,b\n2024-01-01,0,5\n2024-01-02,1,6\n"
LONG = "Shop,Date,v\na,2024-01-01,0\nb,2024-01-01,0\na,2024-01-02,1\nb,2024-01-02,0\n"
