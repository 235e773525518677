import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import lagwise as lw
from lagwise._draw.forecasts import draw_anomalies, draw_backtest, draw_forecast
from lagwise._draw.residuals import draw_residuals

NAME = r"cost in $\notmath$"
AIRLINE = lw.datasets.load("airline").rename(NAME)
VALUES = AIRLINE.to_numpy()
ON_AXES = {
    "series": lambda ax: lw.plot.series(AIRLINE, ax=ax),
    "seasons": lambda ax: lw.plot.seasons(AIRLINE, ax=ax),
    "acf": lambda ax: lw.acf(AIRLINE).plot(ax=ax),
    "ccf": lambda ax: lw.ccf(AIRLINE, AIRLINE).plot(ax=ax),
    "information": lambda ax: lw.mutual_information(AIRLINE).plot(ax=ax),
    "spectrum": lambda ax: lw.periodogram(AIRLINE).plot(ax=ax),
    "breaks": lambda ax: lw.find_breaks(lw.datasets.load("nile").rename(NAME)).plot(ax=ax),
}
LABELS = {
    "positions": np.arange(144),
    "periods": AIRLINE.index.to_period("M"),
    "zoned": pd.date_range("2020-03-25", periods=144, freq="h", tz="Europe/Berlin"),
    "seconds": AIRLINE.index.to_numpy().astype("M8[s]"),
    "dates": AIRLINE.index.date,
    "durations": pd.to_timedelta(np.arange(144), "min"),
    "text": pd.Index([f"${i}^" for i in range(144)]),
}


@pytest.mark.parametrize("name", ON_AXES)
def test_a_plot_draws_on_the_given_axes_and_leaves_settings_alone(name):
    settings, (figure, ax) = dict(plt.rcParams), plt.subplots()
    assert ON_AXES[name](ax) is ax
    figure.draw_without_rendering()
    assert ax.has_data()
    assert (plt.get_fignums(), dict(plt.rcParams)) == ([figure.number], settings)


@pytest.mark.parametrize(
    ("draw", "panels"),
    [
        (lambda: lw.plot.lags(AIRLINE, 5), 5),
        (lambda: lw.decompose(AIRLINE, (4, 12)).plot(), 5),
        (lambda: lw.identify(AIRLINE).plot(), 4),
        (lambda: lw.identify([4] * 40).plot(), 2),
        (lambda: draw_residuals(AIRLINE.index, VALUES, lw.acf(VALUES).plot), 4),
        (lambda: draw_residuals(AIRLINE.index, 0 * VALUES, lw.acf(VALUES).plot), 4),
        (
            lambda: draw_backtest(
                AIRLINE.index,
                VALUES,
                [(AIRLINE.index[-3:], VALUES[-3:])],
                {NAME: VALUES[:3]},
                name=NAME,
            ),
            2,
        ),
    ],
)
def test_figures_render_with_names_as_plain_text(draw, panels):
    figure = draw()
    figure.draw_without_rendering()
    assert len(figure.axes) == panels


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("steps", [1, 24])
def test_a_forecast_follows_its_history_on_any_labels(kind, steps):
    labels, point = LABELS[kind], VALUES[-steps:]
    bands = {80: (point - 20, point + 20), 95: (point - 40, point + np.inf)}
    ax = draw_forecast(labels[:-steps], VALUES[:-steps], labels[-steps:], point, bands, name=NAME)
    ax.figure.draw_without_rendering()
    assert ax.lines[0].get_xdata()[-1] < ax.lines[1].get_xdata()[0]
    assert np.isfinite(ax.get_ylim()).all()


def test_each_kind_of_anomaly_is_named():
    ax = draw_anomalies(
        AIRLINE.index, VALUES, VALUES, np.array([3, 9, 20]), ["spike", "shift", "spike"]
    )
    assert ax.get_legend_handles_labels()[1] == ["observed", "cleaned", "spike", "shift"]


def test_a_million_points_are_thinned_without_losing_a_spike():
    y = np.random.default_rng(0).normal(size=10**6)
    y[123_456] = 50
    drawn = lw.plot.series(y).lines[0].get_ydata()
    assert len(drawn) < 5000
    assert (drawn.max(), drawn.min()) == (50, y.min())
    assert lw.plot.lags(y, 1).axes[0].images


