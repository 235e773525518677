"""The option freq=, and the rule for short series, through the public calls."""

import inspect
import io

import numpy as np
import pandas as pd
import pytest

import lagwise as lw
from lagwise._cli.commands import main
from lagwise._input.series import observe

WALK = (0, 1, 0)


def bare(index):
    """A series whose index declares no frequency."""
    values = 10 + np.random.default_rng(0).normal(size=len(index)).cumsum()
    return pd.Series(values, pd.DatetimeIndex(index, freq=None))


def long(**series):
    parts = [
        pd.DataFrame({"unique_id": k, "ds": y.index, "y": y.values}) for k, y in series.items()
    ]
    return pd.concat(parts, ignore_index=True)


SAME = ["D", "2D", "B", "3B", "W-MON", "2W-FRI", "MS", "ME", "BME", "QS", "QE-NOV", "YS", "YE-JUN"]
SAME += ["SMS", "h", "15min", "1h30min", "bh", "5ms", pd.offsets.MonthEnd(2), pd.Timedelta("2h")]
SAME += [pd.offsets.CustomBusinessDay(weekmask="1111110")]
OTHER = [("W", "W-WED"), ("w", "W-SUN"), ("M", "MS"), ("M", "ME"), ("1mo", "MS"), ("Q", "QS-FEB")]
OTHER += [("Q-DEC", "QS"), ("A", "YE"), ("Y", "YS-JUL"), ("AS", "YS"), ("QS", "QS-FEB"), ("H", "h")]
OTHER += [("5T", "5min"), ("d", "D"), (pd.DateOffset(months=1), "ME")]


@pytest.mark.parametrize("tz", [None, "Europe/Berlin"])
@pytest.mark.parametrize(("freq", "actual"), [*zip(SAME, SAME, strict=True), *OTHER], ids=str)
def test_a_stated_step_needs_no_more_than_a_row(freq, actual, tz):
    index = pd.date_range("2021-03-10", periods=60, freq=actual, tz=tz)
    for rows in ([0], [0, 2], [0, 4, 8, 12], range(40)):
        observed = observe(bare(index[list(rows)]), freq=freq, gaps="missing")
        assert list(observed.labels(0, 60)) == list(index)
        assert not any("shows no step" in note for note in observed.notes)
    assert observed.periods == observe(pd.Series(1.0, index)).periods


@pytest.mark.parametrize(
    ("index", "freq"),
    [
        (pd.period_range("2020-01", periods=9, freq="M"), "ME"),
        (pd.period_range("2020Q1", periods=9, freq="Q-NOV"), "QS-JAN"),
        (pd.period_range("2020-01-01", periods=9, freq="W"), "W-MON"),
        (pd.Index([f"2020-{month:02}" for month in range(1, 10)]), "ME"),
        (pd.Index(np.arange(202001, 202010)), "M"),
        (pd.Index(range(2001, 2010)), "YS"),
        (pd.timedelta_range(0, periods=9), "D"),
    ],
)
def test_labels_that_stand_for_whole_periods_take_any_anchor(index, freq):
    observed = observe(pd.Series(1.0, index[[0, 2, 4]]), freq=freq)
    assert list(observed.labels(0, 9)) == list(index)


DAYS = pd.date_range("2024-01-01", periods=90)
MONTHS = pd.date_range("2020-01-01", periods=40, freq="MS")


def test_business_days_skip_holidays_as_they_do_when_inferred():
    y = bare(pd.bdate_range("2024-01-01", periods=300).delete([9, 70]))
    stated, inferred = observe(y, freq="B"), observe(y)
    assert (stated.length, stated.periods, stated.notes) == (298, inferred.periods, inferred.notes)


