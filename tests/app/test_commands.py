import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw
from lagwise._report.wording import with_flags

AIRLINE = lw.datasets.load("airline")
AIRLINE_MODEL = "--order 0,1,1 --seasonal-order 0,1,1,12 --transform log"
COMMAND = [sys.executable, "-m", "lagwise"]


def test_forecast_writes_the_library_s_table(run):
    result = run("forecast air.csv")
    assert result.out.startswith("time,point,lower_80,upper_80,lower_95,upper_95\n1961-01-01,")
    assert_allclose(result.table.iloc[:, 1:], lw.forecast(AIRLINE, 12).to_frame())
    assert "Read 144 rows" in result.err


@pytest.mark.parametrize(
    ("step", "rows", "steps"), [("QS", 40, 8), ("D", 60, 14), ("h", 99, 48), ("YS", 6, 3)]
)
def test_the_calendar_sets_the_steps(run, step, rows, steps):
    pd.Series(np.arange(rows), pd.date_range("2001", periods=rows, freq=step)).to_csv("y.csv")
    assert_allclose(run("forecast y.csv").table["point"], rows + np.arange(steps), 1e-6)


@pytest.mark.parametrize(
    "model", [AIRLINE_MODEL, AIRLINE_MODEL.replace(",12", ""), "--transform log"]
)
def test_one_model_is_fitted_saved_and_used(run, model):
    assert "-0.4018" in run(f"fit --example airline {model} --save m.json").out
    assert lw.load("m.json").params["sma1"] == pytest.approx(-0.5569, abs=1e-4)
    table = run(f"forecast air.csv {model} --steps 1 --level 95").table
    bounds = [418.6, 484.7] if "order" in model else [418.3, 485.0]  # a search widens them
    assert_allclose(table.iloc[0, 1:].astype(float), [450.4, *bounds], atol=0.06)


def test_backtest_gives_scores_or_forecasts(run):
    result = run("backtest air.csv --folds 2 --steps 6")
    assert_allclose(result.table["mae"], lw.backtest(AIRLINE, 6, folds=2).scores["mae"])
    assert "beats every baseline" in result.err
    table = run("backtest air.csv --order 0,1,0 --folds 3 --steps 1 --forecasts").table
    assert_allclose(table[["point", "actual"]], np.c_[AIRLINE[-4:-1], AIRLINE[-3:]])


def test_anomalies_are_listed(run):
    AIRLINE.mask(AIRLINE.index == "1957-05", 470).to_csv("y.csv")
    table = run("anomalies y.csv --threshold 6").table
    assert table[["time", "value", "kind"]].to_numpy().tolist() == [["1957-05-01", 470, "spike"]]


@pytest.mark.parametrize("command", ["forecast", "fit", "backtest --forecasts --transform log"])
def test_a_bad_series_is_named_and_stops_no_other(run, command):
    result = run(f"{command} shops.csv --id shop")
    assert set(result.table["shop"]) == {"north", "south"}
    assert "series 'shut'" in result.err


def test_one_of_many_series_is_as_it_is_among_them(run):
    many = run("forecast shops.csv --panel").table.query("id == 'south'")
    assert_allclose(many["point"], run("forecast shops.csv --series south").table["point"])


@pytest.mark.parametrize("layout", ["", "--id shop"])
def test_rows_without_values_hold_the_future_regressors(run, layout):
    price = np.random.default_rng(0).normal(size=43)
    sales = np.append(50 - 3 * price[:40], [np.nan] * 3)
    days = pd.date_range("2024", periods=43, name="day")
    pd.DataFrame({"shop": "a", "sales": sales, "price": price}, days).to_csv("y.csv")
    table = run(f"forecast y.csv --exog price {layout}").table
    assert_allclose(table["point"], 50 - 3 * price[40:], 1e-6)
    assert "there are 3" in run(f"forecast y.csv --exog price --steps 4 {layout}").err


def test_names_stay_text(run):
    names = ["=1+1", "@x", " +cmd", "-5", "a\x1b[2Jb", "a;=1"]
    rows = [f"{name},{2000 + t},{-t}" for name in names for t in range(5)]
    Path("y.csv").write_text("\n".join(["name,year,y", *rows]))
    table = run("forecast y.csv --id name --steps 1").table
    assert table["name"].tolist() == ["'=1+1", "'@x", "'+cmd", "-5", r"a\x1b[2Jb", "a;'=1"]
    assert_allclose(table["point"], -5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("forecast", "give either a FILE"),
        ("forecast absent.csv", "cannot read absent.csv"),
        ("forecast air.csv --steps 0", "--steps must be at least 1"),
        ("forecast air.csv --value cost", "--value 'cost' is not among"),
        ("forecast air.csv --colour", "--colour"),
        ("forecast shops.csv", "--series"),
        (
            "forecast shops.csv --panel --order 0,1,1 --seasonal-order 0,1,1,200",
            "no series gave a result",
        ),
        ("forecast --example nile --sheet 1", "is for a FILE"),
        ("fit air.csv --order a", "'a' is not numbers"),
        ("fit air.csv --seasonal-order 0,1,1,12", "needs --order"),
        ("backtest air.csv --folds 50", "the series has 144 rows"),
        ("report absent.csv -o nowhere/x.html", "folder that does not exist"),
        ("forecast air.csv -o .", "is a folder"),
        ("forecast air.csv -o new/", "is a folder"),
        ("forecast air.csv -o x --save ./x", "two outputs"),
        ("forecast air.csv -o next.xlsx", "would hold text"),
        ("fit air.csv --save -", "name a file"),
    ],
)
def test_an_error_is_one_line(run, words, message):
    status, out, err = run(words)
    assert (status > 0, out, err.count("\n")) == (True, "", 1)
    assert message in err


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    "words", ["report air.csv -o", "forecast air.csv -o", "fit air.csv --save"]
)
def test_the_input_is_never_overwritten(run, link, words):
    before = Path("air.csv").read_bytes()
    link("air.csv", "other")
    assert "is the input file" in run(words, "other").err
    assert Path("air.csv").read_bytes() == before


def test_nor_by_the_library_s_report():
    with pytest.raises(lw.InputError, match="is the input file"):
        lw.report(lw.read("air.csv")[:30], "./air.csv")


def test_a_failed_write_leaves_the_old_file(run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", full)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run("forecast air.csv -o shops.csv").err.endswith("No space left\n")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_options_are_respelt_outside_quotes():
    message = """'id=3' has gaps: give gaps="zero", decimal=",", time=False or value=..."""
    assert with_flags(message) == (
        """'id=3' has gaps: give --gaps zero, --decimal ",", --no-time or --value"""
    )


def test_standard_input_and_a_closed_pipe():
    closed, sink = os.pipe()
    os.close(closed)
    with open("air.csv") as file:
        result = subprocess.run(
            [*COMMAND, "forecast", "-"], stdin=file, stdout=sink, stderr=subprocess.PIPE, text=True
        )
    os.close(sink)
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["Read", "Forecast"]


def test_an_interrupt_leaves_no_trace(run, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(lw, "forecast", interrupted)
    assert run("forecast air.csv -o out.csv") == (130, "", "\n")
    assert not Path("out.csv").exists()


def test_help_names_every_example_and_needs_no_numpy(run):
    assert ", ".join(lw.datasets.NAMES) in " ".join(run("report --help").out.split())
    assert run("--version").out == f"lagwise {lw.__version__}\n"
    program = "import sys, lagwise._cli.commands; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
