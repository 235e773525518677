"""Files as they were downloaded, against the figures recorded beside them."""

import json

import pandas as pd
import pytest

import lagwise as lw
from lagwise._input.series import observe

pytestmark = pytest.mark.usefixtures("any_size")

CHOICES = {
    "fred_DCOILWTICO_dots.csv": {},
    "giss_GLB.Ts+dSST.csv": {},
    "googletrends_multiTimeline.csv": {"value": "diet: (Worldwide)"},
    "icco_cocoa_daily.csv": {"duplicates": "sum"},
    "investing_bitcoin.csv": {"value": "Price"},
    "noaa_co2_mm_mlo.csv": {"value": "average"},
    "ons_gdp_abmi.csv": {"step": "quarter"},
    "owid_total_ghg_long.csv": {"series": "World"},
    "pjm_AEP_hourly_2015.csv": {"duplicates": "sum"},
    "smard_load_15min.csv": {"value": "Netzlast [MWh] Originalauflösungen"},
    "us_macro_quarterly.xlsx": {"value": "GDPC1"},
    "worldbank_API_SP.POP.TOTL.csv": {"series": "World"},
    "yfinance_AAPL.csv": {"value": "Close"},
}


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "files" / "expected.json").read_text(encoding="utf-8"))


def check(y, facts):
    known, repeats = y.dropna(), len(facts["duplicate_times"])
    assert (len(y), len(known)) == (facts["n_rows"] - repeats, facts["n_observations"] - repeats)
    assert known.sum() == pytest.approx(facts["sum"], rel=1e-9)
    for end, which in ((0, "first"), (-1, "last")):
        assert known.index[end] == pd.Timestamp(facts[f"{which}_date"])
        assert known.iloc[end] == pytest.approx(facts[f"{which}_value"], rel=1e-15)


@pytest.mark.parametrize("name", CHOICES)
def test_downloaded_files(shared, expected, name):
    y = lw.read(shared / "files" / name, **CHOICES[name])
    unfinished = 6 * name.startswith("giss")  # the blank rest of its last year is no history
    check(y, expected[name] | {"n_rows": expected[name]["n_rows"] - unfinished})
    assert observe(y).calendar.step == expected[name]["step"]
    for option in CHOICES[name]:
        with pytest.raises(lw.InputError, match=f"{option}="):
            lw.read(shared / "files" / name)


def test_the_other_series_in_those_files(shared, expected):
    name = "ons_gdp_abmi.csv"
    check(
        lw.read(shared / "files" / name, step="year", value="ABMI"), expected[name]["annual_block"]
    )
    name = "giss_GLB.Ts+dSST.csv"
    check(lw.read(shared / "files" / name, value="J-D"), expected[name]["annual_J_D"])


def test_downloaded_panels(shared, expected):
    bank = lw.read_panel(shared / "files" / "worldbank_API_SP.POP.TOTL.csv")
    assert (bank.unique_id.nunique(), bank.y.count()) == (264, 14623)
    emissions = lw.read_panel(shared / "files" / "owid_total_ghg_long.csv")
    assert (emissions.unique_id.nunique(), len(emissions)) == (205, 6149)
    name = "googletrends_multiTimeline.csv"
    sums = lw.read_panel(shared / "files" / name).groupby("unique_id").y.sum()
    assert sums.to_dict() == expected[name]["sums_by_column"]


@pytest.mark.parametrize(
    ("name", "rows", "first", "periods"),
    [
        ("AirPassengers.csv", 144, 112, (12,)),
        ("Airline.xlsx", 144, 112, None),
        ("Amtrak.xlsx", 123, 1708.917, (12,)),
        ("CanadianWorkHours.xlsx", 35, 37.2, ()),
        ("shampoo.csv", 36, 266, (12,)),
    ],
)
def test_course_files(shared, name, rows, first, periods):
    observed = observe(lw.read(shared / "course" / name))
    assert (len(observed.values), observed.values[0], observed.periods) == (rows, first, periods)
