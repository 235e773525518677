"""Plots beside pandas' own, under a user's style, and in a notebook."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import lagwise as lw
from lagwise._draw.svg import render

AIRLINE = lw.datasets.load("airline")


@pytest.fixture(autouse=True)
def _closed():
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "index",
    [
        AIRLINE.index,
        AIRLINE.index.to_period("M"),
        pd.date_range("2024", periods=144, freq="h", tz="Asia/Tokyo"),
        pd.date_range("2024", periods=144, freq="W"),
    ],
)
def test_a_forecast_continues_what_pandas_drew(index):
    y = AIRLINE.set_axis(index)
    ax = lw.fit(y, (0, 1, 1)).forecast(12).plot(ax=y.plot())
    end = ax.lines[0].get_xydata()[-1, 0]
    (ahead,) = (x.get_xydata()[:, 0] for x in ax.lines if x.get_label() == "forecast")
    assert ahead.tolist() == (end + np.arange(1, 13)).tolist()
    assert ax.get_xlim()[1] >= ahead[-1]


def test_the_report_s_charts_ignore_the_user_s_style():
    draw = lw.acf(AIRLINE).plot
    with plt.style.context("dark_background"):
        dark = render(draw)
    assert dark == render(draw)


@pytest.mark.parametrize(("backend", "still_open"), [("inline", False), ("agg", True)])
def test_a_figure_that_a_notebook_shows_is_not_shown_again(backend, still_open, monkeypatch):
    figure = lw.decompose(AIRLINE).plot()
    monkeypatch.setattr(plt, "get_backend", lambda: backend)
    figure._repr_mimebundle_(include=None, exclude=None)
    assert plt.fignum_exists(figure.number) == still_open
