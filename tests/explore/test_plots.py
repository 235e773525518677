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
        (lambda: draw_residuals(AIRLINE.index, VALUES, lw.acf(VALUES).values, 0.16), 4),
        (lambda: draw_residuals(AIRLINE.index, 0 * VALUES, np.full(5, np.nan), 0.16), 4),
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
