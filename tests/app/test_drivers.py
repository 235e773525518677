"""Holidays and text regressors in files, commands and the report."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import lagwise as lw
from calendars import daily, holiday_names, noisy

USUAL = daily("2023-01-01", "2023-11-26", week=np.ones(7)).rename_axis("day")
OFFER = pd.Series(np.random.default_rng(0).choice(["none", "0", "sale"], len(USUAL)), USUAL.index)
NAMES = holiday_names(USUAL.index)
SIGNAL = USUAL + 60 * (OFFER == "sale") - 100 * (NAMES != "")
TABLE = pd.DataFrame({"shop": "a", "sales": noisy(SIGNAL, share=0.02)[:-7], "offer": OFFER})


@pytest.fixture(autouse=True)
def _sales(_in_a_folder_with_files):
    TABLE.to_csv("sales.csv")


@pytest.mark.parametrize("more", ["", "--id shop", "--order 1,0,0", "--id shop --order 1,0,0"])
def test_forecast(run, more):
    table = run(f"forecast sales.csv --exog offer --holidays US {more}").table
    assert table["point"].tolist() == approx(SIGNAL[-7:].tolist(), rel=0.08)


def test_dates_in_the_option_or_in_a_file(run):
    days = NAMES[NAMES != ""]
    days.to_csv("named.csv", date_format="%d.%m.%Y", sep=";")
    Path("bare.txt").write_text("\n".join(days.index.astype(str)))
    line = "forecast sales.csv --exog offer --holidays"
    assert "Independence Day" in run(line, "named.csv").err
    assert run(line, "bare.txt").table.equals(run(line, ",".join(days.index.astype(str))).table)
    assert run(line, "bare.txt").table["point"].tolist() == approx(SIGNAL[-7:].tolist(), rel=0.08)
    assert "near ones are 'ES'" in run(line, "Spain").err
    assert "--holidays absent.csv" in run(line, "absent.csv").err


def test_the_other_commands(run):
    options = "sales.csv --exog offer --holidays US"
    assert "offer[none]" in run(f"fit {options} --period 1").out
    for model in ("", "--order 1,0,0", "--id shop"):
        assert run(f"backtest {options} --steps 30 {model}").table["mae"][0] < 6
    assert run(f"report {options}").status == 0
    assert "Independence Day" in Path("sales-report.html").read_text(encoding="utf-8")


def test_the_report():
    y = TABLE["sales"].dropna()
    page = lw.report(y, "a.html", steps=7, exog=OFFER, future_exog=OFFER, holidays="US")
    assert "Independence Day" in page.read_text(encoding="utf-8")


def test_a_file_gives_categories():
    Path("a.csv").write_text(
        "id,day,y,x\n"
        + "".join(
            f"a,2024-01-0{day},1,{x}\n"
            for day, x in zip([1, 2, 2, 3, 4, 5], ["b", "None", "c", "NA", "", "b"], strict=True)
        )
    )
    x = lw.read_panel("a.csv", exog="x", duplicates="sum")["x"]
    assert x.astype(object).fillna("?").tolist() == ["b", "None", "?", "?", "b"]


@pytest.mark.parametrize("layout", ["", "--id shop"])
def test_anomalies(run, layout):
    TABLE.assign(sales=TABLE["sales"] + 50 * (TABLE.index == "2023-04-12")).to_csv("sales.csv")
    table = run(f"anomalies sales.csv --exog offer --holidays US {layout}").table
    assert table["time"].tolist() == ["2023-04-12"]