@pytest.mark.parametrize(
    ("index", "freq", "first"),
    [
        (DAYS, "B", "2024-01-06"),
        (DAYS, "W", "2024-01-02"),
        (DAYS, "MS", "2024-01-02"),
        (DAYS[::7], "W-SUN", "2024-01-01"),
        (MONTHS, "ME", "2020-01-01"),
        (MONTHS, "QS", "2020-02-01"),
        (MONTHS[::3], "QS-FEB", "2020-01-01"),
        (MONTHS.union(pd.to_datetime(["2021-03-15", "2022-03-15"]))[::-1], "M", "2021-03-15"),
        (DAYS.union([pd.Timestamp("2024-02-02 12:00")]), "D", "2024-02-02 12:00"),
    ],
)
def test_the_first_row_that_contradicts_freq_is_named(index, freq, first):
    y, message = bare(index), f'row at {first}.*contradicts freq="{freq}"'
    with pytest.raises(lw.InputError, match=message):
        lw.fit(y, WALK, freq=freq)
    with pytest.raises(lw.InputError, match=message):
        lw.read(io.BytesIO(y.to_csv().encode()), freq=freq)
    with pytest.raises(lw.InputError, match=f"series 'bad'.*{message}"):
        lw.read_panel(io.BytesIO(long(bad=y).to_csv(index=False).encode()), freq=freq)
    good = bare(
        pd.date_range(
            "2020-01-01", periods=9, freq=freq.replace("M", "MS") if freq == "M" else freq
        )
    )
    for data in (long(good=good, bad=y), {"good": good, "bad": y}):
        status = lw.panel.fit(data, WALK, freq=freq).status
        assert status["ok"].tolist() == [True, False]
        assert status["reason"].str.contains(message).tolist() == [False, True]


@pytest.mark.parametrize("freq", ["monthly", "", "0D", "-1D", "-1MS", "15m", "3ns", 12, 1.5, ["D"]])
def test_what_is_no_frequency_is_refused(freq):
    with pytest.raises(lw.InputError, match=r"freq must be a pandas frequency.*period="):
        lw.acf(bare(DAYS), freq=freq)


@pytest.mark.parametrize(
    "y", [np.arange(30.0), pd.Series(np.arange(30.0)), pd.Series([1, 2], [*"ab"])]
)
def test_freq_needs_dates(y):
    with pytest.raises(lw.InputError, match=r"needs dates.*period=12"):
        lw.forecast(y, 1, freq="MS")


def test_freq_must_suit_the_labels_and_the_rows():
    with pytest.raises(lw.InputError, match="needs dates"):
        lw.panel.acf(np.ones((2, 9)), freq="D")
    with pytest.raises(lw.InputError, match="falls between the labels"):
        lw.acf(bare(MONTHS).to_period("M"), freq="D")
    with pytest.raises(lw.InputError, match="too few rows"):
        lw.acf(bare(MONTHS), freq="D")


def test_every_call_that_takes_gaps_takes_freq():
    calls = [getattr(module, name) for module in (lw, lw.plot) for name in module.__all__]
    options = [inspect.signature(x).parameters for x in calls if inspect.isfunction(x)]
    assert sum("gaps" in x for x in options) > 25
    assert all("freq" in x for x in options if "gaps" in x)


def test_a_stated_step_lasts_through_saving_and_appending(tmp_path):
    y = bare(DAYS[::7])
    lw.fit(y[:3], WALK, freq="D").save(tmp_path / "one.json")
    assert lw.load(tmp_path / "one.json").append(y[3:]).forecast(1).index[0] == DAYS[85]
    lw.panel.fit(long(a=y[:3]), WALK, freq="D").save(tmp_path / "many.json")
    grown = lw.load(tmp_path / "many.json").append(long(a=y[3:], b=y))
    assert grown.forecast(1).to_frame()["ds"].tolist() == [DAYS[85]] * 2


