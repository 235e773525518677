"""Series that trip other tools, each as a file: through the readers and every command."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw
from lagwise._report.pages import Chart

AIRLINE = lw.datasets.load("airline")
NOISE = 10 + np.random.default_rng(0).normal(size=800) / 10
LAYOUTS = pytest.mark.parametrize("file", ["one.csv", "many.csv --id shop"])


@pytest.fixture(autouse=True)
def _no_pictures(monkeypatch):
    """Drawing takes most of a report's time, and has its own tests."""
    monkeypatch.setattr(Chart, "of", lambda description, _: Chart(description, "", ""))


def dated(values, step="MS", start="2001"):
    return pd.Series(values, pd.date_range(start, periods=len(values), freq=step), float)


def save(data, **options):
    """Write a series or a table alone, and as the first of two."""
    table = pd.DataFrame(data.rename("y") if data.ndim == 1 else data).rename_axis("date")
    table.to_csv("one.csv", **options)
    pd.concat({"a": table, "b": table}, names=["shop"]).to_csv("many.csv", **options)


# The series, the time that follows it, and the value expected there within a relative tolerance.
CASES = {
    "tiny": (AIRLINE * 1e-9, "1961-01-01", 448e-9, 0.02),
    "huge": (AIRLINE * 1e9, "1961-01-01", 448e9, 0.02),
    "shifted": (AIRLINE + 1e9, "1961-01-01", 1e9 + 448, 1e-8),
    "constant": (dated([4] * 40), "2004-05-01", 4, 1e-9),
    "line": (dated(range(1, 101)), "2009-05-01", 101, 1e-9),
    "exact season": (dated([1, 5, 2, 8] * 10, "QS"), "2011-01-01", 1, 1e-9),
    "14 months": (dated(NOISE[:14]), "2002-03-01", 10, 0.05),
    "blank ends": (dated([np.nan, *NOISE[:38], np.nan]), "2004-05-01", 10, 0.05),
    "blank Marches": (AIRLINE.mask(AIRLINE.index.month == 3), "1961-01-01", 448, 0.02),
    "absent day": (dated(NOISE[:40], "D").drop("2001-01-09"), "2001-02-10", 10, 0.05),
    "trading days": (dated(NOISE[:40], "B").drop("2001-01-15"), "2001-02-26", 10, 0.05),
    "15ths": (dated(NOISE[:20]).shift(14, "D"), "2002-09-15", 10, 0.05),
    "month ends": (dated(NOISE[:25], "ME"), "2003-02-28", 10, 0.05),
    "newest first": (dated(range(30, 0, -1))[::-1], "2003-07-01", 0, 0),
    "clock change": (
        dated(NOISE[:30], "h", pd.Timestamp("2021-10-30", tz="Europe/Berlin")),
        "2021-10-31 04:00Z",
        10,
        0.05,
    ),
}


@LAYOUTS
@pytest.mark.parametrize("case", CASES)
def test_every_command_gives_the_right_answer(run, case, file):
    y, time, value, tolerance = CASES[case]
    save(y)
    assert_allclose(lw.read("one.csv"), y.sort_index(), 1e-15)
    assert_allclose(lw.read_panel("many.csv")["y"], np.tile(y.sort_index(), 2), 1e-15)
    first = run(f"forecast {file}").table.iloc[0]
    assert pd.Timestamp(first["time"]) == pd.Timestamp(time)
    assert first["point"] == pytest.approx(value, rel=tolerance, abs=1e-13)
    assert -np.inf < first["lower_95"] <= first["point"] <= first["upper_95"] < np.inf
    assert run(f"backtest {file}").table["mae"][0] < 0.1 * y.abs().max()
    for command in ("fit", "anomalies", "report -o -"):
        status, out, err = run(f"{command} {file}")
        assert (status, "series '" in err, "cannot be shown" in out) == (0, False, False)


@LAYOUTS
def test_a_single_value_is_continued_and_too_large_a_model_refused(run, file):
    save(dated([7]))
    assert set(run(f"forecast {file}").table["point"]) == {7}
    assert run(f"report {file}").status == 0
    assert "nothing to train on" in run(f"backtest {file}").err
    save(AIRLINE[:14])
    assert "at least" in run(f"fit {file} --order 1,1,1 --seasonal-order 1,1,1").err


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_change_no_estimate(run, unit):
    pd.concat({"a": AIRLINE, "b": AIRLINE * unit}, names=["shop"]).to_csv("y.csv")
    table = run("fit y.csv --id shop --order 0,1,1 --seasonal-order 0,1,1 --transform log").table
    assert_allclose(table[["ma1", "sma1"]], [[-0.4018, -0.5569]] * 2, atol=1e-4)


@LAYOUTS
@pytest.mark.parametrize("period", [52, 168, 365])
def test_long_periods(run, file, period):
    save(dated(np.tile(NOISE[:period], 3), "D"))
    table = run(f"forecast {file} --order 0,0,1 --seasonal-order 0,1,0 --period {period}").table
    assert_allclose(table["point"][:5], NOISE[:5], 1e-6)


