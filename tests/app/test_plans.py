"""Totals, components and hierarchies on the command line."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lagwise as lw

AIRLINE = lw.datasets.load("airline")
SHOPS = {("north", "a/1"): AIRLINE, ("north", "b"): AIRLINE / 2, ("south", "c"): AIRLINE[30:] + 9}
SALES = pd.concat(SHOPS, names=["Region", "shop", "ds"]).rename("y").reset_index()


@pytest.mark.parametrize(
    ("flags", "view"),
    [
        ("--total", lambda f: f.total().to_frame()),
        ("--total QS --cumulative", lambda f: f.total("QS").cumulative().to_frame()),
        ("--total 2", lambda f: f.total(2).to_frame()),
        ("--components", lambda f: f.components()),
    ],
)
def test_views_of_a_forecast(run, flags, view):
    expected = view(lw.forecast(AIRLINE, 7))
    one = run(f"forecast air.csv --steps 7 {flags}").table
    many = run(f"forecast shops.csv --id shop --steps 7 {flags}").table
    for table in (one, many[many["shop"] == "north"]):
        assert table["time"].tolist() == expected.index.astype(str).tolist()
        assert_allclose(table[list(expected)].astype(float), expected.astype(float))


def test_a_hierarchy(run):
    SALES.to_csv("sales.csv", index=False)
    table = run("forecast sales.csv --id region --id shop --hierarchy region --steps 2").table
    expected = lw.panel.forecast(SALES, 2, id=["Region", "shop"], hierarchy=[["Region"]]).to_frame()
    assert list(table)[:3] == ["Region", "shop", "time"]
    assert table["shop"].fillna("").tolist() == expected["shop"].fillna("").tolist()
    assert_allclose(table["mean"], expected["mean"])
    assert len(run("forecast sales.csv --id shop --steps 1 --hierarchy", "").table) == 4
    tested = run("backtest sales.csv --id region --id shop --hierarchy region --forecasts").table
    sums = tested.groupby([tested["Region"].isna(), tested["shop"].isna()])["mean"].sum()
    assert_allclose(sums, np.full(3, sums.iloc[0]))


@pytest.mark.parametrize(
    "ids", ["--id region --id shop --hierarchy region", "--id shop --hierarchy="]
)
def test_the_report_on_a_hierarchy_opens_with_the_grand_total(run, ids):
    SALES.to_csv("sales.csv", index=False)
    total = run(f"forecast sales.csv {ids} --steps 3 --total").table["point"][0]
    assert run(f"report sales.csv {ids} --steps 3 -o sales.html").status == 0
    page = Path("sales.html").read_text(encoding="utf-8")
    stated = re.search(r"All series together: the total for .*? is forecast at ([\d,.]+\d)", page)
    assert float(stated[1].replace(",", "")) == pytest.approx(total, rel=0.01)
    assert ("Region north" in page) == ("region" in ids)
    assert "3 series are forecast" in page


def test_several_ids_are_given_joined_and_apart(run):
    SALES.to_csv("sales.csv", index=False)
    table = run("forecast sales.csv --id region --id shop --steps 1").table
    assert table.loc[0, ["id", "Region", "shop"]].tolist() == ["north/a/1", "north", "a/1"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("air.csv --total D", "--total 'D' is shorter"),
        ("air.csv --hierarchy shop", "needs the --id columns"),
        ("shops.csv --id shop --hierarchy state", "'state', which is not among"),
    ],
)
def test_bad_flags(run, words, message):
    result = run(f"forecast {words}")
    assert result.status
    assert message in result.err