def test_seasons_start_in_january_wherever_the_series_does():
    ax = lw.plot.seasons(AIRLINE[4:])
    assert ax.get_xticklabels()[0].get_text() == "Jan"
    assert ax.lines[0].get_ydata()[0] == pytest.approx(VALUES[12::12].mean())


def test_refusals_name_the_cause():
    with pytest.raises(lw.InputError, match="ax must be"):
        lw.plot.series(VALUES, ax="left")
    with pytest.raises(lw.InputError, match="panels"):
        lw.plot.lags(VALUES, 100)


def test_seasons_show_values_that_have_no_neighbour():
    ax = lw.plot.seasons(np.where(np.arange(144) % 2, np.nan, VALUES), 12)
    assert len(ax.collections[1].get_offsets()) == 72


@pytest.mark.parametrize("draw", [lw.plot.series, lw.plot.lags, lw.plot.seasons])
def test_values_too_large_for_an_axis_are_refused(draw):
    with pytest.raises(lw.InputError, match="divide it by a power of ten"):
        draw(VALUES * 2e305)


def texts(labels):
    return [label.get_text() for label in labels]


def test_a_correlogram_is_ticked_at_the_seasons_and_names_its_band():
    ax = lw.pacf(AIRLINE, 40, level=90).plot()
    assert ax.get_xticks().tolist() == [0, 12, 24, 36]
    assert texts(ax.get_legend().texts) == ["90% band of chance"]
    assert lw.ccf(AIRLINE, AIRLINE, 13).plot().get_xticks().tolist() == [-12, 0, 12]
    assert lw.identify(VALUES).plot().axes[2].get_xticks().tolist() == [0, 12, 24, 36]


def test_residuals_are_called_standardised():
    course, correlogram, *_ = lw.fit(VALUES, (0, 1, 1), (0, 1, 1, 12)).diagnose().plot().axes
    assert course.get_title("left") == "Standardised residuals"
    assert correlogram.get_xticks().tolist() == [0, 12, 24]


@pytest.mark.parametrize(
    ("y", "ends"),
    [
        (AIRLINE[8:], ["1949", "1960"]),
        (lw.datasets.load("co2"), ["1958", "2001"]),
        (pd.Series(VALUES[:72], LABELS["zoned"][:72]), ["2020-03-25", "2020-03-27"]),
        (VALUES, ["1", "12"]),
    ],
)
def test_the_seasons_are_named(y, ends):
    names = texts(lw.plot.seasons(y).figure.axes[1].get_yticklabels())
    assert [names[0], names[-1]] == ends


def test_peaks_are_labelled_in_the_unit_of_the_axis():
    t = np.arange(800) / 800
    y = np.sin(2 * np.pi * 50 * t) + 0.5 * np.sin(2 * np.pi * 80 * t)
    assert texts(lw.periodogram(y, fs=800).plot().texts)[:2] == ["50", "80"]
    assert texts(lw.periodogram(y).plot().texts)[0] == "0.0625\nperiod 16"


def test_inverse_roots_are_drawn():
    model = lw.fit(AIRLINE, (1, 1, 0), (0, 1, 1, 12))
    _, *_, ar, ma = (line.get_xydata() for line in model.plot_roots().lines)
    assert ar == pytest.approx(np.array([[model.params["ar1"], 0]]))
    assert np.hypot(*ma.T) == pytest.approx([abs(model.params["sma1"]) ** (1 / 12)] * 12)
    assert lw.fit(AIRLINE, (0, 1, 0)).plot_roots().get_legend_handles_labels()[1] == ["unit circle"]


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (AIRLINE, VALUES[120:123]),
        (AIRLINE[121:], [np.nan, *VALUES[121:123]]),
        ([5, 6], [5, 6, np.nan]),
    ],
)
def test_actual_values_are_matched_by_date_or_else_in_order(actual, expected):
    ax = lw.fit(AIRLINE[:120], (0, 1, 0)).forecast(3).plot(actual=actual)
    (line,) = (line for line in ax.lines if line.get_label() == "actual")
    np.testing.assert_array_equal(line.get_ydata(), expected)
    assert ax.get_ylim()[0] < np.nanmin(expected)


@pytest.mark.parametrize(("actual", "cause"), [(VALUES, "144 values"), (AIRLINE[:9], "1959-01")])
def test_actual_values_that_do_not_match_are_refused(actual, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.fit(AIRLINE[:120], (0, 1, 0)).forecast(3).plot(actual=actual)