@LAYOUTS
def test_a_log_of_zero_is_refused_with_its_place(run, file):
    save(AIRLINE.mask(AIRLINE.index == "1950-03", 0))
    assert re.search("0 at (position 14|.*1950-03-01)", run(f"fit {file} --transform log").err)


@pytest.mark.parametrize("file", ["one.csv", "many.csv --id shop", "many.csv --series b"])
def test_regressors_go_by_name_and_useless_ones_are_dropped(run, file):
    price, ads = NOISE[:43], NOISE[100:143] * 1e6
    sales = 50 - 3 * price + ads / 1e6
    table = {"ads": ads, "other": NOISE[200:243], "flat": 1, "y": dated([*sales[:40], *[None] * 3])}
    save(pd.DataFrame(table | {"price": price}))
    file += " --value y --exog price --exog flat --exog ads"
    assert_allclose(run(f"forecast {file}").table["point"][:3], sales[40:], 1e-6)
    assert "'flat'" in run(f"forecast {file} --order 0,0,0").err
    tested = run(f"backtest {file} --steps 3 --forecasts").table
    assert_allclose(tested["point"][-3:], sales[37:40], 1e-6)
    assert f"{sales[40]:.2f}" in run(f"report {file} -o -").out


def test_the_library_s_report_takes_regressors():
    x, y = NOISE[:43], 50 - 3 * NOISE[:43]
    page = lw.report(y[:40], "r.html", steps=3, exog={"<x>": x[:40]}, future_exog={"<x>": x[40:]})
    assert f"The forecast is {y[40]:.2f}" in page.read_text("utf-8")
    assert '<td>&lt;x&gt;</td><td class="number">-3.00' in page.read_text("utf-8")


@pytest.mark.parametrize(
    "command", ["forecast", "fit", "backtest --forecasts", "anomalies", "report"]
)
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1961-01-01,inf", "line 434: 'inf'"),
        ("1961-01-01,1+2j", "line 434: '1+2j'"),
        ("1960-12-01,5", "lines 433 and 434"),
    ],
)
def test_a_bad_row_costs_only_its_own_series(run, command, row, cause):
    shops = {"a": AIRLINE, "b": AIRLINE / 2, "bad": AIRLINE}
    text = pd.concat(shops, names=["shop"]).to_csv()
    Path("y.csv").write_text(f"{text}bad,{row}\n")
    with pytest.raises(lw.InputError, match=cause.replace("+", ".")):
        lw.read_panel("y.csv")
    alone = run(f"{command} y.csv --series bad")
    assert (alone.status, cause in alone.err) == (1, True)
    among = run(f"{command} y.csv --id shop")
    assert (among.status, f"series 'bad': {cause}" in among.err) == (0, True)
    if command == "forecast":
        assert_allclose(among.table["point"][:12], run("forecast air.csv").table["point"])
        assert set(among.table["shop"]) == {"a", "b"}


def test_a_bad_column_costs_only_itself(run):
    Path("y.csv").write_text("year,a,b,c\n2001,1,5,\n2002,2,tbc,\n2003,3,7,\n")
    result = run("forecast y.csv --panel")
    assert result.table[["id", "point"]].to_numpy().tolist() == [["a", pytest.approx(4, abs=1)]]
    assert "series 'b': line 3: 'tbc'" in result.err
    assert "Left out 'c'" in result.err


@LAYOUTS
@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_day_or_month_first(run, file, form):
    save(dated(NOISE[:13]), date_format=form)
    assert run(f"forecast {file}").table["time"][0] == "2002-02-01"
    save(dated(NOISE[:12]), date_format=form)
    assert "--dayfirst or --monthfirst" in run(f"forecast {file}").err


@LAYOUTS
def test_times_without_a_grid(run, file):
    save(pd.Series(NOISE[:30], pd.to_datetime(NOISE[:30].cumsum() * 1e8, unit="ms")))
    assert "--gaps skip" in run(f"forecast {file}").err
    assert run(f"forecast {file} --gaps skip").table["point"][0] == pytest.approx(10, rel=0.05)
    save(pd.Series(np.arange(30), np.arange(30) / 10))
    assert run(f"forecast {file}").table["point"][0] == pytest.approx(30)


def test_a_million_rows(run):
    minutes = np.arange("2020-01-01", 1_000_001, dtype="M8[m]").astype("M8[s]").astype(str)
    rows = map("{},{}\n".format, minutes[:-1].tolist(), range(1_000_000), strict=False)
    Path("y.csv").write_text("".join(["time,y\n", *rows]))
    first = run("forecast y.csv --order 0,1,0 --constant").table.iloc[0]
    assert (first["time"], first["point"]) == (minutes[-1].replace("T", " "), pytest.approx(1e6))