def test_freq_settles_whether_the_day_comes_first():
    text = "".join(f"01/{month:02}/2020,{month}\n" for month in range(1, 9)).encode()
    with pytest.raises(lw.InputError, match="dayfirst"):
        lw.read(io.BytesIO(text))
    for freq in ("MS", "D"):
        index = lw.read(io.BytesIO(text), freq=freq).index
        assert index.equals(pd.date_range("2020", periods=8, freq=freq))
        assert index.freq == freq


@pytest.mark.parametrize("form", [lambda series: long(**series), dict])
@pytest.mark.parametrize("index", [DAYS, MONTHS, pd.bdate_range("2024-01-03", periods=40)])
@pytest.mark.parametrize("rows", [[31], [30, 32], [24, 28, 32], [30, 31, 32]])
def test_a_new_product_takes_the_calendar_of_the_panel(index, rows, form):
    y = bare(index)
    forecasts = lw.panel.forecast(form({"old": y[:33], "new": bare(index[rows])}), 5)
    assert list(forecasts["new"].index) == list(index[rows[-1] + 1 :][:5])


@pytest.mark.parametrize("freq", ["D", "B", "W", "MS", "ME", "QS", "h", "bh"])
@pytest.mark.parametrize("absent", [[], [1], [1, 3]])
def test_a_series_grown_from_one_row_gets_the_calendar_of_all_its_rows(freq, absent, tmp_path):
    y = bare(pd.date_range("2024-01-04", periods=24, freq=freq).delete(absent))
    model = lw.forecast(y[:1], 1).model
    for k in range(1, len(y)):
        model = model.append(y[k : k + 1])
        if k == 2:
            model.save(tmp_path / "model.json")
            model = lw.load(tmp_path / "model.json")
    whole = observe(y)
    assert list(model.forecast(9).index) == list(whole.labels(whole.length, whole.length + 9))


def test_a_model_keeps_its_parameters_when_its_calendar_changes(tmp_path):
    y = bare(DAYS[[0, 2, 4, 6, 8, 9, 10]])
    model = lw.fit(y[:5], (1, 0, 0))
    model.append(y[5:]).save(tmp_path / "model.json")
    for longer in (model.append(y[5:]), lw.load(tmp_path / "model.json")):
        assert longer.params == model.params
        pd.testing.assert_series_equal(longer.forecast(3).point, model.apply(y).forecast(3).point)


def test_four_even_months_settle_a_calendar():
    with pytest.raises(lw.InputError, match="off the series' grid"):
        lw.fit(bare(MONTHS[:4]), WALK).append(bare(pd.to_datetime(["2020-05-15"])))


def test_an_index_may_declare_any_offset():
    index = pd.date_range("2020-01-15", periods=30, freq=pd.DateOffset(months=2))
    for n in (1, 3, 20):
        assert list(observe(pd.Series(1.0, index[:n])).labels(0, 30)) == list(index)


def test_dask_partitions_take_freq():
    dd = pytest.importorskip("dask.dataframe")
    table = dd.from_pandas(long(a=bare(MONTHS[::3]), b=bare(DAYS)), npartitions=3)
    lazy = lw.panel.forecast(table, 1, freq="MS", gaps="zero")
    assert lazy.compute(scheduler="sync")["ds"].tolist() == [pd.Timestamp("2023-05-01")]
    reasons = lazy.status.compute(scheduler="sync").set_index("unique_id")["reason"]
    assert "2024-01-02, which contradicts" in reasons["b"]


@pytest.mark.parametrize("many", [[], ["--panel"]])
def test_commands_take_freq(many, tmp_path, capsys):
    (tmp_path / "y.csv").write_text(bare(DAYS[:28:7]).rename("sold").to_csv())
    command = ["forecast", str(tmp_path / "y.csv"), "--steps", "1", *many, "--freq"]
    assert main([*command, "D"]) == 0
    assert "2024-01-23" in capsys.readouterr().out
    assert main([*command, "W-SUN"]) == 1
    assert '2024-01-01, which contradicts --freq "W-SUN"' in capsys.readouterr().err
