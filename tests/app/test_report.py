import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import lagwise as lw
from lagwise._report.pages import cells
from lagwise._report.report import report

TITLES = [
    "What drives it",
    "Backtest",
    "What was read and assumed",
    "Decomposition",
    "Stationarity and differencing",
    "ACF and PACF",
    "Spectrum",
    "Best single model",
    "Anomalies",
    "Forecast table",
]


def test_the_airline_report_opens_with_the_answer_and_needs_nothing_else(run):
    Path("air-report.html").write_text("mine")
    assert run("report air.csv").out == "air-report-2.html\n"
    assert Path("air-report.html").read_text() == "mine"
    page = Path("air-report-2.html").read_text("utf-8")
    total, opening = lw.forecast(lw.datasets.load("airline"), 12).total(), page.partition("<h2>")[0]
    assert f"1961-01 to 1961-12 is forecast at {total.point.item():,.0f}" in opening
    assert "between {:,.0f} and {:,.0f}".format(*np.ravel(total.interval(80))) in opening
    assert "more than the 5,714 of the same period a year before" in opening
    assert "the yearly season adds at most" in opening
    assert "beats every baseline" in opening
    assert re.findall("<h2>(.*)</h2>", page) == TITLES
    assert "ARIMA(0,1,1)(0,1,1)[12] on the log scale" in page
    links = re.findall('(?:src|srcset|href)="([^#].*?)"', page)
    pictures = [base64.b64decode(x.removeprefix("data:image/svg+xml;base64,")) for x in links]
    assert {ElementTree.fromstring(x).tag for x in pictures} == {"{http://www.w3.org/2000/svg}svg"}
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([7.0], "too few values"),
        ([np.nan, 3.0, np.nan], "This cannot be shown"),
        ([4.0] * 40, "The forecast is 4.000 for step 1"),
        (pd.Series(np.arange(30.0), range(1990, 2020)), "30.00 for 2020"),
        (np.arange(30.0), "The line explains 100% of the variance"),
    ],
)
def test_any_series_gets_every_section(y, expected):
    page = report(y, "r.html").read_text("utf-8")
    assert re.findall("<h2>(.*)</h2>", page) == TITLES
    assert expected in page


def test_a_name_stays_text_and_a_report_replaces_only_its_like(run):
    Path("y.csv").write_text("year,<script>$\\frac$\x07\n2001,5\n2002,6\n")
    assert run("report y.csv").out == run("report y.csv").out == "y-report.html\n"
    page = Path("y-report.html").read_text("utf-8")
    assert r"<h1>&lt;script&gt;$\frac$\x07</h1>" in page
    assert "<script" not in page


def test_many_series_get_an_overview(run):
    result = run("report shops.csv --id shop -o -")
    assert sorted(re.findall("<h2>Forecast of (.*)</h2>", result.out)) == ["north", "south"]
    assert "series 'shut'" in result.err


def test_an_overview_ranks_the_series_that_need_a_look(run):
    months = pd.date_range("2020", periods=48, freq="MS", name="month")
    shops = pd.DataFrame(np.random.default_rng(0).normal(100, 3, (48, 6)), months, list("abcdef"))
    shops.loc[months[-1], ["e", "b"]] = 10, 120
    shops.to_csv("y.csv")
    ranking = run("report y.csv --panel -o -").out.split("<h2>")[1]
    assert re.findall("<tr><td>(.)</td>", ranking)[:2] == ["e", "b"]
    assert "Its last value is 10.0" in ranking
    assert ranking.count("<tr><td>") <= 3


def test_a_long_horizon_is_compared_by_its_first_year():
    y = pd.Series(np.arange(40.0), pd.period_range("2010", periods=40, freq="Q"))
    page = report(y, "r.html").read_text("utf-8")
    assert (
        "At 166.0, the total for the first 4 steps is 11% more than the 150.0 of the same" in page
    )


def test_the_names_of_many_series_stay_text(run):
    Path("y.csv").write_text("""year,"<b>""x",'<i>$\\frac$\n2001,5,1\n2002,6,tbc\n""")
    page = run("report y.csv --panel -o -").out
    assert 'alt="&lt;b&gt;&#34;x and its forecast"' in page
    assert "&lt;i&gt;" in page
    assert not re.search("<[bi]>", page)


def test_numbers_get_the_decimals_that_tell_them_apart():
    assert cells([1234.56, np.nan, np.inf]) == ["1,235", "–", "∞"]
    assert cells([1e9 + 0.25, 1e9 + 2.5]) == ["1,000,000,000.2", "1,000,000,002.5"]
    assert cells([1.5e-9]) == ["1.5e-09"]


def test_a_cycle_is_not_reported_as_a_season():
    page = report(lw.datasets.load("sunspots"), "r.html").read_text("utf-8")
    assert "Is there a season? No, but a cycle of about 11 steps." in page
    assert "repeat every" not in page
